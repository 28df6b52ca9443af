"""The average of a function of one variable, or one member of a family, under its named law."""

from __future__ import annotations

from derive.algebra.core import knowledge, normal
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import derivatives, sums
from derive.algebra.core.probability import gaussians
from derive.algebra.core.scalars import indicators, powers, signs
from derive.algebra.form.poly import (
    HALF,
    UNIT,
    Atom,
    Monomial,
    Place,
    Poly,
    domain_of,
    index_up_to,
    only,
    split,
    walk,
)
from derive.algebra.form.rewriting import at, replace, substitute
from derive.algebra.form.workspace import workspace
from derive.terms import Sym, Term, call, free_symbols, fresh, lower, shape
from derive.terms.distributions import DISTRIBUTIONS

_EITHER_WAY = (slice(0, 2), slice(1, None, -1))  # the two indices of an entry


def parents(name: str) -> list[Atom]:
    """The random variables among the parameters of a symbol's law."""
    law = workspace().facts.laws.get(name)
    found = map(normal.variable, free_symbols(law.distribution).values() if law else ())
    return [variable for variable in found if knowledge.is_random(variable)]


class _Member:
    """The law of a symbol, or of one member of a family."""

    def __init__(self, name: str, member: Place) -> None:
        written, self.law = workspace().facts.laws[name]
        family, *indices = written.args or (written,)
        assert isinstance(family, Sym)
        knowledge.survey(call("tuple", family, *self.law.args))
        self.written = written
        self.row, self.member = DISTRIBUTIONS[self.law.op], member
        self.variable, self.shape = normal.variable(family), shape(written)
        self.scope = {
            index.name: index_up_to(size)
            for index, size in zip(indices, self.variable.shape, strict=False)
            if isinstance(index, Sym)
        }
        self.is_sound = len(self.scope) == len(member)

    def value(self, term: Term, place: Place = (), scope: normal.Scope | None = None) -> Poly:
        found = normal.array(lower(term), {**self.scope, **(scope or {})})(place)
        names = (index.name for index in self.scope.values())
        return substitute(found, dict(zip(names, self.member, strict=True)))

    def mean(self, place: Place) -> Poly:
        assert self.row.mean
        return self.value(self.row.mean(*self.law.args), place)

    def covariance(self, a: Place, b: Place) -> Poly:
        if self.law.op == "matrix_normal":
            _, rows, columns = self.law.args
            return self.value(rows, (a[0], b[0])) * self.value(columns, (a[1], b[1]))
        assert self.row.variance
        return self.value(self.row.variance(*self.law.args), a + b)

    def has_moments(self, order: int) -> bool:
        if self.row.moments_below is None:
            return True
        margin = self.value(self.row.moments_below(*self.law.args)) - order
        return bool(signs.sign(margin) & signs.POSITIVE)


def average(name: str, member: Place, factors: Monomial) -> Poly | None:
    law = _Member(name, member)
    if not law.is_sound or len(law.shape) != len(law.row.shape(*law.law.args)):
        return None
    exponentials, others = split(factors, lambda base: base.op == "exp")
    places = gaussians.places_of(law.variable, others)
    if places is not None:
        places = [place[len(member) :] for place in places]
        is_normal = law.law.op in ("normal", "matrix_normal")
        if is_normal and not exponentials:
            return gaussians.moment(places, law.mean, law.covariance)
        if law.law.op == "normal" and (tilted := _tilted(law, places, exponentials)) is not None:
            return tilted
        stated = law.row.mean and (len(places) == 1 or (law.row.variance and len(law.shape) < 2))
        if not exponentials and len(places) <= 2 and stated and law.has_moments(len(places)):
            return gaussians.moment(places, law.mean, law.covariance)
    tabled = _other_mean(law, Poly({factors: 1}))
    return _against_density(law, factors) if tabled is None else tabled


def _other_mean(law: _Member, body: Poly) -> Poly | None:
    """From the table, if the body is one entry of a function that it lists."""
    means = law.row.other_means(law.written, *law.law.args) if law.row.other_means else {}
    places = [base.args[ends] for base in walk(body) if base.op == "entry" for ends in _EITHER_WAY]
    for function, mean in means.items():
        for place in dict.fromkeys(p[: len(shape(function))] for p in places or [(UNIT, UNIT)]):
            if law.value(function, place) == body:
                return law.value(mean, place)
    return None


def _tilted(law: _Member, places: list[Place], exponentials: Monomial) -> Poly | None:
    """A factor exp(t^T x) moves the mean by the covariance times t."""
    exponent, sizes = powers.exponent_of(exponentials), law.variable.shape[len(law.member) :]
    a, b = ([index_up_to(size) for size in sizes] for _ in range(2))
    here, there = (tuple(index.poly for index in indices) for indices in (a, b))
    if any(base.op == "expect" for base in walk(exponent)):
        return None
    t, u = (derivatives.derivative(exponent, law.variable, law.member + p) for p in (here, there))
    line = sums.total(a, t * words.element(law.variable, law.member + here))
    if law.variable.name in t.free or line != exponent:
        return None

    def shift(place: Place) -> Poly:
        return sums.total(b, law.covariance(place, there) * u)

    height = powers.exp(sums.total(a, t * (law.mean(here) + shift(here) * HALF)))
    return height * gaussians.moment(places, lambda p: law.mean(p) + shift(p), law.covariance)


def _density(law: _Member) -> tuple[Atom, Poly] | None:
    """A variable that runs over the support of a scalar's law, and its density."""
    x = fresh(Sym("x"), free_symbols(law.law))
    support = law.row.support(*law.law.args)
    if not law.is_sound or law.shape or law.scope.keys() & free_symbols(support).keys():
        return None
    _, bound = normal.bind(call("sum", x, lower(support), x), {})
    return bound, law.value(law.row.density(x, *law.law.args), (), {x.name: bound})


def density(name: str, member: Place, value: Poly) -> Poly | None:
    """Of a scalar with a named law, at a value known to lie in its support."""
    if name not in workspace().facts.laws or (found := _density(_Member(name, member))) is None:
        return None
    kind, ends, _ = domain_of(found[0])
    if kind == "set":
        inside = value in ends
    else:
        inside = indicators.within(value, *ends) == UNIT and (
            kind != "range" or signs.is_integer(value)
        )
    return at(found[1], found[0], value) if inside else None


def _against_density(law: _Member, factors: Monomial) -> Poly | None:
    """The sum or integral of a function of a scalar against its density."""
    body = Poly({factors: 1})
    if any(base.op in ("expect", "joint") for base in walk(body)) or not (found := _density(law)):
        return None
    bound, weight = found
    body = replace(body, {only(words.element(law.variable, law.member)): bound.poly})
    return None if law.variable.name in body.free else sums.total([bound], body * weight)
