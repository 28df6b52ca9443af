"""Sets of numbers, as the domain that they allow each entry of a member."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derive.reading.notation.symbols import (
    is_symbol,
    letter,
    spell,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, split
from derive.terms import (
    INFINITY,
    REALS,
    SUPPORT,
    Call,
    Term,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader


_NONNEGATIVE = re.compile(r"^\+|\+$|>|\\ge")
_ALL_VALUES = ("val", "dom", "supp", "support", "range")  # of a random variable: Val(X)
_UNREAD = "this set is not read"


def domain(reader: Reader, atoms: Atoms) -> Term:
    """A set that only has a name allows all that its member can be."""
    if len(parts := split(atoms, [r"\setminus"])) == 2:
        return domain(reader, parts[0])
    if spell(atoms[:-1]).lower() in _ALL_VALUES and atoms[-1].text == "()":
        return SUPPORT
    if len(atoms) != 1:
        raise Unreadable(_UNREAD)
    atom = atoms[0]
    if is_symbol(atom):
        return _numbers(atom) or SUPPORT
    if atom.kind != "group" or has(atom.parts[0], "|", ":"):
        raise Unreadable(_UNREAD)
    return _listed(atom.text, reader.items(atom.parts[0]))


def _numbers(atom: Atom) -> Term | None:
    marks = spell((atom.sub or []) + (atom.sup or []))
    if atom.text == r"\mathbb{R}" or (letter(atom) == "R" and (atom.bold or atom.sup)):
        return call("interval", 0, INFINITY) if _NONNEGATIVE.search(marks) else REALS
    if atom.text == r"\mathbb{N}":
        return call("range", 0 if marks.startswith("0") else 1, INFINITY)
    if atom.text == r"\mathbb{Z}":
        low = 0 if r"\ge" in marks else 1 if marks.startswith(("+", ">")) else -INFINITY
        return call("range", low, INFINITY)
    return None


def _listed(brackets: str, members: list[Term]) -> Term:
    match members:
        case [Call("array", (index, counted, member))] if member == index:
            return counted
        case _ if brackets == r"\{\}" and all(member.op != "array" for member in members):
            return call("set", *members)
        case [low, high]:
            return call("interval", low, high)
        case [last] if brackets == "[]":
            return call("range", 1, last)
    raise Unreadable(_UNREAD)
