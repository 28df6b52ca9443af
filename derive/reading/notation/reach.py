"""How far an operator such as a sum reaches to its right."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from derive.syntax import Atoms
from derive.syntax.spellings import ADDITIVE, TIMES
from derive.terms import (
    Term,
    name_of,
)

if TYPE_CHECKING:
    pass


def summand_end(atoms: Atoms, place: int) -> int:
    """Where the product that starts here ends."""
    for end in range(place + 1, len(atoms)):
        if atoms[end].sign in ADDITIVE and atoms[end - 1].sign not in (*TIMES, r"\sum"):
            return end
    return len(atoms)


def uses(atoms: Atoms, names: set[str]) -> bool:
    """Whether one of these letters occurs before another operator binds it."""
    for atom in atoms:
        if atom.sign in (r"\sum", r"\prod") and (not atom.sub or atom.sub[0].text in names):
            return False
        if atom.kind == "letter" and atom.text in names:
            return True
        if any(uses(inner, names) for inner in (*atom.parts, atom.sub, atom.sup) if inner):
            return True
    return False


def letters_of(variables: Iterable[Term]) -> set[str]:
    return {name_of(variable).partition("_")[0] for variable in variables}
