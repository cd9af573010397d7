"""What a call returns."""

import json
import os
import pathlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from . import _program
from ._arrow_files import private_folder, write_table
from ._declarations import Path
from ._errors import UsageError
from ._map import Map
from ._options import COMMANDS
from ._table import Table
from ._wording import Wording


@dataclass
class Remains:
    """What is left of a call besides its outputs, to show and to draw the run."""

    scratch: Path | None
    tables: dict[str, pa.Table] = field(default_factory=dict)  # By the paths in the report.
    page: str | None = None
    counts: dict[str, int] = field(default_factory=dict)  # Those that the program's summary shows.


class Result(Table):
    """The main output of a call, with an attribute for each further one.

    Attributes:
        report: The options, counts, warnings and timings, as `--report` has them.
        text: What the command printed.
    """

    def __init__(
        self,
        outputs: Mapping[str, Table],
        main: Table,
        report: dict[str, Any],
        text: str,
        remains: Remains,
    ) -> None:
        super().__init__(main._table, main.path, main._dtypes, main._shapes)
        self._outputs = dict(outputs)
        self._remains = remains
        self.report = report
        self.text = text

    def __repr__(self) -> str:
        if self._table is None and self.path is None and self.text:
            return self.text.rstrip()
        further = (f".{name} {table!r}" for name, table in self._outputs.items())
        counts = (f"  {name:<24} {total}" for name, total in self._remains.counts.items() if total)
        return "\n".join([super().__repr__(), *further, *counts])

    def map(self, *, tiles: str | None = None, height: int = 600) -> Map:
        """The run as a page, drawn from its outputs. Files that it read must still be there.

        Args:
            tiles: A street map to lay under the data: https://HOST/{z}/{x}/{y}.png
            height: That of its frame in a notebook, in pixels.
        """
        remains = self._remains
        if remains.page is not None and tiles is None:
            return Map(remains.page, height)
        if not self.report:
            raise UsageError("this command has no map", "geoshard.map() draws any table")
        with private_folder(remains.scratch) as folder:
            for path, table in remains.tables.items():
                write_table(os.path.join(folder, os.path.basename(path)), table)
            # A run's files are looked for beside its report, too.
            report, page = pathlib.Path(folder, "report.json"), pathlib.Path(folder, "map.html")
            report.write_text(json.dumps(self.report))
            words = [
                "map",
                f"--output={page}",
                *([f"--tiles={tiles}"] if tiles else []),
                str(report),
            ]
            _program.run(words, Wording(COMMANDS[self.report["job"]], {}))
            return Map(page.read_text(encoding="utf-8"), height)

    def _output(self, argument: str) -> Table:
        if argument not in self._outputs:
            raise AttributeError(f"the call made no {argument}; give it {argument}=True")
        return self._outputs[argument]
