"""One small input for every batch job, and what a single rank makes of it."""

import random
from dataclasses import dataclass

import pytest
from support.program import Program


@dataclass
class BatchJobs:
    arguments: dict[str, list]  # By the job's name, without the output.
    results: dict[str, bytes]
    phases: dict[str, list[str]]

    def job_list(self):
        """The same jobs for `geoshard run`, each writing NAME.csv."""
        jobs = []
        for name, (_, *words) in self.arguments.items():
            keys = ["source", "target"] if name in ("join", "near", "overlay") else ["positions"]
            job = dict(zip(keys, words, strict=False))
            flags = words[len(keys) :]
            job |= {key[2:]: value for key, value in zip(flags[::2], flags[1::2], strict=True)}
            jobs.append({"job": name, "output": f"{name}.csv", **job})
        return jobs


def triangles(count, seed):
    rng = random.Random(seed)
    for row in range(count):
        x, y = rng.randrange(200), rng.randrange(200)
        yield f"{row}\tPOLYGON(({x} {y},{x + 5} {y},{x} {y + 5},{x} {y}))\n"


@pytest.fixture(scope="session")
def batch(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("batch"))
    sides = [str(program.write(f"{seed}.tsv", "".join(triangles(4000, seed)))) for seed in (1, 2)]
    fleet, crossroads = (str(program.folder / name) for name in ("fleet.csv", "crossroads.csv"))
    program.ok("generate", "fleet", "-o", fleet, "--vehicles", 600)
    program.ok("generate", "crossroads", "-o", crossroads, "--waves", 30)
    ferries, piers = (str(program.folder / name) for name in ("ferries.csv", "piers.csv"))
    program.ok("generate", "harbour", "-o", ferries, "--zones", piers)
    arguments = {
        "join": ["join", *sides],
        "near": ["near", *sides, "--nearest", "3"],
        "overlay": ["overlay", *sides],
        "trips": ["trips", fleet, "--roam", "100m"],
        "tracks": ["tracks", ferries],
        "stays": ["stays", ferries],
        "visits": ["visits", ferries, "--zones", piers],
        "encounters": ["encounters", ferries],
        "cluster": ["cluster", crossroads, "--eps-sp", "100"],
        "hexbin": ["hexbin", fleet, "--levels", "5,9"],
    }
    jobs = BatchJobs(arguments, {}, {})
    for name, words in arguments.items():
        report = program.job(*words, "-o", "out.csv").report
        jobs.results[name] = program.bytes("out.csv")
        jobs.phases[name] = [phase["name"] for phase in report["phases"][1:]]
    return jobs
