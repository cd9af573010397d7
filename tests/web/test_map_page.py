"""What every map page can do, tried on tables that `geoshard map` draws."""

import base64
import math
import random
import re
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.browser import until
from support.map_page import CHOSEN, HOTTEST, LAND, SEA, MapPage, opened
from support.program import require_feature

require_feature("maps")

MARKUP = "</script><b>bold</b>"
STREETS = (95, 103, 118)


@pytest.fixture
def ports(geoshard):
    """120 rows on a grid, drawn as map.html."""
    rows = (
        f"p{i},2020-03-01T{i // 10:02}:{i % 10 * 6:02}:00Z,{10 + i % 12 / 2},{45 + i // 12 / 4},"
        f"{['Ferry', 'Tug', 'Cargo (bulk)'][i % 3]},{'' if i == 7 else i * 37 % 120}\n"
        for i in range(120)
    )
    geoshard.write("ports.csv", "id,time,lon,lat,kind,depth_m\n" + "".join(rows))
    geoshard.ok("map", "ports.csv", "-o", "map.html")
    return geoshard.rows("ports.csv")


def test_the_table_sorts_searches_and_filters_the_map(geoshard, browser, ports):
    measured = [row for row in ports if row["depth_m"]]
    by_depth = sorted(measured, key=lambda row: int(row["depth_m"]))
    with opened(browser, geoshard) as page:
        assert page.rows() == ports
        for order in (by_depth, by_depth[::-1]):
            browser.press("depth_m", "th")
            assert page.rows() == [*order, ports[7]]
        browser.press("id", "th")
        assert page.rows() == ports

        for column, condition, keeps in [
            ("depth_m", "5", lambda row: row["depth_m"] == "5"),
            ("depth_m", ">= 100", lambda row: int(row["depth_m"] or 0) >= 100),
            ("depth_m", "9..11", lambda row: row["depth_m"] in ("9", "10", "11")),
            ("depth_m", "=", lambda row: not row["depth_m"]),
            ("kind", "O (B", lambda row: row["kind"] == "Cargo (bulk)"),
            ("kind", "!=Tug", lambda row: row["kind"] != "Tug"),
            ("time", "<2020-03-01 01:30", lambda row: row["time"] < "2020-03-01T01:30"),
        ]:
            page.type(f"filter {column}", condition)
            assert page.rows() == [row for row in ports if keeps(row)] != [], condition
            page.type(f"filter {column}", "")

        browser.set("ports colour", "depth_m")
        browser.set("ports size", "depth_m")
        assert page.ticks() == ["0", "60", "119"] and "depth_m (m), 0 to 119" in page.legend()
        page.type("search", "tug")
        tugs = [row for row in by_depth if row["kind"] == "Tug"]
        assert page.figures() == {"rows of ports": 40}
        assert page.ticks()[-1] == tugs[-1]["depth_m"]
        until(lambda: page.has_colour_at(HOTTEST, float(tugs[-1]["lon"]), float(tugs[-1]["lat"])))
        assert page.tip_at(tugs[-1]["lon"], tugs[-1]["lat"])[1] == tugs[-1]


def test_the_keyboard_alone_finds_a_row_and_moves_the_map(geoshard, browser, ports):
    with opened(browser, geoshard) as page:

        def tab_to(selector):
            for _ in range(60):
                page.key("Tab")
                if browser.evaluate(f'document.activeElement.matches("{selector}")'):
                    return
            pytest.fail(f"Tab never reaches {selector}")

        tab_to("[name=search]")
        browser.call("Input.insertText", text="ferry")
        page.key("Enter")
        tab_to("tbody tr")
        for key in ("ArrowDown", "ArrowDown", "Enter"):
            page.key(key)
        assert browser.text(".details h2") == "p6"
        x, y = page.pixel_of(float(ports[6]["lon"]), float(ports[6]["lat"]))
        assert page.state()["viewpoint"]["zoom"] == 12
        until(lambda: page.has_colour_at(CHOSEN, 13, 45))
        assert page.tip(x, y)[1] == ports[6]
        assert browser.accessibility_faults() == []
        page.key("End")
        assert browser.evaluate("document.activeElement.cells[0].textContent") == "p117"
        page.key("Escape")
        assert browser.text(".details") == ""

        tab_to("canvas")
        before = page.state()["viewpoint"]["longitude"]
        page.key("ArrowRight")
        until(lambda: page.state()["viewpoint"]["longitude"] != before)
        tab_to("[name=From]")
        page.key("ArrowRight")
        assert browser.text(".time output").startswith("2020-03-01 00:05 to")


def test_the_view_survives_a_reload_but_not_new_data(geoshard, browser, ports):
    def view(page):
        return page.legend(), page.rows(), browser.text(".details"), page.pixel_of(10.5, 45.25)

    with opened(browser, geoshard) as page:
        browser.set("ports colour", "kind")
        browser.press("depth_m", "th")
        browser.press("Light theme")
        page.span(0, 60)
        page.choose("ports", "id", "p13")
        page.type("filter kind", "u")
        before = view(page)
        page.reload()
        assert view(page) == before and len(before[1]) == 33
        assert page.ground_at(10.5, 45.25) == (248, 247, 243)
        assert browser.accessibility_faults() == []

        geoshard.ok("map", "ports.csv", "--where", "kind=Ferry", "-o", "map.html")
        page.reload()
        assert len(page.rows()) == 40 and "kind=Ferry" in page.notes()


def test_playback_moves_an_object_along_its_track(geoshard, browser):
    fixes = (f"a,2020-01-01T00:{minute:02}:00Z,{10 + minute / 100},45\n" for minute in range(41))
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(fixes))
    geoshard.ok("trips", "in.csv", "-o", "out.csv", "--paths", "--map", "map.html")
    with opened(browser, geoshard) as page:
        assert page.span(0, 40) == "2020-01-01 00:00:00 to 00:10:00 (UTC)"
        until(lambda: browser.pixels(CHOSEN, 40))
        x, _ = page.pixel_of(10.1, 45)
        assert all(abs(at[0] - x) < 8 for at in browser.pixels(CHOSEN, 40))
        browser.press("Play")
        until(lambda: min((at[0] for at in browser.pixels(CHOSEN, 40)), default=0) > x + 20)
        browser.press("Pause")
        first, end = page.state()["window"]
        assert first > 0 and end - first == 40


def test_the_sea_stays_water_at_every_zoom(geoshard, browser, ports):
    scenes = [
        ((38, 20.5), (36, 20.5), [3, 6]),  # The Red Sea, and Sudan.
        ((-74.05, 40.5), (-74.14, 40.58), [7, 9, 9.5]),  # New York's Lower Bay, and Staten Island.
        ((-179.5, 64.5), (179.5, 67), [3]),  # Either side of the antimeridian.
    ]
    with opened(browser, geoshard) as page:
        for water, land, zooms in scenes:
            page.look_at(*water, zooms[0])
            for zoom in range(math.floor(zooms[0]), math.floor(zooms[-1]) + 1):
                assert [page.ground_at(*water), page.ground_at(*land)] == [SEA, LAND], (water, zoom)
                page.button("Zoom in")
        page.look_at(-74.14, 40.58, 15)
        assert page.ground_at(-74.14, 40.58) == SEA and "too coarse" in browser.text(".stage")


def test_the_scale_bar_is_true_and_places_are_named(geoshard, browser, ports):
    record = """const write = CanvasRenderingContext2D.prototype.fillText;
    window.written = {};
    CanvasRenderingContext2D.prototype.fillText = function (text, x, y, ...rest) {
      written[text] = [x, y];
      write.call(this, text, x, y, ...rest);
    }"""
    with opened(browser, geoshard) as page:
        browser.evaluate(record)
        page.button("Zoom out")
        (left, top), (x, y) = (
            page.all(".stage", "[each.getBoundingClientRect().x, 0]")[0],
            page.pixel_of(9.19, 45.464),
        )
        assert browser.wait_for("written.Milan") == pytest.approx([x - left, y - top], abs=1)

        latitude = page.state()["viewpoint"]["latitude"]
        degree = page.pixel_of(13, latitude)[0] - page.pixel_of(12, latitude)[0]
        (width,) = page.all(".scale-bar", "each.getBoundingClientRect().width")
        length_km = 111.32 * math.cos(math.radians(latitude)) * width / degree
        assert float(browser.text(".scale-bar").removesuffix(" km")) == pytest.approx(
            length_km, 0.01
        )

        browser.set("ports colour", "depth_m")
        browser.evaluate(
            "HTMLAnchorElement.prototype.click = function () { window.saved = this.href }"
        )
        browser.press("Save picture")
        assert {"depth_m (m)", "ports.csv", "119", "Milan"} <= set(browser.evaluate("written"))
        picture = base64.b64decode(browser.evaluate("saved").removeprefix("data:image/png;base64,"))
        (stage,) = page.all(".stage", "[each.clientWidth, each.clientHeight]")
        assert struct.unpack(">II", picture[16:24]) == (2 * (stage[0] + 252), 2 * stage[1])


def test_a_print_has_the_maps_proportions_and_colours(geoshard, browser, ports):
    count = """(() => {
      const { data } = each.getContext("2d").getImageData(0, 0, each.width, each.height);
      return %s.map((colour) => data.filter((_, i) =>
        i %% 4 === 0 && colour.every((part, j) => data[i + j] === part)).length);
    })()"""
    with opened(browser, geoshard) as page:
        browser.set("ports colour", "depth_m")
        page.spot(HOTTEST)
        browser.evaluate("dispatchEvent(new Event('beforeprint'))")
        browser.call("Emulation.setEmulatedMedia", media="print")
        browser.resize(600, 850)
        ((own, printed),) = page.all(
            ".printed", "[each.width / each.height, each.clientWidth / each.clientHeight]"
        )
        assert printed == pytest.approx(own, 0.01)
        assert min(page.all(".printed", count % [list(HOTTEST), list(LAND)])[0]) > 20
        assert page.all("main", "each.checkVisibility()") == [False]
        browser.call("Emulation.setEmulatedMedia", media="")


def test_a_phone_has_it_all_without_scrolling_sideways(geoshard, browser, ports):
    with opened(browser, geoshard, width=390) as page:
        page.choose("ports", "id", "p6")
        assert page.overflow() == 0
        assert (
            min(page.all(".stage, .legend, .details, .time, .rows, aside", "each.clientWidth"))
            > 350
        )
        assert browser.accessibility_faults() == []


def test_ids_and_kept_text_stay_text(geoshard, browser):
    name = "<b>a&amp;<!--.csv"
    square = '"POLYGON((0 0,9000 0,9000 9000,0 9000,0 0))"'
    geoshard.write(f"</script>/{name}", f"id,code,wkt\n{MARKUP},007,{square}\n")
    geoshard.write("points.csv", "id,<i>x</i>,wkt\n12345678901234567891,=1+1,POINT(4000 4000)\n")
    flags = ["--keep", "all", "--verbatim", "--map", "map.html"]
    geoshard.ok("join", f"</script>/{name}", "points.csv", "-o", "out.csv", *flags)
    (pair,) = geoshard.rows("out.csv")
    with opened(browser, geoshard) as page:
        assert name in browser.text(".summary") and "Planar" in browser.text(".stage")
        assert page.rows() == [pair] and pair["source_code"] == "007"
        browser.set("source colour", "source")
        browser.set("target colour", "target")
        assert page.all(".legend .key") == [MARKUP, "12345678901234567891"]
        tip = {"source": MARKUP, "source_id": MARKUP, "source_code": "007", "matches": "1"}
        assert page.tip_at(0.8, 0.2) == (MARKUP, tip)
        page.click_at(0.8, 0.2)
        assert page.listed("pairs")[0]["target_<i>x</i>"] == "=1+1"
        markup = ":is(td, th, dt, dd, option, strong, h2, .hint, .key span) :is(b, i)"
        assert page.all(markup) == []


def test_a_million_rows_open_in_under_30_mb(geoshard, browser):
    rng = random.Random(1)
    rows = [
        f"{i:07},{rng.uniform(5, 15):.5f},{rng.uniform(46, 53):.5f},{rng.randrange(1000)}"
        for i in range(999_999)
    ] + [f"{MARKUP},16.5,49,1000"]
    geoshard.write("in.csv", "id,lon,lat,load\n" + "\n".join(rows) + "\n")
    geoshard.ok("map", "in.csv", "-o", "map.html", ranks=2)
    assert len(geoshard.bytes("map.html")) < 30e6
    with opened(browser, geoshard) as page:
        assert page.figures() == {"rows of in": 1_000_000} and page.notes() == ""
        assert page.tip_at(16.5, 49) == (
            MARKUP,
            {"id": MARKUP, "lon": "16.5", "lat": "49", "load": "1000"},
        )
        page.type("search", "0000007")
        assert [",".join(row.values()) for row in page.rows()] == [rows[7]]


def test_what_is_cut_or_has_no_place_is_said(geoshard, browser):
    rng = random.Random(1)
    noise = (f"{i % 100},{i // 1000},{rng.randbytes(400).hex()}\n" for i in range(60_000))
    geoshard.write("in.csv", "lon,lat,noise\n" + "".join(noise))
    geoshard.write("few.csv", f"lon,lat,story\n1,1,{'é' * 600}\n,,lost\n")
    geoshard.write("plain.csv", "name,size\nfoo,1\n")
    geoshard.ok("map", "in.csv", "few.csv", "plain.csv", "-o", "map.html")
    assert 25e6 < len(geoshard.bytes("map.html")) < 30e6
    with opened(browser, geoshard) as page:
        held = int(page.figures()["rows of in"])
        assert f"holds {held:,} of 60,000 rows, namely a random choice" in page.notes()
        assert "few: long texts are cut" in page.notes()
        assert "few: rows without a place on the map: 1" in page.notes()
        assert "plain has no geometry" in page.notes() and page.all(".toggle") == ["in", "few"]
        assert [row["story"] for row in page.rows("few")] == ["é" * 500 + "…", "lost"]


def test_without_webgl_the_page_says_so_and_keeps_its_table(geoshard, browser, ports):
    source = """const get = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
      return kind.startsWith("webgl") ? null : get.call(this, kind, ...rest);
    }"""
    script = browser.call("Page.addScriptToEvaluateOnNewDocument", source=source)
    try:
        with opened(browser, geoshard) as page:
            assert "no WebGL" in browser.text(".messages") and page.rows() == ports
    finally:
        browser.call("Page.removeScriptToEvaluateOnNewDocument", **script)


def test_a_notebooks_frame_can_hold_the_page(geoshard, browser, ports):
    page = geoshard.bytes("map.html").decode().replace("&", "&amp;").replace('"', "&quot;")
    geoshard.write(
        "book.html", f'<h1>Cell</h1><iframe width=900 height=500 srcdoc="{page}"></iframe>'
    )
    browser.open((geoshard.folder / "book.html").as_uri())
    browser.wait_for("frames[0]?.document.querySelectorAll('tbody tr').length === 50")
    browser.evaluate("new Promise((go) => setTimeout(go, 300))")
    assert browser.errors == []


@pytest.fixture
def tile_server():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404 if "absent" in self.path else 200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.send_header("Content-Type", "image/gif")
            self.end_headers()
            self.wfile.write(base64.b64decode("R0lGODdhAQABAIAAAP///////ywAAAAAAQABAAACAkQBADs="))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.gif", asked
        server.shutdown()


def test_several_moved_reports_and_a_street_map(geoshard, browser, tile_server):
    address, asked = tile_server
    geoshard.write("in.csv", "lon,lat\n1,1\n2,1\n")
    geoshard.write("empty.csv", "lon,lat\n")
    geoshard.write("kept/README", "")
    for name, flags in (("in", ["--format", "geohex-tsv"]), ("empty", [])):
        files = [f"{name}-cells.tsv", f"{name}.json"]
        geoshard.ok("hexbin", f"{name}.csv", "-o", files[0], "--report", files[1], *flags)
        for file in files:
            (geoshard.folder / file).rename(geoshard.folder / "kept" / file)
    geoshard.ok("map", "kept/in.json", "kept/empty.json", "-o", "map.html", "--tiles", address)
    scheme = {"name": "prefers-color-scheme", "value": "dark"}
    browser.call("Emulation.setEmulatedMedia", features=[scheme])
    browser.resize(1000, 700)
    browser.open((geoshard.folder / "map.html").as_uri())
    until(lambda: len(browser.pixels(STREETS)) > 100_000)
    assert all(re.fullmatch(r"(/\d+){3}\.gif", path) for path in asked)
    assert browser.text(".messages") == "" and MapPage(browser).figures()["positions in them"] == 2
    browser.press("2 hexbin")
    browser.wait_for_text("hexagons has no rows", ".summary")

    geoshard.ok("map", "in.csv", "-o", "map.html", "--tiles", address + "?absent")
    browser.call("Page.reload")
    until(lambda: "could not be loaded" in browser.text(".messages"))
