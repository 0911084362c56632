#!/usr/bin/env python3
"""Prints the largest error of each function on a device, in units of the last place (ULP).

The reference is the C library's long double. A correctly rounded function has an error of 0.5.
A complex result's error is its distance from the reference, in ULP of the reference's magnitude.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
WIDE = np.longdouble


@dataclass(frozen=True)
class Format:
    """A float, or the parts of a complex number. Arrays of it are held as their bits."""

    exponent: int
    mantissa: int
    has_infinity: bool = True

    @property
    def width(self) -> int:
        return 1 + self.exponent + self.mantissa

    @property
    def bias(self) -> int:
        return (1 << self.exponent - 1) - 1

    @property
    def overflow(self) -> int:
        """The bits after those of the largest number: infinity, or else NaN."""
        ones = (1 << self.width - 1) - 1
        return ones >> self.mantissa << self.mantissa if self.has_infinity else ones

    def get_magnitude(self, bits: Array) -> Array:
        """Reads every pattern as a finite number."""
        field = (bits >> self.mantissa).astype(np.int32) & (1 << self.exponent) - 1
        digits = (bits & (1 << self.mantissa) - 1).astype(WIDE) + (field > 0) * 2.0**self.mantissa
        magnitude: Array = np.ldexp(digits, np.maximum(field, 1) - self.bias - self.mantissa)
        return magnitude

    def decode(self, bits: Array) -> Array:
        rest, values = bits & (1 << self.width - 1) - 1, self.get_magnitude(bits)
        values[rest >= self.overflow] = np.nan
        values[(rest == self.overflow) & self.has_infinity] = np.inf
        return np.where(bits == rest, values, -values)

    def get_unit(self, values: Array) -> Array:
        _, exponents = np.frexp(np.maximum(abs(values), np.ldexp(WIDE(1), 1 - self.bias)))
        unit: Array = np.ldexp(WIDE(1), exponents - 1 - self.mantissa)
        return unit

    def draw(self, random: np.random.Generator, count: int, moderate: float) -> Array:
        """Draws any bits, but for a share of magnitudes from 2^-6 to 16."""
        bits = random.integers(0, 1 << self.width, count, np.uint64)
        fields = random.integers(self.bias - 6, self.bias + 4, count, np.uint64)
        mask = (1 << self.exponent) - 1 << self.mantissa
        near = bits ^ (bits & mask) | fields << self.mantissa
        return np.where(random.random(count) < moderate, near, bits).astype(f"u{self.width // 8}")


FORMATS = {
    "f8e4m3fn": Format(4, 3, has_infinity=False),
    "f8e5m2": Format(5, 2),
    "bf16": Format(8, 7),
    "f16": Format(5, 10),
    "f32": Format(8, 23),
    "f64": Format(11, 52),
    "c64": Format(8, 23),
    "c128": Format(11, 52),
}


def erf(x: Array) -> Array:
    """Sums a series whose terms have one sign. From 7 on, the result rounds to 1."""
    x = np.clip(x, -7, 7)
    term, total = x.copy(), x.copy()
    for n in range(1, 200):
        term *= 2 * x * x / (2 * n + 1)
        total += term
    result: Array = total * np.exp(-x * x) / np.sqrt(np.arctan(WIDE(1)))
    return result


def fma(x: Array, y: Array, z: Array) -> Array:
    """Splits the factors, so that each of the four products is exact."""
    (a, b), (c, d) = ((high := v * (2**32 + 1) - (v * (2**32 + 1) - v), v - high) for v in (x, y))
    total: Array = np.where(np.isfinite(x * y), z + a * c + a * d + b * c + b * d, x * y + z)
    return total


FUNCTIONS: dict[str, Callable[..., Array]] = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan2": np.arctan2,
    "atanh": np.arctanh,
    "cbrt": np.cbrt,
    "cosh": np.cosh,
    "cosine": np.cos,
    "divide": np.divide,
    "erf": erf,
    "exp2": np.exp2,
    "exponential": np.exp,
    "exponential-minus-one": np.expm1,
    "fma": fma,
    "log": np.log,
    "log-plus-one": np.log1p,
    "log2": np.log2,
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
    "power": np.power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sine": np.sin,
    "sinh": np.sinh,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}
#: The operands of the functions that take more than `x`.
OPERANDS = {"atan2": "xy", "divide": "xy", "fma": "xyz", "power": "xy"}
REAL_ONLY = "acos acosh asin asinh atan2 atanh cbrt cosh erf fma sinh".split()


def write_program(element: str, size: int, names: list[str]) -> str:
    array = f"{element}[{size}]"
    calls = (f"{name}({', '.join(OPERANDS.get(name, 'x'))})" for name in names)
    return (
        f"ENTRY main {{ x = {array} parameter(0) y = {array} parameter(1)"
        f" z = {array} parameter(2) ROOT results = tuple({', '.join(calls)}) }}"
    )


def get_errors(form: Format, got: Array, want: Array) -> Array:
    """Counts an overflow as the number after the largest. A wrong NaN is infinitely far off."""
    if np.iscomplexobj(want):
        held = abs(want) < form.get_magnitude(np.array([form.overflow - 1], np.uint64))
        errors: Array = np.where(held, abs(got - want) / form.get_unit(want), 0)
        errors[np.isnan(errors)] = np.inf
        return errors
    limit = form.get_magnitude(np.array([form.overflow], np.uint64))
    if not form.has_infinity:
        got = np.where(np.isnan(got) & ~np.isnan(want), np.copysign(limit, want), got)
    got, want = np.clip(got, -limit, limit), np.clip(want, -limit, limit)
    errors = abs(got - want) / form.get_unit(np.minimum(abs(want), np.nextafter(limit, 0)))
    return np.where(np.isnan(errors), np.where(np.isnan(got) & np.isnan(want), 0, np.inf), errors)


def measure(element: str, command: list[str], samples: int, folder: Path) -> dict[str, float]:
    form, random = FORMATS[element], np.random.default_rng(0)
    is_complex = element.startswith("c")
    names = [name for name in FUNCTIONS if not (is_complex and name in REAL_ONLY)]
    count, moderate = (2 * samples, 1.0) if is_complex else (samples, 0.5)
    operands = [form.draw(random, count, moderate) for _ in "xyz"]
    if not is_complex and samples >= 1 << form.width:
        operands[0] = np.arange(samples).astype(operands[0].dtype)

    def decode(bits: Array) -> Array:
        values = form.decode(bits)
        return values.view(np.clongdouble) if is_complex else values

    kind = "c" if is_complex else "f" if element in ("f16", "f32", "f64") else "V"
    command = [*command, str(folder / "program.hlo"), "--output-dir", str(folder)]
    (folder / "program.hlo").write_text(write_program(element, samples, names))
    for name, bits in zip("xyz", operands, strict=True):
        np.save(folder / f"{name}.npy", bits.view(f"{kind}{bits.nbytes // samples}"))
        command += ["--input", str(folder / f"{name}.npy")]
    if subprocess.run(command).returncode:
        sys.exit(1)

    values = dict(zip("xyz", map(decode, operands), strict=True))
    errors = {}
    for index, name in enumerate(names):
        got = decode(np.load(folder / f"{index}.npy").view(operands[0].dtype))
        want = FUNCTIONS[name](*(values[letter] for letter in OPERANDS.get(name, "x")))
        errors[name] = float(get_errors(form, got, want).max())
    return errors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["host", "cuda", "interpreter"], default="host")
    parser.add_argument("--type", choices=FORMATS, action="append", help="all if none is named")
    parser.add_argument("--samples", type=int, default=1 << 20, help="operands for each function")
    parser.add_argument("--fast-math", action="store_true")
    parser.add_argument("--limit", type=float, help="end with status 1 if an error is larger")
    default_run = Path(__file__).parents[1] / "build/bin/hlogpu-run"
    parser.add_argument("--run", type=Path, default=default_run, help="the hlogpu-run to use")
    args = parser.parse_args()
    if not args.run.is_file():
        parser.error(f"{args.run} does not exist; build the project first")
    if args.samples < 1:
        parser.error("--samples must be positive")
    if np.finfo(WIDE).nmant < 63:
        parser.error("this machine's long double is too short to be the reference")

    command = [str(args.run), "--device", args.device] + ["--fast-math"] * args.fast_math
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        columns = {
            element: measure(element, command, args.samples, Path(folder))
            for element in args.type or FORMATS
        }
    print(f"| Function | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in FUNCTIONS:
        cells = (f"{errors[name]:.2f}" if name in errors else "" for errors in columns.values())
        print(f"| `{name}` | {' | '.join(cells)} |")
    largest = max(max(errors.values()) for errors in columns.values())
    if args.limit is not None and largest > args.limit:
        print(f"error: an error of {largest:.2f} ULP is above the limit", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
