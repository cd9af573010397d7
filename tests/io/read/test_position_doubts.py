"""Places and ids that would be misread if they were taken as they stand."""

import pytest

TIMES = [f"2022-08-01T09:0{i}:00Z" for i in range(6)]


def track(geoshard, header, row, *flags):
    """Each point's id and place, from rows made of a number and a time."""
    geoshard.write("in.csv", "\n".join([header, *map(row, range(6), TIMES), ""]))
    command = ["cluster", "in.csv", "--eps-sp=50", "--points=p.csv", *flags]
    result = geoshard.job(*command)
    return result, [(r["obj_id"], float(r["lon"]), float(r["lat"])) for r in geoshard.rows("p.csv")]


@pytest.mark.parametrize("job", [["trips"], ["hexbin", "--levels=3"], ["cluster", "--eps-sp=9"]])
def test_zero_zero_and_hidden_rows_are_counted_unless_kept(geoshard, job):
    places = ["0,0", "0.000000,-0.000000", "0,0.001", "0.001,0", "0.002,0.001", "0.003,0.001"]
    marks = ["true"] * 4 + ["FALSE", ""]
    rows = map("{},{},{},gull\n".format, marks, TIMES, places)
    header = "visible,timestamp,location-long,location-lat,individual-local-identifier\n"
    geoshard.write("in.csv", header + "".join(rows))
    for flags, counts in (([], [2, 1, 3]), (["--keep-doubtful"], [0, 0, 6])):
        result = geoshard.job(*job, "in.csv", "-o", "out.csv", *flags, ranks=2)
        assert list(map(result.count, ["at_zero_zero", "not_visible", "positions"])) == counts


def test_only_movebank_hides_rows_and_only_degrees_have_no_zero(geoshard):
    result, _ = track(geoshard, "id,t,x,y,visible", lambda i, t: f"a,{t},{i},0,false", "--planar")
    assert result.count("positions") == 6
    header = "tag-local-identifier,timestamp,location-long,location-lat,manually-marked-outlier"
    result, _ = track(geoshard, header, lambda i, t: f"a,{t},5,5,{'true' if i == 2 else ''}")
    assert result.count("not_visible") == 1


@pytest.mark.parametrize(
    ("header", "fields", "place"),
    [
        ("LATITUDE,N/S,LONGITUDE,E/W", "33.9,S,70.6,W", (-70.6, -33.9)),
        ("lat,lon,lat_hemisphere,lon_hemisphere", "33.9,70.6,South,East", (70.6, -33.9)),
        ("lat,a,lon,b", "-33.9,s,70.6,e", (70.6, -33.9)),
        ("Latitude (S),Longitude (deg W)", "33.9,70.6", (-70.6, -33.9)),
        ("Latitude (N/S),Longitude (W negative)", "33.9,70.6", (70.6, 33.9)),
        ("lat,wind,lon,moored", "33.9,S,70.6,N", (70.6, 33.9)),
        ("lat,lon", "33.9,289.41", (-70.59, 33.9)),
        ("lat,lon", "33.9,360", (0, 33.9)),
    ],
)
def test_signs_come_from_hemispheres_and_longitudes_go_to_360(geoshard, header, fields, place):
    _, points = track(geoshard, f"id,time,{header}", lambda _, t: f"a,{t},{fields}")
    assert points == [("a", *place)] * 6


@pytest.mark.parametrize(("fields", "cause"), [("1,X,2,W", "neither N"), ("1,N,-2,E", "minus")])
def test_a_hemisphere_that_cannot_be_is_a_bad_row(geoshard, fields, cause):
    rows = [f"a,{time},1,S,2,W\n" for time in TIMES] + [f"a,{TIMES[0]},{fields}\n"]
    geoshard.write("in.csv", "id,time,lat,NS,lon,EW\n" + "".join(rows))
    message = geoshard.fails("trips", "in.csv", "-o", "out.csv")
    assert "in.csv:8" in message
    assert cause in message


@pytest.mark.parametrize(("start", "used"), [(180.98, 6), (20.37, 5), (20.25, 6)])
def test_181_is_a_longitude_only_among_its_like(geoshard, start, used):
    result, _ = track(geoshard, "id,time,lon,lat", lambda i, t: f"a,{t},{start if i else 181},9")
    assert (result.count("positions"), result.count("no_position")) == (used, 6 - used)


@pytest.mark.parametrize("box", ["200,0,210,9", "-160,0,-150,9", "170,0,205,9"])
def test_a_box_may_count_longitudes_either_way(geoshard, box):
    lons = [204, -156, 20, 220, 169, -140]
    result, _ = track(geoshard, "id,t,lon,lat", lambda i, t: f"{i},{t},{lons[i]},5", "--bbox", box)
    assert result.count("positions") == 2


@pytest.mark.parametrize("ranks", [1, 4])
def test_every_command_spells_ids_alike(geoshard, ranks):
    spellings = ["007", "7", "7.0", '" 7 "', "+7", "7.50", "70", "0", "-0"]
    rows = [
        f"{name},{1_600_000_000 + 60 * step + n},{10 + step / 100},50\n"
        for step in range(3)
        for n, name in enumerate(spellings)
    ]
    geoshard.write("in.csv", "id,t,lon,lat\n" + "".join(rows))
    expected = {"007", "7", "+7", "7.50", "70", "0", "-0"}
    geoshard.ok("trips", "in.csv", "-o", "trips.csv", ranks=ranks)
    geoshard.ok("cluster", "in.csv", "--eps-sp=9", "-o", "cluster.csv", ranks=ranks)
    assert {row["id"] for row in geoshard.rows("trips.csv")} == expected
    assert {row["obj_id"] for row in geoshard.rows("cluster.csv")} == expected
    assert geoshard.job("inspect", "in.csv").count("distinct_ids") == len(expected)


def test_a_row_number_is_not_taken_for_the_object(geoshard):
    def row(i, time):
        return f"{i},{time},5,5,{'ab'[i % 2]}"

    assert {point[0] for point in track(geoshard, "id,time,lon,lat,Animal", row)[1]} == {"a", "b"}
    header = "id,time,lon,lat,wearer"
    assert len(track(geoshard, header, row, "--id=wearer")[1]) == 6
    assert "--id" in geoshard.fails("trips", "in.csv", "-o", "out.csv", ranks=2)
    assert "no id occurs twice" in geoshard.ok("inspect", "in.csv").stderr


@pytest.mark.parametrize(("name", "bad_rows"), [("NULL", 3), ("\\N", 3), ("nan", 3), ("NA", 0)])
def test_rows_without_an_id_do_not_become_one_object(geoshard, name, bad_rows):
    def row(i, time):
        return f"{name if i % 2 else 'a'},{time},5,5"

    assert (
        track(geoshard, "id,time,lon,lat", row, "--skip-bad-rows")[0].count("bad_rows") == bad_rows
    )


@pytest.mark.parametrize(("values", "positions"), [(TIMES, 1), (["buoy", "ship"], 2)])
def test_a_layer_without_times_keeps_its_point_at_zero_zero(geoshard, values, positions):
    geoshard.write("in.csv", f"wkt,seen\nPOINT (0 0),{values[0]}\nPOINT (1 1),{values[1]}\n")
    result = geoshard.job("hexbin", "in.csv", "--levels=0", "-o", "out.csv")
    assert result.count("positions") == positions
