"""Integrals. The k-th differential from the inside closes the k-th integral sign."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation import sets
from derive.reading.notation.binders import bind
from derive.reading.notation.dots import DOTS
from derive.reading.notation.reach import summand_end
from derive.reading.notation.symbols import (
    is_symbol,
    letter,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, following, has, span_of, split
from derive.syntax.spellings import ADDITIVE, TIMES
from derive.terms import (
    INFINITY,
    ONE,
    SUPPORT,
    Sym,
    Term,
    call,
    free_symbols,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


_FOLDS = {r"\int": 1, r"\iint": 2}
_MEASURES = ("add", "mul", "div", "exp", "log", "neg")  # d(g(u)), with g one of these


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    if atoms[place].sign not in _FOLDS:
        return None
    signs, start = _signs(atoms, place)
    closing = _first_own_differential(atoms, start)
    variables, end = _variables(reader, atoms, closing, signs)
    if DOTS in variables:
        variables, signs = reader.fill("array", variables), signs[:1]
    if len(variables) < len(signs):
        raise Unreadable(f"{len(signs) - len(variables)} integral sign lacks its differential")
    integrand = atoms[start:closing]
    while has(integrand[-1:], *TIMES):
        integrand.pop()
    if not integrand and end < len(atoms) and atoms[end].sign not in ADDITIVE:  # \int dx f(x)
        integrand = atoms[end : summand_end(atoms, end)]
        end += len(integrand)
    body = reader.expression(integrand) if integrand else ONE
    for number, variable in enumerate(variables):
        body = _integrated(reader, signs[max(0, len(signs) - 1 - number)], variable, body)
    return body.at(span_of(atoms[place:end])), end


def _signs(atoms: Atoms, place: int) -> tuple[Atoms, int]:
    """The integral signs that stand together, one for each variable, and the place after them."""
    signs: Atoms = []
    while place < len(atoms) and atoms[place].sign in (*_FOLDS, r"\dots"):
        signs += [atoms[place]] * _FOLDS.get(atoms[place].sign, 1)
        place += 1
    return signs, place


def _first_own_differential(atoms: Atoms, start: int) -> int:
    still_open = 0
    for place in range(start, len(atoms)):
        still_open += _FOLDS.get(atoms[place].sign, 0)
        if _is_differential(atoms, place):
            if not still_open:
                return place
            still_open -= 1
    raise Unreadable("an integral has no differential")


def _variables(reader: Reader, atoms: Atoms, place: int, signs: Atoms) -> tuple[list[Term], int]:
    variables: list[Term] = []
    while place < len(atoms):
        wanted = len(variables) < len(signs) or DOTS in variables or signs[0].sign == r"\iint"
        if atoms[place].sign == r"\dots":
            variables.append(DOTS)
            place += 1
        elif wanted and _is_differential(atoms, place):
            variables.append(reader.expression([atoms[place + 1]]))
            place += 2
        else:
            break
    return variables, place


def _is_differential(atoms: Atoms, place: int) -> bool:
    """An italic d may be a factor, unless it opens or closes the integrand."""
    d, variable, after = atoms[place], following(atoms, place), following(atoms, place + 1)
    if letter(d) != "d" or not d.bare or variable is None:
        return False
    if d.kind == "word":
        return is_symbol(variable) or variable.kind == "group" or variable.text == r"\frac"
    closes = after is None or after.kind == "sign" or letter(after) == "d"
    return is_symbol(variable) and (closes or atoms[place - 1].sign == r"\int")


def _integrated(reader: Reader, sign: Atom, variable: Term, body: Term) -> Term:
    domain = _domain(reader, sign)
    if variable.op in _MEASURES:
        measure, variable = variable, _variable_in(reader, variable, domain)
        body = body * call("derivative", measure.at(None), variable)
    if sign.sub and sign.sup:
        domain = call("interval", *map(_plain_limit, domain.args))
    return bind("integral", variable, domain, body)


def _variable_in(reader: Reader, measure: Term, domain: Term) -> Sym:
    """`d(g(u))` is `g'(u) du`, where u is a symbol that the limits lack."""
    found = [s for name, s in free_symbols(measure).items() if name not in free_symbols(domain)]
    found = [s for s in found if s.name in reader.vocabulary.integrated] or found
    found = [s for s in found if not s.name.startswith("\\")] or found
    if len(found) != 1:
        raise Unreadable("the variable of an integral is not clear")
    return found[0]


def _domain(reader: Reader, sign: Atom) -> Term:
    if not sign.sub:
        return SUPPORT
    if sign.sup:
        ends = (split(end, ["="])[-1] for end in (sign.sub, sign.sup))
        return call("interval", *map(reader.expression, ends))
    domain = sets.domain(reader, split(sign.sub, [r"\in"])[-1])
    return domain if domain.op == "interval" else SUPPORT


def _plain_limit(limit: Term) -> Term:
    return limit if limit.op == "neg" else _infinite(limit) or limit


def _infinite(term: Term) -> Term | None:
    """An infinity that is shifted, or scaled by what we take to be positive."""
    if term.op not in ("add", "mul", "div", "neg"):
        return term if term == INFINITY else None
    inner = list(filter(None, map(_infinite, term.args[:1] if term.op == "div" else term.args)))
    if len(inner) != 1:
        return None
    if term.op != "neg":
        return inner[0]
    return -INFINITY if inner[0] == INFINITY else INFINITY
