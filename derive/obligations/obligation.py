"""One obligation for each step."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from derive.context.context import Context
from derive.context.heads import has_order_term
from derive.context.hypotheses import Definition, Hypothesis, core
from derive.context.learning import Outcome, Purpose
from derive.context.unfolding import TooDeep, Unfolding, newest
from derive.obligations.consequences import from_equations
from derive.obligations.distributions import as_a_density, with_observations
from derive.obligations.goal import Goal
from derive.obligations.likelihoods import from_the_model
from derive.obligations.purposes import is_new_name, purpose_of
from derive.obligations.signs import Meaning, meaning_of
from derive.reading.model import EQUALS, USUAL, Claim, Reading
from derive.reading.quantify import MOMENTS
from derive.terms import (
    ZERO,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    subterms,
)
from derive.terms.kinds import spelling
from derive.terms.operators import BINDERS

EASY_TO_MEET = ("real", "integer", "random", "identical", "independent", "symmetric")
VALUE_LASTS = 2  # paragraphs in which a number is put in for a symbol that a step keeps


@dataclass(frozen=True, eq=False)
class Obligation:
    """The step holds if one of its `goals` does. They are one assertion, reached from different
    hypotheses: from the facts alone, from the model, or from an equation that is being solved."""

    claim: Claim
    left: Term
    right: Term
    context: Context
    purpose: Purpose
    meaning: Meaning
    derivations: tuple[Goal, ...] = ()
    reading: Reading = USUAL
    in_general: bool = False  # it may not rest on what words only suggest

    @property
    def goals(self) -> tuple[Goal, ...]:
        return *self.meaning.goals, *self.derivations

    def between(self, left: Term, right: Term) -> Obligation:
        """The same assertion of other sides."""
        return replace(self, left=left, right=right)

    def beyond(self, special: list[Hypothesis]) -> Obligation:
        """The same assertion, outside a special case."""
        return replace(self, context=self.context.without(special.__contains__), in_general=True)

    def on_its_own(self) -> Obligation:
        """The same assertion of arbitrary symbols. It keeps their traits, and those definitions
        that show what varies with what."""
        both, context = call("tuple", self.left, self.right), self.context
        parts = subterms(both)
        bound = {name_of(part.args[0]) for part in parts if part.op in BINDERS}
        bound.update(*(free_symbols(part.args[1]) for part in parts if part.op == "derivative"))

        def is_idle(hypothesis: Hypothesis) -> bool:
            if not isinstance(hypothesis, Definition):
                return core(hypothesis.proposition).op not in EASY_TO_MEET
            head = hypothesis.head
            is_fixed = contains(both, *MOMENTS) and not context.is_random(name_of(head))
            hidden = context.behind(hypothesis.body) - free_symbols(head).keys()
            return bound.isdisjoint(hidden) and not (
                is_fixed and any(map(context.is_random, hidden))
            )

        return replace(self, context=context.without(is_idle), in_general=True)


def obligation_of(
    claim: Claim, context: Context, above: Outcome | None, reading: Reading = USUAL
) -> Obligation | None:
    """None if a side cannot be read. `above` is the outcome of the row before it."""
    left, right = claim.term(claim.left, reading), claim.term(claim.right, reading)
    if left is None or right is None:
        return None
    left = _past_a_name(claim, left, context)
    context = with_observations(claim, left, right, _without_stale(context, left, right))
    try:
        meaning = meaning_of(claim, left, right, context)
    except ShapeError:
        meaning = Meaning((), (), "the shapes do not fit; state those of its symbols")
    if is_new_name(left, right, context) and not claim.previous:
        meaning = Meaning(())
    carries_on = not claim.previous or _carries_on_a_condition(claim, above)
    derivations: list[Goal] = []
    with suppress(ShapeError):  # the trial of its meaning reports that
        derivations += *from_the_model(claim, left, right, context), *as_a_density(claim, context)
        if claim.sign in EQUALS and carries_on and not has_order_term(right):
            derivations += from_equations(claim, left, right, context)
    purpose = purpose_of(claim, left, right, context)
    return Obligation(claim, left, right, context, purpose, meaning, (*derivations,), reading)


def _without_stale(context: Context, left: Term, right: Term) -> Context:
    """An author who keeps a symbol treats it as a variable. A number that it once stood for, or a
    far definition, would make the step a special case, in which wrong steps hold too. So would
    the old formula of a function that words have brought in anew."""
    before, after = free_symbols(left), free_symbols(right)
    varied = contains(call("tuple", left, right), "derivative")
    stale = {
        rule
        for name in after
        for rule in context.definitions.get(name, ())
        if rule.head.op in ("", "index") and rule.claim
        if (name in before and not varied and not context.is_sure(rule))
        or (rule.is_constant and context.paragraph - rule.paragraph > VALUE_LASTS)
    }
    for name in () if varied else before.keys() & after.keys() & context.definitions.keys():
        stale |= _values_behind(after[name], context)
    for name in map(spelling, after.keys() | before.keys()):
        functions = (r for r in context.definitions.get(name, ()) if r.head.op == "apply")
        stale |= {r for r in functions if 0 < r.start < context.renewed.get(name, 0)}
    return context.without(stale.__contains__) if stale else context


def _values_behind(symbol: Sym, context: Context) -> set[Definition]:
    """Those of earlier paragraphs that make the symbol a mere number, or would in their place."""
    unfolding = Unfolding(context, newest)
    with suppress(ShapeError, TooDeep):
        if not symbol.shape and not free_symbols(unfolding(symbol)):
            old = {r for r in unfolding.used if r.is_a_value and r.paragraph < context.paragraph}
            return old and old | _values_behind(symbol, context.without(old.__contains__))
    return set()


def _past_a_name(claim: Claim, left: Term, context: Context) -> Term:
    """In `a = g(x) = b` with g unknown, what can be checked is that a equals b."""
    previous = claim.previous
    if not previous or not claim.sign == previous.sign == "=" or left.op != "apply":
        return left
    named_here = all(option.rule.claim is previous for option in context.values_of(left))
    earlier = claim.term(previous.left)
    return earlier if named_here and earlier and earlier.args and earlier.op != "apply" else left


def _carries_on_a_condition(claim: Claim, above: Outcome | None) -> bool:
    """After `0 = c s`, a row `= s` is still the condition."""
    return bool(above and above.is_equation and (above.status != "unchecked" or claim.head == ZERO))
