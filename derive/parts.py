"""Cut a long note into parts that are judged apart: on other cores, or not again after an edit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.notes import Block, Note, Part

# In characters of formulas. Prose does not count, so that adding some moves no cut.
LONG_NOTE = 20_000
LONG_PART = 3_000


def parts_of(note: Note) -> list[Part]:
    stretches = list(_stretches(note.blocks, LONG_NOTE))
    if len(stretches) == 1:
        return [Part.of(note, (), note.blocks)]
    from derive.reading.background import backgrounds  # a short note need not wait for this

    quoted = backgrounds(note, stretches)
    return [Part.of(note, *pair) for pair in zip(quoted, stretches, strict=True)]


def _stretches(blocks: Sequence[Block], longest: int) -> Iterator[Sequence[Block]]:
    """What is long is cut at its outermost headings, again and again."""
    length = sum(block.end - block.start for block in blocks if block.kind in ("inline", "display"))
    levels = {n: block.level for n, block in enumerate(blocks) if n and block.kind == "heading"}
    if length <= longest or not levels:
        yield blocks
        return
    outermost = min(levels.values())
    cuts = (n for n, level in levels.items() if level == outermost)
    for start, end in pairwise([0, *cuts, len(blocks)]):
        yield from _stretches(blocks[start:end], LONG_PART)
