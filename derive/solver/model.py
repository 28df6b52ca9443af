"""The model behind an ask: what is unknown, what was observed, and what ties the unknowns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

from derive.algebra import simplify
from derive.reading.asks import Ask, Density
from derive.solver.products import key, mentions, replace
from derive.solver.scalars import collected
from derive.solver.tidy import Tidy
from derive.terms import (
    ZERO,
    Facts,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    lower,
    name_of,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

_INDEX_LETTERS = "ijklrstu"


class Factor(NamedTuple):
    """One factor of the joint density."""

    variable: Term  # a symbol, or the general member of a family
    law: Term | None  # None where the note writes the density out
    log: Term  # summed over the members of a family
    facts: tuple[Term, ...] = ()  # on the range of the variable and the parameters

    @property
    def name(self) -> str:
        return next(iter(free_symbols(self.variable)))

    def changed(self, values: Mapping[str, Term]) -> Factor:
        law = self.law and substitute(self.law, values)
        return self._replace(law=law, log=substitute(self.log, values))


def _over_members(variable: Term, term: Term) -> Term:
    """The term, summed over the members of the variable's family."""
    if variable.op == "index":
        family, *indices = variable.args
        for index, size in reversed(list(zip(indices, shape(family), strict=False))):
            term = call("sum", index, call("range", 1, size), term) if isinstance(index, Sym) else term
    return term


def _whole(variable: Term) -> Term:
    return variable.args[0] if variable.op == "index" else variable


def named_factor(variable: Term, law: Term) -> Factor:
    row, indices = DISTRIBUTIONS[law.op], [*free_symbols(variable)][1:]
    implied = call("in", _whole(variable), row.support(*law.args)), *row.conditions(variable, *law.args)
    log = _over_members(variable, call("log", call("density", law, variable)))
    return Factor(variable, law, log, tuple(fact for fact in implied if not mentions(fact, indices)))


def _written_factor(variable: Term, density: Density, facts: Facts) -> Factor:
    """The bounds on a density's dummy variable hold for the data."""
    body, dummy = density.body, density.variable
    body = substitute(body, {dummy.name: variable}) if isinstance(dummy, Sym) else replace(body, dummy, variable)
    bounds = (f for f in facts.propositions if f.op in ("<", "<=", "in") and dummy in f.args)
    implied = tuple(replace(bound, dummy, _whole(variable)) for bound in bounds)
    return Factor(variable, None, _over_members(variable, call("log", body)), implied)


class Model:
    def __init__(self, ask: Ask, unknowns: Sequence[Sym]) -> None:
        self.ask, self.unknowns = ask, list(unknowns)
        self.names = {unknown.name for unknown in unknowns}
        factors = list(self._factors()) if ask.verb in ("mle", "map", "posterior") else []
        self.prior = [f for f in factors if f.name in self.names]
        self.likelihood = [f for f in factors if f not in self.prior and mentions(f.log, self.names)]
        self.tidy = Tidy(ask.facts.plus(*(fact for f in factors for fact in f.facts)))

    def simplified(self, term: Term) -> Term:
        return self.tidy(simplify(term, self.tidy.facts))

    def random(self, term: Term) -> set[str]:
        return {name for name in free_symbols(term) if self.tidy.facts.has(name, "random")}

    def knowing(self, *propositions: Term) -> Model:
        other = copy(self)
        other.tidy = self.tidy.knowing(*propositions)
        return other

    def kernel(self, factors: Sequence[Factor]) -> Term:
        """The logarithm of the factors' product, without the terms that are constant."""
        total = lower(call("add", ZERO, *(factor.log for factor in factors)))
        return collected(self.tidy, self.tidy.part(total, self.names), self.names)

    def _factors(self) -> Iterator[Factor]:
        """Where a variable has both a law and a written density, the author's formula counts."""
        written = {
            name_of(variable): _written_factor(variable, density, self.ask.facts)
            for density in self.ask.densities
            for variable in self._described_by(density)
        }
        for name, (variable, law) in self.ask.facts.laws.items():
            named = named_factor(variable, self.ask.unfold(law))
            if name in written:
                yield written.pop(name)._replace(facts=named.facts)
            else:
                yield self._through_noise(named)
        yield from written.values()

    def _through_noise(self, factor: Factor) -> Factor:
        """Where data are a signal plus this variable, its density is taken at the residual."""
        noise, tidy = factor.variable, Tidy(self.ask.facts)
        if factor.name in self.names:
            return factor
        for data, value in self._equations_like(noise):
            if mentions(value, self.names) and not mentions(signal := tidy(value - noise), {factor.name}):
                return factor._replace(log=replace(factor.log, noise, data - signal))
        return factor

    def _equations_like(self, variable: Term) -> Iterator[tuple[Term, Term]]:
        """What the note says of each symbol that has the variable's shape and indices."""
        for symbol in self.ask.symbols.values():
            if symbol.shape == shape(_whole(variable)) and symbol.name not in self.names:
                member = call("index", symbol, *variable.args[1:]) if variable.op == "index" else symbol
                yield member, self.ask.unfold(member)
                for part in subterms(call("tuple", *self.ask.facts.conditions)):
                    if part.op == "=" and part.args[0] == member:
                        yield member, part.args[1]

    def _described_by(self, density: Density) -> list[Term]:
        """The variable of a written density. A dummy x stands for the draws x_i or X_i."""
        variable, name = density.variable, name_of(density.variable)
        if name in self.names:
            return [] if mentions(density.body, self._observed(density)) else [variable]
        if not mentions(density.body, self.names):
            return []
        if variable.op == "index":
            return [variable]
        families = [
            symbol
            for symbol in self.ask.symbols.values()
            if symbol.shape and symbol.shape[1:] == shape(variable)
            if symbol.name not in self.names and not mentions(density.body, {symbol.name})
        ]
        alike = [f for f in families if f.name.lower() == name.removesuffix("{}").lower()]
        drawn = [f for f in families if (f.name,) in self.ask.facts.independent]
        chosen = alike or [f for f in drawn if f.name not in self.ask.facts.laws]
        return [call("index", f, _free_letter(density.body, *f.shape)) for f in chosen] or [variable]

    def _observed(self, density: Density) -> set[str]:
        """Data in a function of the unknown make it a likelihood or a posterior, and no prior."""
        drawn = {name for group in self.ask.facts.independent for name in group}
        return (drawn | self.ask.facts.laws.keys()) - self.names

    @cached_property
    def constraints(self) -> list[tuple[Term, Term]]:
        """The equations that the unknowns must satisfy, each with the unknowns on its left."""
        found = {}
        for condition in self.tidy.facts.conditions:
            holds_noise = mentions(condition, self.ask.facts.laws.keys() - self.names)
            if condition.op == "=" and mentions(condition, self.names) and not holds_noise:
                left, right = condition.args
                if mentions(right, self.names):
                    left, right = (left - right, ZERO) if mentions(left, self.names) else (right, left)
                found.setdefault(key(self.tidy(left - right)), (left, right))
        return list(found.values())

    def edge(self, unknown: Term, direction: int) -> Term | None:
        """The largest (1) or smallest (-1) value that the data leave to a scalar unknown."""
        if shape(unknown) or not isinstance(unknown, Sym):
            return None
        domain = self.tidy.facts.domains[unknown.name]
        bounds = [b.value for b in (domain.upper if direction > 0 else domain.lower)]
        data = [b for b in dict.fromkeys(bounds) if len(shape(b)) == 1 and isinstance(b, Sym)]
        if len(data) != 1:
            return None
        index, extreme = _free_letter(*data, *shape(data[0])), "minimum" if direction > 0 else "maximum"
        return call(extreme, index, call("range", 1, *shape(data[0])), call("index", data[0], index))

    def member_index(self, *terms: Term) -> Sym:
        """The letter for a general entry of an unknown: the one that the terms use for it."""
        used = (
            part.args[1]
            for part in subterms(call("tuple", *terms))
            if part.op == "index" and name_of(part) in self.names
        )
        free = free_symbols(call("tuple", *terms))
        fitting = (index for index in used if isinstance(index, Sym) and index.name not in free)
        return next(fitting, _free_letter(*terms))


def _free_letter(*terms: Term) -> Sym:
    taken = {part.name for part in subterms(call("tuple", *terms)) if isinstance(part, Sym)}
    letter = next((letter for letter in _INDEX_LETTERS if letter not in taken), "i")
    return fresh(Sym(letter), taken)
