"""Gives the columns that come from a frame the types that they had there.

The program has one type of each kind, ids are text, and its times are in UTC.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ._frames import Frame
from ._inputs import SIDES

OBJECT_COLUMNS = ("id", "first_id", "second_id", "obj_id", "obj_a", "obj_b", "rep_obj")
ZONE_COLUMNS = ("zone", "origin_zone", "destination_zone", "origin_cell", "destination_cell")


@dataclass(frozen=True)
class Origin:
    values: pa.ChunkedArray
    dtype: Any  # Of pandas, if it came from there.
    marks: dict[bytes, bytes] | None  # By which Polars knows its categories.
    is_id: bool


class Origins:
    def __init__(
        self,
        frames: Mapping[str, list[Frame]],
        given: Mapping[str, list[str]],
        facts: Mapping[str, str],
    ) -> None:
        self._frames = frames
        self._given = given
        self._columns: dict[str, Origin] = {}  # By their names in an output.
        self._time_zone: str | None = None
        if "source" in given:
            self._add_sides(facts)
        else:
            self._add_positions(facts)

    def of_columns(self, table: pa.Table) -> dict[str, Origin]:
        names = table.column_names
        return {
            name: origin
            for name, origin in self._columns.items()
            if name in names
            # A kept column yields its name to one of the job's own.
            if origin.is_id or f"kept_{name}" not in names
            # Beside the zones' own columns, those of cells hold cells.
            if not (name.endswith("_cell") and "origin_zone" in names)
        }

    def restore(self, table: pa.Table) -> pa.Table:
        origins = self.of_columns(table)
        for number, column in enumerate(table.schema):
            values = table.column(number)
            if origin := origins.get(column.name):
                values = restored(values, origin)
                if pa.types.is_dictionary(values.type) and origin.marks:
                    column = column.with_metadata(origin.marks)
            elif self._time_zone and pa.types.is_timestamp(column.type) and column.type.tz:
                values = values.cast(pa.timestamp(column.type.unit, self._time_zone))
            if values.type != column.type:
                table = table.set_column(number, column.with_type(values.type), values)
        return table

    def _named(self, *options: str) -> list[str]:
        texts = (text for option in options for text in self._given.get(option, ()))
        return [name.strip() for text in texts for name in text.split(",")]

    def _origin(self, role: str, name: str, is_id: bool = False) -> Origin | None:
        frames = self._frames.get(role, [])
        if not frames or any(frame.table.column_names.count(name) != 1 for frame in frames):
            return None
        if len({frame.table[name].type for frame in frames}) > 1:
            return None
        table = frames[0].table
        return Origin(table[name], frames[0].dtypes.get(name), table.field(name).metadata, is_id)

    def _add(self, role: str, name: str, *output_names: str, is_id: bool = False) -> None:
        if origin := self._origin(role, name, is_id):
            self._columns.update(dict.fromkeys(output_names, origin))

    def _kept(self, role: str, names: list[str]) -> list[str]:
        if "all" in names and role in self._frames:
            return list(self._frames[role][0].table.column_names)
        return [name.removeprefix(f"{role}.") for name in names]

    def _add_sides(self, facts: Mapping[str, str]) -> None:
        roles = dict(zip(SIDES, SIDES if "target" in self._given else 2 * ["source"], strict=True))
        for side, role in roles.items():
            if not self._given.get("row-ids"):
                id_name = facts.get(f"{side}_id", facts.get("source_id", ""))
                self._add(role, id_name, side, is_id=True)
            names = [name.removeprefix(f"{side}.") for name in self._named("keep", f"{side}-keep")]
            for name in self._kept(role, names):
                self._add(role, name, f"{side}_{name}")
        self._add_summaries(roles["target"])

    def _add_positions(self, facts: Mapping[str, str]) -> None:
        role = "positions"
        found = single_columns(facts.get("columns", ""))
        for name in self._kept(role, self._named("keep")):
            self._add(role, name, name, f"kept_{name}")
        self._add_summaries(role)
        for name in OBJECT_COLUMNS:
            self._columns.pop(name, None)
        self._add(role, found.get("id", ""), *OBJECT_COLUMNS, is_id=True)
        if "with" in self._given:
            self._columns.pop("second_id", None)
            their_id = ",".join(self._named("with-id")) or found.get("id", "")
            self._add("with", their_id, "second_id", is_id=True)
        for name in self._named("zone-column"):
            self._add("zones", name, *ZONE_COLUMNS, is_id=True)
        if time := self._origin(role, found.get("time", "")):
            self._time_zone = getattr(time.values.type, "tz", None)

    def _add_summaries(self, role: str) -> None:
        for option, prefix in (("by", ""), ("min", "min_"), ("max", "max_")):
            for name in self._kept(role, self._named(option)):
                self._add(role, name, prefix + name)


def single_columns(fact: str) -> dict[str, str]:
    """By role, from "id 'MMSI', time 'day' + 'clock'"; a role with several is left out."""
    return dict(re.findall(r"(?:^|, )(\w+) '([^']*)'(?=,|$)", fact))


def restored(values: pa.ChunkedArray, origin: Origin) -> pa.ChunkedArray:
    """A column that would lose anything by its old type keeps the new one."""
    kind = origin.values.type
    if values.type == kind:
        return values
    import pyarrow.compute as pc

    try:
        if origin.is_id and pa.types.is_string(values.type):
            values = pc.if_else(pc.equal(values, ""), pa.scalar(None, values.type), values)
        if not pa.types.is_dictionary(kind):
            return converted(values, kind)
        chunks = origin.values.unify_dictionaries().chunks
        labels = chunks[0].dictionary if chunks else pa.array([], kind.value_type)
        codes = pc.index_in(converted(values, kind.value_type), labels).combine_chunks()
        if codes.null_count > values.null_count:
            return values
        codes = codes.cast(kind.index_type)
        coded = pa.DictionaryArray.from_arrays(codes, labels, ordered=kind.ordered)
        return pa.chunked_array([coded])
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return values


def converted(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """Arrow's cast refuses to lose digits, except between floats and to a date."""
    import pyarrow.compute as pc

    if pa.types.is_null(kind) and values.null_count == len(values):
        return pa.chunked_array([pa.nulls(len(values))])
    if pa.types.is_time(kind) and pa.types.is_string(values.type):
        on_a_day = pc.utf8_replace_slice(values, 0, 0, "1970-01-01T")
        return on_a_day.cast(pa.timestamp("ns")).cast(kind)
    result = values.cast(kind)
    narrows = pa.types.is_floating(values.type) or pa.types.is_timestamp(values.type)
    if narrows and not pa.types.is_timestamp(kind):
        back = result.cast(values.type)
        if pc.any(pc.and_(pc.not_equal(back, values), pc.equal(values, values))).as_py():
            return values
    return result
