"""A view is a name with a number of indices: `x`, `x_i` and `x_{ij}` are three views of x."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from derive.terms import Shape, Sym, Term, subterms
from derive.terms.kinds import Kind, kind_of, size_to_find

View = tuple[str, int]

SOME = size_to_find()  # a size that is not named


@dataclass
class Declared:
    """For each view, the shape of one element, and the lengths of the axes that it indexes."""

    elements: dict[View, Shape] = field(default_factory=dict)
    axes: dict[View, Shape] = field(default_factory=dict)

    def update(self, other: Declared) -> None:
        self.elements |= other.elements
        self.axes |= other.axes

    def whole(self, view: View) -> Shape:
        return self.axes[view] + self.elements[view]

    def sizes(self) -> list[Term]:
        return [size for of in (*self.elements.values(), *self.axes.values()) for size in of]


def is_unknown(size: Term) -> bool:
    return isinstance(size, Sym) and kind_of(size.name) is Kind.SIZE_TO_FIND


def view_of(term: Term) -> View | None:
    if isinstance(term, Sym):
        return term.name, 0
    if term.op == "index" and isinstance(term.args[0], Sym):
        return term.args[0].name, len(term.args) - 1
    return None


def parts(term: Term) -> Iterator[Term]:
    """Subterms, with a member of a family counted as one."""
    pending = [term]
    while pending:
        yield (current := pending.pop())
        pending.extend(current.args[1:] if view_of(current) else current.args)


@lru_cache(maxsize=2048)
def views_in(term: Term) -> tuple[View, ...]:
    found = (view_of(part) for part in parts(term) if not is_unknown(part))
    return tuple(dict.fromkeys(filter(None, found)))


@lru_cache(maxsize=2048)
def operators_in(term: Term) -> frozenset[str]:
    return frozenset(part.op for part in subterms(term))


def calls_of(op: str, formulas: list[Term]) -> Iterator[Term]:
    for formula in formulas:
        if op in operators_in(formula):
            yield from (part for part in subterms(formula) if part.op == op)
