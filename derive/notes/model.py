"""A note as the rest of derive sees it: clean text in blocks, and the way back to the files."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from derive.results import Edit, Region

Kind: TypeAlias = Literal[
    "prose",  # words without markup: a link leaves its text, emphasis its content
    "inline",  # a formula inside a sentence, without its delimiters
    "display",  # a formula on its own; `\begin{align}` and its like stay in the text
    "break",  # the end of a paragraph, list item, table cell or slide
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


@dataclass(frozen=True)
class Note:
    """One document with its includes in place.

    `text` is clean: macros are expanded, and code, comments, quote marks and the escapes of
    blogs and JSON are gone. Every span in derive is a pair of offsets into it.
    """

    path: str
    text: str
    blocks: tuple[Block, ...]

    def place(self, start: int, end: int) -> Place:
        """Where a span was written. Text from a macro's body stands at the macro's use."""
        raise NotImplementedError

    def edit(self, start: int, end: int, text: str) -> Edit | None:
        """The edit that writes `text` over a span, or None if the span cuts into a macro."""
        raise NotImplementedError
