"""A point where a claim fails, and what can be learnt there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import ctx, fmpq

from derive.numeric.counterexamples.showing import counterexample
from derive.numeric.counterexamples.shrinking import simplest
from derive.numeric.numbers.arrays import pairs, sizes_of
from derive.numeric.numbers.failures import Budget, Failure, Imprecise
from derive.numeric.numbers.scalars import is_infinite, may_vanish, to_float
from derive.numeric.search.comparison import compare
from derive.numeric.search.trials import Question, Trial
from derive.results import Counterexample, Curve
from derive.terms import Facts, Term, free_symbols
from derive.terms.flaws import clash, flaw

WORK_FOR_A_REPAIR = 200  # beyond twice the cost of the failing point
WORK_FOR_A_NEW_POINT = 1500
WORK_FOR_SHOWING = 8000
CURVE_POINTS = 25


class Disagreement:
    """It is `rigorous` if exact or ball arithmetic shows the failure, at a point that satisfies
    every fact."""

    def __init__(self, question: Question, trial: Trial) -> None:
        self._question, self._trial = question, trial
        self.rigorous = trial.point.rigorous
        self.is_one_sided = trial.comparison.is_one_sided  # the other side has no value
        self._cost = trial.point.budget.spent

    def holds(self, claim: Term) -> bool:
        """Does another claim hold at this point? One with further facts gets its own point, if
        points are cheap."""
        question, point = self._question, self._trial.point
        point.budget.renew(2 * self._cost + WORK_FOR_A_REPAIR)
        with suppress(Failure, RecursionError), ctx.workprec(point.plan.precision):
            premise, conclusion = claim.args[:2] if claim.op == "implies" else (None, claim)
            if flaw(claim) or clash([claim, *question.survey.symbols.values()]):
                return False
            if premise == question.premise and self._restricted.isdisjoint(free_symbols(claim)):
                with suppress(Imprecise):  # A new point can have more digits.
                    return compare(point.root, conclusion).holds
            if self._cost <= WORK_FOR_A_NEW_POINT:
                other = Question(claim, question.facts)
                return other.near(point.plan, point.budget, 2).comparison.holds
        return False

    def forget(self) -> None:
        """Keep the point, but not what was computed at it."""
        self._trial.point.assign({})

    @cached_property
    def _restricted(self) -> set[str]:
        """The symbols that this point cannot draw on demand, for facts that it left aside."""
        survey = self._question.survey
        aside = Facts(survey.unrelated)
        random = {name for name in aside.domains if aside.has(name, "random")}
        return random.union(*map(free_symbols, aside.conditions)) - survey.symbols.keys()

    def counterexample(self, shown: Mapping[str, Term] | None = None) -> Counterexample:
        """At the simplest point that was found. It gives the values of the claim's symbols, or of
        the terms that are to be `shown`, such as defined symbols, under their LaTeX."""
        with ctx.workprec(self._simplest.point.plan.precision):
            self._simplest.point.budget.renew(WORK_FOR_SHOWING)
            return counterexample(self._question.claim, self._simplest, shown)

    def as_found(self) -> Counterexample:
        """At the point that was drawn, which costs far less."""
        with ctx.workprec(self._trial.point.plan.precision):
            self._trial.point.budget.renew(WORK_FOR_SHOWING)
            return counterexample(self._question.claim, self._trial, None)

    @cached_property
    def _simplest(self) -> Trial:
        if self.is_one_sided:
            return self._trial
        return simplest(self._question, self._trial, self._cost)

    def curve(self) -> Curve | None:
        """Both sides against one real variable, through the counterexample."""
        point, comparison = self._simplest
        claim, survey = comparison.claim, point.survey
        if claim is None or comparison.twin or survey.equations or comparison.is_one_sided:
            return None
        differing = (
            k
            for k, (a, b) in enumerate(pairs(*comparison[1:3]))
            if is_infinite(a) or is_infinite(b) or not may_vanish(a - b)
        )
        entry = next(differing, 0)
        for name in free_symbols(claim):
            if (
                name in point.values
                and not sizes_of(point.values[name])
                and not survey.is_whole(name)
            ):
                rows = list(self._along(name, entry))
                if len(rows) > CURVE_POINTS // 2 and len({row[1:] for row in rows}) > 1:
                    return Curve(name, *zip(*rows, strict=True))
        return None

    def _along(self, name: str, entry: int) -> Iterator[tuple[float, float, float]]:
        point, budget = self._simplest.point, Budget(WORK_FOR_SHOWING)
        point.budget.renew(WORK_FOR_SHOWING)
        within, centre = point.interval(name), point.values[name]
        low = centre - 2 if is_infinite(within.low) or centre - 2 > within.low else within.low
        high = centre + 2 if is_infinite(within.high) or centre + 2 < within.high else within.high
        for k in range(1, CURVE_POINTS + 1):
            x = low + (high - low) * fmpq(k, CURVE_POINTS + 1)
            with suppress(Failure):
                plan = replace(point.plan, given={**point.values, name: x}, careful=False)
                _, found = self._question.at(plan, budget)
                if found.claim == self._simplest.comparison.claim:
                    left, right = map(to_float, pairs(found.left, found.right)[entry])
                    if np.isfinite([left, right]).all():
                        yield to_float(x), left, right
