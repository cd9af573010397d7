"""Gives a join's rows the very shapes of the GeoDataFrame that they come from.

The program would write a shape again for each of its pairs, which can take longer than the join.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from ._frames import Frame
from ._inputs import SIDES

SHOW_SOURCES = ("count", "sum", "mean", "min", "max", "distinct", "by", "period", "keep-unmatched")
CHOOSE_OTHER_SHAPES = ("crs", "geometry", "lon", "lat")

# Text that the program would not give back as it is: it trims ids, and reads 999.0 as 999.
ALTERED_ID = r"^$|^\s|\s$|\.0*$|[|\\\x00]"


@dataclass
class OwnShapes:
    side: str
    frame: Frame

    def of_rows(self, table: pa.Table) -> Any:
        """An array of GeoPandas. `table` has its ids in the type of the index."""
        import pyarrow.compute as pc

        rows = pc.index_in(table[self.side], self.frame.table[self.frame.index[0]].combine_chunks())
        return self.frame.shapes.take(rows.fill_null(-1).to_numpy(), allow_fill=True)


def own_shapes(
    frames: Mapping[str, list[Frame]], given: Mapping[str, list[str]]
) -> OwnShapes | None:
    """None if only the program can tell whose shapes the rows have, or what they are."""
    sides = {
        side: found[0]
        for side, role in zip(SIDES, SIDES if "target" in given else 2 * ["source"], strict=True)
        if len(found := frames.get(role, [])) == 1 and found[0].shapes is not None
    }
    prefixes = ("", "source-", "target-")
    if "source" not in sides or any(p + o in given for p in prefixes for o in CHOOSE_OTHER_SHAPES):
        return None
    side = shown_side(sides, given)
    if side not in sides or "dissolve" in given:
        return None
    frame, crs = sides[side], sides["source"].shapes.crs
    # A side of unknown system is taken to be in the other's.
    if frame.shapes.crs != crs or (crs is None and not is_unknown(sides.get("target"))):
        return None
    ids = given.get(f"{side}-id") or given.get("id")
    return OwnShapes(side, frame) if ids == frame.index and names_its_rows(frame) else None


def is_unknown(frame: Frame | None) -> bool:
    return frame is not None and frame.shapes.crs is None


def shown_side(sides: Mapping[str, Frame], given: Mapping[str, list[str]]) -> str | None:
    """As `output_geometry` is documented. What the program would refuse is left to it."""
    only = given.get("unmatched", [None])[0]
    if any(option in given for option in SHOW_SOURCES):
        only = "source"
    if "output-geometry" in given:
        wanted = given["output-geometry"][0]
        return wanted if only in (None, wanted) else None
    if only is not None or len(sides) < 2:
        return only
    return min(SIDES, key=lambda side: sides[side].points / max(len(sides[side].shapes), 1))


def names_its_rows(frame: Frame) -> bool:
    if len(frame.index) != 1 or not frame.has_unique_index:
        return False
    ids = frame.table[frame.index[0]]
    if pa.types.is_string(ids.type) or pa.types.is_large_string(ids.type):
        import pyarrow.compute as pc

        return not ids.null_count and not pc.any(pc.match_substring_regex(ids, ALTERED_ID)).as_py()
    return bool(pa.types.is_integer(ids.type) and not ids.null_count)
