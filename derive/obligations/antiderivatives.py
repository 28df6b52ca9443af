"""Indefinite integrals along a chain: two rows agree if their derivatives do."""

from __future__ import annotations

from collections.abc import Iterator

from derive.context.context import Context
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.terms import (
    SUPPORT,
    Call,
    ShapeError,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    subterms,
)

_ROWS_LOOKED_AHEAD = 30
_OF_CHANCES = ("conditional", "density", "expect")  # these are integrated over everything


def antiderivative(claim: Claim, left: Term, right: Term, context: Context) -> Goal | None:
    """The chain must open with an integral without limits, and come to a function of its variable.
    If that is defined by another, as in a substitution, the derivatives are taken in the other."""
    both, head = call("tuple", left, right), claim.head or left
    own, opening = list(_variables(both)), list(_variables(head))
    if not own or contains(both, *_OF_CHANCES):
        return None
    by_parts = all(name_of(v) in free_symbols(left) and not context.defines(v) for v in own[1:])
    if left.op == "integral" and name_of(left.args[0]) in free_symbols(right) and by_parts:
        return _goal(own[0], "as an antiderivative")
    names = {name_of(variable) for variable in (*opening, *own)}
    if not opening or names & free_symbols(head).keys() or claim.sign != "=":
        return None
    if not any(names & free_symbols(side).keys() for side in _later_sides(claim.opening)):
        return None
    used = [s for s in dict.fromkeys((*opening, *own)) if s in own or s in subterms(both)]
    if len(used) == 1:
        return _goal(used[0], "as an antiderivative")
    free = next(
        (variable for variable in (*used, *opening) if not context.defines(variable)), used[0]
    )
    return _goal(free, "as an antiderivative, by substitution")


def _variables(term: Term) -> Iterator[Term]:
    return (part.args[0] for part in subterms(term) if _is_indefinite(part))


def _is_indefinite(term: Term) -> bool:
    return term.op == "integral" and term.args[1] == SUPPORT


def _later_sides(first: Claim) -> Iterator[Term]:
    claim: Claim | None = first
    for _ in range(_ROWS_LOOKED_AHEAD):
        if claim:
            yield from filter(None, [claim.term(claim.right)])
            claim = claim.following


def _goal(variable: Term, note: str) -> Goal:
    def build(left: Term, right: Term) -> Term:
        return call("=", _slope(left, variable), _slope(right, variable))

    return Goal("equal", build, note, frozenset([name_of(variable)]))


def _slope(term: Term, variable: Term) -> Term:
    """Raises ShapeError unless the term is linear in its integrals."""
    holding = [place for place, arg in enumerate(term.args) if any(_variables(arg))]
    if _is_indefinite(term) and not holding:
        own, _, body = term.args
        return body if own == variable else body * call("derivative", own, variable)
    if not holding:
        return call("derivative", term, variable)
    if term.op == "sum" and holding == [2]:
        return call("sum", *term.args[:2], _slope(term.args[2], variable))
    if term.op in ("add", "neg"):
        return Call(term.op, tuple(_slope(arg, variable) for arg in term.args))
    place, others = holding[0], (*term.args[: holding[0]], *term.args[holding[0] + 1 :])
    scaled = term.op == "mul" or (term.op == "div" and not place)
    varying = {name_of(variable), *map(name_of, _variables(term))}
    if not scaled or holding[1:] or any(varying & free_symbols(other).keys() for other in others):
        raise ShapeError(term)
    return Call(term.op, (*others[:place], _slope(term.args[place], variable), *others[place:]))
