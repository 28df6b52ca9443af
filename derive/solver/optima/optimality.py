"""Why a stationary point is the optimum: by concavity where possible, else by tests that say so."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from derive.numeric import Agreement, Disagreement, examine
from derive.solver.forms.equations import Elimination, closed_values, still_open
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import mentions, replace
from derive.solver.models.model import Model
from derive.solver.notation import Notation
from derive.solver.optima.curvature import Provisos, concave
from derive.solver.optima.stationarity import Goal, System
from derive.terms import Facts, Num, Term, call, name_of, shape, substitute, subterms


class Strength(IntEnum):
    REFUTED = 0
    UNKNOWN = 1
    LOCAL = 2
    TESTED = 3
    CONDITIONAL = 4
    SHOWN = 5


class Argument(NamedTuple):
    """Of two points, the one with the greater argument is the better."""

    is_feasible: bool
    strength: Strength
    sentence: str


def argue(
    notation: Notation, model: Model, goal: Goal, system: System, steps: Sequence[Elimination]
) -> Argument:
    point = closed_values(model.tidy, steps)
    equations = [substitute(s.equation, point) for s in steps if s.equation is not None]
    if equations and _test(model, call("and", *(call("=", e, 0) for e in equations)), 1) is False:
        return Argument(False, Strength.REFUTED, "No solution of these equations was found.")
    strength, sentence = _reason(notation, model, goal, system, steps, point)
    bounds = [
        substitute(fact, point)
        for fact in model.tidy.facts.propositions
        if fact.op in ("<", "<=") and mentions(fact, model.names)
    ]
    closure = call("and", *(call("<=", *bound.args) for bound in bounds))
    is_feasible = not bounds or _test(model, closure) is not False
    if not is_feasible:
        sentence += " It is the solution only where it satisfies the stated inequalities."
    return Argument(is_feasible, strength, sentence)


def _reason(
    notation: Notation,
    model: Model,
    goal: Goal,
    system: System,
    steps: Sequence[Elimination],
    point: dict[str, Term],
) -> tuple[Strength, str]:
    upward = model.tidy.scaled(system.objective, Num(goal.sense))
    inner = [s for s in steps if s.equation is not None and name_of(s.unknown) in model.names]
    if not inner:
        return Strength.SHOWN, f"So this is the global {goal.extreme}."
    if shown := _by_concavity(notation, model, goal, system, inner, point):
        why, provisos = shown
        sentence = f"{why} So this stationary point is the global {goal.extreme}"
        if not provisos:
            return Strength.SHOWN, f"{sentence}."
        distinct = list(dict.fromkeys(provisos))
        if _test(model, call("or", *(call("<=", p, 0) for p in distinct))) is not True:
            verb = "are" if len(distinct) > 1 else "is"
            return (
                Strength.CONDITIONAL,
                f"{sentence}, provided that {notation.maths(distinct)} {verb} positive.",
            )
    is_best = _test(model, call("<=", upward, substitute(upward, point)))
    if is_best:
        return (
            Strength.TESTED,
            f"That it is the {goal.extreme} was only tested, against random points.",
        )
    if len(steps) == 1 and not shape(variable := steps[0].unknown):
        bend = gradient(model.tidy, gradient(model.tidy, upward, variable), variable)
        if _test(model, call("<", substitute(bend, point), 0)):
            return Strength.LOCAL, (
                f"It is a local {goal.extreme} by the sign of the second derivative, which was "
                "only tested, and it need not be the global one."
            )
    if is_best is None:
        return Strength.UNKNOWN, f"That it is the {goal.extreme} could be neither shown nor tested."
    return (
        Strength.REFUTED,
        f"The points that were found give no {goal.extreme}.",
    )


def _test(model: Model, claim: Term, points: int = 4) -> bool | None:
    """Whether a claim holds at random values, whatever their distributions."""
    chance = {"~", "independent", "random", "identical"}
    facts = model.tidy.facts.propositions
    plain = Facts(fact for fact in facts if all(part.op not in chance for part in subterms(fact)))
    outcome = examine(claim, plain, points)
    return (
        True
        if isinstance(outcome, Agreement)
        else False
        if isinstance(outcome, Disagreement)
        else None
    )


def _by_concavity(
    notation: Notation,
    model: Model,
    goal: Goal,
    system: System,
    steps: list[Elimination],
    point: dict[str, Term],
) -> tuple[str, Provisos] | None:
    """Under curved constraints it is the Lagrangian that must be concave."""
    tidy, names = model.tidy, {name_of(step.unknown) for step in steps}
    function, subject, aside = system.objective, notation.maths(goal.function), ""
    if any(degree(left, names) > 1 for left, _ in system.constraints):
        function = substitute(
            system.lagrangian, {m.name: point[m.name] for m in system.multipliers}
        )
        subject = "the Lagrangian at this multiplier"
    elif system.constraints:
        aside = ", and the constraints are linear"
    upward = tidy.scaled(function, Num(goal.sense))
    if names == model.names and (provisos := concave(tidy, upward, names)) is not None:
        return f"As a sum of {goal.bent} terms, {subject} is {goal.bent}{aside}.", provisos
    has_logarithm = goal.sense > 0 and not system.constraints and tidy.signs.positive(upward)
    if has_logarithm and (provisos := concave(tidy, call("log", upward), names)) is not None:
        return f"The logarithm of {subject} is a sum of concave terms.", provisos
    return None if system.constraints else _in_turn(notation, model, goal, upward, steps)


def _in_turn(
    notation: Notation, model: Model, goal: Goal, upward: Term, steps: list[Elimination]
) -> tuple[str, Provisos] | None:
    """Concavity in one group of unknowns after another, where no group's best value depends on
    a later one."""
    groups: list[str] = []
    provisos: Provisos = []
    together: list[Term] = []
    for count, step in enumerate(steps, 1):
        together.append(step.unknown)
        if not still_open(steps[:count], [later.unknown for later in steps[count:]]):
            if not (found := _concave_in(model, upward, together)):
                return None
            groups.append(f"in {notation.maths(found[0])}")
            provisos, together = provisos + found[1], []
    why = (
        f"The function {notation.maths(goal.function)} is {goal.bent} {', and then '.join(groups)}."
    )
    return why + " No best value depends on an unknown that comes later." * (
        len(groups) > 1
    ), provisos


def _concave_in(
    model: Model, function: Term, unknowns: list[Term]
) -> tuple[list[Term], Provisos] | None:
    """A one-to-one change of the first unknown that makes the function concave in them all."""
    first, *rest = unknowns
    changes = [(first, first)]  # each with its inverse
    if not shape(first) and model.tidy.signs.positive(first):
        changes += [(1 / first, 1 / first), (call("log", first), call("exp", first))]
    elif model.tidy.facts.has(name_of(first), "definite"):
        changes += [(first**-1, first**-1)]
    names = set(map(name_of, unknowns))
    found = [
        ([change, *rest], provisos)
        for change, back in changes
        if (provisos := concave(model.tidy, replace(function, first, back), names)) is not None
    ]
    return min(found, key=lambda pair: len(pair[1]), default=None)
