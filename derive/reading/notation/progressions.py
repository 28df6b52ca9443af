"""The general term of a series whose numbers run in progressions of their own: 3/10, 3/100, ..."""

from __future__ import annotations

from derive.reading.notation.counts import is_count, tidy, weights
from derive.terms import ONE, Call, Num, Term

SHOWN = 3  # terms that it takes to show a progression


def general_term(terms: list[Term], index: Term) -> Term | None:
    """That of which the three terms are the members 0, 1 and 2."""
    first, second, third = terms
    if first == second == third:
        return first
    if all(map(is_count, terms)):
        step = weights(second - first)
        if step.keys() == {ONE} and step == weights(third - second):
            return tidy(first + Num(step[ONE]) * index)
    match terms:
        case Num(a), Num(b), Num(c):
            return first * Num(b / a) ** index if a and a * c == b * b else None
    if third.op == "pow":  # beside r^3, r is r^1 and 1 is r^0
        base = third.args[0]
        terms = [base**1 if term == base else base**0 if term == ONE else term for term in terms]
    if not third.args or len({(term.op, len(term.args)) for term in terms}) > 1:
        return None
    columns = zip(*(term.args for term in terms), strict=True)
    args = tuple(filter(None, (general_term(list(column), index) for column in columns)))
    return Call(third.op, args) if len(args) == len(third.args) else None
