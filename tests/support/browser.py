"""Drives headless Chromium through its DevTools protocol, over a pipe."""

import base64
import fcntl
import functools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from support.program import ROOT, unavailable

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-watchdog",
    "--disable-hang-monitor",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--disable-site-isolation-trials",
]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PATIENCE_S = 180

# The window's coordinates of the map's pixels that have about this colour.
PIXELS = """(colour, slack) => {
  const map = document.querySelector("canvas.data");
  if (!map?.width) return [];
  const copy = new OffscreenCanvas(map.width, map.height).getContext("2d");
  copy.drawImage(map, 0, 0);
  const { data } = copy.getImageData(0, 0, map.width, map.height);
  const { left, top } = map.getBoundingClientRect();
  const found = [];
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] > 100 && colour.every((part, j) => Math.abs(data[i + j] - part) <= slack)) {
      found.push([left + ((i / 4) % map.width), top + Math.floor(i / 4 / map.width)]);
    }
  }
  return found;
}"""


def until(probe):
    """The first true result of the probe."""
    deadline = time.monotonic() + PATIENCE_S
    while not (result := probe()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.2)
    return result


@functools.cache
def axe_source():
    if "GEOSHARD_CACHE" not in os.environ:
        unavailable("axe-core is installed only for tests that ./dev starts")
    modules = subprocess.check_output([sys.executable, ROOT / "tools/node_tools.py"], text=True)
    return (Path(modules.strip()) / "axe-core/axe.min.js").read_text()


class Browser:
    """One tab. `errors` and `requests` collect what the latest page logged and asked for."""

    def __init__(self, profile):
        program = shutil.which("chromium") or unavailable("chromium is not installed")
        command = [program, *FLAGS, ONLY_LOOPBACK, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")
        (their_input, commands), (answers, their_output) = os.pipe(), os.pipe()
        # Chromium wants its ends as descriptors 3 and 4, which may be in use until then.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 10) for end in (their_input, their_output)]
        actions = [(os.POSIX_SPAWN_DUP2, end, 3 + i) for i, end in enumerate(ends)]
        actions.append((os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0))
        self._process = os.posix_spawn(program, command, os.environ, file_actions=actions)
        for end in (their_input, their_output, *ends):
            os.close(end)
        self._commands, self._answers = commands, answers
        self._unread, self._calls, self._session = b"", 0, {}
        self.errors, self.requests = [], []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **tab, flatten=True)
        for domain in ("Runtime", "Log", "Network", "Page"):
            self.call(f"{domain}.enable")
        self.resize(1000, 640)

    def close(self):
        os.kill(self._process, signal.SIGTERM)
        os.waitpid(self._process, 0)
        os.close(self._commands)
        os.close(self._answers)

    def call(self, method, **params):
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": params, **self._session}
        unsent = json.dumps(message).encode() + b"\0"
        while unsent:
            unsent = unsent[os.write(self._commands, unsent) :]
        while (answer := self._next_message()).get("id") != self._calls:
            self._note(answer.get("method"), answer.get("params"))
        assert "error" not in answer, answer
        return answer["result"]

    def _next_message(self):
        while b"\0" not in self._unread:
            more = os.read(self._answers, 1 << 20)
            assert more, "Chromium has ended"
            self._unread += more
        message, self._unread = self._unread.split(b"\0", 1)
        return json.loads(message)

    def _note(self, event, details):
        if event == "Network.requestWillBeSent":
            if not details["request"]["url"].startswith(("data:", "blob:")):
                self.requests.append(details["request"]["url"])
        elif event == "Runtime.exceptionThrown":
            self.errors.append(details["exceptionDetails"].get("exception", {}).get("description"))
        elif event == "Runtime.consoleAPICalled" and details["type"] == "error":
            self.errors.append(
                [part.get("value", part.get("description")) for part in details["args"]]
            )
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.errors.append(details["entry"]["text"])

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def open(self, address):
        self.call("Page.navigate", url="about:blank")
        self.errors, self.requests = [], []
        self.call("Page.navigate", url=address)
        self.wait_for("document.querySelector('h1') !== null")

    def evaluate(self, expression):
        answer = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, expression):
        def probe():
            assert self.errors == []
            return self.evaluate(expression)

        return until(probe)

    def text(self, selector="body"):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText ?? ''")

    def wait_for_text(self, text, selector="body"):
        element = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"{element}?.innerText.includes({json.dumps(text)})")

    def pixels(self, colour, slack=6):
        found = self.evaluate(f"({PIXELS})({list(colour)}, {slack})")
        assert self.errors == []
        return found

    def press(self, label, within="body"):
        """Clicks the first button or link whose text starts so."""
        buttons = f"[...document.querySelectorAll({json.dumps(f'{within} :is(button, a)')})]"
        button = f"{buttons}.find((each) => each.textContent.startsWith({json.dumps(label)}))"
        self.wait_for(f"{button} !== undefined")
        self.evaluate(f"{button}.click()")

    def set(self, name, value):
        """Changes the control of that name, as a user would."""
        control = f"document.getElementsByName({json.dumps(name)})[0]"
        self.evaluate(
            f"{control}.{'checked' if isinstance(value, bool) else 'value'} = {json.dumps(value)}"
        )
        for event in ("input", "change"):
            self.evaluate(f"{control}.dispatchEvent(new Event('{event}'))")
        two_frames = "new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
        self.call("Runtime.evaluate", expression=two_frames, awaitPromise=True)

    def hover(self, x, y):
        """Returns the tooltip there."""
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        return self.wait_for("document.querySelector('.tooltip:not([hidden])')?.innerText")

    def click(self, x, y):
        where = {"x": x, "y": y, "button": "left", "clickCount": 1}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, **where)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def accessibility_faults(self):
        """What axe-core finds serious or critical in the page, but not in its frames."""
        self.evaluate(axe_source() + "; null")
        found = self.evaluate("axe.run({ iframes: false }).then((all) => all.violations)")
        return [
            (fault["id"], [node["html"] for node in fault["nodes"][:3]])
            for fault in found
            if fault["impact"] in ("serious", "critical")
        ]
