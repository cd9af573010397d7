"""The same fixes give the same trips in Parquet, JSON, point layers and GPX."""

import gzip
import json
import random
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from support.geo_samples import collection, convert, json_lines
from support.program import optional_module, require_feature

START = datetime(2024, 3, 5, 22, 0, 0, 250_000, tzinfo=UTC)
PLUS_TWO = timezone(timedelta(hours=2))


def make_fixes():
    rng = random.Random(6)
    fixes = []
    for vehicle in ("007", "bus ü", "12"):
        time = START
        for _ in range(60):
            time += timedelta(seconds=rng.choice([30, 30, 30, 45, 60, 2000]))
            lon, lat = round(rng.uniform(-0.2, 0.2), 5), round(rng.uniform(51, 51.2), 5)
            fixes.append((vehicle, time, lon, lat))
    return fixes


FIXES = make_fixes()
IDS, TIMES, LONS, LATS = map(list, zip(*FIXES, strict=True))


def trips(geoshard, *arguments, ranks=1):
    geoshard.ok("trips", *arguments, "-o", "trips.csv", ranks=ranks)
    return geoshard.rows("trips.csv")


def trips_of_text(geoshard, fixes):
    lines = [f"{name},{time.isoformat()},{lon},{lat}\n" for name, time, lon, lat in fixes]
    geoshard.write("clean.csv", "id,time,lon,lat\n" + "".join(lines))
    rows = trips(geoshard, "clean.csv")
    assert len(rows) > 10
    return rows


def point_features():
    return [
        {
            "type": "Feature",
            "properties": {"vehicle_id": name, "time": time.astimezone(PLUS_TWO).isoformat()},
            "geometry": {"type": "Point", "coordinates": [lon, lat]},
        }
        for name, time, lon, lat in FIXES
    ]


def nested_objects():
    return [
        {"vehicle": {"id": name}, "timestamp": time.timestamp(), "at": {"lon": lon, "lat": lat}}
        for name, time, lon, lat in FIXES
    ]


def parquet(columns, *flags, **options):
    def save(geoshard):
        require_feature("parquet")
        arrow = optional_module("pyarrow")
        plain = {"id": IDS, "time": TIMES, "lon": LONS, "lat": LATS}
        table = arrow.table({k: v for k, v in {**plain, **columns(arrow)}.items() if v is not None})
        optional_module("pyarrow.parquet").write_table(
            table,
            geoshard.folder / "fixes.parquet",
            row_group_size=25,
            data_page_size=64,
            write_batch_size=7,
            **options,
        )
        return ["fixes.parquet", *flags]

    return save


def nested_columns(_):
    position = [{"longitude": lon, "latitude": lat} for _, _, lon, lat in FIXES]
    vehicle = [{"id": name, "stops": [1, 2]} for name in IDS]
    return {"id": None, "lon": None, "lat": None, "vehicle": vehicle, "position": position}


def decimals(arrow):
    return {
        name: arrow.array([Decimal(f"{value:.5f}") for value in values], arrow.decimal128(9, 5))
        for name, values in (("lon", LONS), ("lat", LATS))
    }


def geoarrow_points(geoshard):
    require_feature("parquet")
    geopandas = optional_module("geopandas")
    points = geopandas.points_from_xy(LONS, LATS, crs=4326)
    frame = geopandas.GeoDataFrame({"id": IDS, "time": TIMES}, geometry=points)
    frame.to_parquet(geoshard.folder / "fixes.parquet", geometry_encoding="geoarrow")
    return ["fixes.parquet"]


SAVERS = {
    "geojson": lambda run: [run.write("f.geojson", json.dumps(collection(point_features())))],
    "json lines": lambda run: [run.write("f.jsonl", json_lines(nested_objects()))],
    "geopackage": lambda run: [convert(run, point_features(), "f.gpkg")],
    "flatgeobuf": lambda run: [convert(run, point_features(), "f.fgb")],
    "shapefile": lambda run: [convert(run, point_features(), "f.shp", "-oo", "DATE_AS_STRING=YES")],
    "parquet": parquet(lambda _: {}, compression="zstd"),
    "nested": parquet(nested_columns),
    "decimal": parquet(decimals),
    "int96": parquet(lambda _: {}, use_deprecated_int96_timestamps=True),
    "nanoseconds": parquet(
        lambda arrow: {"time": arrow.array(TIMES, arrow.timestamp("ns", "UTC"))}
    ),
    "epoch": parquet(lambda _: {"time": [round(time.timestamp() * 1000) for time in TIMES]}),
    "date and clock": parquet(
        lambda _: {"date": [t.date() for t in TIMES], "time": [t.time() for t in TIMES]}
    ),
    "local time": parquet(
        lambda _: {"time": [t.astimezone(PLUS_TWO).replace(tzinfo=None) for t in TIMES]},
        "--timezone",
        "Europe/Athens",
    ),
    "geoarrow": geoarrow_points,
}


@pytest.mark.parametrize("way", SAVERS)
def test_saved_another_way(geoshard, way):
    arguments = SAVERS[way](geoshard)
    expected = trips_of_text(geoshard, FIXES)
    for ranks in (1, 3):
        assert trips(geoshard, *arguments, ranks=ranks) == expected


def test_parquet_nulls_are_left_out(geoshard):
    def gaps(values, every):
        return [None if i % every == 0 else value for i, value in enumerate(values)]

    arguments = parquet(lambda _: {"lon": gaps(LONS, 7), "time": gaps(TIMES, 11)})(geoshard)
    kept = [fix for i, fix in enumerate(FIXES) if i % 7 and i % 11]
    assert trips(geoshard, *arguments) == trips_of_text(geoshard, kept)


def test_projected_layer_comes_as_degrees(geoshard):
    layer = convert(geoshard, point_features(), "f.gpkg", "-t_srs", "EPSG:3857")
    for got, wanted in zip(trips(geoshard, layer), trips_of_text(geoshard, FIXES), strict=True):
        assert got["start_time"] == wanted["start_time"]
        assert float(got["end_lat"]) == pytest.approx(float(wanted["end_lat"]), abs=1e-9)
        assert float(got["end_lon"]) == pytest.approx(float(wanted["end_lon"]), abs=1e-9)


def gpx(*vehicles):
    text = '<?xml version="1.0"?>\n<gpx version="1.1" creator="test"><wpt lat="1" lon="2"/>'
    for vehicle in vehicles:
        text += '<trk><name>same</name><trkseg><trkpt lat="5" lon="5"/></trkseg><trkseg>'
        for name, time, lon, lat in FIXES:
            if name == vehicle:
                text += f'<trkpt lat="{lat}" lon="{lon}"><time>{time.isoformat()}</time></trkpt>\n'
        text += "</trkseg></trk>"
    return text + "</gpx>"


def test_gpx_tracks_are_named_by_file_and_number(geoshard):
    geoshard.write("rides/a.gpx", gpx("007", "12"))
    geoshard.write("rides/b.gpx.gz", gzip.compress(gpx("bus ü").encode()))
    names = {"007": "a.gpx#0", "12": "a.gpx#1", "bus ü": "b.gpx.gz#0"}
    expected = trips_of_text(geoshard, [(names[name], *rest) for name, *rest in FIXES])
    for ranks in (1, 3):
        assert trips(geoshard, "rides", ranks=ranks) == expected
    assert len(list((geoshard.folder / "rides").iterdir())) == 2


def test_truncated_gpx(geoshard):
    geoshard.write("a.gpx", gpx("007", "12")[:-500])
    assert "a.gpx" in geoshard.fails("trips", "a.gpx", "-o", "trips.csv")


@pytest.mark.parametrize(
    "members",
    [
        {"type": "bus", "points": [[1, 2]]},
        {"type": "car", "coordinates": [1, 2]},
        {"paths": ["x"]},
        {"features": ["wifi"]},
        {"attributes": {"lat": 50}},
    ],
)
def test_a_plain_record_is_no_shape(geoshard, members):
    geoshard.write("in.jsonl", json_lines([{"id": "a", "lon": 10, "lat": 50, **members}] * 2))
    geoshard.write("zone.csv", 'id,wkt\nz,"POLYGON((9 49,11 49,11 51,9 51,9 49))"\n')
    geoshard.ok("join", "zone.csv", "in.jsonl", "--count", "-o", "out.csv")
    assert [row["count"] for row in geoshard.rows("out.csv")] == ["2"]


def test_attributes_do_not_replace_a_member_of_the_record(geoshard):
    geoshard.write("in.jsonl", json_lines([{"lon": 10, "lat": 50, "attributes": {"lat": 5}}] * 2))
    assert "two values named 'lat'" in geoshard.fails("hexbin", "in.jsonl", "-o", "out.csv")
