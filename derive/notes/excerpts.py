"""Some of a note's text, without the way back to its files, and that way kept apart."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from derive.notes.model import Block, Note

Quoted: TypeAlias = tuple[Block, str]  # with the text that is to stand for it


class Excerpt(NamedTuple):
    """All that a verdict depends on. It is the same wherever in a file its text stands."""

    text: str
    blocks: tuple[Block, ...]
    start: int = 0  # of its own text. What stands before is quoted from earlier, as background.


@dataclass(frozen=True, eq=False)
class Part:
    """An excerpt, and where in a note each of its blocks stands."""

    note: Note
    excerpt: Excerpt
    origins: tuple[int, ...]

    @classmethod
    def of(cls, note: Note, background: Iterable[Quoted], own: Sequence[Block]) -> Part:
        texts, blocks, origins, length = [], [], [], 0
        for block, text in background:
            texts.append(text)
            blocks.append(block._replace(start=length, end=length + len(text)))
            origins.append(block.start)
            length += len(text) + 1
        first, last = (own[0].start, own[-1].end) if own else (0, 0)
        shift = length - first
        blocks += (
            Block(kind, start + shift, end + shift, level) for kind, start, end, level in own
        )
        excerpt = Excerpt("\n".join([*texts, note.text[first:last]]), tuple(blocks), length)
        return cls(note, excerpt, (*origins, *(block.start for block in own)))

    def in_note(self, start: int, end: int) -> tuple[int, int]:
        """A span of the excerpt as one of the note."""
        blocks = self.excerpt.blocks
        index = max(bisect_right(blocks, start, key=lambda block: block.start) - 1, 0)
        shift = self.origins[index] - blocks[index].start
        return start + shift, end + shift

    @property
    def paths(self) -> set[str]:
        """The files that its own text comes from."""
        span = self.excerpt.start, len(self.excerpt.text)
        return self.note.paths_in(*self.in_note(*span)) if self.origins else set()
