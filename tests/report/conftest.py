import base64
import io
import json
import os
import re
import shutil
import subprocess
from html import unescape
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image

from derive.notes import note_from_text, read_note
from derive.project.checking import Library, check_note
from derive.render.report import build_reports, html, render_reports
from derive.results import Counterexample, FileResult, Step


class Rendered(NamedTuple):
    html: str
    tex: str = ""

    @property
    def main(self):
        """The note's part of the page, without line numbers, anchors or line ends."""
        body = self.html.partition("<main>")[2].partition("</main>")[0]
        return re.sub(r' (?:data-line|id|tabindex|style)="[^"]*"|\n', "", body)

    @property
    def words(self):
        return _shown(self.main).replace("\xa0", " ")

    @property
    def rows(self):
        """What each row of each display shows, with its number and verdicts."""
        rows = re.findall(r'<div class="row".*?</div></div>', self.main)
        return [re.sub(r"\s", "", _shown(row)) for row in rows]

    @property
    def cells(self):
        rows = re.findall("<tr>(.*?)</tr>", self.main)
        return [[_shown(cell) for cell in re.findall(r"<t[dh].*?</t[dh]>", row)] for row in rows]

    def follow(self, words):
        """The words from where the link that reads `words` leads."""
        links = re.findall(r'<a href="#([^"]*)"[^>]*>(.*?)</a>', self.html.partition("<main>")[2])
        anchor = next(key for key, text in links if _shown(text).replace("\xa0", " ") == words)
        return _shown(re.search(f'(?s) id="{anchor}"[^>]*>(.*)', self.html)[1]).replace("\n", "")


def _shown(markup):
    return unescape(re.sub(r"<[^>]*>", "", markup))


def _write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())


def marked_steps(note):
    r"""A step for each `= \text{refuted}` and its like, so that the judge has no say."""
    files = []
    for path, text in note.files.items():
        steps = []
        for number, line in enumerate(text.split("\n"), 1):
            for mark in re.finditer(r"= *\\text\{(refuted|suspect|unchecked|proved)\}", line):
                kind, column = mark[1], mark.start() + 1
                fails = kind in ("refuted", "suspect")
                steps.append(
                    Step(
                        *(number, column, number, mark.end() + 1),
                        *("unchecked" if kind == "suspect" else kind, "u", "=", "v"),
                        reason=f"the reason for line {number}",
                        suspect=kind == "suspect",
                        counterexample=Counterexample({"u": "1"}, "1", "2") if fails else None,
                    )
                )
        files.append(FileResult(path, tuple(steps)))
    return files


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")


@pytest.fixture
def no_font(monkeypatch):
    """The font takes longest."""
    monkeypatch.setattr(html, "embedded_font", lambda page: "")


@pytest.fixture
def render(no_font):
    """The report of a note's text. `steps` are its verdicts, and by default the judge's."""

    def render(text, name="note.md", steps=None):
        note = note_from_text(text, name)
        results = check_note(note).files if steps is None else [FileResult(name, tuple(steps))]
        files = render_reports(build_reports([(note, results)], Library().read))
        return Rendered(files["note.html"].decode(), files["note.tex"].decode())

    return render


@pytest.fixture
def publish(tmp_path):
    """Write a project, and the reports of its notes with `marked_steps`. Gives their folder."""

    def publish(files, *names):
        root, output = tmp_path / "project", tmp_path / "out"
        _write(root, files)

        def read(path, edited, macros):
            return read_note(path, root=root, macros=macros, unsaved=edited)

        named = names or [name for name in files if name.endswith((".md", ".tex"))]
        notes = [read_note(root / name, root=root) for name in named]
        pairs = [(note, marked_steps(note)) for note in notes]
        _write(output, render_reports(build_reports(pairs, read, lambda _: root)))
        return output

    return publish


@pytest.fixture
def site(publish, no_font):
    """Like `publish`, but gives each page by its name."""

    def site(files, *names):
        output = publish(files, *names)
        return {
            page.relative_to(output).as_posix(): Rendered(page.read_text(encoding="utf-8"))
            for page in output.rglob("*.html")
        }

    return site


@pytest.fixture(scope="session")
def picture():
    def picture(form="PNG"):
        Image.new("RGB", (40, 30), "teal").save(data := io.BytesIO(), form)
        return data.getvalue()

    return picture


@pytest.fixture(scope="session")
def reports():
    return Path(__file__).parents[2] / "reports"


@pytest.fixture(scope="session")
def program():
    """The path of a program under one of its names. Only in CI is its absence a failure."""

    def program(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]}")

    return program


# Browsers. Playwright cannot drive a stock Firefox, so we speak WebDriver BiDi to that.


class Chromium:
    def __init__(self, page):
        self.page = page

    def open(self, path, width):
        self.page.set_viewport_size({"width": width, "height": 800})
        self.page.goto(path.as_uri())

    def run(self, script):
        return self.page.evaluate(script)

    def press(self, key):
        self.page.keyboard.press(key)

    def printed(self):
        return self.page.pdf()

    def screenshot(self):
        return self.page.screenshot()


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        socket.send(json.dumps({"id": 0, "method": "session.new", "params": {"capabilities": {}}}))
        socket.recv()
        self.tab = self.ask("browsingContext.create", type="tab")["context"]

    def ask(self, method, **parameters):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        answer = json.loads(self.socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, path, width):
        viewport = {"width": width, "height": 800}
        self.ask("browsingContext.setViewport", context=self.tab, viewport=viewport)
        self.ask("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")

    def run(self, script):
        expression = f"Promise.resolve({script}).then(value => JSON.stringify(value ?? null))"
        target = {"context": self.tab}
        done = self.ask("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def press(self, key):
        value = {"Tab": "\ue004", "Enter": "\ue007"}[key]
        strokes = [{"type": stroke, "value": value} for stroke in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self.ask("input.performActions", context=self.tab, actions=[keyboard])

    def printed(self):
        done = self.ask("browsingContext.print", context=self.tab, shrinkToFit=False)
        return base64.b64decode(done["data"])

    def screenshot(self):
        done = self.ask("browsingContext.captureScreenshot", context=self.tab)
        return base64.b64decode(done["data"])


@pytest.fixture(scope="module")
def chromium(program):
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        yield Chromium(playwright.chromium.launch(executable_path=path).new_page())


@pytest.fixture(scope="module")
def firefox(program, tmp_path_factory):
    from websockets.sync.client import connect

    profile = tmp_path_factory.mktemp("firefox")
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            line = next(line for line in process.stderr if b"BiDi listening" in line)
            address = f"{line.split()[-1].decode()}/session"
            with connect(address, max_size=None, proxy=None, ping_interval=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    return request.getfixturevalue(request.param)
