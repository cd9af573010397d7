"""GeoArrow's native encodings, and Parquet's rarer types."""

import json
from decimal import Decimal

import pytest
import shapely
from shapely.geometry import GeometryCollection, LineString, MultiLineString, MultiPoint, Point, box
from support.geo_samples import MIXED, PROBES, ZONES, as_csv, join, related
from support.program import RANK_COUNTS, optional_module, require_feature

geopandas = optional_module("geopandas")
pa = optional_module("pyarrow")
ipc = optional_module("pyarrow.ipc")
pq = optional_module("pyarrow.parquet")

POINTS = list(PROBES.values())
KINDS = {
    "point": POINTS[:40],
    "linestring": [LineString(POINTS[i : i + 2 + i % 3]) for i in range(40)],
    "polygon": [zone for zone in ZONES.values() if zone.geom_type == "Polygon"],
    "multipoint": [MultiPoint(POINTS[i : i + 1 + i % 3]) for i in range(40)],
    "multilinestring": [
        MultiLineString([POINTS[i : i + 3], POINTS[i + 9 : i + 11]]) for i in range(40)
    ],
    "multipolygon": list(ZONES.values()),
}


@pytest.fixture(autouse=True)
def _zones(geoshard):
    require_feature("parquet")
    geoshard.write("zones.csv", as_csv(ZONES))


def save(path, table):
    """In several batches, which share their arrays and so start at an offset."""
    if path.suffix == ".parquet":
        pq.write_table(table, path, row_group_size=7)
    else:
        with ipc.new_file(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=7)


def frame_of(shapes):
    shapes = [None, *shapes, type(shapes[-1])()]
    return geopandas.GeoDataFrame({"id": map(str, range(len(shapes)))}, geometry=shapes, crs=4326)


def check(geoshard, name, ids, shapes, *flags, ranks=1):
    stated = {i: shape for i, shape in zip(ids, shapes, strict=True) if shape}
    pairs, result = join(geoshard, name, "zones.csv", *flags, ranks=ranks)
    assert pairs == related(stated, ZONES) != []
    assert result.count("source_no_geometry") == len(shapes) - len(stated)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("name", "interleaved", "heights"),
    [
        ("a.arrow", True, True),
        ("a.arrow", False, False),
        ("a.parquet", False, True),
        ("a.parquet", True, False),
    ],
)
def test_every_type_and_layout(geoshard, tmp_path, kind, name, interleaved, heights):
    frame = frame_of(KINDS[kind])
    written = frame.set_geometry(shapely.force_3d(frame.geometry, 7)) if heights else frame
    table = pa.table(written.to_arrow(geometry_encoding="geoarrow", interleaved=interleaved))
    if name == "a.parquet" and kind == "point" and interleaved:
        frame, table = frame[1:], table[1:]  # Arrow cannot read back a null list of fixed size.
    save(tmp_path / name, table)
    check(geoshard, name, frame["id"], frame.geometry)


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_geoparquet_names_the_encoding_of_each_column(geoshard, tmp_path, ranks):
    frame = frame_of(KINDS["multipolygon"])
    frame.insert(0, "edge", frame.envelope.boundary.where(~frame.is_empty, None))
    frame.to_parquet(tmp_path / "a.parquet", geometry_encoding="geoarrow", row_group_size=3)
    check(geoshard, "a.parquet", frame["id"], frame.geometry, ranks=ranks)
    check(geoshard, "a.parquet", frame["id"], frame["edge"], "--source-geometry", "edge")


def table_of(array, encoding):
    field = pa.field("shape", array.type, metadata={"ARROW:extension:name": f"geoarrow.{encoding}"})
    ids = [str(i) for i in range(len(array))]
    return pa.table([ids, array], schema=pa.schema([("id", pa.string()), field])), ids


def test_mixed_geometry_collections_and_boxes(geoshard, tmp_path):
    corner = pa.struct([(axis, pa.float64()) for axis in "xyzm"])

    def corners(shape):
        return [(x, y, 1, 2) for x, y in shapely.get_coordinates(shape)]

    point, line, area = MIXED["point"], MIXED["line"], MIXED["area"]
    members = [
        pa.array(corners(point), corner),
        pa.array([None, corners(line)], pa.large_list(corner)),
        pa.array([[corners(area)]], pa.list_(pa.list_(corner))),
    ]
    mixed = pa.UnionArray.from_dense(
        pa.array([33, 32, 31, 32], pa.int8()),
        pa.array([0, 0, 0, 1], pa.int32()),
        members,
        type_codes=[31, 32, 33],
    )
    bounds = pa.struct([(a + e, pa.float64()) for e in ("min", "max") for a in "xyz"])
    for encoding, array, shapes in [
        ("geometry", mixed, [area, None, point, line]),
        (
            "geometrycollection",
            pa.ListArray.from_arrays([0, 2, 2, 3], mixed),
            [GeometryCollection([area]), None, Point(point)],
        ),
        ("box", pa.array([None, (11, 51, 0, 12, 53, 9)], bounds), [None, box(11, 51, 12, 53)]),
    ]:
        table, ids = table_of(array, encoding)
        save(tmp_path / "a.arrow", table)
        check(geoshard, "a.arrow", ids, shapes)


def test_an_encoding_that_the_column_does_not_have(geoshard, tmp_path):
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "polygon"}}}
    table = pa.table({"shape": [[1.0, 2.0]]}, metadata={"geo": json.dumps(geo)})
    save(tmp_path / "a.parquet", table)
    assert "of the encoding 'polygon'" in geoshard.fails("join", "a.parquet", "-o", "out.csv")


class Wkb(pa.ExtensionType):
    """Arrow writes it as Parquet's own GEOMETRY or GEOGRAPHY."""

    def __init__(self, **about):
        self.about = about
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps(self.about).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, storage, serialized):
        return cls(**json.loads(serialized))


@pytest.mark.parametrize(
    ("about", "shown"),
    [
        ({"crs": "OGC:CRS84", "edges": "spherical"}, ["GEOGRAPHY in 'OGC:CRS84'", "great circles"]),
        ({"crs": "EPSG:2263"}, ["GEOMETRY in", "New York Long Island"]),
        ({"crs": "srid:2263"}, ["New York Long Island"]),
        ({"crs": "projjson:own"}, ["New York Long Island"]),
    ],
)
@pytest.mark.parametrize("store_schema", [True, False])
def test_inspect_shows_the_system_of_parquets_own_types(geoshard, about, shown, store_schema):
    table = pa.table({"shape": Wkb(**about).wrap_array(pa.array([MIXED["area"].wkb]))})
    path = geoshard.folder / "a.parquet"
    with pq.ParquetWriter(path, table.schema, store_schema=store_schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"own": optional_module("pyproj").CRS(2263).to_json()})
    said = geoshard.ok("inspect", "a.parquet").stdout
    assert [text for text in shown if text not in said] == []


@pytest.mark.parametrize("store_schema", [True, False])
def test_half_floats_and_wide_decimals_are_numbers(geoshard, tmp_path, store_schema):
    fares = [Decimal("1.5"), Decimal("0"), None, Decimal("-0.25")]
    columns = {
        "id": list("abcd"),
        "lon": pa.array([Decimal("10.5")] * 4, pa.decimal256(76, 38)),
        "lat": pa.array([50.5] * 4).cast(pa.float16()),
        "fare": pa.array(fares, pa.decimal256(76, 38)),
        "load": pa.array([1.5, 0.0999755859375, None, 2]).cast(pa.float16()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", store_schema=store_schema)
    geoshard.ok("join", "a.parquet", "--count", "--keep", "fare,load", "-o", "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert [text and Decimal(text) for text in written["source_fare"]] == fares
    assert written["source_load"] == [1.5, 0.0999755859375, None, 2]
    geoshard.ok("hexbin", "a.parquet", "--levels", 0, "--value", "fare", "-o", "out.csv")
    assert [float(row["sum"]) for row in geoshard.rows("out.csv")] == [1.25]


@pytest.mark.parametrize("name", ["centre", "Centre", "2"])
def test_a_second_geometry_has_its_own_system_however_it_is_named(geoshard, name):
    frame = geopandas.GeoDataFrame({"id": ["a"]}, geometry=[Point(10, 50)], crs=4326)
    frame["centre"] = frame.geometry.to_crs(3857)
    frame.to_parquet(geoshard.folder / "two.parquet")
    geoshard.write("zone.csv", as_csv({"z": box(9, 49, 11, 51)}))
    flags = ("--target-geometry", name, "--source-crs", "EPSG:4326")
    assert join(geoshard, "zone.csv", "two.parquet", *flags)[0] == [("z", "a", "0F2FF1FF2")]
