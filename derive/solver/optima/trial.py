"""Try a candidate on numbers: it must be feasible, and no feasible point may be better."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from derive.solver.checks import Values, holds, value_at
from derive.solver.models.model import Model
from derive.solver.optima.stationarity import Goal
from derive.terms import Term

# Rivals lie on the line from the candidate (0) through a random feasible point (1).
_PLACES = (1, 1e-3, -1e-3, 0.2, 30, -30)
_SLACK = 1e-9
_OPEN = ("!=", "definite", "invertible", "full_rank")


@dataclass
class Trial:
    passed: int = 0
    undefined: int = 0  # worlds in which the candidate has no value
    is_beaten: bool = False
    is_local: bool = True  # no near rival was better
    can_leave: bool = False  # it passed an open bound, or one that only a law implies
    is_infeasible: bool = False  # it broke something else


def trial(
    model: Model,
    goal: Goal,
    point: Mapping[str, Term],
    provisos: Sequence[Term],
    worlds: Sequence[Values],
    enough: int,
) -> Trial:
    """Each world has data, and a feasible value for the unknowns. After `enough` have passed,
    the others only try whether the candidate is feasible."""
    found, rules = Trial(), _rules(model)
    for world in worlds:
        if any(holds(proviso, world) is False for proviso in provisos):
            continue
        best = {name: value_at(point[name], world) for name in model.names}
        if any(value is None for value in best.values()):
            found.undefined += 1
            continue
        there = {**world, **best}
        failed = [rule for rule, is_firm in rules.items() if not _is_met(rule, is_firm, there)]
        if found.passed >= enough and not failed:
            continue
        top = value_at(goal.stated, there)
        is_singular = any(rule.op == "definite" for rule in failed)
        if (top is None or is_singular) and all(holds(r, there, closed=True) for r in failed):
            continue  # It is on the border, as the estimate 0 is after no success at all.
        found.is_infeasible |= any(rules[rule] for rule in failed)
        found.can_leave |= bool(failed)
        if failed:
            continue
        found.passed += 1
        for place in _PLACES:
            rival = there | {u: x + place * (world[u] - x) for u, x in best.items()}
            height = value_at(goal.stated, rival)
            is_better = height is not None and goal.sense * (height - top) > _SLACK * (1 + abs(top))
            if is_better and all(holds(rule, rival, 1e-12) is not False for rule in rules):
                found.is_beaten = True
                found.is_local &= abs(place) > 0.1
        if found.is_beaten:
            break
    return found


def _rules(model: Model) -> dict[Term, bool]:
    """What the unknowns must satisfy, and whether it is firm: then no proviso may stand for it."""
    others = {fact: fact.op not in _OPEN for fact in model.restrictions}
    return others | {c.proposition: c.is_stated and c.sign != "<" for c in model.constraints}


def _is_met(rule: Term, is_firm: bool, values: Values) -> bool:
    outcome = holds(rule, values)
    return not is_firm if outcome is None else outcome
