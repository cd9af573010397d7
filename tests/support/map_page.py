"""Uses a map page in the browser as its reader does."""

import json
import math
from contextlib import contextmanager
from urllib.parse import unquote

from support.browser import until

HOTTEST = (253, 231, 37)
CHOSEN = (255, 255, 255)
RELATED = (255, 84, 200)
PINK = (240, 110, 180)
SEA = (12, 18, 27)
LAND = (29, 37, 49)

KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowRight": 39, "ArrowDown": 40}

# Of a table's element: its rows, as objects by their columns' names without the zone.
RECORDS = """(table) => {
  const names = [...table.querySelectorAll("th")].map((th) => th.textContent.replace(/ \\(.*/, ""));
  return [...table.tBodies[0].rows].map((row) =>
    Object.fromEntries([...row.cells].map((cell, i) => [names[i], cell.textContent])));
}"""
PAIRS = """(box) => [...box.querySelectorAll("dt")].map(
  (term) => [term.textContent, term.nextSibling.textContent])"""


@contextmanager
def opened(browser, geoshard, width=1000):
    """The page in its dark theme, which must log no error and load nothing."""
    address = (geoshard.folder / "map.html").as_uri()
    browser.resize(width, 700)
    scheme = {"name": "prefers-color-scheme", "value": "dark"}
    browser.call("Emulation.setEmulatedMedia", features=[scheme])
    browser.open(address)
    yield MapPage(browser)
    assert browser.errors == []
    assert {request.split("#")[0] for request in browser.requests} == {address}


def without_geometry(rows):
    return [{name: text for name, text in row.items() if name != "geometry"} for row in rows]


def filled(row):
    """What a tooltip has of a row."""
    return {name: text for name, text in row.items() if text and name != "geometry"}


class MapPage:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector, value="each.textContent"):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.browser.evaluate(f"[...{found}].map((each) => {value})")

    def figures(self):
        pairs = (text.split(" ", 1) for text in self.all(".figures div"))
        return {name: float(value.replace(",", "")) for value, name in pairs}

    def notes(self):
        return "\n".join(self.all(".note"))

    def legend(self):
        return self.browser.text(".legend")

    def ticks(self):
        return self.all(".ticks span")

    def tab(self, name):
        self.browser.press(name, ".bar nav")

    def page_of_rows(self):
        return self.all(".rows table", f"({RECORDS})(each)")[0]

    def rows(self, tab=None):
        """All that pass the filters, read a page at a time."""
        if tab:
            self.tab(tab)
        rows = self.page_of_rows()
        while not self.all("[aria-label='Later rows']", "each.disabled")[0]:
            self.button("Later rows")
            rows += self.page_of_rows()
        return rows

    def button(self, label):
        assert self.all(f"[aria-label={json.dumps(label)}]", "each.click()")

    def type(self, name, text):
        """Replaces the text of a field, and presses Enter."""
        self.all(f"[name={json.dumps(name)}]", "(each.focus(), each.value = '')")
        self.browser.call("Input.insertText", text=text)
        self.key("Enter")

    def key(self, key):
        event = {"key": key, "code": key, "windowsVirtualKeyCode": KEY_CODES[key]}
        text = {"text": "\r"} if key == "Enter" else {}
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", **event, **text)
        self.browser.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def choose(self, tab, column, text):
        """Finds the first row with that value, and clicks it."""
        self.tab(tab)
        self.type(f"filter {column}", f"={text}")
        self.all(".rows tbody tr:first-child", "each.click()")
        self.type(f"filter {column}", "")

    def listed(self, layer):
        """The rows of that layer which belong to the chosen one."""
        tables = self.all(f".details [data-layer={layer}] table", f"({RECORDS})(each)")
        return tables[0] if tables else []

    def span(self, first, end):
        """Chooses steps of the time filter, and returns their label."""
        self.button("All times")
        self.browser.set("From", first)
        self.browser.set("Until", end)
        return self.browser.text(".time output")

    def state(self):
        """What the address keeps, once it is up to date."""
        self.browser.evaluate("new Promise((go) => setTimeout(go, 200))")
        return json.loads(unquote(self.browser.evaluate("location.hash")[1:]))["state"]

    def look_at(self, longitude, latitude, zoom):
        self.state()
        saved = json.loads(unquote(self.browser.evaluate("location.hash")[1:]))
        saved["state"]["viewpoint"] = {"longitude": longitude, "latitude": latitude, "zoom": zoom}
        self.browser.evaluate(
            f"location.hash = encodeURIComponent({json.dumps(json.dumps(saved))})"
        )
        self.reload()

    def reload(self):
        self.browser.evaluate("document.querySelector('h1').remove()")
        self.browser.call("Page.reload")
        self.browser.wait_for("document.querySelector('h1') !== null")

    def pixel_of(self, longitude, latitude):
        """In the window, by Mercator's formula."""
        view = self.state()["viewpoint"]
        (box,) = self.all(".stage", "each.getBoundingClientRect().toJSON()")
        per_radian = 512 * 2 ** view["zoom"] / math.tau
        east = math.radians((longitude - view["longitude"] + 180) % 360 - 180)
        north = [math.asinh(math.tan(math.radians(y))) for y in (latitude, view["latitude"])]
        x = box["width"] / 2 + east * per_radian
        y = box["height"] / 2 - (north[0] - north[1]) * per_radian
        assert 0 < x < box["width"] and 0 < y < box["height"], "the place is out of view"
        return box["x"] + x, box["y"] + y

    def tip(self, x, y):
        """The tooltip at a pixel: its heading, and its values by name."""
        self.browser.evaluate("document.querySelector('.tooltip')?.setAttribute('hidden', '')")
        steps = iter(range(10**6))

        def probe():
            # The map may not be drawn yet, and a mouse that stands still asks only once.
            nudged = x + next(steps) % 2 / 4
            self.browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=nudged, y=y)
            return self.all(
                ".tooltip:not([hidden])", f"[each.firstChild.textContent, ({PAIRS})(each)]"
            )

        ((heading, pairs),) = until(probe)
        return heading, dict(pairs)

    def tip_at(self, longitude, latitude):
        return self.tip(*self.pixel_of(float(longitude), float(latitude)))

    def click_at(self, longitude, latitude):
        self.tip_at(longitude, latitude)
        self.browser.click(*self.pixel_of(longitude, latitude))
        self.browser.wait_for("!document.querySelector('.details').hidden")

    def spot(self, colour):
        """Waits for that colour among the data, and returns a pixel deep inside it."""
        pixels = set(map(tuple, until(lambda: self.browser.pixels(colour))))
        around = [(dx, dy) for dx in range(-2, 3) for dy in range(-2, 3)]
        return max(
            sorted(pixels), key=lambda at: sum((at[0] + x, at[1] + y) in pixels for x, y in around)
        )

    def has_colour_at(self, colour, longitude, latitude):
        x, y = self.pixel_of(longitude, latitude)
        return any(math.hypot(x - at[0], y - at[1]) < 3 for at in self.browser.pixels(colour, 30))

    def ground_at(self, longitude, latitude):
        x, y = self.pixel_of(longitude, latitude)
        place = f"{x} - each.getBoundingClientRect().x, {y} - each.getBoundingClientRect().y"
        (colour,) = self.all(
            ".land", f"[...each.getContext('2d').getImageData({place}, 1, 1).data]"
        )
        return tuple(colour[:3])

    def overflow(self):
        """By how many pixels the page is wider than the window."""
        root = "document.documentElement"
        return self.browser.evaluate(f"{root}.scrollWidth - {root}.clientWidth")
