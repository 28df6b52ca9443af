# Written by `derive replay`. It needs SymPy and numpy alone.
"""Each function below replays one step or ask. It gives the sizes and indices small values, and
declares the other symbols with their assumptions. A step is tried at exact points, and then
simplified. The exit status is 1 if a step fails.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from inspect import CO_GENERATOR
from itertools import islice
from sympy import (
    Add, And, Derivative, Dummy, Eq, Expr, Float, ImmutableMatrix, Integer, Integral, Limit,
    MatrixBase, Mul, Piecewise, Product, QQ, Rational, S, Subs, Sum, Symbol, Tuple,
    default_sort_key, exp, expand, field, lambdify, log, oo, pi, prod, simplify, sin, solve, sqrt
)
from sympy.core.function import AppliedUndef
from types import FrameType
from typing import Any, TypeVar
import itertools
import numpy as np
import sys


# em-and-variational-inference.md, line 17, proved: \log p(x \mid \theta) = \log \sum_z p(x, z \mid
#   \theta)
def line_17():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_P = unknown_density("density_P", "x", "theta", "z")
    given = []
    left = log(density_P(x=x, theta=theta)/density_P(theta=theta))
    right = log(total(lambda z: density_P(x=x, z=z, theta=theta)/density_P(theta=theta), 1, 2))
    return equal(left, right, given, doubt="it has an unknown density")


# em-and-variational-inference.md, line 18, proved: \log \sum_z p(x, z \mid \theta) = \log \sum_z
#   q(z) \frac{p(x, z \mid \theta)}{q(z)}
def line_18():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_P = unknown_density("density_P", "x", "z", "theta")
    density_q = unknown_density("density_q", "z")
    given = []
    left = log(total(lambda z: density_P(x=x, z=z, theta=theta)/density_P(theta=theta), 1, 2))
    right = (
        log(total(lambda z: density_q(z=z)
        *(density_P(x=x, z=z, theta=theta)/density_P(theta=theta)/density_q(z=z)), 1, 2))
    )
    return equal(left, right, given, doubt="it has an unknown density")


# em-and-variational-inference.md, line 19, proved: \log \sum_z q(z) \frac{p(x, z \mid
#   \theta)}{q(z)} \ge \sum_z q(z) \log \frac{p(x, z \mid \theta)}{q(z)}
def line_19():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_q = unknown_density("density_q", "z")
    density_P = unknown_density("density_P", "x", "z", "theta")
    given = []
    left = (
        indicator(total(lambda z: density_q(z=z)
        *log(density_P(x=x, z=z, theta=theta)/density_P(theta=theta)/density_q(z=z)), 1,
        2) <= log(total(lambda z: density_q(z=z)
        *(density_P(x=x, z=z, theta=theta)/density_P(theta=theta)/density_q(z=z)), 1, 2)))
    )
    right = 1
    return equal(left, right, given, count=12, doubt="it has an unknown density")


# em-and-variational-inference.md, line 27, proved: \mathcal{L}(q, \theta) = \sum_z q(z) \log
#   \frac{p(z \mid x, \theta) \, p(x \mid \theta)}{q(z)}
def line_27():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_q = unknown_density("density_q", "z")
    density_P = unknown_density("density_P", "x", "z", "theta")
    given = []
    left = (
        total(lambda z: density_q(z=z)*log(density_P(x=x, z=z,
        theta=theta)/density_P(theta=theta)/density_q(z=z)), 1, 2)
    )
    right = (
        total(lambda z: density_q(z=z)*log(density_P(z=z, x=x, theta=theta)/density_P(x=x,
        theta=theta)*(density_P(x=x, theta=theta)/density_P(theta=theta))/density_q(z=z)), 1, 2)
    )
    return equal(left, right, given, doubt="it has an unknown density")


# em-and-variational-inference.md, line 28, proved: \sum_z q(z) \log \frac{p(z \mid x, \theta) \,
#   p(x \mid \theta)}{q(z)} = \sum_z q(z) \log p(x \mid \theta) + \sum_z q(z) \log \frac{p(z \mid x,
#   \theta)}{q(z)}
def line_28():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_q = unknown_density("density_q", "z")
    density_P = unknown_density("density_P", "z", "x", "theta")
    given = []
    left = (
        total(lambda z: density_q(z=z)*log(density_P(z=z, x=x, theta=theta)/density_P(x=x,
        theta=theta)*(density_P(x=x, theta=theta)/density_P(theta=theta))/density_q(z=z)), 1, 2)
    )
    right = (
        total(lambda z: density_q(z=z)*log(density_P(x=x, theta=theta)/density_P(theta=theta)), 1,
        2) + total(lambda z: density_q(z=z)
        *log(density_P(z=z, x=x, theta=theta)/density_P(x=x, theta=theta)/density_q(z=z)), 1, 2)
    )
    return equal(left, right, given, doubt="it has an unknown density")


# em-and-variational-inference.md, line 29, proved: \sum_z q(z) \log p(x \mid \theta) + \sum_z q(z)
#   \log \frac{p(z \mid x, \theta)}{q(z)} = \log p(x \mid \theta) - \sum_z q(z) \log \frac{q(z)}{p(z
#   \mid x, \theta)}
def line_29():
    x = Symbol("x", real=True)
    theta = Symbol("theta", real=True)
    density_q = unknown_density("density_q", "z")
    density_P = unknown_density("density_P", "x", "theta", "z")
    given = []
    left = (
        total(lambda z: density_q(z=z)*log(density_P(x=x, theta=theta)/density_P(theta=theta)), 1,
        2) + total(lambda z: density_q(z=z)
        *log(density_P(z=z, x=x, theta=theta)/density_P(x=x, theta=theta)/density_q(z=z)), 1, 2)
    )
    right = (
        log(density_P(x=x, theta=theta)/density_P(theta=theta))
        - total(lambda z: density_q(z=z)*log(density_q(z=z)/(density_P(z=z, x=x,
        theta=theta)/density_P(x=x, theta=theta))), 1, 2)
    )
    return equal(left, right, given, doubt="it has an unknown density")


# em-and-variational-inference.md, line 45, proved: \sum_{n=1}^N \sum_{k=1}^K r_{nk} \log \left(
#   \pi_k \, \mathcal{N}(x_n \mid \mu_k, v_k) \right) = \sum_{n=1}^N \sum_{k=1}^K r_{nk} \left( \log
#   \pi_k - \frac{1}{2} \log (2 \pi v_k) - \frac{(x_n - \mu_k)^2}{2 v_k} \right)
def line_45():
    N, K = S(3), S(2)
    r = array("r", N, K, positive=True)
    pi_ = array("pi_", K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    v = array("v", K, positive=True)
    given = []
    left = (
        total(lambda n: total(lambda k: entry(r, n, k)
        *log(entry(pi_, k)*(exp((-(entry(x, n) - entry(mu, k))**2)/(2*entry(v,
        k)))/sqrt(2*pi*entry(v, k)))), 1, K), 1, N)
    )
    right = (
        total(lambda n: total(lambda k: entry(r, n, k)
        *(log(entry(pi_, k)) - S(1)/2*log(2*pi*entry(v, k))
        - (entry(x, n) - entry(mu, k))**2/(2*entry(v, k))), 1, K), 1, N)
    )
    return equal(left, right, given)


# em-and-variational-inference.md, line 53, proved: \frac{\partial Q}{\partial \mu_k} = \sum_{n=1}^N
#   r_{nk} \frac{x_n - \mu_k}{v_k}
def line_53():
    N, K, k = S(3), S(2), S(2)
    r = array("r", N, K, positive=True)
    pi_ = array("pi_", K, positive=True)
    v = array("v", K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    given = []
    left = (
        derivative(total(lambda n: total(lambda k: entry(r, n, k)
        *(log(entry(pi_, k)) - S(1)/2*log(2*pi*entry(v, k))
        - (entry(x, n) - entry(mu, k))**2/(2*entry(v, k))), 1, K), 1, N), entry(mu, k))
    )
    right = total(lambda n: entry(r, n, k)*((entry(x, n) - entry(mu, k))/entry(v, k)), 1, N)
    return equal(left, right, given)


# em-and-variational-inference.md, line 54, proved: \sum_{n=1}^N r_{nk} \frac{x_n - \mu_k}{v_k} =
#   \frac{1}{v_k} \left( \sum_{n=1}^N r_{nk} x_n - N_k \mu_k \right)
def line_54():
    N, K, k = S(3), S(2), S(2)
    r = array("r", N, K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    v = array("v", K, positive=True)
    given = []
    left = total(lambda n: entry(r, n, k)*((entry(x, n) - entry(mu, k))/entry(v, k)), 1, N)
    right = (
        1/entry(v, k)*(total(lambda n: entry(r, n, k)*entry(x, n), 1, N)
        - total(lambda n: entry(r, n, k), 1, N)*entry(mu, k))
    )
    return equal(left, right, given)


# em-and-variational-inference.md, line 60, proved: \hat{\mu}_k = \frac{1}{N_k} \sum_{n=1}^N r_{nk}
#   x_n
def line_60():
    K, N, k = S(2), S(3), S(1)
    v = array("v", K, positive=True)
    r = array("r", N, K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    given = []
    premise = (
        Eq(1/entry(v, k)*(total(lambda n: entry(r, n, k)*entry(x, n), 1, N)
        - total(lambda n: entry(r, n, k), 1, N)*entry(mu, k)), 0)
    )
    left = entry(mu, k)
    right = (
        1/total(lambda n: entry(r, n, k), 1, N)*total(lambda n: entry(r, n, k)*entry(x, n), 1, N)
    )
    return (
        follows(premise, left, right, given, unknowns=[mu],
        doubt="the premise may have other solutions")
    )


# em-and-variational-inference.md, line 66, proved: \frac{\partial Q}{\partial v_k} = \sum_{n=1}^N
#   r_{nk} \left( -\frac{1}{2 v_k} + \frac{(x_n - \mu_k)^2}{2 v_k^2} \right)
def line_66():
    N, K, k = S(3), S(2), S(2)
    r = array("r", N, K, positive=True)
    pi_ = array("pi_", K, positive=True)
    v = array("v", K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    given = []
    left = (
        derivative(total(lambda n: total(lambda k: entry(r, n, k)
        *(log(entry(pi_, k)) - S(1)/2*log(2*pi*entry(v, k))
        - (entry(x, n) - entry(mu, k))**2/(2*entry(v, k))), 1, K), 1, N), entry(v, k))
    )
    right = (
        total(lambda n: entry(r, n, k)*(-1/(2*entry(v, k))
        + (entry(x, n) - entry(mu, k))**2/(2*entry(v, k)**2)), 1, N)
    )
    return equal(left, right, given)


# em-and-variational-inference.md, line 67, proved: \sum_{n=1}^N r_{nk} \left( -\frac{1}{2 v_k} +
#   \frac{(x_n - \mu_k)^2}{2 v_k^2} \right) = \frac{1}{2 v_k^2} \left( \sum_{n=1}^N r_{nk} (x_n -
#   \mu_k)^2 - N_k v_k \right)
def line_67():
    N, K, k = S(3), S(2), S(2)
    r = array("r", N, K, positive=True)
    v = array("v", K, positive=True)
    x = array("x", N, real=True)
    mu = array("mu", K, real=True)
    given = []
    left = (
        total(lambda n: entry(r, n, k)*(-1/(2*entry(v, k))
        + (entry(x, n) - entry(mu, k))**2/(2*entry(v, k)**2)), 1, N)
    )
    right = (
        1/(2*entry(v, k)**2)*(total(lambda n: entry(r, n, k)*(entry(x, n) - entry(mu, k))**2, 1, N)
        - total(lambda n: entry(r, n, k), 1, N)*entry(v, k))
    )
    return equal(left, right, given)


# em-and-variational-inference.md, line 79, proved: \mathbb{E}[u^2] = \operatorname{Var}(u) +
#   \mathbb{E}[u]^2
def line_79():
    u = Symbol("u", real=True)
    m = Symbol("m", real=True)
    s = Symbol("s", positive=True)
    E = expectation(normal(u, m, s**2))
    given = [0 < s**2]
    left = E(u**2)
    right = E((u - E(u))*(u - E(u))) + E(u)**2
    return equal(left, right, given)


# em-and-variational-inference.md, line 79, proved: \operatorname{Var}(u) + \mathbb{E}[u]^2 = s^2 +
#   m^2
def line_79_2():
    u = Symbol("u", real=True)
    s = Symbol("s", positive=True)
    m = Symbol("m", real=True)
    E = expectation(normal(u, m, s**2))
    given = [0 < s**2]
    left = E((u - E(u))*(u - E(u))) + E(u)**2
    right = s**2 + m**2
    return equal(left, right, given)


# em-and-variational-inference.md, line 86, proved: \mathbb{E}\left[ \log \mathcal{N}(u \mid m, s^2)
#   - \log \mathcal{N}(u \mid 0, 1) \right] = \mathbb{E}\left[ -\log s - \frac{(u - m)^2}{2 s^2} +
#   \frac{u^2}{2} \right]
def line_86():
    u = Symbol("u", real=True)
    m = Symbol("m", real=True)
    s = Symbol("s", positive=True)
    E = expectation(normal(u, m, s**2))
    given = [0 < s**2]
    left = (
        E(log(exp((-(u - m)**2)/(2*s**2))/sqrt(2*pi*s**2)) - log(exp((-(u)**2)/(2*1))/sqrt(2*pi*1)))
    )
    right = E(-log(s) - (u - m)**2/(2*s**2) + u**2/2)
    return equal(left, right, given)


# em-and-variational-inference.md, line 87, proved: \mathbb{E}\left[ -\log s - \frac{(u - m)^2}{2
#   s^2} + \frac{u^2}{2} \right] = \frac{1}{2} \left( s^2 + m^2 - 1 \right) - \log s
def line_87():
    s = Symbol("s", positive=True)
    u = Symbol("u", real=True)
    m = Symbol("m", real=True)
    E = expectation(normal(u, m, s**2))
    given = [0 < s**2]
    left = E(-log(s) - (u - m)**2/(2*s**2) + u**2/2)
    right = S(1)/2*(s**2 + m**2 - 1) - log(s)
    return equal(left, right, given)


# em-and-variational-inference.md, line 97, proved: -\frac{1}{2 \tau} \mathbb{E}[(y - u)^2] - D =
#   -\frac{(y - m)^2 + s^2}{2 \tau} - \frac{1}{2} \left( s^2 + m^2 - 1 \right) + \log s
def line_97():
    tau = Symbol("tau", positive=True)
    y = Symbol("y", real=True)
    u = Symbol("u", real=True)
    s = Symbol("s", positive=True)
    m = Symbol("m", real=True)
    E = expectation(normal(u, m, s**2))
    given = [0 < s**2]
    left = -1/(2*tau)*E((y - u)**2) - (S(1)/2*(s**2 + m**2 - 1) - log(s))
    right = -((y - m)**2 + s**2)/(2*tau) - S(1)/2*(s**2 + m**2 - 1) + log(s)
    return equal(left, right, given)


# em-and-variational-inference.md, line 103, proved: \frac{\partial F}{\partial m} = \frac{y -
#   m}{\tau} - m
def line_103():
    y = Symbol("y", real=True)
    m = Symbol("m", real=True)
    s = Symbol("s", positive=True)
    tau = Symbol("tau", positive=True)
    given = []
    left = derivative(-((y - m)**2 + s**2)/(2*tau) - S(1)/2*(s**2 + m**2 - 1) + log(s), m)
    right = (y - m)/tau - m
    return equal(left, right, given)


# em-and-variational-inference.md, line 107, proved: \frac{\partial F}{\partial s} = -\frac{s}{\tau}
#   - s + \frac{1}{s}
def line_107():
    y = Symbol("y", real=True)
    m = Symbol("m", real=True)
    s = Symbol("s", positive=True)
    tau = Symbol("tau", positive=True)
    given = []
    left = derivative(-((y - m)**2 + s**2)/(2*tau) - S(1)/2*(s**2 + m**2 - 1) + log(s), s)
    right = -s/tau - s + 1/s
    return equal(left, right, given)


# em-and-variational-inference.md, line 111, proved: m = \frac{y}{1 + \tau}
def line_111():
    y = Symbol("y", real=True)
    tau = Symbol("tau", positive=True)
    given = []
    left = (y - y/(1 + tau))/tau - y/(1 + tau)
    right = 0
    return equal(left, right, given)


# em-and-variational-inference.md, line 111, proved: s^2 = \frac{\tau}{1 + \tau}
def line_111_2():
    tau = Symbol("tau", positive=True)
    given = []
    left = -(tau/(1 + tau))**(S(1)/2)/tau - (tau/(1 + tau))**(S(1)/2) + 1/(tau/(1 + tau))**(S(1)/2)
    right = 0
    return equal(left, right, given)


# Helpers. Nothing below is particular to this note.


CALCULUS = Integral, Sum, Product, Limit


CALLS = 500_000  # Python calls that SymPy may make for one piece of work


Result = TypeVar("Result")


GRACE = 5000  # calls for cleaning up, before the work is interrupted again


def cancelled(expression: Any) -> tuple[Any, Any]:
    """Numerator and denominator in lowest terms. What is not rational counts as a variable."""

    def is_arithmetic(part: Any) -> bool:
        return bool(part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer))

    @cache
    def leaves(part: Any) -> set[Any]:
        if is_arithmetic(part):
            return set().union(*map(leaves, part.args))
        return set() if part.is_Rational else {part}

    @cache
    def convert(part: Any) -> Any:
        if not is_arithmetic(part):
            return fractions(part) if part.is_Rational else variables[atoms.index(part)]
        if part.is_Pow:
            return convert(part.base) ** int(part.exp)
        return reduce(partial(combined, part.is_Add), map(convert, part.args))

    def combined(is_sum: bool, a: Any, b: Any) -> Any:
        """A common factor is found in one huge integer, where no count of calls can stop it."""
        below = a.denom if is_sum and a.denom == b.denom else a.denom * b.denom
        if prod(degree + 1 for degree in below.degrees()) > 20_000:
            raise Skipped("its denominators are too large")
        return a + b if is_sum else a * b

    atoms = sorted(leaves(expression), key=default_sort_key)
    fractions, *variables = field([Dummy() for _ in atoms], QQ)
    fraction = convert(expression)
    return fraction.numer.as_expr(*atoms), fraction.denom.as_expr(*atoms)


def vanishes(gap: Any) -> bool:
    methods = lambda e: cancelled(e)[0], lambda e: cancelled(expand(e))[0], simplify
    return gap == 0 or any(attempt(partial(way, gap)) == 0 for way in methods)


def equal(
    left: Any,
    right: Any,
    given: Any = (),
    unknowns: Any = (),
    start: Any = (),
    doubt: str = "",
    count: int = 3,
) -> str:
    """How SymPy finds the sides equal. Under a `doubt`, a difference shows nothing."""
    solved, conditions = settle(given, entries(unknowns))
    sides = Tuple(*(pair for pair in pairs(left, right) if pair[0] != pair[1])).xreplace(solved)
    if sides.has(*CALCULUS):
        closed = attempt(sides.doit)
        sides = sides if closed is None or closed.has(*CALCULUS) else closed
    if all(a == b for a, b in sides):
        return "symbolically"
    rough = sides.has(*CALCULUS)
    concrete, conditions = with_stand_ins(sides), [with_stand_ins(And(c)) for c in conditions]
    agreed, mismatch = 0, ""
    exact_parts = [] if rough else [side for pair in concrete for side in pair]
    candidates = points(exact_parts + list(concrete.free_symbols), conditions, start, not rough)
    for point in islice(candidates, 2 * count if rough else count):
        try:
            found = difference(concrete, point, rough)
        except Undefined:
            continue
        agreed, mismatch = agreed + (not found), mismatch or found
        if found and not rough and not doubt:
            raise Failed(found)
        if agreed == count:
            break
    if mismatch and agreed < count:
        raise Skipped(f"{doubt or 'numerical integration is not sure'}, though {mismatch}")
    if not rough and all(vanishes(a - b) for a, b in sides):
        return "symbolically"
    if agreed < (count if concrete.free_symbols else 1):
        raise Skipped("SymPy can neither simplify it nor find points to evaluate it at")
    return f"at {agreed} points" + (", by numerical integration" if rough else "")


def difference(sides: Any, point: dict[Any, Any], rough: bool) -> str:
    """In words, or nothing. A gap that changes with the precision is a rounding error."""
    for k, (a, b) in enumerate(value(sides, point)):
        if is_close(a, b, 1e-8 if rough else 1e-25) or (
            rough and a * b == 0 and abs(a - b) < 1e-12
        ):
            continue
        if rough or is_close(a - b, value(sides[k][0] - sides[k][1], point, 60), 1e-3):
            place = ", ".join(f"{x} = {number}" for x, number in point.items())
            return f"the sides are {a.evalf(8)} and {b.evalf(8)}" + f" at {place}" * bool(place)
    return ""


def follows(premise: Any, left: Any, right: Any, given: Any = (), **options: Any) -> str:
    """The equation is a multiple of the premise, or holds once that is solved."""
    known = [fact.lhs - fact.rhs for fact in And.make_args(And(premise)) if isinstance(fact, Eq)]

    def is_multiple() -> bool:
        tops = [cancelled(gap)[0] for gap in known]
        wanted = (cancelled(a - b)[0] for a, b in pairs(left, right))
        return all(any(cancelled(one / top)[1].is_Number for top in tops) for one in wanted)

    if known and attempt(is_multiple, 3_000_000):
        return "symbolically"
    return equal(left, right, [*given, premise], **options)


class Undefined(Exception):
    """A part of an expression has no real value."""


def symbols_in(*expressions: Any) -> list[Any]:
    return sorted(Tuple(*entries(expressions)).free_symbols, key=default_sort_key)


def value(expression: Any, point: dict[Any, Any], digits: int = 30) -> Any:
    """Exact as far as it is rational. Raises Undefined."""

    @cache
    def walk(part: Any) -> Any:
        if isinstance(part, Piecewise):
            return walk(next((one for one, case in part.args if walk(case)), Float("nan")))
        if isinstance(part, CALCULUS):
            found = attempt(lambda: numerically(part.xreplace(point))) or Integer(0) / 0
        elif part.is_Relational:
            a, b = map(walk, part.args)
            found = part.func(0, 0) if is_close(a, b, 1e-12) else part.func(a, b)
        elif part.is_Add or part.is_Mul or not isinstance(part, Expr):
            found = part.func(*map(walk, part.args)) if part.args else part
        elif part.is_Pow and walk(part.exp).is_Integer:
            found = walk(part.base) ** walk(part.exp)
        elif part.args:
            found = part.func(*(walk(arg).evalf(digits) for arg in part.args)).evalf(digits)
        else:
            found = part.evalf(digits) if part.is_NumberSymbol else point.get(part, part)
        if isinstance(found, Expr) and not (found.is_Rational or found.is_Float):
            raise Undefined(part)
        return found

    return walk(expression)


def numerically(calculus: Any) -> Any:
    if isinstance(calculus, Integral):
        return Float(lambdify([], calculus, "mpmath")(), 15)
    return (calculus.doit() if isinstance(calculus, Limit) else calculus).evalf(15)


def is_close(a: Any, b: Any, tolerance: float) -> bool:
    return bool(a == b or abs(a - b) <= tolerance * max(abs(a), abs(b)))


def with_stand_ins(expression: Any) -> Any:
    """A smooth positive function takes the place of each unknown one."""

    def stand_in(call: Any) -> Any:
        phase = sum(map(ord, call.name)) + sum(x / (k + 2) for k, x in enumerate(call.args))
        return (2 + sin(phase)) / 4

    if not expression.has(AppliedUndef):
        return expression
    known = expression.replace(lambda part: isinstance(part, AppliedUndef), stand_in)
    return known.replace(lambda part: isinstance(part, Derivative | Subs), lambda d: d.doit())


def settle(given: Any, unknowns: Any = ()) -> tuple[dict[Any, Any], list[Any]]:
    """Solve each equation for a symbol. Returns their values, and the conditions that are left."""
    solved: dict[Any, Any] = {}
    conditions = [part for fact in given for part in And.make_args(And(fact))]
    for fact in conditions:
        if isinstance(fact, Eq) and (root := attempt(partial(isolate, fact, solved, unknowns))):
            solved = {x: old.xreplace(root) for x, old in solved.items()} | root
    return solved, [fact.xreplace(solved) for fact in conditions] + signs_of(solved)


def signs_of(values: dict[Any, Any]) -> list[Any]:
    """What the assumptions of some symbols ask of their values."""
    return [v > 0 if x.is_positive else v >= 0 for x, v in values.items() if x.is_nonnegative]


def isolate(equation: Any, solved: dict[Any, Any], unknowns: Any) -> dict[Any, Any]:
    top = (equation.lhs - equation.rhs).xreplace(solved).as_numer_denom()[0].expand()
    options = sorted(symbols_in(top), key=lambda x: (x not in unknowns, bool(x.is_integer)))
    for x in options:
        if (slope := top.diff(x)) != 0 and not slope.has(x):
            return {x: -top.xreplace({x: Integer(0)}) / slope}
    return {options[0]: solve(top, options[0])[-1]}


def points(
    expressions: Any, conditions: list[Any], start: Any = (), signs: bool = True
) -> Iterator[dict[Any, Any]]:
    """Seeded points at which the conditions hold and the expressions have values.

    Where one does not, its symbols are drawn again. The first point tries `start`, and without
    `signs` no symbol is drawn negative.
    """
    generator = np.random.default_rng(0)
    symbols = symbols_in(expressions, conditions)
    tries = 5 if Tuple(*conditions).has(*CALCULUS) else 150

    def draw(x: Any, mixed: bool) -> Any:
        sign = -1 if mixed and not x.is_nonnegative and generator.integers(2) else 1
        if x.is_integer:
            return Integer(sign * int(generator.integers(1 if x.is_positive else 0, 5)))
        return Rational(sign * int(generator.integers(3, generator.choice([17, 60]))), 17)

    def obstacle(point: dict[Any, Any]) -> Any:
        try:
            unmet = next((fact for fact in conditions if not value(fact, point)), None)
            if unmet is None:
                value(Tuple(*entries(expressions)), point)
        except Undefined as error:
            return error.args[0]
        return unmet

    for number in range(12):
        mixed = signs and number % 3 > 0
        point = {x: draw(x, mixed) for x in symbols} | dict(() if number else start)
        for turn in range(tries):
            if (part := obstacle(point)) is None:
                break
            if not (culprits := symbols_in(part)):
                return
            mixed |= signs and turn > 50
            point |= {x: draw(x, mixed) for x in culprits if generator.integers(2)}
        else:
            return
        yield point


def expectation(*laws: Any) -> Callable[[Any], Any]:
    """The laws are independent given their parameters, and children stand before parents."""

    def average(body: Any) -> Any:
        if (body := exact(body)).is_Matrix:
            return body.applyfunc(average)
        for one in laws:
            body = one(body)
        return body

    return average


def linearly(body: Any, x: list[Any], mean: Callable[[Any], Any]) -> Any:
    """Take sums and constant factors out of a mean."""
    if not body.has(*x):
        return body
    terms = (term.as_independent(*x, as_Add=False) for term in Add.make_args(expand(body)))
    return Add(*(factor * (1 if part == 1 else mean(part)) for factor, part in terms))


def law(x: Any, density: Any, over: Any, low: Any, high: Any) -> Callable[[Any], Any]:
    """`over` sums or integrates."""

    def mean(part: Any) -> Any:
        return over(lambda t: (part * density).xreplace({x: t}), low, high)

    return lambda body: linearly(body, [x], mean)


def normal(x: Any, mean: Any, variance: Any) -> Callable[[Any], Any]:
    """The mean of a polynomial g is exp(1/2 sum of variance[i, j] d_i d_j) g, at x = mean."""
    x, mean = entries(x), entries(mean)
    spread = ImmutableMatrix(len(x), len(x), entries(variance))

    def average(body: Any) -> Any:
        if not body.is_polynomial(*x):
            if len(x) > 1:
                raise Skipped("it needs an integral over a vector")
            bell = exp(-((x[0] - mean[0]) ** 2) / (2 * spread[0])) / sqrt(2 * pi * spread[0])
            return law(x[0], bell, integral, -oo, oo)(body)
        series = [expand(body)]
        while series[-1].has(*x):
            parts = (spread[i, j] * series[-1].diff(x[i], x[j]) for i, j in spread.todok())
            series.append(expand(Add(*parts) / (2 * len(series))))
        return Add(*series).xreplace(dict(zip(x, mean * len(x), strict=False)))

    return average


def unknown_density(name: str, *variables: str) -> Callable[..., Any]:
    """A table of chances for variables that are 1 or 2, and linear at other values. It takes some
    of them by name, and sums the others out."""
    cells = list(itertools.product((1, 2), repeat=len(variables)))
    chances = [Symbol(f"{name}{list(cell)}", positive=True) for cell in cells]

    def share(cell: tuple[int, ...], outcomes: dict[str, Any]) -> Any:
        places = ((cell[variables.index(key)], Add(*entries(x))) for key, x in outcomes.items())
        return Mul(*(x - 1 if place == 2 else 2 - x for place, x in places))

    def density(**outcomes: Any) -> Any:
        parts = (p * share(cell, outcomes) for p, cell in zip(chances, cells, strict=True))
        return Add(*parts) / Add(*chances)

    return density


def array(name: str, *sizes: Any, **assumptions: bool) -> Any:
    """A column, a matrix or a tuple of matrices, with a symbol for each entry."""
    if len(sizes) > 2:
        members = (array(f"{name}[{i}]", *sizes[1:], **assumptions) for i in span(1, sizes[0]))
        return Tuple(*members)
    if len(sizes) == 1:
        return stack(lambda i: Symbol(f"{name}[{i}]", **assumptions), 1, sizes[0])
    return stack(lambda i: array(f"{name}[{i}]", sizes[1], **assumptions), 1, sizes[0])


def exact(value: Any) -> Any:
    return Integer(value) if isinstance(value, int) else value


def entries(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | Tuple | MatrixBase):
        return [entry for part in value for entry in entries(part)]
    return [exact(value)]


def pairs(left: Any, right: Any) -> list[tuple[Any, Any]]:
    """Entry by entry. A scalar goes with every entry."""
    a, b = entries(left), entries(right)
    return list(
        zip(a * len(b) if len(a) == 1 else a, b * len(a) if len(b) == 1 else b, strict=True)
    )


def entry(family: Any, *indices: Any) -> Any:
    """Counted from 1."""
    for index in indices:
        members = family.tolist() if isinstance(family, MatrixBase) else family
        if index not in span(1, len(members)):
            raise Skipped("an index is symbolic, or lies outside its array")
        family = members[index - 1]
    return family[0] if isinstance(family, list) else family


def span(low: Any, high: Any) -> list[Any]:
    if not is_short(low, high):
        raise Skipped("a range is too long to be written out")
    return [Integer(i) for i in range(low, high + 1)]


def is_short(low: Any, high: Any) -> bool:
    return all(end.is_Integer for end in entries([low, high])) and high - low <= 200


def stack(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    return ImmutableMatrix([entries(body(i)) for i in span(low, high)])


def indicator(condition: Any) -> Any:
    return Piecewise((1, condition), (0, True))


def bind(operator: Any, body: Callable[[Any], Any], *ends: Any, **assumptions: bool) -> Any:
    """The variable is named by its depth, so that equal integrals look alike."""
    inner = body(dummy := Dummy(**assumptions))
    depth = len({s.name for s in Tuple(inner).atoms(Symbol) if s.name.startswith("_t")})
    t = Symbol(f"_t{depth}", **assumptions)

    def bound(one: Any) -> Any:
        return operator(exact(one).xreplace({dummy: t}), (t, *ends))

    return inner.applyfunc(bound) if isinstance(inner, MatrixBase) else bound(inner)


def total(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    if not is_short(low, high):
        return bind(Sum, body, low, high, integer=True)
    first, *rest = [body(i) for i in span(low, high)] or [Integer(0)]
    return sum(rest, exact(first))


def integral(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    sign = (
        "positive" if all(end.is_extended_nonnegative for end in entries([low, high])) else "real"
    )
    return bind(Integral, body, low, high, **{sign: True})


def derivative(body: Any, x: Any) -> Any:
    """In a symmetric matrix it is the symmetrised gradient."""
    body, places = exact(body), entries(x)
    if not isinstance(x, MatrixBase):
        return body.applyfunc(lambda one: one.diff(x)) if body.is_Matrix else body.diff(x)
    if body.is_Matrix:
        return body.jacobian(x)
    return x.applyfunc(lambda one: body.diff(one) / places.count(one))


class Failed(Exception):
    """The step is false."""


class Skipped(Exception):
    """SymPy cannot tell."""


def attempt(work: Callable[[], Any], calls: int = CALLS) -> Any:
    """The result, or None if SymPy runs over its budget or gives up, as it does with any error."""
    try:
        return within(calls, work)
    except Exception:
        return None


def outcome(step: Callable[[], str]) -> tuple[str, str]:
    try:
        how = within(10 * CALLS, step)
    except Failed as cause:
        return "failed", str(cause)
    except Skipped as cause:
        return "skipped", str(cause)
    except Exception as error:  # An answer that cannot even be built is wrong.
        status = "failed" if step.__name__.startswith("ask") else "skipped"
        return status, f"SymPy raised {type(error).__name__}"
    return ("replayed", how) if how else ("skipped", "it is too much work for SymPy")


def run(*steps: Callable[[], str]) -> int:
    """Print each outcome and the counts, and return the exit status."""
    simplify(1 / Symbol("x") + 1)  # Its first call imports much, which is no step's work.
    counts = dict.fromkeys(["replayed", "failed", "skipped"], 0)
    for step in steps:
        status, words = outcome(step)
        counts[status] += 1
        print(f"{step.__name__}: {status}: {words}", flush=True)
    print(", ".join(f"{count} {status}" for status, count in counts.items()))
    return 1 if counts["failed"] else 0


class _Exhausted(BaseException):
    """No `except Exception` catches it."""


def within(calls: int, work: Callable[[], Result]) -> Result | None:
    """The result of the work, or None if it makes more calls than this."""

    def count(frame: FrameType, event: str, argument: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0 and not frame.f_code.co_flags & CO_GENERATOR:
            calls = GRACE
            sys.setprofile(resume)
            raise _Exhausted

    def resume(frame: FrameType, event: str, argument: Any) -> None:
        """Python drops a tracer that raises, and a bare `except` may swallow what it raised."""
        sys.settrace(count)

    tracer, profiler = sys.gettrace(), sys.getprofile()
    sys.settrace(count)
    try:
        result = work()
        return None if sys.getprofile() is resume else result
    except _Exhausted:
        return None
    finally:
        if sys.getprofile() is resume:
            sys.setprofile(profiler if callable(profiler) else None)
        sys.settrace(tracer)


if __name__ == "__main__":
    raise (
        SystemExit(run(line_17, line_18, line_19, line_27, line_28, line_29, line_45, line_53,
        line_54, line_60, line_66, line_67, line_79, line_79_2, line_86, line_87, line_97, line_103,
        line_107, line_111, line_111_2))
    )
