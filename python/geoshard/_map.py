"""A map, which shows itself in a notebook."""

import html
import pathlib

from ._declarations import Path


class Map:
    """One HTML page, which needs no network.

    Attributes:
        html: The whole page.
        height: That of its frame in a notebook, in pixels.
    """

    def __init__(self, page: str, height: int = 600) -> None:
        self.html = page
        self.height = height

    def save(self, path: Path) -> None:
        """Writes the page, to open in a browser."""
        pathlib.Path(path).write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return "<a map; show it in a notebook, or save() it>"

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Map" sandbox="allow-scripts allow-downloads" allowfullscreen '
            f'style="width:100%;height:{int(self.height)}px;border:0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )
