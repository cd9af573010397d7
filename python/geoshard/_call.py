"""One call, from Python's arguments to its result."""

import json
import os
import shlex
import warnings
from collections.abc import Mapping
from typing import Any, TypeVar

import pyarrow as pa

from . import _program
from ._arrow_files import private_folder, read_table
from ._declarations import Command, Option
from ._errors import GeoshardWarning, UsageError
from ._inputs import Inputs
from ._map import Map
from ._options import COMMANDS
from ._origins import Origins
from ._own_shapes import own_shapes
from ._progress import ProgressBar
from ._result import Remains, Result
from ._table import Table
from ._values import command_line, is_path, texts_of, wrong_value
from ._wording import Wording

AnyResult = TypeVar("AnyResult", bound=Result)

OTHER_THAN_TABLES = {"report": ".json", "map": ".html"}


def call(name: str, kind: type[AnyResult], arguments: Mapping[str, Any]) -> AnyResult:
    """`arguments` are those of a generated function, whose caller gets the warnings."""
    launcher = arguments.get("launcher") or []
    launcher = shlex.split(launcher) if isinstance(launcher, str) else list(map(str, launcher))
    scratch = arguments.get("scratch")
    # Other hosts share the working folder, but not the temporary one.
    with private_folder(scratch or ("." if launcher else None)) as folder:
        job = Job(COMMANDS[name], arguments, folder)
        wording = Wording(job.command, job.labels)
        bar = ProgressBar(job.command.function)
        heard: list[str] = []
        remains = Remains(scratch)

        def hear(line: Mapping[str, Any]) -> None:
            if line["type"] == "progress" and not arguments.get("quiet"):
                bar.show(line)
            elif line["type"] == "summary":
                remains.counts = line["counts"]
            elif line["type"] == "warning":
                heard.append(wording.reword(line["message"]))

        try:
            text = _program.run(job.words(), wording, launcher, hear)
        finally:
            bar.erase()
            for message in heard:
                warnings.warn(message, GeoshardWarning, stacklevel=3)
        return job.result(kind, text, remains)


def draw(name: str, arguments: Mapping[str, Any]) -> Map:
    """For the command whose output is a page."""
    return call(name, Result, arguments).map()


class Job:
    def __init__(self, command: Command, arguments: Mapping[str, Any], folder: str) -> None:
        self.command = command
        self._folder = folder
        self._given: dict[str, list[str]] = {}
        self._temporary: dict[str, str] = {}  # The outputs to load, by option.
        self._inputs = Inputs(command, folder, self._given)
        self.labels = self._inputs.labels

        values = {name: arguments.get(one.argument) for name, one in command.options.items()}
        for name in self._always_wanted(values):
            if values[name] is None:
                values[name] = True
        # Inputs come last, since writing frames takes time and a stream is read only once.
        for option in sorted(command.options.values(), key=lambda one: one.type == "input"):
            value = values[option.name]
            if value is None or option.name == "quiet":
                continue
            if option.type == "input":
                self._inputs.add(option, value)
            elif option.type == "output":
                self._add_output(option, value, values)
            elif texts := texts_of(option, value):
                self._given[option.name] = texts
        self._inputs.complete()
        self._own_shapes = None
        if command.name == "join" and "output" in self._temporary:
            self._own_shapes = own_shapes(self._inputs.frames, self._given)
        if self._own_shapes:
            self._given["output-geometry"] = ["none"]

    def words(self) -> list[str]:
        return [*self.command.name.split(), *command_line(self.command.options, self._given)]

    def result(self, kind: type[AnyResult], text: str, remains: Remains) -> AnyResult:
        report = json.loads(self._text_of("report") or "{}")
        is_page = self.command.ending == ".html"
        remains.page = self._text_of("output" if is_page else "map")
        remains.tables.update(self._inputs.tables)
        origins = Origins(self._inputs.frames, self._given, report.get("facts", {}))
        outputs = {
            name: self._load(name, origins, remains)
            for name, option in self.command.options.items()
            if option.type == "output" and name in self._given and self._is_table(name)
        }
        main = outputs.pop(self.command.main_output or "", Table())
        further = {self.command.options[name].argument: table for name, table in outputs.items()}
        return kind(further, main, report, text, remains)

    def _always_wanted(self, values: Mapping[str, Any]) -> list[str]:
        """Bad rows would otherwise be saved beside a temporary output, and go with it."""
        main = self.command.main_output
        wanted = [main, "report"]
        if values.get("skip-bad-rows") and not is_path(values.get(main or "")):
            wanted.append("rejects")
        options = self.command.options
        return [name for name in wanted if name in options and options[name].type == "output"]

    def _is_table(self, name: str) -> bool:
        return name not in OTHER_THAN_TABLES and self.command.ending != ".html"

    def _add_output(self, option: Option, value: object, values: Mapping[str, Any]) -> None:
        if is_path(value):
            self._given[option.name] = texts_of(option, value)
            return
        if not isinstance(value, bool):
            raise wrong_value(option, "a path, True or False", value)
        if not value:
            return
        for rival in ("format", "parts"):
            if values.get(rival) and self._is_table(option.name) and option.name != "rejects":
                raise UsageError(
                    f"`{rival}` is for files, but `{option.argument}` is to be loaded",
                    f"give `{option.argument}` a path",
                    arguments=[rival, option.argument],
                )
        ending = OTHER_THAN_TABLES.get(option.name, self.command.ending)
        path = self._temporary[option.name] = os.path.join(self._folder, option.name + ending)
        self._given[option.name] = [path]
        self.labels[path] = f"<{option.argument}>"
        if option.name == "rejects":
            self.labels.update(dict.fromkeys(self._rejects_files(), self.labels[path]))

    def _rejects_files(self) -> list[str]:
        """Of several inputs, each has its own."""
        stem, ending = os.path.splitext(self._temporary["rejects"])
        inputs = [name for name, option in self.command.options.items() if option.type == "input"]
        return [stem + ending, *(f"{stem}.{name}{ending}" for name in inputs)]

    def _text_of(self, name: str) -> str | None:
        option = self.command.options.get(name)
        if option is None or option.type != "output" or name not in self._given:
            return None
        path = self._given[name][0]
        if not os.path.isfile(path):
            return None
        with pa.input_stream(path) as file:  # It unpacks by the name's ending.
            return str(file.read().decode())

    def _load(self, name: str, origins: Origins, remains: Remains) -> Table:
        if name not in self._temporary:
            return Table(path=self._given[name][0])
        path = self._temporary[name]
        if name == "rejects":
            parts = [read_table(one) for one in self._rejects_files() if os.path.exists(one)]
            return Table(pa.concat_tables(parts) if parts else pa.table({}))
        written = remains.tables[path] = read_table(path)
        table = origins.restore(written)
        dtypes = {
            name: origin.dtype
            for name, origin in origins.of_columns(table).items()
            if origin.values.type == table[name].type
        }
        shapes = self._own_shapes.of_rows(table) if self._own_shapes and name == "output" else None
        return Table(table, dtypes=dtypes, shapes=shapes)
