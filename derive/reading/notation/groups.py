"""What a pair of brackets makes of its contents: a norm, a list, an inner product, cases."""

from __future__ import annotations

import re
from itertools import pairwise

from derive.reading.notation import events
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.matrices import column, spaced_row
from derive.reading.notation.numerals import is_in_a_number
from derive.reading.notation.punctuation import unbracketed
from derive.reading.notation.symbols import (
    could_be_index,
    looks_like_an_array,
    spell,
    subscript_parts,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, relates, split, walk
from derive.syntax.atoms import WIDE
from derive.terms import INFINITY, ONE, TRUE, TWO, Call, Num, Term, call, free_symbols

_ENCLOSURES = {"||": "bars", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_FROBENIUS = ("F", "Fro", "fro")
_FILLERS = ("&", r"\quad", ".")
_LIKE_AN_INDEX = re.compile(r"[a-t]|\\ell|\d+|[-+]|\(\)")
_OTHERWISE = re.compile(r"other|else|^o\.?/?w|sinon|sonst|contr|其他|その他|それ以外")
_OTHER_NORM = "another norm or inner product than the Euclidean one is meant"


def group(reader: Grammar, atom: Atom) -> Term:
    inner = atom.parts[0]
    if atom.text in _ENCLOSURES:
        return call(_ENCLOSURES[atom.text], reader.expression(inner))
    if atom.text == r"\|\|":
        return _norm(reader, atom)
    if atom.text == r"\{\}" and (family := _family(reader, atom)):
        return family
    if has(inner, "|") and not any(bar.sign == "|" and bar.sub for bar in inner):
        raise Unreadable("a bar inside a bracket is not read")
    if atom.text == r"\langle\rangle" and (product := _inner_product(reader, atom)):
        return product
    if atom.text in ("()", "[]") and (row := spaced_row(reader, inner)):
        return row
    if not _is_a_list(reader, atom):
        _check_plain(atom)
        return reader.expression(inner)
    entries = reader.items(inner)
    if atom.text == r"\{\}" and len(entries) != 1:
        raise Unreadable("sets are not read as values")
    if atom.text in ("[)", "(]"):
        raise Unreadable("intervals are not read as values")
    is_a_pair = atom.text == "()" and len(entries) == 2 and all(map(free_symbols, entries))
    inner_product, vector = (
        f"a pair in round brackets is {a}" for a in ("an inner product", "a vector")
    )
    if is_a_pair and reader.either(entries[0] == entries[1], inner_product, vector):
        return call("inner", *entries)
    return call("list", column(entries))


def _is_a_list(reader: Grammar, atom: Atom) -> bool:
    inner = atom.parts[0]
    marks = [place for place, mark in enumerate(inner) if mark.sign in (",", ";")]
    if atom.text in ("", ".|") or (reader.vocabulary.decimal_commas and marks):
        return bool(atom.text) and not all(is_in_a_number(inner, place) for place in marks)
    return bool(marks) or has(inner[1:2], r"\dots")


def _check_plain(atom: Atom) -> None:
    """Raise unless the brackets only group."""
    inner = atom.parts[0]
    if len(inner) == 1 and atom.bare and atom.text in ("[]", r"\{\}") and inner[0].bare:
        small = atom.text == "[]" and inner[0].text.isdecimal() and len(inner[0].text) < 3
        if inner[0].kind in ("number", "letter") and not small:
            raise Unreadable("a bracket around one symbol may be a set or an integer part")
    elif atom.text in ("()", "[]") and not any(part.sign for part in inner):
        apart = (b.space >= WIDE or (b.space > 5 and a.bold) for a, b in pairwise(inner))
        if any(apart):
            raise Unreadable("entries with only a space between them are not read")


def _inner_product(reader: Grammar, angles: Atom) -> Term | None:
    pair = reader.items(angles.parts[0])
    if len(pair) != 2:
        return None
    if reader.vocabulary.angled_vectors:
        arrays = all(map(looks_like_an_array, (p[-1] for p in split(angles.parts[0], [","]) if p)))
        vector, product = "angle brackets hold a vector", "angle brackets are an inner product"
        if reader.either(not arrays, vector, product):
            return None
    if not angles.sub:
        _doubt_the_norm(reader)
    elif spell(angles.sub) not in _FROBENIUS:
        raise Unreadable("a subscript on an inner product is not read")
    return call("inner", *pair)


def _doubt_the_norm(reader: Grammar) -> None:
    if reader.vocabulary.general_norms or reader.vocabulary.speaks_of("other norms"):
        reader.doubt(_OTHER_NORM)


def _family(reader: Grammar, braces: Atom) -> Term | None:
    """`\\{x_i\\}_{i=1}^n`."""
    start = split(braces.sub or [], ["="])
    if len(start) != 2 or not braces.sup:
        return None
    index, first, last = map(reader.expression, (*start, braces.sup))
    members = reader.items(braces.parts[0])
    if len(members) != 1:
        raise Unreadable("a family of tuples is not read")
    return call("array", index, call("range", first, last), members[0])


def _norm(reader: Grammar, bars: Atom) -> Term:
    """The subscript is an order, or else the matrix of a weighted norm."""
    kind, inner = spell(bars.sub), reader.expression(bars.parts[0])
    if kind in _FROBENIUS:
        return call("norm", inner, TWO)
    if not kind:
        _doubt_the_norm(reader)
    if kind in ("", "2"):
        return call(_two_norm(reader, bars), inner, TWO)
    order = reader.expression(bars.sub or [])
    if order == INFINITY or kind in ("p", "q") or (isinstance(order, Num) and order.value >= 1):
        return call("induced norm", inner, order)
    weight = bars.sub or []
    styled = any(atom.kind == "word" or atom.text.startswith(r"\math") for atom in weight)
    if styled or not looks_like_an_array(weight[0]) or re.match(r"L[_^\d]", kind):
        raise Unreadable("this norm is not read")
    reader.doubt("the subscript of a norm names its space")
    return call("sqrt", call("T", inner) * order * inner)


def _two_norm(reader: Grammar, bars: Atom) -> str:
    """Of a matrix, this is the Frobenius norm to some authors and the spectral one to others."""
    letters = (atom for atom in walk(bars.parts[0]) if atom.kind == "letter")
    if not any(atom.text.lstrip("\\")[0].isupper() for atom in letters):
        return "norm"
    likely = reader.vocabulary.speaks_of("operator norm") or (bool(bars.sub) and not bars.sup)
    spectral, frobenius = (f"the norm of a matrix is {n}" for n in ("spectral", "Frobenius"))
    return "induced norm" if reader.either(likely, spectral, frobenius) else "norm"


def subscripted(reader: Grammar, term: Term, brackets: Atom) -> Term:
    """The entry `[AB]_{ij}`, the positive part `(x)_+`, or a matrix with its size under it."""
    sub = brackets.sub or []
    if brackets.text in ("()", "[]") and spell(sub) == "+":
        return call("max", term, 0)
    if has(sub, r"\times") and not relates(sub):
        return term
    indices = subscript_parts(sub, pairs=True)
    letters = reader.vocabulary.indexing.letters
    like = all(a.text in letters or _LIKE_AN_INDEX.fullmatch(a.text) for i in indices for a in i)
    holds_array = brackets.text in ("()", "[]", r"\{\}", "", "matrix") and not isinstance(term, Num)
    if not (holds_array and like and len(indices) <= 2 and all(map(could_be_index, indices))):
        raise Unreadable("a subscript on a bracket or number is not read")
    return call("index", term, *map(reader.expression, indices))


def binomial(reader: Grammar, upper: Atoms, lower: Atoms) -> Term:
    """With several lower entries, the multinomial coefficient."""
    top = reader.expression(upper)
    counts = [count.args[0] if count.op == "list" else count for count in reader.items(lower)]
    if len(counts) == 1 and counts[0].op != "array":
        if reader.choose("a binomial coefficient is a column vector"):
            return column([top, *counts])
        return call("binomial", top, counts[0])
    return call("factorial", top) / call("mul", ONE, *map(_factorials, counts))


def _factorials(count: Term) -> Term:
    if count.op == "array":
        return call("product", *count.args[:2], call("factorial", count.args[2]))
    return call("factorial", count)


def cases(reader: Grammar, table: Atom) -> Term:
    rows = [_case(reader, row, row is table.parts[-1]) for row in table.parts]
    if not rows or rows[0][1] == TRUE:
        raise Unreadable("cases without conditions are not read")
    return Call("cases", tuple(term for row in rows for term in row))


def _case(reader: Grammar, row: Atoms, last: bool) -> tuple[Term, Term]:
    """A value and its condition. Only the last may be in words alone."""
    marks = ("&", ",", r"\quad")
    breaks = (n for n, atom in enumerate(row) if atom.sign in marks or atom.kind == "text")
    cut = next(filter(None, breaks), len(row))
    value = [atom for atom in row[:cut] if atom.sign not in _FILLERS]
    test = [atom for atom in row[cut:] if atom.sign not in (*_FILLERS, ";")]
    if test[1:] and test[0].kind == "word" and test[0].text.islower() and test[1].space:
        test = test[1:]  # "if" in another language
    test = unbracketed(test[:-1] if has(test[-1:], ",") else test)
    if relates(test):
        return reader.expression(value), events.event(reader, test)
    words = "".join(atom.text for atom in test if not atom.sign).lower()
    if not last or not words or (len(words) > 12 and not _OTHERWISE.search(words)):
        raise Unreadable("a condition in words is not read")
    if not _OTHERWISE.search(words):
        reader.doubt("the last case leaves some out")
    return reader.expression(value), TRUE
