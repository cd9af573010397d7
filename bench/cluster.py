"""The whole of cluster against a peer that only counts the links."""

import subprocess
import sys
from pathlib import Path

from measure import Bench, python

JOIN = ("--eps-sp", "100", "--eps-t", "5")
REST = ("--delta-t", 60, "--tsa", 2, "--w", 10, "--tau", "0.2", "--alpha-x", -3, "--k-x", -2)


def crossroads(bench: Bench, waves: int) -> Path:
    path = bench.data / f"cr{waves}.csv"
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with unfinished.open("w") as file:
            command = [sys.executable, str(bench.script("make_crossroads.py")), f"--waves={waves}"]
            subprocess.run(command, stdout=file, check=True)
        unfinished.rename(path)
    return path


def against_link_count(bench: Bench) -> None:
    flags = ("-o", bench.output("ours.csv"), *JOIN, *REST)
    small = bench.geoshard("cluster", crossroads(bench, 300), *flags)
    source = crossroads(bench, 3000)
    counter = python(bench.script("peer_links.py"), source, *JOIN)
    ours, peer = bench.duel(["cluster", source, *flags], counter)
    links = bench.report()["counts"]["links"]
    bench.compare("cluster", ours, "scipy", peer, links == int(peer.output.split()[0]))
    ratio = ours.seconds / small.seconds
    bench.note(
        "cluster", f"300 waves {small.seconds:.2f} s, 3000 {ours.seconds:.2f} s: {ratio:.1f}x"
    )
