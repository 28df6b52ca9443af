"""Put a slot in place of each formula of a Markdown text, and of all else that is no markup.

The marks are those of the parse that checking uses, so both see the same formulas.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.token import Token

from derive.notes import Note
from derive.notes.delimiters import theorem_name
from derive.notes.markdown_inline import Mark
from derive.notes.source import Source
from derive.render.report.maths.formulas import formula
from derive.render.report.model import Node, element
from derive.render.report.prose.tex import read_stretch
from derive.render.report.prose.tree import at, formula_of

SLOT = re.compile("\ue000([0-9]+)\ue001")

_UNSEEN = re.compile(r"<!--|%%|<script|<style|\{%|\{\{<|\{:")
_LISTING = re.compile(
    r"(?s)(?:<pre\b[^<>]*>(?:<code[^<>]*>)?|\{%-? *highlight.*?%\})"
    r"(.*?)(?:</code>)?(?:</pre>|\{%[^%]*%\})"
)


class Slots:
    """`text` is the source with slots in it."""

    def __init__(self, note: Note, source: Source, parser: MarkdownIt) -> None:
        self.note, self.source = note, source
        self._starts = [0, *accumulate(len(line) + 1 for line in source.text.split("\n"))]
        own = (p for p in note.pieces if p.source.cell == source.cell and p.start < p.end)
        self._pieces = sorted((p.low, p.high, p.start, p.end) for p in own)
        self._contents: dict[str, list[Node]] = {}
        self._offsets = [0]  # in the source, of each line of `text`
        self._parts: list[str] = []
        done = 0
        tokens: list[Token] = []
        parser.block.parse(source.text, parser, {}, tokens)
        for start, end, nodes in self._stretches(tokens):
            if start >= done:
                self._copy(done, start)
                number = str(len(self._contents))
                self._contents[number] = [self._at(start), *nodes, self._at(end)]
                self._parts.append(f"\ue000{number}\ue001")
                done = end
        self._copy(done, len(source.text))
        self.text = "".join(self._parts)

    def take(self, number: str) -> list[Node]:
        """What a slot holds. It is given only once."""
        return self._contents.pop(number, [])

    def place(self, line: int) -> Node:
        """Where a line of `text` was written."""
        return self._at(self._offsets[min(line, len(self._offsets) - 1)])

    def _at(self, offset: int) -> Node:
        return at(self.source.file.path, self.source.region(offset, offset).line)

    def _copy(self, start: int, end: int) -> None:
        text = self.source.text[start:end].replace("\ue000", "\ufffd")
        self._offsets += (start + line_end.end() for line_end in re.finditer("\n", text))
        self._parts.append(text)

    def _stretches(self, tokens: list[Token]) -> Iterator[tuple[int, int, list[Node]]]:
        for token in tokens:
            if (
                token.type == "fence"
                and token.map
                and re.match(r"\{?(math|=(la)?tex)\b", token.info.strip())
            ):
                start = self.source.text.index(token.markup, self._starts[token.map[0]])
                end = min(self._starts[token.map[1]] - 1, len(self.source.text))
                is_maths = "math" in token.info
                nodes = (
                    self._formula(start, end)
                    if is_maths
                    else read_stretch(self.note, self.source, start, end)
                )
                yield start, end, [element("p", *nodes)]
            for mark in token.meta.get("marks", []) if token.type != "silent" else []:
                if (meaning := self._meaning(mark, token.type == "table_open")) is not None:
                    yield mark.start, mark.end, meaning

    def _meaning(self, mark: Mark, in_table: bool) -> list[Node] | None:
        typed = self.source.text[mark.start : mark.end]
        match mark.kind:
            case "inline" | "display":
                return self._formula(mark.low, mark.high)
            case "reference":
                style = "named" if typed[0] == "@" else "bracketed"
                return [element("ref", key=mark.label or "", style=style)]
            case "begin" | "end":
                return [element(mark.kind, name=theorem_name(typed.partition("{")[2]) or "")]
            case "dropped" if listing := _LISTING.fullmatch(typed):
                return [element("pre", listing[1].strip("\n"))]
            case "dropped" if in_table and typed.startswith("`") and "|" in typed:
                return [element("code", typed.strip("` ").replace("\\|", "|"))]
            case "definition" | "comment":
                return []
        return [] if mark.kind == "dropped" and _UNSEEN.match(typed) else None

    def _formula(self, low: int, high: int) -> list[Node]:
        """The block that came from a stretch. A formula in a heading has none of its own."""
        first, last = bisect_left(self._pieces, (low,)), bisect_left(self._pieces, (high,))
        spans = sorted(piece[2:] for piece in self._pieces[first:last] if piece[1] <= high)
        blocks = self.note.blocks
        indices = [bisect_right(blocks, start, key=lambda b: b.start) - 1 for start, _ in spans]
        for index in indices:
            if blocks[index].kind in ("inline", "display"):
                return [formula_of(self.note, index)]
        text = "".join(self.note.text[start:end] for start, end in spans).strip("$\n")
        return [formula(text)] if text else []
