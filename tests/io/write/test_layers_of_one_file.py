"""The tables of a job, and the levels of hexbin, as layers of one GeoPackage."""

import sqlite3
from contextlib import closing

import pytest
from support.geo_samples import ZONES, as_csv, convert, features, tool
from support.pages import drawn_runs
from support.program import RANK_COUNTS, optional_module, require_feature

require_feature("gdal")
pyogrio = optional_module("pyogrio")

TRIPS = {"-o": "trips", "--common": "common", "--flows": "flows", "--carpool": "carpool"}
CLUSTER = {"-o": "segments", "--points": "points", "--matches": "matches"}


@pytest.fixture(autouse=True)
def _fleet(geoshard):
    geoshard.ok("generate", "fleet", "-o", "in.csv", "--vehicles", 60)


def all_to(name, outputs):
    return [word for flag, layer in outputs.items() for word in (flag, name.format(layer))]


def layers(geoshard, name="all.gpkg"):
    path = geoshard.folder / name
    return {
        layer: pyogrio.read_arrow(path, layer=layer)[1].to_pylist()
        for layer, _ in pyogrio.list_layers(path)
    }


def execute(geoshard, sql):
    with closing(sqlite3.connect(geoshard.folder / "all.gpkg")) as database, database:
        return database.execute(sql).fetchall()


def make_project(geoshard):
    convert(geoshard, features(ZONES), "all.gpkg", "-nln", "zones")
    return layers(geoshard)


def assert_sound(geoshard):
    assert execute(geoshard, "PRAGMA foreign_key_check") == []
    indexed = "SELECT 'rtree_' || table_name || '_' || column_name FROM gpkg_geometry_columns"
    trees = "SELECT name FROM sqlite_master WHERE sql LIKE '%USING rtree%'"
    assert sorted(execute(geoshard, indexed)) == sorted(execute(geoshard, trees))
    for (tree,) in execute(geoshard, trees):
        assert execute(geoshard, f"SELECT rtreecheck('{tree}')") == [("ok",)]
    assert "Warning" not in tool("ogrinfo", "-al", "-so", "all.gpkg", cwd=geoshard.folder)
    assert list(geoshard.folder.glob(".geoshard*")) == []


def test_each_layer_is_what_a_file_of_its_own_holds(geoshard):
    job = ["trips", "in.csv", "--carpool-radius", "5km"]
    geoshard.ok(*job, *all_to("{}.gpkg", TRIPS))
    expected = {layer: layers(geoshard, f"{layer}.gpkg")[layer] for layer in TRIPS.values()}
    assert all(expected.values())
    for ranks in RANK_COUNTS:
        geoshard.ok(*job, *all_to("all.gpkg", TRIPS), ranks=ranks)
        assert layers(geoshard) == expected
        assert_sound(geoshard)


def test_the_users_layers_stay_and_a_table_needs_no_geometry(geoshard):
    mine = make_project(geoshard)
    geoshard.write("shapes.csv", as_csv(ZONES) + 'bow,"POLYGON((0 0,1 1,1 0,0 1,0 0))"\n')
    geoshard.ok("join", "shapes.csv", "--count", "-o", "all.gpkg", "--invalid-rows", "./all.gpkg")
    found = layers(geoshard)
    assert found.keys() == {"zones", "counts", "invalid_rows"}
    assert found["zones"] == mine["zones"]
    assert [row["source"] for row in found["counts"]] == [*ZONES, "bow"]
    assert {row["id"] for row in found["invalid_rows"]} == {"bow"}
    assert_sound(geoshard)


def test_a_layer_of_multipolygons_leaves_the_users_layers(geoshard):
    mine = make_project(geoshard)
    geoshard.write("shapes.csv", as_csv(ZONES))
    geoshard.ok("join", "shapes.csv", "--count", "-o", "all.gpkg")
    assert pyogrio.read_info(geoshard.folder / "all.gpkg", "counts")["geometry_type"][:5] == "Multi"
    assert layers(geoshard)["zones"] == mine["zones"]


def test_if_the_last_layer_cannot_go_in_none_does(geoshard):
    make_project(geoshard)
    execute(geoshard, "CREATE VIEW flows AS SELECT 1")
    before = geoshard.bytes("all.gpkg")
    assert "flows" in geoshard.fails("trips", "in.csv", *all_to("all.gpkg", TRIPS), ranks=2)
    assert geoshard.bytes("all.gpkg") == before


def test_each_part_has_all_layers(geoshard):
    geoshard.ok("generate", "crossroads", "-o", "in.csv")
    job = ["cluster", "in.csv", "--eps-sp", "100m", *all_to("all.gpkg", CLUSTER)]
    geoshard.ok(*job)
    geoshard.ok(*job, "--parts", ranks=2)
    first, second = (layers(geoshard, f"all.part-0000{rank}.gpkg") for rank in (0, 1))
    assert first.keys() == set(CLUSTER.values())
    assert {layer: first[layer] + second[layer] for layer in first} == layers(geoshard)


@pytest.mark.parametrize(
    "flags",
    [
        "-o all.fgb --flows all.fgb",
        "-o all.gpkg --flows all.gpkg --format csv",
        "-o all.gpkg --report all.gpkg",
        "-o all.gpkg --flows all.gpkg --zones all.gpkg",
    ],
)
def test_nothing_else_shares_a_name(geoshard, flags):
    assert "given as both" in geoshard.fails("trips", "in.csv", *flags.split(), code=2)


@pytest.mark.parametrize(
    ("job", "outputs"),
    [
        ("trips in.csv --carpool-radius 5km", TRIPS),
        ("trips in.csv --carpool-radius 5km", {"-o": "trips", "--carpool": "carpool"}),
        ("cluster in.csv --eps-sp 500", CLUSTER),
        ("hexbin in.csv", {"-o": "hexagons"}),
    ],
)
def test_the_map_is_that_of_separate_files(geoshard, job, outputs):
    require_feature("maps")
    drawn = []
    for name in ("{}.fgb", "all.gpkg", "{}.shp"):
        geoshard.job(*job.split(), *all_to(name, outputs))
        geoshard.ok("map", "report.json", "-o", "map.html")
        (run,) = drawn_runs(geoshard)
        # A Shapefile shortens the columns' names.
        drawn.append({role: list(table.values()) for role, table in run["tables"].items()})
    assert drawn[0] == drawn[1] == drawn[2] != {}


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_each_level_of_hexbin_is_a_layer(geoshard, ranks):
    stacked = geoshard.job("hexbin", "in.csv", "-o", "out.csv")
    assert "each counts every position" in stacked.report["facts"]["levels"]
    facts = geoshard.job("hexbin", "in.csv", "-o", "all.gpkg", ranks=ranks).report["facts"]
    assert facts["layers"] == "hexagons_4, hexagons_5, hexagons_6" and "levels" not in facts
    found = layers(geoshard)
    assert list(found) == facts["layers"].split(", ")
    for level, rows in zip("456", found.values(), strict=True):
        assert sum(row["count"] for row in rows) == len(geoshard.rows("in.csv"))
        assert [(row["cell"], str(row["count"])) for row in rows] == [
            (row["cell"], row["count"]) for row in geoshard.rows("out.csv") if row["level"] == level
        ]


def test_a_rerun_leaves_no_level_of_an_earlier_one(geoshard):
    make_project(geoshard)

    def rerun(levels):
        result = geoshard.job("hexbin", "in.csv", "-o", "all.gpkg", "--levels", levels)
        assert "levels" not in result.report["facts"]
        assert_sound(geoshard)
        return layers(geoshard).keys() - {"zones"}

    assert rerun("5") == {"hexagons"}
    assert rerun("0..15") == {f"hexagons_{level}" for level in range(16)}
    assert rerun("6,5") == {"hexagons_5", "hexagons_6"}
    rename = "ALTER TABLE hexagons_6 RENAME TO hexagons_9"
    tool("ogrinfo", "all.gpkg", "-sql", rename, cwd=geoshard.folder)
    assert rerun("7") == {"hexagons", "hexagons_9"}


def test_the_next_job_must_choose_a_level(geoshard):
    geoshard.ok("hexbin", "in.csv", "-o", "all.gpkg")
    job = ["join", "all.gpkg", "in.csv", "--count", "--source-id", "cell", "-o", "out.csv"]
    assert "hexagons_4, hexagons_5, hexagons_6" in geoshard.fails(*job)
    geoshard.ok(*job, "--source-layer", "hexagons_5")
    assert [(row["source"], int(row["count"])) for row in geoshard.rows("out.csv")] == [
        (row["cell"], row["count"]) for row in layers(geoshard)["hexagons_5"]
    ]
