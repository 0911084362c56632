#!/usr/bin/env python3
"""Writes the benchmark programs as the HLO text that JAX hands to XLA. Needs JAX, but no GPU."""

import argparse
from collections.abc import Callable
from pathlib import Path

import jax
import jax.numpy as jnp
import networks as nn
from inputs import Inputs
from jax import lax
from lowering import Program, write_programs
from networks import BF16, I32, Tree, spec

POSITIVE = Inputs(floats="positive")


# Many small tensors: horizontal fusion and variadic ops.


def sgd_128() -> Program:
    def step(ps: Tree, rates: Tree, deltas: Tree) -> Tree:
        return [p - rate * delta for p, rate, delta in zip(ps, rates, deltas, strict=True)]

    ps = [spec(i + 1, 1024) for i in range(128)]
    return Program(step, [ps, [spec()] * 128, ps])


def rmsprop_48() -> Program:
    def one(*arrays: Tree) -> Tree:
        g, ms, rho, one_minus_rho, momentum, mom, lr, eps, var = arrays
        ms = g * g * one_minus_rho + ms * rho
        mom = momentum * mom + lr * (g * lax.rsqrt(ms + eps))
        return ms, mom, var - mom

    s, tensors = spec(), [spec(2, 1024 + i) for i in range(48)]
    groups = [(t, t, s, s, t, t, s, s, t) for t in tensors]
    return Program(lambda xs: [one(*x) for x in xs], [groups], inputs=POSITIVE)


def optimiser(step: Callable[..., Tree], p: Tree) -> Program:
    return Program(step, [p, p, p, p, spec(), spec()], (0, 1, 2), POSITIVE)


def adamw_gpt2(width: int = 768, vocab: int = 50257) -> Program:
    return optimiser(nn.adamw, nn.gpt_params(12, width, vocab, 1024))


def clipped_adamw_resnet50(base: int = 64) -> Program:
    return optimiser(nn.clipped_adamw, jax.tree.leaves(nn.resnet_params(base)))


def lamb_resnet50(base: int = 64) -> Program:
    return optimiser(nn.lamb, jax.tree.leaves(nn.resnet_params(base)))


def concat_1000() -> Program:
    return Program(jnp.concatenate, [[spec(4096 + i % 37) for i in range(1000)]])


# One memory-bound layer each: vertical fusion and kernel quality.


def bias_gelu(rows: int = 16384) -> Program:
    arguments = [spec(rows, 4096, dtype=BF16), spec(4096, dtype=BF16)]
    return Program(lambda x, b: jax.nn.gelu(x + b), arguments)


def stencil_20(length: int = 1 << 25) -> Program:
    def smooth(x: Tree) -> Tree:
        for _ in range(20):
            x = 0.5 * (x[:-1] + x[1:])
        return x

    return Program(smooth, [spec(length)])


def transpose_add(rows: int = 8192) -> Program:
    return Program(lambda x, y: x.T + y, [spec(rows, 4096), spec(4096, rows)])


def softmax(rows: int = 16384) -> Program:
    return Program(jax.nn.softmax, [spec(rows, 4096)])


def residual_rmsnorm(rows: int = 16384) -> Program:
    def layer(x: Tree, r: Tree, w: Tree) -> Tree:
        x += r
        return x, nn.rms_norm(x, w, epsilon=1e-6)

    x = spec(rows, 4096, dtype=BF16)
    return Program(layer, [x, x, spec(4096, dtype=BF16)])


def layernorm_grad(rows: int = 32768) -> Program:
    x, vector = spec(rows, 1024), spec(1024)
    return Program(lambda x, s, b, dy: jax.vjp(nn.norm, x, s, b)[1](dy), [x, vector, vector, x])


def cross_entropy_grad(rows: int = 4096) -> Program:
    arguments = [spec(rows, 32000, dtype=BF16), spec(rows, dtype=I32)]
    return Program(jax.value_and_grad(nn.token_loss), arguments, inputs=Inputs(int_bound=32000))


def batchnorm_relu(batch: int = 64) -> Program:
    def layer(x: Tree, scale: Tree, bias: Tree) -> Tree:
        mean = x.mean((0, 1, 2))
        var = (x * x).mean((0, 1, 2)) - mean * mean
        return jnp.maximum((x - mean) * lax.rsqrt(var + 1e-5) * scale + bias, 0), mean, var

    return Program(layer, [spec(batch, 56, 56, 256), spec(256), spec(256)])


def rope_kv_update(batch: int = 32, length: int = 2048) -> Program:
    def layer(k_cache: Tree, v_cache: Tree, q: Tree, k: Tree, v: Tree, position: Tree) -> Tree:
        half = q.shape[-1] // 2
        angle = position * 10000.0 ** (-jnp.arange(half) / half)
        at = (0, position, 0, 0)
        k_cache = lax.dynamic_update_slice(k_cache, nn.rotate(k, angle), at)
        return k_cache, lax.dynamic_update_slice(v_cache, v, at), nn.rotate(q, angle)

    cache, new = spec(batch, length, 32, 128, dtype=BF16), spec(batch, 1, 32, 128, dtype=BF16)
    arguments = [cache, cache, new, new, new, spec(dtype=I32)]
    return Program(layer, arguments, (0, 1), Inputs(int_bound=length))


# Whole programs: matrix products, gathers, scatters, loops, collectives and memory planning.


def gpt2_train_step(layers: int = 12) -> Program:
    def step(p: Tree, m: Tree, v: Tree, tokens: Tree, labels: Tree, lr: Tree, t: Tree) -> Tree:
        def loss(p: Tree) -> Tree:
            return nn.gpt_loss(jax.tree.map(lambda x: x.astype(BF16), p), tokens, labels, heads=12)

        value, g = jax.value_and_grad(loss)(p)
        return *nn.adamw(p, m, jax.tree.map(jnp.abs, v), g, lr, 1 + jnp.abs(t)), value

    p, tokens = nn.gpt_params(layers, 768, 50257, 1024), spec(8, 1024, dtype=I32)
    arguments = [p, p, p, tokens, tokens, spec(), spec()]
    return Program(step, arguments, (0, 1, 2), Inputs("small", int_bound=50257))


def lstm_scan() -> Program:
    layer, state = (spec(1024, 2048), spec(2048)), spec(64, 512)
    return Program(nn.lstm, [layer, spec(128, 64, 512), state, state], inputs=Inputs("small"))


def accumulated_gradients() -> Program:
    def step(layers: Tree, xs: Tree, ys: Tree) -> Tree:
        gradient = jax.grad(nn.mlp_loss)
        grads = [lax.psum(gradient(layers, xs[i], ys[i]), "replica") for i in range(len(xs))]
        return jax.tree.map(lambda p, *g: p - 0.5 * sum(g[1:], g[0]), layers, *grads)

    layers, data = [(spec(2048, 2048), spec(2048))] * 6, spec(4, 512, 2048)
    return Program(step, [layers, data, data], inputs=Inputs("small"), replicas=4)


Sizes = dict[Callable[..., Program], dict[str, int]]

#: Enough rows to fill an H100, and few enough for the host device. Rows keep their length.
PROFILE: Sizes = {
    bias_gelu: {"rows": 1056},
    stencil_20: {"length": 2200000},
    transpose_add: {"rows": 512},
    softmax: {"rows": 1056},
    residual_rmsnorm: {"rows": 1056},
    layernorm_grad: {"rows": 4096},
    cross_entropy_grad: {"rows": 264},
    batchnorm_relu: {"batch": 8},
    rope_kv_update: {"batch": 256, "length": 4},
    adamw_gpt2: {"width": 96, "vocab": 5003},
    clipped_adamw_resnet50: {"base": 16},
    lamb_resnet50: {"base": 16},
}
FULL_ONLY = [sgd_128, rmsprop_48, concat_1000, gpt2_train_step, lstm_scan, accumulated_gradients]
SIZES: dict[str, Sizes] = {
    "full": {build: {} for build in [*PROFILE, *FULL_ONLY]},
    "profile": PROFILE,
    "deep": {gpt2_train_step: {"layers": 120}},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets NAME.hlo for each workload")
    parser.add_argument("--size", choices=SIZES, default="full")
    args = parser.parse_args()
    programs = {build.__name__: build(**size) for build, size in SIZES[args.size].items()}
    write_programs(programs, args.folder)


if __name__ == "__main__":
    main()
