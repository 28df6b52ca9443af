"""SymPy, for scalar equations that the normal form is blind to: some trigonometric identities,
integrals, series and limits.

SymPy gives wrong answers on matrices, indexed sums and unknown functions, so it sees none. It
gets objects, never text, and only small numbers: a count of calls cannot stop one long
multiplication. An answer that holds under a condition that the facts do not settle is no proof.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from math import prod
from typing import Any

from derive.algebra.fallback.call_limit import within
from derive.terms import (
    Facts,
    Num,
    Sym,
    Term,
    contains,
    free_symbols,
    lower,
    map_args,
    name_of,
    operators_in,
    subterms,
)
from derive.terms.facts import Bound, Domain
from derive.terms.operators import FUNCTIONS

MOST_CALLS = 600_000
MOST_NODES, LARGEST_NUMBER, LARGEST_EXPONENT = 150, 1000, 50

_BINDERS = {"sum", "product", "integral", "limit"}
_CIRCULAR = {"sin", "cos", "tan", "arcsin", "arccos", "arctan"}
_PLAIN = {"", "=", "add", "neg", "mul", "div", "pow", "pi", "infinity", "range", "interval"}
_KNOWN = _PLAIN | _BINDERS | {"derivative"} | FUNCTIONS.keys() - {"floor", "ceil", "sign"}


def confirms(claim: Term, facts: Facts) -> bool:
    """Does SymPy find the two sides equal, within its budget?"""
    if claim.op != "=" or contains(claim, "density"):
        return False
    claim = lower(claim)
    if not _is_worth_trying(claim):
        return False

    import sympy

    import derive.terms.to_sympy  # noqa: F401 (an import must not count as work)

    if contains(claim, "sum"):  # Nor must the table that the first series builds.
        sympy.hyperexpand(sympy.hyper([], [sympy.S.Half], sympy.Symbol("z")))
    sympy.core.cache.clear_cache()
    with suppress(Exception):  # SymPy gives up with errors of every kind.
        return bool(within(MOST_CALLS, lambda: _are_equal(claim, facts)))
    return False


def _is_worth_trying(claim: Term) -> bool:
    parts = list(subterms(claim))
    used = operators_in(claim)
    if claim.size > MOST_NODES or not used <= _KNOWN or used.isdisjoint(_BINDERS | _CIRCULAR):
        return False
    bound = {name_of(part.args[0]) for part in parts if part.op in _BINDERS}
    counted = {name_of(part.args[0]) for part in parts if part.op in ("sum", "product")}
    moving = {name_of(part.args[0]) for part in parts if part.op in ("integral", "limit")}
    has_clear_names = bound.isdisjoint(free_symbols(claim)) and counted.isdisjoint(moving)
    return has_clear_names and all(map(_is_tame, parts))


def _is_tame(part: Term) -> bool:
    """A scalar that cannot make a huge number, with no limit that depends on a bound variable."""
    if isinstance(part, Sym):
        return not part.shape
    if isinstance(part, Num):
        return max(abs(part.value.numerator), part.value.denominator) <= LARGEST_NUMBER
    if part.op in ("pow", "gamma", "exp", "range"):
        inside = [x for arg in part.args[part.op == "pow" :] for x in subterms(arg)]
        size = prod(max(1, abs(x.value.numerator)) for x in inside if isinstance(x, Num))
        nested = part.op != "exp" and any(x.op in ("pow", "gamma", *_BINDERS) for x in inside)
        return size <= LARGEST_EXPONENT and not nested and _powers_deep(part) <= 2
    if part.op in _BINDERS or part.op == "derivative":
        return all(x.op != "limit" for arg in part.args for x in subterms(arg))
    return True


def _powers_deep(term: Term) -> int:
    return (term.op == "pow") + max(map(_powers_deep, term.args), default=0)


def _are_equal(claim: Term, facts: Facts) -> bool:
    import sympy

    symbols = {
        sympy.Symbol(name): sympy.Symbol(name, **dict.fromkeys(traits, True))
        for name, traits in _assumptions(claim, facts)
    }
    left, right = (_value(side, symbols) for side in claim.args)
    gap = left - right
    if gap.has(sympy.Piecewise, sympy.AccumBounds, sympy.nan, sympy.zoo):
        return False
    return bool(gap == 0 or sympy.simplify(gap, doit=False) == 0)


def _value(side: Term, symbols: dict[Any, Any]) -> Any:
    """With all its calculus carried out."""
    import sympy

    from derive.terms.to_sympy import to_sympy

    limits: dict[Any, Any] = {}

    def without_limits(term: Term) -> Term:
        if term.op != "limit":
            return map_args(term, without_limits)
        x, point, body = (to_sympy(arg).xreplace(symbols) for arg in term.args)
        name = f"limit {len(limits)}"
        limits[sympy.Symbol(name)] = sympy.limit(body, x, point, "+-")
        return Sym(name)

    return to_sympy(without_limits(side)).xreplace({**symbols, **limits}).doit()


def _assumptions(claim: Term, facts: Facts) -> Iterator[tuple[str, list[str]]]:
    """What SymPy may take each symbol to be. It knows of signs, and of no other bounds."""
    for part in subterms(claim):
        if part.op in _BINDERS:
            yield name_of(part.args[0]), ["integer" if part.args[1].op == "range" else "real"]
    ends = {end for part in subterms(claim) if part.op == "range" for end in part.args}
    for name, symbol in free_symbols(claim).items():
        stated = facts.domains.get(name, Domain())
        whole = symbol in ends or "integer" in stated.traits
        yield name, ["integer" if whole else "real", *_signs(stated.lower)]


def _signs(lower_bounds: list[Bound]) -> Iterator[str]:
    for value, strict in lower_bounds:
        if isinstance(value, Num) and value.value >= 0:
            yield "positive" if strict or value.value else "nonnegative"
