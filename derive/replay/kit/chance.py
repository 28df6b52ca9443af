"""Expectations. A law is a function that averages its variable out of an expression."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from sympy import Add, ImmutableMatrix, Mul, Symbol, exp, expand, oo, pi, sqrt

from derive.replay.kit.operations import entries, exact, integral, span
from derive.replay.kit.running import Skipped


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


def unknown_law(*variables: Any, independent: Any = ()) -> Callable[[Any], Any]:
    """Each moment is a symbol. That of independent variables is the product of theirs."""

    def moment(part: Any) -> Any:
        for group in independent:
            split = [part.as_independent(*entries(one), as_Add=False)[1] for one in group]
            apart = [factor for factor in split if factor != 1]
            is_own = all(sum(f.has(*entries(one)) for one in group) == 1 for f in apart)
            if len(apart) > 1 and is_own and Mul(*apart) == part:
                return Mul(*map(moment, apart))
        return Symbol(f"E[{part}]", real=True)

    return lambda body: linearly(body, entries(variables), moment)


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


def two_valued(density: Callable[..., Any], **variables: Any) -> Callable[[Any], Any]:
    """The law that such a table gives to its variables."""

    def average(body: Any) -> Any:
        cells = itertools.product(span(1, 2), repeat=len(variables))
        worlds = (dict(zip(variables, cell, strict=True)) for cell in cells)
        return Add(*(density(**w) * body.subs({variables[k]: w[k] for k in w}) for w in worlds))

    return average
