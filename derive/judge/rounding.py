"""Rounded numbers: `1/3 = 0.333` and `e^{-1} \\approx 0.37`."""

from __future__ import annotations

import re

from derive.judge.findings import Finding
from derive.judge.trials import Bench
from derive.numeric import constant
from derive.reading.model import Claim
from derive.reading.unfolding import TooDeep, Unfolding
from derive.terms import Facts, ShapeError, Term, free_symbols, shape

NOISE = 1e-13  # the relative gap between two computations of one number
ROUGHLY = 0.02  # one that "approximately" or a rounded input can explain
FAR = 0.2  # and one that no rounding can
_DECIMALS = re.compile(r"\d*\.(\d+)")
_LITERAL = re.compile(rf"-?\s*{_DECIMALS.pattern}")


def rounded(bench: Bench, claim: Claim, left: Term, right: Term) -> Finding | None:
    """None if the claim is to be taken exactly."""
    approximate = claim.sign == r"\approx"
    texts = claim.left.text(), claim.right.text()
    decimal = [bool(_DECIMALS.search(text)) for text in texts]
    if not approximate and not (claim.sign == "=" and any(decimal)):
        return None
    vague = Finding("unchecked", "an approximation with no stated error") if approximate else None
    a, b = (_value(bench, side) for side in (left, right))
    if a is None or b is None:
        return vague
    gap = abs(a - b)
    if not approximate and gap <= NOISE * abs(a):
        return None
    places = [len(found[1]) for text in texts if (found := _LITERAL.fullmatch(text))]
    if places and gap <= 10.0 ** -places[-1]:
        return Finding("tested", f"{a:.6g} and {b:.6g} agree to the digits shown")
    # An exact value beside three decimals leaves no room for a gap of this size.
    coarse = approximate and all(count < 3 for count in places)
    rough = coarse or not places or all(decimal)
    if rough and gap <= ROUGHLY * abs(a):
        return Finding("tested", f"{a:.6g} and {b:.6g} agree to within {ROUGHLY:.0%}")
    return None if places and gap > FAR * abs(a) else vague


def _value(bench: Bench, side: Term) -> float | None:
    try:
        term = Unfolding(bench.scope)(side)
        return None if free_symbols(term) or shape(term) else constant(term, Facts())
    except (ShapeError, TooDeep):
        return None
