"""The summation convention: an index that stands twice in a product is summed over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derive.reading.notation.grammar import Grammar
from derive.terms import Sym, Term, call, map_args, subterms
from derive.terms.operators import BINDERS

_SEEN_THROUGH = ("mul", "dot", "times", "neg", "derivative", "indicator")


def implied(reader: Grammar, term: Term) -> Term:
    """A note may also follow the convention unsaid, if it has matrices and writes no sums."""
    stated = reader.vocabulary.speaks_of("summation convention")
    if not stated and (reader.vocabulary.writes_sums or not _has_matrix_entries(term)):
        return term
    if (summed := _with_sums(term)) == term:
        return term
    implied = reader.either(stated, "a repeated index is summed", "no index is summed")
    return summed if implied else term


def _has_matrix_entries(term: Term) -> bool:
    return any(part.op == "index" and len(part.args) == 3 for part in subterms(term))


def _with_sums(term: Term, bound: frozenset[Term] = frozenset()) -> Term:
    """Each implied sum is put around the outermost product that repeats its index."""
    if term.op in BINDERS:
        bound |= {term.args[0]}
    counts = Counter(_indices(term) if term.op in ("mul", "dot", "times") else ())
    repeated = [index for index, count in counts.items() if count == 2 and index not in bound]
    summed = map_args(term, lambda arg: _with_sums(arg, bound.union(repeated)))
    for index in repeated:
        summed = call("implied sum", index, summed, span=term.span)
    return summed


def _indices(term: Term) -> Iterator[Sym]:
    if term.op in ("index", "="):  # the second is Kronecker's delta
        own = term.args[1:] if term.op == "index" else term.args
        yield from (index for index in own if isinstance(index, Sym))
    elif term.op in _SEEN_THROUGH:
        for arg in term.args:
            yield from _indices(arg)
