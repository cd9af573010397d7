"""A progress bar for a terminal or a notebook, which leaves nothing behind."""

import html
import sys
from collections.abc import Mapping
from typing import Any

QUIET_AT_FIRST_S = 0.5
BAR_WIDTH = 24
ERASE_LINE = "\r\033[K"


def notebook_display() -> Any:
    """IPython's module for that, if this is the kernel of a notebook."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return sys.modules["IPython.display"] if hasattr(shell, "kernel") else None


class ProgressBar:
    def __init__(self, title: str) -> None:
        self._title = title
        self._cell: Any = None
        self._is_on_terminal = False

    def show(self, line: Mapping[str, Any]) -> None:
        if line["elapsed_s"] < QUIET_AT_FIRST_S:
            return
        fraction = line["fraction"]
        percent = "" if fraction is None else f" {fraction:.0%}"
        text = f"{self._title}: {line['phase']}{percent} {line['detail']}".rstrip()
        if display := notebook_display():
            value = "" if fraction is None else f' value="{fraction}"'
            bar = display.HTML(f"<label><progress{value}></progress> {html.escape(text)}</label>")
            if self._cell is None:
                self._cell = display.display(bar, display_id=True)
            else:
                self._cell.update(bar)
        elif sys.stderr is not None and sys.stderr.isatty():
            done = "#" * int((fraction or 0) * BAR_WIDTH)
            text = "".join(filter(str.isprintable, text))
            self._print(f"{line['elapsed_s']:6.1f} s  [{done:<{BAR_WIDTH}}] {text}")

    def erase(self) -> None:
        if self._cell is not None:
            self._cell.update(notebook_display().HTML(""))
        if self._is_on_terminal:
            self._print("")

    def _print(self, text: str) -> None:
        print(ERASE_LINE + text, end="", file=sys.stderr, flush=True)
        self._is_on_terminal = bool(text)
