"""Equations with a remainder: e^h = 1 + h + O(h^2)."""

from __future__ import annotations

import re

from derive.context.heads import is_order_term
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.terms import INFINITY, ONE, TRUE, ZERO, Num, Sym, Term, call, name_of, rewrite, subterms
from derive.terms.latex import latex

_USUALLY_SMALL = re.compile(r"h|\\(?:(?:var)?epsilon|delta|eta)")
_BOUND = re.compile(r"\{(?:\\math\w+\{)?([Oo])\}?\}")


def expansion(claim: Claim, both: Term) -> Goal | None:
    """With O(h^k) in a small h the Taylor coefficients below k agree, and with o(h^k) the k-th."""
    remainder, *others = {part for part in subterms(both) if is_order_term(part)}
    order, letter = remainder.args[1], _BOUND.fullmatch(name_of(remainder))
    small, power = order.args if order.op == "pow" else (order, ONE)
    if others or not letter or not isinstance(power, Num) or power.value not in range(1, 6):
        return None
    if not isinstance(small, Sym) or small.shape:
        return None
    if not _is_small(small, claim):
        return _at_infinity(small, order, letter[1]) if "at infinity" in claim.moods else None
    count = int(power.value) + (letter[1] == "o")

    def build(left: Term, right: Term) -> Term:
        sides = [_without_remainder(left), _without_remainder(right)]
        coefficients = []
        for _ in range(count):
            coefficients.append(call("=", *(call("at", small, 0, side) for side in sides)))
            sides = [call("derivative", side, small) for side in sides]
        return call("and", *coefficients, TRUE)

    return Goal("expands to", build, f"up to order ${latex(order)}$", frozenset([small.name]))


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
    return "near zero" in claim.moods or (usual and "at infinity" not in claim.moods)


def _without_remainder(side: Term) -> Term:
    return rewrite(side, lambda part: ZERO if is_order_term(part) else part)
