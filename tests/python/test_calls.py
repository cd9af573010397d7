"""Arguments, outputs, errors and warnings of a call."""

import base64
import inspect
import json
import pickle
import re
import runpy
import subprocess
import sys
import zlib
from datetime import timedelta
from pathlib import Path

import pytest
from support.frames import fixes, gpd, pd, pickups, zones
from support.program import BINARY, ROOT, optional_module, require_feature

pl = optional_module("polars")
geoshard = optional_module("geoshard")


def test_the_generated_functions_are_up_to_date():
    generated = runpy.run_path(str(ROOT / "tools/generate_python.py"))["generate"](BINARY)
    stale = [path.name for path, text in generated.items() if path.read_text() != text]
    assert not stale, "run ./dev python"


def test_each_flag_of_a_job_is_a_documented_argument():
    commands = json.loads(subprocess.check_output([BINARY, "--describe"]))["commands"]
    for command in filter(lambda command: command["is_job"], commands):
        function = getattr(geoshard, command["name"].replace(" ", "_"))
        arguments = {name.rstrip("_") for name in inspect.signature(function).parameters}
        flags = {option["name"].replace("-", "_") for option in command["options"]}
        lacking = {flag for flag in flags - arguments if "." not in flag}
        assert lacking <= {"more_source", "more_target"}
        assert all(f"\n        {name}" in function.__doc__ for name in arguments)


def test_a_type_checker_sees_the_arguments(tmp_path):
    Path("user.py").write_text(
        "import datetime, geoshard\n"
        "run = geoshard.trips('a.csv', gap=datetime.timedelta(1), flows=True, ranks='auto')\n"
        "geoshard.join(run.flows, ['b.shp'], sum=['fare']).map().save('a.html')\n"
        "geoshard.join('a.shp', invalid='mend')\n"
        "run.flaws\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--config-file", "pyproject.toml", "--no-error-summary"]
    said = subprocess.run([*mypy, tmp_path / "user.py"], cwd=ROOT, capture_output=True, text=True)
    assert [line.split(":")[1] for line in said.stdout.splitlines()] == ["4", "5"], said.stdout


def test_importing_loads_no_library_but_pyarrow():
    code = "import geoshard, sys; print({'pandas', 'polars', 'shapely'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "python") == b"set()\n"


@pytest.mark.parametrize("ranks", [1, 2])
def test_paths_globs_lists_and_frames_are_one_input(ranks):
    Path("-parts").mkdir()
    points = pickups()
    points[:1].to_parquet("-parts/a.parquet")
    points[1:].to_parquet("-parts/b, c.parquet")
    for target in (
        "-parts/*.parquet",
        Path("-parts"),
        sorted(Path("-parts").iterdir()),
        ["-parts/a.parquet", points[1:]],
        [points[:2], points[2:].to_crs(3857)],
    ):
        sums = geoshard.join(zones(), target, sum=["fare"], ranks=ranks).to_pandas()
        assert sums["sum_fare"].tolist() == [3.5, 4.0, 0.0]
    alone = geoshard.join([zones()[:1], zones()[1:]], relation="touches", target_where="rent=2")
    assert alone.to_pandas()[["source", "target"]].to_numpy().tolist() == [["west", "east"]]


@pytest.mark.filterwarnings("ignore::geoshard.GeoshardWarning")
def test_python_values_become_flags():
    run = geoshard.trips(
        fixes(),
        gap=timedelta(seconds=59, microseconds=999999),
        min_duration=timedelta(0),
        bbox=zones().total_bounds - 1,
        where=["lon>0", "lat>0"],
        types={"lon": "double"},
        crs=zones().crs,
    )
    options = run.report["options"]
    assert (options["gap"], options["bbox"]) == (["59.999999s"], ["-1.0,-1.0,5.0,5.0"])
    assert (options["where"], options["types"]) == (["lon>0", "lat>0"], ["lon=double"])
    assert len(run.to_pandas()) == 0
    assert len(geoshard.trips(fixes(), gap=timedelta(minutes=1)).to_pandas()) == 2


def test_outputs_are_loaded_or_written():
    run = geoshard.trips(
        fixes(), output="t.gpkg", flows=True, common=Path("c.csv"), report="r.json"
    )
    assert (run.path, run.common.path, run.flows.path) == ("t.gpkg", "c.csv", None)
    assert len(gpd.read_file("t.gpkg")) == run.flows.to_polars()["trips"].sum() == 2
    assert run.report == json.loads(Path("r.json").read_text())
    with pytest.raises(geoshard.UsageError, match="written to t.gpkg"):
        run.to_pandas()
    with pytest.raises(AttributeError, match="carpool=True"):
        _ = run.carpool
    assert geoshard.join(zones(), run, count=True).to_pandas()["count"].tolist() == [2, 0, 0]
    assert geoshard.trips(fixes(), output=False, flows=True).report["options"].keys() == {
        *("positions", "flows", "report")
    }


def test_commands_that_are_no_jobs_give_their_table_or_text():
    fleet = geoshard.generate_fleet(vehicles=3)
    assert fleet.to_geopandas()["id"].nunique() == 3
    assert "vehicle_id" in repr(geoshard.inspect(fixes()))


def test_a_result_shows_what_was_left_out():
    frame = fixes()
    frame.loc[3, ["lon", "lat"]] = 0
    shown = repr(geoshard.trips(frame, flows=True, quiet=True))
    assert shown.startswith("<2 rows: id, ") and "\n.flows <1 row: " in shown
    assert re.search(r"at_zero_zero +1$", shown, re.MULTILINE)


def test_a_target_does_not_stand_in_for_a_missing_source():
    with pytest.raises(geoshard.UsageError, match="source is missing"):
        geoshard.join(None, zones())


def with_a_bad_row():
    return fixes().assign(lat=lambda frame: frame["lat"].mask(frame.index == 4, 95.0))


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_data_error_has_its_file_and_line(ranks):
    with_a_bad_row().to_csv("in.csv", index=False)
    for source, file, line in (
        ("in.csv", "in.csv", 6),
        (with_a_bad_row(), "<positions frame>", 5),
        ([fixes(), with_a_bad_row()], "<positions[1] frame>", 5),
    ):
        with pytest.raises(geoshard.DataError) as raised:
            geoshard.trips(source, output="out.csv", ranks=ranks)
        error = pickle.loads(pickle.dumps(raised.value))
        assert (error.file, error.line) == (file, line)
        assert str(error).startswith(f"{file}:{line}: ") and "--" not in str(error)
        assert "skip_bad_rows=True" in error.hint and "skip_bad_rows" in error.arguments
    assert not Path("out.csv").exists()


def test_rows_that_are_set_aside_are_loaded_and_warned_of():
    with pytest.warns(geoshard.GeoshardWarning, match="<rejects>") as heard:
        run = geoshard.trips(with_a_bad_row(), skip_bad_rows=True)
    assert [warning.filename for warning in heard] == [__file__]
    assert run.rejects.to_pandas()["line"].tolist() == [5]
    assert geoshard.trips(fixes(), skip_bad_rows=True).rejects.to_arrow().num_rows == 0


@pytest.mark.parametrize(
    ("options", "message", "arguments"),
    [
        ({"stop": "1min"}, "`stop` has no effect without `roam`", ["stop", "roam"]),
        ({"min_reach": "--roam"}, "`min_reach`: '--roam' is not", ["min_reach", "roam"]),
        ({"split_days": "no"}, "split_days takes True or False, not str", ["split_days"]),
        ({"gap": True}, "gap takes a value, not bool", ["gap"]),
        ({"layer": ""}, "layer is empty", ["layer"]),
        ({"flows": 1}, "flows takes a path, True or False, not int", ["flows"]),
        ({"format": "csv"}, "`output` is to be loaded", ["format", "output"]),
        ({"zones": pl.LazyFrame()}, "not LazyFrame\nhint: collect()", ["zones"]),
        ({"zones": []}, "zones is an empty list", ["zones"]),
        ({"scratch": "absent"}, "cannot make a folder in absent", ["scratch"]),
        ({"launcher": ["./absent"]}, "cannot start ./absent", ["launcher"]),
    ],
)
def test_a_usage_error_names_the_arguments(options, message, arguments):
    with pytest.raises(geoshard.UsageError) as raised:
        geoshard.trips(fixes(), **options)
    assert message in str(raised.value) and raised.value.arguments == arguments


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("give --lon x --lat y", "give lon='x' lat='y'"),
        ("give --lon 'a b' --lat 3, or --id @file", "give lon='a b' lat=3, or id='@file'"),
        (
            "--time-format day-first or --crs EPSG:4326.",
            "time_format='day-first' or crs='EPSG:4326'.",
        ),
        ("name two with --lon and --lat", "name two with `lon` and `lat`"),
        (
            "--gap must be over --stop; give -o FILE",
            "`gap` must be over `stop`; give output='FILE'",
        ),
        ("a--gap.csv, ogr2ogr --config", "a--gap.csv, ogr2ogr --config"),
        ("the file's --keep all isn't --paths", "the file's keep='all' isn't paths=True"),
        ("see `geoshard trips --help`", "see help(geoshard.trips)"),
    ],
)
def test_flags_are_worded_as_arguments(flags, words):
    wording = geoshard._wording.Wording(geoshard._options.COMMANDS["trips"], {})
    assert wording.reword(flags) == words


MANUAL = (ROOT / "docs/python.md").read_text().split("## From other libraries")[1]


@pytest.mark.filterwarnings("ignore::geoshard.GeoshardWarning")
@pytest.mark.parametrize("call", sorted(set(re.findall(r"\| `([^`]+)` \|$", MANUAL, re.MULTILINE))))
def test_the_manuals_calls_run(call):
    frames = {"a": zones(), "b": pickups(), "fixes": fixes()}
    result = eval(call, vars(geoshard) | frames)
    assert result.html if call.startswith("map") else result.to_geopandas().crs == "EPSG:4326"


def test_a_run_is_drawn_after_its_files_are_gone():
    require_feature("maps")
    hostile = zones().rename(index={"west": "</iframe><b>west"})
    page = geoshard.join(hostile, pickups(), count=True).map(height=321)
    assert "west" in page.html and page.html.lower().startswith("<!doctype html")
    shown = page._repr_html_()
    assert shown.count("<") == 2 and "321px" in shown
    page.save("page.html")
    assert Path("page.html").read_text() == page.html
    run = geoshard.trips(pd.concat([fixes()]), map="own.html")
    assert run.map().html == Path("own.html").read_text()


@pytest.mark.filterwarnings("ignore::geoshard.GeoshardWarning")
@pytest.mark.parametrize(
    "call",
    [
        "join(a, b)",
        "near(b, a, nearest=1)",
        "overlay(a, b)",
        "tracks(fixes, lines=True)",
        "stays(fixes, roam='10km', stop='1min')",
        "visits(fixes, zones=a)",
        "encounters(fixes, within='100m')",
        "trips(fixes, flows=True, output='trips.gpkg')",
        "cluster(fixes, eps_sp='100m')",
        "hexbin(fixes)",
    ],
)
def test_every_job_is_drawn_with_the_layers_of_its_own_map(call):
    require_feature("maps")
    names = vars(geoshard) | {"a": zones(), "b": pickups(), "fixes": fixes()}
    later, at_once = (eval(text, names).map() for text in (call, call[:-1] + ", map=True)"))
    assert layers_of(later) and layers_of(later) == layers_of(at_once)


def layers_of(page):
    packed = re.search(r'id="data">([^<]*)<', page.html)[1]
    (run,) = json.loads(zlib.decompress(base64.b64decode(packed), wbits=47))["runs"]
    return sorted((layer["name"], layer["rows"]) for layer in run["layers"])


def test_the_bad_rows_of_both_sides_are_loaded():
    Path("bad.csv").write_text("lon,lat\n1.5,1.5\n1.5,north\n")
    with pytest.warns(geoshard.GeoshardWarning, match="<rejects>"):
        run = geoshard.join("bad.csv", "bad.csv", skip_bad_rows=True)
    assert run.rejects.to_pandas()["line"].tolist() == [3, 3]


def test_a_list_within_an_option_is_refused():
    with pytest.raises(geoshard.UsageError, match="single values"):
        geoshard.trips(fixes(), where={"id": [1, 2]})
