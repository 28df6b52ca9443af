"""A hypothesis is something that a step may rest on. Each has a source, a scope and a strength."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from derive.context.domains import Domain
from derive.reading.model import Claim
from derive.reading.notation.grammar import PLUS_MINUS
from derive.reading.outline import END, Place
from derive.terms import Term, free_symbols

Strength: TypeAlias = Literal[
    "stated",  # by the note: it confirms and refutes
    "derived",  # by an earlier step: the same, while what that step rests on is in force
    "conventional",  # it goes without saying: it confirms, and is listed
    "suggested",  # by words or by a line out of scope: the same, unless it would hide a slip
    "possible",  # words that we did not read may have meant it: it only rescues a failing step
]
# Of the line that it comes from. One that is failing only tells which later lines copy its slip.
Standing: TypeAlias = Literal["sound", "unchecked", "failing"]
Lifetime: TypeAlias = Literal[
    "case", "value", "working", "solving", "equation", "declaration", "definition"
]


class Scope(NamedTuple):
    """Two offsets in the note. Between them a hypothesis may confirm a step, but refutes none."""

    sure_until: int = END
    until: int = END

    @classmethod
    def of(cls, lifetime: Lifetime, place: Place) -> Scope:
        sure, ends = {
            "case": (place.paragraph, [place.theorem if place.states_theorem else place.paragraph]),
            "value": (place.item, [place.run]),
            "working": (place.run, [place.run]),
            "solving": (place.run, [place.run, place.theorem]),
            "equation": (place.run, [place.section, place.theorem]),
            "declaration": (place.run, []),
            "definition": (place.run, []),
        }[lifetime]
        until = min(stretch.end for stretch in (*ends, place.example))
        if lifetime == "case" and place.states_theorem:
            return cls(*[min(until, place.run.end)] * 2)
        return cls(min(sure.end, until), until)


@dataclass(frozen=True, eq=False)
class Hypothesis:
    proposition: Term
    strength: Strength
    start: int = 0  # where the note says it, if it does
    paragraph: int = 0
    scope: Scope = field(default_factory=Scope)
    claim: Claim | None = None  # the step that gave it
    standing: Standing = "sound"
    rests_on: frozenset[Hypothesis] = frozenset()
    passing: bool = False  # it opens a case, and gives way to the next one
    said_at: int = 0  # the place to cite, if `start` only implies it anew


@dataclass(frozen=True, eq=False)
class Equation(Hypothesis):
    """One that is being worked on: a later line may follow from it."""

    stationary: bool = False  # a derivative that nobody set to zero in a formula

    @property
    def sides(self) -> tuple[Term, ...]:
        return self.proposition.args


@dataclass(frozen=True, eq=False)
class Definition(Hypothesis):
    """`head = body`."""

    afresh: bool = False  # it hides what its head meant before, and is no other form of that
    fixed: bool = False  # a solution or an observation: it does not vary under a derivative
    domain: Domain = field(default_factory=Domain)  # of a function

    @property
    def head(self) -> Term:
        return self.proposition.args[0]

    @property
    def body(self) -> Term:
        return self.proposition.args[1]

    @property
    def is_a_value(self) -> bool:
        """Whether it gives a symbol a number."""
        return self.head.op in ("", "index") and self.is_constant

    @property
    def is_constant(self) -> bool:
        return free_symbols(self.body).keys() <= {PLUS_MINUS.name}


def unquantified(proposition: Term) -> Term:
    while proposition.op == "forall":
        proposition = proposition.args[2]
    return proposition


def core(proposition: Term) -> Term:
    """What it says, without its quantifiers and premises."""
    while proposition.op in ("forall", "implies"):
        proposition = proposition.args[2 if proposition.op == "forall" else 1]
    return proposition
