"""All the state of one question to the algebra, so that no answer depends on an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from derive.terms import Facts, Term

if TYPE_CHECKING:
    from derive.algebra.form.poly import Atom, Poly

BUDGET = 40_000  # roughly, products of two monomials


class GiveUp(Exception):
    """The budget is spent, or the algebra cannot go on soundly."""


class Undefined(GiveUp):
    """A division by zero, or the like."""


class Contradiction(GiveUp):
    """The facts cannot all hold, so they prove nothing."""


@dataclass
class Workspace:
    """Facts, interned atoms, remembered results and the budget."""

    facts: Facts
    budget: int = BUDGET
    by_entries: bool = False  # write out small arrays, and diagonal matrices
    by_densities: bool = False  # write an expectation as a sum against its density
    granted: tuple[Term, ...] = ()  # conventions among the facts, which a proof must name
    spent: int = 0
    atoms: dict[Hashable, Atom] = field(default_factory=dict)
    numbers: dict[Hashable, int] = field(default_factory=dict)
    memory: dict[Hashable, Any] = field(default_factory=dict)
    forms: dict[Hashable, Any] = field(default_factory=dict)  # of terms; they outlast `memory`
    known_signs: list[tuple[Poly, int]] = field(default_factory=list)
    signs_throughout: dict[Hashable, int] = field(default_factory=dict)  # of a whole family
    invertible: set[Atom] = field(default_factory=set)
    assumed: dict[Poly, None] = field(default_factory=dict)  # not negative, without being shown
    divisors: dict[Poly, None] = field(default_factory=dict)  # not zero, without being shown
    sizes: set[str] = field(default_factory=set)  # symbols that are the length of an axis
    lengths: dict[str, int] = field(default_factory=dict)  # counted up to, from zero or one
    counters: set[str] = field(default_factory=set)  # symbols that end a range
    continuous: set[str] = field(default_factory=set)  # variables whose density is integrated
    positions: dict[str, Term] = field(default_factory=dict)  # indices, with their axis's length

    def spend(self, amount: int = 1) -> int:
        self.spent += amount
        if self.spent > self.budget:
            raise GiveUp
        return self.spent


_CURRENT: ContextVar[Workspace] = ContextVar("workspace")
workspace = _CURRENT.get


@contextmanager
def working_in(space: Workspace) -> Iterator[Workspace]:
    token = _CURRENT.set(space)
    try:
        yield space
    finally:
        _CURRENT.reset(token)


Args = TypeVarTuple("Args")
Result = TypeVar("Result")


def remembered(function: Callable[[*Args], Result]) -> Callable[[*Args], Result]:
    """Cache a function for as long as what is known stays the same."""

    @wraps(function)
    def cached(*args: *Args) -> Result:
        memory, question = workspace().memory, (function, args)
        if question not in memory:
            memory[question] = function(*args)
        result: Result = memory[question]
        return result

    return cached
