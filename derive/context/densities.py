"""What p(x | y), H(X) and KL(p || q) come to, given the laws and densities of a note."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.context.factors import from_factors, member_by_member
from derive.terms import (
    INFINITY,
    SUPPORT,
    Call,
    Facts,
    Label,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    map_args,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import function

if TYPE_CHECKING:
    from derive.context.context import Context
    from derive.context.unfolding import Unfolding

Held = frozenset[str]

_MODEL = Label("P")
_MODEL_LETTERS = {Label(name) for name in ("p", "P", "Pr", "Prob", "f", r"\pi")}


def _conditional(unfolding: Unfolding, term: Term, held: Held) -> Term:
    label, of, given = term.args
    if label in _MODEL_LETTERS:
        if known := from_factors(unfolding.context, term) or member_by_member(
            unfolding.context, term
        ):
            if unfolding.opens_laws and term not in unfolding.factoring:
                unfolding.factoring.add(term)
                known = unfolding.unfold(known, held)
                unfolding.factoring.remove(term)
                return known
            unfolding.closed_laws.add(term)
        label = _MODEL

    def unfolded(outcome: Term) -> Term:
        return map_args(outcome, lambda arg: unfolding.unfold(arg, held))

    return call("conditional", label, *(call("tuple", *map(unfolded, p.args)) for p in (of, given)))


def _outcomes(variables: Term, taken: set[str]) -> list[Term]:
    found: list[Term] = []
    for variable in variables.args:
        if not isinstance(variable, Sym):
            raise ShapeError(variables)
        value = fresh(Sym(variable.name[0].lower() + variable.name[1:], variable.shape), taken)
        found.append(call("outcome", Label(variable.name), value))
    return found


def _entropy(unfolding: Unfolding, term: Term, held: Held) -> Term:
    of, given = (_outcomes(part, set(held)) for part in term.args[:2])
    p = Label("p")
    joint = call("conditional", p, call("tuple", *of, *given), call("tuple"))
    conditional = call("conditional", p, call("tuple", *of), call("tuple", *given))
    total = joint * call("log", conditional)
    for outcome in (*of, *given):
        total = call("integral", outcome.args[1], SUPPORT, total)
    return unfolding.unfold(-total / term.args[2], held)


def _information(unfolding: Unfolding, term: Term, held: Held) -> Term:
    one, other, both = term.args
    return unfolding.unfold(one + other - both, held)


def _divergence(unfolding: Unfolding, term: Term, held: Held) -> Term:
    written = [part for side in term.args for part in subterms(side) if part.op == "conditional"]
    laws = [side for side in term.args if side.op in DISTRIBUTIONS]
    if written:
        outcomes = list(written[0].args[1].args)
    else:
        of = DISTRIBUTIONS[laws[0].op].shape(*laws[0].args) if laws else ()
        value = fresh(Sym("x", of), free_symbols(term))
        outcomes = [call("outcome", Label("X"), value)]

    def density(side: Term) -> Term:
        if side.op in DISTRIBUTIONS:
            return call("density", side, outcomes[0].args[1])
        if isinstance(side, Sym) and side.name[0] in "pqPQ":
            subscript = f"_{{{side.name[2:].strip('{}')}}}" if side.name[1:] else ""
            label = Label(side.name[0].lower() + subscript)
            return call("conditional", label, call("tuple", *outcomes), call("tuple"))
        return side if side.op == "conditional" else map_args(side, density)

    p, q = map(density, term.args)
    total: Term = p * call("log", p / q)
    for outcome in outcomes:
        if not isinstance(outcome.args[1], Sym):
            return call(
                "apply",
                function(r"\mathrm{KL}"),
                unfolding.unfold(p, held),
                unfolding.unfold(q, held),
            )
        total = call("integral", outcome.args[1], SUPPORT, total)
    return unfolding.unfold(total, held)


def _distribution_function(unfolding: Unfolding, term: Term, held: Held) -> Term:
    return unfolding.unfold(call("expect", call("indicator", call("<=", *term.args))), held)


SPELLED_OUT: dict[str, Callable[[Unfolding, Term, Held], Term]] = {
    "conditional": _conditional,
    "entropy": _entropy,
    "information": _information,
    "divergence": _divergence,
    "distribution_function": _distribution_function,
}


def over_support(context: Context, binder: Term) -> Term:
    """Name the domain that an author left out, where a density or a fact gives it."""
    variable, domain, body = binder.args
    if domain != SUPPORT or not isinstance(variable, Sym):
        return binder
    uses = [
        part
        for part in subterms(body)
        if part.op in ("density", "outcome") and part.args[1] == variable
    ]
    if any(use.op == "outcome" for use in uses):
        return binder
    known = context.law(Label(variable.name[0].upper() + variable.name[1:]))
    law = uses[0].args[0] if uses else known and known.distribution
    if not law or binder.op not in ("sum", "integral"):
        stated = _stated_domain(context, variable, discrete=binder.op == "sum")
        return call(binder.op, variable, stated, body) if stated else binder
    if variable.shape and law.op != "normal":
        return binder
    row = DISTRIBUTIONS[law.op]
    return call("sum" if row.discrete else "integral", variable, row.support(*law.args), body)


def _stated_domain(context: Context, variable: Sym, discrete: bool) -> Term | None:
    stated = Facts(fact.proposition for fact in context.about([variable.name])).domains[
        variable.name
    ]
    if stated.values:
        return Call("set", stated.values)
    if discrete or not (stated.lower or stated.upper):
        return None
    low = stated.lower[0].value if stated.lower else -INFINITY
    high = stated.upper[0].value if stated.upper else INFINITY
    return call("interval", low, high)
