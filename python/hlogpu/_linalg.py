"""QR, eigenvalues, singular values and tridiagonal solves as loops of plain array operations.

JAX has these only as calls of LAPACK and cuSOLVER, or else without pivoting. The loops suit small
and batched matrices.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from ._internals import geqrf_p

#: Jacobi's methods converge quadratically, mostly within ten sweeps.
MAX_SWEEPS = 60


def over_batches(function: Callable[..., Any]) -> Callable[..., Any]:
    """Maps `function` over the leading axes of a matrix, and of the other operands."""

    def mapped(matrix: Array, *others: Array, **params: Any) -> Any:
        single = functools.partial(function, **params)
        if matrix.ndim == 2:
            # The caller's `enable_x64` may have ended by the time that it is lowered.
            with jax.enable_x64(matrix.dtype in (np.float64, np.complex128)):
                return single(matrix, *others)
        return jax.vmap(lambda *arrays: mapped(*arrays, **params))(matrix, *others)

    return mapped


def get_scale(x: Array) -> Array:
    """Returns what to divide `x` by, so that squares neither overflow nor vanish."""
    largest = jnp.max(jnp.abs(x), initial=0)
    return jnp.where(largest == 0, 1, largest)


def divide(x: Array, real: Array) -> Array:
    """Unlike a complex division, this squares nothing."""
    return lax.complex(x.real / real, x.imag / real) if jnp.iscomplexobj(x) else x / real


def square_norms(matrix: Array) -> Array:
    return jnp.sum((matrix * matrix.conj()).real, axis=0)


def get_phase(x: Array) -> Array:
    return jnp.where(x == 0, 1, divide(x, jnp.where(x == 0, 1, jnp.abs(x))))


# Householder reflections, stored as LAPACK stores them


def get_reflector(column: Array, j: Array) -> Array:
    rows = lax.iota(j.dtype, column.shape[0])
    return jnp.where(rows > j, column, (rows == j).astype(column.dtype))


def reflect(matrix: Array, vector: Array, tau: Array) -> Array:
    return matrix - (tau * vector)[:, None] * jnp.sum(vector.conj()[:, None] * matrix, 0)[None, :]


def factorize(matrix: Array, pivoting: bool) -> tuple[Array, Array, Array]:
    """Returns R with the reflectors below its diagonal, their factors, and the columns' order."""
    m, n = matrix.shape
    rows, columns = lax.iota(np.int32, m), lax.iota(np.int32, n)

    def step(j: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        a, taus, order = state
        if pivoting:
            rest = jnp.where((rows >= j)[:, None] & (columns >= j)[None, :], a, 0)
            norms = jnp.where(columns >= j, square_norms(divide(rest, get_scale(rest))), -1)
            best = lax.argmax(norms, 0, np.int32)
            swap = jnp.where(columns == j, best, jnp.where(columns == best, j, columns))
            a, order = a[:, swap], order[swap]
        scale = get_scale(jnp.where(rows >= j, a[:, j], 0))
        x = divide(jnp.where(rows >= j, a[:, j], 0), scale)
        alpha = x[j]
        is_done = jnp.all((rows == j) | (x == 0)) & (alpha.imag == 0)
        beta = -jnp.copysign(jnp.sqrt(square_norms(x)), alpha.real).astype(a.dtype)
        tau = jnp.where(is_done, 0, (beta - alpha) / beta)
        vector = get_reflector(jnp.where(is_done, 0, x / (alpha - beta)), j)
        diagonal = jnp.where(is_done, a[j, j], beta * scale.astype(a.dtype))
        column = jnp.where(rows > j, vector, jnp.where(rows == j, diagonal, a[:, j]))
        a = jnp.where((columns > j)[None, :], reflect(a, vector, tau.conj()), a)
        return jnp.where((columns == j)[None, :], column[:, None], a), taus.at[j].set(tau), order

    state = matrix, jnp.zeros(min(m, n), matrix.dtype), columns
    return lax.fori_loop(np.int32(0), np.int32(min(m, n)), step, state) if matrix.size else state


def multiply_reflectors(reflectors: Array, taus: Array, width: int | None = None) -> Array:
    """Returns the first `width` columns of the product."""
    count = np.int32(taus.shape[0])

    def step(i: Array, product: Array) -> Array:
        j = count - 1 - i
        return reflect(product, get_reflector(reflectors[:, j], j), taus[j])

    m, n = reflectors.shape
    identity = jnp.eye(m, n if width is None else width, dtype=reflectors.dtype)
    return lax.fori_loop(np.int32(0), count, step, identity) if count else identity


def qr(matrix: Array, *, pivoting: bool, full_matrices: bool, **_: Any) -> list[Array]:
    width = matrix.shape[0] if full_matrices else min(matrix.shape)
    packed, taus, order = factorize(matrix, pivoting)
    factors = [multiply_reflectors(packed, taus, width), jnp.triu(packed[:width])]
    return [*factors, order] if pivoting else factors


# Jacobi rotations. A round turns each column of the left half against one of the right half.

Rotation = tuple[Array, Array]


def find_rotation(alpha: Array, beta: Array, gamma: Array, is_needed: Array) -> Rotation:
    """Returns cosines less 1, and sines, that make `[[alpha, gamma], [gamma*, beta]]` diagonal.

    A small angle's cosine would round up to 1, and lengthen the columns with each rotation.
    """
    ratio = (beta - alpha) / (2 * jnp.abs(gamma))
    tangent = jnp.copysign(1 / (jnp.abs(ratio) + jnp.hypot(1, ratio)), ratio)
    tangent = jnp.where(is_needed, tangent, 0)
    secant = jnp.sqrt(1 + tangent * tangent)
    sine = tangent / secant
    shrinkage = -sine * tangent / (1 + secant)
    return shrinkage.astype(gamma.dtype), sine.astype(gamma.dtype) * get_phase(gamma)


def turn(matrix: Array, rotation: Rotation) -> Array:
    shrinkage, sine = (part[None, :] for part in rotation)
    x, y = jnp.split(matrix, 2, axis=1)
    changes = shrinkage * x - sine.conj() * y, shrinkage * y + sine * x
    return matrix + jnp.concatenate(changes, axis=1)


def seat(matrix: Array) -> Array:
    """Moves the columns to their places for the next round of a round-robin."""
    x, y = jnp.split(matrix, 2, axis=1)
    if x.shape[1] == 1:
        return matrix
    return jnp.concatenate([x[:, :1], y[:, :1], x[:, 1:-1], y[:, 1:], x[:, -1:]], axis=1)


def run_sweeps(
    matrix: Array, play: Callable[[Array], tuple[Array, Rotation, Array]]
) -> tuple[Array, Array]:
    """Plays rounds until a sweep needs no rotation, and returns also the rotations' product.

    After a sweep each column is back in its place, so one of zeros can make their number even.
    """
    n = matrix.shape[1]

    def run_round(_: Array, state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        a, rotation, is_needed = play(state[0])
        return a, seat(turn(state[1], rotation)), state[2] | jnp.any(is_needed)

    def sweep(state: tuple[Any, ...]) -> tuple[Any, ...]:
        return *lax.fori_loop(0, n - 1, run_round, (*state[:2], np.False_)), state[3] + 1

    state = matrix, jnp.eye(n, dtype=matrix.dtype), np.True_, 0
    a, vectors, unsettled, _ = lax.while_loop(lambda s: s[2] & (s[3] < MAX_SWEEPS), sweep, state)
    # A step of Newton and Schulz takes out the rounding errors of the many rotations.
    multiply = functools.partial(jnp.matmul, precision=lax.Precision.HIGHEST)
    excess = multiply(vectors.conj().T, vectors) - state[1]
    vectors -= multiply(vectors, excess) / 2
    return jnp.where(unsettled, np.nan, a), jnp.where(unsettled, np.nan, vectors)


def eigh(
    matrix: Array, *, lower: bool, subset_by_index: tuple[int, int] | None, **_: Any
) -> list[Array]:
    n = matrix.shape[0]
    if n == 0:
        return [matrix, jnp.zeros(0, matrix.real.dtype)]
    triangle = jnp.tril(matrix, -1) if lower else jnp.triu(matrix, 1)
    a = triangle + triangle.conj().T + jnp.diag(jnp.diag(matrix).real.astype(matrix.dtype))
    scale, half = get_scale(a), (n + 1) // 2

    def play(a: Array) -> tuple[Array, Rotation, Array]:
        alpha, beta = jnp.split(jnp.diag(a).real, 2)
        gamma = jnp.diag(a, half)
        # Relative to the pair's own size, so that small eigenvalues keep their digits.
        limits = np.finfo(a.dtype)
        size = jnp.sqrt(jnp.abs(alpha)) * jnp.sqrt(jnp.abs(beta))
        negligible = jnp.maximum(size * float(limits.eps), float(limits.tiny / limits.eps))
        is_needed = jnp.abs(gamma) > negligible
        rotation = find_rotation(alpha, beta, gamma, is_needed)
        # What rounding leaves of `gamma`, or makes asymmetric, no later rotation would remove.
        a = turn(turn(a, rotation).conj().T, rotation)
        a = jnp.where(jnp.diag(is_needed, half) | jnp.diag(is_needed, -half), 0, a + a.conj().T) / 2
        return seat(seat(a).conj().T), rotation, is_needed

    a, vectors = run_sweeps(jnp.pad(divide(a, scale), (0, n % 2)), play)
    values = jnp.diag(a).real[:n] * scale
    order = jnp.argsort(values)[slice(*(subset_by_index or (0, n)))]
    return [jnp.where(jnp.isfinite(scale), vectors[:n, order], np.nan), values[order]]


def svd(
    matrix: Array,
    *,
    full_matrices: bool,
    compute_uv: bool,
    subset_by_index: tuple[int, int] | None,
    **_: Any,
) -> list[Array]:
    is_wide = matrix.shape[0] < matrix.shape[1]
    tall = matrix.conj().T if is_wide else matrix
    m, n = tall.shape
    scale, epsilon = get_scale(tall), float(np.finfo(tall.dtype).eps)

    def play(a: Array) -> tuple[Array, Rotation, Array]:
        x, y = jnp.split(a, 2, axis=1)
        alpha, beta, gamma = square_norms(x), square_norms(y), jnp.sum(x.conj() * y, axis=0)
        is_needed = jnp.abs(gamma) > m**0.5 * epsilon * jnp.sqrt(alpha) * jnp.sqrt(beta)
        # Columns that rounding errors have made need not be orthogonal.
        is_needed &= jnp.minimum(alpha, beta) > epsilon**4
        rotation = find_rotation(alpha, beta, gamma, is_needed)
        return seat(turn(a, rotation)), rotation, is_needed

    a, v = divide(tall, scale), jnp.eye(n, dtype=tall.dtype)
    if n > 1:
        a, v = run_sweeps(jnp.pad(a, ((0, 0), (0, n % 2))), play)
    norms = jnp.sqrt(square_norms(a[:, :n]))
    order = jnp.argsort(norms, descending=True)
    subset = slice(*(subset_by_index or (0, n)))
    values = (norms[order] * scale)[subset]
    if not compute_uv:
        return [values]

    # The columns are orthogonal by now. QR normalises them, and fills in for those that are zero.
    width = m if full_matrices else n
    packed, taus, _order = factorize(a[:, order], pivoting=False)
    phases = jnp.pad(get_phase(jnp.diag(packed)), (0, width - n), constant_values=1)
    u, v = multiply_reflectors(packed, taus, width) * phases[None, :], v[:n, order]
    if not full_matrices:
        u, v = u[:, subset], v[:, subset]
    u, v = (jnp.where(jnp.isfinite(scale), x, np.nan) for x in ((v, u) if is_wide else (u, v)))
    return [values, u, v.conj().T]


# Tridiagonal systems


def solve_tridiagonal(
    b: Array, lower: Array, diagonal: Array, upper: Array, *, perturb_singular: bool = False
) -> Array:
    """Eliminates with row exchanges, as LAPACK's `gtsv` does. A singular matrix gives NaN."""
    if b.size == 0:
        return b
    # A row is its three entries from the column at hand on, and then its right-hand sides.
    bands = jnp.stack([lower.at[0].set(0), diagonal, upper.at[-1].set(0)], axis=1)
    rows = jnp.concatenate([bands, b], axis=1)
    limits = np.finfo(b.dtype)
    least_pivot = get_scale(bands) * float(limits.eps)

    def advance(row: Array) -> Array:
        return jnp.concatenate([row[1:3], jnp.zeros_like(row[:1]), row[3:]])

    def eliminate(row: Array, below: Array) -> tuple[Array, Array]:
        exchanges = jnp.abs(below[0]) > jnp.abs(row[0])
        pivot, other = jnp.where(exchanges, below, row), jnp.where(exchanges, row, below)
        if perturb_singular:
            raised = get_phase(pivot[0]) * least_pivot.astype(b.dtype)
            pivot = pivot.at[0].set(jnp.where(jnp.abs(pivot[0]) < least_pivot, raised, pivot[0]))
        return advance(other - other[0] / pivot[0] * pivot), pivot

    def substitute(later: tuple[Array, Array], row: Array) -> tuple[tuple[Array, Array], Array]:
        x = (row[3:] - row[1] * later[0] - row[2] * later[1]) / row[0]
        return (x, later[0]), x

    _, triangle = lax.scan(eliminate, advance(rows[0]), jnp.pad(rows[1:], ((0, 1), (0, 0))))
    _, x = lax.scan(substitute, (jnp.zeros_like(b[0]),) * 2, triangle, reverse=True)
    return jnp.where(jnp.any(triangle[:, 0] == 0), np.nan, x)


EXPANSIONS = {
    lax.linalg.tridiagonal_solve_p: lambda lower, diagonal, upper, b, **params: over_batches(
        solve_tridiagonal
    )(b, lower, diagonal, upper, **params),
    lax.linalg.qr_p: over_batches(qr),
    geqrf_p: over_batches(lambda matrix: factorize(matrix, pivoting=False)[:2]),
    lax.linalg.householder_product_p: over_batches(multiply_reflectors),
    lax.linalg.eigh_p: over_batches(eigh),
    lax.linalg.svd_p: over_batches(svd),
}
