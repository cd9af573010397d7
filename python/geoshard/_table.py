"""One output of a job, and its way into each library."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from ._errors import UsageError
from ._frames import geometry_field

if TYPE_CHECKING:
    import geopandas
    import pandas
    import polars


class Table:
    """An output. It has the Arrow stream interface, and serves as the input of another call.

    Attributes:
        path: Where it was written, if the call named a place; it is then not loaded.
    """

    def __init__(
        self,
        table: pa.Table | None = None,
        path: str | None = None,
        dtypes: Mapping[str, Any] | None = None,
        shapes: Any = None,
    ) -> None:
        self._table = table
        self._shapes = shapes  # An array of GeoPandas, if the geometry is not in the table.
        self._dtypes = dtypes or {}
        self.path = path

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        if self._table is None:
            return f"<written to {self.path}>" if self.path else "<no table>"
        rows = self._table.num_rows
        names = self._table.column_names + ["geometry"] * (self._shapes is not None)
        return f"<{rows} row{'' if rows == 1 else 's'}: {', '.join(names)}>"

    def to_arrow(self) -> pa.Table:
        """Geometry is GeoArrow's WKB."""
        if self._shapes is not None:
            return with_shapes(self._table, self._shapes)
        if self._table is not None:
            return self._table
        if self.path is None:
            raise UsageError("the call made no main table")
        raise UsageError(
            f"the table was written to {self.path}, and not loaded",
            "read that file, or name none in the call",
        )

    def to_pandas(self) -> "pandas.DataFrame":
        """Geometry is WKB, and `attrs["crs"]` its coordinate system as PROJJSON."""
        table, name, crs = taken_apart(self.to_arrow())
        frame = self._pandas_of(table)
        if name is not None and crs is not None:
            frame.attrs["crs"] = json.dumps(crs)
        return frame

    def to_geopandas(self) -> "geopandas.GeoDataFrame":
        """A table without geometry gets the points of its `lon` and `lat`."""
        import geopandas

        from ._shapes import shapes_of_wkb

        if self._shapes is not None:
            frame = self._pandas_of(self._table)
            return geopandas.GeoDataFrame(frame, geometry=self._shapes.copy())
        table, name, crs = taken_apart(self.to_arrow())
        if name is not None:
            frame = self._pandas_of(table.drop_columns(name))
            shapes = geopandas.array.GeometryArray(shapes_of_wkb(table[name]), crs=short_name(crs))
            frame.insert(table.column_names.index(name), name, shapes)
            return geopandas.GeoDataFrame(frame, geometry=name)
        if not {"lon", "lat"} <= set(table.column_names):
            raise UsageError("the table has no geometry", "use to_pandas()")
        frame = self._pandas_of(table)
        points = geopandas.points_from_xy(frame["lon"], frame["lat"], crs="EPSG:4326")
        return geopandas.GeoDataFrame(frame, geometry=points)

    def to_polars(self) -> "polars.DataFrame":
        """Geometry has the extension type geoarrow.wkb, which holds its coordinate system."""
        import polars

        table, name, crs = taken_apart(self.to_arrow())
        frame = polars.DataFrame(table)
        if name is None:
            return frame
        described = json.dumps({} if crs is None else {"crs": crs, "crs_type": "projjson"})
        kind = polars.Extension("geoarrow.wkb", polars.Binary, described)
        return frame.with_columns(frame[name].ext.to(kind))

    def _pandas_of(self, table: pa.Table) -> "pandas.DataFrame":
        import pandas

        frame = table.to_pandas()
        for number, (name, column) in enumerate(
            zip(table.column_names, table.columns, strict=True)
        ):
            dtype = self._dtypes.get(name)
            is_whole = pa.types.is_integer(column.type) or pa.types.is_boolean(column.type)
            if column.null_count and is_whole and not hasattr(dtype, "__from_arrow__"):
                # As floats, large integers would lose digits.
                dtype = pandas.array(column.slice(0, 0).to_numpy()).dtype
            if dtype is not None and hasattr(dtype, "__from_arrow__"):
                frame.isetitem(number, dtype.__from_arrow__(column))
        return frame


def taken_apart(table: pa.Table) -> tuple[pa.Table, str | None, Any]:
    """The table without GeoArrow's marks, whose effect depends on the types that are registered,
    then the name of its geometry and that one's coordinate system."""
    described = (table.schema.metadata or {}).get(b"geo")
    if described is None:
        return table, None, None
    geo = json.loads(described)
    name = geo["primary_column"]
    wkb = table[name].cast(getattr(table[name].type, "storage_type", table[name].type))
    plain = table.set_column(table.column_names.index(name), name, wkb).replace_schema_metadata()
    return plain, name, geo["columns"][name]["crs"]


def short_name(crs: Any) -> Any:
    """GeoPandas shows a system in the words that it was given in."""
    code = crs.get("id", {}) if isinstance(crs, dict) else {}
    return f"EPSG:{code['code']}" if code.get("authority") == "EPSG" else crs


def with_shapes(table: pa.Table, shapes: Any) -> pa.Table:
    from ._shapes import wkb_of_shapes

    crs = shapes.crs and shapes.crs.to_json()
    wkb = wkb_of_shapes(shapes)
    column = {"encoding": "WKB", "geometry_types": [], "crs": crs and json.loads(crs)}
    geo = {"version": "1.1.0", "primary_column": "geometry", "columns": {"geometry": column}}
    table = table.append_column(geometry_field("geometry", wkb.type, "wkb", crs), wkb)
    return table.replace_schema_metadata({"geo": json.dumps(geo)})
