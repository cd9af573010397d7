"""What a second run does with the files of the first."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from support.pages import drawn_runs
from support.program import descendants, require_feature, unavailable

RELEASED = Path(__file__).parent / "written_by_1.0"
HEXBIN = {"job": "hexbin", "levels": "0", "quiet": True}


def points(count):
    return "lon,lat\n" + "".join(f"{i % 170},{i // 170 % 80 + 1}\n" for i in range(count))


def counted(geoshard, name):
    return sum(int(row["count"]) for row in geoshard.rows(name))


def parts_in(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.glob("out.part-*"))}


def test_new_parts_replace_all_old_ones(geoshard):
    geoshard.write("in.csv", points(500))
    for number in (0, 1, 2, 9, 123456):
        geoshard.write(f"out.part-{number:05}.csv", "old\n")
    geoshard.write("out.part-notes.csv", "mine\n")
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", "--parts", ranks=2)
    geoshard.ok("hexbin", "in.csv", "-o", "whole.csv")
    parts = parts_in(geoshard.folder)
    assert parts.pop("out.part-notes.csv") == b"mine\n"
    assert (len(parts), b"".join(parts.values())) == (2, geoshard.bytes("whole.csv"))


@pytest.mark.parametrize("step", range(1, 5))
def test_a_kill_at_any_rename_mixes_no_parts(geoshard, step):
    if not shutil.which("strace"):
        unavailable("strace is not installed")
    geoshard.write("in.csv", points(500))
    for number in (0, 1):
        geoshard.write(f"out.part-{number:05}.csv", "old\n")
    kill = [
        "strace",
        "-f",
        "-e",
        "trace=/^rename",
        "-e",
        f"inject=/^rename:signal=KILL:when={step}",
    ]
    command = geoshard.command("hexbin", "in.csv", "-o", "out.csv", "--parts", ranks=2)
    done = subprocess.run(kill + command, cwd=geoshard.folder, capture_output=True, check=False)
    parts = parts_in(geoshard.folder)
    assert done.returncode != 0
    assert len({content == b"old\n" for content in parts.values()}) <= 1
    assert "out.part-00000.csv" not in parts or len(parts) == 2


def test_a_rank_that_dies_while_it_waits_leaves_the_old_parts(geoshard):
    geoshard.write("in.csv", points(10_000))  # Rank 0's part is more than a pipe holds.
    old = geoshard.write("out.part-00001.csv", "old\n")
    os.mkfifo(geoshard.folder / "out.part-00000.csv")
    pipe = os.open(geoshard.folder / "out.part-00000.csv", os.O_RDONLY | os.O_NONBLOCK)
    levels = ",".join(map(str, range(16)))
    command = geoshard.command(
        "hexbin", "in.csv", "-o", "out.csv", "--parts", "--levels", levels, ranks=2
    )
    with subprocess.Popen(command, cwd=geoshard.folder) as job:
        while not any(path.stat().st_size for path in geoshard.folder.glob(".geoshard-*")):
            assert job.poll() is None
            time.sleep(0.01)
        os.kill(max(descendants(job.pid)), signal.SIGKILL)
    os.close(pipe)
    assert job.returncode != 0 and old.read_bytes() == b"old\n"


@pytest.mark.parametrize(
    ("inputs", "output"),
    [
        ("days", ["days/1.csv"]),
        ("days/*.csv", ["./days/1.csv"]),
        ("days", ["days/x.csv", "--parts"]),
    ],
)
def test_an_input_behind_a_folder_or_glob_is_not_overwritten(geoshard, inputs, output):
    for name in ("days/1.csv", "days/x.part-00003.csv"):
        geoshard.write(name, points(3))
    geoshard.fails("hexbin", inputs, "-o", *output, code=2, ranks=2)
    assert [path.read_text() for path in (geoshard.folder / "days").iterdir()] == [points(3)] * 2


@pytest.mark.parametrize("first", [[], ["--parts"]])
@pytest.mark.parametrize("second", [[], ["--skip-bad-rows"]])
def test_a_clean_rerun_removes_the_list_of_bad_rows(geoshard, first, second):
    geoshard.write("in.csv", points(3) + "1,2,3\n")
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", "--skip-bad-rows", *first, ranks=2)
    assert list(geoshard.folder.glob("out.rejects*"))
    geoshard.write("in.csv", points(3))
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", *second)
    assert not list(geoshard.folder.glob("out.rejects*"))


def test_a_users_own_file_of_that_name_stays(geoshard):
    geoshard.write("in.csv", points(3))
    geoshard.write("out.rejects.csv", "mine\n")
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", "--skip-bad-rows")
    assert geoshard.bytes("out.rejects.csv") == b"mine\n"


def interrupted_list(geoshard):
    """The first job has finished; the second has failed, and can now succeed."""
    jobs = [
        {**HEXBIN, "positions": ["days"], "output": "first.csv"},
        {**HEXBIN, "positions": ["late.csv"], "output": "second.csv"},
    ]
    geoshard.write("jobs.json", json.dumps(jobs))
    geoshard.write("days/1.csv", points(1))
    geoshard.write("days/2.csv", points(2))
    assert geoshard.call("run", "jobs.json").code == 1
    geoshard.write("late.csv", points(5))


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize(
    ("change", "count"),
    [
        ("true", None),
        ("echo 5,5 >> days/1.csv", 4),
        ("cp days/2.csv days/3.csv", 5),
        ("rm days/1.csv", 2),
        ("rm first.csv", 3),
    ],
)
def test_a_resumed_list_runs_a_job_again_if_its_files_changed(geoshard, change, count, released):
    interrupted_list(geoshard)
    if released:
        shutil.copy(RELEASED / "jobs.json.progress", geoshard.folder)
    subprocess.run(change, shell=True, cwd=geoshard.folder, check=True)
    said = geoshard.ok("run", "jobs.json", ranks=2).stderr
    assert ("finished in an earlier run" in said) == (count is None)
    assert (counted(geoshard, "first.csv"), counted(geoshard, "second.csv")) == (count or 3, 5)


@pytest.mark.parametrize("job", ["join", "trips", "cluster", "hexbin", "traffic"])
def test_a_released_versions_report_is_drawn(geoshard, job):
    require_feature("maps")
    shutil.copytree(RELEASED, geoshard.folder, dirs_exist_ok=True)
    geoshard.ok("map", f"{job}.json", "-o", "map.html")
    (run,) = drawn_runs(geoshard)
    report = json.loads(geoshard.bytes(f"{job}.json"))
    del report["working_folder"]
    assert run["report"] == report


@pytest.mark.parametrize("report", ["out.rejects.csv", "./out.rejects.target.csv"])
def test_no_output_takes_the_place_of_the_bad_rows(geoshard, batch, report):
    flags = ["-o", "out.csv", "--skip-bad-rows", "--report", report]
    assert "bad rows would go there" in geoshard.fails(*batch.arguments["join"], *flags, code=2)
