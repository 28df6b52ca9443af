"""Finish the pages of a numbered note: formulas with their verdicts, links and pictures."""

from __future__ import annotations

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derive.notes import Note
from derive.notes.folder import Folder
from derive.render.report.asks import Worked
from derive.render.report.checks import describe
from derive.render.report.citations import add_bibliography, citation
from derive.render.report.images import picture
from derive.render.report.links import Links, external, link, reference_words
from derive.render.report.maths.displays import Typesetter, start
from derive.render.report.maths.formulas import phrase
from derive.render.report.model import (
    FINDINGS,
    Check,
    Element,
    Node,
    Remarks,
    Report,
    element,
    elements,
)
from derive.render.report.numbering import Numbering, Target
from derive.render.report.pages import arrange, pages_of
from derive.render.report.prose.markdown import read_markdown
from derive.render.report.prose.tex import read_latex
from derive.render.report.prose.tree import FLOWS, formula_of, is_a, is_blank
from derive.results import FileResult, Region, Step


class Document:
    """A note's pages are numbered at once, and finished when the labels of all notes are known."""

    def __init__(self, worked: Worked, folder: Folder, name: str) -> None:
        self.worked, self.note, self.folder = worked, worked.note, folder
        is_latex = self.note.path.lower().endswith(".tex")
        self.draft = (read_latex if is_latex else read_markdown)(self.note)
        self.steps = _steps_by_formula(self.note, worked.files)
        written = [*self.draft.title, *self.draft.byline, *self.draft.body]
        placed = {node["block"] for node in elements(written)}
        unplaced = [index for index in sorted(self.steps) if str(index) not in placed]
        self.draft.body += [element("p", formula_of(self.note, index)) for index in unplaced]
        add_bibliography(self.draft, folder)
        self.pages = pages_of(self.draft, name)
        self.numbering = Numbering(self.note, self.pages)
        self.labels = {**self.numbering.labels, "": Target(self.pages[0], title=(name,))}
        self._file, self._line, self._named_file = self.note.path, "", self.note.path
        self._unremarked: list[Check] = []

    def report(self, source: str, links: Links, script: str) -> Report:
        self._links, self._numbers = links, links.numbers(self.note.path)
        for page in self.pages:
            self._page = page
            page.title, page.byline = self._words(page.title), self._words(page.byline)
            page.body = self._blocks(page.body)
            arrange(page, is_chapter=page is not self.pages[0])
        warnings = [phrase(self._shortened(warning)) for warning in self.worked.warnings]
        report = Report(source, self.pages, warnings, script)
        for kind in FINDINGS:
            findings = [check for check in report.checks if check.kind == kind]
            for number, check in enumerate(findings, 1):
                check.anchor = f"{kind}-{number}"
            for earlier, later in pairwise(findings):
                earlier.following, later.previous = later, earlier
        return report

    def _name(self, path: str) -> str:
        """A file's path from the note's folder."""
        return os.path.relpath(path, os.path.dirname(self.note.path) or ".").replace(os.sep, "/")

    def _shortened(self, warning: str) -> str:
        return re.sub(r"\A.+?(?=(?::\d+)?: )", lambda path: self._name(path[0]), warning)

    def _blocks(self, nodes: Iterable[Node]) -> list[Node]:
        """Remarks on the steps inside a sentence follow its paragraph, or its whole table."""
        done: list[Node] = []
        for node in nodes:
            made = self._words([node])
            if made and self._file != self._named_file and not is_a(node, "heading"):
                done.append(element("file", self._name(self._file)))
                self._named_file = self._file
            done += made
            if self._unremarked:
                done.append(Remarks(self._unremarked))
                self._unremarked = []
        return done

    def _words(self, nodes: Iterable[Node]) -> list[Node]:
        return [
            made
            for node in nodes
            for made in (self._finished(node) if isinstance(node, Element) else [node])
        ]

    def _finished(self, node: Element) -> Iterator[Node]:
        path, to = self.note.path, partial(link, self._page, self.pages)
        match node.tag:
            case "at":
                self._file, self._line = node["file"], node["line"]
            case "label" | "counter":
                pass
            case "inline" | "display":
                yield from self._formula(node)
            case "ref":
                target = self._links.find(path, node["key"])
                words = self._words(reference_words(node, target))
                yield from [to(target, *words)] if target else words
            case "cite":
                yield from self._words(citation(node, partial(self._links.find, path), to))
            case "a" if target := self._links.follow(path, node["href"]):
                yield to(target, *self._words(reference_words(node, target)))
            case "a":
                yield from external(node["href"], self._words(node.children))
            case "img":
                homes = [os.path.dirname(self._file), *self.folder.ancestors(path)]
                folders = ["", *self.draft.image_folders]
                places = [os.path.join(home, folder) for home in homes for folder in folders]
                yield from self._words([picture(node, self.folder, places)])
            case "p":
                opening = next(i for i, child in enumerate(node.children) if not is_blank([child]))
                self._words(node.children[:opening])
                line = self._line
                yield element("p", *self._words(node.children[opening:]), line=line)
            case _:
                holds_remarks = node.tag in FLOWS and node.tag not in ("td", "th")
                finish = self._blocks if holds_remarks else self._words
                yield replace(node, children=finish(node.children))

    def _formula(self, node: Element) -> Iterator[Node]:
        index = int(node["block"])
        block = self.note.blocks[index]

        def region(low: int, high: int) -> Region:
            return self.note.place(block.start + low, block.start + high).region

        file = self._name(self.note.place(block.start, block.end).path)
        checks = tuple(describe(step, file, self._page.name) for step in self.steps.pop(index, ()))
        self._page.checks += checks
        source = self.note.text[block.start : block.end]
        typesetter = Typesetter(source, region, checks, self._numbers)
        if node.tag == "inline":
            self._unremarked += [check for check in checks if check.kind != "given"]
            yield typesetter.inline()
        else:
            display = typesetter.display(self.numbering.equations.get(index, []))
            yield replace(display, anchor=node["id"])
            yield from self.worked.plots.get(index, ())


def _steps_by_formula(note: Note, files: Sequence[FileResult]) -> dict[int, list[Step]]:
    """A step belongs to the formula that holds its sign."""
    formulas = defaultdict(list)
    for index, block in enumerate(note.blocks):
        if block.kind in ("inline", "display"):
            place = note.place(block.start, block.end)
            formulas[place.path].append((start(place.region), index))
    steps = defaultdict(list)
    for file in files:
        ordered = sorted(formulas[file.path])
        for step in file.steps if ordered else ():
            nearest = bisect_right(ordered, start(step), key=lambda formula: formula[0])
            steps[ordered[max(nearest - 1, 0)][1]].append(step)
    return steps
