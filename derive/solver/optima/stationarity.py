"""The conditions for an optimum, with Lagrange multipliers, and the points that meet them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.solver.forms.equations import Elimination, eliminations
from derive.solver.forms.gradients import NoGradient, gradient
from derive.solver.forms.vectors import as_entries, as_vectors, is_used_by_entry
from derive.solver.models.model import Model
from derive.terms import ZERO, Sym, Term, call, name_of


class Goal(NamedTuple):
    head: Term  # the function as the working names it, such as J(w)
    objective: Term
    sense: int  # 1 to maximise, -1 to minimise

    @property
    def function(self) -> Sym:
        return Sym(name_of(self.head))

    @property
    def extreme(self) -> str:
        return "maximum" if self.sense > 0 else "minimum"

    @property
    def bent(self) -> str:
        return "concave" if self.sense > 0 else "convex"


class System(NamedTuple):
    """The conditions of stationarity: a gradient for each variable, then the constraints."""

    objective: Term
    variables: list[Term]  # each unknown, or its general member
    multipliers: list[Sym]
    constraints: list[tuple[Term, Term]]
    gradients: list[Term]

    @property
    def lagrangian(self) -> Term:
        return lagrangian(self.objective, self.multipliers, self.constraints)


def lagrangian(
    objective: Term, multipliers: Sequence[Sym], constraints: Sequence[tuple[Term, Term]]
) -> Term:
    for multiplier, (left, right) in zip(multipliers, constraints, strict=True):
        objective -= (multiplier.T if multiplier.shape else multiplier) * (
            left if right == ZERO else left - right
        )
    return objective


def conditions(model: Model, goal: Goal, multipliers: list[Sym], by_entry: bool) -> System | None:
    """Differentiate in the entries of the arrays that are used by entry, or in whole arrays."""
    tidy, index = model.tidy, model.member_index(goal.objective)
    objective, constraints = goal.objective, model.constraints
    variables: list[Term] = []
    for unknown in model.unknowns:
        if by_entry and is_used_by_entry(objective, unknown):
            variables.append(call("index", unknown, index))
            constraints = [(as_entries(tidy, a, unknown, index), b) for a, b in constraints]
        else:
            variables.append(unknown)
            objective = as_vectors(tidy, objective, unknown)
            constraints = [(as_vectors(tidy, a, unknown), b) for a, b in constraints]
    function = lagrangian(objective, multipliers, constraints)
    try:
        gradients = [gradient(tidy, function, variable) for variable in variables]
    except NoGradient:
        return None
    return System(objective, variables, multipliers, constraints, gradients)


def _edges(model: Model, goal: Goal, system: System) -> list[Elimination]:
    """The scalars in which the objective is monotone, each at the end of its range."""
    steps = []
    for place, (variable, slope) in enumerate(zip(system.variables, system.gradients, strict=True)):
        for direction in (1, -1):
            edge = model.edge(variable, direction)
            if edge and model.tidy.signs.nonnegative(goal.sense * direction * slope):
                steps.append(Elimination(variable, place, None, edge, False))
    return steps


def solutions(model: Model, goal: Goal, system: System) -> list[list[Elimination]]:
    equations = dict(enumerate([*system.gradients, *(a - b for a, b in system.constraints)]))
    unknowns = [*system.variables, *system.multipliers]
    for edge in (edges := _edges(model, goal, system)):
        del equations[edge.place]
        unknowns.remove(edge.unknown)
    return [[*edges, *steps] for steps in eliminations(model.tidy, equations, unknowns)]
