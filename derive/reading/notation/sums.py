"""Sums and products with a big sign: what they bind, over which range, and how far they reach."""

from __future__ import annotations

from derive.reading.notation.binders import bind
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.headers import Header
from derive.reading.notation.reach import letters_of, summand_end, uses
from derive.reading.notation.symbols import is_symbol
from derive.syntax import Atom, Atoms, has, span_of
from derive.syntax.spellings import TIMES
from derive.terms import TRUE, call

_SIGNS = {r"\sum": "sum", r"\prod": "product"}
_GREEK = {r"\Sigma": "sum", r"\Pi": "product"}  # with `i = 1` under them


def read(reader: Grammar, atoms: Atoms, place: int) -> Read | None:
    sign, start = atoms[place], place + 1
    op = _SIGNS.get(sign.sign) or (sign.sub and has(sign.sub, "=") and _GREEK.get(sign.text))
    if not op:
        return None
    end = summand_end(atoms, start)
    header = Header(reader, sign, atoms[start:end])
    names = letters_of(variable for variable, _ in header.bound)
    if op == "sum":
        end = _sum_end(reader, atoms, end, names)
    else:
        end = _product_end(reader, atoms, start, end, names)
    outer, reader.summed = reader.summed, reader.summed | names
    try:
        body = reader.expression(atoms[start:end])
    finally:
        reader.summed = outer
    if header.conditions:
        holds = call("and", *header.conditions)
        body = (
            call("indicator", holds) * body if op == "sum" else call("cases", body, holds, 1, TRUE)
        )
    for variable, domain in reversed(header.bound):
        body = bind(op, variable, domain, body)
    return body.at(span_of(atoms[place:end])), end


def _sum_end(reader: Grammar, atoms: Atoms, first_end: int, names: set[str]) -> int:
    """A sum ends with the last term that carries its index."""
    reach = end = first_end
    while end < len(atoms):
        start, end = end, summand_end(atoms, end)
        reach = end if uses(atoms[start:end], names) else reach
    if reach == first_end or reader.choose("a sum covers one term only"):
        return first_end
    return end if reach != end and reader.choose("a sum covers all that follows") else reach


def _product_end(reader: Grammar, atoms: Atoms, start: int, end: int, names: set[str]) -> int:
    """A product ends with the last factor that carries its index."""
    for cut in range(start + 1, end):
        if _opens_a_factor(atoms[cut], atoms[cut - 1]) and not uses(atoms[cut:end], names):
            return end if reader.choose("a product covers the factors after it") else cut
    return end


def _opens_a_factor(atom: Atom, before: Atom) -> bool:
    opens = atom.sign in (*TIMES, r"\prod") or atom.kind == "command" or is_symbol(atom)
    return opens and before.kind not in ("sign", "word")
