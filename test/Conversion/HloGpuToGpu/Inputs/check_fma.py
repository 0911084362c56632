"""Holds `fma`, as the given command runs it, against exact arithmetic on every float type."""

import subprocess
import sys
import tempfile
from fractions import Fraction

import ml_dtypes
import numpy as np

TYPES = {
    "f8e4m3fn": ml_dtypes.float8_e4m3fn,
    "f8e5m2": ml_dtypes.float8_e5m2,
    "f16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "f32": np.float32,
    "f64": np.float64,
}
COUNT = 4000


def round_once(exact, dtype):
    info = ml_dtypes.finfo(dtype)
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    magnitude = round(abs(exact) / unit) * unit
    nearest = float(magnitude) if magnitude <= Fraction(float(info.max)) else np.inf
    return -nearest if exact < 0 else nearest


def draw(random, dtype):
    """Returns any finite bits, products that are ties, and sums that cancel, at every scale."""
    info, size = ml_dtypes.finfo(dtype), np.dtype(dtype).itemsize
    x, y, z = random.integers(0, 256, (3, COUNT * size), np.uint8).view(dtype)
    # Three halves of an odd significand is often a tie, which the tiniest addend decides.
    x[::2] = 1.5 * 2.0 ** random.integers(-3, 3, COUNT // 2)
    z[::4] = random.choice([-1, 1], COUNT // 4) * float(info.smallest_subnormal)
    z[1::4] = np.clip(-np.float64(x[1::4]) * np.float64(y[1::4]), float(info.min), float(info.max))
    return [np.where(np.isfinite(v), v, np.ones_like(v)) for v in (x, y, z)]


def check(name, dtype, folder):
    operands = draw(np.random.default_rng(0), dtype)
    rows = np.float64(operands).T.tolist()
    exact = [Fraction(x) * Fraction(y) + Fraction(z) for x, y, z in rows]
    want = np.array([round_once(value, dtype) for value in exact]).astype(dtype)
    if name in ("f8e5m2", "f16", "bf16"):
        twice = np.array([round_once(value, np.float32) for value in exact]).astype(dtype)
        assert (twice != want).any(), f"no {name} tells one rounding from two"

    command = [*sys.argv[1:], "-", "--output-dir", folder]
    stored = dtype if np.issubdtype(dtype, np.floating) else f"V{want.itemsize}"
    for number, operand in enumerate(operands):
        np.save(f"{folder}/in{number}.npy", operand.view(stored))
        command += ["--input", f"{folder}/in{number}.npy"]
    parameters = ", ".join(f"{name}[{COUNT}] parameter({number})" for number in range(3))
    subprocess.run(command, input=f"ENTRY e {{ r = fma({parameters}) }}", text=True, check=True)
    got = np.load(f"{folder}/0.npy").view(dtype)
    np.testing.assert_array_equal(np.float64(got), np.float64(want), err_msg=name)


with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
    for name, dtype in TYPES.items():
        check(name, dtype, folder)
