"""The grammar of an expression: sums of products of factors, each factor with its scripts."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from derive.reading.notation import (
    derivatives,
    einstein,
    events,
    functions,
    groups,
    integrals,
    laws,
    letters,
    limits,
    matrices,
    moments,
    names,
    probabilities,
    special,
    sums,
)
from derive.reading.notation.counts import double_factorial
from derive.reading.notation.dots import DOTS, fill_dots
from derive.reading.notation.opaque import cause_of, is_exposed, opaque, under_binders
from derive.reading.notation.punctuation import commas_around_dots, is_bracket, is_dots
from derive.reading.notation.reach import reaches_on, sure_end
from derive.reading.notation.symbols import TRANSPOSES, is_symbol, spell, unwrap
from derive.reading.notation.unreadable import Garbled, Unreadable
from derive.reading.notation.vocabulary import Vocabulary
from derive.syntax import Atom, Atoms, following, has, span_of, split, written
from derive.syntax.spellings import ACCENTS, ADDITIVE
from derive.terms import INFINITY, ONE, Call, Num, Span, Sym, Term, call, subterms

Read = tuple[Term, int]  # a term, and the place after it

PLUS_MINUS = Sym(r"\pm")

_MAX_DEPTH = 60  # of products and factors inside each other
_MULTIPLYING = {r"\cdot": "dot", r"\times": "mul", r"\odot": "hadamard", r"\otimes": "kron"}
_OPENS_A_FACTOR = re.compile(r"\s*(?:[A-Za-z(]|\\(?!right|end|[,;\\]|q?quad|[lg]e))")

# The first that knows a factor reads it.
_NOTATIONS: tuple[Callable[[Reader, Atoms, int], Read | None], ...] = (
    sums.read,
    integrals.read,
    derivatives.read,
    limits.read,
    moments.read,
    probabilities.read,
    special.read,
    functions.read,
    letters.read,
)


class Reader:
    """Reads the atoms of one formula. Where notation has two readings it asks `choose`, and a
    caller gets the other one by reading `anew` with that choice flipped."""

    def __init__(
        self, text: str, vocabulary: Vocabulary, operands: set[str], bold: set[tuple[str, int]]
    ) -> None:
        self.text, self.vocabulary = text, vocabulary
        self.operands = operands  # the letters that this formula uses as values
        self.bold = bold  # collects the bold symbols, each with its number of indices
        self.flipped: frozenset[str] = frozenset()
        self.choices: set[str] = set()
        self._depth = 0
        self._lenient = False  # whether what cannot be read becomes opaque

    def anew(self, flipped: frozenset[str], text: str | None = None) -> Reader:
        reader = Reader(text or self.text, self.vocabulary, self.operands, self.bold)
        reader.flipped = flipped
        return reader

    def choose(self, other_reading: str) -> bool:
        """Whether to take the less usual reading here."""
        self.choices.add(other_reading)
        return other_reading in self.flipped

    def whole(self, atoms: Atoms, is_law: bool) -> Term:
        """One side of a relation. It may also be a law or a set."""
        if _is_cut_off_decimal(atoms[-2:]):
            atoms = atoms[:-1]
        term = laws.distribution(self, atoms, by_itself=not is_law)
        term = term or events.as_indicator(self, atoms)
        self._lenient = not is_law
        try:
            term = term or self.expression(atoms)
        finally:
            self._lenient = False
        if DOTS in subterms(term):
            raise Garbled("the dots have too few neighbours")
        return under_binders(einstein.implied(self, term))

    def opaque(self, atoms: Atoms, cause: Unreadable) -> Term:
        """The atom that stands for a piece which is not read. Raises where none can."""
        if isinstance(cause, Garbled) or not self._lenient or _is_elided(atoms):
            raise cause
        return opaque(written(atoms), self._symbols_in(atoms), str(cause)).at(span_of(atoms))

    def _symbols_in(self, atoms: Atoms) -> Iterator[Term]:
        for atom in atoms:
            if is_symbol(atom) and atom.kind != "word":
                with suppress(Unreadable):
                    symbol, _ = names.unraised(self, unwrap(atom), atom.primes)
                    if not cause_of(symbol):
                        yield symbol
            inner = [] if is_symbol(atom) else [*atom.parts, atom.sub]
            for part in filter(None, (*inner, atom.sup)):
                yield from self._symbols_in(part)

    def _covered(self, term: Term, atoms: Atoms) -> Term:
        """The term that these atoms gave, or one opaque atom for all if it exposes a smaller."""
        return self.opaque(atoms, Unreadable(cause_of(term))) if is_exposed(term) else term

    def items(self, atoms: Atoms) -> list[Term]:
        """A list with commas. `x_1, ..., x_n` becomes one array."""
        pieces = filter(None, split(commas_around_dots(atoms), [",", ";", "|"]))
        return self.fill("array", [self.expression(piece) for piece in pieces])

    def fill(self, binder: str, terms: list[Term]) -> list[Term]:
        """Put a sum, product or array in the place of any dots and their neighbours."""
        if DOTS not in terms:
            return terms
        return fill_dots(binder, terms, Sym(self.vocabulary.spare_index))

    def expression(self, atoms: Atoms) -> Term:
        if not atoms:
            raise Garbled("an expression is missing")
        terms: list[Term] = []
        place = 0
        try:
            while place < len(atoms):
                term, place = self._signed(atoms, place)
                terms.append(term)
            if DOTS in terms and (cause := cause_of(call("tuple", *terms))):
                raise Unreadable(cause)
            terms = self.fill("sum", terms)
        except Unreadable as cause:
            return self.opaque(atoms, cause)
        return terms[0] if len(terms) == 1 else Call("add", tuple(terms), span_of(atoms))

    def _summand(self, atoms: Atoms, place: int) -> Read:
        """An unknown command may act on either side, so all its product is opaque."""
        try:
            term, end = self.product(atoms, place)
            return self._covered(term, atoms[place:end]), end
        except Unreadable as cause:
            if (sure := sure_end(atoms, place)) is None:
                raise
            if not _has_a_coefficient(atoms[place:sure]):
                return self.opaque(atoms[place:sure], cause), sure
            rest = self.opaque(atoms[place + 1 : sure], cause)
            return (self.factor(atoms, place)[0] * rest).at(span_of(atoms[place:sure])), sure

    def _deeper(self, read: Callable[[Atoms, int], Read], atoms: Atoms, place: int) -> Read:
        depth = self._depth
        try:
            self._descend()
            return read(atoms, place)
        finally:
            self._depth = depth

    def _descend(self) -> None:
        """Every later step recurses through a term, so none may be very deep."""
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Garbled("derive does not read operators nested this deep")

    def _signed(self, atoms: Atoms, place: int) -> Read:
        if place == len(atoms):
            raise Garbled("an expression ends with an operator")
        sign = atoms[place]
        if sign.sign not in ADDITIVE:
            return self._deeper(self._summand, atoms, place)
        term, place = self._deeper(self._signed, atoms, place + 1)
        span = (sign.start, atoms[place - 1].end)
        if sign.sign in (r"\pm", r"\mp"):
            term = call("mul", PLUS_MINUS, term, span=span)
        negated = sign.sign in ("-", r"\mp") and term != DOTS
        return (call("neg", term, span=span) if negated else term), place

    def product(self, atoms: Atoms, place: int, begun: Read | None = None) -> Read:
        """The factors up to the next plus or minus. `begun` is the first, if it has been read."""
        start, joiner = atoms[place].start, "mul"
        first, place = begun or self.factor(atoms, place)
        factors = [first]
        while not _ends_product(atoms, place):
            atom, after = atoms[place], following(atoms, place)
            op = _MULTIPLYING.get(atom.sign)
            if op and after and after.sign in ADDITIVE:
                term, place = self._signed(atoms, place + 1)
                factors.append(term)
            elif op in ("mul", "dot"):
                joiner, place = op, place + 1
            elif op or atom.sign == "/" or (atom.sign == "|" and atom.sub):
                left = self._joined(joiner, factors, (start, atoms[place - 1].end))
                term, place = self._infix(left, atoms, place)
                factors = [term.at((start, atoms[place - 1].end))]
            else:
                term, place = self.factor(atoms, place)
                factors.append(term)
        if atoms[place - 1].sign in _MULTIPLYING:
            raise Garbled("an expression ends with an operator")
        return self._joined(joiner, factors, (start, atoms[place - 1].end)), place

    def _infix(self, left: Term, atoms: Atoms, place: int) -> Read:
        """A sign that takes all the factors before it as one."""
        self._descend()
        sign = atoms[place]
        if sign.sign == "|":
            return limits.evaluated(self, left, sign), place + 1
        if sign.sign == "/":
            right, end = self.tight_product(atoms, place + 1, "a slash divides by one factor only")
            return left / right, end
        right, end = self._signed(atoms, place + 1)
        return call(_MULTIPLYING[sign.sign], left, right), end

    def _joined(self, op: str, factors: list[Term], span: Span) -> Term:
        factors = self.fill("product", factors)
        if len(factors) == 1:
            return factors[0]
        if op == "mul" and (product := groups.list_product(self, factors)):
            return product.at(span)
        mixed = op == "mul" and _could_be_a_mixed_number(factors)
        if mixed and self.choose("a whole number before a fraction is a mixed number"):
            op = "add"
        return Call(op if len(factors) == 2 else "mul", tuple(factors), span)

    def tight_product(self, atoms: Atoms, place: int, narrow: str) -> Read:
        """The factors from here that touch each other: what `\\log` or `/` may reach over.
        `narrow` names the reading that takes only the first."""
        if place == len(atoms):
            raise Garbled("an argument is missing")
        if atoms[place].sign in ADDITIVE:
            return self._signed(atoms, place)
        start = atoms[place].start
        first, place = self.factor(atoms, place)
        factors = [first]
        while place < len(atoms) and functions.touches(atoms[place]) and not self.choose(narrow):
            term, place = self.factor(atoms, place)
            factors.append(term)
        return self._joined("mul", factors, (start, atoms[place - 1].end)), place

    def factor(self, atoms: Atoms, place: int) -> Read:
        start = atoms[place].start
        term, place = self._deeper(self._sure_factor, atoms, place)
        while place < len(atoms) and atoms[place].sign in ("!", r"\%"):
            self._descend()
            if [atom.sign for atom in atoms[place : place + 2]] == ["!", "!"]:
                term, place = double_factorial(term), place + 1
            else:
                term = call("factorial", term) if atoms[place].sign == "!" else term / 100
            mark = atoms[place]
            term, place = self.scripted(term.at((start, mark.core_end)), mark, start), place + 1
        return term, place

    def _sure_factor(self, atoms: Atoms, place: int) -> Read:
        """Brackets show where a factor ends, even if it cannot be read."""
        try:
            term, end = self._primary(atoms, place)
            return self._covered(term, atoms[place:end]), end
        except Unreadable as cause:
            called = is_symbol(atoms[place]) and is_bracket(following(atoms, place))
            piece = atoms[place : place + 1 + called]
            if piece[-1].kind not in ("group", "table") or reaches_on(piece[0]):
                raise
            return self.opaque(piece, cause), place + len(piece)

    def _primary(self, atoms: Atoms, place: int) -> Read:
        for read in _NOTATIONS:
            if found := read(self, atoms, place):
                return found
        atom = atoms[place]
        core = self._core(atom).at((atom.start, atom.core_end))
        return self.scripted(core, atom), place + 1

    def _core(self, atom: Atom) -> Term:
        match atom.kind, atom.text:
            case "number", digits:
                return Num(Fraction(digits))
            case "sign", r"\dots":
                return DOTS
            case "sign", r"\infty":
                return INFINITY
            case "command", r"\frac":
                return Call("div", tuple(map(self.expression, atom.parts)))
            case "command", r"\binom":
                return groups.binomial(self.expression(atom.parts[0]), self.items(atom.parts[1]))
            case "command", r"\sqrt":
                root, *degree = map(self.expression, atom.parts)
                return root ** (ONE / degree[0]) if degree else call("sqrt", root)
            case "command", accent if accent in ACCENTS:
                return Sym(f"{accent}{{{spell(atom.parts[0])}}}")
            case "group", _:
                return groups.group(self, atom)
            case "table", "cases":
                return groups.cases(self, atom)
            case "table", _:
                return matrices.matrix(self, atom)
        raise Unreadable.at(atom)

    def scripted(self, term: Term, atom: Atom, start: int | None = None) -> Term:
        """Apply the scripts of a bracket or other compound atom."""
        if atom.bare or (term.op == "array" and atom.text == r"\{\}"):
            return term
        span = (atom.start if start is None else start, atom.end)
        if atom.sub and atom.text != r"\|\|":
            if limits.is_evaluated(atom):
                return limits.evaluated(self, term, atom).at(span)
            term = groups.entry(self, term, atom).at(span)
        if atom.primes:
            term = self._primed(term, atom).at(span)
        return self.raised(term, atom.sup, span) if atom.sup else term

    def _primed(self, term: Term, atom: Atom) -> Term:
        multiplied = _OPENS_A_FACTOR.match(self.text, atom.end, atom.end + 20)
        if multiplied or self.vocabulary.prime_transposes:
            return call("T", term)
        return derivatives.primed(term, atom.primes)

    def called(self, value: Term, head: Atom, group: Atom) -> Term:
        """The value of `head(...)`, with the scripts that stand on its brackets."""
        return self.scripted(value.at((head.start, group.core_end)), group, head.start)

    def raised(self, base: Term, sup: Atoms, span: Span) -> Term:
        """A power, a transpose or an inverse transpose."""
        *before, last = sup
        if last.text in TRANSPOSES and last.bare and (last.text != "t" or last.kind == "word"):
            italic = last.kind == "letter"
            if not before:
                power = [Sym("T")] if italic and "T" in self.vocabulary.values else []
                return call("T", base, *power, span=span)
            if spell(before) in ("-", "-1") and not (italic and "T" in self.operands):
                return call("T", base**-ONE, span=span)
        return call("pow", base, self.expression(sup), span=span)


def _ends_product(atoms: Atoms, place: int) -> bool:
    if place == len(atoms) or atoms[place].sign in ADDITIVE:
        return True
    dots_without_sign = atoms[place].sign == r"\dots" and not atoms[place - 1].sign
    return dots_without_sign and has(atoms[place + 1 : place + 2], *ADDITIVE)  # a - b ... - z


def _is_elided(atoms: Atoms) -> bool:
    """Dots at an end, or a question mark, may stand for something else each time."""
    return has([atoms[0], atoms[-1]], r"\dots") or any(atom.text == "?" for atom in atoms)


def _has_a_coefficient(product: Atoms) -> bool:
    """Whether a plain number stands first, and surely multiplies all the rest."""
    first, *rest = product
    plain = first.kind == "number" and first.bare
    return plain and bool(rest) and rest[0].kind != "sign" and rest[-1].kind != "number"


def _is_cut_off_decimal(atoms: Atoms) -> bool:
    """`0.333...`."""
    return is_dots(atoms[1:]) and atoms[0].kind == "number" and "." in atoms[0].text


def _could_be_a_mixed_number(factors: list[Term]) -> bool:
    match factors:
        case [Num(), Call("div", (Num(), Num()))]:
            return True
    return False
