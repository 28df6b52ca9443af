"""The working of a maximum or minimum: differentiate, set to zero, solve, and justify."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NoReturn

from derive.context.asks import Named
from derive.solver.forms.equations import Elimination, linear_parts, plainest, still_open
from derive.solver.forms.products import has_inverse, mentions
from derive.solver.forms.scalars import factored, neatest
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import whole
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.optima.optimality import Strength, argue
from derive.solver.optima.stationarity import Goal, System, conditions, lagrangian, solutions
from derive.solver.working import Answer, Row, Working
from derive.terms import Sym, Term, call, free_symbols, name_of, rewrite, shape, substitute


def optimise(
    working: Working, model: Model, goal: Goal, targets: Sequence[Named]
) -> dict[str, Answer]:
    """Each target at the optimum, by its spelling."""
    if absent := [u for u in model.unknowns if not mentions(goal.objective, {u.name})]:
        raise Unsolved(f"Nothing determines {working.maths(absent)}, which the objective lacks.")
    wishes = (r"\lambda", r"\nu", r"\eta", r"\kappa", r"\xi")
    multipliers = [working.name(*wishes, shape=shape(left)) for left, _ in model.constraints]
    systems = [
        s for by_entry in (True, False) if (s := conditions(model, goal, multipliers, by_entry))
    ]
    if not systems:
        raise Unsolved(f"No rule of differentiation applies to {working.maths(goal.head)}.")
    solved = ((system, points) for system in systems if (points := solutions(model, goal, system)))
    system, points = next(solved, (systems[0], []))
    head = _introduce(working, model, goal, system)
    if not points:
        _give_up(
            working,
            head,
            system,
            f"No closed form was found for {working.maths(system.variables)}.",
        )
    arguments = [argue(working.notation, model, goal, system, steps) for steps in points]
    argument = max(arguments)
    if argument.strength == Strength.REFUTED:
        _give_up(working, head, system, argument.sentence)
    steps = points[arguments.index(argument)]
    hats = {u.name: working.accented(u, "hat", "tilde") for u in model.unknowns}
    best = _write_up(working, model, head, system, steps, hats)
    working.say(argument.sentence)
    rows = [_at_optimum(model, target, best, hats) for _, target in targets]
    working.conclude(rows)
    return {
        spelling: Answer(row.right, working.unfold(substitute(whole(target), hats)))
        for (spelling, target), row in zip(targets, rows, strict=True)
    }


def _at_optimum(
    model: Model, target: Term, best: dict[str, Elimination], hats: dict[str, Sym]
) -> Row:
    """A target is an unknown, its general entry, or a function of it such as its square."""
    step = best[next(iter(free_symbols(target)))]
    if name_of(target):
        return _solved(step, hats)
    return Row(
        substitute(target, hats), substitute(model.tidy(substitute(target, step.whole())), hats)
    )


def _introduce(working: Working, model: Model, goal: Goal, system: System) -> Term:
    """The function to differentiate: the objective, or its Lagrangian."""
    if not system.multipliers:
        return goal.head
    head = call(
        "apply", working.name(r"\mathcal{L}", r"\Lambda"), *model.unknowns, *system.multipliers
    )
    plural = "s" * (len(system.multipliers) > 1)
    working.say(
        f"With the Lagrange multiplier{plural} {working.maths(system.multipliers)} for the "
        f"constraint{plural}, define the Lagrangian",
        Row(head, lagrangian(goal.head, system.multipliers, model.constraints)),
    )
    return head


def _differentiate(working: Working, head: Term, variable: Term, slope: Term) -> None:
    kind = "gradient" if shape(variable) else "derivative"
    row = Row(call("derivative", Sym(name_of(head)), variable), slope)
    working.say(f"The {kind} with respect to {working.maths(variable)} is", row)


def _give_up(working: Working, head: Term, system: System, why: str) -> NoReturn:
    for variable, slope in zip(system.variables, system.gradients, strict=True):
        _differentiate(working, head, variable, slope)
    raise Unsolved(f"At a stationary point these derivatives vanish. {why}")


def _write_up(
    working: Working,
    model: Model,
    head: Term,
    system: System,
    steps: list[Elimination],
    hats: dict[str, Sym],
) -> dict[str, Elimination]:
    """Solve one equation after another. Gives each unknown's value, free of multipliers."""
    steps = [
        s
        if name_of(s.unknown) in hats
        else s._replace(value=neatest(s.value, model.simplified(s.value)))
        for s in steps
    ]
    waiting: list[Elimination] = []
    for count, step in enumerate(steps):
        known = {n: hats[n] for s in steps[: count + 1] if (n := name_of(s.unknown)) in hats}
        pending = still_open(steps[:count], [later.unknown for later in steps[count:]])
        if waiting and not pending:
            working.say("Substituting back gives", *(_solved(s, known) for s in waiting))
        waiting = pending
        if step.place >= len(system.gradients):
            _impose(working, model, system, step, known)
            continue
        slope = step.equation or system.gradients[step.place]
        function = (
            head
            if slope == system.gradients[step.place]
            else _profile(working, model, system, pending)
        )
        _differentiate(working, function, system.variables[step.place], slope)
        _set_to_zero(working, model, step, known)
    multipliers = {name_of(s.unknown): s.value for s in steps if name_of(s.unknown) not in hats}
    best = {
        name_of(s.unknown): _without(model.tidy, s, multipliers)
        for s in steps
        if name_of(s.unknown) in hats
    }
    for name, step in best.items():
        working.remember(hats[name], substitute(step.whole()[name], hats))
    return best


def _solved(step: Elimination, hats: dict[str, Sym]) -> Row:
    return Row(substitute(step.unknown, hats), substitute(step.value, hats))


def _without(tidy: Tidy, step: Elimination, multipliers: dict[str, Term]) -> Elimination:
    value = step.value
    while mentions(value, multipliers):
        value = tidy(substitute(value, multipliers))
        value = neatest(value, factored(tidy, value), _with_open_exponents(tidy, value))
    return step._replace(value=value)


def _profile(working: Working, model: Model, system: System, steps: list[Elimination]) -> Term:
    """The objective as a function of what remains, with these values put in."""
    body = system.lagrangian
    for step in steps:
        body = substitute(body, step.whole())
    remaining = [u for u in (*model.unknowns, *system.multipliers) if mentions(body, {u.name})]
    head = call("apply", working.name("g", "h", "G"), *remaining)
    working.say("Putting this into the objective, define", Row(head, model.tidy(body)))
    return head


def _impose(
    working: Working, model: Model, system: System, step: Elimination, hats: dict[str, Sym]
) -> None:
    assert step.equation is not None
    left, right = system.constraints[step.place - len(system.gradients)]
    value = model.tidy(step.equation + right)
    value = substitute(neatest(value, model.simplified(value)), hats)
    working.say("At this point,", Row(substitute(left, hats), value))
    working.say("The constraint requires", Row(value, right))
    working.say(f"Solving for {working.maths(step.unknown)} gives", _solved(step, hats))


def _with_open_exponents(tidy: Tidy, term: Term) -> Term:
    opened = tidy.opening(free_symbols(term))
    return tidy(rewrite(term, lambda t: call("exp", opened(t.args[0])) if t.op == "exp" else t))


def _set_to_zero(working: Working, model: Model, step: Elimination, hats: dict[str, Sym]) -> None:
    """A linear system is shown before it is solved."""
    row = _solved(step, hats)
    if step.equation is None:
        working.say(
            "Its sign never changes, so the best value is at the end of the range. Define", row
        )
        return
    sentence = "Setting this to zero gives"
    unknown = step.unknown
    parts = linear_parts(model.tidy, step.equation, unknown) if isinstance(unknown, Sym) else None
    if parts and len(shape(unknown)) == 1 and has_inverse(step.value):
        slope, rest = plainest(model.tidy, *parts)
        left, right = (substitute(model.tidy(side), hats) for side in (slope * unknown, rest))
        working.say(sentence, Row(left, right))
        sentence = (
            f"Solving for {working.maths(hats[name_of(unknown)])}, where the inverse exists, gives"
        )
    working.say(sentence, row)
