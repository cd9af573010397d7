"""Stays, places and their labels, against the plain reference."""

import itertools
import random
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from support import movement_reference as reference
from support import trips_reference
from support.movement_reference import PLACINGS, assert_close, run_on_fixes, seconds
from support.trips_reference import GEOD, MIDNIGHT, Fix, as_csv, distance, fleet


def stays_of(runs, roam=100, stop=300, silence=3 * 86400, gap=900):
    """Marks the steps in which the object stays, and joins those that touch."""
    track = [fix for run in runs for fix in run]
    still, offset = set(), 0
    for run in runs:
        i = 0
        while i < len(run):
            j = i
            while j + 1 < len(run) and distance(run[i], run[j + 1]) <= roam:
                j += 1
            if run[j].time - run[i].time > stop or j - i + 1 == len(run):
                still.update(range(offset + i, offset + j))
            i = j + 1
        offset += len(run)
        for a, b in itertools.pairwise(track[offset - 1 : offset + 1]):
            if gap < b.time - a.time <= silence and distance(a, b) <= roam:
                still.add(offset - 1)
    for is_still, group in itertools.groupby(range(len(track) - 1), still.__contains__):
        steps = list(group)
        fixes, later = track[steps[0] : steps[-1] + 2], track[steps[-1] + 2 :]
        if is_still and fixes[-1].time - fixes[0].time > stop:
            cause = (
                "end"
                if not later
                else "silence"
                if later[0].time - fixes[-1].time > gap
                else "movement"
            )
            lon, lat = reference.centre({(fix.lon, fix.lat) for fix in fixes})
            yield (
                fixes[0].id,
                fixes[0].time,
                fixes[-1].time,
                lon,
                lat,
                len(fixes),
                cause,
                fixes[0].note,
            )


def stay_in(row):
    times = seconds(row["start_time"]), seconds(row["end_time"])
    assert float(row["duration_s"]) == times[1] - times[0]
    return (
        row["id"],
        *times,
        float(row["lon"]),
        float(row["lat"]),
        int(row["fixes"]),
        row["ended_by"],
        row["note"],
    )


@pytest.mark.parametrize("centre", [(11.5, 48.1), (180, -65.0)])
def test_stays_equal_the_reference(geoshard, centre):
    fixes = fleet(7, centre=centre, spread=0.003)
    cases = {
        "plain": ({}, {}, {}),
        "long": ({"roam": "60m", "stop": "20min"}, {}, {"roam": 60, "stop": 1200}),
        "awake": ({"longest-silence": "16min"}, {}, {"silence": 960}),
        "clean": (
            {"gap": 200, "max-speed": 5, "jump": 150},
            {"gap": 200, "speed": 5, "jump": 150},
            {"gap": 200},
        ),
    }
    found = run_on_fixes(
        geoshard, "stays", fixes, {name: case[0] for name, case in cases.items()}, keep="note"
    )
    for name, (_, cleaning, rules) in cases.items():
        tracks = reference.clean_tracks(fixes, repeats=True, **cleaning)
        assert_close(
            list(map(stay_in, found[name])),
            [stay for runs in tracks for stay in stays_of(runs, **rules)],
            1.1e-7,
        )
    assert {row["ended_by"] for row in found["plain"]} == {"movement", "silence", "end"}


@pytest.mark.parametrize(
    "flags", ["--roam 100m --stop 5min", "--roam 40m --stop 20min --gap 4min --jump 200m"]
)
def test_stays_and_trips_never_overlap_and_each_fix_counts_once(geoshard, flags):
    geoshard.write("fixes.csv", as_csv(fixes := fleet(8, vehicles=150)))
    result = geoshard.job("stays", "fixes.csv", "-o", "stays.csv", *flags.split(), ranks=2)
    trips = geoshard.job("trips", "fixes.csv", "-o", "trips.csv", *flags.split(), ranks=2)
    assert result.report["facts"]["rule"] == trips.report["facts"]["rule"]
    stays = geoshard.rows("stays.csv")
    spans = sorted(
        (r["id"], r["start_time"], r["end_time"]) for r in stays + geoshard.rows("trips.csv")
    )
    assert len(spans) > len(stays) > 500
    assert all(a[0] != b[0] or a[2] <= b[1] for a, b in itertools.pairwise(spans))
    assert result.count("fixes_in_stays") == sum(int(row["fixes"]) for row in stays)
    assert sum(map(result.count, ("fixes_in_stays", "fixes_outside_stays", "spikes"))) == len(fixes)


def wanderers(seed, centre):
    """Each object stays here and there, for a few hours at a time."""
    rng = random.Random(seed)
    spots = [(rng.uniform(-0.03, 0.03), rng.uniform(-0.02, 0.02)) for _ in range(25)]
    fixes = []
    for name in map(str, range(15)):
        time = MIDNIGHT - 3 * 86400
        for x, y in rng.choices(rng.sample(spots, 6), k=45):
            lon = round(reference.wrapped(centre[0] + x + rng.gauss(0, 0.0012)), 6)
            lat = round(centre[1] + y + rng.gauss(0, 0.0008), 6)
            length = 900 * rng.randrange(1, 16)
            fixes += [Fix(name, time + t, lon, lat, "n") for t in range(0, length + 1, 900)]
            time += length + 1800
    return fixes


def dbscan(stays, radius, least):
    """Each stay's place. The stays are in the order that numbers the places."""
    lons, lats = [s[3] for s in stays], [s[4] for s in stays]
    near = []
    for lon, lat in zip(lons, lats, strict=True):
        lengths = GEOD.inv([lon] * len(lons), [lat] * len(lats), lons, lats)[2]
        near.append([j for j, length in enumerate(lengths) if length <= radius])
    places, count = [None] * len(stays), 0
    for first in range(len(stays)):
        if places[first] is None and len(near[first]) >= least:
            waiting = [first]
            while waiting:
                if places[i := waiting.pop()] is None:
                    places[i] = count
                    waiting += near[i] if len(near[i]) >= least else []
            count += 1
    return places


def figures_of(stays):
    middle = Fix("", 0, *reference.centre({stay[3:5] for stay in stays}))
    radius = max(distance(middle, Fix("", 0, *stay[3:5])) for stay in stays)
    return middle.lon, middle.lat, radius, len(stays), sum(stay[2] - stay[1] for stay in stays)


def figures_in(row):
    return tuple(float(row[c]) for c in ("lon", "lat", "radius_m", "stays", "duration_s"))


def places_everywhere(geoshard, fixes, *flags):
    geoshard.write("fixes.csv", as_csv(fixes))
    outputs = set()
    for ranks, placing in PLACINGS:
        memory = [f"--{name}={value}" for name, value in placing.items()]
        geoshard.ok(
            "stays",
            "fixes.csv",
            "-o",
            "stays.csv",
            "--places",
            "places.csv",
            "--keep",
            "note",
            *flags,
            *memory,
            ranks=ranks,
        )
        outputs.add((geoshard.bytes("stays.csv"), geoshard.bytes("places.csv")))
    assert len(outputs) == 1
    placed = {
        stay_in(row): int(row["place"]) if row["place"] else None
        for row in geoshard.rows("stays.csv")
    }
    return placed, geoshard.rows("places.csv")


def members_by_place(stays, places):
    members = defaultdict(list)
    for stay, place in zip(stays, places, strict=True):
        if place is not None:
            members[place].append(stay)
    return [members[place] for place in sorted(members)]


@pytest.mark.parametrize(("least", "centre"), [(1, (8.5, 47.4)), (3, (180, -40))])
def test_own_places_and_labels_equal_the_reference(geoshard, least, centre):
    zone = ZoneInfo("Europe/Zurich")  # The clocks go forward in these days.
    placed, rows = places_everywhere(
        geoshard,
        wanderers(1, centre),
        "--min-stays",
        least,
        "--place-radius",
        120,
        "--timezone",
        zone.key,
    )

    def quarters(stays, counts):
        return sum(
            counts(datetime.fromtimestamp(t, zone))
            for s in stays
            for t in range(int(s[1]), int(s[2]), 900)
        )

    expected = []
    for name, own in itertools.groupby(placed, lambda stay: stay[0]):
        stays = list(own)
        places = dbscan(stays, 120, least)
        assert [placed[stay] for stay in stays] == places
        members = members_by_place(stays, places)
        labels = [""] * len(members)
        for label, counts in (
            ("home", lambda t: not 6 <= t.hour < 22),
            ("work", lambda t: 9 <= t.hour < 17 and t.weekday() < 5),
        ):
            times = [
                0 if taken else quarters(some, counts)
                for some, taken in zip(members, labels, strict=True)
            ]
            if any(times):
                labels[times.index(max(times))] = label
        expected += [(name, i, *figures_of(some), labels[i]) for i, some in enumerate(members)]
    assert_close(
        [(r["id"], int(r["place"]), *figures_in(r), r["label"]) for r in rows], expected, 0.02
    )
    assert {row["label"] for row in rows} == {"", "home", "work"}
    assert (None in placed.values()) == (least > 1)


@pytest.mark.parametrize(("least", "objects", "centre"), [(1, 1, (8.5, 47.4)), (6, 3, (180, -40))])
def test_shared_places_equal_the_reference(geoshard, least, objects, centre):
    flags = (
        "--shared-places",
        "--min-stays",
        least,
        "--min-objects",
        objects,
        "--place-radius",
        70,
    )
    placed, rows = places_everywhere(geoshard, wanderers(2, centre), *flags)
    stays = sorted(placed, key=lambda stay: (stay[1], stay[0]))
    members = members_by_place(stays, dbscan(stays, 70, least))
    kept = [some for some in members if len({stay[0] for stay in some}) >= objects]
    assert (len(kept) < len(members)) == (objects > 1)
    assert placed == dict.fromkeys(stays) | {
        stay: i for i, some in enumerate(kept) for stay in some
    }
    assert_close(
        [(int(r["place"]), *figures_in(r), int(r["objects"])) for r in rows],
        [(i, *figures_of(some), len({stay[0] for stay in some})) for i, some in enumerate(kept)],
        0.02,
    )


def test_a_chain_of_stays_is_one_place_with_a_warning(geoshard):
    fixes = [Fix(str(i), MIDNIGHT + t, 10 + i / 1500, 0.5) for i in range(300) for t in (0, 600)]
    geoshard.write("fixes.csv", trips_reference.as_csv(fixes))
    result = geoshard.ok("stays", "fixes.csv", "--places", "places.csv", "--shared-places", ranks=7)
    assert "ten times --place-radius" in result.stderr
    assert [(row["stays"], row["objects"]) for row in geoshard.rows("places.csv")] == [
        ("300", "300")
    ]


def test_without_a_time_zone_there_are_no_labels(geoshard):
    geoshard.write("fixes.csv", as_csv(wanderers(3, (8.5, 47.4))))
    result = geoshard.job("stays", "fixes.csv", "--places", "places.csv")
    assert "--timezone" in result.report["facts"]["labels"]
    assert {row["label"] for row in geoshard.rows("places.csv")} == {""}
