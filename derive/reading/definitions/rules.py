"""The definitions in force, each a rule that rewrites a head."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from derive.reading.definitions.heads import QUANTITIES, is_head, key_of
from derive.reading.definitions.matching import Instance, instance
from derive.reading.model import Claim
from derive.terms import ShapeError, Term, free_symbols, shape

Standing: TypeAlias = Literal["sound", "unchecked", "refuted"]

RULES_PER_NAME = 40


@dataclass(frozen=True, eq=False)
class Rule:
    """`head = body`. A rule without a claim is a convention, such as a bar for a mean."""

    head: Term
    body: Term
    claim: Claim | None = None
    standing: Standing = "sound"
    passage: int = 0
    fixed: bool = False  # a solution or an observation: it does not vary under a derivative

    @property
    def start(self) -> int:
        return self.claim.sign_span[0] if self.claim else -1


class Option(NamedTuple):
    """A rule that applies to a term."""

    rule: Rule
    value: Term
    instance: Instance
    body: Term  # the rule's, or one that is tried in its place


class Definitions:
    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        self._rules: defaultdict[object, list[Rule]] = defaultdict(list)
        self._matches: dict[Term, list[Option]] = {}  # until the rules change
        for rule in rules:
            self._rules[key_of(rule.head)].append(rule)

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rules in self._rules.values() for rule in rules)

    def of(self, key: object) -> list[Rule]:
        return self._rules.get(key, [])

    def alternatives(self, rules: Iterable[Rule]) -> Iterator[Rule]:
        """All the rules for the same names."""
        return (other for key in {key_of(rule.head) for rule in rules} for other in self.of(key))

    def add(self, rule: Rule, afresh: bool = False) -> None:
        """A head keeps its first rule and its last few."""
        rules = self._rules[key_of(rule.head)]
        same = [o.rule for o in self.matches(rule.head) if o.rule.head.op == rule.head.op or afresh]
        for old in same if afresh else same[1:-3]:
            rules.remove(old)
        if afresh:
            self.forget_quantities_of(rule.head)
        rules.append(rule)
        del rules[:-RULES_PER_NAME]
        self._matches.clear()

    def forget(
        self, unwanted: Callable[[Rule], bool], keys: Iterable[object] | None = None
    ) -> None:
        for key in self._rules.keys() & keys if keys is not None else list(self._rules):
            self._rules[key] = [rule for rule in self._rules[key] if not unwanted(rule)]
        self._matches.clear()

    def forget_quantities(self, unwanted: Callable[[Rule], bool]) -> None:
        """What a derivative or moment came to holds only while its symbols keep their meaning."""
        self.forget(unwanted, ["derivative", "at", *QUANTITIES])

    def forget_quantities_of(self, head: Term) -> None:
        name = key_of(head)
        self.forget_quantities(lambda old: name in {n.strip("{}") for n in free_symbols(old.head)})

    def matches(self, term: Term) -> list[Option]:
        """The rules that give the term a value, oldest first, each with that value."""
        rules = self._rules.get(key_of(term)) if is_head(term) else None
        if rules and term not in self._matches:
            self._matches[term] = self._options(term, rules)
        return self._matches[term] if rules else []

    def _options(self, term: Term, rules: list[Rule]) -> list[Option]:
        found = []
        for rule in rules:
            with suppress(ShapeError):
                use = instance(rule.head, rule.body, term, (other.head for other in rules))
                if use and len(shape(value := use(rule.body))) == len(shape(term)):
                    found.append(Option(rule, value, use, rule.body))
        return found
