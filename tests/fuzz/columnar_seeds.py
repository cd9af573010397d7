"""Writes small Parquet and Arrow files into a folder."""

import decimal
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

POINT = pa.struct([("x", pa.float64()), ("y", pa.float64())])
RING = [(0, 0), (1, 0), (0, 1), (0, 0)]
POLYGONS = pa.field(
    "shape", pa.list_(pa.list_(POINT)), metadata={"ARROW:extension:name": "geoarrow.polygon"}
)
TABLES = {
    "positions": pa.table(
        {
            "id": ["a", None, "bb", "a"],
            "time": pa.array([1, 2, None, 4], pa.timestamp("us", "UTC")),
            "lon": [1.5, 2.5, 3.5, None],
        }
    ),
    "types": pa.table(
        {
            "kind": pa.array(["x", "y"]).dictionary_encode(),
            "day": pa.array([1, None], pa.date32()),
            "fare": [decimal.Decimal("1.25"), None],
            "more": [{"flag": True}, None],
        }
    ),
    "shapes": pa.table([[[RING], None]], pa.schema([POLYGONS])),
}

folder = Path(sys.argv[1])
for name, table in TABLES.items():
    for version in ("1.0", "2.0"):
        path = folder / f"{name}-{version}.parquet"
        pq.write_table(
            table,
            path,
            compression="none",
            data_page_version=version,
            use_dictionary=version == "1.0",
            max_rows_per_page=2,
        )
    for kind in (pa.ipc.new_file, pa.ipc.new_stream):
        with kind(folder / f"{name}-{kind.__name__}.arrow", table.schema) as writer:
            writer.write_table(table)
