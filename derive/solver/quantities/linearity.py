"""Move means, integrals and derivatives inside sums, so that each piece can be taken alone."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import takewhile

from derive.solver.forms.products import Product, chain, is_inner, mentions, write
from derive.solver.forms.tidy import Tidy
from derive.solver.models.model import Model
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    call,
    free_symbols,
    lower,
    map_args,
    name_of,
    rewrite,
    shape,
)
from derive.terms.operators import AVERAGES

_OPEN = (*AVERAGES, "derivative", "integral", "limit", "at", "conditional")


def _is_open(term: Term) -> bool:
    if term.op == "sum":
        ends = term.args[1].args
        return term.args[1].op != "range" or INFINITY in ends or not free_symbols(term.args[1])
    return term.op in _OPEN


def pieces(term: Term) -> list[Term]:
    """The outermost operators that a closed form may not have."""
    return [term] if _is_open(term) else [piece for arg in term.args for piece in pieces(arg)]


def put_in(term: Term, value: Callable[[Term], Term]) -> Term:
    if not _is_open(term):
        return map_args(term, lambda arg: put_in(arg, value))
    found = value(term)
    return found * call("ones", *shape(term)) if found == ZERO and shape(term) else found


def random_in(model: Model, term: Term) -> set[str]:
    return {name for name in free_symbols(term) if model.facts.has(name, "random")}


def in_moments(model: Model, term: Term) -> Term:
    def change(part: Term) -> Term:
        if part.op not in ("variance", "covariance"):
            return part
        x, y, *held = part.args if part.op == "covariance" else (part.args[0], *part.args)
        product, mean_x, mean_y = (call("expect", z, *held) for z in (x * y.T, x, y))
        return model.tidy(product - mean_x * mean_y.T)

    return rewrite(term, change)


def by_linearity(model: Model, term: Term) -> Term:
    """Move each operator inside sums, and past the factors that it does not act on."""

    def change(piece: Term) -> Term:
        tidy = model.tidy
        if piece.op == "expect":
            body, *held = piece.args
            names = random_in(model, body) - set(map(name_of, held))
            return _spread(tidy.opening(names), body, names, lambda t: call("expect", t, *held))
        if piece.op in ("integral", "sum"):
            return _term_by_term(tidy, piece)
        if piece.op == "derivative" and not shape(piece.args[0]) and not shape(piece.args[1]):
            body, variable = piece.args
            names = {name_of(variable)}
            groups = tidy.grouped(tidy.part(body, names), names)
            return call(
                "add", ZERO, *(w * call("derivative", write([p]), variable) for w, p in groups)
            )
        return piece

    return model.tidy(put_in(term, change))


def _term_by_term(tidy: Tidy, piece: Term) -> Term:
    """Split an integral or a series by the terms of its first factor. The others stay whole,
    as they are often a density."""
    variable, domain, body = piece.args
    names, factors = {name_of(variable)}, body.args if body.op == "mul" else (body,)
    fixed = list(takewhile(lambda factor: not mentions(factor, names), factors))
    first, *rest = factors[len(fixed) :] or [ONE]
    if shape(body) or not rest or first.op not in ("add", "neg", "log") or pieces(first):
        return piece
    parts = (
        chain([*fixed, weight, call(piece.op, variable, domain, chain([*part, *rest]))])
        for weight, product in tidy.grouped(lower(first), names)
        for part in [[write([product])] * (product != Product())]
    )
    return call("add", ZERO, *parts)


def _spread(tidy: Tidy, body: Term, names: Collection[str], mean: Callable[[Term], Term]) -> Term:
    return call("add", ZERO, *(_mean_of(tidy, p, names, mean) for p in tidy.products(body)))


def _mean_of(
    tidy: Tidy, product: Product, names: Collection[str], mean: Callable[[Term], Term]
) -> Term:
    fixed, rest = product.split(names)
    if not mentions(write([rest]), names):
        return write([product])
    rest = tidy.as_map(rest, names) if len(rest.powers) == 1 and not rest.word else rest
    places = [i for i, factor in enumerate(rest.word) if mentions(factor, names)] or [0, -1]
    start, stop = places[0], places[-1] + 1
    core = write([rest._replace(word=rest.word[start:stop])])
    if core.op == "sum":
        index, domain, body = core.args
        inner: Term = call("sum", index, domain, _spread(tidy, body, names, mean))
    elif is_inner(core) and len(core.args) > 2 and not mentions(chain(core.args[1:-1]), names):
        inner = call("trace", chain(core.args[1:-1]) * mean(core.args[-1] * core.args[0]))
    else:
        inner = mean(core)
    return chain([write([fixed]), *rest.word[:start], inner, *rest.word[stop:]])
