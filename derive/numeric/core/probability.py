"""Rules for expectations, densities and abstract joint distributions.

An expectation averages over one independent source of randomness at a time, parents first. The
body is evaluated as a formal in that source, so a polynomial needs only moments. Failing that,
it is summed or integrated against the density.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial, reduce
from operator import add

from flint import fmpq

from derive.numeric.core.arithmetic import place_of
from derive.numeric.core.calculus import STAND_IN_WEIGHTS, over, total
from derive.numeric.core.domains import law_region
from derive.numeric.core.population import Cell, Evidence, Group, cells_of
from derive.numeric.core.propositions import truth
from derive.numeric.core.scope import Rule, Scope, definition
from derive.numeric.needs.assumptions import label_of
from derive.numeric.needs.means import by_parts, members_used
from derive.numeric.numbers.arrays import (
    as_matrix,
    assemble,
    each,
    entries,
    places,
    sizes_of,
    spread,
)
from derive.numeric.numbers.failures import Intractable, NoValue, Undefined, Unsupported
from derive.numeric.numbers.formal import NotFormal, Ring, powers_of
from derive.numeric.numbers.scalars import (
    NIL,
    UNIT,
    Scalar,
    Value,
    divide,
    may_vanish,
    order,
    whole,
)
from derive.terms import (
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import MATRIX_TRAITS, TRUE_LAW
from derive.terms.shapes import same_shape

Body = Callable[[Scope], Value]
Source = Callable[[Body, Scope], Value]  # averages a body over some of the variables
Place = tuple[int, ...]


def _density(scope: Scope, term: Term) -> Value:
    """Off the support it is zero for a bound variable. For a free one, a better point is sought."""
    law, x = term.args
    if truth(scope, _on_support(law, x)):
        return scope.value(definition(term))
    if free_symbols(x) and scope.bound.keys().isdisjoint(free_symbols(x)):
        raise Undefined("a density is taken outside its support")
    return NIL


@lru_cache(maxsize=1024)
def _on_support(law: Term, x: Term) -> Term:
    support = _support(law)
    if support.op != "interval":
        return call("in", x, support)
    return call("and", call("<=", support.args[0], x), call("<=", x, support.args[1]))


@lru_cache(maxsize=1024)
def _formulas(law: Term) -> tuple[Term, Term | None, Term | None, Term | None]:
    """The density at the nameless symbol, the mean, the variance and the limit on moments."""
    row = DISTRIBUTIONS[law.op]
    mean, variance, limit = (
        f and f(*law.args) for f in (row.mean, row.variance, row.moments_below)
    )
    return call("density", law, Sym("", row.shape(*law.args))), mean, variance, limit


@lru_cache(maxsize=1024)
def _support(law: Term) -> Term:
    return DISTRIBUTIONS[law.op].support(*law.args)


def _density_at(scope: Scope, law: Term, x: Value, inside: bool = True) -> Scalar:
    density = _formulas(law)[0]
    return scope.bind("", x).value(definition(density) if inside else density)


def _average(
    ring: Ring, f: Callable[[Value], Value], moments: Callable[..., list[Scalar]]
) -> Value:
    """The mean of f at the ring's variable, or None if f is no formal."""
    try:
        value = f(ring.variable)
        needed = list(dict.fromkeys(m for x in entries(value) for m in ring.terms(x) if m))
        known = {0: UNIT, **dict(zip(needed, moments(needed) if needed else (), strict=True))}
    except NotFormal as obstacle:
        if obstacle.ring is not ring:
            raise
        return None
    return each(lambda x: reduce(add, (w * known[m] for m, w in ring.terms(x).items())), value)


def _under_law(scope: Scope, law: Term, f: Callable[[Value], Value]) -> Value:
    row, point = DISTRIBUTIONS[law.op], scope.point
    sizes = scope.sizes(row.shape(*law.args))
    support = _support(law)
    ends = None if row.discrete else (scope.end(support.args[0]), scope.end(support.args[1]))
    ring = Ring(sizes, point.budget, ends)

    def integrated(g: Callable[[Value], Value]) -> Value:
        region = law_region(scope, law)
        if not point.plan.by_stand_in or region.is_finite:
            return total(scope, region, lambda x: g(x) * _density_at(scope, law, x))
        return divide(total(scope, region, g), sum(STAND_IN_WEIGHTS, NIL))

    def moments(monomials: list[int]) -> list[Scalar]:
        known = {m: x for m in monomials if (x := _tabled_moment(scope, law, ring, m)) is not None}
        if rest := [m for m in monomials if m not in known]:
            found = integrated(
                lambda x: assemble((ring.monomial_at(m, entries(x)) for m in rest), (len(rest),))
            )
            known.update(zip(rest, entries(spread(found, (len(rest),))), strict=True))
        return [known[m] for m in monomials]

    mean = None if point.plan.by_stand_in else _average(ring, f, moments)
    return integrated(f) if mean is None else mean


def _tabled_moment(scope: Scope, law: Term, ring: Ring, monomial: int) -> Scalar:
    _, mean, variance, limit = _formulas(law)
    degree = ring.degree(monomial)
    if limit and degree < math.inf and order(fmpq(int(degree)), scope.value(limit)) >= 0:
        raise NoValue("a moment does not exist", free_symbols(limit))
    if mean is None or degree > (1 if variance is None else 2):
        return None
    means = entries(spread(scope.value(mean), (ring.count,)))
    i, *others = (atom for atom, power in powers_of(monomial) for _ in range(power))
    if variance is None or not others:
        return means[i]
    return as_matrix(scope.value(variance))[i, others[0]] + means[i] * means[others[0]]


def _with_member(scope: Scope, name: str, place: Place, value: Value) -> Scope:
    if place:
        family = scope.bound[name].copy()
        family[place], value = value, family
    return scope.bind(name, value)


def member_scope(scope: Scope, name: str, place: Place) -> Scope:
    """Where the law of a family speaks of this member."""
    indices = scope.point.survey.facts.laws[name].variable.args[1:]
    if not all(isinstance(index, Sym) for index in indices):
        raise Unsupported(f"only some members of ${name}$ have a distribution")
    for index, i in zip(indices, place, strict=False):
        scope = scope.count(name_of(index), i + 1)
    return scope


def member_places(scope: Scope, symbol: Sym) -> Iterator[Place]:
    law = scope.point.survey.facts.laws[symbol.name].distribution
    own = DISTRIBUTIONS[law.op].shape(*law.args)
    axes = len(symbol.shape) - len(own)
    definition(_formulas(law)[0])
    if axes < 0 or not same_shape(symbol.shape[axes:], own):
        raise Unsupported(f"${symbol.name}$ does not have the shape of its distribution")
    return places(scope.sizes(symbol.shape[:axes]))


def _draw_member(name: str, place: Place, body: Body, scope: Scope) -> Value:
    law = scope.point.survey.facts.laws[name].distribution
    return _under_law(
        member_scope(scope, name, place), law, lambda x: body(_with_member(scope, name, place, x))
    )


def _draw_group(
    group: Group, cells: list[Cell], evidence: Evidence, body: Body, scope: Scope
) -> Value:
    population = scope.point.population
    given = {cell: population.raw(cell, value) for cell, value in evidence.items()}
    weights = population.weights(TRUE_LAW, group, evidence)
    weights = [divide(weight, sum(weights, NIL)) for weight in weights]

    def at(raw: Iterable[Scalar]) -> Value:
        known = {**given, **dict(zip(cells, raw, strict=True))}
        inner = scope
        scope.point.budget.spend(len(cells))
        for cell in cells:
            inner = _with_member(inner, *cell, population.shown(cell, known.__getitem__))
        return body(inner)

    def moments(monomials: list[int]) -> list[Scalar]:
        if ring.atoms:
            raise NotFormal(ring)
        if max(map(ring.degree, monomials)) > 2:
            population.note_higher_moments()
        scope.point.budget.spend(5 * len(monomials))
        factors = ([(cells[j], k) for j, k in powers_of(monomial)] for monomial in monomials)
        return [population.moment(weights, powers) for powers in factors]

    ring = Ring((len(cells),), scope.point.budget)
    if (mean := _average(ring, at, moments)) is not None:
        return mean
    population.note_higher_moments()
    outcomes = population.outcomes(weights, cells)
    return reduce(add, over(outcomes, lambda pair: at(pair[1]) * pair[0], scope.point.budget))


def ancestry(scope: Scope, symbols: Iterable[Sym]) -> dict[str, Sym]:
    """The random ones among the symbols and their ancestors, parents first."""
    survey = scope.point.survey
    found: dict[str, Sym] = {}
    seen = set(survey.sizes)  # A size stays as it is.

    def visit(symbol: Sym) -> None:
        if symbol.name not in seen and survey.facts.has(symbol.name, "random"):
            seen.add(symbol.name)
            if law := survey.facts.laws.get(symbol.name):
                for parent in free_symbols(law.distribution).values():
                    visit(parent)
            found[symbol.name] = symbol

    for symbol in symbols:
        visit(symbol)
    return found


def _needed(scope: Scope, term: Term, variables: dict[str, Sym]) -> Callable[[Cell], bool]:
    """Whether a term depends on an entry of a variable, or on a member of its family."""
    facts = scope.point.survey.facts
    laws = (facts.laws[name].distribution for name in variables if name in facts.laws)
    parents = {name for law in laws for name in free_symbols(law)}
    used = {
        name: [place_of(scope, member) for member in members]
        for name, members in members_used(term).items()
        if name in variables and name not in parents
        if not any(facts.has(x, "random") for m in members for x in free_symbols(m) if x != name)
    }

    def is_needed(cell: Cell) -> bool:
        places = used.get(cell.name, [()])
        return any(cell.place[: len(at)] == at[: len(cell.place)] for at in places)

    return is_needed


def _condition(scope: Scope, term: Term, evidence: Evidence) -> tuple[Source, Body]:
    """The average over all that the term depends on and the evidence leaves open, and the
    likelihood of the evidence that has a named law."""
    point, laws = scope.point, scope.point.survey.facts.laws
    variables = ancestry(scope, free_symbols(term).values())
    is_needed = _needed(scope, term, variables)
    unnamed = (symbol for symbol in variables.values() if symbol.name not in laws)
    loose = [cell for symbol in unnamed for cell in cells_of(scope, symbol) if is_needed(cell)]
    if not variables.keys().isdisjoint(point.survey.with_moments):
        variables = {**point.survey.with_moments, **variables}
        mixing = point.population.mixing
        loose += [other for cell in loose if cell in mixing for other in mixing[cell][1]]
    _note_unmet_facts(scope, variables)
    abstract = {cell: value for cell, value in evidence.items() if cell.name not in laws}
    groups = point.population.grouped(cell for cell in dict.fromkeys(loose) if cell not in evidence)
    sources: list[Source] = [partial(_draw_group, *group, abstract) for group in groups.items()]
    observed: list[tuple[str, Place]] = []
    for symbol in (symbol for symbol in variables.values() if symbol.name in laws):
        for place in member_places(scope, symbol):
            rests = places(scope.sizes(symbol.shape[len(place) :]))
            given = {Cell(symbol.name, place + rest) in evidence for rest in rests}
            if len(given) > 1:
                raise Intractable(f"it conditions on a part of ${symbol.name}$")
            if True in given:
                observed.append((symbol.name, place))
            elif is_needed(Cell(symbol.name, place)):
                sources.append(partial(_draw_member, symbol.name, place))
    point.budget.spend(6 * len(variables))
    point.budget.require(len(sources) ** 3)

    def average(body: Body, inner: Scope) -> Value:
        for symbol in variables.values():
            known = (evidence.get(cell, NIL) for cell in cells_of(scope, symbol))
            inner = inner.bind(symbol.name, assemble(known, scope.sizes(symbol.shape)))
        for source in reversed(sources):
            body = partial(source, body)
        return body(inner)

    def likelihood(inner: Scope) -> Scalar:
        result = UNIT
        for name, place in observed:
            x = inner.bound[name][place] if place else inner.bound[name]
            law = laws[name].distribution
            result = result * _density_at(member_scope(inner, name, place), law, x, inside=False)
        return result

    return average, likelihood


def _note_unmet_facts(scope: Scope, variables: dict[str, Sym]) -> None:
    survey = scope.point.survey
    for name in variables:
        structured = name not in survey.facts.laws and survey.domain(name).traits & MATRIX_TRAITS
        if name in survey.entangled or structured:
            scope.point.doubt = f"no distribution of ${name}$ was found that meets the assumptions"
    if moved := sorted(survey.moment_parameters & scope.bound.keys()):
        raise Unsupported(f"it is not said how the distribution depends on ${moved[0]}$")


def _expect(scope: Scope, term: Term) -> Value:
    """Facts that hold for certain, as that two events exclude each other, are conditioned on."""
    body, *held = term.args
    survey = scope.point.survey
    if not held and scope.parent is not None and survey.facts.has(scope.name, "random"):
        return scope.parent.value(term)
    if (parts := by_parts(term, survey.facts)) is not None:
        return scope.value(parts)
    if not survey.certain:
        return _mean(scope, body, held)
    possible = call("indicator", call("and", *survey.certain))
    return divide(_mean(scope, possible * body, held), _mean(scope, possible, held))


def _mean(scope: Scope, body: Term, held: list[Term]) -> Value:
    facts = scope.point.survey.facts
    evidence: Evidence = {}
    for member in held:
        if not name_of(member) or member.op == "apply":
            raise Unsupported("it conditions on something that is not a variable")
        if facts.has(name_of(member), "random") and name_of(member) not in scope.point.survey.sizes:
            value = scope.value(member)
            evidence.update(zip(cells_of(scope, member), entries(value), strict=True))
    average, likelihood = _condition(scope, call("tuple", body, *held), evidence)
    named = [facts.laws[name_of(member)] for member in held if name_of(member) in facts.laws]
    causes = ancestry(scope, (s for law in named for s in free_symbols(law.distribution).values()))
    if all(cell in evidence for cause in causes.values() for cell in cells_of(scope, cause)):
        return average(lambda inner: inner.value(body), scope)
    weighted = average(lambda inner: inner.value(body) * likelihood(inner), scope)
    return divide(weighted, average(likelihood, scope))


def _joint(scope: Scope, term: Term) -> Value:
    survey, label = scope.point.survey, label_of(term)
    evidence: Evidence = {}
    for outcome in term.args[1:]:
        value = scope.value(outcome.args[1])
        place = tuple(whole(scope.value(i)) - 1 for i in outcome.args[2:])
        for rest, x in zip(places(sizes_of(value)), entries(value), strict=True):
            before = evidence.setdefault(Cell(label_of(outcome), place + rest), x)
            if before is not x and not may_vanish(before - x):
                return NIL
    if survey.certain:
        scope.point.doubt = "no distribution was found that meets the assumptions"
    named = {cell.name: None for cell in evidence if cell.name in survey.facts.laws}
    if label != TRUE_LAW or not named:
        return scope.point.population.joint(label, evidence)
    abstract = {cell: x for cell, x in evidence.items() if cell.name not in named}
    average, likelihood = _condition(
        scope, call("tuple", *map(survey.symbols.__getitem__, named)), evidence
    )
    for name in dict.fromkeys(cell.name for cell in abstract if not cell.place):
        scope = scope.bind(name, abstract[Cell(name, ())])
    return average(likelihood, scope) * scope.point.population.joint(label, abstract)


RULES: dict[str, Rule] = {"density": _density, "expect": _expect, "joint": _joint}
