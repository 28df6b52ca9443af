"""The factors of a model's joint density, from its named laws and the densities it writes out."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from derive.context.asks import Ask
from derive.reading.quantify import general
from derive.solver.forms.products import free_letter, mentions, replace
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import whole
from derive.solver.models.statements import Density, densities
from derive.terms import Sym, Term, call, free_symbols, shape, substitute, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling

_CONDITIONED = re.compile(r"[|;]|\\mid|\\vert")


class Factor(NamedTuple):
    variable: Term  # a symbol, or the general member of a family
    law: Term | None  # None where the note writes the density out
    log: Term  # summed over the members of a family
    facts: tuple[Term, ...]  # on the range of the variable and of the parameters

    @property
    def name(self) -> str:
        return _name(self.variable)

    def changed(self, values: Mapping[str, Term]) -> Factor:
        law = self.law and substitute(self.law, values)
        return self._replace(law=law, log=substitute(self.log, values))


def factors(ask: Ask, unknowns: Collection[str]) -> list[Factor]:
    """Where a variable has both a law and a written density, the author's formula counts."""
    named = [named_factor(variable, ask.unfold(law)) for variable, law in ask.facts.laws.values()]
    found = {factor.name: _through_noise(ask, factor, unknowns) for factor in named}
    has_data = any(f.name not in unknowns and mentions(f.log, unknowns) for f in found.values())
    for density in densities(ask):
        is_prior = _name(density.variable) in unknowns
        is_needed = _name(density.variable) not in found if is_prior else not has_data
        if is_needed or _CONDITIONED.search(density.head):  # A bare f(x) may be any function.
            for factor in _written_factors(ask, density, unknowns):
                implied = found[factor.name].facts if factor.name in found else ()
                found[factor.name] = factor._replace(facts=factor.facts + implied)
    return list(found.values())


def named_factor(variable: Term, law: Term) -> Factor:
    row = DISTRIBUTIONS[law.op]
    implied = call("in", variable, row.support(*law.args)), *row.conditions(variable, *law.args)
    log = _log_over_members(variable, call("density", law, variable))
    return Factor(variable, law, log, tuple(fact for one in implied for fact in general(one)))


def _name(variable: Term) -> str:
    return next(iter(free_symbols(variable)), "")


def _log_over_members(variable: Term, density: Term) -> Term:
    log: Term = call("log", density)
    indices = variable.args[1:] if variable.op == "index" else ()
    for index, size in reversed(list(zip(indices, shape(whole(variable)), strict=False))):
        log = call("sum", index, call("range", 1, size), log) if isinstance(index, Sym) else log
    return log


def _written_factors(ask: Ask, density: Density, unknowns: Collection[str]) -> Iterator[Factor]:
    """A dummy x stands for the draws x_i or X_i, which inherit its bounds."""
    dummy, body = density.variable, density.body
    drawn = {name for group in ask.facts.independent for name in group} - set(unknowns)
    if not mentions(body, unknowns) or (_name(dummy) in unknowns and mentions(body, drawn)):
        return  # It is about something else, or it is the likelihood or the posterior itself.
    families = (
        []
        if _name(dummy) in unknowns
        else _namesakes(ask, dummy)
        or [
            family
            for name in sorted(drawn - ask.facts.laws.keys())
            if (family := ask.symbols[name]).shape and family.shape[1:] == shape(dummy)
        ]
    )
    if not families or not isinstance(dummy, Sym):
        yield Factor(dummy, None, _log_over_members(dummy, body), ())
        return
    bounds = [f for f in ask.facts.propositions if f.op in ("<", "<=", "in") and dummy in f.args]
    for family in families:
        index = free_letter(body, *family.shape)
        members = {
            _name(covariate): call("index", namesake, index)
            for covariate in density.parameters
            for namesake in _namesakes(ask, covariate)
            if _name(covariate) not in unknowns
        } | {dummy.name: call("index", family, index)}
        log = _log_over_members(members[dummy.name], substitute(body, members))
        yield Factor(
            members[dummy.name], None, log, tuple(replace(b, dummy, family) for b in bounds)
        )


def _namesakes(ask: Ask, dummy: Term) -> list[Sym]:
    """The families whose members have the dummy's shape and, in either case, its letter."""
    letter = spelling(_name(dummy)).lower()
    return [
        family
        for family in ask.symbols.values()
        if family.name.lower() == letter and family.shape and family.shape[1:] == shape(dummy)
    ]


def _through_noise(ask: Ask, factor: Factor, unknowns: Collection[str]) -> Factor:
    """Where data are a signal plus this variable, its density is taken at the residual."""
    for data, value in _equations_like(ask, factor.variable) if factor.name not in unknowns else ():
        signal = Tidy(ask.facts)(value - factor.variable)
        if mentions(signal, unknowns) and not mentions(signal, {factor.name}):
            return factor._replace(log=replace(factor.log, factor.variable, data - signal))
    return factor


def _equations_like(ask: Ask, variable: Term) -> Iterator[tuple[Term, Term]]:
    """Each symbol of the variable's shape, indexed alike, and what the note equates it to."""
    equations = [part for c in ask.facts.conditions for part in subterms(c) if part.op == "="]
    for symbol in ask.symbols.values():
        if symbol.shape == shape(whole(variable)):
            member = replace(variable, whole(variable), symbol)
            yield member, ask.unfold(member)
            yield from ((member, e.args[1]) for e in equations if e.args[0] == member)
