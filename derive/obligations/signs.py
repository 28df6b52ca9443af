"""What a relation sign asserts, given its sides and its sentence."""

from __future__ import annotations

from typing import NamedTuple

from derive.context.context import Context
from derive.context.heads import has_order_term, is_normalised, is_order_term
from derive.context.model import is_posterior_in_form
from derive.obligations import constants
from derive.obligations.antiderivatives import antiderivative
from derive.obligations.convexity import for_convex
from derive.obligations.distributions import has_the_law, with_values
from derive.obligations.expansions import expansion, in_a_limit
from derive.obligations.goal import Goal
from derive.obligations.induction import by_induction
from derive.obligations.rounding import rounds_in_part, rounds_to
from derive.reading.model import Claim
from derive.reading.notation.events import COMPARISONS
from derive.terms import ShapeError, Term, call, contains, subterms
from derive.terms.distributions import DISTRIBUTIONS

_EQUAL = Goal("equal", lambda left, right: call("=", *with_values(left, right)))
_BESIDE_A_REMAINDER = Goal("equal", _EQUAL.build, "with the same remainder")


class Meaning(NamedTuple):
    goals: tuple[Goal, ...]  # the first is the meaning; the others are special ways to meet it
    looser: tuple[Goal, ...] = ()  # what the author may have meant instead: these only rescue
    obstacle: str = ""  # why there is no goal


def meaning_of(claim: Claim, left: Term, right: Term, context: Context) -> Meaning:
    if has_order_term(both := call("tuple", left, right)):
        if claim.sign == "=" and (goal := in_a_limit(left, right) or expansion(claim, left, right)):
            return Meaning((goal,))
        same = claim.sign == "=" and _remainders(left) == _remainders(right)
        obstacle = "derive checks a remainder only where it is a power of a small number"
        return Meaning((_BESIDE_A_REMAINDER,) * same, (), obstacle)
    if claim.sign in COMPARISONS and claim.sign != "=":
        order = COMPARISONS[claim.sign]
        return Meaning((for_convex(claim, both, order, context) or Goal("ordered", order),))
    if left.op == right.op and left.op in DISTRIBUTIONS:
        return Meaning((Goal("equal", _same_parameters),))
    if claim.sign == r"\sim":
        unknown = "derive cannot tell the distribution of this quantity"
        return Meaning(tuple(has_the_law(left, right, context)), (), unknown)
    in_part = claim.sign in ("=", r"\approx") and rounds_in_part(claim, left, right)
    if rounded := rounds_to(claim, left, right, context) or in_part:
        return Meaning((_EQUAL, rounded))
    if claim.sign == r"\approx":
        return Meaning((), (), "an approximation with no stated error")
    if indefinite := antiderivative(claim, left, right, context):
        return Meaning((indefinite,))
    meaning = _equality(claim, left, right, context)
    if meaning.goals == (_EQUAL,) and (induction := by_induction(left, right, context)):
        return meaning._replace(goals=(induction, _EQUAL))
    return meaning


def _remainders(side: Term) -> set[Term]:
    return set(filter(is_order_term, subterms(side)))


def _equality(claim: Claim, left: Term, right: Term, context: Context) -> Meaning:
    """Exact, unless the sign, a constant or the words say that it is up to a constant."""
    named = constants.constants_in(claim, left, right, context)
    relation = constants.relation_of(claim, left, right, named)
    if not relation and _are_normalised(left, right, context):
        relation = "proportional"
    choices = constants.variables_of_constant(claim, left, right, named)
    if not relation:
        weakened = any(row.sign == r"\propto" for row in claim.rows_above())
        renamed = not (context.passage.english or claim.previous) and contains(left, "apply")
        dropped = weakened or constants.may_drop_constants(claim, left)
        kinds = ("proportional", "offset") if dropped else ("proportional",) if renamed else ()
        return Meaning((_EQUAL,), constants.goals(claim, kinds, choices[:2], named))
    telling = [xs for xs in choices if constants.can_vary(xs, left, right, context)]
    if not telling:
        return Meaning((_EQUAL,), constants.goals(claim, [relation], choices[:1], named))
    other = "offset" if relation == "proportional" else "proportional"
    goal, *looser = constants.goals(claim, [relation], telling, named)
    if claim.sign == r"\propto" or "constant" in claim.moods:
        looser += constants.goals(claim, [other], telling[:1], named)
    exact = (_EQUAL,) if claim.sign != r"\propto" and not named else ()
    return Meaning((goal, *exact), tuple(looser))


def _same_parameters(left: Term, right: Term) -> Term:
    if left.op != right.op:
        raise ShapeError(right)
    return call("and", *(call("=", *pair) for pair in zip(left.args, right.args, strict=True)))


def _are_normalised(left: Term, right: Term, context: Context) -> bool:
    """Two densities that are proportional are equal."""
    if not all(side.op in ("conditional", "density", *DISTRIBUTIONS) for side in (left, right)):
        return False
    values = (option.value for side in (left, right) for option in context.values_of(side))
    return any(map(is_normalised, values)) or is_posterior_in_form(
        left, with_values(left, right)[1], context
    )
