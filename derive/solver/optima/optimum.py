"""The working of a maximum or minimum: differentiate, set to zero, solve, and justify."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, NoReturn

from derive.context.asks import Named
from derive.solver import checks
from derive.solver.forms.equations import (
    Elimination,
    as_symbol,
    closed_values,
    linear_parts,
    plainest,
    still_open,
)
from derive.solver.forms.products import has_inverse, mentions
from derive.solver.forms.scalars import factored, neatest
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import ranges_of, stacked, whole
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.optima.candidates import candidates
from derive.solver.optima.optimality import Argument, Strength, argue
from derive.solver.optima.stationarity import Goal, System, lagrangian, systems
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    ZERO,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    map_args,
    name_of,
    rewrite,
    shape,
    substitute,
)
from derive.terms.latex import latex

WORLDS = 10
_MULTIPLIERS = (r"\lambda", r"\nu", r"\eta", r"\kappa", r"\xi")


class Optimum(NamedTuple):
    best: dict[str, Elimination]  # by unknown, in the names that the working introduced
    hats: dict[str, Sym]
    conditions: tuple[Term, ...]


def optimise(
    working: Working, model: Model, goal: Goal, targets: Sequence[Named]
) -> dict[str, Answer]:
    """Each target at the optimum, by its spelling."""
    best, hats, conditions = locate(working, model, goal)
    rows = [_at_optimum(model, target, best, hats) for _, target in targets]
    working.conclude(rows)
    answers: dict[str, Answer] = {}
    for (spelling, target), row in zip(targets, rows, strict=True):
        family = whole(target) if name_of(target) else stacked(target, ranges_of(target))
        value = working.unfold(substitute(family, hats))
        keys = [spelling, latex(rewrite(target, whole))][: 1 + bool(ranges_of(target))]  # θ_k and θ
        answers |= dict.fromkeys(keys, Answer(row.right, value, model.facts, conditions, family))
    return answers


def locate(working: Working, model: Model, goal: Goal) -> Optimum:
    """Write the working up to the argument that the point is the optimum."""
    for unknown in model.unknowns:
        is_bounded = any(c.is_stated and mentions(c.gap, {unknown.name}) for c in model.constraints)
        if not is_bounded and (words := model.wording.restriction(unknown.name)):
            name = working.maths(unknown)
            raise Unsolved(
                f'The words "{words}" may restrict {name}. State its range as a formula.'
            )
    held = call("tuple", goal.objective, *(one.gap for one in model.constraints if one.sign == "="))
    if absent := [unknown for unknown in model.unknowns if not mentions(held, {unknown.name})]:
        raise Unsolved(f"Nothing determines {working.maths(absent)}, which the objective lacks.")
    system, steps, argument = _best_candidate(working, model, goal)
    head = _introduce(working, model, goal, system)
    if not argument.convinces:
        _give_up(working, head, system, argument.sentence)
    hats = {u.name: working.accented(u, "hat", "tilde") for u in model.unknowns}
    best = _write_up(working, model, head, system, steps, hats)
    working.say(argument.sentence)
    point = {name: working.unfold(hat) for name, hat in hats.items()}
    rules = [
        *(one.proposition for one in model.constraints if one.sign != "="),
        *model.restrictions,
    ]
    limits = (substitute(rule, point) for rule in rules)
    return Optimum(best, hats, (*argument.conditions, *limits))


def _best_candidate(
    working: Working, model: Model, goal: Goal
) -> tuple[System, list[Elimination], Argument]:
    """The first that convinces. If none does, the argument says why."""
    sides = (side for one in model.constraints for side in free_symbols(one.proposition).values())
    worlds = list(checks.worlds([goal.stated, *model.unknowns, *sides], model.facts, WORLDS))
    letters = working.letters(_MULTIPLIERS, 1 + sum(one.sign == "=" for one in model.constraints))
    failures = []
    for system in systems(model, goal, letters):
        points = list(candidates(model, goal, system, worlds))
        judged = [(argue(working.notation, model, goal, system, s, worlds), s) for s in points]
        if all(step.equation is None for steps in points for step in steps):
            judged.insert(0, (_no_root(working, system), []))
        argument, steps = max(judged, key=lambda pair: pair[0].rank)
        if argument.convinces:
            if argument.strength == Strength.TESTED:
                rivals = (
                    _no_better(model, goal, steps, other) for other in points if other != steps
                )
                argument = argument._replace(conditions=(*argument.conditions, *rivals))
            return system, steps, argument
        failures.append((system, steps, argument))
    if not failures:
        raise Unsolved(f"No rule of differentiation applies to {working.maths(goal.head)}.")
    return max(failures, key=lambda failure: failure[2].strength)


def _no_root(working: Working, system: System) -> Argument:
    sentence = f"No closed form was found for {working.maths(system.variables)}."
    if any(contains(slope, "sign") for slope in system.gradients):
        sentence += " The objective has several kinks."
    return Argument(Strength.REFUTED, sentence)


def _no_better(
    model: Model, goal: Goal, steps: list[Elimination], other: list[Elimination]
) -> Term:
    """That another candidate is infeasible, or no better. Tests have left this open."""
    ours, theirs = (closed_values(model.tidy, point) for point in (steps, other))
    outside = (
        substitute(call("<", one.gap, 0), theirs)
        for one in model.constraints
        if one.sign != "=" and not one.ranges
    )
    heights = (goal.sense * substitute(goal.objective, point) for point in (theirs, ours))
    return call("or", call("<=", *heights), *outside)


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
    multipliers = [whole(multiplier) for multiplier in system.multipliers]
    for multiplier in multipliers:
        working.name(name_of(multiplier))
    head = call("apply", working.name(r"\mathcal{L}", r"\Lambda"), *model.unknowns, *multipliers)
    plural = "s" * bool(system.multipliers[1:] or system.constraints[0].ranges)
    working.say(
        f"With the Lagrange multiplier{plural} {working.maths(system.multipliers)} for the "
        f"constraint{plural}, define the Lagrangian",
        Row(head, lagrangian(goal.head, system.multipliers, system.constraints)),
    )
    return head


def _differentiate(working: Working, head: Term, variable: Term, slope: Term) -> None:
    kind = "gradient" if shape(variable) else "derivative"
    slope = rewrite(slope, lambda t: t.args[0] / call("abs", *t.args) if t.op == "sign" else t)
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
        s if name_of(s.unknown) in hats or s.roots else s._replace(value=_counted(model, s.value))
        for s in steps
    ]
    waiting: list[Elimination] = []
    is_held = any(one.sign != "=" for one in system.constraints)  # or later by a bound or a kink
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
        if step.roots:
            _choose(working, step, known)
        elif step.equation and (is_held or (step.unknown.args and shape(step.unknown))):
            working.say("To cancel it, define", _solved(step, known))
            working.say("Indeed, we then have", _as_equation(model.tidy, step, known))
        else:
            _set_to_zero(working, model, step, known)
        is_held |= bool(step.roots)
    multipliers = {n: v for s in steps for n, v in s.whole().items() if n not in hats}
    best = {
        name_of(s.unknown): _without(model.tidy, s, multipliers)
        for s in steps
        if name_of(s.unknown) in hats
    }
    for name, step in best.items():
        working.remember(hats[name], substitute(step.whole()[name], hats))
    return best


def _counted(model: Model, value: Term) -> Term:
    """With the sums worked out that the facts settle, if that is shorter."""
    other = model.simplified(value)
    return value if contains(other, "ones") else neatest(value, other)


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
    remaining = [
        u
        for u in (*model.unknowns, *map(whole, system.multipliers))
        if mentions(body, {name_of(u)})
    ]
    head = call("apply", working.name("g", "h", "G"), *remaining)
    working.say("Putting this into the objective, define", Row(head, model.tidy(body)))
    return head


def _impose(
    working: Working, model: Model, system: System, step: Elimination, hats: dict[str, Sym]
) -> None:
    assert step.equation is not None
    left, sign, right, *_ = system.constraints[step.place - len(system.gradients)]
    if sign != "=":
        _complement(working, step, hats)
        return
    value = model.tidy(step.equation + right)
    value = substitute(_counted(model, value), hats)
    working.say("At this point,", Row(substitute(left, hats), value))
    working.say("The constraint requires", Row(value, right))
    working.say(f"Solving for {working.maths(step.unknown)} gives", _solved(step, hats))


def _complement(working: Working, step: Elimination, hats: dict[str, Sym]) -> None:
    """A multiplier of an inequality is zero, or else makes it an equation."""
    assert step.equation is not None
    step = step._replace(roots=step.roots or ((step.value, step.equation),))
    value = _by_named_roots(working, step, ["For the constraint to be active"], hats)
    working.say(
        "Its multiplier cannot be negative, and is zero where it is not active. So define",
        Row(step.unknown, value),
    )


def _choose(working: Working, step: Elimination, hats: dict[str, Sym]) -> None:
    """Show the roots of the derivative, and then how a bound or a kink chooses."""
    if step.roots[1:]:
        openings = ["To cancel it above the kink", "To cancel it below the kink"]
        reason = "Each counts only on its own side. If neither lies there, the kink is best."
    else:
        openings, reason = ["To cancel it"], "The best value in the range is the nearest to this."
    value = _by_named_roots(working, step, openings, hats)
    working.say(f"{reason} So define", Row(substitute(step.unknown, hats), value))


def _by_named_roots(
    working: Working, step: Elimination, openings: list[str], hats: dict[str, Sym]
) -> Term:
    names = {}
    for opening, (root, equation) in zip(openings, step.roots, strict=True):
        marked = {name_of(step.unknown): working.accented(whole(step.unknown), "tilde", "check")}
        working.say(f"{opening}, define", _solved(step._replace(value=root), hats | marked))
        working.say("Indeed, we then have", Row(substitute(equation, hats | marked), ZERO))
        names[root] = substitute(step.unknown, marked)

    def named(term: Term) -> Term:
        return names.get(term) or (map_args(term, named) if term.op in ("min", "max") else term)

    return substitute(named(step.value), hats)


def _as_equation(tidy: Tidy, step: Elimination, hats: dict[str, Sym]) -> Row:
    """That the derivative vanishes, as a linear system if the value is the solution of one."""
    assert step.equation is not None
    is_system = len(shape(step.unknown)) == 1 and has_inverse(step.value)
    if is_system and (parts := linear_parts(tidy, *as_symbol(step.equation, step.unknown))):
        slope, rest = plainest(tidy, *parts)
        return Row(substitute(slope * step.unknown, hats), substitute(rest, hats))
    return Row(substitute(step.equation, hats), ZERO)


def _with_open_exponents(tidy: Tidy, term: Term) -> Term:
    opened = tidy.opening(free_symbols(term))
    return tidy(rewrite(term, lambda t: call("exp", opened(t.args[0])) if t.op == "exp" else t))


def _set_to_zero(working: Working, model: Model, step: Elimination, hats: dict[str, Sym]) -> None:
    """A linear system is shown before it is solved."""
    row = _solved(step, hats)
    if step.equation is None:
        working.say("The best value is at an end of the range. Define", row)
        return
    sentence = "Setting this to zero gives"
    if (system := _as_equation(model.tidy, step, hats)).right != ZERO:
        working.say(sentence, system)
        sentence = f"Solving for {working.maths(row.left or ZERO)}, where the inverse exists, gives"
    working.say(sentence, row)
