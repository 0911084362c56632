"""Checks the PTX that nvcc made of cute_kernels.cu, which is the argument."""

import sys
from pathlib import Path

import numpy as np
from launch import Launch, draw
from ml_dtypes import bfloat16, float8_e4m3fn, float8_e5m2

ROWS, COLUMNS, DEPTH, THREADS = 32, 16, 64, 64
PRODUCTS = {
    "f16_k8": (np.float16, np.float16, np.float32),
    "f16_k16": (np.float16, np.float16, np.float32),
    "bf16_k8": (bfloat16, bfloat16, np.float32),
    "bf16_k16": (bfloat16, bfloat16, np.float32),
    "tf32_k4": (np.float32, np.float32, np.float32),
    "tf32_k8": (np.float32, np.float32, np.float32),
    "s8_k16": (np.int8, np.int8, np.int32),
    "s8_u8_k32": (np.int8, np.uint8, np.int32),
    "e4m3_e5m2_k32": (float8_e4m3fn, float8_e5m2, np.float32),
}

ptx = Path(sys.argv[1]).read_text()
for name, (lhs, rhs, result) in PRODUCTS.items():
    a, b = draw((ROWS, DEPTH), lhs), draw((COLUMNS, DEPTH), rhs)
    Launch(name, ptx, [a, b], (a.astype(float) @ b.astype(float).T).astype(result), THREADS).check()

a, b = draw((ROWS, DEPTH), bfloat16), draw((DEPTH, COLUMNS), bfloat16)
staged = Launch(
    "staged", ptx, [a, b], (a.astype(float) @ b.astype(float)).astype(bfloat16), THREADS
)
staged.check()
staged.check_mistakes()
