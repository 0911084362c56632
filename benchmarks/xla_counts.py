"""Counts the launches and the traffic of XLA's optimised HLO, by the rules of our own report."""

import math
import re
from collections import Counter
from dataclasses import dataclass

INSTRUCTION = re.compile(r"\s+(ROOT )?%(\S+) = (.*?) ([a-z][\w-]*)\((.*?)\)(?:,|$)(.*)")
FREE = set("parameter constant bitcast tuple get-tuple-element all-reduce-done async-done".split())
#: A result element of these may need many elements of an operand.
COMBINING = set("convolution custom-call dot fusion reduce reduce-window scatter sort".split())


@dataclass(frozen=True)
class Instruction:
    name: str
    opcode: str
    operands: list[str]
    #: Of all the arrays of the result.
    elements: int
    size: int
    attributes: str

    @property
    def callees(self) -> list[str]:
        return re.findall(r"%([\w.-]+)", re.sub(r"control-predecessors={.*?}", "", self.attributes))

    def get_bytes(self, elements: int) -> int:
        return self.size * elements // max(self.elements, 1)


@dataclass
class Computation:
    #: Operands come before their users.
    instructions: dict[str, Instruction]
    parameters: dict[int, str]
    root: str = ""

    def skip_bitcasts(self, name: str) -> Instruction:
        found = self.instructions[name]
        return self.skip_bitcasts(found.operands[0]) if found.opcode == "bitcast" else found


def parse(text: str) -> dict[str, Computation]:
    """Returns the computations by their names, and the entry as "ENTRY"."""
    module: dict[str, Computation] = {}
    for line in text.splitlines():
        if header := re.match(r"(ENTRY)? ?%(\S+) \(", line):
            computation = module[header[1] or header[2]] = Computation({}, {})
        elif found := INSTRUCTION.match(line):
            is_root, name, result, opcode, operands, attributes = found.groups()
            if opcode == "custom-call":  # Leave out the library's workspace.
                result = re.sub(r"[su]8\[\d+\]\S*\)$", "", result)
            arrays = [
                (int(bits or 8), math.prod(int(size) for size in sizes.split(",") if size))
                for bits, sizes in re.findall(
                    r"\b(?:pred|(?:bf|[fsuc])(\d+)\w*)\[([\d,]*)]", result
                )
            ]
            computation.instructions[name] = Instruction(
                name,
                opcode,
                re.findall(r"%([\w.-]+)", operands),
                sum(count for _, count in arrays),
                sum(bits * count // 8 for bits, count in arrays),
                attributes,
            )
            if opcode == "parameter":
                computation.parameters[int(operands)] = name
            if is_root:
                computation.root = name
    return module


def count_fusion(body: Computation) -> tuple[list[int], int]:
    """Returns the elements that a fusion needs of each operand, and the bytes that it writes."""
    root, written = body.instructions[body.root], 0
    needed: Counter[str] = Counter()
    for name in root.operands if root.opcode == "tuple" else [root.name]:
        result = body.skip_bitcasts(name)
        operands, elements = [body.instructions[o] for o in result.operands], result.elements
        in_place = bool(operands) and body.skip_bitcasts(operands[0].name).opcode == "parameter"
        if in_place and result.opcode == "dynamic-update-slice":
            elements = operands[1].elements
            needed.update({operand.name: operand.elements for operand in operands[1:]})
        elif in_place and result.opcode == "scatter":
            elements = min(elements, operands[-1].elements)
            needed.update({operand.name: operand.elements for operand in operands[1:]})
            needed[operands[0].name] += elements
        else:
            needed[result.name] += elements
        written += result.get_bytes(elements)

    for user in reversed(body.instructions.values()):
        elements = min(needed[user.name], user.elements)
        for number, name in enumerate(user.operands if elements else []):
            whole = user.opcode in COMBINING or (user.opcode == "gather" and number > 0)
            needed[name] += body.instructions[name].elements if whole else elements
    return [needed[name] for _, name in sorted(body.parameters.items())], written


def count_launch(module: dict[str, Computation], owner: Computation, step: Instruction) -> int:
    """Returns the bytes that `step` reads, plus those that it writes."""
    operands = [owner.skip_bitcasts(name) for name in step.operands]
    reads, written = [operand.elements for operand in operands], step.size
    if step.opcode == "fusion":
        reads, written = count_fusion(module[step.callees[0]])
    needed: Counter[str] = Counter()
    for operand, elements in zip(operands, reads, strict=True):
        needed[operand.name] += operand.get_bytes(elements)
    return written + sum(min(size, owner.instructions[name].size) for name, size in needed.items())


def count_steps(module: dict[str, Computation], name: str, runs: int) -> Counter[str]:
    total: Counter[str] = Counter()
    for step in module[name].instructions.values():
        if trips := re.search(r'body=%([\w.-]+).*"known_trip_count":{"n":"(\d+)', step.attributes):
            total += count_steps(module, trips[1], runs * int(trips[2]))
        elif step.opcode in ("while", "conditional", "call", "async-start"):
            for callee in step.callees:
                total += count_steps(module, callee, runs)
        elif step.opcode not in FREE:
            total["executed_launches"] += runs
            total["executed_traffic_bytes"] += runs * count_launch(module, module[name], step)
    return total


def count(text: str) -> dict[str, int]:
    """Returns `executed_launches` and `executed_traffic_bytes` of a module that XLA dumped."""
    return count_steps(parse(text), "ENTRY", runs=1)
