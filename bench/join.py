"""join against Shapely, and against the other engines that are installed."""

import importlib.util
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from measure import ROOT, Bench, Word, python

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


def cases(bench: Bench) -> Iterator[tuple[str, list[Path], list[Word]]]:
    """Each with its two inputs and geoshard's arguments."""
    folder, _ = bench.workload("join", bench.script("make_join_workloads.py"))
    for name, sides in WORKLOADS.items():
        inputs = [folder / f"{side}.tsv" for side in sides]
        yield f"join {name}", inputs, ["join", *inputs, "-o", bench.output("ours.csv")]


def our_pairs(bench: Bench) -> pl.DataFrame:
    return pl.read_csv(bench.output("ours.csv"), infer_schema=False).select(COLUMNS).sort(COLUMNS)


def peer_pairs(path: Path) -> pl.DataFrame:
    options = {"separator": "\t", "has_header": False, "infer_schema": False}
    return pl.read_csv(path, new_columns=COLUMNS, **options).sort(COLUMNS)  # type: ignore[arg-type]


def against_shapely(bench: Bench) -> None:
    output = bench.output("peer.tsv")
    for case, inputs, job in cases(bench):
        ours, peer = bench.duel(job, python(bench.script("peer_join.py"), *inputs, output))
        bench.compare(case, ours, "shapely", peer, our_pairs(bench).equals(peer_pairs(output)))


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

    for case, inputs, job in cases(bench):
        limit = ("timeout", f"{PATIENCE * bench.time_afresh(bench.job(*job)).seconds:.1f}")
        pairs = our_pairs(bench)
        for peer in peers:
            command = [*limit, *peer.before_inputs, *inputs, *peer.after_inputs]
            ours, theirs = bench.duel(job, command)
            verdict = peer.judge(pairs, peer_pairs(output)) if theirs.finished else "stopped"
            bench.compare(case, ours, peer.name, theirs, verdict)
