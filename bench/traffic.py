"""The traffic job on 20 million events: against DuckDB, and against a consumer that only counts."""

import contextlib
import filecmp
import importlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import ROOT, Bench, Word, descendants, python, time_once

EVENTS = 20_000_000
PARTITIONS = 4
SIZE = 5000
PROGRAM = ROOT / "build/geoshard"

# The counting consumer gets the better of librdkafka's queue sizes and short ones like geoshard's.
PEER_SETTINGS = (
    ("fetch.queue.backoff.ms=2", "fetch.wait.max.ms=100"),
    ("fetch.queue.backoff.ms=2", "fetch.wait.max.ms=100", "queued.min.messages=40000"),
)


def workload(bench: Bench) -> tuple[Path, Path]:
    events, zones = bench.data / "taxi20.csv", bench.data / "taxi_zones.csv"
    if not events.exists():
        flags: list[Word] = ["--rows", EVENTS, "--days", 61, "-o", events, "--zones", zones]
        time_once([PROGRAM, "generate", "taxi", *flags])
    return events, zones


def results(bench: Bench, side: str) -> list[Path]:
    return [bench.output(f"{side}_{name}.csv") for name in ("totals", "anomalies")]


def job(bench: Bench, side: str, events: Word, zones: Path) -> list[Word]:
    totals, anomalies = results(bench, side)
    outputs: list[Word] = ["--totals", totals, "--anomalies", anomalies, "--anomaly-size", SIZE]
    return ["traffic", "run", "--events", events, "--zones", zones, *outputs]


def agree(bench: Bench, one: str, other: str) -> bool:
    pairs = zip(results(bench, one), results(bench, other), strict=True)
    return all(filecmp.cmp(*pair, shallow=False) for pair in pairs)


def from_files(bench: Bench) -> None:
    events, zones = workload(bench)
    query = python(ROOT / "bench/peer_traffic.py", events, zones, *results(bench, "peer"), SIZE)
    ours, peer = bench.duel(job(bench, "ours", events, zones), query)
    bench.compare("traffic", ours, "duckdb", peer, agree(bench, "ours", "peer"))


def memory_by_quarter(command: list[Word]) -> list[int]:
    """The greatest resident bytes of all its processes together, in each quarter of the run."""
    samples = []
    with subprocess.Popen([str(word) for word in command]) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                files = [Path(f"/proc/{pid}/status") for pid in descendants(process.pid)]
                sizes = [file.read_text().partition("VmRSS:")[2].split() for file in files]
                samples.append(sum(int(size[0]) << 10 for size in sizes if size))
            time.sleep(0.05)
    count = len(samples)
    return [max(samples[count * i // 4 : count * (i + 1) // 4]) for i in range(4)]


def from_kafka(bench: Bench) -> None:
    events, zones = workload(bench)
    time_once([PROGRAM, *job(bench, "ours", events, zones), "--quiet"])
    time_once(["cmake", "--build", ROOT / "build", "--target", "peer_count_messages"])
    sys.path.append(str(ROOT / "tests"))
    servers = importlib.import_module("support.servers")
    with (
        tempfile.TemporaryDirectory(dir=bench.data) as folder,
        servers.Kafka(folder, ["-Xmx1g"]) as kafka,
    ):
        kafka.client.create_topic("taxi", PARTITIONS)
        time_once([PROGRAM, "traffic", "produce", events, "--to", kafka.url("taxi"), "--quiet"])
        counter: list[Word] = [ROOT / "build/peer_count_messages", "taxi", PARTITIONS]
        counter.append(f"bootstrap.servers=127.0.0.1:{kafka.port}")
        settings = min(PEER_SETTINGS, key=lambda some: time_once([*counter, *some]).seconds)

        command = [*job(bench, "streamed", kafka.url("taxi"), zones), "--until-end"]
        ours, peer = bench.duel(command, [*counter, *settings])
        same = int(peer.output) == EVENTS and agree(bench, "ours", "streamed")
        bench.compare("traffic-kafka", ours, "counter", peer, same)

        start = time.perf_counter()
        saving: list[Word] = ["--checkpoint", Path(folder, "saved"), "--ranks", 2, "--quiet"]
        memory = memory_by_quarter([PROGRAM, *command, *saving])
        bench.note(
            "traffic-kafka",
            f"{time.perf_counter() - start:6.2f} s with checkpoints; memory by quarter of the run: "
            + ", ".join(f"{size / 1e6:.0f} MB" for size in memory),
        )
