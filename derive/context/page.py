"""What the whole page states, in or out of scope: a later "where", an equation of another section.

A step may borrow from it only for symbols that it brings in or loses. It cannot hold without some
fact about those, so a line that supplies one is no special case that happens to fit.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from derive.context.context import Context
from derive.context.heads import is_name, key_of
from derive.context.hypotheses import Definition, Hypothesis, Scope
from derive.context.learning import Outcome
from derive.reading.model import Claim
from derive.reading.notation.opaque import cause_of
from derive.reading.quantify import for_all
from derive.terms import Sym, Term, call, free_symbols
from derive.terms.kinds import spelling

MAX_BORROWED = 4  # definitions


class Page:
    def __init__(self) -> None:
        self._definitions: defaultdict[object, list[Definition]] = defaultdict(list)
        self._equations: list[Hypothesis] = []

    def add(self, claim: Claim, outcome: Outcome, context: Context) -> None:
        """`context` has learnt the claim."""
        left, right = claim.head, claim.term(claim.right)
        if not left or not right or outcome.purpose == "case" or outcome.standing == "failing":
            return
        for key in {key_of(side) for side in (left, right) if is_name(side)}:
            own = (rule for rule in context.definitions.get(key, ()) if rule.claim is claim)
            self._definitions[key] += [r for r in own if r.strength == "stated" and _is_general(r)]
        equation = call("=", left, right)
        stands = outcome.status in ("given", "unchecked") and claim.sign == "="
        if stands and not (claim.previous or is_name(left) or cause_of(equation)):
            closed = for_all(equation, *claim.conditions)
            where = claim.start, claim.paragraph, Scope(), claim
            self._equations.append(Hypothesis(closed, "suggested", *where, outcome.standing))

    def lending(self, claim: Claim, step: Term, traded: list[Sym], to: Context) -> Context | None:
        """The context with the nearest definitions of the traded symbols, or else with the last
        equation that ties one to the step's other symbols."""
        context, pending = to, [symbol.name for symbol in traded]
        for _ in range(MAX_BORROWED):
            rules = (self._nearest(name, claim, context) for name in pending)
            if rule := next(filter(None, rules), None):
                lent = replace(rule, strength="suggested", scope=Scope(), afresh=False)
                context = context.with_definition(lent)
                pending += free_symbols(rule.body).keys() - free_symbols(step).keys()
        if context is not to:
            return context
        tying = (e for e in reversed(self._equations) if _ties(e, claim, step, pending))
        return next(map(to.with_fact, tying), None)

    def _nearest(self, name: str, claim: Claim, context: Context) -> Definition | None:
        key = spelling(name)
        rules = () if key in context.definitions else self._definitions.get(key, ())
        others = (rule for rule in rules if rule.claim and rule.claim.opening is not claim.opening)
        return min(others, key=lambda rule: abs(rule.start - claim.start), default=None)


def _is_general(rule: Definition) -> bool:
    return bool(free_symbols(rule.body)) and not rule.passing and not cause_of(rule.body)


def _ties(equation: Hypothesis, claim: Claim, step: Term, traded: Iterable[str]) -> bool:
    """It must be a mere part of the step, or the step would be proved by saying it twice."""
    names = free_symbols(equation.proposition).keys()
    is_part = len(names) > 1 and names < free_symbols(step).keys()
    return is_part and equation.start < claim.opening.start and not names.isdisjoint(traded)
