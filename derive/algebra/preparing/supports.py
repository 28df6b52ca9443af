"""What a sum or an integral runs over where the author does not say, read off its body."""

from __future__ import annotations

from derive.terms import (
    INFINITY,
    ONE,
    SUPPORT,
    ZERO,
    Facts,
    Term,
    call,
    contains,
    free_symbols,
    map_args,
    name_of,
    operands,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS


def explicit(term: Term, facts: Facts) -> Term:
    """The term with a domain in the place of each `support` that its body gives away."""
    term = map_args(term, lambda arg: explicit(arg, facts))
    if term.op not in ("sum", "integral", "product") or term.args[1] != SUPPORT:
        return term
    x, _, body = term.args
    if shape(x) or contains(body, "joint", "conditional"):
        return term
    if term.op != "integral" and (axis := _axis(x, body)):
        return call(term.op, x, axis, body)
    if term.op != "product" and (law := _law(x, body)):
        row = DISTRIBUTIONS[law.op]
        if row.discrete or term.op == "integral":
            return call("sum" if row.discrete else "integral", x, row.support(*law.args), body)
    if term.op == "integral" and not _is_restricted(name_of(x), facts) and _needs_a_sign(x, body):
        high = ONE if _needs_a_sign(ONE - x, body) else INFINITY
        return call("integral", x, call("interval", ZERO, high), body)
    return term


def _axis(index: Term, body: Term) -> Term | None:
    """The range of an index, if all the axes that it runs along are alike."""
    sizes = {
        size
        for part in subterms(body)
        if part.op == "index"
        for used, size in zip(part.args[1:], shape(part.args[0]), strict=False)
        if used == index
    }
    return call("range", 1, *sizes) if len(sizes) == 1 else None


def _factors(term: Term) -> list[Term]:
    return operands(term, {"mul": None, "neg": None, "div": 1})


def _law(x: Term, body: Term) -> Term | None:
    """Off the support of a density that is a factor, there is nothing to add."""
    laws = (part.args[0] for part in _factors(body) if part.op == "density" and part.args[1] == x)
    return next((law for law in laws if name_of(x) not in free_symbols(law)), None)


def _is_restricted(name: str, facts: Facts) -> bool:
    stated = facts.domains.get(name)
    bounded = stated and (stated.lower or stated.upper or stated.values or "real" in stated.traits)
    return bool(bounded) or name in facts.laws


def _needs_a_sign(base: Term, body: Term) -> bool:
    """Is base^(a - 1) a factor, as in gamma and beta kernels?"""
    exponents = (
        part.args[1] for part in _factors(body) if part.args[:1] == (base,) and part.op == "pow"
    )
    return any(e.op == "add" and -ONE in e.args and free_symbols(e) for e in exponents)
