"""The points that random draws never hit: where values are zero, or equal to each other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.numeric.core.point import Plan, Point
from derive.numeric.core.sampling import Texture
from derive.numeric.numbers.failures import Budget, Failure
from derive.numeric.search.trials import Question
from derive.terms import TWO, Term, call, free_symbols, operands, operators_in, shape
from derive.terms.kinds import is_internal

WORK_FOR_TIES = 2000
SIMPLEST_POINTS = 12
MOST_FACTORS = 4
UNIT_SIZES = ((1,), (1, 2, 3), (2, 1, 3))
JUMPS = {"<", "!=", "floor", "ceil", "sign", "indicator", "cases", "rank"}


def fails_at_a_tie(question: Question) -> bool:
    """As x^2 > 0 does, and the step from ab = ac to b = c."""
    budget = Budget(WORK_FOR_TIES)
    return any(_failure(tied, plan, budget) for tied, plan in _ties(question))


def size_that_must_exceed_one(question: Question) -> str:
    """One that the author names, and that the facts allow to be one."""
    named = [name for name in question.survey.counts if not is_internal(name)]
    budget = Budget(WORK_FOR_TIES)
    for sizes in UNIT_SIZES[: 2 * len(question.survey.counts) - 1] if named else ():
        point = _failure(question, Plan(sizes=sizes), budget)
        if point and (units := [name for name in named if point.values.get(name) == 1]):
            return units[0]
    return ""


def _failure(question: Question, plan: Plan, budget: Budget) -> Point | None:
    with suppress(Failure):
        point, comparison = question.at(plan, budget)
        if not comparison.holds and point.rigorous and not point.doubt and not point.beyond:
            return point
    return None


def _ties(question: Question) -> Iterator[tuple[Question, Plan]]:
    """Only a premise or a jump lets a claim fail at such a point and nowhere near it."""
    for factor in _factors(question.premise)[:MOST_FACTORS] if question.premise else ():
        yield Question(question.claim, question.facts.plus(call("=", factor, 0))), Plan(largest=3)
    if JUMPS.isdisjoint(operators_in(question.conclusion)):
        return
    yield question, Plan(texture=Texture.TIED, largest=3)
    if zeros := [call("=", base, 0) for base in _squared(question.conclusion)]:
        yield Question(question.claim, question.facts.plus(*zeros)), Plan(largest=3)
    for seed in range(SIMPLEST_POINTS):
        yield question, Plan(seed, Texture.SIMPLEST, largest=2)


def _factors(premise: Term) -> list[Term]:
    """The scalars by which the terms of a premise are multiplied."""
    terms = operands(premise, {**dict.fromkeys(["=", "add", "neg"]), "div": 1})
    factors = (factor for term in terms if term.op == "mul" for factor in term.args)
    return [
        factor for factor in dict.fromkeys(factors) if free_symbols(factor) and not shape(factor)
    ]


def _squared(term: Term) -> Iterator[Term]:
    """The formulas whose squares or lengths are taken."""
    around = {**dict.fromkeys(["<", "!=", "add", "neg", "mul", "sqrt"]), "div": 1}
    for part in operands(term, around):
        if part.op in ("abs", "norm") or (part.op == "pow" and part.args[1] == TWO):
            yield from filter(free_symbols, part.args[:1])
