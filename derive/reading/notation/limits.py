"""Limits, optima, and values at a point: `\\lim`, `\\max`, `\\arg\\min`, `f |_{x=a}`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from derive.reading.notation import sets
from derive.reading.notation.binders import bind, plain_variable
from derive.reading.notation.reach import letters_of, summand_end, uses
from derive.reading.notation.symbols import (
    spell,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, span_of, split
from derive.syntax.spellings import RELATIONS
from derive.terms import (
    INFINITY,
    SUPPORT,
    Sym,
    Term,
    call,
    free_symbols,
    subterms,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


_BINDERS = {
    "lim": "limit",
    **dict.fromkeys(["max", "sup"], "maximum"),
    **dict.fromkeys(["min", "inf"], "minimum"),
    **{name: name for name in ("argmax", "argmin")},
}


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    if atoms[place].kind != "word":
        return None
    name, sub, start = atoms[place].text, atoms[place].sub, place + 1
    if name == "arg" and (second := following(atoms, place)):
        name, sub, start = name + second.text, second.sub or sub, start + 1
    if not sub or name not in _BINDERS:
        if name.startswith("arg") or name == "lim":
            raise Unreadable(f"{name} has no variable")
        return None
    sides = split(sub, RELATIONS)
    variables = reader.items(sides[0])
    end = len(atoms) if name.startswith("arg") else _end(atoms, start, letters_of(variables))
    body = reader.expression(atoms[start:end])
    if len(variables) != 1 or len(sides) > 2:
        raise Unreadable(f"{name} is read over one variable only")
    if name == "lim":
        domain = reader.expression([_from_either_side(atom) for atom in sides[-1]])
    else:
        domain = sets.domain(reader, sides[1]) if has(sub, r"\in") else SUPPORT
    return bind(_BINDERS[name], variables[0], domain, body).at(span_of(atoms[place:end])), end


def _end(atoms: Atoms, start: int, names: set[str]) -> int:
    """The operator reaches up to the first term that lacks its variable."""
    end = summand_end(atoms, start)
    while end < len(atoms) and uses(atoms[end : summand_end(atoms, end)], names):
        end = summand_end(atoms, end)
    return end


def _from_either_side(point: Atom) -> Atom:
    return replace(point, sup=None) if spell(point.sup) in ("+", "-") else point


def is_evaluated(brackets: Atom) -> bool:
    """Whether the scripts of a bracket are points, and no indices."""
    named = brackets.kind == "group" and has(brackets.sub or [], "=")
    return named or (brackets.text == "[]" and bool(brackets.sup))


def evaluated(reader: Reader, body: Term, bar: Atom) -> Term:
    """`f |_{x=a}`, and `[F(x)]_a^b`."""
    *named, lower = split(bar.sub or [], ["="])
    points = [reader.expression(lower)]
    points += [reader.expression(split(bar.sup, ["="])[-1])] if bar.sup else []
    if len(named) == 1:
        variable = plain_variable(reader.expression(named[0]))
    else:
        variable = _only_unknown(reader, body, points)
    low, *high = (
        call("limit" if INFINITY in subterms(point) else "at", variable, point, body)
        for point in points
    )
    return high[0] - low if high else low


def _only_unknown(reader: Reader, body: Term, points: list[Term]) -> Sym:
    fixed = free_symbols(call("tuple", *points))
    found = [symbol for name, symbol in free_symbols(body).items() if name not in fixed]
    found = [symbol for symbol in found if symbol.name in reader.vocabulary.integrated] or found
    if len(found) != 1:
        raise Unreadable("the variable to evaluate in is not clear")
    return found[0]
