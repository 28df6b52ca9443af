"""What a relation that does not hold in general is doing in the note."""

from __future__ import annotations

from typing import Literal, TypeAlias

from derive.judge.case import Case
from derive.judge.confirming import compares_laws
from derive.judge.equations import derivative_variable
from derive.judge.meanings import EQUALS
from derive.reading.definitions import Rule, is_name, solved_for_head
from derive.reading.quantify import MOMENTS
from derive.terms import ONE, ZERO, Num, Term, contains, free_symbols, name_of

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
SOLVING = frozenset({"solving", "stationary"})
RESTATED_WITHIN = 6  # paragraphs


def purpose_of(case: Case) -> Purpose:
    claim = case.claim
    if claim.sign == r"\sim":
        return "claim" if compares_laws(case.left, case.right) else "law"
    if claim.sign not in (*EQUALS, r"\propto"):
        imposed = claim.role in ("assume", "case", "define") or "premise" in claim.moods
        return "case" if imposed and not claim.previous else "bound"
    if claim.sign == "=:":
        return "name"
    return _of_a_later_row(case) if claim.previous else _of_an_opening(case)


def _of_a_later_row(case: Case) -> Purpose:
    claim, left, right = case.claim, case.left, case.right
    if case.is_new_name(right):
        return "name"
    if left.op == "apply":
        if is_name(left) and solved_for_head(left, right) and not case.is_defined(left):
            return "definition"
    elif name_of(left) and name_of(case.head) and not free_symbols(right):
        return "case"  # a = b = 1
    if right in (ZERO, ONE) and "afresh" in claim.moods:
        return "case"
    to_solve = claim.moods & SOLVING or derivative_variable(case.head) or claim.role != "state"
    return "case" if right == ZERO and not claim.following and to_solve else "claim"


def _of_an_opening(case: Case) -> Purpose:
    claim, left, right = case.claim, case.left, case.right
    if claim.role == "case" or ("premise" in claim.moods and not claim.arrow):
        return "case"
    if left.op == "pow" and is_name(left.args[0]) and not (claim.display or free_symbols(right)):
        return "case"  # the 3 in a remark such as θ^3 = 1/2 may be a label
    solved = solved_for_head(left, right)
    if is_name(left) and (not solved or ("update" in claim.moods and case.is_defined(left))):
        return "update"
    ties_known = claim.role == "assume" and case.is_defined(left) and case.is_defined(right)
    if solved and _is_free_to_choose(case, solved[0]) and not ties_known:
        return "definition"
    rewrites = claim.display and "aside" not in claim.moods and not is_name(right)
    if claim.role == "assume" or (claim.role == "define" and not rewrites) or claim.sign == ":=":
        return "condition"
    if {ZERO, ONE} & {left, right}:
        ends_passage = claim is case.record.last_claim and not claim.moods & SOLVING
        return "claim" if ends_passage and claim.role in ("state", "conclude") else "condition"
    simplifies = claim.role == "conclude" and list(free_symbols(left)) == [name_of(right)]
    if is_name(right) and not (
        simplifies or case.is_defined(right) or _works_out_to_a_symbol(case)
    ):
        return "name"
    return "claim"


def _is_free_to_choose(case: Case, head: Term) -> bool:
    """Whether the head's value is the author's to choose, and does not follow from the note."""
    trial = next(iter(case.direct_trials), None)
    abstract = trial is not None and contains(trial.proposition.args[0], "conditional")
    if is_name(head):
        return head.op != "conditional" or not trial or abstract or case.is_defined(head)
    if trial is None:
        return not case.bench.misfit
    if trial.unfolding.guessed:
        return True
    if head.op in MOMENTS:
        return _is_a_bare_moment(case, head) and not contains(case.right, *MOMENTS)
    return derivative_variable(head) is None and (abstract or head.op != "divergence")


def _is_a_bare_moment(case: Case, moment: Term) -> bool:
    """Such as E[X] or E[XY], of variables whose distribution is not stated."""
    parts = (p for arg in moment.args for p in (arg.args if arg.op in ("mul", "pow") else [arg]))
    factors = [part for part in parts if not isinstance(part, Num)]
    random = [s for name, s in free_symbols(moment).items() if case.scope.is_random(name)]
    undefined = all(name_of(factor) and not case.is_defined(factor) for factor in factors)
    return undefined and len(factors) <= 2 and not all(map(case.scope.law, random))


def _works_out_to_a_symbol(case: Case) -> bool:
    """As `E[2Z + m] = m` does, which gives no new meaning to m."""
    if not case.tried or name_of(case.right) not in case.scope.introduced:
        return False
    return bool(case.tried[0].rules) or contains(case.left, *MOMENTS, "derivative", "integral")


def rules_for_head(case: Case) -> list[Rule]:
    head, _ = solved_for_head(case.left, case.right) or (case.left, None)
    return [option.rule for option in case.scope.definitions.matches(head)]


def is_restated(case: Case) -> bool:
    """A symbol defined twice is a claim, unless the note starts afresh."""
    claim, rules = case.claim, rules_for_head(case)
    goal, concludes = "goal" in claim.moods, claim.role == "conclude"
    earlier = [rule.claim for rule in rules if rule.passage == case.scope.number and rule.claim]
    near = any(goal or claim.paragraph - other.paragraph <= RESTATED_WITHIN for other in earlier)
    afresh = claim.sign == ":=" or ("afresh" in claim.moods and not concludes and not goal)
    worked_out = concludes and any(free_symbols(rule.body) for rule in rules)
    return near and not afresh and claim.display and (bool(free_symbols(case.right)) or worked_out)
