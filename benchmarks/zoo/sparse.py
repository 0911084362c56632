"""Programs of gathers, scatters and ragged products."""

import jax
import jax.numpy as jnp
from inputs import Inputs
from jax import lax
from lowering import Program
from networks import BF16, F32, I32, Tree, half, spec

from . import Models


def moe_layer(full: bool) -> Program:
    """A mixture of experts, with its tokens sorted by expert."""
    tokens, d, hidden, experts, top = (8192, 2048, 1408, 64, 6) if full else (24, 16, 24, 4, 2)

    def run(x: Tree, router: Tree, gate: Tree, up: Tree, down: Tree) -> Tree:
        weights, chosen = lax.top_k(jax.nn.softmax((x @ router).astype(F32)), top)
        order = jnp.argsort(chosen.ravel())
        sizes = jnp.bincount(chosen.ravel(), length=experts)
        rows = x[order // top]
        h = jax.nn.silu(lax.ragged_dot(rows, gate, sizes)) * lax.ragged_dot(rows, up, sizes)
        out = lax.ragged_dot(h, down, sizes)[jnp.argsort(order)].reshape(tokens, top, d)
        return (out * weights[..., None].astype(BF16)).sum(1)

    up, down = half(experts, d, hidden), half(experts, hidden, d)
    return Program(run, [half(tokens, d), half(d, experts), up, up, down])


def dlrm_embedding(full: bool) -> Program:
    """Pooled look-ups in embedding tables, and a sparse SGD update of each in place."""
    count, rows, d, batch, bag = (8, 4_000_000, 128, 16384, 20) if full else (2, 50, 8, 6, 3)

    def loss(pooled: Tree, targets: Tree) -> Tree:
        return ((jnp.einsum("btd,bsd->bts", pooled, pooled).mean((1, 2)) - targets) ** 2).mean()

    def step(tables: Tree, ids: Tree, targets: Tree) -> Tree:
        pairs = list(zip(tables, ids, strict=True))
        g = jax.grad(loss)(jnp.stack([table[i].sum(1) for table, i in pairs], 1), targets)
        return [table.at[i].add(-0.01 * g[:, n, None]) for n, (table, i) in enumerate(pairs)]

    arguments = [[spec(rows, d)] * count, [spec(batch, bag, dtype=I32)] * count, spec(batch)]
    return Program(step, arguments, (0,), Inputs(int_bound=rows))


def gnn_segment_sum(full: bool) -> Program:
    """Three rounds of degree-normalised message passing over unsorted edges."""
    nodes, edges, d = (169_343, 2_332_486, 128) if full else (30, 200, 8)

    def run(x: Tree, weights: Tree, senders: Tree, receivers: Tree) -> Tree:
        degree = jax.ops.segment_sum(jnp.ones(edges), receivers, nodes)[:, None] + 1
        for w in weights:
            x = jax.nn.relu(jax.ops.segment_sum((x @ w)[senders], receivers, nodes) / degree)
        return x

    ends = spec(edges, dtype=I32)
    arguments = [spec(nodes, d), [spec(d, d)] * 3, ends, ends]
    return Program(run, arguments, inputs=Inputs(int_bound=nodes))


def particle_deposit(full: bool) -> Program:
    """A weighted histogram."""
    count, cells = (1 << 24, 1 << 18) if full else (300, 40)
    return Program(
        lambda i, weights: jnp.zeros(cells).at[i].add(weights),
        [spec(count, dtype=I32), spec(count)],
        inputs=Inputs(int_bound=cells),
    )


MODELS: Models = {
    build.__name__: build
    for build in (dlrm_embedding, gnn_segment_sum, moe_layer, particle_deposit)
}
