"""The families in which a posterior is sought."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.solver.forms.products import (
    key,
)
from derive.solver.forms.vectors import (
    Ranges,
)
from derive.solver.models.factors import Factor, named_factor
from derive.solver.models.model import Model
from derive.solver.working import Working
from derive.terms import (
    ZERO,
    Shape,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS


class Family(NamedTuple):
    """A candidate for the posterior: the prior's factors, with new hyperparameters."""

    factors: list[Factor]
    parameters: dict[str, Sym]  # by the key of their result
    facts: list[Term]  # about them


def families(working: Working, model: Model) -> Iterator[Family]:
    """First the prior as the author parametrised it, then named families on the same support."""
    fixed = free_symbols(call("tuple", *model.unknowns, *(f.log for f in model.likelihood)))
    sizes = {n for u in model.unknowns for n in free_symbols(call("tuple", *u.shape))}
    used = free_symbols(call("tuple", *(factor.log for factor in model.prior)))
    hyper = [symbol for name, symbol in used.items() if name not in fixed and name not in sizes]
    ranges = model.prior[0].ranges if len(model.prior) == 1 else ()
    shared = [
        old
        for old in hyper
        if not any(
            p.args[:1] == (old,) for p in subterms(model.prior[0].density) if p.op == "index"
        )
    ]
    primed = {
        old.name: working.name(
            old.name + "'", shape=_with_members(ranges * (old in shared), old.shape)
        )
        for old in hyper
    }
    known = [
        substitute(fact, primed)
        for fact in model.facts.propositions
        if free_symbols(fact).keys() <= primed.keys() and not contains(fact, "~", "random")
    ]
    members = primed | {old.name: _member(primed[old.name], ranges) for old in shared}
    yield Family([factor.changed(members) for factor in model.prior], primed, known)
    if len(model.prior) > 1 or (law := model.prior[0].law) is None:
        return
    support = DISTRIBUTIONS[law.op].support(*law.args)
    variable = model.prior[0].variable
    shapes = [shape(arg) or (shape(variable) if arg == ZERO else ()) for arg in law.args]
    letters = "mS" if law.op == "normal" else "ab"
    for op in dict.fromkeys([law.op, *(() if any(shapes) else DISTRIBUTIONS)]):
        row, names = DISTRIBUTIONS[op], [working.unused(f"{letter}'") for letter in letters]
        new = [
            Sym(n, _with_members(ranges, of)) for n, of in zip(names, [*shapes, ()], strict=False)
        ]
        arguments = [_member(symbol, ranges) for symbol in new]
        if len(row.parameters) == len(new) and key(row.support(*arguments)) == key(support):
            factor = named_factor(variable, call(op, *arguments))
            yield Family([factor], {symbol.name: symbol for symbol in new}, factor.facts)


def _with_members(ranges: Ranges, of: Shape) -> Shape:
    """Each member of a family of unknowns gets hyperparameters of its own."""
    return (*(domain.args[1] for _, domain in ranges), *of)


def _member(family: Sym, ranges: Ranges) -> Term:
    return call("index", family, *(index for index, _ in ranges)) if ranges else family
