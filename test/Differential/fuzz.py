"""Holds the compiler against the interpreter on random programs. The tools come from PATH."""

import argparse
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from checks import MODES, STAGES, Declined, planted
from generator.generate import FOCUSES, Bounds, generate
from generator.program import Program
from shrink import shrink
from workspace import Failure, Workspace


def parse_seeds(text: str) -> range:
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("seeds", type=parse_seeds, nargs="+", help="SEED, or FIRST:END")
    parser.add_argument("--focus", choices=FOCUSES, help="builds each program around such ops")
    parser.add_argument("--steps", type=int, default=24, help="the most rules that make a program")
    parser.add_argument("--min-size", type=int, default=0, help="leaves out smaller scales")
    parser.add_argument("--max-size", type=int, default=40000, help="leaves out larger scales")


def draw_program(seed: int, options: argparse.Namespace) -> Program:
    mode, sizes = options.mode, (options.min_size, options.max_size)
    # Some modes are for the focus of their name.
    focus = options.focus or (mode if mode in FOCUSES else None)
    return generate(seed, Bounds(options.steps, *sizes, ordinary=mode == "xla", focus=focus))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=MODES)
    add_program_options(parser)
    parser.add_argument("--jobs", type=int, default=1, help="how many programs to check at once")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="gets a lit test per failure")
    parser.add_argument("--no-shrink", action="store_true", help="leaves failures as they are")
    parser.add_argument(
        "--fault",
        nargs=3,
        metavar=("STAGE", "PATTERN", "REPLACEMENT"),
        help="spoils the IR after the pipeline's stage rewrite, buffers, emitter or ptx",
    )
    options = parser.parse_args()
    if options.fault and (options.mode != "pipeline" or options.fault[0] not in STAGES):
        parser.error("--fault needs the mode pipeline, and one of its stages")
    return options


def try_seed(seed: int, options: argparse.Namespace, folder: Path) -> str:
    """Returns the verdict on the seed's program, and reports a failure."""
    check = partial(planted, *options.fault) if options.fault else MODES[options.mode]
    failures: list[tuple[Workspace, Failure]] = []

    def attempt(program: Program) -> str:
        workspace = Workspace(folder, program)
        try:
            check(workspace)
        except Declined:
            return "declined"
        except Failure as failure:
            failures.append((workspace, failure))
            return "fail"
        return "pass"

    def fails_alike(program: Program) -> bool:
        return attempt(program) == "fail" and failures[-1][1].kind == failures[0][1].kind

    program = draw_program(seed, options)
    verdict = attempt(program)
    if verdict != "fail":
        return verdict
    if not options.no_shrink:
        program = shrink(program, fails_alike)
        attempt(program)
    workspace, failure = failures[-1]
    print(f"seed {seed}: {failure.message}", flush=True)
    if not options.no_shrink:
        print(program.spell(), flush=True)
    if options.keep:
        workspace.save(options.keep / f"{options.mode}-{seed}", failure)
    return verdict


def main() -> int:
    options = parse_options()
    seeds = [seed for each in options.seeds for seed in each]

    def judge(seed: int) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return try_seed(seed, options, Path(folder))

    verdicts: Counter[str] = Counter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for verdict in pool.map(judge, seeds):
            verdicts[verdict] += 1
    except KeyboardInterrupt:
        print(f"interrupted before seed {seeds[verdicts.total()]}")
    finally:
        pool.shutdown(cancel_futures=True)
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("pass", "declined", "fail")))
    # A run that declines most of its programs has shown too little.
    return 0 if verdicts["pass"] > verdicts["declined"] and not verdicts["fail"] else 1


if __name__ == "__main__":
    sys.exit(main())
