"""Holding a tensor against its expected values, and a program against its reference."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._arrays import Given, Inputs, Path, Tensor, to_words
from ._host import Host
from ._options import Kernel, Options
from ._program import Program, load
from ._report import Page
from .errors import MismatchError, _describe, _warn
from .ir import Operation

if TYPE_CHECKING:
    from typing_extensions import Unpack


def assert_close(actual: Tensor, expected: Tensor, *, tolerance: float | None = None, pcc: float | None = None) -> None:
    """Raises `MismatchError`, an `AssertionError`, unless `actual` passes the rules of `ttnn run --expect`.

    The shapes have to be equal, and so have integers. The types of the elements may differ.

    Args:
        actual: A result of a run.
        expected: What it should be.
        tolerance: The largest relative L2 error. A row may have 4 times that. Without either limit it is 0.05.
        pcc: The least correlation, such as 0.99.
    """
    __tracebackhide__ = True
    verdict = json.loads(_core.judge(to_words(actual, "`actual`"), to_words(expected, "`expected`"), tolerance, pcc))
    if verdict["passed"]:
        return
    (found,) = verdict["tensors"]
    names = ["relative_error", "correlation", "worst_row_error", "mismatches"]
    figures = [(name, found[name]) for name in names if found[name] is not None]
    text = verdict["failure"] if found["text"] in verdict["failure"] else f"{verdict['failure']}: {found['text']}"
    error = _describe("Mismatch", text, figures=figures)
    assert isinstance(error, MismatchError)
    if found["worst_at"] is not None:
        error.worst_at = tuple(found["worst_at"])
    raise error


@dataclass(frozen=True)
class OpSite:
    """One execution of an op."""

    op: str
    """Its name."""
    file: str | None
    """The file that has it."""
    line: int | None
    """Its line there."""
    step: int
    """How many ops started before it."""
    name: str | None
    """The name in its `loc(...)`."""
    text: str | None
    """The start of its line."""


@dataclass(frozen=True, repr=False)
class Suspect(OpSite):
    """An op of the program, with the relative error of its inputs and of its result."""

    reference: OpSite | None
    """The op of the reference that has the same inputs or the nearest result."""
    error_before: float | None
    """The largest error among its inputs. `None` if it is not finite."""
    error_after: float | None
    """The error of its result. `None` if the reference has nothing like it."""
    error_added: float | None
    """For an op that only rounds, the error that it adds."""
    dtype: str
    """The element type of its result, as the IR calls it."""

    def __repr__(self) -> str:
        errors = (self.error_before, self.error_after)
        before, after = ("unknown" if error is None else f"{error:.2e}" for error in errors)
        return f"<Suspect {self.op} at {self.file}:{self.line}: error {before} before it, {after} after it>"


class Divergence(Page):
    """Whether two programs agree, and where they part. `str` gives what `ttnn compare` prints."""

    def __init__(self, json_text: str, page: str, text: str) -> None:
        super().__init__(json_text, page)
        self._text = text

    @property
    def agrees(self) -> bool:
        """Whether the outputs are within their limits, and no op was found wrong."""
        return bool(self.data["agrees"])

    @property
    def cause(self) -> Literal["wrong_op", "rounding"] | None:
        """Why not."""
        cause: Literal["wrong_op", "rounding"] | None = self.data["cause"]
        return cause

    @property
    def suspects(self) -> list[Suspect]:
        """The ops at fault, the likeliest first."""
        return [suspect_from(found) for found in self.data["suspects"]]

    @property
    def rounding(self) -> list[Suspect]:
        """The ops that add the most error by rounding, the worst first."""
        return [suspect_from(found) for found in self.data["rounding"]]

    def __bool__(self) -> bool:
        raise TypeError("a Divergence is neither true nor false; ask for its `agrees`")

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Divergence: agrees={self.agrees}, cause={self.cause!r}>"


def suspect_from(found: dict[str, Any]) -> Suspect:
    values = {field.name: found[field.name] for field in fields(Suspect)}
    if found["reference"] is not None:
        values["reference"] = OpSite(**{field.name: found["reference"][field.name] for field in fields(OpSite)})
    return Suspect(**values)


def compare(
    reference: Path | Program,
    program: Path | Program | None = None,
    *,
    arguments: Sequence[Tensor] = (),
    inputs: Inputs | None = None,
    seed_rest: bool = False,
    tolerance: float | None = None,
    pcc: float | None = None,
    **options: Unpack[Options],
) -> Divergence:
    """Runs two programs on the same inputs, and names the op at which they part. It uses and changes nothing kept.

    Args:
        reference: The TTIR source, or another compile. Alone, an export folder or a log that has both TTIR and TTNN.
        program: The program to check.
        arguments: The tensors that `Program.run` takes by position.
        inputs: As for `Program.run`. With neither, all inputs are made up.
        seed_rest: As for `Program.run`.
        tolerance: As for `assert_close`.
        pcc: As for `assert_close`.
        options: Those of `load`, for what is given as a path. `kernels` applies to the program alone.
    """
    if not isinstance(arguments, tuple | list):
        raise TypeError("`arguments` is a list or a tuple of tensors")
    theirs, ours = load_both(reference, program, options)

    def kernel_of(op: Operation) -> Kernel:
        return (ours if ours._native.holds(op) else theirs)._kernel_of(op)

    given = Given.of(arguments, inputs, seed_rest)
    host = Host(ours._settings.tensors or given.flavor, kernel_of)
    findings, warnings = _core.compare(
        (theirs._native, theirs._settings), (ours._native, ours._settings), given, host, tolerance, pcc
    )
    _warn(warnings)
    return Divergence(*findings)


def load_both(reference: Path | Program, program: Path | Program | None, options: Options) -> tuple[Program, Program]:
    our_options = options.copy()
    their_options = options.copy()
    their_options.pop("kernels", None)
    if program is None:
        if isinstance(reference, Program):
            raise TypeError("a Program needs a second one to be compared with")
        program = reference
        their_options["stage"] = "ttir"
        our_options["stage"] = "ttnn"
    if isinstance(program, Program) and ("kernels" in options or (options and isinstance(reference, Program))):
        raise TypeError("a Program has the options that it was loaded with, and takes no others")
    theirs = reference if isinstance(reference, Program) else load(reference, **their_options)
    ours = program if isinstance(program, Program) else load(program, **our_options)
    return theirs, ours
