"""Which columns hold the time, which clock it is on, and the hour that repeats in autumn."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support.program import RANK_COUNTS, optional_module, require_feature

BERLIN = ZoneInfo("Europe/Berlin")
TIMES = [datetime(2021, 7, 19, 6, 5, 9, tzinfo=UTC) + timedelta(minutes=i) for i in range(4)]
RANGE = "2021-07-19T06:05:09Z to 2021-07-19T06:08:09Z"
LOCAL = ("--timezone", "Europe/Berlin")


def write(geoshard, header, pattern, zone=UTC):
    rows = (f"5,{time.astimezone(zone).strftime(pattern)},8.5,47\n" for time in TIMES)
    geoshard.write("in.csv", f"{header},lon,lat\n" + "".join(rows))


def time_range(geoshard, *flags, name="in.csv"):
    return geoshard.job("inspect", name, *flags).report["facts"]["time_range"]


@pytest.mark.parametrize(
    ("column", "zone"), [("TimeZone", "Europe/Berlin"), ("utc_offset", "7200")]
)
def test_a_zone_in_another_column_is_not_passed_over(geoshard, column, zone):
    write(geoshard, f"id,time,{column}", f"%F %T,{zone}", BERLIN)
    assert "--input-timezone" in geoshard.fails("trips", "in.csv", "-o", "out.csv")
    assert time_range(geoshard, "--input-timezone", "Europe/Berlin") == RANGE
    for pattern in (f"%FT%TZ,{zone}", "%F %T,UTC", "%F %T,+00:00"):
        write(geoshard, f"id,time,{column}", pattern)
        assert time_range(geoshard) == RANGE


def test_an_id_that_a_spreadsheet_has_rounded_is_a_bad_row(geoshard):
    geoshard.write("in.csv", "id,t,lon,lat\nE+1,0,1,1\n3E4,0,1,1\n3.67E+11,0,1,1\n")
    assert "in.csv:4: " in geoshard.fails("trips", "in.csv", "-o", "out.csv")


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("Date,LocalTime", "%F,%T"),
        ("Date,GMT Time", "%d/%m/%Y,%I:%M:%S %p"),
        ("Date,Time", "%F 00:00:00,%T"),
        ("Date,Time", "%F,1899-12-30 %T"),
        ("Date,Time", "%F,1970-01-01T%TZ"),
        ("Datum,Uhrzeit", "%d.%m.%Y,%T"),
        ("timestamp,time", "%F,%T"),
        ("date,hour,minute,second", "%F,%-H,%-M,%-S"),
        ("Year,Month,Day,time", "%Y,%-m,%-d,%T"),
        ("second,minute,hour,day,month,year", "%-S.0,%-M,%-H,%-d,%-m,%Y"),
        ("LOCAL DATE,LOCAL TIME,UTC DATE,UTC TIME", "2021/07/18,23:%M:%S,%Y/%m/%d,%T"),
        ("date,time,time_utc", "%F,%T,11:%M:%S"),
    ],
)
def test_a_time_in_several_columns(geoshard, header, pattern):
    write(geoshard, f"id,{header}", pattern)
    assert time_range(geoshard) == RANGE
    assert (
        geoshard.job("inspect", "in.csv", "--where=time=2021-07-19T06:06..").count("positions") == 3
    )


@pytest.mark.parametrize(
    ("header", "pattern"),
    [
        ("date,seen", "%F,%T"),
        ("date,seen", "%F,%F %T"),
        ("date,fix time of tag", "%F,%H%M%S"),
        ("date,time", "%F,0.25%M"),
    ],
)
def test_a_date_is_not_taken_while_another_column_may_be_its_clock(geoshard, header, pattern):
    write(geoshard, f"id,{header}", pattern)
    command = ["hexbin", "in.csv", "--levels=0", "-o", "out.csv"]
    assert "--time" in geoshard.fails(*command, "--period=hour")
    assert geoshard.job(*command).count("positions") == 4


@pytest.mark.parametrize(
    ("header", "pattern", "flags"),
    [
        ("date,depth", "%F,12.5", []),
        ("year,month,day", "%Y,%m,%d", []),
        ("timestamp,ETA", "%FT00:00:00,%F %T", []),
        ("date,seen", "%F,%T", ["--time", "date"]),
        ("a,b,c", "%Y,%m,%d", ["--time", "a,b,c"]),
    ],
)
def test_a_date_alone_is_its_midnight(geoshard, header, pattern, flags):
    write(geoshard, f"id,{header}", pattern)
    assert time_range(geoshard, *flags) == "2021-07-19T00:00:00Z to 2021-07-19T00:00:00Z"


@pytest.mark.parametrize(
    ("header", "pattern", "zone", "flags"),
    [
        ("id,time", "%F %T", BERLIN, LOCAL),
        ("id,time", "%F %T", BERLIN, ["--input-timezone=Europe/Berlin", "--timezone=Asia/Tokyo"]),
        ("id,time", "%F %T", UTC, ["--input-timezone=UTC", *LOCAL]),
        ("id,time_utc", "%F %T", UTC, LOCAL),
        ("id,time_utc", "%F %T", BERLIN, ["--input-timezone=Europe/Berlin"]),
        ("id,Time (GMT+02:00)", "%F %T", BERLIN, ["--timezone=Asia/Tokyo"]),
        ("id,mgmt_time", "%F %T", BERLIN, ["--time=mgmt_time", *LOCAL]),
        ("MMSI,BaseDateTime", "%FT%T", UTC, LOCAL),
        ("tag-local-identifier,timestamp", "%F %T", UTC, LOCAL),
        ("tag-local-identifier,study-local-timestamp", "%F %T", BERLIN, ["--time=1", *LOCAL]),
        ("id,time", "%F %T Europe/Berlin", BERLIN, []),
        ("id,time", "%T Europe/Berlin %F", BERLIN, ["--time-format=%T %Z %F"]),
        ("id,time", "%T UTC %F", UTC, ["--time-format=%T %Z %F", *LOCAL]),
        ("id,time", "%F %T %Z", BERLIN, LOCAL),
    ],
)
def test_the_clock_of_the_input(geoshard, header, pattern, zone, flags):
    write(geoshard, header, pattern, zone)
    assert time_range(geoshard, *flags) == RANGE


def test_an_abbreviation_of_another_zone_is_not_ignored(geoshard):
    write(geoshard, "id,time", "%F %T CST")
    assert "--input-timezone" in geoshard.fails(
        "inspect", "in.csv", "--time-format=%F %T %Z", *LOCAL
    )


def test_hours_follow_the_timezone_and_not_the_input(geoshard):
    write(geoshard, "MMSI,BaseDateTime", "%FT%T")
    geoshard.ok("hexbin", "in.csv", "--levels=0", "--period=hour", *LOCAL, "-o", "out.csv")
    assert [row["period"] for row in geoshard.rows("out.csv")] == ["2021-07-19T08"]


def save_parquet(geoshard, columns, **options):
    require_feature("parquet")
    table = optional_module("pyarrow").table(columns)
    optional_module("pyarrow.parquet").write_table(table, geoshard.folder / "in.parquet", **options)


@pytest.mark.parametrize("int96", [False, True])
@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("time", TIMES),
        ("time", [time.astimezone(BERLIN).replace(tzinfo=None) for time in TIMES]),
        ("time_utc", [time.replace(tzinfo=None) for time in TIMES]),
    ],
)
def test_typed_times_follow_the_same_rules(geoshard, name, times, int96):
    columns = {"lon": [8.5] * 4, "lat": [47.0] * 4, name: times}
    save_parquet(geoshard, columns, use_deprecated_int96_timestamps=int96)
    assert time_range(geoshard, *LOCAL, name="in.parquet") == RANGE


SETBACK = datetime(2021, 10, 31, 1, tzinfo=UTC)


def night(name, first_minute, last_minute, step=7):
    """Rows of id, clock time in Berlin, longitude and the true time."""
    minutes = range(first_minute, last_minute, step)
    times = [SETBACK + timedelta(minutes=minute) for minute in minutes]
    return [
        (name, time.astimezone(BERLIN).replace(tzinfo=None), 8 + minute / 1000, time)
        for minute, time in zip(minutes, times, strict=True)
    ]


def write_night(geoshard, rows, suffix=""):
    lines = (f"{name},{clock}{suffix},{lon},47\n" for name, clock, lon, _ in rows)
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(lines))


def read_night(geoshard, *flags, name="in.csv", ranks=1):
    result = geoshard.job("cluster", name, "--eps-sp=1", "--points=p.csv", *flags, ranks=ranks)
    rows = geoshard.rows("p.csv")
    found = {(r["obj_id"], float(r["lon"]), datetime.fromisoformat(r["t"])) for r in rows}
    return found, result.count("ambiguous_times")


def truth(rows):
    return {(name, lon, time) for name, _, lon, time in rows}


def repeats(row):
    return abs(row[3] - SETBACK + timedelta(seconds=1)) < timedelta(hours=1)


SETTLED = night("all", -400, 400) + night("hourly", -150, 150, 60) + night("within", -30, 30)
UNSETTLED = night("stops early", -200, -20) + night("starts late", 20, 200)
FLEET = sorted(SETTLED + UNSETTLED, key=lambda row: row[3])
EXPECTED = (
    truth(SETTLED + [row for row in UNSETTLED if not repeats(row)]),
    sum(map(repeats, UNSETTLED)),
)


@pytest.mark.parametrize("ranks", RANK_COUNTS)
@pytest.mark.parametrize("direction", [1, -1])
def test_the_order_of_an_objects_rows_settles_the_repeated_hour(geoshard, direction, ranks):
    write_night(geoshard, FLEET[::direction])
    assert read_night(geoshard, *LOCAL, "--dedupe", ranks=ranks) == EXPECTED


def test_it_is_settled_for_zones_in_the_text_and_for_typed_times(geoshard):
    write_night(geoshard, FLEET, " Europe/Berlin")
    assert read_night(geoshard, ranks=2) == EXPECTED
    names, clocks, lons, _ = zip(*FLEET, strict=True)
    save_parquet(geoshard, {"id": names, "time": clocks, "lon": lons, "lat": [47.0] * len(lons)})
    assert read_night(geoshard, *LOCAL, name="in.parquet") == EXPECTED


def test_rows_in_no_telling_order_are_counted_and_left_out(geoshard):
    rows = night("bus", -200, 200)
    expected = truth(row for row in rows if not repeats(row)), sum(map(repeats, rows))
    for arranged in (sorted(rows), random.Random(1).sample(rows, len(rows))):
        write_night(geoshard, arranged)
        assert read_night(geoshard, *LOCAL, ranks=2) == expected


def test_a_drive_through_the_night_is_one_trip_and_has_each_hour(geoshard):
    rows = night("bus", -400, 400)
    write_night(geoshard, rows)
    geoshard.ok("trips", "in.csv", *LOCAL, "--paths", "-o", "out.csv", ranks=4)
    (trip,) = geoshard.rows("out.csv")
    assert int(trip["fixes"]) == len(rows)
    assert float(trip["length_m"]) == pytest.approx(float(trip["distance_m"]), rel=1e-4)

    in_utc = ["--input-timezone=Europe/Berlin", "--levels=0", "--period=hour"]
    geoshard.ok("hexbin", "in.csv", *in_utc, "-o", "out.csv", ranks=2)
    hours = {row["period"]: int(row["count"]) for row in geoshard.rows("out.csv")}
    assert hours == Counter(row[3].strftime("%FT%H") for row in rows)


def times_read(geoshard, heading, times, *flags):
    rows = "".join(f"a,{time},{10 + i / 1000},50\n" for i, time in enumerate(times))
    geoshard.write("in.csv", f"id,{heading},lon,lat\n{rows}")
    geoshard.ok("tracks", "in.csv", "-o", "out.csv", *flags)
    return [row["time"] for row in geoshard.rows("out.csv")]


@pytest.mark.parametrize("bad", ["20200631080300", "00000000000000"])
def test_one_bad_packed_date_does_not_make_the_others_a_count(geoshard, bad):
    times = [*(f"20200630080{minute}00" for minute in range(3)), bad]
    expected = [f"2020-06-30T08:0{minute}:00Z" for minute in range(3)]
    assert times_read(geoshard, "time", times, "--skip-bad-rows") == expected
    assert bad in geoshard.fails("tracks", "in.csv", "-o", "other.csv")


@pytest.mark.parametrize(
    ("offset", "hour"), [("UTC + 8", "00"), ("UTC - 05:00", "13"), ("UTC\u22125", "13")]
)
def test_spellings_of_an_offset_in_the_heading(geoshard, offset, hour):
    times = ["2020-06-30 08:00:00", "2020-06-30 08:01:00"]
    assert times_read(geoshard, f"Time ({offset})", times)[0] == f"2020-06-30T{hour}:00:00Z"


def test_an_offset_in_the_heading_is_not_cut_short(geoshard):
    geoshard.write("in.csv", "id,Time (UTC+5.5),lon,lat\na,2020-06-30 08:00:00,10,50\n")
    assert "--input-timezone" in geoshard.fails("tracks", "in.csv", "-o", "out.csv")


@pytest.mark.parametrize(
    ("condition", "days"),
    [
        ("day=2020-06-30", ["2020-06-30"]),
        ("day>2020-06-30", ["2020-07-01", "2020-07-02"]),
        ("time=2020-06-30,2020-07-02", ["2020-06-30", "2020-07-02"]),
        ("time!=2020-06-30,2020-07-02", ["2020-07-01"]),
    ],
)
def test_dates_in_a_condition(geoshard, condition, days):
    dates = ("2020-06-30", "2020-07-01", "2020-07-02")
    rows = "".join(f"1,{day}T16:00:00,{day},10,50\n" for day in dates)
    geoshard.write("in.csv", "MMSI,time,day,lon,lat\n" + rows)
    flags = ("--period", "day", "--timezone", "America/New_York", "--levels", 3)
    geoshard.ok("hexbin", "in.csv", "-o", "out.csv", "--where", condition, *flags)
    assert [row["period"] for row in geoshard.rows("out.csv")] == days
