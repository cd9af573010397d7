"""Reads a map page without a browser."""

import base64
import json
import re
import zlib


def drawn_runs(geoshard):
    page = geoshard.bytes("map.html").decode()
    packed = re.search(r'id="data">([^<]*)<', page)[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))["runs"]
