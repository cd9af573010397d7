"""What the program tells other programs: JSON lines, and the description of its commands."""

import json
import re
import zipfile

import pytest
from support.program import RANK_COUNTS

FIXES = "id,time,lon,lat\na,2024-01-01T00:00:00Z,1,1\na,2024-01-01T00:01:00Z,1.01,1\n"
BAD_FIX = "a,2024-01-01T00:02:00Z,1.02,north\n"


def lines_of(geoshard, *arguments, code=0, **how):
    result = geoshard.call(*arguments, env={"GEOSHARD_MESSAGES": "json"}, **how)
    assert result.code == code, result.stderr
    assert result.stderr.isascii()
    return [json.loads(line) for line in result.stderr.splitlines()]


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_a_job_tells_its_phases_and_summary(geoshard, ranks):
    geoshard.write("in.csv", FIXES)
    *progress, summary = lines_of(
        geoshard, "trips", "in.csv", "-o", "out.csv", "--report", "r.json", ranks=ranks
    )
    report = json.loads(geoshard.bytes("r.json"))
    assert {line["type"] for line in progress} == {"progress"}
    phases = {phase["name"] for phase in report["phases"]} - {"start"}
    assert {line["phase"] for line in progress} == phases
    assert (summary["type"], summary["ranks"]) == ("summary", ranks)
    assert (summary["outputs"], summary["facts"]) == (report["outputs"], report["facts"])
    assert summary["counts"] and summary["counts"].items() <= report["counts"].items()


def test_a_quiet_job_tells_the_same_warnings_as_in_text(geoshard):
    geoshard.write("in.csv", FIXES + BAD_FIX)
    job = ("trips", "in.csv", "-o", "out.csv", "--quiet", "--skip-bad-rows")
    lines = lines_of(geoshard, *job)
    assert lines
    told = [f"{line['type']}: {line['message']}" for line in lines]
    assert told == geoshard.ok(*job).stderr.splitlines()


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("name", ["in.csv", "a:7: é\x1b.csv"])
def test_a_bad_row_has_its_file_and_line(geoshard, name, ranks):
    geoshard.write(name, FIXES + BAD_FIX)
    error = lines_of(geoshard, "trips", name, "-o", "out.csv", code=1, ranks=ranks)[-1]
    assert (error["kind"], error["file"], error["line"]) == ("data", name, 4)
    assert "north" in error["message"] and "--skip-bad-rows" in error["hint"]
    assert "skip-bad-rows" in error["options"]


def test_a_member_of_an_archive_is_a_file(geoshard):
    with zipfile.ZipFile(geoshard.folder / "in.zip", "w") as archive:
        archive.writestr("day/in.csv", FIXES + BAD_FIX)
    error = lines_of(geoshard, "trips", "in.zip", "-o", "out.csv", code=1)[-1]
    assert error["file"].startswith("in.zip") and error["line"] == 4


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        ("trips in.csv -o out.csv --stop 1min", ["stop", "roam"]),
        ("trips in.csv -o out.csv --zones-crs", ["zones-crs"]),
        ("trips in.csv -o out.csv --gap soon", ["gap"]),
        ("trips -o out.csv", ["positions"]),
        ("generate fleet -o out.csv --vehicles 0", ["vehicles"]),
        ("trps", []),
    ],
)
def test_a_usage_error_lists_the_options_that_it_names(geoshard, arguments, options):
    (error,) = lines_of(geoshard, *arguments.split(), code=2)
    assert (error["type"], error["kind"], error["options"]) == ("error", "usage", options)
    assert (error["file"], error["line"]) == (None, None)


def test_the_description_has_the_options_of_the_help(geoshard):
    commands = json.loads(geoshard.ok("--describe").stdout)["commands"]
    assert len(commands) > 10
    for command in commands:
        text = geoshard.ok(*command["name"].split(), "--help-all").stdout
        in_help = set(re.findall(r"^  --([\w.-]+)", text, re.MULTILINE))
        assert in_help == {o["name"] for o in command["options"] if not o["positional"]}
    trips = next(command for command in commands if command["name"] == "trips")
    types = {option["name"]: option["type"] for option in trips["options"]}
    wanted = {"positions": "input", "flows": "output", "gap": "duration", "roam": "length"}
    assert types.items() >= {**wanted, "paths": "flag", "min-trips": "integer"}.items()
