"""Exact spatial joins and movement analysis: frames in, frames out, on any number of ranks.

Each function starts the geoshard program, and exchanges Arrow files with it:

    per_zone = geoshard.join(zones, "pickups/*.parquet", sum=["fare"], ranks="auto").to_geopandas()
    run = geoshard.trips(fixes, roam="100m", flows=True)
    run.flows.to_polars(), run.report, run.map()
"""

from ._commands import *  # noqa: F403
from ._errors import DataError as DataError
from ._errors import Error as Error
from ._errors import GeoshardWarning as GeoshardWarning
from ._errors import UsageError as UsageError
from ._map import Map as Map
from ._options import VERSION
from ._result import Result as Result
from ._table import Table as Table

__version__ = VERSION
