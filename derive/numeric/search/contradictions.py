"""Whether facts contradict each other. Then they confirm nothing, and refute nothing."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.numeric.core.point import Plan
from derive.numeric.needs.assumptions import related
from derive.numeric.needs.survey import ABOUT_LAWS
from derive.numeric.numbers.failures import Budget, Failure, Rejected
from derive.numeric.search.trials import Question
from derive.terms import TRUE, Facts, Sym, Term, call, contains, shape

WORK = 6000
_UNKNOWN = (*ABOUT_LAWS, "apply")


def contradict(propositions: list[Term]) -> bool:
    """Is there a group of linked facts for which no point is found?"""
    plain = [part for fact in propositions for part in _without_unknowns(fact)]
    while plain:
        linked, others = related(plain[0], plain[1:])
        if _has_no_point(call("and", plain[0], *linked)):
            return True
        plain = others
    return False


def _without_unknowns(fact: Term) -> Iterator[Term]:
    """To fail at building a distribution or a function shows nothing. So such a value becomes
    a free number where it is a whole side, and any other fact about one is left out."""
    if not contains(fact, *_UNKNOWN):
        yield fact
    elif fact.op in ("=", "<", "<="):
        unknown = (side for side in fact.args if contains(side, *_UNKNOWN) and not shape(side))
        numbers = {side: Sym(f"value {side.digest.hex()}") for side in unknown}
        relaxed = call(fact.op, *(numbers.get(side, side) for side in fact.args))
        if not contains(relaxed, *_UNKNOWN):
            yield relaxed
            for part, number in numbers.items():
                yield from [call("<=", 0, number)] * (
                    part.op in ("variance", "joint", "conditional")
                )


@lru_cache(maxsize=1024)
def _has_no_point(facts: Term) -> bool:
    try:
        Question(call("implies", facts, call("not", TRUE)), Facts()).near(Plan(), Budget(WORK))
    except Failure as failure:
        return isinstance(failure, Rejected)
    return False
