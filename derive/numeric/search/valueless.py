"""Where the stated range of a symbol gives one side of a claim a value, and the other none.

So log x^2 = 2 log x is not confirmed for every real x, nor a geometric series for every positive
ratio. Where no range is stated, a claim is taken to speak of the values that it can have.
"""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import cycle

from flint import ctx

from derive.numeric.core.point import PRECISION, Plan, Point
from derive.numeric.core.sampling import Texture
from derive.numeric.needs.uses import Style
from derive.numeric.numbers.failures import Budget, Failure, NoValue
from derive.numeric.numbers.scalars import Value
from derive.numeric.search.comparison import Comparison, settle
from derive.numeric.search.trials import Question, Trial, check_built_in
from derive.terms import contains, free_symbols

WORK = 1500
_LOW, _HIGH = Style.FRACTION, Style.LARGE
STYLES = ((Style.NEGATIVE,), (_HIGH,), (_LOW,), (_HIGH, _LOW), (_LOW, _HIGH))  # taken in turn


def one_sided_trial(question: Question) -> Trial | None:
    """The side without a value is None. A whole region must be like that: a simple point is only
    taken after a generic one, so a pole does not count."""
    claim, survey = question.conclusion, question.survey
    ranged = [name for name in survey.symbols if _has_a_stated_range(question, name)]
    is_styled = any(
        name in survey.styles and not survey.domain(name).lower
        for name in ranged
        if name in free_symbols(claim)
    )
    may_diverge = contains(claim, "infinity") or (survey.facts.laws and contains(claim, "expect"))
    if claim.op not in ("=", "<", "<=") or not (is_styled or (ranged and may_diverge)):
        return None
    budget = Budget(WORK)
    for styles in STYLES[: 3 if len(ranged) == 1 else None]:
        plan = Plan(sizes=(2,), styles=dict(zip(ranged, cycle(styles))))
        if generic := _trial(question, plan, ranged, budget):
            simple = (replace(plan, seed=seed, texture=Texture.SIMPLE) for seed in range(3))
            found = (_trial(question, plan, ranged, Budget(WORK)) for plan in simple)
            return next(filter(None, found), generic)
    return None


def _has_a_stated_range(question: Question, name: str) -> bool:
    stated = question.survey.stated.domains.get(name)
    if not stated or "random" in stated.traits or question.survey.is_whole(name):
        return False
    return bool("real" in stated.traits or stated.lower or stated.upper)


def _trial(question: Question, plan: Plan, ranged: list[str], budget: Budget) -> Trial | None:
    survey, claim = question.survey, question.conclusion
    sides: list[Value] = [None, None]
    with suppress(Failure), ctx.workprec(PRECISION):
        budget.spend(10)
        settle(point := Point(survey, plan, budget), question.goal)
        for k, side in enumerate(claim.args):
            try:
                sides[k] = point.root.end(side)
            except NoValue as failure:
                causes = {name for name in failure.culprits if name in point.values}
                unknown = {x for x in causes - set(ranged) if not survey.facts.has(x, "random")}
                if unknown or not causes:
                    return None
        if (sides[0] is None) != (sides[1] is None) and point.rigorous and not point.doubt:
            check_built_in(point)
            point.rigorous = False  # Nothing is shown to differ.
            return Trial(point, Comparison(False, sides[0], sides[1], claim=claim))
    return None
