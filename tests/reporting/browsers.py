"""Chromium, Firefox and WebKit as Debian has them, behind one small interface."""

import base64
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

import pytest
from selenium import webdriver
from websocket import create_connection


def program(name):
    return shutil.which(name) or (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
        f"{name} is not on the PATH"
    )


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Chromium:
    def __init__(self, page):
        self.page, self.open, self.run = page, page.goto, page.evaluate

    def pdf(self):
        return self.page.pdf(format="A4")

    def download(self, script):
        with self.page.expect_download() as download:
            self.run(script)
        return download.value.suggested_filename, download.value.path().read_bytes().decode()


class Firefox:
    """Over WebDriver BiDi, which needs no driver."""

    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.ids = socket, downloads, count(1)
        self.send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "accept"}})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        return json.loads(self.socket.recv())["result"]

    def open(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def run(self, script):
        options = {"target": {"context": self.context}, "awaitPromise": True, "userActivation": True}
        reply = self.send("script.evaluate", expression=f"JSON.stringify(({script}) ?? null)", **options)
        return json.loads(reply["result"]["value"])

    def pdf(self):
        paper = {"width": 21, "height": 29.7}
        return base64.b64decode(self.send("browsingContext.print", context=self.context, page=paper)["data"])

    def download(self, script):
        self.run(script)
        for _ in range(600):
            if [path.suffix for path in self.downloads.iterdir() if path.stat().st_size] == [".rules"]:
                break
            time.sleep(0.1)
        (path,) = self.downloads.iterdir()
        return path.name, path.read_bytes().decode()


class WebKit:
    """Its driver can neither print nor take a download, so the file is read as the page hands it over."""

    pdf = None

    def __init__(self, driver):
        self.driver, self.open = driver, driver.get

    def run(self, script):
        return self.driver.execute_script(f"return {script}")

    def download(self, script):
        self.driver.execute_script("""
            URL.createObjectURL = (blob) => ((window.blob = blob), "#");
            HTMLAnchorElement.prototype.click = function () { window.offered = this.download; };""")
        self.run(script)
        return self.run("offered"), self.run("blob.text()")


@contextmanager
def firefox(folder):
    (downloads := folder / "downloads").mkdir()
    settings = {"browser.download.folderList": 2, "browser.download.dir": str(downloads)}
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in settings.items())
    )
    command = [program("firefox-esr"), "--headless", "--profile", folder, "--remote-debugging-port", "0"]
    with running(*command, stderr=subprocess.PIPE, env={**os.environ, "HOME": str(folder)}) as process:
        address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
        with closing(create_connection(f"{address}/session", 120, suppress_origin=True)) as socket:
            yield Firefox(socket, downloads)


@contextmanager
def webkit(folder):
    driver = program("WebKitWebDriver")
    with running(program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE) as screen:
        environment = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}", "HOME": str(folder)}
        with webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=environment)) as session:
            yield WebKit(session)
