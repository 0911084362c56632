# RUN: %pytest %s
"""Primitives and types that users define with jax.experimental.hijax."""

import dataclasses
import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental import hijax
from support import assert_same, normal

import hlogpu

X, Y = normal(3, 4), normal(3, 4, seed=1)
Primitive = getattr(hijax, "HiPrim", None) or hijax.VJPHiPrimitive


class Cube(Primitive):
    def __init__(self, aval):
        self.in_avals, self.out_aval, self.params = (aval,), aval, {"aval": aval}
        super().__init__()

    def expand(self, x):
        return x**3

    def batch(self, axis, args, dims):
        return type(self)(jax.typeof(args[0]))(*args), dims[0]


class ReverseCube(Cube):
    """Its slope is not that of its expansion, and it has no forward mode."""

    def vjp_fwd(self, nonzeros, x):
        return self(x), x

    def vjp_bwd_retval(self, x, cotangent):
        return (cotangent * jnp.sin(x),)


class ForwardCube(Cube):
    def jvp(self, primals, tangents):
        return self(*primals), tangents[0] * jnp.cos(primals[0])


def through(kind):
    return lambda x: jnp.tanh(kind(jax.typeof(x))(x * 2))


@dataclasses.dataclass(frozen=True)
class Scaled:
    values: jax.Array
    scale: jax.Array


@dataclasses.dataclass(frozen=True)
class ScaledType(hijax.HiType):
    shape: tuple[int, ...]

    def lo_ty(self):
        return [hijax.ShapedArray(self.shape, np.int8), hijax.ShapedArray((), np.float32)]

    def lower_val(self, scaled):
        return [scaled.values, scaled.scale]

    def raise_val(self, values, scale):
        return Scaled(values, scale)


hijax.register_hitype(Scaled, lambda scaled: ScaledType(scaled.values.shape))


class Quantize(Primitive):
    def __init__(self, aval):
        self.in_avals, self.out_aval, self.params = (aval,), ScaledType(aval.shape), {"aval": aval}
        super().__init__()

    def expand(self, x):
        scale = jnp.abs(x).max() / 127
        return Scaled(jnp.round(x / scale).astype(np.int8), scale)


class Dequantize(Primitive):
    def __init__(self, aval):
        self.in_avals, self.params = (aval,), {"aval": aval}
        self.out_aval = hijax.ShapedArray(aval.shape, np.float32)
        super().__init__()

    def expand(self, scaled):
        return scaled.values * scaled.scale


def quantize(x):
    return Quantize(jax.typeof(x))(x)


def dequantize(scaled):
    return Dequantize(jax.typeof(scaled))(scaled)


def in_and_out(jit):
    f = jit(lambda x, scaled: (-x, quantize(dequantize(scaled) + x), scaled))
    negated, *scaled = f(Y, quantize(X))
    return negated, [dequantize(each) for each in scaled]


def closed_over(jit):
    scaled = quantize(X)
    return jit(lambda x: x + dequantize(scaled))(Y)


def in_scan(jit):
    step = jit(lambda carry, row: (carry + through(Cube)(row), None))
    return jax.lax.scan(step, Y[0], X)[0]


USES = {
    "call": lambda jit: jit(through(Cube))(X),
    "nested": lambda jit: jit(lambda x: jit(through(Cube))(x) + 1)(X),
    "scan": in_scan,
    "vmap": lambda jit: jax.vmap(jit(through(Cube)), 1)(X),
    "grad": lambda jit: jax.grad(lambda x: jit(through(ReverseCube))(x).sum())(X / 4),
    "jvp": lambda jit: jax.jvp(jit(through(ForwardCube)), (X / 4,), (Y,)),
    "type": in_and_out,
    "closed_over_type": closed_over,
}


@pytest.mark.parametrize("name", USES)
def test_like_jax(name, compiled):
    assert_same(USES[name](hlogpu.jit), USES[name](jax.jit))
    assert compiled


def test_executables():
    want = jax.jit(through(Cube))(X)
    assert_same(hlogpu.jit(through(Cube)).executable(X)(X), [want])
    assert_same(hlogpu.compile(jax.jit(through(Cube)).trace(X))(X), want)
    assert_same(hlogpu.compile(jax.jit(through(Cube)).lower(X))(X), want)
    for stage in (jax.jit(quantize).trace(X), jax.jit(dequantize).trace(quantize(X))):
        with pytest.raises(hlogpu.CompileError, match="an executable has only arrays"):
            hlogpu.compile(stage)


def test_donation():
    @functools.partial(hlogpu.jit, donate_argnums=1)
    def add(x, scaled):
        return x.sum(), quantize(dequantize(scaled) + x)

    executable = add.executable(Y, quantize(X))
    assert repr(executable.parameters) == "(f32[3,4], s8[3,4], f32[])"
    assert executable._native.holders == [None, 1, 2]
