"""Put a step's verdict into typeset words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.render.report.formulas import formula, phrase
from derive.render.report.model import Check, Phrase, Plot
from derive.render.report.plots import plot
from derive.results import Counterexample, Fix, Step

_NUMBERS = re.compile(r"(?:[][, /.-]|\d|e[+-]?\d)+")
_MATRIX = re.compile(r"\[\[([^][]*(?:\], \[[^][]*)*)\]\]")


def describe(step: Step, anchor: str) -> Check:
    return Check(
        anchor,
        step,
        formula(f"{step.left} {step.relation} {step.right}"),
        phrase(step.reason),
        phrase("; ".join(step.assumes)),
        list(_details(step)),
        _sides(step),
    )


def value(text: str) -> Phrase:
    """A value of a counterexample. Numbers, vectors and matrices are typeset, and words stay."""
    if not _NUMBERS.fullmatch(text):
        return [text]
    tex = _MATRIX.sub(_matrix, re.sub(r"e\+?(-?\d+)", r" \\times 10^{\1}", text))
    return [formula(tex.replace("[", "(").replace("]", ")"))]


def point(values: dict[str, str]) -> Phrase:
    """`a = 1, b = 2`."""
    words: Phrase = []
    for symbol, text in values.items():
        words += [", ", formula(symbol), "\xa0=\xa0", *value(text)]
    return words[1:]


def _matrix(match: re.Match[str]) -> str:
    body = match[1].replace("], [", r" \\ ").replace(",", " &")
    return rf"\begin{{pmatrix}}{body}\end{{pmatrix}}"


def _details(step: Step) -> Iterator[tuple[str, Phrase]]:
    if step.counterexample:
        yield from _counterexample(step.counterexample)
    for number, fix in enumerate(filter(None, (step.fix, *step.other_fixes))):
        yield "Or" if number else "Fix", _repair(fix)
    if step.survives is not None:
        outcome = "is right all the same" if step.survives else "does not survive"
        yield "Result", [f"The result of this chain {outcome}."]


def _counterexample(example: Counterexample) -> Iterator[tuple[str, Phrase]]:
    if example.values:
        yield "Counterexample", point(example.values)
    yield "Left side", value(example.left)
    yield "Right side", value(example.right)


def _repair(fix: Fix) -> Phrase:
    words: Phrase = [
        formula(fix.latex, display=True),
        "\u2003",
        *phrase(f"({fix.verdict}; {fix.hint})"),
    ]
    if lines := sorted({edit.line for edit in fix.carried}):
        where = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}"
        words.append(f" The same slip is carried on in {where}.")
    return words


def _sides(step: Step) -> Plot | None:
    if step.curve is None:
        return None
    variable = formula(step.curve.variable)
    return plot(
        step.curve, ["The left side (solid) and the right side (dashed) against ", variable, "."]
    )
