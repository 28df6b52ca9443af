"""Does a symbol stand for more than one number, as is the custom?"""

from __future__ import annotations

import re

from derive.context.domains import LIMITED
from derive.judge.doubts.doubt import Doubt
from derive.judge.evidence import spot_check
from derive.judge.failures import Failure
from derive.numeric import Agreement
from derive.reading.notation.grammar import PLUS_MINUS
from derive.terms import (
    ONE,
    ZERO,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    substitute,
    subterms,
)

_OF_INTEGRATION = re.compile(r"[Cc](?:_\d)?")
_OTHER_VALUES = {
    "measured": "is that converted to another unit?",  # "r = 5 percent" is put in as 0.05
    "changed": "do the words before this step change it?",
    "rival": "is the other number of that sentence meant?",
}


def may_mean_either_sign(failure: Failure) -> Doubt | None:
    """With ± on one side only, both signs cannot be meant at once."""
    proposition, name = failure.fullest.form.proposition, PLUS_MINUS.name
    if proposition.op != "=" or sum(name in free_symbols(side) for side in proposition.args) != 1:
        return None
    gap = proposition.args[0] - proposition.args[1]
    plus, minus = (substitute(gap, {name: sign}) for sign in (ONE, -ONE))
    if not shape(gap) and _agree(plus * minus, ZERO, failure):
        return Doubt("loose", "it holds for one of the two signs")
    return None


def may_renew_its_constant(failure: Failure) -> Doubt | None:
    """A constant of integration keeps its name as it absorbs others: `e^{x + C} = C e^x`."""
    proposition, claim = failure.fullest.form.proposition, failure.claim
    if proposition.op != "=":
        return None
    left, right = proposition.args
    given = free_symbols(claim.head) if claim.previous and claim.head else {"c"}
    added = {name_of(term) for part in subterms(left) if part.op == "add" for term in part.args}
    for name in sorted(added & free_symbols(right).keys()):
        is_new = name not in given and not failure.context.about([name])
        if _OF_INTEGRATION.fullmatch(name) and is_new and _follows_calculus(failure):
            before = substitute(left, {name: ZERO})
            if any(_agree(before, substitute(right, {name: c}), failure) for c in (ZERO, ONE)):
                return Doubt("loose", f"it holds if ${name}$ is a new constant on the right")
    return None


def may_mean_another_value(failure: Failure) -> Doubt | None:
    for rule in failure.fullest.form.definitions:
        for mood, question in _OTHER_VALUES.items():
            source = failure.claim if mood == "changed" else rule.claim
            if rule.is_a_value and source and mood in source.moods:
                finding = "it fails with the number on line {line}"
                return Doubt("loose", finding, question, source=rule.start)
    return None


def may_have_moved_on(failure: Failure) -> Doubt | None:
    """Words can change a function or a law, or name a point, with no formula that says so."""
    claim, left, right = failure.claim, failure.obligation.left, failure.obligation.right
    if claim.previous or "all read" in claim.moods or "led" not in claim.moods:
        return None
    values = (option.rule for option in failure.context.values_of(left))
    for rule in values:
        if rule.strength == "derived" and rule.standing == "sound" and not free_symbols(right):
            question = "has something changed since?"
            return Doubt("loose", "it differs from line {line}", question, source=rule.start)
    arguments = left.args[1:] if left.op in ("apply", "derivative") else ()
    is_general = any(isinstance(argument, Sym) for argument in arguments)
    if is_general and failure.fullest.form.definitions and not free_symbols(right):
        return Doubt("loose", "it does not hold in general", "is it meant at one point?")
    return None


def may_be_one_piece(failure: Failure) -> Doubt | None:
    """Words may limit a function's formula to values that we could not work out."""
    for rule in failure.fullest.form.definitions:
        is_limited = rule.claim and rule.claim.moods & LIMITED
        if is_limited and rule.head.op in ("apply", "index") and not rule.domain:
            finding = "it fails if the formula on line {line} holds everywhere"
            return Doubt("loose", finding, "does it?", source=rule.start)
    return None


def _follows_calculus(failure: Failure) -> bool:
    claims = (c for c in failure.context.passage.claims if c.start <= failure.claim.start)
    sides = (side.raw() for claim in claims for side in (claim.left, claim.right))
    return any(contains(side, "integral", "derivative") for side in sides if side)


def _agree(left: Term, right: Term, failure: Failure) -> bool:
    return isinstance(spot_check(call("=", left, right), failure.fullest.form.known), Agreement)
