"""Where an integral or a series is out of reach, a few weighted nodes stand in for it.

Such a sum is linear and monotone as an integral is, but it knows no change of variable. For that
the unknown functions are made to fade, so that the true integrals exist.
"""

from __future__ import annotations

from derive.terms import (
    ZERO,
    Facts,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    operands,
    rewrite,
    shape,
    subterms,
)
from derive.terms.kinds import Kind, kind_of
from derive.terms.operators import AVERAGES

STOOD_IN_FOR = ("integral", "sum", *AVERAGES)
OPTIMA = ("maximum", "minimum", "argmax", "argmin")


def allows_stand_ins(claim: Term) -> bool:
    """A finite sum has another size than an integral, and it lets every limit pass."""
    for part in operands(claim, {"and": None, "or": None}):
        needed = OPTIMA if contains(part, *OPTIMA) else STOOD_IN_FOR
        compares_sizes = part.op in ("<", "<=") or (part.op == "=" and needed is OPTIMA)
        if compares_sizes and not all(x == ZERO or contains(x, *needed) for x in part.args):
            return False
    return not contains(claim, "limit")


def changes_limits(claim: Term) -> bool:
    """Then the sides have other nodes, and their difference says nothing."""
    left, right = ({total.args[1] for total in _endless(side)} for side in _sides(claim))
    return bool(left and right) and left != right


def with_fading_functions(claim: Term, facts: Facts) -> Term | None:
    """The claim for `f(x) exp(-x^2)` in the place of each f, if its sides differ in their calls."""
    left, right = (
        {part for total in _endless(side) for part in subterms(total) if _is_unknown(part)}
        for side in _sides(claim)
    )
    names = set(map(name_of, left | right))
    is_bound = any(not names.isdisjoint(free_symbols(fact)) for fact in facts.conditions)
    if not (left and right) or is_bound or (left == right and not changes_limits(claim)):
        return None

    def faded(part: Term) -> Term:
        if not _is_unknown(part) or name_of(part) not in names:
            return part
        return part * call("exp", -call("add", ZERO, *(x**2 for x in part.args[1:])))

    return rewrite(claim, faded)


def _sides(claim: Term) -> tuple[Term, ...]:
    return claim.args if claim.op == "=" else (ZERO, ZERO)


def _endless(side: Term) -> list[Term]:
    totals = (part for part in subterms(side) if part.op in ("integral", "sum"))
    return [total for total in totals if contains(total.args[1], "infinity")]


def _is_unknown(term: Term) -> bool:
    """A function of numbers that the note names."""
    is_named = term.op == "apply" and kind_of(name_of(term)) is Kind.FUNCTION
    return is_named and not any(map(shape, term.args[1:]))
