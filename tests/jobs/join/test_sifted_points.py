"""Points that are only counted, or far from every source, are not stored. No result changes."""

import random

import numpy as np
import pytest
import shapely
from support.program import RANK_COUNTS

RESULT_COUNTS = ("candidates", "verified_pairs", "pairs", "links", "touches", "contains")
RESULT_COUNTS += ("source_unmatched", "target_unmatched")


def write(geoshard, shapes, points, names="x,y"):
    geoshard.write("areas.tsv", "".join(f"{one.wkb_hex}\n" for one in shapes))
    geoshard.write("points.csv", f"{names}\n" + "".join(f"{x!r},{y!r}\n" for x, y in points))


def join(geoshard, *flags, ranks=1, crs=3857):
    flags = [*flags, "--crs", f"EPSG:{crs}", "--row-ids", "-o", "out.csv"]
    return geoshard.job("join", "areas.tsv", "points.csv", *flags, ranks=ranks)


def counts(geoshard):
    return [int(row["count"]) for row in geoshard.rows("out.csv")]


def star(rng, x, y, radius):
    """With a hole, and its vertices on the lattice."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    reaches = np.array([rng.uniform(0.5, 1) * radius for _ in angles])
    shell = np.round([x + reaches * np.cos(angles), y + reaches * np.sin(angles)]).T
    hole = shapely.box(x - radius // 4, y - radius // 4, x + radius // 4, y + radius // 4)
    return shapely.Polygon(shell, [hole.exterior.coords])


def scene(seed):
    """Areas that overlap, a crowd of small ones, a line, and points on many borders."""
    rng = random.Random(seed)
    shapes = [star(rng, rng.randrange(600), rng.randrange(600), 120) for _ in range(6)]
    shapes.append(shapely.MultiPolygon([star(rng, x, 700, 60) for x in (100, 500)]))
    shapes += [shapely.box(300, 300, 302 + i % 3, 301 + i // 10) for i in range(30)]
    shapes.append(shapely.LineString([(0, 0), (40, 40)]))
    points = [(rng.randrange(-200, 900), rng.randrange(-200, 900)) for _ in range(30_000)]
    points += [(x, y) for x, y in shapely.get_coordinates(shapes).tolist()]
    assert shapely.is_valid(shapes).all()
    return np.array(shapes), points


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_counts_equal_geos_and_the_summary_that_of_stored_points(geoshard, ranks):
    shapes, points = scene(ranks)
    write(geoshard, shapes, points)
    relation, test = {
        1: ("touches", shapely.touches),
        2: ("all", shapely.intersects),
        4: ("contains", shapely.contains),
        7: ("intersects", shapely.intersects),
    }[ranks]
    flags = ["--count"] + ([] if relation == "all" else ["--relation", relation])
    sifted = join(geoshard, *flags, ranks=ranks)
    meets = test(shapes[:, None], shapely.points(points)[None, :])
    assert counts(geoshard) == list(meets.sum(axis=1))
    assert sifted.count("target_unmatched") == (~meets.any(axis=0)).sum()
    assert 0 < sifted.count("target_copies") < len(points) / 10

    stored = join(geoshard, *flags, "--verify", "geos")
    assert stored.count("target_copies") > len(points) / 10
    assert [sifted.count(name) for name in RESULT_COUNTS] == [
        stored.count(name) for name in RESULT_COUNTS
    ]


def test_areas_with_only_counted_points_are_not_unmatched(geoshard):
    shapes = [shapely.box(x, 0, x + 9, 9) for x in (0, 10, 20)]
    write(geoshard, shapes, [(1 + i % 2 * 20, i / 1000) for i in range(3000)])
    assert join(geoshard, "--unmatched", "source", ranks=2).count("target_copies") == 0
    assert [row["source"] for row in geoshard.rows("out.csv")] == ["1"]


@pytest.mark.parametrize("side", [1e-6, 1, 1e7])
@pytest.mark.parametrize("flags", [["--count"], []], ids=["counts", "pairs"])
def test_far_points_at_any_scale(geoshard, side, flags):
    rng = random.Random(1)
    corners = [(rng.uniform(0, side), rng.uniform(0, side)) for _ in range(30)]
    boxes = np.array([shapely.box(x, y, x + side / 40, y + side / 900) for x, y in corners])
    points = [(rng.uniform(-side, 2 * side), rng.uniform(0, side)) for _ in range(3000)]
    points += [corner for box in boxes for corner in box.exterior.coords]
    write(geoshard, boxes, points)
    result = join(geoshard, *flags, ranks=2)
    meets = shapely.intersects(boxes[:, None], shapely.points(points)[None, :])
    assert result.count("pairs") == meets.sum()
    assert result.count("target_unmatched") == (~meets.any(axis=0)).sum()
    assert result.count("target_copies") < len(points) / 2


def test_both_names_of_the_antimeridian_meet_a_shape_that_ends_on_it(geoshard):
    points = [(180, 0.5), (-180, 0.5), (179.5, 0.5), (0, 0.5), (-180, 30)] * 200
    write(geoshard, [shapely.box(179, 0, 180, 1)], points, "lon,lat")
    join(geoshard, "--count", crs=4326)
    assert counts(geoshard) == [600]
