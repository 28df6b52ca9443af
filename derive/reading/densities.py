"""What p(x | y), H(X) and KL(p || q) come to, given the laws and densities of a note."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.terms import (
    INFINITY,
    SUPPORT,
    Call,
    Facts,
    Label,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    map_args,
    name_of,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

if TYPE_CHECKING:
    from derive.reading.scope import Scope
    from derive.reading.unfolding import Unfolding

Held = frozenset[str]

_MODEL = Label("P")
_MODEL_LETTERS = {Label(name) for name in ("p", "P", "Pr", "Prob", "f", r"\pi")}


def _conditional(unfolding: Unfolding, term: Term, held: Held) -> Term:
    label, of, given = term.args
    if label in _MODEL_LETTERS:
        label = _MODEL
        if (known := _from_factors(unfolding, term)) is not None:
            if unfolding.opens_laws:
                return unfolding.unfold(known, held)
            unfolding.closed_laws.add(term)
    outcomes = [
        Call("tuple", tuple(map_args(o, lambda arg: unfolding.unfold(arg, held)) for o in part.args))
        for part in (of, given)
    ]
    return call("conditional", label, *outcomes)


def _name(outcome: Term) -> str:
    return repr(outcome.args[0]).strip("'").lower()


def _factor(unfolding: Unfolding, label: Term, outcome: Term, others: list[Term]) -> Term | None:
    """The density of one variable given its parents, from its law or from the note's formula."""
    _, value, *indices = outcome.args
    law = unfolding.scope.law(outcome.args[0])
    if law is None:
        return None
    parents = free_symbols(law.distribution)
    values = {name: o.args[1] for o in others for name in parents if name.lower() == _name(o) and len(o.args) == 2 and shape(o.args[1]) == parents[name].shape}
    own = [name_of(index) for index in law.variable.args[1:]]
    if len(own) == 1 and not indices and len(shape(value)) > len(shape(law.variable)):
        index = fresh(Sym("i"), {*free_symbols(value), *parents} - set(own))
        member = call("density", substitute(law.distribution, values | {own[0]: index}), call("index", value, index))
        return call("product", index, call("range", 1, shape(value)[0]), member)
    if len(shape(value)) != len(shape(law.variable)):
        return None
    return call("density", substitute(law.distribution, values | dict(zip(own, indices, strict=False))), value)


def _from_factors(unfolding: Unfolding, term: Term) -> Term | None:
    """A product of known densities, and Bayes' rule where the condition is downstream."""
    label, of, given = term.args
    everything = [*of.args, *given.args]
    names = {_name(outcome) for outcome in everything}

    def parents(outcome: Term) -> set[str]:
        law = unfolding.scope.law(outcome.args[0])
        found = free_symbols(law.distribution) if law else {}
        return {name.lower() for name in found}

    def hidden(outcome: Term) -> bool:
        law = unfolding.scope.law(outcome.args[0])
        found = free_symbols(law.distribution) if law else {}
        return any(n.lower() not in names and unfolding.scope.law(s) for n, s in found.items())

    unknown = {_name(outcome) for outcome in of.args}
    evidence = [outcome for outcome in given.args if parents(outcome) & unknown]
    if evidence or any(map(hidden, of.args)):
        return None
    for outcome in of.args:
        strangers = [o for o in everything if o is not outcome and _name(o) not in parents(outcome)]
        if any(unfolding.scope.is_random(repr(o.args[0]).strip("'")) and not _apart(unfolding.scope, outcome, o) and _name(outcome) not in parents(o) for o in strangers):
            return None
    factors = [_factor(unfolding, label, outcome, everything) for outcome in of.args]
    known = [factor for factor in factors if factor is not None]
    if not known or len(known) < len(factors):
        return None
    return Call("mul", tuple(known)) if known[1:] else known[0]


def _apart(scope: Scope, one: Term, other: Term) -> bool:
    names = [repr(outcome.args[0]).strip("'") for outcome in (one, other)]
    return any(f.proposition.op == "independent" and set(names) <= free_symbols(f.proposition).keys() for f in scope.about(names))


def _outcomes(variables: Term, taken: set[str]) -> list[Term]:
    found = []
    for variable in variables.args:
        assert isinstance(variable, Sym)
        value = fresh(Sym(variable.name[0].lower() + variable.name[1:], variable.shape), taken)
        found.append(call("outcome", Label(variable.name), value))
    return found


def _entropy(unfolding: Unfolding, term: Term, held: Held) -> Term:
    of, given = (_outcomes(part, set(held)) for part in term.args[:2])
    p = Label("p")
    joint = call("conditional", p, call("tuple", *of, *given), call("tuple"))
    total: Term = joint * call("log", call("conditional", p, call("tuple", *of), call("tuple", *given)))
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
            label = Label(side.name[0].lower() + (f"_{{{side.name[2:].strip('{}')}}}" if side.name[1:] else ""))
            return call("conditional", label, call("tuple", *outcomes), call("tuple"))
        return side if side.op == "conditional" else map_args(side, density)

    p, q = map(density, term.args)
    total: Term = p * call("log", p / q)
    for outcome in outcomes:
        if not isinstance(outcome.args[1], Sym):
            return call("apply", Sym(r"{\mathrm{KL}}"), unfolding.unfold(p, held), unfolding.unfold(q, held))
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


def over_support(scope: Scope, binder: Term) -> Term:
    """Name the domain that an author left out, where a density or a fact gives it."""
    variable, domain, body = binder.args
    if domain != SUPPORT or not isinstance(variable, Sym):
        return binder
    about = [part for part in subterms(body) if part.op in ("density", "outcome") and part.args[1] == variable]
    if any(part.op == "outcome" for part in about):
        return binder
    law = about[0].args[0] if about else (known := scope.law(Label(variable.name[0].upper() + variable.name[1:]))) and known.distribution
    if law and binder.op in ("sum", "integral"):
        row = DISTRIBUTIONS[law.op]
        if not variable.shape or law.op == "normal":
            return call("sum" if row.discrete else "integral", variable, row.support(*law.args), body)
        return binder
    stated = Facts(fact.proposition for fact in scope.about([variable.name])).domains[variable.name]
    if stated.values:
        return call(binder.op, variable, Call("set", stated.values), body)
    if binder.op != "sum" and (stated.lower or stated.upper):
        low = stated.lower[0].value if stated.lower else -INFINITY
        return call(binder.op, variable, call("interval", low, stated.upper[0].value if stated.upper else INFINITY), body)
    return binder
