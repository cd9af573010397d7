"""Starts `geoshard serve`, and uses it through plain requests or through its page."""

import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import threading
from http.client import HTTPConnection
from urllib.parse import parse_qsl, urlencode, urlsplit

from support.browser import until
from support.program import Program

UNDER_WAY = ("running", "cancelling")
POINTS = "lon,lat,name\n1,1,a\n1.001,1,b\n3,3,c\n"
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "ArrowUp": 38, "ArrowDown": 40}


class Server:
    """It runs in a process group of its own, as it would under a shell."""

    def __init__(self, root, *arguments):
        self.root, self._arguments = root, arguments
        self.serve()

    def serve(self):
        self._process = subprocess.Popen(
            Program(self.root).command("serve", self.root, *self._arguments),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.address = self._process.stdout.readline().strip()
        assert self.address, self._process.stderr.read()
        self.port = urlsplit(self.address).port
        self.token = dict(parse_qsl(urlsplit(self.address).query))["token"]

    def stop(self, how=signal.SIGTERM):
        """Signals the whole group, as a terminal does. Returns the exit code and the last words."""
        os.killpg(self._process.pid, how)
        said = self._process.communicate(timeout=60)[1]
        return self._process.returncode, said

    def close(self):
        """Leaves no job behind either."""
        if self._process.poll() is not None:
            self.serve()
        for run in self.runs():
            if run["state"] in UNDER_WAY:
                self.ask("cancel", {}, run=run["number"])
                self.ended(run["number"])
        assert self.stop()[0] == 0

    def ask(self, route, body=None, headers=None, **query):
        with contextlib.closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            target = f"/{route}?{urlencode({'token': self.token, **query})}"
            method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
            connection.request(method, target, content, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()

    def get(self, route, **query):
        status, text = self.ask(route, **query)
        assert status == 200, text
        return json.loads(text)

    def start(self, job, **options):
        options = {
            name.replace("_", "-"): value if isinstance(value, list) else [str(value)]
            for name, value in options.items()
        }
        return self.ask("start", {"job": job, "options": options})

    def runs(self):
        return self.get("runs")

    def ended(self, number):
        until(lambda: self.get("run", run=number)["state"] not in UNDER_WAY)
        return self.get("run", run=number)

    def run(self, job, **options):
        status, number = self.start(job, **options)
        assert status == 200, number
        return self.ended(int(number))

    def folder(self, number):
        return self.root / "geoshard-runs" / str(number)

    def pipe(self, name="slow.csv"):
        """An input that keeps its job running until the test writes to it."""
        os.mkfifo(self.root / name)
        return self.root / name


class Tunnel:
    """Forwards a port of its own to the server's, as SSH would, and can fail as SSH does."""

    def __init__(self, server):
        self._server, self._listener = server, socket.create_server(("127.0.0.1", 0))
        self.address = f"http://127.0.0.1:{self._listener.getsockname()[1]}/?token={server.token}"
        self.condition = "open"  # Or "cut", or "silent".
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                threading.Thread(target=self._forward, args=[near], daemon=True).start()

    def _forward(self, near):
        far_end = ("127.0.0.1", self._server.port)
        with contextlib.suppress(OSError), near, socket.create_connection(far_end) as far:
            is_lost = False
            while True:
                source = select.select([near] if is_lost else [near, far], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data or self.condition == "cut":
                    return
                is_lost = is_lost or self.condition == "silent"
                if not is_lost:
                    (far if source is near else near).sendall(data)


class Page:
    """The workbench in a browser, used with real clicks and keys."""

    def __init__(self, browser, address):
        self.browser = browser
        self.open(address)

    def open(self, address):
        self.browser.call("Page.navigate", url="about:blank")
        self.browser.errors.clear()
        self.browser.requests.clear()
        self.browser.call("Page.navigate", url=address)
        self.wait_for("document.querySelector('.view > *') !== null")

    def reload(self):
        self.open(self.browser.evaluate("location.href"))

    def wait_for(self, expression):
        def probe():
            # The browser logs each refusal and each lost connection, which tests bring about.
            faults = [e for e in self.browser.errors if "Failed to load resource" not in str(e)]
            assert faults == []
            return self.browser.evaluate(expression)

        return until(probe)

    def _all(self, selector):
        return (
            f"[...document.querySelectorAll({json.dumps(selector)})]"
            ".filter((each) => each.checkVisibility())"
        )

    def texts(self, selector):
        """Of what is in sight."""
        return self.browser.evaluate(f"{self._all(selector)}.map((each) => each.innerText)")

    def see(self, text, selector="body"):
        has_text = f"(each) => each.innerText.includes({json.dumps(text)})"
        try:
            self.wait_for(f"{self._all(selector)}.some({has_text})")
        except AssertionError as error:
            raise AssertionError(f"no {text!r} in {self.texts('.outage, main')}") from error

    def tabs(self):
        return self.texts(".runs a")

    def click(self, label, within="body"):
        """The first usable control whose name starts so. An answer of the server may move it away
        from under the pointer; such a click is swallowed, and made again."""
        usable = ":is(button, a, summary, label):not(:disabled, [aria-disabled=true])"
        name = "(each.ariaLabel ?? each.innerText)"
        aim = f"""(() => {{
          const controls = {self._all(f"{within} {usable}")};
          const control = controls.find((each) => {name}.startsWith({json.dumps(label)}));
          if (!control) return null;
          window.aimed?.abort();
          window.aimed = new AbortController();
          addEventListener("click", (event) => {{
            if (control.contains(event.target)) return aimed.abort();
            event.preventDefault();
            event.stopPropagation();
          }}, {{ capture: true, signal: aimed.signal }});
          control.scrollIntoView({{ block: "center" }});
          const box = control.getBoundingClientRect();
          return [box.x + Math.min(box.width / 2, 20), box.y + box.height / 2];
        }})()"""

        def hits():
            self.browser.click(*self.wait_for(aim))
            return self.browser.evaluate("aimed.signal.aborted")

        until(hits)

    def _field(self, name):
        return f"document.getElementsByName({json.dumps(name)})[0]"

    def value(self, name):
        return self.browser.evaluate(f"{self._field(name)}.value")

    def fill(self, name, text):
        field = self._field(name)
        self.browser.evaluate(
            f"{field}.closest('details')?.setAttribute('open', '');"
            f"{field}.focus(); {field}.select()"
        )
        self.type(text)

    def pick(self, selector, value):
        self.browser.evaluate(f"""(() => {{
          const menu = document.querySelector({json.dumps(selector)});
          menu.value = {json.dumps(value)};
          for (const kind of ["input", "change"]) {{
            menu.dispatchEvent(new Event(kind, {{ bubbles: true }}));
          }}
        }})()""")

    def error_at(self, name):
        """Waits for it, and checks that it is the form's only one."""
        field = self._field(name)
        self.wait_for("document.querySelector('form .error:not(:empty)') !== null")
        at_fault = self.browser.evaluate("document.querySelector('[aria-invalid=true]')?.name")
        [error] = self.texts("form .error")
        assert at_fault == name, error
        assert self.browser.evaluate(f"{field}.closest('.field').innerText").count(error) == 1
        return error

    def type(self, text):
        self.browser.call("Input.insertText", text=text)

    def key(self, key, shift=False):
        event = {
            "key": key,
            "windowsVirtualKeyCode": KEY_CODES.get(key, 32),
            "modifiers": 8 * shift,
        }
        text = {"Enter": "\r", " ": " "}.get(key, "")
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
        self.browser.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def focused(self):
        return self.browser.evaluate(
            "((each) => each.ariaLabel || each.name || each.innerText)(document.activeElement)"
        )

    def tab_to(self, label, backwards=False):
        for _ in range(120):
            self.key("Tab", shift=backwards)
            is_control = self.browser.evaluate("document.activeElement !== document.body")
            if is_control and self.focused().startswith(label):
                return
        raise AssertionError(f"the Tab key never reaches {label}")
