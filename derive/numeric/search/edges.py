"""The points that moderate random draws miss: large sizes, extreme values and remote cases."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

from flint import fmpq

from derive.numeric.core.point import Plan
from derive.numeric.core.propositions import truth
from derive.numeric.numbers.arrays import assemble, entries, sizes_of, spread
from derive.numeric.numbers.failures import Budget, Failure, Undefined
from derive.numeric.numbers.scalars import HALF, Scalar, Value, is_infinite, is_whole
from derive.numeric.search.comparison import NO_MARGIN
from derive.numeric.search.trials import Question, Trial
from derive.terms import ONE, ZERO, Term, call, contains, free_symbols, operands, shape, subterms
from derive.terms.operators import MATRIX_TRAITS

WORK_FOR_CASES = 2500
WORK_FOR_A_CASE = 12_000  # that no point has reached
WORK_FOR_A_DESCENT = 2500  # from one start
MOST_BOUNDARIES = 6
LARGE_SIZES = ((12, 2, 3), (40, 3, 2), (2, 12, 3), (3, 40, 2))
STEPS = ("floor", "ceil", "indicator", "cases")
FACTORS = [fmpq(10) ** k for k in (1, -1, 3, -3, 6, -6)]
SHARES = [fmpq(1, 10**k) for k in (2, 6)]  # of an interval, by which its ends are approached
MOST_ROUNDS = 12
ROOT_REACH = 20


def probes(question: Question, trials: list[Trial]) -> Iterator[Trial]:
    """Further trials, where those that agree leave most room for a failure."""
    yield from _beside_boundaries(question, trials[0].point.plan)
    yield from _unmet_equalities(question, trials)
    yield from _other_roots(question, trials[0].point.plan)
    closest = min(trials, key=lambda trial: trial.comparison.margin)
    if closest.comparison.margin == NO_MARGIN and not contains(question.conclusion, *STEPS):
        return
    yield _descent(question, closest, Budget(WORK_FOR_A_DESCENT))
    for sizes in LARGE_SIZES[: 4 if len(question.survey.counts) > 1 else 2]:
        plan, budget = replace(trials[0].point.plan, sizes=sizes), Budget(WORK_FOR_A_DESCENT)
        with suppress(Failure):
            if question.survey.counts:
                yield _descent(question, question.near(plan, budget, 2), budget)


def _other_roots(question: Question, plan: Plan) -> Iterator[Trial]:
    """From far above and below, Newton's method finds the outermost solutions of a premise."""
    unknowns = question.goal.unknowns if question.goal else ()
    signed = any(name in question.survey.styles for name in unknowns)
    for reach in (ROOT_REACH, -ROOT_REACH)[: 2 - signed] if unknowns else ():
        with suppress(Failure):
            yield question.at(replace(plan, reach=reach), Budget(WORK_FOR_CASES))


def _beside_boundaries(question: Question, plan: Plan) -> Iterator[Trial]:
    """A point on each side of each place where the claim changes its formula."""
    budget = Budget(WORK_FOR_CASES)
    for (a, b), side in product(_compared(question, "<", "<="), (1, -1)):
        for distance in (ONE / 7, ONE):  # The second is for whole numbers.
            with suppress(Failure), budget.part(WORK_FOR_CASES / 4) as part:
                yield _where(call("=", a, b + side * distance), question, plan, part)
                break


def _unmet_equalities(question: Question, trials: list[Trial]) -> Iterator[Trial]:
    """A point in each case of the form a = b that none was in. Unless the facts exclude such a
    case or the claim has no value there, it must be evaluated."""
    for equality in (call("=", *pair) for pair in _compared(question, "=", "!=")):
        if not any(_holds_at(trial, equality) for trial in trials):
            with suppress(Undefined):
                yield _where(equality, question, trials[0].point.plan, Budget(WORK_FOR_A_CASE))


def _holds_at(trial: Trial, condition: Term) -> bool:
    with suppress(Failure):
        trial.point.budget.renew(WORK_FOR_CASES)
        return truth(trial.point.root, condition)
    return False


def _where(equation: Term, question: Question, plan: Plan, budget: Budget) -> Trial:
    found = Question(question.claim, question.facts.plus(equation)).near(plan, budget, 2).point
    return question.at(replace(found.plan, given=found.values), budget)


def _compared(question: Question, *relations: str) -> list[tuple[Term, ...]]:
    """The pairs of scalars that are compared, unless a sum or a mean runs over them."""
    found: list[tuple[Term, ...]] = []
    for part in subterms(question.conclusion):
        if part.op in ("abs", "sign", "max", "min") and len(part.args) <= 2 and "<" in relations:
            found.append((*part.args, ZERO)[:2])
        elif part.op in ("indicator", "cases"):
            tests = call("and", *(part.args[1::2] or part.args))
            parts = operands(tests, dict.fromkeys(["and", "or", "not"]))
            found += (test.args for test in parts if test.op in relations)
    free, facts = free_symbols(question.conclusion), question.survey.facts
    return [
        pair
        for pair in dict.fromkeys(found)
        if not any(map(shape, pair)) and (names := free_symbols(call("tuple", *pair)))
        if all(name in free and not facts.has(name, "random") for name in names)
    ][:MOST_BOUNDARIES]


def _descent(question: Question, best: Trial, budget: Budget) -> Trial:
    """Move one symbol at a time while that narrows the margin of an inequality: first in leaps,
    then in ever shorter steps. An equation only leaps, and a tie is no failure here."""
    step = None
    for _ in range(MOST_ROUNDS):
        before = best
        for name in best.movable():
            with suppress(Failure):
                for value in _leaps(best, name) if step is None else _steps(best, name, step):
                    budget.require(WORK_FOR_A_DESCENT / 100)
                    with suppress(Failure), budget.part(WORK_FOR_A_DESCENT / 3) as part:
                        trial = question.at(best.moved({name: value}), part)
                        margin = trial.comparison.margin
                        gains = margin < best.comparison.margin or not trial.comparison.holds
                        if gains and any(margin):
                            best = trial
                    if not best.comparison.holds:
                        return best
        if best.comparison.margin == NO_MARGIN:
            break
        step = HALF if step is None else step / 3 if best is before else step
    return best


def _leaps(trial: Trial, name: str) -> Iterator[Value]:
    """Other scales, the ends of the symbol's interval, and arrays that are flat or one spike."""
    value, within = trial.point.values[name], trial.within(name)
    low, high = within.low, within.high
    sizes, (first, *_) = sizes_of(value), entries(value)
    options = [value * factor for factor in FACTORS]
    if not trial.point.survey.domain(name).traits & MATRIX_TRAITS:
        width = 1 if is_infinite(low) or is_infinite(high) else high - low
        ends = [(end, side) for end, side in ((low, 1), (high, -1)) if not is_infinite(end)]
        near = [end + side * width * share for end, side in ends for share in SHARES]
        spike = assemble([first, *(x * SHARES[0] for x in entries(value)[1:])], sizes)
        flat = [spread(first, sizes), spike] if sizes else []
        options = [*flat, *options, -value, *(spread(x, sizes) for x in near)]
    whole = trial.point.survey.is_whole(name)
    for option in options:
        if all(within.holds(x) and (is_whole(x) or not whole) for x in entries(option)):
            yield option


def _steps(trial: Trial, name: str, step: Scalar) -> Iterator[Value]:
    value, survey = trial.point.values[name], trial.point.survey
    if survey.domain(name).traits & MATRIX_TRAITS:
        return
    items, within = entries(value), trial.within(name)
    for (k, x), side in product(enumerate(items), (1, -1)):
        moved = x + (side if survey.is_whole(name) else side * step * (x or 1))
        if within.holds(moved):
            yield assemble([*items[:k], moved, *items[k + 1 :]], sizes_of(value))
