"""A note that turns to `a ≠ b` or `a > b` has left the case in which `a = b`."""

from __future__ import annotations

from collections import Counter

from derive.context.context import Context
from derive.context.heads import is_head
from derive.context.hypotheses import Definition, unquantified
from derive.context.unfolding import TooDeep, Unfolding, newest
from derive.terms import ZERO, ShapeError, Term, call, summands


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
    if not _cancel(left, right):
        return set()
    used = set(unfolding.used)
    return {rule for rule in used if rule.is_constant or is_head(rule.body)} or used


def _cancel(left: Term, right: Term) -> bool:
    """Whether their difference takes away each term that it adds."""
    parts = summands(call("add", left, -right))
    added = Counter(part for part in parts if part.op != "neg")
    taken = Counter(part.args[0] for part in parts if part.op == "neg")
    del added[ZERO], taken[ZERO]
    return added == taken
