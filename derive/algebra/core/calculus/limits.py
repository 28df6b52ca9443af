"""Limits, by continuity, orders of growth and l'Hôpital's rule.

In a claim a limit is assumed to exist, so one side will do unless the other is seen to differ.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from derive.algebra.core.calculus import derivatives
from derive.algebra.core.scalars import functions, powers, rational, signs
from derive.algebra.form.poly import (
    HALF,
    INDICATORS,
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Poly,
    add,
    atom,
    binder,
    collect,
    domain_of,
    dummy,
    is_smooth,
    monomial,
    multiply,
    split,
    walk,
)
from derive.algebra.form.rewriting import at, build, builds
from derive.algebra.form.workspace import Undefined

DEPTH = 4
_UNTRUSTED = (*INDICATORS, "parity", "floor", "pow", "entry", "sum", "product", "limit", "expect")


def limit_or_atom(bound: Sequence[Atom], body: Poly) -> Poly:
    (variable,) = bound
    (point,) = domain_of(variable).ends
    parts = collect(body, lambda a: variable.name in a.free)
    if list(parts) in ([], [()]):
        return body
    if not variable.shape:
        sides = [limit(body, variable, point, side) for side in (1, -1)]
        one_sided = sides[1] is None and is_smooth(body, variable.name)
        if sides[0] is not None and (sides[0] == sides[1] or one_sided):
            return sides[0]
    return binder("limit", bound, body).poly


def limit(poly: Poly, x: Atom, point: Poly, side: int, finite: bool = False) -> Poly | None:
    """As x tends to the point from above (side 1) or below. It may be known to be `finite`."""
    t = dummy(Domain("interval", (NIL, functions.infinity())))
    if functions.is_infinite(point):
        if point not in (functions.infinity(), -functions.infinity()):
            return None
        value = rational.reciprocal(t.poly) * (1 if point == functions.infinity() else -1)
    else:
        value = point + t.poly * side
    with suppress(Undefined):
        moved = at(poly, x, value)
        if not any(_is_untrusted(a, t) for a in walk(moved)):
            return _Approach(t, finite).of(moved, DEPTH)
    return None


def _is_untrusted(base: Atom, t: Atom) -> bool:
    if base.op == "sum" and not any(map(functions.is_infinite, base.parts[1:])):
        return any(t.name in end.free for end in base.parts[1:])
    return base.op in _UNTRUSTED and t.name in base.free


class _Approach:
    """Limits as a positive t tends to zero."""

    def __init__(self, t: Atom, finite: bool) -> None:
        self.t, self.finite = t, finite

    def _moves(self, base: Atom) -> bool:
        return self.t.name in base.free

    def of(self, poly: Poly, depth: int) -> Poly | None:
        with suppress(Undefined):
            return at(poly, self.t, NIL)
        if not depth:
            return None
        known, rest = [], []
        for factors, weight in collect(poly, self._moves).items():
            value = self._of_product(factors, depth)
            if value is None or functions.is_infinite(value):
                rest.append((weight * Poly({factors: 1}), value and value * weight))
            else:
                known.append(weight * value)
        if not rest:
            return add(known)
        directions = {signs.sign(value) if value else signs.ANY for _, value in rest}
        if directions in ({signs.POSITIVE}, {signs.NEGATIVE}):
            return functions.infinity() * (1 if signs.POSITIVE in directions else -1)
        value = self._of_quotient(add(part for part, _ in rest), depth)
        return value if value is None or functions.is_infinite(value) else value + add(known)

    def _of_quotient(self, poly: Poly, depth: int) -> Poly | None:
        weight, factors = rational.factorise(poly)
        if not weight:
            return NIL
        if len(poly.terms) > 1:
            moving, fixed = split(factors, self._moves)
            if (value := self._of_product(moving, depth)) is not None and not functions.is_infinite(
                value
            ):
                return value * monomial(fixed, weight)
        top = monomial([f for f in factors if f[1] > 0], weight)
        bottom = monomial([(base, -e) for base, e in factors if e < 0])
        if self.of(top, depth - 1) != NIL or self.of(bottom, depth - 1) != NIL:
            return None
        slopes = (derivatives.derivative(part, self.t) for part in (top, bottom))
        return self.of(rational.divide(*slopes), depth - 1)

    def _of_product(self, factors: Monomial, depth: int) -> Poly | None:
        """Factors with a limit other than zero are set aside; the rest compete by their growth."""
        if (simpler := self._by_leading_term(factors, depth)) is not None:
            return self.of(simpler, depth - 1)
        exponentials, others = split(factors, lambda base: base.op == "exp")
        exponent = powers.exponent_of(exponentials)
        settled, logs, vanishes = [], 0, False
        for base, times in others:
            if base is self.t:
                exponent += powers.log(base.poly) * times
            elif base.op == "log" and base.args[0] == self.t.poly and times.denominator == 1:
                logs = int(times)
            elif (
                (value := self._of_atom(base, depth)) is None
                or (not value and times < 0)
                or functions.is_infinite(value)
            ):
                return None
            else:
                vanishes |= not value
                settled.append(powers.rational_power(value, times))
        growth = self._growth(exponent, logs, depth)
        if growth is None or (vanishes and functions.is_infinite(growth)):
            return None
        return multiply([growth, *settled])

    def _by_leading_term(self, factors: Monomial, depth: int) -> Poly | None:
        """The product, with a bracket that blows up replaced by the term that outgrows the rest."""
        for base, times in factors:
            if base.op == "group" and self._of_atom(base, depth) is None:
                for term in base.args[0].terms:
                    inverse = rational.reciprocal(Poly({term: 1}))
                    ratio = self.of(base.args[0] * inverse, depth - 1)
                    if ratio and not functions.is_infinite(ratio) and signs.is_nonzero(ratio):
                        leading = powers.rational_power(ratio * Poly({term: 1}), times)
                        return monomial((*factors, (base, -times))) * leading
        return None

    def _growth(self, exponent: Poly, logs: int, depth: int) -> Poly | None:
        """The limit of exp(exponent) log(t)^logs."""
        log_t = atom("log", self.t.poly)
        parts = collect(exponent, self._moves)
        ranked = [
            ((dict(m).get(self.t, 0), -dict(m).get(log_t, 0)), m)
            for m in parts
            if {base for base, _ in m} <= {self.t, log_t}
        ]
        endless = [(order, m) for order, m in ranked if order < (0, 0)]
        rest = exponent - add(parts[m] * Poly({m: 1}) for _, m in endless)
        bounded = self.of(rest, depth - 1)
        if bounded is None or functions.is_infinite(bounded):
            whole = self.of(exponent, depth - 1) if not logs else None
            if whole is None or functions.is_infinite(whole):
                return NIL if whole == -functions.infinity() else whole
            return powers.exp(whole)
        blown_up = functions.infinity() * (-1 if logs % 2 else 1)
        if not endless:
            return powers.exp(bounded) if not logs else NIL if logs < 0 else blown_up
        (_, log_power), fastest = min(endless, key=lambda row: row[0])
        if log_power.denominator != 1:
            return None
        direction = signs.sign(parts[fastest] * (-1 if log_power % 2 else 1))
        if direction == signs.NEGATIVE or (self.finite and direction & signs.NEGATIVE):
            return NIL
        return blown_up if direction == signs.POSITIVE else None

    def _of_atom(self, base: Atom, depth: int) -> Poly | None:
        with suppress(Undefined):
            return at(base.poly, self.t, NIL)
        if base.op not in functions.SLOPES or any(self.t.name in x.free for x in base.args[:-1]):
            return None
        inner = self.of(base.args[-1], depth - 1)
        if inner is None:
            return None
        if not functions.is_infinite(inner):
            with suppress(Undefined):
                return build(base.op, *base.args[:-1], inner)
            return None
        direction = 1 if inner == functions.infinity() else -1
        if base.op == "lower_gamma" and direction == 1:
            return functions.gamma(base.args[0])
        ends = {"erf": UNIT, "arctan": functions.pi() * HALF}
        return ends[base.op] * direction if base.op in ends else None


builds("limit")(limit_or_atom)
