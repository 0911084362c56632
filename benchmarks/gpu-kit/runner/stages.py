"""What each stage does with its jobs."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import shutil
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from .journal import FAIL, KIT, OK, SKIP, UNCHECKED, Job, Journal, Record
from .processes import Budget, Failed, OutOfTime, Process, Reply, Workers, format_batch, shorten
from .tools import SITE, find_compiler, find_packages, find_sanitizer

#: In their default order, each with its share of the budget.
SHARES = {"check": 20, "probe": 2, "rates": 8, "jit": 10, "time": 40, "tune": 10, "sanitize": 10}
#: One more than the sets of addresses that keep their graphs, so that a graph is also updated.
CHECKED_RUNS = 5
#: How many cases share a sanitizer.
SANITIZED_TOGETHER = 16


def get_check_command(case: Job, runs: int) -> list[object]:
    arrays = case.get_file(".npz")
    command = [case.get_file(".hlogpu"), "--repeats", 0, "--runs", runs]
    command += ["--tolerance", case.tolerance, "--expect", f"{arrays}:out"]
    return [*command, "--input", f"{arrays}:in"] if case.has_inputs else command


def require_success(reply: Reply) -> Reply:
    """The runtime gets by without a graph or cuBLASLt, but that is a finding, and it is slow."""
    if warning := re.search(r"(cannot record a graph|cuBLASLt has no algorithm).*", reply.output):
        raise Failed(f"{shorten(reply.output)}\n{warning[0]}")
    if reply.status:
        raise Failed(shorten(reply.output))
    return reply


def cut(jobs: Sequence[Job], size: int) -> list[Sequence[Job]]:
    return [jobs[first : first + size] for first in range(0, len(jobs), size)]


class Stages:
    def __init__(
        self, tool: Path, gpus: int, args: argparse.Namespace, budget: Budget, journal: Journal
    ) -> None:
        self.compiler = find_compiler(tool)
        self.gpus = gpus
        self.args = args
        self.budget = budget
        self.journal = journal
        # The runtime looks there for NVIDIA's libraries.
        packages = {"PYTHONPATH": find_packages(args.python, budget)}
        self.executors = Workers([tool, "--batch"], packages, budget)
        # Events time XLA only if it queues its work before a call returns.
        variables = {"PJRT_GPU_ENABLE_ASYNC_DISPATCH": "0"}
        if not any(re.fullmatch("XLA_.*CLIENT_MEM_FRACTION", name) for name in os.environ):
            variables["XLA_CLIENT_MEM_FRACTION"] = "0.92"
        worker = [args.python, KIT / "jax_worker.py", SITE, "cpu" if args.cpu else "gpu"]
        self.jax = Workers(worker, variables, budget)
        self.jax_description: Reply | None = None
        #: Failures that belong to no one job.
        self.complaints: list[str] = []
        #: When the present stage's turn ends. It then starts no more jobs.
        self.end_of_turn = 0.0

    def run(self, stage: str, jobs: Sequence[Job], seconds: float) -> None:
        self.end_of_turn = time.monotonic() + seconds
        for job in jobs:
            if job.devices > self.gpus:
                self.journal.add(job, {"outcome": SKIP, "reason": f"needs {job.devices} GPUs"})
        try:
            getattr(self, f"run_{stage}")([job for job in jobs if job.devices <= self.gpus])
        finally:
            # The next stage has the GPU to itself.
            complaints = self.executors.dismiss() + self.jax.dismiss()
        if stage != "probe":
            self.complaints += [f"{stage}: a process ended badly: {text}" for text in complaints]

    def has_time(self) -> bool:
        return time.monotonic() < self.end_of_turn and self.budget.get_seconds_left() > 0

    def attempt(self, job: Job, action: Callable[[Job], Record]) -> None:
        start = time.monotonic()
        try:
            outcome = {"outcome": OK} | action(job)
        except Failed as failure:
            outcome = {"outcome": FAIL, "reason": str(failure).replace(f"{KIT}/", "")}
        except OutOfTime:
            return
        self.journal.add(job, outcome | {"wall_seconds": round(time.monotonic() - start, 3)})

    def run_each(self, jobs: Sequence[Job], action: Callable[[Job], Record], threads: int) -> None:
        def start(job: Job) -> None:
            if self.has_time():
                self.attempt(job, action)

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(start, jobs))

    def execute(self, job: Job, command: Sequence[object]) -> Reply:
        return require_success(self.executors.ask(command, self.args.timeout, **job.variables))

    def check(self, case: Job) -> Record:
        self.execute(case, get_check_command(case, CHECKED_RUNS))
        return {}

    def run_check(self, cases: Sequence[Job]) -> None:
        self.run_each(cases, self.check, self.args.jobs)

    def probe(self, job: Job) -> Record:
        """A probe asks what the machine can do, so "no" is an answer and not a failure."""
        if not job.stem:
            return {"answer": self.execute(job, ["--list-libraries"]).output.strip()}
        try:
            self.check(job)
        except Failed as failure:
            return {"answer": f"no: {str(failure).splitlines()[-1]}"}
        return {"answer": "yes"}

    def run_probe(self, jobs: Sequence[Job]) -> None:
        self.run_each(jobs, self.probe, 1)

    def time_alone(self, job: Job) -> Record:
        command = [job.get_file(".hlogpu"), "--report", "-", "--repeats", self.args.repeats]
        return self.execute(job, command).read_json() | {"modelled_seconds": job.modelled_seconds}

    def run_rates(self, jobs: Sequence[Job]) -> None:
        self.run_each(jobs, self.time_alone, 1)

    def find_why_not_jax(self) -> str | None:
        """Returns why JAX cannot be used. If it hangs or crashes instead, the job fails."""
        if not self.jax_description:
            self.jax_description = self.jax.ask(["describe"], self.args.timeout)
        return self.jax_description.read_json().get("unusable")

    def ask_jax(self, *command: object) -> Record:
        assert self.jax_description
        reply = require_success(self.jax.ask(command, self.args.timeout))
        return self.jax_description.read_json() | reply.read_json()

    def try_jit(self, job: Job) -> Record:
        if reason := self.find_why_not_jax():
            return {"outcome": SKIP, "reason": reason}
        return self.ask_jax("jit", job.name.rpartition("/")[2])

    def run_jit(self, jobs: Sequence[Job]) -> None:
        self.run_each(jobs, self.try_jit, 1)

    def find_why_alone(self, job: Job) -> str | None:
        if self.args.no_xla:
            return "without XLA, as asked"
        if job.devices > 1:
            return "without XLA, which calls HloGpu on one GPU only"
        return self.find_why_not_jax()

    def time(self, job: Job) -> Record:
        if reason := self.find_why_alone(job):
            return self.time_alone(job) | {"outcome": UNCHECKED, "reason": reason}
        files = job.get_file(".hlo"), job.get_file(".hlogpu")
        flags = [self.args.repeats, *["--profile"] * self.args.profile]
        record = self.ask_jax("time", job.name.rpartition("/")[2], *files, *flags)
        return record | {"modelled_seconds": job.modelled_seconds}

    def run_time(self, jobs: Sequence[Job]) -> None:
        for group in cut(jobs, self.args.jobs):
            if not self.has_time():
                return
            # This only saves time. After a failure each is compiled alone, to find the culprit.
            with contextlib.suppress(Failed, OutOfTime):
                files = [job.get_file(".hlo") for job in group if not self.find_why_alone(job)]
                if len(files) > 1:
                    self.jax.ask(["compile", *files], self.args.timeout * len(files))
            # What has been compiled is timed, even past the stage's turn.
            for job in group:
                if self.budget.get_seconds_left() > 0:
                    self.attempt(job, self.time)

    def compile(self, job: Job, *flags: str, **variables: str) -> bytes:
        """A warning fails it, since it may mean that a candidate's results were wrong."""
        output = job.get_file(".hlogpu")
        command = [self.compiler, job.get_file(".hlo"), "--chip", job.chip, "-o", output, *flags]
        command += ["--tuning-file", self.args.output / f"{job.chip}.tuning"]
        process = Process(command, self.executors.variables | variables, self.budget)
        if warnings := re.findall(r".*warning: .*", process.finish("", self.args.timeout)):
            raise Failed(shorten("\n".join(warnings)))
        return output.read_bytes()

    def tune(self, job: Job) -> Record:
        if not self.compiler:
            return {"outcome": SKIP, "reason": "there is no hlogpu-compile"}
        # JAX holds most of the GPU's memory.
        self.complaints += self.jax.dismiss()
        tuned = replace(job, stem=f"{job.stem}-tuned")
        shutil.copyfile(job.get_file(".hlo"), tuned.get_file(".hlo"))
        if self.compile(tuned, "--autotune") != self.compile(tuned, CUDA_VISIBLE_DEVICES=""):
            raise Failed("without the GPU, the tuning file gives another executable")
        before, after = (self.time_alone(each)["median_seconds"] for each in (job, tuned))
        return self.time(tuned) | {"untuned_seconds": before, "tuned_seconds": after}

    def run_tune(self, jobs: Sequence[Job]) -> None:
        self.run_each(jobs, self.tune, 1)

    def sanitize(self, *cases: Job) -> Record:
        sanitizer = find_sanitizer()
        if not sanitizer:
            return {"outcome": SKIP, "reason": "compute-sanitizer is not installed"}
        batch = format_batch([get_check_command(case, runs=1) for case in cases])
        variables = self.executors.variables | cases[0].variables
        for tool in ("memcheck", "racecheck"):
            wrapper = [sanitizer, "--tool", tool, "--error-exitcode", 1]
            # The libraries probe the driver with calls that may fail, and we check our own.
            command = [*wrapper, "--report-api-errors", "no", *self.executors.command]
            Process(command, variables, self.budget).finish(batch, self.args.timeout)
        return {}

    def sanitize_group(self, cases: Sequence[Job]) -> None:
        """A sanitizer judges a whole process, so the cases of one that fails run again alone."""
        if len(cases) > 1 and self.has_time():
            with contextlib.suppress(Failed, OutOfTime):
                outcome = {"outcome": OK} | self.sanitize(*cases)
                for case in cases:
                    self.journal.add(case, outcome)
                return
        self.run_each(cases, self.sanitize, 1)

    def run_sanitize(self, cases: Sequence[Job]) -> None:
        # The sanitizers say most about the cases that have failed.
        suspects: list[Sequence[Job]] = []
        by_variables: dict[str, list[Job]] = {}
        for case in cases:
            if (self.journal.find(case, stage="check") or {}).get("outcome") == FAIL:
                suspects.append([case])
            else:
                by_variables.setdefault(repr(case.variables), []).append(case)
        groups = [g for alike in by_variables.values() for g in cut(alike, SANITIZED_TOGETHER)]
        groups.sort(key=lambda group: cases.index(group[0]))
        with ThreadPoolExecutor(self.args.jobs) as pool:
            list(pool.map(self.sanitize_group, suspects + groups))
