"""Writing into a GeoPackage replaces one layer, and leaves all else as it was."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.geo_samples import ZONES, convert, features, tool
from support.program import optional_module

LOCAL = "+proj=tmerc +lon_0={} +ellps=GRS80 +units=m"


def write_pairs(geoshard, rows, *flags, ranks=1):
    geoshard.write("in.csv", "id,x,y\n" + "".join(f"p{i},{i},{i}\n" for i in range(rows)))
    return geoshard.call("join", "in.csv", "-o", "project.gpkg", *flags, ranks=ranks)


def select(geoshard, sql):
    with closing(sqlite3.connect(geoshard.folder / "project.gpkg")) as database:
        return database.execute(sql).fetchall()


def make_project(geoshard, *options):
    convert(geoshard, features(ZONES), "project.gpkg", "-nln", "zones", *options)
    with closing(sqlite3.connect(geoshard.folder / "project.gpkg")) as database:
        database.executescript("CREATE TABLE notes(note TEXT); INSERT INTO notes VALUES ('mine')")
    return select(geoshard, "SELECT * FROM zones")


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:25832", "EPSG:4979", LOCAL.format(7)])
def test_the_other_layers_stay(geoshard, crs):
    geopandas, pyproj = optional_module("geopandas"), optional_module("pyproj")
    zones = make_project(geoshard, "-a_srs", LOCAL.format(9))
    for rows, ranks in [(50, 1), (20, 2)]:
        assert write_pairs(geoshard, rows, "--crs", crs, ranks=ranks).code == 0
        path = geoshard.folder / "project.gpkg"
        pairs = geopandas.read_file(path, layer="pairs")
        assert list(pairs["source"]) == [f"p{i}" for i in range(rows)]
        assert pairs.crs.equals(pyproj.CRS(crs), ignore_axis_order=True)
        assert len(geopandas.read_file(path, layer="pairs", bbox=(2.5, 2.5, 6.5, 6.5))) == 4
        assert geopandas.read_file(path, layer="zones").crs.equals(pyproj.CRS(LOCAL.format(9)))
    assert select(geoshard, "SELECT * FROM zones") == zones
    assert select(geoshard, "SELECT * FROM notes") == [("mine",)]
    assert select(geoshard, "SELECT rtreecheck('rtree_pairs_geometry')") == [("ok",)]
    assert select(geoshard, "PRAGMA foreign_key_check") == []
    ((srs_id,),) = select(geoshard, "SELECT srs_id FROM gpkg_contents WHERE table_name = 'pairs'")
    stated = {blob[4:8] for (blob,) in select(geoshard, "SELECT geometry FROM pairs")}
    assert stated == {srs_id.to_bytes(4, sys.byteorder)}
    assert "Warning" not in tool("ogrinfo", "-al", "-so", "project.gpkg", cwd=geoshard.folder)


def test_the_index_follows_later_edits(geoshard):
    make_project(geoshard)
    assert write_pairs(geoshard, 9).code == 0
    sql = "DELETE FROM pairs WHERE fid < 5"
    tool("ogrinfo", "project.gpkg", "-sql", sql, cwd=geoshard.folder)
    assert select(geoshard, "SELECT count(*) FROM rtree_pairs_geometry") == [(5,)]


def test_a_failed_job_changes_nothing(geoshard):
    make_project(geoshard)
    before = geoshard.bytes("project.gpkg")
    assert write_pairs(geoshard, 9, "--keep", "absent").code != 0
    assert geoshard.bytes("project.gpkg") == before


def test_a_program_that_has_the_file_open_keeps_its_edits_and_sees_the_layer(geoshard):
    make_project(geoshard)
    with closing(sqlite3.connect(geoshard.folder / "project.gpkg")) as database:
        database.executescript("PRAGMA journal_mode = wal; INSERT INTO notes VALUES ('new')")
        assert write_pairs(geoshard, 9).code == 0
        assert database.execute("SELECT count(*) FROM pairs").fetchall() == [(9,)]
    assert select(geoshard, "SELECT * FROM notes") == [("mine",), ("new",)]


@pytest.mark.parametrize("file_is_gone", [False, True])
def test_a_log_that_a_crash_left(geoshard, file_is_gone):
    make_project(geoshard)
    crash = """import os, sqlite3
database = sqlite3.connect('project.gpkg')
database.executescript("PRAGMA journal_mode = wal; DELETE FROM notes; CREATE TABLE later(x)")
os._exit(0)"""
    subprocess.run([sys.executable, "-c", crash], cwd=geoshard.folder, check=True)
    if file_is_gone:
        (geoshard.folder / "project.gpkg").unlink()
    assert write_pairs(geoshard, 9).code == 0
    assert select(geoshard, "PRAGMA integrity_check") == [("ok",)]
    assert select(geoshard, "SELECT count(*) FROM pairs") == [(9,)]
    later = select(geoshard, "SELECT 1 FROM sqlite_master WHERE name = 'later'")
    assert bool(later) != file_is_gone


def test_another_kind_of_database_is_left_alone(geoshard):
    with closing(sqlite3.connect(geoshard.folder / "project.gpkg")) as database:
        database.execute("CREATE TABLE notes(text)")
    result = write_pairs(geoshard, 9)
    assert result.code == 1 and "no GeoPackage" in result.stderr
    assert select(geoshard, "SELECT name FROM sqlite_master") == [("notes",)]


def test_text_in_an_indexed_column_of_numbers_is_kept_on_any_ranks(geoshard):
    frames, shapely = optional_module("geopandas"), optional_module("shapely")
    rows = 4000
    shapes = shapely.points([(i / 1000, 1) for i in range(rows)])
    frames.GeoDataFrame({"v": range(rows)}, geometry=shapes, crs=4326).to_file(
        geoshard.folder / "in.gpkg", layer="t", SPATIAL_INDEX="NO"
    )
    with closing(sqlite3.connect(geoshard.folder / "in.gpkg")) as database:
        database.executescript("UPDATE t SET v = 'n/a' WHERE fid = 3; CREATE INDEX by_v ON t(v)")
    geoshard.write("zone.csv", 'id,wkt\nz,"POLYGON((-1 0,9 0,9 2,-1 2,-1 0))"\n')
    for ranks in (1, 2, 4, 7):
        flags = ("--source-keep", "v", "-o", "out.csv")
        geoshard.ok("join", "in.gpkg", "zone.csv", *flags, ranks=ranks)
        assert geoshard.rows("out.csv")[2]["source_v"] == "n/a"
