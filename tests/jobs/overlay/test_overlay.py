"""overlay against Shapely, and its sizes on the ground against pyproj."""

import math
import random
from collections import defaultdict

import pytest
from shapely.geometry import GeometryCollection, LineString, MultiPoint, Point, Polygon, box
from shapely.ops import unary_union
from support.program import optional_module, require_feature
from support.shapes import with_short_edges
from support.two_sided import pairs_in, run_everywhere, star, write_layer

SIDES = {"source": "s.csv", "target": "t.csv"}


def numbers(rows, column):
    return [float(row[column]) for row in rows]


def by_source(rows, column):
    return {int(row["source"]): float(row[column]) for row in rows}


def summed(rows, side, column):
    values = defaultdict(list)
    for row in rows:
        values[int(row[side])].append(float(row[column]))
    return {key: math.fsum(own) for key, own in values.items()}


def stars(seed, count, radius, corners=7):
    rng = random.Random(seed)
    return [
        star(rng, rng.uniform(10, 90), rng.uniform(10, 70), radius * rng.uniform(0.1, 1), corners)
        for _ in range(count)
    ]


def tiles(west, south, size, columns, rows):
    return [
        box(west + i * size, south + j * size, west + (i + 1) * size, south + (j + 1) * size)
        for i in range(columns)
        for j in range(rows)
    ]


def test_polygons_are_cut_as_shapely_cuts_them(geoshard):
    sources, targets = stars(1, 150, 5), stars(2, 100, 7) + stars(3, 3, 30, corners=600)
    values = [row % 11 for row in range(len(targets))]
    write_layer(geoshard, "s.csv", sources)
    write_layer(geoshard, "t.csv", targets, value=values)
    jobs = {
        "pieces": {},
        "sizable": {"min-share": 0.2},
        "largest": {"largest": True, "keep": "value"},
        "clip": {"how": "clip"},
        "difference": {"how": "difference"},
        "sums": {"sum": ["value", "area"], "mean": ["value"]},
    }
    found = run_everywhere(geoshard, "overlay", jobs, **SIDES)
    areas = {
        (s, t): own.intersection(partner).area
        for s, own in enumerate(sources)
        for t, partner in enumerate(targets)
        if own.intersects(partner)
    }
    assert pairs_in(found["pieces"]) == list(areas)
    assert numbers(found["pieces"], "area") == pytest.approx(list(areas.values()))
    shares = {(s, t): (a / sources[s].area, a / targets[t].area) for (s, t), a in areas.items()}
    for side, column in enumerate(("source_share", "target_share")):
        assert numbers(found["pieces"], column) == pytest.approx([x[side] for x in shares.values()])
    assert pairs_in(found["sizable"]) == [pair for pair in areas if max(shares[pair]) >= 0.2]

    partners = defaultdict(list)
    for s, t in areas:
        partners[s].append(t)
    largest = [(s, min((-round(areas[s, t], 9), t) for t in ts)[1]) for s, ts in partners.items()]
    assert pairs_in(found["largest"]) == largest
    assert numbers(found["largest"], "target_value") == [values[t] for _, t in largest]

    everything = unary_union(targets)
    for how, cut in (("clip", "intersection"), ("difference", "difference")):
        sizes = {s: getattr(own, cut)(everything).area for s, own in enumerate(sources)}
        assert by_source(found[how], "area") == pytest.approx({s: a for s, a in sizes.items() if a})

    for s, row in enumerate(found["sums"]):
        area = sum(areas[s, t] for t in partners[s])
        assert float(row["sum_area"]) == pytest.approx(area)
        total = sum(values[t] * shares[s, t][1] for t in partners[s])
        assert float(row["sum_value"]) == pytest.approx(total)
        weighted = sum(values[t] * areas[s, t] for t in partners[s])
        assert float(row["mean_value"] or 0) == pytest.approx(weighted / (area or 1))


def test_each_pair_gives_the_lower_dimension_and_slivers_are_counted(geoshard):
    sources = [
        box(0, 0, 4, 4),
        LineString([(1, 1), (9, 1)]),
        MultiPoint([(3, 3), (4, 4), (9, 9)]),
        box(6, 0, 8, 4),
        GeometryCollection([box(2, 0, 4, 2), box(3, 0, 5, 2), Point(0, 0)]),
    ]
    write_layer(geoshard, "s.csv", sources)
    write_layer(geoshard, "t.csv", [box(2, 0, 6, 4), LineString([(3, -1), (3, 2)])])
    result = geoshard.job("overlay", "s.csv", "t.csv", "-o", "out.csv", "--keep-unmatched")
    assert geoshard.bytes("out.csv").decode().splitlines() == [
        "source,target,area,length,points,source_share,target_share",
        "0,0,8,,,0.5,0.5",
        f"0,1,,2,,,{2 / 3}",
        "1,0,,4,,0.5,",
        f"2,0,,,2,{2 / 3},",
        "3,,,,,,",
        "4,0,6,,,1,0.375",
        f"4,1,,2,,,{2 / 3}",
    ]
    assert result.count("slivers_dropped") == 2
    assert result.count("source_collections_reduced") == 1
    geoshard.ok("overlay", "s.csv", "t.csv", "-o", "out.csv", "--how", "difference")
    rest = by_source(geoshard.rows("out.csv"), "source_share")
    assert rest == pytest.approx({0: 0.5, 1: 0.5, 2: 1 / 3, 3: 1})


def test_targets_that_share_an_edge_leave_no_gap(geoshard):
    rng = random.Random(8)
    border = [(10.1, 0.3), (60.7, 70.9)]
    coast = [(rng.uniform(0, 5), 70 - i / 10) for i in range(700)]
    write_layer(geoshard, "t.csv", [Polygon(border + coast), Polygon([*border, (80, 0)])])
    line = LineString(border)
    centres = [line.interpolate(rng.uniform(0.1, 0.9), normalized=True) for _ in range(40)]
    write_layer(geoshard, "s.csv", [star(rng, at.x, at.y, 0.5) for at in centres])
    geoshard.ok("overlay", "s.csv", "t.csv", "-o", "out.csv", "--how", "difference")
    assert geoshard.rows("out.csv") == []


def test_sizes_on_the_ground_are_right_and_add_up(geoshard):
    geod = optional_module("pyproj").Geod(ellps="WGS84")
    rng = random.Random(5)
    shapes = [star(rng, 30, 40, radius) for radius in (0.002, 0.3, 40)] + [box(-20, 70, 100, 90)]
    lines = [LineString([(-80, -60), (70, 85)]), LineString([(-30, 49), (45, 49)])]
    write_layer(geoshard, "s.csv", shapes + lines)
    write_layer(geoshard, "world.csv", tiles(-180, -90, 30, 12, 6))
    geoshard.write("seam.csv", 'geometry\n"POLYGON((170 0,-170 5,-175 20,170 0))"\n')
    jobs = {
        "pieces": {"target": "world.csv"},
        "clip": {"target": "world.csv", "how": "clip"},
        "seam": {"source": "seam.csv", "target": "world.csv"},
    }
    found = run_everywhere(geoshard, "overlay", jobs, source="s.csv", crs="EPSG:4326")
    shares = summed(found["pieces"], "source", "source_share")
    assert shares == pytest.approx(dict.fromkeys(range(6), 1), rel=1e-9)
    assert summed(found["seam"], "source", "source_share") == pytest.approx({0: 1}, rel=1e-9)
    assert len(found["seam"]) == 2
    for row, shape in zip(found["clip"], shapes + lines, strict=True):
        fine = with_short_edges(shape, shape.length / 20_000)
        if shape.area:
            expected = abs(geod.geometry_area_perimeter(fine)[0])
            assert float(row["area_m2"]) == pytest.approx(expected, rel=1e-6)
        else:
            assert float(row["length_m"]) == pytest.approx(geod.geometry_length(fine), rel=1e-8)


def test_totals_are_conserved_and_the_rest_is_told(geoshard):
    targets = stars(6, 60, 6)
    write_layer(geoshard, "s.csv", tiles(0, 0, 8, 13, 10))
    write_layer(geoshard, "t.csv", [*targets, box(100, 0, 108, 1)], people=[100] * 60 + [50])
    words = ("overlay", "s.csv", "t.csv", "-o", "out.csv", "--sum", "people", "--crs", "4326")
    result = geoshard.job(*words, ranks=2)
    total = math.fsum(numbers(geoshard.rows("out.csv"), "sum_people"))
    assert total == pytest.approx(6025, rel=1e-9)
    assert result.report["facts"]["unplaced_people"] == "25 of 6050"


@pytest.mark.parametrize("crs", [3857, 32632])
def test_a_shape_within_another_stays_as_it_is_in_its_own_system(geoshard, crs):
    require_feature("parquet")
    geopandas = optional_module("geopandas")
    rng = random.Random(7)
    x, y = 500_000, 6_000_000
    small, large = star(rng, x, y, 900), star(rng, x, y, 9000)
    half = box(x, y - 1e4, x + 1e4, y + 1e4)
    write_layer(geoshard, "s.csv", [small, large, half])
    geoshard.ok("overlay", "s.csv", "-o", "out.parquet", "--crs", crs)
    table = geopandas.read_parquet(geoshard.folder / "out.parquet")
    assert table.crs.to_epsg() == crs
    parts = dict(zip(zip(table.source, table.target, strict=True), table.geometry, strict=True))
    assert list(parts) == [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]
    assert parts[0, 1].equals_exact(small, 0) and parts[1, 0].equals_exact(small, 0)
    assert parts[1, 2].hausdorff_distance(large.intersection(half)) < 0.05
    stretch = small.area / table["area_m2"][0]
    assert stretch == pytest.approx(2.17 if crs == 3857 else 1, rel=0.01)


def test_real_lakes_are_shared_among_real_states(geoshard, shared):
    geopandas = optional_module("geopandas")
    names = ("lakes", "admin_1_states_provinces")
    paths = [shared / f"data/join/naturalearth/ne_50m_{name}.geojson.gz" for name in names]
    common = {"source": str(paths[0]), "target": str(paths[1]), "row-ids": True, "invalid": "skip"}
    jobs = {how: {"how": how} for how in ("clip", "difference")} | {"plane": {"measure": "plane"}}
    found = run_everywhere(geoshard, "overlay", jobs, **common)
    lakes, states = (geopandas.read_file(f"/vsigzip/{path}").geometry for path in paths)
    areas = {
        (s, t): lake.intersection(states[t]).area
        for s, lake in lakes[lakes.is_valid].items()
        for t in sorted(states.sindex.query(lake, predicate="intersects"))
        if states[t].is_valid
    }
    expected = {pair: area for pair, area in areas.items() if area > 0}
    assert pairs_in(found["plane"]) == list(expected)
    assert numbers(found["plane"], "area") == pytest.approx(list(expected.values()))
    shares = summed(found["clip"] + found["difference"], "source", "source_share")
    assert shares == pytest.approx(dict.fromkeys(lakes.index[lakes.is_valid], 1), rel=1e-9)


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ("--min-share 2", 2, "between 0 and 1"),
        ("--how clip --largest", 2, "--largest applies only to --how pieces"),
        ("--how difference --count", 2, "applies only to --how pieces"),
        ("--how clip --target-keep value", 2, "no target rows"),
        ("--sum value", 1, "lower dimension"),
    ],
)
def test_bad_input_is_refused_by_name(geoshard, flags, code, said):
    write_layer(geoshard, "s.csv", [Point(1, 1)])
    write_layer(geoshard, "t.csv", [box(0, 0, 2, 2)], value=[4])
    words = ("overlay", "s.csv", "t.csv", "-o", "out.csv", *flags.split())
    assert said in geoshard.fails(*words, code=code)


@pytest.mark.parametrize("how", ["pieces", "clip"])
def test_a_pair_that_geos_cannot_cut_is_named(geoshard, how):
    """Products of these coordinates are beyond a double."""
    geoshard.write("s.tsv", "id\twkt\na\tPOLYGON((0 0,3e160 1e160,1e160 3e160,0 0))\n")
    far = "POLYGON((-1 -1,-2 -1,-1 -2,-1 -1))"
    geoshard.write("t.tsv", f"wkt\n{far}\nPOLYGON((2e160 0,2.5e160 3e160,0 2e160,2e160 0))\n")
    said = geoshard.fails("overlay", "s.tsv", "t.tsv", "-o", "out.csv", "--how", how, code=1)
    assert "source row 0 (id 'a')" in said
    assert "target row 1" in said


def overlaid(geoshard, source, targets, *flags):
    geoshard.write("s.csv", f'id,v,wkt\ns,100,"{source}"\n')
    geoshard.write("t.csv", "id,wkt\n" + "".join(f'{i},"{t}"\n' for i, t in enumerate(targets)))
    result = geoshard.job("overlay", "s.csv", "t.csv", "-o", "out.csv", *flags)
    return geoshard.rows("out.csv"), result


@pytest.mark.parametrize(
    "shape", ["LINESTRING(5 6,15 6,5 6)", "LINESTRING(5 6,15 6,7 6)", "MULTIPOINT(5 6,5 6,15 6)"]
)
def test_the_shares_of_a_shape_that_repeats_itself_add_up(geoshard, shape):
    rows, _ = overlaid(geoshard, shape, [box(0, 0, 10, 10), box(10, 0, 20, 10)])
    assert [float(row["source_share"]) for row in rows] == [0.5, 0.5]


@pytest.mark.parametrize("how", ["pieces", "clip"])
def test_a_stretch_counts_once_whether_the_line_is_cut_or_not(geoshard, how):
    for east, length in ((20, 10), (14, 9)):
        line = "LINESTRING(5 6,15 6,5 6)"
        rows, _ = overlaid(geoshard, line, [box(0, 0, east, 10)], "--how", how)
        assert float(rows[0]["length"]) == length


def test_a_clip_counts_what_it_drops_of_a_lower_dimension(geoshard):
    rows, result = overlaid(geoshard, box(0, 0, 9, 9), [box(1, 1, 2, 2), Point(5, 5)], "--how=clip")
    assert (len(rows), result.count("slivers_dropped")) == (1, 1)


def test_a_point_on_the_antimeridian_clips_and_is_taken_away(geoshard):
    on_globe = ("--crs", "EPSG:4326", "--how")
    rows, _ = overlaid(geoshard, box(170, 0, 180, 9), [Point(180, 5)], *on_globe, "clip")
    assert len(rows) == 1
    both = "MULTIPOINT(180 5,170 5)"
    rows, _ = overlaid(geoshard, both, [Point(180, 5)], *on_globe, "difference")
    assert float(rows[0]["source_share"]) == 0.5
