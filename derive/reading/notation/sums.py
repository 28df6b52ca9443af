"""Sums and products with a big sign: what they bind, over which range, and how far they reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation import events, sets
from derive.reading.notation.binders import bind, plain_variable
from derive.reading.notation.punctuation import (
    COMMA,
)
from derive.reading.notation.reach import letters_of, summand_end, uses
from derive.reading.notation.symbols import (
    is_symbol,
    spell,
)
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, relates, span_of, split, walk
from derive.syntax.brackets import without_layout
from derive.syntax.spellings import RELATIONS, TIMES
from derive.terms import (
    SUPPORT,
    TRUE,
    Sym,
    Term,
    call,
    name_of,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Read, Reader


_SIGNS = {r"\sum": "sum", r"\prod": "product"}
_GREEK = {r"\Sigma": "sum", r"\Pi": "product"}  # with `i = 1` under them
_SEPARATORS = ("\\\\", ":", ";", "|")


def read(reader: Reader, atoms: Atoms, place: int) -> Read | None:
    sign, start = atoms[place], place + 1
    op = _SIGNS.get(sign.sign) or (sign.sub and has(sign.sub, "=") and _GREEK.get(sign.text))
    if not op:
        return None
    end = summand_end(atoms, start)
    header = _Header(reader, sign, atoms[start:end])
    names = letters_of(variable for variable, _ in header.bound)
    if op == "sum":
        end = _sum_end(reader, atoms, end, names)
    else:
        end = _product_end(reader, atoms, start, end, names)
    body = reader.expression(atoms[start:end])
    if header.conditions:
        holds = call("and", *header.conditions)
        body = (
            call("indicator", holds) * body if op == "sum" else call("cases", body, holds, 1, TRUE)
        )
    for variable, domain in reversed(header.bound):
        body = bind(op, variable, domain, body)
    return body.at(span_of(atoms[place:end])), end


def _sum_end(reader: Reader, atoms: Atoms, first_end: int, names: set[str]) -> int:
    """A sum ends with the last term that carries its index."""
    reach = end = first_end
    while end < len(atoms):
        start, end = end, summand_end(atoms, end)
        reach = end if uses(atoms[start:end], names) else reach
    if reach == first_end or reader.choose("a sum covers one term only"):
        return first_end
    return end if reach != end and reader.choose("a sum covers all that follows") else reach


def _product_end(reader: Reader, atoms: Atoms, start: int, end: int, names: set[str]) -> int:
    """A product ends with the last factor that carries its index."""
    for cut in range(start + 1, end):
        if _opens_a_factor(atoms[cut], atoms[cut - 1]) and not uses(atoms[cut:end], names):
            return end if reader.choose("a product covers the factors after it") else cut
    return end


def _opens_a_factor(atom: Atom, before: Atom) -> bool:
    opens = atom.sign in (*TIMES, r"\prod") or atom.kind == "command" or is_symbol(atom)
    return opens and before.kind not in ("sign", "word")


class _Header:
    """What stands under and over the sign: variables with their domains, and conditions."""

    def __init__(self, reader: Reader, sign: Atom, body: Atoms) -> None:
        self._reader, self._top, self._body = reader, sign.sup, body
        self.bound: list[tuple[Term, Term]] = []
        self.conditions: list[Term] = []
        self._waiting: list[Term] = []  # variables with no domain yet
        if not sign.sub:
            index = Sym(self._first_index())
            self.bound.append((index, self._usual_range(index)))
            return
        sub = [COMMA if atom.sign in _SEPARATORS else atom for atom in sign.sub]
        for piece in filter(None, split(without_layout(sub), [","])):
            self._add(piece)
        for variable in self._waiting:
            stated = call("range", 1, reader.expression(self._top)) if self._top else None
            self.bound.append((variable, stated or self._usual_range(variable)))
        if not self.bound:
            raise Unreadable("the variable of a sum is not clear")

    def _first_index(self) -> str:
        subscripts = (atom.text for outer in walk(self._body) for atom in outer.sub or [])
        letters = self._reader.vocabulary.indexing.letters
        return next((name for name in subscripts if name in letters), "i")

    def _add(self, piece: Atoms) -> None:
        if not relates(piece):
            self._waiting += [self._variable(atom) for atom in piece]
            return
        sides = split(piece, RELATIONS)
        first = self._reader.expression(sides[0])
        new = len(sides) == 2 and all(first != variable for variable, _ in self.bound)
        if new and isinstance(first, Sym) and (domain := self._domain(first, piece, sides[1])):
            self.bound += [(variable, domain) for variable in (*self._waiting, first)]
            self._waiting = []
            return
        self.conditions.append(events.event(self._reader, piece))
        if not self.bound and not self._waiting:
            self._waiting = self._bound_by(piece, sides)

    def _variable(self, atom: Atom) -> Term:
        """With no upper limit, `x_i` runs over the values of that one member."""
        term = self._reader.expression([atom])
        return term if term.op == "index" and not self._top else plain_variable(term)

    def _domain(self, variable: Sym, piece: Atoms, right: Atoms) -> Term | None:
        """What `i = 1` or `i \\in S` lets the variable run over. None for a mere condition."""
        if has(piece, r"\in"):
            return self._members(variable, right)
        if not has(piece, "="):
            return None
        if self._top:
            return call("range", *map(self._reader.expression, (right, self._top)))
        usual = self._usual_range(variable)
        if usual == SUPPORT or self._waiting or self.bound:
            return None
        return call("range", self._reader.expression(right), usual.args[1])

    def _members(self, variable: Sym, right: Atoms) -> Term:
        """A named set of indices is known by its indicator, an unknown family."""
        domain = sets.domain(self._reader, right)
        if domain != SUPPORT or variable.name not in self._reader.vocabulary.indexing.letters:
            return domain
        named = self._reader.expression(right)
        indicator = Sym(rf"\mathbb{{1}}_{{{name_of(named)}}}")
        self.conditions.append(call("<", 0, call("index", indicator, variable, *named.args[1:])))
        return self._usual_range(variable)

    def _bound_by(self, condition: Atoms, sides: list[Atoms]) -> list[Term]:
        """`j \\ne i` binds j, or both; `1 \\le i < j \\le n` binds what stands inside."""
        reader = self._reader
        variables = sides[1:-1] if len(sides) > 2 else sides[:1]
        if len(sides) == 2 and spell(sides[1]) in reader.vocabulary.indexing.letters:
            other = reader.choose("a condition under a sum binds the other number of indices")
            variables = sides if has(condition, "<", ">") != other else variables
        return [plain_variable(reader.expression(side)) for side in variables]

    def _usual_range(self, variable: Term) -> Term:
        """Limits that the author left out: those given elsewhere, or of the array indexed."""
        name, indexing = name_of(variable), self._reader.vocabulary.indexing
        scripts = [
            atom for outer in walk(self._body) for atom in (outer.sub or []) + (outer.sup or [])
        ]
        if name not in indexing.letters or all(atom.text != name for atom in walk(scripts)):
            return SUPPORT
        end = indexing.end_of(name, self._body[0].start)
        return call("range", 1, self._reader.expression([end]).at(None) if end else Sym(f"?{name}"))
