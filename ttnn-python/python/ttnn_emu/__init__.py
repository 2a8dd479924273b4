"""Runs programs in Tenstorrent's TTNN dialect on an emulated mesh of chips, with no card.

Example:
    program = ttnn_emu.load("export/")
    print(program.dry_run(system="n150").peak_dram)
    (logits,) = program.run(tokens, inputs=model.state_dict())
    ttnn_emu.assert_close(logits, model(tokens), pcc=0.99)
    print(ttnn_emu.compare("export/").suspects)
"""

from . import _core, errors, ir
from ._compare import Divergence, OpSite, Suspect, assert_close, compare
from ._host import Step
from ._program import Port, Program, load, parse
from ._report import Report
from .errors import (
    Error,
    FileError,
    InputError,
    InvalidError,
    MismatchError,
    MissingFileError,
    NotFiniteError,
    OutOfHostMemoryError,
    OutOfMemoryError,
    OutOfRangeError,
    ProgramWarning,
    RefusedError,
    UnsupportedError,
    UseAfterFreeError,
)

__version__: str = _core.VERSION

__all__ = [
    "Divergence",
    "Error",
    "FileError",
    "InputError",
    "InvalidError",
    "MismatchError",
    "MissingFileError",
    "NotFiniteError",
    "OpSite",
    "OutOfHostMemoryError",
    "OutOfMemoryError",
    "OutOfRangeError",
    "Port",
    "Program",
    "ProgramWarning",
    "RefusedError",
    "Report",
    "Step",
    "Suspect",
    "UnsupportedError",
    "UseAfterFreeError",
    "assert_close",
    "compare",
    "errors",
    "ir",
    "load",
    "parse",
]
