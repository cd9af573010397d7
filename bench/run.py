"""Times geoshard beside its peers, file to file, on 2 ranks. Start it with ./dev bench."""

import argparse
import os
import sys
from pathlib import Path

import cluster
import earlier
import frames
import join
import limits
import near
import near_growth
import positions
import scaling
import tenfold
import together
import traffic
import weak_scaling
from measure import ROOT, Bench

import movement

SUITES = {
    "limits": limits.limits,
    "join": join.against_shapely,
    "join-peers": join.against_other_peers,
    "join-count": near.counts,
    "near": near.pickups,
    "overlay": near.overlays,
    "near-growth": near_growth.growth_and_memory,
    "trips": positions.trips,
    "trips-shuffled": positions.shuffled_trips,
    "hexbin": positions.hexbin,
    "formats": positions.parquet_and_gzip,
    "tracks": movement.tracks,
    "movement": movement.beside_trips,
    "movement-peers": movement.against_peers,
    "harbour": movement.harbour_agreement,
    "depot": movement.depot,
    "frames": frames.against_sjoin,
    "cluster": cluster.against_link_count,
    "traffic": traffic.from_files,
    "traffic-kafka": traffic.from_kafka,
    "growth": positions.growth,
    "scaling": scaling.ranks_and_memory,
    "tenfold": tenfold.tenfold,
    "skew": scaling.skewed_join,
    "second-rank": together.second_rank,
    "geopackage": together.geopackage,
    "shuffle": together.large_shuffle,
    "weak": weak_scaling.weak_scaling,
    "projection": weak_scaling.projections,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    cache = Path(os.environ["GEOSHARD_CACHE"]) / "bench"
    parser.add_argument("--data", type=Path, default=cache, help="where workloads are kept")
    parser.add_argument(
        "--repeats", type=int, default=5, help="runs of each side; the median counts"
    )
    parser.add_argument(
        "--against", type=Path, metavar="PROGRAM", help="an earlier geoshard, in place of the peers"
    )
    arguments = parser.parse_args()
    known = list(earlier.SUITES if arguments.against else SUITES)
    if unknown := set(arguments.suites) - set(known):
        parser.error(f"there is no suite {', '.join(unknown)}")
    shared = ROOT.parent / "shared"
    if not (shared / "bench").is_dir():
        parser.error(f"the workload generators and peers are not in {shared}")

    bench = Bench(arguments.data, shared, arguments.repeats)
    bench.output("").mkdir(parents=True, exist_ok=True)
    for suite in arguments.suites or known:
        if arguments.against:
            earlier.compare(bench, suite, arguments.against.resolve())
        else:
            SUITES[suite](bench)
    if bench.disagreements:
        sys.exit("answers differ: " + "; ".join(bench.disagreements))


if __name__ == "__main__":
    main()
