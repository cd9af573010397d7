"""Encounters, against every piece of every pair."""

import itertools
import math
import random
import subprocess

import pytest
from shapely import Point, box
from support import movement_reference as reference
from support.movement_reference import assert_close, at_time, number, run_on_fixes, seconds, wrapped
from support.program import require_feature
from support.trips_reference import GEOD, MIDNIGHT, Fix, as_csv, distance, fleet
from support.two_sided import write_layer

PLACINGS = [
    (1, {}),
    (2, {"partitioner": "kdb", "partitions": 30}),
    (4, {"memory": "1MiB"}),
    (7, {"partitioner": "time", "partitions": 90}),
]


def piece_of(ends, limit):
    """The part within the limit and the closest approach, found on geodesics alone."""

    def pair_at(share):
        return [reference.between(start, end, share) for start, end in ends]

    def gap(share):
        return distance(*pair_at(share))

    if gap(0) - sum(distance(*end) for end in ends) * 1.01 > limit:
        return None
    scale = math.cos(math.radians(ends[0][0].lat)) * (
        1 + 0.00674 * math.cos(math.radians(ends[0][0].lat)) ** 2
    )
    p, q = (complex(wrapped(b.lon - a.lon) * scale, b.lat - a.lat) for a, b in map(pair_at, (0, 1)))
    nearest = min(max((-p / (q - p)).real, 0), 1) if abs(q - p) > 1e-12 else 0
    nearest = min((0, nearest, 1), key=lambda share: round(gap(share), 6))
    if gap(nearest) > limit:
        return None

    def border(outside):
        inside = nearest
        if gap(outside) <= limit:
            return outside
        for _ in range(36):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if gap(middle) <= limit else (inside, middle)
        return inside

    return *(pair_at(share)[0].time for share in (border(0), border(1), nearest)), gap(nearest)


def pieces_of(first, second, limit, agree):
    for runs in itertools.product(first, second):
        start, end = max(run[0].time for run in runs), min(run[-1].time for run in runs)
        times = sorted({fix.time for run in runs for fix in run if start <= fix.time <= end})
        for span in itertools.pairwise(times * 2 if len(times) == 1 else times):
            ends = [[at_time(run, time) for time in span] for run in runs]
            if agree(ends[0][0], ends[1][0]) and (piece := piece_of(ends, limit)):
                yield piece


def encounters(pairs, limit=100, merge=0, agree=lambda *_: True):
    for pair in pairs:
        pieces = list(pieces_of(*pair, limit, agree))
        for start, end in reference.joined((piece[:2] for piece in pieces), merge):
            own = (piece for piece in pieces if start <= piece[2] <= end)
            *_, time, closest = min(own, key=lambda piece: (round(piece[3], 6), piece[2]))
            speeds = [
                reference.travelled(runs, start, end) / (end - start) * 3.6 if end > start else None
                for runs in pair
            ]
            a, b = (at_time(next(r for r in runs if r[-1].time >= time), time) for runs in pair)
            notes = [[f.note for run in runs for f in run if f.time <= start][-1] for runs in pair]
            middle = reference.between(a, b, 0.5)
            yield {
                "row": (a.id, b.id, start, end, closest, *speeds, *notes),
                "time": time,
                "middle": Point(middle.lon, middle.lat),
            }


def assert_same(rows, expected):
    expected = list(expected)
    assert len(expected) > 5
    figures = ("closest_m", "first_speed_km_h", "second_speed_km_h")
    found = [
        (
            r["first_id"],
            r["second_id"],
            seconds(r["start_time"]),
            seconds(r["end_time"]),
            *(number(r[c]) for c in figures),
            r["first_note"],
            r["second_note"],
        )
        for r in rows
    ]
    assert_close(found, [one["row"] for one in expected])
    for row, one in zip(rows, expected, strict=True):
        assert seconds(row["closest_time"]) == pytest.approx(one["time"], abs=0.5)
        assert GEOD.inv(row["lon"], row["lat"], one["middle"].x, one["middle"].y)[2] < 0.2


def crowd(seed, centre):
    fixes = fleet(seed, vehicles=14, steps=110, centre=centre, spread=0.003)
    return [fix._replace(time=fix.time + len(fix.id)) for fix in fixes]


@pytest.mark.parametrize("centre", [(11.5, 48.1), (180, -65.0)])
def test_encounters_equal_the_reference(geoshard, centre):
    fixes = crowd(13, centre)
    port = box(centre[0] - 1, centre[1], centre[0], centre[1] + 1)
    write_layer(geoshard, "port.csv", [port])
    jobs = {
        "plain": {},
        "wide": {"within": "400m", "merge": "10min", "min-duration": "6min"},
        "clean": {"within": 250, "gap": 400, "jump": 200},
        "moving": {"min-speed": "0.1km/h", "below-speed": "6km/h", "within": 250},
        "outside": {"outside": "port.csv", "within": 250},
    }
    found = run_on_fixes(geoshard, "encounters", fixes, jobs, PLACINGS, keep="note")

    def pairs(**cleaning):
        return itertools.combinations(reference.clean_tracks(fixes, **cleaning), 2)

    assert_same(found["plain"], encounters(pairs()))
    assert_same(
        found["wide"],
        (e for e in encounters(pairs(), 400, 600) if e["row"][3] - e["row"][2] >= 360),
    )
    assert_same(found["clean"], encounters(pairs(gap=400, jump=200), 250))
    every = list(encounters(pairs(), 250))
    assert_same(
        found["moving"],
        (e for e in every if all(0.1 <= (speed or 0) < 6 for speed in e["row"][5:7])),
    )
    assert_same(found["outside"], (e for e in every if not port.intersects(e["middle"])))
    assert len(every) > max(len(found["moving"]), len(found["outside"]))


def test_with_and_same_choose_the_pairs(geoshard):
    fixes = [f._replace(note="ab"[len(f.id) % 2]) for f in crowd(14, (11.5, 48.1))]
    others = [f._replace(note="ab"[len(f.id) % 2]) for f in crowd(15, (11.5, 48.1))]
    geoshard.write("others.csv", as_csv(others).replace("id,time", "who,time"))
    jobs = {"same": {"same": "note"}, "with": {"with": "others.csv", "with-id": "who"}}
    found = run_on_fixes(geoshard, "encounters", fixes, jobs, PLACINGS, keep="note", within=200)
    tracks, other_tracks = (list(reference.clean_tracks(some)) for some in (fixes, others))
    assert_same(
        found["same"],
        encounters(itertools.combinations(tracks, 2), 200, agree=lambda a, b: a.note == b.note),
    )
    assert_same(found["with"], encounters(itertools.product(tracks, other_tracks), 200))


def scene(geoshard, tracks, *flags):
    """Each track is seconds, longitudes and latitudes. Gives the seconds of each encounter."""
    geoshard.write(
        "fixes.csv",
        as_csv(
            Fix(name, MIDNIGHT + t, *rest) for name, track in tracks.items() for t, *rest in track
        ),
    )
    geoshard.ok("encounters", "fixes.csv", "-o", "out.csv", *flags, ranks=2)
    times = ("start_time", "closest_time", "end_time")
    return [
        tuple(round(seconds(row[c]) - MIDNIGHT, 2) for c in times)
        for row in geoshard.rows("out.csv")
    ]


@pytest.mark.parametrize("lon", [20, 180])
def test_a_fast_pass_between_two_fixes_is_found(geoshard, lon):
    west, east = lon - 0.3, wrapped(lon + 0.3)
    tracks = {"a": [(0, west, 0.0), (600, east, 0.0)], "b": [(0, east, 0.0), (600, west, 0.0)]}
    half = round(100 / (GEOD.inv(west, 0, east, 0)[2] / 300), 2)
    assert scene(geoshard, tracks) == [(300 - half, 300, 300 + half)]
    assert scene(geoshard, tracks, "--within", 0) == [(300, 300, 300)]


def test_exactly_the_distance_counts(geoshard):
    tracks = {
        "buoy": [(0, 7.0, 0.001), (600, 7.0, 0.001)],
        "ship": [(0, 6.99, 0.0), (600, 7.01, 0.0)],
    }
    exact = GEOD.inv(7, 0.001, 7, 0)[2]
    assert scene(geoshard, tracks, "--within", exact) == [(300, 300, 300)]
    assert scene(geoshard, tracks, "--within", exact - 1e-4) == []


def test_a_silence_parts_encounters_unless_they_are_merged(geoshard):
    tracks = {
        "a": [(t, 7.0, 50.0) for t in range(0, 6001, 600)],
        "b": [(t, 7.0, 50.0002) for t in (0, 600, 3000, 3600)],
    }
    assert scene(geoshard, tracks) == [(0, 0, 600), (3000, 3000, 3600)]
    assert scene(geoshard, tracks, "--merge", "40min") == [(0, 0, 600), (3000, 3000, 3600)]
    assert scene(geoshard, tracks, "--merge", "41min") == [(0, 0, 3600)]


def test_a_step_has_the_value_of_its_first_fix(geoshard):
    routes = {"a": ["14", "14", "14", "14", "14"], "b": ["7", "14.0", "14", "", "14"]}
    tracks = {
        bus: [(100 * i, 7.0, 50.0, route) for i, route in enumerate(own)]
        for bus, own in routes.items()
    }
    assert scene(geoshard, tracks, "--same", "note") == [(100, 100, 300)]


def test_objects_on_two_sides_of_a_pole_meet(geoshard):
    tracks = {
        "a": [(t, 10.0, -89.9996) for t in (0, 60)],
        "b": [(t, -170.0, -89.9996) for t in (0, 60)],
    }
    assert scene(geoshard, tracks) == [(0, 0, 60)]
    assert float(geoshard.rows("out.csv")[0]["closest_m"]) == pytest.approx(89.355, abs=1e-3)


def test_a_depot_with_noisy_receivers_has_a_row_for_each_pair(geoshard):
    rng = random.Random(2)
    fixes = [
        Fix(
            f"bus{bus}",
            MIDNIGHT + 30 * i + bus,
            round(9 + bus / 1e4 + rng.gauss(0, 3e-5), 6),
            round(50 + rng.gauss(0, 2e-5), 6),
            "n",
        )
        for bus in range(6)
        for i in range(300)
    ]
    rows = run_on_fixes(geoshard, "encounters", fixes, {"depot": {"keep": "note"}}, PLACINGS)[
        "depot"
    ]
    assert len(rows) == 15
    assert_same(rows, encounters(itertools.combinations(reference.clean_tracks(fixes), 2)))


def test_an_id_is_one_object_only_within_one_column_of_one_table(geoshard):
    require_feature("gdal")
    for name, lat in (("buses", 50.0), ("trams", 50.0001)):
        rows = "".join(f"1,1,2024-01-01 10:0{minute}:00,7.5,{lat}\n" for minute in range(5))
        geoshard.write(f"{name}.csv", "id,line,time,lon,lat\n" + rows)
        convert = ["ogr2ogr", "-append", "-nln", name, "two.gpkg", f"{name}.csv"]
        subprocess.run(convert, cwd=geoshard.folder, check=True)

    def found(*words):
        return geoshard.job("encounters", *words, "-o", "out.csv", ranks=2).count("encounters")

    assert found("buses.csv", "--with", "./buses.csv") == 0
    assert found("buses.csv", "--id", "id", "--with", geoshard.folder / "buses.csv") == 0
    assert found("buses.csv", "--with", "buses.csv", "--with-id", "line") == 1
    assert found("two.gpkg", "--layer", "buses", "--with", "two.gpkg", "--with-layer", "trams") == 1
