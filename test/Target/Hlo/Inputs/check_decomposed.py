"""Runs decomposed.hlo with the given command, and holds the results against numpy."""

import subprocess
import sys
import tempfile
from itertools import pairwise

import numpy as np

REPLICAS = 4


def normalize(x, scale, offset, mean, variance, epsilon):
    return (x - mean[:, None]) * (scale / np.sqrt(variance + epsilon))[:, None] + offset[:, None]


def train(x, scale, offset):
    mean, variance = x.mean((0, 2)), x.var((0, 2))
    return normalize(x, scale, offset, mean, variance, 0.25), mean, variance


def differentiate(arguments, dy):
    """Returns the gradients of training, by central differences."""
    gradients = [np.zeros_like(argument) for argument in arguments]
    for argument, gradient in zip(arguments, gradients, strict=True):
        for index in np.ndindex(argument.shape):
            centre = argument[index]
            for step in (1e-6, -1e-6):
                argument[index] = centre + step
                gradient[index] += (train(*arguments)[0] * dy).sum() / (2 * step)
            argument[index] = centre
    return gradients


def cut(sizes):
    return [slice(*bounds) for bounds in pairwise([0, *np.cumsum(sizes)])]


def compute(x, dy, scale, offset, weights, sizes):
    """Returns one replica's results, but for those of collectives."""
    trained = train(x, scale, offset)
    inferred = normalize(dy.astype(np.float16), scale, offset, *trained[1:], 1e-5)
    rows = np.zeros((2, 5, 2))
    for batch in range(2):
        for group, part in enumerate(cut(sizes[batch])):
            rows[batch, part] = x[batch, :, part].T @ weights[batch, group]
    sums = [x[..., part] @ dy[..., part].swapaxes(1, 2) for part in cut([1, 0, 2, 1])]
    gradients = differentiate([x, scale, offset], dy)
    return *trained, inferred, *gradients, rows, sums, x @ dy.swapaxes(1, 2)


random = np.random.default_rng(0)
shapes = [(2, 3, 5), (2, 3, 5), (3,), (3,), (2, 4, 3, 2)]
floats = [random.normal(size=(REPLICAS, *shape)).astype(np.float32) for shape in shapes]
# Some groups are empty, and some rows are in none.
sizes = random.permuted(np.tile(np.int32([2, 0, 1, 1]), (REPLICAS, 2, 1)), axis=2)

each = [compute(*(np.float64(x[i]) for x in floats), sizes[i]) for i in range(REPLICAS)]
wanted = [np.array(results) for results in zip(*each, strict=True)]
wanted += [floats[2][[2, 1, 2, 1]], sizes[[2, 1, 2, 1]], floats[3][[0, 0, 0, 0]]]
wanted += [floats[2][[0, 3, 0, 3]], floats[3][[2, 1, 2, 1]]]
# The places of the special values in the weak order.
ranks = np.array([3, 0, 1, 1, 2, 3])
wanted += [np.tile(test.outer(ranks, ranks), (REPLICAS, 1, 1)) for test in (np.less, np.equal)]

with tempfile.TemporaryDirectory() as folder:
    command = [*sys.argv[1:], "--output-dir", folder]
    for number, array in enumerate([*floats, sizes]):
        np.save(f"{folder}/in{number}.npy", array)
        command += ["--input", f"{folder}/in{number}.npy"]
    subprocess.run(command, check=True)
    for number, want in enumerate(wanted):
        got = np.load(f"{folder}/{number}.npy")
        tolerance = 1e-3 if got.dtype == np.float16 else 1e-5
        np.testing.assert_allclose(got, want, tolerance, 1e-5, err_msg=f"result {number}")
