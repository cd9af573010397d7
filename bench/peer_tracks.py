"""Each fix's step, speed and heading as a user of DuckDB or Polars would compute them, on a sphere.

usage: peer_tracks.py duckdb|polars FIXES.csv OUTPUT.csv|OUTPUT.parquet
"""

import sys

GAP_S = 900
EARTH_RADIUS_M = 6371008.8


def with_duckdb(source: str, target: str) -> None:
    import duckdb

    duckdb.execute(
        f"""
        copy (
          with steps as (
            select id, time, lon, lat, radians(lat) as y, radians(lag(lat) over car) as y0,
              radians(lon - lag(lon) over car) as dx,
              epoch(time) - epoch(lag(time) over car) as span
            from read_csv($source, types={{'time': 'timestamp'}})
            window car as (partition by id order by time)),
          measured as (
            select *, if(span <= {GAP_S}, span, null) as step_s,
              if(span <= {GAP_S}, {2 * EARTH_RADIUS_M} * asin(sqrt(
                sin((y - y0) / 2) ** 2 + cos(y) * cos(y0) * sin(dx / 2) ** 2)), null) as step_m
            from steps)
          select id, time, lon, lat,
            count(*) filter (span > {GAP_S}) over (partition by id order by time) as run,
            step_s, round(step_m, 3) as step_m, round(step_m / step_s * 3.6, 3) as speed_km_h,
            if(step_m > 0, round((degrees(atan2(sin(dx) * cos(y),
              cos(y0) * sin(y) - sin(y0) * cos(y) * cos(dx))) + 360) % 360, 2), null) as heading
          from measured order by id, time
        ) to $target""",
        {"source": source, "target": target},
    )


def with_polars(source: str, target: str) -> None:
    import polars as pl

    car, y = pl.col("id").to_physical(), pl.col("lat").radians()
    y0, dx = y.shift(), pl.col("lon").diff().radians()
    span = pl.col("time").diff().dt.total_seconds()
    is_first = (car != car.shift()).fill_null(True)
    starts = pl.col("starts").cum_sum()
    half_chord = ((y - y0) / 2).sin() ** 2 + y.cos() * y0.cos() * (dx / 2).sin() ** 2
    heading = pl.arctan2(dx.sin() * y.cos(), y0.cos() * y.sin() - y0.sin() * y.cos() * dx.cos())
    steps = (
        pl.scan_csv(source, schema_overrides={"id": pl.Categorical})
        .select("id", pl.col("time").str.to_datetime("%Y-%m-%dT%H:%M:%SZ"), "lon", "lat")
        .sort(car, "time")
        .with_columns(first=is_first, starts=is_first | (span > GAP_S))
        .with_columns(
            run=starts - pl.when("first").then(starts).forward_fill(),
            step_s=pl.when(~pl.col("starts")).then(span),
            step_m=pl.when(~pl.col("starts")).then(2 * EARTH_RADIUS_M * half_chord.sqrt().arcsin()),
        )
        .with_columns(
            pl.col("step_m").round(3),
            speed_km_h=(pl.col("step_m") / pl.col("step_s") * 3.6).round(3),
            heading=pl.when(pl.col("step_m") > 0).then((heading.degrees() % 360).round(2)),
        )
        .drop("first", "starts")
    )
    if target.endswith(".parquet"):
        steps.sink_parquet(target, compression="snappy")
    else:
        steps.sink_csv(target)


if __name__ == "__main__":
    {"duckdb": with_duckdb, "polars": with_polars}[sys.argv[1]](*sys.argv[2:])
