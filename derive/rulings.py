"""A verdict on a step of an excerpt, and how it gets its place in a file.

A ruling names places by offsets in its excerpt, so it stays true when that text moves.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from typing import TypeAlias

from derive.notes import Part
from derive.results import Edit, Fix, Step

Span: TypeAlias = tuple[int, int]
Change: TypeAlias = tuple[Span, str]
NOWHERE = (0, 0, 0, 0)  # the region of a step that is not yet placed
_CITATION = re.compile("\0([0-9]+)\0")


@dataclass(frozen=True)
class Proposal:
    """A fix without its edits, and the changes to the excerpt that become those."""

    fix: Fix
    changes: tuple[Change, ...]
    carried: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Ruling:
    step: Step  # without its places and fixes
    span: Span
    left_span: Span
    proposals: tuple[Proposal, ...] = ()


def cited(offset: int) -> str:
    """What stands in a ruling's words for the number of a line."""
    return f"\0{offset}\0"


def placed(ruling: Ruling, part: Part) -> tuple[str, Step]:
    """The step, with the path of its file."""
    note, step = part.note, ruling.step
    place = note.place(*part.in_note(*ruling.span))

    def line(citation: re.Match[str]) -> str:
        source = note.place(*part.in_note(offset := int(citation[1]), offset + 1))
        elsewhere = f" of {os.path.basename(source.path)}" if source.path != place.path else ""
        return f"{source.region.line}{elsewhere}"

    fixes = [fix for proposal in ruling.proposals if (fix := _fix(proposal, part))]
    return place.path, replace(
        step,
        **vars(place.region),
        reason=_CITATION.sub(line, step.reason),
        assumes=tuple(dict.fromkeys(_CITATION.sub(line, fact) for fact in step.assumes)),
        fix=fixes[0] if fixes else None,
        other_fixes=tuple(fixes[1:]),
        left_region=note.place(*part.in_note(*ruling.left_span)).region,
        cell=place.cell,
        cell_line=place.cell_line,
    )


def _fix(proposal: Proposal, part: Part) -> Fix | None:
    edits = [_edit(change, part) for change in proposal.changes]
    carried = filter(None, (_edit(change, part) for change in proposal.carried))
    whole = replace(proposal.fix, edits=tuple(filter(None, edits)), carried=tuple(carried))
    return None if None in edits else whole


def _edit(change: Change, part: Part) -> Edit | None:
    """Touch only the characters that change, unless that would cut a command or a macro."""
    note, (start, end), text = part.note, part.in_note(*change[0]), change[1]
    old = note.text[start:end]
    if old and text.endswith(old) and (short := note.edit(start, start, text[: -len(old)])):
        return short
    if old and text.startswith(old) and not text[len(old) : len(old) + 1].isalpha():
        return note.edit(end, end, text[len(old) :]) or note.edit(start, end, text)
    return note.edit(start, end, text)
