"""Makes a training step of a loss."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from inputs import Inputs
from lowering import Program
from networks import BF16, Tree, map3, spec


def training(loss: Callable[..., Tree], params: Tree, *data: Tree, classes: int) -> Program:
    """AdamW with no bias correction, on f32 weights and moments. The loss computes in bf16."""

    def step(p: Tree, m: Tree, v: Tree, lr: Tree, *data: Tree) -> Tree:
        def mixed_loss(p: Tree) -> Tree:
            return loss(jax.tree.map(lambda x: x.astype(BF16), p), *data)

        def update(p: Tree, m: Tree, v: Tree, g: Tree) -> Tree:
            m, v = 0.9 * m + 0.1 * g, 0.95 * jnp.abs(v) + 0.05 * g * g
            return p - lr * (m / (jnp.sqrt(v) + 1e-8) + 0.01 * p), m, v

        value, g = jax.value_and_grad(mixed_loss)(p)
        return *map3(update, p, m, v, g), value

    arguments = [params, params, params, spec(), *data]
    return Program(step, arguments, (0, 1, 2), Inputs("small", classes))
