"""The files by which tables pass between Python and the program."""

import os
import tempfile

import pyarrow as pa

from ._declarations import Path
from ._errors import UsageError

BATCH_BYTES = 1 << 20  # Ranks divide a file by its batches.


def private_folder(parent: Path | None) -> tempfile.TemporaryDirectory[str]:
    try:
        place = None if parent is None else os.path.abspath(parent)
        return tempfile.TemporaryDirectory(prefix=".geoshard-", dir=place)
    except OSError as error:
        raise UsageError(
            f"cannot make a folder in {parent or tempfile.gettempdir()}: {error.strerror}",
            "name a folder that can be written to as `scratch`",
            arguments=["scratch"],
        ) from None


def write_table(path: str, table: pa.Table) -> None:
    rows = max(1, table.num_rows * BATCH_BYTES // max(table.nbytes, BATCH_BYTES))
    options = pa.ipc.IpcWriteOptions(unify_dictionaries=True)
    with pa.OSFile(path, "wb") as file, pa.ipc.new_file(file, table.schema, options=options) as ipc:
        ipc.write_table(table, max_chunksize=rows)


def read_table(path: str) -> pa.Table:
    """Into memory: a mapped file could not be removed from a network folder."""
    if path.endswith(".csv"):
        from pyarrow import csv

        return csv.read_csv(path)
    with pa.OSFile(path) as file:
        return pa.ipc.open_file(file).read_all()
