"""The model behind an ask: what is unknown, what was observed, and what ties the unknowns."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import cached_property

from derive.algebra import simplify
from derive.context.asks import Ask
from derive.solver.forms.products import free_letter, key, mentions
from derive.solver.forms.scalars import collected
from derive.solver.forms.tidy import Tidy
from derive.solver.models.factors import Factor, factors
from derive.solver.models.statements import densities
from derive.solver.obstacles import Unsolved
from derive.terms import (
    ZERO,
    Facts,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    lower,
    name_of,
    shape,
    subterms,
)


class Model:
    def __init__(self, ask: Ask, unknowns: Sequence[Sym], is_statistical: bool = False) -> None:
        self.ask, self.unknowns = ask, list(unknowns)
        self.names = {unknown.name for unknown in unknowns}
        joint = factors(ask, self.names) if is_statistical else []
        self.prior = [f for f in joint if f.name in self.names]
        self.likelihood = [f for f in joint if f not in self.prior and mentions(f.log, self.names)]
        sizes = [size for symbol in ask.symbols.values() for size in symbol.shape]
        counts = [call("<=", 1, size) for size in sizes if isinstance(size, Sym)]
        dummies = (
            {name_of(d.variable) for d in densities(ask) if joint}
            - {f.name for f in joint}
            - self.names
        )
        stated = [fact for fact in ask.facts.propositions if not mentions(fact, dummies)]
        self.tidy = Tidy(Facts([*stated, *counts, *(fact for f in joint for fact in f.facts)]))

    def knowing(self, *propositions: Term) -> Model:
        other = copy(self)
        other.tidy = self.tidy.knowing(*propositions)
        return other

    def simplified(self, term: Term) -> Term:
        """The term in the algebra's normal form, which knows moments, integrals and counting."""
        return self.tidy(simplify(term, self.ask.facts))

    def kernel(self, joint: Sequence[Factor]) -> Term:
        """The logarithm of the factors' product, without the terms that are constant."""
        total = lower(call("add", ZERO, *(factor.log for factor in joint)))
        return collected(self.tidy, self.tidy.part(total, self.names), self.names)

    @cached_property
    def constraints(self) -> list[tuple[Term, Term]]:
        """The equations that the unknowns must satisfy, each with the unknowns on its left."""
        noise = self.ask.facts.laws.keys() - self.names
        found: dict[object, tuple[Term, Term]] = {}
        if any(self.tidy.facts.has(name, "integer") for name in self.names):
            raise Unsolved("Derivatives cannot find an optimum among whole numbers.")
        for condition in self.tidy.facts.conditions:
            if not mentions(condition, self.names) or mentions(condition, noise):
                continue
            if condition.op == "=":
                left, right = sorted(
                    condition.args, key=lambda side: not mentions(side, self.names)
                )
                pair = (left - right, ZERO) if mentions(right, self.names) else (left, right)
                found.setdefault(key(self.tidy(left - right)), pair)
            elif contains(condition, "="):
                raise Unsolved("There is no method here for a whole family of constraints.")
        return list(found.values())

    def edge(self, unknown: Term, direction: int) -> Term | None:
        """The largest (1) or smallest (-1) value of a scalar unknown that data bound."""
        domain = self.tidy.facts.domains[name_of(unknown)]
        bounds = list(
            dict.fromkeys(b.value for b in (domain.upper if direction > 0 else domain.lower))
        )
        data = [bound for bound in bounds if isinstance(bound, Sym) and len(bound.shape) == 1]
        if not isinstance(unknown, Sym) or unknown.shape or len(data) != 1:
            return None
        index, (binder, pick) = free_letter(*data, *data[0].shape), _TIGHTEST[direction]
        member = call("index", data[0], index)
        nearest = call(binder, index, call("range", 1, *data[0].shape), member)
        others = [
            bound
            for bound in bounds
            if not shape(bound) and not self.tidy.signs.nonnegative(direction * (bound - member))
        ]
        return call(pick, *others, nearest) if others else nearest

    def member_index(self, term: Term) -> Sym:
        """The letter for a general entry of an unknown: the one that the term uses for it."""
        used = (p.args[1] for p in subterms(term) if p.op == "index" and name_of(p) in self.names)
        fitting = (i for i in used if isinstance(i, Sym) and i.name not in free_symbols(term))
        return next(fitting, free_letter(term))


_TIGHTEST = {1: ("minimum", "min"), -1: ("maximum", "max")}
