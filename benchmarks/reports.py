"""Measure how much of real notes their reports keep.

    python benchmarks/reports.py FOLDER ... [--latex] [--output DIR] [--show]

Each folder is one project, reported on as a whole. No step is judged.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from urllib.parse import unquote

from derive.notes import SUFFIXES, Note, NoteError, read_note
from derive.notes.macros import DEFINER
from derive.render.report import ReportError, build_reports, compile_pdf, html, render_reports
from derive.render.report.maths.displays import Typesetter
from derive.render.report.model import Display, Report, descendants, plain
from derive.results import Region

PACKAGES = "mathtools,amssymb,bm,mathrsfs,cancel,xcolor,graphicx"
COMMAND = re.compile(r"\\([A-Za-z]+)")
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


def definitions(folder: Path) -> tuple[dict[Path, set[str]], set[Path]]:
    """The commands that each file of a project defines, and the files that another one names."""
    definition = re.compile(rf"{DEFINER.pattern}\*?\s*\{{?\s*\\+([A-Za-z]+)")
    texts = {path: path.read_text("latin-1") for path in folder.rglob("*") if path.is_file()}
    found = {path: {*names} for path, text in texts.items() if (names := definition.findall(text))}

    def is_named(path: Path) -> bool:
        name = rf"{re.escape(path.name)}|(?:[{{/]|\\input ){re.escape(path.stem)}\b"
        is_shared = path.stem == "index" or path.suffix == ".yml" or path.parent.name[0] == "_"
        return is_shared or any(re.search(name, texts[other]) for other in texts if other != path)

    return found, set(filter(is_named, found))


def known_to_latex(names: set[str]) -> set[str]:
    tests = "".join(rf"\ifdefined\{name}\typeout{{known {name}}}\fi" + "\n" for name in names)
    source = rf"\documentclass{{article}}\usepackage{{{PACKAGES}}}\begin{{document}}{tests}\stop"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "known.tex").write_text(source)
        command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "known.tex"]
        log = subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout
    return set(re.findall(r"(?m)^known (\w+)", log.decode(errors="replace")))


def faults(note: Note) -> Iterator[tuple[str, set[str] | None]]:
    """Each display, with the commands that are shown by name. None if it is typeset in full."""
    for block in note.blocks:
        if block.kind == "display":
            text = note.text[block.start : block.end]
            rows = Typesetter(text, lambda *span: Region(1, 1, 1, 1), (), {}).display().rows
            cells = [cell for row in rows for cell in (row.left, row.right) if cell]
            unread = {name for cell in cells for name in UNREAD.findall(cell.tex)}
            yield text, unread if unread or any(cell.source for cell in cells) else None


def untypeset(folder: Path, notes: list[Note]) -> Iterator[tuple[str, object]]:
    """For each display that is not typeset in full, the cause, and its commands or source."""
    faulty = [(note, *fault) for note in notes for fault in faults(note) if fault[1] is not None]
    standard = known_to_latex({name for _, text, _ in faulty for name in COMMAND.findall(text)})
    defined, named = definitions(folder)
    for note, text, unread in faulty:
        own = named | set(map(Path, note.files))
        missing = (unread or set()) - standard
        if undefined := missing.difference(*defined.values()):
            yield "displays with a macro that no file defines", sorted(undefined)
        elif stray := missing.difference(*(defined.get(path, ()) for path in own)):
            yield "displays with a macro from a file that nothing loads", sorted(stray)
        else:
            yield "other displays not typeset in full", sorted(unread or ()) or text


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
        if options.show and amount:
            print(f"{name}: {' '.join(str(what).split())[:400]}", flush=True)

    notes = notes_in(folder)
    reports = build_reports([(note, []) for note in notes], _unworked, lambda path: folder)
    for name, data in render_reports(reports).items():
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (output / name).write_bytes(data)
    totals["displays"] = sum(block.kind == "display" for note in notes for block in note.blocks)
    for cause, what in untypeset(folder, notes):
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


def _unworked(path: str, files: object) -> Note:
    return read_note(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--latex", action="store_true", help="also compile each report")
    parser.add_argument("--output", type=Path, help="keep the reports here")
    parser.add_argument("--show", action="store_true", help="print each fault")
    options = parser.parse_args()
    if not options.output:
        html.embedded_font = lambda page: ""  # it takes half the time, and no figure depends on it
    totals = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in options.folders:
            totals.update(measure(folder, Path(options.output or scratch, folder.name), options))
    for name, total in totals.items():
        print(f"{total:9,}  {name}")


if __name__ == "__main__":
    main()
