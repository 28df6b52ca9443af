"""Inequalities: from the shape of a term, from signs, by completing squares, and by cases."""

from __future__ import annotations

from functools import reduce

from derive.algebra import normal, powers, rational, signs, zero
from derive.algebra.conditions import Conditions
from derive.algebra.poly import NIL, Poly, coefficients
from derive.terms import Call, Num, Term, shape

MOST_SQUARES = 4


def sign_of_term(term: Term, scope: normal.Scope = normal.NO_SCOPE) -> int:
    """The signs of every entry, found before squares are multiplied out."""
    found = _from_parts(term, scope)
    if found in (signs.POSITIVE, signs.NEGATIVE, signs.ZERO):
        return found
    indices = normal.indices_for(shape(term), scope)
    return found & signs.sign(normal.array(term, scope)(normal.place_of(indices))) or found


def _from_parts(term: Term, scope: normal.Scope) -> int:
    match term:
        case Call("add", parts):
            return reduce(signs.plus, (sign_of_term(part, scope) for part in parts))
        case Call("neg", (part,)):
            return signs.flipped(sign_of_term(part, scope))
        case Call("mul", (Call("transpose", (x,)), y)) if x == y and not shape(term):
            return signs.NOT_NEGATIVE
        case Call("mul", parts) if not any(map(shape, parts)):
            if len(parts) == 2 and parts[0] == parts[1]:
                return signs.NOT_NEGATIVE
            return reduce(signs.times, (sign_of_term(part, scope) for part in parts))
        case Call("div", (top, bottom)):
            return signs.times(
                sign_of_term(top, scope), sign_of_term(bottom, scope) & signs.NOT_ZERO
            )
        case Call("pow", (base, Num(exponent))) if not shape(base) and exponent % 2 != 1:
            return signs.POSITIVE | sign_of_term(base, scope) & signs.ZERO
        case Call("sqrt" | "abs", (x,)):
            return signs.POSITIVE | sign_of_term(x, scope) & signs.ZERO
        case Call("norm" | "indicator", _):
            return signs.NOT_NEGATIVE
        case Call("expect", (body, *_)):
            found = sign_of_term(body, scope)
            return signs.plus(found, found)
        case Call("sum" | "integral", (_, _, body)):
            name, bound = normal.bind(term, scope)
            found = sign_of_term(body, {**scope, name: bound})
            return signs.times(signs.measure(bound), signs.plus(found, found))
    return signs.ANY


def has_sign(poly: Poly, allowed: int, rules: Conditions, splits: int = zero.MOST_SPLITS) -> bool:
    for poly in zero.stages(poly, rules):  # noqa: B020
        if not _sign(poly, MOST_SQUARES) & ~allowed:
            return True
    return zero.by_cases(poly, splits, lambda part, left: has_sign(part, allowed, rules, left))


def _sign(poly: Poly, depth: int) -> int:
    found = signs.sign(poly)
    if not found & signs.NEGATIVE or not depth:
        return found
    for lower in _lower_bounds(poly):
        if not (below := _sign(lower, depth - 1)) & signs.NEGATIVE:
            return found & signs.plus(below, signs.NOT_NEGATIVE) or found
    return found


def _lower_bounds(poly: Poly) -> list[Poly]:
    """The least value of a quadratic in one atom, and tangents of logarithms and exponentials."""
    found = []
    for base in poly.atoms():
        parts = coefficients(poly, base)
        if parts.keys() <= {0, 1, 2} and 2 in parts and signs.sign(parts[2]) == signs.POSITIVE:
            slope = parts.get(1, NIL)
            found.append(parts.get(0, NIL) - rational.divide(slope * slope, parts[2] * 4))
            break
    for base in poly.atoms():
        parts = coefficients(poly, base)
        if base.op == "exp" and len(powers_ := parts.keys() - {0}) == 1:
            (times,) = powers_
            if signs.is_nonnegative(parts[times]):
                found.append(parts.get(0, NIL) + parts[times] * (base.args[0] * times + 1))
        if base.op == "log" and parts.keys() - {0} == {1}:
            x = powers.inside(base.args[0].atoms()[0])
            if signs.is_nonnegative(x) and signs.sign(parts[1]) & signs.NOT_ZERO != signs.NOT_ZERO:
                rising = signs.is_nonnegative(parts[1])
                tangent = -rational.reciprocal(x) + 1 if rising else x - 1
                found.append(parts.get(0, NIL) + parts[1] * tangent)
    return found
