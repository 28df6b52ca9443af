"""Cut a note into sections and sentences, with each formula scanned and in its place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile, islice, takewhile

from derive.notes import Block, Excerpt, Note
from derive.reading.lexicon import cues
from derive.reading.notation.words import find_words
from derive.reading.outline import Outline, Place
from derive.syntax import Atom, Atoms, continues, scan

_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!\b[Ee]q)(?<!\bcf)(?<!w\.r\.t)(?<!\bs\.t)(?<!i\.i\.d)[.?!]\)?"
    r"(?=\s+[A-Z]|\s*$)|。"
)
_UNCLOSED = re.compile(r"\$(\\?[A-Za-z]+ *[<>] *[\w\\]+)(?=[:.,]?\s*$)")  # a dollar was forgotten
_MATHS = re.compile(r"\$([^$]+)\$")
PLACEHOLDER = re.compile(r"‹(\d+)›")
SWITCHES = ("on", "off")
NEIGHBOURS = 12  # formulas each way whose words may still bear on one


@dataclass(eq=False)
class Formula:
    atoms: Atoms
    display: bool
    start: int
    end: int

    def has(self, sign: str) -> bool:
        return any(atom.sign == sign for atom in self.atoms)


@dataclass(eq=False)
class Sentence:
    """`text` has `‹k›` where formula k stands."""

    place: Place
    text: str = ""
    formulas: list[Formula] = field(default_factory=list)
    is_question: bool = False
    comment: Block | None = None  # an ask, which the sentence spells out

    def add(self, formula: Formula) -> None:
        self.text += f"‹{len(self.formulas)}›"
        self.formulas.append(formula)

    def before(self, number: int) -> str:
        """The text up to a formula."""
        return self.text.partition(f"‹{number}›")[0]

    def around(self, number: int) -> str:
        """The words between the displays before and after a formula, and no more than 400 each
        way. A bare "and" reaches further back."""
        gaps = self.gaps
        first = last = number
        while first > max(0, number - NEIGHBOURS):
            if self.formulas[first - 1].display and len(gaps[first].split()) >= 2:
                break
            first -= 1
        furthest = min(len(self.formulas) - 1, number + NEIGHBOURS)
        while last < furthest and not self.formulas[last + 1].display:
            last += 1
        leads_on = last + 1 < len(self.formulas)
        after = gaps[number + 1 : last + 2 - leads_on]
        return "‹0›".join(gaps[first : number + 1])[-400:] + "‹0›" + "‹0›".join(after)[:400]

    @cached_property
    def gaps(self) -> list[str]:
        """The words before each formula, and after the last."""
        return PLACEHOLDER.split(self.text)[::2]


@dataclass(eq=False)
class Section:
    start: int
    title: str = ""
    sentences: list[Sentence] = field(default_factory=list)


def sections(note: Note | Excerpt) -> list[Section]:
    maths = (note.text[b.start : b.end] for b in note.blocks if b.kind in ("inline", "display"))
    cutter = _Cutter(note.text, find_words(maths))
    for block in _wanted(note):
        cutter.take(block)
    return [section for section in cutter.sections if section.sentences]


def command_in(note: Note | Excerpt, block: Block) -> str:
    """The first word of a comment."""
    comment = note.text[block.start : block.end] if block.kind == "comment" else ""
    return comment and re.split(r"\W", comment.strip())[0]


def _wanted(note: Note | Excerpt) -> Iterator[Block]:
    """The blocks that `skip` and `off` leave."""
    on, skipped = True, set[Block]()
    for place, block in enumerate(note.blocks):
        if (word := command_in(note, block)) in SWITCHES:
            on = word == "on"
        elif word == "skip":
            skipped.update(_skipped(note, note.blocks[place + 1 :]))
        elif on and block not in skipped:
            yield block


def _skipped(note: Note | Excerpt, blocks: Sequence[Block]) -> list[Block]:
    """The next display, unless a whole paragraph with inline equations comes first."""
    paragraph = list(
        takewhile(lambda b: b.kind != "break", dropwhile(lambda b: b.kind == "break", blocks))
    )
    inline = [b for b in paragraph if b.kind == "inline" and "=" in note.text[b.start : b.end]]
    finished = paragraph and note.text[paragraph[-1].start : paragraph[-1].end].rstrip()[-1:] == "."
    if inline and finished and all(block.kind != "display" for block in paragraph):
        return inline
    return list(islice((block for block in blocks if block.kind == "display"), 1))


def _has_a_title(paragraph: str) -> bool:
    """Such as "Example 2." or "Proof:"."""
    named = cues.STATEMENT.match(paragraph) or cues.PROOF.match(paragraph)
    return bool(named or (cues.EXAMPLE.match(paragraph) and cues.TITLE.match(paragraph)))


class _Cutter:
    def __init__(self, text: str, words: frozenset[str]) -> None:
        self.text, self.words = text, words
        self.sections = [Section(0)]
        self.outline = Outline()
        self.opens_paragraph, self.after_display = True, False
        self.open: Sentence | None = None
        self.last_display: Formula | None = None

    def take(self, block: Block) -> None:
        content = self.text[block.start : block.end]
        if block.kind == "break":
            self.opens_paragraph = True
            if block.level:
                self.outline.new_item(block.start)
        elif block.kind == "prose" and (unclosed := _UNCLOSED.search(content)):
            start, end = (block.start + offset for offset in unclosed.span(1))
            self._prose(block.start, content[: unclosed.start()])
            self._formula(start, end, display=False)
            self._prose(end, content[unclosed.end(1) :])
        elif block.kind == "prose":
            self._prose(block.start, content)
        elif block.kind in ("inline", "display"):
            self._formula(block.start, block.end, block.kind == "display")
        elif block.kind == "comment":
            self._comment(block, content)
        else:
            self._boundary(block, content)

    def _boundary(self, block: Block, title: str) -> None:
        """A heading or an example opens a section, but a proof stays with its theorem."""
        self.open, self.last_display = None, None
        if block.kind == "end":
            self.outline.end(block.start, title)
        elif block.kind == "begin":
            self._begin(block.start, title)
        else:
            self.outline.heading(block.start, max(block.level, 1), title)
            if not cues.PROOF.match(title):
                self.sections.append(Section(block.start, title))

    def _begin(self, start: int, title: str) -> None:
        self.outline.begin(start, title)
        if cues.EXAMPLE.match(title):
            self.sections.append(Section(start))

    def _sentence(self) -> Sentence:
        if self.open is None:
            self.open = Sentence(self.outline.place)
            self.sections[-1].sentences.append(self.open)
        return self.open

    def _prose(self, start: int, content: str) -> None:
        words = re.sub(r"\s+", " ", content.replace("‹", " ").replace("’", "'"))
        if not words.strip():
            if self.open:
                self.open.text += " "
            return
        capital = words.lstrip()[0].isupper()
        if self.opens_paragraph and (capital or not self.after_display):
            self.outline.new_paragraph(start)
            self.open = None
            if _has_a_title(words):
                self._begin(start, words)
        elif self.after_display and capital:
            self.open = None
        self.opens_paragraph = self.after_display = False
        self.last_display = None
        ends = ["", *_SENTENCE_END.findall(words)]
        for end, piece in zip(ends, _SENTENCE_END.split(words), strict=True):
            if end and self.open:
                self.open.is_question = "?" in end
            if end:
                self.open = None
            if piece.strip() or self.open:
                self._sentence().text += piece

    def _formula(self, start: int, end: int, display: bool) -> None:
        atoms = scan(self.text, start, end, self.words)
        if not atoms:
            return
        if display and self.last_display and continues(self.last_display.atoms, atoms):
            self.last_display.atoms += [Atom("sign", "\\\\", start, start), *atoms]
            self.last_display.end = end
            return
        if not display and self.opens_paragraph and not self.after_display:
            self.outline.new_paragraph(start)
            self.open = None
        formula = Formula(atoms, display, start, end)
        self._sentence().add(formula)
        self.opens_paragraph, self.after_display = False, display
        self.last_display = formula if display else None

    def _comment(self, block: Block, content: str) -> None:
        self.open = None
        sentence, at = self._sentence(), 0
        sentence.comment = None if content.lstrip().startswith("assume") else block
        for found in _MATHS.finditer(content):
            start, end = block.start + found.start(1), block.start + found.end(1)
            sentence.text += content[at : found.start()]
            sentence.add(Formula(scan(self.text, start, end, self.words), False, start, end))
            at = found.end()
        sentence.text += content[at:]
        self.open = None
