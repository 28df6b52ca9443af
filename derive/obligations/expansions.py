"""Equations with a remainder: e^h = 1 + h + O(h^2)."""

from __future__ import annotations

import re

from derive.context.heads import has_order_term, is_order_term
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.reading.notation.counts import degree, tidy
from derive.terms import (
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Call,
    Sym,
    Term,
    call,
    name_of,
    rewrite,
    subterms,
)
from derive.terms.latex import latex

_USUALLY_SMALL = re.compile(r"h|\\(?:(?:var)?epsilon|delta|eta)|\\[Dd]elta [txyz]")
_ORDERS = range(1, 11)
_BOUND = re.compile(r"\{(?:\\math\w+\{)?([Oo])\}?\}")


def expansion(claim: Claim, left: Term, right: Term) -> Goal | None:
    """With O(h^k) in a small h the Taylor coefficients below k agree, and with o(h^k) the k-th.
    A remainder on the left must be no larger than that on the right."""
    remainder, *others = dict.fromkeys(p for p in subterms(right + left) if is_order_term(p))
    order, letter = remainder.args[1], _BOUND.fullmatch(name_of(remainder))
    small = order.args[0] if order.op == "pow" else order
    if not letter or not isinstance(small, Sym) or small.shape:
        return None
    if not _is_small(small, claim):
        alone = not others and degree(order, small) in _ORDERS and "at infinity" in claim.moods
        return _at_infinity(small, order, letter[1]) if alone else None
    counts = [_first_unshown(side, small) for side in (left, right) if has_order_term(side)]
    count = counts[-1]
    if count is None or count not in _ORDERS or counts[0] is None or counts[0] < count:
        return None

    def build(left: Term, right: Term) -> Term:
        sides = [_without_remainder(left), _without_remainder(right)]
        if any(_divides_by(side, small) for side in sides):
            gap = (sides[0] - sides[1]) / small ** (count - 1)
            return call("=", call("limit", small, 0, gap), 0)
        coefficients = []
        for _ in range(count):
            coefficients.append(call("=", *(call("at", small, 0, side) for side in sides)))
            sides = [call("derivative", side, small) for side in sides]
        return call("and", *coefficients, TRUE)

    shown = small ** (count - (letter[1] == "o"))
    return Goal("expands to", build, f"up to order ${latex(tidy(shown))}$", frozenset([small.name]))


def _first_unshown(term: Term, small: Sym) -> int | None:
    """The lowest power that the remainders in a term stand for, if its form shows that."""
    if is_order_term(term):
        power, letter = degree(term.args[1], small), _BOUND.fullmatch(name_of(term))
        return power + (letter[1] == "o") if power and letter else None
    own = [_first_unshown(arg, small) for arg in term.args if has_order_term(arg)]
    if None in own or term.op not in ("add", "neg", "mul", "div"):
        return None
    lowest = min(count for count in own if count is not None)
    if term.op in ("add", "neg"):
        return lowest
    rest = Call(term.op, tuple(ONE if has_order_term(arg) else arg for arg in term.args))
    divides = term.op == "div" and has_order_term(term.args[1])
    return None if divides or own[1:] or (more := degree(rest, small)) is None else lowest + more


def _divides_by(term: Term, small: Sym) -> bool:
    return any(part.op == "div" and degree(part.args[1], small) for part in subterms(term))


def _at_infinity(large: Sym, order: Term, letter: str) -> Goal:
    """What is O(x^k) is o(x^(k+1/2)), though not the other way round."""
    bound = order if letter == "o" else order * call("sqrt", large)

    def build(left: Term, right: Term) -> Term:
        gap = _without_remainder(left) - _without_remainder(right)
        return call("=", call("limit", large, INFINITY, gap / bound), 0)

    note, varying = f"up to order ${latex(bound)}$", frozenset([large.name])
    return Goal("expands to", build, note, varying, sufficient=letter == "o")


def _is_small(symbol: Sym, claim: Claim) -> bool:
    usual = bool(_USUALLY_SMALL.fullmatch(symbol.name))
    trails_off = any(side.offset_of(r"\dots") for side in (claim.left, claim.right))
    return "near zero" in claim.moods or trails_off or (usual and "at infinity" not in claim.moods)


def _without_remainder(side: Term) -> Term:
    return rewrite(side, lambda part: ZERO if is_order_term(part) else part)
