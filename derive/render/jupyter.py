"""Findings as a table for a notebook's output cell."""

from __future__ import annotations

from html import escape

from derive.render.findings import Entry, Findings, claim, message

_MARKS = {"proved": "✓", "tested": "≈", "refuted": "✗", "given": "·", "unchecked": "?"}
_CELL = '<td style="text-align: left; white-space: pre-wrap">'


def render_html(findings: Findings) -> str:
    rows = "".join(_row(entry) for entry in findings.entries())
    return f"<table><caption>{escape(findings.summary())}</caption>{rows}</table>"


def _row(entry: Entry) -> str:
    step = entry.step
    cells = (
        escape(f"{entry.path}:{step.line}"),
        f"<strong>{_MARKS[step.verdict]}&nbsp;{step.verdict}</strong>",
        f"<code>{escape(claim(step))}</code>",
        escape(message(step)),
    )
    return f"<tr>{''.join(f'{_CELL}{cell}</td>' for cell in cells)}</tr>"
