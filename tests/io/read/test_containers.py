"""Archives, packed files and downloaded folders give the rows of the plain files."""

import bz2
import gzip
import json
import lzma
import os
import random
import resource
import subprocess
import tarfile
import zipfile

import pytest
from support.archives import parquet, tarred, zipped, zstd
from support.fleet import expected_trips, fleet, table, trips_of
from support.program import RANK_COUNTS, optional_module, require_feature

FIXES = fleet([f"v{i:02}" for i in range(9)])
TRIPS = expected_trips(FIXES)
PARTS = {f"data/{i}.csv": table(FIXES[i * 9 : i * 9 + 9]) for i in range(12)}
NOTES = {
    "README.txt": "Read me, please.\n",
    "LICENSE": "All rights, reserved\n",
    "data/guide.pdf": "%PDF-1.4\0\0",
    "__MACOSX/data/._0.csv": "\0\5",
}


def columns_of(fixes, names=("id", "time", "lon", "lat")):
    return {name: [getattr(fix, name) for fix in fixes] for name in names}


ARCHIVES = {
    "a.zip": zipped,
    "a.tar": tarred,
    "a.tar.gz": lambda members: gzip.compress(tarred(members)),
    "a.TGZ": lambda members: gzip.compress(tarred(members)),
    "a.tar.bz2": lambda members: bz2.compress(tarred(members)),
    "a.tar.xz": lambda members: lzma.compress(tarred(members)),
    "a.tar.zst": lambda members: zstd(tarred(members)),
    "download": zipped,
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_an_archive_gives_the_rows_of_its_members(geoshard, name):
    geoshard.write(name, ARCHIVES[name](NOTES | PARTS))
    for ranks in RANK_COUNTS if name in ("a.zip", "a.tar.gz") else (1,):
        assert trips_of(geoshard, name, ranks=ranks) == TRIPS
    report = geoshard.job("inspect", name).report
    assert report["facts"]["files_left_out"] == "'README.txt', 'LICENSE', 'guide.pdf'"
    assert [(file["path"], file["rows"]) for file in report["inputs"]] == [(name, len(FIXES))]


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.xz"])
def test_an_archive_in_a_pipe(geoshard, name):
    command = geoshard.command("inspect", "-", "--report", "report.json", ranks=2)
    subprocess.run(command, input=ARCHIVES[name](PARTS), cwd=geoshard.folder, check=True)
    assert json.loads(geoshard.bytes("report.json"))["counts"]["positions"] == len(FIXES)


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("a.csv.bz2", bz2.compress),
        ("a.csv.xz", lzma.compress),
        ("a.csv.zst", lambda content: zstd(content, "--long=31")),
        ("a.csv", gzip.compress),
        ("a", bz2.compress),
    ],
)
def test_packed_files_of_several_streams(geoshard, name, pack):
    text = table(FIXES).encode()
    first, second = pack(text[:1000]), pack(text[1000:])
    geoshard.write(name, first + second)
    assert trips_of(geoshard, name) == TRIPS
    for damaged in (first + second[:-6], first + b"??" + second[2:], first[: len(first) // 2]):
        geoshard.write(name, damaged)
        assert "damaged" in geoshard.fails("hexbin", name, "-o", "out.csv")


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.tar.xz"])
def test_damage_anywhere_is_an_error_or_harmless(geoshard, name):
    whole = ARCHIVES[name](PARTS)
    rng = random.Random(3)
    failures = 0
    for _ in range(8):
        at = rng.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]
        for content in (whole[:at], flipped):
            geoshard.write(name, content)
            result = geoshard.call("hexbin", name, "--levels", 0, "-o", "out.csv")
            assert result.code in (0, 1), result.stderr
            failures += result.code
            if result.code == 0 and at > 0:
                assert sum(int(row["count"]) for row in geoshard.rows("out.csv")) == len(FIXES)
    assert failures >= 12


def test_members_of_any_format(geoshard):
    records = [vars(fix) | {"time": fix.time.isoformat()} for fix in FIXES[72:]]
    members = {
        "a.csv.gz": gzip.compress(table(FIXES[:36]).encode()),
        "bä.parquet": parquet(columns_of(FIXES[36:72])),
        "c.json": json.dumps(records),
        "empty.csv": "",
    }
    (geoshard.folder / "scratch").mkdir()
    for name in ("a.zip", "a.tar.gz"):
        geoshard.write(name, ARCHIVES[name](members))
        assert trips_of(geoshard, name, "--scratch", "scratch", ranks=2) == TRIPS
    assert list((geoshard.folder / "scratch").iterdir()) == []


def test_large_members_that_are_read_twice(geoshard):
    records = [{"id": i, "lon": 1, "lat": 2, f"extra{i % 2}": "x" * 500} for i in range(10_000)]
    geoshard.write(
        "a.tgz", gzip.compress(tarred({f"{n}.json": json.dumps(records) for n in "abc"}), 1)
    )
    assert geoshard.job("inspect", "a.tgz").count("geometries") == 30_000


def test_a_bad_row_is_named_by_member_and_line(geoshard):
    geoshard.write("a.zip", zipped(PARTS | {"data/7.csv": PARTS["data/7.csv"] + "v,?,1,2\n"}))
    for ranks in (1, 4):
        assert "a.zip/data/7.csv:11: " in geoshard.fails(
            "trips", "a.zip", "-o", "o.csv", ranks=ranks
        )


def test_layer_chooses_members(geoshard):
    geoshard.write("a.zip", zipped({"x/fixes.csv": table(FIXES), "x/fleet.csv": "id,make\n1,b\n"}))
    assert "--layer" in geoshard.fails("trips", "a.zip", "-o", "out.csv")
    for layer in ("fixes", "FIXES.csv", "x/fi*"):
        assert trips_of(geoshard, "a.zip", "--layer", layer) == TRIPS
    assert "'fleet.csv'" in geoshard.fails("trips", "a.zip", "--layer", "no", "-o", "out.csv")


def test_a_gtfs_feed_is_its_stops_or_another_table(geoshard):
    geoshard.write("feed/routes.txt", "route_id\n1\n")
    geoshard.write("feed/stops.txt", "zone_id,stop_id,stop_lat,stop_lon\nz,S1,34,113\n")
    geoshard.write("feed/shapes.txt", "shape_id,shape_pt_lat,shape_pt_lon\nA,34,113\nB,34,113\n")
    geoshard.ok("join", "feed", "feed", "--target-layer", "shapes", "-o", "out.csv")
    pairs = [(row["source"], row["target"]) for row in geoshard.rows("out.csv")]
    assert pairs == [("S1", "A"), ("S1", "B")]


def test_no_members_name_becomes_a_path(geoshard):
    content = parquet(columns_of(FIXES))
    escape = geoshard.folder / "escaped.parquet"
    (geoshard.folder / "deep/scratch").mkdir(parents=True)
    for name in ("../../escaped.parquet", str(escape)):
        geoshard.write("a.tar", tarred({name: content}))
        assert trips_of(geoshard, "a.tar", "--scratch", "deep/scratch") == TRIPS
    assert {path.name for path in geoshard.folder.rglob("*")} == {
        "a.tar",
        "deep",
        "scratch",
        "trips.csv",
    }


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ([("a.zip", zipped(PARTS))], "within an archive"),
        ([("a.csv", tarred(PARTS))], "within an archive"),
        ([("a.csv", table(FIXES)), ("a.csv", table(FIXES))], "twice"),
        ([("a.csv", table(FIXES)), ("a.csv.bak", table(FIXES))], "copy"),
        ([("t/_delta_log/0.json", "{}"), ("t/a.csv", table(FIXES))], "Delta"),
        ([("a.shp", "")], "Shapefile"),
        ([("README", "text")], "no data"),
    ],
)
def test_archives_that_are_refused(geoshard, members, cause):
    geoshard.write("a.tar", tarred(members))
    assert cause in geoshard.fails("hexbin", "a.tar", "-o", "out.csv")


def run_capped(geoshard, name):
    """With little memory, and with no room for a large file."""

    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (100, 100))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100 << 20, 100 << 20))

    command = geoshard.command("hexbin", name, "--levels", 0, "-o", "out.csv", "--memory", "64MiB")
    with subprocess.Popen(
        command, cwd=geoshard.folder, preexec_fn=cap, stderr=subprocess.PIPE, text=True
    ) as process:
        said = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert usage.ru_maxrss < 300_000 or "ASAN_OPTIONS" in os.environ
    return os.waitstatus_to_exitcode(status), said


ROW = b"1,2," + b"0" * 1019 + b"\n"
HEADER = b"lon,lat,filler\n"


def test_a_thousandfold_archive_is_streamed(geoshard):
    archive = zipfile.ZipFile(geoshard.folder / "a.zip", "w", zipfile.ZIP_DEFLATED)
    with archive, archive.open("a.csv", "w") as member:
        member.write(HEADER)
        for _ in range(400):
            member.write(b"1,2,3\n" * 174_000)
    assert run_capped(geoshard, "a.zip")[0] == 0
    assert geoshard.rows("out.csv")[0]["count"] == str(400 * 174_000)


def test_growth_beyond_the_limits_is_refused(geoshard):
    rows = zstd(ROW * (64 << 10), "-9")
    geoshard.write("a.csv.zst", zstd(HEADER) + rows * 1000)
    geoshard.write(
        "b.zip", zipped({"a.csv.gz": gzip.compress(HEADER) + gzip.compress(ROW * (8 << 10)) * 2000})
    )
    header = tarfile.TarInfo("a.csv")
    header.size = 1 << 40
    geoshard.write("c.tar.gz", gzip.compress(header.tobuf() + bytes(1 << 20)))
    for name in ("a.csv.zst", "b.zip", "c.tar.gz"):
        code, said = run_capped(geoshard, name)
        assert (code, "limit of 5000 times" in said) == (1, True), said
    geoshard.write("d.zip", zipped({"a.parquet": bytes(120 << 20)}))
    require_feature("parquet")
    assert "limit of 100 times" in run_capped(geoshard, "d.zip")[1]


def test_a_downloaded_folder(geoshard):
    for name, content in (NOTES | PARTS).items():
        geoshard.write(f"set/{name}", content)
    (geoshard.folder / "set/data/0.csv").rename(geoshard.folder / "set/data/license_plates.txt")
    assert trips_of(geoshard, "set") == TRIPS
    assert trips_of(geoshard, *sorted(geoshard.folder.glob("set/[!_]*"))) == TRIPS
    geoshard.write("set/data.zip", zipped(PARTS))
    assert "count twice" in geoshard.fails("trips", "set", "-o", "out.csv")


@pytest.mark.parametrize("name", ["part-0000", "a.parq", "a.csv", "a.parquet.gzip", "a.parquet.gz"])
def test_parquet_by_its_first_bytes(geoshard, name):
    geoshard.write(name, parquet(columns_of(FIXES)))
    assert trips_of(geoshard, name, ranks=2) == TRIPS


def test_packed_parquet(geoshard):
    geoshard.write("a.parquet.xz", lzma.compress(parquet(columns_of(FIXES))))
    assert trips_of(geoshard, "a.parquet.xz") == TRIPS


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_hive_folders_are_columns_as_for_duckdb(geoshard, kind):
    require_feature("parquet")
    duckdb = optional_module("duckdb").connect()
    geoshard.write("plain.csv", table(FIXES))
    duckdb.execute(f"""
        COPY (SELECT id AS vehicle_id, time, lon, lat, hour(time) AS shift,
                     CASE id WHEN 'v01' THEN NULL ELSE 'a/b é=' || id END AS depot
              FROM '{geoshard.folder}/plain.csv')
        TO '{geoshard.folder}/hive' (FORMAT {kind}, PARTITION_BY (shift, depot, vehicle_id))""")
    for ranks in RANK_COUNTS:
        assert trips_of(geoshard, "hive", ranks=ranks) == TRIPS
    geoshard.ok("trips", "hive", "--where", "shift>6", "--keep", "shift,depot", "-o", "out.parquet")
    found = duckdb.sql(f"SELECT id, shift, depot FROM '{geoshard.folder}/out.parquet'").fetchall()
    names = sorted({fix.id for fix in FIXES})
    assert found == [(name, 9, None if name == "v01" else f"a/b é={name}") for name in names]


def test_a_date_in_a_folder_goes_with_a_clock_in_the_file(geoshard):
    geoshard.write("t/date=2022-05-17/a.csv", table(FIXES, pattern="{id},%T,{lon},{lat}"))
    assert trips_of(geoshard, "t") == TRIPS


def test_a_store_knows_a_member_and_its_unpacked_file_as_one(geoshard):
    geoshard.write("a.zip", zipped(PARTS))
    geoshard.write("0.csv", PARTS["data/0.csv"])
    load = ("hexbin", "--levels", 0, "--period", "day", "-o", "store.sqlite")
    assert geoshard.job(*load, "a.zip", ranks=2).count("inputs_added") == len(PARTS)
    assert geoshard.job(*load, "a.zip").count("inputs_loaded_before") == len(PARTS)
    assert geoshard.job(*load, "0.csv").count("inputs_loaded_before") == 1


@pytest.mark.parametrize("name", ["in.tar.gz", "in.tgz"])
def test_zeros_after_a_packed_tar_are_padding(geoshard, name):
    geoshard.write(name, gzip.compress(tarred({"a.csv": "lon,lat\n1,2\n3,4\n"})) + bytes(700))
    assert geoshard.job("hexbin", name, "-o", "out.csv").count("binned") == 2
