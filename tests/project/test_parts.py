"""A long note is judged in parts, each of which knows what earlier ones said of its letters."""

from pathlib import Path

import pytest

import derive
import derive.judge

ROOT = r"Then $$\sqrt{9u^2} = 3u.$$"


@pytest.fixture(autouse=True)
def every_section_is_a_part(monkeypatch):
    monkeypatch.setattr("derive.parts.LONG_NOTE", 0)
    monkeypatch.setattr("derive.parts.LONG_PART", 0)


@pytest.fixture
def judged(monkeypatch):
    """The own text of each excerpt that is judged."""
    texts, rule_on = [], derive.judge.rule_on

    def noting(excerpt):
        texts.append(excerpt.text[excerpt.start :])
        return rule_on(excerpt)

    monkeypatch.setattr("derive.judge.rule_on", noting)
    return texts


def note(*sections):
    return "".join(f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(sections))


def last_step(*sections):
    return derive.check(text=note(*sections)).steps[-1]


@pytest.mark.parametrize(
    ("earlier", "step", "holds"),
    [
        ("Let $u > 0$.", ROOT, True),
        ("Let $w > 0$.", ROOT, False),
        ("Let $w > 0$. Define $$u = 2w.$$", r"Then $$\sqrt{u^2} = 2w.$$", True),
        ("Let $w > 0$. Define $$u = 2w.$$", r"Then $$\sqrt{u^2} = 3w.$$", False),
        ("**Example.** Let $u > 0$.", ROOT, False),
    ],
)
def test_what_lasts_reaches_a_later_part(earlier, step, holds):
    assert (last_step(earlier, "Words.", step).verdict == "proved") == holds


def test_a_fact_is_cited_by_its_own_line():
    assert last_step("Let $u > 0$.", "Words.", ROOT).assumes == ("$0 < u$ (line 3)",)


def test_an_earlier_sentence_is_reported_once():
    steps = derive.check(text=note("Define $$u = 2w.$$", "So $$u + u = 4w.$$")).steps
    assert [(step.line, step.verdict) for step in steps] == [(3, "given"), (7, "proved")]


def test_a_switch_lasts_into_later_parts():
    off, on = "<!-- derive: off -->", "<!-- derive: on -->"
    steps = derive.check(text=note(off, "$$1 + 1 = 3$$", on, "$$1 + 1 = 2$$")).steps
    assert [step.verdict for step in steps] == ["proved"]


def test_an_edit_judges_only_the_parts_that_it_can_affect(write, judged):
    sections = ["Let $u > 0$.", "Then $$2 + 2 = 4.$$", ROOT]
    write({"a.md": note(*sections)})
    derive.check("a.md", jobs=1)
    for edited, again, last in [
        ([sections[0], "More words.\n\nThen $$2 + 3 = 5.$$", ROOT], 1, (13, "proved")),
        (["Let $u < 0$.", "More words.\n\nThen $$2 + 3 = 5.$$", ROOT], 2, (13, "refuted")),
    ]:
        judged.clear()
        write({"a.md": note(*edited)})
        step = derive.check("a.md", jobs=1).steps[-1]
        assert (len(judged), (step.line, step.verdict)) == (again, last)


def test_a_repair_lands_in_its_place(write):
    chain = r"Let $t$ be real. Then $$(t + 3)^2 = t^2 - 6t + 9 = t(t + 6) + 9.$$"
    write({"a.md": note("Let $t > 0$.", "Words.", chain)})
    derive.fix("a.md")
    mended = note("Let $t > 0$.", "Words.", chain.replace("- 6t", "+ 6t"))
    assert Path("a.md").read_text() == mended


def test_the_number_of_jobs_changes_nothing(write, monkeypatch):
    monkeypatch.setenv("DERIVE_NO_CACHE", "1")
    write({"a.md": note("Let $u > 0$.", "Then $$2 + 2 = 5.$$", ROOT)})
    assert derive.check("a.md", jobs=1).steps == derive.check("a.md", jobs=2).steps
