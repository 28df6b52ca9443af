"""The loop of `derive fix`, under a judge that goes by a table of words."""

import os
import re
from pathlib import Path

import pytest

import derive
from derive.results import Fix, Step
from derive.rulings import NOWHERE, Proposal, Ruling

REPAIRS = {
    "typo": ["fine"],
    "twice": ["typo"],
    "exposes": ["typo typo"],
    "worsens": ["wrong wrong"],
    "either": ["fine", "good"],
    "ping": ["pong"],
    "pong": ["ping"],
    "wrong": [],
    "guess": ["fine"],  # not safe
    "doubt": ["fine"],  # a suspect
    "spreads": ["maybe maybe"],  # a suspect
    "maybe": [],  # a suspect
}


def judge(excerpt):
    rulings = []
    for word in re.finditer("|".join(REPAIRS), excerpt.text):
        suspect = word[0] in ("doubt", "spreads", "maybe")
        safe = not suspect and word[0] != "guess"
        proposals = tuple(
            Proposal(Fix((), new, "", "proved", safe=safe), ((word.span(), new),))
            for new in REPAIRS[word[0]]
        )
        fields = (*NOWHERE, "unchecked" if suspect else "refuted", "", "=", word[0], "is it so?")
        rulings.append(Ruling(Step(*fields, suspect=suspect), word.span(), word.span(), proposals))
    return rulings


@pytest.fixture(autouse=True)
def table_judge(monkeypatch):
    monkeypatch.setattr("derive.judge.rule_on", judge)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("typo twice", "fine fine"),
        ("exposes", "fine fine"),
        ("worsens", "worsens"),
        ("worsens wrong", "worsens wrong"),
        ("worsens typo", "worsens fine"),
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
    assert len(derive.fix(".", write=False).applied) == len(derive.fix(".").applied) == 1
    assert Path("c.tex").read_text() == "$fine$"


def test_diff_writes_nothing(write, derive):
    write({"a.md": "$typo$\n"})
    status, printed = derive("fix --diff a.md")
    assert (status, Path("a.md").read_text()) == (1, "$typo$\n")
    assert "-$typo$\n+$fine$\n" in printed


def test_plain_fix_applies_only_safe_repairs_and_shows_the_rest(write, derive):
    write({"a.md": "$typo guess doubt$"})
    status, printed = derive("fix a.md")
    assert (status, Path("a.md").read_text()) == (1, "$fine guess doubt$")
    assert "1 - $typo guess doubt$\n  |  ----\n1 + $fine guess doubt$\n  |  ++++\n" in printed
    assert "1 fix applied; --unsafe would apply 2 more" in printed
    assert printed.count("`derive fix --unsafe` applies it") == 2
    assert (derive("fix --unsafe a.md")[0], Path("a.md").read_text()) == (0, "$fine fine fine$")


def test_unsafe_applies_no_rival_and_nothing_that_makes_more_suspects(write):
    write({"a.md": "$either spreads doubt$"})
    assert [step.right for _, step in derive.fix("a.md").withheld] == ["spreads", "doubt"]
    derive.fix("a.md", unsafe=True)
    assert Path("a.md").read_text() == "$either spreads fine$"


@pytest.mark.parametrize("moment", ["typo", "fine"])
def test_a_note_that_is_saved_meanwhile_is_left_alone(write, derive, monkeypatch, moment):
    def judge_while_the_author_saves(excerpt):
        if excerpt.text.strip() == moment:
            write({"a.md": "Some new words, and $typo$"})
        return judge(excerpt)

    monkeypatch.setattr("derive.judge.rule_on", judge_while_the_author_saves)
    write({"a.md": "$typo$", "b.md": "$typo$"})
    status, printed = derive("fix -j1 a.md b.md")
    assert (status, "a.md: the file changed" in printed) == (2, True)
    assert Path("a.md").read_text() == "Some new words, and $typo$"
    assert Path("b.md").read_text() == "$fine$"


def test_a_read_only_file_is_left_alone(write, derive):
    write({"a.tex": r"$typo$ \input{b}", "b.tex": "$typo$"})
    Path("b.tex").chmod(0o444)
    status, printed = derive("fix a.tex")
    assert (status, "b.tex: cannot write: the file is read-only" in printed) == (2, True)
    assert ("1 fix applied" in printed, "1 refuted" in printed) == (True, True)
    assert (Path("a.tex").read_text()[:6], Path("b.tex").read_text()) == ("$fine$", "$typo$")


def test_hard_links_stay_one_file(write):
    write({"a.md": "$twice$"})
    os.link("a.md", "twin.txt")
    derive.fix("a.md")
    assert (Path("twin.txt").read_text(), os.path.samefile("a.md", "twin.txt")) == ("$fine$", True)
    assert sorted(os.listdir()) == ["a.md", "twin.txt"]


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root gives files away")
def test_the_owner_stays(write):
    write({"a.md": "$typo$"})
    os.chown("a.md", 1234, 5678)
    derive.fix("a.md")
    status = Path("a.md").stat()
    assert (Path("a.md").read_text(), status.st_uid, status.st_gid) == ("$fine$", 1234, 5678)


def test_an_excluded_include_is_neither_mended_nor_reported(write, derive):
    write({"a.tex": r"$typo$ \input{theirs/b}", "theirs/b.tex": "$typo$"})
    write({"derive.toml": 'exclude = ["theirs/"]'})
    assert derive("fix a.tex")[0] == 0
    assert (Path("a.tex").read_text()[:6], Path("theirs/b.tex").read_text()) == ("$fine$", "$typo$")


def test_fixing_a_chapter_edits_no_other_file_of_its_book(write):
    root = r"\begin{document}$typo$ \input{one} \input{two}\end{document}"
    write({"main.tex": root, "one.tex": "$twice$", "two.tex": "$typo$"})
    derive.fix("./one.tex")
    texts = [Path(name).read_text() for name in ("main.tex", "one.tex", "two.tex")]
    assert texts == [root, "$fine$", "$typo$"]
