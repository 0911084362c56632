"""The layers, models and optimisers that the benchmark programs share, in JAX."""

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

#: An array or its type, or a nest of those.
Tree = Any

F32, BF16, I32 = jnp.float32, jnp.bfloat16, jnp.int32
#: The data of a random key.
SEED = jax.ShapeDtypeStruct((2,), jnp.uint32)


def spec(*shape: int, dtype: object = F32) -> Tree:
    return jax.ShapeDtypeStruct(shape, dtype)


def half(*shape: int) -> Tree:
    return spec(*shape, dtype=BF16)


def with_bias(*shape: int, dtype: object = F32) -> Tree:
    """Returns the types of a layer's weights and its bias."""
    return spec(*shape, dtype=dtype), spec(shape[-1], dtype=dtype)


def gpt_params(layers: int, width: int, vocab: int, context: int) -> Tree:
    ln = spec(width), spec(width)
    block = {
        "ln1": ln,
        "qkv": with_bias(width, 3 * width),
        "proj": with_bias(width, width),
        "ln2": ln,
        "up": with_bias(width, 4 * width),
        "down": with_bias(4 * width, width),
    }
    tables = {"tok": spec(vocab, width), "pos": spec(context, width)}
    return tables | {"ln": ln, "blocks": [block] * layers}


def conv_bn_params(k: int, cin: int, cout: int, dtype: object = F32) -> Tree:
    return *with_bias(k, k, cin, cout, dtype=dtype), spec(cout, dtype=dtype)


def resnet_params(base: int, depths: Sequence[int] = (3, 4, 6, 3)) -> Tree:
    """Returns the stem, the blocks of each stage, and the head. The default is ResNet-50."""
    stages, cin = [], base
    for stage, depth in enumerate(depths):
        mid, blocks = base << stage, []
        for block in range(depth):
            shapes = [(1, cin, mid), (3, mid, mid), (1, mid, 4 * mid)]
            shortcut = [(1, cin, 4 * mid)] if block == 0 else []
            blocks.append([conv_bn_params(*shape) for shape in shapes + shortcut])
            cin = 4 * mid
        stages.append(blocks)
    return conv_bn_params(7, 3, base), stages, with_bias(cin, 1000)


def map3(function: Callable[..., Tree], *trees: Tree) -> Tree:
    """Maps a function with three results over `trees`, and returns three trees."""
    outer, inner = jax.tree.structure(trees[0]), jax.tree.structure((0, 0, 0))
    return jax.tree.transpose(outer, inner, jax.tree.map(function, *trees))


def adam_direction(g: Tree, m: Tree, v: Tree, step: Tree) -> Tree:
    m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
    return (m / (1 - 0.9**step)) / (jnp.sqrt(v / (1 - 0.999**step)) + 1e-8), m, v


def adamw(p: Tree, m: Tree, v: Tree, g: Tree, lr: Tree, step: Tree) -> Tree:
    def one(p: Tree, m: Tree, v: Tree, g: Tree) -> Tree:
        u, m, v = adam_direction(g, m, v, step)
        return p - lr * (u + 0.01 * p), m, v

    return map3(one, p, m, v, g)


def clipped_adamw(p: Tree, m: Tree, v: Tree, g: Tree, lr: Tree, step: Tree) -> Tree:
    scale = jnp.minimum(1.0, lax.rsqrt(sum(jnp.sum(x * x) for x in g)))
    return adamw(p, m, v, [x * scale for x in g], lr, step)


def lamb(p: Tree, m: Tree, v: Tree, g: Tree, lr: Tree, step: Tree) -> Tree:
    def one(p: Tree, m: Tree, v: Tree, g: Tree) -> Tree:
        u, m, v = adam_direction(g, m, v, step)
        u += 0.01 * p
        return p - lr * jnp.sqrt(jnp.sum(p * p) / jnp.sum(u * u)) * u, m, v

    return map3(one, p, m, v, g)


def norm(x: Tree, scale: Tree, bias: Tree) -> Tree:
    y = x.astype(F32)
    y = y - y.mean(-1, keepdims=True)
    return (y * lax.rsqrt((y * y).mean(-1, keepdims=True) + 1e-5) * scale + bias).astype(x.dtype)


def rms_norm(x: Tree, scale: Tree, epsilon: float = 1e-5) -> Tree:
    y = x.astype(F32)
    return (y * lax.rsqrt((y * y).mean(-1, keepdims=True) + epsilon)).astype(x.dtype) * scale


def rotate(x: Tree, angle: Tree) -> Tree:
    a, b = jnp.split(x.astype(F32), 2, -1)
    cos, sin = jnp.cos(angle), jnp.sin(angle)
    return jnp.concatenate([a * cos - b * sin, b * cos + a * sin], -1).astype(x.dtype)


def token_loss(logits: Tree, labels: Tree) -> Tree:
    logp = jax.nn.log_softmax(logits.astype(F32))
    return -jnp.take_along_axis(logp, labels[..., None], -1).mean()


def linear(x: Tree, layer: Tree) -> Tree:
    return x @ layer[0] + layer[1]


def conv(x: Tree, weights: Tree, stride: int = 1, groups: int = 1, padding: str = "SAME") -> Tree:
    """Convolves in two or three dimensions, with the channels last."""
    space = "DHW"[5 - x.ndim :]
    return lax.conv_general_dilated(
        x,
        weights,
        [stride] * len(space),
        padding,
        feature_group_count=groups,
        dimension_numbers=(f"N{space}C", f"{space}IO", f"N{space}C"),
    )


def biased_conv(x: Tree, layer: Tree) -> Tree:
    return conv(x, layer[0]) + layer[1]


def dropout(key: Tree, x: Tree) -> Tree:
    return jnp.where(jax.random.bernoulli(key, 0.9, x.shape), x / 0.9, 0).astype(x.dtype)


def gpt_loss(params: Tree, tokens: Tree, labels: Tree, heads: int) -> Tree:
    batch, length = tokens.shape
    x = params["tok"][tokens] + params["pos"][:length]
    for b in params["blocks"]:
        qkv = jnp.split(linear(norm(x, *b["ln1"]), b["qkv"]), 3, -1)
        q, k, v = (t.reshape(batch, length, heads, -1) for t in qkv)
        scores = jnp.einsum("bqhd,bkhd->bhqk", q, k).astype(F32) / q.shape[-1] ** 0.5
        masked = jnp.where(jnp.tri(length, dtype=bool), scores, -1e9)
        weights = jax.nn.softmax(masked).astype(x.dtype)
        x += linear(jnp.einsum("bhqk,bkhd->bqhd", weights, v).reshape(x.shape), b["proj"])
        x += linear(jax.nn.gelu(linear(norm(x, *b["ln2"]), b["up"])), b["down"])
    return token_loss(norm(x, *params["ln"]) @ params["tok"].T, labels)


def mlp_loss(layers: Tree, x: Tree, y: Tree) -> Tree:
    for layer in layers[:-1]:
        x = jnp.tanh(linear(x, layer))
    return ((linear(x, layers[-1]) - y) ** 2).mean()


def lstm(layer: Tree, xs: Tree, h: Tree, c: Tree) -> Tree:
    def cell(state: Tree, x: Tree) -> Tree:
        i, f, g, o = jnp.split(linear(jnp.concatenate([x, state[0]], -1), layer), 4, -1)
        c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
        h = jax.nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    return lax.scan(cell, (h, c), xs)
