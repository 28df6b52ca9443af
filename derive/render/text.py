"""Findings for a person at a terminal."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from derive.render.findings import Entry, Findings, claim, details, one_line, printable
from derive.results import Step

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
    margin = " " * len(str(step.end_line))
    title = paint(f"{entry.level}[{entry.rule.name}]", entry.level)
    bar = paint(f"{margin} |", "gutter")
    rows = [
        f"{title}: {paint(printable(one_line(step.reason)), 'strong')}",
        f"{margin}{paint('-->', 'gutter')} {_location(entry)}",
        bar,
    ]
    for number, text, carets in _excerpt(step, lines):
        rows.append(f"{paint(f'{number:>{len(margin)}} |', 'gutter')} {text}".rstrip())
        if carets.strip():
            rows.append(f"{bar} {paint(carets, entry.level)}")
    if notes := details(step):
        rows.append(bar)
        rows += [f"{margin} = {paint(label, 'strong')}: {printable(text)}" for label, text in notes]
    return "\n".join(rows)


def _location(entry: Entry) -> str:
    step = entry.step
    cell = f" (cell {step.cell}, line {step.cell_line})" if step.cell else ""
    return printable(f"{entry.path}:{step.line}:{step.column}{cell}")


def _listed(entry: Entry, paint: _Painter) -> str:
    step = entry.step
    verdict = paint(step.verdict, step.verdict) + (" (in the baseline)" if entry.baselined else "")
    assuming = f"; assuming {'; '.join(step.assumes)}" if step.assumes else ""
    reason = printable(one_line(step.reason + assuming))
    return f"{_location(entry)}: {verdict}: {printable(claim(step))}\n    {reason}\n"


def _excerpt(step: Step, lines: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Line numbers, lines and the carets under them: the step, after its left side."""
    left = step.left_region
    if left and left.end_line < step.line:
        line = lines[left.end_line - 1]
        start = left.column - 1 if left.line == left.end_line else 0
        yield left.end_line, _window(line, start, left.end_column - 1)[0], ""
    for number in range(step.line, step.end_line + 1)[:EXCERPT_LINES]:
        line = lines[number - 1]
        start = step.column - 1 if number == step.line else len(line) - len(line.lstrip())
        end = step.end_column - 1 if number == step.end_line else len(line.rstrip())
        yield number, *_window(line, start, end)


def _window(line: str, start: int, end: int) -> tuple[str, str]:
    """As much of a line as fits around a stretch, and carets under that stretch."""
    end = min(end, start + 3 * EXCERPT_WIDTH)
    spare = max(EXCERPT_WIDTH - (end - start), 30)
    first = max(start - max(spare * 3 // 4, spare - (len(line) - end)), 0)
    last = end + spare - (start - first)
    before = ("..." if first else "") + line[first:start]
    shown = before + line[start:last] + ("..." if last < len(line) else "")
    carets = " " * _width(before) + "^" * _width(line[start:end])
    return printable(shown.replace("\t", " ")), carets


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)
