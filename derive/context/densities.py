"""What p(x | y), H(X) and KL(p || q) come to, given the laws and densities of a note."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from derive.context.factors import Factors, outcome_of
from derive.context.heads import is_normalised, labels, up_to_a_factor
from derive.context.model import from_factors, member_by_member
from derive.reading.quantify import MOMENTS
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
    contains,
    free_symbols,
    fresh,
    map_args,
    name_of,
    subterms,
)
from derive.terms.derived import in_means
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
        if term in unfolding.factoring:  # a parameter of its own law may be defined by it
            unfolding.closed_laws.add(term)
        elif known := _modelled(unfolding, term):
            if unfolding.opens_laws:
                unfolding.factoring.add(term)
                known = unfolding.unfold(known, held)
                unfolding.factoring.remove(term)
                return known
            unfolding.closed_laws.add(term)
        label = _MODEL

    def unfolded(outcome: Term) -> Term:
        return map_args(outcome, lambda arg: unfolding.unfold(arg, held))

    return call("conditional", label, *(call("tuple", *map(unfolded, p.args)) for p in (of, given)))


def _modelled(unfolding: Unfolding, term: Term) -> Term | None:
    """Where only the dependence on its variables matters, the evidence is just a constant."""
    context, values = unfolding.context, frozenset(free_symbols(term))

    def spelled(parameters: Term) -> Term:
        """With its definitions put in, if they hide a variable."""
        thorough = unfolding.anew(opens=lambda rule: True)
        thorough.factoring = unfolding.factoring | {term}
        found = thorough.unfold(parameters, values)
        hidden = free_symbols(found).keys() - free_symbols(parameters).keys()
        if not any(name in values or context.is_random(name) for name in hidden):
            return parameters
        unfolding.used |= thorough.used
        return found

    if not (density := from_factors(Factors(context, term.args[0], spelled), term)):
        return member_by_member(context, term)
    if not density.evidence:
        return density.kernel
    if unfolding.varying and unfolding.varying.isdisjoint(free_symbols(density.evidence)):
        return up_to_a_factor(term, density.kernel, 0)
    return density.kernel / density.evidence


def under_written_density(unfolding: Unfolding, moment: Term) -> Term | None:
    """A moment of one variable as an integral, where the note writes out the density that it needs:
    p(w | y) for E[w | y]."""
    context, count = unfolding.context, 2 if moment.op == "covariance" else 1
    bodies, given = call("tuple", *moment.args[:count]), moment.args[count:]
    letters = [letter for letter in _MODEL_LETTERS if letter in context.definitions]
    random = [
        s for name, s in free_symbols(bodies).items() if context.is_random(name) and s not in given
    ]
    if not letters or len(random) != 1 or contains(bodies, *MOMENTS, "conditional"):
        return None
    (variable,) = random
    is_plain = not any(map(context.defines, free_symbols(bodies).values()))
    if not is_plain or (context.law(variable) and not given) or not all(map(name_of, given)):
        return None
    of, held = (call("tuple", *map(outcome_of, values)) for values in ([variable], given))
    for density in (call("conditional", letter, of, held) for letter in sorted(letters, key=repr)):
        rules = [option.rule for option in context.values_of(density)]
        rules = [r for r in rules if labels(r.head.args[1]) == labels(of) and context.is_sure(r)]
        if not rules or contains(rules[-1].body, "conditional") or is_normalised(rules[-1].body):
            continue
        value = rules[-1].head.args[1].args[0].args[1]
        domain = (
            SUPPORT
            if rules[-1].body.op == "density"
            else _stated_domain(context, Sym(name_of(value)), False)
        )
        if domain and domain.op != "set" and not context.has(name_of(value), "integer"):
            return in_means(moment, partial(_mean_under, density, variable, domain))
    return None


def _mean_under(density: Term, variable: Term, domain: Term, body: Term) -> Term:
    return call("integral", variable, domain, density * body)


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
