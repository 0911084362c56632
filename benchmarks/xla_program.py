"""Hands HLO text to XLA. JAX has no public way to do that, so this follows JAX 0.10."""

from __future__ import annotations

import re
from typing import Any

import jax
import numpy as np
from jax._src.interpreters.mlir import ir, make_ir_context
from jax._src.lib import _jax, xla_client
from jaxlib import _hlo  # type: ignore[attr-defined]
from numpy.typing import NDArray


def parse(text: str) -> bytes:
    """Returns the module as a protocol buffer."""
    proto: bytes = _hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto()
    return proto


def convert(proto: bytes) -> Any:
    """Returns the module as StableHLO."""
    context = make_ir_context()
    module = ir.Module.parse(_jax.mlir.hlo_to_stablehlo(proto), context)
    text = str(module.operation.get_asm(enable_debug_info=True))
    # The conversion leaves ragged products in MHLO, and XLA takes them only in CHLO.
    return ir.Module.parse(re.sub(r'"mhlo\.ragged_dot".*', respell_in_chlo, text), context)


def respell_in_chlo(op: re.Match[str]) -> str:
    flat = re.sub(r"dot_dimension_numbers = (?:#mhlo\.dot)?<([^>]*)>", r"\1", op[0])
    return flat.replace("mhlo", "chlo")


def upload(array: NDArray[Any], devices: list[Any]) -> Any:
    """Returns an argument for `run`. For several devices, `array` has a leading axis of them."""
    if len(devices) == 1:
        return jax.device_put(array, devices[0], may_alias=False)
    each = jax.NamedSharding(jax.sharding.Mesh(np.array(devices), "replica"), jax.P())
    parts = [upload(part, [device]) for part, device in zip(array, devices, strict=True)]
    return jax.make_array_from_single_device_arrays(array.shape[1:], each, parts)


def run(executable: Any, arguments: list[Any]) -> Any:
    """Starts a loaded executable, and returns each result as a list of the devices' arrays."""
    return executable.execute_sharded(arguments).disassemble_into_single_device_arrays()


class XlaProgram:
    """A module as StableHLO, with its signature and its compile options."""

    def __init__(self, text: str, replicas: int | None = None) -> None:
        """The default for `replicas` is what the module states."""
        self.text = text
        stated = re.search(r"replica_count=(\d+)", text)
        self.replicas = replicas or (int(stated[1]) if stated else 1)
        proto = parse(text)
        self.module = convert(proto)
        self.parameters = _hlo.XlaComputation(proto).program_shape().parameter_shapes()
        self.options = xla_client.CompileOptions()
        self.options.num_replicas = self.replicas
        assignment = np.arange(self.replicas).reshape(-1, 1)
        self.options.device_assignment = xla_client.DeviceAssignment.create(assignment)

    def compile(self, devices: list[Any], load: bool) -> Any:
        client = devices[0].client
        method = client.compile_and_load if load else client.compile
        return method(self.module, xla_client.DeviceList(tuple(devices)), self.options)
