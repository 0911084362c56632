"""Decides whether HloGpu's results agree with XLA's."""

import functools
import math
import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from .arrays import Sketch


class Precision(NamedTuple):
    #: Matches the programs of which this is the least precision.
    pattern: str
    #: The relative size of one rounding, and the error in the norm that needs no explanation.
    rounding: float
    limit: float


SINGLE = Precision("", 2**-23, 1e-4)
#: Products are TF32.
PRECISIONS = [
    Precision(r"\bf8", 2**-4, 2e-1),
    Precision(r"\bbf16\[", 2**-8, 2e-2),
    Precision(r"\bf16\[| (dot|convolution)\(", 2**-11, 5e-3),
    SINGLE,
]
#: A larger error passes if it is within this many times what rounding does to XLA's own result,
NOISE_FACTOR = 4
#: but never if it is over this. A result of zeros has an error of about 1.
MAX_ERROR = 0.25
#: The share of all elements about which nothing may be known.
MAX_UNCHECKED = 0.01
#: The roundings of an updated array that are not held against its update.
STATE_ROUNDINGS = 4


class Peer(Protocol):
    def __call__(self, *, other_data: bool, nudged: bool) -> list[Sketch]:
        """Returns XLA's results.

        With `other_data`, the parameters that are not updated are drawn anew. If `nudged`, each
        float of each parameter is off by one rounding.
        """


def find_precision(text: str) -> Precision:
    return next(each for each in PRECISIONS if re.search(each.pattern, text))


def subtract(x: Sketch, y: Sketch) -> NDArray[Any]:
    difference: NDArray[Any] = x.values.astype(np.result_type(x.values, float)) - y.values
    return difference


def get_norm(x: NDArray[Any]) -> float:
    return float(np.linalg.norm(x.astype(np.result_type(x, float))))


def divide(error: float, scale: float) -> float:
    return 0 if error <= 0 else error / scale if scale else math.inf


class Error(NamedTuple):
    what: str
    size: float
    limit: float
    #: Returns the same measure between XLA's results on plain and on nudged inputs.
    get_noise: Callable[[], float]


def measure_errors(
    got: Sketch, peer: Callable[..., Sketch], is_state: bool, precision: Precision
) -> list[Error]:
    want = peer()

    def compare_marks(x: Sketch) -> float:
        return divide(int(np.count_nonzero(x.marks != want.marks)), want.marks.size)

    def compare_values(x: Sketch) -> float:
        return divide(get_norm(subtract(x, want)), get_norm(want.values))

    def get_marks_noise() -> float:
        # In full precision, the order of a sort or the place of a NaN is no matter of rounding.
        return 0 if precision == SINGLE else compare_marks(peer(nudged=True))

    errors = [
        Error("its integers, NaN or infinities", compare_marks(got), 0, get_marks_noise),
        Error(
            "its values",
            compare_values(got),
            precision.limit,
            lambda: compare_values(peer(nudged=True)),
        ),
    ]
    # A gradient is lost in the norm of the weights or moments to which it is added. So state is
    # also judged by the part of it that changes with the data.
    if is_state and (update := subtract(want, peer(other_data=True))).any():
        floor = STATE_ROUNDINGS * want.epsilon * get_norm(want.values)
        scale = max(get_norm(update), floor)

        def get_update_noise() -> float:
            nudged = subtract(peer(nudged=True), peer(nudged=True, other_data=True))
            return get_norm(nudged - update) / scale

        size = divide(get_norm(subtract(got, want)) - floor, scale)
        errors.append(Error("its update", size, precision.limit, get_update_noise))
    return errors


def judge(
    results: list[Sketch], peer: Peer, state: Collection[int], precision: Precision
) -> dict[str, Any]:
    """Returns the outcome. `state` lists the results that are updates of donated parameters."""
    run_peer = functools.cache(peer)

    def get_result(index: int, other_data: bool = False, nudged: bool = False) -> Sketch:
        return run_peer(other_data=other_data, nudged=nudged)[index]

    worst, unchecked = 0.0, 0
    for index, got in enumerate(results):
        unknown = get_result(index).nans
        of_result = functools.partial(get_result, index)
        for error in measure_errors(got, of_result, index in state, precision):
            noise = 0 if error.size <= error.limit else error.get_noise()
            allowed = max(error.limit, NOISE_FACTOR * noise)
            if not error.size <= allowed:
                reason = f"result {index} is off XLA's in {error.what} by {error.size:.1e}"
                return {"outcome": "FAIL", "reason": f"{reason}, over {allowed:.1e}"}
            if error.size > MAX_ERROR:
                unknown = got.elements
            else:
                worst = max(worst, error.size)
        unchecked += unknown
    share = divide(unchecked, sum(result.elements for result in results))
    if share > MAX_UNCHECKED:
        reason = f"on these inputs, {share:.0%} of XLA's results are NaN or rounding noise"
        return {"outcome": "unchecked", "reason": reason}
    return {"outcome": "ok", "error": worst}
