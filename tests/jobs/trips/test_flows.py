"""Jumps, causes and margins, split flows, and operators' tables of trips."""

import itertools
import statistics
from collections import Counter, defaultdict
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from shapely import Point, box
from support import movement_reference
from support import trips_reference as reference
from support.program import RANK_COUNTS, optional_module, read_rows, require_feature
from support.trips_reference import MIDNIGHT, Fix, as_csv, distance, fleet
from support.two_sided import write_layer


@pytest.mark.parametrize("roam", [None, 80])
def test_jumps_end_trips_and_causes_say_what_did(geoshard, roam):
    geoshard.write("fixes.csv", as_csv(fixes := fleet(2)))
    flags = [
        "--gap",
        900,
        "--jump",
        210,
        "--split-days",
        "--causes",
        *(["--roam", roam, "--stop", 200] if roam else []),
    ]
    result = geoshard.job("trips", "fixes.csv", "-o", "trips.csv", *flags, ranks=2)

    def cause(a, b):
        return (
            "silence" if b.time - a.time > 900 else "jump" if distance(a, b) > 210 else "midnight"
        )

    expected = []
    for parts in movement_reference.clean_tracks(fixes, jump=210, repeats=True):
        runs = [run for part in parts for run in reference.runs_of(part, zone=UTC)]
        breaks = ["start", *(cause(a[-1], b[0]) for a, b in itertools.pairwise(runs)), "end"]
        for run, (before, after) in zip(runs, itertools.pairwise(breaks), strict=True):
            expected += [
                (
                    *reference.ends_of(trip),
                    before if trip[0] is run[0] else "stop",
                    after if trip[-1] is run[-1] else "stop",
                )
                for trip in (reference.between_stops(run, roam, 200) if roam else [run])
                if trip[-1].time > trip[0].time
            ]
    rows = geoshard.rows("trips.csv")
    assert [(*reference.ends_in(r), r["started_by"], r["ended_by"]) for r in rows] == expected
    assert len({row["ended_by"] for row in rows}) == (5 if roam else 4)
    assert (
        result.count("trips_cut_off")
        == sum(e[-2] == "start" or e[-1] == "end" for e in expected)
        > 0
    )


def test_an_end_in_no_zone_goes_to_the_nearest_within_the_margin(geoshard):
    write_layer(
        geoshard,
        "zones.csv",
        [Point(180, 0), Point(179.998, 0), box(-179.99, -1, -179, 1)],
        name=["a", "b", "c"],
    )
    ends = {"1": (179.9992, -179.9905), "2": (179.9988, -179.9995), "3": (-179.98, -179.995)}
    geoshard.write(
        "fixes.csv",
        as_csv(
            Fix(name, MIDNIGHT + 600 * i, lon, 0.0001)
            for name, lons in ends.items()
            for i, lon in enumerate(lons)
        ),
    )
    flags = ("--zones", "zones.csv", "--zone-column", "name", "--zone-margin", "150m", "--gap", 900)
    geoshard.ok("trips", "fixes.csv", "-o", "trips.csv", "--flows", "flows.csv", *flags)
    assert [r["origin_zone"] + r["destination_zone"] for r in geoshard.rows("trips.csv")] == [
        "ac",
        "ba",
        "c",
    ]
    assert [(r["origin_lon"], r["trips"]) for r in geoshard.rows("flows.csv")] == [
        ("180.000000", "1"),
        ("179.998000", "1"),
    ]


def same_on_all_ranks(geoshard, *arguments):
    outputs = set()
    for ranks in RANK_COUNTS:
        memory = ["--memory", "1MiB"] if ranks == 4 else []
        result = geoshard.job("trips", *arguments, "--flows", "flows.csv", *memory, ranks=ranks)
        outputs.add(geoshard.bytes("flows.csv"))
    assert len(outputs) == 1
    return result, geoshard.rows("flows.csv")


def test_flows_of_positions_are_split_and_summed_but_common_destinations_are_not(geoshard):
    fixes = [fix._replace(note=fix.note[-1].replace("0", "")) for fix in fleet(3)]
    geoshard.write("fixes.csv", as_csv(fixes))
    common = ("fixes.csv", "--gap", 900, "--cell", "5km", "--common", "common.csv")
    geoshard.ok("trips", *common, "-o", "trips.csv", "--keep", "note")
    unsplit, trips = geoshard.bytes("common.csv"), geoshard.rows("trips.csv")
    _, rows = same_on_all_ranks(
        geoshard,
        *common,
        "--by",
        "note",
        "--period",
        "day",
        "--sum",
        "note",
        "--mean",
        "duration_s",
    )
    assert geoshard.bytes("common.csv") == unsplit
    groups = defaultdict(list)
    for trip in trips:
        groups[
            trip["origin_cell"], trip["destination_cell"], trip["note"], trip["start_time"][:10]
        ].append(float(trip["duration_s"]))
    assert [
        (
            *(r[c] for c in ("origin_cell", "destination_cell", "note", "period")),
            int(r["trips"]),
            float(r["sum_note"]),
            float(r["mean_duration_s"]),
        )
        for r in rows
    ] == [
        (*key, len(some), len(some) * int(key[2] or 0), statistics.fmean(some))
        for key, some in sorted(groups.items())
    ]

    geoshard.ok(
        "trips",
        "trips.csv",
        "--from-trips",
        "--cell",
        "5km",
        "--flows",
        "again.csv",
        "--by",
        "note",
        "--period",
        "day",
        "--sum",
        "note",
        "--mean",
        "duration_s",
    )
    assert geoshard.bytes("again.csv") == geoshard.bytes("flows.csv")


def test_taxi_trips_flow_between_boroughs_by_hour_of_the_day(geoshard, shared):
    taxi = shared / "data/taxi"
    table = taxi / "yellow_tripdata_sample_2019-01.csv"
    flags = (
        "--from-trips",
        "--period",
        "hour-of-day",
        "--mean",
        "fare_amount",
        "--sum",
        "passenger_count",
    )
    _, rows = same_on_all_ranks(geoshard, table, *flags, "--zones", taxi / "taxi_zone_lookup.csv")
    borough = {
        row["LocationID"]: row["Borough"] for row in read_rows(taxi / "taxi_zone_lookup.csv")
    }
    groups, by_ids = defaultdict(list), Counter()
    for trip in read_rows(table):
        ids = trip["pickup_location_id"], trip["dropoff_location_id"]
        groups[borough[ids[0]], borough[ids[1]], int(trip["pickup_datetime"][11:13])].append(trip)
        by_ids[int(ids[0]), int(ids[1])] += 1
    movement_reference.assert_close(
        [
            (
                r["origin_cell"],
                r["destination_cell"],
                int(r["period"]),
                int(r["trips"]),
                int(r["sum_passenger_count"]),
                float(r["mean_fare_amount"]),
            )
            for r in rows
        ],
        [
            (
                *key,
                len(some),
                sum(int(t["passenger_count"]) for t in some),
                statistics.fmean(float(t["fare_amount"]) for t in some),
            )
            for key, some in sorted(groups.items())
        ],
        1e-9,
    )
    _, rows = same_on_all_ranks(geoshard, table, "--from-trips")
    assert [
        ((int(r["origin_cell"]), int(r["destination_cell"])), int(r["trips"])) for r in rows
    ] == sorted(by_ids.items())


def test_zone_polygons_give_ids_their_places(geoshard, shared):
    require_feature("parquet")
    require_feature("gdal")
    taxi = shared / "data/taxi"
    table, zones = taxi / "green_tripdata_2025-11.parquet", taxi / "taxi_zones/taxi_zones.shp"
    flags = (
        "--from-trips",
        "--zones",
        zones,
        "--period",
        "weekday",
        "--timezone",
        "America/New_York",
    )
    result = geoshard.job("trips", table, *flags, "--flows", "flows.csv", ranks=2)
    layer = optional_module("geopandas").read_file(zones)
    borough = dict(zip(layer["LocationID"], layer["borough"], strict=True))
    trips = (
        optional_module("polars")
        .read_parquet(table)
        .select("PULocationID", "DOLocationID", "lpep_pickup_datetime", "lpep_dropoff_datetime")
        .rows()
    )
    # The clocks go back on 2 November.
    trips = [(a, b, start) for a, b, start, end in trips if end >= start or start.day == 2]
    assert result.count("ends_before_start") == 1
    expected = Counter(
        (borough[a], borough[b], time.isoweekday())
        for a, b, time in trips
        if a in borough and b in borough
    )
    rows = geoshard.rows("flows.csv")
    assert {
        (r["origin_cell"], r["destination_cell"], int(r["period"])): int(r["trips"]) for r in rows
    } == expected
    assert result.count("trips_outside_zones") == len(trips) - expected.total()
    assert all(-74.3 < float(row["origin_lon"]) < -73.7 for row in rows)


def test_bike_hire_with_coordinates_counts_as_our_own_trips_do(geoshard):
    geoshard.write("fixes.csv", as_csv(fleet(4, spread=0.005)))
    geoshard.ok(
        "trips",
        "fixes.csv",
        "-o",
        "trips.csv",
        "--gap",
        900,
        "--flows",
        "own.csv",
        "--carpool",
        "own_pairs.csv",
    )
    zone = ZoneInfo("Asia/Tokyo")
    lines = [
        "started_at;ended_at;start_station_id;start_lat;start_lng;end_station_id;end_lat;end_lng"
    ]
    for r in geoshard.rows("trips.csv"):
        times = [
            f"{datetime.fromisoformat(r[c]).astimezone(zone):%F %T}"
            for c in ("start_time", "end_time")
        ]
        lines.append(
            ";".join(
                [*times, "A1", r["start_lat"], r["start_lon"], "B2", r["end_lat"], r["end_lon"]]
            )
        )
    lines += [
        "2024-03-31 10:00:00;2024-03-31 11:00:00;A1;48.1;11.5;;;",
        "2024-03-31 10:00:00;;A1;48.1;11.5;B2;48.1;11.5",
    ]
    geoshard.write("hire.csv", "\n".join(lines))
    result, _ = same_on_all_ranks(
        geoshard, "hire.csv", "--from-trips", "--timezone", zone.key, "--carpool", "pairs.csv"
    )
    assert geoshard.bytes("flows.csv") == geoshard.bytes("own.csv")
    assert (result.count("no_position"), result.count("no_time")) == (1, 1)
    starts = [
        {frozenset((r["first_start_time"], r["second_start_time"])) for r in geoshard.rows(name)}
        for name in ("pairs.csv", "own_pairs.csv")
    ]
    assert starts[0] >= starts[1] != set()


def test_a_trip_that_ends_before_it_starts_is_counted_apart(geoshard):
    rows = "".join(f"2024-01-01 10:00,2024-01-01 {end},1,2\n" for end in ("10:10", "09:00"))
    geoshard.write("hire.csv", "start_time,end_time,start_station_id,end_station_id\n" + rows)
    flags = ["--from-trips", "--flows", "flows.csv", "--mean", "duration_s"]
    assert geoshard.job("trips", "hire.csv", *flags, ranks=2).count("ends_before_start") == 1
    (flow,) = geoshard.rows("flows.csv")
    assert (flow["trips"], float(flow["mean_duration_s"])) == ("1", 600)


def test_a_trip_may_end_after_the_clocks_have_gone_back(geoshard):
    row = "2025-11-02 01:50,2025-11-02 01:10,1,2\n"
    geoshard.write("hire.csv", "start_time,end_time,start_station_id,end_station_id\n" + row)
    flags = ["--from-trips", "--flows", "flows.csv", "--mean", "duration_s"]
    geoshard.ok("trips", "hire.csv", *flags, "--timezone", "America/New_York")
    assert [float(flow["mean_duration_s"]) for flow in geoshard.rows("flows.csv")] == [1200]


def test_a_table_of_trips_between_stations(geoshard):
    times = "2024-01-01 00:00:00,2024-01-01 00:10:00"
    rows = "".join(f"{times},{start},A2,5+\n" for start in ("1E3", "1000", "1e+03"))
    geoshard.write(
        "in.csv", "start_time,end_time,start_station_id,end_station_id,passengers\n" + rows
    )
    job = ("trips", "in.csv", "--from-trips")
    assert "--cell" not in geoshard.ok(*job, "--flows", "flows.csv").stderr
    flows = {row["origin_cell"]: row["trips"] for row in geoshard.rows("flows.csv")}
    assert flows == {"1000": "2", "1E3": "1"}
    esri = ("--common", "common.tsv", "--format", "esri-tsv")
    assert "need coordinates" in geoshard.fails(*job, *esri, code=2)
