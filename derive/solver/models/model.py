"""The model behind an ask: what is known, what is unknown, and what was observed."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from derive.algebra import simplify
from derive.context.asks import Ask
from derive.solver.checks import without_chance
from derive.solver.forms.products import mentions
from derive.solver.forms.scalars import collected
from derive.solver.forms.tidy import Tidy
from derive.solver.models.constraints import Constraint, constraints, is_constraint
from derive.solver.models.factors import Factor, factors
from derive.solver.models.statements import densities, relations
from derive.solver.models.wording import Wording
from derive.solver.obstacles import Unsolved
from derive.terms import ZERO, Facts, Sym, Term, call, lower, name_of, subterms
from derive.terms.latex import latex


class Model:
    """It starts with no unknowns. `about` gives it some."""

    def __init__(self, ask: Ask, wording: Wording) -> None:
        self.ask, self.wording = ask, wording
        self.unknowns: list[Sym] = []
        self.names: set[str] = set()
        self.prior: list[Factor] = []
        self.likelihood: list[Factor] = []
        sizes = [size for symbol in ask.symbols.values() for size in symbol.shape]
        counts = [call("<=", 1, size) for size in sizes if isinstance(size, Sym)]
        trusted = (
            fact
            for fact in ask.facts.propositions
            if fact.op != "independent"
            or not any(wording.dependence(name_of(a)) for a in fact.args)
        )
        self.stated = [*trusted, *relations(ask, wording), *counts]
        self.tidy = Tidy(Facts(self.stated))

    @property
    def facts(self) -> Facts:
        return self.tidy.facts

    def factors(self, unknowns: Sequence[Sym] = ()) -> list[Factor]:
        return factors(self.ask, self.wording, {unknown.name for unknown in unknowns})

    def about(self, unknowns: Sequence[Sym], joint: Sequence[Factor] = ()) -> Model:
        """The model with these unknowns, and the factors of the joint density that hold one."""
        other = copy(self)
        other.__dict__.pop("constraints", None)
        other.unknowns, other.names = list(unknowns), {unknown.name for unknown in unknowns}
        other.prior = [f for f in joint if f.name in other.names]
        other.likelihood = [
            f
            for f in joint
            if f not in other.prior and mentions(call("tuple", f.log, *f.support), other.names)
        ]
        dummies = {name_of(d.variable) for d in densities(self.ask) if joint}
        dummies -= {factor.name for factor in joint} | other.names
        other.stated = [fact for fact in self.stated if not mentions(fact, dummies)]
        other.tidy = Tidy(Facts([*other.stated, *(fact for f in joint for fact in f.facts)]))
        return other

    def is_independent(self, factor: Factor) -> bool:
        """Whether the note says that the members are, at least given their past."""
        members = {p for p in subterms(factor.density) if p.args and name_of(p) == factor.name}
        is_stated = any(factor.name in group for group in self.facts.independent)
        return len(members) > 1 or is_stated or self.wording.says_independent(factor.name)

    def require_product(self, joint: Sequence[Factor]) -> None:
        """A density is the product of those of the members, unless the words speak against it."""
        names = {factor.name for factor in joint}
        roots = [f for f in joint if not mentions(f.density, names - {f.name})]
        for factor in (f for f in joint if f.ranges or (roots[1:] and f in roots)):
            if not self.is_independent(factor) and (words := self.wording.dependence(factor.name)):
                raise Unsolved(
                    f'The note says "{words}", so ${latex(factor.variable)}$ cannot be taken '
                    "as independent. State their joint law."
                )

    def knowing(self, *propositions: Term) -> Model:
        other = copy(self)
        other.stated, other.tidy = [*self.stated, *propositions], self.tidy.knowing(*propositions)
        return other

    def simplified(self, term: Term) -> Term:
        """The term in the algebra's normal form, which knows moments, integrals and counting."""
        return self.tidy(simplify(term, self.facts))

    def kernel(self, joint: Sequence[Factor]) -> Term:
        """The logarithm of the factors' product, without the terms that are constant."""
        total = lower(call("add", ZERO, *(factor.log for factor in joint)))
        return collected(self.tidy, self.tidy.part(total, self.names), self.names)

    @cached_property
    def constraints(self) -> list[Constraint]:
        """All that the unknowns must satisfy: as stated, and for the densities to be positive."""
        if any(self.facts.has(name, "integer") for name in self.names):
            raise Unsolved("Derivatives cannot find an optimum among whole numbers.")
        return constraints(self.tidy, self.names, self.stated, self.prior, self.likelihood)

    @property
    def restrictions(self) -> list[Term]:
        """What else the note says of the unknowns, such as that one is diagonal."""
        return [
            fact
            for fact in without_chance(Facts(self.stated)).propositions
            if mentions(fact, self.names) and fact.op != "real" and not is_constraint(fact)
        ]
