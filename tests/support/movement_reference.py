"""Clean runs and what follows from them, the slow and plain way."""

import bisect
import itertools
import math
from datetime import datetime

import pytest
from support import trips_reference as trips
from support.trips_reference import distance
from support.two_sided import run_everywhere

# The first is the reference; the third spills.
PLACINGS = [(1, {}), (2, {}), (4, {"memory": "1MiB"}), (7, {})]


def run_on_fixes(geoshard, command, fixes, jobs, placings=PLACINGS, **common):
    geoshard.write("fixes.csv", trips.as_csv(fixes))
    return run_everywhere(geoshard, command, jobs, placings, positions="fixes.csv", **common)


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def number(text):
    return float(text) if text else None


def assert_close(found, expected, tolerance=2e-3):
    """Lists of tuples, whose floats may differ by the tolerance."""
    assert len(found) == len(expected)
    for row, wanted in zip(found, expected, strict=True):
        assert row == pytest.approx(wanted, abs=tolerance, rel=0)


def clean_tracks(fixes, gap=900, speed=None, jump=None, repeats=False):
    """Each object's runs."""
    for whole in trips.tracks(fixes):
        track = trips.without_spikes(whole, gap)
        track = trips.without_jumps(track, speed, gap) if speed else track
        if not repeats:
            track = [next(same) for _, same in itertools.groupby(track, lambda fix: fix.time)]
        runs = [[track[0]]]
        for before, fix in itertools.pairwise(track):
            if fix.time - before.time > gap or (jump and distance(before, fix) > jump):
                runs.append([])
            runs[-1].append(fix)
        yield runs


def wrapped(degrees):
    return degrees if abs(degrees) <= 180 else (degrees + 180) % 360 - 180


def between(a, b, share):
    return a._replace(
        time=a.time + (b.time - a.time) * share,
        lon=wrapped(a.lon + wrapped(b.lon - a.lon) * share),
        lat=a.lat + (b.lat - a.lat) * share,
    )


def at_time(run, time):
    """It has the note of the latest fix."""
    i = bisect.bisect_right(run, time, key=lambda fix: fix.time) - 1
    if run[i].time == time:
        return run[i]
    share = (time - run[i].time) / (run[i + 1].time - run[i].time)
    return between(run[i], run[i + 1], share)._replace(time=time)


def travelled(runs, start=-math.inf, end=math.inf):
    steps = (step for run in runs for step in itertools.pairwise(run))
    return sum(
        distance(a, b) * (min(b.time, end) - max(a.time, start)) / (b.time - a.time)
        for a, b in steps
        if a.time < end and b.time > start
    )


def centre(places):
    """Of longitudes and latitudes."""
    east = sum(math.sin(math.radians(lon)) for lon, _ in places)
    north = sum(math.cos(math.radians(lon)) for lon, _ in places)
    lat = sum(lat for _, lat in places) / len(places)
    return round(math.degrees(math.atan2(east, north)), 7), round(lat, 7)


def joined(intervals, merge=0):
    """Of starts and ends."""
    result = []
    for start, end in sorted(intervals):
        if result and start - result[-1][1] < max(merge, 1e-5):
            result[-1][1] = max(result[-1][1], end)
        else:
            result.append([start, end])
    return result
