"""Reads a map page without a browser."""

import base64
import json
import re
import zlib


def _naturals(packed):
    number = shift = 0
    for byte in packed:
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield number
            number = shift = 0


def _shapes(layer, columns, unpack):
    """For each row, a list of strokes, each a list of vertices."""
    how = layer["shapes"]
    if how is None:
        return [[] for _ in range(layer["rows"])]
    if "x" in how:
        places = zip(columns[how["x"]], columns[how["y"]], strict=True)
        return [[[(float(x), float(y))]] if x else [] for x, y in places]
    numbers = _naturals(unpack(f"{layer['id']}-shapes"))
    sizes = [[next(numbers) // 4 for _ in range(next(numbers))] for _ in range(layer["rows"])]
    place = [0, 0]

    def vertex():
        for axis in (0, 1):
            step = next(numbers)
            place[axis] += -(step + 1) // 2 if step % 2 else step // 2
        return place[0] * how["unit"], place[1] * how["unit"]

    return [[[vertex() for _ in range(size)] for size in row] for row in sizes]


def drawn_runs(geoshard, with_shapes=True):
    """Each has, by a layer's name, its `tables` column by column, its `links` and its `shapes`."""
    elements = dict(re.findall(r'id="([\w-]+)">([^<]*)<', geoshard.bytes("map.html").decode()))

    def unpack(name):
        return zlib.decompress(base64.b64decode(elements[name]))

    runs = json.loads(unpack("data"))["runs"]
    for run in runs:
        run.update(tables={}, links={}, shapes={})
        run["layers"] = {layer["name"]: layer for layer in run["layers"]}
        for name, layer in run["layers"].items():
            columns = [
                unpack(f"{layer['id']}-{i}").decode(errors="replace").split("\0")[:-1]
                for i in range(len(layer["columns"]))
            ]
            named = list(zip(layer["columns"], columns, strict=True))
            shown = len(named) - layer["link_columns"]
            run["tables"][name], run["links"][name] = dict(named[:shown]), dict(named[shown:])
            if with_shapes:
                run["shapes"][name] = _shapes(layer, columns, unpack)
    return runs


def drawn_rows(table, *columns):
    """Those columns of one of a run's tables, as a list of tuples."""
    return list(zip(*(table[column] for column in columns), strict=True))


def as_records(table):
    """As `Program.rows` gives a file."""
    return [dict(zip(table, row, strict=True)) for row in drawn_rows(table, *table)]
