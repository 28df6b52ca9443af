"""Rules for maxima and minima: by inspection on finite sets, otherwise by Newton's method from
the best of some starting points. The latter is never rigorous."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from flint import arb

from derive.numeric.core.calculus import over
from derive.numeric.core.domains import Region, points_of, region_of
from derive.numeric.core.scope import Rule, Scope
from derive.numeric.numbers.arrays import assemble, each, entries, floats, magnitude, sizes_of
from derive.numeric.numbers.failures import Budget, Intractable, Unbounded, Undefined
from derive.numeric.numbers.quadrature import ERROR
from derive.numeric.numbers.scalars import (
    HALF,
    Scalar,
    Value,
    ball,
    divide,
    is_infinite,
    order,
    plain,
    to_float,
)
from derive.numeric.numbers.tape import differentiate
from derive.terms import Term, free_symbols, name_of, shape

STARTS = 16
MAX_STEPS = 40
FAR = 1e6
FAR_REACHES = [side * 10**k for k in (1, 2, 4) for side in (1, -1)]  # where a peak is looked beyond
NOT_FOUND = "an optimum could not be found"
Objective = Callable[[Value], Scalar]


def _optimum(scope: Scope, term: Term) -> Value:
    variable, domain, body = term.args
    point, name = scope.point, name_of(variable)
    side = 1 if "max" in term.op else -1
    if shape(body):
        raise Intractable("an array is optimised")

    def height(x: Value) -> Scalar:
        return scope.bind(name, x).value(body) * side

    region = region_of(scope, variable, domain, body)
    if region.is_finite:
        best = _best(height, list(points_of(scope, region)), point.budget, "arg" in term.op)
    elif point.plan.by_stand_in:
        nodes = point.nodes(region, STARTS)
        best = _best(height, nodes, point.budget, "arg" in term.op)
        if "arg" in term.op and region.kind != "whole":
            return _mean_by_rank(height, nodes)
    else:
        constrained = any(name in free_symbols(fact) for fact in point.survey.facts.conditions)
        if region.kind not in ("real", "unknown") or constrained:
            raise Intractable(NOT_FOUND)
        point.rigorous = False
        best = _search(height, region, point.nodes(region, STARTS), point.budget)
    return best if "arg" in term.op else height(best) * side


def _best(height: Objective, options: list[Value], budget: Budget, unique: bool) -> Value:
    if not options:
        raise Undefined("an optimum is taken over an empty set")
    heights = [plain(y) for y in over(options, height, budget)]
    top = 0
    for k in range(1, len(heights)):
        if order(heights[k], heights[top]) > 0:
            top = k
    if unique and sum(order(y, heights[top]) == 0 for y in heights) > 1:
        raise Undefined("an optimum is attained more than once")
    return options[top]


def _mean_by_rank(height: Objective, options: list[Value]) -> Value:
    """A stand-in for the place of an optimum. Objectives share it only if they rank alike."""
    heights = [plain(height(x)) for x in options]
    weights = [HALF ** sum(order(other, y) > 0 for other in heights) for y in heights]
    return divide(sum(x * weight for x, weight in zip(options, weights, strict=True)), sum(weights))


def _search(height: Objective, region: Region, starts: list[Value], budget: Budget) -> Value:
    def level(x: Value) -> float:
        inside = all(order(region.low, t) <= 0 <= order(region.high, t) for t in entries(x))
        with suppress(Undefined):
            return to_float(height(x)) if inside else -np.inf
        return -np.inf

    ends = [end for end in (region.low, region.high) if not (region.sizes or is_infinite(end))]
    found = [end for end in ends if level(end) > -np.inf]
    ranked = sorted(starts, key=level, reverse=True)
    for start in ranked[: 1 if region.sizes else 3]:
        if level(start) == -np.inf:
            break
        x, converged = _climb(height, level, start, budget)
        if converged:
            found.append(each(lambda t: t * arb(1, ERROR) + arb(0, ERROR), x))
        elif not any(abs(to_float(x - end)) < 1e-3 for end in found):
            raise Unbounded if magnitude(x) > FAR else Intractable(NOT_FOUND)
    if not found:
        raise Undefined("the objective has no value")
    best = max(found, key=level)
    further = [start * reach for start in starts[:2] for reach in FAR_REACHES]
    far = max(further + [4 * start for start in starts if not region.sizes], key=level)
    if level(far) > level(best) + 1e-6 * (1 + abs(level(best))):
        return _search(height, region, [far], budget)
    if type(height(best)) is not type(plain(height(best))):
        raise Intractable("an optimum is differentiated")
    return best


def _climb(
    height: Objective, level: Callable[[Value], float], x: Value, budget: Budget
) -> tuple[Value, bool]:
    """Newton steps on a Hessian made negative definite, halved until they gain."""
    for _ in range(MAX_STEPS):
        gradient, hessian = differentiate(lambda t: differentiate(height, t, budget)[1], x, budget)
        slope = floats(gradient).reshape(-1)
        curvature = -floats(hessian).reshape(len(slope), -1)
        if not (np.isfinite(slope).all() and np.isfinite(curvature).all()) or magnitude(x) > FAR:
            break
        values, vectors = np.linalg.eigh(curvature)
        step = vectors @ (vectors.T @ slope / np.where(abs(values) > 1e-200, abs(values), 1))
        if abs(step).max() < ERROR / 100:
            return x, bool(values.min() > 1e-9 * abs(values).max())
        before = level(x)
        for _ in range(30):
            moved = each(lambda t: ball(t).mid(), x + assemble(map(arb, step), sizes_of(x)))
            if level(moved) >= before - 1e-13 * abs(before):
                break
            step = step / 2
        else:
            break
        x = moved
    return x, False


RULES: dict[str, Rule] = dict.fromkeys(["maximum", "minimum", "argmax", "argmin"], _optimum)
