"""Trips the slow and plain way, and a seeded fleet that has every awkward case."""

import itertools
import random
from collections import defaultdict
from datetime import UTC, datetime
from typing import NamedTuple

from pyproj import Geod

GEOD = Geod(ellps="WGS84")
MIDNIGHT = 1711843200  # 2024-03-31, when Europe's clocks went forward


class Fix(NamedTuple):
    id: str
    time: int
    lon: float
    lat: float
    note: str = ""


def distance(a, b):
    return GEOD.inv(a.lon, a.lat, b.lon, b.lat)[2]


def iso(time):
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def as_csv(fixes):
    rows = (f"{fix.id},{iso(fix.time)},{fix.lon},{fix.lat},{fix.note}\n" for fix in fixes)
    return "id,time,lon,lat,note\n" + "".join(rows)


def fleet(seed, vehicles=40, steps=150, centre=(11.5, 48.1), spread=0.03):
    """Vehicles that drive, park, fall silent for about the gap, repeat times and jump."""
    rng = random.Random(seed)
    fixes = []
    for number in range(vehicles):
        name = rng.choice(["v", "van ", "a-very-long-vehicle-name-", "é"]) + str(number)
        time = MIDNIGHT - rng.randrange(6 * 3600)
        lon, lat = (middle + rng.uniform(-spread, spread) for middle in centre)
        pace = 0.002
        for _ in range(steps):
            time += rng.choices([0, 60, 300, 899, 900, 901, 3000], [2, 30, 10, 1, 1, 2, 1])[0]
            if rng.random() < 0.12:
                pace = rng.choice([0, 0.0002, 0.002])
            lon += rng.uniform(-pace, pace)
            lat += rng.uniform(-pace, pace)
            jump = rng.choice([0.3, 0.9]) if rng.random() < 0.04 else 0
            place = round((lon + jump + 180) % 360 - 180, 6), round(lat, 6)
            fixes.append(Fix(name, time, *place, f"n{rng.randrange(1000):03}"))
    rng.shuffle(fixes)
    return fixes


def turned(fixes, degrees, least=-180):
    """The same scene further east, with longitudes from `least` on."""
    return [f._replace(lon=round((f.lon + degrees - least) % 360 + least, 6)) for f in fixes]


def tracks(fixes):
    by_vehicle = defaultdict(list)
    for fix in sorted(fixes, key=lambda fix: (fix.id.encode(), fix.time)):
        by_vehicle[fix.id].append(fix)
    return by_vehicle.values()


def runs_of(track, gap=900, zone=None):
    def day(fix):
        return zone and datetime.fromtimestamp(fix.time, zone).date()

    runs = [[track[0]]]
    for before, fix in itertools.pairwise(track):
        if fix.time - before.time > gap or day(fix) != day(before):
            runs.append([])
        runs[-1].append(fix)
    return runs


def without_spikes(track, gap=900):
    def step(a, b):
        if a is None or b is None:
            return "silent"
        if distance(a, b) > 1500 / 3.6 * (b.time - a.time or 60):
            return "impossible"
        return "likely" if b.time - a.time <= gap else "silent"

    copies = [list(same) for _, same in itertools.groupby(track, lambda fix: fix[1:4])]
    fixes = [same[0] for same in copies] + [None, None]
    kept, earlier, before = [], None, None
    for same, fix, after, later in zip(copies, fixes, fixes[1:], fixes[2:], strict=False):
        is_spike = {
            ("impossible", "impossible"): step(before, after) != "impossible",
            ("impossible", "silent"): step(earlier, before) == "likely",
            ("silent", "impossible"): step(after, later) == "likely",
        }.get((step(before, fix), step(fix, after)))
        if not is_spike:
            kept += same
            earlier, before = before, fix
    return kept


def without_jumps(track, speed, gap=900):
    def reachable(first, others):
        kept = [first]
        for fix in others:
            if distance(kept[-1], fix) <= speed * (fix.time - kept[-1].time):
                kept.append(fix)
        return kept

    kept, at = [], 0
    while at < len(track):
        if kept and track[at].time - kept[-1].time <= gap:
            kept += reachable(kept[-1], [track[at]])[1:]
        else:
            leading = runs_of(track[at : at + 8], gap)[0]
            scores = [len(reachable(fix, leading[i + 1 :])) for i, fix in enumerate(leading)]
            at += scores.index(max(scores))
            kept.append(track[at])
        at += 1
    return kept


def reach(trip):
    return max(distance(trip[0], fix) for fix in trip)


def between_stops(run, roam, stop):
    candidates, origin, i = [], 0, 0
    while i < len(run):
        j = i
        while j + 1 < len(run) and distance(run[i], run[j + 1]) <= roam:
            j += 1
        if run[j].time - run[i].time > stop:
            candidates.append(run[origin : i + 1])
            origin = j
        i = j + 1
    return [trip for trip in [*candidates, run[origin:]] if reach(trip) > roam]


def trips(fixes, gap=900, zone=None, roam=None, stop=None, speed=None, spikes=False):
    """Each is a list of its fixes."""
    found = []
    for whole in tracks(fixes):
        track = whole if spikes else without_spikes(whole, gap)
        for run in runs_of(without_jumps(track, speed, gap) if speed else track, gap, zone):
            found += between_stops(run, roam, stop or gap) if roam else [run]
    return [trip for trip in found if trip[-1].time > trip[0].time]


def ends_of(trip):
    """Comparable with `ends_in`."""
    a, b = trip[0], trip[-1]
    return a.id, iso(a.time), a.lon, a.lat, iso(b.time), b.lon, b.lat, len(trip)


def ends_in(row):
    ends = [
        (row[f"{end}_time"], float(row[f"{end}_lon"]), float(row[f"{end}_lat"]))
        for end in ("start", "end")
    ]
    return row["id"], *ends[0], *ends[1], int(row["fixes"])
