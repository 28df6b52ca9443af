"""The loop of `derive fix`, under a judge that goes by a table of words."""

import re
from pathlib import Path

import pytest

import derive
from derive.results import Fix, Step

REPAIRS = {
    "typo": ["fine"],
    "twice": ["typo"],
    "exposes": ["typo typo"],
    "worsens": ["wrong wrong"],
    "either": ["fine", "good"],
    "ping": ["pong"],
    "pong": ["ping"],
    "wrong": [],
}


def judge(note):
    steps = []
    for word in re.finditer("|".join(REPAIRS), note.text):
        path, region, *_ = note.place(*word.span())
        fixes = [
            Fix((note.edit(*word.span(), new),), new, "", "proved") for new in REPAIRS[word[0]]
        ]
        fields = (*vars(region).values(), "refuted", "", "=", word[0], "")
        steps.append((path, Step(*fields, fix=next(iter(fixes), None), other_fixes=(*fixes[1:],))))
    return steps


@pytest.fixture(autouse=True)
def table_judge(monkeypatch):
    monkeypatch.setattr("derive.judge.judge", judge)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("typo twice", "fine fine"),
        ("exposes", "fine fine"),
        ("worsens", "worsens"),
        ("worsens wrong", "worsens wrong"),
        ("either typo", "either fine"),
        ("ping typo", "pong fine"),
    ],
)
def test_repairs_repeat_and_never_make_a_file_worse(write, before, after):
    write({"a.md": f"${before}$"})
    derive.fix("a.md")
    assert Path("a.md").read_text() == f"${after}$"


def test_no_other_byte_changes():
    content = b"\xef\xbb\xbf$typo$ caf\xe9\xc2\xa0$typo$\r\n\r$typo$\n$typo$"
    Path("real.md").write_bytes(content)
    Path("real.md").chmod(0o640)
    Path("link.md").symlink_to("real.md")
    assert len(derive.fix("link.md").applied) == 4
    assert Path("real.md").read_bytes() == content.replace(b"typo", b"fine")
    assert Path("real.md").stat().st_mode & 0o777 == 0o640
    assert sorted(path.name for path in Path().iterdir()) == ["link.md", "real.md"]


def test_an_included_file_is_mended_once(write):
    write({"a.tex": r"\input{c}", "b.tex": r"\input{c}", "c.tex": "$typo$"})
    assert len(derive.fix(".").applied) == 1
    assert Path("c.tex").read_text() == "$fine$"


def test_diff_writes_nothing(write, derive):
    write({"a.md": "$typo$\n"})
    status, printed = derive("fix --diff a.md")
    assert (status, Path("a.md").read_text()) == (1, "$typo$\n")
    assert "-$typo$\n+$fine$\n" in printed
