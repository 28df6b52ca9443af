"""Dots stand for a sum, product or array: find the pattern that their neighbours share.

The two nearest neighbours give the general term. Those further out say in what steps it counts.
Where the steps are in doubt, as in `1/2 + 1/4 + ...`, the dots are not read. If single neighbours
share no pattern, pairs or triples of them may, and so may a series without its signs, or the
numbers in its last three terms.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile

from derive.reading.notation.counts import degree, divided, is_count, tidy, weights
from derive.reading.notation.opaque import may_be_an_array
from derive.reading.notation.progressions import SHOWN, general_term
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
    free_symbols,
    fresh,
    name_of,
    rewrite,
    substitute,
    subterms,
)
from derive.terms.kinds import function, size_to_find

DOTS = Call("dots")

_STEPS = (1, -1, *range(2, 11))
_PERIODS = (2, 3)
_MOST_PADDED = 3  # factors
_JOINS = {"sum": "add", "product": "mul"}
_ALTERNATING = "dots between alternating signs are not read"
_NO_PATTERN = "the dots follow no pattern"
_UNCLEAR_STEP = "it is not clear in what steps the dots count"


def fill_dots(binder: str, terms: list[Term], index: Sym, turns: bool = False) -> list[Term]:
    """Put a call of `binder` in the place of each `DOTS` and the neighbours that it continues.
    `turns` says that the sign before the dots is not that of the term before them."""
    while DOTS in terms and len(terms) > 1:
        place = terms.index(DOTS)
        before, after = terms[:place], terms[place + 1 :]
        try:
            if turns:
                raise Unreadable(_ALTERNATING)
            terms = before + after if after[:1] == [DOTS] else _fill(binder, before, after, index)
        except Unreadable:
            if not (terms := _fill_otherwise(binder, before, after, index)):
                raise
    return terms


def _fill_otherwise(binder: str, before: list[Term], after: list[Term], index: Sym) -> list[Term]:
    if binder == "sum" and not after:
        with suppress(Unreadable):
            return _fill_alternating(before, index)
        if series := _fill_progressions(before, index):
            return series
    for period in _PERIODS if binder in _JOINS else ():
        if DOTS in after[:period] or 0 < len(after) < period:
            continue
        starts = range(len(before) % period, len(before), period)
        groups: list[Term] = [call(_JOINS[binder], *before[at : at + period]) for at in starts]
        last: list[Term] = [call(_JOINS[binder], *after[:period])] if after else []
        with suppress(Unreadable):
            return before[: starts.start] + _fill(binder, groups, last, index) + after[period:]
    return _with_remainder(before) if binder == "sum" and not after else []


def _fill_progressions(terms: list[Term], index: Sym) -> list[Term]:
    """The last few terms have one sign, or take turns."""
    shown = terms[-SHOWN:]
    signs = [term.op == "neg" for term in shown]
    sizes = [term.args[0] if term.op == "neg" else term for term in shown]
    if len(set(sizes)) < SHOWN or signs[0] != signs[-1]:
        return []
    index = fresh(index, set(map(name_of, subterms(call("tuple", *terms)))))
    if not (general := general_term([rewrite(size, _undotted) for size in sizes], index)):
        return []
    general = general if signs[0] == signs[1] else (-ONE) ** index * general
    span = (shown[0].span[0], shown[-1].span[1]) if shown[0].span and shown[-1].span else None
    series = call("sum", index, call("range", 0, INFINITY), -general if signs[0] else general)
    return [*terms[:-SHOWN], series.at(span)]


def _with_remainder(terms: list[Term]) -> list[Term]:
    """After rising powers of one symbol, dots stand for higher powers."""
    remainders = []
    if all(isinstance(term, Sym) for term in terms):  # a + b + ... is a mere list
        return []
    for symbol in free_symbols(call("tuple", *terms)).values():
        powers = [power for term in terms if (power := degree(term, symbol)) is not None]
        rises = len(powers) == len(terms) > 1 and all(0 <= a < b for a, b in pairwise(powers))
        if rises:
            remainders.append(call("apply", function("o"), symbol ** powers[-1]))
    return [*terms, *remainders] if len(remainders) == 1 else []


def _fill_alternating(terms: list[Term], index: Sym) -> list[Term]:
    """`a_1 - a_2 + a_3 - ...`. Two terms do not show that the signs take turns."""
    negative = [term.op == "neg" for term in terms]
    count = 1 + len(list(takewhile(lambda pair: pair[0] != pair[1], pairwise(negative[::-1]))))
    sizes = [term.args[0] if term.op == "neg" else term for term in terms[-count:]]
    *unmatched, series = _fill("sum", sizes, [], index)
    if (count := count - len(unmatched)) < 3:
        raise Unreadable(_ALTERNATING)
    index, domain, size = series.args  # type: ignore[assignment]
    sign = (-ONE) ** tidy(index - domain.args[0] + int(negative[-count]))
    return [*terms[:-count], call("sum", index, domain, sign * size, span=series.span)]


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
        return tidy(rewrite(self.member(place), _undotted)) == tidy(rewrite(term, _undotted))

    def _generalise(self, one: Term, other: Term) -> Term:
        if one == other:
            return one
        one, other = _as_power(one, other), _as_power(other, one)
        if one.op != other.op:
            one, other = _undotted(one), _undotted(other)
        counts = is_count(one) and is_count(other)
        alike = one.op == other.op and len(one.args) == len(other.args) > 0
        if alike and not (counts and ONE in weights(one) | weights(other)):
            return Call(one.op, tuple(map(self._generalise, one.args, other.args)))
        if not counts:
            return self._with_a_hidden_factor(one, other)
        if _are_two_names(one, other):
            raise Unreadable(_NO_PATTERN)
        return self._in_step(one, other)

    def _with_a_hidden_factor(self, one: Term, other: Term) -> Term:
        """Beside `c_n x^n`, `c_0` is `c_0 x^0`. What both show must count along with it."""
        known = len(self._ends)
        pairs = [(padded, other) for padded in _padded(one, other)]
        for pair in pairs + [(one, padded) for padded in _padded(other, one)]:
            with suppress(Unreadable):
                general = self._generalise(*pair)
                if len(self._ends) > known + 1:
                    return general
            del self._ends[known:]
        raise Unreadable(_NO_PATTERN)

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
    if after[:1] == [DOTS] and stop != INFINITY and not isinstance(stop, Num):  # x_1, ..., x_i, ...
        stop, last, after = _further(pattern, first, after[1:]) or (stop, last, after)
    if step > 1 and before and _differ_in_numbers_only(before[-1], first):
        raise Unreadable(_UNCLEAR_STEP)
    matrices = binder == "product" and any(map(may_be_an_array, subterms(first)))
    counted = _counted(pattern, start, stop, step, binder == "array" or endless or matrices)
    span = (first.span[0], last.span[1]) if first.span and last.span else None
    return [*before, call(binder, index, *counted, span=span), *after]


def _further(
    pattern: _Pattern, first: Term, after: list[Term]
) -> tuple[Term, Term, list[Term]] | None:
    """Where a run ends that goes on over more dots: its last place and term, and what is left."""
    if not after:
        return INFINITY, first, []
    places = (part for part in subterms(after[0]) if is_count(part))
    stop = next((place for place in places if pattern.gives(after[0], place)), None)
    return (stop, after[0], after[1:]) if stop else None


def _step(pattern: _Pattern, before: list[Term], first: Term) -> int:
    for step in _STEPS if before else ():
        if pattern.gives(before[-1], pattern.first - step):
            return step
    if before and _differ_in_numbers_only(before[-1], first):
        raise Unreadable(_UNCLEAR_STEP)
    if before and _alternates(pattern, before[-1]):
        raise Unreadable(_ALTERNATING)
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


def _padded(term: Term, like: Term) -> Iterator[Term]:
    """The term with a factor that is one, wherever the other has a factor more."""
    factors = term.args if term.op == "mul" else (term,)
    if like.op != "mul" or len(like.args) != len(factors) + 1 or len(factors) > _MOST_PADDED:
        return
    for place, extra in enumerate(like.args):
        base = extra.args[0] if extra.op == "pow" else extra
        for unit in (base**0, ONE) if free_symbols(extra) else ():
            yield call("mul", *factors[:place], unit, *factors[place:])


def _undotted(term: Term) -> Term:
    """`2 \\cdot 3` is a product like `n (n + 1)`."""
    return Call("mul", term.args, term.span) if term.op in ("dot", "times") else term


def _are_two_names(a: Term, b: Term) -> bool:
    """Single letters may be the ends of a count, as in `x_m, ..., x_n`."""
    return isinstance(a, Sym) and isinstance(b, Sym) and len(a.name + b.name) > 2


def _differ_in_numbers_only(a: Term, b: Term) -> bool:
    def blank(term: Term) -> Term:
        return ZERO if isinstance(term, Num) else term

    return rewrite(a, blank) == rewrite(b, blank)
