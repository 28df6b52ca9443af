"""What a bound variable runs over, also where the author does not say."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import Literal

from flint import fmpq

from derive.numeric.core.scope import Scope
from derive.numeric.needs.assumptions import is_whole_support, label_of
from derive.numeric.numbers.arrays import Sizes, assemble, sizes_of
from derive.numeric.numbers.failures import Intractable, Undefined, Unsupported
from derive.numeric.numbers.scalars import Scalar, Value, is_infinite, order, whole
from derive.terms import Sym, Term, free_symbols, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS


@dataclass(frozen=True)
class Region:
    """The values of a variable with these sizes. The ends hold entry by entry."""

    kind: Literal["listed", "whole", "real", "simplex", "definite", "unknown"]
    sizes: Sizes = ()
    low: Scalar = -math.inf
    high: Scalar = math.inf
    listed: tuple[Value, ...] = ()

    @property
    def is_finite(self) -> bool:
        bounded = not (is_infinite(self.low) or is_infinite(self.high))
        return self.kind == "listed" or (self.kind == "whole" and bounded)


def region_of(scope: Scope, variable: Term, domain: Term, body: Term) -> Region:
    sizes = scope.sizes(shape(variable))
    label = _label(variable, body) if domain.op != "set" else ""
    if label and label not in scope.point.survey.facts.laws and is_whole_support(domain):
        stated = Region("real") if domain.op == "support" else stated_region(scope, domain, ())
        support = scope.point.population.support(label)
        inside = [x for x in support if order(stated.low, x) <= 0 <= order(stated.high, x)]
        return _listed(scope, inside, sizes)
    if domain.op == "support":
        return _unstated(scope, variable, body, sizes)
    return stated_region(scope, domain, sizes)


def stated_region(scope: Scope, domain: Term, sizes: Sizes) -> Region:
    if domain.op == "set":
        values = [scope.value(arg) for arg in domain.args]
        return _listed(scope, values, () if any(map(sizes_of, values)) else sizes)
    if domain.op not in ("range", "interval"):
        raise Unsupported("it runs over a set that is not described")
    low, high = map(scope.end, domain.args)
    if sizes_of(low) or sizes_of(high):
        raise Intractable("it runs over a box with different sides")
    ends, is_range = free_symbols(domain), domain.op == "range"
    if not (is_infinite(low) or is_infinite(high)):
        length = whole(high) - whole(low) + 1 if is_range else high - low
        if ends and ends.keys().isdisjoint(scope.bound):
            if is_range and length < 0:
                raise Undefined("a range runs backwards", ends)
            # Drawing again must not rescue a body without a value by leaving nothing to add up.
            if length == 0 and ends.keys() <= scope.point.plan.redrawn.keys():
                raise Undefined("a sum or an integral runs over nothing", ends)
    return Region("whole" if is_range else "real", sizes, low, high)


def law_region(scope: Scope, law: Term) -> Region:
    """The support of a named distribution."""
    row = DISTRIBUTIONS[law.op]
    region = stated_region(scope, row.support(*law.args), scope.sizes(row.shape(*law.args)))
    x = Sym("", row.shape(*law.args))
    for condition in row.conditions(x, *law.args) if region.sizes else ():
        if x.name not in free_symbols(condition):
            continue
        if not row.discrete:
            return replace(region, kind="simplex" if condition.op == "=" else "definite")
        counts = _compositions(whole(scope.value(condition.args[1])), region.sizes[0])
        scope.point.budget.require(
            math.comb(whole(region.high) + region.sizes[0] - 1, whole(region.high))
        )
        return Region("listed", listed=tuple(assemble(map(fmpq, c), region.sizes) for c in counts))
    return region


def _compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    for bars in combinations(range(total + parts - 1), parts - 1):
        yield tuple(b - a - 1 for a, b in pairwise((-1, *bars, total + parts - 1)))


def _listed(scope: Scope, values: list[Value], sizes: Sizes) -> Region:
    scope.point.budget.require(len(values) ** math.prod(sizes))
    choices = product(values, repeat=math.prod(sizes))
    return Region("listed", sizes, listed=tuple(assemble(choice, sizes) for choice in choices))


def _unstated(scope: Scope, variable: Term, body: Term, sizes: Sizes) -> Region:
    """The axis that the variable indexes, the support of its law, or what the facts allow."""
    name, facts = name_of(variable), scope.point.survey.facts
    for use in _uses(variable, body):
        if use.op == "index" and variable in use.args[1:]:
            axis = shape(use.args[0])[use.args.index(variable) - 1]
            return Region("whole", sizes, fmpq(1), scope.value(axis))
        if use.op == "density" and use.args[1] == variable:
            return _for_each(law_region(scope, use.args[0]), sizes)
    if law := facts.laws.get(_label(variable, body) or name):
        return _for_each(law_region(scope, law.distribution), sizes)
    domain = scope.point.survey.domain(name)
    if domain.values is not None:
        return _listed(scope, [scope.value(value) for value in domain.values], sizes)
    if "symmetric" in domain.traits:
        return Region("definite", sizes)
    within = scope.point.interval(name)
    low, high = within.low, within.high
    if "integer" in domain.traits:
        low, high = (end if is_infinite(end) else fmpq(int(end)) for end in within.whole_ends())
        return Region("whole", sizes, low, high)
    return Region("real" if domain.lower or domain.upper else "unknown", sizes, low, high)


def _for_each(region: Region, sizes: Sizes) -> Region:
    """A family of variables, each with this support."""
    if region.sizes != sizes and region.kind not in ("whole", "real"):
        return region if region.kind == "listed" else Region("definite", sizes)
    return replace(region, sizes=sizes)


@lru_cache(maxsize=1024)
def _uses(variable: Term, body: Term) -> tuple[Term, ...]:
    """The subterms that may tell what the variable can be."""
    found = (part for part in subterms(body) if part.op in ("index", "density", "outcome"))
    return tuple(part for part in found if name_of(variable) in free_symbols(part))


def _label(variable: Term, body: Term) -> str:
    """The random variable of which this one is an outcome."""
    outcomes = (use for use in _uses(variable, body) if use.op == "outcome")
    labels = (label_of(use) for use in outcomes if name_of(use.args[1]) == name_of(variable))
    return next(labels, "")


def points_of(scope: Scope, region: Region) -> Sequence[Value]:
    """All the values in a finite region."""
    if region.kind == "listed":
        return region.listed
    low, high = whole(region.low), whole(region.high)
    scope.point.budget.require(high - low)
    values = [fmpq(k) for k in range(low, high + 1)]
    return _listed(scope, values, region.sizes).listed if region.sizes else values


def members(scope: Scope, variable: Term, domain: Term, body: Term) -> Sequence[Value]:
    """All the values of a bound variable or, if they are infinitely many, a few of them."""
    region = region_of(scope, variable, domain, body)
    if region.is_finite:
        return points_of(scope, region)
    scope.point.rigorous = False
    return scope.point.nodes(region, 4)
