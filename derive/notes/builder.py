"""Collect the clean text of a note, its blocks, and the pieces that lead back to the source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import dropwhile

from derive.notes.expander import Expander, Scope
from derive.notes.model import Block, Kind, Note, Passage, Piece, would_fuse
from derive.notes.source import Source
from derive.notes.tokens import Token, tokenize

COMMENT_WORDS = (
    *("assume", "skip", "off", "on"),
    *("mle", "map", "posterior", "minimize", "maximize", "find"),
)
STRIKE = '"'  # at both ends of struck text, which asserts no more than a quotation does

_WORDS = re.compile(r"\S+(?: \S+)*|\s+")
_IN_SENTENCE = ("prose", "inline")


class Builder:
    """Readers append to it in reading order."""

    def __init__(self, source: Source) -> None:
        self.source = source  # what the tokens being added point into
        self.files = {source.file.path: source.file.raw}
        self.includers: dict[str, str] = {}
        self.transcript: list[Passage] = []
        self._warnings: list[str] = []
        self._openings: dict[int, int] = {}
        self._parts: list[str] = []
        self._length = 0
        self._blocks: list[Block] = []
        self._pieces = [Piece(0, 0, source, 0, 0, typed=True)]
        self._space: Token | None = None  # written only if the sentence goes on
        self._in_heading = False
        self._warned = False  # in this paragraph

    def note(self) -> Note:
        path, text = next(iter(self.files)), "".join(self._parts)
        blocks, pieces = tuple(self._blocks), tuple(self._pieces)
        warnings, transcript = tuple(self._warnings), tuple(self.transcript)
        files = self.files, self.includers
        return Note(path, text, blocks, pieces, *files, warnings, transcript, self._openings)

    def warn(self, offset: int, text: str) -> None:
        line = self.source.region(offset, offset).line
        self._warnings.append(f"{self.source.file.path}:{line}: {text}")
        self._warned = True

    def unread(self, offset: int, cause: str) -> None:
        self.warn(offset, f"this formula is not checked: {cause}")

    def outside_maths(self, offset: int, command: str) -> None:
        """Warn, once for a paragraph, of what can only be part of a formula that was missed."""
        if not self._warned:
            self.unread(offset, f"{command} stands outside any delimiters that derive knows")

    def unclosed(self, offset: int) -> None:
        self.warn(offset, "this display is not closed, so it is not checked")

    def prose(self, token: Token) -> None:
        """Add words, with one space for each run of white space."""
        text, start, end, typed, _ = token
        for run in _WORDS.finditer(text):
            low, high = (start + run.start(), start + run.end()) if typed else (start, end)
            if run[0].isspace():
                self._space = Token(" ", low, low + 1, typed)
            else:
                self._add("prose", [*self._due_space(), Token(run[0], low, high, typed)])

    def formula(self, kind: Kind, tokens: Sequence[Token], opening: int) -> int | None:
        """Add a formula, unless it is empty. Returns the index of its block, if it has its own."""
        if not (tokens := _trimmed(tokens)):
            return None
        if self._in_heading:
            first, last = tokens[0].start, tokens[-1].end
            tokens = [Token("$", first, first, False), *tokens, Token("$", last, last, False)]
        if kind == "inline" and (space := self._due_space()):
            self._add("prose", space)
        self._add(kind, _runs(tokens, self.source.text))
        if self._in_heading:
            return None
        self._openings[len(self._blocks) - 1] = opening
        return len(self._blocks) - 1

    def comment(self, text: str, start: int, end: int, scope: Scope) -> None:
        """Add what a comment says to derive. It stands at the whole comment."""
        if (word := "".join(re.findall(r"[^\s:$]+", text)[:1])) not in COMMENT_WORDS:
            known = ", ".join(COMMENT_WORDS)
            self.warn(start, f"`derive: {word[:40]}` does nothing; a comment starts with {known}")
        escaped = re.sub(r"(?<!\\)%", r"\\%", " ".join(text.split()))
        tokens = Expander(tokenize(escaped), scope, in_maths=True)
        self._add("comment", [Token(token.text, start, end, False) for token in tokens])

    def mark(self, kind: Kind, name: str, start: int, end: int) -> None:
        """Add the beginning or end of a theorem or its like."""
        self._add(kind, [Token(name, start, end, False)])

    def paragraph(self, offset: int, depth: int = 0) -> None:
        """End the paragraph, if one is open. With a depth, an item of a list starts here."""
        self._warned = False
        last = self._blocks[-1].kind if self._blocks else None
        if depth and last == "break":
            self._blocks[-1] = self._blocks[-1]._replace(level=depth)
        elif depth or last in ("prose", "inline", "display"):
            self._add("break", [Token("\n", offset, offset, False)], depth)

    @contextmanager
    def heading(self, level: int, offset: int) -> Iterator[None]:
        """Make one heading of all that is added meanwhile."""
        self._add("heading", [Token("", offset, offset, False)], level)
        outer, self._in_heading = self._in_heading, True
        yield
        self._in_heading = outer

    def _due_space(self) -> list[Token]:
        if self._space and self._blocks:
            last = self._blocks[-1]
            if last.kind in _IN_SENTENCE or (self._in_heading and last.end > last.start):
                return [self._space]
        return []

    def _add(self, kind: Kind, tokens: Iterable[Token], level: int = 0) -> None:
        last = self._blocks[-1] if self._blocks else None
        goes_on = last is not None and (self._in_heading or kind == last.kind == "prose")
        if last and not goes_on and not (kind in _IN_SENTENCE and last.kind in _IN_SENTENCE):
            self._parts.append("\n")
            self._length += 1
        start, before = self._length, ""
        for token in tokens:
            if "\\" in before and would_fuse(before, token.text):
                self._write(Token(" ", token.start, token.start, False))
            self._write(token)
            before = token.text or before
        if last and goes_on:
            self._blocks[-1] = Block(last.kind, last.start, self._length, last.level)
        else:
            self._blocks.append(Block(kind, start, self._length, level))
        self._space = None

    def _write(self, token: Token) -> None:
        text, low, high, typed, _ = token
        start, last = self._length, self._pieces[-1]
        self._parts.append(text)
        self._length += len(text)
        adjoins = last.end == start and last.typed == typed and last.source is self.source
        if adjoins and (last.high == low if typed else (last.low, last.high) == (low, high)):
            start, low = last.start, last.low
            self._pieces.pop()
        self._pieces.append(Piece(start, self._length, self.source, low, high, typed))


def _runs(tokens: Sequence[Token], text: str) -> Iterator[Token]:
    """The tokens, with each run of neighbours in the source as one."""
    low = high = 0
    for token in tokens:
        if token.typed and token.start == high:
            high = token.end
            continue
        if low < high:
            yield Token(text[low:high], low, high)
        low, high = (token.start, token.end) if token.typed else (-1, -1)
        if not token.typed:
            yield token
    if low < high:
        yield Token(text[low:high], low, high)


def _trimmed(tokens: Sequence[Token]) -> list[Token]:
    """The tokens without white space at either end."""
    kept = list(dropwhile(lambda token: not token.text.strip(), tokens))
    while kept and not kept[-1].text.strip():
        kept.pop()
    if not kept:
        return []
    if (first := kept[0]).typed:
        text = first.text.lstrip()
        kept[0] = Token(text, first.end - len(text), first.end)
    if (last := kept[-1]).typed:
        text = last.text.rstrip()
        if text.endswith("\\"):  # the space may be a command's name
            text = last.text[: len(text) + 1]
        kept[-1] = Token(text, last.start, last.start + len(text))
    return kept
