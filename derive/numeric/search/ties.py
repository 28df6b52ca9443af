"""The points that random draws never hit: where values are zero, or equal to each other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.numeric.core.point import Plan
from derive.numeric.core.sampling import Texture
from derive.numeric.numbers.failures import Budget, Failure
from derive.numeric.search.trials import Question
from derive.terms import TWO, Term, call, free_symbols, operands, operators_in

WORK_FOR_TIES = 2000
SIMPLEST_POINTS = 12
JUMPS = {"<", "!=", "floor", "ceil", "sign", "indicator", "cases", "rank"}


def fails_at_a_tie(question: Question) -> bool:
    """As x^2 > 0 does. Only a claim with a jump can fail at such a point and nowhere near it."""
    if JUMPS.isdisjoint(operators_in(question.conclusion)):
        return False
    budget = Budget(WORK_FOR_TIES)
    for tied, plan in _ties(question):
        with suppress(Failure):
            point, comparison = tied.at(plan, budget)
            if not comparison.holds and point.rigorous and not point.doubt:
                return True
    return False


def _ties(question: Question) -> Iterator[tuple[Question, Plan]]:
    yield question, Plan(texture=Texture.TIED, largest=3)
    if zeros := [call("=", base, 0) for base in _squared(question.conclusion)]:
        yield Question(question.claim, question.facts.plus(*zeros)), Plan(largest=3)
    for seed in range(SIMPLEST_POINTS):
        yield question, Plan(seed, Texture.SIMPLEST, largest=2)


def _squared(term: Term) -> Iterator[Term]:
    """The formulas whose squares or lengths are taken."""
    around = {**dict.fromkeys(["<", "!=", "add", "neg", "mul", "sqrt"]), "div": 1}
    for part in operands(term, around):
        if part.op in ("abs", "norm") or (part.op == "pow" and part.args[1] == TWO):
            yield from filter(free_symbols, part.args[:1])
