"""Dots stand for a sum, product or array: find the pattern that their neighbours share."""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise

from derive.reading.notation.unreadable import Unreadable
from derive.terms import (
    INFINITY,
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


def fill_dots(binder: str, terms: list[Term], index: Sym) -> list[Term]:
    while DOTS in terms and len(terms) > 1:
        place = terms.index(DOTS)
        terms = _fill(binder, terms[:place], terms[place + 1 :], index)
    return terms


def _fill(binder: str, before: list[Term], after: list[Term], index: Sym) -> list[Term]:
    if len(before) < (1 if after else 2):
        raise Unreadable("the dots have too few neighbours")
    if after and (progression := _progression(binder, before, after[0], index)):
        return [progression, *after[1:]]
    first, last = (before[-1], after[0]) if after else before[-2:]
    index = fresh(index, free_symbols(Call("tuple", (*before, *after))))
    ends: list[tuple[Term, Term]] = []
    general = _generalise(first, last, index, ends)
    if not ends:
        raise Unreadable("the dots follow no pattern")
    low, high = ends[0]
    start, stop = first.span, last.span

    def member(term: Term, place: Term) -> bool:
        return _tidy(substitute(general, {index.name: place})) == _tidy(term)

    before = before[:-1] if after else before[:-2]
    falling = bool(before) and not member(before[-1], low - 1) and member(before[-1], low + 1)
    falling |= not before and isinstance(high, Num) and not isinstance(low, Num)
    step = -1 if falling else 1
    if before and not member(before[-1], low - step) and _shifted(before[-1], first):
        raise Unreadable("the dots do not count in ones")
    while before and member(before[-1], low - step):
        low, start, before = _tidy(low - step), before[-1].span, before[:-1]
    high, after = (high, after[1:]) if after else (INFINITY, after)
    while after and member(after[0], high + step):
        high, stop, after = _tidy(high + step), after[0].span, after[1:]
    if falling and binder == "array":
        raise Unreadable("the dots count downwards")
    limits = call("range", high, low) if falling else call("range", low, high)
    span = (start[0], stop[1]) if start and stop else None
    return [*before, call(binder, index, limits, general, span=span), *after]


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
    return call(
        binder,
        index,
        call("range", 1, Call("mul", multiple.args[1:]) if multiple.args[2:] else multiple.args[1]),
        step * index + shift,
    )


def _generalise(first: Term, last: Term, index: Sym, ends: list[tuple[Term, Term]]) -> Term:
    """The term with `index` wherever the two differ. `ends` collects the differences."""
    if first == last:
        return first
    alike = first.op == last.op and len(first.args) == len(last.args) and first.args
    if alike and not (_offset(first)[0] != first and _is_whole(first) and _is_whole(last)):
        parts = zip(first.args, last.args, strict=True)
        return Call(first.op, tuple(_generalise(a, b, index, ends) for a, b in parts))
    if (
        not (_is_whole(first) and _is_whole(last))
        or isinstance(first, Sym)
        and isinstance(last, Sym)
        and len(first.name + last.name) > 2
    ):
        raise Unreadable("the dots follow no pattern")
    ends.append((first, last))
    (base, shift), (own_base, own_shift) = _offset(ends[0][0]), _offset(first)
    if base != own_base or _tidy(ends[0][1] + (own_shift - shift)) != _tidy(last):
        raise Unreadable("the dots follow no pattern")
    return index + (own_shift - shift) if own_shift != shift else index


def _is_whole(term: Term) -> bool:
    return isinstance(term, Num | Sym) or (
        term.op in ("add", "neg") and all(map(_is_whole, term.args))
    )


def _shifted(a: Term, b: Term) -> bool:
    """Whether two neighbours differ only in their numbers."""

    def blank(term: Term) -> Term:
        return Num(0) if isinstance(term, Num) else term

    return rewrite(a, blank) == rewrite(b, blank)


def _offset(term: Term) -> tuple[Term, Fraction]:
    """A term as something plus a number."""
    if isinstance(term, Num):
        return Num(0), term.value
    if term.op == "neg" and isinstance(term.args[0], Num):
        return Num(0), -term.args[0].value
    if term.op != "add":
        return term, Fraction()
    parts = [_offset(part) for part in term.args]
    rest = [
        p
        for base, _ in parts
        if base != Num(0)
        for p in (base.args if base.op == "add" else [base])
    ]
    base = Call("add", tuple(rest)) if len(rest) > 1 else rest[0] if rest else Num(0)
    return base, sum((shift for _, shift in parts), Fraction())


def _tidy(term: Term) -> Term:
    def fold(part: Term) -> Term:
        if part.op == "pow" and part.args[1] in (Num(0), Num(1)):
            return part.args[0] if part.args[1] == Num(1) else Num(1)
        base, shift = _offset(part)
        if base == Num(0):
            return Num(shift)
        return base + shift if shift > 0 else base - -shift if shift else base

    return rewrite(term, fold)
