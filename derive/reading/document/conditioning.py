"""Laws that hold given an event, as in `X | N = n ~ Bin(n, p)` or "given N = n, X is ..."."""

from __future__ import annotations

from derive.reading.model import Claim
from derive.reading.statements import Said
from derive.terms import Sym, Term, contains, free_symbols, name_of, substitute, subterms


class Conditioning:
    """It remembers which symbols have a law."""

    def __init__(self) -> None:
        self._drawn: set[str] = set()

    def apply(self, said: Said, claims: list[Claim]) -> None:
        """The value gives way to its variable, and an equation that said so is no claim."""
        laws = [fact for fact in said.facts if fact.op == "~"]
        self._drawn |= {name_of(law.args[0]) for law in laws}
        opening = (claim for claim in claims if claim.sign == "=" and not claim.previous)
        equations = {(claim.left.raw(), claim.right.raw()): claim for claim in opening}
        for variable, value in (*said.given, *equations):
            if not variable or name_of(variable) not in self._drawn or not isinstance(value, Sym):
                continue
            if any(_is_given(law, variable, value) for law in laws):
                said.facts = [
                    substitute(fact, {value.name: variable}) if contains(fact, "~") else fact
                    for fact in said.facts
                ]
                said.tied.add(value.name)  # later steps may leave the condition unsaid
                claims[:] = [c for c in claims if c is not equations.get((variable, value))]


def _is_given(law: Term, variable: Term, value: Sym) -> bool:
    """A value that picks a member, as in `N(m_k, 1)`, is left to the densities."""
    indices = (i for part in subterms(law) if part.op == "index" for i in part.args[1:])
    is_another = name_of(law.args[0]) != name_of(variable)
    return is_another and value.name in free_symbols(law.args[1]) and value not in indices
