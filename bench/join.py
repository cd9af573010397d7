"""join against Shapely, and against the other engines that are installed."""

import importlib.util
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from measure import ROOT, Bench, Timing, Word

WORKLOADS = {
    "water": ("water", "waterlines"),
    "zones": ("zones_a", "zones_b"),
    "points": ("countries", "points"),
    "rivers": ("countries", "lines"),
}
COLUMNS = ["source", "matrix", "target"]

# With its defaults, spatialjoin takes several times as long on these workloads.
SPATIALJOIN = (
    "spatialjoin --de9im --num-threads 2 --no-box-ids --no-oriented-envelope --cache-max-elements 0"
)
PATIENCE = 20  # A peer is stopped at this many times geoshard's time.


def our_runs(bench: Bench) -> Iterator[tuple[str, Path, Path, Timing, pl.DataFrame]]:
    folder, _ = bench.workload("join", bench.script("make_join_workloads.py"))
    output = bench.output("ours.csv")
    for name, sides in WORKLOADS.items():
        source, target = (folder / f"{side}.tsv" for side in sides)
        ours = bench.geoshard("join", source, target, "-o", output)
        pairs = pl.read_csv(output, infer_schema=False).select(COLUMNS).sort(COLUMNS)
        yield f"join {name}", source, target, ours, pairs


def peer_pairs(path: Path) -> pl.DataFrame:
    options = {"separator": "\t", "has_header": False, "infer_schema": False}
    return pl.read_csv(path, new_columns=COLUMNS, **options).sort(COLUMNS)  # type: ignore[arg-type]


def against_shapely(bench: Bench) -> None:
    output = bench.output("peer.tsv")
    for case, source, target, ours, pairs in our_runs(bench):
        peer = bench.peer(bench.script("peer_join.py"), source, target, output)
        bench.compare(case, ours, "shapely", peer, pairs.equals(peer_pairs(output)))


def same_pairs(ours: pl.DataFrame, theirs: pl.DataFrame) -> bool:
    return ours.drop("matrix").sort(pl.all()).equals(theirs.drop("matrix").sort(pl.all()))


def rounded_matrices(ours: pl.DataFrame, theirs: pl.DataFrame) -> str:
    return f"it rounds; {ours.join(theirs, on=COLUMNS, how='anti').height} matrices differ"


@dataclass
class Peer:
    name: str
    installed: bool
    before_inputs: list[Word]
    after_inputs: list[Word]
    judge: Callable[[pl.DataFrame, pl.DataFrame], bool | str]


def other_peers(bench: Bench, output: Path) -> Iterator[Peer]:
    for name, module in (("sedonadb", "sedonadb"), ("duckdb", "duckdb_extension_spatial")):
        script: list[Word] = [sys.executable, ROOT / "bench/peer_sql_join.py", name]
        yield Peer(name, bool(importlib.util.find_spec(module)), script, [output], same_pairs)
    command: list[Word] = [*SPATIALJOIN.split(), "--cache", bench.data, "--output", output]
    yield Peer("spatialjoin", bool(shutil.which("spatialjoin")), command, [], rounded_matrices)


def against_other_peers(bench: Bench) -> None:
    output = bench.output("peer.tsv")
    peers = []
    for peer in other_peers(bench, output):
        if peer.installed:
            peers.append(peer)
        else:
            bench.note("join", f"{peer.name} is not installed")

    for case, source, target, ours, pairs in our_runs(bench):
        limit = ("timeout", f"{PATIENCE * ours.seconds:.1f}")
        for peer in peers:
            theirs = bench.timed(*limit, *peer.before_inputs, source, target, *peer.after_inputs)
            verdict = peer.judge(pairs, peer_pairs(output)) if theirs.finished else "stopped"
            bench.compare(case, ours, peer.name, theirs, verdict)
