"""Visits, legs, flows and totals, against Shapely step by step."""

import itertools
import random
import statistics
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box
from shapely.affinity import translate
from support import movement_reference as reference
from support.movement_reference import PLACINGS, assert_close, number, run_on_fixes, seconds
from support.trips_reference import GEOD, MIDNIGHT, Fix, as_csv, fleet
from support.two_sided import star, write_layer


def zones_round(centre, count=14):
    """They overlap, some have holes, and several share a name. Longitudes run on past 180."""
    rng = random.Random(9)
    for i in range(count):
        x, y = (middle + rng.uniform(-0.03, 0.03) for middle in centre)
        shape = star(rng, x, y, 0.015, corners=9)
        yield f"z{i % 10}", shape.difference(star(rng, x, y, 0.005)) if i % 2 else shape


def write_zones(geoshard, zones):
    names, shapes = zip(*zones, strict=True)
    write_layer(geoshard, "zones.csv", shapes, name=names)


def times_inside(run, shape):
    for a, b in itertools.pairwise(run if len(run) > 1 else run * 2):
        ends = [Point(fix.lon % 360, fix.lat) for fix in (a, b)]
        if ends[0] == ends[1]:
            yield from [(a.time, b.time)] if shape.intersects(ends[0]) else []
        elif shape.intersects(step := LineString(ends)):
            for part in shapely.get_parts(step.intersection(shape)):
                shares = [step.project(Point(xy), normalized=True) for xy in part.coords]
                yield tuple(
                    a.time + (b.time - a.time) * share for share in (min(shares), max(shares))
                )


def visits_of(runs, zones, merge=0, least=0):
    track = [fix for run in runs for fix in run]
    starts = {run[0].time: "silence" for run in runs} | {track[0].time: "start"}
    ends = {run[-1].time: "silence" for run in runs} | {track[-1].time: "end"}
    found = []
    for name in dict(zones):
        shapes = [shape for other, shape in zones if other == name]
        inside = (times for shape in shapes for run in runs for times in times_inside(run, shape))
        for enter, leave in reference.joined(inside, merge):
            if leave - enter >= least:
                fixes = sum(enter <= fix.time <= leave for fix in track)
                note = [fix.note for fix in track if fix.time <= enter][-1]
                causes = starts.get(enter, "crossing"), ends.get(leave, "crossing")
                found.append(
                    (
                        track[0].id,
                        name,
                        enter,
                        leave,
                        reference.travelled(runs, enter, leave),
                        fixes,
                        *causes,
                        note,
                    )
                )
    return sorted(found, key=lambda visit: (round(visit[2], 5), visit[1]))


def visit_in(row):
    times = seconds(row["enter_time"]), seconds(row["leave_time"])
    assert float(row["duration_s"]) == pytest.approx(times[1] - times[0], abs=1e-6)
    return (
        row["id"],
        row["zone"],
        *times,
        float(row["length_m"]),
        int(row["fixes"]),
        row["entered_by"],
        row["left_by"],
        row["note"],
    )


@pytest.mark.parametrize("centre", [(11.5, 48.1), (180, -65.0)])
def test_visits_equal_the_reference(geoshard, centre):
    fixes, zones = fleet(10, vehicles=25, centre=centre), list(zones_round(centre))
    # Far away, and too many for 1 MiB: there the zones are partitioned.
    rng = random.Random(1)
    others = [
        ("far", star(rng, centre[0] - rng.uniform(3, 5), centre[1], 0.1, 200)) for _ in range(60)
    ]
    write_zones(geoshard, zones + others)
    cases = {
        "plain": ({}, {}, {}),
        "merged": ({"merge": "20min", "min-duration": "4min"}, {}, {"merge": 1200, "least": 240}),
        "clean": ({"gap": 400, "jump": 220}, {"gap": 400, "jump": 220}, {}),
    }
    jobs = {name: case[0] for name, case in cases.items()}
    found = run_on_fixes(
        geoshard, "visits", fixes, jobs, zones="zones.csv", keep="note", **{"zone-column": "name"}
    )
    for name, (_, cleaning, rules) in cases.items():
        expected = [
            v
            for runs in reference.clean_tracks(fixes, **cleaning)
            for v in visits_of(runs, zones, **rules)
        ]
        assert len(expected) > 100
        assert_close(list(map(visit_in, found[name])), expected)
    tiled = geoshard.job(
        "visits", "fixes.csv", "--zones", "zones.csv", "-o", "out.csv", "--memory", "1MiB", ranks=2
    )
    assert "tiles" in tiled.report["facts"]["partitioner"]


SQUARE = box(1, 1, 2, 2)


@pytest.mark.parametrize(
    ("zones", "places", "expected"),
    [
        pytest.param([SQUARE], [(0, 1.5), (4, 1.5)], [(1, 2, 0)], id="a pass between two fixes"),
        pytest.param([SQUARE], [(0, 2), (2, 0)], [(2, 2, 0)], id="a graze of a corner"),
        pytest.param([SQUARE], [(0, 1.5), (1, 1.5), (0, 1.6)], [(4, 4, 1)], id="a touch at a fix"),
        pytest.param([SQUARE], [(0, 1), (4, 1)], [(1, 2, 0)], id="along the border"),
        pytest.param([SQUARE], [(0, 1 - 2e-16), (4, 1 - 2e-16)], [], id="just beside it"),
        pytest.param(
            [box(0, 0, 4, 4) - SQUARE], [(0, 1.5), (4, 1.5)], [(0, 1, 1), (2, 4, 1)], id="a hole"
        ),
        pytest.param(
            [SQUARE, box(2, 0, 3, 3)],
            [(0, 1.1), (4, 1.8)],
            [(1, 3, 0)],
            id="two polygons of one zone",
        ),
        pytest.param(
            [SQUARE],
            [(1.5, 1.5), (1 - 2e-16, 1.5), (1.5, 1.6)],
            [(0, 4, 1), (4, 8, 1)],
            id="a fix just outside",
        ),
        pytest.param(
            [box(179, 1, 181, 2)], [(178, 1.5), (-178, 1.5)], [(1, 3, 0)], id="the antimeridian"
        ),
        pytest.param(
            [box(-180, 1, -179, 2)],
            [(179, 1.5), (180, 1.5), (179, 1.6)],
            [(4, 4, 1)],
            id="a touch of it",
        ),
    ],
)
def test_scenes(geoshard, zones, places, expected):
    """Fixes are four minutes apart, and a visit is its first minute, its last and its fixes."""
    geoshard.write(
        "fixes.csv", as_csv(Fix("a", MIDNIGHT + 240 * i, *place) for i, place in enumerate(places))
    )
    wkt = "".join(f'z,"{shapely.to_wkt(shape, rounding_precision=-1)}"\n' for shape in zones)
    geoshard.write("zones.csv", "id,geometry\n" + wkt)
    geoshard.ok("visits", "fixes.csv", "--zones", "zones.csv", "-o", "out.csv", "--keep-doubtful")
    minutes = [
        [(seconds(r[c]) - MIDNIGHT) / 60 for c in ("enter_time", "leave_time")] + [int(r["fixes"])]
        for r in geoshard.rows("out.csv")
    ]
    assert list(map(tuple, minutes)) == expected


def test_nothing_is_interpolated_over_a_silence(geoshard):
    places = [(0, 1.4), (60, 1.401), (4000, 1.402), (4060, 1.403), (90_000, 3), (90_060, 3.001)]
    geoshard.write("fixes.csv", as_csv(Fix("a", MIDNIGHT + t, lon, 1.5) for t, lon in places))
    write_zones(geoshard, [("here", SQUARE), ("skipped", box(2.4, 1, 2.6, 2))])
    geoshard.ok(
        "visits", "fixes.csv", "--zones", "zones.csv", "--zone-column", "name", "-o", "out.csv"
    )
    found = [
        (r["zone"], r["duration_s"], r["entered_by"], r["left_by"])
        for r in geoshard.rows("out.csv")
    ]
    assert found == [("here", "60", "start", "silence"), ("here", "60", "silence", "silence")]


@pytest.mark.parametrize("centre", [(11.5, 48.1), (180, 60.0)])
def test_a_margin_is_a_distance_on_the_ground(geoshard, centre):
    fixes = fleet(11, vehicles=12, steps=80, centre=centre, spread=0.006)
    shapes = [
        Point(0, 0),
        LineString([(-0.008, 0.004), (0, 0.006), (0.007, 0.003)]),
        box(-0.003, -0.008, 0.004, -0.004),
    ]
    zones = {str(i): translate(shape, *centre) for i, shape in enumerate(shapes)}
    write_zones(geoshard, zones.items())
    jobs = {"wide": {"zone-margin": "150m", "zone-column": "name"}}
    rows = run_on_fixes(geoshard, "visits", fixes, jobs, zones="zones.csv")["wide"]

    def gap_m(fix, shape):
        if shape.intersects(Point(fix.lon % 360, fix.lat)):
            return 0
        outline = shapely.get_coordinates(shape.segmentize(4e-6))
        return GEOD.inv(*np.broadcast_arrays(fix.lon, fix.lat, *outline.T))[2].min()

    crossings = 0
    for runs in reference.clean_tracks(fixes):
        for (name, shape), run in itertools.product(zones.items(), runs):
            own = [r for r in rows if (r["id"], r["zone"]) == (run[0].id, name)]
            spans = [(seconds(r["enter_time"]), seconds(r["leave_time"])) for r in own]
            for time in (t for span in spans for t in span if run[0].time < t < run[-1].time):
                assert gap_m(reference.at_time(run, time), shape) == pytest.approx(150, abs=1e-3)
                crossings += 1
            for time in np.linspace(run[0].time, run[-1].time, 6):
                is_inside = gap_m(reference.at_time(run, time), shape) <= 150
                assert any(enter <= time <= leave for enter, leave in spans) == is_inside
    assert crossings > 40


def legs_of(visits, runs):
    origin = None
    for visit in visits:
        if origin and visit[2] >= origin[3]:
            yield (
                visit[0],
                origin[1],
                visit[1],
                origin[3],
                visit[2],
                reference.travelled(runs, origin[3], visit[2]),
            )
        origin = visit if not origin or visit[2] >= origin[3] or visit[3] > origin[3] else origin


@pytest.mark.parametrize(
    ("period", "pattern"),
    [(None, ""), ("hour", "%Y-%m-%dT%H"), ("day", "%Y-%m-%d"), ("weekday", "%u")],
)
def test_legs_flows_and_totals_equal_the_reference(geoshard, period, pattern):
    fixes, zones = fleet(12, vehicles=20), list(zones_round((11.5, 48.1)))
    clock = ZoneInfo("Europe/Berlin")
    geoshard.write("fixes.csv", as_csv(fixes))
    write_zones(geoshard, zones)
    flags = [
        "--zone-column",
        "name",
        "--paths",
        "--timezone",
        clock.key,
        *(["--period", period] if period else []),
    ]
    names = ("legs", "flows", "totals")
    outputs = set()
    for ranks, _ in PLACINGS:
        geoshard.ok(
            "visits",
            "fixes.csv",
            "--zones",
            "zones.csv",
            *flags,
            *(f"--{n}={n}.csv" for n in names),
            ranks=ranks,
        )
        outputs.add(tuple(geoshard.bytes(f"{name}.csv") for name in names))
    assert len(outputs) == 1

    legs, shares = [], defaultdict(list)
    for runs in reference.clean_tracks(fixes):
        visits = visits_of(runs, zones)
        legs += legs_of(visits, runs)
        for visit in visits:
            hours = range(int(visit[2]) // 3600 * 3600 + 3600, int(np.ceil(visit[3])), 3600)
            for start, end in itertools.pairwise([visit[2], *hours, visit[3]]):
                key = visit[1], datetime.fromtimestamp(start, clock).strftime(pattern)
                shares[key].append(
                    (visit, visit[0], end - start, reference.travelled(runs, start, end))
                )

    rows = geoshard.rows("legs.csv")
    assert_close(
        [
            (
                r["id"],
                r["origin_zone"],
                r["destination_zone"],
                seconds(r["leave_time"]),
                seconds(r["enter_time"]),
                float(r["length_m"]),
            )
            for r in rows
        ],
        legs,
    )
    for row in rows:
        assert GEOD.geometry_length(shapely.from_wkt(row["geometry"])) == pytest.approx(
            float(row["length_m"]), rel=1e-4, abs=0.01
        )

    durations = defaultdict(list)
    for leg in legs:
        durations[leg[1:3]].append(leg[4] - leg[3])
    assert_close(
        [
            (
                r["origin_zone"],
                r["destination_zone"],
                int(r["legs"]),
                float(r["mean_duration_s"]),
                float(r["median_duration_s"]),
            )
            for r in geoshard.rows("flows.csv")
        ],
        [
            (*route, len(some), statistics.fmean(some), statistics.median(some))
            for route, some in sorted(durations.items())
        ],
    )

    expected = []
    for key, some in sorted(shares.items()):
        visits, objects, times, lengths = zip(*some, strict=True)
        speed = sum(lengths) / sum(times) * 3.6 if sum(times) else None
        expected.append(
            (*key, len(set(visits)), len(set(objects)), sum(times), sum(lengths), speed)
        )
    figures = ("visits", "objects", "duration_s", "length_m", "mean_speed_km_h")
    assert_close(
        [
            (r["zone"], r.get("period", ""), *(number(r[c]) for c in figures))
            for r in geoshard.rows("totals.csv")
        ],
        expected,
    )


def test_points_need_a_margin_and_unvisited_zones_a_warning(geoshard):
    geoshard.write("fixes.csv", as_csv(fleet(1, vehicles=3)))
    write_zones(geoshard, [("pier", Point(3, 4))])
    job = ("visits", "fixes.csv", "--zones", "zones.csv", "-o", "out.csv")
    assert "--zone-margin" in geoshard.fails(*job, ranks=2)
    assert "no object enters a zone" in geoshard.ok(*job, "--zone-margin", "1km", ranks=2).stderr
    assert geoshard.rows("out.csv") == []
