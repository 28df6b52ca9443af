"""Where a function's formula holds, as in "f(x) = 2x for 0 < x < 1"."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from sys import float_info
from typing import NamedTuple

from derive.terms import INFINITY, Facts, Num, Term, contains, free_symbols, name_of, subterms

LIMITED = frozenset({"hedged", "piecewise"})  # the moods of a formula that words limit


class Extent(NamedTuple):
    """Of one argument. An end in symbols is finite, and that is all we know of it."""

    low: float
    high: float
    is_tied: bool  # to another argument, as in 0 < x < y

    def excludes(self, *points: Term) -> bool:
        return any(not self.low <= _number(x, self.low) <= self.high for x in points)


class Domain(tuple[Extent, ...]):
    """Empty, if nothing is said of it."""

    @classmethod
    def stated(cls, head: Term, bounds: Sequence[Term]) -> Domain:
        if head.op != "apply" or not bounds:
            return cls()
        names, facts = [name_of(argument) for argument in head.args[1:]], Facts(bounds)
        extents = [_extent(name, set(names) - {name}, facts, bounds) for name in names]
        return cls(extents if set(extents) != {(-inf, inf, False)} else ())

    def excludes(self, use: Term) -> bool:
        return any(extent.excludes(x) for extent, x in zip(self, use.args[1:], strict=False))

    def is_left_by(self, binder: Term, function: Term) -> bool:
        """Whether a sum or an integral takes the function outside."""
        variable, over, body = binder.args
        if not self or over.op not in ("interval", "range"):
            return False
        is_rigid = not free_symbols(over) and not contains(body, "integral", "sum")
        uses = (part for part in subterms(body) if part.op == "apply" and part.args[0] == function)
        return any(
            extent.excludes(*over.args) or (extent.is_tied and is_rigid)
            for use in uses
            for extent, x in zip(self, use.args[1:], strict=False)
            if x == variable
        )


def _extent(name: str, others: set[str], facts: Facts, bounds: Sequence[Term]) -> Extent:
    stated, far = facts.domains[name], float_info.max
    lows = [_number(bound.value, -far) for bound in stated.lower]
    highs = [_number(bound.value, far) for bound in stated.upper]
    if stated.values:
        lows.append(min(_number(value, -far) for value in stated.values))
        highs.append(max(_number(value, far) for value in stated.values))
    mentioned = (free_symbols(bound).keys() for bound in bounds)
    is_tied = any(name in names and names & others for names in mentioned)
    return Extent(max(lows, default=-inf), min(highs, default=inf), is_tied)


def _number(term: Term, otherwise: float) -> float:
    if term.op == "neg":
        return -_number(term.args[0], -otherwise)
    if isinstance(term, Num) and abs(term.value) < float_info.max:
        return float(term.value)
    return inf if term == INFINITY else otherwise
