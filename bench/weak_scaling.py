"""Every batch job on 16, 64 and 256 ranks with one small share each, and the cost model."""

import importlib
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

import cluster
import numpy as np
import polars as pl
import scaling
from measure import ROOT, Bench, Word, time_once

sys.path.append(str(ROOT / "tools"))
cost_model = importlib.import_module("cost_model")

Report = dict[str, Any]
RANKS = (16, 64, 256)
MEMORY = ("--memory", "64MiB")


def generated(bench: Bench, kind: str, ranks: int, *flags: Word) -> Path:
    path = bench.data / f"weak_{kind}_{ranks}.csv"
    if not path.exists():
        time_once([ROOT / "build/geoshard", "generate", kind, "-o", path, *flags])
    return path


def triangles(bench: Bench, ranks: int, seed: int) -> Path:
    """The area grows with their number, so that each has as many partners."""
    path = bench.data / f"weak_triangles_{ranks}_{seed}.tsv"
    if not path.exists():
        count = 20_000 * ranks
        places = np.random.default_rng(seed).integers(0, int(800 * count**0.5), (2, count))
        x, y = pl.col("x") + 1000, pl.col("y") + 1000
        shape = pl.format("POLYGON(({} {},{} {},{} {},{} {}))", x, y, x + 500, y, x, y + 500, x, y)
        table = pl.DataFrame({"x": places[0], "y": places[1]}).select(wkt=shape)
        table.with_row_index("id").write_csv(path, separator="\t")
    return path


def jobs(bench: Bench, ranks: int) -> Iterator[tuple[str, list[Word]]]:
    """Each ends with the flag of its output."""
    sides = [triangles(bench, ranks, seed) for seed in (1, 2)]
    for command in ("join", "near", "overlay"):
        yield command, [command, *sides, "-o"]
    fleet = generated(bench, "fleet", ranks, "--vehicles", 300 * ranks)
    yield "trips --paths", ["trips", fleet, "--paths", "-o"]
    yield "tracks", ["tracks", fleet, "-o"]
    piers = bench.data / f"weak_piers_{ranks}.csv"
    ferries = generated(bench, "harbour", ranks, "--lanes", 30 * ranks, "--zones", piers)
    yield "stays", ["stays", ferries, "--shared-places", "--places"]
    yield "visits", ["visits", ferries, "--zones", piers, "-o"]
    yield "encounters", ["encounters", ferries, "-o"]
    yield "hexbin", ["hexbin", fleet, "--levels", 12, "-o"]
    crossroads = generated(bench, "crossroads", ranks, "--waves", 16 * ranks)
    yield "cluster", ["cluster", crossroads, *cluster.JOIN, *cluster.REST, "--points"]
    zones = bench.data / "weak_zones.csv"
    size: list[Word] = ["--rows", 60_000 * ranks, "--days", 28 * ranks, "--zones", zones]
    events = generated(bench, "taxi", ranks, *size)
    every_window = ["--anomaly-size", "0", "--direction", "both", "--not-after", "2100-01-01"]
    yield (
        "traffic",
        ["traffic", "run", "--events", events, "--zones", zones, *every_window, "--anomalies"],
    )


def by_rank(report: Report, counter: str) -> list[int]:
    lists = (phase["by_rank"][counter] for phase in report["phases"])
    return [sum(of_rank) for of_rank in zip(*lists, strict=True)]


def above_idle_mb(report: Report) -> float:
    peak = max(phase["peak_memory_bytes"]["greatest"] for phase in report["phases"])
    return float(peak - report["greatest_per_rank"]["idle_memory_bytes"]) / 1e6


def describe(report: Report) -> str:
    counters = (by_rank(report, f"{name}_bytes") for name in ("read", "received", "written"))
    spreads = ", ".join(f"{max(bytes_) / fmean(bytes_):.2f}" for bytes_ in counters)
    return (
        f"{report['ranks']:3} ranks: {max(by_rank(report, 'collectives'))} collectives; the most "
        f"read, received and written over the mean: {spreads}; "
        f"{above_idle_mb(report):.1f} MB above idle"
    )


def report_path(bench: Bench, case: str, ranks: int) -> Path:
    return bench.data / f"weak_{case.split()[0]}_{ranks}.json"


def weak_scaling(bench: Bench) -> None:
    once = replace(bench, repeats=1)
    alone, output = bench.output("peer.csv"), bench.output("ours.csv")
    reports: dict[str, list[Report]] = {}
    for ranks in RANKS:
        for case, job in jobs(bench, ranks):
            once.geoshard(*job, alone, ranks=1)
            once.geoshard(*job, output, *MEMORY, ranks=ranks)
            scaling.same(bench, f"{case} on {ranks} ranks", alone, output)
            reports.setdefault(case, []).append(bench.report())
            report_path(bench, case, ranks).write_text(json.dumps(bench.report()))
            bench.note(case, describe(bench.report()))
    for case, (few, *_, many) in reports.items():
        predicted = cost_model.predict_counters(few, many["ranks"])
        errors = (f"{n} {v / cost_model.measured(many, n) - 1:+.0%}" for n, v in predicted.items())
        bench.note(case, f"the model's errors from {RANKS[0]} ranks: {', '.join(errors)}")


def projections(bench: Bench) -> None:
    """Takes the growth from the reports that the suite `weak` has left."""
    for job in scaling.large_jobs(bench):
        case = str(job[0]) + (" --paths" if "--paths" in job else "")
        paths = [report_path(bench, case, ranks) for ranks in (RANKS[0], RANKS[-1])]
        if not all(path.exists() for path in paths):
            sys.exit("run the suite `weak` first")
        added_s = cost_model.added_work_s(*(cost_model.read_report(path) for path in paths))
        bench.geoshard(*job, "-o", bench.output("ours.csv"))
        projection = cost_model.project(bench.report(), 1000, cost_model.Cluster(), added_s)
        bench.note(case, cost_model.describe(projection))
