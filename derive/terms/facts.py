"""What is known where a claim is made, arranged for the engines to look up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.terms.binding import free_symbols, name_of
from derive.terms.operators import TRAITS
from derive.terms.term import INFINITY, Call, Sym, Term


class Bound(NamedTuple):
    value: Term
    strict: bool


@dataclass
class Domain:
    """What one symbol can be. Bounds and values hold for every entry of an array."""

    traits: set[str] = field(default_factory=set)
    lower: list[Bound] = field(default_factory=list)
    upper: list[Bound] = field(default_factory=list)
    values: tuple[Term, ...] | None = None


class Law(NamedTuple):
    """`variable ~ distribution`. In a family, the distribution may use the member's indices."""

    variable: Term
    distribution: Term


class Facts:
    """Propositions (see `operators.py`), sorted by kind. They hold no definitions: those are
    unfolded before an engine sees a claim.

    A bound between two symbols stands in the domains of both. `conditions` keeps all that is
    no trait, simple bound, law or independence: equations, on moments too, and inequalities.
    """

    def __init__(self, propositions: Iterable[Term] = ()) -> None:
        self.propositions = tuple(dict.fromkeys(propositions))
        self.domains: defaultdict[str, Domain] = defaultdict(Domain)
        self.laws: dict[str, Law] = {}
        self.independent: list[tuple[str, ...]] = []
        self.conditions: list[Term] = []
        for proposition in self.propositions:
            self._file(proposition)

    def has(self, name: str, trait: str) -> bool:
        return name in self.domains and trait in self.domains[name].traits

    def plus(self, *propositions: Term) -> Facts:
        return Facts((*self.propositions, *propositions))

    def _file(self, proposition: Term) -> None:
        inner = proposition
        while inner.op == "forall":
            inner = inner.args[2]
        if inner.op == "~":
            self.laws[name_of(inner.args[0])] = Law(*inner.args)
            self.domains[name_of(inner.args[0])].traits.add("random")
            return
        match proposition:
            case Call("and", parts):
                for part in parts:
                    self._file(part)
            case Call("true"):
                pass
            case Call(trait, (Sym(name),)) if trait in TRAITS:
                self.domains[name].traits.update((trait, *TRAITS[trait]))
            case Call("independent", members):
                self.independent.append(tuple(map(name_of, members)))
                for member in members:
                    self.domains[name_of(member)].traits.add("random")
            case Call("in", (Sym(name), Call("set", values))):
                self.domains[name].values = values
            case Call("in", (Sym(name) as symbol, Call("range" | "interval" as kind, (low, high)))):
                if kind == "range":
                    self.domains[name].traits.add("integer")
                order = "<=" if kind == "range" else "<"
                for pair in ((low, symbol), (symbol, high)):
                    if pair[0] != -INFINITY and pair[1] != INFINITY:
                        self._file(Call(order, pair))
            case Call("<" | "<=" as order, (low, high)) if _bounds_a_symbol(low, high):
                if isinstance(low, Sym):
                    self.domains[low.name].upper.append(Bound(high, order == "<"))
                if isinstance(high, Sym):
                    self.domains[high.name].lower.append(Bound(low, order == "<"))
            case _:
                self.conditions.append(proposition)


def _bounds_a_symbol(low: Term, high: Term) -> bool:
    apart = free_symbols(low).keys().isdisjoint(free_symbols(high))
    return apart and (isinstance(low, Sym) or isinstance(high, Sym))
