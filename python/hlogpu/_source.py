"""The forms in which a program can be given."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from . import _native
from ._errors import CompileError

if TYPE_CHECKING:
    from jax.stages import Lowered, Traced

Program: TypeAlias = "str | bytes | os.PathLike[str] | Lowered | Traced"

#: An op of StableHLO in MLIR text, and not a name or a comment that mentions one.
STABLEHLO_OP = re.compile(rb'^[ \t]*(%[^=\n]*= *)?"?(stablehlo|mhlo|chlo|vhlo)\.\w', re.MULTILINE)
#: HLO text, whose instructions may be named after such ops.
HLO_HEADING = re.compile(rb"^[ \t]*(HloModule|ENTRY)\s", re.MULTILINE)
#: The name of the dialect, in the table of strings of MLIR bytecode.
STABLEHLO_DIALECT = re.compile(rb"\0(stablehlo|vhlo)\0")


class Signature(NamedTuple):
    """Maps a function's arguments to an executable's inputs, and its results back."""

    flatten: Callable[[tuple[Any, ...], dict[str, Any]], list[Any]]
    unflatten: Callable[[list[Any]], Any]


class Source(NamedTuple):
    """What the compiler reads, and its name in messages."""

    contents: bytes
    name: str
    signature: Signature | None = None


def is_stablehlo(contents: bytes) -> bool:
    if contents.startswith(b"ML\xefR"):
        return bool(STABLEHLO_DIALECT.search(contents))
    return not HLO_HEADING.search(contents) and bool(STABLEHLO_OP.search(contents))


def is_stage(program: object) -> bool:
    """Does not import JAX: whoever has one of its stages has done that."""
    stages = sys.modules.get("jax.stages")
    return bool(stages and isinstance(program, stages.Traced | stages.Lowered | stages.Compiled))


def read_source(program: Program) -> Source:
    if isinstance(program, os.PathLike):
        # A missing file is Python's own exception, and a file named "-" is no standard input.
        os.stat(program)
        path = os.fsencode(program)
        contents = _native.read_program(b"./-" if path == b"-" else path)
        source = Source(contents, path.decode(errors="backslashreplace"))
    elif isinstance(program, str | bytes):
        contents = program.encode() if isinstance(program, str) else program
        if re.fullmatch(rb"[^\s{}]+\.(hlo|mlir|mlirbc|txt)", contents):
            raise CompileError(f"{program!r} is no program; to read a file, pass a pathlib.Path")
        source = Source(contents, "<source>")
    elif is_stage(program):
        from ._stages import read_stage

        return read_stage(program)
    else:
        raise TypeError(
            "a program is text, bytes, a path, or a Traced or Lowered from JAX, and not a "
            f"{type(program).__name__}"
        )

    if not is_stablehlo(source.contents):
        return source
    try:
        from ._stablehlo import convert_to_hlo
    except ImportError as error:
        raise CompileError(f"{source.name}: error: StableHLO needs jaxlib: {error}") from None
    return Source(convert_to_hlo(source.contents, source.name), f"{source.name} (as HLO)")
