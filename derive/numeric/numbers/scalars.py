"""Scalars: exact fractions for as long as possible, then balls that enclose the true value.

A `Layer` is a scalar that also depends on some variables, for a derivative or an integral. Its
parts are scalars of older layers, so derivatives, integrals and expectations nest freely.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count
from typing import Any, TypeAlias

from flint import acb, arb, fmpq

from derive.numeric.numbers.failures import NoValue, Undefined, Unsupported

Scalar: TypeAlias = Any  # fmpq, arb or Layer; acb inside a verified integral
Value: TypeAlias = Any  # a scalar, or a numpy array of them

NIL, UNIT, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
MAX_EXACT_BITS = 10_000  # of a power
MAX_HEIGHT = 40_000  # bits of any fraction
MAX_EXACT_FACTORIAL = 1000
MAX_SERIES_PARAMETER = 100_000
new_level = count().__next__


class Layer:
    """In arithmetic between layers, the one of higher level treats the other as a constant.

    This is no ABC, because `isinstance` on one is slow.
    """

    __slots__ = ("level",)
    level: int

    def __add__(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def __mul__(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def apply(self, function: Function) -> Scalar:
        raise NotImplementedError

    def plain(self) -> Scalar:
        """The number that this stands for."""
        raise NotImplementedError

    def sign(self) -> int:
        raise NotImplementedError

    def __neg__(self) -> Scalar:
        return self * -UNIT

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


@dataclass(frozen=True, slots=True)
class Function:
    """A function of one scalar."""

    at: Callable[[Scalar], Scalar]  # on numbers
    slope: Callable[[Scalar, Scalar], Scalar]  # from the argument and the result

    def __call__(self, x: Scalar) -> Scalar:
        if isinstance(x, Layer):
            return x.apply(self)
        result = self.at(x)
        if type(result) is not fmpq and not result.is_finite():
            raise NoValue("a function is applied outside its domain, or overflows")
        return result


def plain(x: Scalar) -> Scalar:
    return x.plain() if isinstance(x, Layer) else x


def ball(x: Scalar) -> Scalar:
    return arb(x) if type(x) is fmpq else x


def shortened(x: Value) -> Value:
    """Work on a fraction grows with its length, so a very long one becomes a ball."""
    return arb(x) if type(x) is fmpq and x.height_bits() > MAX_HEIGHT else x


def exact(x: Fraction | float) -> fmpq:
    return fmpq(*x.as_integer_ratio())


def to_float(x: Scalar) -> float:
    return float(ball(plain(x)))


def is_nil(x: Scalar) -> bool:
    return type(x) is fmpq and not x


def is_whole(x: Scalar) -> bool:
    return type(x) is fmpq and x.q == 1


def may_vanish(x: Scalar) -> bool:
    return not x if type(x) is fmpq else bool(plain(x) == 0 or ball(plain(x)).contains(0))


def whole(x: Scalar) -> int:
    if type(x) is fmpq and x.q == 1:
        return int(x.p)
    if isinstance(x, Layer):
        return whole(x.plain())
    if type(x) is arb and abs(x) < 2**60 and x.is_integer():
        return int(x.fmpq().p)
    raise Undefined("an index or a count is not a whole number")


def sign(x: Scalar) -> int:
    if type(x) is fmpq:
        return (1 if x.p > 0 else -1) if x else 0
    if isinstance(x, Layer):
        return x.sign()
    if type(x) is acb:
        raise Undefined("the integrand is not analytic")
    if x > 0:
        return 1
    if x < 0:
        return -1
    if x == 0:
        return 0
    raise Undefined("two values are too close to be ordered")


def nearby_fraction(x: Scalar, denominator: int) -> fmpq:
    """The fraction nearest to a ball's midpoint, among those with at most this denominator."""
    middle = ball(x).mid()
    if not 2.0**-500 < abs(float(middle)) < 2.0**500:
        return NIL
    ratio = middle.fmpq()
    return exact(Fraction(int(ratio.p), int(ratio.q)).limit_denominator(denominator))


def divide(top: Value, bottom: Scalar) -> Value:
    return top * reciprocal(bottom)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if is_whole(exponent):
        return whole_power(base, int(exponent.p))
    if is_nil(base) and sign(exponent) > 0:
        return NIL
    if type(exponent) is fmpq and exponent.q == 2:
        return whole_power(sqrt(base), int(exponent.p))
    return exp(exponent * log(base))


def whole_power(base: Scalar, n: int) -> Scalar:
    if n < 0:
        return whole_power(reciprocal(base), -n)
    if type(base) is fmpq:
        if base.height_bits() * n <= MAX_EXACT_BITS:
            return base**n
        if base in (-1, 0, 1):
            return base ** (2 - n % 2)
    if n > 256:
        return exp(n * log(absolute(base))) * (sign(base) if n % 2 else 1)
    if n < 2:
        return base if n else UNIT
    root = whole_power(ball(base), n // 2)
    return root * root * base if n % 2 else root * root


def _reciprocal(x: Scalar) -> Scalar:
    if is_nil(x):
        raise Undefined("it divides by zero")
    return UNIT / x


def _sqrt(x: Scalar) -> Scalar:
    if type(x) is fmpq and x >= 0 and x.p.is_square() and x.q.is_square():
        return fmpq(x.p.isqrt(), x.q.isqrt())
    if type(x) is acb:
        return x.sqrt(analytic=True)
    return (x.nonnegative_part() if type(x) is arb and x.contains(0) else ball(x)).sqrt()


def _log(x: Scalar) -> Scalar:
    if type(x) is acb:
        return x.log(analytic=True)
    return NIL if type(x) is fmpq and x == 1 else ball(x).log()


def _gamma(x: Scalar) -> Scalar:
    if is_whole(x) and 0 < x <= MAX_EXACT_FACTORIAL:
        return fmpq(math.factorial(int(x.p) - 1))
    return ball(x).gamma()


def _real(x: Scalar) -> Scalar:
    """For functions with kinks or branch cuts, which verified integration must not cross."""
    if type(x) is acb:
        raise Undefined("the integrand is not analytic")
    return x


def _floor(x: Scalar) -> Scalar:
    return fmpq(x.floor() if type(x) is fmpq else whole(_real(x).floor()))


def _root_pi() -> arb:
    return arb.pi().sqrt()


@cache
def _polygamma(order: int) -> Function:
    def at(x: Scalar) -> Scalar:
        return acb(_real(x)).polygamma(order).real if order else ball(x).digamma()

    return Function(at, lambda x, y: _polygamma(order + 1)(x))


def _require_moderate(*parameters: Scalar) -> None:
    """Arb sums a series whose length grows with them, and cannot be interrupted."""
    if any(type(x) in (fmpq, arb) and abs(x) > MAX_SERIES_PARAMETER for x in parameters):
        raise Undefined("an incomplete gamma or beta function has too large an argument")


def lower_gamma(a: Scalar, x: Scalar) -> Scalar:
    if type(a) not in (fmpq, arb):
        plain(a)
        raise Unsupported("the incomplete gamma function is differentiated in its first argument")
    if sign(a) <= 0 or sign(x) < 0:
        raise Undefined("the incomplete gamma function is applied outside its domain")
    _require_moderate(a, x)
    return Function(lambda t: ball(t).gamma_lower(a), lambda t, _: power(t, a - 1) * exp(-t))(x)


def lower_beta(a: Scalar, b: Scalar, x: Scalar) -> Scalar:
    def slope(t: Scalar, _: Scalar) -> Scalar:
        return power(t, a - 1) * power(1 - t, b - 1)

    _require_moderate(a, b)
    return Function(lambda t: ball(t).beta_lower(a, b), slope)(x)


reciprocal: Function = Function(_reciprocal, lambda x, y: -y * y)
exp = Function(lambda x: UNIT if is_nil(x) else ball(x).exp(), lambda x, y: y)
log = Function(_log, lambda x, y: reciprocal(x))
sqrt = Function(_sqrt, lambda x, y: reciprocal(2 * y))
absolute = Function(lambda x: abs(_real(x)), lambda x, y: divide(x, y))
floor = Function(_floor, lambda x, y: NIL)
gamma = Function(_gamma, lambda x, y: y * _polygamma(0)(x))
erf = Function(lambda x: ball(x).erf(), lambda x, y: exp(-x * x) * (2 / _root_pi()))
sin: Function = Function(lambda x: ball(x).sin(), lambda x, y: cos(x))
cos: Function = Function(lambda x: ball(x).cos(), lambda x, y: -sin(x))
sinh: Function = Function(lambda x: ball(x).sinh(), lambda x, y: cosh(x))
cosh: Function = Function(lambda x: ball(x).cosh(), lambda x, y: sinh(x))

FUNCTIONS: dict[str, Callable[..., Scalar]] = {
    "exp": exp,
    "log": log,
    "sqrt": sqrt,
    "abs": absolute,
    "sign": lambda x: fmpq(sign(x)),
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "sin": sin,
    "cos": cos,
    "tan": Function(lambda x: ball(x).tan(), lambda x, y: 1 + y * y),
    "arcsin": Function(lambda x: ball(_real(x)).asin(), lambda x, y: power(1 - x * x, -HALF)),
    "arccos": Function(lambda x: ball(_real(x)).acos(), lambda x, y: -power(1 - x * x, -HALF)),
    "arctan": Function(lambda x: ball(_real(x)).atan(), lambda x, y: reciprocal(1 + x * x)),
    "sinh": sinh,
    "cosh": cosh,
    "tanh": Function(lambda x: ball(x).tanh(), lambda x, y: 1 - y * y),
    "gamma": gamma,
    "digamma": _polygamma(0),
    "trigamma": _polygamma(1),
    "erf": erf,
    "erfinv": Function(
        lambda x: ball(_real(x)).erfinv(), lambda x, y: exp(y * y) * (_root_pi() / 2)
    ),
    "lower_gamma": lower_gamma,
}


def is_infinite(end: Scalar) -> bool:
    """The ends of an interval, and nothing else, may be `math.inf` or `-math.inf`."""
    return type(end) is float


def order(a: Scalar, b: Scalar) -> int:
    """The sign of a - b, where either may be an infinite end."""
    if type(a) is float:
        return 0 if type(b) is float and a == b else 1 if a > 0 else -1
    return (-1 if b > 0 else 1) if type(b) is float else sign(a - b)
