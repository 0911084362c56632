"""Turns JAX functions into the HLO text that JAX hands to XLA:GPU. Needs no GPU."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jax
from inputs import Inputs
from networks import Tree


@dataclass(frozen=True)
class Program:
    function: Callable[..., Tree]
    arguments: Sequence[Tree]
    donated: Sequence[int] = ()
    inputs: Inputs = Inputs()
    replicas: int = 1
    #: Whose lowering rules JAX follows.
    platform: str = "cuda"


def lower_function(function: Callable[..., Tree], program: Program) -> str:
    jitted = jax.jit(function, donate_argnums=program.donated, keep_unused=True)
    lowered = jitted.trace(*program.arguments).lower(lowering_platforms=(program.platform,))
    text: str = lowered.as_text("hlo")
    return text


def lower(program: Program) -> str:
    if program.replicas == 1:
        return lower_function(program.function, program)
    mesh, whole = jax.make_mesh((program.replicas,), ("replica",)), jax.sharding.PartitionSpec()
    step = jax.shard_map(
        program.function, mesh=mesh, in_specs=whole, out_specs=whole, check_vma=False
    )
    # Keep the per-replica body, and drop the entry computation that only shards its arguments.
    body = lower_function(step, program).split("\nENTRY ")[0].split("\n", 1)[1]
    # JAX writes channel 1 on every collective, and XLA needs them distinct.
    channels = itertools.count(1)
    body = re.sub(r"channel_id=\d+", lambda _: f"channel_id={next(channels)}", body)
    helpers, entry = body.rstrip().rsplit("\n\n", 1)
    return f"HloModule jit_step, replica_count={program.replicas}\n{helpers}\n\nENTRY {entry}\n"


def write_programs(programs: Mapping[str, Program], folder: Path) -> None:
    """Writes NAME.hlo for each program. JAX must not have used a device yet."""
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", max(p.replicas for p in programs.values()))
    folder.mkdir(parents=True, exist_ok=True)
    for name, program in programs.items():
        (folder / f"{name}.hlo").write_text(f"{program.inputs.to_comment()}\n{lower(program)}")
