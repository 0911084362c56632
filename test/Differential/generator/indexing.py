"""Rules for the ops whose positions are data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .builder import Builder, pin, require
from .elements import INTEGERS, S32, U32, Element
from .exactness import combinable, draw_monoid, summable
from .pointwise import combine
from .program import Computation, Node

MAX_ORDERED_UPDATES = 4096


def draw_index_type(b: Builder) -> Element:
    tiny = [each for each in b.theme.elements if each.spare and each.kind != "f"]
    return S32 if b.chance(0.6) else b.one_of(*INTEGERS, *tiny * 4)


def draw_indices(b: Builder, element: Element, shape: Sequence[int], bound: int) -> Node:
    """Returns indices that are wild, or near the range up to `bound`."""
    indices = b.find(element, shape)
    if b.chance(0.5):
        return indices
    return b.map("remainder", indices, b.constant(element, min(bound + 2, 127), shape))


def scramble(b: Builder, shape: Sequence[int]) -> Node:
    """Returns u32 numbers that are spread evenly. A parameter has few distinct ones."""
    x = b.reshape(b.op("iota", U32, [math.prod(shape)], iota_dimension=0), shape)
    x = b.map("add", x, b.broadcast(b.fresh(U32, ()), shape, []))
    x = b.map("multiply", x, b.constant(U32, 0x9E3779B1, shape))
    return b.map("xor", x, b.map("shift-right-logical", x, b.constant(U32, 15, shape)))


def draw_box(b: Builder, x: Node) -> tuple[list[int], list[Node]]:
    """Returns the sizes and the starts of a box in `x`."""
    element = draw_index_type(b)
    sizes = [b.one_of(size, min(size, 1), b.random.randint(min(size, 1), size)) for size in x.shape]
    return sizes, [draw_indices(b, element, (), size) for size in x.shape]


def read_box(b: Builder, x: Node, sizes: list[int], starts: list[Node]) -> Node:
    return b.op("dynamic-slice", x.element, sizes, x, *starts, dynamic_slice_sizes=sizes)


def dynamic_slice(b: Builder) -> Node:
    x = b.pick(min_rank=1)
    return read_box(b, x, *draw_box(b, x))


def update(b: Builder, x: Node) -> Node:
    """Updates a box, often with what the same or another box of `x` holds."""
    sizes, starts = draw_box(b, x)
    new = b.find(x.element, sizes)
    if b.chance(0.6):
        old = read_box(b, x, sizes, b.one_of(starts, starts, b.shuffled(starts), draw_box(b, x)[1]))
        if b.chance(0.2):
            old = b.map("reverse", old, dimensions=b.some_of(range(x.rank)))
        new = combine(b, old, new) if b.chance(0.8) else old
    return b.op("dynamic-update-slice", x.element, x.shape, x, new, *starts)


def dynamic_update(b: Builder) -> Node:
    x = update(b, b.pick(min_rank=1))
    return update(b, x) if b.chance(0.25) else x


@dataclass
class Addressing:
    """What a gather and a scatter have in common."""

    indices: Node
    vector_dim: int
    index_map: list[int]
    collapsed: list[int]
    operand_batching: list[int]
    indices_batching: list[int]
    slice_sizes: list[int]
    window_dims: list[int]
    # Of the gathered values, or the updates.
    shape: list[int]


def draw_addressing(b: Builder, x: Node, count: int | None = None) -> Addressing:
    """Draws `count` index vectors for each element of the batch, or any number."""
    require(x.size > 0)
    batching = b.shuffled(b.some_of(range(x.rank), 0.3))
    free = [at for at in range(x.rank) if at not in batching]
    require(free)
    index_map = b.shuffled(free)[: b.one_of(1, 1, 1, 2, 3)]
    collapsed = [at for at in free if b.chance(0.7 if at in index_map else 0.1)]
    windows = [at for at in free if at not in collapsed]
    slice_sizes = [
        b.one_of(size, size, b.random.randint(1, size)) if at in windows else 1
        for at, size in enumerate(x.shape)
    ]

    batch = [(x.shape[at], at) for at in batching]
    counts = [b.one_of(b.draw_size(), 3, 150) for _ in range(b.one_of(0, 0, 1, 1, 1, 2))]
    batch += [(size, None) for size in ([count] if count else counts)]
    batch = b.shuffled(batch)
    layout = list(batch)
    vector_dim = b.one_of(len(batch), b.random.randint(0, len(batch)))
    if len(index_map) > 1 or vector_dim < len(batch) or b.chance(0.7):
        layout.insert(vector_dim, (len(index_map), None))
    partners = [partner for _, partner in layout]
    indices_shape = [size for size, _ in layout]

    rank = len(batch) + len(windows)
    scattered = sorted(b.random.sample(range(rank), len(windows)))
    window_dims = b.one_of(scattered, list(range(len(batch), rank)))
    window_sizes, batch_sizes = (slice_sizes[at] for at in windows), (size for size, _ in batch)
    return Addressing(
        indices=draw_indices(b, draw_index_type(b), indices_shape, x.shape[index_map[0]]),
        vector_dim=vector_dim,
        index_map=index_map,
        collapsed=collapsed,
        operand_batching=sorted(batching),
        indices_batching=[partners.index(at) for at in sorted(batching)],
        slice_sizes=slice_sizes,
        window_dims=window_dims,
        shape=[next(window_sizes if at in window_dims else batch_sizes) for at in range(rank)],
    )


def gather_at(b: Builder, x: Node, at: Addressing) -> Node:
    return b.op(
        "gather",
        x.element,
        at.shape,
        x,
        at.indices,
        offset_dims=at.window_dims,
        collapsed_slice_dims=at.collapsed,
        start_index_map=at.index_map,
        operand_batching_dims=at.operand_batching,
        start_indices_batching_dims=at.indices_batching,
        index_vector_dim=at.vector_dim,
        slice_sizes=at.slice_sizes,
    )


def gather(b: Builder) -> Node:
    x = b.pick(min_rank=1)
    return gather_at(b, x, draw_addressing(b, x))


def draw_promise(b: Builder, at: Addressing) -> dict[str, str]:
    """At times makes the indices sorted or unique, and returns the field that says so."""
    indices = at.indices
    if len(at.index_map) > 1 or indices.size > 100 or b.chance(0.6):
        return {}
    if b.chance(0.5) and indices.size <= 1 << indices.element.bits:
        flat = pin(b.op("iota", indices.element, [indices.size], iota_dimension=0))
        at.indices = pin(b.reshape(pin(b.map("reverse", flat, dimensions=[0])), indices.shape))
        return {"unique_indices": "true"} if at.slice_sizes[at.index_map[0]] == 1 else {}
    less = b.scalar_function([indices.element] * 2, lambda inner, p, q: inner.compare(p, "LT", q))
    flat = pin(b.map("sort", b.reshape(indices, [indices.size]), dimensions=[0], to_apply=less))
    at.indices = pin(b.reshape(flat, indices.shape))
    return {"indices_are_sorted": "true"}


def scatter(b: Builder) -> list[Node]:
    """Updates collide. The interpreter applies them in order, and so do kernels, up to a count."""
    x = b.pick(min_rank=1)
    at = draw_addressing(b, x)
    promise = draw_promise(b, at)
    if b.chance(0.25):
        x = b.constant(x.element, 0, x.shape)
    targets = [x] + [b.find(b.draw_element(), x.shape) for _ in range(b.chance(0.2))]
    updates = [
        gather_at(b, target, at) if b.chance(0.2) else b.find(target.element, at.shape)
        for target in targets
    ]
    if updates[0].size > MAX_ORDERED_UPDATES:
        targets, updates = ([summable(b, each) for each in nodes] for nodes in (targets, updates))

    def body(inner: Builder, *values: Node) -> Node:
        pairs = zip(values[: len(targets)], values[len(targets) :], strict=True)
        news = [new if b.chance(0.3) else combine(inner, old, new) for old, new in pairs]
        return news[0] if len(news) == 1 else inner.pack(news)

    function = b.scalar_function([target.element for target in targets] * 2, body)
    return scatter_at(b, targets, at, updates, function, **promise)


def scatter_at(
    b: Builder,
    targets: list[Node],
    at: Addressing,
    updates: list[Node],
    function: Computation,
    **promise: str,
) -> list[Node]:
    return b.variadic(
        "scatter",
        targets,
        targets[0].shape,
        *targets,
        at.indices,
        *updates,
        update_window_dims=at.window_dims,
        inserted_window_dims=at.collapsed,
        scatter_dims_to_operand_dims=at.index_map,
        input_batching_dims=at.operand_batching,
        scatter_indices_batching_dims=at.indices_batching,
        index_vector_dim=at.vector_dim,
        **promise,
        to_apply=function,
    )


def segment_reduce(b: Builder) -> list[Node]:
    """So many updates collide that they take atomics, or a sort with totals for long runs."""
    x = b.pick(min_rank=1)
    if b.chance(0.7):
        x = b.find(x.element, [b.one_of(1, 5, 40, 6000), *[b.one_of(1, 3, 4)] * b.chance(0.5)])
    at = draw_addressing(b, x, b.one_of(200, MAX_ORDERED_UPDATES + 1, 5000))
    opcode, _ = draw_monoid(b, x.element)
    function = b.scalar_function([x.element] * 2, lambda inner, p, q: inner.map(opcode, p, q))
    results = []
    for target in [x, b.constant(x.element, 0, x.shape)][: b.one_of(1, 2)]:
        target, updates = (combinable(b, y, opcode) for y in (target, b.find(x.element, at.shape)))
        results += scatter_at(b, [target], at, [updates], function)
    return results


def one_hot(b: Builder) -> Node:
    """Keeps one element of each row, as the gradient of a gather does."""
    x = b.pick(min_rank=1)
    axis, element = b.random.randrange(x.rank), draw_index_type(b)
    others = [at for at in range(x.rank) if at != axis]
    labels = draw_indices(b, element, [x.shape[at] for at in others], x.shape[axis])
    positions = b.op("iota", element, x.shape, iota_dimension=axis)
    mask = b.compare(positions, "EQ", b.broadcast(labels, x.shape, others))
    return b.map("select", mask, x, b.constant(x.element, 0, x.shape))


RULES = {
    dynamic_slice: 2,
    dynamic_update: 3,
    gather: 2.5,
    scatter: 2,
    segment_reduce: 1.5,
    one_hot: 0.7,
}
