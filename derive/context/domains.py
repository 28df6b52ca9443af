"""Where a function's formula holds, as in "f(x) = 2x for 0 < x < 1"."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from sys import float_info
from typing import NamedTuple

from derive.terms import INFINITY, Facts, Num, Term, name_of


class Domain(NamedTuple):
    low: float = -inf
    high: float = inf

    @classmethod
    def stated(cls, head: Term, bounds: Iterable[Term]) -> Domain:
        """An end in symbols is finite, and that is all we know of it."""
        if head.op != "apply" or len(head.args) != 2:
            return cls()
        stated = Facts(bounds).domains[name_of(head.args[1])]
        lows = (_number(bound.value) for bound in stated.lower)
        highs = (_number(bound.value) for bound in stated.upper)
        return cls(
            max((-float_info.max if end is None else end for end in lows), default=-inf),
            min((float_info.max if end is None else end for end in highs), default=inf),
        )

    def excludes(self, *points: Term) -> bool:
        return any(x is not None and not self.low <= x <= self.high for x in map(_number, points))


def _number(term: Term) -> float | None:
    if term.op == "neg":
        return None if (inner := _number(term.args[0])) is None else -inner
    if isinstance(term, Num):
        return float(term.value) if abs(term.value) < float_info.max else None
    return inf if term == INFINITY else None
