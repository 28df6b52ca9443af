"""Rounded numbers: `1/3 = 0.333` and `e^{-1} \\approx 0.37`."""

from __future__ import annotations

import re

from derive.judge.findings import Finding
from derive.judge.trials import Bench
from derive.numeric import constant
from derive.reading.model import Claim
from derive.reading.unfolding import TooDeep, Unfolding
from derive.terms import Facts, ShapeError, Term, free_symbols, shape

ROUGHLY = 0.02  # the relative gap that "approximately" or a rounded input can explain
FAR = 0.2  # and one that no rounding can
_DECIMALS = re.compile(r"\d*\.(\d+)")


def rounded(bench: Bench, claim: Claim, left: Term, right: Term) -> Finding | None:
    """None if the claim is to be taken exactly."""
    approximate = claim.sign == r"\approx"
    texts = claim.left.text(), claim.right.text()
    if not approximate and not (claim.sign == "=" and any(map(_DECIMALS.search, texts))):
        return None
    a, b = (_value(bench, side) for side in (left, right))
    if a is not None and b is not None and (approximate or abs(a - b) > 1e-13 * abs(a)):
        literal = [found for text in texts if (found := re.fullmatch(r"-?\s*\d*\.(\d+)", text))]
        if any(abs(a - b) <= 10.0 ** -len(found[1]) for found in literal[-1:]):
            return Finding("tested", f"{a:.6g} and {b:.6g} agree to the digits shown")
        # An exact value beside three decimals leaves no room for a gap of this size.
        coarse = approximate and all(len(found[1]) < 3 for found in literal)
        rough = coarse or not literal or all(map(_DECIMALS.search, texts))
        if abs(a - b) <= ROUGHLY * abs(a) and rough:
            return Finding("tested", f"{a:.6g} and {b:.6g} agree to within {ROUGHLY:.0%}")
        if approximate and literal and abs(a - b) > FAR * abs(a):
            return None
    return Finding("unchecked", "an approximation with no stated error") if approximate else None


def _value(bench: Bench, side: Term) -> float | None:
    try:
        term = Unfolding(bench.scope)(side)
        return None if free_symbols(term) or shape(term) else constant(term, Facts())
    except (ShapeError, TooDeep):
        return None
