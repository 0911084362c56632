"""The stand-in for `jax.jit`. JAX is imported only once it is used."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, Unpack, cast, overload

from ._compiler import CompileOptions, check_options
from ._executable import Executable

if TYPE_CHECKING:
    from jax.stages import Lowered, Traced

P = ParamSpec("P")
R = TypeVar("R", covariant=True)


class JitOptions(CompileOptions, total=False):
    """Adds the keyword arguments that mean what they do for `jax.jit`."""

    static_argnums: int | Sequence[int] | None
    static_argnames: str | Iterable[str] | None
    donate_argnums: int | Sequence[int] | None
    donate_argnames: str | Iterable[str] | None
    in_shardings: Any
    out_shardings: Any
    keep_unused: bool
    inline: bool


#: The options that tracing the function needs. The others concern XLA's side of the call.
TRACING_OPTIONS = ("static_argnums", "static_argnames", "donate_argnums", "donate_argnames")


class Jitted(Protocol[P, R]):
    """What `jit` returns: a function from `jax.jit`, with one more method."""

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...

    def executable(self, *args: Any, **kwargs: Any) -> Executable:
        """Returns what a call with such arguments runs, without running it."""

    def trace(self, *args: Any, **kwargs: Any) -> Traced: ...
    def lower(self, *args: Any, **kwargs: Any) -> Lowered: ...
    def eval_shape(self, *args: Any, **kwargs: Any) -> Any: ...
    def clear_cache(self) -> None: ...


@overload
def jit(fun: Callable[P, R], /, **options: Unpack[JitOptions]) -> Jitted[P, R]: ...
@overload
def jit(**options: Unpack[JitOptions]) -> Callable[[Callable[P, R]], Jitted[P, R]]: ...
def jit(fun: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Stands in for `jax.jit`, as a function or as a decorator with or without options.

    HloGpu compiles `fun` once for each signature, and JAX runs the result as one foreign call.
    """
    # JAX gets some options twice, which an iterator would not survive.
    options = {k: tuple(v) if isinstance(v, Iterator) else v for k, v in options.items()}
    jax_names = JitOptions.__annotations__.keys() - CompileOptions.__annotations__.keys()
    ours = cast(CompileOptions, {k: v for k, v in options.items() if k not in jax_names})
    check_options(ours, "jit")
    if fun is None:
        return functools.partial(jit, **options)
    try:
        import jax
    except ImportError as error:
        raise ImportError(f"hlogpu.jit needs JAX: {error}") from error
    from . import _internals, _primitive, _transformations  # noqa: F401 (registers the rules)

    theirs = {k: v for k, v in options.items() if k in jax_names}
    tracing = {k: theirs[k] for k in TRACING_OPTIONS if k in theirs}
    traceable: Any = jax.jit(fun, inline=_internals.INLINE_WHEN_TRACED, **tracing)
    settings = _primitive.Settings(getattr(fun, "__name__", "function"), tuple(ours.items()))

    @functools.wraps(fun, updated=())
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if jax.config.values["jax_disable_jit"]:
            return fun(*args, **kwargs)
        # Within `jax.jit` each dynamic argument is a tracer, and no static one is.
        leaves = jax.tree.leaves((args, kwargs))
        tracers = [leaf for leaf in leaves if isinstance(leaf, jax.core.Tracer)]
        infos = jax.tree.leaves(traceable.trace(*args, **kwargs).args_info)
        if len(tracers) != len(infos):
            # JAX wants the plain function, as `debug_nans` does to find the op at fault.
            return fun(*args, **kwargs)
        donated = [tracer for tracer, info in zip(tracers, infos, strict=True) if info.donated]
        return _primitive.stage(lambda: traceable(*args, **kwargs), settings, tracers, donated)

    # JAX's own function object takes repeated calls without running any Python.
    jitted: Any = jax.jit(wrapper, **theirs)
    jitted.executable = lambda *args, **kwargs: _primitive.find_executable(
        jitted.trace(*args, **kwargs).jaxpr, settings
    )

    def clear_cache() -> None:
        traceable.clear_cache()
        type(jitted).clear_cache(jitted)

    jitted.clear_cache = clear_cache
    return jitted
