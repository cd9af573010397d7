"""All ranks write one file, which is what one rank writes, and whole or none."""

import gzip
import json
import os
import random
import shutil
import subprocess

import pytest
from support.program import (
    BINARY,
    RANK_COUNTS,
    optional_module,
    require_feature,
    unavailable,
    uncached_duckdb,
)

EARLIER = b"an earlier result"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Its result has some MB, with nulls, and both polygons and multipolygons."""
    rng = random.Random(1)
    path = tmp_path_factory.mktemp("shapes") / "shapes.csv"
    with path.open("w") as file:
        file.write("id,wkt,size,name\n")
        for row in range(40_000):
            x, y = rng.uniform(-80, 80), rng.uniform(-80, 80)
            ring = f"(({x} {y},{x + 0.01} {y},{x} {y + 0.01},{x} {y}))"
            shape = f"POLYGON{ring}" if row % 9 else f"MULTIPOLYGON({ring})"
            file.write(f'shape {row},"{shape}",{row if row % 7 else ""},kind {row % 5}\n')
    return ["join", str(path), "--crs", "EPSG:4326", "--keep", "size,name"]


def unpacked(path):
    if path.suffix == ".zst":
        return subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def written_by_rank(result):
    return result.report["phases"][-1]["by_rank"]["written_bytes"]


@pytest.mark.parametrize("name", ["out.csv", "out.geojson", "out.nt", "a:b.tsv.gz", "out.csv.zst"])
def test_text(geoshard, job, name):
    words = job[:4] if name == "out.nt" else job
    contents = set()
    for ranks in RANK_COUNTS:
        written = written_by_rank(geoshard.job(*words, "-o", name, ranks=ranks))
        assert sum(written) == (geoshard.folder / name).stat().st_size
        assert max(written) < 1.5 * sum(written) / ranks
        contents.add(unpacked(geoshard.folder / name))
    assert len(contents) == 1
    assert sorted(os.listdir(geoshard.folder)) == [name, "report.json"]


def test_parquet(geoshard, job):
    require_feature("parquet")
    pq, duckdb = optional_module("pyarrow.parquet"), uncached_duckdb()
    shapely = optional_module("shapely")
    path = geoshard.folder / "out.parquet"
    tables = []
    for ranks in RANK_COUNTS:
        assert min(written_by_rank(geoshard.job(*job, "-o", path, ranks=ranks))) > 0
        tables.append(pq.read_table(path))
        assert tables[-1].equals(tables[0], check_metadata=True)
        # DuckDB goes by the statistics.
        query = f"SELECT source FROM '{path}' WHERE source_size = 39999 AND source_name = 'kind 4'"
        assert ("shape 39999",) in duckdb.sql(query).fetchall()
    assert pq.read_metadata(path).row_group(6).column(0).statistics.has_min_max

    covering = json.loads(tables[0].schema.metadata[b"geo"])["columns"]["geometry"]["covering"]
    bounds = shapely.bounds(shapely.from_wkb(tables[0]["geometry"].to_numpy()))
    for i, (side, (column, member)) in enumerate(covering["bbox"].items()):
        margins = tables[0].flatten()[f"{column}.{member}"].to_numpy() - bounds[:, i]
        margins *= -1 if side.endswith("min") else 1
        assert margins.min() >= 0 and margins.max() < 1e-5


def launch(geoshard, shared, hosts, job, on_rank):
    """Runs 3 ranks, of which some start as `on_rank` says."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("strace", "ip", "prterun"))):
        unavailable("needs root, strace, ip and Open MPI 5")
    cases = "".join(f'{rank}) exec {words} "$@";; ' for rank, words in on_rank.items())
    script = f'case $OMPI_COMM_WORLD_RANK in {cases}*) exec "$@";; esac'
    launcher = ["mpirun", "--oversubscribe", "--mca", "mpi_yield_when_idle", "1"]
    variables = dict(os.environ)
    if hosts > 1:
        launcher = ["bash", shared / "tools/netns-cluster.sh", str(hosts)]
        variables = {k: v for k, v in variables.items() if "OMPI_MCA" not in k} | {"SLOTS": "1"}
    geoshard.write("out/out.csv", EARLIER)
    command = [*launcher, "-n", "3", "sh", "-c", script, "sh", BINARY, *job, "-o", "out/out.csv"]
    return subprocess.run(
        command,
        cwd=geoshard.folder,
        env=variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )


def at_first_write(fault):
    calls = "pwrite64,pwritev"
    return f"strace -o /dev/null -e trace={calls} -e inject={calls}:{fault}"


@pytest.mark.parametrize("hosts", [1, 3])
@pytest.mark.parametrize(
    ("rank", "fault"),
    [(0, "signal=KILL"), (2, "signal=KILL"), (1, "signal=TERM"), (1, "error=ENOSPC")],
)
def test_a_fault_leaves_the_earlier_output(geoshard, shared, job, hosts, rank, fault):
    done = launch(geoshard, shared, hosts, job, {rank: at_first_write(fault)})
    assert done.returncode != 0 and "] write" in done.stderr
    assert "ENOSPC" not in fault or "error: cannot write out/out.csv: No space" in done.stderr
    assert geoshard.bytes("out/out.csv") == EARLIER
    # mpirun may then kill the ranks of other hosts before they have removed the draft.
    if (fault, hosts) != ("signal=KILL", 3):
        assert os.listdir(geoshard.folder / "out") == ["out.csv"]


def test_a_disk_that_is_too_small(geoshard, job):
    if subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        unavailable("needs a mount namespace")
    (geoshard.folder / "small").mkdir()
    mount = "mount -t tmpfs -o size=1m tmpfs small && echo earlier > small/out.csv"
    script = f'{mount}; "$@"; ls -A small; cat small/*'
    command = geoshard.command(*job, "-o", "small/out.csv", "--quiet", ranks=4)
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, "sh", *command],
        cwd=geoshard.folder,
        capture_output=True,
        text=True,
        check=True,
    )
    assert done.stdout.split() == ["out.csv", "earlier"]
    assert done.stderr.startswith(
        "error: cannot write small/out.csv: No space left on device\nhint"
    )


def test_a_host_that_cannot_see_the_folder(geoshard, shared, job):
    blind = """unshare --mount sh -c 'mount -t tmpfs tmpfs out && exec "$@"' sh"""
    done = launch(geoshard, shared, 3, job, {2: blind})
    assert done.returncode == 0, done.stderr
    geoshard.ok(*job, "-o", "alone.csv")
    assert geoshard.bytes("out/out.csv") == geoshard.bytes("alone.csv")
