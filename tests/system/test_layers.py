"""Includes point down the house that docs/architecture.md draws."""

import re

import pytest
from support.program import ROOT

# From the ground up. The rooms of one floor do not know each other.
FLOORS = [
    ["include"],
    ["core"],
    ["partitioners", "mpi", "geometry"],
    ["engine", "io/bytes"],
    ["io/formats"],
    ["io/read", "io/write"],
    ["stores"],
    ["pairs", "movement"],
    ["jobs"],
    ["web"],
    ["cli"],
]
FLOOR_OF = {room: floor for floor, rooms in enumerate(FLOORS) for room in rooms}
ON_ONE_RANK = {"io/bytes", "io/formats"}
JOB_HEADERS = {f"geoshard/{job.name}.hpp" for job in (ROOT / "src/jobs").iterdir()}


def room_of(path):
    if path in JOB_HEADERS:
        return "jobs/" + path.removeprefix("geoshard/").removesuffix(".hpp")
    top, *rest = path.split("/")
    return {"geoshard": "include", "io": f"io/{rest[0]}", "jobs": f"jobs/{rest[0]}"}.get(top, top)


def may_include(file, header):
    own, other = room_of(file), room_of(header)
    if own in ON_ONE_RANK and other in ("mpi", "engine"):
        return False
    own_floor, other_floor = (FLOOR_OF[re.sub("^jobs/.*", "jobs", room)] for room in (own, other))
    return own == other or other_floor < own_floor


def sources():
    for folder, base in (("src", "src"), ("include", "include"), ("partitioners", ".")):
        for path in (ROOT / folder).rglob("*.[ch]pp"):
            yield str(path.relative_to(ROOT / base)), path.read_text()


def test_no_include_points_up_or_sideways():
    includes = [
        (file, header)
        for file, text in sources()
        for header in re.findall(r'^#include "(.*)"', text, re.MULTILINE)
    ]
    assert len(includes) > 1000
    assert [pair for pair in includes if not may_include(*pair)] == []


def test_only_one_folder_calls_mpi():
    callers = [file for file, text in sources() if re.search(r"\bMPI_\w+\(|boost::mpi::", text)]
    assert {room_of(file) for file in callers} == {"mpi"}


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("core/text.cpp", "mpi/comm.hpp"),
        ("io/bytes/pipe.cpp", "io/formats/registry.hpp"),
        ("io/formats/json/json_input.cpp", "engine/job.hpp"),
        ("io/formats/registry.cpp", "io/write/ordered_output.hpp"),
        ("io/read/read_table.cpp", "io/write/result_table.hpp"),
        ("pairs/sides.cpp", "geoshard/join.hpp"),
        ("jobs/trips/trips.cpp", "jobs/cluster/links/cache.hpp"),
    ],
)
def test_the_rule_refuses(file, header):
    assert not may_include(file, header)
