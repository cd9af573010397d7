"""Position files as users save them. Each vehicle has two fixes, so its trip shows every field."""

import csv
import gzip
import io
import random
import subprocess
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support.program import RANK_COUNTS

START = datetime(2020, 6, 13, 11, 50, tzinfo=UTC)
HEADER = ["vehicle_id", "timestamp", "lon", "lat", "speed"]


def make_fixes(vehicles=60):
    rng = random.Random(1)
    fixes = []
    for vehicle in range(vehicles):
        time = START + timedelta(hours=vehicle * 5, seconds=rng.randrange(600))
        for step in (0, 1):
            place = round(rng.uniform(-74.1, -73.9), 6), round(rng.uniform(40.6, 40.8), 6)
            name = f"Süd {vehicle:03}"
            fixes.append((name, time + timedelta(minutes=step), *place, vehicle))
    rng.shuffle(fixes)
    return fixes


FIXES = make_fixes()


def iso(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def table(header=HEADER, row=lambda *fix: fix, time=iso, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n", **dialect})
    if header:
        writer.writerow(header)
    writer.writerows(row(name, time(when), *rest) for name, when, *rest in FIXES)
    return out.getvalue()


def written(pattern, zone="UTC"):
    return lambda time: time.astimezone(ZoneInfo(zone)).strftime(pattern)


def day_number(time):
    return (time - datetime(1899, 12, 30, tzinfo=UTC)) / timedelta(days=1)


def expected_trips(keep=lambda fix: True):
    fixes = sorted(filter(keep, FIXES))
    return [
        (a[0], iso(a[1]), a[2], a[3], iso(b[1]), b[2], b[3])
        for a, b in zip(fixes, fixes[1:], strict=False)
        if a[0] == b[0]
    ]


def trips_in(geoshard):
    return [
        (r["id"], r["start_time"], float(r["start_lon"]), float(r["start_lat"]))
        + (r["end_time"], float(r["end_lon"]), float(r["end_lat"]))
        for r in geoshard.rows("out.csv")
    ]


def trips(geoshard, content, *flags, name="in.csv", ranks=1):
    geoshard.write(name, content)
    return geoshard.job("trips", name, "-o", "out.csv", *flags, ranks=ranks)


def with_commas(name, time, lon, lat, speed):
    return name, time, str(lon).replace(".", ","), str(lat).replace(".", ","), speed


CLEAN = table()
LINES = CLEAN.splitlines(keepends=True)
FALSE_ROW = 'x\nghost,2020-06-13T12:00:00Z,1,1,1,""\n'
SAVED = {
    "tabs": [table(delimiter="\t")],
    "bars": [table(delimiter="|")],
    "spaces": [table(delimiter=" ")],
    "space after comma": [CLEAN.replace(",", ", ")],
    "decimal commas": [table(row=with_commas, delimiter=";")],
    "quoted decimal commas": [table(row=with_commas)],
    "all quoted, CRLF, BOM": ["\ufeff" + table(quoting=csv.QUOTE_ALL, lineterminator="\r\n")],
    "CR": [table(lineterminator="\r")],
    "no final line end": [CLEAN.rstrip()],
    "title": ["Fleet export, June,,,\nExported,2020-07-01,,,\n,,,,\n" + CLEAN],
    "comments": ["# a, b\n" + "".join(LINES[:50]) + '# "note\n' + "".join(LINES[50:]) + "# end\n"],
    "empty rows": ["\n" + CLEAN.replace("\n", "\n\n,,,,\n")],
    "trailing separators": [LINES[0] + "".join(LINES[1:]).replace("\n", ",\n")],
    "joined files": ["".join(LINES[:50] + LINES[:1] + LINES[50:])],
    "order and case": [
        table(["Latitude (deg)", "MMSI", "LON", "BaseDateTime"], lambda n, t, x, y, _: (y, n, x, t))
    ],
    "bare id loses": [table(["id", *HEADER], lambda *fix: (id(fix), *fix))],
    "line breaks in quotes": [table([*HEADER, "note"], lambda *fix: (*fix, FALSE_ROW * 20))],
    "wkt": [table(["id", "time", "where"], lambda n, t, x, y, _: (n, t, f"POINT ({x} {y})"))],
    "offset": [table(time=written("%Y-%m-%d %H:%M:%S.000%z", "Asia/Kolkata"))],
    "epoch": [table(time=lambda time: int(time.timestamp()))],
    "epoch ms": [table(time=lambda time: int(time.timestamp()) * 1000)],
    "spreadsheet": [table(time=day_number), "--time-format", "spreadsheet"],
    "day first": [table(time=written("%d/%m/%Y %H:%M:%S"))],
    "month first": [table(time=written("%m/%d/%Y %I:%M:%S %p"))],
    "two columns": [
        table(["id", "Date", "Time", "x", "y"], lambda n, t, x, y, _: (n, t[:10], t[11:19], x, y))
    ],
    "zone": [table(time=written("%F %T", "America/New_York")), "--timezone", "America/New_York"],
    "pattern": [table(time=written("%Hh%Mm%S %d.%m.%y")), "--time-format", "%Hh%Mm%S %d.%m.%y"],
    "no header": [table(None), *["--id", 0, "--time", 1, "--lon", 2, "--lat", 3]],
    "UTF-16": [CLEAN.encode("utf-16"), "--encoding", "UTF-16"],
    "packed under its plain name": [gzip.compress(CLEAN.encode())],
    "Latin-1": [CLEAN.encode("latin-1"), "--encoding", "LATIN1"],
}


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("way", SAVED)
def test_a_file_saved_another_way_gives_the_same_trips(geoshard, way, ranks):
    result = trips(geoshard, *SAVED[way], ranks=ranks)
    assert trips_in(geoshard) == expected_trips()
    assert result.count("rows") == len(FIXES)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (table(time=written("01/02/2020 %H:%M")), "--time-format day-first"),
        (table(time=day_number), "--time-format spreadsheet"),
        (table(None), "--lon 2 --lat 3 or --lon 3 --lat 2"),
        (table(["vehicle_id", "timestamp", "lon", "lat", "lat"]), "could both be meant"),
        (table(row=lambda n, t, x, y, s: (n, t, y, x * 2, s)), "swapped"),
        (table(row=lambda *fix: (7, *fix)), "in.csv:2: the row has 6 fields, not 5"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("latin-1"), "--encoding"),
        ("car,130516,080000,136.000000,38.000000,90,0,1\n", "--input-layout esri"),
    ],
    ids=range(9),
)
def test_what_is_ambiguous_is_refused_by_name(geoshard, content, named):
    geoshard.write("in.csv", content)
    assert named in geoshard.fails("trips", "in.csv", "-o", "out.csv")


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(("name", "pack"), [("in.csv.gz", gzip.compress), ("IN.CSV.ZST", zstd)])
def test_an_archive_is_read_whole_or_not_at_all(geoshard, name, pack):
    packed = pack(CLEAN[:1000].encode()) + pack(CLEAN[1000:].encode())
    trips(geoshard, packed, name=name, ranks=3)
    assert trips_in(geoshard) == expected_trips()
    geoshard.write(name, packed[:-3])
    assert "truncated" in geoshard.fails("trips", name, "-o", "out.csv", ranks=3)


@pytest.mark.parametrize("path", ["days", "days/*"])
def test_files_of_a_folder_may_differ_in_layout(geoshard, path):
    other = table(HEADER[::-1], lambda *fix: fix[::-1], delimiter=";").splitlines(keepends=True)
    geoshard.write("days/1.csv", "".join(LINES[:40]))
    geoshard.write("days/2.csv", "")
    geoshard.write("days/3.csv.gz", gzip.compress("".join(LINES[:1] + LINES[40:80]).encode()))
    geoshard.write("days/later/4.txt", "".join(other[:1] + other[80:]))
    geoshard.write("days/later/_SUCCESS", "done")
    result = geoshard.job("trips", path, "-o", "out.csv", ranks=4)
    assert trips_in(geoshard) == expected_trips()
    assert [file["rows"] for file in result.report["inputs"]] == [39, 0, 40, 41]


def with_bad_rows():
    lines = [line.replace("\n", ',"a\nb"\n') for line in LINES]
    lines[90:90] = ["x,2020-06-13T12:00:00Z,1,118.24,0,\n", "y,noon,1,1,0,\n"]
    return "".join([*lines, "cut,2020-06"])


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_the_first_bad_line_is_named_or_all_are_saved(geoshard, ranks):
    geoshard.write("in.csv", with_bad_rows())
    message = geoshard.fails("trips", "in.csv", "-o", "out.csv", ranks=ranks)
    assert "error: in.csv:181: latitude 118.24 is outside [-90, 90]" in message

    result = trips(geoshard, with_bad_rows(), "--skip-bad-rows", ranks=ranks)
    assert trips_in(geoshard) == expected_trips()
    assert result.count("bad_rows") == 3
    assert [(row["line"], row["row"][:3]) for row in geoshard.rows("out.rejects.csv")] == [
        ("181", "x,2"),
        ("182", "y,n"),
        ("245", "cut"),
    ]


def test_rows_that_state_nothing_are_counted(geoshard):
    time = iso(START)
    extra = f"a,{time},,,1\na,{time},NA,NA,1\na,{time},181,91,1\na,,1,1,1\na,null,1,1,1\n"
    result = trips(geoshard, CLEAN + extra, ranks=2)
    assert (result.count("no_position"), result.count("no_time")) == (3, 2)
    assert trips_in(geoshard) == expected_trips()


@pytest.mark.parametrize("content", ["", LINES[0], "".join(LINES[:2])])
def test_more_ranks_than_rows(geoshard, content):
    trips(geoshard, content, ranks=7)
    assert geoshard.bytes("out.csv").startswith(b"id,start_time") and not trips_in(geoshard)


@pytest.mark.parametrize(
    ("flags", "keep"),
    [
        (["--where", "vehicle_id=Süd 003,Süd 010"], lambda f: f[4] in (3, 10)),
        (["--where", "SPEED=5..20", "--where", "speed=10.5.."], lambda f: 11 <= f[4] <= 20),
        (["--where", "speed=7.0"], lambda f: f[4] == 7),
        (["--where", "time=2020-06-15..2020-06-16"], lambda f: f[1].day in (15, 16)),
        (["--bbox", "-74.05,40.6,-73.9,40.77"], lambda f: f[2] >= -74.05 and f[3] <= 40.77),
        (["--bbox", "170,0,-74,90"], lambda f: f[2] <= -74),
    ],
)
def test_rows_are_chosen_and_the_rest_counted(geoshard, flags, keep):
    result = trips(geoshard, CLEAN, *flags, ranks=2)
    assert trips_in(geoshard) == expected_trips(keep) != []
    assert result.count(f"excluded_by_{flags[0][2:]}") == sum(not keep(fix) for fix in FIXES)


def test_projected_coordinates_are_brought_to_degrees(geoshard):
    from pyproj import Transformer

    project = Transformer.from_crs(4326, 2263, always_xy=True).transform
    content = table(["id", "time", "x", "y"], lambda n, t, x, y, _: (n, t, *project(x, y)))
    geoshard.write("in.csv", content)
    assert "--crs" in geoshard.fails("trips", "in.csv", "-o", "out.csv")
    trips(geoshard, content, "--crs", "EPSG:2263")
    for found, expected in zip(trips_in(geoshard), expected_trips(), strict=True):
        assert found[2:4] == pytest.approx(expected[2:4], abs=2e-5)


def test_parts_of_a_composite_id_stay_apart(geoshard):
    rows = [f"{name},{t},1,1.0{t}\n" for name in ("a|b,c", "a,b|c") for t in (0, 60)]
    trips(geoshard, "fleet,car,t,lon,lat\n" + "".join(rows), "--id", "fleet,car")
    assert [trip[0] for trip in trips_in(geoshard)] == ["a\\|b|c", "a|b\\|c"]
    trips(geoshard, "t,lon,lat\n0,1,1\n60,2,2\n", "--id", "@file")
    assert [trip[0] for trip in trips_in(geoshard)] == ["in.csv"]


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_dedupe_keeps_the_least_place(geoshard, ranks):
    further_east = table(None, lambda n, t, x, y, s: (n, t, x + 1, y, s))
    content = LINES[0] + further_east + "".join(LINES[1:]) * 2
    assert "67% of a sample" in trips(geoshard, content, ranks=ranks).stderr
    result = trips(geoshard, content, "--dedupe", ranks=ranks)
    assert trips_in(geoshard) == expected_trips()
    assert result.count("repeated_fixes") == 2 * len(FIXES)
    assert "--dedupe" not in result.stderr


def test_ids_that_never_repeat_are_warned_of(geoshard):
    assert "no id occurs twice" in trips(geoshard, CLEAN, "--id", "lon", ranks=3).stderr
    assert "no id occurs twice" not in trips(geoshard, CLEAN, ranks=3).stderr


def test_a_row_past_the_limit_is_refused(geoshard):
    block = gzip.compress(b"x" * (1 << 24), 1)
    geoshard.write("in.csv.gz", gzip.compress(CLEAN.encode()) + block * 33)
    assert "longer than the limit" in geoshard.fails("trips", "in.csv.gz", "-o", "out.csv")


@pytest.mark.parametrize(
    ("name", "flags", "id_column"),
    [
        ("NYHarbor_2020_06_30_first_hour.csv", [], "MMSI"),
        ("marinecadastre_ais_500.csv", [], "MMSI"),
        ("liverpool_route14_outbound.csv", [], "vehicle_id"),
        ("movebank_galapagos_albatrosses.csv", [], "individual-local-identifier"),
        ("aisdk_header.csv", ["--time-format", "day-first"], "MMSI"),
    ],
)
def test_inspect_agrees_with_a_plain_reader(geoshard, shared, name, flags, id_column):
    path = shared / "data/positions" / name
    rows = geoshard.rows(str(path))
    names = [c for c in rows[0] if c.lower() in ("lat", "latitude", "location-lat")]
    placed = [row for row in rows if row[names[0]] and float(row[names[0]]) != 91]
    result = geoshard.job("inspect", path, *flags, ranks=3)
    assert result.count("rows") == len(rows)
    assert result.count("distinct_ids") == len({row[id_column] for row in placed})
    _, south, _, north = map(float, result.report["facts"]["extent"].split(","))
    latitudes = [float(row[names[0]]) for row in placed]
    assert (south, north) == (min(latitudes), max(latitudes))
    assert f"id '{id_column}'" in result.stdout


@pytest.mark.parametrize("header", ["", "wkt\n"])
def test_a_lone_column_of_wkt_is_not_cut_at_its_commas_or_spaces(geoshard, header):
    shapes = ["MULTIPOINT ((0 0), (1 1))", "LINESTRING (0 0, 1 1)", "POINT EMPTY", "POINT (1 2)"]
    geoshard.write("in.tsv", header + "\n".join(shapes * 3))
    result = geoshard.job("inspect", "in.tsv")
    assert (result.count("rows"), result.count("vertices")) == (12, 15)


def test_bad_rows_replace_no_file_of_the_user(geoshard):
    geoshard.write("in.csv", CLEAN + f"a,{iso(START)},east,1,1\n")
    geoshard.write("out.rejects.csv", "my notes\n")
    assert "--rejects" in geoshard.fails("trips", "in.csv", "-o", "out.csv", "--skip-bad-rows")
    assert geoshard.bytes("out.rejects.csv") == b"my notes\n"
