"""Cases for what only `ptxas` and the driver can get wrong."""

import itertools
from collections.abc import Iterator

import numpy as np

from .cases import DTYPES, Array, Case, make_combiner, spell

INTEGERS = ["s8", "s16", "s32", "s64"]


def get_edges(element: str) -> Array:
    limits = np.iinfo(DTYPES[element])
    return np.array([limits.min, limits.min + 1, -7, -1, 0, 1, 5, limits.max])


def make_extremes(element: str, unary: str) -> Case:
    """Some `ptxas` make one instruction of two minima or maxima, and drop a negation on the way."""
    case, edges = Case(f"{unary}_in_extremes_{element}"), get_edges(element)
    x, y, z = (case.add_parameter(element, g.ravel()) for g in np.meshgrid(edges, edges, edges))
    type, results = spell(element, edges.size**3), []
    changed = case.emit(type, unary, [x])
    for inner, outer in itertools.product(("maximum", "minimum"), repeat=2):
        results.append(case.emit(type, outer, [case.emit(type, inner, [y, changed]), z]))
    return case.finish(*results)


def make_reduced_negation(element: str, opcode: str) -> Case:
    """The same instruction arises in `jnp.max(-x, axis=1)`."""
    case = Case(f"{opcode}_of_negated_rows_{element}", helpers=make_combiner(opcode, element))
    x = case.add_parameter(element, case.draw_integers(33, 7, bound=100))
    negated = case.emit(spell(element, 33, 7), "negate", [x])
    start = case.emit(spell(element), "constant", ["-128" if opcode == "maximum" else "127"])
    case.emit(spell(element, 33), "reduce", [negated, start], "dimensions={1}", "to_apply=combine")
    return case


def make_wrapping(element: str, unary: str) -> Case:
    """Some `ptxas` forget that the least integer wraps, before a widening or a comparison."""
    case, edges = Case(f"{unary}_wraps_{element}"), get_edges(element)
    x, y = (case.add_parameter(element, grid.ravel()) for grid in np.meshgrid(edges, edges))
    changed = case.emit(spell(element, edges.size**2), unary, [x])
    results = [
        case.emit(spell(wide, edges.size**2), "convert", [changed]) for wide in ("s32", "f32")
    ]
    less = case.emit(spell("pred", edges.size**2), "compare", [changed, y], "direction=LT")
    return case.finish(*results, less)


def make_many_arguments(name: str, count: int) -> Case:
    """Joins `count` arrays in one launch, between two others with which it could share a graph."""
    case = Case(name, helpers=make_combiner("maximum", "s32"))
    parts = [
        case.add_parameter("s32", case.draw_integers(2 + i % 3, bound=99)) for i in range(count)
    ]
    type = spell("s32", sum(part.size for part in case.inputs))
    joined = case.emit(type, "concatenate", parts, "dimensions={0}")
    kept = case.emit(type, "opt-barrier", [joined])
    start = case.emit("s32[]", "constant", ["0"])
    return case.finish(
        kept, case.emit("s32[]", "reduce", [kept, start], "dimensions={0}", "to_apply=combine")
    )


def make_cases() -> Iterator[Case]:
    for element in INTEGERS:
        for unary in ("negate", "abs"):
            yield make_extremes(element, unary)
            yield make_wrapping(element, unary)
        for opcode in ("maximum", "minimum"):
            yield make_reduced_negation(element, opcode)
    # The addresses take over 4 KiB, and then more than a launch can pass.
    yield make_many_arguments("large_arguments", 600)
    yield make_many_arguments("indirect_arguments", 4200)
