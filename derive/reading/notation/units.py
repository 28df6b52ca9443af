"""A unit after the number that ends a calculation, as in `3 \\cdot 6 = 18 \\text{ kg}`."""

from __future__ import annotations

from collections.abc import Container
from itertools import takewhile

from derive.reading.notation.symbols import stem
from derive.syntax import Atom, Atoms, walk
from derive.syntax.spellings import WORDS

UNIT_SCALES = "the unit scales its number"
_BETWEEN_UNITS = ("/", r"\cdot")


def measured(atoms: Atoms, quantities: Container[str]) -> Atoms:
    """The number, if the atoms are one with a unit. `quantities` are the words that are values."""
    number = list(takewhile(lambda atom: not _is_a_unit(atom, quantities), atoms))
    unit = atoms[len(number) :]
    is_unit = all(_is_a_unit(atom, quantities) or atom.sign in _BETWEEN_UNITS for atom in unit)
    is_number = all(atom.kind != "letter" or atom.text == r"\pi" for atom in walk(number))
    return number if unit and number and is_unit and is_number and not number[-1].sign else []


def has_a_unit(atoms: Atoms, quantities: Container[str]) -> bool:
    return any(_is_a_unit(atom, quantities) for atom in walk(atoms))


def _is_a_unit(atom: Atom, quantities: Container[str]) -> bool:
    is_named = atom.kind == "word" and atom.text not in WORDS and stem(atom) not in quantities
    return is_named or atom.kind == "text"
