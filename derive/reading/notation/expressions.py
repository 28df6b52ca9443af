"""The reader of formulas: the grammar, with every notation that a factor can have."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from derive.reading.notation import (
    derivatives,
    differentials,
    distributions,
    einstein,
    events,
    functions,
    groups,
    integrals,
    letters,
    limits,
    matrices,
    moments,
    names,
    probabilities,
    signals,
    special,
    sums,
)
from derive.reading.notation.counts import double_factorial
from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import Grammar, Read
from derive.reading.notation.numerals import exponent, numeral
from derive.reading.notation.opaque import cause_of, under_binders
from derive.reading.notation.punctuation import is_dots
from derive.reading.notation.symbols import (
    TRANSPOSES,
    is_symbol,
    looks_like_an_array,
    spell,
    unwrap,
)
from derive.reading.notation.unreadable import Garbled, Unreadable
from derive.syntax import Atom, Atoms, following, span_of
from derive.syntax.atoms import Kind
from derive.syntax.spellings import ACCENTS, BRACKETS
from derive.terms import INFINITY, ONE, Call, Num, Span, Sym, Term, call, subterms

_OPENS_AN_ARRAY = re.compile(r"[\s{]*(?:\\?[A-Z]|\\(?:mathbf|boldsymbol|bm))")
_CLOSERS = (")", "]", r"\}")
_STRAY_BRACKET = "a bracket without a partner was meant to have one elsewhere"

# By the kind of a factor's first atom. The first that knows the factor reads it.
_OF_NAMES = (
    derivatives.read,
    differentials.read,
    moments.read,
    probabilities.read,
    special.read,
    signals.read,
    functions.read,
    letters.read,
)
_NOTATIONS: dict[Kind, tuple[Callable[[Grammar, Atoms, int], Read | None], ...]] = {
    "sign": (sums.read, integrals.read, derivatives.read),
    "letter": (sums.read, *_OF_NAMES),
    "word": (limits.read, *_OF_NAMES),
    "command": (derivatives.read, probabilities.read, letters.read),
    "group": (moments.read, special.read, letters.read),
    "number": (special.read,),
    "text": (special.read,),
}

PERCENT_AS_UNIT = "a percent sign only names the unit"


class Reader(Grammar):
    """Reads the atoms of one formula. Where notation has two readings it asks `choose`, and a
    caller gets the other one by reading `anew` with that choice flipped."""

    def anew(self, flipped: frozenset[str], text: str | None = None) -> Reader:
        reader = Reader(text or self.text, self.vocabulary, self.operands, self.bold)
        reader.flipped = flipped
        return reader

    def whole(self, atoms: Atoms, is_law: bool) -> Term:
        """One side of a relation. It may also be a law or a set, and may hold opaque atoms."""
        atoms = self._balanced(atoms[:-1] if _is_cut_off_decimal(atoms[-2:]) else atoms)
        term = distributions.distribution(self, atoms, by_itself=not is_law)
        term = term or events.as_indicator(self, atoms)
        self.lenient = not is_law
        try:
            term = term or self.expression(atoms)
        finally:
            self.lenient = False
        if DOTS in subterms(term):
            raise Garbled("the dots have too few neighbours")
        return under_binders(einstein.implied(self, term))

    def _balanced(self, atoms: Atoms) -> Atoms:
        """A reader passes over one closing bracket too many or too few at the very end."""
        strays = [n for n, atom in enumerate(atoms) if atom.sign in (*BRACKETS, *_CLOSERS)]
        if len(strays) != 1 or len(atoms) == 1:
            return atoms
        place, last = strays[0], atoms[-1]
        if last.sign in _CLOSERS and last.bare and atoms[-2].kind == "group":
            return atoms if self.choose(_STRAY_BRACKET) else atoms[:-1]
        opener = atoms[place].sign
        if opener in ("(", "[") and last.kind == "group" and not self.choose(_STRAY_BRACKET):
            text, span = opener + BRACKETS[opener][0], span_of(atoms[place:])
            return [*atoms[:place], Atom("group", text, *span, [atoms[place + 1 :]])]
        return atoms

    def symbols_in(self, atoms: Atoms) -> Iterator[Term]:
        for atom in atoms:
            if is_symbol(atom) and atom.kind != "word":
                with suppress(Unreadable):
                    symbol, _ = names.unraised(self, unwrap(atom), atom.primes)
                    if not cause_of(symbol):
                        yield symbol
            inner = [] if is_symbol(atom) else [*atom.parts, atom.sub]
            for part in filter(None, (*inner, atom.sup)):
                yield from self.symbols_in(part)

    def primary(self, atoms: Atoms, place: int) -> Read:
        atom = atoms[place]
        for read in _NOTATIONS.get(atom.kind, ()):
            if found := read(self, atoms, place):
                return found
        if atom.kind == "number":
            return self._number(atoms, place)
        core = self._core(atom).at((atom.start, atom.core_end))
        return self.scripted(core, atom), place + 1

    def _number(self, atoms: Atoms, place: int) -> Read:
        """`1.5e-3` is as a program prints it. `2e-1` is more likely to hold Euler's number."""
        first = atoms[place]
        number, end = numeral(atoms, place, self.vocabulary.decimal_commas)
        if found := exponent(self.text, atoms, end):
            likely = "." in first.text or first.text == "1"
            if self.either(likely, "e stands for a power of ten", "e is a factor"):
                tens, end = found
                number = (number * call("pow", 10, tens)).at(span_of(atoms[place:end]))
        return self.scripted(number, atoms[end - 1], first.start), end

    def _core(self, atom: Atom) -> Term:
        match atom.kind, atom.text:
            case "sign", r"\dots":
                return DOTS
            case "sign", r"\infty":
                return INFINITY
            case "command", r"\frac":
                return Call("div", tuple(self.expression(self._balanced(p)) for p in atom.parts))
            case "command", r"\binom":
                return groups.binomial(self, *atom.parts)
            case "command", r"\sqrt":
                root, *degree = map(self.expression, atom.parts)
                return root ** (ONE / degree[0]) if degree else call("sqrt", root)
            case "command", accent if accent in ACCENTS:
                return names.accented(self, atom)
            case "group", _:
                return groups.group(self, atom)
            case "table", "cases":
                return groups.cases(self, atom)
            case "table", "matrix":
                return matrices.matrix(self, atom)
        raise Unreadable.at(atom)

    def postfixed(self, term: Term, atoms: Atoms, place: int, start: int) -> Read:
        mark, after = atoms[place], following(atoms, place)
        if mark.sign == r"\%":
            if after and after.kind == "number":
                raise Unreadable(r"$\%$ between numbers is not read")
            term = term if self.choose(PERCENT_AS_UNIT) else term / 100
        elif after and after.sign == "!":
            term, mark, place = double_factorial(term), after, place + 1
        elif after or not mark.bare or not self._exclaims(term, mark):
            term = call("factorial", term)
        return self.scripted(term.at((start, mark.core_end)), mark, start), place + 1

    def _exclaims(self, term: Term, mark: Atom) -> bool:
        """Whether the `!` that ends a formula ends its sentence."""
        if self.text[mark.end : mark.end + 9].lstrip()[:1] in ("}", ")", "=", "&"):
            return False
        broken = isinstance(term, Num) and term.value.denominator > 1
        likely = mark.space > 0 or broken or term.op in ("div", "pow", "exp")
        if not likely and not isinstance(term, Num):
            return False
        return self.either(likely, "a last $!$ ends the sentence", "a last $!$ is a factorial")

    def convolved(self, left: Term, right: Term) -> Term:
        return signals.convolution(self, left, right)

    def evaluated(self, body: Term, bar: Atom) -> Term:
        return limits.evaluated(self, body, bar)

    def scripted(self, term: Term, atom: Atom, start: int | None = None) -> Term:
        if atom.bare or (term.op == "array" and atom.text == r"\{\}"):
            return term
        span = (atom.start if start is None else start, atom.end)
        if limits.is_evaluated(atom):
            return self.evaluated(term, atom).at(span)
        if atom.sub and term.op != "inner" and atom.text != r"\|\|":
            term = groups.subscripted(self, term, atom).at(span)
        if atom.primes:
            term = self._primed(term, atom).at(span)
        return self.raised(term, atom.sup, span) if atom.sup else term

    def _primed(self, term: Term, atom: Atom) -> Term:
        """A prime on a bracket transposes it or differentiates it."""
        if atom.primes == 1 and self.vocabulary.prime_transposes:
            return call("T", term)
        before_array = _OPENS_AN_ARRAY.match(self.text, atom.end, atom.end + 20)
        of_array = looks_like_an_array(atom) and not self.vocabulary.speaks_of("derivative")
        if atom.primes == 1 and (before_array or of_array):
            self.doubt("a prime on a bracket is a derivative")
            return call("T", term)
        return derivatives.primed(self, term, atom.primes)

    def raised(self, base: Term, sup: Atoms, span: Span) -> Term:
        *before, last = sup
        values = self.vocabulary.values
        if last.text in TRANSPOSES and last.bare and self._transposes(base, last):
            power = (
                [Sym("T")] if last.kind == "letter" and last.text == "T" and "T" in values else []
            )
            if not before:
                return call("T", base, *power, span=span)
            if spell(before) == "-1" or (spell(before) == "-" and not isinstance(base, Num)):
                return call("T", base**-ONE, *power, span=span)
        if spell(sup) == "H" and "H" not in values:
            raise Unreadable("a conjugate transpose is not read")
        if last.bold and not before:
            self.doubt("an underlined or bold exponent is no power")
        return call("pow", base, self.expression(sup), span=span)

    def _transposes(self, base: Term, mark: Atom) -> bool:
        """An italic t is a power, but for a note that writes products such as `X^t X`."""
        if mark.text != "t" or mark.kind == "word":
            return True
        if not self.vocabulary.t_transposes or isinstance(base, Num):
            return False
        return not self.choose("$t$ as a superscript is a power")


def _is_cut_off_decimal(atoms: Atoms) -> bool:
    """`0.333...`."""
    return is_dots(atoms[1:]) and atoms[0].kind == "number" and "." in atoms[0].text
