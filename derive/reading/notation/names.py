"""A symbol with its scripts: which are part of its name, which index it, and which raise it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation.symbols import (
    is_mark,
    script,
    spell,
    stem,
    upper_index,
)
from derive.syntax import Atom, Atoms
from derive.terms import (
    Sym,
    Term,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader


def symbol(reader: Reader, atom: Atom) -> Term:
    transposed = atom.primes == 1 and reader.vocabulary.prime_transposes
    term, power = unraised(reader, atom, primes=0 if transposed else atom.primes)
    span = (atom.start, atom.end)
    if transposed:
        term = call("T", term, span=span)
    return reader.raised(term, power, span) if power else term


def unraised(reader: Reader, atom: Atom, primes: int = 0) -> tuple[Term, Atoms | None]:
    """The symbol or member of a family, and what is left of the superscript."""
    indexing = reader.vocabulary.indexing
    label, indices = indexing.subscript(stem(atom), atom.sub) if atom.sub else ("", [])
    power, mark, upper = atom.sup, "", upper_index(atom)
    if power and upper and stem(atom) in indexing.upper_families:
        indices, power = [upper, *indices], power[1:] or power[0].sup
    elif power and (is_mark(power) or indexing.names_a_block(stem(atom), power)):
        mark, power = spell(power), None
    base = _in_its_weight(reader, atom)
    name = base + "'" * primes + script("_", label) + script("^", mark)
    if atom.bold:
        reader.bold.add((name, len(indices)))
    span = (atom.start, _before_power(reader.text, atom) if power else atom.end)
    if not indices:
        return Sym(name, span=span), power
    family = Sym(name, span=(atom.start, atom.core_end) if name == base else span)
    return call("index", family, *map(reader.expression, indices), span=span), power


def _in_its_weight(reader: Reader, atom: Atom) -> str:
    """Bold is part of a name only where some formula also has the plain letter."""
    indexed = bool(atom.sub or upper_index(atom))
    distinct = atom.bold and (stem(atom), indexed) in reader.vocabulary.two_weights
    if distinct and not reader.choose("bold is dropped by accident"):
        return rf"\boldsymbol{{{stem(atom)}}}"
    return stem(atom)


def _before_power(text: str, atom: Atom) -> int:
    """Where a symbol ends and its power starts. If they are interleaved, the atom's end."""
    caret = text.rfind("^", atom.core_end, atom.sup[0].start) if atom.sup else -1
    return atom.end if caret < 0 or (atom.sub and atom.sub[0].start > caret) else caret
