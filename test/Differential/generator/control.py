"""Rules for loops, branches, calls, ordering, and families of like computations."""

import functools
from collections.abc import Callable
from random import Random

from .builder import Builder, pin, require
from .elements import PRED, S32, S64, U8, U32
from .exactness import without_nan
from .indexing import read_box, update
from .movement import cut, stencil
from .pointwise import combine
from .products import dot
from .program import Computation, Node
from .reductions import normalise

MAX_DEPTH = 2

# Given a loop's body, its counter and its state, returns the next state.
Step = Callable[[Builder, Node, list[Node]], list[Node]]


def draw_state(b: Builder) -> list[Node]:
    """Returns values to pass on. Some have one type, and some are the same value."""
    require(b.depth < MAX_DEPTH)
    state = [b.pick() for _ in range(b.one_of(1, 2, 3))]
    return b.shuffled(state + [b.like(x) for x in b.some_of(state * 2, 0.4)])


def receive(inner: Builder, state: Node) -> list[Node]:
    """Gives `inner` a parameter like the tuple `state`, and returns its members."""
    inner.parameters.append(inner.tuple_op("parameter", state.members))
    members = inner.unpack(inner.parameters[0])
    inner.pool += members
    return members


def draw_successor(inner: Builder, old: Node, state: list[Node]) -> Node:
    """Returns what a value of a loop's state becomes."""
    if inner.chance(0.35):
        return inner.one_of(*(x for x in state if x.type == old.type))
    if old.rank > 0 and inner.chance(0.3):
        return update(inner, old)
    new = inner.conform(inner.pool[-1], old.element, old.shape)
    new = inner.one_of(new, inner.like(old))
    return combine(inner, old, new) if inner.chance(0.7) else new


def repeat(b: Builder, inits: list[Node], trips: int | None, step_fn: Step) -> list[Node]:
    """Makes a loop, whose counter is the first result. Without `trips`, data decides."""
    element = b.one_of(S32, S32, S32, S64, U32, U8)
    if trips is None:
        first, step, direction = 0, 1, "LT"
        last = pin(b.map("and", b.find(element, ()), b.constant(element, 3)))
    else:
        step = b.one_of(1, 1, 1, 2, -1)
        first = b.one_of(0, 0, 0, 5) + trips * (step < 0)
        direction = b.one_of("NE", "LT" if step > 0 else "GT")
        last = b.constant(element, first + trips * step)
    state = pin(b.pack([b.constant(element, first), last, *inits]))

    test = b.nest()
    counter, limit, *_ = map(pin, receive(test, state))
    limit = test.constant(element, last.literal) if last.literal and b.chance(0.6) else limit
    condition = test.finish(pin(test.compare(counter, direction, limit)))

    inner = b.nest(uniform=trips is not None)
    counter, limit, *carried = receive(inner, state)
    following = step_fn(inner, counter, carried)
    advanced = pin(inner.map("add", pin(counter), inner.constant(element, step)))
    body = inner.finish(pin(inner.pack([advanced, pin(limit), *following])))
    node = b.tuple_op("while", state.members, state, condition=condition, body=body)
    counter, _, *results = b.unpack(node)
    return [counter, *results]


def loop(b: Builder) -> list[Node]:
    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        inner.grow(b.one_of(1, 2, 4, 6))
        return [draw_successor(inner, old, carried) for old in carried]

    trips = b.one_of(None, None, 0, 1, 2, 3, 3, 4)
    return b.some_of(repeat(b, draw_state(b), trips, step), 0.7)


def stacking_loop(b: Builder) -> list[Node]:
    """Reads a row and writes a row on each trip, as `lax.scan` does. It may miss some."""
    require(b.depth < MAX_DEPTH)
    x, rows = b.pick(), b.one_of(2, 3, 4)
    shape = (rows, *x.shape)

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        carry, source, target = carried
        starts = [counter] + [inner.constant(counter.element, 0)] * x.rank
        row = read_box(inner, source, [1, *x.shape], starts)
        inner.pool = [carry, inner.reshape(row, x.shape)]
        inner.grow(b.one_of(1, 2))
        new = combine(inner, inner.pool[1], inner.like(x))
        row = inner.reshape(b.one_of(new, carry), row.shape)
        return [
            new,
            source,
            inner.op("dynamic-update-slice", x.element, shape, target, row, *starts),
        ]

    inits = [x, b.find(x.element, shape), b.constant(x.element, 0, shape)]
    return repeat(b, inits, rows - b.chance(0.2), step)[1::2]


def branch(b: Builder) -> list[Node]:
    state = b.pack(draw_state(b))
    selector = b.find(b.one_of(PRED, S32), ())

    def make_branch() -> Computation:
        inner = b.nest(uniform=False)
        members = receive(inner, state)
        inner.grow(b.one_of(1, 1, 3))
        return inner.finish(inner.pack([draw_successor(inner, x, members) for x in members]))

    count = 2 if selector.element is PRED else b.one_of(1, 2, 3)
    branches = [make_branch() for _ in range(count)]
    fields = {"branch_computations": branches}
    if selector.element is PRED:
        fields = {"true_computation": branches[0], "false_computation": branches[1]}
    return b.unpack(b.tuple_op("conditional", state.members, selector, *[state] * count, **fields))


def call(b: Builder) -> list[Node]:
    """Calls one function once, or several times as an optimiser does. Or it is a fusion."""
    operands, is_fusion = draw_state(b), b.chance(0.5) and not b.theme.ordinary
    inner = Builder(b.random, b.theme, MAX_DEPTH, uniform=False) if is_fusion else b.nest()

    inner.pool += [inner.parameter(x.element, x.shape) for x in operands]
    inner.grow(b.one_of(1, 2, 4))
    root = inner.pack(inner.pool[-2:])
    callee = inner.finish(root)
    calls = [operands] + [list(map(b.like, operands)) for _ in range(b.one_of(0, 1, 2))]
    opcode, fields = "call", {"to_apply": callee}
    if is_fusion:
        opcode, fields, calls = "fusion", {"kind": "kLoop", "calls": callee}, calls[:1]
    results = [b.tuple_op(opcode, root.members, *each, **fields) for each in calls]
    return [x for result in results for x in b.unpack(result)]


def siblings(b: Builder) -> list[Node]:
    """Repeats the same choices on arrays of several sizes, which gives packs shared bodies."""
    require(b.depth == 0)
    element, seed, steps = b.draw_element(), b.random.getrandbits(32), b.one_of(1, 1, 2, 3)
    rank, results = b.one_of(1, 2, 2), []
    for _ in range(b.one_of(2, 2, 3, 3, 5, 9, 9, 60 // steps**2)):
        shape = [b.one_of(b.draw_size(), b.random.randint(2, 40)) for _ in range(rank)]
        member = Builder(Random(seed), b.theme, MAX_DEPTH)
        member.pool += [b.parameter(element, shape) for _ in range(2)]
        member.grow(steps)
        results.append(member.pool[-1])
    return results


def unrolled(b: Builder) -> Node:
    """Repeats the same choices with other offsets and constants, so that kernels are shared."""
    require(b.depth == 0)
    x, seed, steps = b.pick("iuf"), b.random.getrandbits(32), b.one_of(1, 1, 2)
    count = b.one_of(3, 4, 5, 8)
    stack = b.fresh(x.element, (count, *x.shape))
    for at in b.shuffled(range(count)):
        x = b.map("opt-barrier", x)
        term = b.constant(x.element, b.draw_literal(x.element), x.shape)
        row = b.reshape(cut(b, stack, 0, range(at, at + 1)), x.shape)
        trip = Builder(Random(seed), b.theme, MAX_DEPTH)
        trip.pool += [x, b.map("add", row, term)]
        trip.grow(steps)
        x = combine(trip, trip.pool[1], trip.conform(trip.pool[-1], x.element, x.shape))
    return x


def retrace(b: Builder) -> Node:
    """Goes through layers and then back, reading each one's result again, as a gradient does."""
    # Large enough for the layers to be most of the program's memory.
    element, rows = b.draw_element("iuf"), b.one_of(2, 3, 8, 17)
    shape = tuple(b.shuffled([rows, min(max(b.theme.max_size, 500), 5000) // rows]))

    def layer(inner: Builder, x: Node, y: Node) -> Node:
        x = combine(inner, x, y)
        if inner.chance(0.3):
            inner.pool.append(x)
            inner.grow(1, {rule: 1 for rule in (dot, normalise, stencil)})
            x = combine(inner, x, inner.conform(inner.pool[-1], element, shape))
        # No kernel takes in a sort, so each layer's result is stored.
        less = inner.scalar_function(
            [element] * 2, lambda scalars, p, q: scalars.compare(p, "LT", q)
        )
        fields = {"dimensions": [inner.random.randrange(x.rank)], "is_stable": "true"}
        return inner.map("sort", without_nan(inner, x), **fields, to_apply=less)

    def there_and_back(inner: Builder, x: Node) -> Node:
        saved = [x]
        for _ in range(b.one_of(3, 5, 8)):
            saved.append(layer(inner, saved[-1], inner.like(x)))
        return functools.reduce(functools.partial(layer, inner), reversed(saved))

    x = b.fresh(element, shape)
    if b.depth >= MAX_DEPTH or b.chance(0.75):
        return there_and_back(b, x)
    return repeat(b, [x], 2, lambda inner, _, carried: [there_and_back(inner, *carried)])[1]


def barrier(b: Builder) -> list[Node]:
    state = b.pack([b.pick() for _ in range(b.one_of(1, 2, 3))])
    return b.unpack(b.tuple_op("opt-barrier", state.members, state))


def ordered(b: Builder) -> Node:
    x = b.pick()
    result = combine(b, x, b.like(x))
    result.predecessors = [b.pick() for _ in range(b.one_of(1, 2))]
    return result


RULES = {
    loop: 1.2,
    stacking_loop: 0.6,
    branch: 0.7,
    call: 0.8,
    siblings: 0.7,
    retrace: 0.1,
    barrier: 0.8,
    ordered: 0.8,
}
