"""What stands under and over a sum or optimum: variables with their domains, and conditions."""

from __future__ import annotations

from derive.reading.notation import events, sets
from derive.reading.notation.binders import MOST_BOUND, plain_variable
from derive.reading.notation.counts import is_count, tidy
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.punctuation import COMMA
from derive.reading.notation.reach import uses
from derive.reading.notation.symbols import spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, relates, split, walk
from derive.syntax.brackets import without_layout
from derive.syntax.spellings import RELATIONS
from derive.terms import INFINITY, SUPPORT, Num, Sym, Term, call, free_symbols, name_of
from derive.terms.kinds import size_to_find

_SEPARATORS = ("\\\\", ":", ";", "|")
_RISING = ("<", r"\le")
_UNCLEAR = "the variable of a sum or optimum is not clear"


class Header:
    def __init__(self, reader: Grammar, sign: Atom, body: Atoms) -> None:
        self._reader, self._top, self._body = reader, _upper_limit(sign), body
        self._counts = sign.kind != "word"  # a sum runs over whole numbers
        self.bound: list[tuple[Term, Term]] = []
        self.conditions: list[Term] = []
        self._pending: list[Term] = []  # variables with no domain yet
        sub = sign.sub or []
        if self._counts and not self._top and (ends := _both_limits(sub)):
            sub, self._top = ends
        sub = without_layout([COMMA if atom.sign in _SEPARATORS else atom for atom in sub])
        if all(atom.kind == "number" for atom in sub):
            self._add_unnamed(sub)
        elif has(sub, r"\dots") and len(sides := split(sub, ["="])) == 2:
            listed = Atom("group", r"\{\}", 0, 0, [sides[1]])
            index = plain_variable(reader.expression(sides[0]))
            self.bound.append((index, sets.domain(reader, [listed])))
        else:
            for piece in filter(None, split(sub, [","])):
                self._add(piece)
        for variable in self._pending:
            stated = call("range", 1, reader.expression(self._top)) if self._top else None
            self.bound.append((variable, stated or self._usual_range(variable)))
        if not 0 < len(self.bound) <= MOST_BOUND or sign.primes:
            raise Unreadable(_UNCLEAR)

    def _add_unnamed(self, first: Atoms) -> None:
        """`\\sum x_i` and `\\sum_1^n x_i` bind the first index that follows."""
        scripts = (a for outer in walk(self._body) for a in walk(_index_places(outer)))
        letters = self._reader.vocabulary.indexing.letters
        name = next((atom.text for atom in scripts if atom.text in letters), None)
        if name is None or (first and not self._top):
            raise Unreadable(_UNCLEAR)
        if first and self._top:
            ends = map(self._reader.expression, (first, self._top))
            self.bound.append((Sym(name), call("range", *ends)))
        else:
            self._pending.append(Sym(name))

    def _add(self, piece: Atoms) -> None:
        if not relates(piece):
            whole = [piece] if not self._counts else [[atom] for atom in piece]
            self._pending += map(self._variable, whole)
            return
        sides = split(piece, RELATIONS)
        named = sides[len(sides) == 3]
        if has(piece, r"\in") and len(named) == 1 and named[0].text == "()":
            self._add_tuple(self._reader.items(named[0].parts[0]), sides[1])
            return
        variable = self._reader.expression(named)
        known = any(variable == other for other, _ in self.bound)
        domain = None if known or len(sides) > 3 else self._domain(variable, piece, sides)
        if domain:
            shared = [other for other in self._pending if other != variable]
            self.bound += [(other, domain) for other in (*shared, variable)]
            self._pending = []
            return
        self.conditions.append(events.event(self._reader, piece))
        if not self.bound and not self._pending:
            self._pending = self._bound_by(piece, sides)

    def _add_tuple(self, variables: list[Term], among: Atoms) -> None:
        """`(x, y) \\in D`, or `(x, y) \\in A \\times B`."""
        if len(factors := split(among, [r"\times"])) == len(variables):
            for variable, factor in zip(map(plain_variable, variables), factors, strict=True):
                self.bound.append((variable, self._members(variable, factor)))
            return
        self.bound += [(plain_variable(variable), SUPPORT) for variable in variables]
        self.conditions.append(sets.membership(self._reader, call("tuple", *variables), among))

    def _variable(self, atoms: Atoms) -> Term:
        """With no upper limit, `x_i` runs over the values of that one member."""
        term = self._reader.expression(atoms)
        whole = term.op == "index" or not self._counts
        return term if whole and not self._top else plain_variable(term)

    def _domain(self, variable: Term, piece: Atoms, sides: list[Atoms]) -> Term | None:
        """What `i = 1`, `i \\in S` or `0 < i < n` lets it run over. None for a mere condition."""
        signs = [atom.sign for atom in piece if atom.sign in RELATIONS]
        if signs == [r"\in"] and (isinstance(variable, Sym) or variable.op == "index"):
            return self._members(variable, sides[1])
        if not isinstance(variable, Sym):
            return None
        if signs == ["="]:
            return self._from(variable, self._reader.expression(sides[1]))
        if self._pending or self._top:
            return None
        whole = self._counts or variable.name in self._reader.vocabulary.indexing.letters
        if len(signs) == 2 and set(signs) <= set(_RISING):
            low, high = (self._reader.expression(side) for side in sides[::2])
            return _between(low, high, signs) if whole else call("interval", low, high)
        if signs in ([">"], [r"\ge"]) and spell(sides[1]).isdecimal():
            low = self._reader.expression(sides[1])
            if not whole:
                return call("interval", low, INFINITY)
            if self._usual_range(variable) == SUPPORT:
                return _between(low, INFINITY, ["<" if signs == [">"] else r"\le", r"\le"])
        return None

    def _from(self, variable: Sym, first: Term) -> Term | None:
        if self._top:
            return call("range", first, self._reader.expression(self._top))
        usual = self._usual_range(variable)
        if self._pending or self.bound:
            return None
        if usual == SUPPORT and isinstance(first, Num):
            raise Unreadable("a sum has no upper limit")
        self._reader.doubt("a sum with no upper limit goes on for ever")
        return None if usual == SUPPORT else call("range", first, usual.args[1])

    def _members(self, variable: Term, right: Atoms) -> Term:
        for member in (*self._pending, variable):
            domain, conditions = sets.ranged(self._reader, member, right)
            self.conditions += conditions
        return self._usual_range(variable) if domain == SUPPORT else domain

    def _bound_by(self, condition: Atoms, sides: list[Atoms]) -> list[Term]:
        """`j \\ne i` binds j, or both; `1 \\le i < j \\le n` binds what stands inside; and the
        constraint of an optimum binds the one symbol that it shares with the objective."""
        reader = self._reader
        variables = sides[1:-1] if len(sides) > 2 else sides[:1]
        if not self._counts and len(sides) == 2:
            shared = free_symbols(reader.expression(sides[0])).items()
            found: list[Term] = [symbol for name, symbol in shared if uses(self._body, {name})]
            return found if len(found) == 1 else []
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
        return call(
            "range", 1, self._reader.expression([end]).at(None) if end else size_to_find(name)
        )


def _upper_limit(sign: Atom) -> Atoms | None:
    """It may name the index again, as in `\\sum_{i=1}^{i=n}`."""
    match split(sign.sup or [], ["="]):
        case [index, last] if spell(index) == spell(split(sign.sub or [], ["="])[0]):
            return last
    return sign.sup


def _both_limits(sub: Atoms) -> tuple[Atoms, Atoms] | None:
    """`i = 1` and `n`, of `i = 1:n`, `i = 1..n` or `i = \\overline{1, n}`."""
    if len(sub) < 3 or sub[1].sign != "=" or relates(span := sub[2:]):
        return None
    barred = len(span) == 1 and span[0].text == r"\bar" and span[0].bare
    ends = list(filter(None, split(span[0].parts[0], [","]) if barred else split(span, [":", "."])))
    return (sub[:2] + ends[0], ends[1]) if len(ends) == 2 else None


def _index_places(atom: Atom) -> Atoms:
    return (atom.sub or []) + [inner for inner in atom.sup or [] if inner.text in ("()", "[]")]


def _between(low: Term, high: Term, signs: list[str]) -> Term | None:
    """The whole numbers between two ends, if those are whole too."""
    if not all(is_count(end) or end == INFINITY for end in (low, high)):
        return None
    low = tidy(low + 1) if signs[0] == "<" else low
    return call("range", low, tidy(high - 1) if signs[1] == "<" and high != INFINITY else high)
