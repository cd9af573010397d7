"""Clean fixes, lines and ranges, against the plain reference."""

import itertools
import math
import statistics

import pytest
import shapely
from support import movement_reference as reference
from support.movement_reference import assert_close, number, run_on_fixes, seconds
from support.program import require_feature, uncached_duckdb
from support.trips_reference import GEOD, MIDNIGHT, Fix, as_csv, distance, fleet
from support.two_sided import run_everywhere

CENTRES = [(11.5, 48.1), (179.99, -65.0)]


def resampled(run, every):
    times = range(-(-run[0].time // every) * every, run[-1].time + 1, every)
    return [reference.at_time(run, time) for time in times]


def simplified(run, tolerance):
    ends = [run[0], run[-1]]
    errors = [distance(fix, reference.at_time(ends, fix.time)) for fix in run[1:-1]]
    if not errors or max(errors) <= tolerance:
        return ends[: len(run)]
    split = 1 + errors.index(max(errors))
    return simplified(run[: split + 1], tolerance)[:-1] + simplified(run[split:], tolerance)


def tracks(fixes, every=None, simplify=None, **cleaning):
    for runs in reference.clean_tracks(fixes, **cleaning):
        even = [run for run in (resampled(r, every) if every else r for r in runs) if run]
        if even:
            yield [simplified(run, simplify) if simplify else run for run in even]


def step_of(before, fix):
    if before is None:
        return None, None, None, None
    heading, _, length = GEOD.inv(before.lon, before.lat, fix.lon, fix.lat)
    duration = fix.time - before.time
    return duration, length, length / duration * 3.6, heading % 360 if length else None


@pytest.mark.parametrize("centre", CENTRES)
def test_fixes_equal_the_reference(geoshard, centre):
    fixes = fleet(3, vehicles=25, centre=centre)
    cases = {
        "plain": ({}, {}),
        "cleaned": (
            {"max-speed": 3, "jump": 200, "gap": 300},
            {"speed": 3, "jump": 200, "gap": 300},
        ),
        "even": ({"every": "7min"}, {"every": 420}),
        "light": ({"simplify": "40m", "gap": "1h"}, {"simplify": 40, "gap": 3600}),
        "both": ({"every": 45, "simplify": 25}, {"every": 45, "simplify": 25}),
    }
    jobs = {name: job for name, (job, _) in cases.items()}
    found = run_on_fixes(geoshard, "tracks", fixes, jobs, keep="note")
    steps = ("step_s", "step_m", "speed_km_h", "heading")
    assert list(found["plain"][0]) == ["id", "time", "lon", "lat", "run", *steps, "note"]
    for name, (_, rules) in cases.items():
        expected = [
            (fix, run_number, step_of(before, fix))
            for runs in tracks(fixes, **rules)
            for run_number, run in enumerate(runs)
            for before, fix in itertools.pairwise([None, *run])
        ]
        assert_close(
            [
                (
                    r["id"],
                    seconds(r["time"]),
                    float(r["lon"]),
                    float(r["lat"]),
                    r["note"],
                    int(r["run"]),
                )
                for r in found[name]
            ],
            [(*fix, run_number) for fix, run_number, _ in expected],
            1e-9,
        )
        assert_close(
            [tuple(number(r[c]) for c in steps) for r in found[name]],
            [step for *_, step in expected],
            0.0051,
        )


@pytest.mark.parametrize("centre", CENTRES)
@pytest.mark.parametrize("percent", [100, 80])
def test_lines_and_objects_equal_the_reference(geoshard, centre, percent):
    fixes = fleet(4, vehicles=12, centre=centre)
    geoshard.write("fixes.csv", as_csv(fixes))
    outputs = ("--lines", "lines.csv", "--objects", "objects.csv", "--range-percent", percent)
    geoshard.ok("tracks", "fixes.csv", *outputs, "--keep", "note", ranks=2)
    expected = list(tracks(fixes))
    lines = geoshard.rows("lines.csv")
    assert_close(
        [
            (
                r["id"],
                int(r["run"]),
                seconds(r["start_time"]),
                seconds(r["end_time"]),
                int(r["fixes"]),
                float(r["length_m"]),
                r["note"],
            )
            for r in lines
        ],
        [
            (
                run[0].id,
                i,
                run[0].time,
                run[-1].time,
                len(run),
                reference.travelled([run]),
                run[0].note,
            )
            for runs in expected
            for i, run in enumerate(runs)
        ],
    )
    for row in lines:
        drawn = GEOD.geometry_length(shapely.from_wkt(row["geometry"]))
        assert drawn == pytest.approx(float(row["length_m"]), rel=1e-4, abs=1e-3)

    for row, runs in zip(geoshard.rows("objects.csv"), expected, strict=True):
        track = [fix for run in runs for fix in run]
        middle = Fix("", 0, *reference.centre([(fix.lon, fix.lat) for fix in track]))
        gyration = math.sqrt(statistics.fmean(distance(middle, fix) ** 2 for fix in track))
        steps = [b.time - a.time for run in runs for a, b in itertools.pairwise(run)]
        columns = ("fixes", "runs", "length_m", "median_step_s", "gyration_m")
        assert [float(row[c]) for c in columns] == pytest.approx(
            [len(track), len(runs), reference.travelled(runs), statistics.median(steps), gyration],
            abs=2e-3,
        )
        nearest = sorted(track, key=lambda fix: distance(middle, fix))[
            : math.ceil(len(track) * percent / 100)
        ]
        hull = shapely.MultiPoint([(fix.lon % 360, fix.lat) for fix in nearest]).convex_hull
        area, _ = GEOD.geometry_area_perimeter(hull.segmentize(1e-4))
        assert float(row["range_m2"]) == pytest.approx(abs(area), rel=1e-6)
        assert shapely.from_wkt(row["geometry"]).area == pytest.approx(hull.area, rel=1e-6)


def test_a_track_larger_than_memory_is_simplified_alike(geoshard):
    """A ferry that plies for weeks, which plain splitting peels one crossing at a time."""
    fixes = [
        Fix("ferry", MIDNIGHT + 10 * i, 5 + abs(i % 100 - 50) / 1e4, 60.0, "n")
        for i in range(60_001)
    ]
    geoshard.write("fixes.csv", as_csv(fixes))
    jobs = {"turns": {"simplify": "5m", "keep": "note"}}
    placings = [(1, {}), (2, {"memory": "1MiB"})]
    rows = run_everywhere(geoshard, "tracks", jobs, placings, positions="fixes.csv")["turns"]
    assert [seconds(row["time"]) for row in rows] == [fix.time for fix in fixes[::50]]


def test_every_fix_is_counted_once(geoshard):
    geoshard.write("fixes.csv", as_csv(fixes := fleet(5)))
    result = geoshard.job("tracks", "fixes.csv", "-o", "out.csv", "--max-speed", 20, ranks=2)
    fates = [
        result.count(n)
        for n in ("clean_fixes", "spikes", "fixes_above_max_speed", "repeated_times")
    ]
    assert all(fates)
    assert sum(fates) == len(fixes)
    assert fates[0] == len(geoshard.rows("out.csv"))


def test_rare_fixes_get_a_longer_gap(geoshard):
    fixes = [Fix(bird, MIDNIGHT + 5400 * i, i / 10, 1.0) for bird in "ab" for i in range(9)]
    geoshard.write("birds.csv", as_csv(fixes))
    result = geoshard.job("tracks", "birds.csv", "--objects", "out.csv", ranks=2)
    assert result.report["facts"]["rule"] == "--gap 3h"
    assert [(r["runs"], r["range_m2"], r["geometry"]) for r in geoshard.rows("out.csv")] == [
        ("1", "0.000", "")
    ] * 2


def test_parquet_holds_the_same_rows_and_is_the_next_input(geoshard):
    require_feature("parquet")
    geoshard.write("fixes.csv", as_csv(fleet(6)))
    geoshard.ok("tracks", "fixes.csv", "-o", "clean.csv", "--keep-doubtful")
    geoshard.ok("tracks", "fixes.csv", "-o", "clean.parquet", "--keep-doubtful", ranks=2)
    table = uncached_duckdb().sql(
        f"select id, epoch(time), step_m from '{geoshard.folder}/clean.parquet'"
    )
    assert_close(
        table.fetchall(),
        [(r["id"], seconds(r["time"]), number(r["step_m"])) for r in geoshard.rows("clean.csv")],
    )
    geoshard.ok("tracks", "clean.parquet", "-o", "again.csv", "--keep-doubtful")
    assert geoshard.bytes("again.csv") == geoshard.bytes("clean.csv")
