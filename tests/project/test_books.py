"""A chapter gets the same verdicts however it is reached."""

import subprocess
import sys
from pathlib import Path

import pytest

import derive

FACT = "Let $u$ be a positive number."
CLAIM = r"Then \[ \sqrt{9u^2} = 3u \]"
SLIP = r"Let $t$ be real. Then \[ (t + 3)^2 = t^2 + 5t + 9 \]"
UNREADABLE = r"Let $t$ be real. Then \[ (t + 3)^2 = t + 2 \nosuchcommand{t} \]"


def book(body):
    return rf"\documentclass{{book}}\begin{{document}}{body}\end{{document}}"


def verdicts(*paths, **options):
    result = derive.check(*paths, **options)
    return {Path(file.path).as_posix(): [s.verdict for s in file.steps] for file in result.files}


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": book(rf"{FACT} \input{{ch/one}} {SLIP}")},
        {"main.tex": book(rf"{FACT} \import{{ch/}}{{one}}")},
        {"main.tex": book(rf"\def\take#1{{\input{{ch/#1}}}} {FACT} \take{{one}}")},
        {"main.tex": book(r"\input{ch/all}"), "ch/all.tex": rf"{FACT} \input ch/one"},
        {"top/main.tex": book(rf"{FACT} \input{{../ch/one.tex}}")},
        {"a.tex": book(r"\input{ch/one}"), "ch/z.tex": book(rf"{FACT} \input{{one}}")},
        {"a.tex": book(r"\emph{one}"), "b.tex": book(rf"{FACT} \input{{ch/one}}")},
    ],
)
def test_a_chapter_is_judged_within_its_book(write, files):
    write({"ch/one.tex": CLAIM})
    assert verdicts("ch/one.tex") != {"ch/one.tex": ["proved"]}
    write(files)
    assert verdicts(text=f"{CLAIM} {CLAIM}", name="./ch/one.tex") == {"ch/one.tex": ["proved"] * 2}
    assert verdicts("ch/one.tex") == {"ch/one.tex": ["proved"]}
    assert verdicts(".")["ch/one.tex"] == ["proved"]


def test_a_chapter_brings_its_own_includes_and_no_other_file(write):
    write({"main.tex": book(r"\input{one}\input{two}\input{gone}"), "one.tex": r"\input{inner}"})
    write({"inner.tex": SLIP, "two.tex": SLIP})
    assert list(verdicts("one.tex")) == ["one.tex", "inner.tex"]
    assert derive.check("one.tex").warnings == ()


def test_the_report_on_a_chapter_has_the_verdicts_of_its_book(write):
    write({"main.tex": book(rf"{FACT} Preface. \input{{one}}"), "one.tex": CLAIM})
    derive.report("one.tex", output="out")
    page = Path("out/one.html").read_text(encoding="utf-8")
    assert ("1 proved" in page, "Preface" in page) == (True, False)


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "--derive", "-rA", "-p", "no:hypothesispytest"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout


def test_pytest_blames_the_chapter_that_has_the_slip(write):
    write({"main.tex": book(rf"{FACT} \input{{one}} \input{{two}}"), "one.tex": CLAIM})
    write({"two.tex": SLIP, "derive.toml": "strict = true"})
    printed = run_pytest(".")[1]
    for outcome in ("PASSED main.tex", "PASSED one.tex", "FAILED two.tex"):
        assert outcome in printed
    assert "FAILED main.tex" in run_pytest("main.tex")[1]


def test_bare_pytest_takes_the_setting_paths(write):
    settings = '[tool.derive]\npaths = ["notes"]\n[tool.pytest.ini_options]\ntestpaths = ["tests"]'
    write({"pyproject.toml": settings, "tests/test_a.py": "def test_a(): pass"})
    write({"notes/a.tex": SLIP, "notes/test_b.py": "def test_b(): pass", "other.tex": SLIP})
    status, printed = run_pytest()
    assert (status, "FAILED notes/a.tex" in printed, "1 failed, 1 passed" in printed) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(("share", "status"), [(50, 0), (51, 1)])
def test_pytest_applies_min_checked_to_the_whole(write, share, status):
    write({"a.tex": f"{FACT} {CLAIM}", "b.tex": UNREADABLE})
    write({"derive.toml": f"min-checked = {share}"})
    assert run_pytest(".")[0] == status


SUSPICIOUS = """
import derive.judge
from derive.results import Step
from derive.rulings import NOWHERE, Ruling

step = Step(*NOWHERE, "unchecked", "a", "=", "b", "is it so?", suspect=True)
derive.judge.rule_on = lambda excerpt: [Ruling(step, (2, 5), (0, 1))]
"""


def test_pytest_shows_a_suspect_as_a_warning(write):
    write({"conftest.py": SUSPICIOUS, "a.md": "$a = b$"})
    status, printed = run_pytest("a.md", "-W", "error")
    assert (status, "warning[suspect-step]: is it so?" in printed) == (0, True)
    assert "1 passed, 1 warning" in printed
