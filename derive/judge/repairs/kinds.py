"""The kinds of slip that a repair can undo. A new kind is a function and a row of `KINDS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from derive.judge.repairs import arithmetic, structure, superscripts, symbols
from derive.judge.repairs.editor import Changes, Editor, TextEdit
from derive.judge.repairs.sites import Site
from derive.terms import ShapeError, Term, rewrite


class Kind(NamedTuple):
    changes: Callable[[Editor, Site], Changes]
    offers: int = 3  # at most. Moving a sign or a factor about in a product gives the same repair.
    inside_out: bool = False  # try symbols before the terms around them


# In the order in which they are tried, each by the name that a hint gives it.
KINDS = {
    "a sign": Kind(arithmetic.sign, offers=1),
    "a missing sign": Kind(arithmetic.missing_sign, offers=1),
    "a power": Kind(superscripts.power, offers=1, inside_out=True),
    "a number": Kind(arithmetic.number, offers=1),
    "an inverse": Kind(superscripts.inverse),
    "an index": Kind(symbols.index),
    "a subscript, prime or accent": Kind(symbols.variant),
    "a transpose": Kind(superscripts.transpose),
    "a numeric factor": Kind(arithmetic.numeric_factor, offers=1),
    "the order": Kind(structure.order),
    "a constant term": Kind(arithmetic.constant_term, offers=1),
    "a symbol": Kind(symbols.symbol),
    "a symbol, each time": Kind(symbols.every_symbol),
    "a factor": Kind(arithmetic.symbolic_factor, offers=1),
    "a matrix factor": Kind(arithmetic.matrix_factor),
    "a bracket": Kind(structure.bracket),
    "an operator": Kind(structure.operator),
    "a term": Kind(arithmetic.extra_term),
}
ALL_KINDS = list(KINDS)
# Repairs that no unread fact is likely to mimic. The others put one symbol for another, or drop
# one, and so does a substitution that we know nothing of.
TELLING = [
    "a sign",
    "a power",
    "a number",
    "an inverse",
    "an index",
    "a transpose",
    "a missing sign",
    "a numeric factor",
    "the order",
]
SUREST = TELLING[:5]
COMMONEST = TELLING[:4]
VARIANTS = ["a subscript, prime or accent"]
SWAPS = [*VARIANTS, "a symbol", "a symbol, each time"]


class Mending(NamedTuple):
    """A candidate for a repair, not yet checked."""

    kind: str  # what changes, for the hint
    term: Term  # the whole side afterwards
    edits: tuple[TextEdit, ...]
    site: Site
    new: Term  # what is put there
    swapped: tuple[str, ...] = ()  # the symbols that come or go

    @property
    def parts(self) -> list[str]:
        """The kinds of slip that it undoes."""
        return self.kind.split(" and ")

    def joined(self, other: Mending) -> Mending | None:
        """Both at once, if they touch different text."""
        inner, outer = sorted((self, other), key=lambda one: -len(one.site.path))
        edits = (*self.edits, *other.edits)
        if any(a[1] > b[0] or a == b for a, b in pairwise(sorted(span for span, _ in edits))):
            return None
        term = rewrite(outer.term, lambda part: inner.new if part is inner.site.term else part)
        return outer._replace(kind=f"{self.kind} and {other.kind}", term=term, edits=edits)


def mendings(editor: Editor, kind: str, shared: bool) -> Iterator[Mending]:
    """Those of one kind, either inside or outside what the two sides share."""
    row = KINDS[kind]
    for site in reversed(editor.sites) if row.inside_out else editor.sites:
        if site.shared == shared:
            with suppress(ShapeError):
                for term, edits, swapped in row.changes(editor, site):
                    side = editor.side_with(site, term)
                    yield Mending(kind, side, tuple(edits), site, term, swapped)
