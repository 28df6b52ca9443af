"""From a note and its steps to the tree of its report."""

from __future__ import annotations

import os
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from derive.notes import Block, Note
from derive.render.report.checks import describe
from derive.render.report.commands import ALIGNMENTS
from derive.render.report.displays import Typesetter, start
from derive.render.report.formulas import phrase
from derive.render.report.model import Check, Element, Node, Plot, Report
from derive.render.report.outline import Outline, pieces_of
from derive.results import FileResult, Region, Step

_FORMULAS = ("inline", "display")
_REFERENCE = re.compile(r"\\(eq|c|C|auto)?ref\{([^{}]*)\}")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")
_TITLE = re.compile(
    r"\A\s*---[ \t]*\n(?:(?!---).*\n)*?title: *[\"']?(.+?)[\"']? *\n|^\\title\{([^{}\\%]+)\}",
    re.MULTILINE,
)
_HAS_ROWS = re.compile(rf"\\begin\{{(?:{'|'.join(ALIGNMENTS)})")
_PLACE = re.compile(r"\A.*?:(\d+): ")


def build(
    note: Note,
    files: Sequence[FileResult],
    plots: Mapping[int, Sequence[Plot]],
    warnings: Sequence[str],
) -> Report:
    """`plots` follow the block of that index. A warning opens with its path and line."""
    builder = _Builder(note, files)
    for index, block in enumerate(note.blocks):
        builder.add(block, plots.get(index, ()))
    body, name = builder.outline.finish(), os.path.basename(note.path)
    title = _title(note, body, builder.headings) or [os.path.splitext(name)[0]]
    _rank_headings(builder.headings)
    placeless = [phrase(_PLACE.sub(r"Line \1: ", warning)) for warning in warnings]
    return Report(name, title, body, builder.checks, placeless)


class _Builder:
    def __init__(self, note: Note, files: Sequence[FileResult]) -> None:
        self.note, self.outline = note, Outline(note)
        self.numbers = dict(_equation_numbers(note))
        self.steps = _steps_by_formula(note, files)
        self.checks: list[Check] = []
        self.headings: list[Element] = []

    def add(self, block: Block, plots: Sequence[Plot]) -> None:
        text, pieces = self.note.text[block.start : block.end], list(pieces_of(self.note, block))
        if not pieces:
            return
        place = pieces[0].source, pieces[0].low
        match block.kind:
            case "prose":
                for piece in pieces:
                    words = self._words(self.note.text[piece.start : piece.end])
                    self.outline.add(words, piece.source, piece.low)
            case "inline" if not _HAS_ROWS.match(text):
                self.outline.add(self._typesetter(block).inline(), *place)
            case "inline" | "display":
                self.outline.add_block(self._typesetter(block).display(), *place)
            case "heading":
                self.headings.append(Element("h", str(block.level), [*phrase(self._words(text))]))
                self.outline.add_block(self.headings[-1], *place)
            case "begin":
                self.outline.end_paragraph()
                self.outline.theorems.append((block, "section", "" if text == "div" else text))
            case "end":
                self.outline.end_paragraph()
                del self.outline.theorems[-1:]
            case "break":
                self.outline.add_break(*place)
        for plot in plots:
            self.outline.add_block(plot, *place)

    def _words(self, text: str) -> str:
        def number(reference: re.Match[str]) -> str:
            known = self.numbers.get(reference[2])
            if known is None:
                return f"[{reference[2]}]"
            return f"({known})" if reference[1] else known

        text = unicodedata.normalize("NFC", _REFERENCE.sub(number, text))
        return text.replace("``", "“").replace("''", "”").replace("---", "—")

    def _typesetter(self, block: Block) -> Typesetter:
        def region(low: int, high: int) -> Region:
            return self.note.place(block.start + low, block.start + high).region

        numbered = enumerate(self.steps[block], len(self.checks) + 1)
        checks = tuple(describe(step, f"step-{number}") for number, step in numbered)
        self.checks += checks
        return Typesetter(self.note.text[block.start : block.end], region, checks, self.numbers)


def _steps_by_formula(note: Note, files: Sequence[FileResult]) -> dict[Block, list[Step]]:
    """A step belongs to the formula that holds its sign."""
    formulas = defaultdict(list)
    for block in note.blocks:
        if block.kind in _FORMULAS:
            place = note.place(block.start, block.end)
            formulas[place.path].append((start(place.region), block))
    steps = defaultdict(list)
    for file in files:
        ordered = sorted(formulas[file.path])
        for step in file.steps:
            index = bisect_right(ordered, start(step), key=lambda formula: formula[0])
            steps[ordered[max(index - 1, 0)][1]].append(step)
    return steps


def _equation_numbers(note: Note) -> Iterator[tuple[str, str]]:
    """Each label with its row's tag, or else with the next number."""
    count = 0
    for block in note.blocks:
        if block.kind == "display":
            for row in note.text[block.start : block.end].split(r"\\"):
                labels, tag = _LABEL.findall(row), _TAG.search(row)
                count += bool(labels and not tag)
                yield from ((label, tag[1] if tag else str(count)) for label in labels)


def _title(note: Note, body: list[Node], headings: list[Element]) -> list[Node]:
    """The title that the note declares, or else its one top heading, taken off the body."""
    if declared := _TITLE.search(note.files[note.path]):
        return [*phrase(declared[1] or declared[2])]
    opens = bool(headings) and headings[0] is body[0]
    if not opens or any(other.label <= headings[0].label for other in headings[1:]):
        return []
    del body[0]
    return headings.pop(0).children


def _rank_headings(headings: Sequence[Element]) -> None:
    """The outermost heading below the title becomes `h2`."""
    levels = sorted({heading.label for heading in headings})
    for heading in headings:
        heading.tag = f"h{min(levels.index(heading.label) + 2, 4)}"
