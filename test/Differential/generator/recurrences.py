"""Rules for the loops that one kernel runs, and for scans that are spelled as a tree."""

from . import indexing, movement, pointwise, products, reductions
from .builder import Builder, pin, require
from .control import MAX_DEPTH, branch, draw_successor, loop, receive, repeat
from .elements import PRED, S32
from .indexing import read_box
from .movement import join, resized
from .pointwise import combine
from .program import Node

# What a recurrence kernel can hold.
IN_ONE_KERNEL = {
    pointwise.binary: 8,
    pointwise.select: 2,
    pointwise.convert: 1,
    pointwise.table: 0.5,
    **{rule: weight / 3 for rule, weight in movement.RULES.items()},
    indexing.dynamic_slice: 1,
    indexing.dynamic_update: 1,
    indexing.gather: 1,
    reductions.reduce: 1,
    reductions.normalise: 3,
    reductions.argmax: 1,
    reductions.pool: 1,
    products.dot: 2,
    loop: 0.7,
    branch: 0.7,
}


def sparse_loop(b: Builder) -> list[Node]:
    """Reads and writes a few rows of a table in each trip, or adds a lookup's gradient to it."""
    require(b.depth < MAX_DEPTH)
    x, rows, trips = b.pick("iuf"), b.one_of(17, 20, 40), b.one_of(2, 5, 9, 19)
    shape, box = (rows, *x.shape), [1, *x.shape]
    is_gradient = b.chance(0.4)

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        carry, table, indices = carried

        def draw_starts() -> list[Node]:
            row = inner.convert(counter, S32)
            if inner.chance(0.7):
                row = inner.reshape(read_box(inner, indices, [1], [counter]), [])
                row = inner.map("remainder", row, inner.constant(S32, inner.one_of(3, rows + 2)))
            return [row] + [inner.constant(S32, 0)] * x.rank

        def write(target: Node, row: Node) -> Node:
            operands = target, inner.reshape(row, box), *draw_starts()
            return inner.op("dynamic-update-slice", x.element, shape, *operands)

        inner.pool = [carry]
        inner.grow(b.one_of(1, 2))
        new = combine(inner, carry, inner.like(x))
        if is_gradient:
            zeros = inner.constant(x.element, 0, shape)
            term = write(zeros, new)
            if inner.chance(0.4):
                term = inner.map("add", term, write(zeros, carry))
            return [new, inner.map("add", table, term), indices]
        versions = [table]
        for _ in range(b.one_of(1, 2, 3)):
            old = read_box(inner, inner.one_of(*versions), box, draw_starts())
            new = combine(inner, new, inner.reshape(old, x.shape))
            versions.append(write(versions[-1], new))
        return [new, versions[-1], indices]

    table = b.constant(x.element, 0, shape) if is_gradient else b.find(x.element, shape)
    return repeat(b, [x, table, b.find(S32, [trips])], trips, step)[1:3]


def masked_loop(b: Builder) -> list[Node]:
    """Runs each row until its own count is down, as a `while` under `vmap` does."""
    require(b.depth < MAX_DEPTH)
    x = b.pick(min_rank=1)
    shape = x.shape[: b.random.randint(1, x.rank)]
    counts = pin(b.map("and", b.find(S32, shape), b.constant(S32, 3, shape)))
    state = pin(b.pack([counts, x]))

    def goes_on(inner: Builder, left: Node) -> Node:
        return pin(inner.compare(pin(left), "GT", inner.constant(S32, 0, shape)))

    test = b.nest()
    operands = goes_on(test, receive(test, state)[0]), test.constant(PRED, 0)
    fields = {"dimensions": list(range(len(shape))), "to_apply": test.combiner(PRED, "or")}
    condition = test.finish(pin(test.op("reduce", PRED, (), *operands, **fields)))

    inner = b.nest(uniform=False)
    left, old = receive(inner, state)
    mask = goes_on(inner, left)
    inner.grow(b.one_of(1, 2))
    new = combine(inner, old, inner.like(old))
    fewer = pin(inner.map("subtract", left, inner.constant(S32, 1, shape)))
    following = [
        pin(inner.map("select", mask, fewer, left)),
        inner.map("select", inner.broadcast(mask, x.shape, range(len(shape))), new, old),
    ]
    body = inner.finish(pin(inner.pack(following)))
    return b.unpack(b.tuple_op("while", state.members, state, condition=condition, body=body))[1:]


def recurrent_network(b: Builder) -> list[Node]:
    """Steps a batch of states through more trips than are unrolled, and stacks them."""
    require(b.depth < MAX_DEPTH)
    trips = b.one_of(2, 5, 16, 17, 19, 35)
    shape = [b.one_of(1, 2, 5, 33), b.one_of(1, 4, 8, 17, 32, 33, 64, 100, 300)]
    state = [b.find(b.draw_element("iuf"), shape) for _ in range(b.one_of(1, 1, 2))]
    element, stack = state[0].element, [trips, *shape]

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        source, target, *old = carried
        starts = [counter] + [inner.constant(counter.element, 0)] * 2
        inner.pool = [inner.reshape(read_box(inner, source, [1, *shape], starts), shape), *old]
        inner.grow(b.one_of(1, 2, 3), IN_ONE_KERNEL)
        new = [draw_successor(inner, x, old) for x in old]
        row = inner.reshape(combine(inner, new[0], inner.like(new[0])), [1, *shape])
        return [
            source,
            inner.op("dynamic-update-slice", element, stack, target, row, *starts),
            *new,
        ]

    target = b.one_of(b.constant(element, 0, stack), b.find(element, stack))
    inits = [b.find(element, stack), target, *state]
    return repeat(b, inits, b.one_of(trips, trips, trips, None), step)[2:]


def table_loop(b: Builder) -> list[Node]:
    """Reads and updates rows of a table in a loop, and in the loops and branches within it."""
    require(b.depth == 0)
    element, shape = b.draw_element("iuf"), [b.one_of(1, 3), b.one_of(1, 4, 33, 70)]
    table_shape = [b.one_of(17, 40), *shape]

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        x, table = carried
        inner.pool = [counter, x]

        def draw_starts() -> list[Node]:
            zero = inner.constant(S32, 0)
            return [inner.find(S32, ()), zero, inner.one_of(zero, zero, inner.find(S32, ()))]

        for _ in range(b.one_of(1, 2, 3)):
            kind = b.one_of("read", "write", "write", "loop", "branch")
            box = [1, shape[0], b.one_of(shape[1], shape[1], 1, -(-shape[1] // 2))]
            if kind == "read":
                old = inner.conform(read_box(inner, table, box, draw_starts()), element, shape)
                x = combine(inner, x, b.one_of(old, inner.map("reverse", old, dimensions=[1])))
            elif kind == "write" or inner.depth > MAX_DEPTH:
                operands = table, inner.conform(x, element, box), *draw_starts()
                table = inner.op("dynamic-update-slice", element, table_shape, *operands)
            elif kind == "loop":
                x, table = repeat(inner, [x, table], b.one_of(2, None), step)[1:]
            else:
                state = inner.pack([counter, x, table])
                branches = []
                for arm in (inner.nest(uniform=False) for _ in range(2)):
                    own, *values = receive(arm, state)
                    values = step(arm, own, values) if b.chance(0.7) else values
                    branches.append(arm.finish(arm.pack(values)))
                operands = inner.find(S32, ()), state, state
                choice = inner.tuple_op(
                    "conditional", [x, table], *operands, branch_computations=branches
                )
                x, table = inner.unpack(choice)
            inner.pool.append(x)
        return [x, table]

    inits = [b.find(element, shape), b.find(element, table_shape)]
    return repeat(b, inits, b.one_of(2, 5, 18, None), step)[1:]


def tree_scan(b: Builder) -> Node:
    """Spells a scan as `jax.lax.associative_scan` does."""
    source = b.pick("iuf", min_rank=1)
    axis = b.random.randrange(source.rank)
    shape = resized(source.shape, axis, b.one_of(8, 16, 24, 40, 64))
    opcode = b.one_of("add", "maximum", "subtract")

    def take(x: Node, start: int, stop: int, stride: int = 1) -> Node:
        ranges = [range(size) for size in x.shape]
        ranges[axis] = range(start, stop, stride)
        return b.slice(x, ranges)

    def spread(x: Node, low: int, size: int) -> Node:
        edges = ["0_0_0"] * x.rank
        edges[axis] = f"{low}_{size - low - 2 * x.shape[axis] + 1}_1"
        padded, zero = resized(x.shape, axis, size), b.constant(x.element, 0)
        return b.op("pad", x.element, padded, x, zero, padding="x".join(edges))

    def scan(x: Node) -> Node:
        size = x.shape[axis]
        if size < 2:
            return x
        odd = scan(b.map(opcode, take(x, 0, size - 1, 2), take(x, 1, size, 2)))
        even = take(x, 0, 1)
        if size > 2:
            rest = b.map(opcode, take(odd, 0, (size - 1) // 2), take(x, 2, size, 2))
            even = join(b, [even, rest], axis)
        return b.map("add", spread(even, 0, size), spread(odd, 1, size))

    return scan(b.conform(source, source.element, shape))


RULES = {sparse_loop: 0.5, masked_loop: 0.3, tree_scan: 0.15}
