"""A job that meets a fault ends with a failure, keeps earlier results and leaves nothing behind."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support.program import descendants, unavailable

PATIENCE_S = 10
EARLIER = b"an earlier result"


class StuckJob:
    """A job on 2 ranks that cannot finish, because nobody reads its main output."""

    def __init__(self, geoshard, words):
        self.folder = geoshard.folder
        (self.folder / "scratch").mkdir(exist_ok=True)
        os.mkfifo(self.folder / "pipe.csv")
        self.pipe = os.open(self.folder / "pipe.csv", os.O_RDONLY | os.O_NONBLOCK)
        second_output = "--common" if words[0] == "trips" else "--report"
        geoshard.write("earlier.csv", EARLIER)
        flags = ["-o", "pipe.csv", second_output, "earlier.csv", "--scratch", "scratch"]
        command = geoshard.command(*words, *flags, "--memory", "1MiB", ranks=2)
        self.process = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)

    def wait_for(self, phase):
        assert any(f"] {phase}" in line for line in self.process.stderr)

    def rank(self, number):
        for pid in descendants(self.process.pid):
            variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
            if f"OMPI_COMM_WORLD_RANK={number}" in variables:
                return pid
        raise AssertionError(f"rank {number} is not running")

    def check_the_end(self):
        try:
            said = self.process.communicate(timeout=PATIENCE_S)[1]
        finally:
            self.process.terminate()
            os.close(self.pipe)
            os.unlink(self.folder / "pipe.csv")
        assert self.process.returncode != 0
        assert (self.folder / "earlier.csv").read_bytes() == EARLIER
        assert sorted(path.name for path in self.folder.rglob("*")) == ["earlier.csv", "scratch"]
        return said


@pytest.mark.parametrize(
    "name",
    [
        "join",
        "near",
        "overlay",
        "tracks",
        "trips",
        "stays",
        "visits",
        "encounters",
        "cluster",
        "hexbin",
    ],
)
def test_a_rank_is_killed_in_each_phase(geoshard, batch, name):
    # The phases after the first write are never reached.
    phases = batch.phases[name]
    last = phases.index("write")
    for phase in phases[: last + 1]:
        job = StuckJob(geoshard, batch.arguments[name])
        job.wait_for(phase)
        os.kill(job.rank(1), signal.SIGKILL)
        assert "signal 9" in job.check_the_end()


@pytest.mark.parametrize("stop", [signal.SIGUSR1, signal.SIGINT])
def test_the_time_limit_or_ctrl_c_stops_a_job_cleanly(geoshard, batch, stop):
    job = StuckJob(geoshard, batch.arguments["trips"])
    job.wait_for(batch.phases["trips"][0])
    job.process.send_signal(stop)
    said = [line for line in job.check_the_end().splitlines() if not line.startswith("[")]
    assert said == ["error: stopped by a signal; no output is half written"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["-o", "out.csv", "--scratch", "small", "--memory", "1MiB"], "scratch folder small"),
        (["-o", "small/out.csv"], "cannot write small/out.csv"),
    ],
)
def test_a_full_disk(geoshard, batch, flags, said):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        unavailable("needs a mount namespace")
    (geoshard.folder / "small").mkdir()
    script = """mount -t tmpfs -o size=32k tmpfs small && echo earlier > small/out.csv
                "$@"; code=$?; ls -A small; cat small/out.csv; exit $code"""
    command = geoshard.command(*batch.arguments["trips"], *flags, ranks=2)
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, "sh", *command],
        cwd=geoshard.folder,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    assert (done.returncode, done.stdout) == (1, "out.csv\nearlier\n")
    assert done.stderr.count("error: ") == 1
    assert said in done.stderr and "No space left on device" in done.stderr
    assert [path.name for path in geoshard.folder.iterdir()] == ["small"]
