"""Reads each command's page in Chromium, and compares its figures with the output files."""

import json
import re
from collections import Counter

import pytest
from support.browser import until
from support.map_page import CHOSEN, HOTTEST, PINK, RELATED, filled, opened, without_geometry
from support.pages import drawn_runs
from support.program import require_feature

require_feature("maps")

HARBOUR = "data/positions/NYHarbor_2020_06_30_first_hour.csv"
COUNTRIES = "data/join/naturalearth/ne_110m_admin_0_countries.geojson.gz"
RIVERS = "data/join/naturalearth/ne_50m_rivers_lake_centerlines.geojson.gz"
NILE_BASIN = "--bbox=24,0,40,32"
MAP = ("--map", "map.html")


def square(x, y, side=1):
    return f'"POLYGON(({x} {y},{x + side} {y},{x + side} {y + side},{x} {y + side},{x} {y}))"'


def vertices(wkt):
    return [tuple(map(float, pair)) for pair in re.findall(r"(-?[\d.]+) (-?[\d.]+)", wkt)]


def test_trips_are_their_tracks_with_their_names(geoshard, browser, shared):
    flags = ["--roam", "100m", "--stop", "3min", "--paths", "--keep", "VesselName"]
    geoshard.ok("trips", shared / HARBOUR, "-o", "trips.csv", *flags, *MAP, ranks=2)
    trips = geoshard.rows("trips.csv")
    for trip, strokes in zip(trips, drawn_runs(geoshard)[0]["shapes"]["trips"], strict=True):
        assert sum(strokes[0], ()) == pytest.approx(sum(vertices(trip["geometry"]), ()), abs=1e-6)
    offshore = max((t for t in trips if t["VesselName"]), key=lambda t: float(t["start_lon"]))
    path = vertices(offshore["geometry"])
    with opened(browser, geoshard) as page:
        assert page.rows() == without_geometry(trips)
        assert page.figures() == {"trips": len(trips)}
        assert page.tip_at(*path[len(path) // 2]) == (offshore["VesselName"], filled(offshore))
        assert page.legend().split()[0] == "VesselName" and "trips.csv" in page.legend()
        assert page.all(".toggle") == ["trips"]

        assert page.span(40, 80) == "2020-06-30 00:10:00 to 00:20:00 (UTC)"
        start, end = "2020-06-30T00:10:00Z", "2020-06-30T00:20:00Z"
        under_way = [t for t in trips if t["start_time"] < end and t["end_time"] > start]
        assert page.rows() == without_geometry(under_way)
        assert browser.accessibility_faults() == []


def commuters(geoshard):
    """Cars by the hour that they leave in, and by the longitudes that they go between."""
    rides = [(7, 1, 2)] * 3 + [(8, 1, 3)] * 4 + [(8, 1, 2), (23, 1, 2), (23, 4, 2), (23, 4, 2)]
    fixes = (
        f"car{car},2020-01-01T{hour:02}:{minute}:00Z,{x / 10},50\n"
        for car, (hour, origin, destination) in enumerate(rides)
        for minute, x in ((10, origin), (19, destination))
    )
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(fixes))
    return "trips", "in.csv", "--gap", "10min", "--slice", "60min", "--cell", "2km"


def with_clock_times(rows):
    return [{**row, "slice": f"{row['slice'][:2]}:{row['slice'][2:]}"} for row in rows]


def test_slices_show_the_outputs_own_figures(geoshard, browser):
    outputs = ["--common", "common.csv", "--min-trips", "2", "--carpool", "pairs.csv"]
    geoshard.ok(*commuters(geoshard), *outputs, *MAP)
    common, pairs = with_clock_times(geoshard.rows("common.csv")), geoshard.rows("pairs.csv")
    assert [row["slice"] for row in common] == ["07:00", "08:00", "23:00"]
    busiest = common[1]
    corner = float(busiest["origin_left"]) + 0.002, float(busiest["origin_top"]) - 0.002
    with opened(browser, geoshard) as page:
        assert page.rows("common") == common
        assert page.ticks() == ["2", "3", "4"]
        _, tip = page.tip_at(*corner)
        assert (tip["rows merged"], tip["same_destination"], tip["trips"]) == ("2", "4", "5")
        assert "merged" in page.notes()

        assert page.span(7, 8) == "Leaving 07:00 to 08:00 UTC"
        assert page.tip_at(*corner)[1] == {**common[0], "slice": "07:00 (UTC)"}
        for hour in (7, 8, 23):
            page.span(hour, hour + 1)
            leaving = [pair for pair in pairs if f"T{hour:02}" in pair["first_start_time"]]
            assert page.rows("carpool") == leaving != []


def test_flows_add_up_over_slices_in_the_runs_zone(geoshard, browser):
    outputs = ["--flows", "flows.csv", "-o", "trips.csv", "--timezone", "Asia/Kolkata"]
    geoshard.ok(*commuters(geoshard), *outputs, *MAP)
    flows = geoshard.rows("flows.csv")
    with opened(browser, geoshard) as page:
        assert page.rows("flows") == with_clock_times(flows)
        assert page.figures()["trips in them"] == page.figures()["trips"] == 11
        assert page.ticks()[-1] == "5"
        assert page.span(12, 13) == "Leaving 12:00 to 13:00 Asia/Kolkata"
        assert page.figures()["trips in them"] == page.figures()["trips"] == 3


def test_hexbin_shows_and_counts_one_level(geoshard, browser, shared):
    flags = ["--levels", "6,7,10", "--value", "SOG", "--density"]
    geoshard.ok("hexbin", shared / HARBOUR, "-o", "out.csv", *flags, *MAP, ranks=2)
    with opened(browser, geoshard) as page:
        browser.set("level", "7")
        cells = [row for row in geoshard.rows("out.csv") if row["level"] == "7"]
        counts = [int(row["count"]) for row in cells]
        assert page.rows() == cells
        assert page.figures() == {"hexagons": len(cells), "positions in them": sum(counts)}
        assert all(re.fullmatch(r"\d+", tick) for tick in page.ticks())
        assert "count (positions)" in page.legend() and "out.csv" in page.legend()
        fullest = cells[counts.index(max(counts))]
        assert page.tip(*page.spot(HOTTEST)) == (fullest["cell"], filled(fullest))

        browser.set("level", "")
        for _ in range(7):
            page.button("Zoom in")
        assert "Level 10" in page.legend()
        assert page.figures()["positions in them"] == sum(counts)


def test_two_runs_into_one_store_count_what_is_drawn(geoshard, browser):
    for label, rows in (("monday", "1,1\n" * 5 + "2,1\n"), ("tuesday", "2,1\n" * 3 + "1,1\n")):
        geoshard.write(f"{label}.csv", "lon,lat\n" + rows)
        flags = ["--levels", "2,3", "--period-label", label]
        geoshard.job("hexbin", f"{label}.csv", "-o", "store.sqlite", *flags, *MAP)
    with opened(browser, geoshard) as page:
        assert page.figures() == {"hexagons": 2, "positions in them": 4}
        assert "Only this run's" in page.notes()
    geoshard.ok("map", "report.json", "-o", "map.html")
    with opened(browser, geoshard) as page:
        assert page.figures() == {"rows of hexagons": 4, "positions in them": 10}
        assert page.tip_at(1, 1)[1] == {"rows merged": "2", "sum of count": "6"}
        assert page.span(1, 2) == "Period tuesday"
        assert page.tip(*page.spot(HOTTEST))[1]["count"] == "3"
        assert page.figures()["positions in them"] == 4


def test_h3_hexagons_are_drawn_from_their_codes(geoshard, browser):
    require_feature("h3")
    geoshard.write("in.csv", "lon,lat\n" + "1,1\n" * 5 + "2,1\n")
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", "--grid", "h3", "--levels", "4")
    geoshard.ok("map", "out.csv", "-o", "map.html")
    cells = {row["count"]: row for row in geoshard.rows("out.csv")}
    with opened(browser, geoshard) as page:
        assert [page.tip_at(x, 1)[1] for x in (1, 2)] == [cells["5"], cells["1"]]


def test_each_cluster_has_its_colour_and_lists_its_members(geoshard, browser):
    fixes = (
        f"v{i},{10 * step},{i // 3 % 5 * 100 + step},{i // 15 * 100 + i % 3}\n"
        for i in range(61)
        for step in range(0, 60, 10)
    )
    geoshard.write("in.csv", "id,time,x,y\n" + "".join(fixes))
    flags = ["--planar", "--eps-sp", "5", "--eps-t", "0", "--delta-t", "0"]
    geoshard.ok("cluster", "in.csv", "-o", "out.csv", *flags, *MAP)
    segments = geoshard.rows("out.csv")
    roles = Counter(row["role"] for row in segments)
    assert roles == {"R": 20, "M": 40, "O": 1}
    with opened(browser, geoshard) as page:
        assert [dict(list(row.items())[:-1]) for row in page.rows()] == segments
        assert page.figures() == {"segments": 61, "clusters": 20, "members": 40, "outliers": 1}
        assert "Planar" in browser.text(".stage") and "units" in browser.text(".scale-bar")

        colours = set()
        for row in (row for row in segments if row["role"] == "R"):
            page.type("filter rep_obj", f"={row['rep_obj']}")
            colours.update(page.all(".legend .key i", "each.style.background"))
        assert len(colours) == 20
        page.type("filter rep_obj", "")

        page.choose("segments", "obj_id", "v31")
        assert [row["obj_id"] for row in page.listed("segments")] == ["v30", "v31", "v32"]
        assert page.tip(*page.spot(CHOSEN))[1]["obj_id"] in ("v30", "v31", "v32")
        assert browser.accessibility_faults() == []


@pytest.mark.parametrize("from_report", [False, True])
def test_countries_join_themselves_by_name(geoshard, browser, shared, from_report):
    def draw(*flags):
        geoshard.job("join", shared / COUNTRIES, "--id", "NAME", "-o", "j.csv", *flags, *MAP)
        if from_report:
            geoshard.ok("map", "report.json", "-o", "map.html")
        return geoshard.rows("j.csv")

    pairs = draw()
    neighbours = [pair for pair in pairs if pair["source"] == "Chad"]
    with opened(browser, geoshard) as page:
        assert page.rows("pairs") == pairs
        assert page.tip_at(19, 15) == ("Chad", {"source": "Chad", "matches": str(len(neighbours))})
        page.click_at(19, 15)
        assert [{"source": "Chad", **row} for row in page.listed("pairs")] == neighbours
        assert page.all(".rows [aria-selected=true] td:first-child") == ["Chad"]
    assert draw("--unmatched", "source") == []
    with opened(browser, geoshard) as page:
        assert "unmatched has no rows" in page.notes() and page.all(".toggle") == ["source"]


def test_partners_go_by_their_kept_names(geoshard, browser, shared):
    flags = ["--source-keep", "NAME", "--target-keep", "name", NILE_BASIN]
    geoshard.ok("join", shared / COUNTRIES, shared / RIVERS, "-o", "j.csv", *flags, *MAP, ranks=2)
    pairs = geoshard.rows("j.csv")
    sudanese = [pair for pair in pairs if pair["source_NAME"] == "Sudan"]
    with opened(browser, geoshard) as page:
        assert page.rows("pairs") == pairs
        heading, tip = page.tip_at(26, 16)
        assert (heading, tip["matches"]) == ("Sudan", str(len(sudanese)))
        page.click_at(26, 16)
        names = [pair["target_name"] or "(no name)" for pair in sudanese]
        assert page.all(".details .link") == names and "Nile" in names
        assert browser.accessibility_faults() == []


def test_all_parts_of_the_nile_are_lit(geoshard, browser, shared):
    flags = ["--source-id", "NAME", "--target-id", "name", NILE_BASIN]
    geoshard.ok("join", shared / COUNTRIES, shared / RIVERS, "-o", "j.csv", *flags, *MAP)
    pairs = [pair for pair in geoshard.rows("j.csv") if pair["target"] == "Nile"]
    (run,) = drawn_runs(geoshard)
    rivers = zip(run["tables"]["target"]["target"], run["shapes"]["target"], strict=True)
    middles = [strokes[0][len(strokes[0]) // 2] for name, strokes in rivers if name == "Nile"]
    assert len(middles) > 1
    with opened(browser, geoshard, width=1440) as page:
        page.choose("target", "target", "Nile")
        assert [{"target": "Nile", **row} for row in page.listed("pairs")] == pairs
        until(lambda: all(page.has_colour_at(CHOSEN, *middle) for middle in middles))
        page.choose("source", "source", "Egypt")
        page.button("Reset the view")
        until(lambda: all(page.has_colour_at(RELATED, *middle) for middle in middles))


def test_the_unmatched_stand_out_and_the_others_have_their_true_counts(geoshard, browser):
    geoshard.write("zones.csv", f"id,wkt\nbusy,{square(10, 45)}\nempty,{square(12, 45)}\n")
    geoshard.write("points.csv", "lon,lat\n10.1,45.1\n10.2,45.1\n10.3,45.1\n")
    geoshard.ok("join", "zones.csv", "points.csv", "-o", "j.csv", "--unmatched", "source", *MAP)
    with opened(browser, geoshard) as page:
        assert page.rows() == geoshard.rows("j.csv") == [{"source": "empty"}]
        assert page.tip(*page.spot(PINK))[0] == "empty"
        page.button("Zoom out")
        page.button("Zoom out")
        assert page.tip_at(10.8, 45.8) == ("busy", {"source": "busy", "matches": "3"})
        assert not page.has_colour_at(PINK, 10.8, 45.8)


@pytest.mark.parametrize("from_report", [False, True])
def test_a_kept_unmatched_row_is_no_pair(geoshard, browser, from_report):
    geoshard.write("zones.csv", f"id,wkt\nbusy,{square(10, 45)}\nempty,{square(12, 45)}\n")
    geoshard.write("points.csv", "lon,lat\n10.1,45.1\n")
    geoshard.job("join", "zones.csv", "points.csv", "-o", "j.csv", "--keep-unmatched", *MAP)
    if from_report:
        geoshard.ok("map", "report.json", "-o", "map.html")
    with opened(browser, geoshard) as page:
        assert page.figures() == {"rows of pairs": 2, "rows of source": 2, "rows of target": 1}
        assert [row["matches"] for row in page.rows("source")] == ["1", "0"]


def test_summaries_colour_their_sources(geoshard, browser):
    geoshard.write("zones.csv", f"id,wkt\nwest,{square(10, 45)}\neast,{square(12, 45)}\n")
    rows = "10.5,45.1,bus,2\n10.6,45.1,tram,5\n10.7,45.1,tram,1\n12.5,45.1,bus,4\n"
    geoshard.write("points.csv", "lon,lat,kind,load\n" + rows)
    flags = ["--sum", "load", "--by", "kind"]
    geoshard.ok("join", "zones.csv", "points.csv", "-o", "j.csv", *flags, *MAP)
    summaries = geoshard.rows("j.csv")
    with opened(browser, geoshard) as page:
        assert page.rows() == summaries
        merged = {"rows merged": "2", "sum of count": "3", "sum of sum_load": "8"}
        assert page.tip_at(10.8, 45.6) == ("west", merged)
        assert page.tip_at(12.5, 45.6) == ("east", summaries[2])


def test_near_draws_each_pair_as_its_shortest_line(geoshard, browser):
    geoshard.write("homes.csv", "name,lon,lat\nMill,179.9,10.2\nFarm,179.7,10.4\n")
    geoshard.write("roads.csv", 'name,wkt\nCoast,"SRID=4326;LINESTRING(-179.9 10,-179.9 10.6)"\n')
    job = ["near", "homes.csv", "roads.csv", "--nearest", "1", "--keep", "name", "-o"]
    geoshard.ok(*job, "plain.csv")
    geoshard.ok(*job, "n.csv", *MAP)
    assert geoshard.bytes("n.csv") == geoshard.bytes("plain.csv")
    pairs = geoshard.rows("n.csv")
    with opened(browser, geoshard) as page:
        assert page.rows() == pairs
        assert "distance_m (m)" in page.legend()
        for longitude in (179.95, -179.95):
            assert page.tip_at(longitude, 10.2) == ("Mill – Coast", pairs[0])


@pytest.mark.parametrize("how", ["pieces", "clip", "difference"])
def test_overlay_draws_what_it_has_cut(geoshard, browser, how):
    geoshard.write("a.csv", f"id,wkt\nfield,{square(10, 45, 2)}\n")
    geoshard.write("b.csv", f"id,wkt\nflood,{square(11, 46, 2)}\n")
    job = ["overlay", "a.csv", "b.csv", "--crs", "EPSG:4326", "--how", how, "-o"]
    geoshard.ok(*job, "plain.csv")
    geoshard.ok(*job, "o.csv", *MAP)
    assert geoshard.bytes("o.csv") == geoshard.bytes("plain.csv")
    (part,) = geoshard.rows("o.csv")
    inside, outside = (11.5, 46.5), (10.8, 45.5)
    with opened(browser, geoshard) as page:
        assert page.rows() == [part]
        page.button("Zoom out")
        page.button("Zoom out")
        has_part = [page.tip_at(*place)[1] == part for place in (inside, outside)]
        assert has_part == [how != "difference", how == "difference"]


def traffic(geoshard, *zones):
    """Every hour of a day, four passengers leave the west, to which nobody goes."""
    rides = (f"2020-01-02T{hour:02}:10,2020-01-02T{hour:02}:20,1,2,4\n" for hour in range(10))
    header = "tpep_pickup_datetime,tpep_dropoff_datetime,PULocationID,DOLocationID,passenger_count"
    geoshard.write(
        "rides.csv", f"{header}\n2020-01-01T09:00,2020-01-01T09:30,2,2,1\n" + "".join(rides)
    )
    outputs = ["--totals", "totals.csv", "--anomalies", "anomalies.csv"]
    flags = ["--anomaly-size", "3", "--anomaly-duration", "1h", "--zone-column", "name"]
    geoshard.ok(
        "traffic", "run", "--events", "rides.csv", "--zones", *zones, *outputs, *flags, *MAP
    )
    return geoshard.rows("totals.csv"), geoshard.rows("anomalies.csv")


def test_traffic_lists_every_anomaly_and_says_so_of_an_idle_zone(geoshard, browser):
    zones = enumerate(("west", "east", "idle"), 1)
    rows = "".join(f"{number},{name},{square(2 * number, 45)}\n" for number, name in zones)
    geoshard.write("zones.csv", "LocationID,name,wkt\n" + rows)
    totals, anomalies = traffic(geoshard, "zones.csv")
    assert len(anomalies) == 10
    with opened(browser, geoshard) as page:
        assert page.rows("totals") == totals and page.rows("anomalies") == anomalies
        page.button("Zoom out")
        assert page.tip_at(4.5, 45.5)[1]["sum of arrival_passenger_count"] == "41"
        page.click_at(6.5, 45.5)
        assert "No totals for this zone" in browser.text(".details")
        page.tab("charts")
        assert page.all(".charts figcaption b") == ["east", "west"]

        page.choose("totals", "borough", "west")
        assert [{"location": "west", **row} for row in page.listed("anomalies")] == anomalies
        assert page.span(0, 1) == "2020-01-01 (UTC)"
        assert page.rows("totals") == totals[:1] and page.rows("anomalies") == []
        assert browser.accessibility_faults() == []


def test_traffic_without_polygons_has_charts_that_fit_a_phone(geoshard, browser):
    geoshard.write("lookup.csv", "LocationID,name\n1,west\n2,east\n")
    _, anomalies = traffic(geoshard, "lookup.csv")
    with opened(browser, geoshard, width=390) as page:
        assert page.all(".stage") == page.all(".toggle") == []
        page.all("figure:last-child svg", "each.scrollIntoView()")
        boxes = page.all("figure svg", "each.getBoundingClientRect().toJSON()")
        assert page.overflow() == 0 and max(box["right"] for box in boxes) <= 390
        heading, tip = page.tip(boxes[1]["right"] - 20, boxes[1]["y"] + 40)
        assert heading == "west, 2020-01-02" and tip.pop("departure_passenger_count") == "40"
        assert list(tip)[1:] == [f"{row['startDate']} to {row['endDate']}" for row in anomalies]
        assert browser.accessibility_faults() == []


def test_a_geopackage_is_drawn_with_all_its_layers(geoshard, browser):
    require_feature("gdal")
    geoshard.ok(*commuters(geoshard), "-o", "all.gpkg", "--flows", "all.gpkg")
    place = {"type": "Point", "coordinates": [0.25, 50.05]}
    depot = {"type": "Feature", "properties": {"name": "Depot"}, "geometry": place}
    geoshard.write("depot.geojson", json.dumps({"type": "FeatureCollection", "features": [depot]}))
    geoshard.ok("map", "all.gpkg", "depot.geojson", "-o", "map.html")
    with opened(browser, geoshard) as page:
        assert page.all(".toggle") == ["trips", "flows", "depot"]
        assert page.figures()["rows of trips"] == page.figures()["trips in them"] == 11
        assert page.tip_at(0.25, 50.05) == ("Depot", {"name": "Depot"})


def ferries(geoshard):
    """Two lie at their piers for ten minutes, and then pass each other on the way across."""
    fixes = (
        f"{name},{name.title()},2020-01-01T00:{minute:02}:00Z,"
        f"{start + way * min(max(minute - 10, 0), 20) / 200:.3f},{latitude}\n"
        for name, start, way, latitude in (("ada", 10, 1, 45), ("bea", 10.1, -1, 45.0005))
        for minute in range(32)
    )
    geoshard.write("in.csv", "id,name,time,lon,lat\n" + "".join(fixes))
    return "in.csv", "--keep", "name", *MAP


def test_tracks_have_their_fixes_under_one_time_filter(geoshard, browser):
    outputs = ["-o", "fixes.csv", "--lines", "lines.csv", "--objects", "objects.csv"]
    geoshard.ok("tracks", *ferries(geoshard), *outputs)
    fixes, lines = geoshard.rows("fixes.csv"), without_geometry(geoshard.rows("lines.csv"))
    with opened(browser, geoshard) as page:
        assert page.rows("fixes") == fixes and page.rows("lines") == lines
        assert page.all(".toggle input", "each.checked") == [False, True]
        page.choose("lines", "id", "bea")
        assert len(page.listed("fixes")) == 32
        page.button("Close")
        page.button("Reset the view")
        browser.set("fixes", True)
        browser.set("lines", False)
        assert page.span(60, 61) == "2020-01-01 00:15:00 to 00:15:15 (UTC)"
        assert page.figures() == {"fixes": 2, "lines": 2, "objects": 2}
        assert page.tip_at(10.025, 45) == ("Ada", filled(fixes[15]))


def test_stays_and_places(geoshard, browser):
    geoshard.ok("stays", *ferries(geoshard), "-o", "stays.csv", "--places", "places.csv")
    stays = geoshard.rows("stays.csv")
    with opened(browser, geoshard) as page:
        assert page.rows("stays") == stays and page.rows("places") == geoshard.rows("places.csv")
        assert "duration_s (s)" in page.legend()
        assert page.tip_at(stays[0]["lon"], stays[0]["lat"]) == ("Ada", filled(stays[0]))


def test_visits_lie_in_their_zones(geoshard, browser):
    piers = f"id,wkt\nwest,{square(9.99, 44.99, 0.03)}\neast,{square(10.08, 44.99, 0.03)}\n"
    geoshard.write("piers.csv", piers)
    tables = ("legs", "flows", "totals")
    outputs = [word for name in tables for word in (f"--{name}", f"{name}.csv")]
    geoshard.ok("visits", *ferries(geoshard), "--zones", "piers.csv", "-o", "visits.csv", *outputs)
    visits = geoshard.rows("visits.csv")
    (west,) = (row for row in geoshard.rows("totals.csv") if row["zone"] == "west")
    with opened(browser, geoshard) as page:
        for name in ("visits", *tables):
            assert page.rows(name) == geoshard.rows(f"{name}.csv") != []
        assert page.tip_at(10.005, 45.012) == ("west", west)
        page.click_at(10.005, 45.012)
        listed = [{"zone": "west", **row} for row in page.listed("visits")]
        assert listed == [row for row in visits if row["zone"] == "west"]
        assert browser.accessibility_faults() == []


def test_encounters_name_both_objects(geoshard, browser):
    geoshard.ok("encounters", *ferries(geoshard), "--within", "100m", "-o", "out.csv")
    (meeting,) = geoshard.rows("out.csv")
    with opened(browser, geoshard) as page:
        assert page.rows() == [meeting]
        assert page.tip_at(10.05, 45.00025) == ("Ada – Bea", meeting)
