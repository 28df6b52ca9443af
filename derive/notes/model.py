"""A note as the rest of derive sees it: clean text in blocks, and the way back to the files."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

from derive.notes.macros import Macro
from derive.notes.source import Source
from derive.notes.tokens import FORMULA, Token
from derive.results import Edit, Region

Kind: TypeAlias = Literal[
    "prose",  # words without markup: a link leaves its text, emphasis its content
    "inline",  # a formula inside a sentence, without its delimiters
    "display",  # a formula on its own; `\begin{align}` and its like stay in the text
    "break",  # the end of a paragraph, list item, table cell or slide; if an item follows, `level`
    # is the depth of its list
    "heading",  # its text is the title, and `level` 1 is the outermost
    "begin",  # a theorem-like environment or admonition opens; its text is the name
    "end",  # and closes
    "comment",  # what follows `derive:` in a comment, with `$...$` kept
]


class Block(NamedTuple):
    """A piece of `Note.text`."""

    kind: Kind
    start: int
    end: int
    level: int = 0


class Place(NamedTuple):
    """Where some clean text came from."""

    path: str
    region: Region
    cell: int | None = None
    cell_line: int | None = None


class Piece(NamedTuple):
    """`Note.text[start:end]` comes from `source.text[low:high]`."""

    start: int
    end: int
    source: Source
    low: int
    high: int
    typed: bool  # character for character; otherwise it stands for the whole stretch


class Passage(NamedTuple):
    """A stretch of LaTeX with its macros expanded and its markup kept, for reports."""

    source: Source
    in_body: bool  # and not in a preamble or package
    tokens: list[Token]

    def replace_formula(self, opener: Token, last: Token, block: int) -> None:
        """Put one token for those of a formula, which are among the latest."""
        backwards = range(len(self.tokens) - 1, -1, -1)
        high = next((index for index in backwards if self.tokens[index] is last), 0)
        low = next((i for i in backwards if i < high and self.tokens[i] is opener), None)
        if low is not None:
            unread = [token for token in self.tokens[low:high] if token.unread]
            self.tokens[low : high + 1] = [opener._replace(text=f"{FORMULA}{block}"), *unread]


_START, _END = attrgetter("start"), attrgetter("end")
_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+\Z")


def would_fuse(before: str, after: str) -> bool:
    """Whether joining the two would lengthen a command's name."""
    return after[:1].isalpha() and _COMMAND_AT_END.search(before[-64:]) is not None


@dataclass(frozen=True)
class Note:
    """One document with its includes in place.

    `text` is clean: macros are expanded, and code, comments, quote marks and the escapes of
    blogs and JSON are gone. Every span in derive is a pair of offsets into it.
    """

    path: str
    text: str
    blocks: tuple[Block, ...]
    pieces: tuple[Piece, ...] = field(repr=False, hash=False)
    files: Mapping[str, str] = field(repr=False, hash=False)  # raw text: the note, then includes
    includers: Mapping[str, str] = field(repr=False, hash=False)  # the file that names each one
    warnings: tuple[str, ...] = ()  # what could not be read, each with its place
    transcript: tuple[Passage, ...] = field(default=(), repr=False, hash=False)  # of the LaTeX
    # For a formula's block, by its index, where its opening delimiter is in its source.
    openings: Mapping[int, int] = field(default_factory=dict, repr=False, hash=False)
    # Those at the end of a Markdown note, for the captions of its report.
    macros: Mapping[str, Macro] = field(default_factory=dict, repr=False, compare=False)

    def place(self, start: int, end: int) -> Place:
        """Where a span was written. Text from a macro's body stands at the macro's use.

        A `comment` block stands at the whole comment, delimiters included.
        """
        source, low, high = self._origin(start, end)
        cell_line = source.text.count("\n", 0, low) + 1 if source.cell else None
        return Place(source.file.path, source.region(low, high), source.cell, cell_line)

    def opening(self, path: str, inside: Region) -> tuple[Region, bool] | None:
        """Where the formula that holds a region of a file opens, and whether it is a display."""
        point = inside.line, inside.column
        for index, offset in self.openings.items():
            block = self.blocks[index]
            source, _, high = self._origin(block.start, block.end)
            whole = astuple(source.region(offset, high))
            if source.file.path == path and whole[:2] <= point < whole[2:]:
                return source.region(offset, offset), block.kind == "display"
        return None

    def paths_in(self, start: int, end: int) -> set[str]:
        """The files that a span comes from."""
        return {piece.source.file.path for piece in self._within(start, end)}

    def typed(self, start: int, end: int) -> str:
        """A span as its author typed it, macros unexpanded."""
        source, low, high = self._origin(start, end)
        return source.text[low:high]

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        """The edit that writes `text` over a span, or None if the span cuts into a macro."""
        target = self._replaceable(start, end) if start < end else self._gap(start)
        if target is None:
            return None
        source, low, high = target
        before, after = source.text[max(low - 64, 0) : low], source.text[high : high + 1]
        if would_fuse(before, text):
            text = " " + text
        if would_fuse(before + text, after):
            text += " "
        if source.cell:
            text = json.dumps(text, ensure_ascii=False)[1:-1]
        line, column, end_line, end_column = astuple(source.region(low, high))
        return Edit(line, column, end_line, end_column, text)

    def _within(self, start: int, end: int) -> Sequence[Piece]:
        first = bisect_right(self.pieces, start, key=_END)
        return self.pieces[first : bisect_left(self.pieces, end, key=_START)]

    def _origin(self, start: int, end: int) -> tuple[Source, int, int]:
        """The shortest stretch of one source that holds everything a span came from."""
        pieces = self._within(start, end)
        if not pieces:
            piece = self.pieces[max(bisect_right(self.pieces, start, key=_START) - 1, 0)]
            point = piece.low if start <= piece.start else piece.high
            return piece.source, point, point
        source = pieces[0].source
        stretches = [_stretch(piece, start, end) for piece in pieces if piece.source is source]
        return source, min(low for low, _ in stretches), max(high for _, high in stretches)

    def _replaceable(self, start: int, end: int) -> tuple[Source, int, int] | None:
        """The origin of a span, provided that nothing outside the span comes from it too."""
        source, low, high = self._origin(start, end)
        first, last = self._block_around(start, end)
        in_argument = all(piece.typed for piece in self._within(start, end))
        for outside in ((first, start), (end, last)):
            for piece in self._visible(*outside):
                other_low, other_high = _stretch(piece, *outside)
                holds_it = not piece.typed and other_low <= low and high <= other_high
                is_its_macro = holds_it and (in_argument or (other_low, other_high) != (low, high))
                if other_low < high and low < other_high and not is_its_macro:
                    return None
        return source, low, high

    def _gap(self, offset: int) -> tuple[Source, int, int] | None:
        """Where to insert: in front of what follows the offset, or behind what precedes it."""
        first, last = self._block_around(offset, offset)
        for end in [offset + 1, *(piece.end for piece in self._within(offset, last)[:_REACH])]:
            if end <= last and (found := self._replaceable(offset, end)):
                return found[0], found[1], found[1]
        for start in [
            offset - 1,
            *(piece.start for piece in self._within(first, offset)[-_REACH:]),
        ]:
            if start >= first and (found := self._replaceable(start, offset)):
                return found[0], found[2], found[2]
        return None

    def _block_around(self, start: int, end: int) -> tuple[int, int]:
        block = self.blocks[max(bisect_right(self.blocks, start, key=_START) - 1, 0)]
        return min(block.start, start), max(block.end, end)

    def _visible(self, start: int, end: int) -> list[Piece]:
        return [
            piece
            for piece in self._within(start, end)
            if self.text[max(start, piece.start) : min(end, piece.end)].strip()
        ]


_REACH = 64  # the most pieces that one use of a macro is taken to make


def _stretch(piece: Piece, start: int, end: int) -> tuple[int, int]:
    """Where the part of a piece that lies in a span came from."""
    if not piece.typed:
        return piece.low, piece.high
    shift = piece.low - piece.start
    return max(start, piece.start) + shift, min(end, piece.end) + shift
