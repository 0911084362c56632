"""Runs a kernel in another compiler's PTX on the checked host device, right and with mistakes."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np

ELEMENTS = {
    np.int8: "i8",
    np.uint8: "ui8",
    np.int32: "i32",
    np.float16: "f16",
    np.float32: "f32",
    ml_dtypes.bfloat16: "bf16",
    ml_dtypes.float8_e4m3fn: "f8E4M3FN",
    ml_dtypes.float8_e5m2: "f8E5M2",
}


def swap(opcode, operand, first, second):
    """Returns the mistake that takes two registers of an operand for each other."""

    def rewrite(instruction):
        parts = re.split(r"\{([^}]*)\}", instruction[0])
        registers = parts[2 * operand + 1].split(",")
        if second < len(registers):
            registers[first], registers[second] = registers[second], registers[first]
        parts[2 * operand + 1] = ",".join(registers)
        return "".join(f"{{{part}}}" if i % 2 else part for i, part in enumerate(parts))

    return rf"\b{opcode}\.sync[^;]*\{{[^;]*;", rewrite


# A host device that had one of these wrong would run the right PTX as this one runs the rewritten.
MISTAKES = {
    "the tiles of A go across first": swap("mma", 1, 1, 2),
    "the halves of A are swapped": swap("mma", 1, 0, 1),
    "the tiles of B are swapped": swap("mma", 2, 0, 1),
    "the result goes down first": swap("mma", 0, 1, 2),
    "the addend goes down first": swap("mma", 3, 1, 2),
    "ldmatrix's tiles go across first": swap("ldmatrix", 0, 1, 2),
    "stmatrix's tiles go across first": swap("stmatrix", 0, 1, 2),
    "ldmatrix does not transpose": (r"\.trans\b", ""),
    "a wait leaves one group more": (r"(wait_group\s+)(\d+)", lambda m: f"{m[1]}{int(m[2]) + 1}"),
    "there is no wait": (r"cp\.async\.wait[^;]*;", ""),
}


def draw(shape, element):
    """Returns whole numbers that each type holds, and whose products sum exactly."""
    low = 0 if element == np.uint8 else -4
    return np.random.default_rng(shape).integers(low, 5, shape).astype(element)


def spell_type(array):
    return f"tensor<{'x'.join(map(str, array.shape))}x{ELEMENTS[array.dtype.type]}>"


@dataclass
class Launch:
    """A kernel takes the addresses of its inputs, and then that of its result."""

    name: str
    ptx: str
    inputs: list[np.ndarray]
    want: np.ndarray
    threads: int
    blocks: int = 1
    shared_bytes: int = 0
    #: Whether the result takes the memory of the last input.
    updates: bool = False

    def spell(self, ptx):
        count = len(self.inputs)
        names = ", ".join(f"%x{i}" for i in range(count))
        types = ", ".join(map(spell_type, self.inputs))
        parameters = [f"%x{i}: {spell_type(x)}" for i, x in enumerate(self.inputs)]
        parameters[-1] += " {hlogpu.alias = 0}" * self.updates
        values = [*range(count - self.updates), count]
        pointers = ", ".join(f"{8 * slot}, {value}" for slot, value in enumerate(values))
        buffer = f"parameter {count - 1}" if self.updates else "result 0"
        result = spell_type(self.want)
        text = re.sub(r'["\\\n]', lambda m: f"\\{ord(m[0]):02X}", ptx)
        return f"""module attributes {{gpu.container_module}} {{
          gpu.binary @{self.name} [#gpu.object<#nvvm.target, assembly = "{text}">]
          func.func @main({", ".join(parameters)}) -> {result}
              attributes {{hlogpu.arena_bytes = 0}} {{
            %y = hlogpu.launch @{self.name}({names}) blocks {self.blocks} threads {self.threads}
                shared {self.shared_bytes} arguments dense<0> : tensor<64xi8> pointers [{pointers}]
                {{hlogpu.buffers = [#hlogpu.buffer<{buffer}>]}} : ({types}) -> {result}
            return %y : {result}
          }}
        }}"""

    def find_fault(self, ptx, *flags):
        """Returns the first line of an error, or that the result is wrong, or None."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "kernel.mlir").write_text(self.spell(ptx))
            raw = [x.view(f"V{x.itemsize}") if x.dtype.isbuiltin != 1 else x for x in self.inputs]
            np.savez(folder / "inputs.npz", *raw)
            command = ["hlogpu-run", "kernel.mlir", "--device=host", "--input=inputs.npz"]
            ran = subprocess.run(
                [*command, "--output-dir=.", *flags], cwd=folder, capture_output=True, text=True
            )
            if ran.returncode != 0:
                return ran.stderr.splitlines()[0][:300]
            got = np.load(folder / "0.npy").view(self.want.dtype)
        return None if np.array_equal(got, self.want) else "wrong result"

    def check(self):
        assert (fault := self.find_fault(self.ptx, "--check")) is None, f"{self.name}: {fault}"
        print(f"{self.name}: right")

    def check_mistakes(self):
        """Each mistake that the kernel can show must show in its numbers, with no checks on."""
        for mistake, (pattern, replacement) in MISTAKES.items():
            if (ptx := re.sub(pattern, replacement, self.ptx)) != self.ptx:
                assert (fault := self.find_fault(ptx)) == "wrong result", f"{mistake}: {fault}"
                print(f"{self.name}: caught that {mistake}")
