"""Measure how much of real notes their reports keep.

    python benchmarks/reports.py FOLDER ... --modules DIR [--latex] [--output DIR] [--show]

Each folder is one project, reported on as a whole. No step is judged. `--modules` is the
node_modules folder of `npm install katex mathjax-full`.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import report_commands

import derive.render.report
from derive.notes import SUFFIXES, Note, NoteError, read_note
from derive.render.report import ReportError, build_reports, compile_pdf, html, render_reports
from derive.render.report.maths.displays import Typesetter
from derive.render.report.model import Display, Report, descendants, plain
from derive.results import Region

COMMAND = re.compile(r"(?<!\\)(?:\\\\)*\\([A-Za-z]+)")
UNREAD = re.compile(r"\\unread\{([A-Za-z]+)\}")
WORD = re.compile(r"(?<![\\\w{:-])[^\W\d_]{4,}")


def notes_in(folder: Path) -> list[Note]:
    """Those that no other includes."""
    notes = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in SUFFIXES and path.is_file():
            try:
                notes.append(read_note(path, root=folder))
            except NoteError as error:
                print(error)
    included = {Path(path).resolve() for note in notes for path in list(note.files)[1:]}
    return [note for note in notes if Path(note.path).resolve() not in included]


def faults(note: Note) -> Iterator[tuple[str, set[str] | None]]:
    """Each display, with the commands that are shown by name. None if it is typeset in full."""
    for block in note.blocks:
        if block.kind == "display":
            text = note.text[block.start : block.end]
            rows = Typesetter(text, lambda *span: Region(1, 1, 1, 1), (), {}).display().rows
            cells = [cell for row in rows for cell in (row.left, row.right) if cell]
            unread = {name for cell in cells for name in UNREAD.findall(cell.tex)}
            yield text, unread if unread or any(cell.source for cell in cells) else None


def displays(folder: Path, notes: list[Note], modules: Path) -> Iterator[tuple[str, object]]:
    """Each display's class, and what is wrong with it."""
    own = report_commands.by_project(folder)
    for is_latex in (True, False):
        chosen = (note for note in notes if note.path.endswith(".tex") == is_latex)
        found = [fault for note in chosen for fault in faults(note)]
        undefined = {name for text, _ in found for name in COMMAND.findall(text)} - own
        if undefined and is_latex:
            undefined -= report_commands.by_latex(undefined, folder)
        elif undefined:
            undefined -= report_commands.by_browser(undefined, modules)
        for text, unread in found:
            names = undefined.intersection(COMMAND.findall(text))
            kind = "displays with an undefined command" if names else "displays with all defined"
            yield kind, None
            if unread is not None:
                yield f"{kind}, not typeset in full", (folder.name, sorted(unread) or text)


def lost(note: Note, report: Report) -> tuple[int, Counter[str], int]:
    """How many words checking reads as prose, those that no page has, and the displays lost."""
    nodes = [node for page in report.pages for node in (*page.title, *page.byline, *page.body)]
    texts = (note.text[b.start : b.end] for b in note.blocks if b.kind == "prose")
    words = Counter(word for text in texts for word in WORD.findall(text))
    shown = plain(nodes)
    displays = sum(block.kind == "display" for block in note.blocks)
    displays -= sum(isinstance(node, Display) for node in descendants(nodes))
    missing = Counter({word: count - shown.count(word) for word, count in words.items()})
    return words.total(), +missing, max(displays, 0)


def dead_links(output: Path) -> Iterator[tuple[str, bool]]:
    """Each link inside the reports, and whether it is dead."""
    pages = {path.resolve(): path.read_text("utf-8") for path in output.rglob("*.html")}
    anchors = {path: set(re.findall(r' id="([^"]*)"', text)) for path, text in pages.items()}
    for path, text in pages.items():
        for href in map(unescape, re.findall(r'<a [^>]*?href="(?!https?:|mailto:)([^"]*)"', text)):
            name, _, anchor = href.partition("#")
            target = (path.parent / unquote(name)).resolve() if name else path
            is_dead = not target.is_file() or bool(anchor and anchor not in anchors[target])
            yield f"{path}: {href}", is_dead


def measure(folder: Path, output: Path, options: argparse.Namespace) -> Counter[str]:
    totals = Counter[str]()

    def count(name: str, what: object, amount: int = 1) -> None:
        totals[name] += amount
        if options.show and amount and what:
            print(f"{name}: {' '.join(str(what).split())[:400]}", flush=True)

    def read_again(path: str, files: object, macros: Sequence[str]) -> Note:
        shown[path] = read_note(path, root=folder, macros=macros)
        return shown[path]

    shown = {note.path: note for note in notes_in(folder)}
    reports = build_reports([(note, []) for note in shown.values()], read_again, lambda _: folder)
    notes = list(shown.values())
    for name, data in render_reports(reports).items():
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_bytes(data)
    for cause, what in displays(folder, notes, options.modules):
        count(cause, what)
    for report in reports:
        note = next(n for n in notes if Path(n.path).as_posix().endswith(f"/{report.source}"))
        words, missing, gone = lost(note, report)
        totals.update({"notes": 1, "pages": len(report.pages), "words": words})
        count("words not shown", (note.path, missing.most_common(12)), missing.total())
        count("displays not shown as such", note.path, gone)
        if options.latex:
            try:
                compile_pdf(output / f"{report.pages[0].name}.tex")
                totals["notes whose LaTeX compiles"] += 1
            except ReportError as error:
                count("notes whose LaTeX fails", error)
    for link, is_dead in dead_links(output):
        totals["links"] += 1
        count("dead links", link, is_dead)
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--modules", type=Path, required=True, help="with KaTeX and MathJax")
    parser.add_argument("--latex", action="store_true", help="also compile each report")
    parser.add_argument("--output", type=Path, help="keep the reports here")
    parser.add_argument("--show", action="store_true", help="print each fault")
    options = parser.parse_args()
    derive.render.report.script = lambda note, derivations: ""  # it would judge the note
    if not options.output:
        html.embedded_font = lambda page: ""  # it takes half the time, and no figure depends on it
    totals = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in options.folders:
            totals.update(measure(folder, Path(options.output or scratch, folder.name), options))
    for name, total in sorted(totals.items()):
        print(f"{total:9,}  {name}")


if __name__ == "__main__":
    main()
