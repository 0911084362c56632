"""XLA:GPU's plan for an H100, made with no GPU. Needs a jaxlib with CUDA support."""

import tempfile
import timeit
from pathlib import Path
from typing import Any

import jax
import xla_counts
from jax._src import xla_bridge
from xla_program import XlaProgram

H100 = """
gpu_device_info {
  cuda_compute_capability { major: 9 } core_count: 132 fpus_per_core: 128 clock_rate_ghz: 1.98
  threads_per_warp: 32 threads_per_block_limit: 1024 threads_per_core_limit: 2048
  block_dim_limit_x: 2147483647 block_dim_limit_y: 65535 block_dim_limit_z: 65535
  registers_per_core_limit: 65536 registers_per_block_limit: 65536
  shared_memory_per_block: 49152 shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472
  l2_cache_size: 52428800 memory_bandwidth: 3352320000000 device_memory_size: 84929347584
}
platform_name: "CUDA" device_description_str: "NVIDIA H100 80GB HBM3"
dnn_version_info { major: 9 minor: 7 } runtime_version { major: 12 minor: 9 }
"""


def set_up() -> str:
    """Prepares XLA, before its first use, and returns a line on its version."""
    jax.config.update("jax_platforms", "cpu")
    xla_bridge._discover_and_register_pjrt_plugins()
    if "cuda" not in xla_bridge._topology_factories:
        raise ImportError("jaxlib has no CUDA support")
    return f"JAX {jax.__version__}"


def make_plan(path: Path, repeats: int, triton: bool) -> dict[str, float]:
    """Returns the figures of our own report as XLA has them, and its least compile time."""
    program = XlaProgram(path.read_text())
    topology: Any = xla_bridge._topology_factories["cuda"](
        "h100", target_config=H100, topology=f"1x1x{program.replicas}"
    )
    devices = topology._make_compile_only_devices()
    debug_options = program.options.executable_build_options.debug_options
    # Autotuning needs a device.
    program.options.env_option_overrides = [
        ("xla_gpu_autotune_level", 0),
        ("xla_gpu_enable_triton_gemm", triton),
    ]
    # This first compilation, which is not timed, also warms XLA up.
    with tempfile.TemporaryDirectory() as dump:
        debug_options.xla_dump_to = dump
        executable = program.compile(devices, load=False)
        optimised = next(Path(dump).glob("*gpu_after_optimizations.txt")).read_text()
    debug_options.xla_dump_to = ""
    times = timeit.repeat(lambda: program.compile(devices, load=False), number=1, repeat=repeats)
    return {
        **xla_counts.count(optimised),
        "temp_bytes": executable.get_compiled_memory_stats().temp_size_in_bytes,
        "compile_seconds": min(times),
    }
