"""The folder in which one program is checked, which can be saved as a lit test."""

import re
import shlex
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from arrays import find_difference, write_inputs
from generator.program import Program

TIME_LIMIT = 300


@dataclass
class Failure(Exception):
    # What must stay the same while the program shrinks.
    kind: str
    message: str


class Workspace:
    def __init__(self, folder: Path, program: Program):
        self.folder = folder
        self.program = program
        self.commands: list[str] = []
        (folder / "program.hlo").write_text(program.spell())

    def input_flags(self) -> list[str]:
        return [f"--input={path.name}" for path in write_inputs(self.program, self.folder)]

    def run(self, *command: str) -> str:
        self.commands.append(shlex.join(command))
        try:
            ran = subprocess.run(
                command, cwd=self.folder, capture_output=True, text=True, timeout=TIME_LIMIT
            )
        except subprocess.TimeoutExpired:
            raise Failure("time", f"{command[0]} does not end") from None
        if ran.returncode == 0:
            return ran.stdout
        if -ran.returncode in (signal.SIGINT, signal.SIGTERM):
            raise KeyboardInterrupt
        lines = [line for line in ran.stderr.splitlines() if re.search("error|Assertion", line)]
        message = lines[0] if lines else f"{command[0]} ends with status {ran.returncode}"
        words = re.findall(r"(?<= )[a-z]{3,}(?= )", message.partition("error:")[2])
        raise Failure(" ".join([str(ran.returncode), *words[:3]]), message)

    def edit(self, source: str, pattern: str, replacement) -> str:
        """Writes a changed copy of a file, and returns its name."""
        text = re.sub(pattern, replacement, (self.folder / source).read_text())
        (self.folder / f"edited-{source}").write_text(text)
        return f"edited-{source}"

    def compare(self, got: str, want: str, slack: int | None = None) -> None:
        """Fails unless two folders hold the same results."""
        elements = [result.value.element for result in self.program.results]
        flags = [] if slack is None else [f"--slack={slack}"]
        self.commands.append(" ".join(["%same-arrays", *flags, got, want, *map(str, elements)]))
        index = find_difference(self.folder / got, self.folder / want, elements, slack)
        if index is not None:
            raise Failure("results", f"result {index} differs")

    def save(self, target: Path, failure: Failure) -> None:
        """Writes a test that repeats the commands, and so fails until the fault is fixed."""
        shutil.rmtree(target, ignore_errors=True)
        (target / "Inputs").mkdir(parents=True)
        used = set(re.split(r"[\s=]", " ".join(self.commands))) | {"program.hlo"}
        for path in self.folder.iterdir():
            if path.name in used:
                copy = shutil.copytree if path.is_dir() else shutil.copy
                copy(path, target / "Inputs" / path.name)
        commands = ["rm -rf %t && cp -r %S/Inputs %t && cd %t", *self.commands]
        runs = "".join(f"RUN: {command}\n" for command in commands)
        (target / "run.test").write_text(f"{failure.message}\n\n{runs}")
