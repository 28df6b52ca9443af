"""Rounded numbers, such as `1/3 = 0.333`, are right to the digits shown: rounded or cut off."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from derive.context.context import Context
from derive.context.unfolding import TooDeep, Unfolding
from derive.obligations.goal import Goal
from derive.reading.model import Claim, Side
from derive.syntax import walk
from derive.terms import TRUE, Num, ShapeError, Term, call, contains, free_symbols, shape

_LITERAL = re.compile(
    r"(?P<minus>-)?\s*\d*(?:(?:[.,]|\{,\})(?P<digits>\d+))?\s*(?:\\[lc]?dots|\.\.\.)?\s*"
    r"(?:\\(?:times|cdot)\s*10\^\{?(?P<power>-?\d+)\}?)?\s*(?P<percent>\\%)?"
)
_DECIMAL = re.compile(r"\d{0,30}\.(\d{2,30})")  # One digit after the point is taken as exact.
_ARITHMETIC = ("add", "neg", "mul", "dot", "times", "div", "list", "matrix", "tuple", "sqrt", "exp")
_NOTE = "to the digits shown"


def rounds_to(claim: Claim, left: Term, right: Term, context: Context) -> Goal | None:
    """None unless one side is a decimal, or a number after ≈, and the other is a number too."""
    for side, shown, other in ((claim.right, right, left), (claim.left, left, right)):
        if (unit := _last_place(side, shown, claim.sign)) and _is_a_number(other, context):
            return _within(unit, on_right=side is claim.right, negative=side.text()[:1] == "-")
    return None


def rounds_in_part(claim: Claim, left: Term, right: Term) -> Goal | None:
    """As `1/3 + 2/7 = 0.333 + 0.286` does, where each decimal takes the place of a calculation."""
    decimals = filter(None, (_DECIMAL.fullmatch(atom.text) for atom in walk(claim.right.atoms)))
    units: dict[Term, Fraction] = {
        Num(Fraction(d[0])): Fraction(1, 10 ** len(d[1])) for d in decimals
    }

    def build(left: Term, right: Term) -> Term:
        return call("and", *_piece_by_piece(left, right, units), TRUE)

    rounds = units and any(piece.op != "=" for piece in _piece_by_piece(left, right, units))
    return Goal("rounds to", build, _NOTE) if rounds else None


def _piece_by_piece(exact: Term, shown: Term, units: Mapping[Term, Fraction]) -> Iterator[Term]:
    if exact == shown:
        return
    if shown in units and exact.args and not free_symbols(exact):
        yield _is_within(exact - shown, units[shown])
    elif exact.op == shown.op in _ARITHMETIC and len(exact.args) == len(shown.args):
        for ours, theirs in zip(exact.args, shown.args, strict=True):
            yield from _piece_by_piece(ours, theirs, units)
    else:
        yield call("=", exact, shown)


def _last_place(side: Side, shown: Term, sign: str) -> Fraction | None:
    found = _LITERAL.fullmatch(side.text())
    is_inexact = found and (found["digits"] or (found["power"] and found["percent"]))
    if not found or not (sign == r"\approx" or (sign == "=" and is_inexact)):
        return None
    power = int(found["power"] or 0) - 2 * contains(
        shown, "div"
    )  # where it is read as a percentage
    return Fraction(10) ** (power - len(found["digits"] or "")) if abs(power) < 400 else None


def _within(unit: Fraction, on_right: bool, negative: bool) -> Goal:
    def build(left: Term, right: Term) -> Term:
        value, shown = (left, right) if on_right else (right, left)
        return _is_within(shown - value if negative else value - shown, unit)

    return Goal("rounds to", build, _NOTE)


def _is_within(excess: Term, unit: Fraction) -> Term:
    return call("and", call("<=", -unit / 2, excess), call("<", excess, unit))


def _is_a_number(side: Term, context: Context) -> bool:
    with suppress(ShapeError, TooDeep):
        term = Unfolding(context)(side)
        return not shape(term) and all(map(context.is_random, free_symbols(term)))
    return False
