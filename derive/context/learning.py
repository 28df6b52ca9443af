"""The next context: what a sentence's facts and a decided step add to what is known."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias, get_args

from derive.context.context import Context, letter_of
from derive.context.contraries import contrary_to
from derive.context.conventions import conventional_definitions
from derive.context.domains import LIMITED, Domain
from derive.context.heads import (
    derivative_variable,
    has_order_term,
    is_name,
    key_of,
    solved_for_head,
    up_to_a_factor,
)
from derive.context.hypotheses import (
    Definition,
    Equation,
    Hypothesis,
    Lifetime,
    Scope,
    Standing,
    Strength,
    core,
)
from derive.reading.model import EQUALS, Claim, EndOfCase, Fact, Passage, Renewal, Retraction
from derive.reading.notation.events import COMPARISONS
from derive.reading.notation.opaque import cause_of
from derive.reading.notation.symbols import plain_name
from derive.reading.quantify import MOMENTS, for_all, free_indices
from derive.terms import ZERO, Num, Term, call, free_symbols, name_of, shape
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling

Purpose: TypeAlias = Literal[
    "claim",  # it is meant to hold
    "bound",  # so is this inequality
    "law",  # X ~ N(0, 1)
    "definition",  # of its left side
    "name",  # for its left side
    "condition",  # imposed from here on
    "case",  # imposed for a while
    "update",  # w = w - g
]
Status: TypeAlias = Literal["confirmed", "given", "unchecked", "failing"]
_BEST_TO_WORST = get_args(Standing)
_RETRACTED = {"independent": "independent", "symmetric": "symmetric", "orthogonal": "orthonormal"}
_KEPT_EQUATIONS = 4
_ROWS_LOOKED_BACK = 20


@dataclass(frozen=True)
class Outcome:
    """What became of a step, as far as later steps need to know."""

    status: Status
    purpose: Purpose
    above: Outcome | None = None  # of the row before it in its chain
    uses: tuple[Hypothesis, ...] = ()
    is_equation: bool = False  # it holds only for some values: a condition, or a consequence of one
    by_model: bool = False  # its left side names what the model gives
    healed: bool = False  # it is right again after a failing row
    slip: Claim | None = None  # the line to blame, if it fails
    mended: Term | None = None  # its right side as it should be
    may_redefine: bool = False  # it is a slip, or gives its left side a new meaning
    standing: Standing = "sound"

    @property
    def in_an_equation(self) -> bool:
        """Whether it is one, or its chain opens with one."""
        first = self
        for _ in range(_ROWS_LOOKED_BACK):
            first = first.above or first
        return self.is_equation or first.is_equation

    def settled(self) -> Outcome:
        """A row is no sounder than the rows above it and the lines that it rests on."""
        if self.healed:
            return self
        standings = [hypothesis.standing for hypothesis in self.uses]
        standings += [self.status] if self.status in _BEST_TO_WORST else []  # type: ignore[list-item]
        above = self.above or Outcome("given", self.purpose)
        worst = max([above.standing, *standings], key=_BEST_TO_WORST.index)
        return replace(self, standing=worst, slip=above.slip or self.slip)


def entering(context: Context, passage: Passage) -> Context:
    context = context.entering(passage)
    implied = (equation.args for equation in passage.implied)
    for head, body in (*implied, *conventional_definitions(passage.symbols, passage.key_words)):
        if not context.defines(head):
            context = context.with_definition(Definition(call("=", head, body), "conventional"))
    return context


def told(context: Context, item: Fact | Renewal | Retraction | EndOfCase) -> Context:
    if isinstance(item, Renewal):
        renewed = {**context.renewed, **dict.fromkeys(item.names, item.start)}
        partly_known = context.partly_known | item.names if item.in_part else context.partly_known
        return replace(context, renewed=renewed, partly_known=partly_known)
    if isinstance(item, Retraction):
        return context.without(lambda fact: fact.proposition.op == _RETRACTED.get(item.name))
    if isinstance(item, EndOfCase):
        about = item.names and context.about(item.names)
        return context.without(lambda case: case.passing and (about is None or case in about))
    stated, place = item.proposition, item.place
    context = context.at(max(item.start, context.position), place.number)
    lifetime: Lifetime = "equation" if core(stated).op == "=" else "declaration"
    if item.passing:
        lifetime = "working" if stated.op in ("in", "!=", "and") else "case"
    scope = Scope.of(lifetime, place) if item.start else Scope()
    fact = Hypothesis(stated, "stated", item.start, place.number, scope, passing=item.passing)
    for old in context.about(free_symbols(stated)) if item.implied else ():
        if old.proposition == stated:
            fact = replace(fact, said_at=old.said_at or old.start)
    return _with_fact(context, fact)


def _with_fact(context: Context, fact: Hypothesis) -> Context:
    """It ends the definitions that it contradicts, which may come back after a passing case."""
    if ended := contrary_to(fact.proposition, context):
        unsure = {name_of(rule.head) for rule in ended if fact.passing}
        context = context.without(ended.__contains__)
        context = replace(context, partly_known=context.partly_known | unsure)
    return context.with_fact(fact)


def learned(context: Context, claim: Claim, outcome: Outcome) -> Context:
    """Raises ShapeError."""
    left, right = claim.term(claim.left), claim.term(claim.right)
    context = _having_seen(context, claim, outcome, left, right)
    if outcome.status == "confirmed":
        context = context.having_used(outcome.uses)
    if left is None or right is None:
        return context
    if outcome.may_redefine:  # so neither meaning is to be relied on
        old = {option.rule for option in context.values_of(left)}
        context = context.without(old.__contains__)
    if claim.role == "assume" and not claim.previous and outcome.status != "failing":
        context = replace(context, assumed={**context.assumed, (left, claim.sign, right): claim})
    lesson, head = _Lesson(context, claim, outcome), claim.head
    if claim.sign == r"\sim":
        if head and name_of(head) and right.op in DISTRIBUTIONS and outcome.status != "failing":
            lesson.assume(call("~", head, right), "declaration")
    elif claim.sign in (*EQUALS, r"\propto"):
        lesson.equation(left, right)
    elif claim.sign in COMPARISONS and outcome.status == "given":
        lesson.assume(COMPARISONS[claim.sign](left, right), "equation")
    return lesson.context


def _having_seen(
    context: Context, claim: Claim, outcome: Outcome, left: Term | None, right: Term | None
) -> Context:
    """A formula that we cannot follow may tie its symbols, or give its left side a new meaning."""
    names = {name for side in (left, right) if side for name in free_symbols(side)}
    context = replace(context, seen=context.seen | names)
    if outcome.status in ("confirmed", "failing") or outcome.healed:
        return context
    if left and right and outcome.purpose == "definition" and not claim.previous:
        return _entangling(context, [name_of(left)] if cause_of(right) else [])
    if left and not right and is_name(left) and not claim.previous:
        context = told(context, Renewal(frozenset([spelling(name_of(left))]), claim.start))
    is_assumed = outcome.status == "given" and outcome.purpose == "condition"
    return (
        context if is_assumed else _entangling(context, {*claim.left.letters, *claim.right.letters})
    )


def _entangling(context: Context, names: Iterable[str]) -> Context:
    return replace(context, entangled=context.entangled | set(map(letter_of, names)))


class _Lesson:
    """Adds what one step establishes to `context`."""

    def __init__(self, context: Context, claim: Claim, outcome: Outcome) -> None:
        self.context, self.claim, self.outcome = context, claim, outcome
        self.is_case = claim.opening.role == "case" or "premise" in claim.moods

    def _source(self, lifetime: Lifetime, standing: Standing) -> dict[str, Any]:
        """The fields that all hypotheses from this step share."""
        claim, outcome = self.claim, self.outcome
        strength: Strength = "stated" if outcome.status == "given" else "derived"
        uses = outcome.uses if outcome.status == "confirmed" else ()
        return {
            "strength": strength,
            "start": claim.start,
            "paragraph": claim.paragraph,
            "scope": Scope.of("case" if self.is_case else lifetime, claim.place),
            "claim": outcome.slip if standing == "failing" else claim,
            "standing": standing,
            "rests_on": frozenset(h for used in uses for h in (used, *used.rests_on)),
            "passing": self.is_case,
        }

    def assume(self, proposition: Term, lifetime: Lifetime) -> None:
        shape(proposition)
        known = [fact.proposition for fact in self.context.about(free_symbols(proposition))]
        closed = for_all(proposition, *self.claim.conditions, *known)
        fact = Hypothesis(closed, **self._source(lifetime, "sound"))
        self.context = _with_fact(self.context, fact)

    def equation(self, left: Term, right: Term) -> None:
        claim, outcome, head = self.claim, self.outcome, self.claim.head
        if "equivalent" in claim.moods and outcome.status == "given" and not claim.previous:
            self._work_on(left, right, "sound")  # what follows must imply it, so cannot assume it
            return
        if outcome.mended:
            self._value(left, outcome.mended, "sound")
        self._value(left, right, outcome.standing)
        names_a_function = claim.previous and left.op == "apply" and not self.context.defines(left)
        if names_a_function and solved_for_head(left, right):
            self._add(left, right, "definition", outcome.standing)
        elif (
            outcome.status in ("given", "unchecked") and claim.sign in EQUALS and not outcome.healed
        ):
            self._constrain(left, right)
        if head and not self._is_imposed_midway and ZERO not in (head, right):
            self._gradient(head, right)

    @property
    def _is_imposed_midway(self) -> bool:
        """As the last sign of `f'(x) = 2x - 1 = 0` is."""
        return self.outcome.status == "given" and self.claim.previous is not None

    def _value(self, left: Term, value: Term, standing: Standing) -> None:
        """A row gives the head of its chain a value, or carries on an equation."""
        claim, outcome = self.claim, self.outcome
        if claim.head and not self._is_imposed_midway:
            left = claim.head
            unbroken = all(link.sign in (*EQUALS, r"\propto") for link in claim.rows_above())
            if unbroken and (outcome.status, outcome.purpose) != ("given", "condition"):
                self._define(left, value, standing)
        defines = is_name(left) and solved_for_head(left, value) and outcome.purpose != "condition"
        if outcome.in_an_equation and not defines:
            self._work_on(left, value, standing)

    def _work_on(self, left: Term, right: Term, standing: Standing) -> None:
        recent = self.context.equations[1 - _KEPT_EQUATIONS :]
        earlier = (e for e in recent if not self._is_earlier_row(e))
        equations = (*earlier, self._equation(left, right, standing))
        self.context = replace(self.context, equations=equations)

    def _is_earlier_row(self, equation: Equation) -> bool:
        source = equation.claim
        return bool(source and source.opening is self.claim.opening and source is not self.claim)

    def _equation(
        self, left: Term, right: Term, standing: Standing, stationary: bool = False
    ) -> Equation:
        source = self._source("working", standing)
        source.update(rests_on=frozenset(), scope=Scope.of("solving", self.claim.place))
        return Equation(call("=", left, right), **source, stationary=stationary)

    def _gradient(self, head: Term, value: Term) -> None:
        """A derivative that is worked out may be set to zero later, with words alone."""
        if variable := derivative_variable(head):
            standing = self.outcome.standing
            found = [self._equation(value, ZERO, standing, stationary=True)]
            if standing == "failing":
                found.insert(0, self._equation(head, ZERO, "sound", stationary=True))
            gradients = {**self.context.gradients, plain_name(variable.name): tuple(found)}
            self.context = replace(self.context, gradients=gradients)

    def _define(self, head: Term, value: Term, standing: Standing) -> None:
        claim, outcome = self.claim, self.outcome
        solved = solved_for_head(head, value)
        if not solved or (derivative_variable(head) and value == ZERO) or has_order_term(value):
            return
        head, value = solved
        follows_from_facts = outcome.status == "confirmed" and not outcome.is_equation
        is_bare = is_name(head) and not self.context.defines(head)
        if is_bare and follows_from_facts and not outcome.by_model:
            return  # the facts say more
        if self._covers_some_members(head, value):
            return
        if outcome.status == "given":
            parameters = self.context.parameters | free_symbols(value).keys()
            self.context = replace(self.context, parameters=parameters)
        if any(link.sign == r"\propto" for link in claim.rows_above()):
            value = up_to_a_factor(head, value, claim.start)
        lifetime: Lifetime = "definition" if is_name(head) else "working"
        if is_name(head) and not free_symbols(value) and head.op != "conditional":
            lifetime = "value"
        if self.is_case:
            self.context = self.context.without_quantities_of(key_of(head))
        alias = is_name(value) and not self.context.defines(value)
        is_new = not (claim.previous or alias or follows_from_facts or outcome.status == "failing")
        self._add(head, value, lifetime, standing, afresh=is_new and is_name(head))

    def _add(
        self, head: Term, value: Term, lifetime: Lifetime, standing: Standing, afresh: bool = False
    ) -> None:
        shape(equation := call("=", head, value))
        fields = self._source(lifetime, standing)
        fields |= {"afresh": afresh and standing != "failing", "fixed": self._is_fixed(head, value)}
        domain = Domain.stated(head, self._bounds_beside(head))
        rule = Definition(equation, **fields, domain=domain)
        context = self.context.with_definition(rule)
        near = (f for f in context.about([name_of(head)]) if f.paragraph == rule.paragraph)
        ended = {old for fact in near for old in contrary_to(fact.proposition, context)} - {rule}
        self.context = context.without(ended.__contains__) if ended else context

    def _bounds_beside(self, head: Term) -> tuple[Term, ...]:
        """Those after it in its sentence, and those of the case that it stands in."""
        claim = self.claim
        facts = (
            fact.proposition
            for fact in self.context.about(free_symbols(head))
            if fact.start > claim.start or (fact.passing and fact.paragraph == claim.paragraph)
        )
        return *facts, *claim.conditions

    def _covers_some_members(self, head: Term, value: Term) -> bool:
        """`x_i = 0 for i ≥ 3` does not define the whole family, nor does `x_i = 0 for i ≠ j`."""
        indices, claim = free_indices(head), self.claim
        if any(map(self.context.defines, indices)):
            return True
        about = self.context.about(index.name for index in indices)
        nearby = [fact.proposition for fact in about if fact.paragraph == claim.paragraph]
        bounds = (*nearby, *claim.conditions)
        is_limited = claim.moods & LIMITED or any(bound.op == "<" for bound in bounds)
        if indices and not free_symbols(value) and is_limited:
            return True
        return any(
            bound.op == "!="
            or (bound.op in ("<", "<=") and isinstance(low := bound.args[0], Num) and low.value > 1)
            for bound in bounds
            if bound.args and bound.args[-1] in indices
        )

    def _is_fixed(self, head: Term, value: Term) -> bool:
        """Whether it is a solution, an estimate or an observation."""
        solution = self.outcome.is_equation and self.outcome.status == "confirmed"
        estimate = plain_name(name_of(head)) != name_of(head) and "stationary" in self.claim.moods
        random = any(map(self.context.is_random, free_symbols(value)))
        return solution or estimate or (head.op in ("", "index") and random)

    def _constrain(self, left: Term, right: Term) -> None:
        """An equation that defines no name on its left defines one on its right, or is a
        condition."""
        claim, given = self.claim, self.outcome.status == "given"
        solved, reverse = solved_for_head(left, right), solved_for_head(right, left)
        imposed = given and self.outcome.purpose == "condition"
        if solved and is_name(solved[0]) and not claim.previous and not (imposed and left.args):
            return
        names_a_slope = derivative_variable(left) in right.args[1:] and right.op == "apply"
        may_name = (names_a_slope or not imposed) and left.op not in MOMENTS
        if reverse and may_name and self._is_unused_name(reverse[0]):
            self._add(*reverse, "definition", "sound" if given else "unchecked")
        elif given and derivative_variable(claim.head or left) is None:
            self.assume(call("=", left, right), "equation")

    def _is_unused_name(self, term: Term) -> bool:
        context = self.context
        sizes = {name_of(size) for symbol in context.symbols.values() for size in symbol.shape}
        taken = name_of(term) in sizes or name_of(term) in context.passage.declared
        return is_name(term) and not taken and not context.defines(term)
