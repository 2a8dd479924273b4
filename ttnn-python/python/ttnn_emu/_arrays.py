"""Between the caller's tensors and the NumPy arrays that the native module reads and gives."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy
from numpy.typing import NDArray

from . import _core

Tensor: TypeAlias = Any
"""A NumPy array or a PyTorch tensor. As an input, also whatever `numpy.asarray` takes."""
Path: TypeAlias = "str | os.PathLike[str]"
Source: TypeAlias = "Path | Mapping[str, Tensor]"
Inputs: TypeAlias = "Source | Sequence[Source]"
Flavor: TypeAlias = Literal["numpy", "ml_dtypes", "torch"]

FLAVORS: tuple[Flavor, ...] = ("numpy", "ml_dtypes", "torch")
"""Among inputs of several flavors, the latest here decides what comes back."""


class Words(NamedTuple):
    """An array whose elements have the bits of the type that is called `dtype`."""

    array: NDArray[Any]
    dtype: str


def is_torch(value: object) -> bool:
    # Whoever holds a tensor has imported PyTorch, and nobody else should have to wait for that.
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def to_words(value: Tensor, what: str) -> Words:
    """`value` without a copy, if it is on the CPU and in this machine's byte order. An error calls it `what`."""
    if is_torch(value):
        torch = sys.modules["torch"]
        dtype = str(value.dtype).removeprefix("torch.")
        check_dtype(dtype, what)
        if value.dtype == torch.bfloat16:
            value = value.detach().resolve_neg().view(torch.int16)
        return Words(value.numpy(force=True), dtype)
    array = numpy.asarray(value)
    check_dtype(array.dtype.name, what)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return Words(array, array.dtype.name)


def check_dtype(dtype: str, what: str) -> None:
    if dtype not in _core.DTYPES:
        raise TypeError(f"{what} has elements of type {dtype}, but needs one of {', '.join(_core.DTYPES)}")


def from_core(source: _core.Array, flavor: Flavor) -> Tensor:
    """`source` in that flavor. It is copied only to widen bf16, or since PyTorch has no read-only tensors."""
    array = numpy.asarray(source)
    is_bfloat16 = source.dtype == "bfloat16"
    if flavor == "torch":
        torch = importlib.import_module("torch")
        array = array if array.flags.writeable else array.copy()
        if is_bfloat16:
            return torch.from_numpy(array.view(numpy.int16)).view(torch.bfloat16)
        return torch.from_numpy(array)
    if not is_bfloat16:
        return array
    if flavor == "ml_dtypes":
        return array.view(importlib.import_module("ml_dtypes").bfloat16)
    bits = array.astype(numpy.uint32)
    bits <<= numpy.uint32(16)
    bits.flags.writeable = array.flags.writeable
    return bits.view(numpy.float32)


def richest(flavors: Iterable[Flavor]) -> Flavor:
    return max(flavors, key=FLAVORS.index, default="numpy")


@dataclass
class Given:
    """The inputs of one call, as the native module reads them."""

    paths: list[str]
    mappings: list[list[tuple[str, Words]]]
    positional: list[Words]
    seed_rest: bool
    flavor: Flavor = "numpy"

    @classmethod
    def of(cls, arguments: Sequence[Tensor], inputs: Inputs | None, seed_rest: bool) -> Given:
        given = cls([], [], [], seed_rest)
        for index, argument in enumerate(arguments):
            given.positional.append(given.take(argument, f"the argument at position {index}"))
        for source in sources_of(inputs):
            if isinstance(source, Mapping):
                given.mappings.append([given.take_named(name, value) for name, value in source.items()])
            elif isinstance(source, str | os.PathLike):
                given.paths.append(os.fspath(source))
            else:
                kind = type(source).__name__
                raise TypeError(f"inputs are paths or mappings from names to tensors, but one is of type {kind}")
        return given

    def take_named(self, name: object, value: Tensor) -> tuple[str, Words]:
        if not isinstance(name, str):
            raise TypeError(f"the name of an input is a string such as 'arg0', but one is {name!r}")
        return name, self.take(value, f"the input `{name}`")

    def take(self, value: Tensor, what: str) -> Words:
        words = to_words(value, what)
        if is_torch(value):
            self.flavor = "torch"
        elif words.dtype == "bfloat16":
            self.flavor = richest([self.flavor, "ml_dtypes"])
        return words


def sources_of(inputs: Inputs | None) -> Sequence[object]:
    if inputs is None:
        return []
    return inputs if isinstance(inputs, list | tuple) else [inputs]
