"""The flags that choose what the join writes, and what it says about doubtful input."""

import json
import re
from collections import Counter

import pytest
from jobs.join.reference import PATTERNS, Scene, as_csv, large_scene, random_shapes, small_scene
from shapely.geometry import Point, box
from shapely.validation import make_valid
from shapely.wkt import loads as load_wkt
from support.program import optional_module, require_feature

GEOSPARQL = "http://www.opengis.net/ont/geosparql#"
SQUARE = "POLYGON((0 0,4 0,4 4,0 4,0 0))"
BOW_TIE = "POLYGON((0 0,4 4,4 0,0 4,0 0))"


def write_rows(geoshard, name, *rows):
    geoshard.write(name, "id\twkt\n" + "".join(f"{key}\t{wkt}\n" for key, wkt in rows))
    return name


@pytest.mark.parametrize("names", [*PATTERNS, "touches,equals"])
def test_relation_filters_pairs_and_counts(geoshard, names):
    scene = small_scene()
    command = *scene.command(geoshard), "--relation", names, "-o", "o.csv"
    expected = [pair for pair in scene.pairs if set(pair.relations) & set(names.split(","))]
    assert expected
    geoshard.job(*command)
    assert geoshard.bytes("o.csv") == as_csv(expected)
    geoshard.job(*command, "--count")
    counts = Counter(pair.source for pair in expected)
    assert [int(row["count"]) for row in geoshard.rows("o.csv")] == [counts[i] for i in range(150)]


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [
        (1, ["--memory", "1MiB"]),
        (2, ["--memory", "1MiB", "--partitions", 2]),
        (4, ["--partitioner", "broadcast"]),
        (7, []),
    ],
)
def test_count_and_unmatched(geoshard, ranks, flags):
    scene = large_scene()
    command = *scene.command(geoshard), "-o", "o.csv", "--keep", "name", *flags
    counts = Counter(pair.source for pair in scene.pairs)
    geoshard.job(*command, "--count", ranks=ranks)
    assert geoshard.rows("o.csv") == [
        {"source": f"s{i}", "count": str(counts[i]), "source_name": f"n{i % 7}"}
        for i in range(5000)
    ]
    side, rows = ("source", 5000) if ranks == 2 else ("target", 7000)
    matched = {getattr(pair, side) for pair in scene.pairs}
    geoshard.job(*command, "--unmatched", side, ranks=ranks)
    assert geoshard.rows("o.csv") == [
        {side: f"{side[0]}{i}", f"{side}_name": f"n{i % 7}"}
        for i in range(rows)
        if i not in matched
    ]


def test_keep_takes_a_column_from_each_side_that_has_it(geoshard):
    geoshard.write("a.csv", f'id,name,zip,wkt\n007,"Ørsted, Ø",0150,"{SQUARE}"\n')
    geoshard.write("b.csv", "name,note,wkt\n東京,=1+1,POINT(1 1)\n")
    command = "join", "a.csv", "b.csv", "-o", "o.csv"
    geoshard.job(*command, "--keep", "NAME,zip,target.note", ranks=2)
    assert geoshard.bytes("o.csv").decode().splitlines() == [
        "source,target,matrix,relations,source_name,source_zip,target_name,target_note",
        '007,0,0F2FF1FF2,contains covers intersects,"Ørsted, Ø",0150,東京,\'=1+1',
    ]
    geoshard.job("join", "a.csv", "-o", "o.csv", "--source-keep", "zip", "--target-keep", "name")
    assert list(geoshard.rows("o.csv")[0].values())[4:] == ["0150", "Ørsted, Ø"]
    assert "name, note, wkt" in geoshard.fails(*command, "--keep", "nme", code=2)


def test_a_flag_for_one_side_beats_the_one_for_both(geoshard):
    scene = small_scene()
    flags = (
        "--id",
        "name",
        "--target-id",
        "id",
        "--where",
        "name=n1,n2",
        "--target-where",
        "name=n2",
    )
    geoshard.job(*scene.command(geoshard)[:2], "-o", "o.csv", *flags)
    pairs = Scene(scene.sources, scene.sources).pairs
    assert [(row["source"], row["target"]) for row in geoshard.rows("o.csv")] == [
        (f"n{p.source % 7}", f"s{p.target}")
        for p in pairs
        if p.source % 7 in (1, 2) and p.target % 7 == 2
    ]


def test_invalid_rows_are_named(geoshard):
    shapes = [(f"r{i}", BOW_TIE if i in (17, 43) else f"POINT({i} 9)") for i in range(50)]
    command = "join", write_rows(geoshard, "a.tsv", *shapes), "b.tsv", "-o", "o.csv"
    write_rows(geoshard, "b.tsv", ("p", "POINT(1 2)"), ("q", "POINT(3 9)"))
    said = geoshard.fails(*command, "--invalid", "fail", ranks=4)
    assert re.search(r"source row 17 \(id .r17.\) is invalid: Self-intersection", said)

    result = geoshard.job(*command, "--invalid", "skip", "--invalid-rows", "bad.csv", ranks=4)
    assert [row["source"] for row in geoshard.rows("o.csv")] == ["r3"]
    assert [(row["row"], row["id"]) for row in geoshard.rows("bad.csv")] == [
        ("17", "r17"),
        ("43", "r43"),
    ]
    assert result.count("source_invalid_skipped") == 2
    assert re.search("row 17.*row 43", result.report["warnings"][0])

    result = geoshard.job(*command, "--invalid", "repair")
    matrix = make_valid(load_wkt(BOW_TIE)).relate(Point(1, 2))
    assert [(row["source"], row["matrix"]) for row in geoshard.rows("o.csv")[1:]] == [
        ("r17", matrix),
        ("r43", matrix),
    ]
    assert result.count("source_invalid_repaired") == 2


@pytest.mark.parametrize(
    ("ranks", "flags"), [(1, []), (2, ["--invalid", "keep"]), (4, ["--invalid", "repair"]), (7, [])]
)
def test_an_invalid_shape_is_its_shells_less_its_holes(geoshard, ranks, flags):
    def ring(*bounds):
        return box(*bounds).exterior.wkt.removeprefix("LINEARRING ")

    square = box(0, 0, 4, 4)
    shapes = {
        f"MULTIPOLYGON(({ring(0, 0, 4, 4)}),({ring(3, 1, 7, 6)}))": square | box(3, 1, 7, 6),
        f"MULTIPOLYGON(({ring(0, 0, 4, 4)}),({ring(4, 0, 8, 4)}))": box(0, 0, 8, 4),
        f"MULTIPOLYGON(({ring(0, 0, 4, 4)}),({ring(1, 1, 2, 2)}))": square,
        f"POLYGON({ring(0, 0, 4, 4)},{ring(2, 1, 6, 3)})": square - box(2, 1, 6, 3),
        f"POLYGON({ring(0, 0, 4, 4)},{ring(5, 5, 7, 7)})": square | box(5, 5, 7, 7),
        "POLYGON((0 0,4 0,4 4,9 4,4 4,0 4,0 0))": square,
        "POLYGON((1 1,5 1,3 1,1 1))": load_wkt("LINESTRING(1 1,5 1,1 1)"),
        "LINESTRING(3 3,3 3)": Point(3, 3),
        f"POLYGON({ring(0, 0, 4, 4)},{ring(0, 0, 4, 4)})": load_wkt("POLYGON EMPTY"),
    }
    targets = random_shapes(8, 200, 9)
    write_rows(geoshard, "a.tsv", *enumerate(shapes))
    write_rows(geoshard, "b.tsv", *enumerate(target.wkt for target in targets))
    result = geoshard.job("join", "a.tsv", "b.tsv", "-o", "o.csv", *flags, ranks=ranks)
    assert [(int(r["source"]), int(r["target"]), r["matrix"]) for r in geoshard.rows("o.csv")] == [
        (s, t, meant.relate(target))
        for s, meant in enumerate(shapes.values())
        for t, target in enumerate(targets)
        if meant.intersects(target)
    ]
    assert result.count("source_invalid_repaired") == len(shapes)
    assert result.count("source_invalid_emptied") == 1
    assert result.count("target_invalid_repaired") == 0


def test_n_triples_have_only_geosparql_predicates(geoshard):
    scene = small_scene()
    geoshard.job(*scene.command(geoshard), "-o", "o.nt", "--base-iri", "http://e.org/", ranks=2)
    assert geoshard.bytes("o.nt").decode().splitlines() == [
        f"<http://e.org/source/s{p.source}> <{GEOSPARQL}sf{name.title()}> "
        f"<http://e.org/target/t{p.target}> ."
        for p in scene.pairs
        for name in p.relations
        if not name.startswith("cover")
    ]


def test_an_id_cannot_break_out_of_a_triple(geoshard):
    write_rows(geoshard, "a.tsv", ("http://e.org/a b>{é}", SQUARE))
    write_rows(geoshard, "b.tsv", ("x> . <é%/", "POINT(1 1)"))
    command = "join", "a.tsv", "b.tsv", "-o", "o.nt", "--relation", "contains"
    geoshard.job(*command)
    assert geoshard.bytes("o.nt").decode() == (
        f"<http://e.org/a%20b%3E%7Bé%7D> <{GEOSPARQL}sfContains> "
        "<urn:geoshard:target/x%3E%20.%20%3C%C3%A9%25%2F> .\n"
    )
    geoshard.job(*command, "--format", "jedai")
    assert geoshard.bytes("o.nt").decode() == (
        f"<http://e.org/a b%3E{{é}}> <{GEOSPARQL}sfContains> <x%3E . %3Cé%/> .\n"
    )


@pytest.mark.parametrize("ranks", [1, 4])
def test_jedai_numbers_accepted_sources_from_0_and_all_targets_from_1(geoshard, ranks):
    rejected = [("a", "POINT(9 9)"), ("b", "POINT(1"), ("c", "GEOMETRYCOLLECTION(POINT(1 1))")]
    write_rows(geoshard, "a.tsv", *rejected, ("d", SQUARE))
    write_rows(geoshard, "b.tsv", *rejected[1:], ("d", SQUARE))
    flags = "--format", "jedai", "--row-ids", "--skip-bad-rows"
    result = geoshard.job("join", "a.tsv", "b.tsv", "-o", "o.nt", *flags, ranks=ranks)
    names = ["sfContains", "sfCoverdBy", "sfCovers", "sfEquals", "sfIntersects", "sfWithin"]
    assert geoshard.bytes("o.nt").decode() == "".join(
        f"<1> <{GEOSPARQL}{n}> <3> .\n" for n in names
    )
    assert result.count("source_collections_skipped") == 1


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "parquet"])
def test_geometry_outputs(geoshard, extension):
    geopandas = optional_module("geopandas")
    if extension == "parquet":
        require_feature("parquet")
    read = geopandas.read_parquet if extension == "parquet" else geopandas.read_file
    write_rows(geoshard, "a.tsv", ("007", SQUARE), ("far", "POINT(50 50)"))
    geoshard.write("b.tsv", "wkt\nPOINT(1 2)\n")
    crs = "EPSG:4326" if extension == "geojson" else "EPSG:25832"
    command = "join", "a.tsv", "b.tsv", "--crs", crs, "-o", f"o.{extension}"
    for flags, column, value, wkt in [
        ((), "target", 0, "POINT(1 2)"),
        (("--output-geometry", "source"), "source", "007", SQUARE),
        (("--unmatched", "source"), "source", "far", "POINT(50 50)"),
    ]:
        geoshard.job(*command, *flags)
        table = read(geoshard.folder / f"o.{extension}")
        (geoshard.folder / f"o.{extension}").unlink()  # A GeoPackage would keep the layer.
        assert table[column].tolist() == [value]
        assert table.geometry[0].equals(load_wkt(wkt))
        assert table.crs.equals(crs, ignore_axis_order=True)


def test_taxi_zones_in_feet_meet_points_in_degrees(geoshard, shared):
    geopandas = optional_module("geopandas")
    path = next((shared / "data/taxi/taxi_zones").glob("*.shp"))
    points = [(-74.05 + i % 30 / 100, 40.6 + i // 30 / 100) for i in range(900)]
    geoshard.write("p.csv", "lon,lat\n" + "".join(f"{x},{y}\n" for x, y in points))
    result = geoshard.job("join", path, "p.csv", "-o", "o.csv", "--row-ids", ranks=2)
    zones = geopandas.read_file(path)
    places = geopandas.GeoSeries([Point(at) for at in points], crs=4326).to_crs(zones.crs)
    expected = [
        (row, place)
        for row, zone in enumerate(zones.geometry)
        for place in places.index[places.intersects(zone)]
    ]
    assert len(expected) > 400
    assert [(int(row["source"]), int(row["target"])) for row in geoshard.rows("o.csv")] == expected
    assert "4326" in result.report["facts"]["source_reprojected_to"]
    assert result.report["warnings"] == []


@pytest.mark.parametrize(
    ("source", "target", "flags", "advice"),
    [
        ("POINT(-74 40.7)", "POINT(40.7 -74)", [], "x and y swapped"),
        ("POINT(139.7 35.7)", "POINT(35.7 139.7)", [], "exchange --target-lon and --target-lat"),
        ("POINT(1 1)", "POINT(9 9)", [], "do not overlap"),
        (SQUARE, "POINT(1 1)", ["--relation", "within"], "from source to target"),
        (SQUARE, "POINT EMPTY", [], "the target has no geometry"),
    ],
)
def test_an_empty_answer_comes_with_advice(geoshard, source, target, flags, advice):
    write_rows(geoshard, "a.tsv", ("a", source))
    write_rows(geoshard, "b.tsv", ("b", target))
    result = geoshard.job("join", "a.tsv", "b.tsv", "-o", "o.csv", *flags)
    assert geoshard.bytes("o.csv") == as_csv([])
    assert advice in json.dumps(result.report["warnings"])


def test_an_empty_file_and_more_ranks_than_rows(geoshard):
    write_rows(geoshard, "a.tsv", ("a", SQUARE))
    geoshard.write("b.tsv", "")
    geoshard.job(
        "join", "a.tsv", "b.tsv", "-o", "o.csv", "--count", "--partitioner", "str", ranks=7
    )
    assert geoshard.rows("o.csv") == [{"source": "a", "count": "0"}]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--relation disjoint", "--unmatched"),
        ("--preset sedona --algorithm rtree", "--preset"),
        ("--partitioner broadcast --partitions 4", "--partitions"),
        ("--tile-size 1", "--tile-size"),
        ("--weight cf", "--budget"),
        ("--count --unmatched source", "exclude"),
        ("--count --target-keep id", "no target rows"),
        ("--format nt --keep id", "triples"),
        ("--format nt --relation covers", "GeoSPARQL"),
        ("--output-geometry source", "holds no geometry"),
        ("--invalid fail --invalid-rows bad.csv", "--invalid skip"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(geoshard, flags, said):
    write_rows(geoshard, "a.tsv", ("a", SQUARE))
    assert said in geoshard.fails("join", "a.tsv", "-o", "o.csv", *flags.split(), code=2)


@pytest.mark.parametrize(("side", "pairs"), [("source", ["aa", "ab"]), ("target", ["aa", "ba"])])
def test_a_flag_for_one_side_of_a_self_join_leaves_the_other_alone(geoshard, side, pairs):
    squares = write_rows(geoshard, "squares.tsv", ("a", SQUARE), ("b", SQUARE))
    geoshard.ok("join", squares, "-o", "o.csv", f"--{side}-where", "id=a")
    assert [row["source"] + row["target"] for row in geoshard.rows("o.csv")] == pairs


def count_in_square(geoshard, points, *flags):
    geoshard.write("zone.csv", f'id,wkt\nz,"{box(9, 49, 13, 53)}"\n')
    geoshard.write("points.csv", points)
    geoshard.ok("join", "zone.csv", "points.csv", "--count", "-o", "out.csv", *flags)
    return int(geoshard.rows("out.csv")[0]["count"])


def test_a_sides_coordinates_replace_the_common_geometry(geoshard):
    flags = ("--geometry", "wkt", "--target-lon", "a", "--target-lat", "b")
    assert count_in_square(geoshard, "id,a,b\np,10,50\n", *flags) == 1


def test_which_fixes_are_repeats(geoshard):
    rows = (
        f"{name},2024-01-01T08:00Z,{10 + i / 2},50\n" for i, name in enumerate(["NULL", "b"] * 2)
    )
    points = "id,time,lon,lat\n" + "".join(rows)
    assert count_in_square(geoshard, points, "--target-dedupe") == 3
    assert count_in_square(geoshard, points, "--target-dedupe", "--target-id", "@file") == 1
