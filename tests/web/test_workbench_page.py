"""The workbench as its user meets it, in a browser."""

import contextlib
import json
import shlex
import shutil
import signal
import sqlite3
from urllib.parse import urlsplit

import pytest
from support.browser import Browser, until
from support.program import Program, read_rows, require_feature
from support.workbench import POINTS, Page, Server, Tunnel

require_feature("serve")
require_feature("maps")

MARKUP = "<img src=x onerror=alert(1)> it's"


@pytest.fixture
def server(geoshard):
    started = Server(geoshard.write("root/in.csv", POINTS).parent)
    yield started
    started.close()


@pytest.fixture
def page(server, browser):
    browser.resize(1200, 800)
    yield Page(browser, server.address)
    browser.call("Page.navigate", url="about:blank")
    # The next test may get the same folder, and so the same port and saved forms.
    origin = f"http://127.0.0.1:{server.port}"
    browser.call("Storage.clearDataForOrigin", origin=origin, storageTypes="local_storage")


def count_points(server, **options):
    return server.run("hexbin", **{"positions": "in.csv", "output": "x.csv", **options})


def start_slow_run(server, page):
    pipe = server.pipe()
    page.click("hexbin")
    page.fill("positions", pipe.name)
    page.fill("levels", "4")
    page.click("Run", within=".launch")
    page.see("1 hexbin Running", ".runs")
    page.see("Cancel", ".progress")
    return pipe


def check_finished_run(server, page):
    page.see("Done", ".status")
    rows = read_rows(server.folder(1) / "result.csv")
    assert sum(int(row["count"]) for row in rows) == 3
    page.see(f"{len(rows)} rows", ".outputs")
    until(lambda: page.texts(".outage") == [] and page.texts("form .primary") == ["Run"])


def test_a_join_from_choosing_to_download(server, page, browser, shared, tmp_path):
    layers = shared / "data/join/naturalearth"
    shutil.copy(layers / "ne_50m_lakes.geojson.gz", server.root / f"{MARKUP}.geojson.gz")
    rivers = layers / "ne_50m_rivers_lake_centerlines.geojson.gz"
    shutil.copy(rivers, server.root / "rivers.geojson.gz")
    browser.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path))
    page.click("join")
    page.click("Choose source")
    page.click(MARKUP, within="dialog")
    page.see("GeoJSON", "dialog pre")
    page.click("Use", within="dialog")
    page.fill("target", "rivers.geojson.gz")
    page.click("Run", within=".launch")
    page.see("Done", ".status")
    page.click("result.csv")
    until((tmp_path / "result.csv").exists)
    downloaded = (tmp_path / "result.csv").read_bytes()
    rows = downloaded.count(b"\n") - 1
    assert rows > 100
    page.see(f"{rows} rows", ".outputs")
    until(lambda: any("/map?" in address for address in browser.requests))

    page.click("Command line")
    page.click("Job file")
    command, job_file = page.texts(".texts pre")
    again = Program(server.root)
    for arguments in (shlex.split(command)[1:], ["run", again.write("copied.json", job_file)]):
        (server.folder(1) / "result.csv").unlink()
        again.ok(*arguments)
        assert again.bytes("geoshard-runs/1/result.csv") == downloaded
        assert json.loads(again.bytes("geoshard-runs/1/report.json"))["ranks"] == 2
    assert page.texts("img") == []
    assert browser.errors == []
    assert {urlsplit(address).port for address in browser.requests} == {server.port}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_nothing_is_lost_when_the_server_is_restarted_during_a_run(server, page, how):
    pipe = start_slow_run(server, page)
    page.fill("run-name", "the long one")
    page.key("Enter")
    page.see("1 the long one", ".runs")
    server.stop(how)
    page.see("does not answer", ".outage")
    page.fill("value", "typed in the meantime")
    server.serve()
    page.see("restarted", ".outage")

    page.open(server.address)
    page.see("1 the long one Running", ".runs")
    page.see("Run 1 is under way", "form")
    assert (page.value("positions"), page.value("value")) == (pipe.name, "typed in the meantime")
    pipe.write_text(POINTS)
    check_finished_run(server, page)


@pytest.mark.parametrize("condition", ["cut", "silent"])
def test_nothing_is_lost_when_the_connection_drops_during_a_run(server, page, condition):
    with contextlib.closing(Tunnel(server)) as tunnel:
        page.open(tunnel.address)
        pipe = start_slow_run(server, page)
        tunnel.condition = condition
        page.see("does not answer", ".outage")
        pipe.write_text(POINTS)
        server.ended(1)
        page.see("Running", ".status")
        tunnel.condition = "open"
        check_finished_run(server, page)
        assert page.value("levels") == "4"


def test_another_browser_sees_and_cancels_a_run(server, page, tmp_path_factory):
    with contextlib.closing(Browser(tmp_path_factory.mktemp("second"))) as browser:
        second = Page(browser, server.address)
        start_slow_run(server, page)
        second.see("1 hexbin Running", ".runs")
        second.click("Cancel")
        page.see("1 hexbin Cancelled", ".runs")
        page.see("Cancelled", ".status")
        page.click("Delete")
        page.click("Delete it")
        second.see("Choose a job", ".welcome")
        assert second.tabs() == []


def test_forms_and_the_chosen_run_survive_a_reload(server, page):
    count_points(server)
    count_points(server)
    page.fill("source", MARKUP)
    page.click("hexbin")
    page.fill("where", "name=a\nlat>0")
    page.pick("[name=grid]", "h3")
    page.click("Options")
    page.click("density")
    page.click("1 hexbin")
    page.see("1 hexbin", ".run h2")
    page.reload()
    page.see("1 hexbin", ".run h2")
    assert (page.value("where"), page.value("grid")) == ("name=a\nlat>0", "h3")
    assert page.texts("summary:has(b:not(:empty))") == ["Options 1 set"]
    page.click("Clear")
    assert (page.value("where"), page.value("output")) == ("", "result.csv")
    page.click("join")
    assert page.value("source") == MARKUP


def test_a_run_is_named_loaded_used_as_input_and_deleted(server, page):
    first = count_points(
        server, output="cells.geojson", where=["lat>0", "name!=c"], density="on", levels=5, ranks=2
    )
    page.see("Done", ".status")
    page.fill("run-name", MARKUP)
    page.key("Enter")
    page.see(f"1 {MARKUP} Done", ".runs")

    page.click("Edit in form")
    page.click("Run", within=".launch")
    page.see("2 hexbin Done", ".runs")
    again = json.dumps(server.ended(2)["job_file"]).replace("runs/2", "runs/1")
    assert json.loads(again) == first["job_file"]

    page.click(f"1 {MARKUP}")
    page.see(MARKUP, ".run h2")
    page.click("Use as input: cells.geojson")
    page.click("source of join")
    assert page.value("source") == "geoshard-runs/1/cells.geojson"
    page.fill("target", "in.csv")
    page.click("Run", within=".launch")
    page.see("3 join Done", ".runs")
    assert len(read_rows(server.folder(3) / "result.csv")) == 2

    page.click(f"1 {MARKUP}")
    page.see(MARKUP, ".run h2")
    page.click("Delete")
    page.click("Keep it")
    page.click("Delete")
    page.see("cells.geojson", "dialog")
    assert server.folder(1).exists()
    page.click("Delete it")
    until(lambda: page.tabs() == ["Compare", "3 join Done", "2 hexbin Done"])
    assert not server.folder(1).exists()
    assert page.texts("img") == []


def test_an_old_run_is_loaded_as_far_as_the_form_goes(server, page):
    job = {"format": "gpkg", "job": "hexbin", "levels": "7", "positions": "./in.csv"}
    Program(server.root).write("geoshard-runs/1/job.json", json.dumps(job))
    page.see("1 hexbin Unfinished", ".runs")
    page.click("Edit in form")
    page.see("cannot take its --format", "form")
    assert (page.value("positions"), page.value("levels")) == ("in.csv", "7")


def test_compare_shows_the_chosen_runs(server, page):
    reports = [count_points(server, levels=level)["report"] for level in (1, 9, 12)]
    page.click("Compare")
    page.see("3 hexbin", "thead")
    assert page.texts("thead th") == ["run", "2 hexbin", "3 hexbin"]
    page.click("2 hexbin", within="fieldset")
    page.click("1 hexbin", within="fieldset")
    page.see("1 hexbin", "thead")
    page.reload()
    page.see("1 hexbin", "thead")
    rows = {name: values for name, *values in (row.split("\t") for row in page.texts("tbody tr"))}
    assert rows["--levels differs"] == ["1", "12"]
    assert rows["--positions"] == ["in.csv", "in.csv"]
    assert reports[0]["counts"] != reports[2]["counts"]
    for name, count in reports[0]["counts"].items():
        other = reports[2]["counts"].get(name)
        label = name.replace("_", " ") + (" differs" if count != other else "")
        assert rows[label] == [f"{count:,}", "" if other is None else f"{other:,}"]


def test_the_format_menu_and_the_name_agree(server, page):
    require_feature("gdal")
    menu = "[aria-label='Format of output']"
    page.click("hexbin")
    page.fill("positions", "in.csv")
    page.fill("output", "my.cells.tsv.gz")
    assert page.browser.evaluate(f'document.querySelector("{menu}").value') == "tsv"
    page.pick(menu, "gpkg")
    assert page.value("output") == "my.cells.gpkg"
    page.click("Run", within=".launch")
    page.see("Done", ".status")
    assert page.texts(".error") == []
    assert len(page.texts("iframe")) == 1
    with contextlib.closing(sqlite3.connect(server.folder(1) / "my.cells.gpkg")) as database:
        layers = [name for (name,) in database.execute("SELECT table_name FROM gpkg_contents")]
        totals = [database.execute(f'SELECT sum(count) FROM "{n}"').fetchone()[0] for n in layers]
    assert set(totals) == {3}


def test_each_form_opens_with_the_inputs_and_shows_all_that_is_required(server, page):
    for job in server.get("setup")["jobs"]:
        page.click(job["name"], within="aside nav")
        options = {option["name"]: option for option in job["options"]}
        shown = [label.split()[0] for label in page.texts("form .field > label")]
        assert options[shown[0]]["type"] == "input"
        assert {n for n, o in options.items() if o["required"] or o["usual"]} <= set(shown)
        named = page.browser.evaluate("[...document.querySelectorAll('form [name]')].length")
        assert named == len(options)
        page.click("Run", within=".launch")
        page.error_at(shown[0])
        until(lambda: page.texts("form .primary") == ["Run"])
    page.click("traffic run")
    assert page.texts("form .field > label")[:2] == ["events", "zones"]


def test_an_error_is_shown_at_the_field_that_caused_it(server, page):
    (server.root / "days").mkdir()
    (server.root / "days/bad in.csv").write_text(POINTS + "1,north,d\n")
    good = {"source": "in.csv", "target": "in.csv", "output": "x.csv", "ranks": "2"}
    cases = [
        ("target", "absent.csv", "there is no file"),
        ("target", "days/bad in.csv", "north"),
        ("target", "days/*.csv", "north"),
        ("output", "x.unknown", "cannot tell the format"),
        ("keep", "colour", "colour"),
        ("source-where", "size>3", "size"),
        ("source-lon", "east", "east"),
        ("memory", MARKUP, "img"),
        ("ranks", "0", "4096"),
    ]
    for name, value, expected in cases:
        page.click("Clear")
        for field, text in {**good, name: value}.items():
            page.fill(field, text)
        page.click("Run", within=".launch")
        assert expected in page.error_at(name)
        assert page.focused() == name
    assert page.tabs()[1:] == [f"{n} join Failed" for n in range(len(cases) - 1, 0, -1)]

    page.reload()
    page.error_at("ranks")
    page.fill("ranks", "1")
    assert page.texts("form .error") == []
    page.click("1 join")
    page.see("north", ".run .error")
    page.click("Edit in form")
    page.error_at("target")
    page.click("Go to skip-bad-rows")
    assert page.focused() == "skip-bad-rows"


def test_the_chooser(server, page):
    long_name = "positions_" + "of_all_the_vessels_" * 8 + "2020.csv"
    for name in ("day10.csv", "Day9.csv", "day2.csv", long_name):
        Program(server.root).write(f"data/june/{name}", POINTS)

    def choose(name, how):
        page.click("Choose positions")
        page.click(name, within=".files")
        page.click(how, within="dialog")
        return page.value("positions").split("\n")

    page.click("hexbin")
    page.click("Choose positions")
    page.click("data/")
    page.click("june/")
    page.see("day2.csv", ".files")
    names = [row.split("\n")[0] for row in page.texts(".files button")]
    assert names == ["../", "day2.csv", "Day9.csv", "day10.csv", long_name]
    overflow = "((list) => list.scrollWidth - list.clientWidth)(document.querySelector('.files'))"
    assert page.browser.evaluate(overflow) == 0
    page.reload()
    assert choose("day2", "Use") == ["data/june/day2.csv"]
    assert choose("day10", "Use") == ["data/june/day10.csv"]
    assert choose("day2", "Add") == ["data/june/day10.csv", "data/june/day2.csv"]
    assert choose("day10", "Add") == ["data/june/day10.csv", "data/june/day2.csv"]

    shutil.rmtree(server.root / "data/june")
    page.click("Choose positions")
    page.see("nothing here", "dialog")
    assert page.texts(".place") == ["./data/"]


def test_by_keyboard_alone(server, page):
    pipe = server.pipe()
    (server.root / "second.csv").write_text(POINTS)
    page.tab_to("hexbin")
    page.key("Enter")
    page.tab_to("Choose positions")
    page.key("Enter")
    until(lambda: page.focused().startswith("in.csv"))
    page.key("ArrowDown")
    page.key("Enter")
    page.see("second.csv: ", "dialog pre")
    page.tab_to("Use second.csv")
    page.key("Enter")
    assert page.focused() == "Choose positions"
    page.tab_to("Format of output")
    page.key("ArrowDown")
    page.tab_to("levels")
    page.type("7")
    page.tab_to("Clear")
    page.tab_to("Run")
    page.key("Enter")
    page.see("Done", ".status")
    assert sum(int(r["count"]) for r in read_rows(server.folder(1) / "result.tsv", "\t")) == 3

    page.tab_to("Name of the run")
    page.type("typed")
    page.key("Enter")
    page.see("1 typed", ".runs")
    page.tab_to("Use as input")
    page.key("Enter")
    page.key("Escape")
    page.tab_to("Edit in form", backwards=True)
    page.key("Enter")
    assert page.focused() == "positions"
    page.fill("positions", pipe.name)
    page.tab_to("Clear")
    page.tab_to("Run")
    page.key("Enter")
    page.see("2 hexbin Running", ".runs")
    page.see("Cancel", ".progress")
    page.tab_to("Cancel")
    page.key("Enter")
    page.see("Cancelled", ".status")
    page.tab_to("Delete")
    page.key("Enter")
    page.tab_to("Delete it")
    page.key("Enter")
    until(lambda: page.tabs() == ["1 typed Done"])


@pytest.mark.parametrize("width", [390, 1440])
def test_every_view_fits_and_is_accessible(server, page, browser, width):
    def check():
        assert browser.accessibility_faults() == []
        parts = "document.querySelectorAll('html, aside, .view, dialog')"
        assert browser.evaluate(f"[...{parts}].every((e) => e.scrollWidth <= e.clientWidth)")

    browser.resize(width, 844)
    for _ in range(2):
        count_points(server, output="cells_" * 20 + ".csv")
    page.click("Compare")
    page.see("2 hexbin", "thead")
    check()
    page.click("hexbin", within="aside")
    page.click("Choose positions")
    page.click("in.csv")
    page.see("lon", "dialog pre")
    check()
    page.click("Use", within="dialog")
    page.fill("levels", "fine")
    page.click("Run", within=".launch")
    page.error_at("levels")
    browser.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    check()
    server.start("hexbin", positions=server.pipe().name, output="x.csv")
    page.click("4 hexbin")
    page.see("Cancel", ".progress")
    page.click("Clear")
    check()
    page.click("1 hexbin")
    page.see("1 hexbin", ".run h2")
    page.click("Counts")
    check()
    page.click("Use as input")
    check()
