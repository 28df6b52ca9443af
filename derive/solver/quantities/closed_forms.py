"""Expectations, variances, derivatives and integrals: linearity first, then each piece alone."""

from __future__ import annotations

from collections.abc import Callable, Collection

from derive.reading.quantify import MOMENTS
from derive.solver.forms.gradients import NoGradient, gradient
from derive.solver.forms.products import Product, chain, is_inner, key, mentions, write
from derive.solver.forms.scalars import factored, neatest, polished
from derive.solver.forms.tidy import Tidy
from derive.solver.models.model import Model
from derive.solver.models.statements import densities
from derive.solver.obstacles import Unsolved
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    INFINITY,
    ZERO,
    Sym,
    Term,
    call,
    free_symbols,
    map_args,
    name_of,
    rewrite,
    shape,
)

_OPEN = frozenset({*MOMENTS, "derivative", "integral", "limit", "at"})


def find(working: Working, model: Model, target: Term) -> Answer:
    tidy, rows = model.tidy, [Row(None, target)]
    for piece in _pieces(model.ask.unfold(target)):
        if piece.op in MOMENTS and not _random(model, piece):
            raise Unsolved(f"The note does not say what is random in {working.maths(target)}.")
    methods = []
    for method, change in _METHODS:
        changed = change(model, rows[-1].right)
        if key(tidy(changed)) != key(tidy(rows[-1].right)):
            methods.append(method)
            rows.append(Row(None, changed))
    if methods:
        sentence = " and ".join(filter(None, [", ".join(methods[:-1]), methods[-1]]))
        working.say(
            sentence[0].upper() + sentence[1:] + " gives", Row(target, rows[1].right), *rows[2:]
        )
    spread = rows[-1].right
    pieces = {key(piece): Row(piece, _value(model, piece)) for piece in _pieces(spread)}
    if stuck := [row.left for row in pieces.values() if row.left and _pieces(row.right)]:
        raise Unsolved(f"No closed form was found for {working.maths(stuck)}.")
    for operator, reason in _REASONS.items():
        if alike := [row for row in pieces.values() if row.left and row.left.op == operator]:
            working.say(reason, *alike)
    value = _put_in(spread, lambda piece: pieces[key(piece)].right)
    result = _plainest(model, value)
    working.conclude([Row(target, result)])
    return Answer(result, result)


_REASONS = {
    "expect": "From the moments of the stated distributions,",
    "derivative": "By the product rule and the chain rule,",
    "integral": "Integrating,",
    "limit": "In the limit,",
    "at": "At the given point,",
}


def _pieces(term: Term) -> list[Term]:
    """The outermost operators that a closed form may not have."""
    return [term] if term.op in _OPEN else [piece for arg in term.args for piece in _pieces(arg)]


def _put_in(term: Term, value: Callable[[Term], Term]) -> Term:
    return value(term) if term.op in _OPEN else map_args(term, lambda arg: _put_in(arg, value))


def _value(model: Model, piece: Term) -> Term:
    if piece.op == "derivative" and not shape(piece.args[0]):
        try:
            body = _put_in(piece.args[0], lambda inner: _value(model, inner))
            return polished(model.tidy, gradient(model.tidy, body, piece.args[1]))
        except NoGradient:
            pass
    return _plainest(model, model.simplified(_against_written_density(model, piece)))


def _against_written_density(model: Model, piece: Term) -> Term:
    """An expectation as an integral or a series, if the note writes out the density."""
    for density in densities(model.ask) if piece.op == "expect" else ():
        x, facts = density.variable, model.ask.facts
        if (
            isinstance(x, Sym)
            and not x.shape
            and _random(model, piece) == {x.name} - facts.laws.keys()
        ):
            domain = facts.domains[x.name]
            low, high = (
                next((b.value for b in bounds), end)
                for bounds, end in ((domain.lower, -INFINITY), (domain.upper, INFINITY))
            )
            binder, kind = (
                ("sum", "range") if "integer" in domain.traits else ("integral", "interval")
            )
            return call(binder, x, call(kind, low, high), piece.args[0] * density.body)
    return piece


def _random(model: Model, term: Term) -> set[str]:
    return {name for name in free_symbols(term) if model.ask.facts.has(name, "random")}


def _plainest(model: Model, term: Term) -> Term:
    tidy = model.tidy
    opened = tidy.opening(free_symbols(term))
    term = rewrite(term, lambda part: opened(part) if part.op == "trace" else part)
    forms = [polished(tidy, form) for form in (term, opened(term), model.simplified(term))]
    return neatest(*forms, *(factored(tidy, form) for form in forms))


def _in_moments(model: Model, term: Term) -> Term:
    def change(part: Term) -> Term:
        if part.op not in ("variance", "covariance"):
            return part
        x, y, *held = part.args if part.op == "covariance" else (part.args[0], *part.args)
        product, mean_x, mean_y = (call("expect", z, *held) for z in (x * y.T, x, y))
        return model.tidy(product - mean_x * mean_y.T)

    return rewrite(term, change)


def _by_linearity(model: Model, term: Term) -> Term:
    """Move each operator inside sums, and past the factors that it does not act on."""

    def change(piece: Term) -> Term:
        tidy = model.tidy
        if piece.op == "expect":
            body, *held = piece.args
            names = _random(model, body) - set(map(name_of, held))
            return _spread(tidy.opening(names), body, names, lambda t: call("expect", t, *held))
        if piece.op == "integral":
            variable, domain, body = piece.args
            product = tidy.factor(body)
            weight, rest = product.split({name_of(variable)})
            return write([weight]) * call("integral", variable, domain, write([rest]))
        if piece.op == "derivative" and not shape(piece.args[0]):
            body, variable = piece.args
            names = {name_of(variable)}
            groups = tidy.grouped(tidy.part(body, names), names)
            return call(
                "add", ZERO, *(w * call("derivative", write([p]), variable) for w, p in groups)
            )
        return piece

    return model.tidy(_put_in(term, change))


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


_METHODS: list[tuple[str, Callable[[Model, Term], Term]]] = [
    ("putting in the definitions", lambda model, term: model.ask.unfold(term)),
    ("passing to moments", _in_moments),
    ("using linearity", _by_linearity),
]
