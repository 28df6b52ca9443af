"""One side of a step under repair: what could be put in it, and how the author would type that."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from derive.judge.repairs.sites import Site, sites, with_subterm
from derive.reading.quantify import free_indices
from derive.terms import Span, Sym, Term, call, free_symbols, rewrite, subterms
from derive.terms.kinds import is_function, spelling

TextEdit = tuple[Span, str]

_NEED_NO_BRACKETS = ("index", "det", "abs", "norm", "matrix")


class Change(NamedTuple):
    """A new term for one site, and the same change to the author's text."""

    term: Term
    edits: list[TextEdit]
    swapped: tuple[str, ...] = ()  # the symbols that come or go


Changes = Iterator[Change]


def insertion(at: int, text: str) -> TextEdit:
    return (at, at), text


class Editor:
    """`other` is the side that stays, and `nearby` has the symbols of the unfolded step."""

    def __init__(self, text: str, side: Term, other: Term, nearby: list[Sym]) -> None:
        self.text, self.side, self.nearby = text, side, nearby
        both, ours, theirs = call("tuple", side, other), free_symbols(side), free_symbols(other)
        self.known = list({**theirs, **ours}.values())
        self.missing = [symbol for name, symbol in theirs.items() if name not in ours]
        self.extra = [symbol for name, symbol in ours.items() if name not in theirs]
        self.matrices = list(dict.fromkeys(filter(_is_matrix_factor, subterms(other))))[:6]
        self.indices = list(free_indices(both))
        sizes = (size for symbol in (*self.known, *nearby) for size in symbol.shape)
        self.sizes = [size for size in sizes if isinstance(size, Sym) and "dim" not in size.name]
        self.sites = list(sites(side, other))
        self._copies = Counter((site.span, site.term) for site in self.sites)
        written = [*nearby, *(part for part in subterms(both) if isinstance(part, Sym))]
        self._spellings = {s.name: s for s in written if s.span or not is_function(s.name)}

    def side_with(self, site: Site, new: Term) -> Term:
        """Some notation, such as [F(x)]_a^b, is read as two copies of one text: both change."""
        old = site.span, site.term
        if self._copies[old] == 1:
            return with_subterm(self.side, site.path, new)
        return rewrite(self.side, lambda part: new if (part.span, part) == old else part)

    def typed(self, term: Term) -> str:
        return self.text[slice(*term.span)].strip() if term.span else repr(term)

    def spelling(self, symbol: Sym) -> str:
        """As the author typed it, where that was without a power or index."""
        typed = self.typed(self._spellings.get(symbol.name, symbol))
        extra = any(typed.count(mark) > symbol.name.count(mark) for mark in "^_")
        return spelling(symbol.name) if extra or typed[:1] in "([" else typed

    def bracketed(self, term: Term) -> str:
        """As typed, with brackets if a power of it would need them."""
        typed = self.typed(term)
        simple = not term.args or term.op in _NEED_NO_BRACKETS
        return typed if simple or _is_in_brackets(term, typed) else f"({typed})"

    def replace(self, site: Site, new: str) -> list[TextEdit]:
        """A script of one token needs braces to grow: x^2 becomes x^{-2}."""
        before = self.text[max(0, site.span[0] - 8) : site.span[0]].rstrip()
        one_token = before.endswith(("^", "_")) or re.search(r"\\[dt]?frac\d?$", before)
        return [(site.span, f"{{{new}}}" if one_token and len(new) > 1 else new)]

    def find(self, characters: str, start: int, end: int) -> Span | None:
        """The last of any of these characters in a stretch of the text."""
        found = max(self.text.rfind(character, start, end) for character in characters)
        return (found, found + 1) if found >= 0 else None


def _is_in_brackets(term: Term, typed: str) -> bool:
    """True of (a + b), but not of (a)(b), whose arguments reach its ends."""
    opens, closes = re.match(r"\\left|\\[bB]ig|[(\[]", typed), re.search(r"[)\]}]$", typed)
    if not (opens and closes and term.span):
        return False
    start, end = term.span
    return all(arg.span and start < arg.span[0] and arg.span[1] < end for arg in term.args)


def _is_matrix_factor(term: Term) -> bool:
    inner = term.args[0] if term.op in ("transpose", "pow") else term
    return bool(term.span) and isinstance(inner, Sym) and len(inner.shape) == 2
