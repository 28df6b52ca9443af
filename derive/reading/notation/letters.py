"""A letter as a factor: a call, one of the numbers e and pi, or a symbol."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation import calls
from derive.reading.notation.symbols import (
    TRANSPOSES,
    is_symbol,
    letter,
    unwrap,
    upper_index,
)
from derive.syntax import Atom, Atoms, following
from derive.terms import (
    ONE,
    PI,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader

from derive.reading.notation.names import symbol


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    if not is_symbol(atoms[place]):
        return None
    atom, after = unwrap(atoms[place]), following(atoms, place)
    if after and calls.is_call(reader, atom, after):
        return reader.called(calls.application(reader, atom, after), atom, after), place + 2
    if atom.sub is None and not atom.primes and not atom.bold:
        if _is_euler(reader, atom):
            power = reader.expression(atom.sup) if atom.sup else ONE
            return call("exp", power, span=(atom.start, atom.end)), place + 1
        if _is_pi(reader, atoms, place):
            return reader.scripted(PI.at((atom.start, atom.core_end)), atom), place + 1
    return symbol(reader, atom), place + 1


def _is_euler(reader: Reader, atom: Atom) -> bool:
    if letter(atom) != "e" or upper_index(atom):
        return False
    if "e" in reader.vocabulary.defined and not reader.choose("$e$ is Euler's number"):
        return False
    if atom.kind == "word" or (atom.sup and atom.sup[-1].text not in TRANSPOSES):
        return True
    return "e" not in reader.vocabulary.indexing.patterns and not reader.choose("$e$ is a variable")


def _is_pi(reader: Reader, atoms: Atoms, place: int) -> bool:
    """A note that has a variable of this name still means the number in `2\\pi`."""
    if atoms[place].text != r"\pi":
        return False
    vocabulary = reader.vocabulary
    named = r"\pi" in vocabulary.indexing.patterns or r"\pi" in vocabulary.variables
    doubled = place > 0 and atoms[place - 1].text == "2"
    return (
        not named or doubled or (atoms[place].sub is None and reader.choose(r"$\pi$ is the number"))
    )
