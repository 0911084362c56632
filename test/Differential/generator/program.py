"""A program as a graph, and its HLO text."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from .elements import Element

Shape = tuple[int, ...]


def braces(items: Iterable[object]) -> str:
    return "{" + ",".join(map(str, items)) + "}"


@dataclass(eq=False)
class Node:
    """An instruction. That of a tuple has `members` in place of an element type."""

    name: str
    opcode: str
    element: Element | None
    shape: Shape = ()
    operands: list["Node"] = field(default_factory=list)
    fields: dict[str, object] = field(default_factory=dict)
    members: list["Node"] = field(default_factory=list)
    literal: str = ""
    predecessors: list["Node"] = field(default_factory=list)
    # Its users are exact, or end, only because of what it computes. It is never replaced.
    pinned: bool = False
    # What the shrinker has put in its place.
    replacement: "Node | None" = None

    @property
    def kind(self) -> str:
        return self.element.kind

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def type(self) -> str:
        if self.element is None:
            return "(" + ", ".join(member.type for member in self.members) + ")"
        return f"{self.element}[{','.join(map(str, self.shape))}]"

    def resolve(self) -> "Node":
        return self.replacement.resolve() if self.replacement else self

    def callees(self) -> Iterator["Computation"]:
        for value in self.fields.values():
            items = value if isinstance(value, list) else [value]
            yield from (item for item in items if isinstance(item, Computation))

    def spell(self) -> str:
        operands = ", ".join(operand.resolve().name for operand in self.operands)
        text = f"{self.name} = {self.type} {self.opcode}({self.literal or operands})"
        for key, value in self.fields.items():
            text += f", {key}={braces(value) if isinstance(value, list | tuple) else value}"
        if self.predecessors:
            names = dict.fromkeys(node.resolve().name for node in self.predecessors)
            text += f", control-predecessors={braces(names)}"
        return text


@dataclass(eq=False)
class Computation:
    name: str
    parameters: list[Node]
    root: Node
    dead: list[Node] = field(default_factory=list)

    def __str__(self) -> str:
        return self.name

    def nodes(self) -> list[Node]:
        """Returns the instructions, each after what it needs itself."""
        ordered: dict[Node, None] = {}

        def visit(node: Node) -> None:
            if node not in ordered:
                for needed in itertools.chain(node.operands, node.predecessors):
                    visit(needed.resolve())
                ordered[node] = None

        for node in (*self.dead, self.root):
            visit(node.resolve())
        return list(ordered)

    def with_callees(self) -> list["Computation"]:
        callees = (callee for node in self.nodes() for callee in node.callees())
        return [*dict.fromkeys(inner for each in callees for inner in each.with_callees()), self]

    def spell(self) -> str:
        for number, parameter in enumerate(self.parameters):
            parameter.literal = str(number)
        root = self.root.resolve()
        nodes = dict.fromkeys(self.parameters + self.nodes())
        lines = "".join(f"  {'ROOT ' * (node is root)}{node.spell()}\n" for node in nodes)
        return f"{self.name} {{\n{lines}}}\n"


@dataclass(frozen=True)
class Result:
    value: Node
    # The parameter whose buffer it takes.
    alias: Node | None = None


@dataclass
class Program:
    seed: int
    results: list[Result]
    donors: list[Node]
    replicas: int
    partitions: int
    # Instructions that no result needs.
    dead: list[Node]
    # Whether its floats keep away from NaN, infinities and denormals.
    ordinary: bool

    @property
    def devices(self) -> int:
        return self.replicas * self.partitions

    def without_donations(self) -> "Program":
        return replace(self, results=[Result(each.value) for each in self.results], donors=[])

    def entry(self) -> Computation:
        values = [result.value for result in self.results]
        root = Node("results", "tuple", None, (), values, {}, values)
        entry = Computation("main", [], root, self.dead)
        used = [node for node in entry.nodes() if node.opcode == "parameter"]
        aliased = [result.alias for result in self.results if result.alias]
        entry.parameters = list(dict.fromkeys(used + aliased))
        return entry

    def spell(self) -> str:
        entry = self.entry()
        numbers = {node: number for number, node in enumerate(entry.parameters)}
        aliases = [
            f"{{{index}}}: ({numbers[result.alias]}, {{}}, may-alias)"
            for index, result in enumerate(self.results)
            if result.alias
        ]
        donors = [f"({numbers[node]}, {{}})" for node in self.donors if node in numbers]
        header = f"HloModule seed_{self.seed}, replica_count={self.replicas}"
        if self.partitions > 1:
            header += f", num_partitions={self.partitions}"
        for key, items in (("input_output_alias", aliases), ("buffer_donor", donors)):
            if items:
                header += f", {key}={{ {', '.join(items)} }}"
        callees = [callee.spell() for callee in entry.with_callees()[:-1]]
        return "\n".join([header + "\n", *callees, "ENTRY " + entry.spell()])
