"""Loading, running and transforming a program."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Flavor, Given, Inputs, Path, Tensor, from_core, richest
from ._host import Host, Step
from ._options import Kernel, Options, Settings
from ._report import Report
from .errors import _warn
from .ir import Operation

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Port:
    """One tensor that a program takes or returns."""

    name: str
    """`arg0` or `result0`, and so on."""
    label: str | None
    """What the model calls it, if the program says so."""
    shape: tuple[int, ...]
    """Its shape on one chip."""
    dtype: str
    """The name of its element type in NumPy and PyTorch. Block floats travel as `bfloat16`."""
    is_updated: bool
    """Whether it is an argument that the program updates in place, such as a KV cache."""


def port_from(fields: dict[str, Any]) -> Port:
    return Port(fields["name"], fields["label"], tuple(fields["shape"]), fields["dtype"], fields["is_updated"])


def load(path: Path, **options: Unpack[Options]) -> Program:
    """Opens whatever `ttnn run` does: text, bytecode, a `.ttnn` flatbuffer, a tt-xla export folder or a log.

    Args:
        path: The file or the folder.
        graph: Which of several graphs to take, counted from 1.
        entry: The function to run. By default, the one public function that no op refers to.
        stage: `"ttir"` or `"ttnn"`, the dump to take from a folder or a log. By default, the latest.
        revision: `2025` takes five ops as they were early that year.
        allow_unknown: Whether unknown ops and dialects are kept, as by default, or are errors.
        system: The machine, by a name such as `"n150"` or as a `.ttsys` file. By default, the program's own.
        mesh: The rows and columns of the mesh, for a program that declares none.
        seed: The seed of made-up inputs and of random ops.
        arithmetic: `"ideal"`, or `"card"` to multiply and add as a card's matmuls do.
        tensor_folder: Lets `ttnn.dump_tensor` and `ttnn.load_tensor` run, on the files in this folder.
        threads: Threads to compute on. By default, one for each core. Results do not depend on it.
        kernels: By an op's name, a function `kernel(op, *operands)` that stands in for its kernel on each chip.
        tensors: `"numpy"`, `"ml_dtypes"` or `"torch"`, the tensors that come back. By default, like the inputs.
    """
    native = _core.Program.load(path, Settings.of(options))
    _warn(native.warnings)
    return Program(native, options)


def parse(source: str | bytes, name: str = "<string>", **options: Unpack[Options]) -> Program:
    """As `load`, for text or for the contents of a file. Errors call it `name`."""
    native = _core.Program.parse(source.encode() if isinstance(source, str) else source, name, Settings.of(options))
    _warn(native.warnings)
    return Program(native, options)


class Program:
    """A verified module, which never changes, and the state of its runs. `load` and `parse` make one.

    The first run plans it, and later ones use that plan. Threads may share a program: its runs take turns.
    """

    def __init__(self, native: _core.Program, options: Options) -> None:
        self._native = native
        self._settings = Settings.of(options)
        self._options = options.copy()
        self._options["kernels"] = self._settings.kernels
        self._lock = threading.RLock()
        self._session: _core.Session | None = None
        self._kept_flavor: Flavor = "numpy"
        self._latest_flavor: Flavor = "numpy"

    @property
    def module(self) -> Operation:
        """Its outermost op."""
        return self._native.module

    @property
    def notes(self) -> list[str]:
        """How it was read, such as that it was upgraded from an older tt-mlir."""
        return self._native.notes

    @property
    def arguments(self) -> tuple[Port, ...]:
        """The tensors that it takes."""
        return self._ports[0]

    @property
    def results(self) -> tuple[Port, ...]:
        """The tensors that it returns."""
        return self._ports[1]

    def dry_run(self, *, system: Path | None = None, mesh: tuple[int, int] | None = None) -> Report:
        """Accounts memory and traffic with no data, on the program's machine or on another.

        If the program would not fit or a card would refuse it, the exception has the report as `report`.
        """
        options = self._options.copy()
        if system is not None:
            options["system"] = system
        if mesh is not None:
            options["mesh"] = mesh
        rendered, failure = self._native.dry_run(Settings.of(options))
        if failure is not None:
            failure.report = Report(*rendered)
            raise failure
        return Report(*rendered)

    def run(
        self,
        *arguments: Tensor,
        inputs: Inputs | None = None,
        seed_rest: bool = False,
        callback: Callable[[Step], object] | None = None,
        stop_at_nan: bool = False,
        allow_infinity: bool = False,
    ) -> tuple[Tensor, ...]:
        """Runs it, and gives its results. If nothing is given and nothing is kept, all inputs are made up.

        What is given is read in place and never written, and counts for this call only. An argument that the program
        updates, such as a KV cache, stays with its new value until a call gives it again.

        Args:
            arguments: In order, the tensors that are neither in `inputs` nor kept.
            inputs: Tensors by name: a mapping such as a `state_dict()`, a file or a folder, or a list of those.
            seed_rest: Whether the arguments that are still missing are made up.
            callback: Called after each op with its `Step`. An exception from it ends the run.
            stop_at_nan: Whether the first op that gives a NaN or an infinity raises `NotFiniteError`.
            allow_infinity: With `stop_at_nan`, lets infinities pass.
        """
        given = Given.of(arguments, inputs, seed_rest)
        with self._lock:
            flavor = self._settings.tensors or richest([given.flavor, self._kept_flavor])
            host = Host(flavor, self._kernel_of, callback)
            results, warnings = self._planned().run(given, host, stop_at_nan, allow_infinity)
            self._latest_flavor = flavor
        _warn(warnings)
        return tuple(from_core(result, flavor) for result in results)

    def keep(self, inputs: Inputs) -> None:
        """Copies these inputs onto the mesh for all later runs, which then neither read nor prepare them again."""
        given = Given.of((), inputs, seed_rest=False)
        with self._lock:
            warnings = self._planned().keep(given)
            self._kept_flavor = richest([self._kept_flavor, given.flavor])
            self._latest_flavor = richest([self._latest_flavor, given.flavor])
        _warn(warnings)

    def updated(self) -> dict[str, Tensor]:
        """A copy of each argument that the program updates in place, by its label if that is its own, else its name."""
        with self._lock:
            arrays = self._planned().updated()
            flavor = self._settings.tensors or self._latest_flavor
        labels = Counter(port.label for port in self.arguments)
        tensors = {}
        for index, array in arrays:
            port = self.arguments[index]
            tensors[port.label if port.label and labels[port.label] == 1 else port.name] = from_core(array, flavor)
        return tensors

    def report(self) -> Report:
        """The report of the latest run, even if it failed. Before the first, what a dry run predicts for it."""
        with self._lock:
            return Report(*self._planned().report())

    def reset(self) -> None:
        """Forgets the plan and all that is kept, so that the next run is like the first."""
        with self._lock:
            self._session = None
            self._kept_flavor = "numpy"
            self._latest_flavor = "numpy"

    def run_passes(self, pipeline: str) -> Program:
        """A new program with the same options: what passes such as `"inline, canonicalize, cse"` make of this one."""
        return Program(self._native.run_passes(pipeline), self._options)

    def to_text(self, *, generic: bool = False, locations: bool = False) -> str:
        """Its MLIR, perhaps in the generic form or with each `loc(...)`. `str` gives the plain form."""
        return self._native.to_text(generic, locations)

    def to_bytecode(self) -> bytes:
        """Its MLIR bytecode."""
        return self._native.to_bytecode()

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Program {self._native.name}>"

    @cached_property
    def _ports(self) -> list[tuple[Port, ...]]:
        sides = self._native.ports(self._settings)
        return [tuple(map(port_from, side)) for side in sides]

    def _planned(self) -> _core.Session:
        if self._session is None:
            self._session = _core.Session(self._native, self._settings)
        return self._session

    def _kernel_of(self, op: Operation) -> Kernel:
        return self._settings.kernels[op.name]
