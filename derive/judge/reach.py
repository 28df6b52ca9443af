"""Steps that look like ordinary algebra, in a setting where its rules do not all hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.obligations import Obligation
from derive.reading.model import EQUALS
from derive.reading.notation.differentials import DIFFERENTIAL
from derive.terms import Term, call, contains, free_symbols, shape, subterms

_REAL_ONLY = ("norm", "sqrt", "log", "variance", "covariance")


def obstacle(obligation: Obligation) -> str:
    """Why the engines must not be asked. Empty if they may."""
    claim, over_complex = obligation.claim, obligation.context.passage.over_complex
    settings = claim.moods | ({"complex"} if over_complex else set())
    whole = call("=" if claim.sign in EQUALS else "tuple", obligation.left, obligation.right)
    limits = (limit for setting, limit in _LIMITS.items() if setting in settings)
    return next((limit.reason for limit in limits if limit.bears_on(whole)), "")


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


def _has_differentials(step: Term) -> bool:
    return DIFFERENTIAL in subterms(step)


class _Limit(NamedTuple):
    bears_on: Callable[[Term], bool]
    reason: str


_LIMITS = {
    "complex": _Limit(_needs_reals, "derive reads it for real numbers only"),
    "noncommuting": _Limit(_multiplies_symbols, "derive reads it for commuting numbers only"),
    "stochastic": _Limit(_has_differentials, "stochastic differentials are not read"),
}
