from collections.abc import Sequence
from typing import Any, final

from typing_extensions import Self

from ._arrays import Given, Path, Words
from ._host import Host
from ._options import Settings
from .errors import Error

__all__ = [
    "DTYPES",
    "VERSION",
    "Array",
    "Attribute",
    "Block",
    "Location",
    "OnMesh",
    "Operation",
    "Program",
    "Region",
    "Session",
    "Type",
    "Value",
    "command",
    "compare",
    "judge",
    "replace_file",
]

VERSION: str
DTYPES: list[str]

def command(arguments: Sequence[str]) -> int: ...
def replace_file(path: Path, text: str) -> None: ...
def judge(actual: Words, expected: Words, tolerance: float | None, pcc: float | None) -> str: ...
def compare(
    reference: tuple[Program, Settings],
    program: tuple[Program, Settings],
    given: Given,
    host: Host,
    tolerance: float | None,
    pcc: float | None,
) -> tuple[tuple[str, str, str], list[str]]: ...

@final
class Array:
    @property
    def dtype(self) -> str: ...
    @property
    def __array_interface__(self) -> dict[str, Any]: ...

@final
class OnMesh:
    def array(self) -> Array: ...

@final
class Program:
    @staticmethod
    def load(path: Path, settings: Settings) -> Program: ...
    @staticmethod
    def parse(source: bytes, name: str, settings: Settings) -> Program: ...
    def run_passes(self, pipeline: str) -> Program: ...
    @property
    def name(self) -> str: ...
    @property
    def module(self) -> Operation: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def notes(self) -> list[str]: ...
    def holds(self, op: Operation) -> bool: ...
    def to_text(self, generic: bool, locations: bool) -> str: ...
    def to_bytecode(self) -> bytes: ...
    def ports(self, settings: Settings) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]: ...
    def dry_run(self, settings: Settings) -> tuple[tuple[str, str], Error | None]: ...

@final
class Session:
    def __new__(cls, program: Program, settings: Settings) -> Self: ...
    def keep(self, given: Given) -> list[str]: ...
    def run(
        self, given: Given, host: Host, stop_at_nan: bool, allow_infinity: bool
    ) -> tuple[list[Array], list[str]]: ...
    def updated(self) -> list[tuple[int, Array]]: ...
    def report(self) -> tuple[str, str]: ...

@final
class Operation:
    """An op. `str` gives its text, with all that is inside it."""

    @property
    def name(self) -> str:
        """Its name, such as `ttnn.add`."""
    @property
    def operands(self) -> list[Value]:
        """The values that it takes."""
    @property
    def results(self) -> list[Value]:
        """The values that it defines."""
    @property
    def attributes(self) -> dict[str, Attribute]:
        """Its properties and its other attributes, by name."""
    @property
    def regions(self) -> list[Region]:
        """The regions inside it."""
    @property
    def successors(self) -> list[Block]:
        """The blocks that it may branch to."""
    @property
    def parent(self) -> Operation | None:
        """The op around it, or `None` for the module."""
    @property
    def location(self) -> Location:
        """Its `loc(...)`, which in a compiler's dump points into the model."""
    @property
    def position(self) -> Location:
        """Its place in the text that was loaded, where errors point. Without one, its location."""
    def walk(self, name: str | None = None) -> list[Operation]:
        """This op and all inside it in the order of the text, or only those that have this name."""

@final
class Region:
    """A list of blocks inside an op."""

    @property
    def blocks(self) -> list[Block]:
        """Its blocks. The first is its entry."""

@final
class Block:
    """A list of ops, with arguments."""

    @property
    def arguments(self) -> list[Value]:
        """Its arguments."""
    @property
    def operations(self) -> list[Operation]:
        """The ops that are directly in it."""

@final
class Value:
    """A result of an op, or an argument of a block."""

    @property
    def type(self) -> Type:
        """Its type."""
    @property
    def defining_op(self) -> Operation | None:
        """The op whose result it is, or `None` for an argument."""
    @property
    def index(self) -> int:
        """Its number among the results of its op, or the arguments of its block."""
    @property
    def users(self) -> list[Operation]:
        """The ops that take it, once for each use, in no particular order."""
    @property
    def location(self) -> Location:
        """Its `loc(...)`."""

@final
class Attribute:
    """An attribute. `str` gives its text."""

    @property
    def value(self) -> Any:
        """It as a bool, int, float, str, list, dict, `Type` or read-only NumPy array. Any other is its text."""
    @property
    def type(self) -> Type | None:
        """Its type, if it has one."""

@final
class Type:
    """A type. `str` gives its text."""

    @property
    def shape(self) -> tuple[int | None, ...] | None:
        """The extents of a ranked tensor, memref or vector, with `None` for a dynamic one. `None` for other types."""
    @property
    def element_type(self) -> Type | None:
        """The type of the elements of a tensor, memref or vector. `None` for other types."""
    @property
    def encoding(self) -> Attribute | None:
        """The encoding of a tensor, such as its `#ttnn.ttnn_layout`, if it has one."""

@final
class Location:
    """Where an op or a value comes from. `str` gives its text."""

    @property
    def file(self) -> str | None:
        """The first file that it mentions, if any."""
    @property
    def line(self) -> int | None:
        """The line in that file, counted from 1."""
    @property
    def column(self) -> int | None:
        """The column in that line, counted from 1."""
    @property
    def name(self) -> str | None:
        """The first name that it mentions, such as that of a layer, if any."""
