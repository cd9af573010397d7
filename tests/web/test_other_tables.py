"""Pages of tables that no job wrote, and of runs whose inputs have changed."""

from support.pages import drawn_runs
from support.program import require_feature

require_feature("maps")


def only(layers):
    [layer] = layers.values()
    return layer


def test_a_column_without_a_name_gets_one(geoshard):
    geoshard.write("in.csv", ",name,lon,lat\n0,a,1,2\n1,b,3,4\n")
    geoshard.ok("map", "in.csv", "-o", "map.html")
    assert only(drawn_runs(geoshard)[0]["tables"])["column_1"] == ["0", "1"]


def test_the_columns_of_a_hexbin_do_not_hide_coordinates(geoshard):
    geoshard.write("in.csv", "cell,level,count,lon,lat\nA1,1,5,1,2\nB1,2,9,3,4\n")
    geoshard.ok("map", "in.csv", "-o", "map.html")
    assert only(drawn_runs(geoshard)[0]["shapes"]) == [[[(1, 2)]], [[(3, 4)]]]


def test_zones_that_have_changed_are_not_drawn(geoshard):
    zone = 'z,"POLYGON((0 0,2 0,2 2,0 2,0 0))"\n'
    geoshard.write("zones.csv", "id,wkt\n" + zone)
    geoshard.write("in.csv", "id,time,lon,lat\na,0,1,1\na,60,1.001,1\n")
    flags = ("--zones", "zones.csv", "--zones-crs", "EPSG:4326", "-o", "out.csv")
    geoshard.job("visits", "in.csv", *flags)
    geoshard.ok("map", "report.json", "-o", "map.html")
    geoshard.write("zones.csv", "id,wkt\n" + zone * 2)
    assert "has changed" in geoshard.fails("map", "report.json", "-o", "other.html")
