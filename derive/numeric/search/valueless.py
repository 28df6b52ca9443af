"""Points that satisfy the facts, where one side of a claim has a value and the other has none."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from derive.numeric.core.point import Plan, Point
from derive.numeric.core.sampling import Texture
from derive.numeric.needs.uses import Style
from derive.numeric.numbers.failures import Budget, Failure, NoValue
from derive.numeric.numbers.scalars import Value
from derive.numeric.search.comparison import settle
from derive.numeric.search.trials import Question, check_built_in

WORK = 4000
POINTS = 12


def one_sided_point(question: Question) -> tuple[Point, list[Value]] | None:
    """The point and the sides there, of which one is None. A whole region must be like that: a
    simple point is only taken after a generic one, so a pole does not count."""
    plan = Plan(largest=3, styles=dict.fromkeys(question.survey.symbols, Style.ANY))
    generic = _first(question, [replace(plan, seed=seed) for seed in range(POINTS)])
    simple = [replace(plan, seed=seed, texture=Texture.SIMPLE) for seed in range(POINTS)]
    return generic and (_first(question, simple) or generic)


def _first(question: Question, plans: list[Plan]) -> tuple[Point, list[Value]] | None:
    budget = Budget(WORK)
    for plan in plans:
        with suppress(Failure):
            budget.spend(10)
            settle(point := Point(question.survey, plan, budget), question.goal)
            sides: list[Value] = [None, None]
            for k, side in enumerate(question.conclusion.args[:2]):
                with suppress(NoValue):
                    sides[k] = point.root.end(side)
            if (sides[0] is None) != (sides[1] is None) and not point.doubt:
                check_built_in(point)
                return point, sides
    return None
