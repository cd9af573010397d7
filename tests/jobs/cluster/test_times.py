"""Calendar times come out as calendar times, and plain numbers as numbers."""

from datetime import UTC, datetime

import pytest
from support.pages import drawn_runs
from support.program import RANK_COUNTS, optional_module, require_feature

OUTPUTS = ["-o", "out.csv", "--points", "points.csv", "--matches", "matches.csv"]
START_S = -100  # So that some are before 1970.


def write(geoshard, spell):
    rows = [
        f"{name},{spell(START_S + 10 * step)},{8 + step / 5000},{47 + offset}\n"
        for name, offset in (("a", 0), ("b", 0.0001), ("c", 1))
        for step in range(40)
    ]
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(rows))


def spelt(pattern):
    return lambda seconds: datetime.fromtimestamp(int(seconds), UTC).strftime(pattern)


def tables(geoshard, *flags, ranks=1):
    geoshard.ok("cluster", "in.csv", "--eps-sp", "50", *OUTPUTS, *flags, ranks=ranks)
    return [geoshard.rows(name) for name in OUTPUTS[1::2]]


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_all_tables_also_from_the_cache(geoshard, ranks):
    write(geoshard, str)
    numbers = tables(geoshard, "--cache", "cache")
    assert all(numbers) and numbers[0][0]["t_first"] == str(START_S)
    assert tables(geoshard, "--cache", "cache", ranks=ranks) == numbers

    iso = spelt("%Y-%m-%dT%H:%M:%SZ")
    expected = [
        [{k: iso(v) if k.split("_")[0] == "t" else v for k, v in row.items()} for row in table]
        for table in numbers
    ]
    write(geoshard, spelt("%d.%m.%Y %H:%M:%S"))
    for _ in ("built", "used"):
        assert tables(geoshard, "--cache", "cache", ranks=ranks) == expected


def test_typed_times_stay_typed(geoshard):
    require_feature("parquet")
    duckdb = optional_module("duckdb")
    write(geoshard, spelt("%Y-%m-%d %H:%M:%S"))
    duckdb.read_csv(str(geoshard.folder / "in.csv")).write_parquet(f"{geoshard.folder}/in.parquet")
    geoshard.ok("cluster", "in.parquet", "--eps-sp", "50", "-o", "out.parquet")
    table = duckdb.read_parquet(str(geoshard.folder / "out.parquet"))
    found = table.aggregate("typeof(min(t_first)), epoch(min(t_first)), epoch(max(t_last))")
    assert found.fetchall() == [("TIMESTAMP WITH TIME ZONE", START_S, START_S + 390)]


def test_the_map_is_the_same_for_both(geoshard):
    require_feature("maps")
    drawn = []
    for spell in (str, spelt("%Y-%m-%d %H:%M:%S")):
        write(geoshard, spell)
        tables(geoshard, "--map", "map.html", "--report", "run.json")
        drawn.append(drawn_runs(geoshard)[0]["shapes"]["segments"])
        geoshard.ok("map", "run.json", "-o", "map.html")
        drawn.append(drawn_runs(geoshard)[0]["shapes"]["segments"])
    assert (
        drawn[0] == drawn[1] == drawn[2] == drawn[3]
        and sum(len(line) for (line,) in drawn[0]) == 120
    )
