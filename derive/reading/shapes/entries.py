"""Entries that go by number: `b_0` and `b_1` for b in R^2, `A_{12}`, or `w_0, ..., w_d`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from derive.reading.notation.counts import is_count, tidy
from derive.reading.shapes.views import View, calls_of, view_of, views_in
from derive.terms import ZERO, Num, Shape, Term

_NUMBERED = re.compile(r"(.+)_(?:(\d)|\{(\d),?(\d)\})")

Place = tuple[int, ...]


def numbered_entries(
    elements: Mapping[View, Shape], formulas: list[Term]
) -> dict[View, tuple[View, Place]]:
    """Each such symbol with its array and its place there. If an equation defines the array or an
    entry, the note relates them itself; unless it both defines the array and lists its entries."""
    numbered: defaultdict[View, dict[Place, View]] = defaultdict(dict)
    for view in elements:
        if found := _NUMBERED.fullmatch(view[0]):
            place = tuple(int(digit) for digit in found.groups()[1:] if digit)
            name = found[1].upper() if place[1:] and found[1].isalpha() else found[1]
            bold = rf"\boldsymbol{{{name}}}", view[1]
            numbered[bold if bold in elements else (name, view[1])][place] = view
    equations = [equation.args for equation in calls_of("=", formulas)]
    entries: dict[View, tuple[View, Place]] = {}
    for array, members in numbered.items():
        first = _first_number(elements.get(array, ()), list(members))
        if first is None or any(map(elements.get, members.values())):
            continue
        own = [set(views_in(right)) for left, right in equations if view_of(left) == array]
        listed = len(own) > 1 and set(members.values()) in own
        if listed or not (own or any(view_of(left) in members.values() for left, _ in equations)):
            for place, view in members.items():
                entries[view] = array, tuple(number - first + 1 for number in place)
    return entries


def _first_number(sizes: Shape, places: list[Place]) -> int | None:
    """From where the entries are counted, if the numbers in use show it."""
    if not sizes or any(len(place) != len(sizes) for place in places):
        return None
    first = min(1, *map(min, places))
    counts = tuple(Num(max(axis) - first + 1) for axis in zip(*places, strict=True))
    return first if counts == sizes else None


def counted_from_zero(formulas: list[Term]) -> dict[View, Term]:
    """The families that a sum or list runs through from 0, each with its number of members."""
    lengths: dict[View, Term] = {}
    for binder in (part for op in ("sum", "array") for part in calls_of(op, formulas)):
        index, domain, body = binder.args
        if domain.op == "range" and domain.args[0] == ZERO and is_count(domain.args[1]):
            for member in calls_of("index", [body]):
                if member.args[1:] == (index,) and (view := view_of(member)):
                    lengths.setdefault(view, tidy(domain.args[1] + 1))
    return lengths
