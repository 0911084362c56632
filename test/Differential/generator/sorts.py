"""Rules for sorts and top-k, at and beside the lengths where their algorithms change."""

import math
from collections.abc import Callable

from .builder import Builder, pin, require
from .elements import BF16, F16, F32, S8, S32, U8, U32
from .exactness import without_nan
from .indexing import scramble
from .movement import cut, resized
from .program import Computation, Node
from .rows import mask_rows

# Warps, the least row that is selected from, blocks, radix tiles, bitonic tiles, top-k's rows,
# and the tiles whose counts one thread sums.
LENGTHS = [2, 7, 32, 64, 64, 128, 256, 256, 512, 700, 1024, 2048, 4096, 8192, 16384, 32768]

# Maps an element to what a comparator compares.
Key = Callable[[Builder, Node], Node]


def draw_length(b: Builder) -> int:
    lengths = [each for each in LENGTHS if each <= b.theme.max_size]
    return b.one_of(*lengths) + b.one_of(-1, 0, 0, 1, 8)


def draw_rows(b: Builder, length: int) -> int:
    return min(b.one_of(1, 1, 2, 3, 9, 33, 130), max(min(b.theme.max_size, 8000) // length, 1))


def draw_keys(b: Builder, shape: list[int], has_nan: bool) -> Node:
    """Unlike a computed NaN, that of a parameter has a known place in the total order."""
    element = b.draw_element("biuf")
    if element.kind == "f" and has_nan:
        return pin(mask_rows(b, pin(b.fresh(element, shape))))
    if b.chance(0.25):
        return without_nan(b, b.convert(scramble(b, shape), element))
    return without_nan(b, mask_rows(b, b.find(element, shape)))


def canonical(b: Builder, x: Node) -> Node:
    """JAX's key for floats, in which all zeros tie, and all NaNs come last."""
    zero, nan = b.constant(x.element, 0), b.constant(x.element, "nan")
    return b.map(
        "select", b.compare(x, "NE", x), nan, b.map("select", b.compare(x, "EQ", zero), zero, x)
    )


def draw_key(b: Builder, x: Node) -> Key:
    """Returns a function that makes no NaN. Many leave a range that a radix sort can use."""
    if x.kind == "b" or b.chance(0.4):
        return lambda inner, p: p
    if b.chance(0.3):
        element = b.one_of(S8, U8, S32, U32, F16, BF16, F32)
        return lambda inner, p: inner.convert(p, element)
    if x.kind == "f":
        opcode = b.one_of("negate", "abs", "floor") if x.element.size > 1 else "abs"
        return lambda inner, p: inner.map(opcode, p)
    opcodes = ["and", "or", "remainder", "divide", "minimum", "maximum", "add", "multiply"]
    opcodes += ["subtract", "shift-left", "shift-right-logical", "shift-right-arithmetic"]
    steps = [
        (b.one_of(*opcodes), b.one_of(b.draw_literal(x.element), 255, 256, 1000, -300))
        for _ in range(b.one_of(1, 2, 3))
    ]

    def key(inner: Builder, p: Node) -> Node:
        for opcode, literal in steps:
            p = inner.map(opcode, p, inner.constant(p.element, literal))
        return p

    return key


def precedes(b: Builder, p: Node, q: Node, direction: str, on_ties: Node | None, **order) -> Node:
    """Orders by one key, in one of the ways to spell that."""
    opposite = {"LT": "GT", "GT": "LT"}[direction]
    before = b.one_of(b.compare(p, direction, q, **order), b.compare(q, opposite, p, **order))
    if p.kind in "iu" and b.chance(0.2):
        # The compiler does not see that this is an order, and so merges.
        before = b.compare(b.map("maximum" if direction == "LT" else "minimum", p, q), "NE", p)
    if on_ties is None:
        return before
    tie, after = b.compare(p, "EQ", q, **order), b.compare(p, opposite, q, **order)
    return b.one_of(
        b.map("select", tie, on_ties, before),
        b.map("or", before, b.map("and", tie, on_ties)),
        b.map("or", before, b.map("and", b.map("not", after), on_ties)),
    )


def draw_order(b: Builder, shape: list[int], axis: int) -> tuple[list[Node], Computation]:
    """Returns the operands of a sort, and a lexicographic comparator on the first few."""
    inputs, criteria = [], []
    for _ in range(b.one_of(1, 1, 1, 2, 3)):
        has_nan = b.chance(0.5) and not b.theme.ordinary
        x = draw_keys(b, shape, has_nan)
        is_total = x.kind == "f" and (has_nan or b.chance(0.5))
        key = draw_key(b, x)
        if x.kind == "f" and has_nan:
            key = canonical if x.element.size > 1 and b.chance(0.5) else lambda inner, p: p
        inputs.append(x)
        criteria.append((key, is_total, b.one_of("LT", "GT")))
    if b.chance(0.6):
        inputs.append(pin(b.op("iota", S32, shape, iota_dimension=axis)))
        if b.chance(0.3):
            criteria.append((lambda inner, p: p, False, b.one_of("LT", "LT", "GT")))
    inputs += [b.find(b.draw_element(), shape) for _ in range(b.one_of(0, 0, 1, 3))]

    def body(inner: Builder, *values: Node) -> Node:
        answer = None
        for at, (key, is_total, direction) in reversed(list(enumerate(criteria))):
            p, q = (key(inner, each) for each in values[2 * at : 2 * at + 2])
            order = {"type": "TOTALORDER"} if is_total and p.kind == "f" else {}
            answer = precedes(inner, p, q, direction, answer, **order)
        return answer

    return inputs, b.scalar_function([x.element for x in inputs for _ in range(2)], body)


def draw_count(b: Builder, length: int) -> int:
    """Returns a k for top-k, often one of the largest that a method takes."""
    limits = [length // 64, 8 * math.isqrt(length), length // 2, length]
    k = b.one_of(1, 2, 3, 8, 17, 50, *(each + b.one_of(0, 1) for each in limits))
    return min(max(k, 1), length)


def long_sort(b: Builder) -> list[Node]:
    length = draw_length(b)
    rows = draw_rows(b, length)
    shape, axis = b.one_of(([rows, length], 1), ([rows, length], 1), ([length, rows], 0))
    inputs, comparator = draw_order(b, shape, axis)
    fields = {"dimensions": [axis], "is_stable": "true", "to_apply": comparator}
    results = b.variadic("sort", inputs, shape, *inputs, **fields)
    results = b.some_of(results, 0.8) or results
    if b.chance(0.5):
        return results
    if b.chance(0.3):
        results = [b.map("reverse", x, dimensions=[axis]) for x in results]
    k = draw_count(b, length)
    kept = b.one_of(range(k), range(length - k, length), range(k // 2, k, 2))
    return [cut(b, x, axis, kept) for x in results]


def long_top_k(b: Builder) -> list[Node]:
    length = draw_length(b)
    x = draw_keys(b, [draw_rows(b, length), length], b.chance(0.5) and not b.theme.ordinary)
    require(x.kind != "b")
    k = draw_count(b, length)
    members = [b.op("top", each, resized(x.shape, 1, k)) for each in (x.element, S32)]
    return b.unpack(b.tuple_op("topk", members, x, k=k, largest=b.one_of("true", "false")))


RULES = {long_sort: 3, long_top_k: 1}
