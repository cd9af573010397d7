"""What tracks, stays, visits and encounters do alike."""

import re

import pytest
from support.trips_reference import MIDNIGHT, Fix, as_csv

JOBS = [["tracks"], ["stays"], ["visits", "--zones", "zones.csv"], ["encounters"]]
NO_RESULT = {
    "no object has fixes at two times": as_csv(Fix(str(i), MIDNIGHT, 1.5, 1.5) for i in range(30)),
    "no row gives a position with a time": "id,time,lon,lat\na,,1.5,1.5\na,,1.6,1.5\n",
    "with a time; check --time": "id,lon,lat\na,1.5,1.5\na,1.6,1.5\n",
}


@pytest.fixture(autouse=True)
def zones(geoshard):
    geoshard.write("zones.csv", 'id,geometry\nz,"POLYGON((1 1,2 1,2 2,1 2,1 1))"\n')


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0])
@pytest.mark.parametrize("cause", NO_RESULT)
def test_a_feed_in_which_nothing_moves_has_an_empty_result_and_its_cause(geoshard, job, cause):
    geoshard.write("fixes.csv", NO_RESULT[cause])
    assert cause in geoshard.ok(job[0], "fixes.csv", *job[1:], "-o", "out.csv", ranks=2).stderr
    assert geoshard.rows("out.csv") == []


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job[0])
def test_objects_need_ids(geoshard, job):
    command = (job[0], "fixes.csv", *job[1:], "-o", "out.csv")
    geoshard.write(
        "fixes.csv", "time,lon,lat\n2024-01-01 10:00,1.5,1.5\n2024-01-01 10:01,1.5,1.5\n"
    )
    assert "--id" in geoshard.fails(*command)
    geoshard.write("fixes.csv", as_csv([Fix("a", MIDNIGHT, 1.5, 1.5), Fix("", MIDNIGHT, 1.5, 1.5)]))
    assert "fixes.csv:3: the id is empty" in geoshard.fails(*command, ranks=2)


def test_an_object_with_one_fix_counts_beside_others(geoshard):
    fixes = [Fix("moored", MIDNIGHT + t, 1.5, 1.5) for t in (0, 300, 600)] + [
        Fix("glimpsed", MIDNIGHT + 100, 1.5, 1.5001)
    ]
    geoshard.write("fixes.csv", as_csv(fixes))
    for job, rows in zip(JOBS, (4, 1, 2, 1), strict=True):
        geoshard.ok(job[0], "fixes.csv", *job[1:], "-o", "out.csv", ranks=4)
        assert len(geoshard.rows("out.csv")) == rows


def test_the_generated_harbour_has_what_it_says(geoshard):
    said = geoshard.ok(
        "generate",
        "harbour",
        "-o",
        "fixes.csv",
        "--zones",
        "zones.csv",
        "--lanes",
        130,
        "--crossings",
        3,
        "--seed",
        5,
    ).stdout
    for job, planted in zip(JOBS, re.findall(r"\d+", said), strict=True):
        geoshard.ok(job[0], "fixes.csv", *job[1:], "-o", "out.csv", ranks=2)
        assert len(geoshard.rows("out.csv")) == int(planted) > 0
    assert all(44 < float(row["closest_m"]) < 45 for row in geoshard.rows("out.csv"))


@pytest.mark.parametrize("job", [*JOBS, ["trips"]], ids=lambda job: job[0])
def test_an_object_that_reports_too_rarely_for_the_gap_is_warned_of(geoshard, job):
    often = [Fix("often", MIDNIGHT + 10 * i, 1.5 + i / 1000, 1.5) for i in range(100)]
    rarely = [Fix("rarely", MIDNIGHT + 1200 * i, 1.5 + i / 100, 1.6) for i in range(20)]
    geoshard.write("fixes.csv", as_csv(often + rarely))
    command = (job[0], "fixes.csv", *job[1:], "-o", "out.csv")
    assert "the fixes of 1 of the objects" in geoshard.ok(*command, ranks=2).stderr
    assert "of the objects" not in geoshard.ok(*command, "--gap", "30min").stderr
