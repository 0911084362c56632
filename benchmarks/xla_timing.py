#!/usr/bin/env python3
"""The GPU kit's peer: times a program on XLA with JAX's defaults, and compares results with it.

Exchanges arrays through a folder, which holds inputs/N.npy, xla/N.npy and hlogpu/N.npy. With
several replicas, each array has a leading axis for them.
"""

from __future__ import annotations

import argparse
import functools
import json
import math
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
from inputs import Inputs
from numpy.typing import NDArray
from xla_program import XlaProgram, run, upload

WARM_UPS = 3
#: Over twice the L2 cache of any GPU.
FLUSH_BYTES = 512 << 20
#: The mark on each timed run in a trace, and how far its clock may be from a device's.
MARK = "timed run"
MARGIN_SECONDS = 0.002
#: The largest error in the norm, by the least precise thing in a program. Products are TF32.
LIMITS = [(r"\bf8", 2e-1), (r"\bbf16\[", 2e-2), (r"\bf16\[| (dot|convolution)\(", 5e-3), ("", 1e-4)]

Array = NDArray[Any]


def save(folder: Path, arrays: list[Array]) -> None:
    folder.mkdir()
    for index, array in enumerate(arrays):
        np.save(folder / f"{index}.npy", array)


def draw_inputs(program: XlaProgram) -> list[Array]:
    how, random = Inputs.from_program(program.text), np.random.default_rng()
    replicas = (program.replicas,) if program.replicas > 1 else ()
    return [
        how.draw(random, (*replicas, *shape.dimensions()), shape.numpy_dtype())
        for shape in program.parameters
    ]


def get_device_events(trace: Any) -> Iterator[list[Any]]:
    """Yields each device's kernels and copies. Those of a CPU are among the host's events."""
    for plane in trace.planes:
        if plane.name.startswith("/device:"):
            yield [e for line in plane.lines if line.name.startswith("Stream") for e in line.events]
        elif jax.default_backend() == "cpu":
            yield [e for line in plane.lines for e in line.events if "hlo_op" in dict(e.stats)]


def read_times(trace: Any) -> list[float]:
    """Returns each marked run's time from first to last device event, on its slowest device."""
    devices = list(get_device_events(trace))
    events = (e for plane in trace.planes for line in plane.lines for e in line.events)
    times = []
    for mark in (event for event in events if event.name == MARK):
        runs = [[e for e in d if mark.start_ns <= e.start_ns < mark.end_ns] for d in devices]
        spans = [max(e.end_ns for e in r) - min(e.start_ns for e in r) for r in runs if r]
        if not spans:
            sys.exit("error: JAX's profiler saw no work on a device; is CUPTI installed?")
        times.append(max(spans) * 1e-9)
    return times


def sample(prepare: Callable[[], Any], issue: Callable[[Any], Any], repeats: int) -> list[float]:
    """Times `issue` on what `prepare` returns.

    XLA's stream is out of reach for events, and the host's clock would charge XLA for Python.
    So the times come from a trace.
    """
    for _ in range(WARM_UPS):
        jax.block_until_ready(issue(prepare()))
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with tempfile.TemporaryDirectory() as folder:
        jax.profiler.start_trace(folder, profiler_options=options)
        for _ in range(repeats):
            arguments = prepare()
            time.sleep(MARGIN_SECONDS)
            with jax.profiler.TraceAnnotation(MARK):
                time.sleep(MARGIN_SECONDS)
                jax.block_until_ready(issue(arguments))
                time.sleep(MARGIN_SECONDS)
            time.sleep(MARGIN_SECONDS)
        jax.profiler.stop_trace()
        trace = next(Path(folder).rglob("*.xplane.pb"))
        return read_times(jax.profiler.ProfileData.from_file(str(trace)))


def time_program(path: Path, folder: Path, repeats: int) -> dict[str, float]:
    program = XlaProgram(path.read_text())
    devices = jax.devices()[: program.replicas]
    if len(devices) < program.replicas:
        sys.exit(f"error: the program needs {program.replicas} GPUs")
    executable = program.compile(devices, load=True)
    inputs = draw_inputs(program)
    arguments = [upload(array, devices) for array in inputs]
    size = FLUSH_BYTES if jax.default_backend() == "gpu" else 0
    ballast = [upload(np.ones(size // 4, np.float32), [device]) for device in devices]

    def prepare() -> list[Any]:
        for index, array in enumerate(inputs):
            if arguments[index].is_deleted():  # It was donated.
                arguments[index] = upload(array, devices)
        jax.block_until_ready(arguments)
        jax.block_until_ready([array.sum() for array in ballast])
        return arguments

    issue = functools.partial(run, executable)
    results = [np.stack(x) if len(x) > 1 else np.asarray(x[0]) for x in issue(prepare())]
    save(folder / "inputs", inputs)
    save(folder / "xla", results)
    times = sample(prepare, issue, repeats)
    (folder / "types.json").write_text(json.dumps([result.dtype.name for result in results]))
    return {"xla_seconds": statistics.median(times), "inputs": len(inputs)}


def get_error(got: Array, want: Array) -> float:
    """Returns |got - want| / |want| in the 2-norm. Integers, NaN and infinities must be equal."""
    if want.dtype.kind in "biu":
        return 0 if np.array_equal(got, want) else math.inf
    got, want = (x.astype(complex if x.dtype.kind == "c" else float) for x in (got, want))
    finite = np.isfinite(want)
    if got.shape != want.shape or not np.array_equal(got[~finite], want[~finite], equal_nan=True):
        return math.inf
    error = float(np.linalg.norm(got[finite] - want[finite]))
    if error == 0:
        return 0
    norm = float(np.linalg.norm(want[finite]))
    return error / norm if norm and math.isfinite(error) else math.inf


def compare(path: Path, folder: Path) -> dict[str, float]:
    text = path.read_text()
    limit = next(limit for pattern, limit in LIMITS if re.search(pattern, text))
    worst = 0.0
    for index, name in enumerate(json.loads((folder / "types.json").read_text())):
        got, want = (np.load(folder / f"{s}/{index}.npy").view(name) for s in ("hlogpu", "xla"))
        error = get_error(got, want)
        if error > limit:
            sys.exit(f"error: result {index} is off XLA's by {error:.1e}, over {limit:.0e}")
        worst = max(worst, error)
    return {"error": worst}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("describe", help="names JAX's version and platform")
    timer = actions.add_parser("time", help="writes inputs and XLA's results, and prints its time")
    timer.add_argument("--repeats", type=int, default=20)
    for action in (timer, actions.add_parser("compare", help="holds our results against XLA's")):
        action.add_argument("program", type=Path)
        action.add_argument("folder", type=Path)
    args = parser.parse_args()
    if args.action == "describe":
        print(json.dumps({"version": jax.__version__, "platform": jax.default_backend()}))
    elif args.action == "time":
        with jax.enable_x64():
            print(json.dumps(time_program(args.program, args.folder, args.repeats)))
    else:
        print(json.dumps(compare(args.program, args.folder)))


if __name__ == "__main__":
    main()
