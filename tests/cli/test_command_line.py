import csv
import json
import os
import pty
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.program import BINARY, ROOT

TRACK = "id,time,lon,lat\n{0},0,10,50\n{0},60,10.1,50\n"
JOB = {"job": "trips", "positions": ["in.csv"], "output": "out.csv"}


@pytest.fixture(autouse=True)
def one_trip(geoshard):
    geoshard.write("in.csv", TRACK.format("car"))


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("", 2, "no command"),
        ("trpis", 2, "did you mean trips?"),
        ("trips -o out.csv", 2, "positions is missing"),
        ("cluster in.csv --eps-sp 5", 2, "-o, --points or --matches"),
        ("cluster in.csv --eps-sp 5 --matches m.txt --format dsc", 2, "needs -o"),
        ("traffic run --events in.csv -o out.csv", 2, "a lookup table"),
        ("trips in.csv -o out.csv --gapp 5min", 2, "did you mean --gap?"),
        ("trips in.csv -o out.csv --gap 5m", 2, "--gap: '5m' is not a duration"),
        ("trips in.csv -o out.csv --gap 1 --gap 2", 2, "more than once"),
        ("trips in.csv -o out.csv --partitioner kdb", 2, "no option '--partitioner'"),
        ("trips in.csv -o out.csv --rejects r.csv", 2, "without --skip-bad-rows"),
        ("trips in.csv -o out.csv --memory 2 --ranks 2", 2, "at least 1MiB"),
        ("trips in.csv -o out.csv --where speed", 2, "COLUMN=a,b"),
        ("trips in.csv -o out.csv --layer roads", 2, "--layer does not apply"),
        ("trips in.csv -o out.xlsx --ranks 2", 2, "cannot tell the format"),
        ("trips in.csv -o ./in.csv", 2, "given as both"),
        ("trips in.csv -o out.csv --common out.csv", 2, "given as both"),
        ("inspect in.csv --report in.csv --ranks 2", 2, "given as both"),
        ("trips in.csv -o out.geojson --verbatim --report r.csv", 2, "--verbatim has no effect"),
        ("trips in.csv -o out.csv --zones-crs EPSG:2263", 2, "without --zones"),
        ("trips in.csv -o /dev/null --parts", 2, "--parts cannot write"),
        ("join in.csv -o out.csv --time-format iso", 2, "without --where"),
        ("trips missing.csv -o out.csv --ranks 2", 1, "missing.csv: No such file"),
        ("trips *.tsv -o out.csv", 1, "no data files"),
        ("trips in.csv -o no/out.csv --ranks 2", 1, "cannot write no/out.csv"),
        ("trips in.csv -o out.csv --common no/common.csv --ranks 2", 1, "cannot write no/common"),
        ("trips in.csv -o out.csv --report no/report.json", 1, "cannot write no/report.json"),
        ("trips in.csv -o out.csv --scratch no", 1, "scratch folder no"),
        ("trips in.csv -o out.csv --id iid", 1, "did you mean 'id'?"),
    ],
)
def test_a_mistake_gives_one_clear_error_and_no_file(geoshard, arguments, code, said):
    assert said in geoshard.fails(*arguments.split(), code=code)


def test_standard_output_holds_only_the_table(geoshard):
    geoshard.ok("trips", "in.csv", "-o", "out.tsv")
    result = geoshard.ok("trips", "in.csv", "-o", "-", "--format", "tsv", "--quiet", ranks=2)
    assert result.stdout.encode() == geoshard.bytes("out.tsv")
    assert all(line.startswith("warning: ") for line in result.stderr.splitlines())


@pytest.mark.parametrize("output", ["out.csv", "out.tsv"])
def test_ids_stay_text(geoshard, output):
    ids = ["007", "-5", "a,b", 'say "x"', "two\nlines", "tab\there", "東京", "=1+1", "@a", "-x"]
    with open(geoshard.folder / "in.csv", "w", newline="", encoding="utf-8") as file:
        rows = [[name, time, 10 + time / 6000, 50] for name in ids for time in (0, 60)]
        csv.writer(file).writerows([["id", "time", "lon", "lat"], *rows])
    result = geoshard.job("trips", "in.csv", "-o", output, ranks=2)
    guarded = ["'" + name if name in ids[-3:] else name for name in sorted(ids)]
    assert [row["id"] for row in geoshard.rows(output)] == guarded
    assert result.count("formulas_escaped") == 3
    geoshard.ok("trips", "in.csv", "-o", output, "--verbatim")
    assert [row["id"] for row in geoshard.rows(output)] == sorted(ids)


def test_a_file_in_shared_memory_is_no_device(geoshard):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        geoshard.ok("trips", "in.csv", "-o", f"{folder}/out.geojson")
        assert len(json.loads(Path(folder, "out.geojson").read_text())["features"]) == 1


def test_the_warning_names_where_the_bad_rows_are(geoshard):
    geoshard.write("bad.csv", TRACK.format("car") + "car,120,east,50\n")
    join = ["join", "bad.csv", "-o", "out.csv", "--skip-bad-rows"]
    assert "east" in geoshard.ok(*join, "--rejects", "-").stdout
    assert not list(geoshard.folder.glob("-*"))
    pattern = re.search(r"they are in (.*)", geoshard.ok(*join, "--parts", ranks=2).stderr)[1]
    assert sum(part.read_text().count("bad.csv") for part in geoshard.folder.glob(pattern)) == 1


def test_a_terminal_gets_a_bar_and_a_log_gets_lines(geoshard):
    arguments = ["trips", "in.csv", "-o", "out.csv"]
    assert "\r" not in geoshard.ok(*arguments).stderr
    reader, terminal = pty.openpty()
    command = geoshard.command(*arguments, ranks=2)
    subprocess.run(command, cwd=geoshard.folder, stderr=terminal, check=True)
    assert b"\r\033[K" in os.read(reader, 1 << 16)


def test_separate_one_rank_jobs_are_refused(geoshard):
    step = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4"}
    assert "--mpi=pmix" in geoshard.fails("trips", "in.csv", "-o", "o.csv", env=step, code=2)


def test_memory_defaults_to_a_share_of_the_allocation(geoshard):
    allocation = {"SLURM_MEM_PER_CPU": "100", "SLURM_CPUS_ON_NODE": "4"}
    result = geoshard.job("trips", "in.csv", "-o", "out.csv", env=allocation, ranks=2)
    assert result.report["greatest_per_rank"]["memory_budget_bytes"] == 120 << 20


def test_a_job_file_is_its_command_line(geoshard):
    flags = ["--gap", "2min", "--split-days", "--bbox", "9,49,11,51", "--cell", "100"]
    geoshard.ok("trips", "in.csv", "-o", "flags.csv", *flags)
    keys = {"gap": "2min", "split_days": True, "bbox": [9, 49, 11, 51], "cell": 100, "quiet": False}
    geoshard.write("job.json", json.dumps({**JOB, **keys}))
    geoshard.ok("run", "job.json", ranks=2)
    assert geoshard.bytes("out.csv") == geoshard.bytes("flags.csv")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (json.dumps([JOB, {**JOB, "gapp": 1}]), "job 2: trips has no key 'gapp'\nhint: did you"),
        (json.dumps({**JOB, "quiet": "no"}), "takes true or false"),
        (json.dumps([JOB, {**JOB, "flows": "f.csv", "slice": "7min"}]), "job 2: --slice must"),
        ('{"job": "trips", "gap": 1, "gap": 2}', "occurs twice"),
        ('{"job": "trips",\n}', "line 2"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(6),
)
def test_a_bad_job_file_runs_nothing(geoshard, text, said):
    geoshard.write("job.json", text)
    assert said in geoshard.fails("run", "job.json", code=2)


def test_a_list_resumes_after_the_last_finished_job(geoshard):
    second = {"job": "trips", "positions": "late.csv", "output": "second.csv"}
    geoshard.write("jobs.json", json.dumps([JOB, second]))
    assert geoshard.call("run", "jobs.json", ranks=2).code == 1
    geoshard.write("out.csv", "left alone")
    geoshard.write("late.csv", TRACK.format("van"))
    geoshard.ok("run", "jobs.json", ranks=2)
    assert geoshard.bytes("out.csv") == b"left alone"
    assert geoshard.rows("second.csv")[0]["id"] == "van"
    geoshard.ok("run", "jobs.json")
    assert geoshard.rows("out.csv")[0]["id"] == "car"


def test_the_demo_and_the_example_configs_run(geoshard):
    (geoshard.folder / "build").mkdir()
    (geoshard.folder / "build/geoshard").symlink_to(BINARY)
    for demo in ("batch", "traffic"):
        subprocess.run([ROOT / "tools/demo.sh", demo], cwd=geoshard.folder, check=True)
    configs = sorted((ROOT / "configs").iterdir())
    jobs = {"join", "near", "overlay", "trips", "cluster", "hexbin", "traffic"}
    jobs |= {"tracks", "stays", "visits", "encounters"}
    assert jobs <= {path.stem for path in configs}
    for config in configs:
        assert "wrote 0 rows" not in geoshard.ok("run", config, ranks=2).stderr


def test_a_job_does_not_replace_its_own_file(geoshard):
    geoshard.write("in.csv", "lon,lat\n1,2\n")
    job = {"job": "hexbin", "positions": "in.csv", "output": "x.csv", "report": "job.json"}
    geoshard.write("job.json", json.dumps(job))
    assert "is the job file" in geoshard.fails("run", "job.json", code=2)
    assert json.loads(geoshard.bytes("job.json")) == job


@pytest.mark.parametrize("kind", ["fleet", "harbour", "crossroads"])
def test_no_generator_writes_csv_under_another_name(geoshard, kind):
    assert "plain CSV" in geoshard.fails("generate", kind, "-o", "x.parquet", code=2)


def test_a_layout_excludes_only_the_flags_of_its_own_input(geoshard):
    job = ("encounters", "a.csv", "--with", "b.csv", "-o", "x.csv", "--with-input-layout", "esri")
    assert "a.csv" in geoshard.fails(*job, "--lon", "x", "--lat", "y")
    assert "--with-lon" in geoshard.fails(*job, "--with-lon", "x", "--with-lat", "y", code=2)
