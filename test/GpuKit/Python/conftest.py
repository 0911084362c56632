import os
import sys
from pathlib import Path

import pytest

import hlogpu

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"
sys.path[:0] = [str(BENCHMARKS / "gpu-kit"), str(BENCHMARKS)]
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["XLA_FLAGS"] = (
    "--xla_force_host_platform_device_count=2 --xla_backend_optimization_level=0"
)


@pytest.fixture
def build():
    return Path(hlogpu.__file__).parents[2]
