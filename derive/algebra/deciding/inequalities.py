"""Inequalities: from the shape of a term, from signs, by completing squares, and by cases."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from derive.algebra.core import normal
from derive.algebra.core.arrays import matrices
from derive.algebra.core.probability import expectations
from derive.algebra.core.scalars import powers, rational, signs
from derive.algebra.deciding import zero
from derive.algebra.deciding.conditions import Conditions
from derive.algebra.form.poly import NIL, UNIT, Poly, add, coefficients, collect, only
from derive.terms import (
    ONE,
    Call,
    Num,
    Term,
    call,
    contains,
    free_symbols,
    operands,
    shape,
    subterms,
)

MOST_SQUARES = 4
_AVERAGES = ("sum", "integral", "expect")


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
        case Call("mul", _) if not shape(term) and _is_square_form(_factors(term), scope):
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


def _factors(term: Term) -> list[Term]:
    return [x for arg in term.args for x in _factors(arg)] if term.op == "mul" else [term]


def _is_square_form(factors: list[Term], scope: normal.Scope) -> bool:
    """Is the product x^T M x, with M semidefinite or missing?"""
    if len(factors) not in (2, 3) or factors[0] != factors[-1].T:
        return False
    if len(factors) == 2:
        return True
    if len(shape(factors[1])) != 2:
        return False
    return not matrices.definiteness_of(only(normal.argument(factors[1], scope))) & signs.NEGATIVE


def tangent_bounds(term: Term, scope: normal.Scope) -> Iterator[Term]:
    """Lower bounds in which averaged logarithms give way to tangents, as in Jensen's inequality.

    The tangent touches at one, or at the argument of a logarithm that is not averaged.
    """
    logs = [part.args[0] for part in subterms(term) if part.op == "log" and not shape(part)]
    if logs and contains(term, *_AVERAGES):
        for point in dict.fromkeys([ONE, *_outer_logs(term)]):
            yield _bounded(term, 1, point, scope, False)


def _outer_logs(term: Term) -> Iterator[Term]:
    parts = operands(term, dict.fromkeys(["add", "neg", "mul"]))
    return (part.args[0] for part in parts if part.op == "log" and not shape(part))


def _bounded(term: Term, side: int, point: Term, scope: normal.Scope, averaged: bool) -> Term:
    """A term that is at most this one (side 1), or at least it (side -1)."""

    def inner(part: Term, direction: int = side) -> Term:
        return _bounded(part, direction, point, scope, averaged)

    match term:
        case Call("log", (x,)) if averaged:
            return call("log", point) + (1 - point / x if side == 1 else x / point - 1)
        case Call("add", parts):
            return Call("add", tuple(map(inner, parts)))
        case Call("neg", (part,)):
            return -inner(part, -side)
        case Call("mul" | "div", parts) if not any(map(shape, parts)):
            for at, part in enumerate(parts[: 1 if term.op == "div" else None]):
                rest = sign_of_term(call("mul", 1, *parts[:at], *parts[at + 1 :]), scope)
                if rest & signs.NOT_ZERO != signs.NOT_ZERO:
                    changed = inner(part, side if rest & signs.POSITIVE else -side)
                    if changed != part:
                        return Call(term.op, (*parts[:at], changed, *parts[at + 1 :]))
        case Call("expect", (body,)) if not _is_random(point, scope):
            return call("expect", _bounded(body, side, point, scope, True))
        case Call("sum" | "integral", (x, domain, body)):
            name, bound = normal.bind(term, scope)
            if name not in free_symbols(point) and not signs.measure(bound) & signs.NEGATIVE:
                return call(
                    term.op, x, domain, _bounded(body, side, point, {**scope, name: bound}, True)
                )
    return term


def _is_random(term: Term, scope: normal.Scope) -> bool:
    return any(map(expectations.randomness, normal.scalar(term, scope).atoms()))


def has_sign(poly: Poly, allowed: int, rules: Conditions, splits: int = zero.MOST_SPLITS) -> bool:
    for poly in zero.stages(poly, rules):  # noqa: B020
        if not _sign(poly, MOST_SQUARES) & ~allowed:
            return True
    return zero.by_cases(poly, splits, lambda part, left: has_sign(part, allowed, rules, left))


def is_mean_of_nonnegative(poly: Poly) -> bool:
    """Write a combination of means as one mean, and look at the sign of what it averages."""
    parts = collect(poly, lambda base: base.op == "expect" or expectations.randomness(base))
    bodies = [parts.pop((), NIL)]
    for factors, weight in parts.items():
        mean = Poly({factors: 1}).atom
        if mean is None or mean.op != "expect" or mean.args[1] != UNIT:
            return False
        bodies.append(weight * mean.args[0])
    return bool(parts) and has_sign(add(bodies), signs.NOT_NEGATIVE, Conditions([]))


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
        if base.op == "exp" and len(degrees := parts.keys() - {0}) == 1:
            (times,) = degrees
            if signs.is_nonnegative(parts[times]):
                found.append(parts.get(0, NIL) + parts[times] * (base.args[0] * times + 1))
        if base.op == "log" and parts.keys() - {0} == {1}:
            x = powers.inside(base.args[0].atoms()[0])
            if signs.is_nonnegative(x) and signs.sign(parts[1]) & signs.NOT_ZERO != signs.NOT_ZERO:
                rising = signs.is_nonnegative(parts[1])
                tangent = -rational.reciprocal(x) + 1 if rising else x - 1
                found.append(parts.get(0, NIL) + parts[1] * tangent)
    return found
