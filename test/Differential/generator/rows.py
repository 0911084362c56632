"""Rules for what a row kernel takes in: picks, halos and column sums among its reductions."""

from .builder import Builder, require
from .elements import S32
from .indexing import draw_index_type, draw_indices
from .movement import cut, padded
from .pointwise import combine
from .program import Node
from .reductions import draw_folding, reduce_over


def pick_in_rows(b: Builder, x: Node) -> Node:
    """Takes one element of each row, as a loss takes its label's."""
    rows, last = list(range(x.rank - 1)), x.rank - 1
    if b.chance(0.3):
        place = b.random.randrange(x.shape[-1])
        return b.reshape(cut(b, x, last, range(place, place + 1)), x.shape[:-1])
    return b.op(
        "gather",
        x.element,
        x.shape[:-1],
        x,
        draw_indices(b, draw_index_type(b), x.shape[:-1], x.shape[-1]),
        offset_dims=[],
        collapsed_slice_dims=[last],
        start_index_map=[last],
        operand_batching_dims=rows,
        start_indices_batching_dims=rows,
        index_vector_dim=last,
        slice_sizes=[1] * x.rank,
    )


def move(b: Builder, x: Node) -> Node:
    """Shifts or mirrors `x`, mostly within its rows."""
    axis, shift = b.one_of(x.rank - 1, x.rank - 1, 0), b.one_of(1, -1, 4)
    if b.chance(0.4):
        return b.map("reverse", x, dimensions=[axis])
    return padded(b, x, [(shift, -shift, 0) if at == axis else (0, 0, 0) for at in range(x.rank)])


def mask_rows(b: Builder, x: Node) -> Node:
    """At times fills whole rows, or their ends, with one value such as -inf or NaN."""
    if x.rank < 2 or x.kind == "c" or b.chance(0.6):
        return x
    rows = list(range(x.rank - 1))
    lengths = b.broadcast(b.find(S32, x.shape[:-1]), x.shape, rows)
    positions = b.op("iota", S32, x.shape, iota_dimension=x.rank - 1)
    fill = b.draw_literal(x.element) if b.theme.ordinary or b.chance(0.5) else x.element.lowest
    masked = b.compare(positions, b.one_of("GE", "LT"), lengths)
    return b.map("select", masked, b.constant(x.element, fill, x.shape), x)


def masked_rows(b: Builder) -> Node:
    """Shifts and scales each row as softmax does. Its elements share their divisor."""
    require(not b.theme.ordinary)
    length = b.one_of(8, 32, 33, 128, 999, 1000, 1001, 4096, 20480, 20481, b.draw_size())
    height = min(b.one_of(1, 3, 17, 65), max(b.theme.max_size // (length or 1), 1))
    x = mask_rows(b, b.find(b.draw_element("f"), [height, length]))
    for opcode in [*b.some_of(["subtract"]), "divide"]:
        [total] = reduce_over(b, [1], *draw_folding(b, [x]))
        x = b.map(opcode, x, b.broadcast(b.one_of(total, b.like(total)), x.shape, [0]))
    return x


def row_work(b: Builder) -> list[Node]:
    """Passes values to and fro between a matrix's elements, its rows and its columns."""
    x = b.pick("iuf", min_rank=2)
    if b.chance(0.5):
        length = b.one_of(8, 33, 64, 72, 130, 1000, 1027, b.draw_size())
        height = b.one_of(1, 3, 17, 64, 65, 100, b.draw_size())
        x = b.find(x.element, [min(height, max(2 * b.theme.max_size // (length or 1), 1)), length])
    require(x.size > 0)
    rows, last = list(range(x.rank - 1)), x.rank - 1
    wide, narrow, sums = [x], [], []
    for _ in range(b.one_of(3, 5, 8)):
        x, step = b.one_of(wide[-1], wide[-1], *wide), b.random.random()
        if step < 0.3 or not narrow:
            narrow += reduce_over(b, [last], *draw_folding(b, [x]))
        elif step < 0.6:
            wide.append(combine(b, x, b.broadcast(b.one_of(narrow[-1], *narrow), x.shape, rows)))
        elif step < 0.7:
            narrow.append(combine(b, narrow[-1], pick_in_rows(b, x)))
        elif step < 0.75:
            narrow.append(combine(b, narrow[-1], b.like(narrow[-1])))
        elif step < 0.85:
            wide.append(combine(b, x, b.one_of(move(b, b.one_of(*wide)), b.like(x))))
        else:
            sums += reduce_over(b, rows, *draw_folding(b, [x]))
    return [*sums, *b.some_of(narrow[:-1] + wide[:-1], 0.2), narrow[-1], wide[-1]]


RULES = {row_work: 4}
