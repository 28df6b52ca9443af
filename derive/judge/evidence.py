"""Ask both engines about one proposition. Each is the other's witness."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

from derive.algebra import Proof, prove
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import Facts, Term, free_symbols

Evidence: TypeAlias = Proof | Agreement | Disagreement | Undecided
POINTS_FOR_AN_INEQUALITY = 12


@lru_cache(maxsize=512)
def weigh(proposition: Term, known: tuple[Term, ...]) -> Evidence:
    """A proof counts only if the spot check finds nothing against it."""
    facts = Facts(known)
    spot = examine(proposition, facts, points=1)
    if isinstance(spot, Disagreement) or (isinstance(spot, Undecided) and spot.contradictory):
        return spot
    long_shot = isinstance(spot, Undecided) and spot.unlikely
    if not long_shot and (proof := prove(proposition, facts)):
        return proof
    found = examine(proposition, facts) if isinstance(spot, Agreement) else spot
    inequality = proposition.op in ("<", "<=") and free_symbols(proposition)
    if inequality and isinstance(found, Agreement) and found.points < POINTS_FOR_AN_INEQUALITY:
        return Undecided("it is too costly to test at as many points as an inequality needs")
    return found


def spot_check(proposition: Term, known: tuple[Term, ...], points: int = 4) -> Evidence:
    """The evaluator alone, for a question that confirms no step."""
    return examine(proposition, Facts(known), points)


@lru_cache(maxsize=512)
def last_proof(proposition: Term, known: tuple[Term, ...]) -> Proof | None:
    return prove(proposition, Facts(known), thorough=True)


def forget_evidence() -> None:
    """Points take much memory, and the next note has other propositions."""
    weigh.cache_clear()
    last_proof.cache_clear()
