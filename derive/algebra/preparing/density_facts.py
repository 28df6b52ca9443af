"""What naming a distribution says, before its density is written out.

Its parameters are valid, and a free value lies in its support. At a bound value the density is
zero off the support, and its total is one.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from derive.terms import (
    ONE,
    REALS,
    TWO,
    Call,
    Facts,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    map_args,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.facts import Domain
from derive.terms.operators import BINDERS


def completed(facts: Facts, term: Term) -> Facts:
    """The facts, with the conditions of their laws and of the densities in a term."""
    sources = (term, *facts.propositions) if facts.laws else (term,)
    implied = [fact for source in sources for fact in _implied(source)]
    return facts.plus(*implied) if implied else facts


def deviations(facts: Facts, claim: Term) -> tuple[Term, ...]:
    """By convention s is positive if a law's variance is written s^2, unless its sign is stated."""
    laws = [law.distribution for law in facts.laws.values()]
    laws += [part.args[0] for part in subterms(claim) if part.op == "density"]
    squares = (part for law in laws for part in law.args[1:] if part.op == "pow")
    roots = (part.args[0] for part in squares if part.args[1] == TWO and not shape(part))
    symbols = free_symbols(
        call("tuple", *(x.args[0] if x.op == "index" else x for x in roots if name_of(x)))
    )
    used = free_symbols(claim)
    return tuple(
        call("<", 0, symbol)
        for name, symbol in symbols.items()
        if name in used and facts.domains.get(name, Domain()) == Domain()
    )


@lru_cache(maxsize=1024)
def _implied(term: Term) -> tuple[Term, ...]:
    if term.op in ("cases", "implies", "or"):
        return ()
    if term.op in BINDERS:
        return tuple(_outside(term))
    found = [fact for arg in term.args if arg.args for fact in _implied(arg)]
    if term.op in ("density", "~"):
        law, x = term.args if term.op == "density" else term.args[::-1]
        row = DISTRIBUTIONS[law.op]
        found += row.conditions(x, *law.args)
        support = row.support(*law.args)
        if term.op == "density" and support != REALS and not any(map(shape, support.args)):
            found.append(call("in", x, support))
    return tuple(fact for fact in found if free_symbols(fact))


def _outside(binder: Term) -> Iterator[Term]:
    """The facts of a body, for each value of an index."""
    index, domain, body = binder.args
    for fact in _implied(body):
        if name_of(index) not in free_symbols(fact):
            yield fact
        elif domain.op == "range":
            whole = map_args(fact, lambda arg: _family(arg, index, domain))
            is_simple = name_of(index) not in free_symbols(whole)
            once = sum(name_of(index) in free_symbols(arg) for arg in fact.args) == 1
            yield whole if is_simple and once else call("forall", index, domain, fact)


def _family(term: Term, index: Term, domain: Term) -> Term:
    """The family, if the term runs through all its members."""
    match term:
        case Call("index", (Sym() as family, only)) if only == index:
            return family if domain.args == (ONE, family.shape[0]) else term
    return term


def with_supports(term: Term, bound: frozenset[str] = frozenset()) -> Term:
    """The same term, with totals of densities and their supports made explicit."""
    if not contains(term, "density"):
        return term
    if term.op in ("sum", "integral"):
        if (rest := _without_total(term)) is not None:
            return with_supports(rest, bound)
        bound |= {name_of(term.args[0])}
    term = map_args(term, lambda arg: with_supports(arg, bound))
    if term.op == "density" and not shape(x := term.args[1]):
        law = term.args[0]
        support = DISTRIBUTIONS[law.op].support(*law.args)
        moving = free_symbols(call("tuple", x.args[0] if x.op == "index" else x, support))
        if support != REALS and (not bound.isdisjoint(moving) or not free_symbols(x)):
            return call("cases", term, _closed(x, support), 0, call("true"))
    return term


def _closed(x: Term, support: Term) -> Term:
    if support.op != "interval":
        return call("in", x, support)
    return call("and", call("<=", support.args[0], x), call("<=", x, support.args[1]))


def _without_total(term: Term) -> Term | None:
    """The other factors, if a sum or integral runs over the whole of one density."""
    x, domain, body = term.args
    factors = body.args if body.op == "mul" else (body,)
    varying = [factor for factor in factors if name_of(x) in free_symbols(factor)]
    if len(varying) != 1 or varying[0].op != "density" or varying[0].args[1] != x:
        return None
    law = varying[0].args[0]
    row = DISTRIBUTIONS[law.op]
    covers = domain.op == "support" or (domain == row.support(*law.args) and not shape(x))
    if not covers or row.discrete != (term.op == "sum") or name_of(x) in free_symbols(law):
        return None
    return call("mul", 1, *(factor for factor in factors if factor is not varying[0]))
