"""What a pair of brackets makes of its contents: a norm, a list, an inner product, cases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation import events
from derive.reading.notation.punctuation import (
    has_separators,
)
from derive.reading.notation.symbols import (
    could_be_index,
    spell,
    subscript_parts,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, split
from derive.terms import (
    INFINITY,
    ONE,
    TRUE,
    TWO,
    Call,
    Term,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader

from derive.reading.notation.matrices import column

_ENCLOSURES = {"||": "bars", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_FILLERS = ("&", r"\quad", ".")


def group(reader: Reader, atom: Atom) -> Term:
    inner = atom.parts[0]
    if atom.text in _ENCLOSURES:
        return call(_ENCLOSURES[atom.text], reader.expression(inner))
    if atom.text == r"\|\|":
        return _norm(reader, atom)
    if atom.text == r"\{\}" and (family := _family(reader, atom)):
        return family
    if atom.text == r"\langle\rangle" and len(pair := reader.items(inner)) == 2:
        return call("T", pair[0]) * pair[1]
    if not has_separators(atom) and not has(inner[1:2], r"\dots"):
        return reader.expression(inner)
    entries = reader.items(inner)
    if atom.text == r"\{\}" and len(entries) != 1:
        raise Unreadable("sets are not read as values")
    return call("list", column(entries))


def _family(reader: Reader, braces: Atom) -> Term | None:
    """`\\{x_i\\}_{i=1}^n`."""
    start = split(braces.sub or [], ["="])
    if len(start) != 2 or not braces.sup:
        return None
    index, first, last = map(reader.expression, (*start, braces.sup))
    members = reader.items(braces.parts[0])
    return call("array", index, call("range", first, last), members[0]) if members else None


def _norm(reader: Reader, bars: Atom) -> Term:
    """The subscript is an order, or else the matrix of a weighted norm."""
    kind, inner = spell(bars.sub), reader.expression(bars.parts[0])
    if kind in ("", "2", "F"):
        return call("norm", inner, TWO)
    order = reader.expression(bars.sub or [])
    if order in (ONE, INFINITY) or kind in ("p", "q"):
        return call("norm", inner, order)
    return call("sqrt", call("T", inner) * order * inner)


def list_product(reader: Reader, factors: list[Term]) -> Term | None:
    """A product in which a list stands before other factors, and so may be a row."""
    place = next((n for n, factor in enumerate(factors[:-1]) if _is_list(factor)), None)
    if place is None:
        return None
    entries, *after = factors[place:]
    rest = call("mul", *after) if after[1:] else after[0]
    if entries.op == "T" and rest.op == "list" and reader.choose("a list is a row"):
        product = entries * rest.T
    else:
        product = call("list times", entries, rest)
    return call("mul", *factors[:place], product) if place else product


def _is_list(term: Term) -> bool:
    return (term.args[0] if term.op == "T" else term).op == "list"


def entry(reader: Reader, array: Term, brackets: Atom) -> Term:
    """`[AB]_{ij}`."""
    indices = subscript_parts(brackets.sub or [], pairs=True)
    if brackets.kind != "group" or len(indices) > 2 or not all(map(could_be_index, indices)):
        raise Unreadable("a subscript on a bracket or number is not read")
    return call("index", array, *map(reader.expression, indices))


def binomial(top: Term, bottom: list[Term]) -> Term:
    """With several lower entries, the multinomial coefficient."""
    counts = [count.args[0] if count.op == "list" else count for count in bottom]
    if len(counts) == 1 and counts[0].op != "array":
        return call("binomial", top, counts[0])
    return call("factorial", top) / call("mul", ONE, *map(_factorials, counts))


def _factorials(count: Term) -> Term:
    if count.op == "array":
        return call("product", *count.args[:2], call("factorial", count.args[2]))
    return call("factorial", count)


def cases(reader: Reader, table: Atom) -> Term:
    return Call("cases", tuple(term for row in table.parts for term in _case(reader, row)))


def _case(reader: Reader, row: Atoms) -> tuple[Term, Term]:
    """A value and its condition. One in words alone, such as "otherwise", always holds."""
    breaks = (n for n, atom in enumerate(row) if atom.sign in ("&", ",") or atom.kind == "text")
    cut = next(filter(None, breaks), len(row))
    value = [atom for atom in row[:cut] if atom.sign not in _FILLERS]
    test = [atom for atom in row[cut:] if atom.sign not in (*_FILLERS, ";")]
    stated = any(atom.sign not in ("", ",") for atom in test)
    return reader.expression(value), events.event(reader, test) if stated else TRUE
