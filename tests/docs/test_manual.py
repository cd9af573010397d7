"""The manual's commands run as they are written, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import zipfile

import pytest
from support.program import BINARY, ROOT, Program, optional_module, require_feature

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
HARBOUR = "positions/NYHarbor_2020_06_30_first_hour.csv"
STAND_INS = {
    **dict.fromkeys(["ais.csv", "harbor.csv", "ships.csv", "today.csv"], HARBOUR),
    "albatrosses.csv": "positions/movebank_galapagos_albatrosses.csv",
    "buses.csv.gz": "clustering/austin_buses.csv.gz",
    "liverpool.csv": "positions/liverpool_route14_outbound.csv",
    "positions.csv": "trips/sample-vehicle-positions.csv",
    "rides/a.gpx": "positions/around-visnjan-with-car.gpx",
    "study-area.json": "trips/sample-study-area.json",
    "taxi_zone_lookup.csv": "taxi/taxi_zone_lookup.csv",
    "yellow_tripdata_2025-11.parquet": "taxi/green_tripdata_2025-11.parquet",
    **{f"taxi_zones.{e}": f"taxi/taxi_zones/taxi_zones.{e}" for e in ("shp", "shx", "dbf", "prj")},
}


def commands_of(page):
    """Those that need a server of the reader's are left to the tests that start one."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = [re.sub(r"^build/", "", line) for line in blocks.replace("\\\n", " ").splitlines()]
    lines = [re.sub(r"^mpirun -n \d+ (build/)?", "mpirun --oversubscribe -n 2 ", x) for x in lines]
    own = [line for line in lines if re.match(r"(mpirun .*)?geoshard (?!serve)", line)]
    return [line for line in own if "://" not in line]


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory, shared):
    """Files under the names that the examples use."""
    require_feature("parquet")
    geopandas = optional_module("geopandas")
    program = Program(tmp_path_factory.mktemp("manual"))
    folder = program.folder
    for name, source in STAND_INS.items():
        program.write(name, (shared / "data" / source).read_bytes())
    subprocess.run(
        "mkdir ais && gzip -c ais.csv > ais/1.csv.gz", shell=True, cwd=folder, check=True
    )
    program.ok("generate", "fleet", "-o", "fleet.csv", "--vehicles", 100)
    program.ok("trips", "fleet.csv", "-o", "trips.csv", "--report", "other.json")

    world = geopandas.read_file(
        f"/vsigzip/{shared}/data/join/naturalearth/ne_110m_admin_0_countries.geojson.gz"
    )
    world = world.assign(name=world["NAME"], STATEFP="01", COUNTYFP=world.index.astype(str))
    world = world[["name", "STATEFP", "COUNTYFP", "geometry"]][world.is_valid]
    for name in (
        "countries.shp",
        "districts.shp",
        "districts.geojson",
        "rivers.geojson",
        "zones.gpkg",
    ):
        world.to_file(folder / name)
    world.to_file(folder / "parcels.gpkg", layer="buildings")
    with zipfile.ZipFile(folder / "counties.zip", "w") as archive:
        for part in folder.glob("countries.*"):
            archive.write(part, part.name)
    for name in ("roads.parquet", "pickups.parquet"):
        world.set_geometry(world.representative_point()).to_parquet(folder / name)
    for name in ("parcels.tsv", "lakes.tsv", "roads.tsv"):
        world.to_wkt().to_csv(folder / name, sep="\t", index=False)
    program.write("pickups.csv", "id,lon,lat\n1,-73.98,40.75\n")
    return folder


@pytest.mark.parametrize("page", filter(commands_of, PAGES), ids=lambda page: page.name)
def test_the_commands_run(page, readers_files, tmp_path):
    shutil.copytree(readers_files, tmp_path, dirs_exist_ok=True)
    path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    for command in commands_of(page):
        done = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=os.environ | path, capture_output=True
        )
        assert done.returncode == 0, f"{command}\n{done.stderr.decode()}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
