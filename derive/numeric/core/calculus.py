"""Rules for sums, products, integrals, derivatives, limits and unknown functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import add, mul

import numpy as np
from flint import fmpq

from derive.numeric.core.arithmetic import is_inside, place_of
from derive.numeric.core.domains import Region, points_of, region_of
from derive.numeric.core.scope import Rule, Scope
from derive.numeric.numbers import kernels, quadrature
from derive.numeric.numbers.arrays import (
    as_matrix,
    each,
    entries,
    identity,
    magnitude,
    matmul,
    spread,
    stack,
)
from derive.numeric.numbers.failures import Budget, Divergent, Intractable, Undefined, Unsupported
from derive.numeric.numbers.formal import Formal, NotFormal, Ring
from derive.numeric.numbers.quadrature import Integrand
from derive.numeric.numbers.scalars import (
    HALF,
    NIL,
    UNIT,
    Value,
    exp,
    is_infinite,
    log,
    order,
    shortened,
    whole,
)
from derive.numeric.numbers.tape import differentiate
from derive.terms import Term, contains, free_symbols, name_of, operands, shape, subterms
from derive.terms.operators import BINDERS
from derive.terms.shapes import same_size

FEW_TERMS = 8
KINKS = ("indicator", "cases", "max", "min", "abs", "sign", "floor", "ceil")
_MEETINGS = dict.fromkeys(["=", "!=", "<", "<=", "in", "range", "set", "max", "min", "add"])
STAND_IN_WEIGHTS = (fmpq(3, 7), fmpq(5, 11), fmpq(9, 13))


def over(points: Sequence[Value], f: Integrand, budget: Budget) -> Iterator[Value]:
    """f at each point. The cost of the second tells early if there are too many."""
    for k, x in enumerate(points):
        before = budget.left
        budget.spend(1)
        yield f(x)
        if k == 1:
            budget.require((before - budget.left) * (len(points) - 2))


def _fold(combine: Callable[[Value, Value], Value], values: Iterable[Value], start: Value) -> Value:
    """A running sum or product whose fractions cannot grow without bound."""
    for count, value in enumerate(values):
        start = combine(start, value)
        if count > FEW_TERMS:
            start = each(shortened, start)
    return start


def total(scope: Scope, region: Region, f: Integrand, landmark: float = 0) -> Value:
    """The sum of f over a discrete region, or its integral over a continuous one. A series is
    followed beyond the `landmark`."""
    point = scope.point
    if region.is_finite:
        return _fold(add, over(points_of(scope, region), f, point.budget), NIL)
    if point.plan.by_stand_in:
        nodes = point.nodes(region, len(STAND_IN_WEIGHTS))
        return sum((f(x) * w for x, w in zip(nodes, STAND_IN_WEIGHTS, strict=True)), NIL)
    if region.kind == "definite" or (region.kind == "whole" and region.sizes):
        raise Intractable("an integral or sum over arrays could not be computed")
    if region.kind == "whole":
        return _series(scope, region, f, landmark)
    direction = order(region.high, region.low) if _has_numeric_ends(region) else 1
    if direction < 0:
        return -total(scope, replace(region, low=region.high, high=region.low), f)
    return _integral(scope, region, f) if direction else NIL


def _has_numeric_ends(region: Region) -> bool:
    """Between ends that are formulas of an outer variable, the order cannot be told."""
    return not (isinstance(region.low, Formal) or isinstance(region.high, Formal))


def _integral(scope: Scope, region: Region, f: Integrand) -> Value:
    point, low, high = scope.point, region.low, region.high
    ring = Ring(region.sizes, point.budget, (low, high))
    kernel = kernels.over_simplex if region.kind == "simplex" else kernels.over_box
    try:
        return kernels.integrate(ring, f(ring.variable), kernel)
    except NotFormal as obstacle:
        if obstacle.ring is not ring:
            raise
        kink = obstacle.kink
    if region.sizes:
        raise Intractable("an integral over a vector could not be computed")
    if kink is not None:
        parts = replace(region, high=kink), replace(region, low=kink)
        return reduce(add, (_integral(scope, part, f) for part in parts))
    if point.plan.careful and (found := quadrature.verified_integral(f, low, high)) is not None:
        return found
    if not _has_numeric_ends(region):
        order(low, high)
    point.rigorous = False
    return quadrature.integral(f, low, high, point.budget)


def _series(scope: Scope, region: Region, f: Integrand, landmark: float) -> Value:
    if is_infinite(region.low) and is_infinite(region.high):
        halves = replace(region, high=-UNIT), replace(region, low=NIL)
        return reduce(add, (_series(scope, half, f, landmark) for half in halves))
    start, step = (region.high, -1) if is_infinite(region.low) else (region.low, 1)
    ring = Ring((), scope.point.budget)
    try:
        return kernels.integrate(ring, f(ring.variable * fmpq(step) + start), kernels.over_counts)
    except NotFormal as obstacle:
        if obstacle.ring is not ring:
            raise
    except Divergent:
        raise
    except Undefined:
        pass  # A formal takes the logarithm of a base, which may be negative.
    scope.point.rigorous = False
    least = landmark + 2 if landmark > FEW_TERMS else 0
    return quadrature.series(lambda k: f(start + step * k), int(min(least, quadrature.MAX_TERMS)))


def _body(scope: Scope, term: Term) -> Integrand:
    variable, _, body = term.args
    name = name_of(variable)
    return lambda x: scope.bind(name, x).value(body)


def _bodies(scope: Scope, term: Term, region: Region) -> Iterator[Value]:
    """The body at each point of a finite region."""
    variable, _, body = term.args
    if region.kind == "listed" or region.sizes:
        return over(points_of(scope, region), _body(scope, term), scope.point.budget)
    name, low, high = name_of(variable), whole(region.low), whole(region.high)
    scope.point.budget.require(high - low)
    return over(
        range(low, high + 1), lambda k: scope.count(name, k).value(body), scope.point.budget
    )


def _sum(scope: Scope, term: Term) -> Value:
    region = region_of(scope, *term.args)
    if region.is_finite:
        result = _fold(add, _bodies(scope, term, region), NIL)
    elif region.kind == "whole":
        result = total(scope, region, _body(scope, term), _last_landmark(scope, term))
    else:
        result = reduce(add, _bodies(scope, term, _some_of(scope, region)))
    return result if isinstance(result, np.ndarray) else spread(result, scope.sizes(shape(term)))


def _last_landmark(scope: Scope, series: Term) -> float:
    """The largest number with which the index is compared, or by which it is shifted. Up to
    there, early terms say nothing about later ones."""
    body, largest = series.args[2], 0.0
    index = name_of(series.args[0])
    bound = {name_of(part.args[0]) for part in subterms(series) if part.op in BINDERS}
    meetings = (p for p in subterms(body) if p.op in _MEETINGS and index in free_symbols(p))
    for part in (part for meeting in meetings for part in operands(meeting, _MEETINGS)):
        if bound.isdisjoint(free_symbols(part)) and not contains(part, "infinity", "support"):
            with suppress(Undefined, Unsupported, NotFormal):
                largest = max(largest, magnitude(scope.value(part)))
    return largest


def _some_of(scope: Scope, region: Region) -> Region:
    """An invented finite set, for a sum or product over a set that is not described."""
    scope.point.doubt = "it is not said what a sum or product runs over"
    return Region("listed", region.sizes, listed=tuple(scope.point.nodes(region, 3)))


def _product(scope: Scope, term: Term) -> Value:
    region = region_of(scope, *term.args)
    if region.kind == "whole" and not region.is_finite and not shape(term):
        body = _body(scope, term)
        return exp(total(scope, region, lambda k: log(body(k))))
    factors = _bodies(scope, term, region if region.is_finite else _some_of(scope, region))
    if len(shape(term)) < 2:
        return spread(_fold(mul, factors, UNIT), scope.sizes(shape(term)))
    return _fold(matmul, map(as_matrix, factors), identity(scope.sizes(shape(term))[0]))


def _definite_integral(scope: Scope, term: Term) -> Value:
    sizes, domain = scope.sizes(shape(term)), term.args[1]
    if domain.op == "interval" and domain.args[0] == domain.args[1]:
        return spread(NIL, sizes)
    region, body = region_of(scope, *term.args), _body(scope, term)
    if region.kind != "unknown" or region.sizes:
        return spread(total(scope, region, body), sizes)
    for low, high in ((-math.inf, math.inf), (NIL, math.inf), (NIL, UNIT)):
        try:
            return spread(total(scope, replace(region, low=low, high=high), body), sizes)
        except Undefined as failure:
            scope.point.doubt, reason = "it is not said what an integral runs over", failure
    raise reason


def _array(scope: Scope, term: Term) -> Value:
    scope.sizes(shape(term))
    return stack(list(_bodies(scope, term, region_of(scope, *term.args))))


def _limit(scope: Scope, term: Term) -> Value:
    scope.point.rigorous = False
    body, target = _body(scope, term), scope.end(term.args[1])
    if shape(term.args[1]):
        raise Unsupported("a limit at a vector is not evaluated")
    if target == math.inf and _counts_terms(name_of(term.args[0]), term.args[2]):
        return quadrature.limit_of_sequence(lambda n: body(fmpq(n)))
    return quadrature.limit(body, target)


def _counts_terms(name: str, body: Term) -> bool:
    """Does the variable say how many terms a sum has, and choose no case?"""
    ranges = (part for part in subterms(body) if part.op == "range")
    return any(name in free_symbols(part) for part in ranges) and not contains(body, *KINKS)


def _at(scope: Scope, term: Term) -> Value:
    target = scope.end(term.args[1])
    if is_infinite(target):
        return _limit(scope, term)
    sizes = scope.sizes(shape(term.args[0]))
    return _body(scope, term)(spread(target, sizes))


def _derivative(scope: Scope, term: Term) -> Value:
    body, variable = term.args
    name = name_of(variable)
    if not name or variable.op == "apply":
        raise Unsupported("it differentiates in something that is not a variable")
    symbol = free_symbols(variable)[name]
    whole_value, place = scope.value(symbol), place_of(scope, variable)
    if not is_inside(place, whole_value):
        raise Undefined("an index is out of range", free_symbols(variable))
    symmetric = scope.point.survey.facts.has(name, "symmetric") and len(symbol.shape) > 1
    if symmetric and not same_size(*symbol.shape[-2:]):
        raise Unsupported(f"${name}$ must be square, and its shape is not")

    def moved(x: Value) -> Value:
        if place:
            x, member = whole_value.copy(), x
            x[place] = member
        if symmetric:
            x = (x + x.swapaxes(-1, -2)) * HALF
        return spread(scope.bind(name, x).value(body), scope.sizes(shape(body)))

    return differentiate(moved, whole_value[place] if place else whole_value, scope.point.budget)[1]


def _apply(scope: Scope, term: Term) -> Value:
    function, *arguments = term.args
    if not name_of(function):
        raise Unsupported("it applies something that is not a function")
    symbol = free_symbols(function)[name_of(function)]
    inputs = [x for argument in arguments for x in entries(scope.value(argument))]
    scope.point.budget.spend(4 * len(inputs))
    return scope.point.function(symbol, place_of(scope, function), inputs)


RULES: dict[str, Rule] = {
    "sum": _sum,
    "product": _product,
    "integral": _definite_integral,
    "array": _array,
    "limit": _limit,
    "at": _at,
    "derivative": _derivative,
    "apply": _apply,
}
