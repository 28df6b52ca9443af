"""Test a claim at enough points, and say what was found."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from derive.numeric.assumptions import operators_in, related
from derive.numeric.disagreement import Disagreement
from derive.numeric.failures import (
    Budget,
    Divergent,
    Failure,
    Intractable,
    Rejected,
    TooCostly,
    Unmet,
    Unsupported,
)
from derive.numeric.point import Plan
from derive.numeric.sampling import Texture
from derive.numeric.search import HIGH_PRECISION, Question, Trial, may_hide_a_slip
from derive.numeric.survey import ABOUT_LAWS
from derive.terms import TRUE, Facts, Term, call

WORK_FOR_A_POINT = 20_000
WORK_FOR_A_CLAIM = 40_000
SMALL_SIZE = 3

# A claim with one of these operators may hold in a large region and still be false. It gets
# further points, while they are cheap: at most this many, for this much work.
FURTHER_POINTS = (
    ({"<", "<=", "cases", "indicator", "abs", "max", "min", "sign", "floor", "ceil"}, 80, 6000),
    ({"sqrt", "pow", "log", "norm", "arcsin", "arccos", "arctan", "implies", "or"}, 12, 600),
)


@dataclass(frozen=True)
class Agreement:
    points: int
    sizes: str  # as in "n = 4, d = 3; n = 5, d = 6"
    gap: float  # the largest difference between the sides, relative to their size


@dataclass(frozen=True)
class Undecided:
    reason: str
    contradictory: bool = False  # no point satisfies the facts
    suspicion: Disagreement | None = None  # it fails if its integrals are taken as finite sums


Outcome = Agreement | Disagreement | Undecided


def examine(claim: Term, facts: Facts, points: int = 4) -> Outcome:
    """Does the claim hold wherever it is defined and the facts hold? With `points=1` this is a
    cheap spot-check."""
    try:
        with np.errstate(all="ignore"):
            return _examine(Question(claim, facts), points)
    except Failure as failure:
        return Undecided(str(failure))
    except RecursionError:
        return Undecided("it is nested too deeply to be evaluated")


def _examine(question: Question, points: int) -> Outcome:
    try:
        outcome = _Series(question).run(points)
    except Rejected as failure:
        found = _at_the_smallest_sizes(question) or _without_conditions(question, points)
        return found or _unsatisfied(question, failure)
    except Unmet as failure:
        return _without_conditions(question, points) or Undecided(str(failure))
    if isinstance(outcome, Disagreement) and _contradict(question.survey.unrelated):
        return Undecided(str(Rejected()), contradictory=True)
    return outcome


def _at_the_smallest_sizes(question: Question) -> Disagreement | None:
    """A premise is easier to solve there. Much else holds there too, so only a failure counts."""
    if question.premise is not None and question.survey.sizes:
        with suppress(Failure):
            trial = question.near(Plan(largest=2), Budget(WORK_FOR_A_POINT), attempts=2)
            if not (
                trial.comparison.holds
                or trial.point.doubt
                or _contradict(question.survey.unrelated)
            ):
                return Disagreement(question, trial)
    return None


def _without_conditions(question: Question, points: int) -> Agreement | None:
    """What holds without the conditions that could not be met, or even without bounds, also
    holds with them."""
    facts = question.facts
    if any(map(question.survey.couples_laws, facts.conditions)):
        return None
    relevant = related(question.claim, facts.propositions)[0]
    simple = [fact for fact in relevant if not Facts([fact]).conditions]
    unbounded = [fact for fact in simple if fact.op not in ("<", "<=", "in")]
    for before, kept in pairwise((relevant, simple, unbounded)):
        with suppress(Rejected):
            if kept != before:
                return _agrees(Question(question.claim, Facts(kept)), points)
    return None


def _agrees(question: Question, points: int) -> Agreement | None:
    try:
        outcome = _Series(question).run(points)
    except Rejected:
        raise
    except Failure:
        return None
    return outcome if isinstance(outcome, Agreement) else None


def _unsatisfied(question: Question, failure: Rejected) -> Undecided:
    relevant, _ = related(question.claim, question.facts.propositions)
    if _contradict(relevant):
        return Undecided(str(failure), contradictory=True)
    if question.premise is not None:
        return Undecided("no values were found that satisfy its premise and the assumptions")
    return Undecided(str(failure))


def _contradict(propositions: list[Term]) -> bool:
    """Facts about unknown functions and distributions are left out: to fail at building those
    shows nothing."""
    plain = [fact for fact in propositions if not operators_in(fact) & {*ABOUT_LAWS, "apply"}]
    while plain:
        linked, others = related(plain[0], plain[1:])
        group, plain = [plain[0], *linked], others
        try:
            Question(call("implies", call("and", *group), call("not", TRUE)), Facts()).near(
                Plan(), Budget(WORK_FOR_A_POINT)
            )
        except Rejected:
            return True
        except Failure:
            continue
    return False


class _Series:
    """A series of points. What the first ones teach about the claim is kept for the next."""

    def __init__(self, question: Question) -> None:
        self.question, self.plan = question, Plan()
        self.spent = 0.0
        self.obstacle = ""

    def run(self, points: int) -> Outcome:
        operators = operators_in(self.question.claim)
        further = (limits for marks, *limits in FURTHER_POINTS if points > 1 and marks & operators)
        most, work = next(further, (points, 0))
        agreed: list[Trial] = []
        for seed in range(max(most, points) if self.question.survey.symbols else 1):
            if self.spent > (work if seed >= points else WORK_FOR_A_CLAIM):
                break
            try:
                trial = self._trial(seed, points)
            except Failure:
                if seed < 2 and not (agreed and self.spent < WORK_FOR_A_POINT):
                    raise
                continue
            if not trial.comparison.holds:
                return self._difference(trial)
            agreed.append(trial)
        if len(agreed) < min(2, points) and self.question.survey.symbols:
            raise Unsupported("too few points were found where it can be evaluated")
        return _agreement(agreed)

    def _trial(self, seed: int, points: int) -> Trial:
        texture = Texture.WILD if seed >= points and seed % 3 else Texture.GENERIC
        styles = self.plan.styles if seed % 4 > 1 else {}
        trial = self._adapting(replace(self.plan, seed=seed, texture=texture, styles=styles))
        plan = trial.point.plan
        self.plan = replace(
            self.plan, styles=plan.styles, largest=plan.largest, by_stand_in=plan.by_stand_in
        )
        if (
            seed < 2
            and trial.comparison.holds
            and trial.point.rigorous
            and may_hide_a_slip(trial.point)
        ):
            with suppress(Failure):
                return self._within_budget(replace(plan, precision=HIGH_PRECISION))
        return trial

    def _adapting(self, plan: Plan) -> Trial:
        """Where evaluation is out of reach, try smaller sizes, then stand-ins for integrals."""
        try:
            return self._within_budget(plan)
        except (Intractable, Divergent, Unmet) as failure:
            costly = isinstance(failure.__cause__ or failure, TooCostly)
            if costly and plan.largest > SMALL_SIZE and self.question.survey.counts:
                return self._adapting(replace(plan, largest=SMALL_SIZE))
            if plan.by_stand_in or plan.seed or isinstance(failure, Unmet):
                raise
            self.obstacle = str(failure)
            with suppress(Failure):
                return self._adapting(replace(plan, by_stand_in=True))
            raise

    def _within_budget(self, plan: Plan) -> Trial:
        budget = Budget(WORK_FOR_A_POINT)
        try:
            return self.question.near(plan, budget)
        finally:
            self.spent += WORK_FOR_A_POINT - budget.left

    def _difference(self, trial: Trial) -> Disagreement | Undecided:
        if trial.point.plan.by_stand_in or trial.point.doubt:
            suspicion = None if trial.point.doubt else Disagreement(self.question, trial)
            return Undecided(self.obstacle or trial.point.doubt, suspicion=suspicion)
        plan = trial.point.plan
        for seed in () if trial.point.rigorous else range(plan.seed, plan.seed + 3):
            with suppress(Failure):
                point, found = careful = self._within_budget(replace(plan, seed=seed, careful=True))
                if point.rigorous and not point.doubt and not found.holds:
                    return Disagreement(self.question, careful)
                if found.holds and seed == plan.seed:
                    return Undecided("two ways of integrating it disagree")
        return Disagreement(self.question, trial)


def _agreement(trials: list[Trial]) -> Agreement:
    def sizes(trial: Trial) -> str:
        values = trial.point.values
        return ", ".join(f"{name} = {values[name]}" for name in trial.point.survey.sizes)

    listed = list(dict.fromkeys(filter(None, map(sizes, trials))))[:4]
    return Agreement(len(trials), "; ".join(listed), max(t.comparison.gap for t in trials))
