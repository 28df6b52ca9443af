"""Where an integral, a series or a moment exists. Its closed form has a value elsewhere too."""

from __future__ import annotations

from collections.abc import Iterator
from math import isfinite

from derive.solver.checks import holds, value_at, worlds
from derive.solver.forms.gradients import degree
from derive.solver.forms.products import mentions
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.terms import (
    INFINITY,
    Num,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    rewrite,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import AVERAGES

_WORLDS = 12


def conditions(model: Model, asked: Term, result: Term) -> list[Term]:
    """What must hold, beyond the facts, for the asked quantity to exist."""
    spelled = rewrite(asked, lambda part: _as_integral(model, part))
    needs = [*_for_moments(model, asked), *_for_limits(model, spelled, result)]
    return [c for c in dict.fromkeys(needs) if not model.tidy.signs.positive(c.args[1] - c.args[0])]


def _as_integral(model: Model, mean: Term) -> Term:
    """The mean of a function of one scalar, if that is no polynomial."""
    laws = [model.facts.laws[name] for name in free_symbols(mean) if name in model.facts.laws]
    if mean.op != "expect" or mean.args[1:] or len(laws) != 1:
        return mean
    x, law = laws[0]
    if x.args or shape(x) or isfinite(degree(mean.args[0], {name_of(x)})):
        return mean
    row = DISTRIBUTIONS[law.op]
    body = mean.args[0] * row.density(x, *law.args)
    return call("sum" if row.discrete else "integral", x, row.support(*law.args), body)


def _for_moments(model: Model, asked: Term) -> Iterator[Term]:
    for part in (part for part in subterms(asked) if part.op in AVERAGES):
        for name in sorted(free_symbols(part).keys() & model.facts.laws.keys()):
            law = model.facts.laws[name].distribution
            factors = (
                part.args[:2]
                if part.op == "covariance"
                else part.args[:1] * (1 + (part.op == "variance"))
            )
            order = sum(degree(factor, {name}) for factor in factors)
            if (limit := DISTRIBUTIONS[law.op].moments_below) and order and isfinite(order):
                yield call("<", int(order), model.tidy(limit(*law.args)))


def _for_limits(model: Model, asked: Term, result: Term) -> list[Term]:
    """It can stop converging only where the closed form has a pole or a branch point, or where a
    ratio reaches one. Numbers tell which of these matter."""
    limits = [p for p in subterms(asked) if p.op in ("integral", "limit") or _is_series(p)]
    if not limits or contains(asked, *AVERAGES) or any(shape(p.args[0]) for p in limits):
        return []
    signs = model.tidy.signs
    edges = [
        e
        for e in dict.fromkeys(_edges(model, result, limits))
        if not (signs.positive(e) or signs.positive(-e))
    ]
    if not edges and all(model.facts.domains[name].lower for name in free_symbols(asked)):
        return []
    tried = list(worlds([result, *free_symbols(asked).values()], model.facts, _WORLDS))
    good = [world for world in tried if value_at(asked, world) is not None]
    sides = (call("<", *pair) for edge in edges for pair in ((0, edge), (edge, 0)))
    needs: list[Term] = [
        side for side in sides if good and all(holds(side, world) for world in good)
    ]
    if good and sum(bool(holds(call("and", *needs), world)) for world in tried) > len(good):
        raise Unsolved("It does not converge for all values. State the range of its symbols.")
    return needs


def _is_series(term: Term) -> bool:
    return term.op == "sum" and INFINITY in term.args[1].args


def _edges(model: Model, result: Term, limits: list[Term]) -> Iterator[Term]:
    for part in subterms(result):
        is_root = part.op == "pow" and not (
            isinstance(part.args[1], Num) and part.args[1].value.denominator == 1
        )
        if part.op in ("div", "sqrt", "log", "gamma") or is_root:
            inside = part.args[part.op == "div"]
            if not shape(inside) and free_symbols(inside):
                yield from (
                    base for base, _ in model.tidy.factor(inside).powers if free_symbols(base)
                )
                yield from [model.tidy(inside)] * (part.op == "gamma")
    for index, _, body in (limit.args for limit in limits if limit.op != "integral"):
        for power in (part for part in subterms(body) if part.op == "pow"):
            base, exponent = power.args
            if mentions(exponent, {name_of(index)}) and not mentions(base, {name_of(index)}):
                yield from (model.tidy(1 - base), model.tidy(1 + base))
