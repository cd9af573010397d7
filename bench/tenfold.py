"""Every command on ten copies of its workload, in little memory."""

import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import cluster
import near
import polars as pl
import positions
import scaling
import traffic
from measure import ROOT, Bench, Word, time_once

import movement

COPIES = 10
BUDGET_MIB = 256

# A name, the job with one copy and with ten, and a count that must then be ten times as great.
Case = tuple[str, list[Word], list[Word], str]


def copied(table: pl.LazyFrame, folder: Path, **shifts: int | timedelta) -> Path:
    """Copy n has n times the shift added to each named column."""
    folder.mkdir()
    for n in range(COPIES):
        moved = (pl.col(name) + n * shift for name, shift in shifts.items())
        table.with_columns(moved).sink_parquet(folder / f"{n}.parquet", compression_level=1)
    return folder


def fleets(source: Path, folder: Path) -> Path:
    """Other vehicles, in other years."""
    fixes = pl.read_csv(source, try_parse_dates=True).lazy()
    numbered = fixes.with_columns(pl.col("id").str.strip_prefix("car").cast(pl.Int64))
    return copied(numbered, folder, id=10**7, time=timedelta(days=364))


def position_cases(bench: Bench, folder: Path) -> Iterator[Case]:
    one = positions.fleet(bench, 40)[0]
    ten = fleets(one, folder / "fleet")
    jobs: list[tuple[str, list[Word], str]] = [
        ("trips", [], "trips"),
        ("hexbin", list(positions.LEVELS), "binned"),
        ("stays", [], "stays"),
        ("visits", ["--zones", movement.depots_in(bench, one, 1000)], "visits"),
        ("tracks", [], "clean_fixes"),
    ]
    for job, flags, count in jobs:
        yield job, [job, one, *flags], [job, ten, *flags], count
    rows = movement.MINUTE_OF_ROWS["encounters"]
    one, _ = bench.workload(f"p{rows}.csv", bench.script("make_positions.py"), "--rows", rows)
    ten = fleets(one, folder / "few")
    yield "encounters", ["encounters", one], ["encounters", ten], "encounters"


def shape_cases(bench: Bench, folder: Path) -> Iterator[Case]:
    shapes, _ = bench.workload("join", bench.script("make_join_workloads.py"))
    one = [shapes / f"zones_{side}.tsv" for side in "ab"]
    ten = [folder / path.name for path in one]
    for paths in zip(one, ten, strict=True):
        time_once([sys.executable, ROOT / "bench/tile_workload.py", *paths, "--copies", COPIES])
    yield "overlay", ["overlay", *one], ["overlay", *ten], "source_rows"
    if not (tables := near.spatialbench(bench)):
        return
    trips, buildings, _ = tables
    many = copied(pl.scan_parquet(trips).select("t_pickuploc"), folder / "pickups")
    points = ["--source-geometry", "t_pickuploc", "--crs", "EPSG:4326"]
    for job, target, count in (
        ("join", near.layers(bench)[0], "pairs"),
        ("near", buildings, "pairs"),
    ):
        yield job, [job, trips, target, *points], [job, many, target, *points], count


def other_cases(bench: Bench, folder: Path) -> Iterator[Case]:
    waves = [folder / f"{count}.csv" for count in (3000, 3000 * COPIES)]
    for path in waves:
        time_once([traffic.PROGRAM, "generate", "crossroads", "-o", path, "--waves", path.stem])
    job: list[Word] = ["cluster", *cluster.JOIN, *cluster.REST]
    yield "cluster", [*job, waves[0]], [*job, waves[1]], "positions"
    events, zones = traffic.workload(bench)
    (folder / "taxi").mkdir()
    for n in range(COPIES):
        shutil.copyfile(events, folder / f"taxi/{n}.csv")
    one, ten = (traffic.job(bench, "ours", path, zones) for path in (events, folder / "taxi"))
    yield "traffic", one, ten, "rows"


def measure(bench: Bench, case: Case, folder: Path) -> None:
    name, one, ten, count = case
    output: list[Word] = [] if name == "traffic" else ["-o", bench.output("ours.parquet")]
    little: list[Word] = ["--memory", f"{BUDGET_MIB}MiB", "--scratch", folder]
    usual_s = bench.geoshard(*one, *output).seconds
    expected = COPIES * bench.report()["counts"][count]
    seconds = bench.geoshard(*ten, *output, *little).seconds
    report = bench.report()
    above_idle = scaling.peak_bytes(bench) - report["greatest_per_rank"]["idle_memory_bytes"]
    bench.note(
        name,
        f"{sum(file['rows'] for file in report['inputs'])} rows in {seconds:.1f} s: "
        f"{seconds / usual_s:.1f}x the time, {above_idle / (BUDGET_MIB << 20):.2f}x the budget "
        f"over idle, {scaling.total_gb(bench, 'spilled_bytes'):.1f} GB spilled; "
        f"{report['counts'][count]} {count} of {expected}",
    )
    if report["counts"][count] != expected:
        bench.disagreements.append(f"{name} on {COPIES} copies")


def tenfold(bench: Bench) -> None:
    """The copies take up to 15 GB, and so are not kept. Jobs spill up to 30 GB more."""
    folder = bench.data / "tenfold"
    for cases in (shape_cases, other_cases, position_cases):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for case in cases(bench, folder):
            measure(replace(bench, repeats=1), case, folder)
    shutil.rmtree(folder)
