"""Findings as a table for a notebook's output cell."""

from __future__ import annotations

from html import escape

from derive.render.findings import Entry, Findings, claim

_MARKS = {"proved": "✓", "tested": "≈", "refuted": "✗", "given": "·", "unchecked": "?"}
_CELL = '<td style="text-align: left; white-space: pre-wrap">'


def render_html(findings: Findings) -> str:
    rows = "".join(_row(entry) for entry in findings.entries())
    return f"<table><caption>{escape(findings.summary())}</caption>{rows}</table>"


def _row(entry: Entry) -> str:
    step = entry.step
    mark, word = ("⚠", "suspect") if step.suspect else (_MARKS[step.verdict], step.verdict)
    cells = (
        escape(f"{entry.path}:{step.line}{entry.cell}"),
        f"<strong>{mark}&nbsp;{word}</strong>",
        f"<code>{escape(claim(step))}</code>",
        escape(entry.message()),
    )
    return f"<tr>{''.join(f'{_CELL}{cell}</td>' for cell in cells)}</tr>"
