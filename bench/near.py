"""near, overlay and summaries against the fastest peer that is installed."""

import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import shapely
from measure import Bench, Word, python

MODULES = {
    "sedonadb": "sedonadb",
    "duckdb": "duckdb_extension_spatial",
    "geopandas": "shapely",
    "scipy": "scipy",
}
PATIENCE = 60  # A peer is stopped at this many times geoshard's time.
Judge = Callable[[pl.DataFrame, pl.DataFrame], bool | str]


@dataclass
class Case:
    name: str
    ours: list[Word]
    peers: list[str]
    theirs: list[Word]
    judge: Judge
    their_flags: tuple[Word, ...] = ()


def distances(table: pl.DataFrame, column: str) -> pl.Series:
    return table.select(pl.col("source").cast(pl.Int64), column).sort(pl.all())[column]


def as_on_a_sphere(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool | str:
    """A sphere's distances are off by up to 0.6%."""
    if ours.height != theirs.height:
        return False
    own, other = distances(ours, "distance_m"), distances(theirs, "distance")
    return bool(np.allclose(own, other, rtol=0.006, atol=1))


def no_farther_than_in_degrees(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool | str:
    """No degree is 111.7 km long. In metres, SedonaDB would take hours."""
    keys = pl.col("source", "target").cast(pl.Int64)
    both = ours.with_columns(keys).join(theirs.with_columns(keys), on="source")
    if both.height != theirs.height or (both["distance_m"] > 111_700 * both["distance"] + 1).any():
        return False
    same = (both["target"] == both["target_right"]).sum()
    return f"in degrees it finds the nearest of {same / both.height:.0%}"


def in_degrees(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool | str:
    """Up to 0.0044 degrees is less than 500 m everywhere."""
    keys = pl.col("source", "target").cast(pl.Int64)
    sure = theirs.filter(pl.col("distance") < 0.0044).select(keys)
    missing = sure.join(ours.select(keys), on=["source", "target"], how="anti").height
    return missing == 0 and f"{theirs.height} pairs in degrees, {ours.height} in metres"


def same_totals(column: str, peer_column: str) -> Judge:
    def judge(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool:
        own = ours.select(target=pl.col("source").cast(pl.Int64), own=pl.col(column).cast(float))
        both = own.join(theirs.cast({"target": pl.Int64}), on="target", how="left").fill_null(0)
        return bool(np.allclose(both["own"], both[peer_column], rtol=1e-6, atol=1e-9))

    return judge


def same_counts_on_the_map(path: Path, key: str, shape: str) -> Judge:
    """SedonaDB finds nothing in a shape beyond 180 degrees, which geoshard wraps."""
    table = pl.read_parquet(path, columns=[key, shape])
    is_beyond = shapely.bounds(shapely.from_wkb(table[shape].to_numpy()))[:, 2] > 180.001
    is_kept = ~pl.col("source").cast(pl.Int64).is_in(table[key].filter(is_beyond).to_list())
    return lambda ours, theirs: same_totals("count", "n")(ours.filter(is_kept), theirs)


def layers(bench: Bench) -> tuple[Path, Path]:
    states, urban = bench.data / "states.parquet", bench.data / "urban.parquet"
    if not urban.exists():
        script, prefix = bench.script("make_states.py"), os.environ["GEOSHARD_PREFIX"]
        subprocess.run([sys.executable, script, prefix, bench.data], check=True)
    return states, urban


def spatialbench(bench: Bench) -> list[Path]:
    """The trips, the buildings and 100,000 of the trips, or nothing."""
    folder = bench.data / "spatialbench"
    trips, buildings, some = (folder / f"{name}.parquet" for name in ("trip", "building", "some"))
    if not some.exists():
        if not shutil.which("spatialbench-cli"):
            bench.note("pickups", "spatialbench-cli is not installed")
            return []
        tables = ["--tables", "trip,building", "--output-dir", str(folder)]
        subprocess.run(["spatialbench-cli", "-s", "1", *tables], check=True)
        pl.read_parquet(trips, columns=["t_tripkey", "t_dropoffloc"], n_rows=100_000).write_parquet(
            some
        )
    return [trips, buildings, some]


def count_cases(bench: Bench) -> Iterator[Case]:
    if not (tables := spatialbench(bench)):
        return
    trips, buildings, _ = tables
    for name, path, key, shape in (
        ("building", buildings, "b_buildingkey", "b_boundary"),
        ("state", layers(bench)[0], "id", "wkb"),
    ):
        sides = ["--source-id", key, "--source-geometry", shape, "--target-geometry", "t_pickuploc"]
        yield Case(
            f"pickups per {name}",
            ["join", path, trips, *sides, "--count", "--crs", "EPSG:4326"],
            ["sedonadb"],
            ["aggregate", f"{trips}:t_tripkey:t_pickuploc", f"{path}:{key}:{shape}"],
            same_counts_on_the_map(path, key, shape),
        )


def pickup_cases(bench: Bench) -> Iterator[Case]:
    if not (tables := spatialbench(bench)):
        return
    trips, buildings, some = tables

    def near(target: Path, key: str, shape: str, *flags: Word) -> list[Word]:
        sides = ["--source-id", "t_tripkey", "--source-geometry", "t_pickuploc"]
        sides += ["--target-id", key, "--target-geometry", shape]
        return ["near", trips, target, *sides, *flags, "--crs", "EPSG:4326"]

    pickups, footprints = f"{trips}:t_tripkey:t_pickuploc", f"{buildings}:b_buildingkey:b_boundary"
    yield Case(
        "within 500 m",
        near(buildings, "b_buildingkey", "b_boundary", "--within", "500m"),
        ["sedonadb"],
        ["within", pickups, footprints],
        in_degrees,
        ("--distance", "0.0045"),
    )
    yield Case(
        "nearest building",
        near(buildings, "b_buildingkey", "b_boundary"),
        ["sedonadb", "geopandas"],
        ["nearest", pickups, footprints],
        no_farther_than_in_degrees,
    )
    yield Case(
        "5 nearest points",
        near(some, "t_tripkey", "t_dropoffloc", "--nearest", 5),
        ["scipy"],
        ["nearest", pickups, f"{some}:t_tripkey:t_dropoffloc"],
        as_on_a_sphere,
        ("--metres", "-k", 5),
    )
    states, _ = layers(bench)
    yield Case(
        "fares per state",
        ["join", states, trips, "--target-geometry", "t_pickuploc", "--sum", "t_fare"],
        ["sedonadb", "duckdb", "geopandas"],
        ["aggregate", f"{pickups}:t_fare", f"{states}:id:wkb"],
        same_totals("sum_t_fare", "total"),
    )


def overlay_cases(bench: Bench) -> Iterator[Case]:
    peers = ["sedonadb", "duckdb", "geopandas"]
    states, urban = layers(bench)
    yield Case(
        "urban per state",
        ["overlay", states, urban, "--sum", "value", "--measure", "plane"],
        peers,
        ["overlay", f"{urban}:id:wkb:value", f"{states}:id:wkb"],
        same_totals("sum_value", "total"),
    )
    folder, _ = bench.workload("join", bench.script("make_join_workloads.py"))
    one, other = (folder / f"zones_{side}.csv" for side in "ab")
    for path in (one, other):
        if not path.exists():
            table = pl.read_csv(path.with_suffix(".tsv"), separator="\t", has_header=False)
            table.rename({"column_1": "id", "column_2": "wkt"}).write_csv(path)
    yield Case(
        "zones by zones",
        ["overlay", one, other, "--sum", "area", "--measure", "plane"],
        peers,
        ["overlay", f"{other}:id:wkt", f"{one}:id:wkt"],
        same_totals("sum_area", "area"),
    )


def compare(bench: Bench, cases: Iterator[Case]) -> None:
    own_path, peer_path = bench.output("ours.parquet"), bench.output("peer.parquet")
    for case in cases:
        job = [*case.ours, "-o", own_path, "--output-geometry", "none"]
        limit = ("timeout", f"{PATIENCE * bench.time_afresh(bench.job(*job)).seconds:.1f}")
        for name in case.peers:
            if not importlib.util.find_spec(MODULES[name]):
                bench.note(case.name, f"{name} is not installed")
                continue
            words = [name, *case.theirs, peer_path, *case.their_flags]
            ours, peer = bench.duel(job, [*limit, *python(bench.script("peer_near.py"), *words)])
            verdict = (
                "stopped"
                if not peer.finished
                else case.judge(pl.read_parquet(own_path), pl.read_parquet(peer_path))
            )
            bench.compare(case.name, ours, name, peer, verdict)


def pickups(bench: Bench) -> None:
    compare(bench, pickup_cases(bench))


def counts(bench: Bench) -> None:
    compare(bench, count_cases(bench))


def overlays(bench: Bench) -> None:
    compare(bench, overlay_cases(bench))
