"""Powers, exponentials and logarithms.

A logarithm or a fractional power acts on the absolute value, which is right wherever it is
defined. `log` atoms hold one atom and `exp` atoms one monomial. A symbolic power x^a is
exp(a log|x|), times a `parity` (-1)^(a [x < 0]) when a is whole.
"""

from __future__ import annotations

from derive.algebra.core.scalars import indicators, rational, signs
from derive.algebra.form.poly import (
    INDICATORS,
    NIL,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Rational,
    add,
    atom,
    monomial,
    multiply,
    number,
    only,
)
from derive.algebra.form.rewriting import builds
from derive.algebra.form.workspace import Undefined

LARGEST_TRIAL_DIVISOR = 1000


def _primes(value: Rational) -> list[tuple[Atom, int]]:
    """Trial division. What is left over counts as a prime."""
    found = []
    for whole, direction in ((abs(value.numerator), 1), (value.denominator, -1)):
        divisor = 2
        while whole > 1:
            if divisor * divisor > whole or divisor > LARGEST_TRIAL_DIVISOR:
                divisor = whole
            times = 0
            while whole % divisor == 0:
                whole, times = whole // divisor, times + 1
            if times:
                found.append((atom("prime", name=divisor), times * direction))
            divisor += 1
    return found


def _magnitude(base: Atom, exponent: Rational) -> Poly:
    """|base| to a power."""
    if base.op == "parity":
        return UNIT
    sign = signs.atom_sign(base)
    if not sign & signs.NEGATIVE or exponent % 2 == 0:
        return monomial([(base, exponent)])
    if sign & signs.POSITIVE:
        return monomial([(atom("abs", base.poly), exponent)])
    if exponent.denominator == 1:
        return -monomial([(base, exponent)])
    return monomial([(atom("group", -inside(base)), exponent)])


def inside(base: Atom) -> Poly:
    """The value of an atom, with a group multiplied out."""
    return base.args[0] if base.op == "group" else base.poly


@builds("abs")
def magnitude(base: Poly, exponent: Rational = 1) -> Poly:
    """|base| to a rational power."""
    weight, factors = rational.factorise(base)
    if not weight:
        if exponent < 0:
            raise Undefined
        return NIL
    scale = monomial([(prime, times * exponent) for prime, times in _primes(weight)])
    return multiply([scale, *(_magnitude(a, e * exponent) for a, e in factors)])


@builds("power")
def rational_power(base: Poly, exponent: Rational) -> Poly:
    if exponent == 1:
        return base
    if exponent.denominator != 1:
        if signs.sign(base) == signs.NEGATIVE:
            raise Undefined
        return magnitude(base, exponent)
    return base ** int(exponent) if exponent >= 0 else rational.reciprocal(base) ** int(-exponent)


@builds("pow")
def power(base: Poly, exponent: Poly) -> Poly:
    if (value := exponent.number) is not None:
        return rational_power(base, value)
    weight, factors = rational.factorise(base)
    if not weight and signs.sign(exponent) == signs.POSITIVE:
        return NIL
    if not weight or any(a.op in INDICATORS for a, _ in factors):
        return atom("pow", base, exponent).poly
    size = exp(exponent * log(base))
    if signs.is_integer(exponent):
        return size * parity(exponent * count_negative(weight, factors))
    return size if signs.sign(base) & signs.POSITIVE else atom("pow", base, exponent).poly


def count_negative(weight: Rational, factors: Monomial) -> Poly:
    """A count that is odd just where a product is negative."""
    counts = [number(int(weight < 0))]
    for base, exponent in factors:
        if base.op == "parity":
            counts.append(base.args[0])
        elif exponent % 2 == 1:
            counts.append(indicators.is_positive(-inside(base)))
    return add(counts)


@builds("parity")
def parity(count: Poly) -> Poly:
    """(-1) to a whole power."""
    terms = [Poly({factors: weight}) for factors, weight in count.terms.items()]
    if not all(map(signs.is_integer, terms)):
        return atom("pow", -UNIT, count).poly
    return multiply(_parity(factors) for factors, weight in count.terms.items() if weight % 2)


def _parity(factors: Monomial) -> Poly:
    count = Poly({factors: 1})
    if not factors:
        return -UNIT
    if (single := count.atom) and single.op == "is_positive":
        return -magnitude(single.args[0]) * rational.reciprocal(single.args[0])
    return atom("parity", count).poly


@builds("exp")
def exp(exponent: Poly) -> Poly:
    parts = []
    for factors, weight in exponent.terms.items():
        term = Poly({factors: 1})
        if (single := term.atom) and single.op == "log":
            parts.append(_magnitude(only(single.args[0]), weight))
        else:
            parts.append(monomial([(atom("exp", term), weight)]))
    return multiply(parts)


@builds("log")
def log(poly: Poly) -> Poly:
    """The logarithm of the absolute value."""
    weight, factors = rational.factorise(poly)
    if not weight:
        raise Undefined
    return add(_log(base) * exponent for base, exponent in (*_primes(weight), *factors))


def _log(base: Atom) -> Poly:
    if base.op == "exp":
        return base.args[0]
    if base.op == "abs":
        return _log(only(base.args[0]))
    return NIL if base.op == "parity" else atom("log", base.poly).poly


def exponent_of(factors: Monomial) -> Poly:
    """The logarithm of a product of atoms."""
    return add(_log(base) * exponent for base, exponent in factors)
