"""The callbacks and the kernels that a run calls in Python."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy

from . import _core
from ._arrays import Flavor, Tensor, Words, from_core, to_words
from ._options import Kernel
from .ir import Operation


class Step:
    """One execution of an op, as a callback sees it afterwards.

    It may be kept: its tensors stay as they were. On a mesh of several chips, each has a leading axis with an entry for
    each chip. NumPy arrays are read-only, and PyTorch tensors are copies.
    """

    number: int
    """How many ops started before this one in the run."""
    op: Operation
    """The op."""

    def __init__(
        self,
        number: int,
        op: Operation,
        operands: list[_core.OnMesh | None],
        results: list[_core.OnMesh | None],
        flavor: Flavor,
    ) -> None:
        self.number = number
        self.op = op
        self._operands = operands
        self._results = results
        self._flavor: Flavor = flavor

    @cached_property
    def operands(self) -> tuple[Tensor, ...]:
        """Its operands, after any update in place. One that is no tensor, or was deallocated, is `None`."""
        return self._tensors(self._operands)

    @cached_property
    def results(self) -> tuple[Tensor, ...]:
        """Its results. One that is no tensor is `None`."""
        return self._tensors(self._results)

    def _tensors(self, held: list[_core.OnMesh | None]) -> tuple[Tensor, ...]:
        return tuple(None if tensor is None else from_core(tensor.array(), self._flavor) for tensor in held)

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self.op.name}>"


@dataclass
class Host:
    """What the native module calls during one run."""

    flavor: Flavor
    kernel_of: Callable[[Operation], Kernel]
    callback: Callable[[Step], object] | None = None

    def after(
        self, number: int, op: Operation, operands: list[_core.OnMesh | None], results: list[_core.OnMesh | None]
    ) -> None:
        assert self.callback is not None
        self.callback(Step(number, op, operands, results, self.flavor))

    def compute(self, op: Operation, arrays: list[_core.Array | None]) -> tuple[list[Words], list[Words]]:
        """The results of `op`, and the new values of the operands that it updates, which are the writable ones."""
        operands = [None if array is None else from_core(array, self.flavor) for array in arrays]
        results = self.kernel_of(op)(op, *operands)
        if not isinstance(results, tuple | list):
            results = [] if results is None else [results]
        updated = []
        for array, operand in zip(arrays, operands, strict=True):
            if array is not None and numpy.asarray(array).flags.writeable:
                updated.append(to_words(operand, f"an operand of '{op.name}'"))
        return [to_words(result, f"a result of the kernel for '{op.name}'") for result in results], updated
