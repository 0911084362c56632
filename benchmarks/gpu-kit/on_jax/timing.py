"""Times JAX's executables in turns, each in the same way."""

import contextlib
import functools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from .stopwatch import Stopwatch

WARM_UPS = 3
#: Past this many seconds, so many repeats are enough.
ENOUGH_SECONDS, ENOUGH_REPEATS = 2, 5
#: What the host may need to learn that the GPU has finished.
MAX_LAG_SECONDS = 0.02

Measure = Callable[[Callable[[], object]], float]


class Side(NamedTuple):
    #: Returns the arguments of the next run. It is not timed.
    prepare: Callable[[], list[Any]]
    run: Callable[..., Any]


class Sample(NamedTuple):
    seconds: float
    #: How long the host took to queue the run, and to wait for the results once the clock stopped.
    issue_seconds: float
    lag_seconds: float


@functools.cache
def find_stream() -> int:
    """Returns the CUDA stream on which XLA runs all executables of the first GPU."""
    streams = []
    call = buffer_callback(
        lambda context, _: streams.append(context.stream), jax.ShapeDtypeStruct((1,), np.int32)
    )
    jax.block_until_ready(jax.jit(call)())
    return int(streams[0])


def measure_on_host(issue: Callable[[], object]) -> float:
    start = time.perf_counter()
    jax.block_until_ready(issue())
    return time.perf_counter() - start


@contextlib.contextmanager
def open_clock() -> Iterator[Measure]:
    if jax.default_backend() == "cpu":
        yield measure_on_host
        return
    stopwatch = Stopwatch(jax.devices()[0].local_hardware_id, find_stream())
    yield stopwatch.measure
    # After an exception the process ends, and a second one would hide the first.
    stopwatch.close()


def take_sample(side: Side, measure: Measure) -> Sample:
    arguments = jax.block_until_ready(side.prepare())
    results, issue_seconds = None, 0.0

    def issue() -> object:
        nonlocal results, issue_seconds
        start = time.perf_counter()
        results = side.run(*arguments)
        issue_seconds = time.perf_counter() - start
        return results

    seconds = measure(issue)
    stop = time.perf_counter()
    jax.block_until_ready(results)
    return Sample(seconds, issue_seconds, time.perf_counter() - stop)


def time_in_turns(sides: dict[str, Side], repeats: int, measure: Measure) -> dict[str, Sample]:
    """Returns each side's medians. Taking turns, they meet the same clocks and temperature."""
    samples: dict[str, list[Sample]] = {name: [] for name in sides}
    start = time.perf_counter()
    for done in range(-WARM_UPS, repeats):
        if done >= ENOUGH_REPEATS and time.perf_counter() - start > ENOUGH_SECONDS:
            break
        for name, side in sides.items():
            samples[name].append(take_sample(side, measure))
    medians = {}
    for name, taken in samples.items():
        if min(sample.lag_seconds for sample in taken) > MAX_LAG_SECONDS:
            raise RuntimeError(f"{name} still runs after the clock has stopped")
        medians[name] = Sample(*map(statistics.median, zip(*taken[WARM_UPS:], strict=True)))
    return medians
