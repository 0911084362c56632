"""The element types, and the constants that are worth trying in each."""

from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Element:
    name: str
    kind: str  # As in NumPy: b, i, u, f or c.
    size: int  # In bytes.
    mantissa: int = 0  # Of a float, in stored bits.

    def __str__(self) -> str:
        return self.name

    @property
    def lowest(self) -> str:
        if self.kind == "f":
            return "-448" if self is F8E4M3FN else "-inf"
        return {"b": "false", "u": "0", "i": str(-(1 << 8 * self.size - 1))}[self.kind]

    @property
    def highest(self) -> str:
        if self.kind == "f":
            return "448" if self is F8E4M3FN else "inf"
        return "true" if self is PRED else str((1 << 8 * self.size - (self.kind == "i")) - 1)

    def spell(self, number: int) -> str:
        """Returns a small number as a literal. An integer wraps."""
        if self is PRED:
            return "true" if number else "false"
        if self.kind in "iu":
            lowest = int(self.lowest)
            return str((number - lowest) % (1 << 8 * self.size) + lowest)
        return f"({number}, 0)" if self.kind == "c" else str(number)

    def draw_literal(self, random: Random, ordinary: bool) -> str:
        """Favours the identities and the edges, which rewrites look for."""
        if self.kind == "c":
            real = F32.draw_literal(random, ordinary)
            return f"({real}, {random.choice(['0', '-0', '1', '-2'])})"
        if random.random() < 0.7 or (ordinary and self.kind == "f"):
            return self.spell(random.choice([0, 0, 1, 1, -1, 2, 2, 3, 4, 7, 8, -2, -3, 32]))
        floats = ["-0", "nan", "0.5", "-0.25", "1.5"] if self.kind == "f" else []
        return random.choice([self.lowest, self.highest, *floats])


PRED = Element("pred", "b", 1)
S8, S16, S32, S64 = SIGNED = [Element(f"s{8 * size}", "i", size) for size in (1, 2, 4, 8)]
U8, U16, U32, U64 = UNSIGNED = [Element(f"u{8 * size}", "u", size) for size in (1, 2, 4, 8)]
F8E4M3FN = Element("f8e4m3fn", "f", 1, 3)
F8E5M2 = Element("f8e5m2", "f", 1, 2)
F16 = Element("f16", "f", 2, 10)
BF16 = Element("bf16", "f", 2, 7)
F32 = Element("f32", "f", 4, 23)
F64 = Element("f64", "f", 8, 52)
C64 = Element("c64", "c", 8)
C128 = Element("c128", "c", 16)

INTEGERS = SIGNED + UNSIGNED
ELEMENTS = [PRED, *INTEGERS, F8E4M3FN, F8E5M2, F16, BF16, F32, F64, C64, C128]
PARTS = {C64: F32, C128: F64}
