import re
from html import unescape
from pathlib import Path
from typing import NamedTuple

import pytest

from derive.notes import note_from_text
from derive.project.checking import Library, check_note
from derive.render.report import html, render_reports


class Rendered(NamedTuple):
    html: str
    tex: str

    @property
    def main(self):
        """The note's part of the page, without attributes or line ends."""
        body = self.html.partition("<main>")[2].partition("</main>")[0]
        return re.sub(r' data-line="\d+"|\n', "", body)

    @property
    def words(self):
        return unescape(re.sub(r"<[^>]*>", "", self.main))

    @property
    def rows(self):
        """What each row of each display shows, with its number and verdicts."""
        rows = re.findall(r'<div class="row".*?</div></div>', self.main)
        return [unescape(re.sub(r"<[^>]*>|\s", "", row)) for row in rows]


@pytest.fixture
def render(monkeypatch):
    """The report of a note's text, without the font, which takes longest."""
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")
    monkeypatch.setattr(html, "embedded_font", lambda page: "")

    def render(text, name="note.md"):
        checked = check_note(note_from_text(text, name))
        files = render_reports([(checked.note, checked.files)], Library().read)
        return Rendered(files["note.html"].decode(), files["note.tex"].decode())

    return render


@pytest.fixture(scope="session")
def reports():
    return Path(__file__).parents[2] / "reports"
