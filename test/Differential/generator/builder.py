"""Builds one computation: makes instructions, and finds operands for them."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from .elements import PRED, Element
from .program import Computation, Node, Shape


class Rejected(Exception):
    """A rule does not apply to what it has drawn. What it made is dead code."""


Rule = Callable[["Builder"], Node | list[Node]]


@dataclass
class Theme:
    """What one program is made of. Few sizes and types make its values fit each other."""

    sizes: list[int]
    elements: list[Element]
    max_size: int
    replicas: int
    partitions: int
    rules: dict[Rule, float]
    ordinary: bool

    serials: Iterator[int] = field(default_factory=itertools.count)


class Builder:
    def __init__(self, random: Random, theme: Theme, depth: int = 0, uniform: bool = True):
        self.random = random
        self.theme = theme
        self.depth = depth
        # Whether all replicas run this computation equally often.
        self.uniform = uniform
        self.parameters: list[Node] = []
        # The values that rules may take as operands, oldest first.
        self.pool: list[Node] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def one_of(self, *choices):
        return self.random.choice(choices)

    def shuffled(self, items) -> list:
        items = list(items)
        return self.random.sample(items, len(items))

    def some_of(self, items, probability: float = 0.5) -> list:
        return [item for item in items if self.chance(probability)]

    def draw_size(self) -> int:
        return self.random.choice(self.theme.sizes)

    def draw_shape(self) -> Shape:
        shape = [self.draw_size() for _ in range(self.one_of(1, 2, 2, 2, 2, 3, 3, 4, 5))]
        while math.prod(size or 1 for size in shape) > self.theme.max_size:
            shape.pop()
        return tuple(shape)

    def draw_element(self, kinds: str = "biufc") -> Element:
        fitting = [element for element in self.theme.elements if element.kind in kinds]
        require(fitting)
        return self.random.choice(fitting)

    def draw_literal(self, element: Element) -> str:
        return element.draw_literal(self.random, self.theme.ordinary)

    # Instructions.

    def name(self, stem: str) -> str:
        return f"{stem.replace('-', '_')}.{next(self.theme.serials)}"

    def op(self, opcode: str, element: Element, shape: Sequence[int], *operands, **fields) -> Node:
        require(min(shape, default=0) >= 0 and len(shape) <= 7)
        require(math.prod(size or 1 for size in shape) <= 4 * self.theme.max_size)
        return Node(self.name(opcode), opcode, element, tuple(shape), list(operands), fields)

    def map(self, opcode: str, *operands: Node, **fields) -> Node:
        """Makes an instruction with the type of its last operand."""
        return self.op(opcode, operands[-1].element, operands[-1].shape, *operands, **fields)

    def tuple_op(self, opcode: str, members: list[Node], *operands: Node, **fields) -> Node:
        return Node(self.name(opcode), opcode, None, (), list(operands), fields, members)

    def pack(self, values: list[Node]) -> Node:
        return self.tuple_op("tuple", values, *values)

    def unpack(self, node: Node) -> list[Node]:
        return [
            self.op("get-tuple-element", member.element, member.shape, node, index=index)
            for index, member in enumerate(node.members)
        ]

    def variadic(self, opcode: str, likes: list[Node], shape, *operands, **fields) -> list[Node]:
        """Makes an instruction with a result of `shape` for each element type in `likes`."""
        results = [self.op(opcode, like.element, shape, *operands, **fields) for like in likes]
        if len(results) == 1:
            return results
        return self.unpack(self.tuple_op(opcode, results, *operands, **fields))

    def parameter(self, element: Element, shape: Sequence[int] = ()) -> Node:
        self.parameters.append(self.op("parameter", element, shape))
        return self.parameters[-1]

    def constant(self, element: Element, literal: str | int, shape: Sequence[int] = ()) -> Node:
        """Makes a pinned splat."""
        scalar = pin(self.op("constant", element, ()))
        scalar.literal = element.spell(literal) if isinstance(literal, int) else literal
        return pin(self.broadcast(scalar, shape, [])) if shape else scalar

    def broadcast(self, x: Node, shape: Sequence[int], dimensions: Sequence[int]) -> Node:
        return self.op("broadcast", x.element, shape, x, dimensions=list(dimensions))

    def reshape(self, x: Node, shape: Sequence[int]) -> Node:
        return x if x.shape == tuple(shape) else self.op("reshape", x.element, shape, x)

    def slice(self, x: Node, ranges: list[range]) -> Node:
        bounds = [f"[{each.start}:{each.stop}:{each.step}]" for each in ranges]
        return self.op("slice", x.element, [len(each) for each in ranges], x, slice=bounds)

    def convert(self, x: Node, element: Element) -> Node:
        return x if x.element is element else self.op("convert", element, x.shape, x)

    def compare(self, x: Node, direction: str, y: Node, **fields) -> Node:
        return self.op("compare", PRED, x.shape, x, y, direction=direction, **fields)

    # Operands.

    def pick(self, kinds: str = "biufc", min_rank: int = 0) -> Node:
        """Returns some value, most likely a recent one, so that chains and diamonds form."""
        fitting = [x for x in self.pool if x.kind in kinds and x.rank >= min_rank]
        if not fitting or self.chance(0.08):
            shape = self.draw_shape()
            require(len(shape) >= min_rank)
            return self.fresh(self.draw_element(kinds), shape)
        if self.chance(0.3):
            return self.random.choice(fitting)
        return fitting[-1 - int(self.random.expovariate(0.7)) % len(fitting)]

    def fresh(self, element: Element, shape: Sequence[int]) -> Node:
        """Returns a new parameter of the entry. Elsewhere it reworks some value."""
        if self.depth > 0:
            return self.conform(self.random.choice(self.pool), element, shape)
        self.pool.insert(0, self.parameter(element, shape))
        return self.pool[0]

    def conform(self, x: Node, element: Element, shape: Sequence[int]) -> Node:
        """Repeats or cuts `x` to fill `shape`."""
        size = math.prod(shape)
        if x.size == 0:
            return self.constant(element, 1, shape)
        if x.size < size:
            x = self.broadcast(x, (-(-size // x.size), *x.shape), range(1, x.rank + 1))
        if x.size > size:
            start = self.one_of(0, x.size - size)
            x = self.slice(self.reshape(x, [x.size]), [range(start, start + size)])
        return self.convert(self.reshape(x, shape), element)

    def find(self, element: Element, shape: Sequence[int]) -> Node:
        """Returns a value of the given type, by preference one made of what there is."""
        shape = tuple(shape)
        if self.chance(0.12):
            return self.constant(element, self.draw_literal(element), shape)
        if shape and element.kind in "iuf" and self.chance(0.06):
            return self.op("iota", element, shape, iota_dimension=self.random.randrange(len(shape)))
        fitting = [(x, places) for x in self.pool if (places := embed(x.shape, shape)) is not None]
        if self.chance(0.6):
            fitting = [(x, places) for x, places in fitting if x.shape == shape]
        if fitting and self.chance(0.85):
            x, places = self.random.choice(fitting[-6:])
            x = self.convert(x, element)
            return x if x.shape == shape else self.broadcast(x, shape, places)
        if self.pool and self.chance(0.25):
            return self.conform(self.random.choice(self.pool), element, shape)
        return self.fresh(element, shape)

    def like(self, x: Node) -> Node:
        return self.find(x.element, x.shape)

    # Computations.

    def nest(self, uniform: bool = True) -> "Builder":
        return Builder(self.random, self.theme, self.depth + 1, self.uniform and uniform)

    def finish(self, root: Node) -> Computation:
        return Computation(self.name("f"), self.parameters, root)

    def scalar_function(self, elements: list[Element], body: Callable[..., Node]) -> Computation:
        """Makes a pinned computation of `body(builder, *parameters)`."""
        inner = self.nest()
        function = inner.finish(body(inner, *map(inner.parameter, elements)))
        for node in function.nodes():
            pin(node)
        return function

    def combiner(self, element: Element, opcode: str) -> Computation:
        return self.scalar_function([element] * 2, lambda inner, x, y: inner.map(opcode, x, y))

    def grow(self, steps: int, rules: dict[Rule, float] | None = None) -> bool:
        """Adds the results of `steps` random rules to the pool, and returns whether it could."""
        rules = rules or self.theme.rules
        for rule in self.random.choices(list(rules), list(rules.values()), k=4 * steps):
            try:
                made = rule(self)
            except Rejected:
                continue
            self.pool += made if isinstance(made, list) else [made]
            if (steps := steps - 1) == 0:
                return True
        return False


def require(condition: object) -> None:
    if not condition:
        raise Rejected


def pin(node: Node) -> Node:
    node.pinned = True
    return node


def embed(small: Shape, large: Shape) -> list[int] | None:
    """Returns dimensions of `large` that `small` can be broadcast along."""
    remaining = iter(enumerate(large))
    places = [next((at for at, size in remaining if size == wanted), None) for wanted in small]
    return None if None in places else places
