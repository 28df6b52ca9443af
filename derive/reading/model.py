"""What reading hands on: passages of facts and claims."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from derive.notes import Block
from derive.reading.lexicon.cues import Role
from derive.reading.lexicon.properties import Property
from derive.reading.notation.expressions import Reader
from derive.reading.notation.units import UNIT_SCALES, has_a_unit, measured
from derive.reading.notation.unreadable import Unreadable
from derive.reading.outline import Place
from derive.reading.shapes.inference import Shapes
from derive.results import our_bug
from derive.syntax import Atoms, scan, span_of, walk
from derive.syntax.brackets import without_layout
from derive.terms import Span, Sym, Term

Reading = frozenset[str]  # the choices on which it departs from the usual reading
USUAL: Reading = frozenset()
EQUALS = ("=", ":=", "=:", r"\equiv")
_ROWS_LOOKED_BACK = 50
_LAYOUT = ("&", "\\\\", "\n", r"\quad")


class Side:
    """One expression of a chain."""

    def __init__(self, atoms: Atoms, reader: Reader, is_law: bool = False) -> None:
        self.atoms, self._reader, self.is_law = atoms, reader, is_law
        self.span: Span = span_of(atoms) if atoms else (0, 0)
        self.choices: set[str] = set()
        self.problem = ""
        self._raw: dict[Reading, Term | None] = {}
        self.raw(USUAL)

    def raw(self, reading: Reading = USUAL) -> Term | None:
        reading &= self.choices
        if reading not in self._raw:
            reader = self._reader.anew(reading)
            try:
                self._raw[reading] = reader.whole(self.atoms, self.is_law)
            except Unreadable as cause:
                self._raw[reading], self.problem = None, self.problem or str(cause)
            except Exception as fault:
                self._raw[reading], self.problem = None, our_bug(fault)
            self.choices |= reader.choices
        return self._raw[reading]

    def text(self, edits: tuple[tuple[Span, str], ...] = ()) -> str:
        """Its LaTeX on one line, without what stood in the margin between its rows."""
        source, (start, end) = self._reader.text, self.span
        cuts = list(edits)
        for before, after in pairwise(self.atoms):
            gap = (before.end, after.start)
            between = source[slice(*gap)]
            covered = any(low <= gap[0] and gap[1] <= high for (low, high), _ in edits)
            if not covered and between.strip() and any(mark in between for mark in _LAYOUT):
                cuts.append((gap, " "))
        pieces, at = [], start
        for (low, high), new in sorted(cuts):
            pieces += [source[at:low], " " * (new[:1].isalpha()), new, " " * (new[-1:].isalpha())]
            at = max(at, high)
        return " ".join(("".join(pieces) + source[at:end]).split())

    @property
    def letters(self) -> set[str]:
        return {atom.text for atom in walk(self.atoms) if atom.kind in ("letter", "word")}

    @property
    def has_a_labelled_brace(self) -> bool:
        return any(atom.braces for atom in walk(self.atoms))

    def offset_of(self, sign: str) -> int | None:
        """Where the sign first stands, at any depth."""
        return next((atom.start for atom in walk(self.atoms) if atom.sign == sign), None)

    def beside(self, other: Side) -> Side:
        """As the right side of the other. A unit after a number is left out, if that has none."""
        number = measured(self.atoms, self._reader.vocabulary.quantities)
        if not number or has_a_unit(other.atoms, self._reader.vocabulary.quantities):
            return self
        plain = Side(number, self._reader)
        plain.choices.add(UNIT_SCALES)
        plain._raw[frozenset([UNIT_SCALES])] = None  # a reading that derive cannot follow
        return plain

    def edited(self, edits: tuple[tuple[Span, str], ...]) -> Side:
        text = self.text(edits)
        atoms = without_layout(scan(text, 0, len(text), self._reader.vocabulary.words))
        return Side(atoms, self._reader.anew(USUAL, text), self.is_law)


class Suggestion(NamedTuple):
    """A property that words affirm or deny, of these symbols or else of whatever is at hand."""

    name: Property
    affirmed: bool
    symbols: frozenset[str]


@dataclass(eq=False)
class Claim:
    """One relation between neighbours in a chain, with what its sentence says about it."""

    sign: str
    sign_span: Span
    left: Side
    right: Side
    role: Role
    moods: frozenset[str]
    previous: Claim | None  # in its chain
    place: Place
    display: bool
    arrow: str = ""  # the implication that leads to its chain
    row: bool = False  # its chain stands under another in one display
    conditions: tuple[Term, ...] = ()  # stated beside it
    variables: tuple[str, ...] = ()  # what "constant" and "proportional" refer to
    mentioned: tuple[str, ...] = ()  # the symbols that its sentence speaks of
    suggestions: tuple[Suggestion, ...] = ()  # by the words near it
    following: Claim | None = None
    shapes: Shapes = field(init=False)
    opening: Claim = field(init=False)  # of its chain

    def __post_init__(self) -> None:
        self.opening = self.previous.opening if self.previous else self

    @property
    def span(self) -> Span:
        return self.sign_span[0], max(self.right.span[1], self.sign_span[1])

    @property
    def shown_sign(self) -> str:
        """`w | y ~ N(m, S)` is judged as an equation between densities."""
        return r"\sim" if self.sign == "=" and self.right.is_law else self.sign

    @property
    def start(self) -> int:
        return self.sign_span[0]

    @property
    def paragraph(self) -> int:
        return self.place.number

    @property
    def choices(self) -> set[str]:
        """Where its notation has another reading."""
        return self.left.choices | self.right.choices

    @property
    def head(self) -> Term | None:
        """What its chain opens with."""
        return self.term(self.opening.left)

    def rows_above(self) -> Iterator[Claim]:
        """The claim and the last few before it in its chain."""
        claim: Claim | None = self
        for _ in range(_ROWS_LOOKED_BACK):
            if claim:
                yield claim
                claim = claim.previous

    def term(self, side: Side, reading: Reading = USUAL) -> Term | None:
        raw = side.raw(reading)
        return raw and self.shapes.typed(raw)


class Fact(NamedTuple):
    proposition: Term
    start: int  # 0 if it was inferred from the way its symbols are used
    place: Place
    passing: bool  # it opens a case, and gives way to the next one
    implied: bool = False  # by a law, as that its covariance is positive definite


class Renewal(NamedTuple):
    """ "Let x be ...": what was said of these symbols before may be about other things."""

    names: frozenset[str]
    start: int
    in_part: bool = False  # something is said of some of their members or cases, which is not used


class Retraction(NamedTuple):
    """ "Now drop the independence": facts of this kind end."""

    name: Property


class EndOfCase(NamedTuple):
    """ "Otherwise ..." ends every open case, and "for all x ..." those of x."""

    names: frozenset[str] | None = None


class Request(NamedTuple):
    """A comment that asks for a result. `text` has `‹k›` for the terms of formula k."""

    block: Block
    text: str
    terms: list[list[tuple[str, Term | None]]]


Item = Fact | Claim | Renewal | Retraction | EndOfCase | Request


@dataclass(eq=False)
class Passage:
    """A stretch of a note in which each symbol has one meaning."""

    start: int
    english: bool = True
    key_words: str = ""  # the note's words that call for a convention
    over_complex: bool = False  # it speaks of complex numbers
    items: list[Item] = field(default_factory=list)
    expressions: list[tuple[Term | None, Term]] = field(default_factory=list)  # each with its head
    implied: list[Term] = field(default_factory=list)  # definitions that no formula gives
    redeclared: set[str] = field(default_factory=set)  # these start afresh
    introduced: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)  # their shapes are stated
    transposed: set[str] = field(default_factory=set)  # so the author thinks them unsymmetric
    described: set[str] = field(default_factory=set)
    tied: set[str] = field(default_factory=set)
    dependent: set[str] = field(default_factory=set)  # on others, in a way that is not written
    called: set[str] = field(default_factory=set)  # parameters called a rate, a scale and so on
    constants: set[str] = field(default_factory=set)
    priors: set[str] = field(default_factory=set)  # their laws are called priors
    symbols: dict[str, Sym] = field(default_factory=dict)

    @cached_property
    def claims(self) -> list[Claim]:
        return [item for item in self.items if isinstance(item, Claim)]

    @property
    def last_claim(self) -> Claim | None:
        return self.claims[-1] if self.claims else None
