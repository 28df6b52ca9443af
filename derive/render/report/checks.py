"""Put a step's verdict into typeset words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.render.findings import comment, is_applied
from derive.render.report.maths.formulas import formula, phrase
from derive.render.report.model import Check, Node, Phrase, Plot, element
from derive.render.report.plots import plot
from derive.results import Counterexample, Fix, Step

_NUMBERS = re.compile(r"(?:[][, /.-]|\d|e[+-]?\d)+")
_MATRIX = re.compile(r"\[\[([^][]*(?:\], \[[^][]*)*)\]\]")


def describe(step: Step, file: str, page: str) -> Check:
    cell = f" (cell {step.cell}, line {step.cell_line})" if step.cell else ""
    return Check(
        step,
        f"{file}:{step.line}{cell}",
        formula(f"{step.left} {step.relation} {step.right}"),
        phrase(step.reason),
        phrase("; ".join(step.assumes)),
        list(_details(step, file)),
        _sides(step),
        page,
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


def _details(step: Step, file: str) -> Iterator[tuple[str, Sequence[Node]]]:
    if step.counterexample:
        yield from _counterexample(step.counterexample)
    if step.answer:
        yield "If so, add", [element("code", comment(f"assume {step.answer}", file))]
    if step.fix:
        label, option = ("Fix", "") if is_applied(step) else ("Possible fix", " --unsafe")
        how = "" if step.other_fixes else f"\u2003To apply it, run “derive fix{option}”."
        yield label, [*_repair(step.fix), how]
    elif step.verdict == "refuted":
        yield "Fix", ["None was found."]
    for fix in step.other_fixes:
        yield "Or", _repair(fix)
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
