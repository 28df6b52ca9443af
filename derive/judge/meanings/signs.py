"""The meanings that a claim's sign can have, given its sides and its sentence."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.meanings.constants import constants_in, likely_variables, up_to
from derive.judge.meanings.expansions import expansion, has_order_term
from derive.judge.meanings.meaning import Meaning, with_values
from derive.reading.definitions import is_normalised
from derive.reading.model import Claim
from derive.reading.notation.events import COMPARISONS
from derive.reading.scope import Scope
from derive.terms import (
    SUPPORT,
    ShapeError,
    Term,
    call,
    free_symbols,
    name_of,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

EQUALS = ("=", ":=", "=:", r"\equiv")


def meanings(
    claim: Claim, left: Term, right: Term, scope: Scope, settled: frozenset[str]
) -> Iterator[Meaning]:
    """The likeliest first. `settled` has the variables of the chain's earlier proportionality."""
    if has_order_term(both := call("tuple", left, right)):
        if claim.sign == "=" and (expanded := expansion(both)):
            yield expanded
    elif claim.sign in COMPARISONS and claim.sign != "=":
        yield Meaning(COMPARISONS[claim.sign])
    elif _is_indefinite_integral(left, right):
        yield Meaning(_antiderivative, "as an antiderivative")
    elif left.op == right.op and left.op in DISTRIBUTIONS:
        yield Meaning(_same_parameters)
    else:
        yield from _equalities(claim, left, right, scope, settled)


def _equalities(
    claim: Claim, left: Term, right: Term, scope: Scope, settled: frozenset[str]
) -> Iterator[Meaning]:
    """Exact, unless the sign or a new constant rules that out, and then up to a constant."""
    constants = constants_in(left, right, scope)
    added = any(part in constants for side in (left, right) for part in _summands(side))
    gains_constant = added and not constants <= set(subterms(left))
    normalised = _has_normaliser(left, right, scope)
    if claim.sign != r"\propto" and not normalised and not gains_constant:
        yield Meaning(lambda a, b: call("=", *with_values(a, b)))
    relations = _relations(claim, left, bool(constants), added)
    if normalised and not relations:
        relations = ["proportional"]
    if relations:
        for variables in likely_variables(claim, left, right, constants, settled):
            yield from (up_to(relation, variables, constants) for relation in relations)


def _relations(claim: Claim, left: Term, has_constant: bool, added: bool) -> list[str]:
    """Whether a constant may be a term or a factor. Authors write ∝ for both after a log."""
    proportional = _is_proportional(claim)
    if added:
        return ["offset", "proportional"] if proportional else ["offset"]
    if proportional:
        head = claim.term(claim.opening.left) or left
        logarithmic = any(part.op == "log" for part in _summands(head))
        return ["proportional", "offset"] if logarithmic else ["proportional"]
    written = ["proportional"] if has_constant else []
    said = ["offset", "proportional"] if "constant" in claim.moods else []
    return written + said


def _is_indefinite_integral(left: Term, right: Term) -> bool:
    unbounded = left.op == "integral" and left.args[1] == SUPPORT
    return unbounded and name_of(left.args[0]) in free_symbols(right)


def _antiderivative(left: Term, right: Term) -> Term:
    if left.op != "integral":
        raise ShapeError(left)
    return call("=", left.args[2], call("derivative", right, left.args[0]))


def _same_parameters(left: Term, right: Term) -> Term:
    if left.op != right.op:
        raise ShapeError(right)
    return call("and", *(call("=", *pair) for pair in zip(left.args, right.args, strict=True)))


def _is_proportional(claim: Claim | None) -> bool:
    """One sign of proportionality weakens the later signs of its chain."""
    for _ in range(50):
        if claim is None or claim.sign == r"\propto":
            break
        claim = claim.previous
    return claim is not None and claim.sign == r"\propto"


def _has_normaliser(left: Term, right: Term, scope: Scope) -> bool:
    """Two densities that are proportional are equal."""
    if not all(side.op in ("conditional", "density", *DISTRIBUTIONS) for side in (left, right)):
        return False
    values = (option.value for side in (left, right) for option in scope.definitions.matches(side))
    return any(map(is_normalised, values))


def _summands(term: Term) -> Iterator[Term]:
    if term.op in ("add", "neg"):
        for part in term.args:
            yield from _summands(part)
    else:
        yield term
