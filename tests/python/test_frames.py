"""Frames make the round trip with their types, nulls, time zones, index and coordinate system."""

import random
import warnings
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pytest
from support.frames import fixes, gpd, pd, pickups, shapely, zones
from support.program import RANK_COUNTS, optional_module

pa = optional_module("pyarrow")
pl = optional_module("polars")
duckdb = optional_module("duckdb")
geoshard = optional_module("geoshard")

NOON = datetime(2024, 7, 1, 12, 0, 0, 250, UTC)
VALUES = {
    "flag": pa.array([True, None, False]),
    "small": pa.array([-8, None, 8], pa.int8()),
    "large": pa.array([2**63 - 1, None, 0]),
    "unsigned": pa.array([2**64 - 1, None, 1], pa.uint64()),
    "single": pa.array([0.1, None, float("inf")], pa.float32()),
    "double": pa.array([0.1, None, -1e300]),
    "money": pa.array([Decimal("1.10"), None, Decimal("-0.01")], pa.decimal128(9, 2)),
    "text": pa.array(["007", None, ""]),
    "words": pa.array(["NA", " é ", "=1+1"]),
    "bytes": pa.array([b"plain", None, b"text"]),
    "day": pa.array([date(1969, 12, 31), None, date(2024, 2, 29)]),
    "clock": pa.array([time(1, 2, 3, 4), None, time(23, 59)]),
    "span": pa.array([timedelta(days=1), None, timedelta(microseconds=-1)]),
    "zoned": pa.array([NOON, None, NOON + timedelta(180)], pa.timestamp("us", "Europe/Berlin")),
    "naive": pa.array([NOON.replace(tzinfo=None), None, datetime(1960, 1, 1)], pa.timestamp("ns")),
    "nothing": pa.nulls(3),
}
PLACES = {"lon": [0.25, 0.5, 1.5], "lat": [0.5, 0.5, 0.5]}


def carried(frame, names, ranks=1):
    """A join in which each row has one partner, and so comes back once and in order."""
    return geoshard.join(frame, zones(), source_keep=list(names), ranks=ranks)


def kept(names):
    return {f"source_{name}": name for name in names}


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_arrow_columns_come_back_as_they_were(ranks):
    back = pa.table(carried(pa.table(VALUES | PLACES), VALUES, ranks))
    for name, values in VALUES.items():
        assert back[f"source_{name}"].combine_chunks().equals(values), name


def test_pandas_columns_come_back_as_they_were():
    frame = pa.table(VALUES | PLACES).to_pandas()
    frame["large"] = pd.array([2**63 - 1, None, 0], "Int64")
    frame["flag"] = pd.array([True, None, False], "boolean")
    frame["full"] = pd.array([1, 2, 3], "UInt8")
    frame["backed"] = pd.array([1, None, 3], "int16[pyarrow]")
    frame["size"] = pd.Categorical(["S", None, "L"], ["S", "M", "L"], ordered=True)
    back = carried(frame, frame).to_pandas()
    pd.testing.assert_frame_equal(back[list(kept(frame))].rename(columns=kept(frame)), frame)


def test_polars_columns_come_back_as_they_were():
    frame = pl.DataFrame(pa.table(VALUES | PLACES)).with_columns(
        size=pl.Series(["S", None, "L"], dtype=pl.Enum(["S", "M", "L"])),
        kind=pl.Series(["b", "a", None], dtype=pl.Categorical),
    )
    back = carried(frame, frame.columns).to_polars()
    back = back.select(list(kept(frame.columns))).rename(kept(frame.columns))
    assert back.schema == frame.schema and back.equals(frame)


def test_duckdb_columns_come_back_as_they_were():
    database = duckdb.connect()
    database.register("rows", pa.table(VALUES | PLACES))
    relation = database.sql("FROM rows")
    database.register("pairs", carried(relation, relation.columns))
    back = database.sql(f"SELECT {', '.join(kept(relation.columns))} FROM pairs")
    assert back.types == relation.types
    assert back.to_arrow_table().columns == relation.to_arrow_table().columns


def test_integers_of_an_unmatched_row_do_not_become_floats():
    points = pickups().assign(big=2**62 + 1).head(1)
    back = geoshard.join(zones(), points, keep="big", keep_unmatched=True).to_pandas()
    assert back["target_big"].tolist() == [2**62 + 1, pd.NA, pd.NA]
    assert back["target"].tolist() == [40, pd.NA, pd.NA]


def test_a_column_of_mixed_objects_is_text():
    frame = pickups().head(3).assign(tags=[["a", "b"], None, 3])
    back = pa.table(carried(frame.assign(few=pd.arrays.SparseArray([0, 1, 0])), ["tags", "few"]))
    assert back["source_few"].to_pylist() == [0, 1, 0]
    assert back["source_tags"].to_pylist() == ["['a', 'b']", None, "3"]


def test_bins_split_a_summary():
    frame = pickups().assign(band=lambda rows: pd.cut(rows["fare"], [0, 1.5, 10]))
    bands = geoshard.join(zones().head(2), frame, by="band").to_pandas()["band"]
    assert bands.tolist() == ["(0.0, 1.5]", "(1.5, 10.0]", "(1.5, 10.0]"] and bands.cat.ordered


def test_summaries_have_the_types_of_their_columns():
    frame = pa.table(VALUES | PLACES)
    back = pa.table(geoshard.join(zones(), frame, by="small", max=["zoned", "single"], sum="small"))
    assert back["small"].type == pa.int8() and back["sum_small"].type == pa.int64()
    assert back["max_zoned"].type == VALUES["zoned"].type
    assert back["max_single"].type == pa.float32()


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:32631", "+proj=laea +lon_0=1 +datum=WGS84"])
@pytest.mark.parametrize("library", ["geopandas", "pandas", "polars", "duckdb", "arrow", "result"])
def test_the_coordinate_system_passes_through_each_library(library, crs):
    first = geoshard.join(pickups(crs), zones(), output_geometry="source", keep="fare")
    database = duckdb.connect()
    database.register("first", first)
    ways = {"duckdb": lambda: database.sql("FROM first"), "result": lambda: first}
    frame = ways.get(library, getattr(first, f"to_{library}", None))()
    back = geoshard.near(frame, zones(), nearest=1).to_geopandas()
    assert back.crs.equals(crs, ignore_axis_order=True)
    assert back["target"].tolist() == ["west", "west", "east"]
    assert back.geometry.tolist() == pickups(crs).geometry.tolist()[:3]


def test_the_active_geometry_is_the_one_that_is_joined():
    frame = pickups().assign(spot=gpd.points_from_xy([5.5] * 4, [5.5] * 4, crs=4326))
    pairs = geoshard.join(frame.set_geometry("spot"), zones()).to_pandas()
    assert pairs["target"].tolist() == ["far"] * 4
    assert geoshard.join(frame.geometry, zones()).to_pandas()["source"].tolist() == [40, 30, 20]


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(4),
        pd.Index([5, 5, -1, 5], dtype="int16"),
        pd.Index(["007", "7", "NA", "x"], name="id"),
        pd.Index([1.0, 2.5, 1e-9, 4.0]),
        pd.date_range("2024-03-31", periods=4, freq="h", tz="Europe/Berlin"),
        pd.CategoricalIndex(["b", "a", "c", "d"]),
    ],
    ids=lambda index: str(index.dtype),
)
def test_the_index_is_the_id(index):
    frame = pickups().assign(id=[9, 8, 7, 6]).set_axis(index)
    with warnings.catch_warnings(action="ignore", category=geoshard.GeoshardWarning):
        pairs = geoshard.join(frame, zones()).to_geopandas()
    assert pairs["source"].tolist() == index[:3].tolist() and pairs["source"].dtype == index.dtype
    assert pairs.geometry.tolist() == frame.geometry.tolist()[:3]


def test_an_id_that_is_given_comes_before_the_index():
    pairs = geoshard.join(zones(), pickups(), source_id="rent").to_pandas()
    assert (pairs["source"].tolist(), pairs["target"].tolist()) == ([1, 1, 2], [40, 30, 20])
    pairs = geoshard.join(zones(), pickups(), row_ids=True).to_pandas()
    assert (pairs["source"].tolist(), pairs["target"].tolist()) == ([0, 0, 1], [0, 1, 2])


@pytest.mark.parametrize(
    "frame",
    [
        fixes(),
        fixes().set_index("time"),
        fixes().rename(columns={"vehicle_id": "who"}).assign(user_id=1).set_index(["who", "time"]),
        fixes().set_index("vehicle_id", drop=False),
        fixes().rename_axis("id"),
        pd.concat([part.reset_index(drop=True) for _, part in fixes().groupby("vehicle_id")]),
    ],
    ids=["rows", "times", "both", "also a column", "named rows", "concatenated"],
)
def test_the_index_of_positions_is_the_id_only_if_it_names_objects(frame):
    trips = geoshard.trips(frame).to_pandas()
    assert (trips["id"].tolist(), trips["fixes"].tolist()) == ([7, 8], [6, 6])


def test_zones_are_named_by_their_index():
    flows = geoshard.trips(fixes(), zones=zones(), flows=True).flows.to_pandas()
    assert flows[["origin_cell", "trips"]].to_numpy().tolist() == [["west", 2]]
    run = geoshard.trips(fixes(), zones=zones().set_axis([5, 6, 7]), flows=True)
    assert run.to_pandas()["origin_zone"].tolist() == [5, 5]
    assert run.flows.to_pandas()["origin_cell"].tolist() == [5]


def test_movement_jobs_keep_the_types_of_ids_and_zones():
    ours = fixes("Asia/Tokyo").astype({"vehicle_id": "int32"})
    visits = geoshard.visits(ours, zones=zones().set_axis([5, 6, 7])).to_pandas()
    assert (visits["id"].dtype, visits["zone"].tolist()) == ("int32", [5, 5])
    assert str(visits["enter_time"].dt.tz) == "Asia/Tokyo"
    theirs = fixes().head(6).assign(vehicle_id="007")
    met = geoshard.encounters(ours, with_=theirs, within="100m").to_pandas()
    assert (met["first_id"].tolist(), met["second_id"].tolist()) == ([7, 8], ["007", "007"])
    met = geoshard.encounters(
        ours.set_index("vehicle_id").rename_axis("who"),
        with_=theirs.set_index("vehicle_id").rename_axis("who"),
        within="100m",
    )
    assert met.to_pandas()["second_id"].tolist() == ["007", "007"]
    points = geoshard.tracks(ours).to_geopandas()
    assert (points.crs, points.geometry.x.tolist()) == ("EPSG:4326", ours["lon"].tolist())


def test_times_and_days_are_in_the_zone_of_the_frame():
    frame = fixes("Asia/Tokyo")
    starts = geoshard.trips(frame).to_pandas()["start_time"]
    assert str(starts.dt.tz) == "Asia/Tokyo" and starts[0] == frame["time"][0]
    for zone, day in ((None, "2024-05-15"), (UTC, "2024-05-14")):
        days = geoshard.join(zones().head(1), frame, period="day", timezone=zone).to_pandas()
        assert days["period"].astype(str).tolist() == [day]


@pytest.mark.filterwarnings("ignore::geoshard.GeoshardWarning")
@pytest.mark.filterwarnings("ignore:Extension type")
@pytest.mark.parametrize("library", ["pandas", "polars", "duckdb"])
def test_empty_frames_give_empty_frames(library):
    def empty(frame):
        if library == "pandas":
            return frame.iloc[:0]
        table = pa.table(frame.to_arrow() if hasattr(frame, "geometry") else frame)
        if library == "duckdb":
            return duckdb.from_arrow(table).limit(0)
        return pl.DataFrame(table.replace_schema_metadata()).clear()

    for job in (geoshard.join, geoshard.near, geoshard.overlay):
        whole = job(zones(), zones(), keep="rent").to_geopandas()
        result = job(zones(), empty(zones()), keep="rent")
        assert result.to_geopandas().columns.tolist() == whole.columns.tolist()
        assert (len(result.to_geopandas()), result.to_polars().height) == (0, 0)
        assert result.to_geopandas().crs == whole.crs
    run = geoshard.trips(empty(fixes()), flows=True)
    assert (len(run.to_geopandas()), len(run.flows.to_pandas())) == (0, 0)
    assert geoshard.join(zones(), empty(pickups()), count=True).to_pandas()["count"].sum() == 0


def random_shape(rng, kinds):
    x, y = rng.randrange(12), rng.randrange(12)
    square = shapely.box(x, y, x + 3, y + 3)
    line = shapely.LineString([(x, y), (x + 2, y + rng.randrange(3)), (x + 1, y + 4)])
    return {
        "none": None,
        "empty": shapely.Polygon(),
        "point": shapely.Point(x, y),
        "high point": shapely.Point(x, y, 5),
        "points": shapely.MultiPoint([(x, y), (y, x)]),
        "line": line,
        "ring": square.exterior,
        "lines": shapely.MultiLineString([line, [(y, x), (y + 1, x)]]),
        "polygon": square,
        "holed": square.difference(shapely.Point(x + 1.5, y + 1.5).buffer(1, quad_segs=2)),
        "polygons": shapely.MultiPolygon([square, shapely.box(x + 4, y, x + 5, y + 1)]),
        "collection": shapely.GeometryCollection([shapely.Point(x - 1, y), line]),
    }[rng.choice(kinds)]


@pytest.mark.parametrize(
    "kinds",
    [
        ["point", "high point", "none"],
        ["point", "points", "empty"],
        ["line", "none"],
        ["line", "lines"],
        ["polygon", "holed", "none", "empty"],
        ["polygon", "holed", "polygons", "none"],
        ["point", "ring", "holed", "collection", "none"],
    ],
    ids=" ".join,
)
@pytest.mark.filterwarnings("ignore::geoshard.GeoshardWarning")
def test_random_shapes_join_as_in_geopandas(kinds, monkeypatch):
    monkeypatch.setattr("geoshard._arrow_files.BATCH_BYTES", 200)
    rng = random.Random(" ".join(kinds))
    left, right = (
        gpd.GeoDataFrame(
            geometry=[random_shape(rng, own) for _ in range(40)],
            index=rng.sample(range(1000), 40),
            crs=3857,
        )
        for own in (kinds, ["polygon", "holed"])
    )
    expected = gpd.sjoin(left, right)
    pairs = geoshard.join(left, right, output_geometry="source", ranks=2).to_geopandas()
    assert len(expected) > 20
    assert sorted(zip(pairs["source"], pairs["target"], strict=True)) == sorted(
        expected["index_right"].items()
    )
    assert shapely.equals_identical(
        pairs.geometry.array, left.geometry[pairs["source"]].array
    ).all()
    left.to_parquet("left.parquet")
    right.to_parquet("right.parquet")
    from_wkb = geoshard.join("left.parquet", "right.parquet").to_pandas()
    assert pairs["matrix"].tolist() == from_wkb["matrix"].tolist()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"output_geometry": "source"},
        {"output_geometry": "target", "keep_unmatched": True},
        {"keep_unmatched": True},
        {"sum": "fare"},
        {"unmatched": "source"},
        {"unmatched": "target"},
    ],
    ids=str,
)
@pytest.mark.parametrize("crs", [4326, 3857])
def test_a_join_has_the_geometry_that_the_program_would_write(options, crs):
    loaded = geoshard.join(zones(), pickups(crs), **options).to_geopandas()
    geoshard.join(zones(), pickups(crs), output="out.parquet", **options)
    written = gpd.read_parquet("out.parquet")
    assert len(written) > 0 and loaded.crs == written.crs
    assert loaded.columns.tolist() == written.columns.tolist()
    assert loaded.geometry.tolist() == written.geometry.tolist()


def test_the_times_of_zones_do_not_set_the_clock_of_a_file(tmp_path):
    path = tmp_path / "fixes.csv"
    path.write_text("id,time,lon,lat\n" + "".join(f"a,2020-01-01 00:0{i},1,1\n" for i in range(3)))
    edited = [pd.Timestamp("2020-01-01", tz="Asia/Tokyo")]
    area = gpd.GeoDataFrame({"edited": edited}, geometry=[shapely.box(0, 0, 2, 2)], crs=4326)
    entered = geoshard.visits(path, zones=area).to_pandas()["enter_time"]
    assert entered.tolist() == [pd.Timestamp("2020-01-01", tz="UTC")]


def test_a_kept_column_leaves_the_type_of_the_jobs_own_alone():
    minutes = [0, 1, 60, 61, 120, 121]
    frame = pd.DataFrame({"id": "a", "time": [NOON + timedelta(minutes=m) for m in minutes]})
    table = geoshard.tracks(frame.assign(lon=1.5, lat=1.5, run=True), keep="run").to_pandas()
    assert (table["run"].nunique(), table["kept_run"].tolist()) == (3, [True] * 6)


def test_the_times_of_one_side_do_not_set_the_clock_of_the_other(tmp_path):
    path = tmp_path / "fixes.csv"
    path.write_text("id,time,lon,lat\na,2020-01-01 00:00,1,1\n")
    time = [pd.Timestamp("2020-01-01 09:00", tz="Asia/Tokyo")]
    area = gpd.GeoDataFrame({"time": time}, geometry=[shapely.box(0, 0, 2, 2)], crs=4326)
    assert len(geoshard.join(area, path, during="1min").to_pandas()) == 1
