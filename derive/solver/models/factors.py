"""The factors of a model's joint density, from its named laws and the densities it writes out."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from derive.context.asks import Ask
from derive.reading.quantify import general
from derive.solver.forms.products import EULER, Product, free_letter, mentions, replace, write
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import Ranges, quantified, ranges_of, whole
from derive.solver.models.statements import (
    EQUALS,
    Density,
    densities,
    initial_values,
    laws_of_powers,
)
from derive.solver.models.wording import Wording
from derive.terms import (
    ONE,
    TRUE,
    ZERO,
    Facts,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    lower,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling

_CONDITIONED = re.compile(r"[|;]|\\mid|\\vert")


class Factor(NamedTuple):
    variable: Term  # a symbol, or the general member of a family
    law: Term | None  # None where the note writes the density out
    density: Term  # of one member
    ranges: Ranges  # of the members
    support: tuple[Term, ...]
    conditions: tuple[Term, ...] = ()  # what the density needs of its parameters
    is_normalised: bool = True

    @property
    def name(self) -> str:
        return _name(self.variable)

    @property
    def log(self) -> Term:
        return quantified(call("log", self.density), self.ranges, "sum")

    @property
    def facts(self) -> list[Term]:
        return [fact for one in (*self.support, *self.conditions) for fact in general(one)]

    def mapped(self, change: Callable[[Term], Term]) -> Factor:
        return self._replace(
            variable=change(self.variable),
            law=self.law and change(self.law),
            density=change(self.density),
            support=(*map(change, self.support),),
            conditions=(*map(change, self.conditions),),
        )

    def changed(self, values: Mapping[str, Term]) -> Factor:
        return self.mapped(lambda term: substitute(term, values))


def factors(ask: Ask, wording: Wording, unknowns: Collection[str]) -> list[Factor]:
    """Where a variable has both a law and a written density, the author's formula counts."""
    named = [named_factor(variable, ask.unfold(law)) for variable, law in ask.facts.laws.values()]
    named += [
        named_factor(power, ask.unfold(law))
        for power, law in laws_of_powers(ask)
        if _name(power) in unknowns and not DISTRIBUTIONS[law.op].alternatives
    ]
    named = [_through_noise(ask, factor, unknowns) for factor in named]
    found = {factor.name: _in_time(ask, wording, factor) for factor in named}
    has_data = any(f.name not in unknowns and mentions(f.log, unknowns) for f in found.values())
    for density in densities(ask):
        is_data = unknowns and _name(density.variable) not in unknowns
        is_needed = not has_data if is_data else _name(density.variable) not in found
        if density.letter != "q" and (is_needed or _CONDITIONED.search(density.head)):
            for factor in _written_factors(ask, density, unknowns):
                if old := found.get(factor.name):
                    factor = factor._replace(support=old.support, conditions=old.conditions)
                found[factor.name] = factor
    return list(found.values())


def named_factor(variable: Term, law: Term) -> Factor:
    """Authors differ on the arguments of scalar laws, so such a density is written out."""
    row, density = DISTRIBUTIONS[law.op], call("density", law, variable)
    written = density if shape(variable) else row.density(variable, *law.args)
    support = (call("in", variable, row.support(*law.args)),)
    conditions = row.conditions(variable, *law.args)
    return Factor(variable, law, written, ranges_of(variable), support, conditions)


def written_factor(ask: Ask, density: Density) -> Factor:
    """The density at its own variable, with the bounds that the note puts on that."""
    variable, body = density.variable, density.body
    if body.op == "density" and body.args[1] == variable:
        return named_factor(variable, body.args[0])
    bounds = [f for f in ask.facts.propositions if f.op in ("<", "<=", "in") and variable in f.args]
    support = (*bounds, *density.support)
    positive = _positive_parts(Tidy(ask.facts.plus(*support)), body)
    return Factor(
        variable, None, body, ranges_of(variable), support, positive, density.is_normalised
    )


def _positive_parts(tidy: Tidy, density: Term) -> tuple[Term, ...]:
    """A density is positive. So is the base of a real power, and so is one last factor."""
    product = tidy.factor(lower(density))
    unsigned = [(b, e) for b, e in product.powers if b != EULER and not tidy.signs.positive(b)]
    raised = [base for base, exponent in unsigned if not isinstance(exponent, Num)]
    odd = [base for base, e in unsigned if isinstance(e, Num) and e.value.numerator % 2]
    last = [write([Product(product.number / abs(product.number))]) * odd[0]] if odd else []
    bases = [*raised, *(map(tidy, last) if len(odd) == 1 else ())]
    return tuple(call("<", 0, base) for base in bases if base.size <= 4)


def _name(variable: Term) -> str:
    return next(iter(free_symbols(variable)), "")


def _written_factors(ask: Ask, density: Density, unknowns: Collection[str]) -> Iterator[Factor]:
    """A dummy x stands for the draws x_i, X_i or X, which inherit its bounds."""
    dummy, body = density.variable, density.body
    drawn = {name for group in ask.facts.independent for name in group} - set(unknowns)
    if _name(dummy) in unknowns and mentions(body, drawn):
        return  # It is the likelihood or the posterior itself.
    if unknowns and not mentions(call("tuple", body, dummy, *density.support), unknowns):
        return
    draws = [] if _name(dummy) in unknowns else _draws(ask, dummy, drawn if unknowns else ())
    is_random = draws or ask.facts.has(_name(dummy), "random") or density.left.op == "conditional"
    if not (unknowns or is_random):
        return  # A bare f(x) may be any function.
    factor = written_factor(ask, density)
    if not draws or not isinstance(dummy, Sym):
        yield factor
    for draw in draws if isinstance(dummy, Sym) else ():
        index = free_letter(body, *draw.shape)
        members = {
            _name(covariate): call("index", namesake, index)
            for covariate in density.parameters
            for namesake in _namesakes(ask, covariate)
            if _name(covariate) not in unknowns
        } | {_name(dummy): call("index", draw, index)}
        member = factor.changed({_name(dummy): draw} if draw.shape == shape(dummy) else members)
        yield member._replace(ranges=ranges_of(member.variable))


def _draws(ask: Ask, dummy: Term, drawn: Collection[str]) -> list[Sym]:
    capital = ask.symbols.get(_name(dummy).upper())
    is_its_variable = capital and capital != dummy and ask.facts.has(capital.name, "random")
    others = (ask.symbols[name] for name in sorted(set(drawn) - ask.facts.laws.keys()))
    return (
        _namesakes(ask, dummy)
        or [family for family in others if family.shape and family.shape[1:] == shape(dummy)]
        or ([capital] if capital and is_its_variable and capital.shape == shape(dummy) else [])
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
    """Where data are a signal plus a multiple of this variable, they have its density at the
    residual, over that multiple."""
    noise, tidy = factor.variable, Tidy(ask.facts).opening({factor.name})
    for data, value in (
        _equations_with(ask, noise) if unknowns and factor.name not in unknowns else ()
    ):
        signal = tidy(replace(value, noise, ZERO * noise))
        is_plain = tidy(value - signal - noise) == ZERO
        scale = ONE if is_plain else noise if shape(noise) else tidy((value - signal) / noise)
        if not mentions(call("tuple", signal, scale), {factor.name}):
            residual = data - signal if scale == ONE else (data - signal) / scale
            density = replace(factor.density, noise, residual)
            size = scale if tidy.signs.positive(scale) else call("sqrt", scale**2)
            support = tuple(replace(fact, noise, residual) for fact in factor.support)
            density = density if scale == ONE else density / size
            return Factor(data, None, density, factor.ranges, support, factor.conditions)
    return factor


def _equations_with(ask: Ask, noise: Term) -> Iterator[tuple[Term, Term]]:
    """Each quantity that the note gives in terms of the noise, indexed as the noise is."""
    for left, sign, right, *_ in ask.statements:
        uses = [
            part for part in subterms(right) if whole(part) == whole(noise) and part.op == noise.op
        ]
        if sign in EQUALS and name_of(left) and uses and shape(left) == shape(noise):
            indices = dict(zip(map(name_of, uses[0].args[1:]), noise.args[1:], strict=False))
            value = right if mentions(right, {name_of(left)}) else ask.unfold(right)
            yield substitute(left, indices), substitute(value, indices)


def _in_time(ask: Ask, wording: Wording, factor: Factor) -> Factor:
    """A member that depends on earlier ones has a density from the time that the note says, or
    else from the first time that has a past. A member before the first is a symbol of its own."""
    if len(factor.ranges) != 1:
        return factor
    ((index, domain),), tidy, family = factor.ranges, Tidy(Facts()), whole(factor.variable)
    members = {p for p in subterms(factor.density) if p.op == "index" and p.args[0] == family}
    lags = {member: tidy(index - member.args[1]) for member in members}
    lag = max((int(n.value) for n in lags.values() if isinstance(n, Num)), default=0)
    if not lag:
        return factor
    starts = initial_values(ask, factor.name)
    stated = (f.args[1] for f in ask.facts.propositions if f.op == "in" and f.args[1].op == "range")
    usual = call("range", 1 if wording.has_origin(factor.name) else lag + 1, domain.args[1])
    domain = next((found for found in stated if found.args[1] == domain.args[1]), usual)

    def within(member: Term) -> Term:
        first = tidy(domain.args[0] - lags[member]) if member in lags else ONE
        places = map(Num, range(int(first.value), 1) if isinstance(first, Num) else ())
        cases = [
            part
            for place in places
            for part in (
                starts.get(place, Sym(f"{factor.name}_{{{place}}}", shape(member))),
                call("=", member.args[1], place),
            )
        ]
        return call("cases", *cases, member, TRUE) if cases else member

    return factor._replace(ranges=((index, domain),), density=rewrite(factor.density, within))
