"""A rule for loops out of which all-reduces can be hoisted, or just cannot."""

from .builder import Builder, pin
from .collectives import collective, draw_groups
from .control import repeat
from .elements import BF16, F16, F32, F64, PRED, S8, S32, S64, U32
from .exactness import summable, without_negative_zero
from .indexing import read_box
from .movement import cut, padded
from .pointwise import combine
from .program import Node


class Accumulation:
    """Builds the body of such a loop. A float sum is one of small whole numbers."""

    def __init__(self, b: Builder):
        self.groups, self.devices = draw_groups(b)
        self.opcode = b.one_of("add", "add", "add", "maximum", "minimum", "multiply")
        # A plain loop has few of the ops that keep a collective in it.
        self.is_plain, self.scatters = b.chance(0.6), b.chance(0.25)
        self.is_sum = self.opcode == "add"
        floats = [F32, F64] if self.is_sum else [BF16, F16, F32] * (self.opcode != "multiply")
        self.element = b.one_of(S8, S32, S64, U32, *floats, *floats)
        self.identity = {
            "add": self.element.spell(0),
            "multiply": self.element.spell(1),
            "maximum": self.element.lowest,
            "minimum": self.element.highest,
        }[self.opcode]

    def exact(self, b: Builder, x: Node) -> Node:
        return summable(b, x) if self.is_sum else x

    def scalar(self, b: Builder, counter: Node) -> Node:
        """Returns a small integer, which may differ between trips and between devices."""
        ids = [b.op(each, U32, ()) for each in ("replica-id", "partition-id")]
        x = b.one_of(counter, b.find(S32, ()), *ids)
        if self.is_plain:
            x = b.one_of(b.constant(S32, 2), b.one_of(*ids) if self.scatters else counter)
        return pin(b.map("and", b.convert(x, S32), b.constant(S32, 3)))

    def map(self, b: Builder, x: Node, counter: Node) -> Node:
        """Applies an op that the reduction may commute with."""
        scalar = self.scalar(b, counter)
        literal = self.identity if self.is_plain else b.one_of(self.identity, 0, 1)
        fill = b.constant(x.element, literal, x.shape)
        match b.one_of("scale", "select", "reverse", "shift", "repeat", "round"):
            case "scale" if x.kind != "f" or self.is_sum:
                return b.map("multiply", x, b.broadcast(b.convert(scalar, x.element), x.shape, []))
            case "select":
                mask = b.broadcast(b.convert(scalar, PRED), x.shape, [])
                return b.map("select", mask, *b.shuffled([x, fill]))
            case "shift":
                shifted = padded(b, x, [(1, -1, 0), (0, 0, 0)])
                shifted.operands[1] = fill.operands[0]
                return shifted
            case "repeat":
                row = b.reshape(cut(b, x, 0, range(1)), x.shape[1:])
                return b.broadcast(row, x.shape, [1])
            case "round" if x.kind == "f" and not self.is_sum:
                return b.convert(b.convert(x, b.one_of(BF16, F16, F32)), x.element)
        return b.map("reverse", x, dimensions=[b.one_of(0, 1)])

    def term(self, b: Builder, shape: list[int], counter: Node) -> Node:
        opcode, whole = "all-reduce", shape
        fields = self.groups | {"to_apply": b.combiner(self.element, self.opcode)}
        if self.scatters:
            opcode, whole = "reduce-scatter", [shape[0] * self.devices, shape[1]]
            fields["dimensions"] = [0]
        own = self.exact(b, b.find(self.element, whole))
        x = pin(collective(b, opcode, shape, own, **fields))
        for _ in range(b.one_of(0, 0, 1, 2)):
            x = pin(self.map(b, x, counter))
        return x

    def advance(self, b: Builder, total: Node, counter: Node) -> Node:
        """Combines the total with a term, in whole or in one row."""
        if b.chance(0.25):
            total = pin(self.map(b, total, counter))
        if b.chance(0.9 if self.scatters else 0.4):
            operands = total, self.term(b, list(total.shape), counter)
            if self.is_sum and b.chance(0.2):
                return b.map("subtract", *b.one_of(operands, operands[::-1]))
            return b.map(self.opcode, *b.shuffled(operands))
        row = b.one_of(b.convert(counter, S32), self.scalar(b, counter))
        starts, new = [row, b.constant(S32, 0)], self.term(b, [1, total.shape[1]], counter)
        if b.chance(0.3):
            dims = {"update_window_dims": [0, 1], "inserted_window_dims": []}
            dims |= {"scatter_dims_to_operand_dims": [0], "index_vector_dim": 0}
            body = b.combiner(self.element, self.opcode)
            return b.op(
                "scatter", total.element, total.shape, total, row, new, **dims, to_apply=body
            )
        if b.chance(0.5):
            new = pin(b.map(self.opcode, pin(read_box(b, total, list(new.shape), starts)), new))
        return b.op("dynamic-update-slice", total.element, total.shape, total, new, *starts)


def accumulating_loop(b: Builder) -> list[Node]:
    plan, shape = Accumulation(b), [b.one_of(2, 3, 5), b.one_of(1, 4, 7)]

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        data, *totals = carried
        inner.pool = [data]
        following = [pin(plan.advance(inner, pin(each), counter)) for each in totals]
        if b.chance(0.3):
            following[0] = pin(plan.advance(inner, following[0], counter))
        if len(totals) > 1 and following[0].opcode == plan.opcode and b.chance(0.5):
            following[1] = pin(inner.map(plan.opcode, totals[1], following[0].operands[1]))
        if b.chance(0.1):
            seen = without_negative_zero(inner, inner.one_of(*totals, *following))
            data = combine(inner, data, seen)
        return [inner.map("add", data, inner.constant(data.element, 1, shape)), *following]

    def draw_init() -> Node:
        fill = b.constant(plan.element, b.one_of(plan.identity, 0), shape)
        return b.one_of(fill, plan.exact(b, b.fresh(plan.element, shape)))

    inits = [b.fresh(plan.element, shape), *(draw_init() for _ in range(b.one_of(1, 1, 2)))]
    results = repeat(b, inits, b.one_of(2, 2, 3, 3, shape[0] - 1, 0), step)[1:]
    return [without_negative_zero(b, each) for each in results]


def sharded_scatter_loop(b: Builder) -> Node:
    """As XLA partitions a scatter: the devices of a mask keep the carry, and all add updates."""
    plan, shape = Accumulation(b), [b.one_of(2, 3, 5), b.one_of(1, 4, 7)]
    count = b.one_of(2, 3, 9)
    dims = {"update_window_dims": [1], "inserted_window_dims": [0]}
    dims |= {"scatter_dims_to_operand_dims": [0], "index_vector_dim": 1}

    def step(inner: Builder, counter: Node, carried: list[Node]) -> list[Node]:
        data, total = carried
        inner.pool = [data]
        replica, partition = (inner.op(each, U32, ()) for each in ("replica-id", "partition-id"))
        number = b.one_of(replica, partition, *[inner.map("add", replica, partition)] * 3)
        keeps = inner.compare(number, b.one_of("EQ", "EQ", "LE"), inner.constant(U32, 0))
        fill = inner.constant(plan.element, b.one_of(*[plan.identity] * 5, 1), shape)
        own = pin(inner.map("select", inner.broadcast(keeps, shape, []), pin(total), fill))
        new = plan.exact(inner, inner.find(plan.element, [count, shape[1]]))
        body = inner.combiner(plan.element, plan.opcode)
        first = inner.broadcast(plan.scalar(inner, counter), [count], [])
        rows = inner.map("add", first, inner.op("iota", S32, [count], iota_dimension=0))
        own = pin(inner.op("scatter", plan.element, shape, own, rows, new, **dims, to_apply=body))
        return [
            data,
            pin(collective(inner, "all-reduce", shape, own, **plan.groups, to_apply=body)),
        ]

    start = b.constant(plan.element, b.one_of(*[plan.identity] * 5, 1), shape)
    total = repeat(b, [b.fresh(plan.element, shape), start], b.one_of(0, 2, 3, 3), step)[-1]
    return without_negative_zero(b, total)


RULES = {accumulating_loop: 4, sharded_scatter_loop: 1}
