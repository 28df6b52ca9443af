"""Check the notes in suites/*.md. Each `##` heading names one note, which is checked on its own.

A comment at the end of a line gives the verdicts of the steps that start on it, in order:

    &= x^2 + 2x + 1   % expect: proved
    so $a = b = c$.   <!-- expect: given, refuted -->
    &= 3x             % expect: refuted; fix: 2x

Every step must be expected. One word stands for every step of its line. Besides the five verdicts
there are `suspect`, and `nothing` for a line with no step.
The heading and the comments are taken out before the note is read.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

from derive.judge import judge
from derive.notes import note_from_text
from derive.results import OUR_BUG

SUITES = Path(__file__).parent / "suites"
COMMENT = re.compile(r"\s*(?:%|<!--) expect: (?P<words>.*?)(?:; fix: (?P<fix>.*?))?(?: -->)?$")


@dataclass(frozen=True)
class Line:
    """One line of a note: what its comment expects, and the steps that start on it."""

    text: str
    words: list[str]
    fix: str | None
    steps: list

    def verdicts_match(self):
        got = ["suspect" if step.suspect else step.verdict for step in self.steps] or ["nothing"]
        return got == (self.words * len(got) if len(self.words) == 1 else self.words)

    def fix_matches(self):
        offered = [step.fix.latex.replace(" ", "") for step in self.steps if step.fix]
        return self.fix is None or self.fix.replace(" ", "") in offered

    def passes(self):
        crashed = any(OUR_BUG in step.reason for step in self.steps)
        return self.verdicts_match() and self.fix_matches() and not crashed

    def __str__(self):
        expected = ", ".join(self.words) + (f"; fix: {self.fix}" if self.fix else "")
        got = [
            f"{step.verdict}: {step.reason}" + (f"; fix: {step.fix.latex}" if step.fix else "")
            for step in self.steps
        ]
        return f"{self.text}\n  expected {expected}\n  got " + ("\n  and ".join(got) or "nothing")


def notes_in(suite):
    """The (heading, text) of each note in a file."""
    parts = re.split(r"^## (.*)\n", suite.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return list(zip(parts[1::2], parts[2::2], strict=True))


def checked_lines(text):
    comments = [COMMENT.search(line) for line in text.split("\n")]
    plain = [COMMENT.sub("", line) for line in text.split("\n")]
    steps = [step for _, step in judge(note_from_text("\n".join(plain)))]
    return [
        Line(
            line,
            comment["words"].split(", ") if comment else ["nothing"],
            comment["fix"] if comment else None,
            [step for step in steps if step.line == number],
        )
        for number, (line, comment) in enumerate(zip(plain, comments, strict=True), start=1)
    ]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{suite.stem}: {heading}")
        for suite in sorted(SUITES.glob("*.md"))
        for heading, text in notes_in(suite)
    ],
)
def test_note(text):
    assert " expect: " in text, "a note must expect something"
    failures = [str(line) for line in checked_lines(text) if not line.passes()]
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize(
    "text",
    [
        "$$2 + 4 = 5$$",
        "$$2 + 4 = 5$$ <!-- expect: proved -->",
        "$$2 + 4 = 5$$ <!-- expect: refuted; fix: a -->",
        "$$a + a = 2a$$ <!-- expect: proved, proved -->",
        "$$a + a = 2a$$ <!-- expect: nothing -->",
        "No formula. <!-- expect: proved -->",
    ],
)
def test_an_unmet_expectation_fails(text):
    assert not checked_lines(text)[0].passes()


SUSPECTS = [
    pytest.param(text, id=heading)
    for suite in sorted(SUITES.glob("*.md"))
    for heading, text in notes_in(suite)
    if "suspect" in text
]


def steps_of(lines):
    return [step for _, step in judge(note_from_text("\n".join(lines)))]


@pytest.mark.parametrize("text", SUSPECTS)
def test_an_answer_decides_its_step(text):
    """The comment that a suspect offers, once added, decides the step."""
    lines = [COMMENT.sub("", line) for line in text.split("\n")]
    steps = steps_of(lines)
    assert any(step.suspect for step in steps)
    for number, step in enumerate(steps):
        if step.answer:
            start = max((n for n in range(step.line) if not lines[n]), default=0)
            comment = ["", f"<!-- derive: assume {step.answer} -->"]
            after = steps_of([*lines[:start], *comment, *lines[start:]])
            assert after[number - len(steps)].verdict in ("proved", "tested", "given"), step.answer


def test_the_reason_names_the_first_piece_that_was_not_read():
    unknown = [f"\\foo{letter}" for letter in "abcdefgh"]
    (step,) = steps_of([f"$$u + {' + '.join(unknown)} = 2u + 1$$"])
    assert unknown[0] in step.reason


def test_a_counterexample_owns_up_to_its_stand_ins():
    whole = r"\int_{-\infty}^{\infty}"
    (step,) = steps_of([f"$${whole} 2 e^{{r t}} dt = {whole} 3 e^{{r t}} dt$$"])
    assert "weighted sum" in step.counterexample.values[r"\int"]
