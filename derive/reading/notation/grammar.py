"""The recursive core: an expression is a sum of products of factors.

Every notation reads its parts through a `Grammar`. What a factor can be is left to
`expressions.Reader`, which knows them all.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress

from derive.reading.notation import products
from derive.reading.notation.choices import Choices
from derive.reading.notation.dots import DOTS, fill_dots
from derive.reading.notation.numerals import check_list
from derive.reading.notation.opaque import cause_of, is_exposed, opaque
from derive.reading.notation.punctuation import commas_around_dots, is_bracket
from derive.reading.notation.reach import reaches_on, sure_end
from derive.reading.notation.symbols import is_symbol, letter
from derive.reading.notation.unreadable import Garbled, Unreadable
from derive.reading.notation.vocabulary import Vocabulary
from derive.syntax import Atom, Atoms, following, has, span_of, split, written
from derive.syntax.spellings import ADDITIVE, TIMES
from derive.terms import Call, Span, Sym, Term, call
from derive.terms.kinds import Piece, Sure

Read = tuple[Term, int]  # a term, and the place after it

PLUS_MINUS = Sym(r"\pm")
MAX_DEPTH = 60  # of products and factors inside each other
TOO_DEEP = "derive does not read operators nested this deep"

_OF_NUMBERS = ("p", "P", "Pr", "det", "tr", "Tr", "KL")
_VAGUE = re.compile(r"\?|\bterms?\b|stuff|something|\brest\b|remain|const|項", re.IGNORECASE)
_INFIX = (r"\odot", r"\circ", r"\oslash", r"\otimes", "/")


class Grammar(Choices, ABC):
    def __init__(
        self, text: str, vocabulary: Vocabulary, operands: set[str], bold: set[tuple[str, int]]
    ) -> None:
        super().__init__(vocabulary)
        self.text = text
        self.operands = operands  # the letters that this formula uses as values
        self.bold = bold  # collects the bold symbols, each with its number of indices
        self.summed: set[str] = set()  # the letters that sums around this place bind
        self.integrating: set[str] = set()  # and those that integrals do
        self.lenient = False  # whether what cannot be read becomes opaque
        self._partly_read = False
        self._depth = 0

    @abstractmethod
    def primary(self, atoms: Atoms, place: int) -> Read:
        """A factor, without any `!` or `%` after it."""

    @abstractmethod
    def postfixed(self, term: Term, atoms: Atoms, place: int, start: int) -> Read:
        """The factor with the `!` or `%` at this place."""

    @abstractmethod
    def scripted(self, term: Term, atom: Atom, start: int | None = None) -> Term:
        """Apply the scripts of a bracket or other compound atom."""

    @abstractmethod
    def raised(self, base: Term, sup: Atoms, span: Span) -> Term:
        """A power, a transpose or an inverse transpose."""

    @abstractmethod
    def evaluated(self, body: Term, bar: Atom) -> Term:
        """The value at the points that a bar carries."""

    @abstractmethod
    def convolved(self, left: Term, right: Term) -> Term:
        """What a star makes of two signals."""

    @abstractmethod
    def symbols_in(self, atoms: Atoms) -> Iterator[Term]:
        """What a piece may depend on, whatever it means."""

    def called(self, value: Term, head: Atom, group: Atom) -> Term:
        """The value of `head(...)`, with the scripts that stand on its brackets."""
        return self.scripted(value.at((head.start, group.core_end)), group, head.start)

    def opaque(self, atoms: Atoms, cause: Unreadable, sure: Sure = Sure.NOTHING) -> Term:
        """The atom that stands for a piece which is not read. Raises where none can."""
        if isinstance(cause, Garbled) or not self.lenient or _is_elided(atoms):
            raise cause
        self._partly_read = True
        if sure is Sure.NOTHING and _is_a_number(atoms):
            sure = Sure.NUMBER
        piece = Piece(written(atoms), str(cause), sure)
        return opaque(piece, self.symbols_in(atoms)).at(span_of(atoms))

    def complex(self, term: Term) -> Term:
        """The imaginary unit, a conjugate or a part: opaque until an equation is taken apart."""
        if not self.lenient:
            raise Unreadable(cause_of(term))
        self._partly_read = True
        return term

    def items(self, atoms: Atoms) -> list[Term]:
        """A list with commas. `x_1, ..., x_n` becomes one array."""
        check_list(atoms, self.vocabulary.decimal_commas)
        pieces = filter(None, split(commas_around_dots(atoms), [",", ";", "|"]))
        return self.fill("array", [self.expression(piece) for piece in pieces])

    def fill(self, binder: str, terms: list[Term], turns: bool = False) -> list[Term]:
        """Put a sum, product or array in the place of any dots and their neighbours."""
        if DOTS not in terms:
            return terms
        if cause := cause_of(call("tuple", *terms)):
            raise Unreadable(cause)
        return fill_dots(binder, terms, Sym(self.vocabulary.spare_index), turns)

    def expression(self, atoms: Atoms) -> Term:
        if not atoms:
            raise Garbled("an expression is missing")
        if len(atoms) == 1 and atoms[0].bare and atoms[0].kind in ("letter", "number"):
            with suppress(Unreadable):  # the commonest case by far, as in every index
                return self.primary(atoms, 0)[0]
        terms: list[Term] = []
        place, spelt, turns = 0, products.regrouped(self, atoms), False
        try:
            while place < len(spelt):
                sign, (term, place) = spelt[place].sign, self._signed(spelt, place)
                if term == DOTS and terms and sign in ADDITIVE:
                    turns |= (sign == "-") != (terms[-1].op == "neg")
                terms.append(term)
            terms = self.fill("sum", terms, turns)
        except Unreadable as cause:
            return self.opaque(atoms, cause)
        return terms[0] if len(terms) == 1 else Call("add", tuple(terms), span_of(atoms))

    def product(self, atoms: Atoms, place: int, begun: Read | None = None) -> Read:
        """The factors up to the next plus or minus. `begun` is the first, if it has been read."""
        start = atoms[place].start
        first, place = begun or self.factor(atoms, place)
        factors = [first]
        signs: dict[int, str] = {}
        while not _ends_product(atoms, place):
            atom = atoms[place]
            if (
                atom.sign in _INFIX
                or (atom.sign == "|" and atom.sub)
                or self._convolves(atoms, place)
            ):
                left = self._joined(factors, signs, (start, atoms[place - 1].end))
                term, place = self._infix(left, atoms, place)
                factors, signs = [term.at((start, atoms[place - 1].end))], {}
                continue
            products.check_join(self, atoms, place)
            if atom.sign in TIMES:
                signs[len(factors)] = atom.sign
                place += 1
            signed = place == len(atoms) or atoms[place].sign in ADDITIVE
            term, place = (self._signed if signed else self.factor)(atoms, place)
            factors.append(term)
        return self._joined(factors, signs, (start, atoms[place - 1].end)), place

    def tight_product(self, atoms: Atoms, place: int, takes: Callable[[Atom], bool]) -> Read:
        """The factors from here that touch each other: what `\\log` or `/` may reach over.
        `takes` is asked about each atom that could open another."""
        if place == len(atoms):
            raise Garbled("an argument is missing")
        if atoms[place].sign in ADDITIVE:
            return self._signed(atoms, place)
        start = atoms[place].start
        first, place = self.factor(atoms, place)
        factors = [first]
        while place < len(atoms) and takes(atoms[place]):
            products.check_join(self, atoms, place)
            term, place = self.factor(atoms, place)
            factors.append(term)
        return self._joined(factors, {}, (start, atoms[place - 1].end)), place

    def factor(self, atoms: Atoms, place: int) -> Read:
        start, depth = atoms[place].start, self._depth
        try:
            self._descend()
            term, place = self._sure_factor(atoms, place)
            while place < len(atoms) and atoms[place].sign in ("!", r"\%"):
                self._descend()
                term, place = self.postfixed(term, atoms, place, start)
            return term, place
        finally:
            self._depth = depth

    def _descend(self) -> None:
        """Every later step recurses through a term, so none may be very deep."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Garbled(TOO_DEEP)

    def _signed(self, atoms: Atoms, place: int) -> Read:
        if place == len(atoms):
            raise Garbled("an expression ends with an operator")
        sign, depth = atoms[place], self._depth
        try:
            self._descend()
            if sign.sign not in ADDITIVE:
                return self._summand(atoms, place)
            if not sign.bare:
                raise Unreadable.at(sign)
            term, place = self._signed(atoms, place + 1)
        finally:
            self._depth = depth
        span = (sign.start, atoms[place - 1].end)
        if sign.sign in (r"\pm", r"\mp"):
            term = call("mul", PLUS_MINUS, term, span=span)
        negated = sign.sign in ("-", r"\mp") and term != DOTS
        return (call("neg", term, span=span) if negated else term), place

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
            return (self.factor([atoms[place]], 0)[0] * rest).at(span_of(atoms[place:sure])), sure

    def _sure_factor(self, atoms: Atoms, place: int) -> Read:
        """Brackets show where a factor ends, even if it cannot be read."""
        try:
            term, end = self.primary(atoms, place)
            return self._covered(term, atoms[place:end]), end
        except Unreadable as cause:
            called = is_symbol(atoms[place]) and is_bracket(following(atoms, place))
            piece = atoms[place : place + 1 + called]
            if piece[-1].kind not in ("group", "table") or reaches_on(piece[0]):
                raise
            return self.opaque(piece, cause), place + len(piece)

    def _covered(self, term: Term, atoms: Atoms) -> Term:
        """The term that these atoms gave, or one opaque atom for all if it exposes a smaller."""
        if self._partly_read and is_exposed(term):
            return self.opaque(atoms, Unreadable(cause_of(term)))
        return term

    def _convolves(self, atoms: Atoms, place: int) -> bool:
        if atoms[place].sign != "*" or not self.vocabulary.speaks_of("convolution"):
            return False
        return all(atom.kind != "number" for atom in atoms[place - 1 : place + 2])

    def _infix(self, left: Term, atoms: Atoms, place: int) -> Read:
        """A sign that takes all the factors before it as one."""
        self._descend()
        sign = atoms[place]
        if sign.sign == "|":
            return self.evaluated(left, sign), place + 1
        if not sign.bare:
            raise Unreadable.at(sign)
        if sign.sign == "/":
            right, end = self.tight_product(atoms, place + 1, self._under_slash)
            return left / right, end
        if sign.sign == "*":
            right, end = self._signed(atoms, place + 1)
            return self.convolved(left, right), end
        op = products.infix_operator(self, atoms, place)
        right, end = self._signed(atoms, place + 1)
        operands = (left, right) if op == "kron" else map(products.entrywise, (left, right))
        return call(op, *operands), end

    def _under_slash(self, atom: Atom) -> bool:
        """`u/2v` is `u/(2v)`, but `a/b c` more likely `(a/b) c`."""
        if not products.touches(atom):
            return False
        if atom.space or self.text[atom.start - 1].isspace():
            return self.choose("a slash divides by all the factors after it")
        return not self.choose("a slash divides by one factor only")

    def _joined(self, factors: list[Term], signs: dict[int, str], span: Span) -> Term:
        if DOTS in factors:
            factors, signs = self.fill("product", factors), {}
        return products.multiplied(self, factors, signs).at(span) if factors[1:] else factors[0]


def _ends_product(atoms: Atoms, place: int) -> bool:
    if place == len(atoms) or atoms[place].sign in ADDITIVE:
        return True
    dots_without_sign = atoms[place].sign == r"\dots" and not atoms[place - 1].sign
    return dots_without_sign and has(atoms[place + 1 : place + 2], *ADDITIVE)  # a - b ... - z


def _is_elided(atoms: Atoms) -> bool:
    """Dots at an end, a question mark or "other terms" may stand for something else each time."""
    vague = (_VAGUE.search(atom.text) for atom in atoms if atom.kind in ("text", "unknown"))
    return has([atoms[0], atoms[-1]], r"\dots") or any(vague)


def _is_a_number(atoms: Atoms) -> bool:
    """Whatever stands in them, a norm, a determinant and a probability are numbers."""
    match atoms:
        case [Atom(kind="group", text="||" | r"\|\|")]:
            return True
        case [head, group] if is_bracket(group):
            return letter(head) in _OF_NUMBERS
    return False


def _has_a_coefficient(product: Atoms) -> bool:
    """Whether a plain number stands first, and surely multiplies all the rest."""
    first, *rest = product
    plain = first.kind == "number" and first.bare and not first.bold
    return (
        plain and bool(rest) and not rest[0].sign and "number" not in (rest[0].kind, rest[-1].kind)
    )
