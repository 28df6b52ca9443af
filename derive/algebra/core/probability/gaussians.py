"""Averages of a polynomial times the exponential of a line, under a normal distribution."""

from __future__ import annotations

from collections.abc import Callable

from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import derivatives, sums
from derive.algebra.core.probability import expectations
from derive.algebra.core.scalars import functions, powers
from derive.algebra.form.letters import as_element, table
from derive.algebra.form.poly import (
    HALF,
    NIL,
    UNIT,
    Atom,
    Monomial,
    Place,
    Poly,
    add,
    collect,
    index_up_to,
    split,
)
from derive.algebra.form.rewriting import substitute
from derive.algebra.form.workspace import workspace

HIGHEST_MOMENT = 10


def moment(
    places: list[Place], mean: Callable[[Place], Poly], covariance: Callable[[Place, Place], Poly]
) -> Poly:
    """The mean of a product of entries, by Stein's lemma."""
    known: dict[tuple[Place, ...], Poly] = {(): UNIT}

    def of(left: tuple[Place, ...]) -> Poly:
        if left not in known:
            workspace().spend()
            first, rest = left[0], left[1:]
            pairs = (
                covariance(first, other) * of(rest[:at] + rest[at + 1 :])
                for at, other in enumerate(rest)
            )
            known[left] = mean(first) * of(rest) + add(pairs)
        return known[left]

    return of(tuple(places))


def places_of(variable: Atom, factors: Monomial) -> list[Place] | None:
    """The indices of each factor, if the product is one of the variable's entries."""
    places: list[Place] = []
    for base, times in factors:
        found = as_element(base)
        if found is None or found[0] is not variable or times not in range(HIGHEST_MOMENT + 1):
            return None
        if any(variable.name in index.free for index in found[1]):
            return None
        places += [found[1]] * int(times)
    return places


def integral(x: Atom, factors: Monomial) -> Poly | None:
    """Over all vectors x, where the exponent is a quadratic."""
    exponentials, others = split(factors, lambda base: base.op == "exp")
    if len(x.shape) != 1 or not exponentials:
        return None
    (size,) = x.shape
    exponent = powers.exponent_of(exponentials)
    i, j = index_up_to(size), index_up_to(size)
    gradient = derivatives.derivative(exponent, x, [i.poly])
    curvature = -derivatives.derivative(gradient, x, [j.poly])
    if x.name in curvature.free or not curvature:
        return None
    precision = table((i, j), curvature)
    pull = table((i,), substitute(gradient, {x.name: table((j,), NIL).poly}))
    inverse = matrices.power(matrices.base_entries(precision), size, -1)

    def mean(place: Place) -> Poly:
        return sums.over(
            "range", UNIT, size, lambda k: inverse(place[0], k) * words.element(pull, [k])
        )

    peak = sums.over("range", UNIT, size, lambda k: mean((k,)) * words.element(pull, [k]))
    volume = powers.power(functions.pi() * 2, size * HALF)
    mass = volume * powers.magnitude(matrices.det(precision), -HALF) * powers.exp(peak * HALF)
    bound, entries = expectations.spread(others, {x.name})
    parts = []
    for inner, weight in collect(entries, lambda base: x.name in base.free).items():
        if (places := places_of(x, inner)) is None:
            return None
        parts.append(weight * moment(places, mean, lambda a, b: inverse(a[0], b[0])))
    return mass * sums.total(bound, add(parts))
