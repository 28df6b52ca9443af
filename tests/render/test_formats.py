"""Every output format, on steps built by hand."""

import json
from dataclasses import replace

import pytest
from junitparser import JUnitXml
from sarif_pydantic import Sarif

from derive.render.findings import Findings
from derive.render.formats import FORMATS
from derive.render.jupyter import render_html
from derive.render.text import render_text
from derive.results import OUR_BUG, Counterexample, Edit, FileResult, Fix, Region, Step

PATH = "my notes/a,b.md"
SOURCE = "(x + 1)^2\n  &= x^{2} + 1\n  &= 1 + x^2\n"
FIX = Fix(
    (Edit(2, 12, 2, 12, "+ 2x "),), "x^{2} + 2x + 1", "a term is missing", "proved", safe=True
)
REFUTED = Step(
    *(2, 4, 2, 15, "refuted", "(x + 1)^2", "=", "x^{2} + 1", "this line is 100% wrong"),
    assumes=("$x$ is real",),
    counterexample=Counterexample({"x": "1"}, "4", "2"),
    fix=FIX,
    left_region=Region(1, 1, 1, 10),
)
PROVED = Step(3, 4, 3, 13, "proved", "x^{2} + 1", "=", "1 + x^2", "by normal form")
UNCHECKED = replace(PROVED, verdict="unchecked", reason="cannot read <b>\x1b[0m")
SUSPECT = replace(
    REFUTED,
    verdict="unchecked",
    suspect=True,
    reason="it holds only if $x = 0$; is it?",
    answer="$x = 0$",
    fix=replace(FIX, safe=False),
)
FAULT = replace(PROVED, verdict="unchecked", reason=f"{OUR_BUG}: KeyError")


def findings(*steps, source=SOURCE, path=PATH, **options):
    return Findings((FileResult(path, steps),), {path: source}, **options)


def test_text():
    assert render_text(findings(REFUTED, PROVED, UNCHECKED)).splitlines() == [
        "error[false-step]: this line is 100% wrong",
        " --> my notes/a,b.md:2:4",
        "  |",
        "1 | (x + 1)^2",
        "2 |   &= x^{2} + 1",
        "  |    ^^^^^^^^^^^",
        "  |",
        "  = counterexample: at x = 1, line 1 is 4 but line 2 is 2",
        "  = assuming: $x$ is real",
        "  = hint: a term is missing",
        "  = fix (proved): x^{2} + 2x + 1",
        "  |",
        "2 -   &= x^{2} + 1",
        "2 +   &= x^{2} + 2x + 1",
        "  |            +++++",
        "",
        "1 refuted, 1 proved, 0 tested, 0 given, 1 unchecked in 1 file",
    ]


def test_verbose_text_lists_every_step_and_sends_no_control_codes():
    text = render_text(findings(PROVED, UNCHECKED), verbose=True)
    assert "3:4: proved: x^{2} + 1 = 1 + x^2\n    by normal form" in text
    assert "cannot read" in text
    assert "\x1b" not in text


def test_carets_stand_under_the_step_in_a_long_line():
    step = replace(PROVED, verdict="refuted", line=1, column=501, end_line=1, end_column=504)
    rows = render_text(findings(step, source="a" * 500 + "= b" + "c" * 500)).splitlines()
    assert len(rows[3]) < 120
    assert rows[3].index("= b") == rows[4].index("^^^")


def test_our_own_fault_is_always_shown():
    assert render_text(findings(FAULT)).startswith("warning[internal-fault]")


@pytest.mark.parametrize(
    ("steps", "options", "ok"),
    [
        ([PROVED, UNCHECKED], {}, True),
        ([PROVED, UNCHECKED], {"strict": True}, False),
        ([PROVED, UNCHECKED], {"min_checked": 50}, True),
        ([PROVED, UNCHECKED], {"min_checked": 51}, False),
        ([SUSPECT], {}, True),
        ([SUSPECT], {"strict": True}, False),
        ([REFUTED], {}, False),
        ([REFUTED], {"baselined": {(PATH, 0)}}, True),
    ],
)
def test_what_passes(steps, options, ok):
    assert findings(*steps, **options).ok is ok


def test_json():
    document = json.loads(FORMATS["json"](findings(REFUTED, PROVED)))
    refuted, proved = document["files"][0]["steps"]
    assert refuted["counterexample"] == {"values": {"x": "1"}, "left": "4", "right": "2"}
    assert refuted["fix"]["edits"] == [vars(FIX.edits[0])]
    assert (document["version"], proved["fix"], proved["counterexample"]) == (1, None, None)


def test_github():
    assert FORMATS["github"](findings(REFUTED, PROVED)).startswith(
        "::error title=derive (false-step),file=my notes/a%2Cb.md,line=2,endLine=2,col=4,"
        "endColumn=15::my notes/a,b.md:2: this line is 100%25 wrong%0Acounterexample: "
    )


def test_sarif_is_read_back():
    (run,) = Sarif.model_validate_json(FORMATS["sarif"](findings(REFUTED, PROVED))).runs
    (result,) = run.results
    place = result.locations[0].physical_location
    assert (result.rule_id, place.artifact_location.uri) == ("false-step", "my%20notes/a%2Cb.md")
    assert (place.region.start_column, place.region.end_column) == (4, 15)
    assert "x^{{2}} + 2x" in result.message.text


def test_junit_is_read_back():
    xml = FORMATS["junit"](findings(REFUTED, PROVED, UNCHECKED, FAULT, errors={"b.md": "gone"}))
    suites = JUnitXml.fromstring(xml.encode())
    outcomes = [[type(r).__name__ for r in case.result] for suite in suites for case in suite]
    assert outcomes == [["Failure"], [], ["Skipped"], ["Error"], ["Error"]]
    assert (suites.tests, suites.failures, suites.skipped, suites.errors) == (5, 1, 1, 2)


def test_html_for_jupyter_is_escaped():
    assert "cannot read &lt;b&gt;" in render_html(findings(UNCHECKED))


FOR_PEOPLE = {"text": render_text, "jupyter": render_html} | {
    name: render for name, render in FORMATS.items() if name != "json"
}


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("text", "warning[suspect-step]"),
        ("github", "::warning title=derive (suspect-step)"),
        ("sarif", '"level": "warning"'),
        ("junit", '<skipped message="suspect: '),
        ("jupyter", "suspect</strong>"),
    ],
)
def test_a_suspect_is_a_warning_with_its_question(name, sign):
    shown = FOR_PEOPLE[name](findings(SUSPECT))
    for part in (sign, "is it?", "at x = 1", "derive: assume $x = 0$ --", "+ 2x + 1", "--unsafe"):
        assert part in shown


def test_a_suspect_is_counted():
    assert findings(SUSPECT, UNCHECKED).summary().endswith("2 unchecked (1 suspect) in 1 file")
    document = json.loads(FORMATS["json"](findings(SUSPECT)))
    (step,) = document["files"][0]["steps"]
    assert (step["suspect"], step["fix"]["safe"], document["summary"]["suspect"]) == (
        True,
        False,
        1,
    )


def test_the_answer_is_a_comment_in_the_file_s_own_markup():
    assert "if so, add: % derive: assume $x = 0$\n" in render_text(findings(SUSPECT, path="a.TEX"))


def test_a_change_over_two_lines_is_marked():
    edits = (Edit(1, 1, 1, 1, "-"), Edit(1, 9, 2, 3, "3"))
    text = render_text(findings(replace(REFUTED, fix=replace(FIX, edits=edits))))
    assert text.splitlines()[-6:-2] == [
        "1 - (x + 1)^2   &= x^{2} + 1",
        "  |         ----",
        "1 + -(x + 1)^3&= x^{2} + 1",
        "  | +        +",
    ]


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_a_finding_in_a_notebook_gives_its_cell(name):
    assert "cell 7, line 2" in FOR_PEOPLE[name](findings(replace(REFUTED, cell=7, cell_line=2)))


@pytest.mark.parametrize("path", ["a\n::notice::b.md", "::notice::b.md"])
def test_a_file_s_name_is_no_command_to_the_runner(path):
    text = render_text(findings(REFUTED, PROVED, path=path), verbose=True)
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_sarif_rules_have_what_github_requires():
    for rule in json.loads(FORMATS["sarif"](findings()))["runs"][0]["tool"]["driver"]["rules"]:
        assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))


@pytest.mark.parametrize(("name", "key"), [("sarif", '"uri": "'), ("github", "file=")])
def test_paths_start_at_the_top_of_the_repository(tmp_path, monkeypatch, name, key):
    for folder in (".git", "notes"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path / "notes")
    assert f"{key}notes/a.md" in FORMATS[name](findings(REFUTED, path="a.md"))


@pytest.mark.parametrize("name", ["json", "github", "sarif"])
def test_what_was_not_read_reaches_ci(name):
    assert "a.md:3: not closed" in FORMATS[name](findings(warnings=("a.md:3: not closed",)))
