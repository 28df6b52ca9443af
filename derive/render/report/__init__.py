"""Typeset notes with a verdict beside each step, in HTML and in LaTeX.

`document` grows one tree from a note and its steps, and a template for each format walks it.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from derive.notes import Note
from derive.render.report import html, latex
from derive.render.report.asks import Reader, report_of
from derive.render.report.pdf import ReportError, compile_pdf
from derive.results import FileResult

__all__ = ["ReportError", "compile_pdf", "render_reports"]

INDEX = "index"


def render_reports(
    notes: Sequence[tuple[Note, Sequence[FileResult]]], read: Reader
) -> dict[str, bytes]:
    """The content of each file, by its path in the output folder. Several notes get an index.

    `read` reads a note again, given its path and the text of its files with the asks worked out.
    """
    stems = _stems([note.path for note, _ in notes])
    reports = {stem: report_of(*note, read) for stem, note in zip(stems, notes, strict=True)}
    files = {f"{INDEX}.html": html.index_page(reports)} if len(reports) > 1 else {}
    for stem, report in reports.items():
        index = "../" * stem.count("/") + f"{INDEX}.html" if len(reports) > 1 else None
        files[f"{stem}.html"] = html.page(report, index)
        files[f"{stem}.tex"] = latex.document(report)
    return {name: text.encode() for name, text in files.items()}


def _stems(paths: Sequence[str]) -> list[str]:
    """Each note's path below their common folder. It keeps its suffix only to tell it apart."""
    files = [Path(os.path.abspath(path)) for path in paths]
    common = os.path.commonpath([file.parent for file in files])
    names = [PurePosixPath(file.relative_to(common).as_posix()) for file in files]
    uses = Counter(str(name.with_suffix("")).lower() for name in names)
    uses[INDEX] += len(names) > 1
    return [
        str(name if uses[str(name.with_suffix("")).lower()] > 1 else name.with_suffix(""))
        for name in names
    ]
