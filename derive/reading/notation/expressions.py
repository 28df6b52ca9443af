"""Read a list of atoms as a term whose symbols have no shapes yet.

A few operators wait for shapes to say what they mean: see `inference.py`. Where notation has
two readings the reader asks `choose`, and a caller gets the other one by flipping that choice.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from derive.reading.notation import calculus, functions, probability
from derive.reading.notation.dots import DOTS, fill_dots
from derive.reading.notation.symbols import (
    is_symbol,
    letter,
    script,
    spell,
    stem,
    unwrap,
    upper_index,
)
from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import TRANSPOSES, Vocabulary, has_separators
from derive.syntax import Atom, Atoms, split
from derive.syntax.spellings import ACCENTS
from derive.terms import (
    INFINITY,
    ONE,
    PI,
    TRUE,
    Call,
    Num,
    Span,
    Sym,
    Term,
    call,
    free_symbols,
    subterms,
)

Read = tuple[Term, int]  # a term, and the place after it

PLUS_MINUS = Sym(r"\pm")
ADDITIVE = ("+", "-", r"\pm", r"\mp")
MULTIPLYING = {r"\cdot": "mul", r"\times": "mul", r"\odot": "hadamard", r"\otimes": "kron"}
_MARKS = ("*", "+", "-", r"\perp", "++")  # a superscript that is part of a name
_ENCLOSURES = {"||": "bars", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}


def span_of(atoms: Atoms) -> Span:
    return atoms[0].start, atoms[-1].end


class Reader:
    def __init__(
        self, text: str, vocabulary: Vocabulary, operands: set[str], bold: set[tuple[str, int]]
    ) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.operands = operands  # the letters that this formula uses as values
        self.bold = bold  # collects the bold symbols, each with its number of indices
        self.flipped: frozenset[str] = frozenset()
        self.choices: set[str] = set()

    def anew(self, flipped: frozenset[str], text: str | None = None) -> Reader:
        reader = Reader(text or self.text, self.vocabulary, self.operands, self.bold)
        reader.flipped = flipped
        return reader

    def whole(self, atoms: Atoms, is_law: bool) -> Term:
        """One side of a relation."""
        special = atoms and (
            probability.distribution(self, atoms, by_itself=not is_law)
            or probability.membership(self, atoms)
        )
        term = special or self.expression(atoms)
        if any(part == DOTS for part in subterms(term)):
            raise Unreadable("the dots have too few neighbours")
        return term

    def choose(self, other_reading: str) -> bool:
        """Whether to take the less usual reading here."""
        self.choices.add(other_reading)
        return other_reading in self.flipped

    def expression(self, atoms: Atoms) -> Term:
        if not atoms:
            raise Unreadable("an expression is missing")
        terms: list[Term] = []
        place = 0
        while place < len(atoms):
            term, place = self._signed(atoms, place)
            terms.append(term)
        terms = self.fill("sum", terms)
        return terms[0] if len(terms) == 1 else Call("add", tuple(terms), span_of(atoms))

    def fill(self, binder: str, terms: list[Term]) -> list[Term]:
        return fill_dots(binder, terms, Sym(self.vocabulary.spare_index))

    def items(self, atoms: Atoms) -> list[Term]:
        """A list with commas. `x_1, ..., x_n` becomes one array."""
        pieces = [piece for piece in split(_commas_around_dots(atoms), [",", ";", "|"]) if piece]
        return self.fill("array", [self.expression(piece) for piece in pieces])

    def _signed(self, atoms: Atoms, place: int) -> Read:
        if place == len(atoms):
            raise Unreadable("an expression ends with an operator")
        sign = atoms[place]
        if sign.sign not in ADDITIVE:
            return self.product(atoms, place)
        term, place = self._signed(atoms, place + 1)
        span = (sign.start, atoms[place - 1].end)
        if sign.sign in (r"\pm", r"\mp"):
            term = call("mul", PLUS_MINUS, term, span=span)
        negated = sign.sign in ("-", r"\mp") and term != DOTS
        return (call("neg", term, span=span) if negated else term), place

    def product(self, atoms: Atoms, place: int) -> Read:
        start = atoms[place].start
        factors: list[Term] = []
        joiner = "mul"
        while place < len(atoms) and atoms[place].sign not in ADDITIVE:
            sign = atoms[place].sign
            if (
                sign == r"\dots"
                and factors
                and atoms[place - 1].kind != "sign"
                and atoms[place + 1 :][:1]
                and atoms[place + 1].sign in ADDITIVE
            ):
                break  # `a - b ... - z` lacks a sign
            if sign == "/" and factors:
                top = self._joined(joiner, factors, (start, atoms[place - 1].end))
                bottom, place = self._divisor(atoms, place + 1)
                factors = [call("div", top, bottom, span=(start, atoms[place - 1].end))]
            elif sign in MULTIPLYING and factors:
                if place + 1 < len(atoms) and atoms[place + 1].sign in ADDITIVE:
                    term, place = self._signed(atoms, place + 1)
                    factors.append(term)
                elif MULTIPLYING[sign] != "mul":
                    right, place = self._signed(atoms, place + 1)
                    left = self._joined(joiner, factors, (start, start))
                    factors = [
                        call(MULTIPLYING[sign], left, right, span=(start, atoms[place - 1].end))
                    ]
                else:
                    joiner, place = ("dot" if sign == r"\cdot" else "mul"), place + 1
            elif sign == "|" and atoms[place].sub and factors:
                whole = self._joined(joiner, factors, (start, atoms[place - 1].end))
                factors, place = [calculus.evaluated(self, whole, atoms[place])], place + 1
            else:
                term, place = self.factor(atoms, place)
                factors.append(term)
        if atoms[place - 1].sign in MULTIPLYING:
            raise Unreadable("an expression ends with an operator")
        return self._joined(joiner, factors, (start, atoms[place - 1].end)), place

    def _joined(self, op: str, factors: list[Term], span: Span) -> Term:
        factors = self.fill("product", factors)
        if len(factors) == 1:
            return factors[0]
        if (
            [f.op for f in factors] == ["", "div"]
            and not any(map(free_symbols, factors))
            and all(isinstance(t, Num) for t in (factors[0], *factors[1].args))
            and op == "mul"
        ):
            op = "add" if self.choose("a whole number before a fraction is a mixed number") else op
        return Call(op if len(factors) == 2 else "mul", tuple(factors), span)

    def _divisor(self, atoms: Atoms, place: int) -> Read:
        return self.tight_product(atoms, place, "a slash divides by one factor only")

    def tight_product(self, atoms: Atoms, place: int, narrow: str) -> Read:
        """The factors from here that touch each other: what `\\log` or `/` may reach over."""
        if place == len(atoms):
            raise Unreadable("an argument is missing")
        if atoms[place].sign in ADDITIVE:
            return self._signed(atoms, place)
        start = atoms[place].start
        first, place = self.factor(atoms, place)
        factors = [first]
        while place < len(atoms) and self._touches(atoms[place]) and not self.choose(narrow):
            term, place = self.factor(atoms, place)
            factors.append(term)
        return self._joined("mul", factors, (start, atoms[place - 1].end)), place

    def _touches(self, atom: Atom) -> bool:
        return atom.kind != "sign" and not functions.opens_an_operator(atom)

    def factor(self, atoms: Atoms, place: int) -> Read:
        start = atoms[place].start
        term, place = self._primary(atoms, place)
        while place < len(atoms) and atoms[place].sign in ("!", r"\%"):
            mark = atoms[place]
            span = (start, mark.core_end)
            if mark.sign == "!" and place + 1 < len(atoms) and atoms[place + 1].sign == "!":
                raise Unreadable("double factorials are not read")
            inner = call("factorial", term) if mark.sign == "!" else term / 100
            term, place = self.scripted(inner.at(span), mark, start), place + 1
        return term, place

    def _primary(self, atoms: Atoms, place: int) -> Read:
        atom = atoms[place]
        for read in _NOTATIONS:
            if found := read(self, atoms, place):
                return found
        if is_symbol(atom):
            return self._symbol_or_call(atoms, place)
        return self.scripted(self._core(atom), atom), place + 1

    def _core(self, atom: Atom) -> Term:
        span = (atom.start, atom.core_end)
        match atom.kind, atom.text:
            case "number", digits:
                return Num(Fraction(digits), span)
            case "sign", r"\dots":
                return DOTS
            case "sign", r"\infty":
                return INFINITY.at(span)
            case "command", r"\frac":
                return Call("div", tuple(map(self.expression, atom.parts)), span)
            case "command", r"\binom":
                top, bottom = self.expression(atom.parts[0]), self.items(atom.parts[1])
                return functions.binomial(top, bottom).at(span)
            case "command", r"\sqrt":
                root, *degree = map(self.expression, atom.parts)
                return (root ** (ONE / degree[0]) if degree else call("sqrt", root)).at(span)
            case "command", accent if accent in ACCENTS:
                return Sym(f"{accent}{{{spell(atom.parts[0])}}}", span=span)
            case "group", _:
                return self._group(atom).at(span)
            case "table", "cases":
                return self._cases(atom).at(span)
            case "table", _:
                return self._matrix(atom).at(span)
        raise Unreadable.at(atom)

    def _group(self, atom: Atom) -> Term:
        inner = atom.parts[0]
        if atom.text in _ENCLOSURES:
            return call(_ENCLOSURES[atom.text], self.expression(inner))
        if atom.text == r"\|\|":
            return functions.norm(self, atom)
        if (
            atom.text == r"\{\}"
            and atom.sub
            and atom.sup
            and len(limits := split(atom.sub, ["="])) == 2
        ):
            index, first, last = map(self.expression, (*limits, atom.sup))
            return call("array", index, call("range", first, last), self.items(inner)[0])
        if atom.text == r"\langle\rangle" and len(pair := self.items(inner)) == 2:
            return call("T", pair[0]) * pair[1]
        if not has_separators(atom) and not any(a.sign == r"\dots" for a in inner[1:2]):
            return self.expression(inner)
        entries = self.items(inner)
        if len(entries) == 1:
            return call("list", entries[0])
        if atom.text == r"\{\}":
            raise Unreadable("sets are not read as values")
        return call("list", call("matrix", *(call("tuple", entry) for entry in entries)))

    def _cases(self, table: Atom) -> Term:
        pairs: list[Term] = []
        for row in table.parts:
            cut = next(
                (n for n, a in enumerate(row) if n and (a.sign in ("&", ",") or a.kind == "text")),
                len(row),
            )
            value = [atom for atom in row[:cut] if atom.sign not in ("&", r"\quad", ".")]
            test = [a for a in row[cut:] if a.sign not in ("&", r"\quad", ".", ";")]
            stated = any(atom.kind == "sign" and atom.sign != "," for atom in test)
            pairs += [self.expression(value), probability.event(self, test) if stated else TRUE]
        return Call("cases", tuple(pairs))

    def _matrix(self, table: Atom) -> Term:
        grid = [
            [
                self.expression([a for a in cell if a.sign not in (",", r"\quad")])
                for cell in split(row, ["&"])
            ]
            for row in table.parts
        ]
        if not grid:
            raise Unreadable("a matrix is empty")
        if any(cell == DOTS for row in grid for cell in row):
            return functions.dotted_matrix(self, grid)
        return call("matrix", *(Call("tuple", tuple(row)) for row in grid))

    def scripted(self, term: Term, atom: Atom, start: int | None = None) -> Term:
        """Apply the scripts of a bracket or other compound atom."""
        span = (atom.start if start is None else start, atom.end)
        if term.op == "array" and atom.text == r"\{\}":
            return term
        if atom.sub and atom.text != r"\|\|":
            if (
                atom.kind == "group"
                and any(a.sign == "=" for a in atom.sub)
                or (atom.sup and atom.text == "[]")
            ):
                return calculus.evaluated(self, term, atom).at(span)
            indices = functions.entry_indices(atom)
            term = call("index", term, *map(self.expression, indices), span=span)
        if atom.primes:
            before_a_factor = re.match(
                r"\s*(?:[A-Za-z(]|\\(?!right|end|[,;\\]|q?quad|[lg]e))",
                self.text[atom.end : atom.end + 20],
            )
            if not self.vocabulary.prime_transposes and not before_a_factor:
                raise Unreadable("a prime on a bracket is not read")
            term = call("T", term, span=span)
        return self.raised(term, atom.sup, span) if atom.sup else term

    def raised(self, base: Term, sup: Atoms, span: Span) -> Term:
        last = sup[-1]
        if last.text in TRANSPOSES and last.bare and (last.text != "t" or last.kind == "word"):
            if len(sup) == 1:
                plain = last.kind == "letter" and "T" in self.vocabulary.values
                return call("T", base, *([Sym("T")] if plain else []), span=span)
            if spell(sup[:-1]) in ("-", "-1") and (
                last.kind != "letter" or "T" not in self.operands
            ):
                return call("T", base**-ONE, span=span)
        return call("pow", base, self.expression(sup), span=span)

    def _symbol_or_call(self, atoms: Atoms, place: int) -> Read:
        atom = unwrap(atoms[place])
        after = atoms[place + 1] if place + 1 < len(atoms) else None
        if after and self.is_call(atom, after):
            return self.scripted(
                functions.application(self, atom, after), after, atom.start
            ), place + 2
        if atom.sub is None and not atom.primes and not atom.bold:
            named = letter(atom) == "e" and "e" in self.vocabulary.defined
            if (
                letter(atom) == "e"
                and not upper_index(atom)
                and (not named or self.choose("$e$ is Euler's number"))
            ):
                if (
                    atom.kind == "word"
                    or (atom.sup and atom.sup[-1].text not in TRANSPOSES)
                    or self._is_euler()
                ):
                    power = self.expression(atom.sup) if atom.sup else ONE
                    return call("exp", power, span=(atom.start, atom.end)), place + 1
            if atom.text == r"\pi" and self._is_pi(atoms, place):
                return self.scripted(PI.at((atom.start, atom.core_end)), atom), place + 1
        return self.symbol(atom), place + 1

    def _is_euler(self) -> bool:
        return "e" not in self.vocabulary.patterns and not self.choose("$e$ is a variable")

    def _is_pi(self, atoms: Atoms, place: int) -> bool:
        doubled = place and atoms[place - 1].text == "2"
        named = r"\pi" in self.vocabulary.patterns or r"\pi" in self.vocabulary.variables
        return bool(doubled) or not named

    def is_call(self, head: Atom, group: Atom) -> bool:
        if group.text not in ("()", "[]") or not group.parts[0]:
            return False
        name, inner = stem(head), group.parts[0]
        if has_separators(group):
            return not any(a.sign == r"\dots" for a in inner) or group.sup is None
        if (
            head.sup
            and spell(head.sup) != "-1"
            and not _is_mark(head.sup)
            and not upper_index(head)
        ):
            squared = (
                spell(head.sup) == "2" and len(inner) == 1 and name in self.vocabulary.functions
            )
            return squared and name not in self.operands
        if group.sup and group.sup[-1].text in TRANSPOSES and name not in self.vocabulary.functions:
            return False
        if head.primes and self.vocabulary.prime_transposes and name not in ("f", "g", "h"):
            return False
        known, value = (
            name in self.vocabulary.functions,
            name in self.operands and not head.sub and head.kind != "word",
        )
        if len(inner) == 1 and inner[0].kind != "group" and not head.sup:
            return known or not value
        if any(is_symbol(atom) and stem(unwrap(atom)) == name for atom in inner) and value:
            return False
        if known and (value or name in self.vocabulary.values or group.text == "[]"):
            return (value or group.text == "[]") == self.choose(
                "brackets after a letter are read the other way"
            )
        unused = name not in self.vocabulary.values and not head.sub
        return known or (unused and group.text == "()" and (head.kind == "word" or name in "fgh"))

    def symbol(self, atom: Atom, as_function: bool = False) -> Term:
        """A letter with its labels, indices and power."""
        base = stem(atom)
        label, parts = self.vocabulary.subscript(base, atom.sub) if atom.sub else ("", [])
        sup, mark = atom.sup, ""
        upper = upper_index(atom)
        if sup and upper and base in self.vocabulary.upper_families:
            parts, sup = [upper, *parts], sup[1:] or sup[0].sup
        elif sup and _is_mark(sup):
            mark, sup = spell(sup), None
        transposed = atom.primes == 1 and self.vocabulary.prime_transposes and not as_function
        primes = "" if transposed or as_function else "'" * atom.primes
        if (
            atom.bold
            and (base, bool(atom.sub or upper)) in self.vocabulary.two_weights
            and not self.choose("bold is dropped by accident")
        ):
            base = rf"\boldsymbol{{{base}}}"
        name = base + primes + script("_", label) + script("^", mark)
        span = (atom.start, atom.end)
        unraised = (atom.start, self._before_power(atom) if sup else atom.end)
        term: Term = Sym(
            name, span=(atom.start, atom.core_end) if parts and name == base else unraised
        )
        if parts:
            term = call("index", term, *map(self.expression, parts), span=unraised)
        if atom.bold:
            self.bold.add((name, len(parts)))
        if transposed:
            term = call("T", term, span=span)
        return self.raised(term, sup, span) if sup and not as_function else term

    def _before_power(self, atom: Atom) -> int:
        """Where a symbol ends and its power starts. If they are interleaved, the atom's end."""
        caret = self.text.rfind("^", atom.core_end, atom.sup[0].start) if atom.sup else -1
        return atom.end if caret < 0 or (atom.sub and atom.sub[0].start > caret) else caret


def _is_mark(sup: Atoms) -> bool:
    if spell(sup) in _MARKS or (
        len(sup) == 1 and sup[0].text == "()" and spell(sup)[1:-1].isdigit()
    ):
        return True
    return all(
        atom.kind in ("word", "text") and atom.text not in TRANSPOSES for atom in sup
    ) or spell(sup) in ("new", "old")


def _commas_around_dots(atoms: Atoms) -> Atoms:
    """Authors often type `x_1, \\dots x_n` with one comma, or none."""
    spaced: Atoms = []
    for place, atom in enumerate(atoms):
        beside = {atoms[n].sign for n in (place - 1, place + 1) if 0 <= n < len(atoms)}
        comma = [Atom("sign", ",", atom.start, atom.start)]
        listed = atom.sign == r"\dots" and beside <= {"", ","}
        spaced += [*comma, atom, *comma] if listed else [atom]
    return spaced


_NOTATIONS: tuple[Callable[[Reader, Atoms, int], Read | None], ...] = (
    calculus.read,
    probability.read,
    functions.read,
)
