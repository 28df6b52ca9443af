"""What a step asserts of its two sides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from derive.context.hypotheses import Equation
from derive.terms import Term, call

Kind: TypeAlias = Literal[
    "equal",
    "ordered",
    "up to a constant",
    "rounds to",
    "expands to",
    "has a law",
    "implies",
    "solves",
    "from the model",
]


@dataclass(frozen=True, eq=False)
class Goal:
    """`build` makes a proposition of the two sides, before definitions are put in."""

    kind: Kind
    build: Callable[[Term, Term], Term]
    note: str = ""  # for the reason, such as "up to a constant in $x$"
    varying: frozenset[str] = frozenset()  # symbols that are not to be unfolded
    premise: Equation | None = None  # that it follows from
    sufficient: bool = True  # or only necessary, and so good for refuting alone
    provisos: tuple[Proviso, ...] = ()


@dataclass(frozen=True, eq=False)
class Proviso:
    """A further thing that a goal asserts, as "the maximum" does of a stationary point."""

    build: Callable[[Term, Term], Term]
    fault: str  # what is wrong if it fails
    all_positive: bool = False  # it fails only if it does so wherever all symbols are positive
    plainly_said: bool = False  # the sentence leaves no doubt of what it speaks


EQUAL = Goal("equal", lambda left, right: call("=", left, right))
