"""The exceptions. Tell them apart by their class: their words may change from release to release."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._report import Report


class Error(Exception):
    """The base of this package's exceptions. `str` gives what the `ttnn` command would print."""

    message: str = ""
    """The first sentence alone, without the place, the quoted line and the notes."""
    file: str | None = None
    """The file that it is about."""
    line: int | None = None
    """The line in that file, counted from 1."""
    column: int | None = None
    """The column in that line, counted from 1."""
    figures: dict[str, float]
    """The numbers that the message mentions. Each is an attribute too."""
    report: Report | None = None
    """For a dry run, its report up to the op that failed."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self.figures = {}


class InvalidError(Error, ValueError):
    """The program cannot be read or makes no sense, or neither does an option."""


class UnsupportedError(Error):
    """The program is valid, but needs an op, an attribute or a type that is not implemented."""


class RefusedError(Error):
    """A card would refuse an op."""


class OutOfMemoryError(Error):
    """A chip's DRAM or L1 is full. Sizes are in bytes, and are `None` where they do not apply."""

    requested_bytes: int | None = None
    """The size of the tensor that found no room."""
    banks: int | None = None
    """How many banks it was to be spread over."""
    bytes_per_bank: int | None = None
    """What it needed in each."""
    largest_free_block: int | None = None
    """The most that a bank had free in one piece."""
    allocated_bytes: int | None = None
    """What was taken of each bank."""
    bank_size: int | None = None
    """The usable size of a bank."""


class OutOfHostMemoryError(Error, MemoryError):
    """This machine has too little memory for the run."""

    requested_bytes: int | None = None
    """What was asked for."""


class UseAfterFreeError(Error):
    """An op uses a tensor that was deallocated."""

    operand: int | None = None
    """The index of that operand."""


class OutOfRangeError(Error, IndexError):
    """An index in the data is outside its tensor."""


class InputError(Error, ValueError):
    """An input is missing or damaged, or does not fit its argument."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class NotFiniteError(Error, ArithmeticError):
    """An op gave a NaN or an infinity, and the run was to stop at one."""

    step: int | None = None
    """How many ops started before that one."""


class MismatchError(Error, AssertionError):
    """A tensor is not close to its expected values. A figure is `None` where it does not apply or is not finite."""

    relative_error: float | None = None
    """For floats, the relative L2 error."""
    correlation: float | None = None
    """For floats, Pearson's correlation."""
    worst_row_error: float | None = None
    """For floats, the largest relative L2 error of a row."""
    mismatches: int | None = None
    """For integers, how many are wrong."""
    worst_at: tuple[int, ...] | None = None
    """The index of the largest difference, or of the first wrong integer."""


class ProgramWarning(UserWarning):
    """Something that does not stop the work, such as an unused input, or an op that a card would refuse."""


_BY_KIND: dict[str, type[Error]] = {
    "Invalid": InvalidError,
    "Unsupported": UnsupportedError,
    "Refused": RefusedError,
    "OutOfMemory": OutOfMemoryError,
    "OutOfHostMemory": OutOfHostMemoryError,
    "UseAfterFree": UseAfterFreeError,
    "OutOfRange": OutOfRangeError,
    "Input": InputError,
    "Io": FileError,
    "NotFinite": NotFiniteError,
    "Mismatch": MismatchError,
}


def _describe(
    kind: str,
    text: str,
    *,
    message: str | None = None,
    position: tuple[str, int, int] | None = None,
    figures: Iterable[tuple[str, float]] = (),
    is_not_found: bool = False,
) -> Error:
    """The exception for an error of the runtime, whose `ErrorKind` is called `kind`."""
    error = MissingFileError(text) if is_not_found else _BY_KIND.get(kind, Error)(text)
    error.message = message or text
    if position is not None:
        error.file = position[0]
        error.line = position[1] or None
        error.column = position[2] or None
    for name, value in figures:
        error.figures[name] = int(value) if float(value).is_integer() else value
        setattr(error, name, error.figures[name])
    return error


def _warn(texts: Iterable[str]) -> None:
    """Warns at the line that called the caller."""
    for text in texts:
        warnings.warn(text, ProgramWarning, stacklevel=3)
