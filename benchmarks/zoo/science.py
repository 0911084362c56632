"""Scans, solvers and sums over pairs."""

from functools import partial

import jax
import jax.numpy as jnp
import networks as nn
from inputs import Inputs
from jax import lax
from lowering import Program
from networks import SEED, Tree, half, spec

from . import Models


def mamba_scan(full: bool) -> Program:
    batch, length, d, state = (4, 2048, 1536, 16) if full else (2, 19, 6, 4)

    def compose(first: Tree, second: Tree) -> Tree:
        return first[0] * second[0], second[0] * first[1] + second[1]

    def run(x: Tree, dt: Tree, a: Tree, b: Tree, c: Tree) -> Tree:
        dt = jax.nn.softplus(dt)
        decay, drive = jnp.exp(-dt[..., None] * jnp.abs(a)), (dt * x)[..., None] * b[:, :, None]
        _, h = lax.associative_scan(compose, (decay, drive), axis=1)
        return (h * c[:, :, None]).sum(-1)

    x, b = spec(batch, length, d), spec(batch, length, state)
    return Program(run, [x, x, spec(d, state), b, b])


def conjugate_gradients(full: bool, side: int) -> Program:
    """Solves Poisson's equation on a square, in at most 1,000 trips."""

    def laplacian(u: Tree) -> Tree:
        p = jnp.pad(u, 1)
        return 4 * u - p[:-2, 1:-1] - p[2:, 1:-1] - p[1:-1, :-2] - p[1:-1, 2:]

    def step(state: Tree) -> Tree:
        x, r, p, rr, trip = state
        ap = laplacian(p)
        alpha = rr / (p * ap).sum()
        r -= alpha * ap
        new = (r * r).sum()
        return x + alpha * p, r, r + new / rr * p, new, trip + 1

    def solve(b: Tree) -> Tree:
        start = jnp.zeros_like(b), b, b, (b * b).sum(), 0
        return lax.while_loop(lambda state: (state[3] > 1e-8) & (state[4] < 1000), step, start)[0]

    return Program(solve, [spec(side, side) if full else spec(12, 12)])


def batched_cholesky(full: bool) -> Program:
    batch, n = (65536, 8) if full else (5, 4)

    def run(m: Tree, b: Tree) -> Tree:
        matrix = jnp.einsum("bij,bkj->bik", m, m) + jnp.eye(n)
        factor = lax.linalg.cholesky(matrix, symmetrize_input=False)
        solve = partial(lax.linalg.triangular_solve, factor, left_side=True, lower=True)
        return solve(solve(b), transpose_a=True)

    # For CUDA, JAX calls cuSOLVER itself in place of HLO's cholesky op.
    return Program(run, [spec(batch, n, n), spec(batch, n, 1)], platform="tpu")


def nbody(full: bool) -> Program:
    def accelerate(x: Tree, mass: Tree) -> Tree:
        delta = x[None] - x[:, None]
        inverse = lax.rsqrt((delta * delta).sum(-1) + 1e-4)
        return (delta * (mass * inverse**3)[..., None]).sum(1)

    n = 32768 if full else 37
    return Program(accelerate, [spec(n, 3), spec(n)])


def pairwise_knn(full: bool) -> Program:
    def nearest(q: Tree, p: Tree) -> Tree:
        return lax.top_k(2 * q @ p.T - (q * q).sum(-1)[:, None] - (p * p).sum(-1), 10)

    queries, points, d = (4096, 131072, 128) if full else (7, 300, 8)
    return Program(nearest, [spec(queries, d), spec(points, d)])


def dropout_threefry(full: bool) -> Program:
    return Program(
        lambda seed, x: nn.dropout(jax.random.wrap_key_data(seed), x),
        [SEED, half(32, 12, 512, 512) if full else half(2, 3, 5, 7)],
        inputs=Inputs(int_bound=1000),
    )


MODELS: Models = {
    "batched_cholesky": batched_cholesky,
    "cg_4096": partial(conjugate_gradients, side=4096),
    "cg_512": partial(conjugate_gradients, side=512),
    "dropout_threefry": dropout_threefry,
    "mamba_scan": mamba_scan,
    "nbody": nbody,
    "pairwise_knn": pairwise_knn,
}
