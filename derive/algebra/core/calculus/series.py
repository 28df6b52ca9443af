"""Closed forms of sums: powers, and geometric, exponential and binomial series times a power."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from math import comb

from derive.algebra.core.calculus import derivatives, sums
from derive.algebra.core.scalars import functions, powers, rational, signs
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Poly,
    absolute,
    add,
    domain_of,
    dummy,
    linear,
    monomial,
    number,
)
from derive.algebra.form.rewriting import at
from derive.algebra.form.workspace import Undefined, workspace

HIGHEST_POWER, LONGEST_EDGE = 8, 4


def closed_form(k: Atom, factors: Monomial) -> Poly | None:
    low, high = domain_of(k).ends
    if (single := Poly({factors: 1}).atom) and single.op == "log":
        return _log_gamma(k, single)
    if any(base is not k and base.op not in ("exp", "gamma", "parity") for base, _ in factors):
        return None
    degree = dict(factors).get(k, 0)
    if (
        degree not in range(HIGHEST_POWER + 1)
        or functions.is_infinite(low)
        or not sums.is_proper(k)
    ):
        return None
    term = monomial((*factors, (k, -degree)))
    if term == UNIT:
        finite = not functions.is_infinite(high)
        return _power_sum(int(degree), high) - _power_sum(int(degree), low - 1) if finite else None
    with suppress(Undefined):
        s = dummy(Domain("interval", (NIL, number(2))))
        if (generating := _generating(k, term, s.poly)) is not None:
            for _ in range(int(degree)):
                generating = s.poly * derivatives.derivative(generating, s)
            return at(generating, s, UNIT)
    return None


def _log_gamma(k: Atom, log: Atom) -> Poly | None:
    """The sum of log(k + c), which is how a product such as a factorial arrives."""
    (low, high), line = domain_of(k).ends, linear(powers.inside(log.args[0].atoms()[0]), k)
    if line is None or line[0] != UNIT or functions.is_infinite(high):
        return None
    if signs.sign(low + line[1]) != signs.POSITIVE or not sums.is_proper(k):
        return None
    return powers.log(functions.gamma(high + line[1] + 1)) - powers.log(
        functions.gamma(low + line[1])
    )


def _power_sum(degree: int, n: Poly) -> Poly:
    """1^degree + ... + n^degree, by telescoping (n + 1)^(degree + 1)."""
    found: list[Poly] = []
    for p in range(degree + 1):
        lower = add(found[q] * comb(p + 1, q) for q in range(p))
        found.append(((n + 1) ** (p + 1) - 1 - lower) * Fraction(1, p + 1))
    return found[-1]


def _generating(k: Atom, term: Poly, s: Poly) -> Poly | None:
    """The sum of term(k) s^k, found from the ratio of one term to the last."""
    low, high = domain_of(k).ends
    endless = functions.is_infinite(high)
    ratio = rational.divide(at(term, k, k.poly + 1), term)

    def weighted(place: Poly) -> Poly:
        return at(term, k, place) * powers.power(s, place)

    if k.name not in ratio.free:
        if endless and signs.is_nonnegative(ratio * ratio - 1):
            return None
        if not endless and not signs.is_nonzero(ratio - 1):
            workspace().divisors[ratio - 1] = None
        tail = NIL if endless else weighted(high + 1)
        return (weighted(low) - tail) * rational.reciprocal(UNIT - ratio * s)
    for start in _starts(k, term):
        growth = rational.cancel(
            rational.divide(at(term, k, k.poly + 1) * (k.poly - start + 1), term)
        )
        slope, first = linear(growth, k) or (NIL, growth)
        if k.name in first.free:
            continue
        first += slope * start
        end = start - rational.divide(first, slope) if slope else high
        head, tail_length = (low - start).number, (end - high).number if not endless else 0
        if (
            head is None
            or tail_length is None
            or max(absolute(head), absolute(tail_length)) > LONGEST_EDGE
        ):
            continue
        if not slope and not endless:
            continue
        if slope:
            whole = powers.power(UNIT - slope * s, -rational.divide(first, slope))
        else:
            whole = powers.exp(first * s)
        edges = [start + j for j in range(int(head))] + [end - j for j in range(int(tail_length))]
        return weighted(start) * whole - add(map(weighted, edges))
    return None


def _starts(k: Atom, term: Poly) -> list[Poly]:
    """For each (k - c)! that divides the term, c: all earlier terms are zero."""
    below = [a.args[0] for factors in term.terms for a, e in factors if a.op == "gamma" and e == -1]
    lines = (linear(argument, k) for argument in below)
    return [UNIT - line[1] for line in lines if line and line[0] == UNIT]
