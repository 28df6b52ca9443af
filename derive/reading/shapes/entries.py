"""Entries that are not indexed from one: `b_0` and `b_1` for b in R^2, or `w_0, ..., w_d`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping

from derive.reading.notation.counts import is_count, tidy
from derive.reading.shapes.views import View, calls_of, view_of
from derive.terms import ZERO, Num, Shape, Term

_NUMBERED = re.compile(r"(.+)_(\d)")


def numbered_entries(
    elements: Mapping[View, Shape], formulas: list[Term]
) -> dict[View, tuple[View, int]]:
    """Each such symbol with its vector and its place there. A vector must have all its entries
    named, and no equation may define it or them: then the note relates them itself."""
    numbered: defaultdict[str, dict[int, View]] = defaultdict(dict)
    for view in elements:
        if not view[1] and (found := _NUMBERED.fullmatch(view[0])):
            numbered[found[1]][int(found[2])] = view
    defined = {view_of(equation.args[0]) for equation in calls_of("=", formulas)}
    entries: dict[View, tuple[View, int]] = {}
    for name, members in numbered.items():
        vector, first, count = (name, 0), min(members), len(members)
        complete = first <= 1 and max(members) - first + 1 == count
        fitting = elements.get(vector) == (Num(count),) and not any(
            map(elements.get, members.values())
        )
        if complete and fitting and defined.isdisjoint([vector, *members.values()]):
            entries |= {view: (vector, number - first + 1) for number, view in members.items()}
    return entries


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
