"""The density of one variable given its parents, from whichever way the note states it: a named
law, a formula, or an equation that makes the variable a signal plus noise."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derive.context.binding import replaced
from derive.context.changes import affine_parts, moved_density
from derive.context.context import Context
from derive.context.heads import labels
from derive.context.hypotheses import Definition
from derive.context.members import offset, shifted, with_plain_indices
from derive.reading.quantify import free_indices
from derive.reading.statements import base_of
from derive.terms import (
    SUPPORT,
    Label,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import is_function, is_twin, spelling, twin


class Factor(NamedTuple):
    density: Term
    parents: tuple[Term, ...]  # outcomes, parameters among them
    binder: str = "integral"  # with `domain`, how its variable is summed out, if it can be
    domain: Term = SUPPORT
    noise: Term | None = None  # the outcome whose law it has, if the note gives an equation


def outcome_of(value: Term) -> Term:
    """The outcome that names its own variable."""
    return call("outcome", Label(spelling(name_of(value))), value, *value.args[1:])


def variable_in(outcome: Term) -> str:
    return labels(call("tuple", outcome))[0]


def covers(outcome: Term, other: Term) -> bool:
    """Whether it is of the same variable, or of the whole family."""
    own, indices = ([*map(shifted, one.args[2:])] for one in (outcome, other))
    return variable_in(outcome) == variable_in(other) and own in ([], indices)


@dataclass
class Factors:
    """Those of the distribution called `label`. `spelled` puts definitions in."""

    context: Context
    label: Term
    spelled: Callable[[Term], Term] = lambda term: term

    def of(self, outcome: Term, present: Sequence[Term] = ()) -> Factor | None:
        """At the values that the outcomes which are present give to its parents."""
        others = [other for other in present if other != outcome]
        sources = (self._from_law, self._from_formula, self._from_noise)
        return next(filter(None, (source(outcome, others) for source in sources)), None)

    def _from_law(self, outcome: Term, present: list[Term]) -> Factor | None:
        generic = Label(twin(name_of(outcome.args[1]))) if outcome.args[2:] else outcome.args[0]
        if (law := self.context.law(outcome.args[0]) or self.context.law(generic)) is None:
            return None
        if (indices := _indices(law.variable, law.variable.args[1:], outcome)) is None:
            return self._of_members(law.variable, outcome, present)
        written = with_plain_indices(substitute(law.distribution, indices))
        named, parents = self._given(written, outcome, present)
        row = DISTRIBUTIONS[named.op]
        summed = ("sum", row.support(*named.args)) if row.discrete else ("integral", SUPPORT)
        return Factor(call("density", named, outcome.args[1]), parents, *summed)

    def _from_formula(self, outcome: Term, present: list[Term]) -> Factor | None:
        """The first density that the note wrote out for this variable."""
        for rule in self.context.definitions.get(self.label, ()):
            if not self._is_written_out(rule) or labels(rule.head.args[1]) != [
                variable_in(outcome)
            ]:
                continue
            (own,), given = (part.args for part in rule.head.args[1:])
            if (indices := _indices(own.args[1], own.args[2:], outcome)) is None:
                return self._of_members(own.args[1], outcome, present)
            parents = tuple(with_plain_indices(substitute(parent, indices)) for parent in given)
            parents = tuple(_among(parent, outcome, present) for parent in parents)
            density = call(
                "conditional", self.label, *(call("tuple", *o) for o in ([outcome], parents))
            )
            domain = next((d for i, d in free_indices(rule.body).items() if i == own.args[1]), None)
            if free_symbols(own.args[1]).keys().isdisjoint(free_symbols(rule.body)):
                return Factor(density, parents, "")  # such as P(rain) = 0.3
            return Factor(density, parents, "sum" if domain else "integral", domain or SUPPORT)
        return None

    def _from_noise(self, outcome: Term, present: list[Term]) -> Factor | None:
        name = variable_in(outcome)
        names = (
            one for one in self.context.definitions if isinstance(one, str) and one.lower() == name
        )
        rules = (rule for one in names for rule in self.context.definitions[one])
        rule = next((r for r in rules if r.head.op in ("", "index") and self._is_stated(r)), None)
        if rule is None:
            return None
        if (indices := _indices(rule.head, rule.head.args[1:], outcome)) is None:
            return self._of_members(rule.head, outcome, present)
        body = with_plain_indices(substitute(rule.body, indices))
        for noise in reversed([*_variables(body, self.context)]):
            source = outcome_of(noise)
            law = self._from_law(source, []) if self.context.law(source.args[0]) else None
            if not law or law.density.op != "density" or any(covers(o, source) for o in present):
                continue
            if parts := affine_parts(body, noise):
                known, parents = self._given(
                    call("tuple", law.density.args[0], *parts), outcome, present
                )
                named, signal, scale = known.args
                density = moved_density(named, signal, scale, outcome.args[1])
                return Factor(density, parents, noise=source) if density else None
        return None

    def _of_members(self, member: Term, outcome: Term, present: list[Term]) -> Factor | None:
        """The product of p(x_i | ...), for p(x | ...)."""
        label, family, *indices = outcome.args
        if indices or len(shape(family)) != len(shape(member)) + 1:
            return None
        index = fresh(Sym("i"), free_symbols(call("tuple", outcome, *present)))
        one = self.of(call("outcome", label, call("index", family, index), index), present)
        if one is None or one.density.op == "product":
            return None
        whole = (
            _family(parent) if index.name in free_symbols(parent) else parent
            for parent in one.parents
        )
        parents = tuple(parent for parent in whole if not covers(outcome, parent))
        density = call("product", index, call("range", 1, shape(family)[0]), one.density)
        return Factor(density, parents, noise=one.noise)

    def _given(self, term: Term, child: Term, present: list[Term]) -> tuple[Term, tuple[Term, ...]]:
        """The term at the values of the outcomes, as at w = 0 for p(x | W = 0), and its parents."""
        term, parents = self.spelled(term), []
        for variable in _variables(term, self.context):
            generic = is_twin(name_of(variable))
            parents.append(parent := _among(outcome_of(variable), child, present, generic))
            value = parent.args[1]
            if shape(value) == shape(variable) and base_of(value) != variable:
                term = replaced(term, variable, value)
        return term, tuple(parents)

    def _is_written_out(self, rule: Definition) -> bool:
        """Whether this passage gives a density by a formula, and not by other densities."""
        current = self.context.is_local(rule) and rule.standing != "failing"
        inner = (part for part in subterms(rule.body) if part.op == "conditional")
        explicit = all(part.args[0] != self.label and self.context.defines(part) for part in inner)
        return rule.head.op == "conditional" and current and explicit

    def _is_stated(self, rule: Definition) -> bool:
        return rule.strength == "stated" and self.context.is_sure(rule) and not rule.passing


def _indices(written: Term, own: Sequence[Term], outcome: Term) -> dict[str, Term] | None:
    """Which member of what was written the outcome is about. None if it is about no single one."""
    value, *indices = outcome.args[1:]
    if len(shape(value)) != len(shape(written)):
        return None
    found = {}
    for pattern, actual in zip(own, indices, strict=False):
        base, number = offset(pattern)
        if isinstance(base, Sym):
            found[base.name] = shifted(actual, -number)
        elif shifted(pattern) != shifted(actual):
            return None
    return found


def _variables(term: Term, context: Context) -> Iterator[Term]:
    """The symbols in it, but for plain indices. Of a family, each member that it uses, unless it
    uses them all."""
    free, parts = free_symbols(term), subterms(term)
    members = [part for part in parts if part.op == "index" and isinstance(part.args[0], Sym)]
    indices = {*free_indices(term), *(offset(i)[0] for part in members for i in part.args[1:])}
    drawn = {index for index in indices if context.is_random(name_of(index))}
    indices -= drawn
    for name, symbol in free.items():
        own = [member for member in members if member.args[0] == symbol]
        listed = len(own) == parts.count(symbol) and all(
            free_symbols(member).keys() <= free.keys() and drawn.isdisjoint(member.args)
            for member in own
        )
        if not is_function(name) and symbol not in indices:
            yield from dict.fromkeys(own) if listed else [symbol]


def _among(parent: Term, child: Term, present: list[Term], generic: bool = True) -> Term:
    """The parent with the value that it is given. A generic z is z_i where the child is x_i."""
    for outcome in present:
        if covers(outcome, parent):
            if outcome.args[2:] or not parent.args[2:] or not shape(outcome.args[1]):
                return outcome
            member = call("index", outcome.args[1], *parent.args[2:])
            return call("outcome", outcome.args[0], member, *parent.args[2:])
        if generic and covers(parent, outcome) and outcome.args[2:] == child.args[2:]:
            return outcome
    return parent


def _family(outcome: Term) -> Term:
    label, value = outcome.args[:2]
    return call("outcome", label, value.args[0] if value.op == "index" else value)
