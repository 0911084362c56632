"""Whole programs in plain JAX. The module of each group lists its own in `MODELS`."""

from collections.abc import Callable

from lowering import Program

#: By name, a function that builds a program at its full size, or else small enough for a CPU.
Models = dict[str, Callable[[bool], Program]]
