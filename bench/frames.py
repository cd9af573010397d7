"""The Python package against GeoPandas, from frames in memory to a frame in memory."""

import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import geopandas
import polars as pl
import shapely
from join import WORKLOADS
from measure import ROOT, Bench

sys.path.insert(0, str(ROOT / "python"))
os.environ["GEOSHARD"] = str(ROOT / "build/geoshard")

import geoshard  # noqa: E402


def frame_of(path: Path) -> Any:
    texts = pl.read_csv(path, separator="\t", has_header=False)[:, 1].to_numpy()
    return geopandas.GeoDataFrame(geometry=shapely.from_wkt(texts), crs=4326)


def median_of(repeats: int, call: Callable[[], Any]) -> tuple[float, Any]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def ours(source: Any, target: Any, ranks: int = 2) -> Any:
    return geoshard.join(source, target, ranks=ranks, quiet=True).to_geopandas()


def sjoin(source: Any, target: Any) -> Any:
    """On new frames, since a frame keeps the index that the first join has built."""
    return geopandas.sjoin(source.copy(), target.copy())


def sjoin_and_relate(source: Any, target: Any) -> Any:
    """The same answer as ours: each pair with its matrix."""
    pairs = sjoin(source, target)
    partners = target.geometry.array.take(pairs["index_right"].to_numpy())
    return pairs.assign(matrix=pairs.geometry.array.relate(partners))


def agree(our_pairs: Any, their_pairs: Any) -> bool:
    theirs = their_pairs.reset_index(names="source").rename(columns={"index_right": "target"})
    columns = [name for name in ("source", "target", "matrix") if name in theirs]
    return bool(our_pairs[columns].equals(theirs[columns].sort_values(columns, ignore_index=True)))


def against_sjoin(bench: Bench) -> None:
    folder, _ = bench.workload("join", bench.script("make_join_workloads.py"))
    for name in ("water", "zones"):
        sides = [frame_of(folder / f"{side}.tsv") for side in WORKLOADS[name]]
        our_seconds, our_pairs = median_of(bench.repeats, partial(ours, *sides))
        for peer in (sjoin, sjoin_and_relate):
            seconds, pairs = median_of(bench.repeats, partial(peer, *sides))
            is_same = agree(our_pairs, pairs)
            bench.note(
                f"frames {name}",
                f"{our_seconds:6.2f} s   {peer.__name__:<17}{seconds:7.2f} s "
                f"{seconds / our_seconds:6.1f}x  {'same' if is_same else 'DIFFERENT'} answer",
            )
            if not is_same:
                bench.disagreements.append(f"frames {name} against {peer.__name__}")
    few = sides[0].head(10)
    for ranks in (1, 2):
        seconds, _ = median_of(bench.repeats, partial(ours, few, few, ranks))
        bench.note("frames ten rows", f"{seconds:6.2f} s   with ranks={ranks}")
