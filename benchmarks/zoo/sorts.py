"""Programs whose time goes into a long sort."""

import jax
import jax.numpy as jnp
from inputs import Inputs
from lowering import Program
from networks import I32, SEED, Tree, spec

from . import Models


def sort_16m(full: bool) -> Program:
    return Program(jnp.sort, [spec(1 << 24 if full else 9001)])


def argsort_16m(full: bool) -> Program:
    keys = spec(1 << 24 if full else 9001, dtype=I32)
    return Program(jnp.argsort, [keys], inputs=Inputs(int_bound=1 << 30))


def top_p_sampling(full: bool) -> Program:
    batch, vocab = (32, 128256) if full else (3, 5003)

    def sample(logits: Tree, seed: Tree) -> Tree:
        ordered = -jnp.sort(-logits)
        inside = jnp.cumsum(jax.nn.softmax(ordered), -1) < 0.9
        last = jnp.minimum(inside.sum(-1, keepdims=True), vocab - 1)
        kept = jnp.where(logits < jnp.take_along_axis(ordered, last, -1), -jnp.inf, logits)
        return jax.random.categorical(jax.random.wrap_key_data(seed), kept)

    return Program(sample, [spec(batch, vocab), SEED], inputs=Inputs(int_bound=1000))


MODELS: Models = {build.__name__: build for build in (argsort_16m, sort_16m, top_p_sampling)}
