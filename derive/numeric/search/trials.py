"""Find a point where the facts hold and a claim has a truth value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import NamedTuple

from flint import arb, ctx, fmpq

from derive.numeric.core.point import Plan, Point
from derive.numeric.core.propositions import truth
from derive.numeric.core.sampling import Interval, Texture
from derive.numeric.needs.survey import Survey
from derive.numeric.needs.uses import Style
from derive.numeric.numbers.failures import Budget, Divergent, Imprecise, Rejected, Undefined
from derive.numeric.numbers.scalars import UNIT, Value
from derive.numeric.search.comparison import Comparison, compare, settle
from derive.numeric.search.equations import Goal
from derive.terms import Facts, Term, call, contains, free_symbols, name_of
from derive.terms.operators import MATRIX_TRAITS

HIGH_PRECISION = 2048
EXTREME = 2.0**80
ATTEMPTS = 30
# After each kind of failure: how many points are drawn in any case, and for how much work more are.
PATIENCE = (
    (Rejected, (2, 700)),
    (Imprecise, (3, 0)),
    (Divergent, (3, 1500)),
    (Undefined, (6, 1500)),
)
STYLES = (
    *(Style.ANY, Style.ANY, Style.POSITIVE, Style.POSITIVE, Style.FRACTION, Style.FRACTION),
    *(Style.LARGE, Style.DEFINITE, Style.DEFINITE, Style.NEGATIVE),
)


class Trial(NamedTuple):
    point: Point
    comparison: Comparison

    def movable(self) -> list[str]:
        """The symbols whose values can be chosen, now that the sizes are."""
        point, survey = self.point, self.point.survey
        fixed = {
            *point.solved,
            *survey.sizes,
            *survey.axes,
            *filter(survey.is_outcome, survey.labels),
        }
        return [name for name in point.values if name in survey.symbols and name not in fixed]

    def within(self, name: str) -> Interval:
        """Where a symbol's entries are looked for. That is not where a failure is far-fetched."""
        style = self.point.style(name)
        within = self.point.interval(name).styled(Style.ANY if style is Style.DEFINITE else style)
        return within.above(UNIT, False) if name in self.point.survey.counts else within

    def moved(self, values: Mapping[str, Value]) -> Plan:
        """The plan of this point with some values changed. Equations are solved anew."""
        kept = {name: x for name, x in self.point.values.items() if name not in self.point.solved}
        return replace(self.point.plan, given={**kept, **values})


class Question:
    """A claim under its facts. The premise of an implication is one more fact."""

    def __init__(self, claim: Term, facts: Facts) -> None:
        while _is_for_endless_values(claim, facts):  # A free symbol is tried at many more.
            claim, facts = claim.args[2], facts.plus(call("in", *claim.args[:2]))
        self.claim, self.facts = claim, facts
        self.premise, self.conclusion, self.goal = None, claim, None
        if claim.op == "implies":
            self.premise, self.conclusion, *unknowns = claim.args
            self.goal = Goal(tuple(map(name_of, unknowns)), self.conclusion)
        self.survey = Survey(self.conclusion, facts, self.premise)

    def at(self, plan: Plan, budget: Budget) -> Trial:
        """Raises Undefined where there is no answer."""
        with ctx.workprec(plan.precision):
            budget.spend(10)
            point = Point(self.survey, plan, budget)
            settle(point, self.goal)
            try:
                comparison = compare(point.root, self.conclusion)
            except Imprecise:
                if plan.precision == HIGH_PRECISION or not point.rigorous:
                    raise
                return self.at(replace(plan, precision=HIGH_PRECISION), budget)
            if not comparison.holds:
                check_built_in(point)
            return Trial(point, comparison)

    def near(self, plan: Plan, budget: Budget, attempts: int = ATTEMPTS) -> Trial:
        """Draw again whatever is to blame, until there is an answer."""
        rng, reported = Random(plan.seed), None
        for attempt in range(attempts):
            try:
                return self.at(plan, budget)
            except Undefined as failure:
                if reported is None or not isinstance(failure, Rejected):
                    reported = failure
                culprits = self._with_causes(failure.culprits or list(self.survey.symbols))
                least, work = next(row for kind, row in PATIENCE if isinstance(failure, kind))
                if not culprits or (attempt + 1 >= least and budget.spent > work):
                    break
                plan = self._redrawn(plan, culprits, rng, attempt)
        assert reported is not None
        raise reported

    def _with_causes(self, culprits: list[str]) -> list[str]:
        """With their sizes, and the symbols that bound them or govern their laws."""
        survey, found = self.survey, dict.fromkeys(culprits)
        for name in culprits:
            domain = survey.domain(name)
            terms = [bound.value for bound in domain.lower + domain.upper]
            terms += survey.symbols[name].shape if name in survey.symbols else ()
            terms += survey.facts.laws[name][1:] if name in survey.facts.laws else ()
            found.update(dict.fromkeys(other for term in terms for other in free_symbols(term)))
        known = [name for name in found if name in survey.symbols]
        return known or list(survey.symbols)

    def _redrawn(self, plan: Plan, culprits: list[str], rng: Random, attempt: int) -> Plan:
        """Luck is tried first, then positive values, then a style for each symbol, and last
        values of any size."""
        redrawn = {**plan.redrawn, **dict.fromkeys(culprits, attempt + 1)}
        styles = dict(plan.styles)
        for name in culprits if attempt else ():
            if attempt in (2, 4):
                is_matrix = len(self.survey.symbols[name].shape) > 1
                styles[name] = Style.DEFINITE if attempt == 2 or is_matrix else Style.FRACTION
            elif attempt > 4 and rng.random() < 0.6:
                styles[name] = rng.choice(STYLES)
        further = attempt > ATTEMPTS // 2 and plan.texture is Texture.GENERIC
        texture = Texture.WILD if further else plan.texture
        return replace(plan, redrawn=redrawn, styles=styles, texture=texture)


def _is_for_endless_values(claim: Term, facts: Facts) -> bool:
    if claim.op != "forall" or not (
        claim.args[1].op == "interval" or contains(claim.args[1], "infinity")
    ):
        return False
    return all(name_of(claim.args[0]) not in free_symbols(x) for x in (claim, *facts.propositions))


def check_built_in(point: Point) -> None:
    """Constant bounds and traits are built into the draws, but not every combination can be."""
    for fact in point.survey.built_in:
        if not truth(point.root, fact):
            raise Rejected(free_symbols(fact))
    for name in list(point.values):
        symbol = point.survey.symbols.get(name)
        traits = point.survey.domain(name).traits & MATRIX_TRAITS
        for trait in sorted(traits) if symbol else ():
            if not truth(point.root, call(trait, point.survey.symbols[name])):
                raise Rejected([name])


def may_hide_a_slip(point: Point) -> bool:
    """Is some part so large or small that a difference could be lost in rounding?"""
    numbers = (x for x in point.root.memo.values() if type(x) in (arb, fmpq))
    sizes = (abs(arb(x)) for x in numbers)
    return any(size > EXTREME or 0 < size < 1 / EXTREME for size in sizes)
