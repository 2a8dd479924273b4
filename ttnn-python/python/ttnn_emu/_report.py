"""The figures of a run, and pages in a notebook."""

from __future__ import annotations

import html
import json
import os
from functools import cached_property
from typing import Any

from . import _core
from ._arrays import Path
from .errors import _describe


class Page:
    """Findings that there is a page and JSON of. A notebook shows the page."""

    def __init__(self, json_text: str, page: str) -> None:
        self._json = json_text
        self._page = page

    @cached_property
    def data(self) -> dict[str, Any]:
        """All that the `ttnn` command prints with `--json`."""
        parsed: dict[str, Any] = json.loads(self._json)
        return parsed

    def write(self, path: Path) -> None:
        """Writes the page to a `.html` file, or the data to a `.json` file. It is replaced whole or not at all."""
        text = {".html": self._page, ".json": self._json}.get(os.path.splitext(path)[1].lower())
        if text is None:
            raise _describe("Invalid", f"cannot write {os.fspath(path)}: its name must end in .html or .json")
        _core.replace_file(path, text + "\n")

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts from the notebook's. Without a base of its own, its links would
        # lead to the notebook's address.
        page = self._page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        style = "width: 100%; height: 80vh; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Report(Page):
    """Where the memory, the traffic and the time of a run went. Sizes are in bytes, and for one chip."""

    @property
    def peak_dram(self) -> int:
        """The most DRAM that was taken, with padding and unfilled bank space."""
        return self._taken("dram", "peak")

    @property
    def steady_peak_dram(self) -> int:
        """The same for each run after the first, which has evaluated the constants."""
        return self._taken("dram", "steady_peak" if self.data["memories"]["dram"]["steady_peak"] else "peak")

    @property
    def peak_l1(self) -> int:
        """The most L1 that tensors took, over all cores."""
        return self._taken("l1", "peak")

    @property
    def circular_buffer_bytes(self) -> int:
        """The most L1 that circular buffers took on one core."""
        return int(self.data["circular_buffer_bytes"])

    @property
    def link_bytes(self) -> int:
        """What was sent between chips, summed over all links."""
        return sum(link["bytes"] for link in self.data["links"])

    @property
    def floor_seconds(self) -> float:
        """A time that a card cannot beat."""
        return float(self.data["floor_seconds"])

    @property
    def error(self) -> str | None:
        """Why the run failed, if it did."""
        error: str | None = self.data["error"]
        return error

    def _taken(self, memory: str, peak: str) -> int:
        figures = self.data["memories"][memory]
        return int(figures[peak]["bytes_per_bank"] * figures["banks"])

    def __repr__(self) -> str:
        outcome = "" if self.error is None else ", failed"
        return f"<Report of @{self.data['function']}: peak_dram={self.peak_dram}, peak_l1={self.peak_l1}{outcome}>"
