"""Writes random programs with the interpreter's results, as cases for the GPU kit."""

import argparse
import tempfile
import zipfile
from pathlib import Path

from arrays import write_inputs
from checks import interpret
from fuzz import parse_seeds
from generator.generate import Bounds, generate
from generator.program import Program
from workspace import Workspace


def write_case(program: Program, stem: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        interpret(Workspace(folder, program), "program.hlo", "want")
        with zipfile.ZipFile(stem.with_suffix(".npz"), "w", zipfile.ZIP_DEFLATED) as archive:
            for index, path in enumerate(write_inputs(program, folder)):
                archive.write(path, f"in{index}.npy")
            for index in range(len(program.results)):
                archive.write(folder / "want" / f"{index}.npy", f"out{index}.npy")
    stem.with_suffix(".hlo").write_text(f"// compare: exact\n{program.spell()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=parse_seeds, help="SEED, or FIRST:END")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-size", type=int, default=5000, help="leaves out larger scales")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        program = generate(
            seed, Bounds(steps=24, min_size=0, max_size=options.max_size, ordinary=False)
        )
        write_case(program, options.folder / f"seed_{seed}")


if __name__ == "__main__":
    main()
