"""Between Shapely's geometries and Arrow. Only a user of GeoPandas imports this."""

from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from shapely import GeometryType

FAMILIES = (
    {GeometryType.POINT, GeometryType.MULTIPOINT},
    {GeometryType.LINESTRING, GeometryType.MULTILINESTRING},
    {GeometryType.POLYGON, GeometryType.MULTIPOLYGON},
)


def wkb_of_shapes(shapes: Any) -> pa.Array:
    return pa.array(shapely.to_wkb(np.asarray(shapes), flavor="iso"), pa.large_binary())


def arrow_of_shapes(shapes: Any) -> tuple[str, pa.Array, int]:
    """The name of a GeoArrow encoding, the array, and the number of points.

    Shapely gives coordinates several times as fast as WKB, so that is only for mixed kinds.
    """
    shapes = np.asarray(shapes)
    sizes = shapely.get_num_coordinates(shapes)
    is_absent = sizes == 0
    present = shapes[~is_absent] if is_absent.any() else shapes
    kinds = set(np.flatnonzero(np.bincount(shapely.get_type_id(present))))
    points = int(sizes.sum())
    if not kinds or not any(kinds <= family for family in FAMILIES):
        return "wkb", wkb_of_shapes(shapes), points
    kind = GeometryType(max(kinds))
    if kind in (GeometryType.POINT, GeometryType.LINESTRING, GeometryType.POLYGON):
        coordinates = shapely.get_coordinates(present)
        offsets = offsets_of_simple(kind, present, sizes[~is_absent])
    else:
        _, coordinates, offsets = shapely.to_ragged_array(present, include_z=False)
    if coordinates.shape != (points, 2) or any((np.diff(level) == 0).any() for level in offsets):
        return "wkb", wkb_of_shapes(shapes), points  # Some part is empty, or there are measures.
    array = pa.FixedSizeListArray.from_arrays(coordinates.ravel(), 2)
    for level in offsets:
        array = pa.LargeListArray.from_arrays(pa.array(level, pa.int64()), array)
    if is_absent.any():
        array = array.take(pa.array(np.cumsum(~is_absent) - 1, mask=is_absent))
    return kind.name.lower(), array, points


def offsets_of_simple(kind: GeometryType, shapes: Any, sizes: Any) -> list[Any]:
    """From the innermost list on. Unlike `to_ragged_array` it copies only polygons with holes."""
    if kind == GeometryType.POINT:
        return []
    if kind == GeometryType.LINESTRING:
        return [starts_of(sizes)]
    rings = shapely.get_num_interior_rings(shapes) + 1
    ring_sizes = np.repeat(sizes, rings)
    holed_rings = shapely.get_rings(shapes[rings > 1])
    ring_sizes[np.repeat(rings > 1, rings)] = shapely.get_num_coordinates(holed_rings)
    return [starts_of(ring_sizes), starts_of(rings)]


def starts_of(sizes: Any) -> Any:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def shapes_of_wkb(column: pa.ChunkedArray) -> Any:
    """A shape stands in a row for each of its pairs, but is parsed once."""
    if len(column) == 0:
        return np.full(0, None)
    coded = column.cast(pa.large_binary()).dictionary_encode().combine_chunks()
    distinct = shapely.from_wkb(coded.dictionary.to_numpy(zero_copy_only=False))
    return np.concatenate([distinct, np.full(1, None)])[coded.indices.fill_null(-1).to_numpy()]
