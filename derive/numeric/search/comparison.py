"""Whether a claim holds at one point."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from derive.numeric.core.point import Point
from derive.numeric.core.propositions import ORDERS, instances, truth
from derive.numeric.core.scope import Scope
from derive.numeric.numbers.arrays import pairs
from derive.numeric.numbers.failures import (
    Imprecise,
    Infinite,
    Rejected,
    Undefined,
    Unmet,
    Unsupported,
)
from derive.numeric.numbers.scalars import (
    UNIT,
    Scalar,
    Value,
    ball,
    divide,
    is_infinite,
    is_nil,
    may_vanish,
    order,
    to_float,
)
from derive.numeric.search.equations import Goal, satisfy
from derive.terms import (
    INFINITY,
    ZERO,
    Term,
    contains,
    free_symbols,
    name_of,
    operands,
    operators_in,
)
from derive.terms.operators import AVERAGES

# How narrow a ball around a difference must be to count as agreement. Only the second is relative
# to the sides, so a huge value cannot swallow a slip.
NARROW, NARROW_IF_APPROXIMATE = 1e-36, 1e-6
TWIN_DRAWS = 12
_MAY_SWING = ("limit", "sin", "cos", "tan", "floor", "ceil")  # whatever two values of it suggest
NO_MARGIN = (math.inf, math.inf)


class Comparison(NamedTuple):
    """For `proportional` and `offset`, the sides say how the constant differs at two points."""

    holds: bool
    left: Value = None
    right: Value = None
    gap: float = 0.0
    claim: Term | None = None  # the part that was compared
    twin: Point | None = None
    margin: tuple[float, float] = NO_MARGIN  # of an inequality: relative to its sides, and absolute

    @property
    def is_one_sided(self) -> bool:
        return (self.left is None) != (self.right is None)


def compare(scope: Scope, claim: Term) -> Comparison:
    if claim.op in ("and", "forall", "implies"):
        worst = Comparison(True)
        for inner, part in instances(scope, claim):
            if not (found := compare(inner, part)).holds:
                return found
            worst = max(found, worst, key=lambda one: (one.gap, -one.margin[0]))
        return worst
    if claim.op == "or":
        options = [compare(scope, part) for part in claim.args]
        return max(options, key=lambda comparison: comparison.holds)
    if claim.op in ("proportional", "offset"):
        return _up_to_a_constant(scope, claim)
    if claim.op not in ("=", "<", "<="):
        return Comparison(truth(scope, claim))
    if INFINITY in claim.args and operators_in(claim) & AVERAGES:
        raise Unsupported("no test can show that a mean is finite")
    left, right = _sides(scope, claim)
    if scope.parent is None and _is_off_the_support(claim, left, right):
        raise Undefined("a density is taken outside its support", free_symbols(claim))
    margins = (_margin(a, b) for a, b in pairs(left, right) if claim.op != "=")
    found = _relate(scope.point, claim.op, left, right)
    return found._replace(claim=claim, margin=min(margins, default=NO_MARGIN))


def _sides(scope: Scope, claim: Term) -> Iterator[Value]:
    """A limit of numbers may be infinite, and so may what it is said to be."""
    may_be_infinite = any(side.op == "limit" and not free_symbols(side) for side in claim.args)
    for side in claim.args:
        try:
            yield scope.end(side) if may_be_infinite or claim.op != "=" else scope.value(side)
        except Infinite as limit:
            if side.op != "limit" or free_symbols(side) or contains(side.args[2], *_MAY_SWING):
                raise
            yield limit.side * math.inf


def _margin(low: Scalar, high: Scalar) -> tuple[float, float]:
    if is_infinite(low) or is_infinite(high):
        return NO_MARGIN
    if may_vanish(gap := ball(high - low)):
        return 0.0, 0.0
    return round(to_float(gap / (abs(low) + abs(high))), 12), to_float(gap)


def _is_off_the_support(claim: Term, left: Value, right: Value) -> bool:
    """Any two densities agree where both are zero. That shows nothing, unless it is the claim."""
    has_density = ZERO not in claim.args and any(map(_has_density_as_factor, claim.args))
    return has_density and both_vanish(left, right)


def both_vanish(left: Value, right: Value) -> bool:
    return all(not is_infinite(x) and x == 0 for pair in pairs(left, right) for x in pair)


def _has_density_as_factor(term: Term) -> bool:
    factors = operands(term, dict.fromkeys(["mul", "div", "pow", "neg", "product", "at"]))
    return any(factor.op in ("density", "joint", "conditional") for factor in factors)


def _relate(point: Point, relation: str, left: Value, right: Value) -> Comparison:
    precise = point.rigorous and not point.plan.careful
    gap, unclear = 0.0, False
    for a, b in pairs(left, right):
        if is_infinite(a) or is_infinite(b) or not may_vanish(difference := a - b):
            if order(a, b) not in ORDERS[relation]:
                return Comparison(False, left, right)
        elif type(difference) is fmpq or difference.is_zero():
            if relation == "<":
                return Comparison(False, left, right)
        else:
            scale = abs(ball(a)).mid().max(abs(ball(b)).mid())
            if point.rigorous or may_vanish(a) or may_vanish(b):
                scale = scale.max(1)
            narrow = NARROW if precise else NARROW_IF_APPROXIMATE * scale
            unclear |= relation == "<" or not difference.rad() <= narrow
            gap = max(gap, abs(float(difference.mid() / scale)))
    if unclear:
        raise Imprecise
    return Comparison(True, left, right, gap)


def _up_to_a_constant(scope: Scope, claim: Term) -> Comparison:
    point, sides = scope.point, claim.args[:2]
    names = tuple(sorted(map(name_of, claim.args[2:])))
    here = pairs(*map(scope.value, sides))
    if not names and len(here) == 1:
        raise Unsupported("it is not said what the constant must not depend on")
    twin, there = _elsewhere(scope, names, sides)
    point.rigorous &= twin.rigorous
    point.doubt = point.doubt or twin.doubt
    if claim.op == "offset":
        constants = [[a - b for a, b in both] for both in (here, there)]
        checks = list(zip(*constants, strict=True))
    else:
        if any(may_vanish(a) != may_vanish(b) and is_nil(a * b) for a, b in here):
            raise Undefined("one side is zero", free_symbols(claim))
        ratios = [divide(a, b) for a, b in here + there if not (may_vanish(a) and may_vanish(b))]
        if len(ratios) < 2:
            raise Undefined("both sides are zero", free_symbols(claim))
        checks = [(UNIT, divide(ratio, ratios[0])) for ratio in ratios[1:]]
    found = [_relate(point, "=", a, b) for a, b in checks]
    worst = max(found, key=lambda comparison: (not comparison.holds, comparison.gap))
    return worst._replace(claim=claim, twin=twin)


def _elsewhere(
    scope: Scope, names: tuple[str, ...], sides: tuple[Term, ...]
) -> tuple[Point, list[tuple[Scalar, Scalar]]]:
    """A point that differs only in the named symbols, and the sides there."""
    point = scope.point
    twins = [point.twins[names]] if names in point.twins else _twins(point, names)
    for twin in twins:
        inner = twin.root
        for name, value in scope.bound.items():
            inner = inner.bind(name, value)
        with suppress(Undefined):
            there = pairs(*map(inner.value, sides))
            point.twins[names] = twin
            return twin, there
    raise Undefined("no second point was found to compare with", names)


def _twins(point: Point, names: tuple[str, ...]) -> Iterator[Point]:
    plan, survey = point.plan, point.survey
    if not set(names).isdisjoint(survey.sizes):
        raise Unsupported("the constant is said not to depend on a size")
    kept = {name: value for name, value in point.values.items() if name not in names}
    moved = [
        survey.symbols[name] for name in names if name in point.values and name in survey.symbols
    ]
    for draw in range(TWIN_DRAWS):
        redrawn = {
            **plan.redrawn,
            **{name: plan.redrawn.get(name, 0) + 100 + draw for name in names},
        }
        twin = Point(survey, replace(plan, given=kept, redrawn=redrawn), point.budget)
        twin.functions, twin.population = point.functions, point.population
        with suppress(Undefined):
            settle(twin)
            changes = (a - b for s in moved for a, b in pairs(point.value(s), twin.value(s)))
            if not moved or not all(map(may_vanish, changes)):
                yield twin


def settle(point: Point, goal: Goal | None = None) -> None:
    """Draw the sizes, and make the point satisfy the facts. Raises Rejected if it does not."""
    survey = point.survey
    for name in survey.sizes:
        point.value(survey.symbols[name])
    try:
        satisfy(point, survey.equations, goal)
        for fact in survey.checks:
            if not truth(point.root, fact):
                raise Rejected(free_symbols(fact))
        if survey.moments and not point.population.mixing:
            raise Rejected
    except Undefined as failure:
        raise Rejected(failure.culprits) from None
    except Unsupported as failure:
        raise Unmet(f"an assumption could not be met: {failure}") from failure
