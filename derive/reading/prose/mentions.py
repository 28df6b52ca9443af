"""Find the symbols that a sentence names, and the words that belong to each."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from derive.reading.lexicon import cues, words
from derive.reading.notation import sets
from derive.reading.notation.expressions import Reader
from derive.reading.notation.unreadable import Unreadable
from derive.reading.sentences import Formula, Sentence
from derive.reading.shapes.views import view_of
from derive.reading.statements import base_of, member, shape_of_space, sizes_of
from derive.syntax import split
from derive.syntax.spellings import RELATIONS
from derive.terms import Shape, Term, name_of

Parameters = dict[str, list[Term]]  # "with means a and b" gives {"mean": [a, b]}

_DIMENSIONAL = re.compile(r"[- ]*(?:dimensional|vector|by[- ])")
_SYNONYMS = {"expectation": "mean", "expected value": "mean", "covariance": "variance"}


class Wording(NamedTuple):
    """The words around a symbol: "a symmetric matrix" A "that has full rank"."""

    before: str
    after: str

    @property
    def whole(self) -> str:
        return f"{self.before} {words.NEGATED.sub('', self.after)}"

    @property
    def phrases(self) -> list[str]:
        """Those that say what it is, and not what it has or is made from."""
        after = "" if words.POSSESSES.match(self.after) else words.NEGATED.sub("", self.after)
        return [self.before, words.PHRASE_END.split(after)[0]]

    def calls_it(self, noun: re.Pattern[str]) -> bool:
        return any(map(noun.search, self.phrases))


@dataclass(eq=False)
class Mention:
    """Symbols that a sentence names together, in its formulas `first` to `last`."""

    subjects: list[Term]
    first: int
    last: int
    before: str = ""
    after: str = ""
    parameters: Parameters = field(default_factory=dict)

    @property
    def description(self) -> str:
        return Wording(self.before, self.after).whole


class Description:
    """The mentions of one sentence."""

    def __init__(self, sentence: Sentence, reader: Callable[[Formula], Reader]) -> None:
        self.sentence, self.reader, self.gaps = sentence, reader, sentence.gaps
        numbers = range(len(sentence.formulas))
        self.spaces = {n: space for n in numbers if (space := self._space(n)) is not None}
        self.mentions = self._mentions()
        self.parameters: Parameters = {}  # the first of each kind
        self.called: Parameters = {}  # all, by the very word used
        self._attach_words()
        self._share_words()
        self._attach_parameters()

    def subjects(self, number: int) -> list[Term]:
        """What a formula is about: x and y in `x, y > 0`, and p in `0 < p < 1`."""
        formula = self.sentence.formulas[number]
        sides = split(formula.atoms, RELATIONS)
        between = len(sides) == 3 and all(a.kind in ("number", "sign") for a in sides[0])
        atoms = [a for a in split(sides[between], ["|"])[0] if a.sign not in ("&", ".")]
        if number in self.spaces or len(atoms) > 24:
            return []
        try:
            return self.reader(formula).items(atoms)
        except Unreadable:
            return []

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        """The names that the sentence speaks of, outside its displays and equations."""
        formulas = self.sentence.formulas
        spoken = (m for m in self.mentions if not formulas[m.first].display)
        subjects = (s for m in spoken if not formulas[m.first].has("=") for s in m.subjects)
        return tuple(filter(None, dict.fromkeys(name_of(member(base_of(s))) for s in subjects)))

    def lead(self, mention: Mention) -> str:
        """The words of the sentence before a mention."""
        return self.sentence.before(mention.first)

    def lists_alternatives(self, mention: Mention) -> bool:
        return " or " in self.gaps[mention.first + 1 : mention.last + 1]

    def interval(self, number: int) -> tuple[Term, ...]:
        """The ends of the interval that this formula is, if there is such a formula."""
        for formula in self.sentence.formulas[number : number + 1]:
            with suppress(Unreadable):
                within = sets.domain(self.reader(formula), formula.atoms)
                return within.args if within.op == "interval" else ()
        return ()

    def _space(self, number: int) -> Shape | None:
        """The shape that a formula such as `n \\times d` or `R^d` gives to its neighbours."""
        formula = self.sentence.formulas[number]
        if formula.display or any(atom.sign in RELATIONS for atom in formula.atoms):
            return None
        is_size = formula.has(r"\times") or _DIMENSIONAL.match(self.gaps[number + 1])
        try:
            return (sizes_of if is_size else shape_of_space)(self.reader(formula), formula.atoms)
        except Unreadable:
            return None

    def _mentions(self) -> list[Mention]:
        found: list[Mention] = []
        for number, formula in enumerate(self.sentence.formulas):
            if not (subjects := self.subjects(number)):
                continue
            adjacent = found and found[-1].last == number - 1
            joined = adjacent and cues.ONLY_JOINS.fullmatch(self.gaps[number])
            # In "x, and A and B are symmetric" the comma ends a clause, and not an item of a list.
            opens_clause = self.gaps[number : number + 2] == [", and ", " and "]
            if joined and not formula.display and not opens_clause:
                found[-1].subjects += subjects
                found[-1].last = number
            else:
                found.append(Mention(subjects, number, number))
        return found

    def _attach_words(self) -> None:
        """Of the words between two mentions, the last noun phrase goes to the second."""
        text = self.sentence.text
        starts = [text.index(f"‹{m.first}›") for m in self.mentions]
        ends = [text.index(f"‹{m.last}›") + len(f"‹{m.last}›") for m in self.mentions]
        between = [text[a:b] for a, b in zip([0, *ends], [*starts, len(text)], strict=True)]
        for place, mention in enumerate(self.mentions):
            lead, tail = between[place].rstrip(" ("), between[place + 1]
            if between[place].endswith("(") and re.match(r" (?!is|be)\w", tail):
                lead = ""  # "a matrix (n rows, ...)" does not describe n
            following = self.mentions[place + 1 : place + 2]
            inline_follows = following and not self.sentence.formulas[following[0].first].display
            if inline_follows and (cut := words.PHRASE_START.match(tail)):
                tail = cut[0]
            elided = words.ELIDED_COPULA.match(tail) and re.search(r"(?:,|and|[Ll]et)$", lead)
            mention.before = words.PHRASE_START.sub("", lead)
            mention.after = tail if elided or words.COPULA.match(tail) else ""

    def _share_words(self) -> None:
        """Pass words back in "A, with a > 0, is ..." and in "A and the matrix B are ..."."""
        for earlier, later in zip(self.mentions[-2::-1], self.mentions[:0:-1], strict=True):
            if self.gaps[later.first].startswith(", with") and later.after.startswith(","):
                earlier.after, later.after = earlier.after + later.after, ""
            joined = re.match(r"\s*(?:,|and) ", self.gaps[earlier.last + 1])
            single = len(later.subjects) == 1 and later.subjects[0].op != "array"
            if joined and single and re.match(r"\s*are\b", later.after):
                earlier.after = earlier.after or later.after

    def _attach_parameters(self) -> None:
        """In "x is normal with mean m", m belongs to the last symbol that could have a law."""
        owner: Mention | None = None
        for mention in self.mentions:
            if found := words.PARAMETER.search(self.gaps[mention.first]):
                word = found[1].lower()
                role = _SYNONYMS.get(word, word)
                self.called.setdefault(word, []).extend(mention.subjects)
                if words.ANOTHER_MOMENT.search(self.gaps[mention.first]):
                    continue
                self.parameters.setdefault(role, mention.subjects)
                if owner:
                    owner.parameters.setdefault(role, mention.subjects)
            elif words.DRAWN.search(mention.description):
                symbols = all(view_of(member(subject)) for subject in mention.subjects)
                owner = mention if symbols else owner
