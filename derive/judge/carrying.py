"""Find where a note copies a slip, so that one repair mends the copies too."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.mendings import TextEdit
from derive.judge.repair import Repair
from derive.reading.model import Passage
from derive.terms import Term, free_symbols, subterms


def carried(repair: Repair, passages: list[Passage], text: str) -> Iterator[TextEdit]:
    """A later expression copies the slip if it restates the line, or shares two more terms with
    it. The row above does if it adds and subtracts the faulty term."""
    claim, faulty = repair.claim, _unsigned(repair.mending.context)
    side, head = claim.term(repair.side), claim.term(claim.opening.left)
    if side is None or not faulty.span or len(free_symbols(faulty)) < 2:
        return
    start, end = faulty.span
    if not all(start <= low and high <= end for (low, high), _ in repair.mending.edits):
        return
    others = {_unsigned(part) for part in _summands(side)} - {faulty}
    for passage in passages:
        for own_head, expression in passage.expressions:
            where = expression.span or (0, 0)
            restates = own_head == head and expression == side
            copies = len(others & set(subterms(expression))) >= 2
            cancels = where == claim.left.span and {faulty, -faulty} <= set(_summands(expression))
            if cancels or (where[0] > repair.side.span[1] and (restates or copies)):
                for part in subterms(expression):
                    if part == faulty and part.span:
                        yield from _shifted(repair, text[start:end], start, part, text)


def _shifted(
    repair: Repair, original: str, start: int, copy: Term, text: str
) -> Iterator[TextEdit]:
    assert copy.span
    found = text.find(original, *copy.span)
    if found >= 0:
        yield from (
            ((low - start + found, high - start + found), new)
            for (low, high), new in repair.mending.edits
        )


def _summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def _unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term
