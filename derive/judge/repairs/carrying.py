"""Find where a note copies a slip, so that one repair mends the copies too."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.repairs.editor import TextEdit
from derive.judge.repairs.search import Repair
from derive.judge.repairs.structure import unsigned
from derive.reading.model import Passage
from derive.terms import Term, free_symbols, subterms


def carried(repair: Repair, passages: list[Passage], text: str) -> Iterator[TextEdit]:
    """The repair's edits again, wherever the faulty term is copied letter for letter."""
    faulty, edits = unsigned(repair.mending.site.context), repair.mending.edits
    if not faulty.span or len(free_symbols(faulty)) < 2:
        return
    start, end = faulty.span
    if not all(start <= low and high <= end for (low, high), _ in edits):
        return
    for expression in _copying(repair, faulty, passages):
        copies = (part.span for part in subterms(expression) if part == faulty and part.span)
        for span in copies:
            if (found := text.find(text[start:end], *span)) >= 0:
                shift = found - start
                yield from (((low + shift, high + shift), new) for (low, high), new in edits)


def _copying(repair: Repair, faulty: Term, passages: list[Passage]) -> Iterator[Term]:
    """A later expression copies the slip if it restates the line, or shares two more terms with
    it. The row above does if it adds and subtracts the faulty term."""
    claim = repair.claim
    side, head = claim.term(repair.side), claim.term(claim.opening.left)
    if side is None:
        return
    others = set(map(unsigned, _summands(side))) - {faulty}
    for passage in passages:
        for own_head, expression in passage.expressions:
            where = expression.span or (0, 0)
            later = where[0] > repair.side.span[1]
            restates = own_head == head and expression == side
            resembles = len(others & set(subterms(expression))) >= 2
            cancels = where == claim.left.span and {faulty, -faulty} <= set(_summands(expression))
            if cancels or (later and (restates or resembles)):
                yield expression


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)
