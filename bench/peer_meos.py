"""Visits and encounters by PyMEOS, with a sequence for each run and Shapely's index.

usage: peer_meos.py visits FIXES.csv OUTPUT.csv ZONES.csv | encounters FIXES.csv OUTPUT.csv METRES
The fixes are id,time,lon,lat, with times in UTC; the zones are id,geometry.
"""

import csv
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import pymeos
import pyproj
import shapely

GAP_S = 900
Row = tuple[Any, ...]


def read_runs(path: str, keeps_lines: bool) -> pl.DataFrame:
    """In metres. Only an affine projection `keeps_lines` that are straight in degrees."""
    fixes = pl.read_csv(path, schema_overrides={"id": pl.String, "time": pl.String})
    fixes = fixes.with_columns(pl.col("time").str.strip_suffix("Z").str.to_datetime())
    fixes = fixes.unique(["id", "time"], keep="first", maintain_order=True).sort("id", "time")
    lon, lat = fixes["lon"].to_numpy(), fixes["lat"].to_numpy()
    local = pyproj.Proj(proj="sterea", lon_0=np.median(lon), lat_0=np.median(lat), ellps="WGS84")
    x, y = (lon * 1e5, lat * 1e5) if keeps_lines else local(lon, lat)
    is_silent = pl.col("time").diff().dt.total_seconds() > GAP_S
    run = ((pl.col("id") != pl.col("id").shift()) | is_silent).fill_null(True).cum_sum()
    instant = pl.format("POINT({} {})@{}+00", "x", "y", "time")
    return (
        fixes.with_columns(x=x, y=y, run=run)
        .group_by("run", maintain_order=True)
        .agg(
            pl.first("id"),
            text=instant.str.join(","),
            start=pl.min("time"),
            end=pl.max("time"),
            west=pl.min("x"),
            south=pl.min("y"),
            east=pl.max("x"),
            north=pl.max("y"),
        )
    )


def sequences_of(runs: pl.DataFrame) -> list[Any]:
    return [pymeos.TGeomPointSeq(f"[{text}]") for text in runs["text"]]


def boxes_of(runs: pl.DataFrame, margin: float = 0) -> Any:
    west, south, east, north = runs.select("west", "south", "east", "north").to_numpy().T
    return shapely.box(west - margin, south - margin, east + margin, north + margin)


def visits(fixes: str, zones_path: str) -> Iterator[Row]:
    runs, zones = read_runs(fixes, True), pl.read_csv(zones_path)
    shapes = shapely.transform(shapely.from_wkt(list(zones["geometry"])), lambda xy: xy * 1e5)
    sequences, ids, names = sequences_of(runs), list(runs["id"]), list(zones["id"])
    yield "id", "zone", "start", "end"
    for run, zone in shapely.STRtree(shapes).query(boxes_of(runs)).T:
        if (inside := sequences[run].at(shapes[zone])) is not None:
            for span in inside.time().spans():
                yield ids[run], names[zone], span.lower().timestamp(), span.upper().timestamp()


def encounters(fixes: str, metres: str) -> Iterator[Row]:
    runs, within = read_runs(fixes, False), float(metres)
    sequences, ids = sequences_of(runs), runs["id"].to_numpy()
    start, end = runs["start"].to_numpy(), runs["end"].to_numpy()
    a, b = shapely.STRtree(boxes_of(runs)).query(boxes_of(runs, within))
    together = (ids[a] < ids[b]) & (start[a] <= end[b]) & (start[b] <= end[a])
    yield "first_id", "second_id", "start", "end", "closest_m"
    for i, j in zip(a[together], b[together], strict=True):
        near = sequences[i].within_distance(sequences[j], within)
        if near is not None and (times := near.when_true()) is not None:
            for span in times.spans():
                closest = sequences[i].at(span).nearest_approach_distance(sequences[j].at(span))
                yield ids[i], ids[j], span.lower().timestamp(), span.upper().timestamp(), closest


if __name__ == "__main__":
    pymeos.pymeos_initialize("UTC")
    job, source, target, argument = sys.argv[1:]
    with open(target, "w", newline="") as file:
        csv.writer(file).writerows(
            {"visits": visits, "encounters": encounters}[job](source, argument)
        )
