"""What `derive report` does to the files in its output folder."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

import derive as library

RIGHT = "Let $a$ be a real number. Then\n\n$$a + a = 2a$$\n"
WRONG = RIGHT.replace("2a", "3a")
# All that version 0.1.0 wrote to show that a file was its own.
RELEASED = {
    "out/a.html": "<!DOCTYPE html>\n<html>\n<head>\n<style>\n</style>\n</head>\n<body>\n<header>\n"
    '<div class="origin">a.md · checked by derive</div>\n',
    "out/a.tex": "% Written by `derive report`. Change the note, not this file.\n",
    "out/a.pdf": "%PDF-1.5\n/CreationDate (D:19700101000000Z)\n",
}


@pytest.fixture
def latex(monkeypatch):
    """Stands in for pdflatex."""
    pdf = RELEASED["out/a.pdf"].encode() + b"new"
    monkeypatch.setattr("derive.render.report.compile_pdf", lambda source: pdf)


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in Path(folder).rglob("*")}


def test_check_tells_stale_from_fresh(write, derive):
    write({"derive.toml": 'report-paths = ["notes"]\nreport-output = "out"', "notes/a.md": RIGHT})
    assert (derive("report --check")[0], Path("out").exists()) == (1, False)
    assert (derive("report")[0], derive("report --check")[0]) == (0, 0)
    write({"notes/a.md": WRONG})
    assert derive("report --check")[0] == 1


@pytest.mark.parametrize("note", ["a.tex", "a.md"])
def test_a_note_is_never_overwritten(write, derive, note):
    write({"a.tex": RIGHT, "a.md": RIGHT})
    assert derive(f"report {note} --output .")[0] == 2
    assert Path("a.tex").read_text() == RIGHT


@pytest.mark.parametrize("name", ["index.html", "a.html", "a.tex", "a.pdf"])
def test_nothing_is_written_if_the_user_s_own_file_is_in_the_way(write, derive, name):
    own = "<!DOCTYPE html>\n<p>My notes are checked by derive</p>"
    write({"a.md": RIGHT, "b.md": RIGHT, f"out/{name}": own})
    status, printed = derive("report a.md b.md -j1 -o out --pdf")
    assert (status, name in printed, "derive did not write" in printed) == (2, True, True)
    assert (files_in("out"), Path("out", name).read_text()) == ({name}, own)


def test_the_user_s_pdf_beside_our_latex_is_still_theirs(write, derive):
    write({"a.md": RIGHT, "out/a.pdf": "%PDF-1.5 mine"})
    assert derive("report a.md -o out")[0] == 0
    assert derive("report a.md -o out --pdf")[0] == 2
    assert Path("out/a.pdf").read_text() == "%PDF-1.5 mine"


@pytest.mark.parametrize("name", ["a.html", "a.pdf", "deep"])
@pytest.mark.parametrize("target", ["../elsewhere", "other", "missing"])
def test_nothing_is_written_through_a_link(write, derive, name, target):
    write({"a.md": RIGHT, "deep/b.md": RIGHT, "elsewhere": "mine", "out/other": "mine"})
    Path("out", name).symlink_to(target)
    status, printed = derive("report a.md deep -j1 -o out --pdf")
    assert (status, "link" in printed, files_in("out")) == (2, True, {name, "other"})
    assert Path("elsewhere").read_text() == Path("out/other").read_text() == "mine"


def test_our_earlier_files_are_replaced_and_each_is_listed(write, derive, latex):
    write({"a.md": RIGHT, **RELEASED})
    status, printed = derive("report a.md -o out --pdf")
    assert status == 0
    for name, text in RELEASED.items():
        assert f"wrote: {Path(name)}\n" in printed
        assert Path(name).read_bytes() != text.encode()


def test_what_was_written_is_listed_though_no_pdf_can_be_made(write, derive, monkeypatch):
    write({"a.md": RIGHT, "b.md": RIGHT})
    monkeypatch.setattr(shutil, "which", lambda name: None)
    status, printed = derive("report a.md b.md -j1 -o out --pdf")
    assert (status, printed.count("wrote: "), printed.count("install TeX")) == (2, 7, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names that are not UTF-8")
def test_a_latin_1_file_name_gets_its_report(write, derive):
    write({os.fsdecode(b"caf\xe9.md"): RIGHT, "b.md": RIGHT})
    assert derive("report . -j1 -o out")[0] == 0
    assert os.path.isfile(b"out/caf\xe9.html")
    assert 'href="caf%E9.html"' in Path("out/index.html").read_text(encoding="utf-8")
    assert derive("report . -j1 -o out --check")[0] == 0


def test_a_report_is_not_taken_for_a_note(write):
    write({"a.md": RIGHT})
    library.report(".")
    assert [file.path for file in library.check().files] == ["a.md"]


@pytest.mark.parametrize("named", ["notes", "notes/a.md"])
def test_the_pages_of_a_deleted_note_go_and_so_does_the_index(write, derive, latex, named):
    write({"notes/a.md": RIGHT, "notes/deep/b.md": RIGHT, "out/mine.html": "mine"})
    derive("report notes -j1 -o out --pdf")
    shutil.copy("out/deep/b.html", "out/kept.html")
    Path("notes/deep/b.md").unlink()
    status, printed = derive(f"report {named} -o out --check")
    assert (status, printed.count("obsolete: ")) == (1, 5)
    assert derive(f"report {named} -o out")[1].count("removed: ") == 5
    assert files_in("out") == {"a.html", "a.tex", "a.pdf", "a.replay.py", "mine.html", "kept.html"}
    assert derive(f"report {named} -o out --check")[0] == 0


def test_a_dropped_chapter_and_a_changed_figure_leave_nothing_behind(write, derive):
    write({"a.tex": r"\chapter{A}\includegraphics{k.png}\chapter{B}\chapter{C}"})
    Image.new("L", (2, 2)).save("k.png")
    derive("report a.tex -o out")
    before = files_in("out")
    write({"a.tex": r"\chapter{A}\includegraphics{k.png}\chapter{B}"})
    Image.new("L", (3, 3)).save("k.png")
    derive("report a.tex -o out")
    assert sorted(Path(name).suffix for name in before - files_in("out")) == [".html", ".png"]
    assert len(files_in("out")) == len(before) - 1


def test_pages_move_when_the_folder_that_their_notes_share_changes(write, derive):
    write({"a.md": RIGHT, "deep/b.md": RIGHT, "deep/c.md": RIGHT})
    derive("report . -j1 -o out")
    Path("a.md").unlink()
    derive("report . -j1 -o out")
    own = {name + suffix for name in "bc" for suffix in (".html", ".tex", ".replay.py")}
    assert files_in("out") == {"index.html", *own}


@pytest.mark.parametrize("named", ["notes/a.md", "other.md", "notes"])
def test_pages_stay_whose_notes_were_not_asked_for_or_cannot_be_read(write, derive, named):
    write({"notes/a.md": RIGHT, "notes/b.md": RIGHT, "other.md": RIGHT})
    derive("report notes -j1 -o out")
    before = files_in("out")
    write({"notes/b.md": "\0"})
    derive(f"report {named} -j1 -o out")
    assert files_in("out") >= before
