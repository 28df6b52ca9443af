"""Differentials outside an integral. `du` is the rate of u in one hidden variable, but beside
`u + du` it is a small number."""

from __future__ import annotations

from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.punctuation import is_bracket
from derive.reading.notation.reach import summand_end
from derive.reading.notation.symbols import TRANSPOSES, is_symbol, letter, stem, unwrap
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atoms, following, span_of
from derive.terms import Sym, call

DIFFERENTIAL = Sym(r"\mathsf{s}")


def is_infinitesimal(name: str) -> bool:
    return name.startswith("d ")


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    d, after = atoms[place], following(atoms, place)
    if letter(d) == "d" and d.bare and after and (name := f"d {after.text}") in reader.operands:
        return reader.scripted(Sym(name).at((d.start, after.core_end)), after, d.start), place + 2
    if not _is_differential(reader, atoms, place):
        return None
    rest = range(place + 2, summand_end(atoms, place))
    power = atoms[place + 1].sup
    squared = power and is_symbol(atoms[place + 1]) and power[-1].text not in TRANSPOSES
    if squared or any(_is_differential(reader, atoms, later) for later in rest):
        raise Unreadable("a product of differentials is not read")
    reader.doubt("differentials have rules of their own here")
    body, end = reader.factor(atoms, place + 1)
    return call("derivative", body, DIFFERENTIAL, span=span_of(atoms[place:end])), end


def _is_differential(reader: Grammar, atoms: Atoms, place: int) -> bool:
    """An italic d may also be a number, or the name of a distance."""
    d, after, vocabulary = atoms[place], following(atoms, place), reader.vocabulary
    if letter(d) != "d" or not d.bare or d.bold or after is None:
        return False
    if not is_symbol(after):
        listed = is_bracket(after) and any(atom.sign == "," for atom in after.parts[0])
        if not is_bracket(after) or listed:
            return False
        return d.kind == "word" or (not vocabulary.d_is_a_number and "d" in reader.operands)
    if d.kind == "word":
        return True
    if after.kind == "word" or not (vocabulary.integrated or vocabulary.speaks_of("derivative")):
        return False
    # In `b x + c y + d z`, or in a note that sets its differentials upright, it is likely a number.
    number = {"b", "c"} <= reader.operands or "d" in vocabulary.words
    if vocabulary.integrated and not (vocabulary.d_is_a_number or number):
        return True
    known = stem(unwrap(after)) in vocabulary.integrated or not vocabulary.d_is_a_number
    return reader.either(known and not number, "$d$ makes a differential", "$d$ is a number")
