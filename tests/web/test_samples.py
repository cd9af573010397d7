"""What a page holds of its tables, and what is refused. These tests need no browser."""

import random
import subprocess
from collections import Counter

import pytest
from support.pages import as_records, drawn_rows, drawn_runs
from support.program import RANK_COUNTS, require_feature

require_feature("maps")

STRIPS = "id,wkt\n" + "".join(
    f'z{x},"POLYGON(({x} 0,{x + 2} 0,{x + 2} 9,{x} 9,{x} 0))"\n' for x in range(4)
)

# Eight vehicles, in pairs that go side by side, each on two trips.
FLEET = "id,time,lon,lat,load\n" + "".join(
    f"{vehicle},2020-01-01T{hour:02}:{minute:02}:00Z,"
    f"{0.5 + vehicle // 2 + minute / 300:.5f},{hour + vehicle / 9000:.5f},{minute / 4}\n"
    for vehicle in range(8)
    for hour in (1, 5)
    for minute in range(20)
)
RIDES = "start_time,end_time,start_lon,start_lat,end_lon,end_lat\n" + "".join(
    f"2020-01-{1 + i % 9:02}T10:00,2020-01-{1 + i % 9:02}T16:00,{i % 5 + 0.5},1,{i % 3 + 0.5},2\n"
    for i in range(60)
)


def drawn(geoshard, command, ranks=1, with_shapes=True):
    """The page of a job that may read in.csv through a pipe."""
    done = subprocess.run(
        geoshard.command(*command.split(), "--map", "map.html", ranks=ranks),
        cwd=geoshard.folder,
        input=geoshard.bytes("in.csv") if " /dev/stdin " in command else b"",
        capture_output=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    (run,) = drawn_runs(geoshard, with_shapes)
    return run


def assert_holds_outputs(geoshard, run):
    for output in run["report"]["outputs"]:
        written = geoshard.rows(output["path"])
        held = as_records(run["tables"][output["role"]])
        assert [{name: row[name] for name in written[0]} for row in held] == written != []


@pytest.mark.parametrize(
    ("rows", "job", "files", "others"),
    [
        (
            FLEET,
            "join {} strips.csv --row-ids",
            "-o out.csv",
            ["-o out.tsv", "-o -", "-o out.csv --parts", "-o out.csv.gz"],
        ),
        (
            FLEET,
            "trips {} --slice 60min --carpool-radius 1km",
            "--common common.csv --flows flows.csv --carpool pairs.csv",
            [
                "--common c.json --format esri-json --flows f.csv --carpool p.csv",
                "--common - --flows f.csv --carpool p.csv",
                "--common c.csv --flows f.csv --carpool p.csv --parts",
                "--common c.tsv --format esri-tsv --flows f.csv --carpool p.csv",
            ],
        ),
        (
            FLEET,
            "cluster {} --eps-sp 100",
            "-o out.csv",
            ["--matches m.csv", "-o -", "--points p.csv --parts", "-o out.txt --format dsc"],
        ),
        (
            FLEET,
            "hexbin {} --levels 3,6",
            "-o out.csv",
            ["-o out.csv.zst", "-o -", "-o out.csv --parts", "-o out.tsv --format geohex-tsv"],
        ),
        (
            RIDES,
            "traffic run --events {} --zones strips.csv --zone-column id --anomaly-size 1",
            "--totals totals.csv --anomalies anomalies.csv",
            [
                "--totals t.csv.gz --anomalies a.csv",
                "--totals - --anomalies a.csv",
                "--totals t.csv --anomalies a.csv --parts",
                "--totals t.db --anomalies a.csv",
            ],
        ),
        *(
            (FLEET, job, "-o out.csv", ["-o -", "-o o.tsv", "-o o.csv --parts", "-o o.csv.gz"])
            for job in (
                "near {} strips.csv --row-ids --crs EPSG:4326 --within 60km",
                "overlay strips.csv {} --row-ids --crs EPSG:4326",
                "tracks {} --gap 5min",
                "stays {} --roam 2km --stop 2min",
                "visits {} --zones strips.csv",
                "encounters {} --within 100m",
            )
        ),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) and "{}" in value else "",
)
def test_any_output_on_any_ranks_gives_the_page_of_plain_files(geoshard, rows, job, files, others):
    geoshard.write("in.csv", rows)
    geoshard.write("strips.csv", STRIPS)
    expected = drawn(geoshard, f"{job.format('in.csv')} {files} --report report.json")
    assert_holds_outputs(geoshard, expected)
    assert any(map(any, expected["shapes"].values()))
    geoshard.ok("map", "report.json", "-o", "map.html")
    (again,) = drawn_runs(geoshard)
    assert_holds_outputs(geoshard, again)
    assert again["tables"].keys() == expected["tables"].keys()
    for name, shapes in again["shapes"].items():
        # Text has no columns for a cut shape, a link or a visit's line.
        if name not in ("pieces", "pairs", "visits"):
            assert flat(shapes) == pytest.approx(flat(expected["shapes"][name]), abs=1e-5), name

    for ranks, outputs in zip(RANK_COUNTS, others, strict=True):
        run = drawn(geoshard, f"{job.format('/dev/stdin')} {outputs}", ranks)
        for part in ("tables", "links", "shapes"):
            assert {name: run[part][name] for name in expected[part]} == expected[part], outputs
        assert ["this run's" in note for note in run["notes"]] == [True] * (".db" in outputs)


def flat(shapes):
    return [number for row in shapes for stroke in row for vertex in stroke for number in vertex]


def test_a_store_that_gets_a_cell_from_two_files_is_drawn_with_their_sum(geoshard):
    geoshard.write("in.csv", "lon,lat,v\n1,1,2\n1,1,5\n")
    geoshard.write("more.csv", "lon,lat,v\n1,1,-1\n")
    job = "hexbin in.csv more.csv --levels 3 --value v --period-label june -o out.db"
    run = drawn(geoshard, f"{job} --report report.json")
    geoshard.ok("map", "report.json", "-o", "map.html")
    for table in (run["tables"]["hexagons"], drawn_runs(geoshard)[0]["tables"]["hexagons"]):
        figures = drawn_rows(table, "period", "count", "sum", "min", "max")
        assert figures == [("june", "3", "6", "-1", "5")]


def test_jedais_pairs_are_drawn_under_its_numbers(geoshard):
    geoshard.write("in.csv", 'wkt\n"POINT(9 9)"\n"POINT(1 1)"\n')
    geoshard.write("square.csv", 'wkt\n"POLYGON((0 0,2 0,2 2,0 2,0 0))"\n')
    tables = drawn(geoshard, "join in.csv square.csv -o out.nt --format jedai")["tables"]
    assert geoshard.bytes("out.nt").split()[0:3:2] == [b"<1>", b"<1>"]
    assert tables["source"] == {"source": ["0", "1"], "matches": ["0", "1"]}
    assert tables["target"] == {"target": ["1"], "matches": ["1"]}
    assert drawn_rows(tables["pairs"], "source", "target") == [("1", "1")]


def test_rows_that_share_an_id_keep_their_own_pairs(geoshard):
    rivers = ['"LINESTRING(0.2 1,0.8 1)"', '"LINESTRING(50 1,51 1)"', '"LINESTRING(-1 1,0.5 1)"']
    geoshard.write("in.csv", "id,wkt\n" + "".join(f"Nile,{wkt}\n" for wkt in rivers))
    geoshard.write("strips.csv", STRIPS)
    run = drawn(geoshard, "join in.csv strips.csv -o out.csv", ranks=2)
    assert run["tables"]["source"]["matches"] == ["1", "0", "1"]
    assert run["links"]["pairs"] == {"source": ["0", "2"], "target": ["0", "0"]}
    assert ["within" in text for text in run["tables"]["pairs"]["relations"]] == [True, False]


def test_a_cluster_crosses_the_antimeridian_the_short_way(geoshard):
    fixes = (
        f"{i},{10 * t},{(179.9995 + t / 5000 + 180) % 360 - 180:.4f},{i}e-5\n"
        for i in (1, 2)
        for t in range(6)
    )
    geoshard.write("in.csv", "id,time,lon,lat\n" + "".join(fixes))
    run = drawn(geoshard, "cluster in.csv --eps-sp 50m -o out.geojson")
    for west, east in run["shapes"]["segments"]:
        assert min(x for x, _ in west) > 179.999 and max(x for x, _ in east) < -179.999
    assert geoshard.bytes("out.geojson").count(b"MultiLineString") == 2


def test_a_large_join_is_sampled_and_simplified_but_its_counts_are_whole(geoshard):
    """The rows are wide, so that few pass the limit."""
    places = [(i % 499 / 100 + 0.005, 1 + i % 7) for i in range(110_000)]
    geoshard.write(
        "in.csv", "x,y,pad\n" + "".join(f"{x:.3f},{y},{'-' * 1000}\n" for x, y in places)
    )
    coast = ",".join(f"{20 + i / 1e5:.5f} {i % 2}e-4" for i in range(1_010_000))
    geoshard.write("strips.csv", STRIPS + f'coast,"LINESTRING({coast})"\n')
    job = "join in.csv strips.csv --source-keep pad -o out.csv.zst --memory 200MiB"
    run, other = (drawn(geoshard, job, ranks) for ranks in (1, 4))
    assert all(run[part] == other[part] for part in ("layers", "tables", "links", "shapes"))
    layers, tables = run["layers"], run["tables"]
    assert 90_000 < layers["source"]["rows"] < 100_000 < layers["source"]["all_rows"] == 110_000
    assert layers["target"]["tolerance"] > 0 and 1000 < len(run["shapes"]["target"][4][0]) < 1e6
    inside = [sum(left < x < left + 2 for x, _ in places) for left in range(4)]
    assert tables["target"]["matches"] == [*map(str, inside), "0"]
    assert layers["pairs"]["rows"] < layers["pairs"]["all_rows"] == sum(inside)

    matches = dict(drawn_rows(tables["source"], "source", "matches"))
    listed = Counter(tables["pairs"]["source"])
    assert sum(str(count) != matches[source] for source, count in listed.items()) <= 1


def above_the_limit(geoshard, header, rows):
    """What a page holds of 110,000 rows that are 1,000 bytes wider than these."""
    geoshard.write("in.csv", f"{header},pad\n" + "".join(f"{row},{'-' * 1000}\n" for row in rows))
    geoshard.ok("map", "in.csv", "-o", "map.html", ranks=2)
    table = drawn_runs(geoshard, with_shapes=False)[0]["tables"]["in"]
    held = [",".join(row) for row in drawn_rows(table, *header.split(","))]
    assert 80_000 < len(held) < 100_000
    return held, set(rows) - set(held)


def test_the_largest_flows_are_kept(geoshard):
    rng = random.Random(1)
    rows = [f"{i},{rng.randrange(1, 1000)}" for i in range(110_000)]
    held, left_out = above_the_limit(geoshard, "origin_cell,trips", rows)
    assert min(int(row.split(",")[1]) for row in held) >= max(
        int(row.split(",")[1]) for row in left_out
    )


def test_the_latest_totals_are_kept(geoshard):
    rows = [f"{1900 + i // 1000}-01-01,{i}" for i in range(110_000)]
    held, left_out = above_the_limit(geoshard, "date,arrival_count", rows)
    assert min(held)[:4] >= max(left_out)[:4]


def test_coarse_levels_and_then_full_cells_are_kept(geoshard):
    rows = [f"{i % 2 + 4},{i // 2},XM4885{'0' * (i % 2)}" for i in range(110_000)]
    held, left_out = above_the_limit(geoshard, "level,count,cell", rows)
    fine = [int(row.split(",")[1]) for row in held if row[0] == "5"]
    assert all(row[0] == "5" and int(row.split(",")[1]) < min(fine) for row in left_out)


def test_clusters_are_kept_whole_but_for_one(geoshard):
    rows = [f"{i // 5},1,1,{'M' if i % 5 else 'R'},{i}" for i in range(110_000)]
    held, _ = above_the_limit(geoshard, "rep_obj,rep_traj,rep_sub,role,obj_id", rows)
    sizes = Counter(row.split(",")[0] for row in held)
    assert sum(size < 5 for size in sizes.values()) <= 1
    assert sum(",R," in row for row in held) == len(sizes)


def test_a_table_is_read_as_a_job_would_read_it(geoshard):
    rows = ["a;31.01.2020 10:00;111319,49;0;1,5", "b;01.02.2020 11:00;0;111325,14;2", "c;;x;1;3"]
    geoshard.write("in.csv", "\n".join(["id;time;east;north;load", *rows]))
    flags = ["--lon", "east", "--lat", "north", "--crs", "EPSG:3857", "--timezone", "Europe/Berlin"]
    assert "in.csv:4" in geoshard.fails("map", "in.csv", "-o", "map.html", *flags)
    geoshard.ok("map", "in.csv", "-o", "map.html", *flags, "--skip-bad-rows")
    (run,) = drawn_runs(geoshard)
    assert run["notes"][0] == "in.csv: bad rows are left out: 1."
    assert drawn_rows(run["tables"]["in"], "time", "load") == [
        ("2020-01-31T09:00:00Z", "1.5"),
        ("2020-02-01T10:00:00Z", "2"),
    ]
    assert flat(run["shapes"]["in"]) == pytest.approx([1, 0, 0, 1], abs=1e-6)
    geoshard.ok("map", "in.csv", "-o", "map.html", *flags, "--where", "id!=c", "--bbox=9,-9,2e5,9")
    assert drawn_runs(geoshard)[0]["tables"]["in"]["id"] == ["a"]


@pytest.mark.parametrize("ranks", RANK_COUNTS)
def test_a_folders_rows_keep_their_order(geoshard, ranks):
    rng = random.Random(ranks)
    rows = [(f"r{i}", str(rng.randrange(90)), str(rng.randrange(80))) for i in range(3000)]
    geoshard.write(
        "in/1.csv", "id,lon,lat\n" + "".join(f"{i},{x},{y}\n" for i, x, y in rows[:2000])
    )
    geoshard.write(
        "in/2.csv", "lat,id,lon\n" + "".join(f"{y},{i},{x}\n" for i, x, y in rows[2000:])
    )
    geoshard.ok("map", "in", "-o", "map.html", ranks=ranks)
    (run,) = drawn_runs(geoshard)
    assert drawn_rows(run["tables"]["in"], "id", "lon", "lat") == rows
    assert run["shapes"]["in"] == [[[(float(x), float(y))]] for _, x, y in rows]


def test_what_cannot_be_drawn_is_refused(geoshard):
    geoshard.write("in.csv", "lon,lat\n1,1\n")
    job = ["hexbin", "in.csv", "-o"]
    assert "{z}" in geoshard.fails(*job, "out.csv", "--map", "m.html", "--tiles", "streets", code=2)
    assert "cannot write" in geoshard.fails(*job, "out.csv", "--map", "absent/map.html", ranks=2)
    assert "Save picture" in geoshard.fails(*job, "out.csv", "--map", "x.png", code=2)
    assert ".html" in geoshard.fails("map", "in.csv", "-o", "in.csv", code=2)
    assert "absent.csv" in geoshard.fails("map", "absent.csv", "-o", "map.html", ranks=2)
    geoshard.write("swapped.csv", "lon,lat\n34,118\n")
    assert "no place on Earth" in geoshard.fails("map", "swapped.csv", "-o", "map.html")

    draw = ["map", "report.json", "-o", "map.html"]
    geoshard.job(*job, "-")
    assert "read back" in geoshard.fails(*draw, code=2)
    geoshard.job(*job, "parts.csv", "--parts")
    assert "--parts" in geoshard.fails(*draw, code=2)
    geoshard.job(*job, "out.csv")
    assert "no effect on a report" in geoshard.fails(*draw, "--where", "count>1", code=2)
    geoshard.write("out.csv", "level,cell,count\n4,XM4885,3\n")
    assert "has changed" in geoshard.fails(*draw)
    (geoshard.folder / "out.csv").unlink()
    assert "cannot find" in geoshard.fails(*draw)


def test_a_page_does_not_tell_where_it_was_made(geoshard):
    geoshard.write("in.csv", FLEET)
    assert geoshard.folder.name not in str(drawn(geoshard, "trips in.csv -o out.csv")["report"])
