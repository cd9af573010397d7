"""The least that any run must do: start two ranks, and get at the workload's input."""

import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cluster
import join
import near
import positions
import pyarrow.parquet as pq
import traffic
from measure import Bench

BLOCK_BYTES = 128 << 10


def read_half(paths: list[Path], half: int) -> None:
    for path in paths:
        blocks = path.stat().st_size // 2 // BLOCK_BYTES + 1
        part = [f"bs={BLOCK_BYTES}", f"skip={half * blocks}", f"count={blocks}"]
        subprocess.run(["dd", f"if={path}", "of=/dev/null", "status=none", *part], check=True)


def decode_half(path: Path, columns: list[str], half: int) -> None:
    file = pq.ParquetFile(path, pre_buffer=False)
    groups = range(half, file.num_row_groups, 2)
    for _ in file.iter_batches(columns=columns, row_groups=groups, use_threads=False):
        pass


def unpack(path: Path, half: int) -> None:
    """A gzip file has no halves."""
    if half == 0:
        subprocess.run(["igzip", "--test", path], check=True)


def seconds_on_two_cores(work: Callable[[int], None]) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, (0, 1)))
    return time.perf_counter() - start


def limits(bench: Bench) -> None:
    one_row = bench.data / "one_row.csv"
    one_row.write_text("lon,lat\n1,1\n")
    start = bench.geoshard("hexbin", one_row, "-o", bench.output("ours.csv"))
    bench.note("start", f"{start.seconds:.2f} s")

    plain = positions.fleet(bench, 40)[0]
    stored = positions.as_duckdb_writes(plain)
    works = {
        "40 M, CSV": partial(read_half, [plain]),
        "40 M, Parquet": partial(decode_half, stored, ["id", "time", "lon", "lat"]),
        "40 M, Parquet, places": partial(decode_half, stored, ["lon", "lat"]),
        "10 M, gzip": partial(unpack, positions.packed(positions.fleet(bench, 10)[0])),
        "cluster": partial(read_half, [cluster.crossroads(bench, 3000)]),
        "traffic": partial(read_half, [traffic.workload(bench)[0]]),
    }
    works |= {case: partial(read_half, inputs) for case, inputs, _ in join.cases(bench)}
    for trips in near.spatialbench(bench)[:1]:
        works["pickups"] = partial(decode_half, trips, ["t_pickuploc"])
    for case, work in works.items():
        seconds_on_two_cores(work)  # Fills the page cache.
        seconds = statistics.median(seconds_on_two_cores(work) for _ in range(bench.repeats))
        bench.note(case, f"{seconds:.2f} s")
