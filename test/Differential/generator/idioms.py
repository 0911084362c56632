"""Rules for the patterns that some pass looks for, and that chance alone seldom makes."""

import functools

from .builder import Builder, pin, require
from .control import repeat
from .elements import BF16, F8E4M3FN, F8E5M2, F16, F32, PRED, S8, S32, S64, U8, U32, Element
from .exactness import summable, without_nan, without_negative_zero
from .indexing import Addressing, draw_index_type, draw_indices, read_box, scatter_at
from .movement import cut, draw_range, join, padded, permute, resized
from .pointwise import combine
from .products import SIDES, add_epilogue, draw_factor
from .program import Node
from .reductions import draw_folding, reduce_over, unpool_windows
from .rows import pick_in_rows
from .windows import Window


def pad_sum(b: Builder) -> Node:
    """Adds up pieces between zeros, as the gradient of a split does. Some overlap."""
    x, size = b.pick("iuf", min_rank=1), b.one_of(1, 2, 5)
    axis, count = b.random.randrange(x.rank), b.one_of(4, 5, 6, 9)
    terms = []
    for at in b.shuffled(range(count)):
        low = at * size - (at > 0 and b.chance(0.1))
        edges = [(0, 0, 0)] * x.rank
        edges[axis] = (low, count * size - low - size, 0)
        terms.append(padded(b, b.find(x.element, resized(x.shape, axis, size)), edges))
        terms[-1].operands[1] = b.constant(x.element, 0)
    terms.insert(b.random.randint(0, count), b.like(terms[0]))
    return functools.reduce(lambda p, q: b.map("add", *b.shuffled([p, q])), terms)


def flattened(b: Builder) -> list[Node]:
    """Joins arrays, works on the whole and cuts it up again, as a flat optimiser does."""
    element, sizes = b.draw_element("iuf"), [b.one_of(256, 300, 257) for _ in range(b.one_of(7, 8))]
    x = join(b, [b.fresh(element, [size]) for size in sizes], 0)
    x = combine(b, x, b.like(x))
    if b.chance(0.6):
        [total] = reduce_over(b, [0], *draw_folding(b, [x]))
        x = combine(b, x, b.broadcast(total, x.shape, []))
    ends = [sum(sizes[:at]) for at in range(len(sizes) + 1)]
    return [cut(b, x, 0, range(ends[at], ends[at + 1])) for at in b.some_of(range(len(sizes)))]


def one_hot_rows(b: Builder) -> Node:
    """Puts one value in each row by a scatter or a select, maps that and reduces it."""
    element, shape = b.draw_element("iuf"), [b.draw_size() or 1, b.one_of(1, 2, 10, 130)]
    labels = draw_indices(b, draw_index_type(b), shape[:1], shape[1])
    hot, cold = b.find(element, shape[:1]), b.constant(element, b.draw_literal(element), shape)
    if b.chance(0.5):
        at = Addressing(labels, 1, [1], [1], [0], [0], [1, 1], [], shape[:1])
        body = b.scalar_function([element] * 2, combine)
        [x] = scatter_at(b, [cold], at, [hot], body)
    else:
        positions = b.op("iota", labels.element, shape, iota_dimension=1)
        mask = b.compare(positions, "EQ", b.broadcast(labels, shape, [0]))
        x = b.map("select", mask, b.one_of(b.broadcast(hot, shape, [0]), b.like(cold)), cold)
    if b.chance(0.5):
        x = combine(b, x, b.constant(element, b.draw_literal(element), shape))
    return reduce_over(b, b.one_of([1], [0, 1]), *draw_folding(b, [x]))[0]


def long_reduction(b: Builder) -> list[Node]:
    """Is at or past the length from which a reduction takes two launches."""
    shape, axes = b.one_of(
        ([b.one_of(1, 2), b.one_of(32768, 32769, 40001)], [1]),
        ([b.one_of(2048, 2049, 5000), b.one_of(8, 9, 12)], [0]),
        ([b.one_of(2049, 8200), 3], [0]),
        ([b.one_of(64, 70), 3, b.one_of(5, 64)], [0, 2]),
        ([1, b.one_of(2100, 2560), 4, 4], [1, 3]),
    )
    inputs = [b.find(b.draw_element("biuf"), shape) for _ in range(b.one_of(1, 1, 2))]
    return reduce_over(b, axes, *draw_folding(b, inputs))


def wide_unpool(b: Builder) -> Node:
    """So many windows cover an element that threads share its sum."""
    x = without_nan(b, b.find(b.draw_element("iuf"), [b.one_of(1, 3), 150]))
    size = b.one_of(17, 33, 64, 70)
    return unpool_windows(b, x, [Window(), Window(size, low=b.one_of(0, size - 1))])


def pairwise_sum(b: Builder) -> Node:
    """Sums short vectors that a computed factor scales, as forces between particles are."""
    require(b.theme.max_size >= 300000)
    element, count = b.one_of(S8, S32, U32), b.one_of(2, 3, 4)
    shape = [b.one_of(count, 5), count]
    shape.insert(0, (1 << 20) // (count * shape[0]) + 1)
    x = combine(b, b.fresh(element, shape), b.broadcast(b.fresh(element, shape[1:]), shape, [1, 2]))
    [norms] = reduce_over(b, [2], *draw_folding(b, [x]))
    if shape[1] == count and b.chance(0.5):
        x = combine(b, x, b.broadcast(norms, shape, [0, 2]))
    x = combine(b, x, b.broadcast(combine(b, norms, norms), shape, [0, 1]))
    return reduce_over(b, [0], [x, b.constant(element, 0)], b.combiner(element, "add"))[0]


def interior_stencil(b: Builder) -> Node:
    """Computes the interior of a grid from shifted slices, once or in a loop."""
    require(b.depth == 0)
    x = b.fresh(b.draw_element(), b.one_of([256, 256], [255, 261], [65540]))
    margin = b.one_of(1, 2)
    shape = [size - 2 * margin for size in x.shape]

    def sweep(inner: Builder, grid: Node) -> Node:
        def shifted() -> Node:
            starts = [b.random.randint(0, 2 * margin) for _ in shape]
            return inner.slice(
                grid, [range(at, at + n) for at, n in zip(starts, shape, strict=True)]
            )

        new = combine(inner, shifted(), shifted())
        new = combine(inner, new, b.one_of(shifted(), inner.like(new)))
        if b.chance(0.4):
            return padded(inner, new, [(margin, margin, 0)] * x.rank)
        starts = [inner.constant(S32, b.one_of(margin, margin, 0, 9)) for _ in shape]
        return inner.op("dynamic-update-slice", x.element, x.shape, grid, new, *starts)

    if b.chance(0.5):
        return sweep(b, x)
    return repeat(b, [x], b.one_of(2, 3), lambda inner, _, old: [sweep(inner, *old)])[1]


def cropped_rows(b: Builder) -> list[Node]:
    """Cuts aligned rows a little shorter, works on them, and reduces or slices them."""
    element, length = b.draw_element("iuf"), b.one_of(61, 63)

    def crop() -> Node:
        return cut(b, b.fresh(element, [2, 3, 64]), 2, range(length))

    x = crop()
    for _ in range(b.one_of(1, 2, 4)):
        other = b.broadcast(b.find(element, [length]), x.shape, [2])
        x = b.one_of(
            combine(b, x, crop() if x.shape[:2] == (2, 3) else other),
            combine(b, x, other),
            permute(b, x, [1, 0, 2]),
            join(b, [x, b.one_of(x, other)], b.one_of(0, 1)),
            b.map("reverse", x, dimensions=[b.one_of(0, 1)]),
        )
    totals = reduce_over(b, b.one_of([2], [0], [1, 2]), *draw_folding(b, [x]))
    ends = [cut(b, x, 2, draw_range(b, length - 1)), pick_in_rows(b, x)]
    return totals + b.some_of(ends)


def masked_layers(b: Builder) -> Node:
    """Carries a large mask that is cheaper to make again in the loop."""
    require(b.depth == 0)
    element, shape = b.draw_element("iuf"), [b.one_of(128, 130), 256]
    rows, columns = (b.broadcast(b.fresh(S32, [shape[at]]), shape, [at]) for at in (0, 1))

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        x, mask = carried
        return [inner.map("select", mask, combine(inner, x, inner.like(x)), x), mask]

    return repeat(b, [b.fresh(element, shape), b.compare(rows, "LT", columns)], 2, step)[1]


def rotating_loop(b: Builder) -> list[Node]:
    """Passes each carry on to the next, as a scheme with several time levels does."""
    require(b.depth == 0)
    x = b.pick()

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        inner.grow(b.one_of(1, 2))
        new = combine(inner, carried[0], inner.like(x))
        # The barrier keeps the loop from becoming one kernel.
        return [*carried[1:], b.one_of(new, *[inner.map("opt-barrier", new)] * 3)]

    inits = [x, *(b.like(x) for _ in range(b.one_of(1, 2, 3)))]
    return repeat(b, inits, b.one_of(2, 3, 4, 5, 7), step)[1:]


def matmul(b: Builder, element: Element, lhs: Node, rhs: Node, axis: int = 0) -> Node:
    dims = {"lhs_contracting_dims": [1], "rhs_contracting_dims": [axis]}
    return pin(b.op("dot", element, [lhs.shape[0], rhs.shape[1 - axis]], lhs, rhs, **dims))


def quantised_dot(b: Builder) -> Node:
    """Multiplies bytes, which may be widened first, and scaled by a power of two."""
    m, n, k = b.one_of(2, 8, *SIDES), b.one_of(*SIDES), b.one_of(15, 16, *SIDES)
    is_float, axis = b.chance(0.6), b.one_of(0, 1)
    element = b.one_of(BF16, F16, F32) if is_float else b.one_of(S32, S32, U32, S64, S8)

    def scale(x: Node) -> Node:
        factor = b.map("select", b.find(PRED, ()), *(b.constant(element, each) for each in (2, -1)))
        factors = pin(b.broadcast(pin(factor), x.shape, []))
        return pin(b.map(b.one_of("multiply", "divide"), x, factors))

    def draw_operand(shape: list[int]) -> Node:
        if not is_float:
            return b.convert(b.find(b.one_of(S8, U8), shape), element)
        stored = b.convert(draw_factor(b, F32, shape), b.one_of(F8E4M3FN, F8E4M3FN, F8E5M2, S8))
        x = pin(b.convert(pin(b.map("opt-barrier", pin(stored))), element))
        return scale(x) if b.chance(0.4) else x

    x = matmul(b, element, draw_operand([m, k]), draw_operand([[k, n], [n, k]][axis]), axis)
    return add_epilogue(b, scale(x) if is_float and b.chance(0.3) else x)


def projections(b: Builder) -> list[Node]:
    """Multiplies one tall matrix by several narrow ones, which can be merged."""
    element, k = b.one_of(BF16, F32), b.one_of(*SIDES)
    weights = [draw_factor(b, element, [k, b.one_of(5, 8, 9)]) for _ in range(b.one_of(2, 3))]
    # All weights must be there before the first product.
    state = pin(b.pack(weights))
    weights = list(map(pin, b.unpack(pin(b.tuple_op("opt-barrier", state.members, state)))))
    x = summable(b, b.find(element, [b.one_of(64, 130), k]))
    return [add_epilogue(b, matmul(b, element, x, each)) for each in weights]


def stacked_layers(b: Builder) -> Node:
    """Takes each trip's weights from a stack, as `lax.scan` over layers does."""
    require(b.depth == 0)
    element, width, trips = b.one_of(BF16, F32), b.one_of(24, 32, 33), b.one_of(2, 3)

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        x, stack = carried[0], pin(carried[1])
        starts = [counter] + [inner.constant(counter.element, 0)] * 2
        weights = pin(
            inner.reshape(pin(read_box(inner, stack, [1, width, width], starts)), x.shape)
        )
        product = matmul(inner, element, summable(inner, x), weights, b.one_of(0, 1))
        return [inner.map("opt-barrier", without_negative_zero(inner, product)), stack]

    stack = summable(b, b.fresh(element, [trips, width, width]))
    return repeat(b, [b.find(element, [width, width]), stack], trips, step)[1]


RULES = {
    pad_sum: 1,
    flattened: 1,
    one_hot_rows: 2,
    long_reduction: 2,
    wide_unpool: 0.5,
    interior_stencil: 0.7,
    cropped_rows: 1,
    pairwise_sum: 0.3,
    masked_layers: 0.3,
    rotating_loop: 1,
    quantised_dot: 3,
    projections: 0.5,
    stacked_layers: 0.5,
}
