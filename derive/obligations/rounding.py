"""Rounded numbers, such as `1/3 = 0.333`, are right to the digits shown: rounded or cut off."""

from __future__ import annotations

import re
from contextlib import suppress
from fractions import Fraction

from derive.context.context import Context
from derive.context.unfolding import TooDeep, Unfolding
from derive.obligations.goal import Goal
from derive.reading.model import Claim, Side
from derive.terms import ShapeError, Term, call, free_symbols, shape

_LITERAL = re.compile(
    r"(?P<minus>-)?\s*\d*(?:(?:[.,]|\{,\})(?P<digits>\d+))?\s*(?:\\[lc]?dots|\.\.\.)?\s*"
    r"(?:(?P<percent>\\%)|\\(?:times|cdot)\s*10\^\{?(?P<power>-?\d+)\}?)?"
)


def rounds_to(claim: Claim, left: Term, right: Term, context: Context) -> Goal | None:
    """None unless one side is a decimal, or a number after ≈, and the other is a number too."""
    for side, other in ((claim.right, left), (claim.left, right)):
        if (unit := _last_place(side, claim.sign)) and _is_a_number(other, context):
            return _within(unit, on_right=side is claim.right, negative=side.text()[:1] == "-")
    return None


def _last_place(side: Side, sign: str) -> Fraction | None:
    found = _LITERAL.fullmatch(side.text())
    if not found or sign not in ("=", r"\approx") or not (found["digits"] or sign != "="):
        return None
    power = -2 if found["percent"] else int(found["power"] or 0)
    return Fraction(10) ** (power - len(found["digits"] or "")) if abs(power) < 400 else None


def _within(unit: Fraction, on_right: bool, negative: bool) -> Goal:
    def build(left: Term, right: Term) -> Term:
        value, shown = (left, right) if on_right else (right, left)
        excess = shown - value if negative else value - shown
        return call("and", call("<=", -unit / 2, excess), call("<", excess, unit))

    return Goal("rounds to", build, "to the digits shown")


def _is_a_number(side: Term, context: Context) -> bool:
    with suppress(ShapeError, TooDeep):
        term = Unfolding(context)(side)
        return not shape(term) and all(map(context.is_random, free_symbols(term)))
    return False
