"""Rules for reductions, windows, scans and sorts."""

from collections.abc import Callable

from .builder import Builder, pin, require
from .elements import S32
from .exactness import combinable, draw_monoid, summable, without_nan
from .movement import resized
from .pointwise import combine
from .program import Computation, Node
from .windows import Window, count_windows, draw_window, spell_windows, volume


def draw_axes(b: Builder, x: Node) -> list[int]:
    return b.one_of([x.rank - 1], [x.rank - 1], [0], list(range(x.rank)), b.some_of(range(x.rank)))


def by_detour(b: Builder, body: Callable[..., Node], *values: Node) -> Node:
    """Returns `body(b, *values)`, at times by ops that a kernel's scalar code cannot hold."""
    if b.chance(0.9):
        return body(b, *values)
    if b.chance(0.5):
        return body(b, *(b.reshape(b.broadcast(x, [1], []), []) for x in values))
    callee = b.scalar_function([x.element for x in values], body)
    return b.op("call", callee.root.element, (), *values, to_apply=callee)


def fold(b: Builder, opcode: str, x: Node, y: Node) -> Node:
    """Applies `opcode`, at times in a form whose identity the compiler does not know."""
    x, y = b.shuffled([x, y])
    if x.kind not in "iu":
        return b.map(opcode, x, y)
    if b.chance(0.7):
        return by_detour(b, lambda inner, p, q: inner.map(opcode, p, q), x, y)
    if opcode in ("maximum", "minimum"):
        return b.map("select", b.compare(x, "GT" if opcode == "maximum" else "LT", y), x, y)
    return b.map("subtract", x, b.map("negate", y)) if opcode == "add" else b.map(opcode, x, y)


def draw_folding(b: Builder, inputs: list[Node]) -> tuple[list[Node], Computation]:
    """Returns the operands and the body of a reduction that treats each input on its own."""
    opcodes, identities = zip(*(draw_monoid(b, x.element) for x in inputs), strict=True)

    def body(inner: Builder, *values: Node) -> Node:
        results = [fold(inner, op, *values[at :: len(inputs)]) for at, op in enumerate(opcodes)]
        return results[0] if len(results) == 1 else inner.pack(results)

    operands = [combinable(b, x, opcode) for x, opcode in zip(inputs, opcodes, strict=True)]
    for x, opcode, identity in zip(inputs, opcodes, identities, strict=True):
        # How often the initial value takes part is open, but does not matter to these. XLA may
        # leave it out.
        is_free = opcode in ("maximum", "minimum", "and", "or") and b.chance(0.3)
        is_free &= not b.theme.ordinary
        operands.append(b.find(x.element, ()) if is_free else b.constant(x.element, identity))
    return operands, b.scalar_function([x.element for x in inputs] * 2, body)


def reduce_over(b: Builder, axes: list[int], operands: list[Node], body: Computation) -> list[Node]:
    shape = [size for at, size in enumerate(operands[0].shape) if at not in axes]
    inputs = operands[: len(operands) // 2]
    return b.variadic("reduce", inputs, shape, *operands, dimensions=axes, to_apply=body)


def draw_companions(b: Builder, x: Node, probability: float) -> list[Node]:
    """Returns `x`, and at times more arrays of its shape."""
    count = b.one_of(1, 1, 1, 1, 2, 2, 7, 11) if b.chance(probability) else 0
    return [x] + [b.find(b.draw_element("biuf"), x.shape) for _ in range(count)]


def draw_inputs(b: Builder, x: Node) -> list[Node]:
    """A narrow float sum is rounded once only if it is the body's one op."""
    inputs = draw_companions(b, x, 0.2)
    wide = [each for each in inputs if each.kind != "f" or each.element.size > 2]
    return wide if len(wide) > 1 else [x]


def reduce(b: Builder) -> list[Node]:
    x = b.pick(min_rank=1)
    return reduce_over(b, draw_axes(b, x), *draw_folding(b, draw_inputs(b, x)))


def normalise(b: Builder) -> list[Node]:
    """Reduces and broadcasts back, as softmax does, with some other reductions beside."""
    x = b.pick(min_rank=1)
    axes, kept = draw_axes(b, x), []
    for _ in range(b.one_of(1, 2, 2, 3)):
        axes = draw_axes(b, x) if b.chance(0.15) else axes
        [total] = reduce_over(b, axes, *draw_folding(b, [x]))
        if b.chance(0.4):
            total = combine(b, total, b.like(total))
        if b.chance(0.3):
            kept += reduce_over(b, draw_axes(b, x), *draw_folding(b, [x]))
        kept += b.some_of([total, x], 0.3)
        others = [at for at in range(x.rank) if at not in axes]
        x = combine(b, x, b.broadcast(total, x.shape, others))
    return [*kept, x]


def argmax(b: Builder) -> list[Node]:
    x = without_nan(b, b.pick("iuf", min_rank=1))
    axis = b.random.randrange(x.rank)

    def body(inner: Builder, value: Node, at: Node, other: Node, other_at: Node) -> Node:
        tie = inner.map("and", inner.compare(value, "EQ", other), inner.compare(at, "LT", other_at))
        wins = inner.map("or", inner.compare(value, "GT", other), tie)
        return inner.pack(
            [inner.map("select", wins, *pair) for pair in [(value, other), (at, other_at)]]
        )

    positions = pin(b.op("iota", S32, x.shape, iota_dimension=axis))
    inits = [b.constant(x.element, x.element.lowest), b.constant(S32, S32.highest)]
    function = b.scalar_function([x.element, S32] * 2, body)
    return reduce_over(b, [axis], [x, positions, *inits], function)


def reduce_windows(b: Builder, x: Node, windows: list[Window]) -> list[Node]:
    require(x.size * volume(windows) <= max(2_000_000, b.theme.max_size**2 // 20_000))
    inputs = draw_inputs(b, x)
    operands, body = draw_folding(b, inputs)
    shape, window = count_windows(windows, x.shape), spell_windows(windows)
    return b.variadic("reduce-window", inputs, shape, *operands, window=window, to_apply=body)


def pool(b: Builder) -> list[Node]:
    x = b.pick(min_rank=1)
    windows = [draw_window(b) if b.chance(0.5) else Window() for _ in x.shape]
    require(volume(windows) <= 30)
    return reduce_windows(b, x, windows)


def pool_chunks(b: Builder) -> list[Node]:
    """Long windows that do not overlap, the last of which may be short."""
    x = b.pick(min_rank=1)
    axis, size = b.random.randrange(x.rank), b.one_of(8, 12, 16, 32, 100)
    windows = [Window() for _ in x.shape]
    windows[axis] = Window(size, stride=size, high=-x.shape[axis] % size)
    return reduce_windows(b, x, windows)


def scan(b: Builder) -> list[Node]:
    """A running total, as JAX spells it."""
    x = b.pick(min_rank=1)
    require(x.size > 0)
    axis = b.random.randrange(x.rank)
    windows = [Window() for _ in x.shape]
    low, high = b.shuffled([0, x.shape[axis] - 1])
    windows[axis] = Window(x.shape[axis], low=low, high=high)
    return reduce_windows(b, x, windows)


def unpool(b: Builder) -> Node:
    x = without_nan(b, b.pick("iuf", min_rank=1))
    windows = [draw_window(b, dilated=False) if b.chance(0.5) else Window() for _ in x.shape]
    require(volume(windows) <= 16)
    return unpool_windows(b, x, windows)


def unpool_windows(b: Builder, x: Node, windows: list[Window]) -> Node:
    source = summable(b, b.find(x.element, count_windows(windows, x.shape)))
    direction = b.one_of("GE", "GE", "LE", "GT")
    select = b.scalar_function([x.element] * 2, lambda inner, p, q: inner.compare(p, direction, q))
    return b.op(
        "select-and-scatter",
        x.element,
        x.shape,
        x,
        source,
        b.constant(x.element, 0),
        window=spell_windows(windows),
        select=select,
        scatter=b.combiner(x.element, "add"),
    )


def sort(b: Builder) -> list[Node]:
    x = b.pick("biuf", min_rank=1)
    inputs = [without_nan(b, each) for each in draw_companions(b, x, 0.6)]
    if x.kind in "iu" and b.chance(0.4):
        # The compiler knows the range of such keys.
        opcode = b.one_of("and", "remainder", "minimum", "maximum", "shift-right-logical")
        inputs[0] = b.map(opcode, x, b.constant(x.element, b.draw_literal(x.element), x.shape))
    direction, two_keys = b.one_of("LT", "GT"), len(inputs) > 1 and b.chance(0.3)
    order = {"type": "TOTALORDER"} if x.kind == "f" and b.chance(0.5) else {}

    def body(inner: Builder, p: Node, q: Node, *rest: Node) -> Node:
        before = by_detour(inner, lambda at, x, y: at.compare(x, direction, y, **order), p, q)
        if not two_keys:
            return before
        tie = inner.compare(p, "EQ", q, **order)
        return inner.map("select", tie, inner.compare(rest[0], "LT", rest[1]), before)

    ties_show = len(inputs) > 1 or (x.kind == "f" and not order)
    axis = b.random.randrange(x.rank)
    results = b.variadic(
        "sort",
        inputs,
        x.shape,
        *inputs,
        dimensions=[axis],
        is_stable="true" if ties_show else b.one_of("true", "false"),
        to_apply=b.scalar_function([each.element for each in inputs for _ in range(2)], body),
    )
    if b.chance(0.7):
        return results
    # Only one end is used.
    ranges, k = [range(size) for size in x.shape], b.one_of(1, 2, 5, 20)
    ranges[axis] = b.one_of(ranges[axis][:k], ranges[axis][-k:])
    return [b.slice(each, ranges) for each in results]


def top_k(b: Builder) -> list[Node]:
    x = without_nan(b, b.pick("iuf", min_rank=1))
    require(x.shape[-1] < 2**31)
    k = min(x.shape[-1], b.one_of(1, 2, 5, b.draw_size()))
    members = [b.op("top", each, resized(x.shape, x.rank - 1, k)) for each in (x.element, S32)]
    return b.unpack(b.tuple_op("topk", members, x, k=k, largest=b.one_of("true", "false")))


RULES = {
    reduce: 6,
    normalise: 3,
    argmax: 1,
    pool: 1.2,
    pool_chunks: 0.6,
    scan: 1.2,
    unpool: 0.4,
    sort: 1,
    top_k: 0.4,
}
