"""Typeset notes with a verdict beside each step, in HTML and in LaTeX.

`prose` reads a note's markup into a tree, which `pages` divides and `numbering` numbers. Once the
labels of all notes are known, `document` puts in formulas, verdicts, links and pictures. A
template for each format then walks the tree.
"""

from __future__ import annotations

import os
import posixpath
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from derive.notes import Note
from derive.notes.folder import Folder
from derive.notes.macros import DEFINER
from derive.render.report import html, latex
from derive.render.report.asks import Reader, worked_out
from derive.render.report.borrowing import Lender
from derive.render.report.document import Document
from derive.render.report.links import Links
from derive.render.report.model import Report
from derive.render.report.pdf import ReportError, compile_pdf
from derive.replay import script
from derive.results import FileResult

__all__ = ["ReportError", "build_reports", "compile_pdf", "render_reports"]


def build_reports(
    notes: Sequence[tuple[Note, Sequence[FileResult]]],
    read: Reader,
    root: Callable[[str], Path | None] = lambda path: None,
) -> list[Report]:
    """A report for each note. Files of macros get none, unless there is nothing else.

    `read` reads a note again, given its path, the text of its files and further macros.
    `root` gives a note's project, outside which no picture or bibliography is read.
    """
    notes = [pair for pair in notes if not _only_defines(*pair)] or notes
    sources = _sources([note.path for note, _ in notes])
    documents, lender = [], Lender()
    for (note, files), name in zip(notes, _names(sources), strict=True):
        project = root(note.path)
        folder = Folder(os.path.realpath(project) if project else None)
        macros, warnings = lender.lend(note, folder)
        worked = worked_out(note, files, read, macros)
        worked = worked._replace(warnings=[*worked.warnings, *warnings])
        documents.append(Document(worked, folder, name))
    links = Links({document.note.path: document.labels for document in documents})
    return [
        one.report(source, links, script(note, one.worked.derivations))
        for one, source, (note, _) in zip(documents, sources, notes, strict=True)
    ]


def render_reports(reports: Sequence[Report]) -> dict[str, bytes]:
    """The content of each file, by its path in the output folder. Several notes get an index."""
    has_index = len(reports) > 1
    files = {f"{html.INDEX}.html": html.index_page(reports).encode()} if has_index else {}
    for report in reports:
        for page in report.pages:
            files[f"{page.name}.html"] = html.page(report, page, has_index=has_index).encode()
        files |= latex.files(report)
        files[report.script_name] = report.script.encode()
    return files


def _only_defines(note: Note, files: Sequence[FileResult]) -> bool:
    """Whether a file is a preamble or a list of macros, which says next to nothing itself."""
    raw, kinds = note.files[note.path], Counter(block.kind for block in note.blocks)
    if kinds["display"] or kinds["heading"] or any(file.steps for file in files):
        return False
    definitions = len(DEFINER.findall(raw)) + raw.count(r"\usepackage")
    is_mostly_set_up = len(note.text) < len(raw) / 3 or definitions > 4 + kinds["break"]
    return definitions > 0 and is_mostly_set_up and r"\begin{document}" not in raw


def _sources(paths: Sequence[str]) -> list[str]:
    """Each note's path below their common folder."""
    files = [Path(os.path.abspath(path)) for path in paths]
    common = os.path.commonpath([file.parent for file in files]) if files else ""
    return [file.relative_to(common).as_posix() for file in files]


def _names(sources: Sequence[str]) -> list[str]:
    """A note keeps its suffix only to tell it apart."""
    stems = [posixpath.splitext(source)[0] for source in sources]
    uses = Counter(stem.lower() for stem in stems)
    uses[html.INDEX] += len(sources) > 1
    pairs = zip(sources, stems, strict=True)
    return [source if uses[stem.lower()] > 1 else stem for source, stem in pairs]
