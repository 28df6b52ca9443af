"""Dots stand for a sum, product or array: find the pattern that their neighbours share."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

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
    rewrite,
    substitute,
)

DOTS = Call("dots")


_NO_PATTERN = "the dots follow no pattern"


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

    def gives(self, term: Term, place: Term) -> bool:
        return _tidy(substitute(self.general, {self.index.name: place})) == _tidy(term)

    def _generalise(self, one: Term, other: Term) -> Term:
        if one == other:
            return one
        counts = _is_count(one) and _is_count(other)
        alike = one.op == other.op and len(one.args) == len(other.args) > 0
        if alike and not (counts and _offset(one)[0] != one):
            return Call(one.op, tuple(map(self._generalise, one.args, other.args)))
        if not counts or _are_two_names(one, other):
            raise Unreadable(_NO_PATTERN)
        return self._in_step(one, other)

    def _in_step(self, one: Term, other: Term) -> Term:
        """Each count runs along with the first, at a fixed distance."""
        self._ends.append((one, other))
        first, last = self._ends[0]
        (base, shift), (own_base, own_shift) = _offset(first), _offset(one)
        distance = own_shift - shift
        if base != own_base or _tidy(last + distance) != _tidy(other):
            raise Unreadable(_NO_PATTERN)
        return self.index + distance if distance else self.index


def _fill(binder: str, before: list[Term], after: list[Term], index: Sym) -> list[Term]:
    """Dots with nothing after them go on for ever."""
    if len(before) < (1 if after else 2):
        raise Unreadable("the dots have too few neighbours")
    if after and (progression := _progression(binder, before, after[0], index)):
        return [progression, *after[1:]]
    index = fresh(index, free_symbols(call("tuple", *before, *after)))
    endless = not after
    *before, first, last = *before, *after[:1]
    pattern, after = _Pattern(first, last, index), after[1:]
    step = _step(pattern, before, first)
    if step < 0 and binder == "array":
        raise Unreadable("the dots count downwards")
    start, stop = pattern.first, INFINITY if endless else pattern.last
    while before and pattern.gives(before[-1], start - step):
        start, first = _tidy(start - step), before.pop()
    while after and pattern.gives(after[0], stop + step):
        stop, last = _tidy(stop + step), after.pop(0)
    limits = call("range", *(start, stop)[::step])
    span = (first.span[0], last.span[1]) if first.span and last.span else None
    return [*before, call(binder, index, limits, pattern.general, span=span), *after]


def _step(pattern: _Pattern, before: list[Term], first: Term) -> int:
    """Whether the index counts up or down."""
    if not before:
        return -1 if isinstance(pattern.last, Num) and not isinstance(pattern.first, Num) else 1
    for step in (1, -1):
        if pattern.gives(before[-1], pattern.first - step):
            return step
    if _differ_in_numbers_only(before[-1], first):
        raise Unreadable("the dots do not count in ones")
    return 1


def _progression(binder: str, numbers: list[Term], last: Term, index: Sym) -> Term | None:
    """`1 + 3 + 5 + ... + (2n - 1)`."""
    values = [number.value for number in numbers if isinstance(number, Num)]
    steps = {b - a for a, b in pairwise(values)}
    if len(values) != len(numbers) or len(steps) != 1 or (step := steps.pop()) < 2:
        return None
    index, shift = fresh(index, free_symbols(last)), values[0] - step
    multiple, own_shift = _offset(last)
    if own_shift != shift or multiple.op != "mul" or multiple.args[0] != Num(step):
        return None
    count = call("mul", *multiple.args[1:]) if multiple.args[2:] else multiple.args[1]
    return call(binder, index, call("range", 1, count), step * index + shift)


def _are_two_names(a: Term, b: Term) -> bool:
    """Single letters may be the ends of a count, as in `x_m, ..., x_n`."""
    return isinstance(a, Sym) and isinstance(b, Sym) and len(a.name + b.name) > 2


def _is_count(term: Term) -> bool:
    return isinstance(term, Num | Sym) or (
        term.op in ("add", "neg") and all(map(_is_count, term.args))
    )


def _differ_in_numbers_only(a: Term, b: Term) -> bool:
    def blank(term: Term) -> Term:
        return ZERO if isinstance(term, Num) else term

    return rewrite(a, blank) == rewrite(b, blank)


def _offset(term: Term) -> tuple[Term, Fraction]:
    """A term as something plus a number."""
    if isinstance(term, Num):
        return ZERO, term.value
    if term.op == "neg" and isinstance(term.args[0], Num):
        return ZERO, -term.args[0].value
    if term.op != "add":
        return term, Fraction()
    parts = [_offset(part) for part in term.args]
    bases = (base for base, _ in parts if base != ZERO)
    rest = [part for base in bases for part in (base.args if base.op == "add" else [base])]
    base = Call("add", tuple(rest)) if len(rest) > 1 else rest[0] if rest else ZERO
    return base, sum((shift for _, shift in parts), Fraction())


def _tidy(term: Term) -> Term:
    """Work out the numbers in sums, and the powers 0 and 1."""

    def fold(part: Term) -> Term:
        if part.op == "pow" and part.args[1] in (ZERO, ONE):
            return part.args[0] if part.args[1] == ONE else ONE
        base, shift = _offset(part)
        if base == ZERO:
            return Num(shift)
        return base + shift if shift > 0 else base - -shift if shift else base

    return rewrite(term, fold)
