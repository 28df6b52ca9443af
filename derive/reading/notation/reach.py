"""How far an operator such as a sum reaches to its right."""

from __future__ import annotations

from collections.abc import Iterable

from derive.syntax import Atom, Atoms, has
from derive.syntax.spellings import ADDITIVE, BIG, TIMES
from derive.terms import Term, name_of

_WITHIN_A_PRODUCT = ("", *TIMES, "/", "!", r"\partial", r"\nabla", r"\odot", r"\otimes", r"\circ")
_REACHING = tuple(BIG - {r"\nabla"})
OPTIMA = ("lim", "limsup", "liminf", "max", "min", "sup", "inf", "arg", "argmax", "argmin")


def summand_end(atoms: Atoms, place: int) -> int:
    """Where the product that starts here ends."""
    for end in range(place + 1, len(atoms)):
        if atoms[end].sign in ADDITIVE and atoms[end - 1].sign not in (*TIMES, r"\sum"):
            return end
    return len(atoms)


def sure_end(atoms: Atoms, place: int) -> int | None:
    """Where the product that starts here ends, whatever it means. None if it may reach further."""
    end = summand_end(atoms, place)
    if len(atoms) - end + place <= has(atoms[:1], *ADDITIVE):
        return end
    if end == len(atoms) and atoms[place].kind == "text":
        return end
    unknown = {atom.text for atom in atoms if atom.kind == "unknown"}
    for atom in atoms[place:end]:
        if atom.kind == "unknown" and len(unknown) > 1:  # two may be a pair of brackets
            return None
        if atom.kind == "text" or atom.sign not in _WITHIN_A_PRODUCT + _REACHING:
            return None
        if reaches_on(atom) and end < len(atoms):
            return None
    return end


def reaches_on(atom: Atom) -> bool:
    """Whether it is an operator that may cover later summands."""
    return atom.sign in _REACHING or (atom.kind == "word" and atom.text in OPTIMA)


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
