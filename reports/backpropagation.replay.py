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
    And, Derivative, Dummy, Eq, Expr, Float, ImmutableMatrix, Integer, Integral, Limit, MatrixBase,
    Piecewise, Product, QQ, Rational, S, Subs, Sum, Symbol, Tuple, default_sort_key, exp, expand,
    field, lambdify, log, prod, simplify, sin, solve, sqrt
)
from sympy.core.function import AppliedUndef
from types import FrameType
from typing import Any, TypeVar
import numpy as np
import sys


# backpropagation.md, line 14, proved: \log p_i = z_i - \log \sum_{k=1}^K e^{z_k}
def line_14():
    K, i = S(3), S(1)
    z = array("z", K, real=True)
    given = []
    left = log(exp(entry(z, i))/total(lambda k: exp(entry(z, k)), 1, K))
    right = entry(z, i) - log(total(lambda k: exp(entry(z, k)), 1, K))
    return equal(left, right, given)


# backpropagation.md, line 20, proved: \frac{\partial \log p_i}{\partial z_j} = \delta_{ij} -
#   \frac{e^{z_j}}{\sum_{k=1}^K e^{z_k}}
def line_20():
    K, i, j = S(3), S(1), S(1)
    z = array("z", K, real=True)
    given = []
    left = (
        derivative(log(exp(entry(z, i) - log(total(lambda k: exp(entry(z, k)), 1, K)))),
        entry(z, j))
    )
    right = indicator(Eq(i, j)) - exp(entry(z, j))/total(lambda k: exp(entry(z, k)), 1, K)
    return equal(left, right, given)


# backpropagation.md, line 21, proved: \delta_{ij} - \frac{e^{z_j}}{\sum_{k=1}^K e^{z_k}} =
#   \delta_{ij} - p_j
def line_21():
    K, j = S(3), S(1)
    i = Symbol("i", real=True)
    z = array("z", K, real=True)
    given = []
    left = indicator(Eq(i, j)) - exp(entry(z, j))/total(lambda k: exp(entry(z, k)), 1, K)
    right = indicator(Eq(i, j)) - exp(entry(z, j) - log(total(lambda k: exp(entry(z, k)), 1, K)))
    return equal(left, right, given)


# backpropagation.md, line 27, proved: \frac{\partial p_i}{\partial z_j} = p_i (\delta_{ij} - p_j)
def line_27():
    K, i, j = S(3), S(1), S(1)
    z = array("z", K, real=True)
    given = []
    left = derivative(exp(entry(z, i) - log(total(lambda k: exp(entry(z, k)), 1, K))), entry(z, j))
    right = (
        exp(entry(z, i) - log(total(lambda k: exp(entry(z, k)), 1, K)))
        *(indicator(Eq(i, j)) - exp(entry(z, j) - log(total(lambda k: exp(entry(z, k)), 1, K))))
    )
    return equal(left, right, given)


# backpropagation.md, line 34, proved: \frac{\partial L}{\partial z_j} = -\sum_{i=1}^K t_i
#   (\delta_{ij} - p_j)
def line_34():
    K, j = S(3), S(1)
    t = array("t", K, real=True)
    z = array("z", K, real=True)
    given = []
    left = (
        derivative(-total(lambda i: entry(t, i)
        *log(exp(entry(z, i) - log(total(lambda k: exp(entry(z, k)), 1, K)))), 1, K), entry(z, j))
    )
    right = (
        -total(lambda i: entry(t, i)*(indicator(Eq(i, j))
        - exp(entry(z, j) - log(total(lambda k: exp(entry(z, k)), 1, K)))), 1, K)
    )
    return equal(left, right, given)


# backpropagation.md, line 35, proved: -\sum_{i=1}^K t_i (\delta_{ij} - p_j) = -t_j + p_j
#   \sum_{i=1}^K t_i
def line_35():
    K, j = S(3), S(2)
    t = array("t", K, real=True)
    p = array("p", K, real=True)
    given = []
    left = -total(lambda i: entry(t, i)*(indicator(Eq(i, j)) - entry(p, j)), 1, K)
    right = -entry(t, j) + entry(p, j)*total(lambda i: entry(t, i), 1, K)
    return equal(left, right, given)


# backpropagation.md, line 36, proved: -t_j + p_j \sum_{i=1}^K t_i = p_j - t_j
def line_36():
    K, j = S(3), S(1)
    t = array("t", K, real=True)
    p = array("p", K, real=True)
    given = [Eq(total(lambda i: entry(t, i), 1, K), 1)]
    left = -entry(t, j) + entry(p, j)*total(lambda i: entry(t, i), 1, K)
    right = entry(p, j) - entry(t, j)
    return equal(left, right, given)


# backpropagation.md, line 50, proved: \frac{\partial \mu}{\partial x_j} = \frac{1}{D}
def line_50():
    D, j = S(3), S(2)
    x = array("x", D, real=True)
    given = []
    left = derivative(1/D*total(lambda i: entry(x, i), 1, D), entry(x, j))
    right = 1/D
    return equal(left, right, given)


# backpropagation.md, line 54, proved: \frac{\partial v}{\partial x_j} = \frac{2}{D} \sum_{i=1}^D
#   (x_i - \mu) \left( \delta_{ij} - \frac{1}{D} \right)
def line_54():
    D, j = S(3), S(2)
    x = array("x", D, real=True)
    given = []
    left = (
        derivative(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1,
        D), entry(x, j))
    )
    right = (
        2/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))
        *(indicator(Eq(i, j)) - 1/D), 1, D)
    )
    return equal(left, right, given)


# backpropagation.md, line 55, proved: \frac{2}{D} \sum_{i=1}^D (x_i - \mu) \left( \delta_{ij} -
#   \frac{1}{D} \right) = \frac{2}{D} (x_j - \mu)
def line_55():
    D, j = S(3), S(2)
    x = array("x", D, real=True)
    given = []
    left = (
        2/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))
        *(indicator(Eq(i, j)) - 1/D), 1, D)
    )
    right = 2/D*(entry(x, j) - 1/D*total(lambda i: entry(x, i), 1, D))
    return equal(left, right, given)


# backpropagation.md, line 61, proved: \frac{\partial s}{\partial x_j} = \frac{1}{2 s}
#   \frac{\partial v}{\partial x_j}
def line_61():
    D, j = S(3), S(2)
    x = array("x", D, real=True)
    epsilon = Symbol("epsilon", positive=True)
    given = []
    left = (
        derivative(sqrt(1/D*total(lambda i: (entry(x, i)
        - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1, D) + epsilon), entry(x, j))
    )
    right = (
        1/(2*sqrt(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1,
        D) + epsilon))*(2/D*(entry(x, j) - 1/D*total(lambda i: entry(x, i), 1, D)))
    )
    return equal(left, right, given)


# backpropagation.md, line 61, proved: \frac{1}{2 s} \frac{\partial v}{\partial x_j} = \frac{y_j}{D}
def line_61_2():
    D, j = S(3), S(1)
    s = Symbol("s", real=True)
    x = array("x", D, real=True)
    mu = Symbol("mu", real=True)
    given = []
    left = 1/(2*s)*(2/D*(entry(x, j) - mu))
    right = (entry(x, j) - mu)/s/D
    return equal(left, right, given)


# backpropagation.md, line 67, proved: \frac{\partial y_i}{\partial x_j} = \frac{1}{s} \left(
#   \delta_{ij} - \frac{1}{D} \right) - \frac{x_i - \mu}{s^2} \frac{y_j}{D}
def line_67():
    D, i, j = S(3), S(1), S(2)
    x = array("x", D, real=True)
    epsilon = Symbol("epsilon", positive=True)
    given = []
    left = (
        derivative((entry(x, i) - 1/D*total(lambda i: entry(x, i), 1,
        D))/sqrt(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1,
        D) + epsilon), entry(x, j))
    )
    right = (
        1/sqrt(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1, D)
        + epsilon)*(indicator(Eq(i, j)) - 1/D)
        - (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1,
        D))/sqrt(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1,
        D) + epsilon)**2*((entry(x, j) - 1/D*total(lambda i: entry(x, i), 1,
        D))/sqrt(1/D*total(lambda i: (entry(x, i) - 1/D*total(lambda i: entry(x, i), 1, D))**2, 1,
        D) + epsilon)/D)
    )
    return equal(left, right, given)


# backpropagation.md, line 68, proved: \frac{1}{s} \left( \delta_{ij} - \frac{1}{D} \right) -
#   \frac{x_i - \mu}{s^2} \frac{y_j}{D} = \frac{1}{s} \left( \delta_{ij} - \frac{1}{D} - \frac{y_i
#   y_j}{D} \right)
def line_68():
    D, i, j = S(3), S(1), S(2)
    s = Symbol("s", real=True)
    x = array("x", D, real=True)
    mu = Symbol("mu", real=True)
    given = []
    left = 1/s*(indicator(Eq(i, j)) - 1/D) - (entry(x, i) - mu)/s**2*((entry(x, j) - mu)/s/D)
    right = 1/s*(indicator(Eq(i, j)) - 1/D - (entry(x, i) - mu)/s*((entry(x, j) - mu)/s)/D)
    return equal(left, right, given)


# backpropagation.md, line 76, proved: \sum_{i=1}^D g_i \frac{\partial y_i}{\partial x_j} =
#   \frac{1}{s} \sum_{i=1}^D g_i \left( \delta_{ij} - \frac{1}{D} - \frac{y_i y_j}{D} \right)
def line_76():
    D, j = S(3), S(2)
    g = array("g", D, real=True)
    s = Symbol("s", real=True)
    y = array("y", D, real=True)
    given = []
    left = (
        total(lambda i: entry(g, i)*(1/s*(indicator(Eq(i, j)) - 1/D - entry(y, i)*entry(y, j)/D)),
        1, D)
    )
    right = (
        1/s*total(lambda i: entry(g, i)*(indicator(Eq(i, j)) - 1/D - entry(y, i)*entry(y, j)/D), 1,
        D)
    )
    return equal(left, right, given)


# backpropagation.md, line 77, proved: \frac{1}{s} \sum_{i=1}^D g_i \left( \delta_{ij} - \frac{1}{D}
#   - \frac{y_i y_j}{D} \right) = \frac{1}{s} \left( g_j - \frac{1}{D} \sum_{i=1}^D g_i -
#   \frac{y_j}{D} \sum_{i=1}^D g_i y_i \right)
def line_77():
    D, j = S(3), S(2)
    s = Symbol("s", real=True)
    g = array("g", D, real=True)
    y = array("y", D, real=True)
    given = []
    left = (
        1/s*total(lambda i: entry(g, i)*(indicator(Eq(i, j)) - 1/D - entry(y, i)*entry(y, j)/D), 1,
        D)
    )
    right = (
        1/s*(entry(g, j) - 1/D*total(lambda i: entry(g, i), 1, D)
        - entry(y, j)/D*total(lambda i: entry(g, i)*entry(y, i), 1, D))
    )
    return equal(left, right, given)


# backpropagation.md, line 88, proved: \frac{\partial E}{\partial W} = (a - c) h^T
def line_88():
    m, n = S(3), S(2)
    W = array("W", m, n, real=True)
    h = array("h", n, real=True)
    b = array("b", m, real=True)
    c = array("c", m, real=True)
    given = []
    left = derivative(S(1)/2*norm(W*h + b - c, 2)**2, W)
    right = (W*h + b - c)*h.T
    return equal(left, right, given)


# backpropagation.md, line 88, proved: \frac{\partial E}{\partial h} = W^T (a - c)
def line_88_2():
    m, n = S(3), S(2)
    W = array("W", m, n, real=True)
    h = array("h", n, real=True)
    b = array("b", m, real=True)
    c = array("c", m, real=True)
    given = []
    left = derivative(S(1)/2*norm(W*h + b - c, 2)**2, h)
    right = W.T*(W*h + b - c)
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


def array(name: str, *sizes: Any, **assumptions: bool) -> Any:
    """A column, a matrix or a tuple of matrices, with a symbol for each entry."""
    if len(sizes) > 2:
        members = (array(f"{name}[{i}]", *sizes[1:], **assumptions) for i in span(1, sizes[0]))
        return Tuple(*members)
    if len(sizes) == 1:
        return stack(lambda i: Symbol(f"{name}[{i}]", **assumptions), 1, sizes[0])
    return stack(lambda i: array(f"{name}[{i}]", sizes[1], **assumptions), 1, sizes[0])


def norm(value: Any, p: Any) -> Any:
    return sum((x if p % 2 == 0 else abs(x)) ** p for x in entries(value)) ** (1 / exact(p))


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
        SystemExit(run(line_14, line_20, line_21, line_27, line_34, line_35, line_36, line_50,
        line_54, line_55, line_61, line_61_2, line_67, line_68, line_76, line_77, line_88,
        line_88_2))
    )
