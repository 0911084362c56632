"""Llama: grouped-query attention, rotary positions, SwiGLU and RMSNorm."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import networks as nn
from networks import F32, Tree, spec


def project(x: Tree, weights: Tree) -> Tree:
    """Multiplies by a matrix, or by one of 8-bit integers with a scale for each column."""
    if isinstance(weights, tuple):
        return x @ weights[0].astype(x.dtype) * weights[1]
    return x @ weights


def rope(x: Tree, positions: Tree) -> Tree:
    half = x.shape[-1] // 2
    return nn.rotate(x, positions[:, None, None] * 500000.0 ** (-jnp.arange(half) / half))


@dataclass(frozen=True)
class Llama:
    layers: int
    width: int
    heads: int
    kv_heads: int
    hidden: int
    vocab: int
    #: Whether each query head gets its own copy of the keys and values, as in many ports.
    repeats_keys: bool = False
    #: Whether keys and values have their heads before their positions.
    heads_first: bool = False

    @property
    def head_size(self) -> int:
        return self.width // self.heads

    def params(self, dtype: object, stacked: bool, int8: bool = False) -> Tree:
        """With `stacked`, the layers are a leading dimension of each array, for a scan."""

        def matrix(rows: int, columns: int) -> Tree:
            if int8:
                return spec(rows, columns, dtype=jnp.int8), spec(columns, dtype=dtype)
            return spec(rows, columns, dtype=dtype)

        def stack(one: Tree) -> Tree:
            return spec(self.layers, *one.shape, dtype=one.dtype)

        d, kv, scale = self.width, self.head_size * self.kv_heads, spec(self.width, dtype=dtype)
        block = {
            "n1": scale,
            "q": matrix(d, d),
            "k": matrix(d, kv),
            "v": matrix(d, kv),
            "o": matrix(d, d),
            "n2": scale,
            "gate": matrix(d, self.hidden),
            "up": matrix(d, self.hidden),
            "down": matrix(self.hidden, d),
        }
        return {
            "tok": spec(self.vocab, d, dtype=dtype),
            "blocks": jax.tree.map(stack, block) if stacked else [block] * self.layers,
            "norm": scale,
            "head": matrix(d, self.vocab),
        }

    def attend(self, q: Tree, k: Tree, v: Tree, positions: Tree) -> Tree:
        """`q` has a dimension for the key heads, and one for the queries that share each."""
        heads, layout = "hg", "bhkd" if self.heads_first else "bkhd"
        if self.repeats_keys:
            k, v = (x.repeat(q.shape[3], layout.index("h")) for x in (k, v))
            heads, q = "h", q.reshape(*q.shape[:2], -1, self.head_size)
        scores = jnp.einsum(f"bq{heads}d,{layout}->b{heads}qk", q, k, preferred_element_type=F32)
        scores *= self.head_size**-0.5
        visible = jnp.arange(scores.shape[-1]) <= positions[:, None]
        weights = jax.nn.softmax(jnp.where(visible, scores, -1e30)).astype(q.dtype)
        return jnp.einsum(f"b{heads}qk,{layout}->bq{heads}d", weights, v)

    def layer(
        self,
        x: Tree,
        block: Tree,
        positions: Tree,
        remember: Callable[[Tree], Tree] = lambda new: new,
    ) -> Tree:
        """Returns the output, and the keys and values that `remember` makes of the new ones."""
        h, rows = nn.rms_norm(x, block["n1"]), x.shape[:2]
        q, k, v = (project(h, block[name]).reshape(*rows, -1, self.head_size) for name in "qkv")
        q = rope(q, positions).reshape(*rows, self.kv_heads, -1, self.head_size)
        k = rope(k, positions)
        k, v = remember((k.swapaxes(1, 2), v.swapaxes(1, 2)) if self.heads_first else (k, v))
        x += project(self.attend(q, k, v, positions).reshape(x.shape), block["o"])
        h = nn.rms_norm(x, block["n2"])
        h = jax.nn.silu(project(h, block["gate"])) * project(h, block["up"])
        return x + project(h, block["down"]), (k, v)


def logits(x: Tree, params: Tree) -> Tree:
    return project(nn.rms_norm(x, params["norm"]), params["head"])


TINY = Llama(layers=2, width=64, heads=4, kv_heads=2, hidden=96, vocab=101)
LLAMA_1B = Llama(layers=16, width=2048, heads=32, kv_heads=8, hidden=8192, vocab=128256)
LLAMA_8B = Llama(layers=32, width=4096, heads=32, kv_heads=8, hidden=14336, vocab=128256)
