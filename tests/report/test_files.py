import base64
import io
import re

import pytest
from fontTools.ttLib import TTFont

from derive.notes import note_from_text
from derive.project.checking import Library, check_note
from derive.render.report import ReportError, build_reports, compile_pdf, render_reports

SLIP = "Let $x \\in \\mathbb{R}$. Then\n\n$$(x+1)^2 = x^2 + 1$$\n"


def files_of(text, *names):
    checked = [check_note(note_from_text(text, name)) for name in names]
    return render_reports(build_reports([(one.note, one.files) for one in checked], Library().read))


def test_the_bytes_do_not_depend_on_the_run_or_the_folder():
    assert files_of(SLIP, "/here/a.md") == files_of(SLIP, "/far/away/a.md")


def test_several_notes_get_an_index_and_names_of_their_own():
    files = files_of("Words.", "n/a.md", "n/A.tex", "n/index.md", "n/deep/b c.md")
    pages = {name for name in files if name.endswith(".html")}
    assert pages == {"index.html", "a.md.html", "A.tex.html", "index.md.html", "deep/b c.html"}
    assert b'href="deep/b%20c.html"' in files["index.html"]
    assert b'href="../index.html"' in files["deep/b c.html"]
    assert set(files_of("Words.", "n/index.md")) == {"index.html", "index.tex", "index.replay.py"}


def test_the_font_has_what_the_page_shows_and_little_else():
    page = files_of(r"$\alpha + q$", "a.md")["a.html"]
    data = base64.b64decode(re.search(rb"woff2;base64,([^)]*)", page)[1])
    font = TTFont(io.BytesIO(data))
    assert {*"𝛼+𝑞"} <= {chr(code) for code in font.getBestCmap()}
    assert "MATH" in font
    assert len(data) < 20_000


def test_without_latex_the_error_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReportError, match="install TeX Live"):
        compile_pdf(tmp_path / "a.tex")
