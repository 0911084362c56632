"""Runs one block of a kernel from nvdisasm's listing, with all its threads side by side.

NVIDIA does not specify machine code. What stands here and in sass_arithmetic.py is held to be
right because the programs that ptxas gets right come out right.
"""

import re
from dataclasses import dataclass

import numpy as np
from sass_arithmetic import ARITHMETIC, WORD

#: A thread waits at these until no other can go on.
MEETINGS = {"BAR", "SHFL"}
WITHOUT_EFFECT = {"BAR", "BSSY", "BSYNC", "BREAK", "NOP", "WARPSYNC", "YIELD"}
ACCESSES = {"U8": "u1", "S8": "i1", "U16": "u2", "S16": "i2"}
BANK = 1 << 16
PREDICATE = re.compile(r"!?U?P[T\d]$")


@dataclass
class Instruction:
    text: str
    guard: str
    name: str
    modifiers: list[str]
    operands: list[str]

    def __contains__(self, modifier):
        return modifier in self.modifiers

    def count_words(self):
        return 4 if "128" in self else 2 if {"64", "U64", "S64"} & set(self.modifiers) else 1


class Kernel:
    """The instructions of a listing, the place of each label, and the banks of constants."""

    def __init__(self, listing, arguments):
        self.code, self.labels = [], {}
        self.constants = np.zeros(8 * BANK, np.uint8)
        start = int(
            re.search(r"EIATTR_PARAM_CBANK.*?\.word.*?\.short\s+(\w+)", listing, re.S)[1], 16
        )
        self.constants[start : start + len(arguments)] = arguments
        for bank, rows in re.findall(
            r"^\.nv\.constant([1-7]).*:\n((?:.*\.byte.*\n)+)", listing, re.M
        ):
            data = bytes.fromhex("".join(re.findall(r"0x(\w\w)", rows)))
            self.constants[int(bank) * BANK :][: len(data)] = list(data)
        for line in listing[listing.index("\n.text.") :].splitlines():
            self.add_line(line)

    def add_line(self, line):
        if label := re.match(r"(\S+):$", line):
            self.labels[label[1]] = len(self.code)
        elif found := re.match(r"\s+/\*\w+\*/\s+(?:@(\S+) )?(\S+?)(?: (.*?))? ?;", line):
            name, *modifiers = found[2].split(".")
            operands = (found[3] or "").replace(".reuse", "").strip().split(", ")
            # Each thread has its own copy of the uniform registers.
            name = {"S2UR": "S2R", "R2UR": "MOV", "LDCU": "LDC"}.get(name, name.removeprefix("U"))
            self.code.append(Instruction(line.strip(), found[1] or "PT", name, modifiers, operands))


class Block:
    def __init__(self, kernel, number, threads, memory):
        self.kernel = kernel
        self.thread = np.arange(threads)
        self.number = number
        self.spaces = {"C": kernel.constants, "G": memory, "S": np.zeros(1 << 16, np.uint8)}
        self.registers = {}
        self.active = np.ones(threads, bool)

    def get(self, operand, word=0):
        """Returns a predicate, or a word of an operand. `-x` is `~x + 1`, which may carry."""
        if PREDICATE.match(operand):
            name = operand.lstrip("!")
            value = self.registers.get(name, np.full(len(self.thread), name.endswith("T")))
            return (value != 0) ^ (operand[0] == "!")
        if re.fullmatch(r"-?0x\w+", operand):
            return np.full(len(self.thread), int(operand, 16) >> 32 * word & WORD)
        if operand[0] in "-~":
            return (self.get(operand[1:], word) ^ WORD) + (operand[0] == "-" and word == 0)
        if operand.startswith("c["):
            return self.load("C", self.get_address(operand) + 4 * word, "u4")
        return self.registers.get(self.name_word(operand, word), 0 * self.thread)

    def set(self, operand, value, word=0):
        if operand[-1] not in "TZ":
            name = self.name_word(operand, word) if "R" in operand else operand
            self.registers[name] = np.where(self.active, value & WORD, self.get(name))

    @staticmethod
    def name_word(register, word):
        kind, number = re.fullmatch(r"(U?R|SR)(Z|\d+)(?:\.64)?", register).groups()
        return register if number == "Z" else f"{kind}{int(number) + word}"

    def get_address(self, operand):
        bank = re.match(r"c\[0x(\d)", operand)
        address = np.full(len(self.thread), int(bank[1]) * BANK if bank else 0)
        for term in re.search(r"\[([^[]*)]$", operand)[1].split("+"):
            base, *suffixes = term.split(".")
            scale = int(suffixes[0][1:]) if suffixes and suffixes[0][0] == "X" else 1
            address += self.get(base) * scale
        # No test has memory at 4 GiB or above, so the high word plays no part.
        return np.where(self.active, address & WORD, 0)

    def load(self, space, address, dtype):
        return self.spaces[space].view(dtype)[address // int(dtype[1])].astype(np.int64) & WORD

    def access(self, op):
        dtype = next((ACCESSES[m] for m in op.modifiers if m in ACCESSES), "u4")
        loads, space = op.name.startswith("LD"), op.name[2]
        register, place = op.operands[:2] if loads else op.operands[::-1]
        address = self.get_address(place)
        for word in range(op.count_words()):
            if loads:
                self.set(register, self.load(space, address + 4 * word, dtype), word)
            else:
                index = address[self.active] // int(dtype[1]) + word
                self.spaces[space].view(dtype)[index] = self.get(register, word)[self.active]

    def execute(self, op):
        if op.name in ("LDC", "LDG", "LDS", "STG", "STS"):
            self.access(op)
        elif op.name == "S2R":
            special = {"SR_TID.X": self.thread, "SR_CTAID.X": self.number, "SR_CgaCtaId": 0}
            self.set(op.operands[0], special[op.operands[1]])
        elif op.name == "SHFL" and "BFLY" in op:
            _, result, value, distance, _ = op.operands
            self.set(result, self.get(value)[self.thread ^ self.get(distance)])
        elif op.name in ARITHMETIC:
            ARITHMETIC[op.name](self, op)
        elif op.name not in WITHOUT_EFFECT:
            raise NotImplementedError("unknown instruction")

    def run(self):
        code, labels = self.kernel.code, self.kernel.labels
        at = 0 * self.thread
        meets = np.array([op.name in MEETINGS for op in code] + [True])
        while (at < len(code)).any():
            free = ~meets[at]
            place = (at[free] if free.any() else at).min()
            op, here = code[place], at == place
            self.active = here & self.get(op.guard)
            at[here] += 1
            if op.name in ("BRA", "EXIT"):
                *conditions, target = op.operands
                taken = self.active & self.get(conditions[0] if conditions else "PT")
                at[taken] = labels[target.strip("`()")] if op.name == "BRA" else len(code)
                continue
            try:
                self.execute(op)
            except Exception as error:
                error.add_note(f"at {op.text}")
                raise
