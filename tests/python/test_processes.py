"""A call under a launcher, with one, and when it is interrupted."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.frames import fixes, pickups, zones
from support.program import ROOT, descendants, optional_module, unavailable
from support.slurm import local_slurm

geoshard = optional_module("geoshard")

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]

# The job waits for the end of a pipe, with a draft of its output and a frame's file on disk.
WAITING = """
import geoshard, pyarrow, sys
zones = pyarrow.table({"wkt": ["POLYGON ((0 0, 1 0, 1 1, 0 0))"]})
try:
    geoshard.join(zones, "points.csv", output="out/pairs.csv", ranks=int(sys.argv[1]))
except KeyboardInterrupt:
    print(geoshard.join(zones, ranks=int(sys.argv[1])).to_arrow().num_rows)
"""


def python(code, *arguments, before=(), temporary, **how):
    variables = {"PYTHONPATH": str(ROOT / "python"), "TMPDIR": str(temporary)}
    command = [*before, sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, **how
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


@pytest.fixture
def waiting_job(temporary):
    """Starts WAITING; gives Python's process and all below it."""
    pipes = []

    def start(ranks, **how):
        os.mkfifo("points.csv")
        Path("out").mkdir()
        process = python(WAITING, ranks, temporary=temporary, start_new_session=True, **how)
        pipes.append(open("points.csv", "w"))  # noqa: SIM115
        pipes[0].write("id,wkt\n" + "1,POINT (0.5 0.25)\n" * 1_000_000)
        pipes[0].flush()
        wait_until(lambda: any(Path("out").iterdir()))
        return process, list(descendants(process.pid)), pipes[0]

    yield start
    for pipe in pipes:
        pipe.close()


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_ctrl_c_ends_all_ranks_and_leaves_no_files(waiting_job, ranks):
    process, started, _ = waiting_job(ranks)
    assert len(started) >= ranks
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60)[0] == "1\n"
    assert not any(map(is_running, started)) and not any(Path("out").iterdir())


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_job_ends_when_python_is_killed(waiting_job, temporary, ranks):
    process, started, _ = waiting_job(ranks)
    process.kill()
    process.communicate()
    wait_until(lambda: not any(map(is_running, started)))
    assert not any(Path("out").iterdir())
    subprocess.run(["rm", "-r", *temporary.iterdir()], check=True)


def test_a_terminal_shows_a_bar_and_is_left_clean(waiting_job):
    screen, terminal = pty.openpty()
    process, _, pipe = waiting_job(1, stderr=terminal)
    time.sleep(0.6)
    pipe.close()
    process.communicate(timeout=60)
    shown = os.read(screen, 1 << 16).decode()
    assert process.returncode == 0 and "] join: " in shown
    assert shown.endswith("\r\033[K") and "\n" not in shown


def test_a_launcher_starts_the_ranks_and_scratch_holds_the_frames(tmp_path):
    (tmp_path / "shared").mkdir()
    run = geoshard.join(zones(), pickups(), launcher=[*MPIRUN, "-n", "3"], scratch="shared")
    assert run.report["ranks"] == 3 and run.to_pandas()["target"].tolist() == [40, 30, 20]
    assert Path(run.report["inputs"][0]["path"]).parents[1] == tmp_path / "shared"
    with pytest.raises(geoshard.UsageError, match="`stop` has no effect"):
        geoshard.trips(fixes(), stop=1, launcher=[*MPIRUN, "-n", "2"])
    with pytest.raises(geoshard.DataError, match="sh ended with code 3\nno nodes"):
        geoshard.trips(fixes(), launcher=["sh", "-c", "echo no nodes >&2; exit 3"])
    assert [path.name for path in tmp_path.rglob("*")] == ["shared"]


OWN_JOBS = """
import geoshard, pyarrow
point = pyarrow.table({"lon": [1.0], "lat": [2.0]})
print([geoshard.join(point, ranks=ranks).report["ranks"] for ranks in (1, 3)])
"""


def test_each_rank_of_an_mpi_program_may_make_its_own_calls(tmp_path):
    process = python(OWN_JOBS, before=[*MPIRUN, "-n", "2"], temporary=tmp_path)
    assert process.communicate(timeout=120)[0].count("[1, 3]") == 2


def test_calls_inside_a_slurm_job(shared, tmp_path):
    if os.geteuid() != 0 or not all(map(shutil.which, ["sbatch", "munged", "ip"])):
        unavailable("SLURM needs its packages and root")
    Path("own.py").write_text(OWN_JOBS)
    launched = 'launcher=["srun", "--mpi=pmix", "-n", "3"]'
    Path("launch.py").write_text(OWN_JOBS.replace("ranks=ranks", launched))
    steps = [f"srun --mpi=pmix -n 2 {sys.executable} own.py", f"{sys.executable} launch.py"]
    sbatch = ["sbatch", "--wait", "-n", "3", "-o", "log", "--wrap", " && ".join(steps)]
    variables = {"PYTHONPATH": str(ROOT / "python"), "OMPI_MCA_mpi_yield_when_idle": "1"}
    variables |= {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
    subprocess.run(
        [*local_slurm(shared, tmp_path), *sbatch], env=os.environ | variables, timeout=300
    )
    log = Path("log").read_text()
    assert (log.count("[1, 3]"), log.count("[3, 3]")) == (2, 1), log


def test_threads_may_call_at_once():
    def count(rows):
        return geoshard.join(zones(), pickups().head(rows), ranks=2).to_arrow().num_rows

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(count, [1, 2, 3])) == [1, 2, 3]
