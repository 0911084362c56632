#!/usr/bin/env python3
"""Builds this kit's runtime, checks its cases on the GPU, and times its workloads.

It needs a C++20 compiler ($CXX, with $CXXFLAGS) and Python 3.9. Each outcome is printed, and
added to results.jsonl, as soon as it is known. If JAX can use the GPU, each workload is also
timed on XLA, and the two results are compared.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tables import divide, geometric_mean, print_header, print_row, show_ratio

KIT = Path(__file__).resolve().parent
STAGES = ["check", "time", "sanitize"]


class Failed(Exception):
    """What a command said when it failed."""


def shorten(output: str) -> str:
    """Keeps both ends of a long message: a compiler's first error, and a traceback's last line."""
    output = output.strip()
    return output if len(output) <= 2000 else f"{output[:1000]}\n...\n{output[-1000:]}"


def call(command: Sequence[object], timeout: float | None = None, **variables: str) -> str:
    """Runs a command with more environment variables, and returns its output."""
    try:
        done = subprocess.run(
            [str(word) for word in command],
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            env={**os.environ, **variables},
        )
    except subprocess.TimeoutExpired:
        raise Failed(f"took over {timeout} s") from None
    except OSError as error:
        raise Failed(str(error)) from None
    if done.returncode:
        raise Failed(f"status {done.returncode}: {shorten(done.stderr + done.stdout)}")
    return done.stdout


def build(jobs: int) -> Path:
    """Returns hlogpu-exec, which it builds unless that is newer than its sources."""
    sources, tool = KIT / "src", KIT / "build" / "hlogpu-exec"
    newest = max(path.stat().st_mtime for path in sources.rglob("*"))
    if tool.exists() and tool.stat().st_mtime >= newest:
        return tool
    print("building hlogpu-exec", flush=True)
    tool.parent.mkdir(exist_ok=True)
    compiler = [*shlex.split(os.environ.get("CXX", "c++")), "-std=c++20", "-pthread"]
    compiler += shlex.split(os.environ.get("CXXFLAGS", "-O2"))

    def compile_one(source: Path) -> Path:
        output = tool.parent / "-".join(source.relative_to(sources).with_suffix(".o").parts)
        call([*compiler, "-I", sources / "include", "-c", source, "-o", output])
        return output

    with ThreadPoolExecutor(jobs) as pool:
        objects = list(pool.map(compile_one, sorted(sources.rglob("*.cpp"))))
    call([*compiler, *objects, "-ldl", "-o", tool])
    return tool


def find_sanitizer() -> str | None:
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    path = os.pathsep.join([os.environ.get("PATH", ""), f"{toolkit}/bin"])
    return shutil.which("compute-sanitizer", path=path)


class Xla:
    """The peer. It runs in processes of its own, which have ended before we are timed."""

    def __init__(self, python: str, timeout: float) -> None:
        self.command = [python, KIT / "xla_timing.py"]
        self.timeout = timeout

    def ask(self, *arguments: object) -> dict[str, Any]:
        output = call([*self.command, *arguments], self.timeout)
        try:
            # A library may have printed before the answer.
            answer: dict[str, Any] = json.loads(output.strip().rpartition("\n")[2])
        except ValueError:
            raise Failed(f"no answer in {shorten(output)!r}") from None
        return answer


def find_xla(python: str, timeout: float) -> Xla | None:
    xla = Xla(python, timeout)
    try:
        facts = xla.ask("describe")
        if facts["platform"] != "gpu":
            raise Failed("JAX has no GPU")
    except Failed as failure:
        print(f"without XLA, so timed results are unchecked: {str(failure).splitlines()[-1]}")
        return None
    print(f"beside XLA, through JAX {facts['version']}", flush=True)
    return xla


def print_timings(records: Sequence[dict[str, Any]]) -> None:
    def microseconds(seconds: float | None) -> str:
        return "-" if seconds is None else f"{seconds * 1e6:.1f}"

    def over_ours(record: dict[str, Any], key: str) -> float | None:
        return divide(record.get(key), record["median_seconds"])

    times = {"median": "HloGpu", "xla": "XLA", "copy": "Copy", "modelled": "Model"}
    print()
    titles = [f"{title}, us" for title in times.values()]
    print_header("Workload", *titles, "XLA / HloGpu", "Copy / HloGpu", "Error")
    for record in records:
        print_row(
            f"`{record['name']}`",
            *(microseconds(record.get(f"{key}_seconds")) for key in times),
            *(show_ratio(over_ours(record, key)) for key in ("xla_seconds", "copy_seconds")),
            f"{record['error']:.0e}" if "error" in record else "-",
        )
    mean = geometric_mean(over_ours(record, "xla_seconds") for record in records)
    print_row("**Geometric mean**", *[""] * len(times), show_ratio(mean), "", "")
    print()


@dataclass(frozen=True)
class Program:
    name: str
    folder: Path
    #: The compiler's report, and for a case its tolerance and its numbers of arrays.
    facts: dict[str, Any]


def find_programs(kind: str, pattern: str) -> list[Program]:
    programs = []
    for facts in sorted((KIT / kind).rglob("program.json")):
        name = facts.parent.relative_to(KIT / kind).as_posix()
        if re.search(pattern, name):
            programs.append(Program(name, facts.parent, json.loads(facts.read_text())))
    return programs


class Runner:
    """Runs programs, and keeps the score."""

    def __init__(self, tool: Path, args: argparse.Namespace) -> None:
        self.tool = tool
        self.args = args
        self.gpus = call([tool, "--list-gpus"]).splitlines()
        self.sanitizer = find_sanitizer()
        self.xla: Xla | None = None
        self.records: list[dict[str, Any]] = []
        self.lock = threading.Lock()

    def check(self, case: Program, wrapper: Sequence[object] = ()) -> dict[str, float]:
        command = [*wrapper, self.tool, case.folder / "program.hlogpu", "--repeats", 0]
        command += ["--tolerance", case.facts["tolerance"]]
        for flag, stem, count in (("--input", "in", "inputs"), ("--expect", "out", "results")):
            for index in range(case.facts[count]):
                command += [flag, case.folder / f"{stem}{index}.npy"]
        # The expected results were computed in full f32.
        call(command, self.args.timeout, NVIDIA_TF32_OVERRIDE="0")
        return {}

    def sanitize(self, case: Program) -> dict[str, float]:
        for tool in ("memcheck", "racecheck"):
            wrapper = [self.sanitizer, "--tool", tool, "--error-exitcode", 1]
            # The libraries probe the driver with calls that may fail, and we check our own.
            self.check(case, [*wrapper, "--report-api-errors", "no"])
        return {}

    def time_alone(self, workload: Program, *flags: object) -> dict[str, float]:
        command = [self.tool, workload.folder / "program.hlogpu", "--report", "-", *flags]
        report = call([*command, "--repeats", self.args.repeats], self.args.timeout)
        timing: dict[str, float] = json.loads(report)
        return timing | {"modelled_seconds": workload.facts["modelled_seconds"]}

    def time(self, workload: Program) -> dict[str, Any]:
        if not self.xla:
            return self.time_alone(workload)
        source = workload.folder / "program.hlo"
        with tempfile.TemporaryDirectory(dir=KIT) as scratch:
            try:
                peer = self.xla.ask("time", source, scratch, "--repeats", self.args.repeats)
            except Failed as failure:
                return {**self.time_alone(workload), "xla_failure": str(failure)}
            flags = [f"--input={scratch}/inputs/{i}.npy" for i in range(peer.pop("inputs"))]
            ours = self.time_alone(workload, *flags, f"--output-dir={scratch}/hlogpu")
            return ours | peer | self.xla.ask("compare", source, scratch)

    def run(self, stage: str, program: Program) -> None:
        record: dict[str, object] = {"stage": stage, "name": program.name, "gpu": self.gpus[0]}
        try:
            timing = getattr(self, stage)(program)
            record.update(timing)
            outcome = "ok"
            detail = ", ".join(
                f"{key} {timing[f'{key}_seconds'] * 1e6:.1f} us"
                for key in ("median", "xla", "modelled", "copy")
                if f"{key}_seconds" in timing
            )
            if "xla_failure" in timing:
                detail += f"; unchecked, since XLA failed: {timing['xla_failure']}"
        except Failed as failure:
            detail = record["reason"] = str(failure)
            outcome = "skip" if re.search(r"needs \d+ GPUs", detail) else "FAIL"
        with self.lock, open(KIT / "results.jsonl", "a") as results:
            self.records.append({**record, "outcome": outcome})
            print(json.dumps(self.records[-1]), file=results)
            print(f"{outcome:4} {stage} {program.name}{detail and ': '}{detail}", flush=True)

    def run_stage(self, stage: str) -> None:
        if stage == "sanitize" and not self.sanitizer:
            print("compute-sanitizer is not installed, so nothing runs under it")
            return
        programs = find_programs("workloads" if stage == "time" else "cases", self.args.only)
        if stage == "time" and programs and not self.args.no_xla:
            self.xla = find_xla(self.args.python, self.args.timeout)
        # A timed program has the GPU to itself.
        with ThreadPoolExecutor(1 if stage == "time" else self.args.jobs) as pool:
            list(pool.map(lambda program: self.run(stage, program), programs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stages", nargs="+", choices=STAGES, default=STAGES)
    parser.add_argument("--only", default="", metavar="REGEX", help="the programs to run")
    parser.add_argument("--repeats", type=int, default=20, help="timed runs of each workload")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each command")
    parser.add_argument("--tool", type=Path, help="an hlogpu-exec to use in place of building one")
    parser.add_argument("--python", default=sys.executable, help="a Python that has JAX")
    parser.add_argument("--no-xla", action="store_true", help="times the workloads alone")
    parser.add_argument("-j", "--jobs", type=int, default=min(os.cpu_count() or 1, 8))
    args = parser.parse_args()
    if args.repeats < 1 or args.jobs < 1:
        parser.error("--repeats and --jobs must be positive")
    try:
        re.compile(args.only)
    except re.error as error:
        parser.error(f"--only is no regular expression: {error}")
    try:
        runner = Runner(args.tool or build(args.jobs), args)
    except Failed as failure:
        sys.exit(f"error: {failure}")
    print("GPUs:", ", ".join(runner.gpus), flush=True)
    for stage in args.stages:
        runner.run_stage(stage)
    if timings := [record for record in runner.records if "median_seconds" in record]:
        print_timings(timings)
    outcomes = [record["outcome"] for record in runner.records]
    passed, failed, skipped = map(outcomes.count, ("ok", "FAIL", "skip"))
    print(f"{passed} passed, {failed} failed, {skipped} skipped for lack of GPUs")
    sys.exit(0 if passed and not failed else 1)


if __name__ == "__main__":
    main()
