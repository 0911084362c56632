"""Times work on a CUDA stream with the same calls as `hlogpu-exec`, whoever queues that work."""

import contextlib
import ctypes
from collections.abc import Callable
from ctypes import byref, c_float, c_int, c_size_t, c_uint64, c_void_p

#: How long the GPU waits while the host queues a run, so that the events span the GPU's work alone.
HEAD_START_SECONDS = 0.01
L2_CACHE_SIZE = 38


class Stopwatch:
    def __init__(self, gpu: int, stream: int) -> None:
        self.driver = ctypes.CDLL("libcuda.so.1")
        self.sleep = ctypes.CDLL(None).usleep
        self.stream = c_void_p(stream)
        self.context, self.start, self.end = c_void_p(), c_void_p(), c_void_p()
        self.filler = c_uint64()
        self.releases = contextlib.ExitStack()
        device, cache_bytes = c_int(), c_int()
        self.call("cuDeviceGet", byref(device), gpu)
        self.call("cuDeviceGetAttribute", byref(cache_bytes), L2_CACHE_SIZE, device)
        self.filler_bytes = c_size_t(2 * cache_bytes.value)
        self.call("cuDevicePrimaryCtxRetain", byref(self.context), device)
        self.releases.callback(self.call, "cuDevicePrimaryCtxRelease_v2", device)
        self.call("cuCtxSetCurrent", self.context)
        self.call("cuMemAlloc_v2", byref(self.filler), self.filler_bytes)
        self.releases.callback(self.call, "cuMemFree_v2", self.filler)
        for event in (self.start, self.end):
            self.call("cuEventCreate", byref(event), 0)
            self.releases.callback(self.call, "cuEventDestroy_v2", event)

    def close(self) -> None:
        self.call("cuCtxSetCurrent", self.context)
        self.releases.close()

    def call(self, function: str, *arguments: object) -> None:
        if code := getattr(self.driver, function)(*arguments):
            name = ctypes.c_char_p()
            self.driver.cuGetErrorName(code, byref(name))
            raise RuntimeError(f"{function} failed: {name.value.decode() if name.value else code}")

    def measure(self, issue: Callable[[], object]) -> float:
        """Returns the seconds that the work of `issue` takes on the GPU, from a cold L2 cache."""
        self.call("cuCtxSetCurrent", self.context)
        microseconds = c_void_p(round(HEAD_START_SECONDS * 1e6))
        self.call("cuLaunchHostFunc", self.stream, self.sleep, microseconds)
        self.call("cuMemsetD8Async", self.filler, 0, self.filler_bytes, self.stream)
        self.call("cuEventRecord", self.start, self.stream)
        issue()
        self.call("cuEventRecord", self.end, self.stream)
        self.call("cuStreamSynchronize", self.stream)
        milliseconds = c_float()
        self.call("cuEventElapsedTime", byref(milliseconds), self.start, self.end)
        return milliseconds.value * 1e-3
