"""A call's inputs: paths as they are, and frames as temporary files."""

import os
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from ._arrow_files import write_table
from ._declarations import Command, Option
from ._errors import UsageError
from ._frames import Frame, frame_of, is_frame
from ._table import Table
from ._values import is_path, wrong_value

SIDES = ("source", "target")


class Inputs:
    """Writes the frames among the arguments, and adds to `given` what follows from them."""

    def __init__(self, command: Command, folder: str, given: dict[str, list[str]]) -> None:
        self._command = command
        self._folder = folder
        self._given = given
        self.frames: dict[str, list[Frame]] = {}  # Of the options that have nothing else.
        self.tables: dict[str, pa.Table] = {}  # By path.
        self.labels: dict[str, str] = {}

    def add(self, option: Option, value: Any) -> None:
        is_list = isinstance(value, Iterable) and not is_path(value) and not is_frame(value)
        items = list(value) if is_list and not isinstance(value, dict) else [value]
        if not items:
            raise UsageError(f"{option.argument} is an empty list", arguments=[option.argument])
        paths, frames = [], []
        for number, item in enumerate(items):
            if isinstance(item, Table) and item.path is not None:
                item = item.path
            if is_path(item):
                paths.append(os.fsdecode(item))
            elif is_frame(item):
                frames.append(frame_of(item, option.name in (*SIDES, "zones")))
                paths.append(self._write(option, number if is_list else None, frames[-1]))
            else:
                hint = "collect() it first" if hasattr(item, "collect") else ""
                raise wrong_value(option, "paths or frames", item, hint)
        if len(frames) == len(paths):
            self.frames[option.name] = frames
        if f"more-{option.name}" in self._command.options:
            paths, self._given[f"more-{option.name}"] = paths[:1], paths[1:]
        self._given[option.name] = paths

    def complete(self) -> None:
        """Call it once all other options are in `given`."""
        for name, frames in self.frames.items():
            self._take_index_as_id(name, frames)
        self._take_time_zone()

    def _write(self, option: Option, number: int | None, frame: Frame) -> str:
        name = option.argument + ("" if number is None else f"[{number}]")
        stem = option.name + ("" if number is None else f"-{number}")
        path = os.path.join(self._folder, stem + ".arrow")
        write_table(path, frame.table)
        self.tables[path] = frame.table
        self.labels[path] = f"<{name} frame>"
        return path

    def _take_index_as_id(self, name: str, frames: list[Frame]) -> None:
        options, given = self._command.options, self._given
        indexes = [frame.index for frame in frames]
        if name in SIDES:
            is_alone = "target" not in given
            flag, rivals = "id" if is_alone else f"{name}-id", ["id", f"{name}-id", "row-ids"]
        elif name == "zones" and self._command.name != "traffic run":
            # That of `traffic run` is no id: it groups the zones.
            flag, rivals = "zone-column", ["zone-column", "from-trips"]
        elif options[name].positional or f"{name}-id" in options:
            # An index with a value for each position names no object.
            flag = "id" if options[name].positional else f"{name}-id"
            rivals = [flag, "from-trips"]
            indexes = [frame.object_index for frame in frames]
        else:
            return
        index = indexes[0]
        if flag not in options or any(map(given.get, rivals)) or indexes.count(index) < len(frames):
            return
        if len(index) == 1 or (index and options[flag].repeatable):
            given[flag] = index

    def _take_time_zone(self) -> None:
        """Days and hours are those of the frames' times, as in the libraries they come from."""
        timed = [
            name
            for name, option in self._command.options.items()
            if option.type == "input" and self._given.get(name)
            if option.positional or name in ("with", "events")
        ]
        zones = {
            column.type.tz
            for name in timed
            for frame in self.frames.get(name, [])
            for column in frame.table.schema
            if pa.types.is_timestamp(column.type)
        }
        if len(zones) == 1 and "timezone" in self._command.options:
            (zone,) = zones
            if zone in (None, "UTC", "Etc/UTC") or "timezone" in self._given:
                return
            self._given["timezone"] = [zone]
            # Or it would also shift the clock times of a file.
            if "input-timezone" not in self._given:
                for name in set(timed) - set(self.frames):
                    own = f"{name}-input-timezone"
                    flag = own if own in self._command.options else "input-timezone"
                    self._given.setdefault(flag, ["UTC"])
