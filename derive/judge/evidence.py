"""Ask both engines about one proposition. Each is the other's witness."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeAlias

from derive.algebra import Proof, prove
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import Facts, Term, contains, free_symbols, subterms

Evidence: TypeAlias = Proof | Agreement | Disagreement | Undecided
POINTS_FOR_AN_INEQUALITY = 12
LONG_SHOT = 0.3  # the share of the usual work that goes into a claim that can hardly hold


@lru_cache(maxsize=1024)
def weigh(proposition: Term, known: tuple[Term, ...]) -> Evidence:
    """A proof counts only if the spot check finds nothing against it."""
    facts = Facts(known)
    long_shot = _loses_a_symbol(proposition, facts)
    has_equations = facts.conditions or proposition.op == "implies"
    spot = examine(proposition, facts, 1, effort=LONG_SHOT if long_shot and has_equations else 1)
    if isinstance(spot, Disagreement) or (isinstance(spot, Undecided) and spot.contradictory):
        return spot
    if isinstance(spot, Undecided):
        if spot.suspicion and spot.suspicion.is_one_sided:
            return spot
        return (
            prove(proposition, facts, effort=LONG_SHOT if long_shot or spot.unlikely else 1) or spot
        )
    if proof := prove(proposition, facts):
        return proof
    found = examine(proposition, facts)
    inequality = _compares(proposition) and free_symbols(proposition)
    if inequality and isinstance(found, Agreement) and found.points < POINTS_FOR_AN_INEQUALITY:
        return Undecided("it is too costly to test at as many points as an inequality needs")
    return found


def _compares(proposition: Term) -> bool:
    """Whether it is an inequality, or has the chance of one."""
    chances = (part for part in subterms(proposition) if part.op == "expect")
    return proposition.op in ("<", "<=") or any(contains(part, "<", "<=") for part in chances)


def _loses_a_symbol(proposition: Term, facts: Facts) -> bool:
    """Does one stand on one side only, with nothing to tie it to the others?"""
    *premise, claim = proposition.args[:2] if proposition.op == "implies" else [proposition]
    if claim.op not in ("=", "offset", "proportional"):
        return False
    left, right = (free_symbols(side).keys() for side in claim.args[:2])
    ties = (*premise, *facts.conditions, *(part for law in facts.laws.values() for part in law))
    return bool((left ^ right).difference(*map(free_symbols, ties)))


@lru_cache(maxsize=256)
def spot_check(proposition: Term, known: tuple[Term, ...], points: int = 4) -> Evidence:
    """The evaluator alone, for a question that confirms no step."""
    return examine(proposition, Facts(known), points)


@lru_cache(maxsize=512)
def last_proof(proposition: Term, known: tuple[Term, ...]) -> Proof | None:
    return prove(proposition, Facts(known), thorough=True)


def forget() -> None:
    """Evidence holds whole points, and is of use only when the same part is judged again."""
    for remembering in (weigh, spot_check, last_proof):
        remembering.cache_clear()
