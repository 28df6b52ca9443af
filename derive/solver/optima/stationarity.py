"""The conditions for an optimum, with Lagrange multipliers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.solver.forms.gradients import NoGradient, gradient
from derive.solver.forms.vectors import as_entries, as_vectors, general_member, quantified
from derive.solver.models.constraints import Constraint, bound
from derive.solver.models.model import Model
from derive.terms import ZERO, Sym, Term, call, name_of, shape


class Goal(NamedTuple):
    head: Term  # the function as the working names it, such as J(w)
    stated: Term  # as the model has it
    objective: Term  # the same up to a constant, and tidy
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
    """The conditions of stationarity: a gradient for each variable, then the constraints.

    The last constraint may be an inequality. It is turned so that its multiplier is not negative.
    """

    objective: Term
    variables: list[Term]  # each unknown, or its general member
    multipliers: list[Term]  # likewise
    constraints: list[Constraint]
    gradients: list[Term]

    @property
    def lagrangian(self) -> Term:
        return lagrangian(self.objective, self.multipliers, self.constraints)


def lagrangian(
    objective: Term, multipliers: Sequence[Term], constraints: Sequence[Constraint]
) -> Term:
    for multiplier, (left, _, right, ranges, _) in zip(multipliers, constraints, strict=True):
        weight = multiplier.T if shape(multiplier) else multiplier
        objective -= quantified(weight * (left if right == ZERO else left - right), ranges, "sum")
    return objective


def systems(model: Model, goal: Goal, letters: Sequence[str]) -> Iterator[System]:
    """The ways to set the conditions up, likeliest first. The multipliers take these letters.

    One inequality at a time gets a multiplier. A mere bound needs none, unless the unknowns
    are coupled.
    """
    equations = [one for one in model.constraints if one.sign == "="]
    closed = [one for one in model.constraints if one.sign == "<=" and not one.ranges]
    bounds = [c for c in closed if any(bound(model.tidy, c, u) for u in model.unknowns)]
    coupled = [one for one in bounds if one.is_stated and len(model.unknowns) > 1]
    for inequality in (*(one for one in closed if one not in bounds), None, *coupled):
        constraints = list(equations)
        if inequality:
            left, right = (inequality.left, inequality.right)[:: goal.sense]
            constraints.append(inequality._replace(left=left, right=right))
        multipliers = list(map(_multiplier, letters, constraints))
        tried = []
        for by_entry in ("as used", "never", "always"):
            system = _system(model, goal, multipliers, constraints, by_entry)
            if system and system.variables not in tried:
                tried.append(system.variables)
                yield system


def _multiplier(letter: str, one: Constraint) -> Term:
    symbol = Sym(letter, (*(domain.args[1] for _, domain in one.ranges), *shape(one.left)))
    return call("index", symbol, *(index for index, _ in one.ranges)) if one.ranges else symbol


def _system(
    model: Model, goal: Goal, multipliers: list[Term], constraints: list[Constraint], by_entry: str
) -> System | None:
    """Differentiate in the entries of arrays, or in whole arrays."""
    tidy, objective, variables = model.tidy, goal.objective, []
    for unknown in model.unknowns:
        used = by_entry == "as used" and general_member(objective, unknown)
        change = as_entries if used or by_entry == "always" else as_vectors
        objective = change(tidy, objective, unknown)
        constraints = [one._replace(left=change(tidy, one.left, unknown)) for one in constraints]
        member = change is as_entries and general_member(objective, unknown)
        variables.append(member or unknown)
    function = lagrangian(objective, multipliers, constraints)
    try:
        gradients = [gradient(tidy, function, variable) for variable in variables]
    except NoGradient:
        return None
    return System(objective, variables, multipliers, constraints, gradients)
