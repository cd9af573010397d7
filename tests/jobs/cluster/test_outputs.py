"""Points, matches, geometry and the layout of the replaced tool."""

import csv
import json
import random
from collections import defaultdict

import pytest
from jobs.cluster.cases import check, known_case, lines_of, reference_functions
from support.program import RANK_COUNTS

KEY = ("obj_id", "traj_id", "sub_id")
REPRESENTATIVE = ("rep_obj", "rep_traj", "rep_sub")


@pytest.fixture
def harbour(shared):
    return known_case(shared, "ny_harbor_tsa2")


def segments_with_points(case):
    """Each row of the expected table, with the input's (t, lon, lat) within its times."""
    tracks = defaultdict(list)
    for obj, traj, t, lon, lat in csv.reader(lines_of(case.path)):
        tracks[obj, traj].append((int(t), float(lon), float(lat)))
    for row in csv.DictReader(case.table.splitlines()):
        track = sorted(tracks[row["obj_id"], row["traj_id"]])
        yield row, [p for p in track if int(row["t_first"]) <= p[0] <= int(row["t_last"])]


def numbers_in(geoshard, name):
    return [tuple(map(float, row.values())) for row in geoshard.rows(name)]


@pytest.mark.parametrize(("ranks", "only"), [(1, []), (4, []), (2, ["--repr-only"])])
def test_points(geoshard, harbour, ranks, only):
    check(geoshard, harbour, "--points", "points.csv", "--memory", "1MiB", *only, ranks=ranks)
    expected = sorted(
        (*(int(row[column]) for column in REPRESENTATIVE + KEY), *point)
        for row, points in segments_with_points(harbour)
        for point in points
        if row["role"] == "R" or not only
    )
    assert list(geoshard.rows("points.csv")[0]) == [*REPRESENTATIVE, *KEY, "t", "lon", "lat"]
    assert numbers_in(geoshard, "points.csv") == expected


def test_of_one_second_the_least_point_stays(geoshard):
    rows = ["1,1,1600000000,7.2,0", "1,1,1600000000,6.9,0.3", "1,1,1600000000,9,-5"]
    geoshard.write("in.csv", "\n".join(rows))
    result = geoshard.job(
        "cluster", "in.csv", "--planar", "--eps-sp=5", "-o", "out.csv", "--points", "p.csv"
    )
    assert [row[-2:] for row in numbers_in(geoshard, "p.csv")] == [(6.9, 0.3)]
    assert result.count("repeated_times") == 2


@pytest.mark.parametrize("ranks", [1, 7])
def test_matches(geoshard, shared, harbour, ranks):
    check(geoshard, harbour, "--matches", "matches.csv", ranks=ranks)
    reference = reference_functions(shared)
    tracks, _, kept = reference.join(reference.arguments([str(harbour.path), *harbour.flags]))
    expected = []
    for (a, b), links in kept.items():
        for match in reference.maximal_matches(links):
            ta, tb = {tracks[a][i].t for i, _, _ in match}, {tracks[b][j].t for _, j, _ in match}
            times = (min(ta), max(ta), min(tb), max(tb))
            duration = min(times[1::2]) - max(times[::2])
            expected.append((*a, *b, *times, duration, len(ta), len(tb), len(match)))
    expected.sort(key=lambda row: (*row[:5], row[6]))
    assert numbers_in(geoshard, "matches.csv") == expected


@pytest.mark.parametrize("flag", ["--matches", "--points"])
def test_an_output_alone_is_the_same_as_beside_the_segments(geoshard, flag):
    geoshard.ok("generate", "crossroads", "-o", "in.csv")
    command = ("cluster", "in.csv", "--eps-sp", "100m", "--min-move", "5m")
    geoshard.ok(*command, "-o", "segments.csv", flag, "beside.csv")
    assert len(geoshard.rows("beside.csv")) > 100
    for ranks in RANK_COUNTS:
        result = geoshard.job(*command, flag, "alone.csv", "--cache", "cache", ranks=ranks)
        assert geoshard.bytes("alone.csv") == geoshard.bytes("beside.csv")
        assert result.report["warnings"] == []
        assert ("clusters" in result.report["counts"]) == (flag == "--points")


def test_geometry_outputs(geoshard, harbour):
    outputs = ["-o", "out.geojson", "--matches", "m.geojson", "--points", "p.geojson"]
    geoshard.ok("cluster", harbour.path, *harbour.flags, *outputs, ranks=2)
    segments, matches, points = (json.loads(geoshard.bytes(f))["features"] for f in outputs[1::2])
    for feature, (row, fixes) in zip(segments, segments_with_points(harbour), strict=True):
        line = [[lon, lat] for _, lon, lat in fixes]
        assert feature["geometry"]["coordinates"] == (line if len(line) > 1 else line * 2)
        cluster = None if row["role"] == "O" else "/".join(row[c] for c in REPRESENTATIVE)
        said = [feature["properties"][name] for name in ("cluster", "role", "sim")]
        assert said == [cluster, row["role"], float(row["sim"])]
    assert len(points) == 6452
    places = {}
    for feature in points:
        said = feature["properties"]
        assert feature["geometry"]["coordinates"] == [said["lon"], said["lat"]]
        places[said["obj_id"], said["t"]] = [said["lon"], said["lat"]]
    assert matches
    for feature in matches:
        said, line = feature["properties"], feature["geometry"]["coordinates"]
        assert len(line) == said["points_a"]
        assert line[-1] == places[said["obj_a"], said["t_last_a"]]


def test_dsc_lines(geoshard, harbour):
    geoshard.ok("cluster", harbour.path, *harbour.flags, "-o", "out.txt", "--format=dsc", ranks=2)
    assert geoshard.bytes("out.txt").decode().splitlines() == [
        ",".join(row[c] for c in REPRESENTATIVE) + "\t" + ",".join(row[c] for c in (*KEY, "sim"))
        for row in csv.DictReader(harbour.table.splitlines())
    ]


@pytest.mark.parametrize("ranks", [1, 4])
def test_text_ids_and_named_columns(geoshard, harbour, ranks):
    """One id is no integer, so all compare by bytes, which these do as the numbers did."""

    def renamed(obj):
        return obj if obj == "-1" else "9 (tug)" if obj == "187" else f"{int(obj):04}"

    lines = [
        f"{lat};{lon};{renamed(obj)};{t}.75;{traj}\n"
        for obj, traj, t, lon, lat in csv.reader(lines_of(harbour.path))
    ]
    random.Random(2).shuffle(lines)
    geoshard.write("in.csv", "latitude;longitude;mmsi;timestamp;voyage\n" + "".join(lines))
    flags = [*harbour.flags, "--trajectory", "voyage"]
    geoshard.ok("cluster", "in.csv", *flags, "-o", "out.csv", ranks=ranks)
    assert geoshard.rows("out.csv") == [
        row | {"obj_id": renamed(row["obj_id"]), "rep_obj": renamed(row["rep_obj"])}
        for row in csv.DictReader(harbour.table.splitlines())
    ]


def test_planar_outputs_keep_their_system_and_it_must_be_in_metres(geoshard):
    rows = (f"{name},{t},{500_000 + 9 * t},5500000\n" for name in "ab" for t in range(40))
    geoshard.write("in.csv", "id,time,x,y\n" + "".join(rows))
    job = ("cluster", "in.csv", "--eps-sp", 100, "--planar", "--crs")
    geoshard.ok(*job, "EPSG:32632", "-o", "out.geojson")
    line = json.loads(geoshard.bytes("out.geojson"))["features"][0]["geometry"]
    assert line["coordinates"][0] == pytest.approx([9, 49.6526], abs=1e-3)
    assert "needs metres" in geoshard.fails(*job, "EPSG:2263", "-o", "feet.csv", code=2)
