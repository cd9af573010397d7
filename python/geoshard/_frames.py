"""Frames of any library as Arrow tables, with their index and coordinate system."""

import json
import sys
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

# A slice of these would be written with the bytes of the whole column.
WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
VIEWS = list(WITHOUT_VIEWS)  # Not every type can be hashed.


@dataclass
class Frame:
    table: pa.Table
    index: list[str] = field(default_factory=list)  # The columns that were the index.
    object_index: list[str] = field(default_factory=list)  # Those that may name moving objects.
    dtypes: dict[str, Any] = field(default_factory=dict)  # Of pandas, by column.
    has_unique_index: bool = False
    shapes: Any = None  # Its main geometry, as an array of GeoPandas.
    points: int = 0  # Of those shapes.


def is_frame(value: object) -> bool:
    is_series = "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].Series)
    return is_series or hasattr(value, "__arrow_c_stream__")


def frame_of(value: Any, needs_row_labels: bool) -> Frame:
    """Without `needs_row_labels`, an unnamed index of integers is left out."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.Series):
        value = value.to_frame(value.name or "geometry")
    if pandas and isinstance(value, pandas.DataFrame):
        return frame_of_pandas(value, needs_row_labels)
    polars = sys.modules.get("polars")
    if polars and isinstance(value, polars.DataFrame):
        value = value.to_arrow()  # pyarrow may crash on the views in its stream.
    table = value if isinstance(value, pa.Table) else pa.table(value)
    for number, column in enumerate(table.schema):
        values = readable(table.column(number))
        if values.type != column.type:
            table = table.set_column(number, column.with_type(values.type), values)
    return Frame(table)


def readable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """The same values in a type that suits the program."""
    kind = values.type
    if kind in VIEWS:
        return values.cast(WITHOUT_VIEWS[kind])
    if pa.types.is_dictionary(kind) and kind.value_type in VIEWS:
        labels = WITHOUT_VIEWS[kind.value_type]
        return values.cast(pa.dictionary(kind.index_type, labels, kind.ordered))
    if kind == pa.month_day_nano_interval() and len(values) > 0:
        return durations_of(values)
    return values


def durations_of(intervals: pa.ChunkedArray) -> pa.ChunkedArray:
    """DuckDB's intervals, unless they count months. Arrow has no cast for them."""
    import pyarrow.compute as pc

    whole = pa.concat_arrays(intervals.chunks)

    def part(kind: pa.DataType, place: int) -> pa.Array:
        per_row = 128 // kind.bit_width
        numbers = pa.Array.from_buffers(kind, per_row * len(whole), [None, whole.buffers()[1]])
        rows = pa.FixedSizeListArray.from_arrays(numbers, per_row, mask=whole.is_null())
        return pc.list_element(rows, place).cast(pa.int64())

    if pc.any(pc.not_equal(part(pa.int32(), 0), 0)).as_py():
        return intervals
    of_days = pc.multiply_checked(part(pa.int32(), 1), 86_400_000_000)
    microseconds = pc.add_checked(of_days, pc.divide(part(pa.int64(), 1), 1000))
    return pa.chunked_array([microseconds.cast(pa.duration("us"))])


def geometry_field(name: str, kind: pa.DataType, encoding: str, crs: str | None) -> pa.Field:
    """`crs` is PROJJSON."""
    described = "{}" if crs is None else json.dumps({"crs": json.loads(crs)})
    marks = {"ARROW:extension:name": f"geoarrow.{encoding}", "ARROW:extension:metadata": described}
    return pa.field(name, kind, metadata=marks)


def geometry_column(name: str, shapes: Any, frame: Frame) -> tuple[pa.Field, pa.Array]:
    """`shapes` is an array of GeoPandas. Any but the first may be kept as a column, so is WKB."""
    from ._shapes import arrow_of_shapes, wkb_of_shapes

    if frame.shapes is None:
        frame.shapes = shapes
        encoding, array, frame.points = arrow_of_shapes(shapes)
    else:
        encoding, array = "wkb", wkb_of_shapes(shapes)
    return geometry_field(name, array.type, encoding, shapes.crs and shapes.crs.to_json()), array


def plain_column(name: str, values: Any) -> tuple[pa.Field, pa.Array]:
    if values.dtype.name.startswith("Sparse"):
        values = values.sparse.to_dense()
    if values.dtype.name == "category" and values.dtype.categories.dtype.name.startswith(
        "interval"
    ):
        values = values.map(str, na_action="ignore")  # The bins of pandas.cut.
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Objects of several kinds, as in OpenStreetMap's tags, have only their text in common.
        texts = values.astype(object).map(str, na_action="ignore")
        array = pa.array(texts, pa.large_string(), from_pandas=True)
    return pa.field(name, array.type), array


def frame_of_pandas(source: Any, needs_row_labels: bool) -> Frame:
    columns = [(str(name), values) for name, values in source.items()]
    # The program takes the first geometry.
    active = getattr(source, "active_geometry_name", None)
    if sum(values.dtype.name == "geometry" for _, values in columns) > 1:
        columns.sort(key=lambda column: column[0] != active)
    frame = Frame(pa.table({}), has_unique_index=source.index.is_unique)
    if needs_row_labels or source.index.name is not None or source.index.dtype.kind not in "iu":
        add_index(source.index, columns, frame)

    converted = []
    for name, values in columns:
        if values.dtype.name == "geometry":
            converted.append(geometry_column(name, values.array, frame))
            continue
        column, array = plain_column(name, values)
        if name == "geometry" and source.attrs.get("crs") and pa.types.is_binary(array.type):
            column = geometry_field(name, array.type, "wkb", source.attrs["crs"])
        converted.append((column, array))
        frame.dtypes[name] = values.dtype
    schema = pa.schema([column for column, _ in converted])
    frame.table = pa.Table.from_arrays([array for _, array in converted], schema=schema)
    return frame


def add_index(index: Any, columns: list[tuple[str, Any]], frame: Frame) -> None:
    """Its levels come last, so that the numbers of the other columns hold."""
    for level, label in enumerate(index.names):
        values = index.get_level_values(level)
        name = str(label) if label is not None else "index" + (f"_{level}" if level else "")
        twin = dict(columns).get(name)
        if twin is None or not values.equals(sys.modules["pandas"].Index(twin)):
            while name in dict(columns):
                name += "_"
            columns.append((name, values))
        frame.index.append(name)
        # Row numbers repeat too, after pandas.concat, but they have no name.
        is_label = values.dtype.kind not in "mM" and (label is not None or values.dtype.kind == "O")
        if is_label and values.has_duplicates:
            frame.object_index.append(name)
