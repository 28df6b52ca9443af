"""Make a mean cheaper to compute: take it term by term, and over the members that it uses."""

from __future__ import annotations

from functools import lru_cache

from derive.terms import (
    ONE,
    Call,
    Facts,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    operators_in,
    rewrite,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import AVERAGES, BINDERS

_ADDITIVE = {"add", "neg", "trace", "transpose"}
# A body of these alone is a polynomial, whose mean needs only moments and is cheap as it stands.
_POLYNOMIAL = {"", "mul", "div", "pow", "sum", "range", "index", *_ADDITIVE, *AVERAGES}


def by_parts(mean: Term, facts: Facts) -> Term | None:
    """An equal term whose means have smaller bodies, or the value that the table has for it."""
    body, *held = mean.args
    tabled = {} if held else _tabled(body, facts)
    if tabled and (found := tabled.get(rewrite(body, _with_plain_minus_one))) is not None:
        return found
    if not tabled and operators_in(body) <= _POLYNOMIAL:
        return None
    random = [any(facts.has(name, "random") for name in free_symbols(arg)) for arg in body.args]
    is_linear = {
        **dict.fromkeys(_ADDITIVE, True),
        "mul": sum(random) == 1,
        "div": random == [True, False],
        "sum": random == [False, False, True] and _is_finite(body.args[1], held, body.args[0]),
    }
    if not is_linear.get(body.op):
        return None
    parts = zip(body.args, random, strict=True)
    return Call(body.op, tuple(call("expect", x, *held) if varies else x for x, varies in parts))


def _is_finite(domain: Term, held: list[Term], index: Term) -> bool:
    """And does its index capture nothing that is held?"""
    captures = any(name_of(index) in free_symbols(x) for x in held)
    return domain.op == "range" and "infinity" not in operators_in(domain) and not captures


def _tabled(body: Term, facts: Facts) -> dict[Term, Term]:
    """No integral over matrices is computed, so these means come from the table."""
    found: dict[Term, Term] = {}
    for written, law in (facts.laws[name] for name in free_symbols(body) if name in facts.laws):
        means = DISTRIBUTIONS[law.op].other_means
        is_fixed = not any(facts.has(name, "random") for name in free_symbols(law))
        if means and is_fixed and len(shape(written)) == 2:
            found |= means(written, *law.args)
    return found


def _with_plain_minus_one(term: Term) -> Term:
    return Num(-1) if term == -ONE else term


@lru_cache(maxsize=1024)
def members_used(term: Term) -> dict[str, list[Term]]:
    """For each family of which a term takes only some members, those members."""
    parts = subterms(term)
    bound = {name_of(part.args[0]) for part in parts if part.op in BINDERS}
    members: dict[str, list[Term]] = {}
    whole = set(bound)
    for part in parts:
        is_indexed = part.op == "index" and isinstance(part.args[0], Sym)
        if is_member := is_indexed and bound.isdisjoint(free_symbols(part)):
            members.setdefault(name_of(part), []).append(part)
        whole.update(arg.name for arg in part.args[is_member:] if isinstance(arg, Sym))
    return {name: found for name, found in members.items() if name not in whole}
