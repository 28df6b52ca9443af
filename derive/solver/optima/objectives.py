"""Objectives that the note states, and the best value that one can take."""

from __future__ import annotations

from derive.solver.forms.scalars import factored, neatest, polished
from derive.solver.models.model import Model
from derive.solver.models.statements import densities
from derive.solver.obstacles import Malformed
from derive.solver.optima.optimum import locate
from derive.solver.optima.quotients import best_ratio, quotient
from derive.solver.optima.stationarity import Goal
from derive.solver.working import Row, Working
from derive.terms import INFINITY, SUPPORT, Sym, Term, call, lower, name_of, shape, substitute


def stated_goal(working: Working, model: Model, head: Term, sense: int) -> Goal:
    """The objective that a name or a formula stands for."""
    objective = model.ask.unfold(head)
    if shape(objective):
        raise Malformed(f"{working.maths(head)} is not a scalar")
    for written in densities(model.ask):
        if written.letter == name_of(head) and isinstance(head, Sym):
            head = call("apply", head, written.variable, *written.parameters)
    if not name_of(head):
        name = call("apply", working.name("J", "F", "g"), *model.unknowns)
        working.say("Define the objective", Row(name, head))
        head = name
    return Goal(head, lower(objective), model.tidy(lower(objective)), sense)


def best_value(working: Working, model: Model, term: Term) -> tuple[Term, tuple[Term, ...]]:
    """What a maximum, a minimum or its place comes to, and the conditions for that."""
    variable, domain, body = term.args
    assert isinstance(variable, Sym)
    if body.op == "cases" and body.args[2] in (INFINITY, -INFINITY):
        model, body = model.knowing(body.args[1]), body.args[0]
    model = model.knowing(*[call("in", variable, domain)] * (domain != SUPPORT)).about([variable])
    goal = stated_goal(working, model, body, 1 if "max" in term.op else -1)
    if "arg" not in term.op and (forms := quotient(model, goal)):
        return best_ratio(working, model, goal, forms), ()
    _, hats, conditions = locate(working, model, goal)
    place = working.unfold(hats[variable.name])
    if "arg" in term.op:
        return place, conditions
    value = model.tidy(substitute(goal.objective, {variable.name: place}))
    value = neatest(
        value, factored(model.tidy, value), polished(model.tidy, model.simplified(value))
    )
    working.say("There the objective is", Row(substitute(goal.head, hats), value))
    return value, conditions
