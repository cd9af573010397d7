"""What a second rank gains where ranks read or write one file, and the single steps of that."""

import os
import statistics
import subprocess
from pathlib import Path

import polars as pl
import positions
import scaling
from measure import ROOT, Bench, Word, time_once

PAIRS = 5


def one_row_group(plain: Path) -> Path:
    path = plain.with_suffix(".parquet")
    if not path.exists():
        table = pl.read_csv(plain, try_parse_dates=True)
        table.write_parquet(path, compression="snappy", row_group_size=table.height)
    return path


def gain(bench: Bench, case: str, job: list[Word]) -> None:
    """The two take turns, so that a change in the machine's speed meets both."""
    outputs = {1: bench.output("peer.csv"), 2: bench.output("ours.csv")}
    command: list[Word] = [ROOT / "build/geoshard", *job, "--quiet"]
    pairs = [
        [
            bench.time_afresh([*command, "-o", path, "--ranks", n]).seconds
            for n, path in outputs.items()
        ]
        for _ in range(PAIRS)
    ]
    scaling.same(bench, f"{case} on 2 ranks", *outputs.values())
    runs = " ".join(f"{one:.2f}/{two:.2f}" for one, two in pairs)
    bench.note(
        case, f"{statistics.median(one / two for one, two in pairs):.2f}x on 2 ranks   {runs}"
    )


def second_rank(bench: Bench) -> None:
    fleet, _ = positions.fleet(bench, 40)
    gain(bench, "trips --paths", ["trips", fleet, "--paths"])
    gain(bench, "hexbin --levels 12", ["hexbin", fleet, "--levels", 12])
    gain(bench, "trips, gzip", ["trips", positions.packed(fleet)])
    gain(bench, "trips, one row group", ["trips", one_row_group(fleet)])


def geopackage(bench: Bench) -> None:
    """The whole job, against ogr2ogr's mere conversion of its result from FlatGeobuf."""
    fleet, _ = positions.fleet(bench, 4)
    job: list[Word] = ["hexbin", fleet, "--levels", 10, "-o"]
    result = bench.data / "hexagons.fgb"
    time_once([ROOT / "build/geoshard", *job, result, "--quiet"])
    ours = bench.geoshard(*job, bench.output("ours.gpkg"))
    writing_s = bench.report()["phases"][-1]["wall_s"]["greatest"]
    peer = bench.timed("ogr2ogr", bench.output("peer.gpkg"), result)
    rows = bench.report()["outputs"][0]["rows"]
    bench.compare("GeoPackage", ours, "ogr2ogr", peer, f"{rows} rows, written in {writing_s:.2f} s")


def large_shuffle(bench: Bench) -> None:
    """Beyond what 32 bits count. The program checks the order of all that arrives."""
    subprocess.run(
        ["cmake", "--build", ROOT / "build", "--target", "large_shuffle"],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    launcher = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "-n", "2"]
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    run = time_once([*launcher, *as_root, ROOT / "build/large_shuffle"])
    bench.note("shuffle", run.output.strip())
