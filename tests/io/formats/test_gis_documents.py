"""KML, GML, TopoJSON, GPX and file geodatabases."""

import gzip
import json
import shutil
import zipfile

import pytest
from support.geo_samples import PROBES, ZONES, convert, features, join, related, tool, write_probes
from support.program import RANK_COUNTS

KML = '<?xml version="1.0"?>\n<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{}</Document></kml>'
GML = (
    '<c:Things xmlns:c="urn:c" xmlns:gml="http://www.opengis.net/gml/3.2" '
    'xmlns:xlink="http://www.w3.org/1999/xlink">{}</c:Things>'
)


def placemark(name, place="10,50", more=""):
    point = f"<Point><coordinates>{place}</coordinates></Point>"
    return f"<Placemark><name>{name}</name>{more}{point}</Placemark>"


def thing(name, place="50 10", system="urn:ogc:def:crs:EPSG::4326", more=""):
    point = f'<gml:Point srsName="{system}"><gml:pos>{place}</gml:pos></gml:Point>'
    content = f"{more}<c:geometry>{point}</c:geometry>"
    return f'<c:member><c:Thing gml:id="{name}">{content}</c:Thing></c:member>'


def table(geoshard, name, *flags):
    """Each row's id, kept columns and place."""
    result = geoshard.job("join", name, "--count", *flags, "-o", "out.geojson")
    rows = json.loads(geoshard.bytes("out.geojson"))["features"]
    for row in rows:
        del row["properties"]["count"]
    return [(*row["properties"].values(), row["geometry"]["coordinates"]) for row in rows], result


def zip_up(geoshard, name, parts):
    with zipfile.ZipFile(geoshard.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return name


@pytest.mark.parametrize(
    ("name", "ranks"),
    [("z.kml", 1), ("z.kmz", 2), ("z.gml", 4), ("z.gml.gz", 1), ("z.zip", 1)]
    + [("z.gdb", ranks) for ranks in RANK_COUNTS],
)
def test_what_gdal_writes_is_read(geoshard, name, ranks):
    written = {"z.zip": "z.gdb", "z.gml.gz": "z.gml"}.get(name, name)
    driver = {".gdb": "OpenFileGDB", ".gml": "GML"}.get(written[1:], "LIBKML")
    items = features(ZONES)
    for item in items:
        item["properties"] = {"zone_id": item["properties"]["id"]}
    convert(geoshard, items, written, "-f", driver, "-nlt", "MULTIPOLYGON")
    if name == "z.zip":
        shutil.make_archive(geoshard.folder / "z", "zip", geoshard.folder, "z.gdb")
    if name == "z.gml.gz":
        geoshard.write(name, gzip.compress(geoshard.bytes(written)))
    pairs, _ = join(geoshard, name, write_probes(geoshard), ranks=ranks)
    assert pairs == related(ZONES, PROBES)


def test_a_geodatabase_with_two_layers_in_feet(geoshard):
    layer = ["-f", "OpenFileGDB", "-nlt", "MULTIPOLYGON", "-nln"]
    convert(geoshard, features(ZONES), "z.gdb", *layer, "a", "-t_srs", "EPSG:2263")
    tool("ogr2ogr", "-update", "z.gdb", "original.geojson", *layer, "b", cwd=geoshard.folder)
    assert "one of a, b with --layer" in geoshard.fails("inspect", "z.gdb")
    assert "EPSG:2263" in geoshard.ok("inspect", "z.gdb", "--layer", "a").stdout


def test_the_folders_of_kml_are_one_table(geoshard):
    data = '<ExtendedData><Data name="{}"><value>{}</value></Data></ExtendedData>'.format
    inner = f"<Folder><name>in</name>{placemark('c', '5, 6', data('load', 1.5))}</Folder>"
    outer = f"<Folder><name>out</name>{placemark('b', '3,4,0', data('zip', '007'))}{inner}</Folder>"
    geoshard.write("in.kml", KML.format("<name>top</name>" + placemark("a", "1,2") + outer))
    assert table(geoshard, "in.kml", "--id", "Name", "--keep", "zip,load,folder")[0] == [
        ("a", None, None, "top", [1, 2]),
        ("b", "007", None, "out", [3, 4]),
        ("c", None, 1.5, "in", [5, 6]),
    ]
    assert table(geoshard, "in.kml", "--id", "Name", "--layer", "in")[0] == [("c", [5, 6])]


def test_a_kmz_gives_the_placemarks_of_all_its_documents(geoshard):
    link = "<NetworkLink><Link><href>more/b.kml</href></Link></NetworkLink>"
    parts = {"doc.kml": KML.format(placemark("a") + link), "more/b.kml": KML.format(placemark("b"))}
    rows, result = table(geoshard, zip_up(geoshard, "in.kmz", parts))
    assert rows == [("a", [10, 50]), ("b", [10, 50])] and not result.report["warnings"]
    zip_up(geoshard, "in.kmz", {"doc.kml": KML.format(" " * (50 << 20))})
    assert "limit of 200 times its size" in geoshard.fails("inspect", "in.kmz")


def test_timed_placemarks_are_positions(geoshard):
    when = "<TimeStamp><when>{}</when></TimeStamp>".format
    fixes = [placemark(i, f"10.00{i},50", when(f"2024-03-05T10:0{i}:00+02:00")) for i in range(5)]
    geoshard.write("in.kml", KML.format("".join(fixes)))
    geoshard.ok("trips", "in.kml", "--id", "@file", "-o", "out.csv")
    (trip,) = geoshard.rows("out.csv")
    assert (trip["start_time"], trip["fixes"]) == ("2024-03-05T08:00:00Z", "5")
    geoshard.write("in.kml", KML.format("".join(fixes) + placemark("x", more=when("noon"))))
    assert "'noon'" in geoshard.fails("trips", "in.kml", "--id", "@file", "-o", "o.csv")


def test_gml_keeps_codes_and_follows_its_axis_order(geoshard):
    values = "<c:zip>007</c:zip><c:load>2</c:load>"
    geoshard.write("urn.gml", GML.format(thing("a", more=values)))
    geoshard.write("code.gml", GML.format(thing("a", "10 50", "EPSG:4326", values)))
    for name in ("urn.gml", "code.gml"):
        assert table(geoshard, name, "--keep", "zip,load")[0] == [("a", "007", 2, [10, 50])]


def test_gml_with_two_geometries_gets_a_warning(geoshard):
    label = "<c:label><gml:Point><gml:pos>1 2</gml:pos></gml:Point></c:label>"
    geoshard.write("in.gml", GML.format(thing("a", more=label)))
    rows, result = table(geoshard, "in.gml")
    assert rows == [("a", [10, 50])] and "geometry, label" in result.report["warnings"][0]


@pytest.mark.parametrize("name", ["in.topojson", "in.json"])
def test_topojson_with_shared_and_quantized_arcs(geoshard, name):
    halves = [
        {"type": "Polygon", "id": "west", "arcs": [[0, 1]]},
        {"type": "Polygon", "id": "east", "arcs": [[2, -1]]},
    ]
    topology = {
        "type": "Topology",
        "transform": {"scale": [0.5, 0.5], "translate": [10, 50]},
        "objects": {"halves": {"type": "GeometryCollection", "geometries": halves}},
        "arcs": [
            [[2, 0], [0, 2]],
            [[2, 2], [-2, 0], [0, -2], [2, 0]],
            [[2, 0], [2, 0], [0, 2], [-2, 0]],
        ],
    }
    geoshard.write(name, json.dumps(topology))
    assert table(geoshard, name)[0] == [
        ("west", [[[11, 50], [11, 51], [10, 51], [10, 50], [11, 50]]]),
        ("east", [[[11, 50], [12, 50], [12, 51], [11, 51], [11, 50]]]),
    ]


GPX = (
    '<?xml version="1.0"?><gpx version="1.1" creator="t">'
    '<wpt lat="50" lon="10"><name>Zoë</name></wpt></gpx>'
)


@pytest.mark.parametrize(
    ("name", "text", "flags"),
    [
        ("in.gpx", GPX, ["--layer", "waypoints", "--id", "name"]),
        ("in.kml", KML.format(placemark("Zoë")), []),
        ("in.gml", '<?xml version="1.0"?>' + GML.format(thing("Zoë")), []),
    ],
)
def test_blanks_before_the_declaration_and_other_encodings(geoshard, name, text, flags):
    geoshard.write(name, "\ufeff   \r\n " + text)
    assert table(geoshard, name, *flags)[0] == [("Zoë", [10, 50])]
    geoshard.write(name, text.encode("utf-16"))
    assert table(geoshard, name, *flags, "--encoding", "UTF-16")[0] == [("Zoë", [10, 50])]


REFUSED = {
    "letter.kml": (KML.format(placemark("a", "10,5O")), "letter.kml:2: '5O' is no coordinate"),
    "commas.kml": (KML.format(placemark("a", "10,5,50,5")), "'10,5,50,5' is no coordinate"),
    "letter.gml": (GML.format(thing("a", "50 x")), "'x' is no coordinate"),
    "two.gml": (
        GML.format(thing("a") + thing("b", "9 9", "EPSG:3857")),
        "no one coordinate system",
    ),
    "cut.gml": (GML.format(thing("a") * 9)[:-40], "cut.gml"),
    "cut.topojson": ('{"type":"Topology","objects":{"a":', "cut.topojson"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_gdal_would_misread_is_refused(geoshard, name):
    content, cause = REFUSED[name]
    geoshard.write(name, content)
    assert cause in geoshard.fails("inspect", name)


def test_a_time_is_not_rounded_up_to_second_60(geoshard):
    point = '<trkpt lon="10" lat="50"><time>2024-03-05T22:00:59.999700Z</time></trkpt>'
    geoshard.write("in.gpx", f'<gpx version="1.1"><trk><trkseg>{point}</trkseg></trk></gpx>')
    join(geoshard, "in.gpx", "in.gpx", "--source-keep", "time")
    assert geoshard.rows("pairs.csv")[0]["source_time"] == "2024-03-05T22:00:59.999Z"
