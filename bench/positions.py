"""trips and hexbin against DuckDB and Polars."""

import subprocess
from pathlib import Path

import duckdb
import polars as pl
from measure import Bench, Word, python

PEERS = ("duckdb", "polars")
LEVELS = ("--levels", "5,7,9")


def fleet(bench: Bench, millions: int) -> tuple[Path, int]:
    """The positions, and the number of trips that were planted in them."""
    script = bench.script("make_positions.py")
    path, printed = bench.workload(f"p{millions}.csv", script, "--rows", millions * 1_000_000)
    return path, int(printed.split()[2])


def shuffled(path: Path) -> Path:
    result = path.with_stem(path.stem + "_shuffled")
    if not result.exists():
        lines = pl.read_csv(path, separator="\t", infer_schema=False)
        lines.sample(fraction=1, shuffle=True, seed=1).write_csv(result, quote_style="never")
    return result


def packed(plain: Path) -> Path:
    path = plain.with_suffix(".csv.gz")
    if not path.exists():
        subprocess.run(["gzip", "--keep", plain], check=True)
    return path


def as_duckdb_writes(plain: Path) -> Path:
    path = plain.with_stem(plain.stem + "_duckdb").with_suffix(".parquet")
    if not path.exists():
        duckdb.read_csv(str(plain), dtype={"time": "timestamp"}).write_parquet(str(path))
    return path


def trip_ends(path: Path, start: str) -> pl.DataFrame:
    """Each trip's id, times and places, under the same names for every tool."""
    columns = [start + "lon", start + "lat", "end_lon", "end_lat"]
    times = [
        pl.col(name).str.slice(0, 19).str.replace(" ", "T") for name in (start + "time", "end_time")
    ]
    ends = pl.read_csv(path).select("id", *times, *columns)
    return ends.rename(lambda name: name.removeprefix("start_")).sort("id", "time")


def peers_for(bench: Bench, job: str, source: Path) -> dict[str, list[Word]]:
    script = bench.script("peer_positions.py")
    return {name: python(script, name, job, source, bench.output(f"{name}.csv")) for name in PEERS}


def compare_trips(bench: Bench, case: str, source: Path, planted: int) -> None:
    our_path = bench.output("ours.csv")
    ours, peers = bench.race(["trips", source, "-o", our_path], peers_for(bench, "trips", source))
    found = trip_ends(our_path, "start_")
    for name, peer in peers.items():
        agree = found.height == planted and found.equals(trip_ends(bench.output(f"{name}.csv"), ""))
        bench.compare(case, ours, name, peer, agree)


def trips(bench: Bench) -> None:
    compare_trips(bench, "trips", *fleet(bench, 40))


def shuffled_trips(bench: Bench) -> None:
    in_order, planted = fleet(bench, 40)
    compare_trips(bench, "trips, shuffled", shuffled(in_order), planted)


def compare_hexbin(bench: Bench, case: str, source: Path) -> None:
    """The peers number their cells differently, so the sorted counts are compared."""
    our_path = bench.output("ours.csv")
    job: list[Word] = ["hexbin", source, "-o", our_path, *LEVELS]
    ours, peers = bench.race(job, peers_for(bench, "hexbin", source))
    counts = pl.read_csv(our_path, columns=["count"])["count"].sort()
    for name, peer in peers.items():
        peer_counts = pl.read_csv(bench.output(f"{name}.csv"), columns=["count"])["count"].sort()
        bench.compare(case, ours, name, peer, counts.equals(peer_counts))


def hexbin(bench: Bench) -> None:
    compare_hexbin(bench, "hexbin", fleet(bench, 40)[0])


def parquet_and_gzip(bench: Bench) -> None:
    plain, planted = fleet(bench, 40)
    compare_trips(bench, "trips, Parquet", as_duckdb_writes(plain), planted)
    compare_hexbin(bench, "hexbin, Parquet", as_duckdb_writes(plain))
    plain, planted = fleet(bench, 10)
    compare_trips(bench, "trips, gzip", packed(plain), planted)


def growth(bench: Bench) -> None:
    """What ten times the rows costs."""
    small, large = fleet(bench, 4)[0], fleet(bench, 40)[0]
    cases = [
        ("trips", [], [small, large]),
        ("trips", [], [shuffled(small), shuffled(large)]),
        ("trips", ["--roam", "100m"], [small, large]),
        ("trips", ["--paths"], [small, large]),
        ("hexbin", list(LEVELS), [small, large]),
    ]
    for job, flags, sources in cases:
        output = bench.output("ours.csv")
        first, second = (bench.geoshard(job, s, "-o", output, *flags).seconds for s in sources)
        case = " ".join([job, *flags[:1]]) + (", shuffled" if sources[0] != small else "")
        bench.note(case, f"4 M rows {first:.2f} s, 40 M {second:.2f} s: {second / first:.1f}x")
