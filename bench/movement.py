"""tracks, stays, visits and encounters against DuckDB, Polars, trackintel and PyMEOS."""

import importlib.util
from pathlib import Path

import numpy as np
import polars as pl
import shapely
from measure import ROOT, Bench, Word, python, time_once
from positions import PEERS, fleet

# As many positions as each peer gets through in one or two minutes.
MINUTE_OF_ROWS = {"stays": 600_000, "visits": 600_000, "encounters": 700_000}
# Noise in degrees, vehicles, and seconds between fixes.
DEPOTS = ((0, 1000, 30), (0, 2000, 120), (0, 2000, 30), (2e-5, 1000, 30), (2e-5, 2000, 120))
MEOS = ROOT / "bench/peer_meos.py"


def has_peer(bench: Bench, module: str) -> bool:
    if importlib.util.find_spec(module) is None:
        bench.note(module, "is not installed")
    return importlib.util.find_spec(module) is not None


def zones_over(bench: Bench, source: Path, count: int) -> Path:
    """The Voronoi cells of some of the positions, with a vertex every 200 m or so."""
    path = bench.data / f"zones_{source.stem}.csv"
    if not path.exists():
        places = pl.read_csv(source, columns=["lon", "lat"], n_rows=1_000_000).unique(
            maintain_order=True
        )
        # Or borders would run through other positions, on a side that rounding picks.
        nudges = np.random.default_rng(1).uniform(0, 1e-5, (count, 2))
        seeds = shapely.points(places.sample(count, seed=1).to_numpy() + nudges)
        cells = shapely.voronoi_polygons(shapely.multipoints(seeds), ordered=True).geoms
        shapes = shapely.segmentize(shapely.intersection(cells, shapely.buffer(seeds, 0.2)), 0.002)
        pl.DataFrame({"id": range(count), "geometry": list(shapely.to_wkt(shapes, 7))}).write_csv(
            path
        )
    return path


def depots_in(bench: Bench, source: Path, count: int) -> Path:
    """Circles of about 300 m round some of the positions."""
    path = bench.data / f"depots_{source.stem}.csv"
    places = pl.read_csv(source, columns=["lon", "lat"], n_rows=1_000_000).sample(count, seed=1)
    shapes = shapely.buffer(shapely.points(places.to_numpy()), 0.003)
    pl.DataFrame({"id": range(count), "geometry": list(shapely.to_wkt(shapes, 7))}).write_csv(path)
    return path


def tracks(bench: Bench) -> None:
    source, _ = fleet(bench, 40)
    for ending, scan in ((".parquet", pl.scan_parquet), (".csv", pl.scan_csv)):
        our_path, script = bench.output("ours" + ending), ROOT / "bench/peer_tracks.py"
        commands = {
            name: python(script, name, source, bench.output(name + ending)) for name in PEERS
        }
        ours, peers = bench.race(["tracks", source, "-o", our_path], commands)
        sums = [pl.len(), pl.sum("run"), pl.sum("step_s"), pl.sum("step_m")]
        *counts, length = scan(our_path).select(sums).collect().row(0)
        for name, peer in peers.items():
            peer_path = bench.output(name + ending)
            *peer_counts, peer_length = scan(peer_path).select(sums).collect().row(0)
            agree = counts == peer_counts and abs(length / peer_length - 1) < 0.003
            bench.compare(f"tracks to {ending}", ours, name, peer, agree)


def beside_trips(bench: Bench) -> None:
    source, _ = fleet(bench, 40)
    output = bench.output("ours.csv")
    trips = bench.geoshard("trips", source, "-o", output, "--roam", "100m").seconds
    jobs: list[list[Word]] = [
        ["stays"],
        ["visits", "--zones", depots_in(bench, source, 1000)],
        ["visits", "--zones", zones_over(bench, source, 1000)],
    ]
    for job, *flags in jobs:
        seconds = bench.geoshard(job, source, "-o", output, *flags).seconds
        rows = bench.report()["counts"][job]
        bench.note(
            str(job),
            f"{seconds:.2f} s for {rows} rows, {seconds / trips:.2f} times "
            f"the {trips:.2f} s of trips --roam",
        )


def against_peers(bench: Bench) -> None:
    ours_path, peer_path = bench.output("ours.csv"), bench.output("peer.csv")
    for job, rows in MINUTE_OF_ROWS.items():
        name = "trackintel" if job == "stays" else "pymeos"
        if not has_peer(bench, name):
            continue
        source, _ = bench.workload(
            f"p{rows}.csv", bench.script("make_positions.py"), "--rows", rows
        )
        if job == "stays":
            flag: tuple[str, Word] = ("--places", bench.output("places.csv"))
            rest = (bench.output("peer_places.csv"), "--gap", 3 * 1440)
            command = python(bench.script("peer_stays.py"), source, peer_path, *rest)
        else:
            flag = (
                ("--zones", zones_over(bench, source, 1000))
                if job == "visits"
                else ("--within", 100)
            )
            command = python(MEOS, job, source, peer_path, flag[1])
        ours, peer = bench.duel([job, source, "-o", ours_path, *flag], command)
        found, theirs = (pl.read_csv(path).height for path in (ours_path, peer_path))
        bench.compare(
            f"{job}, {rows // 1000} k", ours, name, peer, f"{found} rows against {theirs}"
        )


def paired(ours: Path, peer: Path, keys: list[str], times: list[str]) -> pl.DataFrame:
    """Each row of one beside the other's of that number for its keys."""
    epochs = [pl.col(name).str.to_datetime(time_zone="UTC").dt.epoch("us") / 1e6 for name in times]
    tables = [pl.read_csv(ours).with_columns(start=epochs[0], end=epochs[1]), pl.read_csv(peer)]
    numbered = [
        table.sort("start").with_columns(n=pl.int_range(pl.len()).over(keys)) for table in tables
    ]
    return numbered[0].join(numbered[1], [*keys, "n"], how="full", suffix="_peer")


def greatest_error(both: pl.DataFrame, column: str) -> float:
    """Infinite if a row has no counterpart."""
    errors = (both[column] - both[f"{column}_peer"]).abs().fill_null(np.inf)
    return float(errors.to_numpy().max())


def with_quarter_steps(source: Path) -> Path:
    """A ship's step is straight in degrees, and so bends by up to 2 cm in metres."""
    fixes = pl.read_csv(source, try_parse_dates=True).unique(["id", "time"], keep="first")
    steps = fixes.sort("id", "time").with_columns(
        pl.col("time", "lon", "lat").diff().over("id").name.prefix("step_")
    )
    steps = steps.filter(pl.col("step_time") <= pl.duration(minutes=15))
    between = [
        steps.select("id", *(pl.col(c) - pl.col(f"step_{c}") * part for c in fixes.columns[1:]))
        for part in (0.25, 0.5, 0.75)
    ]
    path = source.with_stem(source.stem + "_quarters")
    pl.concat([fixes, *between]).write_csv(path)
    return path


def harbour_agreement(bench: Bench) -> None:
    """A border agrees if it is within 1 ms, or within the time that the distance takes for 1 cm."""
    if not has_peer(bench, "pymeos"):
        return
    source, ours, peer = (
        bench.data / "harbour.csv",
        bench.output("ours.csv"),
        bench.output("peer.csv"),
    )
    feed = pl.read_csv(bench.shared / "data/positions/NYHarbor_2020_06_30_first_hour.csv")
    feed.select(id="MMSI", time="BaseDateTime", lon="LON", lat="LAT").write_csv(source)
    zones = zones_over(bench, source, 60)
    bench.geoshard("visits", source, "--zones", zones, "-o", ours, "--keep-doubtful")
    time_once(python(MEOS, "visits", source, peer, zones))
    both = paired(ours, peer, ["id", "zone"], ["enter_time", "leave_time"])
    error_s = max(greatest_error(both, "start"), greatest_error(both, "end"))
    bench.note("harbour visits", f"{both.height} rows, within {error_s * 1e3:.3f} ms of PyMEOS")

    bench.geoshard("encounters", source, "-o", ours, "--keep-doubtful")
    keys, times = ["first_id", "second_id"], ["start_time", "end_time"]
    sides, quarters = {}, with_quarter_steps(source)
    for metres in ("99.99", "100", "100.01"):
        time_once(python(MEOS, "encounters", quarters, peer, metres))
        sides[metres] = pl.read_csv(peer)
        if metres == "100":
            both = paired(ours, peer, keys, times)

    def is_covered(inner: pl.DataFrame, outer: pl.DataFrame) -> bool:
        pairs = inner.with_row_index().join(outer, keys, suffix="_outer")
        holds = (pl.col("start_outer") - 1e-3 <= pl.col("start")) & (
            pl.col("end") <= pl.col("end_outer") + 1e-3
        )
        return pairs.filter(holds)["index"].n_unique() == inner.height

    found = both.select(*keys, "start", "end").drop_nulls()
    is_between = is_covered(sides["99.99"], found) and is_covered(found, sides["100.01"])
    error_m = greatest_error(both, "closest_m")
    bench.note(
        "harbour encounters",
        f"{both.height} rows, closest within {error_m * 1e3:.1f} mm; "
        f"between PyMEOS's for 1 cm less and more: {is_between}",
    )
    if error_s > 1e-3 or error_m > 0.01 or not is_between:
        bench.disagreements.append("the harbour against PyMEOS")


def depot(bench: Bench) -> None:
    """Vehicles that stand within 60 m of each other all day, with and without noise."""
    output = bench.output("ours.parquet")
    for noise, vehicles, interval_s in DEPOTS:
        rng, source = np.random.default_rng(1), bench.data / "depot.parquet"
        ids = np.tile(np.arange(vehicles), 86400 // interval_s)
        seconds = np.arange(ids.size) // vehicles * interval_s + ids % interval_s
        spots = rng.uniform(0, 4e-4, (vehicles, 2)) + np.array([9, 48])
        places = (spots[ids] + rng.normal(0, noise, (ids.size, 2))).round(6)
        table = {
            "id": ids,
            "time": 1_700_000_000 + seconds,
            "lon": places[:, 0],
            "lat": places[:, 1],
        }
        pl.DataFrame(table).write_parquet(source)
        taken_s = bench.geoshard("encounters", source, "-o", output).seconds
        rows = bench.report()["counts"]["encounters"]
        bench.note(
            "depot" + (", noisy" if noise else ""),
            f"{vehicles} vehicles, {ids.size} fixes, {rows} rows: {taken_s:.2f} s",
        )
