"""Rules for programs on several devices."""

from collections.abc import Callable, Sequence

from .builder import Builder, pin, require
from .control import repeat
from .elements import F64, S32, S64, U32
from .exactness import combinable, draw_monoid
from .indexing import read_box
from .movement import draw_range, padded, resized
from .movement import permute as transposed
from .pointwise import combine
from .program import Node, braces

WIDEST = {"i": S64, "u": S64, "f": F64}


def draw_ids(b: Builder, has_global_ids: bool) -> tuple[dict[str, object], int, int]:
    """Returns the fields that say what ids stand for, their count, and the devices of each."""
    replicas, partitions = b.theme.replicas, b.theme.partitions
    require(replicas * partitions > 1 and b.uniform)
    if partitions == 1 or b.chance(0.25):
        return {}, replicas, 1
    channel = {"channel_id": 1}
    if not has_global_ids:
        return channel, partitions, 1
    if b.chance(0.4):
        return channel, replicas, partitions
    return channel | {"use_global_device_ids": "true"}, replicas * partitions, 1


def draw_groups(b: Builder, has_global_ids: bool = True) -> tuple[dict[str, object], int]:
    """Returns the fields that form groups, and the devices in each."""
    fields, ids, devices = draw_ids(b, has_global_ids)
    if b.chance(0.5) and "use_global_device_ids" not in fields:
        return fields | {"replica_groups": []}, ids * devices
    size = b.one_of(*(each for each in range(1, ids + 1) if ids % each == 0))
    order = b.shuffled(range(ids))
    groups = [braces(order[at : at + size]) for at in range(0, ids, size)]
    return fields | {"replica_groups": groups}, size * devices


def collective(b: Builder, opcode: str, shape: Sequence[int], x: Node, **fields) -> Node:
    """Gives an op that has a channel one of its own."""
    if "channel_id" in fields:
        fields["channel_id"] = 1 + next(b.theme.serials)
    return b.op(opcode, x.element, shape, x, **fields)


def draw_view(b: Builder, x: Node) -> Callable[[Node], Node]:
    """Returns an op for values like `x`, through which collectives can be reassociated."""
    if x.rank == 0 or b.chance(0.5):
        return lambda y: y
    order, ranges = b.shuffled(range(x.rank)), [draw_range(b, size) for size in x.shape]
    starts, wider = [b.find(S32, ()) for _ in x.shape], WIDEST.get(x.kind, x.element)
    edges = [(1, 0, 0)] * x.rank
    return b.one_of(
        lambda y: b.reshape(y, [y.size]),
        lambda y: transposed(b, y, order),
        lambda y: b.slice(y, ranges),
        lambda y: read_box(b, y, [len(each) for each in ranges], starts),
        lambda y: padded(b, y, edges),
        lambda y: b.convert(y, wider),
    )


def all_reduce(b: Builder) -> list[Node]:
    """One all-reduce or reduce-scatter, or several that can be combined or reassociated."""
    (fields, size), x = draw_groups(b), b.pick()
    opcode, _ = draw_monoid(b, x.element)
    fields["to_apply"] = b.combiner(x.element, opcode)
    kind, shape = b.one_of("all-reduce", "all-reduce", "all-reduce-start"), x.shape
    axes = [at for at in range(x.rank) if x.shape[at] % size == 0]
    if axes and b.chance(0.3):
        kind, fields["dimensions"] = "reduce-scatter", [axis := b.one_of(*axes)]
        shape = resized(shape, axis, shape[axis] // size)
    results = [
        pin(collective(b, kind, shape, combinable(b, each, opcode), **fields))
        for each in [x, *(b.like(x) for _ in range(b.one_of(0, 1, 2)))]
    ]
    if kind == "all-reduce-start":
        starts, results = results, [pin(b.map("all-reduce-done", each)) for each in results]
        if b.chance(0.3):
            results.append(pin(b.map("copy", b.like(results[0]))))
            results[-1].predecessors = [b.one_of(*starts)]
    if len(results) > 1 and not b.chance(0.4):
        lhs, rhs = map(draw_view(b, results[0]), results[:2])
        results[:2] = [b.map(b.one_of(opcode, draw_monoid(b, x.element)[0]), pin(lhs), pin(rhs))]
    # A loop may go on to accumulate these in any carry, and a hoist would then round less often.
    if b.depth > 0 and x.kind in "fc" and opcode in ("add", "multiply"):
        return [pin(b.map("opt-barrier", each)) for each in results]
    return results


def accumulate(b: Builder) -> list[Node]:
    """Sums all-reduces in a loop, out of which they can be hoisted."""
    (fields, _), x = draw_groups(b), b.pick("iu")

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        body = inner.combiner(x.element, "add")
        term = collective(inner, "all-reduce", x.shape, carried[1], **fields, to_apply=body)
        others = [carried[1], inner.like(x), *b.some_of([term, carried[0]], 0.1)]
        return [inner.map("add", carried[0], term), combine(inner, *b.shuffled(others)[:2])]

    return repeat(b, [b.like(x), x], b.one_of(0, 2, 3), step)[1:]


def all_gather(b: Builder) -> Node:
    (fields, size), x = draw_groups(b), b.pick(min_rank=1)
    axis = b.random.randrange(x.rank)
    shape = resized(x.shape, axis, x.shape[axis] * size)
    return collective(b, "all-gather", shape, x, **fields, dimensions=[axis])


def all_to_all(b: Builder) -> Node:
    (fields, size), x = draw_groups(b, has_global_ids=False), b.pick(min_rank=1)
    axis = b.random.randrange(x.rank)
    require(x.shape[axis] % size == 0)
    return collective(b, "all-to-all", x.shape, x, **fields, dimensions=[axis])


def permute(b: Builder) -> Node:
    (fields, ids, _), x = draw_ids(b, has_global_ids=False), b.pick()
    pairs = b.some_of(map(braces, enumerate(b.shuffled(range(ids)))), 0.8)
    return collective(b, "collective-permute", x.shape, x, **fields, source_target_pairs=pairs)


def device_id(b: Builder) -> Node:
    require(b.theme.replicas * b.theme.partitions > 1)
    return b.op(b.one_of("replica-id", "replica-id", "partition-id"), U32, ())


RULES = {all_reduce: 10, accumulate: 2, all_gather: 2, all_to_all: 2, permute: 2, device_id: 1}
