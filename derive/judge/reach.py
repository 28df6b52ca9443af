"""Steps that look like ordinary algebra, in a setting where its rules do not all hold."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from derive.context.derivatives import VARIABLES, dependences
from derive.obligations import Obligation
from derive.reading.model import EQUALS
from derive.reading.notation.differentials import DIFFERENTIAL
from derive.terms import Term, call, contains, free_symbols, name_of, shape, subterms

_REAL_ONLY = ("norm", "sqrt", "log", "variance", "covariance")
_PARTIAL = re.compile(r"\\partial|\\nabla|[∂∇]")


def obstacle(obligation: Obligation) -> str:
    """Why the engines must not be asked. Empty if they may."""
    claim, over_complex = obligation.claim, obligation.context.passage.over_complex
    settings = claim.moods | ({"complex"} if over_complex else set())
    whole = call("=" if claim.sign in EQUALS else "tuple", obligation.left, obligation.right)
    limits = (limit for setting, limit in _LIMITS.items() if setting in settings)
    reasons = (limit.reason for limit in limits if limit.bears_on(whole))
    return next(reasons, "") or _along_a_curve(whole, obligation)


def _along_a_curve(step: Term, obligation: Obligation) -> str:
    """Once an equation ties y to x, a straight d/dx does not hold y fixed."""
    claim, context = obligation.claim, obligation.context
    slopes = [part.args for part in subterms(step) if part.op == "derivative"]
    if not slopes or _PARTIAL.search(claim.left.text() + claim.right.text()):
        return ""
    known = dependences(step, context)
    for body, variable in slopes:
        x = name_of(variable)
        facts = filter(context.is_sure, (*context.about([x]), *context.equations))
        curves = (free_symbols(f.proposition) for f in facts if f.proposition.op == "=")
        tied = {name for curve in curves if x in curve for name in curve} & VARIABLES
        tied = tied if x in tied else set()
        for y in sorted(tied & free_symbols(body).keys() - known.keys() - {x}):
            return f"an equation above may make ${y}$ vary with ${x}$"
    return ""


def _needs_reals(step: Term) -> bool:
    """An identity that is true of the reals is true of complex numbers too, unless it has these."""
    varying = [part for part in subterms(step) if part.args and free_symbols(part.args[0])]
    has_root = any(contains(part.args[1], "div") for part in varying if part.op == "pow")
    return step.op != "=" or has_root or any(part.op in _REAL_ONLY for part in varying)


def _multiplies_symbols(step: Term) -> bool:
    """Two or more that were read as numbers. Matrices keep their order anyway."""
    products = (part.args for part in subterms(step) if part.op == "mul")
    varying = ([factor for factor in factors if free_symbols(factor)] for factors in products)
    numbers = all(not shape(symbol) for symbol in free_symbols(step).values())
    return numbers and len(free_symbols(step)) > 1 and any(factors[1:] for factors in varying)


def _adds_capitals(step: Term) -> bool:
    """Sets can be added and subtracted, but do not cancel."""
    symbols = free_symbols(step)
    capitals = all(name.isupper() and not shape(symbol) for name, symbol in symbols.items())
    is_linear = all(part.op in ("", "=", "add", "neg", "mul") for part in subterms(step))
    return bool(symbols) and capitals and is_linear and contains(step, "add")


def _has_differentials(step: Term) -> bool:
    return DIFFERENTIAL in subterms(step)


class _Limit(NamedTuple):
    bears_on: Callable[[Term], bool]
    reason: str


_LIMITS = {
    "complex": _Limit(_needs_reals, "derive reads it for real numbers only"),
    "noncommuting": _Limit(_multiplies_symbols, "derive reads it for commuting numbers only"),
    "sets": _Limit(_adds_capitals, "sums and differences of sets are not read"),
    "stochastic": _Limit(_has_differentials, "stochastic differentials are not read"),
}
