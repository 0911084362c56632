"""Errors that name the JAX primitive at fault."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from jax.extend import core

from ._errors import CompileError
from ._source import Source


def walk_equations(jaxpr: Any, enters: Callable[[Any], bool] = lambda _: True) -> Iterator[Any]:
    for eqn in jaxpr.eqns:
        yield eqn
        if enters(eqn):
            for inner in core.jaxprs_in_params(eqn.params):
                yield from walk_equations(inner, enters)


def refuse(name: str, primitive: str, reason: str) -> CompileError:
    return CompileError(f"{name}: error: HloGpu cannot run the primitive {primitive!r}: {reason}")


def for_lowering(name: str, jaxpr: Any, error: Exception) -> CompileError:
    """Restates an error of JAX's lowering."""
    if named := re.search(r"rule for primitive '(\w+)", str(error)):
        reason = "JAX has it only for its own back ends; move it outside the function"
        return refuse(name, named[1], reason)
    for eqn in walk_equations(jaxpr):
        if re.search("callback|print|pallas", eqn.primitive.name):
            reason = f"it needs JAX's runtime; move it outside the function. JAX says: {error}"
            return refuse(name, eqn.primitive.name, reason)
    return CompileError(f"{name}: error: {error}")


def for_compiling(name: str, source: Source, error: CompileError) -> CompileError:
    """Restates an error of the compiler, if it points at an instruction of a primitive."""
    place = re.match(rf"{re.escape(source.name)}:(\d+):\d+: error: ", str(error))
    line = source.contents.splitlines()[int(place[1]) - 1] if place else b""
    primitive = re.search(rb'op_name="[^"]*?(\w+)"', line)
    if not place or not primitive or b" parameter(" in line:
        return error
    return refuse(name, primitive[1].decode(), str(error)[place.end() :])
