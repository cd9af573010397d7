"""Times whole commands and prints the comparison."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Word = str | int | Path
TIMED_OUT = 124  # The exit code of timeout(1).


@dataclass
class Timing:
    seconds: float
    peak_bytes: int
    output: str
    finished: bool


def descendants(pid: int) -> Iterator[int]:
    yield pid
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                yield from descendants(int(child))


def time_once(command: Sequence[Word]) -> Timing:
    """The peak is the sum of every process's own, so it counts mpirun and shared libraries too."""
    peaks: dict[int, int] = {}
    ended = threading.Event()

    def watch(root: int) -> None:
        while not ended.wait(0.05):
            for pid in descendants(root):
                with contextlib.suppress(OSError, IndexError):
                    status = Path(f"/proc/{pid}/status").read_text()
                    peaks[pid] = int(status.split("VmHWM:")[1].split()[0]) << 10

    start = time.perf_counter()
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        watcher = threading.Thread(target=watch, args=(process.pid,))
        watcher.start()
        output = process.communicate()[0]
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
    if process.returncode not in (0, TIMED_OUT):
        sys.exit(f"failed: {' '.join(words)}")
    return Timing(seconds, sum(peaks.values()), output, process.returncode == 0)


def median(runs: Sequence[Timing]) -> Timing:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def python(script: Path, *arguments: Word) -> list[Word]:
    return [sys.executable, script, *arguments]


@dataclass
class Bench:
    """Where the workloads are, and what has been found so far."""

    data: Path
    shared: Path
    repeats: int
    disagreements: list[str] = field(default_factory=list)

    def output(self, name: str) -> Path:
        return self.data / "outputs" / name

    def time_afresh(self, command: Sequence[Word]) -> Timing:
        """Every side finds its inputs in the page cache, and no old output to dispose of."""
        for path in (word for word in command if isinstance(word, Path) and word.is_file()):
            if path == self.output(path.name):
                path.unlink()
                continue
            with path.open("rb", buffering=0) as file:
                while file.read(1 << 20):
                    pass
        os.sync()
        return time_once(command)

    def timed(self, *command: Word) -> Timing:
        return median([self.time_afresh(command) for _ in range(self.repeats)])

    def job(self, *arguments: Word, ranks: int = 2) -> list[Word]:
        flags: list[Word] = ["--quiet", "--ranks", ranks, "--report", self.data / "report.json"]
        return [ROOT / "build/geoshard", *arguments, *flags]

    def geoshard(self, *arguments: Word, ranks: int = 2) -> Timing:
        return self.timed(*self.job(*arguments, ranks=ranks))

    def race(
        self, arguments: Sequence[Word], peers: Mapping[str, Sequence[Word]]
    ) -> tuple[Timing, dict[str, Timing]]:
        """The sides take turns, so that a change in the machine's speed meets all. A peer that is
        stopped, or a fifth slower than another at first, gets no further turn."""
        ours = [self.time_afresh(self.job(*arguments))]
        theirs = {name: [self.time_afresh(command)] for name, command in peers.items()}
        close_s = 1.2 * min((runs[0].seconds for runs in theirs.values()), default=0)
        for _ in range(self.repeats - 1):
            ours.append(self.time_afresh(self.job(*arguments)))
            for name, runs in theirs.items():
                if runs[0].finished and runs[0].seconds <= close_s:
                    runs.append(self.time_afresh(peers[name]))
        return median(ours), {name: median(runs) for name, runs in theirs.items()}

    def duel(self, arguments: Sequence[Word], peer: Sequence[Word]) -> tuple[Timing, Timing]:
        ours, theirs = self.race(arguments, {"peer": peer})
        return ours, theirs["peer"]

    def report(self) -> dict[str, Any]:
        """That of geoshard's latest run."""
        return dict(json.loads((self.data / "report.json").read_text()))

    def script(self, name: str) -> Path:
        return self.shared / "bench" / name

    def workload(self, name: str, script: Path, *arguments: Word) -> tuple[Path, str]:
        """A file that `script FILE ...` makes once, and what the script printed."""
        path, log = self.data / name, self.data / f"{name}.log"
        if not log.exists():
            log.write_text(time_once(python(script, path, *arguments)).output)
        return path, log.read_text()

    def compare(self, case: str, ours: Timing, name: str, peer: Timing, agree: bool | str) -> None:
        """`agree` is a remark in the case of a peer that is known to be inexact."""
        verdict = {True: "same answer", False: "DIFFERENT ANSWER"}.get(agree is True)
        self.note(
            case,
            f"{ours.seconds:6.2f} s {ours.peak_bytes / 1e6:5.0f} MB   {name:<12}"
            f"{peer.seconds:7.2f} s {peer.peak_bytes / 1e6:6.0f} MB "
            f"{peer.seconds / ours.seconds:6.1f}x  {agree if isinstance(agree, str) else verdict}",
        )
        if agree is False:
            self.disagreements.append(f"{case} against {name}")

    def note(self, case: str, text: str) -> None:
        print(f"{case:<23}{text}", flush=True)
