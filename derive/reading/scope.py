"""What is known at one place in a note: the facts and definitions in force."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from functools import lru_cache

from derive.reading.conventions import conventions
from derive.reading.definitions import Definitions, Rule
from derive.reading.model import Fact, Passage
from derive.terms import Label, Sym, Term, free_symbols, name_of
from derive.terms.facts import Law

FACTS_PER_SYMBOL = 24


@lru_cache(maxsize=8192)
def symbols_in(term: Term) -> Mapping[str, Sym]:
    """Free symbols, with the sizes in their shapes."""
    return {**free_symbols(term), **sizes_in(term)}


def sizes_in(term: Term) -> dict[str, Sym]:
    sizes = (size for symbol in free_symbols(term).values() for size in symbol.shape)
    return {name: symbol for size in sizes for name, symbol in free_symbols(size).items()}


def unquantified(proposition: Term) -> Term:
    while proposition.op == "forall":
        proposition = proposition.args[2]
    return proposition


def is_equation(proposition: Term) -> bool:
    while proposition.op in ("forall", "implies"):
        proposition = proposition.args[2 if proposition.op == "forall" else 1]
    return proposition.op == "="


class Scope:
    def __init__(self) -> None:
        self.definitions = Definitions()
        self.passage = Passage(0)
        self.number = 0
        self.introduced: set[str] = set()
        self.described: set[str] = set()  # in words that we do not know
        self.symbols: dict[str, Sym] = {}
        self._facts: defaultdict[str, list[Fact]] = defaultdict(list)
        self._passing: list[Fact] = []
        self._equations: list[Fact] = []  # these end with their section and its subsections

    @property
    def plain(self) -> set[str]:
        """The symbols of this passage that the note brings in with no word beyond those we read."""
        return {
            name
            for name in self.passage.symbols
            if name in self.introduced and name not in self.described
        }

    def copy(self) -> Scope:
        """The scope as it is now, whatever is added to this one later."""
        twin = copy(self)
        twin.definitions, twin.symbols = Definitions(self.definitions), dict(self.symbols)
        twin._facts = copy(self._facts)
        return twin

    def enter(self, passage: Passage) -> None:
        """A symbol that is declared again starts afresh, and example numbers end."""
        nested = passage.level > self.passage.level
        self.passage, self.number = passage, self.number + 1
        ended = [*self._passing, *self.about(passage.redeclared)]
        if not nested:
            ended += self._equations
            self._equations = []
        self._passing = []
        for fact in ended:
            self.drop(fact)
        self.introduced |= passage.introduced
        self.described = (self.described - passage.redeclared) | passage.described
        self.symbols |= passage.symbols
        self._renew_definitions(passage)

    def _renew_definitions(self, passage: Passage) -> None:
        self.definitions.forget_quantities(lambda rule: True)
        self.definitions.forget(
            lambda rule: rule.head.op in ("", "index"), list(passage.redeclared)
        )
        self.definitions.forget(
            lambda rule: isinstance(rule.head, Sym) and not free_symbols(rule.body),
            list(passage.symbols),
        )
        for head, body in conventions(passage.symbols, passage.key_words):
            if not self.definitions.matches(head):
                self.definitions.add(Rule(head, body, passage=self.number))

    def add(self, fact: Fact) -> None:
        names = free_symbols(fact.proposition)
        bounded = _bounded(fact.proposition)
        for old in self.about([bounded]):
            if _bounded(old.proposition) == bounded and _supersedes(fact, old):
                self.drop(old)
        for name in names:
            others = [old for old in self._facts[name] if old.proposition != fact.proposition]
            if len(others) == len(self._facts[name]) or (fact.start and not fact.passing):
                self._facts[name] = [*others[1 - FACTS_PER_SYMBOL :], fact]
        if is_equation(fact.proposition):
            self._equations.append(fact)
        if fact.passing:
            self._passing.append(fact)

    def drop(self, fact: Fact) -> None:
        for name in free_symbols(fact.proposition):
            self._facts[name] = [old for old in self._facts[name] if old is not fact]

    def about(self, names: Iterable[str]) -> list[Fact]:
        return list({id(f): f for name in names for f in self._facts.get(name, [])}.values())

    def law(self, label: Term) -> Law | None:
        """The law of the variable that an outcome's label names."""
        assert isinstance(label, Label | Sym)
        for name in dict.fromkeys((label.name, label.name[0].lower() + label.name[1:])):
            for fact in reversed(self._facts.get(name, [])):
                if (law := _law(fact.proposition)) and name_of(law.variable) == name:
                    return law
        return None

    def has(self, name: str, *ops: str) -> bool:
        """Whether a fact of one of these kinds is about the symbol."""
        facts = (fact.proposition for fact in self._facts.get(name, []))
        return any(f.op in ops and (f.op == "independent" or _bounded(f) == name) for f in facts)

    def is_random(self, name: str) -> bool:
        return self.has(name, "random", "identical", "independent")


def _supersedes(new: Fact, old: Fact) -> bool:
    """Of two facts about one symbol, a new case ends the last one, and a new law the old one."""
    restricts = new.proposition.op not in ("real", "random")
    new_case = restricts and old.passing and old.start != new.start
    return new_case or bool(_law(old.proposition) and _law(new.proposition))


def _law(proposition: Term) -> Law | None:
    inner = unquantified(proposition)
    return Law(*inner.args) if inner.op == "~" else None


def _bounded(proposition: Term) -> str:
    """The symbol that a fact is about."""
    return next(filter(None, map(name_of, unquantified(proposition).args)), "")
