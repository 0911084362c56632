"""Child processes that end in time, and whose death costs one job only."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import re
import signal
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

#: How long a process gets to end once it has been asked to.
EXIT_SECONDS = 10


class Failed(Exception):
    """Why a job has failed."""


class OutOfTime(Exception):
    """The budget ended before the job did, which says nothing about the job."""


class Budget:
    def __init__(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds

    def get_seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def end(self) -> None:
        self.deadline = time.monotonic()


def shorten(output: str) -> str:
    """Keeps both ends of a long message: a compiler's first error, and a traceback's last line."""
    output = output.strip()
    return output if len(output) <= 2000 else f"{output[:1000]}\n...\n{output[-1000:]}"


def describe_end(status: int, output: str) -> str:
    how = f"killed by {signal.strsignal(-status)}" if status < 0 else f"status {status}"
    return f"{shorten(output)} ({how})".lstrip()


def format_batch(commands: Sequence[Sequence[object]]) -> str:
    """Returns commands as `hlogpu-exec --batch` reads them."""
    return "".join(f"{word}\n" for command in commands for word in (*command, ""))


class Process:
    """A child, with its output and its errors as one stream of lines."""

    def __init__(
        self, command: Sequence[object], variables: Mapping[str, str], budget: Budget
    ) -> None:
        self.budget = budget
        try:
            # In a session of its own, an interrupt does not look like its failure.
            self.child = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="surrogateescape",
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            raise Failed(str(error)) from None
        self.lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self.forward, daemon=True).start()

    def forward(self) -> None:
        assert self.child.stdout
        with self.child.stdout as lines:
            for line in lines:
                self.lines.put(line.encode(errors="replace").decode())
        self.child.wait()
        self.lines.put(None)

    def send(self, text: str, is_last: bool = False) -> None:
        assert self.child.stdin
        # If it has died, reading says how.
        with contextlib.suppress(BrokenPipeError):
            self.child.stdin.write(text)
            self.child.stdin.flush()
            if is_last:
                self.child.stdin.close()

    def read(self, timeout: float, until: str | None = None) -> tuple[str, re.Match[str] | None]:
        """Returns the output up to a line that matches `until`, or else up to the child's end."""
        output, deadline = "", time.monotonic() + timeout
        while time.monotonic() < deadline and self.budget.get_seconds_left() > 0:
            try:
                line = self.lines.get(timeout=0.1)
            except queue.Empty:
                continue
            if line is None:
                return output, None
            if until and (found := re.fullmatch(until, line)):
                return output, found
            output += line
        self.kill()
        if self.budget.get_seconds_left() <= 0:
            raise OutOfTime
        raise Failed(f"{shorten(output)} (took over {timeout:g} s)".lstrip())

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.child.pid, signal.SIGKILL)
        # The next job must not meet it on the GPU.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.child.wait(EXIT_SECONDS)

    def finish(self, text: str, timeout: float, statuses: Sequence[int] = (0,)) -> str:
        """Sends the last input, and returns the rest of the output."""
        self.send(text, is_last=True)
        output, _ = self.read(timeout)
        if self.child.returncode not in statuses:
            raise Failed(describe_end(self.child.returncode, output))
        return output


@dataclass(frozen=True)
class Reply:
    status: int
    output: str

    def read_json(self) -> dict[str, Any]:
        """Returns the last line that is an object. Libraries may have printed others."""
        for line in reversed(self.output.splitlines()):
            with contextlib.suppress(ValueError):
                if isinstance(answer := json.loads(line), dict):
                    return answer
        raise Failed(f"no answer in {shorten(self.output)!r}")


class Workers:
    """Processes that each take many commands, as `hlogpu-exec --batch` does.

    A worker that may have lost its GPU ends, and the next command gets a new one.
    """

    def __init__(self, command: Sequence[object], variables: dict[str, str], budget: Budget):
        self.command = command
        self.variables = variables
        self.budget = budget
        #: By the variables that they have besides.
        self.idle: dict[str, list[Process]] = defaultdict(list)

    def ask(self, arguments: Sequence[object], timeout: float, **variables: str) -> Reply:
        """Threads may call this side by side."""
        idle = self.idle[repr(variables)]
        try:
            worker = idle.pop()
        except IndexError:
            worker = Process(self.command, self.variables | variables, self.budget)
        worker.send(format_batch([arguments]))
        output, answer = worker.read(timeout, until=r"status (\d+)\n")
        if not answer:
            raise Failed(describe_end(worker.child.returncode, output))
        idle.append(worker)
        return Reply(int(answer[1]), output)

    def dismiss(self) -> list[str]:
        """Ends the workers, and returns the complaints of those that ended badly."""
        complaints = []
        while self.idle:
            for worker in self.idle.popitem()[1]:
                try:
                    # A worker repeats the worst status of its commands.
                    worker.finish("", EXIT_SECONDS, statuses=(0, 1))
                except Failed as failure:
                    complaints.append(str(failure))
                except OutOfTime:
                    pass
        return complaints
