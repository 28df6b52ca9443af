"""Brackets, and the signs that part what stands in them."""

from __future__ import annotations

from dataclasses import replace

from derive.syntax import Atom, Atoms
from derive.syntax.spellings import RELATIONS

COMMA = Atom("sign", ",", 0, 0)

_BRACKETS = ("()", "[]", r"\{\}")
_SEPARATORS = frozenset({",", ";", "|", r"\|", *RELATIONS})


def is_bracket(atom: Atom | None) -> bool:
    return atom is not None and atom.kind == "group" and atom.text in _BRACKETS


def has_separators(group: Atom) -> bool:
    return any(atom.sign in _SEPARATORS for atom in group.parts[0])


def is_dots(atoms: Atoms) -> bool:
    return [atom.sign for atom in atoms] == [r"\dots"]


def unbracketed(atoms: Atoms) -> Atoms:
    return atoms[0].parts[0] if len(atoms) == 1 and is_bracket(atoms[0]) else atoms


def unscripted(atom: Atom) -> Atom:
    return replace(atom, sub=None, sup=None, primes=0, end=atom.core_end)


def with_commas(pieces: list[Atoms]) -> Atoms:
    return [atom for piece in pieces for atom in (*piece, COMMA)][:-1]


def commas_around_dots(atoms: Atoms) -> Atoms:
    """Authors often type `x_1, \\dots x_n` with one comma, or none."""
    spaced: Atoms = []
    for place, atom in enumerate(atoms):
        near = atoms[max(0, place - 1) : place] + atoms[place + 1 : place + 2]
        listed = atom.sign == r"\dots" and all(other.sign in ("", ",") for other in near)
        spaced += [COMMA, atom, COMMA] if listed else [atom]
    return spaced
