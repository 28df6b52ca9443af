"""Between an array and its entries: sums over entries as inner products, and back."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from derive.solver.forms.products import Product, chain, free_letter, is_inner, mentions, write
from derive.solver.forms.tidy import Tidy
from derive.terms import (
    ONE,
    TWO,
    Shape,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    rewrite,
    shape,
    subterms,
)

Ranges: TypeAlias = tuple[tuple[Term, Term], ...]  # each index with its range


def whole(variable: Term) -> Term:
    """The family of a member, or else the term itself."""
    return variable.args[0] if variable.op == "index" else variable


def ranges_of(term: Term) -> Ranges:
    """The free letters that index an array, each with the range of its axis."""
    found = {
        index: call("range", 1, size)
        for part in subterms(term)
        if part.op == "index"
        for index, size in zip(part.args[1:], shape(part.args[0]), strict=False)
        if isinstance(index, Sym) and index.name in free_symbols(term) and index != size
    }
    return (*found.items(),)


def quantified(body: Term, ranges: Iterable[Sequence[Term]], binder: str = "forall") -> Term:
    """The body under one binder for each index and its range, the first outermost."""
    for index, domain in reversed(list(ranges)):
        body = call(binder, index, domain, body)
    return body


def stacked(body: Term, ranges: Iterable[Sequence[Term]]) -> Term:
    return quantified(body, ranges, "array")


def general_indices(of: Shape, *terms: Term) -> list[Term]:
    """A letter for each axis that occurs in none of the terms."""
    indices: list[Term] = []
    for _ in of:
        indices.append(free_letter(*terms, *of, *indices))
    return indices


def general_member(term: Term, family: Sym) -> Term | None:
    """A member of the family in the letters that the term uses for one; None if it uses none."""
    members = [part for part in subterms(term) if part.op == "index" and part.args[0] == family]
    for member in members:
        letters = {index.name for index in member.args[1:] if isinstance(index, Sym)}
        if len(letters - free_symbols(term).keys()) == len(member.args[1:]):
            return member
    depth = len(members[0].args[1:]) if members else 0
    return call("index", family, *general_indices(family.shape[:depth], term)) if depth else None


def entry(array: Term, *indices: Term) -> Term:
    """An entry of a linear combination of arrays, from the entries of those."""
    if not indices or not shape(array):
        return array
    if array.op in ("add", "neg") or (array.op == "div" and not shape(array.args[1])):
        return call(array.op, *(entry(part, *indices) for part in array.args))
    if array.op == "mul" and sum(bool(shape(factor)) for factor in array.args) == 1:
        return chain(entry(factor, *indices) for factor in array.args)
    return call("index", *(array.args if array.op == "index" else [array]), *indices)


def as_entries(tidy: Tidy, term: Term, vector: Sym) -> Term:
    """Write the inner products and 1-norms that hold the vector as sums over its entries."""
    (index,) = general_indices(vector.shape[:1], term) or [ONE]

    def change(part: Term) -> Term:
        if is_inner(part) and len(part.args) == 2 and part.args[0].op == "transpose":
            pair = part.args[0].args[0], part.args[1]
            body: Term = entry(pair[0], index) * entry(pair[1], index)
        elif part.op == "norm" and part.args[1] == ONE:
            pair, body = (part.args[0], part.args[0]), call("abs", entry(part.args[0], index))
        else:
            return part
        fits = mentions(part, {vector.name}) and shape(pair[1]) == vector.shape
        return call("sum", index, call("range", 1, *vector.shape), body) if fits else part

    return tidy(rewrite(tidy(term), change)) if len(vector.shape) == 1 else term


def as_vectors(tidy: Tidy, term: Term, vector: Sym) -> Term:
    """Write the sums of a_j w_j and of a_j w_j^2 without the entries of w."""

    def change(part: Term) -> Term:
        if part.op != "sum" or part.args[1] != call("range", 1, *vector.shape):
            return part
        index, product = part.args[0], tidy.factor(part.args[2])
        powers = dict(product.powers)
        power = powers.pop(call("index", vector, index), None)
        weights = _entries_of(
            write([Product(product.number, tuple(powers.items()))]), index, vector
        )
        if product.word or weights is None or mentions(weights, {vector.name}):
            return part
        if power == TWO:
            return vector.T * (vector if weights.op == "ones" else call("diag", weights) * vector)
        return weights.T * vector if power == ONE else part

    return tidy(rewrite(term, change)) if len(vector.shape) == 1 else term


def _entries_of(entry: Term, index: Term, like: Sym) -> Term | None:
    """The vector that has this entry at the index."""
    if entry == ONE:
        return call("ones", *like.shape)
    if entry.op != "index" or entry.args[-1] != index:
        return None
    vector = call("index", *entry.args[:-1]) if len(entry.args) > 2 else entry.args[0]
    fits = shape(vector) == like.shape and not mentions(vector, {name_of(index)})
    return vector if fits else None
