"""`derive check --since`, under a judge that goes by the words of a formula."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import derive as library
from derive.results import Counterexample, Step
from derive.rulings import NOWHERE, Ruling

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

VERDICTS = {"R": "refuted", "F": "unchecked", "S": "unchecked", "U": "unchecked", "P": "proved"}


def judge(note):
    """The last letter decides: Refuted, Fails as read, Suspect, Unchecked or Proved.

    With `N` a step Needs the word "given" in its note.
    """
    steps = []
    for block in note.blocks:
        if block.kind == "inline":
            left, _, right = note.text[block.start : block.end].partition(" = ")
            letter = right[-1].replace("N", "P" if "given" in note.text else "F")
            point = Counterexample({}, "1", "2") if letter in "RFS" else None
            fields = (*NOWHERE, VERDICTS[letter], left, "=", right, "why")
            step = Step(*fields, suspect=letter == "S", counterexample=point)
            steps.append(Ruling(step, *[(block.start, block.end)] * 2))
    return steps


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True).stdout


@pytest.fixture
def commit(commit_to_git, monkeypatch):
    monkeypatch.setattr("derive.judge.rule_on", judge)
    return commit_to_git


@pytest.fixture
def commit_to_git(write):
    def commit(files):
        write(files)
        git("init")
        git("add", ".")
        git("commit", "-m", "A change")

    return commit


def shown(*paths, **options):
    entries = library.check(*paths, since="HEAD", **options).entries()
    return [f"{entry.level} {entry.rule.name}" for entry in entries if entry.is_finding]


FALSE, BROKEN, SUSPECT = "error false-step", "error broken-step", "warning suspect-step"
LOST = "warning lost-step"


@pytest.mark.parametrize(
    ("before", "after", "findings"),
    [
        ("$a = bR$ $c = dS$ $e = fF$", "Words.\n\n$e = fF$ $c = dS$\n\n$a = bR$", []),
        (r"$\phi = bR$", r"$\varphi = {b}R$", []),
        (r"\def\m{u} $\m = bR$", r"\def\m{w} $\m = bR$", []),
        ("$a = bR$", "$a = bR$ $a = bR$", [FALSE]),
        ("$a = bR$", "$a = cR$", [FALSE]),
        ("", "$a = bS$ $c = dF$", [SUSPECT]),
        ("$a+b = b+aP$", "$a+b = b-aF$", [BROKEN]),
        ("$a+b = b+aP$", "$a+b = b-aS$", [BROKEN]),
        ("$a+b = b+aP$", "$a+b = b-aU$", [LOST]),
        ("$a+b = b+aU$", "$a+b = b-aU$", []),
        ("$a+b = b+aU$", "$a+b = b-aF$", []),
        ("$a+b = b+aP$", "$uvw = xyzF$", []),
        ("$a+b+c = c+b+aP$", "$a+b+c = b+c+aF$ $a+b+c = c+b+a+0P$", []),
        ("given $a = bN$", "$a = bN$", [BROKEN]),
    ],
)
def test_only_what_got_worse_is_shown(commit, write, before, after, findings):
    commit({"a.md": before})
    write({"a.md": after})
    assert shown() == findings


@pytest.mark.parametrize(
    ("row", "findings"),
    [
        (r"\frac{v + 2}{3}", [BROKEN]),
        (r"\frac{v - 2}{3} + 0", []),
        (r"\frac{v - w}{3}", [LOST]),
    ],
)
def test_an_edit_does_not_pass_for_a_new_definition(commit_to_git, write, row, findings):
    note = "Suppose that $3u + 2 = v$. Now let $u = ROW$."
    commit_to_git({"a.md": note.replace("ROW", r"\frac{v - 2}{3}")})
    write({"a.md": note.replace("ROW", row)})
    assert shown() == findings
    assert library.check(since="HEAD").ok == (findings != [BROKEN])


def test_strict_fails_only_on_newly_unchecked_steps(commit, write):
    commit({"a.md": "$a = bU$"})
    write({"a.md": "$a = bU$ $c = dU$"})
    assert shown(strict=True) == ["error unchecked-step"]


def test_steps_are_followed_into_other_files(commit, write):
    commit({"a.md": "$a = bR$ $u+v = v+uP$", "b.md": "$c = dR$ $e = fR$"})
    Path("a.md").rename("new name.md")
    write({"b.md": "$e = fR$", "c.md": "$c = dR$"})
    assert shown() == shown("c.md") == []
    write({"c.md": "$c = dR$ $e = fR$", "new name.md": "$a = bR$ $u+v = v-uF$"})
    assert (shown(), shown("c.md")) == ([FALSE, BROKEN], [FALSE])


def test_a_chapter_is_broken_by_a_change_to_its_book(commit, write, monkeypatch):
    root = r"\usepackage{own}\begin{document}\word \input{one}\end{document}"
    commit({"b/main.tex": root, "b/own.sty": r"\def\word{given}", "b/one.tex": "$a = bN$ $c = dR$"})
    monkeypatch.chdir("b")
    assert shown("one.tex") == []
    write({"own.sty": r"\def\word{other}"})
    assert shown("one.tex") == [BROKEN]


def test_the_command_shows_what_the_step_was_and_leaves_no_trace(commit, write, derive):
    commit({"a.md": "$a+b = b+aP$"})
    write({"a.md": "$a+b = b-aF$", "staged.txt": ""})
    git("add", "staged.txt")
    before = git("status", "--porcelain")
    status, printed = derive("check --since HEAD")
    assert (status, "error[broken-step]: this step held before" in printed) == (1, True)
    assert "before (proved): a+b = b+aP" in printed
    (file,) = json.loads(derive("check --since HEAD --format json")[1])["files"]
    assert file["steps"][0]["broken"]
    assert (git("status", "--porcelain"), len(list(Path("../cache").iterdir()))) == (before, 1)


def test_a_revision_that_cannot_be_had_is_an_error(commit, derive, monkeypatch, project):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(project.parent))
    status, printed = derive("check --since HEAD")
    assert (status, "needs a git repository" in printed) == (2, True)
    commit({"a.md": ""})
    commit({"a.md": "More."})
    assert derive("check --since=--all") == (2, "error: --since: git knows no revision `--all`\n")
    git("clone", "--depth=1", project.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    status, printed = derive("check --since HEAD^")
    assert (status, "shallow" in printed) == (2, True)
