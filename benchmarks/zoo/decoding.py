"""One step of decoding with Llama 8B, which updates its cache of keys and values in place."""

from dataclasses import replace
from functools import partial

from inputs import Inputs
from jax import lax
from lowering import Program
from networks import BF16, I32, Tree, half, spec

from . import Models
from .llama import LLAMA_8B, TINY, Llama, logits


def run_unrolled(model: Llama, blocks: Tree, x: Tree, caches: Tree, position: Tree) -> Tree:
    def remember(cache: Tree, new: Tree) -> Tree:
        axis = 2 if model.heads_first else 1
        pairs = zip(cache, new, strict=True)
        return [lax.dynamic_update_slice_in_dim(old, one, position, axis) for old, one in pairs]

    updated = []
    for block, cache in zip(blocks, caches, strict=True):
        x, cache = model.layer(x, block, position[None], partial(remember, cache))
        updated.append(cache)
    return x, updated


def run_scanned(model: Llama, blocks: Tree, x: Tree, caches: Tree, position: Tree) -> Tree:
    def layer(state: Tree, block: Tree) -> Tree:
        x, i, caches = state
        updated: list[Tree] = []

        def remember(new: Tree) -> Tree:
            at = (i, 0, 0, position, 0) if model.heads_first else (i, 0, position, 0, 0)
            for old, one in zip(caches, new, strict=True):
                updated.append(lax.dynamic_update_slice(old, one[None], at))
            return [cache[i] for cache in updated]

        x, _ = model.layer(x, block, position[None], remember)
        return (x, i + 1, tuple(updated)), None

    (x, _, caches), _ = lax.scan(layer, (x, 0, caches), blocks)
    return x, caches


def llama_decode(
    full: bool, batch: int, int8: bool = False, scanned: bool = False, heads_first: bool = False
) -> Program:
    model, context = (LLAMA_8B, 8192 if batch == 1 else 2048) if full else (TINY, 40)
    model = replace(model, heads_first=heads_first)

    def step(p: Tree, caches: Tree, tokens: Tree, position: Tree) -> Tree:
        run = run_scanned if scanned else run_unrolled
        x, caches = run(model, p["blocks"], p["tok"][tokens], caches, position)
        return logits(x[:, 0], p).argmax(-1), caches

    middle = (model.kv_heads, context) if heads_first else (context, model.kv_heads)
    one = batch, *middle, model.head_size
    caches = (half(model.layers, *one),) * 2 if scanned else [(half(*one),) * 2] * model.layers
    params, tokens = model.params(BF16, scanned, int8), spec(batch, 1, dtype=I32)
    inputs = Inputs("small", min(context, model.vocab))
    return Program(step, [params, caches, tokens, spec(dtype=I32)], (1,), inputs)


MODELS: Models = {
    "llama_decode_b1": partial(llama_decode, batch=1),
    "llama_decode_b1_heads": partial(llama_decode, batch=1, heads_first=True),
    "llama_decode_b1_int8": partial(llama_decode, batch=1, int8=True),
    "llama_decode_b1_scan": partial(llama_decode, batch=1, scanned=True),
    "llama_decode_b32": partial(llama_decode, batch=32),
    "llama_decode_b32_heads": partial(llama_decode, batch=32, heads_first=True),
    "llama_decode_b32_int8": partial(llama_decode, batch=32, int8=True),
    "llama_decode_b32_int8_heads": partial(llama_decode, batch=32, int8=True, heads_first=True),
    "llama_decode_b32_scan": partial(llama_decode, batch=32, scanned=True),
}
