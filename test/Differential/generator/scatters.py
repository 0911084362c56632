"""Rules for scatters, at and beside the counts where their methods change."""

from .builder import Builder, pin, require
from .control import repeat
from .elements import C128, F32, F64, S32, S64, U32, Element
from .exactness import combinable, draw_monoid
from .indexing import MAX_ORDERED_UPDATES, Addressing, scatter_at, scramble
from .pointwise import combine
from .program import Node

# Unsorted updates, the last level of totals, ordered updates, and two levels of either chunk.
COUNTS = [20, 128, 256, 1000, 4096, 4098, 4098, 4160, 4224, 4300, 5000, 8192, 16448, 32896]
# From a few masks, past the most that fit in shared memory, to over 16 for each update.
ROWS = [1, 2, 3, 5, 12, 40, 257, 1000, 5000, 6144, 12288, 12289, 70000]


def draw_rows(b: Builder, count: int, rows: int) -> tuple[Node, dict[str, str]]:
    """Returns the row of each update, of which some are out of range, and a promise."""
    element, shape = b.one_of(S32, S32, S32, S64, U32), [count]
    position = pin(b.op("iota", S32, shape, iota_dimension=0))

    def apply(opcode: str, x: Node, number: int) -> Node:
        return pin(b.map(opcode, x, b.constant(x.element, number, shape)))

    if b.chance(0.3):
        # Runs that fill chunks, or just do not.
        run = b.one_of(1, 3, 63, 64, 65, 128, 4096, 4100, -(-count // rows))
        keys = apply("divide", apply("add", position, b.one_of(0, 1, 64)), run)
        keys = apply("multiply", keys, b.one_of(1, 1, 3))
        keys = apply("subtract", keys, int(element is not U32 and b.chance(0.3)))
        keys = pin(b.map("opt-barrier", pin(b.convert(keys, element))))
        return keys, {"indices_are_sorted": "true"} if b.chance(0.6) else {}
    keys = apply("subtract", b.convert(apply("remainder", scramble(b, shape), rows + 2), S32), 1)
    if b.chance(0.4):
        is_hot = b.compare(apply("remainder", position, b.one_of(2, 9, 500)), "NE", keys)
        keys = b.map("select", is_hot, b.constant(S32, b.one_of(0, rows - 1, rows), shape), keys)
    return b.convert(keys, element), {}


def address_rows(x: Node, keys: Node, window: int) -> Addressing:
    """Addresses `window` neighbours along the middle dimension of `x`."""
    outer, _, inner = x.shape
    return Addressing(
        indices=keys,
        vector_dim=1,
        index_map=[1],
        collapsed=[],
        operand_batching=[],
        indices_batching=[],
        slice_sizes=[outer, window, inner],
        window_dims=[0, 2, 3],
        shape=[outer, keys.size, window, inner],
    )


def scatter_rows(b: Builder, x: Node, at: Addressing, promise: dict[str, str]) -> Node:
    """Combines by an op that has an identity, overwrites, or does what has to go in order."""
    updates, kind = b.find(x.element, at.shape), b.random.random()
    opcode, identity = draw_monoid(b, x.element)
    if kind < 0.8:
        function = b.combiner(x.element, opcode)
        if x.opcode == "parameter" and b.chance(0.4):
            x = b.constant(x.element, b.one_of(identity, 0, 1), x.shape)
        if at.shape[1] * at.shape[2] > MAX_ORDERED_UPDATES:
            x = x if x.pinned else combinable(b, x, opcode)
            updates = combinable(b, updates, opcode)
            if x.kind == "f" and x.element.size > 1 and b.chance(0.3):
                # Only a sum of nothing but -0 is -0.
                x, updates = (pin(b.map("negate", each)) for each in (x, updates))
    else:

        def body(inner: Builder, old: Node, new: Node) -> Node:
            return new if kind < 0.93 else combine(inner, combine(inner, old, new), new)

        function = b.scalar_function([x.element] * 2, body)
    return scatter_at(b, [x], at, [updates], function, **promise)[0]


def draw_table(b: Builder, rows: int, count: int) -> Node:
    room = 2 * b.theme.max_size // max(rows, count)
    outer = b.one_of(1, 1, 1, 2)
    inner = b.one_of(1, *(each for each in (1, 2, 3, 4, 8, 16, 33, 128) if each * outer <= room))
    return b.fresh(b.draw_element(), [outer, rows, inner])


def many_updates(b: Builder) -> list[Node]:
    """Makes scatters that can share a sort of their indices, or batch their sorts."""
    count, rows = (
        b.one_of(*(each for each in sizes if each <= 2 * b.theme.max_size))
        for sizes in (COUNTS, ROWS)
    )
    count += b.one_of(-1, 0, 0, 1)
    window = min(b.one_of(1, 1, 1, 1, 1, 2, 4, 7), rows)
    keys, promise = draw_rows(b, count, rows)
    results = []
    for _ in range(b.one_of(1, 1, 1, 2, 3)):
        x = draw_table(b, rows, count * window)
        results.append(scatter_rows(b, x, address_rows(x, keys, window), promise))
        if b.chance(0.4):
            keys, promise = draw_rows(b, count, rows)
    return results


def scatter_in_loop(b: Builder) -> Node:
    """The sort of its indices can leave the loop."""
    count, rows = b.one_of(129, 300, 4097), b.one_of(3, 40, 1000)
    keys, promise = draw_rows(b, count, rows)

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        x, own = carried[0], pin(carried[1])
        return [scatter_rows(inner, x, address_rows(x, own, 1), promise), own]

    return repeat(b, [draw_table(b, rows, count), keys], b.one_of(2, None), step)[1]


def lookup_gradient(b: Builder, element: Element, shape: list[int], count: int) -> Node:
    zeros = b.constant(element, 0, shape)
    keys, promise = draw_rows(b, count, shape[1])
    at = address_rows(zeros, keys, 1)
    updates = b.find(element, at.shape)
    return scatter_at(b, [zeros], at, [updates], b.combiner(element, "add"), **promise)[0]


def sparse_gradient(b: Builder) -> Node:
    """Is over half of the smallest L2 cache, so that only its updated rows are stored."""
    require(b.theme.max_size >= 40000)
    element = b.one_of(F32, F64)
    x = lookup_gradient(b, element, [1, 4100, 128 // element.size], b.one_of(5, 129, 250))
    return combine(b, x, b.like(x))


def accumulated_gradient(b: Builder) -> Node:
    """Is large enough for a loop to update its sum only where that changes."""
    require(b.theme.max_size >= 300000)
    element = b.one_of(F64, S64, C128)
    shape = [1, (4 << 20) // (4 * element.size), 4]

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        total, data = carried
        inner.pool = [counter, data]
        term = lookup_gradient(inner, element, shape, b.one_of(7, 200))
        return [inner.map("add", total, term), combine(inner, data, inner.like(data))]

    return repeat(b, [b.constant(element, 0, shape), b.fresh(element, [50])], 2, step)[1]


RULES = {many_updates: 10, scatter_in_loop: 1, sparse_gradient: 1, accumulated_gradient: 0.5}
