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
FIX = Fix((Edit(2, 12, 2, 12, "+ 2x "),), "x^{2} + 2x + 1", "a term is missing", "proved")
REFUTED = Step(
    *(2, 4, 2, 15, "refuted", "(x + 1)^2", "=", "x^{2} + 1", "this line is 100% wrong"),
    assumes=("$x$ is real",),
    counterexample=Counterexample({"x": "1"}, "4", "2"),
    fix=FIX,
    left_region=Region(1, 1, 1, 10),
)
PROVED = Step(3, 4, 3, 13, "proved", "x^{2} + 1", "=", "1 + x^2", "by normal form")
UNCHECKED = replace(PROVED, verdict="unchecked", reason="cannot read <b>\x1b[0m")
FAULT = replace(PROVED, verdict="unchecked", reason=f"{OUR_BUG}: KeyError")


def findings(*steps, source=SOURCE, **options):
    return Findings((FileResult(PATH, steps),), {PATH: source}, **options)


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
        "endColumn=15::this line is 100%25 wrong%0Acounterexample: "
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
