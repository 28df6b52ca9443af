"""Which of the facts in force bear on a proposition."""

from __future__ import annotations

from derive.reading.model import Fact
from derive.reading.notation.expressions import PLUS_MINUS
from derive.reading.quantify import MOMENTS, free_indices
from derive.reading.scope import Scope, is_equation, sizes_in, symbols_in
from derive.reading.unfolding import TooDeep, Unfolding
from derive.terms import Label, ShapeError, Sym, Term, call, contains, free_symbols, shape, subterms

MAX_FACTS = 60
Relevant = dict[Term, Fact | None]  # each as the engines get it, with its source in the note


class Relevance:
    """Finds the facts that reach one proposition through shared symbols."""

    def __init__(
        self, scope: Scope, proposition: Term, unfolding: Unfolding, varying: frozenset[str]
    ) -> None:
        self.scope, self.proposition = scope, proposition
        self.unfolding, self.varying = unfolding, varying

    def plain_and_fullest(self, conditions: tuple[Term, ...]) -> tuple[Relevant, Relevant]:
        """Without the equations in force, and with them. `conditions` stand beside the step."""
        local = [Fact(condition, 0, 0, True) for condition in conditions]
        plain, fullest = self._gather(local, equations=False), self._gather(local, equations=True)
        if isinstance(unknown := self.proposition.args[0], Sym):
            # Sampling would find one root of an equation in it, and take that for the only one.
            fullest = {
                fact: source
                for fact, source in fullest.items()
                if fact in plain
                or unknown.name not in free_symbols(fact)
                or contains(fact, *MOMENTS)
            }
        return plain, fullest

    def _gather(self, local: list[Fact], equations: bool) -> Relevant:
        ranges = free_indices(self.proposition).items()
        found: Relevant = {call("in", index, within): None for index, within in ranges}
        symbols = self._symbols()
        if PLUS_MINUS.name in symbols:
            found[call("in", PLUS_MINUS, call("set", -1, 1))] = None
        pending = [*symbols, *(n for rule in self.unfolding.used for n in free_symbols(rule.head))]
        looked: set[int] = set()
        while pending and len(found) < MAX_FACTS:
            names, pending = pending, []
            for fact in [*self.scope.about(names), *local]:
                wanted = equations or not is_equation(fact.proposition) or fact in local
                if id(fact) in looked or not wanted:
                    continue
                looked.add(id(fact))
                unfolded = self._unfolded(fact.proposition)
                if unfolded and _speaks_of(unfolded, _core(fact.proposition), symbols):
                    found[unfolded] = fact
                    new = {n: s for n, s in symbols_in(unfolded).items() if n not in symbols}
                    symbols |= new
                    pending += new
        return found

    def _symbols(self) -> dict[str, Sym]:
        symbols = dict(symbols_in(self.proposition))
        for part in subterms(self.proposition):
            if isinstance(part, Label) and part.name in self.scope.symbols:
                symbols.setdefault(part.name, self.scope.symbols[part.name])
        return symbols

    def _unfolded(self, fact: Term) -> Term | None:
        try:
            if unfolded := self.unfolding.fact(fact, self.varying):
                shape(unfolded)
        except (ShapeError, TooDeep):
            return None
        # "i ≠ j" belongs to another case than "i = j".
        absurd = unfolded and unfolded.op in ("!=", "<") and len(set(unfolded.args)) == 1
        return None if absurd else unfolded


def _core(fact: Term) -> Term:
    """What it says, without its quantifiers and premises."""
    while fact.op in ("forall", "implies"):
        fact = fact.args[2 if fact.op == "forall" else 1]
    return fact


def _speaks_of(fact: Term, core: Term, symbols: dict[str, Sym]) -> bool:
    """A fact speaks of other things if its symbols have other shapes, or none of ours."""
    own = free_symbols(fact)
    if any(symbols.get(name, symbol) != symbol for name, symbol in own.items()):
        return False
    if core.op == "=" and not contains(core, *MOMENTS):
        # One symbol of its own would meet the equation, whatever ours are.
        return bool(own) and own.keys() - sizes_in(fact) <= symbols.keys()
    subjects = (free_symbols(core.args[0]) if core.op in ("~", "=") else own) or own
    return bool((subjects.keys() - sizes_in(fact)) & symbols.keys()) or core.op in ("<", "<=")
