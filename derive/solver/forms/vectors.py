"""Between a vector and its entries: sums over entries as inner products, and back."""

from __future__ import annotations

from derive.solver.forms.products import Product, is_inner, mentions, write
from derive.solver.forms.tidy import Tidy
from derive.terms import ONE, TWO, Sym, Term, call, name_of, rewrite, shape, subterms


def whole(variable: Term) -> Term:
    """The family of a member, or else the term itself."""
    return variable.args[0] if variable.op == "index" else variable


def is_used_by_entry(term: Term, symbol: Sym) -> bool:
    return any(part.op == "index" and part.args[0] == symbol for part in subterms(term))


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


def as_entries(tidy: Tidy, term: Term, vector: Sym, index: Sym) -> Term:
    """Write each a^T w as a sum over the entries of w."""

    def change(part: Term) -> Term:
        if not is_inner(part) or len(part.args) != 2 or part.args[0].op != "transpose":
            return part
        pair = part.args[0].args[0], part.args[1]
        entries = call("index", pair[0], index) * call("index", pair[1], index)
        return (
            call("sum", index, call("range", 1, *vector.shape), entries) if vector in pair else part
        )

    return tidy(rewrite(term, change))
