"""Transformers on whole sequences: training steps, and Llama's prefill."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import jax
import jax.numpy as jnp
import networks as nn
from inputs import Inputs
from jax import lax
from lowering import Program
from networks import BF16, F32, I32, SEED, Tree, half, spec, with_bias

from . import Models
from .llama import LLAMA_1B, LLAMA_8B, TINY, logits
from .training import training


def llama_train(full: bool, scanned: bool, repeats_keys: bool = False) -> Program:
    """All of the 1B model with recomputation in a scan, or four layers of the 8B unrolled."""
    model, batch = (LLAMA_1B, 2) if scanned else (replace(LLAMA_8B, layers=4), 1)
    model, batch, length = (model, batch, 4096) if full else (TINY, 2, 16)
    model = replace(model, repeats_keys=repeats_keys)

    def layer(x: Tree, block: Tree) -> Tree:
        return model.layer(x, block, jnp.arange(length))[0], None

    def loss(p: Tree, tokens: Tree, labels: Tree) -> Tree:
        x = p["tok"][tokens]
        if scanned:
            x, _ = lax.scan(jax.checkpoint(layer, prevent_cse=False), x, p["blocks"])
        else:
            for block in p["blocks"]:
                x, _ = layer(x, block)
        return nn.token_loss(logits(x, p), labels)

    tokens = spec(batch, length, dtype=I32)
    return training(loss, model.params(F32, scanned), tokens, tokens, classes=model.vocab)


def llama_prefill(full: bool, repeats_keys: bool = False) -> Program:
    model, length = (LLAMA_8B, 8192) if full else (TINY, 24)
    model = replace(model, repeats_keys=repeats_keys)

    def layer(x: Tree, block: Tree) -> Tree:
        return model.layer(x, block, jnp.arange(length))

    def run(p: Tree, tokens: Tree) -> Tree:
        x, caches = lax.scan(layer, p["tok"][tokens], p["blocks"])
        return logits(x[:, -1], p), caches

    arguments = [model.params(BF16, stacked=True), spec(1, length, dtype=I32)]
    return Program(run, arguments, inputs=Inputs("small", model.vocab))


def encoder_params(layers: int, d: int) -> Tree:
    block = dict.fromkeys("qkvo", with_bias(d, d)) | dict.fromkeys(("n1", "n2"), with_bias(d))
    return [block | {"up": with_bias(d, 4 * d), "down": with_bias(4 * d, d)}] * layers


def self_attention(
    x: Tree, block: Tree, heads: int, mask: Tree = None, drop: Callable[[Tree], Tree] = lambda x: x
) -> Tree:
    q, k, v = (nn.linear(x, block[name]).reshape(*x.shape[:2], heads, -1) for name in "qkv")
    scores = jnp.einsum("bqhd,bkhd->bhqk", q * q.shape[-1] ** -0.5, k).astype(F32)
    if mask is not None:
        scores = jnp.where(mask[:, None, None, :], scores, -1e9)
    mixed = jnp.einsum("bhqk,bkhd->bqhd", drop(jax.nn.softmax(scores).astype(x.dtype)), v)
    return nn.linear(mixed.reshape(x.shape), block["o"])


def feed_forward(x: Tree, block: Tree) -> Tree:
    return nn.linear(jax.nn.gelu(nn.linear(x, block["up"]), approximate=False), block["down"])


def bert_train(full: bool) -> Program:
    layers, d, heads, vocab = (12, 768, 12, 30522) if full else (2, 32, 2, 101)
    batch, length = (32, 512) if full else (2, 16)

    def loss(p: Tree, tokens: Tree, labels: Tree, lengths: Tree, seed: Tree) -> Tree:
        keys = iter(jax.random.split(jax.random.wrap_key_data(seed), 1 + 3 * layers))
        mask = jnp.arange(length) <= lengths[:, None]
        x = nn.dropout(next(keys), nn.norm(p["tok"][tokens] + p["pos"], *p["norm"]))
        for block in p["blocks"]:
            attended = self_attention(x, block, heads, mask, partial(nn.dropout, next(keys)))
            x = nn.norm(x + nn.dropout(next(keys), attended), *block["n1"])
            x = nn.norm(x + nn.dropout(next(keys), feed_forward(x, block)), *block["n2"])
        return nn.token_loss(x @ p["tok"].T, labels)

    params = {
        "tok": spec(vocab, d),
        "pos": spec(length, d),
        "norm": with_bias(d),
        "blocks": encoder_params(layers, d),
    }
    tokens = spec(batch, length, dtype=I32)
    return training(loss, params, tokens, tokens, spec(batch, dtype=I32), SEED, classes=vocab)


def vit_train(full: bool) -> Program:
    layers, d, heads = (12, 768, 12) if full else (2, 32, 2)
    batch, side, patch = (128, 224, 16) if full else (2, 16, 4)

    def loss(p: Tree, images: Tree, labels: Tree) -> Tree:
        x = nn.conv(images, p["patch"], patch, padding="VALID").reshape(batch, -1, d)
        x = jnp.concatenate([jnp.broadcast_to(p["cls"], (batch, 1, d)), x], 1) + p["pos"]
        for block in p["blocks"]:
            x += self_attention(nn.norm(x, *block["n1"]), block, heads)
            x += feed_forward(nn.norm(x, *block["n2"]), block)
        return nn.token_loss(nn.linear(nn.norm(x[:, 0], *p["norm"]), p["head"]), labels)

    params = {
        "patch": spec(patch, patch, 3, d),
        "cls": spec(d),
        "pos": spec((side // patch) ** 2 + 1, d),
        "blocks": encoder_params(layers, d),
        "norm": with_bias(d),
        "head": with_bias(d, 1000),
    }
    return training(loss, params, half(batch, side, side, 3), spec(batch, dtype=I32), classes=1000)


MODELS: Models = {
    "bert_train": bert_train,
    "llama_prefill": llama_prefill,
    "llama_prefill_repeat": partial(llama_prefill, repeats_keys=True),
    "llama_train_scan": partial(llama_train, scanned=True),
    "llama_train_scan_repeat": partial(llama_train, scanned=True, repeats_keys=True),
    "llama_train_unrolled": partial(llama_train, scanned=False),
    "vit_train": vit_train,
}
