"""Convolutional networks, and blocks of them."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import networks as nn
from inputs import Inputs
from jax import lax
from lowering import Program
from networks import BF16, F32, I32, Tree, half, spec, with_bias

from . import Models
from .training import training


def conv_bn(x: Tree, layer: Tree, stride: int = 1, groups: int = 1) -> Tree:
    weights, scale, bias = layer
    y = nn.conv(x, weights, stride, groups).astype(F32)
    mean = y.mean((0, 1, 2))
    variance = jnp.maximum((y * y).mean((0, 1, 2)) - mean * mean, 0)
    return ((y - mean) * (lax.rsqrt(variance + 1e-5) * scale) + bias).astype(x.dtype)


def resnet50_train(full: bool) -> Program:
    params = nn.resnet_params(64) if full else nn.resnet_params(4, depths=(2, 1))
    batch, side = (128, 224) if full else (2, 32)

    def bottleneck(x: Tree, block: Tree, stride: int) -> Tree:
        y = jax.nn.relu(conv_bn(x, block[0]))
        y = conv_bn(jax.nn.relu(conv_bn(y, block[1], stride)), block[2])
        return jax.nn.relu(y + (conv_bn(x, block[3], stride) if len(block) == 4 else x))

    def loss(p: Tree, images: Tree, labels: Tree) -> Tree:
        stem, stages, head = p
        x = jax.nn.relu(conv_bn(images, stem, 2))
        x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
        for stage, blocks in enumerate(stages):
            for i, block in enumerate(blocks):
                x = bottleneck(x, block, stride=2 if stage > 0 and i == 0 else 1)
        return nn.token_loss(nn.linear(x.mean((1, 2)), head), labels)

    return training(loss, params, half(batch, side, side, 3), spec(batch, dtype=I32), classes=1000)


def unet_block(full: bool) -> Program:
    """Two residual blocks of a latent diffusion model, and an upsampling, forward only."""
    batch, side, c, groups = (8, 64, 320, 32) if full else (2, 8, 16, 4)

    def group_norm(x: Tree, scale: Tree, bias: Tree) -> Tree:
        y = x.astype(F32).reshape(batch, -1, groups, c // groups)
        y -= y.mean((1, 3), keepdims=True)
        y *= lax.rsqrt((y * y).mean((1, 3), keepdims=True) + 1e-5)
        return (y.reshape(x.shape) * scale + bias).astype(x.dtype)

    def run(blocks: Tree, up: Tree, x: Tree, time: Tree) -> Tree:
        for block in blocks:
            h = nn.biased_conv(jax.nn.silu(group_norm(x, *block["n1"])), block["c1"])
            h += nn.linear(jax.nn.silu(time), block["time"])[:, None, None]
            x += nn.biased_conv(jax.nn.silu(group_norm(h, *block["n2"])), block["c2"])
        return nn.biased_conv(x.repeat(2, 1).repeat(2, 2), up)

    window, norm, time = (with_bias(*shape, c, dtype=BF16) for shape in ((3, 3, c), (), (4 * c,)))
    block = {"n1": norm, "c1": window, "time": time, "n2": norm, "c2": window}
    arguments = [[block] * 2, window, half(batch, side, side, c), half(batch, 4 * c)]
    return Program(run, arguments, inputs=Inputs("small"))


def with_gradients(block: Callable[[Tree, Tree], Tree], params: Tree, x: Tree) -> Program:
    def run(p: Tree, x: Tree, dy: Tree) -> Tree:
        y, pull_back = jax.vjp(block, p, x)
        return y, pull_back(dy)

    return Program(run, [params, x, x])


def convnext_block(full: bool) -> Program:
    batch, side, c = (128, 56, 96) if full else (2, 9, 8)

    def block(p: Tree, x: Tree) -> Tree:
        h = nn.norm(nn.conv(x, p["depthwise"], groups=c), *p["norm"])
        return x + p["gamma"] * nn.linear(jax.nn.gelu(nn.linear(h, p["up"])), p["down"])

    params = {
        "depthwise": half(7, 7, 1, c),
        "norm": with_bias(c, dtype=BF16),
        "up": with_bias(c, 4 * c, dtype=BF16),
        "down": with_bias(4 * c, c, dtype=BF16),
        "gamma": half(c),
    }
    return with_gradients(block, params, half(batch, side, side, c))


def mobilenet_block(full: bool) -> Program:
    batch, side, c = (128, 56, 24) if full else (2, 9, 4)

    def block(p: Tree, x: Tree) -> Tree:
        h = jax.nn.relu6(conv_bn(jax.nn.relu6(conv_bn(x, p[0])), p[1], groups=6 * c))
        return x + conv_bn(h, p[2])

    shapes = (1, c, 6 * c), (3, 1, 6 * c), (1, 6 * c, c)
    params = [nn.conv_bn_params(*shape, BF16) for shape in shapes]
    return with_gradients(block, params, half(batch, side, side, c))


MODELS: Models = {
    build.__name__: build for build in (convnext_block, mobilenet_block, resnet50_train, unet_block)
}
