"""A symbol with its scripts: which are part of its name, which index it, and which raise it."""

from __future__ import annotations

from dataclasses import replace

from derive.reading.notation.grammar import Grammar
from derive.reading.notation.symbols import (
    could_be_index,
    is_mark,
    is_symbol,
    looks_like_an_array,
    script,
    spell,
    stem,
    upper_index,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, span_of, walk
from derive.terms import Sym, Term, call


def symbol(reader: Grammar, atom: Atom, after: Atom | None) -> Term:
    if line := _row_or_column(reader, atom):
        return reader.scripted(line, replace(atom, sub=None))
    transposed = atom.primes == 1 and _prime_transposes(reader, atom, after)
    term, power = unraised(reader, atom, primes=0 if transposed else atom.primes)
    span = (atom.start, atom.end)
    if transposed:
        term = call("T", term, span=span)
    return reader.raised(term, power, span) if power else term


def _row_or_column(reader: Grammar, atom: Atom) -> Term | None:
    """`A_{i,:}` and `A_{:,j}`."""
    sub = [part for part in atom.sub or [] if part.sign != ","]
    if len(sub) != 2 or {part.sign for part in sub} != {"", ":"} or not looks_like_an_array(atom):
        return None
    axis = 2 if sub[0].sign else 1
    matrix = Sym(stem(atom), span=(atom.start, atom.core_end))
    return call("line", matrix, axis, reader.expression([sub[axis - 1]]), span=span_of([atom]))


def accented(reader: Grammar, atom: Atom) -> Term:
    """An accent over several letters makes one more name, such as the mean `\\overline{xy}`."""
    if any(inner.kind not in ("letter", "word") for inner in atom.parts[0]):
        raise Unreadable("an accent over an expression is not read")
    return Sym(f"{atom.text}{{{spell(atom.parts[0])}}}")


def _prime_transposes(reader: Grammar, atom: Atom, after: Atom | None) -> bool:
    """A prime may also make another name, as it always does of an index."""
    vocabulary = reader.vocabulary
    if atom.text in vocabulary.indexing.letters and not atom.bold:
        return False
    joins = after is not None and is_symbol(after) and looks_like_an_array(after)
    between_arrays = joins and looks_like_an_array(atom)
    if vocabulary.prime_transposes and (between_arrays or atom.bold):
        return True
    if not vocabulary.prime_transposes and not (between_arrays and atom.bold):
        return False
    return not reader.choose("a prime makes another name")


def unraised(reader: Grammar, atom: Atom, primes: int = 0) -> tuple[Term, Atoms | None]:
    """The symbol or member of a family, and what is left of the superscript."""
    indexing = reader.vocabulary.indexing
    label, indices = indexing.subscript(stem(atom), atom.sub) if atom.sub else ("", [])
    if label and reader.summed:
        indices += _summed_letters(reader, [a for a in atom.sub or [] if not _is_among(a, indices)])
    mark, upper, power = _superscript(reader, atom, atom.sup) if atom.sup else ("", None, None)
    indices = [upper, *indices] if upper else indices
    base = _in_its_weight(reader, atom)
    name = base + "'" * primes + script("_", label) + script("^", mark)
    if atom.bold:
        reader.bold.add((name, len(indices)))
    span = (atom.start, _before_power(reader.text, atom) if power else atom.end)
    if not indices:
        return Sym(name, span=span), power
    family = Sym(name, span=(atom.start, atom.core_end) if name == base else span)
    return call("index", family, *map(reader.expression, indices), span=span), power


def _is_among(atom: Atom, indices: list[Atoms]) -> bool:
    return any(atom in index for index in indices)


def _summed_letters(reader: Grammar, label: Atoms) -> list[Atoms]:
    """Under a sum over t, `x_{1:t}` differs from term to term. But `m_x` is a constant under a
    sum over the values of x."""
    letters = reader.vocabulary.indexing.letters
    found = {atom.text: atom for atom in walk(label) if atom.text in reader.summed and atom.bare}
    return [
        [atom] for name, atom in found.items() if name in letters or name not in reader.operands
    ]


def _superscript(reader: Grammar, atom: Atom, sup: Atoms) -> tuple[str, Atoms | None, Atoms | None]:
    """What it adds to the name, the index in it, and the power in it."""
    indexing, name, upper = reader.vocabulary.indexing, stem(atom), upper_index(atom)
    if upper and name in indexing.upper_families and _is_an_upper_index(reader, upper):
        return "", upper, sup[1:] or sup[0].sup
    if is_mark(sup) or indexing.names_a_block(name, sup) or _is_a_version(reader, atom, sup):
        return spell(sup), None, None
    if len(sup) > 1 and is_mark(sup[:1]) and (sup[0].sign == "*" or sup[0].kind == "group"):
        return spell(sup[:1]), None, sup[1:]  # x^{*2}
    if _is_an_iterate(reader, name, sup):
        return "", sup, None
    return (spell(sup), None, None) if _is_a_label(reader, sup) else ("", None, sup)


def _is_an_upper_index(reader: Grammar, inner: Atoms) -> bool:
    """`x^{(i)}` is a member, `x^{(n-1)}` likely one, and `p^{(n-k)}` likely a power."""
    letters = sum(atom.kind == "letter" for atom in inner)
    if not has(inner, "+", "-"):
        return True
    index, power = "a superscript in brackets is an index", "a superscript in brackets is a power"
    return reader.either(letters == 1 and inner[0].kind == "letter", index, power)


def _is_a_version(reader: Grammar, atom: Atom, sup: Atoms) -> bool:
    """As `Y^0` and `Y^1` are of one outcome."""
    indexing, name = reader.vocabulary.indexing, stem(atom)
    if spell(sup) not in ("0", "1") or name in indexing.iterates:
        return False
    likely = (atom.sub or name.isupper()) and indexing.names_a_version(name)
    return bool(likely) and not reader.choose(f"the superscripts of ${name}$ are powers")


def _is_an_iterate(reader: Grammar, name: str, sup: Atoms) -> bool:
    indexing = reader.vocabulary.indexing
    if name not in indexing.iterates and name not in indexing.maybe_iterates:
        return False
    if not could_be_index(sup) or sup[-1].text == "T":
        return False
    if name not in indexing.iterates and spell(sup).isdecimal() and spell(sup) not in "01":
        return False
    likely = name in indexing.iterates and spell(sup) != "2"
    said = f"the superscripts of ${name}$ are"
    return reader.either(likely, f"{said} indices", f"{said} powers")


def _is_a_label(reader: Grammar, sup: Atoms) -> bool:
    """Letters that are values nowhere in the note, as in `y^{obs}`, raise nothing."""
    vocabulary = reader.vocabulary
    if has(sup, ",") or any(atom.kind == "text" for atom in sup):
        return all(atom.text not in vocabulary.indexing.letters for atom in sup)
    if len(sup) < 2 or any(atom.kind != "letter" or not atom.bare for atom in sup):
        return False
    known = vocabulary.unraised | vocabulary.indexing.letters | {"T"}
    strange = sum(atom.text not in known for atom in sup)
    label, power = "letters in a superscript are a label", "letters in a superscript are a power"
    return bool(strange) and reader.either(len(sup) > 2 or spell(sup).isupper(), label, power)


def _in_its_weight(reader: Grammar, atom: Atom) -> str:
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
