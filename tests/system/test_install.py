"""What `cmake --install` leaves works on its own."""

import re
import subprocess
from pathlib import Path

import pytest
from support.program import BINARY


def output_of(*command, **how):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BINARY.parent, "--prefix", folder)
    return folder


def test_the_installed_program_runs_every_job(prefix, batch, geoshard):
    installed = prefix / "bin/geoshard"
    for name, words in batch.arguments.items():
        output = output_of(installed, *words, "-o", "-", "--ranks", 2, cwd=geoshard.folder)
        assert output.encode() == batch.results[name], name
    geoshard.ok("generate", "taxi", "--rows", 999, "-o", "events.csv", "--zones", "zones.csv")
    traffic = ("traffic", "run", "--events", "events.csv", "--zones", "zones.csv", "--totals", "-")
    expected = geoshard.ok(*traffic).stdout
    assert expected.count("\n") > 1
    assert output_of(installed, *traffic, cwd=geoshard.folder) == expected


def test_it_loads_the_libraries_that_it_was_built_with(prefix):
    def libraries(path):
        return {Path(found).resolve() for found in re.findall(r"=> (\S+)", output_of("ldd", path))}

    installed = [*prefix.glob("bin/*"), *prefix.glob("lib/geoshard/*")]
    assert len(installed) >= 2
    for path in installed:
        assert libraries(path) == libraries(BINARY.parent / path.name)


def test_the_man_page_and_completion_are_where_the_tools_look(prefix):
    for path, flag in [
        ("man/man1/geoshard.1", "--man-page"),
        ("bash-completion/completions/geoshard", "--bash-completion"),
        ("zsh/site-functions/_geoshard", "--zsh-completion"),
    ]:
        text = (prefix / "share" / path).read_text()
        assert "carpool" in text and text == output_of(BINARY, flag)


def test_an_outside_project_brings_its_own_communicator_and_partitioner(prefix, batch, tmp_path):
    settings = (BINARY.parent / "CMakeCache.txt").read_text().splitlines()
    if "GEOSHARD_SANITIZE:BOOL=ON" in settings:
        pytest.skip("the example is not built with sanitizers")
    compiler = next(line for line in settings if line.startswith("CMAKE_CXX_COMPILER:"))
    source = prefix / "share/geoshard/examples/own_partitioner"
    output_of(
        "cmake",
        "-GNinja",
        "-S",
        source,
        "-B",
        tmp_path,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-D{compiler}",
    )
    output_of("cmake", "--build", tmp_path)
    launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", 4]
    paths = [*batch.arguments["join"][1:], tmp_path / "pairs.csv"]
    assert output_of(*launch, tmp_path / "own_partitioner", *paths) == "2 ranks, 13 cells\n"
    assert paths[-1].read_bytes() == batch.results["join"]
