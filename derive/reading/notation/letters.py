"""A letter as a factor: a call, one of the numbers e and pi, or a symbol."""

from __future__ import annotations

from dataclasses import replace

from derive.reading.notation import calls
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.names import symbol
from derive.reading.notation.symbols import (
    is_symbol,
    letter,
    spell,
    stem,
    unwrap,
    upper_index,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following
from derive.syntax.spellings import BIG, WORDS
from derive.terms import INFINITY, ONE, PI, ZERO, Term, call
from derive.terms.complex import CONJUGATE, UNIT


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    if conjugate := _conjugate(reader, atoms[place], following(atoms, place)):
        return conjugate, place + 1
    if not is_symbol(atoms[place]):
        return None
    atom, after = unwrap(atoms[place]), following(atoms, place)
    if after and calls.is_call(reader, atom, after):
        value = calls.activation(reader, atom, after) or calls.application(reader, atom, after)
        return reader.called(value, atom, after), place + 2
    if atom.sub is None and not atom.primes and not atom.bold:
        if _is_euler(reader, atom):
            power = reader.expression(atom.sup) if atom.sup else ONE
            value = ZERO if power == -INFINITY else call("exp", power)
            return value.at((atom.start, atom.end)), place + 1
        if _is_pi(reader, atoms, place):
            return reader.scripted(PI.at((atom.start, atom.core_end)), atom), place + 1
        if _is_imaginary(reader, atom):
            unit = reader.complex(UNIT.at((atom.start, atom.core_end)))
            return reader.scripted(unit, atom), place + 1
    if atom.kind == "word" and _is_an_unknown_operator(reader, atom, after):
        raise Unreadable(f"the operator {atom.text} is not read")
    return symbol(reader, atom, after), place + 1


def _conjugate(reader: Grammar, atom: Atom, after: Atom | None) -> Term | None:
    """A bar or a star, in a note that speaks of complex conjugates."""
    barred, starred = atom.text == r"\bar", spell(atom.sup) == "*"
    if not (barred or starred) or not reader.vocabulary.conjugates or (barred and atom.sub):
        return None
    if after and is_symbol(atom) and calls.is_call(reader, unwrap(atom), after):
        return None
    if reader.choose("a bar or a star is no conjugate"):
        return None
    inner = reader.expression([replace(atom, sup=None)] if starred else atom.parts[0])
    value = reader.complex(call("apply", CONJUGATE, inner, span=(atom.start, atom.end)))
    return value if starred else reader.scripted(value, atom)


def _is_an_unknown_operator(reader: Grammar, word: Atom, after: Atom | None) -> bool:
    """`\\dim V` is no product."""
    acts = after is not None and (not after.sign or after.sign in BIG) and len(word.text) > 1
    return acts and (word.text in WORDS or stem(word) not in reader.vocabulary.quantities)


def _is_imaginary(reader: Grammar, atom: Atom) -> bool:
    """An i or j that is a factor, and that nothing in its formula binds or indexes with."""
    if atom.text in (r"\imath", r"\jmath"):
        return True
    if atom.text not in reader.vocabulary.imaginary or atom.text not in reader.operands:
        return False
    return f"_{atom.text}" not in reader.operands


def _is_euler(reader: Grammar, atom: Atom) -> bool:
    index = upper_index(atom) or []
    if letter(atom) != "e" or (index and sum(part.kind == "letter" for part in index) < 2):
        return False
    vocabulary = reader.vocabulary
    power = atom.sup is not None
    if spell(atom.sup) == r"\top":
        return False
    power &= spell(atom.sup) != "T"
    if "e" in vocabulary.defined | vocabulary.declared:
        likely = power and not spell(atom.sup).isdecimal()
    elif atom.kind == "word" or power:
        return True
    elif "e" in vocabulary.indexing.patterns:
        return False
    else:
        likely = not atom.sup or not vocabulary.speaks_of("matrices")
    return reader.either(likely, "$e$ is Euler's number", "$e$ is a variable")


def _is_pi(reader: Grammar, atoms: Atoms, place: int) -> bool:
    """A note that has a variable of this name still means the number in `2\\pi`."""
    if atoms[place].text != r"\pi":
        return False
    vocabulary = reader.vocabulary
    spoken_of = r"\pi" in vocabulary.mentioned | vocabulary.declared and not vocabulary.circular
    named = r"\pi" in vocabulary.indexing.patterns or r"\pi" in vocabulary.drawn or spoken_of
    doubled = place > 0 and atoms[place - 1].text == "2"
    return (
        not named or doubled or (atoms[place].sub is None and reader.choose(r"$\pi$ is the number"))
    )
