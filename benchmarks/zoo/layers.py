"""Single layers at common sizes, where a library or a special kernel decides the time."""

from functools import partial

import jax
import jax.numpy as jnp
import networks as nn
from inputs import Inputs
from jax import lax
from lowering import Program
from networks import BF16, F32, I32, Tree, half, spec, with_bias

from . import Models


def vae_conv(full: bool, side: int, c: int) -> Program:
    """One convolution of a diffusion model's image decoder, on one image."""
    side, c = (side, c) if full else (9, 8)
    return Program(nn.biased_conv, [half(1, side, side, c), with_bias(3, 3, c, c, dtype=BF16)])


def conv3d(full: bool) -> Program:
    side, c = (128, 32) if full else (5, 4)
    return Program(nn.conv, [half(2, side, side, side, c), half(3, 3, 3, c, c)])


def resnet_block_inference(full: bool) -> Program:
    def block(x: Tree, layers: Tree) -> Tree:
        h = x
        for layer in layers[:2]:
            h = jax.nn.relu(nn.biased_conv(h, layer))
        return jax.nn.relu(nn.biased_conv(h, layers[2]) + x)

    batch, side, c = (128, 56, 64) if full else (2, 7, 4)
    shapes = (1, 1, 4 * c, c), (3, 3, c, c), (1, 1, c, 4 * c)
    layers = [with_bias(*shape, dtype=BF16) for shape in shapes]
    return Program(block, [half(batch, side, side, 4 * c), layers])


def mlp_inference(full: bool) -> Program:
    rows, d = (32768, 768) if full else (9, 16)
    return Program(
        lambda x, up, down: nn.linear(jax.nn.gelu(nn.linear(x, up)), down),
        [half(rows, d), with_bias(d, 4 * d, dtype=BF16), with_bias(4 * d, d, dtype=BF16)],
    )


def narrow_matmul(full: bool, operands: object, result: Tree) -> Program:
    side = 8192 if full else 32
    return Program(
        lambda x, w: jnp.einsum("mk,nk->mn", x, w, preferred_element_type=result),
        [spec(side, side, dtype=operands)] * 2,
        inputs=Inputs(int_bound=100),
    )


def top_k(full: bool, k: int) -> Program:
    return Program(lambda x: lax.top_k(x, k), [spec(32, 128256) if full else spec(3, 5003)])


def causal_softmax(full: bool) -> Program:
    batch, n = (96, 1024) if full else (2, 17)

    def run(scores: Tree) -> Tree:
        masked = jnp.where(jnp.tri(n, dtype=bool), scores.astype(F32) * 0.125, -1e9)
        return jax.nn.softmax(masked).astype(BF16)

    return Program(run, [half(batch, n, n)])


def exact_gelu(full: bool) -> Program:
    x = half(16384, 3072) if full else half(5, 33)
    return Program(partial(jax.nn.gelu, approximate=False), [x])


def token_embedding_grad(full: bool) -> Program:
    tokens, vocab, d = (65536, 30522, 768) if full else (50, 11, 8)
    return Program(
        lambda i, g: jnp.zeros((vocab, d)).at[i].add(g),
        [spec(tokens, dtype=I32), spec(tokens, d)],
        inputs=Inputs(int_bound=vocab),
    )


MODELS: Models = {
    "causal_softmax": causal_softmax,
    "conv3d": conv3d,
    "exact_gelu": exact_gelu,
    "matmul_fp8": partial(narrow_matmul, operands=jnp.float8_e4m3fn, result=BF16),
    "matmul_int8": partial(narrow_matmul, operands=jnp.int8, result=I32),
    "mlp_inference": mlp_inference,
    "resnet_block_inference": resnet_block_inference,
    "token_embedding_grad": token_embedding_grad,
    "top_k_50": partial(top_k, k=50),
    "top_k_8": partial(top_k, k=8),
    "vae_conv_1024": partial(vae_conv, side=1024, c=128),
    "vae_conv_512": partial(vae_conv, side=512, c=256),
}
