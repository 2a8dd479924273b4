"""The options of `load`, `parse` and `compare`."""

from __future__ import annotations

import operator
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict

from ._arrays import FLAVORS, Flavor, Path
from .errors import _describe

Kernel: TypeAlias = Callable[..., Any]
"""`kernel(op, *operands)`, which gives a tensor, a tuple or a list of them, or `None` for an op without results."""

MOST_THREADS = 1024
MOST_64_BITS = 2**64 - 1


class Options(TypedDict, total=False):
    """`load` explains each."""

    graph: int | None
    entry: str | None
    stage: Literal["ttir", "ttnn"] | None
    revision: Literal[2025] | None
    allow_unknown: bool
    system: Path | None
    mesh: tuple[int, int] | None
    seed: int
    arithmetic: Literal["ideal", "card"]
    tensor_folder: Path | None
    threads: int | None
    kernels: Mapping[str, Kernel]
    tensors: Flavor | None


@dataclass(frozen=True)
class Settings:
    """All options, checked. The native module reads these attributes."""

    graph: int | None
    entry: str | None
    stage: str | None
    revision: int | None
    allow_unknown: bool
    system: str | None
    mesh: tuple[int, int] | None
    seed: int
    arithmetic: str
    tensor_folder: Path | None
    threads: int | None
    kernels: dict[str, Kernel]
    tensors: Flavor | None

    @classmethod
    def of(cls, options: Options) -> Settings:
        for name in options:
            if name not in Options.__annotations__:
                raise TypeError(f"there is no option '{name}'; the options are {', '.join(Options.__annotations__)}")
        kernels = dict(options.get("kernels", {}))
        for name, kernel in kernels.items():
            if not callable(kernel):
                raise TypeError(f"the kernel for '{name}' cannot be called")
        system = options.get("system")
        settings = cls(
            graph=options.get("graph"),
            entry=options.get("entry"),
            stage=options.get("stage"),
            revision=options.get("revision"),
            allow_unknown=options.get("allow_unknown", True),
            system=None if system is None else os.fspath(system),
            mesh=options.get("mesh"),
            seed=options.get("seed", 0),
            arithmetic=options.get("arithmetic", "ideal"),
            tensor_folder=options.get("tensor_folder"),
            threads=options.get("threads"),
            kernels=kernels,
            tensors=options.get("tensors"),
        )
        settings.check()
        return settings

    def check(self) -> None:
        check_choice("stage", self.stage, [None, "ttir", "ttnn"])
        check_choice("revision", self.revision, [None, 2025])
        check_choice("arithmetic", self.arithmetic, ["ideal", "card"])
        check_choice("tensors", self.tensors, [None, *FLAVORS])
        check_number("seed", self.seed, 0, MOST_64_BITS)
        if self.graph is not None:
            check_number("graph", self.graph, 1, MOST_64_BITS)
        if self.threads is not None:
            check_number("threads", self.threads, 1, MOST_THREADS)
        if self.mesh is not None:
            if not isinstance(self.mesh, tuple | list) or len(self.mesh) != 2:
                raise _describe("Invalid", f"mesh is rows and columns, such as (2, 4), but it is {self.mesh!r}")
            for side in self.mesh:
                check_number("a side of the mesh", side, 1, MOST_64_BITS)

    @property
    def kernel_names(self) -> list[str]:
        return list(self.kernels)


def check_choice(name: str, value: object, choices: list[object]) -> None:
    if value not in choices:
        raise _describe("Invalid", f"{name} is one of {', '.join(map(repr, choices))}, but it is {value!r}")


def check_number(name: str, value: int, least: int, most: int) -> None:
    if not least <= operator.index(value) <= most:
        raise _describe("Invalid", f"{name} is a number from {least} to {most}, but it is {value}")
