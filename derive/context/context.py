"""The hypotheses in force at one place in a note. A context never changes: each method that would
change it returns another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from derive.context.heads import QUANTITIES, is_head, key_of
from derive.context.hypotheses import Definition, Equation, Hypothesis, unquantified
from derive.context.matching import Option, options
from derive.context.members import is_numbered
from derive.reading.model import Claim, Passage
from derive.reading.outline import END
from derive.terms import Label, Sym, Term, free_symbols, name_of
from derive.terms.facts import Law
from derive.terms.kinds import spelling

FACTS_PER_SYMBOL = 24
DEFINITIONS_PER_NAME = 40
NEAR = 8  # paragraphs for which a hypothesis stays sure after it was stated or last used
FEW_ENTANGLED = 4  # letters

_LETTER = re.compile(r"\\[A-Za-z]+(?![A-Za-z{])|(?<![\\A-Za-z])[A-Za-z]+")
_K = TypeVar("_K")
_H = TypeVar("_H", bound=Hypothesis)


@dataclass(frozen=True, eq=False)
class Context:
    passage: Passage = field(default_factory=lambda: Passage(0))
    position: int = 0
    paragraph: int = 0
    facts: Mapping[str, tuple[Hypothesis, ...]] = field(default_factory=dict)  # by symbol
    definitions: Mapping[object, tuple[Definition, ...]] = field(default_factory=dict)
    equations: tuple[Equation, ...] = ()  # the last few
    gradients: Mapping[str, tuple[Equation, ...]] = field(default_factory=dict)  # by variable
    assumed: Mapping[tuple[Term, str, Term], Claim] = field(default_factory=dict)  # as written
    symbols: Mapping[str, Sym] = field(default_factory=dict)
    introduced: frozenset[str] = frozenset()  # by the prose
    described: frozenset[str] = frozenset()  # in words that we do not know
    seen: frozenset[str] = frozenset()  # in earlier steps
    parameters: frozenset[str] = frozenset()  # those that definitions are made of
    entangled: frozenset[str] = frozenset()  # by earlier formulas that we could not follow
    partly_known: frozenset[str] = frozenset()  # by facts that hold in part, and were not kept
    observed: frozenset[str] = frozenset()  # values in the step at hand, and not signal plus noise
    last_used: Mapping[Hypothesis, int] = field(default_factory=dict)  # by a confirmed step
    renewed: Mapping[str, int] = field(default_factory=dict)  # where a symbol last got a meaning
    next_end: int = END  # of any scope

    # Questions

    def about(self, names: Iterable[str]) -> list[Hypothesis]:
        return list(dict.fromkeys(fact for name in names for fact in self.facts.get(name, ())))

    def has(self, name: str, *ops: str) -> bool:
        """Whether a fact of one of these kinds is about the symbol."""
        facts = (fact.proposition for fact in self.facts.get(name, ()))
        return any(f.op in ops and (f.op == "independent" or _subject(f) == name) for f in facts)

    def is_random(self, name: str) -> bool:
        return self.has(name, "random", "identical", "independent")

    def law(self, label: Term) -> Law | None:
        """The law of the variable that an outcome's label names."""
        assert isinstance(label, Label | Sym)
        for name in dict.fromkeys((label.name, label.name[0].lower() + label.name[1:])):
            for fact in reversed(self.facts.get(name, ())):
                if (law := _law(fact.proposition)) and name_of(law.variable) == name:
                    return law
        return None

    def values_of(self, term: Term) -> tuple[Option, ...]:
        """The definitions that give the term a value, oldest first, each with that value."""
        candidates = self.definitions.get(key_of(term)) if is_head(term) else None
        return options(term, candidates) if candidates else ()

    def defines(self, term: Term) -> bool:
        return bool(self.values_of(term))

    def behind(self, term: Term) -> set[str]:
        """Its symbols, and all those that their definitions lead to."""
        found, pending = set[str](), list(free_symbols(term))
        while pending:
            if (name := pending.pop()) not in found:
                found.add(name)
                for rule in self.definitions.get(spelling(name), ()):
                    pending += free_symbols(rule.body).keys() - free_symbols(rule.head).keys()
        return found

    def local_definitions(self) -> Iterator[Definition]:
        """Those of this passage that a step may rest on."""
        every = (rule for rules in self.definitions.values() for rule in rules)
        return (rule for rule in every if self.is_local(rule) and rule.standing != "failing")

    @property
    def is_well_followed(self) -> bool:
        """Whether nearly every formula so far was understood."""
        return len(self.entangled) <= FEW_ENTANGLED

    def is_local(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.start >= self.passage.start and hypothesis.start > 0

    def is_sure(self, hypothesis: Hypothesis) -> bool:
        """Whether the author surely still means it here."""
        if hypothesis.strength == "conventional" or not hypothesis.start:
            return True
        if hypothesis.strength == "suggested" or self.is_renewed(hypothesis):
            return False
        if hypothesis in self.last_used:
            return self.paragraph - self.last_used[hypothesis] <= NEAR
        near = self.paragraph - hypothesis.paragraph <= NEAR
        return near and self.position < hypothesis.scope.sure_until

    def is_piecewise(self, rule: Definition, names: Iterable[str]) -> bool:
        """Whether it gives a number for some values of these alone, as "f(k) = 0 when k < m"."""
        cases = (f for f in self.about(names) if f.passing and f.paragraph == rule.paragraph)
        bounds = (f.proposition for f in cases if f.proposition.op in ("<", "<="))
        return not free_symbols(rule.body) and any(len(free_symbols(b)) > 1 for b in bounds)

    def is_renewed(self, hypothesis: Hypothesis) -> bool:
        """Whether later words may have given its subject a new meaning."""
        subjects = free_symbols(unquantified(hypothesis.proposition).args[0])
        return any(0 < hypothesis.start < self.renewed.get(spelling(n), 0) for n in subjects)

    # Changes

    def at(self, position: int, paragraph: int) -> Context:
        """Further on, where some scopes may have ended."""
        moved = replace(self, position=position, paragraph=paragraph)
        if position < self.next_end:
            return moved
        moved = moved.without(lambda hypothesis: hypothesis.scope.until <= position)
        ends = (hypothesis.scope.until for hypothesis in moved._hypotheses())
        return replace(moved, next_end=min(ends, default=END))

    def entering(self, passage: Passage) -> Context:
        """A symbol whose shape is declared again starts afresh."""
        stale = {
            *self.about(passage.redeclared),
            *(
                rule
                for name in passage.redeclared
                for rule in self.definitions.get(name, ())
                if rule.head.op in ("", "index")
            ),
        }
        return replace(
            self.without(stale.__contains__) if stale else self,
            passage=passage,
            equations=(),
            gradients={},
            assumed={},
            partly_known=frozenset(),
            symbols={**self.symbols, **passage.symbols},
            introduced=self.introduced | passage.introduced,
            described=(self.described - passage.redeclared) | passage.described,
            entangled=self.entangled - {*map(letter_of, passage.redeclared)},
            last_used={},
        )

    def without(self, has_ended: Callable[[Hypothesis], bool]) -> Context:
        """What was derived from a hypothesis ends with it."""
        ended = set(filter(has_ended, self._hypotheses()))
        if not ended:
            return self

        def kept(hypotheses: tuple[_H, ...]) -> tuple[_H, ...]:
            return tuple(h for h in hypotheses if h not in ended and ended.isdisjoint(h.rests_on))

        def table(old: Mapping[_K, tuple[_H, ...]]) -> dict[_K, tuple[_H, ...]]:
            return {key: new for key, hypotheses in old.items() if (new := kept(hypotheses))}

        return replace(
            self,
            facts=table(self.facts),
            definitions=table(self.definitions),
            equations=kept(self.equations),
            gradients=table(self.gradients),
        )

    def with_fact(self, fact: Hypothesis) -> Context:
        subject = _subject(fact.proposition)
        rivals = (old for old in self.about([subject]) if _subject(old.proposition) == subject)
        superseded = {old for old in rivals if _supersedes(fact, old)}
        superseded |= {old for old in self.about([subject]) if _are_opposite(fact, old)}
        context = self.without(superseded.__contains__) if superseded else self
        if superseded and _law(fact.proposition):
            context = context.without_quantities_of(subject)
        facts = dict(context.facts)
        for name in free_symbols(fact.proposition):
            known = facts.get(name, ())
            others = [old for old in known if old.proposition != fact.proposition]
            if len(others) == len(known) or (fact.start and not fact.passing):
                facts[name] = (*others[1 - FACTS_PER_SYMBOL :], fact)
        return replace(context, facts=facts, next_end=min(self.next_end, fact.scope.until))

    def with_definition(self, rule: Definition) -> Context:
        """A head keeps its first definition and its last few values."""
        key, context = key_of(rule.head), self
        same = [option.rule for option in self.values_of(rule.head)]
        if is_numbered(rule.head):  # an initial value
            same = [old for old in same if len(free_symbols(old.head)) == 1]
        if rule.afresh:
            outlasts = rule.scope.until if rule.passing else END
            replaced = {old for old in same if old.scope.until <= outlasts}
            context = self.without(replaced.__contains__) if replaced else self
            context = context.without_quantities_of(key)
        surplus = [old for old in same if old.head.op == rule.head.op][1:-3]
        kept = [old for old in context.definitions.get(key, ()) if old not in surplus]
        return replace(
            context,
            definitions={**context.definitions, key: (*kept[1 - DEFINITIONS_PER_NAME :], rule)},
            next_end=min(self.next_end, rule.scope.until),
        )

    def without_quantities_of(self, name: object) -> Context:
        """What a derivative or moment came to holds only while its symbols keep their meaning."""
        stale = {
            rule
            for key in ("derivative", "at", *QUANTITIES)
            for rule in self.definitions.get(key, ())
            if any(spelling(symbol) == name for symbol in free_symbols(rule.head))
        }
        return self.without(stale.__contains__) if stale else self

    def having_used(self, hypotheses: Iterable[Hypothesis]) -> Context:
        """A step that holds by a hypothesis shows that the author still means it."""
        recent = {h: at for h, at in self.last_used.items() if self.paragraph - at <= NEAR}
        return replace(self, last_used=recent | dict.fromkeys(hypotheses, self.paragraph))

    def _hypotheses(self) -> Iterator[Hypothesis]:
        yield from self.equations
        for table in (self.facts, self.definitions, self.gradients):
            for hypotheses in table.values():
                yield from hypotheses


def letter_of(name: str) -> str:
    """What all the views of a symbol share: x for x_1, \\hat{x} and the function x."""
    found = _LETTER.search(name)
    return found[0].lower() if found else name


def _supersedes(new: Hypothesis, old: Hypothesis) -> bool:
    """Of two facts about one symbol, a new case ends the last one, and a new law the old one."""
    if new.proposition == old.proposition:
        return False
    restricts = new.proposition.op not in ("real", "random")
    new_case = restricts and old.passing and old.scope.until != new.scope.until
    other_case = restricts and old.passing and new.passing and _are_rivals(new, old)
    return new_case or other_case or bool(_law(old.proposition) and _law(new.proposition))


def _are_opposite(new: Hypothesis, old: Hypothesis) -> bool:
    """As `a ≤ b` and `b < a` are, which belong to different cases."""
    a, b = unquantified(new.proposition), unquantified(old.proposition)
    return {a.op, b.op} <= {"<", "<="} and a.args == b.args[::-1]


def _are_rivals(new: Hypothesis, old: Hypothesis) -> bool:
    """The two bounds of `0 < x < 1` are one case."""
    return abs(new.start - old.start) > 24


def _law(proposition: Term) -> Law | None:
    inner = unquantified(proposition)
    return Law(*inner.args) if inner.op == "~" else None


def _subject(proposition: Term) -> str:
    """The symbol that a fact is about."""
    return next(filter(None, map(name_of, unquantified(proposition).args)), "")
