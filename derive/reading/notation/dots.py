"""Dots stand for a sum, product or array: find the pattern that their neighbours share.

The two nearest neighbours give the general term. Those further out say in what steps it counts.
Where the steps are in doubt, as in `1/2 + 1/4 + ...`, the dots are not read.
"""

from __future__ import annotations

from derive.reading.notation.counts import divided, is_count, tidy, weights
from derive.reading.notation.opaque import may_be_an_array
from derive.reading.notation.unreadable import Unreadable
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    fresh,
    name_of,
    rewrite,
    substitute,
    subterms,
)
from derive.terms.kinds import size_to_find

DOTS = Call("dots")

_STEPS = (1, -1, *range(2, 11))
_NO_PATTERN = "the dots follow no pattern"
_UNCLEAR_STEP = "it is not clear in what steps the dots count"


def fill_dots(binder: str, terms: list[Term], index: Sym) -> list[Term]:
    """Put a call of `binder` in the place of each `DOTS` and the neighbours that it continues."""
    while DOTS in terms and len(terms) > 1:
        place = terms.index(DOTS)
        terms = _fill(binder, terms[:place], terms[place + 1 :], index)
    return terms


class _Pattern:
    """The general term of which two given ones are the members `first` and `last`."""

    def __init__(self, one: Term, other: Term, index: Sym) -> None:
        self.index = index
        self._ends: list[tuple[Term, Term]] = []
        self.general = self._generalise(one, other)
        if not self._ends:
            raise Unreadable(_NO_PATTERN)
        self.first, self.last = self._ends[0]

    def member(self, place: Term) -> Term:
        return substitute(self.general, {self.index.name: place})

    def gives(self, term: Term, place: Term) -> bool:
        return tidy(self.member(place)) == tidy(term)

    def _generalise(self, one: Term, other: Term) -> Term:
        if one == other:
            return one
        one, other = _as_power(one, other), _as_power(other, one)
        counts = is_count(one) and is_count(other)
        alike = one.op == other.op and len(one.args) == len(other.args) > 0
        if alike and not (counts and ONE in weights(one) | weights(other)):
            return Call(one.op, tuple(map(self._generalise, one.args, other.args)))
        if not counts or _are_two_names(one, other):
            raise Unreadable(_NO_PATTERN)
        return self._in_step(one, other)

    def _in_step(self, one: Term, other: Term) -> Term:
        """Each count runs along with the first, or against it."""
        self._ends.append((one, other))
        first, last = self._ends[0]
        for slope in (1, -1, 2):
            if not weights(one + slope * (last - first) - other):
                return tidy(one + slope * (self.index - first))
        raise Unreadable(_NO_PATTERN)


def _fill(binder: str, before: list[Term], after: list[Term], index: Sym) -> list[Term]:
    """Dots with nothing after them go on for ever."""
    if len(before) < (1 if after else 2):
        raise Unreadable("the dots have too few neighbours")
    if binder == "array" and after and len({*before, *after}) == 1 and (span := after[0].span):
        return [after[0] * call("ones", size_to_find(span[0]))]  # (c, ..., c)
    index = fresh(index, set(map(name_of, subterms(call("tuple", *before, *after)))))
    endless = not after
    *before, first, last = *before, *after[:1]
    pattern, after = _Pattern(first, last, index), after[1:]
    step = _step(pattern, before, first)
    if endless and not pattern.gives(last, pattern.first + step):
        raise Unreadable(_UNCLEAR_STEP)
    start, stop = pattern.first, INFINITY if endless else pattern.last
    while before and pattern.gives(before[-1], start - step):
        start, first = tidy(start - step), before.pop()
    while after and pattern.gives(after[0], stop + step):
        stop, last = tidy(stop + step), after.pop(0)
    if step > 1 and before and _differ_in_numbers_only(before[-1], first):
        raise Unreadable(_UNCLEAR_STEP)
    matrices = binder == "product" and any(map(may_be_an_array, subterms(first)))
    counted = _counted(pattern, start, stop, step, binder == "array" or endless or matrices)
    span = (first.span[0], last.span[1]) if first.span and last.span else None
    return [*before, call(binder, index, *counted, span=span), *after]


def _step(pattern: _Pattern, before: list[Term], first: Term) -> int:
    for step in _STEPS if before else ():
        if pattern.gives(before[-1], pattern.first - step):
            return step
    if before and _differ_in_numbers_only(before[-1], first):
        raise Unreadable(_UNCLEAR_STEP)
    if before and _alternates(pattern, before[-1]):
        raise Unreadable("dots between alternating signs are not read")
    distance = pattern.last - pattern.first
    if not isinstance(pattern.last, Num) and any(divided(distance, step) for step in _STEPS[2:]):
        raise Unreadable(_UNCLEAR_STEP)  # 1 + ... + (2n - 1)
    growth = weights(distance)
    signs = {weight > 0 for term, weight in growth.items() if term != ONE or len(growth) == 1}
    return -1 if signs == {False} else 1


def _alternates(pattern: _Pattern, previous: Term) -> bool:
    opposite = previous.args[0] if previous.op == "neg" else -previous
    return any(pattern.gives(opposite, pattern.first - step) for step in _STEPS)


def _counted(
    pattern: _Pattern, start: Term, stop: Term, step: int, in_order: bool
) -> tuple[Term, Term]:
    """The range of the index, and the general term. Other steps than 1 are counted from one."""
    if step == 1 or (step == -1 and not in_order):
        return call("range", *(start, stop)[::step]), pattern.general
    count = stop if stop == INFINITY else divided(stop - start + step, step)
    # 2, 4, ..., 64 may as well double.
    too_few = step > 1 and isinstance(stop, Num) and tidy(start + step) == pattern.first
    if count is None or too_few:
        raise Unreadable(_UNCLEAR_STEP)
    return call("range", 1, count), pattern.member(tidy(step * pattern.index + start - step))


def _as_power(term: Term, like: Term) -> Term:
    """Beside `r^n`, `r` is `r^1`."""
    return term**1 if like.op == "pow" and like.args[0] == term else term


def _are_two_names(a: Term, b: Term) -> bool:
    """Single letters may be the ends of a count, as in `x_m, ..., x_n`."""
    return isinstance(a, Sym) and isinstance(b, Sym) and len(a.name + b.name) > 2


def _differ_in_numbers_only(a: Term, b: Term) -> bool:
    def blank(term: Term) -> Term:
        return ZERO if isinstance(term, Num) else term

    return rewrite(a, blank) == rewrite(b, blank)
