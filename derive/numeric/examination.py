"""Test a claim at enough points, and say what was found."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from derive.numeric.core.point import Plan
from derive.numeric.core.sampling import Texture
from derive.numeric.counterexamples.disagreement import Disagreement
from derive.numeric.needs.assumptions import related
from derive.numeric.needs.couplings import (
    random_size,
    unstated_independence,
    unstated_joint_independence,
)
from derive.numeric.numbers.failures import (
    Budget,
    Divergent,
    Failure,
    Intractable,
    Rejected,
    TooCostly,
    Unbounded,
    Unmet,
    Unsupported,
)
from derive.numeric.search.comparison import both_vanish
from derive.numeric.search.contradictions import contradict
from derive.numeric.search.edges import probes
from derive.numeric.search.stand_ins import allows_stand_ins, changes_limits, with_fading_functions
from derive.numeric.search.ties import fails_at_a_tie, size_that_must_exceed_one
from derive.numeric.search.trials import HIGH_PRECISION, Question, Trial, may_hide_a_slip
from derive.numeric.search.valueless import one_sided_trial
from derive.numeric.search.weakness import weakness
from derive.terms import ZERO, Facts, Term, contains, operators_in
from derive.terms.kinds import is_internal
from derive.terms.operators import AVERAGES

POINTS = 4
WORK_FOR_A_CLAIM = 24_000
WORK_FOR_A_SPOT_CHECK = 10_000
SHARE_OF_A_POINT = 0.6
SHARE_AT_FULL_SIZE = 0.06  # before smaller sizes are tried
WORK_FOR_A_POINT = 6000  # that is not one of the series
WORK_WITHOUT_CONDITIONS = 2500  # for each point
WORK_FOR_ENCLOSURES = 3000  # of integrals, to make a failure rigorous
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
    suspicion: Disagreement | None = None  # a side has no value there, or stand-ins were used
    unmet: bool = False  # none was found that does
    unlikely: bool = False  # it fails at a point that proves nothing, so a proof is a long shot


Outcome = Agreement | Disagreement | Undecided


def examine(claim: Term, facts: Facts, points: int = POINTS, effort: float = 1) -> Outcome:
    """Does the claim hold wherever it is defined and the facts hold? With `points=1` this is a
    cheap spot-check. `effort` scales the work that is allowed."""
    budget = Budget(effort * (WORK_FOR_A_CLAIM if points > 1 else WORK_FOR_A_SPOT_CHECK))
    try:
        with np.errstate(all="ignore"):
            question = Question(claim, facts)
            outcome = _examine(question, points, budget)
            if not isinstance(outcome, Agreement):
                return outcome
            doubt = _untested_coupling(question) or _without_a_value(question)
            return doubt or (points > 1 and _at_a_tie(question)) or outcome
    except Failure as failure:
        return Undecided(str(failure), unmet=isinstance(failure, Rejected | Unmet))
    except RecursionError:
        return Undecided("it is nested too deeply to be evaluated")


def _examine(question: Question, points: int, budget: Budget) -> Outcome:
    try:
        outcome = _Series(question, budget).run(points)
    except Rejected as failure:
        return (
            _at_the_smallest_sizes(question, budget)
            or _without_conditions(question, points, budget)
            or _unsatisfied(question, failure)
        )
    except Unmet as failure:
        return _without_conditions(question, points, budget) or Undecided(str(failure), unmet=True)
    if isinstance(outcome, Disagreement) and contradict(question.survey.unrelated):
        return Undecided(str(Rejected()), contradictory=True)
    if isinstance(outcome, Undecided) and outcome.suspicion:
        return _without_stand_ins(question, points, outcome)
    return outcome


def _without_stand_ins(question: Question, points: int, failed: Undecided) -> Outcome:
    """Their failure may be due to a change of variable."""
    if faded := with_fading_functions(question.claim, question.facts):
        with suppress(Failure):
            budget = Budget(WORK_FOR_A_POINT * points)
            outcome = _Series(Question(faded, question.facts), budget).run(points)
            if not isinstance(outcome, Undecided):
                return outcome if isinstance(outcome, Agreement) else failed
    return Undecided(failed.reason) if changes_limits(question.claim) else failed


def _untested_coupling(question: Question) -> Undecided | None:
    """Named laws are only ever drawn independently. That can refute a claim, not confirm it."""
    if names := unstated_independence(question.claim, question.survey.facts):
        who = "${}$ and ${}$".format(*names) if len(names) > 1 else f"the ${names[0]}$"
        return Undecided(f"it holds if {who} are independent, which is not stated")
    if names := unstated_joint_independence(question.claim, question.survey.facts):
        who = "${}$, ${}$ and ${}$".format(*names)
        return Undecided(f"it may need more independence among {who} than is stated")
    if name := random_size(question.claim, question.survey.sizes, question.survey.facts):
        return Undecided(f"it holds for a fixed ${name}$, which is said to be random")
    return None


def _without_a_value(question: Question) -> Undecided | None:
    if trial := one_sided_trial(question):
        side = "left" if trial.comparison.left is None else "right"
        reason = f"its {side} side has no value in a part of the stated range"
        return Undecided(reason, suspicion=Disagreement(question, trial), unlikely=True)
    return None


def _at_a_tie(question: Question) -> Undecided | None:
    """Authors pass over such points on purpose, so a failure there is not held against them."""
    if fails_at_a_tie(question):
        return Undecided("it holds at random points, but not where values are zero or equal")
    if name := size_that_must_exceed_one(question):
        return Undecided(f"it holds at random points, but not for ${name} = 1$")
    return None


def _at_the_smallest_sizes(question: Question, budget: Budget) -> Disagreement | None:
    """A premise is easier to solve there. Much else holds there too, so only a failure counts."""
    if question.premise is not None and question.survey.sizes:
        with suppress(Failure), budget.part(WORK_FOR_A_POINT) as part:
            point, comparison = trial = question.near(Plan(sizes=(2,), largest=2), part, attempts=2)
            if not (comparison.holds or point.doubt or contradict(question.survey.unrelated)):
                return Disagreement(question, trial)
    return None


def _without_conditions(question: Question, points: int, budget: Budget) -> Agreement | None:
    """What holds without the conditions that could not be met, or even without bounds, also
    holds with them."""
    facts = question.facts
    if any(map(question.survey.couples_laws, facts.conditions)):
        return None
    relevant = related(question.claim, facts.propositions)[0]
    simple = [fact for fact in relevant if not Facts([fact]).conditions]
    unbounded = [fact for fact in simple if fact.op not in ("<", "<=", "in")]
    for kept in (
        kept for before, kept in pairwise((relevant, simple, unbounded)) if kept != before
    ):
        try:
            with budget.part(WORK_WITHOUT_CONDITIONS * points) as part:
                outcome = _Series(Question(question.claim, Facts(kept)), part).run(points)
        except Rejected:
            continue
        except Failure:
            return None
        if not isinstance(outcome, Agreement):
            return None
        if points == 1 and contradict(relevant):  # They would prove anything, so luck must not do.
            return _without_conditions(question, POINTS, Budget(WORK_FOR_A_CLAIM))
        return outcome
    return None


def _unsatisfied(question: Question, failure: Rejected) -> Undecided:
    relevant, _ = related(question.claim, question.facts.propositions)
    if contradict(relevant):
        return Undecided(str(failure), contradictory=True)
    if question.premise is not None:
        return Undecided("no values were found that satisfy its premise and the assumptions")
    return Undecided(str(failure), unmet=True)


class _Series:
    """A series of points. What the first ones teach about the claim is kept for the next."""

    def __init__(self, question: Question, budget: Budget) -> None:
        self.question, self.budget, self.plan = question, budget, Plan()
        self.obstacle = ""

    def run(self, points: int) -> Outcome:
        operators = operators_in(self.question.claim)
        if self.question.survey.has_few_values():
            operators |= {"cases"}
        further = (limits for marks, *limits in FURTHER_POINTS if points > 1 and marks & operators)
        most, work = next(further, (points, 0))
        agreed: list[Trial] = []
        before = self.budget.spent
        for seed in range(max(most, points) if self.question.survey.symbols else 1):
            enough = work if seed >= points else WORK_FOR_A_SPOT_CHECK
            if seed > 1 and self.budget.spent - before > enough:
                break
            try:
                trial = self._trial(seed, points)
            except Failure as failure:
                if seed < 2 and (not agreed or isinstance(failure, TooCostly)):
                    raise
                if seed < points and isinstance(failure, Unbounded):  # as max a f(x), for a < 0
                    raise
                continue
            if not trial.comparison.holds:
                return self._difference(trial)
            agreed.append(trial)
        if len(agreed) < min(2, points) and self.question.survey.symbols:
            raise Unsupported("too few points were found where it can be evaluated")
        telling = not all(map(_is_empty, agreed))
        for trial in probes(self.question, agreed) if points > 1 else ():
            if not trial.comparison.holds:
                return self._difference(trial)
            telling |= not _is_empty(trial)
        if points > 1 and not telling:
            return Undecided("both sides were zero at every point, as a condition in it never held")
        if points > 1 and (reason := weakness(self.question, agreed)):
            return Undecided(reason)
        if points > 1 and operators & AVERAGES and all(map(_has_a_member_held_fixed, agreed)):
            return Undecided(agreed[0].point.doubt)
        return _agreement(agreed)

    def _trial(self, seed: int, points: int) -> Trial:
        texture = Texture.WILD if seed >= points and seed % 3 else Texture.GENERIC
        styles = self.plan.styles if seed % 4 > 1 else {}
        trial = self._adapting(replace(self.plan, seed=seed, texture=texture, styles=styles))
        point, plan = trial.point, trial.point.plan
        self.plan = replace(
            self.plan, styles=plan.styles, largest=plan.largest, by_stand_in=plan.by_stand_in
        )
        if seed < 2 and trial.comparison.holds and point.rigorous and may_hide_a_slip(point):
            with suppress(Failure), self.budget.part(WORK_FOR_A_POINT) as part:
                return self.question.near(replace(plan, precision=HIGH_PRECISION), part)
        return trial

    def _adapting(self, plan: Plan) -> Trial:
        """Where evaluation is out of reach, try smaller sizes, then stand-ins for integrals."""
        can_shrink = plan.largest > SMALL_SIZE and self.question.survey.counts
        share = SHARE_AT_FULL_SIZE if can_shrink else SHARE_OF_A_POINT
        try:
            with self.budget.part(share * self.budget.allowed) as part:
                return self.question.near(plan, part)
        except (Intractable, Divergent, Unmet) as failure:
            if can_shrink and isinstance(failure.__cause__ or failure, TooCostly):
                return self._adapting(replace(plan, largest=SMALL_SIZE))
            if plan.by_stand_in or plan.seed or isinstance(failure, Unmet):
                raise
            if not allows_stand_ins(self.question.conclusion):
                raise
            self.obstacle = str(failure)
            with suppress(Failure):
                return self._adapting(replace(plan, by_stand_in=True))
            raise

    def _difference(self, trial: Trial) -> Disagreement | Undecided:
        plan = trial.point.plan
        if plan.by_stand_in and {"derivative", "indicator"} <= operators_in(self.question.claim):
            return Undecided(self.obstacle)  # A finite sum of steps has no slope.
        if plan.by_stand_in or trial.point.doubt:
            suspicion = None if trial.point.doubt else Disagreement(self.question, trial)
            return Undecided(self.obstacle or trial.point.doubt, suspicion=suspicion, unlikely=True)
        budget = Budget(WORK_FOR_ENCLOSURES)
        for seed in () if trial.point.rigorous else range(plan.seed, plan.seed + 3):
            with suppress(Failure), budget.part(budget.left) as part:
                careful = self.question.near(replace(plan, seed=seed, careful=True), part)
                point, found = careful
                if point.rigorous and not point.doubt and not found.holds:
                    return Disagreement(self.question, careful)
                if found.holds and seed == plan.seed:
                    return Undecided("two ways of integrating it disagree")
        return Disagreement(self.question, trial)


def _has_a_member_held_fixed(trial: Trial) -> bool:
    """A random variable outside the range of its family is drawn once, so has no variance."""
    return any(trial.point.survey.facts.has(name, "random") for name, _ in trial.point.beyond)


def _is_empty(trial: Trial) -> bool:
    """Do the sides agree only in that their conditions fail?"""
    _, left, right, _, claim, *_ = trial.comparison
    if claim is None or not contains(claim, "indicator", "cases"):
        return False
    has_few_nodes = trial.point.plan.by_stand_in or bool(trial.point.doubt)
    return (has_few_nodes or ZERO not in claim.args) and both_vanish(left, right)


def _agreement(trials: list[Trial]) -> Agreement:
    def sizes(trial: Trial) -> str:
        values = trial.point.values
        return ", ".join(
            f"{name} = {values[name]}" for name in trial.point.survey.sizes if not is_internal(name)
        )

    listed = list(dict.fromkeys(filter(None, map(sizes, trials))))[:4]
    return Agreement(len(trials), "; ".join(listed), max(t.comparison.gap for t in trials))
