"""A note that turns to `a ≠ b` or `a > b` has left the case in which `a = b`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.context.context import Context
from derive.context.heads import is_head
from derive.context.hypotheses import Definition, unquantified
from derive.context.unfolding import TooDeep, Unfolding, newest
from derive.terms import ZERO, ShapeError, Term


def contrary_to(fact: Term, context: Context) -> set[Definition]:
    """The definitions that make both sides of a strict comparison the same. Of `d = a - b` and
    `a = b`, it is the second that marks a case."""
    comparison, unfolding = unquantified(fact), Unfolding(context, newest)
    if comparison.op not in ("!=", "<"):
        return set()
    try:
        left, right = map(unfolding, comparison.args)
    except (ShapeError, TooDeep):
        return set()
    summands = Counter([*_summands(left, 1), *_summands(right, -1)])
    if any(count != summands[term, -sign] for (term, sign), count in summands.items()):
        return set()
    used = set(unfolding.used)
    return {rule for rule in used if rule.is_constant or is_head(rule.body)} or used


def _summands(term: Term, sign: int) -> Iterator[tuple[Term, int]]:
    if term.op in ("add", "neg"):
        for part in term.args:
            yield from _summands(part, -sign if term.op == "neg" else sign)
    elif term != ZERO:
        yield term, sign
