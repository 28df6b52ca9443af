"""One thing that a claim may assert, as a proposition about its two sides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.reading.definitions import variables_of
from derive.reading.model import Claim
from derive.terms import (
    Term,
    call,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS


@dataclass(frozen=True)
class Meaning:
    """`build` makes a proposition of the two sides, before definitions are unfolded."""

    build: Callable[[Term, Term], Term]
    note: str = ""  # for the reason, such as "up to a constant in $x$"
    varying: frozenset[str] = frozenset()  # symbols that are not to be unfolded
    premise: Claim | None = None  # the equation that it follows from
    exact: bool = True
    defines: bool = False  # the left side is a name for what the right side is compared with
    sufficient: bool = True  # or only necessary, and so good for refuting alone


def with_values(left: Term, right: Term) -> tuple[Term, Term]:
    """In `p(x) = N(m, v)` the distribution stands for its density."""

    def at_value(side: Term, other: Term) -> Term:
        densities = [part.args[1] for part in subterms(other) if part.op == "density"]
        values = variables_of(other) or densities
        return call("density", side, values[0]) if side.op in DISTRIBUTIONS and values else side

    return at_value(left, right), at_value(right, left)
