"""Work out any p(... | ...) from the factors that a note states, by the product, sum and Bayes
rules. No independence is taken for granted: of any two variables in the product, one must be a
parent of the other, or the note must say that they are independent."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

from derive.context.context import Context
from derive.context.factors import Factor, Factors, covers, variable_in
from derive.context.heads import variables_of
from derive.context.members import run_of
from derive.terms import (
    ONE,
    REALS,
    Call,
    Label,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

MAX_VARIABLES = 6  # in one product
_MODEL = "m"  # a condition that only names the model


class Density(NamedTuple):
    """`kernel / evidence`, where the evidence is the kernel's total if Bayes' rule is needed."""

    kernel: Term
    evidence: Term | None = None


def from_factors(factors: Factors, term: Term) -> Density | None:
    """The product of the factors, with the parents that the term does not name summed out."""
    of, given = ([_whole(factors.context, o) for o in part.args] for part in term.args[1:])
    if any(covers(a, b) or covers(b, a) for a, b in combinations(of + given, 2)):
        return None
    graph = _Graph(factors, of, given)
    return graph.density() if graph.gathers() and graph.is_justified() else None


def is_posterior_in_form(term: Term, offered: Term, context: Context) -> bool:
    """Whether Bayes' rule gives the term, and the named density that is offered has its variable
    and support. Then the two are equal if they are proportional."""
    if (
        term.op != "conditional"
        or offered.op != "density"
        or variables_of(term) != [offered.args[1]]
    ):
        return False
    (law, value), factors = offered.args, Factors(context, term.args[0])
    found, prior = from_factors(factors, term), factors.of(term.args[1].args[0])
    if not (found and found.evidence and prior) or name_of(value) in free_symbols(law):
        return False
    written = (o.value for part in subterms(found.kernel) for o in context.values_of(part)[:1])
    named = [p for p in subterms(call("tuple", found.kernel, *written)) if p.op == "density"]
    own = [_support(p.args[0]) for p in named if p.args[1] == value]
    bounded = context.has(name_of(value), "<", "<=", "in")
    moves = any(name_of(value) in free_symbols(_support(p.args[0])) for p in named)
    return not moves and (own == [_support(law)] if own else bounded == (_support(law) != REALS))


def _support(law: Term) -> Term:
    return DISTRIBUTIONS[law.op].support(*law.args)


def member_by_member(context: Context, term: Term) -> Term | None:
    """The density of a whole family whose members are independent."""
    label, of, given = term.args
    outcome = _whole(context, of.args[0]) if len(of.args) == 1 else None
    if not outcome or len(outcome.args) != 2 or not isinstance(family := outcome.args[1], Sym):
        return None
    if not family.shape or not _are_independent(context, family.name, family.name):
        return None
    index = fresh(Sym("i"), free_symbols(term))
    one = call("tuple", call("outcome", outcome.args[0], call("index", family, index), index))
    return call(
        "product", index, call("range", 1, family.shape[0]), call("conditional", label, one, given)
    )


def _whole(context: Context, outcome: Term) -> Term:
    """`y_{1:n}` is the family y, if that has n members."""
    run = run_of(outcome.args[1]) if len(outcome.args) == 4 else None
    family = context.symbols.get(run[0]) if run else None
    if run and family and run[1:] == (ONE, *family.shape[:1]):
        return call("outcome", Label(family.name), family)
    return outcome


def _are_independent(context: Context, one: str, other: str) -> bool:
    """Whether a fact says so. Of one name, it is about the members of the family."""
    facts = (fact.proposition for fact in context.about([one]))
    groups = (set(map(name_of, fact.args)) for fact in facts if fact.op == "independent")
    return any(group == {one} if one == other else group >= {one, other} for group in groups)


@dataclass
class _Graph:
    """The variables that one density involves, as outcomes, each with its factor."""

    factors: Factors
    of: list[Term]
    given: list[Term]
    hidden: list[Term] = field(default_factory=list)
    found: dict[Term, Factor] = field(default_factory=dict)

    @property
    def present(self) -> list[Term]:
        return [*self.of, *self.given, *self.hidden]

    def gathers(self) -> bool:
        """Find the factors of the outcomes, of their hidden ancestors, and of the conditions that
        descend from any of these. False if one is missing."""
        pending = list(self.of)
        while pending:
            factor = self.factors.of(outcome := pending.pop(), self.present)
            if factor is None or len(self.found) == MAX_VARIABLES:
                return False
            self.found[outcome] = factor
            for parent in filter(self._is_hidden, factor.parents):
                if not (hidden := self._summed_out(parent, outcome)):
                    return False
                self.hidden.append(hidden)
                pending.append(hidden)
            pending = pending or [
                o for o in self.given if o not in self.found and self._descends(o)
            ]
        return True

    def _is_hidden(self, parent: Term) -> bool:
        return not any(covers(o, parent) for o in self.present) and self._is_variable(parent)

    def _is_variable(self, outcome: Term) -> bool:
        """And no mere parameter."""
        return self.factors.context.is_random(self._name(outcome)) or bool(self.factors.of(outcome))

    def _summed_out(self, parent: Term, child: Term) -> Term | None:
        """With a value that can be bound. None for an earlier member of a chain, or a family."""
        label, value, *indices = parent.args
        factor = self.factors.of(parent)
        is_family = factor and factor.density.op == "product"
        if (
            not factor
            or not factor.binder
            or is_family
            or variable_in(parent) == variable_in(child)
        ):
            return None
        taken = free_symbols(call("tuple", *self.present))
        like = (
            value
            if isinstance(value, Sym)
            else Sym(rf"\check{{{variable_in(parent)}}}", shape(value))
        )
        return call("outcome", label, fresh(like, taken), *indices)

    def _descends(self, outcome: Term) -> bool:
        factor = self.factors.of(outcome, self.present)
        return bool(factor and any(_is_parent(other, factor) for other in self.found))

    def is_justified(self) -> bool:
        conditions = [outcome for outcome in self.given if outcome not in self.found]
        variables = list(filter(self._is_variable, conditions))
        pairs = [*combinations(self.found, 2), *product(self.found, variables)]
        return (
            all(self._are_linked(*pair) for pair in pairs)
            and all(
                self._is_parameter(outcome) for outcome in conditions if outcome not in variables
            )
            and all(
                self._are_linked(o, o) for o, f in self.found.items() if f.density.op == "product"
            )
            and all(map(self._has_its_own_noise, self.found.values()))
        )

    def _are_linked(self, one: Term, other: Term) -> bool:
        """One is the other's parent, and not its child too. Else they are independent."""
        links = [
            _is_parent(a, self.found[b]) for a, b in ((one, other), (other, one)) if b in self.found
        ]
        if any(links):
            return links.count(True) == 1
        noise = (
            self.found[one].noise
            if one in self.found and variable_in(one) == variable_in(other)
            else None
        )
        names = map(self._name, (noise, noise) if noise else (one, other))
        return _are_independent(self.factors.context, *names)

    def _is_parameter(self, outcome: Term) -> bool:
        """Any other condition may be data that tell us something."""
        name = self._name(outcome)
        facts = (fact.proposition for fact in self.factors.context.about([name]))
        return (
            name.lower() == _MODEL
            or any(_is_parent(outcome, factor) for factor in self.found.values())
            or any(fact.op in ("~", "forall") for fact in facts)
        )

    def _has_its_own_noise(self, factor: Factor) -> bool:
        """To call a law the prior says that the rest of the model is given that variable."""
        if factor.noise is None:
            return True
        context, noise = self.factors.context, self._name(factor.noise)
        for parent in filter(self._is_variable, factor.parents):
            own = self.factors.of(parent)
            has_prior = own and own.noise is None and self._name(parent) in context.passage.priors
            in_its_law = noise in free_symbols(own.density) if own else False
            if in_its_law or not (
                has_prior or _are_independent(context, noise, self._name(parent))
            ):
                return False
        return True

    def _name(self, outcome: Term) -> str:
        """Of its variable, as the facts have it."""
        label = outcome.args[0]
        assert isinstance(label, Label)
        law = self.factors.context.law(label)
        lower = label.name[0].lower() + label.name[1:]
        known = self.factors.context.facts
        return (
            name_of(law.variable)
            if law
            else lower
            if label.name not in known and lower in known
            else label.name
        )

    def density(self) -> Density | None:
        final = {outcome: self.factors.of(outcome, self.present) for outcome in self.found}
        densities = [factor.density for factor in final.values() if factor]
        kernel = Call("mul", tuple(densities)) if densities[1:] else densities[0]
        for outcome in self.hidden:
            kernel = _total(self.found[outcome], outcome.args[1], kernel)
        if not any(outcome in self.found for outcome in self.given):
            return Density(kernel)
        if not all(isinstance(o.args[1], Sym) and self.found[o].binder for o in self.of):
            return Density(kernel, self._evidence())
        evidence = kernel
        for outcome in self.of:
            evidence = _total(self.found[outcome], outcome.args[1], evidence)
        return Density(kernel, evidence)

    def _evidence(self) -> Term:
        """The density of the conditions that descend from the outcomes, given the others."""
        parts = ([o for o in self.given if (o in self.found) == seen] for seen in (True, False))
        return call("conditional", self.factors.label, *(call("tuple", *part) for part in parts))


def _is_parent(outcome: Term, factor: Factor) -> bool:
    return any(covers(outcome, parent) for parent in factor.parents)


def _total(factor: Factor, value: Term, body: Term) -> Term:
    return call(factor.binder, value, factor.domain, body)
