"""Runs the scenario that the first argument names, on the stand-in for CUDA.

The stand-in computes products but no kernels, keeps its memory in the host's, and ends the process
with an error after a broken contract or a leak.
"""

import ctypes
import gc
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p

import numpy as np

import hlogpu

PRODUCTS = """
ENTRY main {
  x = f32[64,64] parameter(0)
  w = f32[64,64] parameter(1)
  y = f32[64,64] dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
  ROOT z = f32[64,64] dot(y, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}
"""
X, W = np.random.default_rng(0).integers(-3, 4, (2, 64, 64)).astype(np.float32)
cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *args):
    assert getattr(cuda, name)(*args) == 0, name


def get_pointer(capsule):
    function = ctypes.pythonapi.PyCapsule_GetPointer
    function.restype, function.argtypes = c_void_p, [ctypes.py_object, c_char_p]
    return c_void_p(function(capsule, None))


def view(address):
    return np.ctypeslib.as_array((ctypes.c_float * X.size).from_address(address)).reshape(X.shape)


class Gpu:
    """What a framework holds on GPU 1: a context, a stream and memory."""

    def __enter__(self):
        context, self.stream, self.addresses = c_void_p(), c_void_p(), []
        call("cuInit", 0)
        call("cuDevicePrimaryCtxRetain", byref(context), 1)
        call("cuCtxSetCurrent", context)
        call("cuStreamCreate", byref(self.stream), 1)
        return self

    def allocate(self, size):
        address = c_void_p()
        call("cuMemAlloc_v2", byref(address), c_size_t(size))
        self.addresses.append(address)
        return address.value

    def upload(self, address, array):
        """Only queues the copy, so work on another stream would not see it."""
        source, size = c_void_p(array.ctypes.data), c_size_t(array.nbytes)
        call("cuMemcpyHtoDAsync_v2", c_void_p(address), source, size, self.stream)

    def __exit__(self, *_):
        for address in self.addresses:
            call("cuMemFree_v2", address)
        call("cuStreamDestroy_v2", self.stream)
        call("cuCtxSetCurrent", None)
        call("cuDevicePrimaryCtxRelease_v2", 1)


class Tensor(ctypes.Structure):
    """The start of a DLManagedTensor."""

    _fields_ = [("data", c_void_p), ("device_type", ctypes.c_int), ("device_id", ctypes.c_int)]


def get_tensor(capsule):
    function = ctypes.pythonapi.PyCapsule_GetPointer
    function.restype, function.argtypes = c_void_p, [ctypes.py_object, c_char_p]
    return Tensor.from_address(function(capsule, b"dltensor"))


class GpuArray:
    def __init__(self, gpu, values, offset=0):
        self.gpu, self.address = gpu, gpu.allocate(values.nbytes + offset) + offset
        gpu.upload(self.address, values)

    def __dlpack_device__(self):
        return 2, 1

    def __dlpack__(self, stream):
        self.reader = stream
        call("cuStreamSynchronize", self.gpu.stream)
        capsule = view(self.address).__dlpack__()
        tensor = get_tensor(capsule)
        tensor.device_type, tensor.device_id = self.__dlpack_device__()
        return capsule


def run_foreign_calls(library):
    caller = ctypes.CDLL(library)
    caller.instantiate.restype = caller.call.restype = c_char_p
    handler, _, info = map(get_pointer, hlogpu._native.get_ffi_target(True))
    executable = hlogpu.compile(PRODUCTS)
    contents = executable.to_bytes()
    assert b"hlogpu: " in caller.instantiate(handler, contents, c_size_t(40))
    assert caller.instantiate(handler, contents, c_size_t(len(contents))) is None

    with Gpu() as gpu:
        x, w, scratch = map(gpu.allocate, (X.nbytes, W.nbytes, executable._native.scratch_bytes))
        results = [gpu.allocate(X.nbytes) for _ in range(5)]

        def execute(*addresses):
            array = (c_void_p * len(addresses))(*addresses)
            for name, stage in ("initialize", 2), ("execute", 3):
                print(name, file=sys.stderr, flush=True)
                if error := caller.call(handler, stage, 1, gpu.stream, array, 2, len(array) - 2):
                    return error

        gpu.upload(w, W)
        print(gpu.stream.value)
        for turn, index in enumerate([0, 1, 0, 1, 2, 3, 4]):
            gpu.upload(x, X + turn)
            assert execute(x, w, results[index], scratch) is None
            call("cuStreamSynchronize", gpu.stream)
            np.testing.assert_array_equal(view(results[index]), (X + turn) @ W @ W)
        assert b"parameter 1: the address is null, or no" in execute(x, w + 4, results[0], scratch)
        caller.destroy(info)


def run_arrays():
    executable = hlogpu.compile(PRODUCTS)
    assert executable.chip == "sm_80"
    np.testing.assert_array_equal(executable(X, W)[0], X @ W @ W)
    with Gpu() as gpu:
        for offset in (0, 4):
            x = GpuArray(gpu, X, offset)
            (result,) = executable(x, W)
            assert x.reader not in (None, gpu.stream.value)
            assert result.__dlpack_device__() == (2, 1)
            capsule = result.__dlpack__()
            np.testing.assert_array_equal(view(get_tensor(capsule).data), X @ W @ W)
        try:
            executable.run([GpuArray(gpu, X), W], device="host")
        except hlogpu.RunError as error:
            print(error)
        # A result may outlive its executable.
        del executable
        gc.collect()
        np.testing.assert_array_equal(view(get_tensor(capsule).data), X @ W @ W)


globals()[sys.argv[1]](*sys.argv[2:])
