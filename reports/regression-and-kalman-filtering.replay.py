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
    Add, And, Derivative, Dummy, Eq, Expr, Float, Function, ImmutableMatrix, Integer, Integral,
    Limit, MatrixBase, Piecewise, Product, QQ, Rational, S, Subs, Sum, Symbol, Tuple,
    default_sort_key, exp, expand, expand_log, eye, field, lambdify, log, oo, pi, prod, simplify,
    sin, solve, sqrt
)
from sympy.core.function import AppliedUndef
from types import FrameType
from typing import Any, TypeVar
import numpy as np
import sys


# regression-and-kalman-filtering.md, line 16, proved: \log p(w \mid y) = \log p(y \mid w) + \log
#   p(w) + \text{const}
def line_16():
    n, d = S(3), S(2)
    Z_0 = Function("Z_0", real=True)
    y = array("y", n, real=True)
    w = array("w", d, real=True)
    alpha = Symbol("alpha", positive=True)
    X = array("X", n, d, real=True)
    beta = Symbol("beta", positive=True)
    given = []
    left = (
        log(exp(Z_0(*y))*(exp((-(w.T*inverse(alpha**(-1)*ImmutableMatrix(eye(d)))
        *w)[0])/2)/sqrt((2*pi)**d*det(alpha**(-1)*ImmutableMatrix(eye(d))))
        *(exp((-((y - X*w).T*inverse(beta**(-1)*ImmutableMatrix(eye(n)))
        *(y - X*w))[0])/2)/sqrt((2*pi)**n*det(beta**(-1)*ImmutableMatrix(eye(n)))))))
    )
    right = (
        log(exp((-((y - X*w).T*inverse(beta**(-1)*ImmutableMatrix(eye(n)))
        *(y - X*w))[0])/2)/sqrt((2*pi)**n*det(beta**(-1)*ImmutableMatrix(eye(n)))))
        + log(exp((-(w.T*inverse(alpha**(-1)*ImmutableMatrix(eye(d)))
        *w)[0])/2)/sqrt((2*pi)**d*det(alpha**(-1)*ImmutableMatrix(eye(d)))))
    )
    return constant(left - right, [w], given)


# regression-and-kalman-filtering.md, line 17, proved: \log p(y \mid w) + \log p(w) + \text{const} =
#   -\frac{\beta}{2} (y - X w)^T (y - X w) - \frac{\alpha}{2} w^T w + \text{const}
def line_17():
    n, d = S(3), S(2)
    y = array("y", n, real=True)
    X = array("X", n, d, real=True)
    w = array("w", d, real=True)
    beta = Symbol("beta", positive=True)
    alpha = Symbol("alpha", positive=True)
    given = []
    left = (
        log(exp((-((y - X*w).T*inverse(beta**(-1)*ImmutableMatrix(eye(n)))
        *(y - X*w))[0])/2)/sqrt((2*pi)**n*det(beta**(-1)*ImmutableMatrix(eye(n)))))
        + log(exp((-(w.T*inverse(alpha**(-1)*ImmutableMatrix(eye(d)))
        *w)[0])/2)/sqrt((2*pi)**d*det(alpha**(-1)*ImmutableMatrix(eye(d)))))
    )
    right = -beta/2*((y - X*w).T*(y - X*w))[0] - alpha/2*(w.T*w)[0]
    return constant(left - right, [w], given)


# regression-and-kalman-filtering.md, line 18, proved: -\frac{\beta}{2} (y - X w)^T (y - X w) -
#   \frac{\alpha}{2} w^T w + \text{const} = -\frac{1}{2} w^T (\beta X^T X + \alpha I) w + \beta w^T
#   X^T y + \text{const}
def line_18():
    n, d = S(3), S(2)
    beta = Symbol("beta", positive=True)
    y = array("y", n, real=True)
    X = array("X", n, d, real=True)
    w = array("w", d, real=True)
    alpha = Symbol("alpha", positive=True)
    given = []
    left = -beta/2*((y - X*w).T*(y - X*w))[0] - alpha/2*(w.T*w)[0]
    right = -S(1)/2*(w.T*(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))*w)[0] + beta*(w.T*X.T*y)[0]
    return constant(left - right, [w], given)


# regression-and-kalman-filtering.md, line 24, proved: -\frac{1}{2} w^T S^{-1} w + \beta w^T X^T y =
#   -\frac{1}{2} (w - m)^T S^{-1} (w - m) + \frac{1}{2} m^T S^{-1} m
def line_24():
    d, n = S(2), S(3)
    w = array("w", d, real=True)
    beta = Symbol("beta", positive=True)
    X = array("X", n, d, real=True)
    alpha = Symbol("alpha", positive=True)
    y = array("y", n, real=True)
    given = []
    left = (
        -S(1)/2*(w.T*inverse(inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d))))*w)[0]
        + beta*(w.T*X.T*y)[0]
    )
    right = (
        -S(1)/2*((w - beta*inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))
        *X.T*y).T*inverse(inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d))))
        *(w - beta*inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))*X.T*y))[0]
        + S(1)/2*((beta*inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))
        *X.T*y).T*inverse(inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d))))
        *(beta*inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))*X.T*y))[0]
    )
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 28, proved: m = \left( X^T X + \frac{\alpha}{\beta} I
#   \right)^{-1} X^T y
def line_28():
    n, d = S(3), S(2)
    beta = Symbol("beta", positive=True)
    X = array("X", n, d, real=True)
    alpha = Symbol("alpha", positive=True)
    y = array("y", n, real=True)
    w = array("w", d, real=True)
    given = []
    left = beta*inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))*X.T*y
    right = inverse(X.T*X + alpha/beta*ImmutableMatrix(eye(d)))*X.T*y
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 32, proved: S = \frac{1}{\alpha} I - \frac{1}{\alpha^2}
#   X^T \left( \frac{1}{\beta} I + \frac{1}{\alpha} X X^T \right)^{-1} X
def line_32():
    n, d = S(3), S(2)
    beta = Symbol("beta", positive=True)
    X = array("X", n, d, real=True)
    alpha = Symbol("alpha", positive=True)
    given = []
    left = inverse(beta*X.T*X + alpha*ImmutableMatrix(eye(d)))
    right = (
        1/alpha*ImmutableMatrix(eye(d)) - 1/alpha**2*X.T*inverse(1/beta*ImmutableMatrix(eye(n))
        + 1/alpha*X*X.T)*X
    )
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 41, proved: \mathbb{E}[z'] = A \, \mathbb{E}[z] +
#   \mathbb{E}[\eta]
def line_41():
    k = S(2)
    A = array("A", k, k, real=True)
    z = array("z", k, real=True)
    eta = array("eta", k, real=True)
    mu = array("mu", k, real=True)
    P = symmetric(array("P", k, k, real=True))
    Q = symmetric(array("Q", k, k, real=True))
    E = expectation(normal(eta, 0, Q), normal(z, mu, P))
    given = [definite(P), definite(Q)]
    left = E(A*z + eta)
    right = A*E(z) + E(eta)
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 41, proved: A \, \mathbb{E}[z] + \mathbb{E}[\eta] = A \mu
def line_41_2():
    k = S(2)
    A = array("A", k, k, real=True)
    z = array("z", k, real=True)
    eta = array("eta", k, real=True)
    mu = array("mu", k, real=True)
    P = symmetric(array("P", k, k, real=True))
    Q = symmetric(array("Q", k, k, real=True))
    E = expectation(normal(eta, 0, Q), normal(z, mu, P))
    given = [definite(P), definite(Q)]
    left = A*E(z) + E(eta)
    right = A*mu
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 47, proved: \operatorname{Cov}(z') = \operatorname{Cov}(A
#   z) + \operatorname{Cov}(\eta)
def line_47():
    k = S(2)
    A = array("A", k, k, real=True)
    z = array("z", k, real=True)
    eta = array("eta", k, real=True)
    mu = array("mu", k, real=True)
    P = symmetric(array("P", k, k, real=True))
    Q = symmetric(array("Q", k, k, real=True))
    E = expectation(normal(eta, 0, Q), normal(z, mu, P))
    given = [definite(P), definite(Q)]
    left = E((A*z + eta - E(A*z + eta))*(A*z + eta - E(A*z + eta)).T)
    right = E((A*z - E(A*z))*(A*z - E(A*z)).T) + E((eta - E(eta))*(eta - E(eta)).T)
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 48, proved: \operatorname{Cov}(A z) +
#   \operatorname{Cov}(\eta) = A P A^T + Q
def line_48():
    k = S(2)
    A = array("A", k, k, real=True)
    z = array("z", k, real=True)
    eta = array("eta", k, real=True)
    P = symmetric(array("P", k, k, real=True))
    Q = symmetric(array("Q", k, k, real=True))
    mu = array("mu", k, real=True)
    E = expectation(normal(eta, 0, Q), normal(z, mu, P))
    given = [definite(P), definite(Q)]
    left = E((A*z - E(A*z))*(A*z - E(A*z)).T) + E((eta - E(eta))*(eta - E(eta)).T)
    right = A*P*A.T + Q
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 59, proved: (I - G H) M (I - G H)^T + G R G^T = M - G H M
#   - M H^T G^T + G (H M H^T + R) G^T
def line_59():
    k, l = S(2), S(2)
    G = array("G", k, l, real=True)
    H = array("H", l, k, real=True)
    M = symmetric(array("M", k, k, real=True))
    R = symmetric(array("R", l, l, real=True))
    given = [definite(M), definite(R)]
    left = (ImmutableMatrix(eye(k)) - G*H)*M*(ImmutableMatrix(eye(k)) - G*H).T + G*R*G.T
    right = M - G*H*M - M*H.T*G.T + G*(H*M*H.T + R)*G.T
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 65, proved: \frac{\partial \operatorname{tr}(C)}{\partial
#   G} = -2 M H^T + 2 G (H M H^T + R)
def line_65():
    k, l = S(2), S(2)
    M = symmetric(array("M", k, k, real=True))
    G = array("G", k, l, real=True)
    H = array("H", l, k, real=True)
    R = symmetric(array("R", l, l, real=True))
    given = [definite(M), definite(R)]
    left = derivative((M - G*H*M - M*H.T*G.T + G*(H*M*H.T + R)*G.T).trace(), G)
    right = -2*M*H.T + 2*G*(H*M*H.T + R)
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 69, proved: G = M H^T (H M H^T + R)^{-1}
def line_69():
    k, l = S(2), S(2)
    M = symmetric(array("M", k, k, real=True))
    H = array("H", l, k, real=True)
    R = symmetric(array("R", l, l, real=True))
    given = [definite(M), definite(R)]
    left = -2*M*H.T + 2*(M*H.T*inverse(H*M*H.T + R))*(H*M*H.T + R)
    right = 0
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 75, proved: C = M - G H M - M H^T G^T + M H^T G^T
def line_75():
    k, l = S(2), S(2)
    M = symmetric(array("M", k, k, real=True))
    H = array("H", l, k, real=True)
    R = symmetric(array("R", l, l, real=True))
    given = [definite(M), definite(R)]
    left = (
        M - M*H.T*inverse(H*M*H.T + R)*H*M - M*H.T*(M*H.T*inverse(H*M*H.T + R)).T
        + M*H.T*inverse(H*M*H.T + R)*(H*M*H.T + R)*(M*H.T*inverse(H*M*H.T + R)).T
    )
    right = (
        M - M*H.T*inverse(H*M*H.T + R)*H*M - M*H.T*(M*H.T*inverse(H*M*H.T + R)).T
        + M*H.T*(M*H.T*inverse(H*M*H.T + R)).T
    )
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 76, proved: M - G H M - M H^T G^T + M H^T G^T = (I - G H)
#   M
def line_76():
    k, l = S(2), S(2)
    M = symmetric(array("M", k, k, real=True))
    G = array("G", k, l, real=True)
    H = array("H", l, k, real=True)
    given = [definite(M)]
    left = M - G*H*M - M*H.T*G.T + M*H.T*G.T
    right = (ImmutableMatrix(eye(k)) - G*H)*M
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 88, proved: (1 - g)^2 p + g^2 r = \frac{r^2 p + p^2 r}{(p
#   + r)^2}
def line_88():
    p = Symbol("p", positive=True)
    r = Symbol("r", positive=True)
    given = []
    left = (1 - p/(p + r))**2*p + (p/(p + r))**2*r
    right = (r**2*p + p**2*r)/(p + r)**2
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 89, proved: \frac{r^2 p + p^2 r}{(p + r)^2} = \frac{p
#   r}{p + r}
def line_89():
    r = Symbol("r", positive=True)
    p = Symbol("p", positive=True)
    given = []
    left = (r**2*p + p**2*r)/(p + r)**2
    right = p*r/(p + r)
    return equal(left, right, given)


# regression-and-kalman-filtering.md, line 95, proved: \frac{1}{c} = \frac{1}{p} + \frac{1}{r}
def line_95():
    p = Symbol("p", positive=True)
    r = Symbol("r", positive=True)
    given = []
    left = 1/(p*r/(p + r))
    right = 1/p + 1/r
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


def constant(expression: Any, varying: Any, given: Any = (), **options: Any) -> str:
    """It does not change with some symbols."""
    if expression.has(Piecewise):
        raise Skipped("derivatives do not show whether a function with cases is constant")
    opened = expand_log(expression, force=True)  # This changes no derivative.
    changes = [
        expression.xreplace({x: x + 1}) - expression if x.is_integer else opened.diff(x)
        for x in dict.fromkeys(entries(varying))
    ]
    return equal(changes, 0, given, **options)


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


def array(name: str, *sizes: Any, **assumptions: bool) -> Any:
    """A column, a matrix or a tuple of matrices, with a symbol for each entry."""
    if len(sizes) > 2:
        members = (array(f"{name}[{i}]", *sizes[1:], **assumptions) for i in span(1, sizes[0]))
        return Tuple(*members)
    if len(sizes) == 1:
        return stack(lambda i: Symbol(f"{name}[{i}]", **assumptions), 1, sizes[0])
    return stack(lambda i: array(f"{name}[{i}]", sizes[1], **assumptions), 1, sizes[0])


def symmetric(matrix: Any) -> Any:
    return ImmutableMatrix(*matrix.shape, lambda i, j: matrix[min(i, j), max(i, j)])


def definite(matrix: Any) -> Any:
    """Sylvester's criterion."""
    return And(*(det(matrix[:k, :k]) > 0 for k in span(1, matrix.rows)))


def det(matrix: Any) -> Any:
    """By Laplace's expansion. SymPy's own would simplify it at great cost."""
    if not matrix.rows:
        return Integer(1)
    return sum(matrix[0, j] * cofactor(matrix, 0, j) for j in range(matrix.cols))


def cofactor(matrix: Any, i: int, j: int) -> Any:
    return (-1) ** (i + j) * det(matrix.minor_submatrix(i, j))


def inverse(matrix: Any) -> Any:
    return ImmutableMatrix(*matrix.shape, lambda i, j: cofactor(matrix, j, i)) / det(matrix)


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


def span(low: Any, high: Any) -> list[Any]:
    if not is_short(low, high):
        raise Skipped("a range is too long to be written out")
    return [Integer(i) for i in range(low, high + 1)]


def is_short(low: Any, high: Any) -> bool:
    return all(end.is_Integer for end in entries([low, high])) and high - low <= 200


def stack(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    return ImmutableMatrix([entries(body(i)) for i in span(low, high)])


def bind(operator: Any, body: Callable[[Any], Any], *ends: Any, **assumptions: bool) -> Any:
    """The variable is named by its depth, so that equal integrals look alike."""
    inner = body(dummy := Dummy(**assumptions))
    depth = len({s.name for s in Tuple(inner).atoms(Symbol) if s.name.startswith("_t")})
    t = Symbol(f"_t{depth}", **assumptions)

    def bound(one: Any) -> Any:
        return operator(exact(one).xreplace({dummy: t}), (t, *ends))

    return inner.applyfunc(bound) if isinstance(inner, MatrixBase) else bound(inner)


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
        SystemExit(run(line_16, line_17, line_18, line_24, line_28, line_32, line_41, line_41_2,
        line_47, line_48, line_59, line_65, line_69, line_75, line_76, line_88, line_89, line_95))
    )
