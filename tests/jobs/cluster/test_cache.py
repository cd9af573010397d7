"""A cached run gives what an uncached one does, and a cache that cannot be trusted is rebuilt."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from jobs.cluster.cases import check, known_case, lines_of, reference_case
from support.program import require_feature


def cached(geoshard, case, *more, ranks=1):
    """Checks a run with the cache, and returns what the summary says of that."""
    result = check(geoshard, case, "--cache", "cache", *more, ranks=ranks)
    state = result.report["facts"]["cache"].split(":")[0]
    phases = {phase["name"] for phase in result.report["phases"]}
    assert phases.isdisjoint({"read", "link"}) == (state == "used")
    assert result.count("rows") == result.report["inputs"][0]["rows"] > 0
    return state


def test_other_parameters_and_ranks_use_it(geoshard, shared):
    small = ["--memory", "1MiB"]
    assert cached(geoshard, known_case(shared, "austin_tsa1"), *small, ranks=4) == "built"
    assert cached(geoshard, known_case(shared, "austin_tsa2"), *small, ranks=7) == "used"
    assert cached(geoshard, known_case(shared, "austin_slices4"), ranks=1) == "used"
    assert cached(geoshard, known_case(shared, "austin_method2"), ranks=1) == "built"
    assert cached(geoshard, known_case(shared, "austin_method2"), ranks=2) == "used"
    assert cached(geoshard, known_case(shared, "austin_tsa1"), ranks=2) == "used"


def test_it_serves_outputs_that_the_first_run_did_not_ask_for(geoshard, shared):
    case = known_case(shared, "ny_harbor_tsa1")
    check(geoshard, case, "--points", "p1.csv", "--matches", "m1.csv")
    assert cached(geoshard, case) == "built"
    assert cached(geoshard, case, "--points", "p2.csv", "--matches", "m2.csv", ranks=2) == "used"
    assert geoshard.bytes("p1.csv") == geoshard.bytes("p2.csv")
    assert geoshard.bytes("m1.csv") == geoshard.bytes("m2.csv")


def test_an_edit_that_keeps_size_and_time_makes_it_stale(geoshard, shared):
    case = known_case(shared, "tiny")
    text = "".join(lines_of(case.path))
    case.path = geoshard.write("in.csv", text)
    assert cached(geoshard, case) == "built"
    before = case.path.stat()
    geoshard.write("in.csv", text.replace(",5\n", ",7\n"))
    os.utime(case.path, ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = reference_case(shared, case.path, case.flags)
    assert edited.table != case.table
    assert cached(geoshard, edited) == "stale, rebuilt"


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("name", "harm", "state"),
    [
        ("points-1", lambda data: flipped(data, len(data) // 2), "damaged"),
        ("links-0", lambda data: flipped(data, 6), "damaged"),
        ("links-1", lambda data: data[:-1], "damaged"),
        ("points-0", None, "damaged"),
        ("manifest", lambda data: data[:-3], "damaged"),
        ("manifest", lambda data: data.replace(b"cache 2", b"cache 0", 1), "of another format"),
    ],
)
def test_damage_is_noticed(geoshard, shared, name, harm, state):
    case = known_case(shared, "ny_harbor_tsa2")
    cached(geoshard, case, ranks=2)
    (path,) = geoshard.folder.glob(f"cache/*/{name}")
    if harm:
        path.write_bytes(harm(path.read_bytes()))
    else:
        path.unlink()
    assert cached(geoshard, case, ranks=2) == f"{state}, rebuilt"
    assert cached(geoshard, case) == "used"


def test_the_name_of_the_output_does_not_matter(geoshard):
    geoshard.ok("generate", "crossroads", "-o", "in.csv", "--waves", 2)
    command = ["cluster", "in.csv", "--eps-sp", 100, "--cache", "cache"]
    runs = [geoshard.job(*command, "-o", name) for name in ("first.csv", "second.csv")]
    assert [run.report["facts"]["cache"].split(":")[0] for run in runs] == ["built", "used"]


def test_a_cache_of_format_1_is_replaced_and_its_answer_not_repeated(geoshard):
    """It holds 007 and 7 as one object, and lacks the links across the antimeridian."""
    fixture = Path(__file__).parent / "cache_of_format_1"
    shutil.copy(fixture / "positions.csv", geoshard.folder)
    command = ["cluster", "positions.csv", "--eps-sp=100", "--matches=m.csv", "--cache=cache"]
    geoshard.ok(*command)
    (folder,) = geoshard.folder.glob("cache/*")  # Its name follows the input's path.
    shutil.copytree(fixture / "files", folder, dirs_exist_ok=True)
    for state in ("of another format, rebuilt", "used"):
        assert geoshard.job(*command, ranks=2).report["facts"]["cache"].startswith(state)
        pairs = [(row["obj_a"], row["obj_b"]) for row in geoshard.rows("m.csv")]
        assert pairs == [("007", "7"), ("007", "8"), ("7", "8")]


def test_the_clock_of_the_input_has_a_cache_of_its_own(geoshard):
    geoshard.write("in.csv", "id,time,lon,lat\na,1970-01-02 00:00:00,5,5\n")
    command = ["cluster", "in.csv", "--eps-sp=9", "-o", "out.csv", "--cache=cache"]
    for flags, time in (([], "02T00"), (["--input-timezone=+01:00"], "01T23")):
        geoshard.ok(*command, *flags)
        assert geoshard.rows("out.csv")[0]["t_first"] == f"1970-01-{time}:00:00Z"


def test_a_change_that_is_only_in_a_geopackages_log_is_seen(geoshard):
    require_feature("gdal")
    rows = (f"{name},{t},{10 + t / 1e4},50\n" for name in "abc" for t in range(20))
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(rows))
    geoshard.ok("tracks", "in.csv", "-o", "in.gpkg")
    job = ("cluster", "in.gpkg", "--eps-sp", 100, "--cache", "cache", "-o", "out.csv")
    with closing(sqlite3.connect(geoshard.folder / "in.gpkg", isolation_level=None)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        [(table,)] = editor.execute("SELECT table_name FROM gpkg_contents")
        assert geoshard.job(*job).count("points") == 60
        editor.execute(f"DELETE FROM {table} WHERE id = 'c'")
        assert geoshard.job(*job).count("points") == 40
