"""A goal as the engines get it. Each form uses some of the obligation's hypotheses, so a proof of
any form is a proof of the goal. Short forms are easiest to prove, and whole ones say most."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive.context.heads import is_name
from derive.context.hypotheses import Definition, Hypothesis, core
from derive.context.matching import Option
from derive.context.relevance import Relevant, relevant, sizes_in
from derive.context.unfolding import Pick, TooDeep, Unfolding, newest, oldest
from derive.obligations.goal import Goal
from derive.obligations.obligation import EASY_TO_MEET, Obligation
from derive.obligations.possible import conventional
from derive.terms import (
    Num,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.complex import NoParts, in_parts, is_complex, with_conjugates_inside
from derive.terms.facts import Law

MAX_GROWTH = 500  # subterms that unfolding may add
_OF_REALS = ("real", "integer", "<", "<=", "in")
MAX_OPENED = 16  # definitions that are put in one by one


@dataclass(frozen=True, eq=False)
class Form:
    obligation: Obligation
    goal: Goal
    unfolding: Unfolding
    proposition: Term
    definitions: tuple[Definition, ...]
    facts: Relevant
    whole: bool  # every definition is put in
    with_equations: bool = False  # and with what goes without saying

    @property
    def known(self) -> tuple[Term, ...]:
        return tuple(self.facts)

    @property
    def laws(self) -> list[Law]:
        return [Law(*said.args) for said in map(core, self.facts) if said.op == "~"]

    @cached_property
    def uses(self) -> tuple[Hypothesis, ...]:
        premise = [self.goal.premise] if self.goal.premise else []
        return *self.definitions, *premise, *filter(None, self.facts.values())

    @cached_property
    def special(self) -> list[Hypothesis]:
        """What makes it a special case that the author may have left behind: a number or a
        case for a symbol, or a hypothesis that may no longer hold, or that words only suggest."""
        is_sure, premise = self.obligation.context.is_sure, self.goal.premise
        equations = (h for h in self.uses if core(h.proposition).op == "=" and h is not premise)
        far = [h for h in equations if not is_sure(h) or _is_a_value(core(h.proposition))]
        values = [rule for rule in self.definitions if rule.is_constant or rule.passing]
        suggested = (h for h in self.uses if h.strength == "suggested")
        cases = (h for h in self.uses if h.passing and _orders_symbols(h.proposition))
        powers = {name_of(p.args[0]) for p in subterms(self.proposition) if p.op == "pow"}
        events = (h for h in self.uses if not h.start and _is_an_event(h.proposition, powers))
        return list(dict.fromkeys((*values, *far, *suggested, *cases, *events)))

    @cached_property
    def fullest(self) -> Form:
        """With the equations in force, and the conventions. This form itself if there are none."""
        if self.with_equations:
            return self
        facts = _facts(self.obligation, self.goal, self.unfolding, self.proposition, True)
        facts |= {fact: source for fact, source in self.facts.items() if fact.op == "real"}
        unsaid = conventional(self.proposition, tuple(facts), self.obligation)
        facts |= {hypothesis.proposition: hypothesis for hypothesis in unsaid}
        return self if facts == self.facts else replace(self, facts=facts, with_equations=True)

    def with_fewer_facts(self) -> Iterator[Form]:
        """Without those that may no longer hold, and then without bounds and equations too."""
        is_sure = self.obligation.context.is_sure
        sure = {fact: h for fact, h in self.facts.items() if h is None or is_sure(h)}
        bare = {fact: h for fact, h in sure.items() if h is None or core(fact).op in EASY_TO_MEET}
        for more, fewer in pairwise((self.facts, sure, bare)):
            if fewer != more:
                yield replace(self, facts=fewer, whole=False)

    @property
    def guessed_scalars(self) -> list[str]:
        """Symbols that look like arrays, though nothing shows them to be."""
        return sorted(self.obligation.claim.shapes.guessed(self.proposition))

    @property
    def replaces_only_names(self) -> bool:
        """If so, what fails with these definitions put in fails without them too."""
        sides = (self.obligation.left, self.obligation.right)
        densities = any(contains(side, "conditional") for side in sides)
        return not densities and all(is_name(rule.head) for rule in self.definitions)


def forms(obligation: Obligation, goal: Goal, sound_only: bool = False) -> Iterator[Form]:
    """The likeliest to be decided comes first. Raises ShapeError if the sides do not fit."""
    picks = (_sound(newest), _sound(oldest)) if sound_only else (newest, oldest)
    latest, first = (Unfolding(obligation.context, pick) for pick in picks)
    if "held fixed" in suggested(obligation):
        latest.holds_fixed = first.holds_fixed = True
    shape(written := goal.build(obligation.left, obligation.right))
    seen: set[Term] = set()
    ways: tuple[Callable[[], Unfolding], ...] = (
        lambda: _sparing(obligation, goal, latest),
        first.anew,
        lambda: latest.anew(opens=lambda rule: False, opens_laws=False),
        latest.anew,
    )
    for way in ways:
        with suppress(ShapeError, TooDeep):
            form = form_of(obligation, goal, way())
            too_long = seen and form.proposition.size > written.size + MAX_GROWTH
            if form.proposition not in seen and not too_long:
                seen.add(form.proposition)
                yield form
                if not form.definitions and form.whole and not contains(written, "conditional"):
                    return


def _is_a_value(equation: Term) -> bool:
    return bool(name_of(equation.args[0])) and isinstance(equation.args[1], Num)


def _is_an_event(fact: Term, names: set[str]) -> bool:
    return fact.op == "in" and fact.args[1].op == "set" and name_of(fact.args[0]) in names


def _orders_symbols(fact: Term) -> bool:
    return fact.op == "<" and all(map(name_of, fact.args))


def suggested(obligation: Obligation) -> set[str]:
    return {suggestion.name for suggestion in obligation.claim.suggestions if suggestion.affirmed}


def form_of(obligation: Obligation, goal: Goal, unfolding: Unfolding) -> Form:
    """Raises ShapeError and TooDeep."""
    shape(written := goal.build(obligation.left, obligation.right))
    shape(proposition := unfolding(written, goal.varying))
    if not _is_coherent(proposition):
        raise ShapeError(proposition)
    proposition, real = over_the_reals(obligation, goal, proposition)
    definitions, whole = tuple(unfolding.used), not (unfolding.closed or unfolding.closed_laws)
    facts = _facts(obligation, goal, unfolding, proposition, False) | real
    return Form(obligation, goal, unfolding, proposition, definitions, facts, whole)


def over_the_reals(obligation: Obligation, goal: Goal, proposition: Term) -> tuple[Term, Relevant]:
    """An equation in its real and imaginary parts, with the symbols that are taken as real."""
    context, has_modulus = obligation.context, contains(proposition, "abs")
    if not (is_complex(proposition) or (has_modulus and context.passage.over_complex)):
        return proposition, {}
    stated = {name for name in free_symbols(proposition) if context.has(name, *_OF_REALS)}
    with suppress(NoParts):
        if goal.kind == "equal" and proposition.op == "=":
            split, real = in_parts(proposition, stated)
            facts = (call("real", symbol) for symbol in real)
            return split, {fact: Hypothesis(fact, "conventional") for fact in facts}
    if has_modulus:
        raise TooDeep
    return with_conjugates_inside(proposition), {}


def _facts(
    obligation: Obligation, goal: Goal, unfolding: Unfolding, proposition: Term, equations: bool
) -> Relevant:
    claim = obligation.claim
    beside = (Hypothesis(c, "stated", claim.start, claim.paragraph) for c in claim.conditions)
    return relevant(proposition, unfolding, goal.varying, tuple(beside), equations)


def _sound(pick: Pick) -> Pick:
    def pick_sound(options: Sequence[Option]) -> Option | None:
        return pick([option for option in options if option.rule.standing == "sound"])

    return pick_sound


def _sparing(obligation: Obligation, goal: Goal, like: Unfolding) -> Unfolding:
    """Unfold, newest first, only what stands on one side and not on the other."""
    opened: set[Definition] = set()
    laws = False
    for _ in range(MAX_OPENED):
        a, b = (like.anew(opens=opened.__contains__, opens_laws=laws) for _ in range(2))
        a(obligation.left, goal.varying)
        b(obligation.right, goal.varying)
        differing = [
            rule
            for one, other in ((a, b), (b, a))
            for head, rule in one.closed.items()
            if head not in other.closed
        ]
        if differing:
            opened.add(max(differing, key=lambda rule: rule.start))
        elif a.closed_laws != b.closed_laws:
            laws = True
        else:
            break
    return like.anew(opens=opened.__contains__, opens_laws=laws)


def _is_coherent(proposition: Term) -> bool:
    """A definition from another section may use a name with another shape."""
    free = free_symbols(proposition)
    symbols = {p for p in subterms(proposition) if isinstance(p, Sym) and p.name in free}
    symbols |= set(sizes_in(proposition).values())
    return len(symbols) == len({symbol.name for symbol in symbols})
