"""Positions that come straight from Parquet's pages are those that the same rows give as text."""

import datetime as dt
import random

import pytest
from support.program import optional_module, require_feature

require_feature("parquet")
pa, pq = optional_module("pyarrow"), optional_module("pyarrow.parquet")

START = dt.datetime(2024, 3, 1, tzinfo=dt.UTC)
PLAIN = {"use_dictionary": False}
DELTAS = {"id": "DELTA_BYTE_ARRAY", "time": "DELTA_BINARY_PACKED", "lon": "BYTE_STREAM_SPLIT"}


def fixes():
    """Nulls come singly, and in runs that are longer than a page and than a batch."""
    rng = random.Random(1)
    for row in range(6000):
        values = [f"bus {row % 7}", START + dt.timedelta(seconds=row), 9 + row / 1e5, 48 + row % 7]
        values[0] = "" if row % 1000 == 999 else values[0]
        yield [
            None if rng.random() < 0.05 or row // 700 == 2 * column + 1 else value
            for column, value in enumerate(values)
        ]


@pytest.mark.parametrize(
    ("ranks", "options"),
    [
        (1, {}),
        (2, PLAIN | {"data_page_version": "2.0"}),
        (4, {"dictionary_pagesize_limit": 20, "row_group_size": 1100}),
        (7, PLAIN | {"column_encoding": DELTAS, "row_group_size": 300}),
    ],
)
def test_nulls_and_uneven_pages(geoshard, ranks, options):
    rows = list(fixes())
    types = {"id": pa.string(), "time": pa.timestamp("us", "UTC"), "lon": "f8", "lat": "f8"}
    table = pa.table(list(map(list, zip(*rows, strict=True))), schema=pa.schema(types))
    pq.write_table(
        table, geoshard.folder / "in.parquet", data_page_size=900, write_batch_size=37, **options
    )
    lines = (",".join("" if value is None else str(value) for value in row) + "\n" for row in rows)
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(lines))

    text = geoshard.job("tracks", "in.csv", "-o", "text.csv", "--skip-bad-rows")
    pages = geoshard.job("tracks", "in.parquet", "-o", "pages.csv", "--skip-bad-rows", ranks=ranks)
    assert geoshard.bytes("pages.csv") == geoshard.bytes("text.csv")
    assert pages.count("positions") == sum(map(all, rows))
    assert pages.count("no_time") == text.count("no_time") > 700 * 0.8


@pytest.mark.parametrize("nullable", [True, False])
def test_a_page_with_too_few_values_is_damage(geoshard, nullable):
    """It lies in the second row group, beyond the sample."""
    times = [START + dt.timedelta(minutes=row) for row in range(3100)]
    table = pa.table(
        {"id": ["bus"] * 3100, "time": times, "lon": [9.5] * 3100, "lat": [48.5] * 3100}
    )
    table = table.cast(pa.schema(field.with_nullable(nullable) for field in table.schema))
    options = {"column_encoding": {"time": DELTAS["time"]}, "compression": None}
    pq.write_table(table, geoshard.folder / "in.parquet", row_group_size=3000, **PLAIN, **options)
    # The size of a block of deltas, its parts, and the number of values.
    header = b"\x80\x02\x04"
    assert geoshard.bytes("in.parquet").count(header + b"\x64") == 1
    geoshard.write(
        "in.parquet", geoshard.bytes("in.parquet").replace(header + b"\x64", header + b"\x61")
    )
    assert "damaged" in geoshard.fails("tracks", "in.parquet", "-o", "out.csv")
