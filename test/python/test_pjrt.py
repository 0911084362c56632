# RUN: env JAX_PLATFORMS=hlogpu HLOGPU_HOST_DEVICES=4 HLOGPU_DEVICE_MEMORY=64MiB %pytest %s
"""The PJRT plugin's devices, memory, runs and executables, on four host devices."""

import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.errors import JaxRuntimeError
from jax.experimental import io_callback, serialize_executable
from support import needs_plugin, normal, run_python

from hlogpu._arrays import DTYPE_NAMES

MIB = 1 << 20
pytestmark = needs_plugin

increment = jax.jit(lambda x: x + 1, donate_argnums=0)


def get_bytes_in_use(device):
    return device.memory_stats()["bytes_in_use"]


def through_host(function, x):
    return io_callback(function, jax.ShapeDtypeStruct(x.shape, x.dtype), x)


@pytest.fixture
def gate():
    """Holds up device 0 until it is set."""
    event = threading.Event()

    def wait(x):
        assert event.wait(60)
        return x

    function = jax.jit(lambda x: through_host(wait, x))
    result = function(np.float32(0))
    yield event
    event.set()
    result.block_until_ready()


def test_devices():
    assert jax.default_backend() == "hlogpu"
    assert [(str(d), d.platform, d.device_kind) for d in jax.devices()] == [
        (f"hlogpu:{i}", "hlogpu", "host") for i in range(4)
    ]


@pytest.mark.parametrize("name", DTYPE_NAMES.values())
def test_each_type_goes_there_and_back(name):
    x = np.resize([1, 0, 1, 1, 0], (3, 4, 5)).astype(jnp.dtype(name))
    with jax.enable_x64():
        for view in (x, x.transpose(2, 0, 1), x[::-1, 1:, ::2], x[:, :0], x[0, 0, 0]):
            there = jax.device_put(jax.device_put(view), jax.devices()[3])
            assert there.devices() == {jax.devices()[3]}
            assert (there.dtype, there.shape) == (view.dtype, view.shape)
            assert np.asarray(there).tobytes() == view.tobytes()


def test_calls_and_transfers_return_before_they_end(gate):
    early = jax.device_put(np.arange(4))
    source = np.arange(4)
    x = increment(increment(jax.device_put(source)))
    moved = jax.device_put(x, jax.devices()[1])
    source[:] = 0
    assert not x.is_ready() and not moved.is_ready()
    np.testing.assert_array_equal(early, range(4))
    gate.set()
    np.testing.assert_array_equal(moved, range(2, 6))


def test_donation_works_in_place():
    x = jax.device_put(np.arange(4))
    address, y = x.unsafe_buffer_pointer(), increment(x)
    assert x.is_deleted() and y.unsafe_buffer_pointer() == address
    np.testing.assert_array_equal(y, range(1, 5))
    with pytest.raises((RuntimeError, ValueError), match="deleted"):
        increment(x)


def test_donation_spares_what_is_still_read(gate):
    x = increment(jax.device_put(np.arange(4)))
    moved = jax.device_put(x, jax.devices()[1])
    address, y = x.unsafe_buffer_pointer(), increment(x)
    assert x.is_deleted() and y.unsafe_buffer_pointer() != address
    z = jax.jit(lambda a, b: a + b[::-1], donate_argnums=0)(y, y)
    gate.set()
    np.testing.assert_array_equal([moved, z], [range(1, 5), [7] * 4])


def test_the_pool_counts_reuses_and_joins_blocks():
    device = jax.devices()[2]
    before = get_bytes_in_use(device)
    arrays = [jax.device_put(np.zeros(1000, np.float32), device) for _ in range(100)]
    assert get_bytes_in_use(device) == before + 100 * 4096
    first = arrays[0].unsafe_buffer_pointer()
    for i in np.random.default_rng(0).permutation(100):
        arrays[i].delete()
    stats = device.memory_stats()
    assert stats["bytes_in_use"] == before and stats["peak_bytes_in_use"] >= before + 100 * 4096
    assert stats["pool_bytes"] == 2 * MIB and stats["bytes_limit"] == 64 * MIB
    assert jax.device_put(np.zeros(100_000, np.float32), device).unsafe_buffer_pointer() == first


def test_unused_regions_make_room_for_larger_ones():
    for size in (20, 30, 40, 60):
        jax.device_put(np.zeros(size * MIB, np.uint8), jax.devices()[1]).delete()
    assert jax.devices()[1].memory_stats()["peak_pool_bytes"] <= 64 * MIB


def test_running_out_of_memory_gives_the_sizes_and_keeps_the_arguments():
    x = jax.device_put(np.float32(1))
    function = jax.jit(lambda x: (x + 1, jnp.full(32 * MIB, x)), donate_argnums=0)
    message = (
        r"RESOURCE_EXHAUSTED: .*result 1, f32\[33554432\]: out of memory on hlogpu:0: cannot "
        r"allocate 134217728 bytes \(128.0 MiB\) with \d+ bytes.* in use, .* limit of 67108864"
    )
    with pytest.raises(JaxRuntimeError, match=message):
        function(x)
    assert increment(x) == 2
    with pytest.raises(JaxRuntimeError, match=r"RESOURCE_EXHAUSTED: a transfer of u8\[68157440\]"):
        jax.device_put(np.zeros(65 * MIB, np.uint8))


def fail_on_three(x):
    if (x == 3).any():
        raise ValueError("not three")
    return x


def test_a_failure_reaches_what_follows_from_it_and_nothing_else():
    function = jax.jit(lambda x: through_host(fail_on_three, x))
    spoilt = jax.device_put(increment(function(np.int32(3))), jax.devices()[1])
    with pytest.raises(JaxRuntimeError, match="not three"):
        np.asarray(spoilt)
    assert increment(function(np.int32(4))) == 5


def test_devices_go_on_together_after_one_has_failed():
    mesh = jax.sharding.Mesh(np.array(jax.devices())[[3, 0, 2]], "x")

    @jax.jit
    @jax.shard_map(mesh=mesh, in_specs=jax.P("x"), out_specs=jax.P("x"), check_vma=False)
    def function(x):
        return jax.lax.psum(through_host(fail_on_three, x), "x") * jax.lax.axis_index("x")

    with pytest.raises(JaxRuntimeError, match="not three"):
        np.asarray(function(np.array([1, 2, 3])))
    np.testing.assert_array_equal(function(np.array([1, 2, 4])), [0, 7, 14])


def test_a_callback_may_use_its_own_device():
    weights = jax.device_put(np.arange(4), jax.devices()[0])
    function = jax.jit(lambda x: through_host(lambda x: np.asarray(weights * 2), x) + x)
    np.testing.assert_array_equal(function(np.ones(4, np.int32)), [1, 3, 5, 7])


def test_threads_share_a_function():
    def count(start):
        x = jax.device_put(np.full(100, start), jax.devices()[start % 2])
        for _ in range(200):
            x = increment(x)
        return np.asarray(x)

    with ThreadPoolExecutor(4) as threads:
        for start, x in enumerate(threads.map(count, range(4))):
            np.testing.assert_array_equal(x, start + 200)


def test_analyses(monkeypatch):
    x = normal(32, 32)
    compiled = jax.jit(lambda x, y: jnp.exp(y @ y) + x, donate_argnums=0).lower(x, x).compile()
    costs, memory = compiled.cost_analysis(), compiled.memory_analysis()
    assert (costs["flops"], costs["transcendentals"]) == (2 * 32**3 + 32**2, 32**2)
    assert costs["bytes accessed"] >= 3 * x.nbytes and costs["executed_launches"] >= 1
    assert memory.argument_size_in_bytes == 2 * x.nbytes
    assert memory.output_size_in_bytes == memory.alias_size_in_bytes == x.nbytes
    # The costs are worked out once.
    monkeypatch.delattr("hlogpu._pjrt.analyze")
    assert compiled.cost_analysis() == costs


def test_compiler_options():
    lowered = jax.jit(lambda x: jnp.exp(x).sum(0) + 1).lower(normal(8, 8))
    count = lambda **options: lowered.compile(options).cost_analysis()["launches"]  # noqa: E731
    assert count(xla_gpu_autotune_level=0, fast_math=True, memory_limit=MIB) == 1
    assert count(pipeline="") == count(hlogpu_pipeline="") > 1
    for options, message in [
        ({"fast_maths": True}, "no compiler option is named 'fast_maths'; there are chip, "),
        ({"memory_limit": -1}, "memory_limit is -1"),
        ({"chip": "sm_1"}, "sm_1"),
    ]:
        with pytest.raises(JaxRuntimeError, match=message):
            count(**options)


def test_a_serialised_executable_loads_again():
    devices = jax.devices()[:1:-1]
    sharding = jax.NamedSharding(jax.sharding.Mesh(np.array(devices), "x"), jax.P("x"))
    x = jax.device_put(np.arange(8), sharding)
    compiled = jax.jit(lambda x: x - x.sum()).lower(x).compile()
    contents, *trees = serialize_executable.serialize(compiled)
    loaded = serialize_executable.deserialize_and_load(contents, *trees, execution_devices=devices)
    np.testing.assert_array_equal(loaded(x), np.arange(8) - 28)
    assert loaded(x).sharding == sharding and loaded.cost_analysis() == compiled.cost_analysis()
    damaged = contents.replace(b"sm_90", b"sm_80")
    with pytest.raises(JaxRuntimeError, match="no executable of HloGpu's plugin, or it is damaged"):
        serialize_executable.deserialize_and_load(damaged, *trees, execution_devices=devices)


def test_what_it_lacks_is_an_exception():
    x = jax.device_put(np.ones(4, np.float32))
    with pytest.raises(JaxRuntimeError, match="no_such_target"):
        jax.ffi.ffi_call("no_such_target", jax.ShapeDtypeStruct(x.shape, x.dtype))(x)
    with pytest.raises(ValueError, match="pinned_host"):
        jax.device_put(x, x.sharding.with_memory_kind("pinned_host"))


def test_it_starts_only_when_asked_and_refuses_what_it_cannot_be():
    code = """
        import os, sys
        import jax, jax.extend, pytest
        from jax._src.distributed import global_state

        assert jax.default_backend() != "hlogpu" and "hlogpu" not in sys.modules
        with pytest.raises(RuntimeError, match="only if JAX_PLATFORMS names hlogpu"):
            jax.devices("hlogpu")
        jax.extend.backend.clear_backends()
        jax.config.update("jax_platforms", "hlogpu")
        for name in ("HLOGPU_HOST_DEVICES", "HLOGPU_DEVICE_MEMORY"):
            os.environ[name] = "lots"
            with pytest.raises(RuntimeError, match=f"{name} is 'lots', and not a"):
                jax.devices()
            del os.environ[name]
        global_state.num_processes = 2
        with pytest.raises(RuntimeError, match="cannot join a job of 2 processes"):
            jax.devices()
        global_state.num_processes = 1
        print(jax.devices())

        # The process ends although this never would.
        jax.lax.while_loop(lambda x: x.sum() > 0, jax.numpy.cumsum, jax.numpy.ones(2))
        sys.last_value = KeyboardInterrupt()
    """
    output, errors = run_python(code, JAX_PLATFORMS="", CUDA_VISIBLE_DEVICES="")
    assert output == "[HloGpuDevice(id=0), HloGpuDevice(id=1)]\n"
    assert errors.count("HostDeviceWarning") == 1
