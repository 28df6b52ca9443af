"""Random points that satisfy the facts, and the values of expressions there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from sympy import (
    And,
    Derivative,
    Eq,
    Expr,
    Float,
    Integer,
    Integral,
    Limit,
    Piecewise,
    Product,
    Rational,
    Subs,
    Sum,
    Tuple,
    default_sort_key,
    lambdify,
    sin,
    solve,
)
from sympy.core.function import AppliedUndef

from derive.replay.kit.operations import entries
from derive.replay.kit.running import attempt

CALCULUS = Integral, Sum, Product, Limit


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
