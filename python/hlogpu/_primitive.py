"""The JAX primitive that calls a jaxpr through HloGpu.

XLA sees it as one foreign call. Each of JAX's transformations applies to the jaxpr inside and makes
new calls, so that HloGpu also compiles the gradient or the batched form of a function.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, cast

import jax
import jax.numpy as jnp
from jax._src import checkify
from jax._src.core import NamedAxisEffect, eqn_effects, positional_effects
from jax._src.interpreters.ad import backward_pass, linearize_jaxpr
from jax._src.interpreters.partial_eval import convert_constvars_jaxpr
from jax._src.state import discharge
from jax.extend import core
from jax.interpreters import ad, batching, mlir, xla
from jax.interpreters import partial_eval as pe

from . import _lowering, _native
from ._compiler import CompileOptions, compile_source, get_toolkit
from ._errors import CompileError, announce_host_device
from ._executable import Executable

#: A larger array that the function closes over becomes an operand, and stays out of the HLO text.
MAX_CONSTANT_BYTES = 2**14


@dataclasses.dataclass(frozen=True)
class Settings:
    name: str
    options: tuple[tuple[str, Any], ...]

    def derive(self, transformation: str) -> Settings:
        return Settings(f"{transformation}_{self.name}", self.options)

    def get_options(self) -> CompileOptions:
        return cast(CompileOptions, dict(self.options))


#: Its parameters are a closed `jaxpr`, the `settings`, and `aliases`: pairs of a result and the
#: operand that it overwrites.
call_p: Any = core.Primitive("hlogpu_call")
call_p.multiple_results = True
call_p.def_impl(functools.partial(xla.apply_primitive, call_p))
call_p.def_effectful_abstract_eval(
    lambda *_, jaxpr, **__: (jaxpr.out_avals, positional_effects(jaxpr))
)


def evaluate(jaxpr: Any, args: Sequence[Any]) -> list[Any]:
    return list(jax.core.eval_jaxpr(jaxpr.jaxpr, jaxpr.consts, *args))


def select(items: Sequence[Any], mask: Sequence[bool]) -> list[Any]:
    return [item for item, chosen in zip(items, mask, strict=True) if chosen]


def merge(mask: Sequence[bool], chosen: Sequence[Any], others: Sequence[Any]) -> list[Any]:
    """Returns `others`, with the next of `chosen` wherever `mask` holds."""
    rest = iter(chosen)
    return [next(rest) if is_chosen else x for is_chosen, x in zip(mask, others, strict=True)]


def is_ref(aval: Any) -> bool:
    return isinstance(aval, jax.ref.AbstractRef)


def prune(
    jaxpr: Any, aliases: Sequence[tuple[int, int]], wanted: Sequence[bool]
) -> tuple[dict[str, Any], list[bool]]:
    """Returns the parameters of a call for the `wanted` results, and which operands it needs."""
    body, used_consts, used = pe.dce_jaxpr_consts(jaxpr.jaxpr, wanted)
    results = {old: new for new, old in enumerate(select(range(len(wanted)), wanted))}
    operands = {old: new for new, old in enumerate(select(range(len(used)), used))}
    return {
        "jaxpr": core.ClosedJaxpr(body, select(jaxpr.consts, used_consts)),
        "aliases": tuple((results[r], operands[o]) for r, o in aliases if wanted[r] and used[o]),
    }, used


def stage(
    thunk: Callable[[], Any],
    settings: Settings,
    arguments: Sequence[Any] = (),
    donated: Sequence[Any] = (),
) -> Any:
    """Returns `thunk()`, computed by one call whose operands are the values that it closes over.

    The `arguments` among those come first. Results may overwrite the `donated` ones.
    """
    closed, shapes = jax.make_jaxpr(thunk, return_shape=True)()
    body, used, _ = pe.dce_jaxpr_consts(closed.jaxpr, [True] * len(closed.out_avals))
    values = dict(zip(body.constvars, select(closed.consts, used), strict=True))
    ranks = {id(argument): rank for rank, argument in enumerate(arguments)}
    invars = [
        var
        for var, value in values.items()
        if isinstance(value, jax.core.Tracer)
        or is_ref(var.aval)
        or getattr(value, "nbytes", 0) > MAX_CONSTANT_BYTES
    ]
    invars.sort(key=lambda var: ranks.get(id(values[var]), len(ranks)))
    operands = {var: values.pop(var) for var in invars}
    body = body.replace(
        constvars=list(values), invars=invars, debug_info=body.debug_info.with_unknown_names()
    )

    # XLA copies an array unless the jax.jit around the call pairs the same ones.
    donors = set(map(id, donated))
    aliases = _lowering.pair_donations(
        [(i, var.aval) for i, var in enumerate(invars) if id(operands[var]) in donors],
        closed.out_avals,
    )
    # An operand that is returned as it is need not pass through the call.
    passed = [operands.get(var) if isinstance(var, core.Var) else None for var in body.outvars]
    computed = [value is None for value in passed]
    jaxpr = core.ClosedJaxpr(body, list(values.values()))
    params, used = prune(jaxpr, list(aliases.items()), computed)
    results = []
    if any(computed) or params["jaxpr"].effects:
        results = call_p.bind(*select(list(operands.values()), used), settings=settings, **params)
    return jax.tree.unflatten(jax.tree.structure(shapes), merge(computed, results, passed))


# Compiling and calling


def uses_mesh_axis(jaxpr: Any) -> bool:
    """Returns whether a jaxpr has a collective outside any `shard_map` of its own."""
    # Some collectives have no effect to show for their axis.
    return any(isinstance(effect, NamedAxisEffect) for effect in jaxpr.effects) or any(
        "axis_name" in eqn.params or any(map(uses_mesh_axis, core.jaxprs_in_params(eqn.params)))
        for eqn in jaxpr.eqns
        if eqn.primitive.name != "shard_map"
    )


def compile_call(
    jaxpr: Any, settings: Settings, aliases: Sequence[tuple[int, int]], cubins: bool
) -> Executable:
    if uses_mesh_axis(jaxpr.jaxpr):
        raise CompileError(
            f"{settings.name}: error: the function uses an axis of the shard_map around it; move "
            "its collectives and axis_index outside. The gradient of a replicated argument is a "
            "psum too, unless lax.pcast makes it varying first"
        )
    source = _lowering.lower(jaxpr, settings.name, dict(aliases))
    return compile_source(source, settings.get_options(), cubins)


def find_executable(outer: Any, settings: Settings) -> Executable:
    """Compiles the call that `stage` has left in `outer`, with cubins if there is a toolkit."""
    if outer.effects:
        # As JAX does before it lowers a function with `Ref`s, which may be among its constants.
        opened = core.ClosedJaxpr(convert_constvars_jaxpr(outer.jaxpr), ())
        outer = discharge.discharge_state(opened)
    calls = [eqn.params for eqn in outer.eqns if eqn.primitive is call_p]
    # A function that only returns its arguments makes no call.
    empty = {"jaxpr": jax.make_jaxpr(tuple)(), "aliases": (), "settings": settings}
    cubins = _native.find_in_toolkit(get_toolkit(settings.get_options()), "bin/ptxas") is not None
    return compile_call(**(calls[0] if calls else empty), cubins=cubins)


def lower_call(is_gpu: bool, context: Any, *operands: Any, **params: Any) -> Any:
    if not is_gpu:
        announce_host_device()
    name, native = params["settings"].name, compile_call(**params, cubins=is_gpu)._native
    if native.num_devices > 1:
        raise CompileError(
            f"{name}: error: the function has a shard_map over {native.num_devices} devices, but "
            "a call runs on one; call hlogpu.jit within the shard_map, or use hlogpu.compile"
        )
    for target in native.custom_call_targets:
        raise CompileError(
            f"{name}: error: the function makes the custom call {target!r}, "
            "which only XLA can make; move that outside"
        )
    scratch = jax.core.ShapedArray((native.scratch_bytes,), jnp.uint8)
    aliases = {holder: result for result, holder in enumerate(native.holders) if holder is not None}
    rule: Any = jax.ffi.ffi_lowering(call_p.name, operand_output_aliases=aliases)
    context = context.replace(avals_out=[*context.avals_out, scratch])
    return list(rule(context, *operands, executable=native.serialize()))[:-1]


def register_target(platform: str, xla_platform: str) -> None:
    is_gpu = platform == "cuda"
    handler, type_id, type_info = _native.get_ffi_target(is_gpu)
    state: Any = {"type_id": type_id, "type_info": type_info}
    jax.ffi.register_ffi_type(f"{call_p.name}_{platform}", state, platform=xla_platform)
    stages = {"instantiate": handler, "execute": handler}
    jax.ffi.register_ffi_target(call_p.name, stages, platform=xla_platform)
    mlir.register_lowering(call_p, functools.partial(lower_call, is_gpu), platform=platform)


register_target("cpu", "cpu")
register_target("cuda", "CUDA")
# Within a function that HloGpu compiles, a call is its body.
_lowering.RULES[call_p] = mlir.lower_fun(lambda *args, jaxpr, **_: evaluate(jaxpr, args))


# Transformations


def differentiate(
    primals: Sequence[Any], tangents: Sequence[Any], *, jaxpr: Any, settings: Settings, **_: Any
) -> tuple[list[Any], list[Any]]:
    """Makes one call for the results and the residuals, and a linear one that can be transposed."""
    moves = [type(tangent) is not ad.Zero for tangent in tangents]
    if any(map(is_ref, select(jaxpr.in_avals, moves))):
        return differentiate_with_refs(primals, tangents, jaxpr, settings)
    forward, _count, nonzero, origins, linear = linearize_jaxpr(jaxpr, moves, is_vjp=False)
    results = stage(lambda: evaluate(forward, primals), settings.derive("forward"))

    # A residual is one of the function's own inputs, or else the next result after its own.
    count, inputs = len(jaxpr.out_avals), [*jaxpr.consts, *primals]
    saved = iter(results[count:])
    residuals = [next(saved) if origin is None else inputs[origin] for origin in origins]
    operands = [*residuals, *select(tangents, moves)]
    changes = stage(lambda: evaluate(linear, operands), settings.derive("linear"))
    zeros = [ad.Zero(aval.to_tangent_aval()) for aval in jaxpr.out_avals]
    return results[:count], merge(nonzero, changes, zeros)


def differentiate_with_refs(
    primals: Sequence[Any], tangents: Sequence[Any], jaxpr: Any, settings: Settings
) -> tuple[list[Any], list[Any]]:
    """Reads the `Ref`s that have tangents before the call, and writes them after it."""
    copied = [
        is_ref(aval) and type(tangent) is not ad.Zero
        for aval, tangent in zip(jaxpr.in_avals, tangents, strict=True)
    ]

    def function(*args: Any) -> list[Any]:
        refs = [jax.new_ref(value) for value in select(args, copied)]
        return [*evaluate(jaxpr, merge(copied, refs, args)), *map(jax.freeze, refs)]

    def read(args: Sequence[Any]) -> list[Any]:
        return merge(copied, [ref[...] for ref in select(args, copied)], args)

    def write(args: Sequence[Any], results: list[Any]) -> list[Any]:
        count = len(jaxpr.out_avals)
        for ref, value in zip(select(args, copied), results[count:], strict=True):
            ref[...] = ad.instantiate_zeros(value)
        return results[:count]

    values = read(primals)
    pure = jax.make_jaxpr(function)(*values)
    results, changes = differentiate(values, read(tangents), jaxpr=pure, settings=settings)
    return write(primals, results), write(tangents, changes)


def transpose(
    cotangents: Sequence[Any], *operands: Any, jaxpr: Any, settings: Settings, **_: Any
) -> list[Any]:
    results: list[Any] = stage(
        lambda: backward_pass(jaxpr.jaxpr, True, jaxpr.consts, operands, cotangents),
        settings.derive("transposed"),
    )
    return results


def batch(
    axis: Any, operands: Sequence[Any], dims: Sequence[int | None], **params: Any
) -> tuple[list[Any], list[int | None]]:
    jaxpr = params["jaxpr"]
    # A collective over the axis shows as an effect.
    if all(dim is None for dim in dims) and not jaxpr.effects:
        return call_p.bind(*operands, **params), [None] * len(jaxpr.out_avals)
    is_batched: list[bool] = []

    def function(*args: Any) -> tuple[list[Any], list[Any]]:
        results = evaluate(jaxpr, args)
        is_batched[:] = [getattr(result, "batch_dim", None) is not None for result in results]
        return select(results, is_batched), merge(is_batched, [None] * len(results), results)

    mapped = jax.vmap(function, tuple(dims), (0, None), axis_name=axis.name, axis_size=axis.size)
    batched, others = stage(lambda: mapped(*operands), params["settings"].derive("batched"))
    return merge(is_batched, batched, others), [0 if chosen else None for chosen in is_batched]


def drop_unused(wanted: list[bool], eqn: Any) -> tuple[list[bool], Any]:
    params, used = prune(eqn.params["jaxpr"], eqn.params["aliases"], wanted)
    if not any(wanted) and not params["jaxpr"].effects:
        return used, None
    return used, eqn.replace(
        invars=select(eqn.invars, used),
        outvars=select(eqn.outvars, wanted),
        params=eqn.params | params,
        effects=eqn_effects(params["jaxpr"], select(eqn.invars, used)),
    )


def make_pure(
    avals: Sequence[Any], _: Any, *operands: Any, jaxpr: Any, settings: Settings, **__: Any
) -> tuple[list[Any], list[Any]]:
    """Turns a function with `Ref`s into one that returns their last values."""
    pure, count = discharge.discharge_state(jaxpr), len(jaxpr.out_avals)
    results = stage(lambda: evaluate(pure, operands), settings, operands)
    return merge(list(map(is_ref, avals)), results[count:], [None] * len(avals)), results[:count]


def add_checks(
    error: Any, kinds: Any, *operands: Any, jaxpr: Any, settings: Settings, **_: Any
) -> Any:
    """Without a rule, `checkify` would pass over the function and report no error."""
    return stage(
        lambda: checkify.checkify_jaxpr(jaxpr, kinds, error, *operands), settings.derive("checked")
    )


discharge.register_discharge_rule(call_p)(make_pure)
ad.primitive_jvps[call_p] = differentiate
ad.primitive_transposes[call_p] = transpose
batching.fancy_primitive_batchers[call_p] = batch
pe.dce_rules[call_p] = drop_unused
checkify.error_checks[call_p] = add_checks
