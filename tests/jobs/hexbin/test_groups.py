"""--by, --distinct and the periods that recur, against H3's own cells."""

import random
from collections import defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from support.movement_reference import PLACINGS
from support.program import optional_module, require_feature
from support.trips_reference import MIDNIGHT, iso
from support.two_sided import run_everywhere


@pytest.mark.parametrize(("period", "pattern"), [("hour-of-day", "%H"), ("weekday", "%u")])
def test_groups_and_distinct_counts_equal_a_plain_count(geoshard, period, pattern):
    require_feature("h3")
    h3, rng, zone = optional_module("h3"), random.Random(4), ZoneInfo("Europe/Berlin")
    ships = [
        (
            rng.choice(["", *map(str, range(900))]),
            MIDNIGHT + rng.randrange(-200_000, 200_000),
            round(rng.uniform(9, 10), 5),
            round(rng.uniform(54, 55), 5),
            rng.choice(["", "9", "70"]),
            rng.randrange(30),
        )
        for _ in range(12_000)
    ]
    geoshard.write(
        "ships.csv",
        "ship,time,lon,lat,count,sog\n"
        + "".join(f"{s},{iso(t)},{x},{y},{kind},{v}\n" for s, t, x, y, kind, v in ships),
    )
    jobs = {"grouped": {"by": "count", "distinct": "ship,sog", "value": "sog"}, "plain": {}}
    found = run_everywhere(
        geoshard,
        "hexbin",
        jobs,
        PLACINGS,
        positions="ships.csv",
        grid="h3",
        levels="3,4",
        period=period,
        timezone=zone.key,
    )
    groups, plain = defaultdict(list), defaultdict(int)
    for ship, time, lon, lat, kind, speed in ships:
        for level in (3, 4):
            key = (
                h3.latlng_to_cell(lat, lon, level),
                int(datetime.fromtimestamp(time, zone).strftime(pattern)),
            )
            groups[*key, int(kind or -1)].append((ship, speed))
            plain[key] += 1
    figures = ("count", "sum", "distinct_ship", "distinct_sog")
    assert [
        (r["cell"], int(r["period"]), int(r["by_count"] or -1), *(int(r[c]) for c in figures))
        for r in found["grouped"]
    ] == [
        (
            *key,
            len(some),
            sum(v for _, v in some),
            len({s for s, _ in some if s}),
            len({v for _, v in some}),
        )
        for key, some in sorted(groups.items())
    ]
    assert [((r["cell"], int(r["period"])), int(r["count"])) for r in found["plain"]] == sorted(
        plain.items()
    )


@pytest.mark.parametrize(
    "flags", ["--period day --by lon", "--period day --distinct lon", "--period weekday"]
)
def test_a_store_refuses_what_it_cannot_add_up(geoshard, flags):
    geoshard.write("ships.csv", "time,lon,lat\n2024-01-01,1,2\n")
    assert "table file" in geoshard.fails(
        "hexbin", "ships.csv", "-o", "heat.sqlite", *flags.split(), code=2
    )
