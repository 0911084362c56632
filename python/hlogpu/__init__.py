"""Compiles tensor programs in HLO to NVIDIA GPU code.

`jit` stands in for `jax.jit`. `compile`, `load` and `opt` work without JAX.
"""

from . import _native
from ._arrays import ArrayType
from ._compiler import CompileOptions, compile, opt
from ._errors import CompileError, Error, FileError, HostDeviceWarning, RunError, ShardingWarning
from ._executable import Executable, load
from ._jit import Jitted, jit

__version__ = _native.version

__all__ = [
    "ArrayType",
    "CompileError",
    "CompileOptions",
    "Error",
    "Executable",
    "FileError",
    "HostDeviceWarning",
    "Jitted",
    "RunError",
    "ShardingWarning",
    "compile",
    "jit",
    "load",
    "opt",
]
