"""Chromium and Firefox behind one small interface, for local files only."""

import json
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
_OFFLINE = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
}


class Browser:
    """`run` takes a JavaScript expression. `click`, `type` and `choose` take a CSS selector, and act as a user does."""

    def wait_for(self, expression):
        deadline = time.monotonic() + 30
        while not self.run(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.02)


class Chromium(Browser):
    def __init__(self, page):
        self.open, self.run, self.click, self.back = page.goto, page.evaluate, page.click, page.go_back
        self.type, self.choose, self.page = page.type, page.select_option, page


class Firefox(Browser):
    """Playwright drives only its own build of Firefox, so this speaks Marionette: JSON, with its length in front."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", {})

    def send(self, command, arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert error is None, error
        return result.get("value") if isinstance(result, dict) else result

    def _receive(self):
        digits = b""
        while (byte := self._stream.read(1)).isdigit():
            digits += byte
        return json.loads(self._stream.read(int(digits)))

    def _element(self, selector):
        (reference,) = self.send("FindElement", {"using": "css selector", "value": selector}).values()
        return {"id": reference}

    def open(self, address):
        # Marionette does not wait for a page whose address has a fragment, unless the last page was another.
        for url in ("about:blank", address):
            self.send("Navigate", {"url": url})

    def run(self, expression):
        return self.send("ExecuteScript", {"script": f"return {expression}", "args": []})

    def click(self, selector):
        self.send("ElementClick", self._element(selector))

    def type(self, selector, text):
        self.send("ElementSendKeys", {**self._element(selector), "text": text})

    def choose(self, selector, value):
        self.click(f'{selector} option[value="{value}"]')

    def back(self):
        self.send("Back", {})


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]} on PATH")


@contextmanager
def chromium(folder):
    program = _program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=program, args=_QUIET).new_page())


@contextmanager
def firefox(folder):
    command = [_program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote", "--profile", folder]
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in _OFFLINE.items()))
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        port, deadline = folder / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
            time.sleep(0.05)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=120) as connection:
            yield Firefox(connection.makefile("rwb"))
    finally:
        process.terminate()
        process.wait()
