"""Writes the first inputs of a fuzzer: seeds.py NAME FOLDER."""

import contextlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def write_arrays(folder):
    array = np.arange(6, dtype="f4").reshape(2, 3)
    for index, dtype in enumerate(["<f4", ">i8", "?", ">c8", "V2"]):
        for version in (1, 2, 3):
            with open(folder / f"{index}-{version}.npy", "wb") as file:
                values = np.zeros((2, 1, 3), dtype, order="F" if version == 2 else "C")
                np.lib.format.write_array(file, values, (version, 0))
    np.savez(folder / "stored.npz", array, array)
    np.savez_compressed(folder / "compressed.npz", x=array, y=array.T)


def write_executable(folder):
    for index, path in enumerate(sorted((ROOT / "test").rglob("*.hlogpu"))):
        (folder / f"{index}.hlogpu").write_bytes(path.read_bytes())


def write_hlo(folder):
    """Takes each module of the tests, without its comments."""
    paths = sorted([*(ROOT / "examples").rglob("*.hlo"), *(ROOT / "test").rglob("*.hlo")])
    for index, path in enumerate(paths):
        text = re.sub(r"(?m)^\s*//.*\n", "", path.read_text())
        for part, module in enumerate(re.split(r"(?m)^(?=HloModule)", text)):
            (folder / f"{index}-{part}.hlo").write_text(module)


def write_ptx(folder):
    """Takes the examples' kernels, and each string of instructions in the unit tests."""
    for path in sorted((ROOT / "examples").glob("*.hlo")):
        with tempfile.TemporaryDirectory() as dump:
            subprocess.run(["hlogpu-compile", path, f"--dump-dir={dump}"], check=True)
            for kernel in Path(dump).glob("*.ptx"):
                shutil.copy(kernel, folder / f"{path.stem}-{kernel.name}")
    start = """.entry k(.param .u64 x) {
        .reg .pred p<10>; .reg .b16 h<10>; .reg .b32 r<10>, t, id, bid; .reg .b64 d<10>, a, b;"""
    for path in sorted((ROOT / "test/unit/HostDevice").glob("*.cpp")):
        for index, forms in enumerate(re.findall(r'(?s)R"\((.*?)\)"|"(.*?)"', path.read_text())):
            if re.search(r"\.[bfsu]\d+ ", code := "".join(forms)):
                (folder / f"{path.stem}-{index}.ptx").write_text(f"{start}{code.rstrip('; ')};}}")


def list_stablehlo():
    """Yields each module of the tests, without its comments."""
    for path in sorted((ROOT / "test").rglob("*.mlir")):
        for part in path.read_text().split("// -----"):
            text = re.sub(r"(?m)^\s*//.*\n", "", part)
            if "stablehlo." in text:
                yield text


def write_stablehlo(folder):
    for index, text in enumerate(list_stablehlo()):
        (folder / f"{index}.mlir").write_text(text)


def write_artifact(folder):
    """Takes the stored files, and the tests' modules as bytecode and as artifacts."""
    from jax.interpreters import mlir
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    for path in (ROOT / "test/Target/Stablehlo/Inputs").glob("*.mlirbc"):
        (folder / path.name).write_bytes(path.read_bytes())
    for index, text in enumerate(list_stablehlo()):
        # Some modules are invalid on purpose, and some too new for a version.
        with mlir.make_ir_context(), contextlib.suppress(ir.MLIRError, ValueError):
            module = ir.Module.parse(text)
            with open(folder / f"{index}.mlirbc", "wb") as file:
                module.operation.write_bytecode(file)
            for version in (stablehlo.get_current_version(), "0.9.0"):
                artifact = stablehlo.serialize_portable_artifact(
                    ir.Module.parse(text), version, True
                )
                (folder / f"{index}-{version}.mlirbc").write_bytes(artifact)


WRITERS = {
    "arrays": write_arrays,
    "artifact": write_artifact,
    "executable": write_executable,
    "hlo": write_hlo,
    "ptx": write_ptx,
    "stablehlo": write_stablehlo,
}

if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    WRITERS[name](folder)
