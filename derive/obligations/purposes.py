"""What a relation is doing in the note, if it does not simply hold."""

from __future__ import annotations

from contextlib import suppress

from derive.context.context import Context
from derive.context.heads import derivative_variable, is_name, solved_for_head
from derive.context.hypotheses import Definition
from derive.context.learning import Purpose
from derive.context.unfolding import TooDeep, Unfolding
from derive.obligations.consequences import SOLVING
from derive.reading.model import EQUALS, Claim
from derive.reading.quantify import MOMENTS
from derive.terms import (
    ONE,
    ZERO,
    Facts,
    Num,
    ShapeError,
    Sym,
    Term,
    contains,
    free_symbols,
    name_of,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

RESTATED_WITHIN = 6  # paragraphs
CALCULATIONS = (*MOMENTS, "derivative", "integral", "limit")
_TRANSFORMS = ("pow", "log", "add", "div")


def purpose_of(claim: Claim, left: Term, right: Term, context: Context) -> Purpose:
    if _states_a_model(claim, left, right, context):
        return "update" if is_name(left) else "case"
    if claim.sign == r"\sim":
        return "claim" if left.op == right.op and left.op in DISTRIBUTIONS else "law"
    if claim.sign == r"\approx":
        return "claim"
    if claim.sign not in (*EQUALS, r"\propto"):
        imposed = claim.role in ("assume", "case", "define") or "premise" in claim.moods
        return "case" if imposed and not claim.previous else "bound"
    if claim.sign == "=:":
        return "name"
    return (_of_a_later_row if claim.previous else _of_an_opening)(claim, left, right, context)


def _states_a_model(claim: Claim, left: Term, right: Term, context: Context) -> bool:
    """A joint law, the law of a transform, a recurrence or a normalisation, of symbols that
    nothing else describes."""
    subjects = [left]
    if claim.sign == r"\sim" and left.op == "matrix":
        subjects = [entry for row in left.args for entry in row.args]
    elif claim.sign == r"\sim" and left.op in _TRANSFORMS and claim.role != "conclude":
        subjects = [*free_symbols(left).values()]
    elif claim.sign != "=" or claim.role != "conclude":
        return False
    elif left.op == "sum" and right == ONE and left.args[2].op == "index":
        subjects = [left.args[2]]
    elif left.op != "index" or left.args[0] not in subterms(right):
        return False
    is_alone = not (claim.previous or claim.following or claim.arrow or context.equations)
    is_free = (
        name_of(s) and not (context.defines(s) or context.law(Sym(name_of(s)))) for s in subjects
    )
    return is_alone and all(is_free)


def is_new_name(term: Term, other: Term, context: Context) -> bool:
    """Whether nothing is known of it. Only such a symbol is free to be defined."""
    name = name_of(term)
    mentioned = name in context.seen or name in free_symbols(other) or context.about([name])
    return is_name(term) and bool(name) and not (mentioned or context.defines(term))


def earlier_definitions(left: Term, right: Term, context: Context) -> list[Definition]:
    head, _ = solved_for_head(left, right) or (left, None)
    return [option.rule for option in context.values_of(head)]


def is_restated(claim: Claim, left: Term, right: Term, context: Context) -> bool:
    """A symbol defined twice is a claim, unless the note starts afresh."""
    rules = earlier_definitions(left, right, context)
    goal, concludes = "goal" in claim.moods, claim.role == "conclude"
    earlier = filter(context.is_local, rules)
    near = any(goal or claim.paragraph - rule.paragraph <= RESTATED_WITHIN for rule in earlier)
    afresh = claim.sign == ":=" or ("afresh" in claim.moods and not concludes and not goal)
    worked_out = concludes and any(free_symbols(rule.body) for rule in rules)
    return near and not afresh and claim.display and (bool(free_symbols(right)) or worked_out)


def _of_a_later_row(claim: Claim, left: Term, right: Term, context: Context) -> Purpose:
    head = claim.head or left
    if claim.sign in (":=", r"\equiv") and not is_name(right):
        return "case"
    if is_new_name(right, left, context):
        return "name"
    if left.op == "apply":
        if is_name(left) and solved_for_head(left, right) and not context.defines(left):
            return "definition"
    elif name_of(left) and name_of(head) and (name_of(right) or not free_symbols(right)):
        return "case"  # a = b = 1
    if right in (ZERO, ONE) and "afresh" in claim.moods:
        return "case"
    to_solve = (
        claim.moods & SOLVING or derivative_variable(head) or claim.role in ("assume", "case")
    )
    return "case" if right == ZERO and not claim.following and to_solve else "claim"


def _of_an_opening(claim: Claim, left: Term, right: Term, context: Context) -> Purpose:
    if claim.role == "case" or "premise" in claim.moods:
        return "case"
    if left.op == "pow" and is_name(left.args[0]) and not (claim.display or free_symbols(right)):
        return "case"  # the 3 in a remark such as θ^3 = 1/2 may be a label
    solved = solved_for_head(left, right)
    base = left.args[0] if left.op == "pow" else None
    if (
        base
        and not (isinstance(base, Sym) and base.shape)
        and _may_be_negative(name_of(base), context)
    ):
        return "condition"
    if is_name(left) and not solved and claim.role == "assume":
        return "condition"
    if is_name(left) and (not solved or ("update" in claim.moods and context.defines(left))):
        return "update"
    is_known = (left.op == "apply" and not right.args) or context.defines(
        right
    )  # as in "solve f(x) = u"
    ties_known = claim.role == "assume" and context.defines(left) and is_known
    if solved and _is_free_to_choose(solved[0], right, context) and not ties_known:
        return "definition"
    rewrites = claim.display and "aside" not in claim.moods and not is_name(right)
    if claim.role == "assume" or (claim.role == "define" and not rewrites) or claim.sign != "=":
        return "condition" if claim.sign != r"\propto" or claim.role == "assume" else "claim"
    if {ZERO, ONE} & {left, right}:
        ends_passage = claim is context.passage.last_claim and not claim.moods & SOLVING
        return "claim" if ends_passage and claim.role in ("state", "conclude") else "condition"
    is_result = name_of(right) in free_symbols(left) or context.defines(right)
    if is_name(right) and not (is_result or _works_out_to_a_symbol(left, right, context)):
        return "name"
    return "claim"


def _may_be_negative(name: str, context: Context) -> bool:
    """Then its square does not give its value."""
    domain = Facts(fact.proposition for fact in context.about([name])).domains[name]
    return not domain.lower and bool(domain.upper or "real" in domain.traits)


def _is_free_to_choose(head: Term, right: Term, context: Context) -> bool:
    """Whether the head's value is the author's to choose, and does not follow from the note."""
    if is_name(head) and (head.op != "conditional" or context.defines(head)):
        return True
    unfolding = Unfolding(context)
    try:
        abstract = contains(unfolded := unfolding(head), "conditional")
    except (ShapeError, TooDeep):
        return True
    if unfolding.guessed:
        return True
    if head.op in MOMENTS:
        is_open = contains(unfolded, *MOMENTS) or not contains(unfolded, "integral")
        return is_open and _is_a_bare_moment(head, context) and not contains(right, *MOMENTS)
    return derivative_variable(head) is None and (abstract or head.op not in _DETERMINED)


_DETERMINED = ("conditional", "divergence")  # by the laws, where the note states them


def _is_a_bare_moment(moment: Term, context: Context) -> bool:
    """Such as E[X] or E[XY], of variables whose distribution is not stated."""
    parts = (p for arg in moment.args for p in (arg.args if arg.op in ("mul", "pow") else [arg]))
    factors = [part for part in parts if not isinstance(part, Num)]
    random = [s for name, s in free_symbols(moment).items() if context.is_random(name)]
    undefined = all(name_of(factor) and not context.defines(factor) for factor in factors)
    return undefined and len(factors) <= 2 and not all(map(context.law, random))


def _works_out_to_a_symbol(left: Term, right: Term, context: Context) -> bool:
    """As `E[2Z + m] = m` does, which gives no new meaning to m."""
    if name_of(right) not in context.introduced:
        return False
    unfolding = Unfolding(context)
    with suppress(ShapeError, TooDeep):
        unfolding(left)
    return bool(unfolding.used) or contains(left, *CALCULATIONS)
