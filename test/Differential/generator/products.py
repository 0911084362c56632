"""Rules for dots and convolutions."""

import math

from .builder import Builder, pin, require
from .elements import BF16, F16, F32, S8, S32, Element
from .exactness import summable, without_negative_zero
from .movement import cut, permute, resized
from .program import Node
from .windows import count_windows, draw_window, spell_windows, volume

WIDER = {BF16: F32, F16: F32, S8: S32}
MAX_MULTIPLY_ADDS = 600_000
SIDES = [17, 24, 32, 33, 40, 48, 67]


def draw_factor(b: Builder, element: Element, shape: list[int]) -> Node:
    """Returns an operand, often a view that the library can read in place."""
    if not shape or b.chance(0.4):
        x = b.find(element, shape)
        stored = pin(b.map("opt-barrier", summable(b, x)))
        return b.one_of(stored, stored.operands[0])
    axis = b.random.randrange(len(shape))
    if b.chance(0.15):
        others = [at for at in range(len(shape)) if at != axis]
        x = draw_factor(b, element, [shape[at] for at in others])
        return pin(b.broadcast(x, shape, others))
    if b.chance(0.5):
        order = b.shuffled(range(len(shape)))
        x = draw_factor(b, element, [shape[order.index(at)] for at in range(len(shape))])
        return pin(permute(b, x, order))
    start, spare = b.one_of(0, 1, 8), b.one_of(0, 3, 8)
    x = draw_factor(b, element, list(resized(shape, axis, start + shape[axis] + spare)))
    return pin(cut(b, x, axis, range(start, start + shape[axis])))


def add_epilogue(b: Builder, product: Node) -> Node:
    """Adds a bias or an addend and clips, all of which the library may do itself."""
    if product.rank > 0 and b.chance(0.4):
        places = b.one_of([product.rank - 1], [0], range(product.rank))
        term = draw_factor(b, product.element, [product.shape[at] for at in places])
        product = pin(b.map("add", product, pin(b.broadcast(term, product.shape, places))))
    if b.chance(0.2):
        product = pin(b.map("add", draw_factor(b, product.element, list(product.shape)), product))
    if product.kind != "c" and b.chance(0.2):
        product = pin(b.map("maximum", product, b.constant(product.element, 0, product.shape)))
    if b.chance(0.3):
        product = pin(permute(b, product, b.shuffled(range(product.rank))))
    return without_negative_zero(b, product)


def multiply(b: Builder, lhs: Node, contracting: list[int], batch: list[int]) -> list[Node]:
    """Multiplies `lhs` by one array, or by several that could be merged."""
    element = b.one_of(lhs.element, WIDER.get(lhs.element, lhs.element))
    free = [size for at, size in enumerate(lhs.shape) if at not in contracting + batch]
    # Negative numbers stand for the free dimensions of the other operand.
    order = b.shuffled([*contracting, *batch, *range(-b.one_of(0, 1, 1, 1, 1, 2), 0)])

    def multiply_once() -> Node:
        shape = [lhs.shape[at] if at >= 0 else b.one_of(b.draw_size(), *SIDES) for at in order]
        columns = [size for at, size in zip(order, shape, strict=True) if at < 0]
        require(lhs.size * math.prod(columns) <= MAX_MULTIPLY_ADDS)
        product = b.op(
            "dot",
            element,
            [lhs.shape[at] for at in batch] + free + columns,
            lhs,
            draw_factor(b, lhs.element, shape),
            lhs_batch_dims=batch,
            lhs_contracting_dims=contracting,
            rhs_batch_dims=[order.index(at) for at in batch],
            rhs_contracting_dims=[order.index(at) for at in contracting],
        )
        return add_epilogue(b, pin(product))

    return [multiply_once() for _ in range(b.one_of(1, 1, 1, 2, 3))]


def dot(b: Builder) -> list[Node]:
    lhs = summable(b, b.pick("iufc", min_rank=1))
    axes = b.shuffled(range(lhs.rank))
    contracting = [axes.pop() for _ in range(min(b.one_of(0, 1, 1, 1, 1, 1, 2), len(axes)))]
    return multiply(b, lhs, contracting, b.some_of(axes, 0.3))


def large_dot(b: Builder) -> list[Node]:
    """One with enough work for the library."""
    roles = b.shuffled(["k", "m", *b.some_of(["K", "M", "B", "B"], 0.25)])
    shape = [b.one_of(*SIDES) if role.islower() else b.one_of(1, 2, 3) for role in roles]
    lhs = draw_factor(b, b.one_of(b.draw_element("iufc"), b.draw_element("fc"), S8), shape)
    axes = b.shuffled(range(lhs.rank))
    return multiply(b, lhs, *([at for at in axes if roles[at] in each] for each in ("kK", "B")))


def convolution(b: Builder) -> Node:
    element = b.draw_element("iuf")
    windows = [draw_window(b) for _ in range(b.one_of(1, 2, 2, 3))]
    extents = tuple(b.one_of(1, 4, 5, 8, 11) for _ in windows)
    feature_groups, batch_groups = b.one_of((1, 1), (1, 1), (2, 1), (4, 1), (1, 2))
    batch, inputs, outputs = (b.one_of(1, 2, 3, 8) for _ in range(3))
    outputs *= feature_groups * batch_groups
    counts = count_windows(windows, extents)
    require(math.prod(counts) * batch * outputs * inputs * volume(windows) <= MAX_MULTIPLY_ADDS)

    def lay_out(letters: dict[str, int], spatial) -> tuple[str, list[int]]:
        sizes = letters | {str(at): size for at, size in enumerate(spatial)}
        labels = b.shuffled(sizes)
        return "".join(labels), [sizes[label] for label in labels]

    image = lay_out({"b": batch * batch_groups, "f": inputs * feature_groups}, extents)
    kernel = lay_out({"i": inputs, "o": outputs}, [window.size for window in windows])
    result = lay_out({"b": batch, "f": outputs}, counts)
    reversal = "x".join(b.one_of("0", "0", "1") for _ in windows)
    product = b.op(
        "convolution",
        element,
        result[1],
        *(summable(b, b.find(element, shape)) for _, shape in (image, kernel)),
        window=spell_windows(windows, f" rhs_reversal={reversal}"),
        dim_labels=f"{image[0]}_{kernel[0]}->{result[0]}",
        feature_group_count=feature_groups,
        batch_group_count=batch_groups,
    )
    return add_epilogue(b, pin(product))


RULES = {dot: 2, large_dot: 3, convolution: 1}
