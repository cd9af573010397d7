"""Shapes in degrees lie on a globe: where the antimeridian falls makes no difference."""

import json
import math
import random
from collections import Counter

import pytest
from shapely.geometry import LineString, MultiPoint, Point, Polygon, box
from shapely.ops import unary_union
from shapely.wkt import loads as from_wkt
from support.geo_samples import TRAFFIC, as_csv, collection, features, join, matched, moved, related
from support.program import RANK_COUNTS
from support.shapes import with_short_edges

DEGREES = ("--crs", "EPSG:4326")
ISLE = from_wkt("POLYGON ((178 0, 179 -2, -179 -2, -178 0, -179 2, 179 2, 178 0))")


def star(rng, x, y, radius):
    count = rng.randint(5, 14)
    reaches = [radius * rng.uniform(0.4, 1) for _ in range(count)]
    angles = [2 * math.pi * (i + rng.uniform(0, 0.4)) / count for i in range(count)]
    ring = [
        (x + r * math.cos(a), y + r * math.sin(a)) for r, a in zip(reaches, angles, strict=True)
    ]
    return ring[:: rng.choice((1, -1))]


def loose_shape(rng):
    """In general position, so that rounding decides nothing."""
    x, y, radius = rng.uniform(-8, 8), rng.uniform(-8, 8), rng.uniform(1, 12)
    ring = star(rng, x, y, radius)
    return rng.choice(
        [
            Point(x, y),
            LineString(ring[:4]),
            LineString([*ring, ring[0]]),
            Polygon(ring),
            Polygon(ring, [star(rng, x, y, radius / 5)]),
        ]
    )


def lattice_shape(rng):
    """On whole degrees, so that vertices and edges lie exactly on the antimeridian."""

    def corner():
        return float(rng.randint(-3, 2)), float(rng.randint(-3, 2))

    x, y = corner()
    cells = [box(a, b, a + 1, b + 1) for a, b in (corner() for _ in range(rng.randint(1, 40)))]
    diamond = [(x - 1, y), (x, y - 1), (x + 1, y), (x, y + 1)]
    return rng.choice(
        [
            Point(x, y),
            MultiPoint([corner(), corner()]),
            LineString([(x - 2, y), (x, y), (x, y + 2), (x + 1, y + 2)]),
            unary_union(cells),
            Polygon(diamond),
            Polygon(box(x - 2, y - 2, x + 2, y + 2).exterior, [diamond]),
            Polygon([(x, y), (x + 2, y - 2), (x + 4, y), (x + 2, y + 2), (x + 2, y)]),
        ]
    )


def scene(make, seed, prefix):
    rng = random.Random(f"{prefix}{seed}")
    return {f"{prefix}{i}": make(rng) for i in range(50)}


def turned(shapes, angle, west):
    """With longitudes from `west`; both ends of that range occur."""
    rng = random.Random(angle)

    def turn(shape):
        end = rng.choice((west, west + 360))
        return moved(
            shape, lambda x, y: (lon + west if (lon := (x + angle - west) % 360) else end, y)
        )

    return {name: turn(shape) for name, shape in shapes.items()}


def write(geoshard, name, shapes):
    return geoshard.write(name, json.dumps(collection(features(shapes)))).name


def points(geoshard, **places):
    rows = "".join(f"{name},{x},{y}\n" for name, (x, y) in places.items())
    return geoshard.write("points.csv", "id,lon,lat\n" + rows).name


@pytest.mark.parametrize("seed", range(8))
def test_turning_all_data_leaves_the_matrices_the_same(geoshard, seed):
    sources, targets = scene(loose_shape, seed, "s"), scene(loose_shape, seed, "t")
    angle = random.Random(seed).uniform(-6, 6) + (180 if seed < 6 else 0)
    a = write(geoshard, "a.geojson", turned(sources, angle, -180 if seed % 2 else 0))
    b = write(geoshard, "b.geojson", turned(targets, angle, -180 if seed % 3 else 0))
    pairs, _ = join(geoshard, a, b, "--invalid", "fail", ranks=RANK_COUNTS[seed % 4])
    assert pairs == related(sources, targets)


@pytest.mark.parametrize("seed", range(6))
def test_vertices_and_edges_on_the_antimeridian(geoshard, seed):
    sources, targets = scene(lattice_shape, seed, "s"), scene(lattice_shape, seed, "t")
    a = write(geoshard, "a.geojson", turned(sources, 180 + seed % 2, -180))
    b = write(geoshard, "b.geojson", turned(targets, 180 + seed % 2, -180 if seed < 4 else 0))
    expected = related(sources, targets)
    options = ("--long-edges", "wrap", "--invalid", "fail")
    assert join(geoshard, a, b, *options, ranks=RANK_COUNTS[seed % 4])[0] == expected
    within = [(s, t, matrix) for s, t, matrix in expected if sources[s].within(targets[t])]
    assert join(geoshard, a, b, *options, "--relation", "within")[0] == within


@pytest.mark.parametrize("seed", range(3))
def test_shapes_that_span_both_halves_of_the_earth(geoshard, seed):
    def make(rng):
        return with_short_edges(moved(loose_shape(rng), lambda x, y: (x * 8, y)), 100)

    sources, targets = scene(make, seed, "s"), scene(make, seed, "t")
    a = write(geoshard, "a.geojson", turned(sources, 90, -180))
    b = write(geoshard, "b.geojson", turned(targets, 90, -180))
    assert join(geoshard, a, b)[0] == related(sources, targets)


def test_caps_and_circles_round_a_pole_have_no_seam(geoshard):
    def ring(lat):
        return [(lon, lat) for lon in (-170, -50, 40, 130, -170)]

    cap = write(geoshard, "cap.geojson", {"cap": Polygon(ring(70))})
    others = {
        "inner": Polygon(ring(80)),
        "circle": LineString(ring(75)),
        "rim": LineString(ring(70)),
    }
    pairs, _ = join(geoshard, cap, write(geoshard, "others.geojson", others))
    assert [matrix for _, _, matrix in pairs] == ["212FF1FF2", "1F2FF1FF2", "FF21FFFF2"]


def test_esri_rings_across_the_antimeridian_keep_their_holes(geoshard):
    lake = Polygon([(179.5, 0), (-179.5, -1), (-179.5, 1)])
    rings = [list(ISLE.exterior.coords)[::-1], list(lake.exterior.coords)]
    geoshard.write(
        "isle.json", json.dumps({"attributes": {"id": "isle"}, "geometry": {"rings": rings}})
    )
    assert matched(geoshard, "isle.json", points(geoshard, land=(179, 0), lake=(-179.9, 0))) == [
        "land"
    ]


def test_a_wide_rectangle_needs_the_flag(geoshard):
    area = write(geoshard, "box.geojson", {"box": box(-150, -5, 160, 5)})
    probes = points(geoshard, pacific=(-170, 0), atlantic=(-20, 0))
    assert "--long-edges" in geoshard.fails("join", area, probes, "-o", "out.csv")
    assert matched(geoshard, area, probes, "--long-edges", "wrap") == ["pacific"]
    assert matched(geoshard, area, probes, "--long-edges", "straight") == ["atlantic"]
    geoshard.ok("join", area, "--count", "--long-edges", "straight", "-o", "out.geojson")
    assert matched(geoshard, "out.geojson", probes) == ["atlantic"]


@pytest.mark.parametrize(("west", "east"), [(-180, 180), (0, 360), (-180.125, 180.125)])
def test_a_band_round_the_world(geoshard, west, east):
    band = write(geoshard, "band.geojson", {"band": box(west, -60, east, 60)})
    probes = points(geoshard, a=(0, 0), b=(181, 10), c=(-100, 0), north=(5, 61))
    pairs, _ = join(geoshard, band, probes, "--relation", "contains", "--invalid", "fail")
    assert [target for _, target, _ in pairs] == ["a", "b", "c"]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("order", [1, -1])
def test_rings_round_a_pole(geoshard, sign, order):
    def ring(lat):
        return [(lon, sign * lat) for lon in (-170, -50, 40, 130)][::order]

    caps = write(
        geoshard, "caps.geojson", {"cap": Polygon(ring(70)), "belt": Polygon(ring(70), [ring(80)])}
    )
    probes = points(geoshard, top=(10, sign * 85), seam=(180, sign * 75), out=(10, sign * 60))
    pairs, _ = join(geoshard, caps, probes, "--relation", "contains", "--invalid", "fail")
    assert [pair[:2] for pair in pairs] == [("cap", "top"), ("cap", "seam"), ("belt", "seam")]


def test_plain_wkt_follows_its_partner_or_stops(geoshard):
    geoshard.write("isle.csv", as_csv({"isle": ISLE}))
    assert matched(geoshard, "isle.csv", points(geoshard, on=(179.5, 0), off=(0, 0))) == ["on"]
    geoshard.write("plain.csv", as_csv({"on": Point(179.5, 0), "off": Point(0, 0)}))
    assert "--long-edges" in geoshard.fails("join", "isle.csv", "plain.csv", "-o", "out.csv")
    assert matched(geoshard, "isle.csv", "plain.csv", *DEGREES) == ["on"]
    assert matched(geoshard, "isle.csv", "plain.csv", "--long-edges", "wrap") == ["on"]
    assert matched(geoshard, "isle.csv", "plain.csv", "--long-edges", "straight") == ["off"]


def test_a_plane_has_no_antimeridian(geoshard):
    shapes = {
        "yard": box(0, 0, 250, 50),
        "post": Point(200, 20),
        "far": Point(-160, 20),
        "mast": Point(0, 500),
    }
    geoshard.write("plan.csv", as_csv(shapes))
    assert join(geoshard, "plan.csv")[0] == related(shapes, shapes)
    metres = {"field": box(0, 0, 250, 50), "farm": box(0, 0, 900, 900), "post": Point(200, 200)}
    assert join(geoshard, write(geoshard, "plan.geojson", metres))[0] == related(metres, metres)


@pytest.mark.parametrize(
    ("bbox", "kept"),
    [
        ("-10,-5,10,5", ["home"]),
        ("-179,-5,-170,5", ["isle"]),
        ("170,-5,190,5", ["isle"]),
        ("170,-5,-170,5", ["isle"]),
    ],
)
def test_bbox(geoshard, bbox, kept):
    layer = write(geoshard, "layer.geojson", {"isle": ISLE, "home": Point(0, 0)})
    assert matched(geoshard, layer, f"--bbox={bbox}") == kept


@pytest.mark.parametrize(("angle", "west"), [(180, -180), (181, -180), (180, 0), (0, 0)])
def test_turning_leaves_the_zones_of_trips_and_events_the_same(geoshard, angle, west):
    rng = random.Random(angle)
    zones = {
        f"z{i}": Polygon(star(rng, rng.uniform(-2, 2), rng.uniform(-2, 2), 2)) for i in range(6)
    }
    places = {
        f"p{i:03}": Point(rng.choice((0.0, rng.uniform(-3, 3))), rng.uniform(-3, 3))
        for i in range(150)
    }
    expected = [next((z for z in zones if zones[z].covers(place)), "") for place in places.values()]
    items = features(turned(zones, angle, west))
    for item in items:
        item["properties"]["name"] = item["properties"]["id"]
    geoshard.write("zones.geojson", json.dumps(collection(items)))
    moved_places = turned(places, angle, -180)

    fixes = [
        f"{name},{60 * i},{p.x},{p.y + i / 100}\n"
        for name, p in moved_places.items()
        for i in (0, 1)
    ]
    geoshard.write("fixes.csv", "id,time,lon,lat\n" + "".join(fixes))
    geoshard.ok(
        "trips",
        "fixes.csv",
        "--time-format",
        "epoch",
        "--gap",
        "15min",
        "--zones",
        "zones.geojson",
        "-o",
        "trips.csv",
    )
    assert [row["origin_zone"] for row in geoshard.rows("trips.csv")] == expected

    events = [f"0,2019-01-01 10:00,{p.x},{p.y}\n" for p in turned(places, angle, west).values()]
    geoshard.write("events.csv", "start_stop,time,lon,lat\n" + "".join(events))
    geoshard.ok(*TRAFFIC)
    totals = {row["borough"]: int(row["departure_count"]) for row in geoshard.rows("totals.csv")}
    assert totals == Counter(zone or "N/A" for zone in expected)


def test_reaching_the_antimeridian_rounds_nothing_elsewhere(geoshard):
    def line_along(path):
        return json.dumps({"type": "LineString", "coordinates": path})

    on_diagonal = points(geoshard, a=(20.1, 20.1), b=(33.3, 33.3), off=(20.1, 20.100000000000005))
    for end in ([180, 80], [-170, 80]):
        geoshard.write("line.geojson", line_along([[10, 10], [80, 80], [170, 80], end]))
        assert matched(geoshard, "line.geojson", on_diagonal) == ["a", "b"]
    below = {"s": Polygon([(10, 10), (80, 80), (180, 80), (180, 10)])}
    above = {"t": Polygon([(33.3, 33.3), (80, 80), (180, 80), (180, 85), (33.3, 85)])}
    files = write(geoshard, "a.geojson", below), write(geoshard, "b.geojson", above)
    assert join(geoshard, *files)[0] == related(below, above) == [("s", "t", "FF2F11212")]


@pytest.mark.parametrize("seed", range(4))
def test_lines_that_end_on_the_antimeridian_or_run_along_it(geoshard, seed):
    def make(rng):
        corners = [(float(rng.randint(-1, 1)), float(rng.randint(-2, 2))) for _ in range(4)]
        corners = list(dict.fromkeys(corners))[: rng.randint(2, 4)]
        return LineString(corners) if len(corners) > 1 else Point(corners[0])

    def is_cut_exactly(shape):
        xs = [x for x, _ in shape.coords]
        return all(a * b >= 0 for a, b in zip(xs, xs[1:], strict=False))

    lines = {name: s for name, s in scene(make, seed, "s").items() if is_cut_exactly(s)}
    targets = scene(lattice_shape, seed, "t") | lines
    a = write(geoshard, "a.geojson", turned(lines, 180, -180))
    b = write(geoshard, "b.geojson", turned(targets, 180, -180))
    assert join(geoshard, a, b, "--long-edges", "wrap")[0] == related(lines, targets)
