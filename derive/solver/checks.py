"""The numerical witness: no result is given before it has passed here."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from derive.numeric import Agreement, Disagreement, draw, evaluate, examine, simulate
from derive.solver.forms.vectors import quantified, stacked
from derive.solver.obstacles import Unsolved
from derive.terms import Facts, Num, Term, call, contains, free_symbols, shape
from derive.terms.operators import AVERAGES

Values = Mapping[str, Any]

LARGEST_SIZE = 4
DRAWS, STANDARD_ERRORS = 600, 4.5
FAILED = "The candidate fails a numerical check against the model, so no result is given."
UNCHECKED = "The candidate could not be checked numerically, so no result is given."
_CHANCE = ("~", "independent", "random", "identical", "joint", "conditional", *AVERAGES)


def without_chance(facts: Facts) -> Facts:
    """What the facts say of values, whatever their distributions."""
    return Facts(fact for fact in facts.propositions if not contains(fact, *_CHANCE))


def worlds(terms: Sequence[Term], facts: Facts, count: int) -> Iterator[Values]:
    """Random values that satisfy the facts, and at which the terms are defined."""
    plain = without_chance(facts)
    return filter(None, (draw(terms, plain, seed, LARGEST_SIZE) for seed in range(count)))


def value_at(term: Term, values: Values) -> Any:
    """None where it has no value."""
    with suppress(ValueError):
        return evaluate(term, values, any_function=True)
    return None


def holds(
    proposition: Term, values: Values, slack: float = 1e-9, closed: bool = False
) -> bool | None:
    """Whether it holds up to rounding; None if that cannot be told.

    If `closed`, the border of what it allows counts as well, and so does all between whole numbers.
    """
    ranges = []
    while proposition.op == "forall":
        *over, proposition = proposition.args
        ranges.append(over)
    op, args = proposition.op, proposition.args
    if op == "and" or (op == "or" and not ranges):
        parts = {holds(quantified(part, ranges), values, slack, closed) for part in args}
        return (op == "or") if (op == "or") in parts else None if None in parts else op == "and"
    if op == "in" and (plain := _membership(args[0], args[1], closed)):
        return holds(quantified(plain, ranges), values, slack, closed)
    if op not in ("=", "!=", "<", "<=", *_TRAITS):
        return None
    sides = [value_at(stacked(arg, ranges), values) for arg in args]
    if any(side is None for side in sides):
        return None
    if op in _TRAITS:
        is_square = sides[0].ndim > 1 and sides[0].shape[-1] == sides[0].shape[-2]
        return _has_trait(op, sides[0], slack, closed) if is_square else None
    depth = max(side.ndim for side in sides)
    low, high = (side.reshape(side.shape + (1,) * (depth - side.ndim)) for side in sides)
    near = np.isclose(low, high, rtol=slack, atol=slack)
    if op == "!=":
        return closed or not near.all()
    if op == "<" and not closed:
        return bool(np.all((low < high) & ~near))
    return bool(np.all(near if op == "=" else near | (low < high)))


def _membership(value: Term, domain: Term, closed: bool) -> Term | None:
    """That a value lies in a domain, by relations alone."""
    if domain.op == "set" and all(isinstance(member, Num) for member in domain.args):
        if closed or shape(value):
            domain = call("range", call("min", *domain.args), call("max", *domain.args))
        else:
            return call("or", *(call("=", value, member) for member in domain.args))
    if domain.op not in ("interval", "range"):
        return None
    order, (low, high) = "<" if domain.op == "interval" else "<=", domain.args
    return call("and", call(order, low, value), call(order, value, high))


# For each trait of a square matrix, what it makes zero.
_TRAITS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["symmetric", "semidefinite", "definite"], lambda a: a - a.mT),
    "is_diagonal": lambda a: np.triu(a, 1) + np.tril(a, -1),
    "lower_triangular": lambda a: np.triu(a, 1),
    "upper_triangular": lambda a: np.tril(a, -1),
    "idempotent": lambda a: a @ a - a,
    "orthonormal": lambda a: a.mT @ a - np.eye(a.shape[-1]),
}


def _has_trait(trait: str, matrix: Any, slack: float, closed: bool) -> bool:
    margin = slack * np.abs(matrix).max()
    if np.abs(_TRAITS[trait](matrix)).max() > margin:
        return False
    floor = margin if trait == "definite" and not closed else -margin
    return "definite" not in trait or bool(np.linalg.eigvalsh(matrix).min() >= floor)


def confirm(claim: Term, facts: Facts) -> None:
    """Raises Unsolved unless the claim holds at random values."""
    outcome = examine(claim, facts, points=2)
    if isinstance(outcome, Agreement):
        return
    agrees = not isinstance(outcome, Disagreement) and _by_simulation(claim, facts)
    if not agrees:
        raise Unsolved(UNCHECKED if agrees is None else FAILED)


def _by_simulation(claim: Term, facts: Facts) -> bool | None:
    """A mean that has no exact value to compare with must lie near that of many draws."""
    if claim.op != "=" or claim.args[0].op != "expect" or shape(claim.args[0]):
        return None
    (body, *held), result = claim.args[0].args, claim.args[1]
    parameters = (law.distribution.args for law in facts.laws.values())
    symbols = free_symbols(call("tuple", body, *(p for of in parameters for p in of)))
    for world in worlds([result, *symbols.values()], facts, 1) if not held else ():
        with suppress(ValueError):
            gap = body - result
            mean, square = (simulate(term, facts, world, DRAWS) for term in (gap, gap**2))
            return bool(abs(mean) <= STANDARD_ERRORS * np.sqrt(square / DRAWS) + 1e-9)
    return None
