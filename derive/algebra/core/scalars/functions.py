"""The other scalar functions: recurrences, symmetries, special values and derivatives."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from math import ceil, floor

from derive.algebra.core.scalars import indicators, powers, rational, signs
from derive.algebra.form.poly import HALF, NIL, UNIT, Poly, add, atom, multiply, number
from derive.algebra.form.rewriting import Pole, build, builds
from derive.algebra.form.workspace import GiveUp

LONGEST_RECURRENCE = 400
_INVERSES = {"erf": "erfinv", "erfinv": "erf"}


def pi() -> Poly:
    return atom("pi").poly


def infinity() -> Poly:
    return atom("infinity").poly


def is_infinite(poly: Poly) -> bool:
    return any(a.op == "infinity" for a in poly.atoms())


def sqrt(x: Poly) -> Poly:
    return powers.rational_power(x, HALF)


def _over(x: Poly) -> Poly:
    return rational.reciprocal(x)


def _recurrence(x: Poly) -> tuple[Poly, list[Poly], int]:
    """A standard argument a whole number of steps from x, those between, and the direction."""
    x = rational.partial_fractions(rational.cancel(x))
    steps = ceil(x.constant) - 1 if signs.is_integer(x) else floor(x.constant)
    if x.number is not None and x.number <= 0 and signs.is_integer(x):
        raise Pole
    if abs(steps) > LONGEST_RECURRENCE:
        raise GiveUp
    start = x - steps
    return start, [start + k for k in range(min(steps, 0), max(steps, 0))], -1 if steps < 0 else 1


@builds("gamma")
def gamma(x: Poly) -> Poly:
    start, between, direction = _recurrence(x)
    known = {UNIT: UNIT, number(HALF): sqrt(pi())}
    value = known[start] if start in known else atom("gamma", start).poly
    return multiply([value, *(powers.rational_power(step, direction) for step in between)])


@builds("digamma")
def digamma(x: Poly) -> Poly:
    start, between, direction = _recurrence(x)
    return atom("digamma", start).poly + add(map(_over, between)) * direction


def _odd(op: str, x: Poly) -> Poly:
    x = rational.cancel(x)
    if not x:
        return NIL
    if rational.primitive(x)[0] < 0:
        return -_odd(op, -x)
    if (inner := x.atom) and inner.op == _INVERSES.get(op):
        return inner.args[0]
    if x == UNIT and op in ("arctan", "arcsin"):
        return pi() * (Fraction(1, 4) if op == "arctan" else HALF)
    return atom(op, x).poly


for _op in ("erf", "erfinv", "arctan", "arcsin"):
    builds(_op)(partial(_odd, _op))


def _turn(x: Poly) -> tuple[Poly, Poly]:
    """Cosine and sine, by the addition formulas."""
    if not x:
        return UNIT, NIL
    (factors, weight), *others = x.terms.items()
    angle = Poly({factors: 1})
    if others:
        first = angle * weight
    elif weight < 0:
        cosine, sine = _turn(-x)
        return cosine, -sine
    elif angle == pi() and (known := _special_angle(Fraction(weight))):
        return known
    elif factors and 1 < weight <= 8:
        first = angle
    elif (inner := x.atom) and inner.op in ("arcsin", "arctan"):
        y = inner.args[0]
        if inner.op == "arcsin":
            return sqrt(UNIT - y * y), y
        return _over(sqrt(y * y + 1)), y * _over(sqrt(y * y + 1))
    else:
        return atom("cos", x).poly, atom("sin", x).poly
    (a, b), (c, d) = _turn(first), _turn(x - first)
    return a * c - b * d, a * d + b * c


def _special_angle(half_turns: Fraction) -> tuple[Poly, Poly] | None:
    quarters, rest = divmod(half_turns % 2, HALF)
    squared_sine = {0: 0, 2: 1, 3: 2, 4: 3}.get(int(rest * 12))
    if squared_sine is None or (rest * 12).denominator != 1:
        return None
    cosine, sine = (sqrt(number(Fraction(n, 4))) for n in (4 - squared_sine, squared_sine))
    for _ in range(quarters):
        cosine, sine = -sine, cosine
    return cosine, sine


@builds("floor")
def _floor(x: Poly) -> Poly:
    if signs.is_integer(x):
        return x
    whole = floor(x.constant)
    return number(whole) if x.number is not None else atom("floor", x - whole).poly + whole


def _larger(a: Poly, b: Poly) -> Poly:
    return a + (b - a) * indicators.is_positive(b - a)


_DEFINITIONS: dict[str, Callable[[Poly], Poly]] = {
    "sqrt": sqrt,
    "cos": lambda x: _turn(x)[0],
    "sin": lambda x: _turn(x)[1],
    "tan": lambda x: _turn(x)[1] * _over(_turn(x)[0]),
    "arccos": lambda x: pi() * HALF - _odd("arcsin", x),
    "sinh": lambda x: (powers.exp(x) - powers.exp(-x)) * HALF,
    "cosh": lambda x: (powers.exp(x) + powers.exp(-x)) * HALF,
    "tanh": lambda x: build("sinh", x) * _over(build("cosh", x)),
    "sign": lambda x: indicators.is_positive(x) - indicators.is_positive(-x),
    "ceil": lambda x: -_floor(-x),
}
for _op, _definition in _DEFINITIONS.items():
    builds(_op)(_definition)
builds("max")(lambda *xs: reduce(_larger, xs))
builds("min")(lambda *xs: -reduce(_larger, (-x for x in xs)))
builds("lower_gamma")(lambda a, x: x and atom("lower_gamma", a, rational.cancel(x)).poly)

# The derivative of each kind of atom in its last argument.
SLOPES: dict[str, Callable[..., Poly]] = {
    "group": lambda x: UNIT,
    "exp": lambda x: powers.exp(x),
    "log": _over,
    "abs": lambda x: powers.magnitude(x) * _over(x),
    "sin": lambda x: _turn(x)[0],
    "cos": lambda x: -_turn(x)[1],
    "arcsin": lambda x: _over(sqrt(UNIT - x * x)),
    "arctan": lambda x: _over(x * x + 1),
    "gamma": lambda x: gamma(x) * digamma(x),
    "digamma": lambda x: atom("trigamma", x).poly,
    "erf": lambda x: powers.exp(-x * x) * _over(sqrt(pi())) * 2,
    "erfinv": lambda x: powers.exp(_odd("erfinv", x) ** 2) * sqrt(pi()) * HALF,
    "lower_gamma": lambda a, x: powers.power(x, a - 1) * powers.exp(-x),
}
