"""`geoshard serve` through plain requests: its runs, their folders, and what it refuses."""

import json
import os
import shutil
import signal
import time

import pytest
from support.browser import until
from support.program import RANK_COUNTS, ROOT, Program, has_feature, read_rows, require_feature
from support.workbench import POINTS, Server

require_feature("serve")


@pytest.fixture
def server(geoshard):
    """Serves root/, beside which lies a file that it must not reach."""
    geoshard.write("outside.csv", "lon,lat\n5,5\n")
    started = Server(geoshard.write("root/in.csv", POINTS).parent)
    yield started
    started.close()


def count_points(server, **options):
    return server.run("hexbin", **{"positions": "in.csv", "output": "x.csv", **options})


def states(server):
    return {run["number"]: run["state"] for run in server.runs()}


def test_the_forms_are_the_declarations_of_the_jobs_that_read_and_write_files(server, geoshard):
    commands = json.loads(geoshard.ok("--describe").stdout)["commands"]
    declared = {
        command["name"]: {option["name"]: option for option in command["options"]}
        for command in commands
        if command["is_job"] and {"input", "output"} <= {o["type"] for o in command["options"]}
    }
    forms = {form["name"]: form["options"] for form in server.get("setup")["jobs"]}
    assert {name for name, options in declared.items() if "format" in options} >= set(forms)
    assert {name for name, options in declared.items() if "map" in options} <= set(forms)
    for name, options in forms.items():
        offered = {option["name"] for option in options}
        assert offered >= {o["name"] for o in declared[name].values() if o["required"]}
        for option in options:
            assert {**option, "help": ""} == {**declared[name][option["name"]], "help": ""}
            assert option["type"] != "path"
            assert option["type"] not in ("input", "output") or "://" not in option["help"]
            assert not option["needs"] or set(option["needs"]) & {*offered, "map"}, option


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_the_job_file_and_the_command_line_repeat_a_run_with_its_ranks(server, ranks):
    (server.root / "-odd: name.csv").write_text(POINTS)
    options = {"source": "-odd: name.csv", "target": "in.csv", "keep": "name", "count": "on"}
    run = server.run("near", output="x.csv", within="1km", ranks=ranks, **options)
    folder, again = server.folder(1), Program(server.root)
    assert (run["state"], run["report"]["ranks"]) == ("done", ranks)
    assert [row["count"] for row in read_rows(folder / "x.csv")] == ["2", "2", "1"]
    first = (folder / "x.csv").read_bytes()
    for arguments in (run["arguments"], ["run", "geoshard-runs/1/job.json"]):
        for name in ("x.csv", "report.json"):
            (folder / name).unlink()
        again.ok(*arguments)
        assert (folder / "x.csv").read_bytes() == first
        assert json.loads((folder / "report.json").read_text())["ranks"] == ranks


def test_the_flag_overrides_the_ranks_of_a_job_file_and_a_list_has_none(geoshard):
    geoshard.write("in.csv", POINTS)
    job = {"job": "hexbin", "positions": "in.csv", "output": "x.csv", "report": "r.json"}
    geoshard.write("job.json", json.dumps({**job, "ranks": 2}))
    for flags, ranks in ((["--restart"], 2), (["--ranks", "1"], 1), (["--ranks=3"], 3)):
        geoshard.ok("run", *flags, "job.json")
        assert json.loads(geoshard.bytes("r.json"))["ranks"] == ranks
    geoshard.write("list.json", json.dumps([{**job, "ranks": 2}]))
    assert "give --ranks" in geoshard.fails("run", "list.json", code=2)
    geoshard.write("bad.json", json.dumps({**job, "ranks": 0}))
    assert "from 1 to 4096" in geoshard.fails("run", "bad.json", code=2)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_a_run_goes_on_without_the_server(server, how):
    pipe = server.pipe()
    server.start("hexbin", positions=pipe.name, output="x.csv", levels=4, ranks=2)
    said = server.stop(how)[1]
    assert how == signal.SIGKILL or "Run 1 goes on" in said
    pipe.write_text(POINTS)
    until((server.folder(1) / "report.json").exists)
    server.serve()
    assert server.ended(1)["state"] == "done"
    assert sum(int(row["count"]) for row in read_rows(server.folder(1) / "x.csv")) == 3


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_later_server_follows_and_cancels_a_run(server, ranks):
    server.start("hexbin", positions=server.pipe().name, output="x.csv", ranks=ranks)
    port, token = server.port, server.token
    server.stop()
    server.serve()
    assert server.port == port and server.token != token
    assert states(server) == {1: "running"}
    assert "under way" in server.start("hexbin", positions="in.csv", output="x.csv")[1]
    assert "cancel it first" in server.ask("delete", {}, run=1)[1]
    assert server.ask("cancel", {}, run=1)[0] == 200
    assert server.ended(1)["state"] == "cancelled"
    assert sorted(os.listdir(server.folder(1))) == ["job.json", "messages.log", "run.json"]


def process_of(server, number):
    return json.loads((server.folder(number) / "run.json").read_text())["process"]


def test_a_run_cancelled_while_its_map_is_drawn_says_so_and_keeps_its_outputs(server):
    require_feature("maps")
    rows = "".join(f"{1 + i % 500 / 100},{i // 500 / 100}\n" for i in range(150_000))
    (server.root / "many.csv").write_text("lon,lat\n" + rows)
    server.start("hexbin", positions="many.csv", output="x.csv", levels=9)
    process, folder = process_of(server, 1), server.folder(1)
    deadline = time.monotonic() + 120
    while not (folder / "report.json").exists():
        assert time.monotonic() < deadline
        time.sleep(0.001)
    os.kill(process, signal.SIGSTOP)
    try:
        assert server.get("run", run=1)["log"]["has_summary"]
        server.ask("cancel", {}, run=1)
        assert states(server) == {1: "cancelling"}
    finally:
        os.kill(process, signal.SIGCONT)
    assert server.ended(1)["state"] == "cancelled"
    assert len(read_rows(folder / "x.csv")) == 150_000
    assert not (folder / "map.html").exists()


def test_a_killed_run_has_failed_and_a_finished_one_cannot_be_cancelled(server):
    server.start("hexbin", positions=server.pipe().name, output="x.csv")
    os.kill(process_of(server, 1), signal.SIGKILL)
    assert server.ended(1)["state"] == "failed"
    count_points(server)
    server.ask("cancel", {}, run=2)
    assert states(server) == {1: "failed", 2: "done"}


def test_a_run_has_the_jobs_progress_warnings_and_error(server):
    (server.root / "bad.csv").write_text(POINTS + "1,north,d\n")
    log = count_points(server, positions="bad.csv", skip_bad_rows="on")["log"]
    assert log["progress"]["phase"] and log["error"] is None
    assert any("bad row" in warning for warning in log["warnings"])
    run = count_points(server, levels="$(echo 5)", ranks=2)
    assert (run["state"], run["log"]["error"]["options"]) == ("failed", ["levels"])
    assert "$(echo 5)" in run["log"]["error"]["message"]


def test_deleting_takes_one_folder_and_frees_no_number(server):
    count_points(server)
    count_points(server)
    (server.folder(2) / "link").symlink_to(server.folder(1))
    server.folder(0).mkdir()
    assert server.ask("delete", {}, run=2)[0] == 200
    assert not server.folder(2).exists() and (server.folder(1) / "x.csv").exists()
    assert count_points(server)["number"] == 3

    server.folder(4).mkdir()
    (server.folder(4) / "notes.txt").write_text("mine")
    server.folder(5).symlink_to(server.folder(1))
    assert list(states(server)) == [1, 3]
    for run in (0, 2, 4, 5, "", "..", "1/.."):
        assert server.ask("delete", {}, run=run)[0] == 400
    assert (server.folder(4) / "notes.txt").exists()


def test_a_run_is_not_deleted_while_another_reads_it(server):
    count_points(server)
    server.start("join", source=server.pipe().name, target="geoshard-runs/1/x.csv", output="y.csv")
    assert "run 2 is reading" in server.ask("delete", {}, run=1)[1]
    assert (server.folder(1) / "x.csv").exists()


def test_the_folders_of_version_1_0_are_listed_and_can_be_named(server):
    released = ROOT / "tests/system/written_by_1.0"
    for number in (1, 2):
        place = f"geoshard-runs/{number}"
        job = {"job": "hexbin", "output": f"{place}/cells.csv", "positions": "in.csv"}
        job |= {"report": f"{place}/report.json", "scratch": place}
        Program(server.root).write(f"{place}/job.json", json.dumps(job, indent=2))
    shutil.copy(released / "hexbin.json", server.folder(1) / "report.json")
    shutil.copy(released / "cells.csv", server.folder(1))
    os.utime(server.folder(1) / "job.json", (1e9, 1e9))
    report = json.loads((released / "hexbin.json").read_text())

    server.ask("rename", {"name": "old"}, run=1)
    assert states(server) == {1: "done", 2: "unfinished"}
    run = server.get("run", run=1)
    assert (run["name"], run["started"], run["report"]) == ("old", 1e9, report)
    assert run["job_file"]["ranks"] == report["ranks"]
    assert run["arguments"][:2] == ["hexbin", "in.csv"]
    assert [file["path"] for file in run["files"] if file["is_table"]] == [
        "geoshard-runs/1/cells.csv"
    ]
    assert count_points(server)["number"] == 3


@pytest.mark.parametrize(
    ("name", "content", "fault"),
    [
        ("run.json", '{"run_format": 2}', "does not know"),
        ("run.json", '{"run_format": 1, "name": 5}', "damaged"),
        ("run.json", "", "damaged"),
        ("job.json", '{"job": 5}', "damaged"),
        ("job.json", "[", "damaged"),
    ],
)
def test_a_folder_that_cannot_be_read_hides_no_other(server, name, content, fault):
    count_points(server)
    shutil.copytree(server.folder(1), server.folder(2))
    (server.folder(1) / name).write_text(content)
    assert states(server) == {1: "unreadable", 2: "done"}
    run = server.get("run", run=1)
    assert fault in run["fault"]
    assert "geoshard-runs/1/x.csv" in [file["path"] for file in run["files"]]


def test_a_second_server_takes_another_port_and_sees_the_same_runs(server, geoshard):
    count_points(server)
    second = Server(server.root)
    try:
        assert second.port != server.port
        assert second.runs() == server.runs()
    finally:
        second.close()
    assert "cannot listen" in geoshard.fails("serve", server.root, "--port", server.port)


def test_a_long_folder_is_cut_in_order_and_can_be_searched(server):
    for number in range(2500):
        (server.root / f"day{number}.csv").touch()
    listed = server.get("files")
    assert [entry["name"] for entry in listed["entries"]] == [f"day{i}.csv" for i in range(2000)]
    assert listed["more"] == 501
    found = server.get("files", part="DAY2499")
    assert found == {"entries": [{"name": "day2499.csv", "size": 0}], "more": 0}


def test_the_map_is_served_but_nothing_is_served_to_a_sandboxed_page(server):
    count_points(server)
    status, _ = server.ask("map", run=1)
    assert status == (200 if has_feature("maps") else 400)
    assert server.ask("runs", headers={"Origin": "null"})[0] == 403


def test_only_its_own_page_is_served(server):
    for route, body in (("", None), ("files", None), ("start", {}), ("delete", {})):
        assert server.ask(route, body, token="")[0] == 403
        assert server.ask(route, body, token="0" * 32)[0] == 403
    assert server.ask("files", headers={"Host": "maps.example"})[0] == 403
    assert server.ask("files", headers={"Origin": "http://maps.example"})[0] == 403
    assert server.ask("files", headers={"Origin": f"http://127.0.0.1:{server.port}"})[0] == 200


def test_nothing_outside_the_root_is_reached(server):
    outside = server.root.parent / "outside.csv"
    (server.root / "folder").mkdir()
    for link, target in (("link.csv", outside), ("folder/a.csv", outside), ("up", outside.parent)):
        (server.root / link).symlink_to(target)
    (server.root / "layer.shp").touch()
    (server.root / "layer.dbf").symlink_to(outside)

    def refused_field(**options):
        status, text = server.start(
            "hexbin", **{"positions": "in.csv", "output": "x.csv", **options}
        )
        assert status == 422, text
        return json.loads(text)["options"][0]

    listed = {entry["name"] for entry in server.get("files")["entries"]}
    assert listed == {"in.csv", "folder", "layer.shp"}
    assert server.ask("download", path="in.csv") == (200, POINTS)
    escapes = ["../outside.csv", str(outside), "link.csv", "up/outside.csv"]
    for path in escapes:
        assert [server.ask(route, path=path)[0] for route in ("download", "files")] == [403, 403]
    for path in [*escapes, "folder", "l*.csv", "*/outside.csv", "layer.shp"]:
        assert server.ask("inspect", path=path)[0] == 403
        assert refused_field(positions=path) == "positions"
    address = f"cassandra://127.0.0.1:{server.port}/a.b"
    for output in ("../../../x.csv", str(outside), address, "run.json", "messages.log", []):
        assert refused_field(output=output) == "output"
    assert refused_field(crs=str(outside)) == "crs"
    for option in ("scratch", "report", "rejects", "map"):
        given = {"positions": "in.csv", "output": "x.csv", option: str(outside)}
        assert server.start("hexbin", **given)[0] == 403
    assert server.start("run", file="in.csv")[0] == 403
    assert not (server.root / "geoshard-runs").exists()

    (server.root / "geoshard-runs").symlink_to(outside.parent)
    assert server.start("hexbin", positions="in.csv", output="x.csv")[0] == 403
    assert {path.name for path in outside.parent.iterdir()} == {"outside.csv", "root"}
