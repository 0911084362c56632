"""What the commands that measure a list of programs have in common."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).resolve().parent


def make_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "programs",
        nargs="*",
        type=Path,
        help=".hlo files, or folders of them (default: the workloads, which JAX generates)",
    )
    parser.add_argument(
        "--bin", type=Path, default=HERE.parent / "build/bin", help="the tools' folder"
    )
    return parser


def run(*command: object) -> subprocess.CompletedProcess[str]:
    """Runs a command, and ends this process with its message if it fails."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    except OSError as error:
        sys.exit(f"error: {error}")
    if done.returncode:
        sys.exit(f"error: {' '.join(words)} failed:\n{done.stderr.rstrip()}")
    return done


@contextmanager
def open_programs(
    paths: list[Path], size: str, generator: str = "workloads.py"
) -> Iterator[tuple[list[Path], Path]]:
    """Yields the programs under `paths` or else those of `generator`, and a scratch folder."""
    with tempfile.TemporaryDirectory() as scratch:
        if not paths:
            paths = [Path(scratch, "programs")]
            run(sys.executable, HERE / generator, paths[0], "--size", size)
        programs = []
        for path in paths:
            found = sorted(path.glob("*.hlo")) if path.is_dir() else [path]
            if not found or not path.exists():
                sys.exit(f"error: there is no program at {path}")
            programs += found
        yield programs, Path(scratch)
