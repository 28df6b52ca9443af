"""Symbols with a fixed meaning: const, indicators, I, 1, 0 and Kronecker's delta."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.notation import events
from derive.reading.notation.punctuation import (
    has_separators,
    is_bracket,
    unbracketed,
)
from derive.reading.notation.symbols import (
    could_be_index,
    letter,
    spell,
    subscript_parts,
)
from derive.syntax import Atom, Atoms, following, has, relates
from derive.terms import (
    ZERO,
    Sym,
    Term,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


CONSTANT = Sym(r"\mathrm{const}")

_CONSTANTS = ("const", "constant", "Const", "cst", "cte", "constants")
_INDICATORS = ("I", "1", "ind", r"\delta", r"\chi")


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    atom, after = atoms[place], following(atoms, place)
    name = atom.text if atom.kind == "number" else letter(atom)
    span = (atom.start, atom.end)
    if atom.kind == "word" and name in _CONSTANTS:
        return CONSTANT.at(span), place + 1
    if atom.text == "[]" and relates(atom.parts[0]):
        return events.indicator(reader, atom.parts[0]).at(span), place + 1
    if name in _INDICATORS:
        if after and is_bracket(after) and relates(after.parts[0]):
            return reader.called(events.indicator(reader, after.parts[0]), atom, after), place + 2
        if relates(condition := unbracketed(atom.sub or [])):
            return events.indicator(reader, condition).at(span), place + 1
    if name in _SYMBOLS and (term := _SYMBOLS[name](reader, atom, after)):
        return reader.scripted(term.at(span), replace(atom, sub=None)), place + 1
    return None


def _unknown_size(atom: Atom) -> Sym:
    return Sym(f"?{atom.start}")


def _parts(atom: Atom) -> list[Atoms]:
    return subscript_parts(atom.sub, pairs=True) if atom.sub else []


def _zero(reader: Reader, atom: Atom, after: Atom | None) -> Term | None:
    return ZERO if atom.sub else None


def _ones(reader: Reader, atom: Atom, after: Atom | None) -> Term | None:
    sizes = _parts(atom)
    if atom.bold or atom.kind == "letter" or len(sizes) in (1, 2):
        return call("ones", *([reader.expression(size) for size in sizes] or [_unknown_size(atom)]))
    return None


def _delta(reader: Reader, atom: Atom, after: Atom | None) -> Term | None:
    indices, vocabulary = _parts(atom), reader.vocabulary
    if len(indices) != 2 or not all(map(could_be_index, indices)):
        return None
    if (
        r"\delta" in vocabulary.defined
        or (None, None) not in vocabulary.indexing.patterns[r"\delta"]
    ):
        return None
    return call("indicator", call("=", *map(reader.expression, indices)))


def _identity(reader: Reader, atom: Atom, after: Atom | None) -> Term | None:
    if atom.primes or (atom.kind == "word" and not atom.sub) or "I" in reader.vocabulary.defined:
        return None
    if after and not atom.bold and _holds_arguments(after):
        return None
    if not atom.sub or has(atom.sub, r"\times"):
        return call("identity", _unknown_size(atom))
    if len(_parts(atom)) == 1 and spell(atom.sub) not in ("0", "1", "i", "j"):
        return call("identity", reader.expression(atom.sub))
    return None


def _holds_arguments(atom: Atom) -> bool:
    return atom.text == "()" and (has_separators(atom) or len(atom.parts[0]) == 1)


# Each looks at the atom and the one after it, and gives None for an ordinary symbol or number.
_SYMBOLS = {"0": _zero, "1": _ones, r"\delta": _delta, "I": _identity}
