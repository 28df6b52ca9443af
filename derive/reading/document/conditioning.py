"""Laws that hold given an event, as in `X | N = n ~ Bin(n, p)` or "given N = n, X is ..."."""

from __future__ import annotations

from derive.reading.model import Claim
from derive.reading.statements import Said
from derive.terms import Sym, Term, contains, free_symbols, name_of, substitute

Equations = dict[tuple[Term, Term], Claim]


class Conditioning:
    """It remembers which symbols have a law, and which are made of others."""

    def __init__(self) -> None:
        self._drawn: set[str] = set()
        self._made_of: dict[str, set[str]] = {}

    def apply(self, said: Said, claims: list[Claim]) -> None:
        """The value gives way to its variable, and an equation that said so is no claim."""
        equations = _equations(claims)
        self._made_of |= {name_of(left): set(free_symbols(right)) for left, right in equations}
        self._drop_backward_laws(said)
        laws = [fact for fact in said.facts if fact.op == "~"]
        self._drawn |= {name_of(law.args[0]) for law in laws}
        imposed = (pair for pair, claim in equations.items() if claim.role != "define")
        for variable, value in (*said.given, *imposed):
            subjects = _given_by(laws, variable, value)
            if subjects and name_of(variable) in self._drawn:
                given = {name_of(value): variable}
                said.facts = [substitute(f, given) if contains(f, "~") else f for f in said.facts]
                said.tied.add(name_of(value))  # later steps may leave the condition unsaid
                claims[:] = [c for c in claims if c is not equations.get((variable, value))]
            else:
                said.partial |= subjects  # the value stays, as if it were a parameter

    def _drop_backward_laws(self, said: Said) -> None:
        """The law of X given N = X + Y does not replace that of X."""
        names = filter(None, (name_of(variable) for variable, _ in said.given))
        parts = self._drawn & {part for name in names for part in self._made_of.get(name, ())}
        backward = [f for f in said.facts if f.op == "~" and name_of(f.args[0]) in parts]
        said.facts = [fact for fact in said.facts if fact not in backward]


def _equations(claims: list[Claim]) -> Equations:
    opening = (claim for claim in claims if claim.sign == "=" and not claim.previous)
    return {
        (a, b): claim for claim in opening if (a := claim.left.raw()) and (b := claim.right.raw())
    }


def _given_by(laws: list[Term], variable: Term, value: Term) -> set[str]:
    """The other variables, whose laws have the value in them."""
    if not isinstance(value, Sym) or value == variable or not name_of(variable):
        return set()
    subjects = {name_of(law.args[0]) for law in laws if value.name in free_symbols(law.args[1])}
    return subjects - {name_of(variable)}
