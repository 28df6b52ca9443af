"""Findings for a person at a terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from derive.render.findings import Entry, Findings, claim, one_line, printable, repairs, shown_path
from derive.results import Edit, Fix, Step

EXCERPT_WIDTH = 100
EXCERPT_LINES = 6

_STYLES = {
    "error": "1;31",
    "refuted": "1;31",
    "warning": "1;33",
    "unchecked": "33",
    "proved": "32",
    "tested": "36",
    "given": "2",
    "-": "31",
    "+": "32",
    "gutter": "1;34",
    "strong": "1",
}


@dataclass(frozen=True)
class _Painter:
    colour: bool

    def __call__(self, text: str, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour else text


def render_text(findings: Findings, *, verbose: bool = False, colour: bool = False) -> str:
    paint = _Painter(colour)
    lines_of = cache(lambda path: findings.sources[path].split("\n"))
    parts: list[str] = []
    for entry in findings.entries():
        if entry.is_finding:
            gap = "\n" if parts and not parts[-1].endswith("\n\n") else ""
            parts.append(f"{gap}{diagnostic(entry, lines_of(entry.path), colour=colour)}\n\n")
        elif verbose:
            parts.append(_listed(entry, paint))
    if parts and not parts[-1].endswith("\n\n"):
        parts.append("\n")
    if findings.shortfall:
        parts.append(f"{paint('error[min-checked]', 'error')}: {findings.shortfall}\n\n")
    return "".join([*parts, paint(findings.summary(), "strong"), "\n"])


def diagnostic(entry: Entry, lines: Sequence[str], *, colour: bool = False) -> str:
    """One finding in full: its place, the source, and what to do about it."""
    paint, step = _Painter(colour), entry.step
    last = max([step.end_line, *(edit.line for fix in repairs(step) for edit in fix.edits)])
    margin = " " * len(str(last))
    title = paint(f"{entry.level}[{entry.rule.name}]", entry.level)
    bar = paint(f"{margin} |", "gutter")
    rows = [
        f"{title}: {paint(printable(one_line(entry.reason)), 'strong')}",
        f"{margin}{paint('-->', 'gutter')} {_location(entry)}",
        bar,
    ]
    for number, text, carets in _excerpt(step, lines):
        rows.append(f"{paint(f'{number:>{len(margin)}} |', 'gutter')} {text}".rstrip())
        if carets:
            rows.append(f"{bar} {paint(carets, entry.level)}")
    if notes := entry.details():
        rows.append(bar)
        rows += [f"{margin} = {paint(label, 'strong')}: {printable(text)}" for label, text in notes]
    for fix in repairs(step):
        rows += [bar, *_change(fix.edits, lines, len(margin), paint)]
    return "\n".join(rows)


def render_repair(path: str, step: Step, fix: Fix, lines: Sequence[str], colour: bool) -> str:
    """A repair that was applied to these lines."""
    edits = (*fix.edits, *fix.carried)
    margin = len(str(max((edit.line for edit in edits), default=1)))
    head = f"{_location(Entry(path, step, False, False))}: fixed: {printable(one_line(fix.hint))}"
    return "\n".join([head, *_change(edits, lines, margin, _Painter(colour)), "", ""])


def _change(
    edits: Sequence[Edit], lines: Sequence[str], margin: int, paint: _Painter
) -> Iterator[str]:
    """Each edited line before and after, with marks under what goes and what comes."""
    in_order = sorted(set(edits), key=lambda edit: (edit.line, edit.column))
    for number, group in groupby(in_order, key=lambda edit: edit.line):
        on_line = list(group)
        spanned = lines[number - 1 : max(edit.end_line for edit in on_line)]
        old, new, position = " ".join(spanned), "", 0
        gone, come = [], []
        for edit in on_line:
            start = max(edit.column - 1, position)
            new += old[position:start]
            position = sum(len(line) + 1 for line in spanned[: edit.end_line - number])
            position += edit.end_column - 1
            gone.append((start, position))
            come.append((len(new), len(new := new + edit.text.replace("\n", " "))))
        for sign, line, stretches in (("-", old, gone), ("+", new + old[position:], come)):
            text, marks = _window(line, stretches, sign)
            yield f"{paint(f'{number:>{margin}}', 'gutter')} {paint(sign, sign)} {text}".rstrip()
            if marks:
                yield f"{paint(' ' * margin + ' |', 'gutter')} {paint(marks, sign)}"


def _location(entry: Entry) -> str:
    return f"{shown_path(entry.path)}:{entry.step.line}:{entry.step.column}{entry.cell}"


def _listed(entry: Entry, paint: _Painter) -> str:
    step = entry.step
    verdict = paint(step.verdict, step.verdict) + (" (already known)" if entry.baselined else "")
    assuming = f"; assuming {'; '.join(step.assumes)}" if step.assumes else ""
    reason = printable(one_line(step.reason + assuming))
    return f"{_location(entry)}: {verdict}: {printable(claim(step))}\n    {reason}\n"


def _excerpt(step: Step, lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Line numbers, lines and the carets under them: the step, after its left side."""
    left = step.left_region
    if left and left.end_line < step.line:
        line = lines[left.end_line - 1]
        start = left.column - 1 if left.line == left.end_line else 0
        yield left.end_line, _window(line, [(start, left.end_column - 1)])[0], ""
    for number in range(step.line, step.end_line + 1)[:EXCERPT_LINES]:
        line = lines[number - 1]
        start = step.column - 1 if number == step.line else len(line) - len(line.lstrip())
        end = step.end_column - 1 if number == step.end_line else len(line.rstrip())
        yield number, *_window(line, [(start, end)])


def _window(line: str, stretches: list[tuple[int, int]], mark: str = "^") -> tuple[str, str]:
    """As much of a line as fits around some stretches, and marks under them."""
    start = stretches[0][0]
    end = min(stretches[-1][1], start + 3 * EXCERPT_WIDTH)
    spare = max(EXCERPT_WIDTH - (end - start), 30)
    first = max(start - max(spare * 3 // 4, spare - (len(line) - end)), 0)
    last = end + spare - (start - first)
    before = ("..." if first else "") + line[first:start]
    shown = before + line[start:last] + ("..." if last < len(line) else "")
    marks = " " * _width(before)
    for index, character in enumerate(line[start:end], start):
        is_marked = any(low <= index < high for low, high in stretches)
        marks += (mark if is_marked else " ") * _width(character)
    return printable(shown.replace("\t", " ")), marks.rstrip()


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)
