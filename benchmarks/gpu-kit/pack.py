#!/usr/bin/env python3
"""Packs a kit that checks and times programs on a GPU machine without MLIR.

A case is NAME.hlo with a line `// compare: exact` or `// compare: close`, beside NAME.npz with
its inputs in0, in1, ... and its results out0, out1, ... Other files of a folder are passed over.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
SOURCES = ["include/HloGpu/Runtime", "lib/Runtime", "tools/hlogpu-exec"]
SCRIPTS = ["gpu-kit/run.py", "inputs.py", "tables.py", "xla_program.py", "xla_timing.py"]
KIT_NAME = "hlogpu-kit"


class PackError(Exception):
    """A reason why there is no kit."""


def find_programs(paths: Iterable[Path]) -> dict[str, Path]:
    """Returns the programs among `paths` and under them, by their names in the kit."""
    programs: dict[str, Path] = {}
    for path in paths:
        if not path.exists():
            raise PackError(f"{path} does not exist")
        for program in sorted(path.rglob("*.hlo")) if path.is_dir() else [path]:
            # A name with ".." or "/" in front would lie outside the kit's folder of programs.
            whole = Path(os.path.abspath(program))
            name = Path(whole.parent.name, whole.stem).as_posix()
            if not programs.setdefault(name, program).samefile(program):
                raise PackError(f"{program} and {programs[name]} have the same name")
    return programs


def read_tolerance(program: Path) -> str | None:
    """Returns how a case's results are compared, or None if the program is no case."""
    text = program.read_text(errors="replace")
    found = re.search(r"^// compare: (exact|close)\s*$", text, re.MULTILINE)
    return found[1] if found else None


@dataclass(frozen=True)
class Packer:
    """Fills the folder `kit`, with a folder for each program."""

    kit: Path
    compiler: Path
    chip: str

    def compile(self, program: Path, folder: Path, **facts: object) -> None:
        folder.mkdir(parents=True)
        report = folder / "program.json"
        command = [str(self.compiler), str(program), "--chip", self.chip]
        command += ["-o", str(folder / "program.hlogpu"), "--report", str(report)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise PackError(f"cannot compile {program}:\n{done.stderr.rstrip()}")
        report.write_text(json.dumps(json.loads(report.read_text()) | facts))

    def add_case(self, name: str, program: Path) -> None:
        folder = self.kit / "cases" / name
        with zipfile.ZipFile(program.with_suffix(".npz")) as archive:
            arrays = [n for n in archive.namelist() if re.fullmatch(r"(in|out)\d+\.npy", n)]
            inputs = sum(array.startswith("in") for array in arrays)
            self.compile(
                program,
                folder,
                tolerance=read_tolerance(program),
                inputs=inputs,
                results=len(arrays) - inputs,
            )
            archive.extractall(folder, arrays)

    def add_workload(self, name: str, program: Path) -> None:
        folder = self.kit / "workloads" / name
        self.compile(program, folder)
        shutil.copyfile(program, folder / "program.hlo")

    def add_sources(self) -> None:
        for source in SOURCES:
            ignore = shutil.ignore_patterns("CMakeLists.txt")
            shutil.copytree(ROOT / source, self.kit / "src" / source, ignore=ignore)
        for file in (*(HERE.parent / script for script in SCRIPTS), ROOT / "LICENSE"):
            shutil.copy(file, self.kit)


def pack(args: argparse.Namespace) -> str:
    """Writes the kit, and returns a line about it."""
    cases = {n: path for n, path in find_programs(args.check).items() if read_tolerance(path)}
    workloads = find_programs(args.time)
    if not cases and not workloads:
        raise PackError("there is nothing to check or to time")

    # Beside the output, the finished archive can be renamed into place.
    with tempfile.TemporaryDirectory(dir=args.output.parent) as scratch:
        packer = Packer(Path(scratch, KIT_NAME), args.bin / "hlogpu-compile", args.chip)
        packer.add_sources()
        with ThreadPoolExecutor(args.jobs) as pool:
            list(pool.map(packer.add_case, cases, cases.values()))
            list(pool.map(packer.add_workload, workloads, workloads.values()))
        archive = Path(scratch, "archive")
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(packer.kit, KIT_NAME)
        mebibytes = archive.stat().st_size / 2**20
        if mebibytes >= args.max_mib:
            raise PackError(f"the kit takes {mebibytes:.2f} MiB, over the limit of {args.max_mib}")
        archive.replace(args.output)
    return f"{len(cases)} cases and {len(workloads)} workloads for {args.chip}, {mebibytes:.1f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, what in (("--check", "cases"), ("--time", "programs to time")):
        parser.add_argument(
            flag,
            nargs="+",
            action="extend",
            type=Path,
            default=[],
            metavar="PATH",
            help=f"{what}, or folders of them",
        )
    parser.add_argument("--chip", default="sm_90", help="the GPU's chip (default: sm_90)")
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin", help="the tools' folder")
    parser.add_argument("--max-mib", type=float, default=50, help="the size limit (default: 50)")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    parser.add_argument("-o", "--output", type=Path, default=Path(f"{KIT_NAME}.tar.gz"))
    args = parser.parse_args()
    try:
        print(f"{args.output}: {pack(args)}")
    except (PackError, OSError, zipfile.BadZipFile) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
