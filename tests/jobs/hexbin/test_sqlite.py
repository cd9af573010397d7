"""Hexagons of many files in one SQLite store, against the table of all their positions."""

import gzip
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest
from support.archives import zipped
from support.program import RANK_COUNTS
from support.splits import random_loads

HEADER = "id,lon,lat,time,load"
FLAGS = ("--levels", "3,6", "--period", "day", "--value", "load", "--density")
FIGURES = ("count", "value_count", "sum", "min", "max", "mean", "area_km2", "per_km2")
RELEASED = Path(__file__).parent / "released/june.sqlite"


def positions(seed, count, first_day, days):
    """With values whose sum depends on the order of adding, unless it is exact."""
    chance = random.Random(seed)
    lines = []
    for _ in range(count):
        time = datetime.fromtimestamp(int((first_day + chance.random() * days) * 86400), UTC)
        value = chance.choice(["", 0.1, 1e17, -1e17, 1e-300, chance.uniform(-9, 9)])
        place = f"{chance.uniform(10, 10.1)},{chance.uniform(50, 50.1)}"
        lines.append(f"v{chance.randrange(5)},{place},{time.isoformat()},{value}")
    return lines


# They share the 30th of June.
JUNE = positions(6, 100, 18441, 2)
JULY = positions(7, 100, 18442.9, 2)


def write(geoshard, name, lines):
    geoshard.write(name, "".join(f"{line}\n" for line in [HEADER, *lines]))


@pytest.fixture
def geoshard(geoshard):
    write(geoshard, "june.csv", JUNE)
    write(geoshard, "july.csv", JULY)
    return geoshard


def query(geoshard, sql):
    with closing(sqlite3.connect(geoshard.folder / "store.sqlite")) as database, database:
        return database.execute(sql).fetchall()


def stored(geoshard):
    return query(geoshard, "SELECT * FROM geohex_counts ORDER BY 1, 2")


def table_of(geoshard, lines):
    write(geoshard, "all.csv", lines)
    geoshard.ok("hexbin", "all.csv", "-o", "table.csv", *FLAGS)
    return sorted(
        (
            row["period"],
            f"{row['level']:0>2}:{row['cell']}",
            *(float(row[name]) if row[name] else None for name in FIGURES),
        )
        for row in geoshard.rows("table.csv")
    )


def load(geoshard, words, **how):
    return geoshard.job("hexbin", *words.split(), "-o", "store.sqlite", *FLAGS, **how)


def doubts(geoshard, words, flags=FLAGS):
    before = geoshard.bytes("store.sqlite")
    message = geoshard.fails("hexbin", *words.split(), "-o", "store.sqlite", *flags)
    assert geoshard.bytes("store.sqlite") == before
    return "--replace" in message and "--add" in message


@pytest.mark.parametrize("seed", range(8))
def test_any_split_in_any_order_leaves_the_same_store(geoshard, seed):
    chance = random.Random(seed)
    lines = positions(seed, chance.choice([10, 300, 8000]), 18441, 3)
    for names in random_loads(chance, geoshard, HEADER, lines):
        load(geoshard, " ".join(names), ranks=chance.choice([1, 1, RANK_COUNTS[seed % 4]]))
    assert stored(geoshard) == table_of(geoshard, lines)


def test_a_period_may_exceed_the_memory(geoshard):
    for seed in range(2):
        write(geoshard, f"{seed}.csv", positions(seed, 20_000, 18441, 1))
    flags = "--levels", 12, "--period-label", "all", "--memory", "1MiB"
    for name in ("0.csv", "1.csv"):
        result = geoshard.job("hexbin", name, "-o", "store.sqlite", *flags, ranks=2)
    assert result.spilled_bytes > 0
    geoshard.ok("hexbin", "0.csv", "1.csv", "-o", "table.csv", *flags)
    assert query(geoshard, "SELECT geohex, count FROM geohex_counts ORDER BY 1") == [
        ("12:" + row["cell"], int(row["count"])) for row in geoshard.rows("table.csv")
    ]


def test_a_changed_file_is_a_correction_or_an_addition(geoshard):
    load(geoshard, "june.csv july.csv")
    write(geoshard, "june.csv", JUNE[20:])
    assert doubts(geoshard, "june.csv")
    for _ in range(2):
        assert "july.csv" in load(geoshard, "june.csv --replace").report["warnings"][-1]
        assert stored(geoshard) == table_of(geoshard, JUNE[20:] + JULY)

    write(geoshard, "june.csv", JUNE[:20])
    assert doubts(geoshard, "june.csv")
    for words in ("june.csv --add", "june.csv --add", "june.csv"):
        load(geoshard, words)
    assert stored(geoshard) == table_of(geoshard, JUNE + JULY)


def test_an_unknown_file_replaces_its_periods(geoshard):
    load(geoshard, "june.csv")
    load(geoshard, "july.csv --replace")
    assert stored(geoshard) == table_of(geoshard, [x for x in JUNE if "06-29" not in x] + JULY)
    assert doubts(geoshard, "june.csv")
    load(geoshard, "june.csv --replace")
    assert stored(geoshard) == table_of(geoshard, JUNE + JULY)


def test_a_period_does_not_mix_levels_values_or_calendars(geoshard):
    load(geoshard, "june.csv")
    for flags in (FLAGS[2:], FLAGS[:4], (*FLAGS, "--timezone", "America/Lima")):
        assert doubts(geoshard, "june.csv", flags)
        assert doubts(geoshard, "july.csv", flags)
    geoshard.ok("hexbin", "june.csv", "-o", "store.sqlite", "--period", "month", "--levels", 0)
    assert query(geoshard, "SELECT count FROM geohex_counts WHERE period = '2020-06'") == [(100,)]


def test_files_that_are_deduplicated_together_are_one_input(geoshard):
    write(geoshard, "more.csv", JUNE[:50] + JULY)
    for ranks in (1, 4):
        load(geoshard, "june.csv more.csv --dedupe", ranks=ranks)
        assert stored(geoshard) == table_of(geoshard, JUNE + JULY)
    assert doubts(geoshard, "more.csv")


@pytest.mark.parametrize(
    "loads", [["june.csv", "july.csv"], ["july.csv --add", "june.csv"], ["june.csv july.csv"]]
)
def test_a_released_store_goes_on(geoshard, loads):
    shutil.copy(RELEASED, geoshard.folder / "store.sqlite")
    query(geoshard, "CREATE TABLE notes AS SELECT 'mine'")
    assert stored(geoshard) == table_of(geoshard, JUNE)
    assert doubts(geoshard, "july.csv")
    for words in loads:
        load(geoshard, words)
    assert stored(geoshard) == table_of(geoshard, JUNE + JULY)
    assert query(geoshard, "SELECT * FROM notes") == [("mine",)]


@pytest.mark.parametrize("ending", [".gz", ".zip"])
def test_packed_files_of_one_name_in_two_folders_add_up(geoshard, ending):
    for folder, lon in (("a", 10), ("b", 20)):
        text = f"lon,lat\n{lon},50\n{lon},51\n".encode()
        packed = gzip.compress(text) if ending == ".gz" else zipped({"part.csv": text})
        path = geoshard.write(f"{folder}/part.csv{ending}", packed)
        geoshard.ok("hexbin", path, "-o", "store.sqlite", "--levels=3", "--period-label=x")
    with closing(sqlite3.connect(geoshard.folder / "store.sqlite")) as store:
        assert store.execute("SELECT sum(count) FROM geohex_counts").fetchone() == (4,)
