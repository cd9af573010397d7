"""Points far from every source are not stored, which changes no result."""

import json
import random

import pytest
import shapely
from support.program import RANK_COUNTS


@pytest.mark.parametrize("ranks", RANK_COUNTS)
@pytest.mark.parametrize("side", [1e-6, 1, 1e7])
def test_counts_equal_brute_force(geoshard, ranks, side):
    rng = random.Random(ranks)
    corners = [(rng.uniform(0, side), rng.uniform(0, side)) for _ in range(30)]
    boxes = [shapely.box(x, y, x + side / 40, y + side / 900) for x, y in corners]
    points = [(rng.uniform(-side, 2 * side), rng.uniform(0, side)) for _ in range(3000)]
    points += [corner for box in boxes for corner in box.exterior.coords]
    geoshard.write("boxes.tsv", "".join(f"{box.wkt}\n" for box in boxes))
    geoshard.write("points.csv", "x,y\n" + "".join(f"{x!r},{y!r}\n" for x, y in points))
    flags = ["--count", "--crs", "EPSG:3857", "--row-ids", "--report", "report.json"]
    geoshard.ok("join", "boxes.tsv", "points.csv", "-o", "out.csv", *flags, ranks=ranks)

    written = shapely.from_wkt([box.wkt for box in boxes])
    meets = shapely.intersects(written[:, None], shapely.points(points)[None, :])
    counts = [int(line.split(b",")[1]) for line in geoshard.bytes("out.csv").splitlines()[1:]]
    assert counts == list(meets.sum(axis=1))
    report = json.loads(geoshard.bytes("report.json"))
    assert report["counts"]["target_unmatched"] == (~meets.any(axis=0)).sum()
    assert report["counts"]["target_copies"] < len(points) / 2


def test_both_names_of_the_antimeridian_meet_a_shape_that_ends_on_it(geoshard):
    geoshard.write("zone.tsv", "POLYGON((179 0,180 0,180 1,179 1,179 0))\n")
    geoshard.write("points.csv", "lon,lat\n180,0.5\n-180,0.5\n0,0.5\n-180,30\n")
    flags = ["--count", "--crs", "EPSG:4326", "--row-ids"]
    geoshard.ok("join", "zone.tsv", "points.csv", "-o", "out.csv", *flags)
    assert geoshard.bytes("out.csv").splitlines()[1].split(b",")[1] == b"2"
