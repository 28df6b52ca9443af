"""Whether a candidate is the optimum: by concavity where possible, and always by a trial."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from derive.solver.checks import UNCHECKED, Values
from derive.solver.forms.equations import Elimination, closed_values, still_open
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import mentions
from derive.solver.forms.vectors import quantified, ranges_of, stacked
from derive.solver.models.model import Model
from derive.solver.notation import Notation
from derive.solver.optima.curvature import Provisos, concave, require
from derive.solver.optima.stationarity import Goal, System
from derive.solver.optima.trial import Trial, trial
from derive.terms import Num, Term, call, name_of, shape, substitute

_WORLDS_IF_SHOWN = 2


class Strength(IntEnum):
    REFUTED = 0
    LOCAL = 1
    INFEASIBLE = 2
    UNCHECKED = 3
    TESTED = 4
    SHOWN = 5


class Argument(NamedTuple):
    strength: Strength
    sentence: str
    conditions: tuple[Term, ...] = ()  # under which the candidate is the optimum
    gaps: int = 0  # the worlds and constraints in which it failed

    @property
    def convinces(self) -> bool:
        return self.strength >= Strength.TESTED

    @property
    def rank(self) -> tuple[bool, int, int]:
        return self.convinces, -self.gaps, self.strength - bool(self.conditions)


def argue(
    notation: Notation,
    model: Model,
    goal: Goal,
    system: System,
    steps: Sequence[Elimination],
    worlds: Sequence[Values],
) -> Argument:
    point = closed_values(model.tidy, steps)
    why, weights = _reason(notation, model, goal, system, steps, point)
    weights = [substitute(weight, point) for weight in dict.fromkeys(weights)]
    provisos = [quantified(call("<", 0, weight), ranges_of(weight)) for weight in weights]
    found = trial(model, goal, point, provisos, worlds, _WORLDS_IF_SHOWN if why else len(worlds))
    if failure := _failure(goal, found, bool(worlds)):
        return failure
    needs = (
        [f"{notation.maths(weights)} {'are' if weights[1:] else 'is'} positive"] if weights else []
    )
    needs += ["it lies within the range of the unknowns"] * found.can_leave
    provided = f", provided that {' and '.join(needs)}" if needs else ""
    sentence = (
        f"{why} So this point is the global {goal.extreme}{provided}."
        if why
        else f"That it is the {goal.extreme}{provided}{',' * bool(needs)} was only tested, "
        "against random points."
    )
    strength = Strength.SHOWN if why else Strength.TESTED
    return Argument(strength, sentence, (*provisos,), found.undefined + found.can_leave)


def _failure(goal: Goal, found: Trial, has_worlds: bool) -> Argument | None:
    if found.is_beaten and found.is_local:
        return Argument(Strength.LOCAL, f"There is a local {goal.extreme}, but it is not global.")
    if found.is_beaten or (has_worlds and not found.passed and not found.can_leave):
        return Argument(Strength.REFUTED, f"The points that were found give no {goal.extreme}.")
    if found.is_infeasible:
        words = (
            "The points that were found can violate the constraints, and no method here meets all."
        )
        return Argument(Strength.INFEASIBLE, words)
    if found.can_leave and not found.passed:
        words = f"No {goal.extreme} is attained: the best point lies outside the allowed range."
        return Argument(Strength.INFEASIBLE, words)
    return None if found.passed else Argument(Strength.UNCHECKED, UNCHECKED)


def _reason(
    notation: Notation,
    model: Model,
    goal: Goal,
    system: System,
    steps: Sequence[Elimination],
    point: dict[str, Term],
) -> tuple[str, Provisos]:
    """Why the point is the optimum, if that can be shown, and what must be positive for it."""
    tidy = model.tidy
    inner = [s for s in steps if s.equation is not None and name_of(s.unknown) in model.names]
    if not inner:
        slopes = zip(system.variables, system.gradients, strict=True)
        signed = (tidy.signs.nonnegative(s) or tidy.signs.nonnegative(-s) for _, s in slopes)
        if all(signed):
            return "No derivative changes its sign.", []
        downward = tidy.scaled(system.objective, Num(-goal.sense))
        if steps[0].value.op == "cases" and concave(tidy, downward, model.names) == []:
            return "The objective bends the other way, so the better end is best.", []
        return "", []
    if shown := _by_concavity(notation, model, goal, system, inner, point):
        return shown
    if len(steps) == 1 and not steps[0].roots and not shape(variable := system.variables[0]):
        bend = gradient(tidy, system.gradients[0], variable)
        return "", require(tidy, tidy(-goal.sense * substitute(bend, point))) or []
    return "", []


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
    if any(degree(one.gap, names) > 1 for one in system.constraints):
        multipliers = {name: point[name] for name in map(name_of, system.multipliers)}
        function = substitute(system.lagrangian, multipliers)
        subject = "the Lagrangian at this multiplier"
    elif system.constraints:
        aside = ", and the constraints are linear"
    upward = tidy.scaled(function, Num(goal.sense))
    if names == model.names and (provisos := concave(tidy, upward, names)) is not None:
        return f"As a sum of {goal.bent} terms, {subject} is {goal.bent}{aside}.", provisos
    has_logarithm = goal.sense > 0 and not system.constraints and tidy.signs.positive(upward)
    if has_logarithm and (provisos := concave(tidy, call("log", upward), names)) is not None:
        return f"The logarithm of {subject} is a sum of concave terms.", provisos
    tied = [{name for name in names if mentions(c.gap, {name})} for c in system.constraints]
    is_separate = all(len(group) < 2 for group in tied) and (aside or not tied)
    return _in_turn(notation, model, goal, upward, steps) if is_separate else None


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
    if any(mentions(one.gap, names) for one in model.constraints if one.sign == "="):
        del changes[1:]  # A change would bend the constraint.
    found = [
        ([change, *rest], provisos)
        for change, back in changes
        if (
            provisos := concave(
                model.tidy,
                substitute(function, {name_of(first): stacked(back, ranges_of(first))}),
                names,
            )
        )
        is not None
    ]
    return min(found, key=lambda pair: len(pair[1]), default=None)
