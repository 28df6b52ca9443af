"""Symbols with a fixed meaning: const, indicators, I, 1, 0 and Kronecker's delta."""

from __future__ import annotations

from dataclasses import replace

from derive.reading.notation import events, sets
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.punctuation import has_separators, is_bracket, unbracketed
from derive.reading.notation.symbols import could_be_index, letter, spell, subscript_parts
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, relates, split
from derive.syntax.spellings import SET_SIGNS
from derive.terms import ZERO, Sym, Term, call
from derive.terms.kinds import size_to_find

CONSTANT = Sym(r"\mathrm{const}")

_CONSTANTS = ("const", "constant", "Const", "cst", "cte", "constants")
_SIZES = "DJKLMNPQT"  # the capitals that count, and name no event
_INDICATORS = ("I", "1", "ind", r"\delta", r"\chi")


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    atom, after = atoms[place], following(atoms, place)
    name = atom.text if atom.kind == "number" else letter(atom)
    span = (atom.start, atom.end)
    if _is_a_constant(atom, after):
        return CONSTANT.at(span), place + 1
    if atom.text == "[]" and relates(atom.parts[0]):
        return events.indicator(reader, atom.parts[0]).at(span), place + 1
    if name in _INDICATORS:
        if after and is_bracket(after) and relates(after.parts[0]):
            return reader.called(events.indicator(reader, after.parts[0]), atom, after), place + 2
        if relates(condition := unbracketed(atom.sub or [])):
            if after and after.text == "()" and spell(after.parts[0]) in spell(condition):
                return events.indicator(reader, condition).at((atom.start, after.end)), place + 2
            return events.indicator(reader, condition).at(span), place + 1
        if atom.sub and (found := _of_a_set(reader, atom, after)):
            return found[0], place + found[1]
    if name in _SYMBOLS and (term := _SYMBOLS[name](reader, atom, after)):
        return reader.scripted(term.at(span), replace(atom, sub=None)), place + 1
    return None


def _is_a_constant(atom: Atom, after: Atom | None) -> bool:
    if atom.kind == "word":
        return atom.text in _CONSTANTS and atom.bare
    return atom.kind == "text" and after is None and atom.text.lower().startswith("const")


def _of_a_set(reader: Grammar, atom: Atom, after: Atom | None) -> Read | None:
    """`1_A(x)` and `1_A`, with the number of atoms that they take."""
    sub, name = atom.sub or [], letter(atom) or atom.text
    if name not in ("1", r"\chi", "I") or atom.sup or has(sub, r"\times"):
        return None
    numbers = any(a.kind == "group" and has_separators(a) for a in sub) or sub[0].text.startswith(
        r"\mathbb"
    )
    if name != "1" and not numbers and not atom.text.startswith(r"\mathbb"):
        return None
    named = spell(sub[:1])[:1].isupper() and (not atom.bold or sub[0].text not in _SIZES)
    if after and after.text == "()" and (numbers or named) and after.parts[0]:
        first, *others = reader.items(after.parts[0]) or [ZERO]
        if others and numbers:
            raise Unreadable("an indicator of several numbers is not read")
        inside = sets.membership(reader, call("tuple", first, *others) if others else first, sub)
        return reader.called(call("indicator", inside), atom, after), 2
    if numbers:
        raise Unreadable("an indicator has no argument")
    if has(sub, *SET_SIGNS) or (named and sub[0].text not in _SIZES):
        return events.indicator(reader, sub).at((atom.start, atom.end)), 1
    return None


def _parts(atom: Atom) -> list[Atoms]:
    return subscript_parts(atom.sub, pairs=True) if atom.sub else []


def _zero(reader: Grammar, atom: Atom, after: Atom | None) -> Term | None:
    """A zero with one size may be a vector or a square matrix, so it fits any shape."""
    if atom.text == "O" and not reader.vocabulary.speaks_of("zero matrix"):
        return None
    if len(sizes := split(atom.sub or [], [r"\times"])) != 2:
        sizes = _parts(atom)
    if len(sizes) == 2 and all(sizes):
        return ZERO * call("ones", *map(reader.expression, sizes))
    return ZERO if atom.sub or (atom.text == "O" and not is_bracket(after)) else None


def _ones(reader: Grammar, atom: Atom, after: Atom | None) -> Term | None:
    sizes = split(atom.sub, [r"\times"]) if atom.sub and has(atom.sub, r"\times") else _parts(atom)
    if atom.kind == "number" and not atom.bold and spell(atom.sub).isdecimal():
        return None  # a numeral with its base
    if after and after.text == "()" and not atom.bold and not atom.sub and atom.kind == "letter":
        raise Unreadable("the event of an indicator is not read")
    if atom.bold or atom.kind == "letter" or len(sizes) in (1, 2):
        return call(
            "ones", *([reader.expression(size) for size in sizes] or [size_to_find(atom.start)])
        )
    return None


def _delta(reader: Grammar, atom: Atom, after: Atom | None) -> Term | None:
    indices, vocabulary = _parts(atom), reader.vocabulary
    if len(indices) != 2 or not all(map(could_be_index, indices)):
        return None
    patterns = vocabulary.indexing.patterns.get(r"\delta", [])
    if (None, None) not in patterns:
        return None
    own = r"\delta" in vocabulary.defined | vocabulary.defined_members or (None,) in patterns
    likely = vocabulary.defines_kronecker or vocabulary.speaks_of("kronecker")
    if own and not reader.either(likely, r"$\delta$ is Kronecker's", r"$\delta$ is a variable"):
        return None
    return call("indicator", call("=", *map(reader.expression, indices)))


def _identity(reader: Grammar, atom: Atom, after: Atom | None) -> Term | None:
    if atom.primes or (after and not atom.bold and _holds_arguments(after)):
        return None
    rows = split(atom.sub or [], [r"\times"])[0]
    sized = len(_parts(atom)) == 1 and spell(atom.sub) not in ("0", "1", "i", "j")
    if (atom.sub and not sized) or not _is_identity(reader, atom):
        return None
    return call("identity", reader.expression(rows) if rows else size_to_find(atom.start))


def _is_identity(reader: Grammar, atom: Atom) -> bool:
    """The letter also names an integral, an indicator, a current or what is known."""
    vocabulary = reader.vocabulary
    named = atom.bold or vocabulary.speaks_of("identity")
    written_as = vocabulary.defined_members if atom.sub else vocabulary.defined
    numbered = bool(atom.sub) and "I" in vocabulary.indexing.patterns
    own = "I" in written_as or "I" in vocabulary.observed or numbered
    arrays = vocabulary.writes_transposes or vocabulary.speaks_of("matrices")
    arrays |= vocabulary.writes_matrices
    if not own and (named or arrays or vocabulary.prime_transposes):
        return True
    beside_capitals = any(
        name != "I" and name.lstrip("\\")[0].isupper() for name in reader.operands
    )
    likely = named if own else beside_capitals and not vocabulary.speaks_of("derivative")
    return reader.either(likely, "$I$ is the identity matrix", "$I$ is a variable")


def _holds_arguments(atom: Atom) -> bool:
    return atom.text == "()" and (has_separators(atom) or len(atom.parts[0]) == 1)


# Each looks at the atom and the one after it, and gives None for an ordinary symbol or number.
_SYMBOLS = {"0": _zero, "O": _zero, "1": _ones, r"\delta": _delta, "I": _identity}
