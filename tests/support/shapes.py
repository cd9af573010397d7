"""What Shapely 1.8, which Debian 12 has, cannot do by itself."""

import math
from itertools import pairwise

from shapely.geometry import mapping, shape


def with_short_edges(geometry, longest):
    def divided(items):
        if not isinstance(items[0][0], float):
            return [divided(item) for item in items]
        points = [items[0]]
        for (x, y), end in pairwise(items):
            steps = math.ceil(math.dist((x, y), end) / longest)
            shares = (step / steps for step in range(1, steps))
            points += [(x + (end[0] - x) * s, y + (end[1] - y) * s) for s in shares] + [end]
        return points

    if geometry.geom_type.endswith("Point"):
        return geometry
    found = mapping(geometry)
    return shape({**found, "coordinates": divided(found["coordinates"])})
