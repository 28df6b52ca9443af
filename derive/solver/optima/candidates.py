"""What may be the optimum: stationary points, held back by bounds and kinks, and ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.solver.checks import Values, value_at
from derive.solver.forms.equations import Elimination, eliminations, isolate
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import mentions, replace
from derive.solver.forms.scalars import factored, neatest
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import ranges_of, stacked
from derive.solver.models.constraints import bound, nearest
from derive.solver.models.model import Model
from derive.solver.optima.stationarity import Goal, System
from derive.terms import ONE, TRUE, ZERO, Sym, Term, call, contains, name_of, substitute, subterms

Ends = dict[int, list[Term]]  # the lower (-1) and upper (1) bounds that a variable may reach


def candidates(
    model: Model, goal: Goal, system: System, worlds: Sequence[Values]
) -> Iterator[list[Elimination]]:
    """Each candidate, as the steps that lead to it."""
    tidy, unknowns = model.tidy, [*system.variables, *system.multipliers]
    equations = dict(enumerate([*system.gradients, *(-one.gap for one in system.constraints)]))
    ends = {variable: _ends(model, goal, variable, worlds) for variable in system.variables}
    if system.constraints and system.constraints[-1].sign != "=":
        ends[system.multipliers[-1]] = {-1: [ZERO]}
    edges, kinks, last = [], {}, {}
    for place, unknown in enumerate(unknowns):
        slope, own = equations[place], ends.get(unknown, {})
        rising = (d for d in own if tidy.signs.nonnegative(goal.sense * d * slope))
        if unknown in system.variables and (direction := next(rising, 0)):
            edges.append(_at_end(tidy, unknown, place, own, direction))
            del equations[place]
        elif kink := _kink(tidy, slope, unknown):
            kinks[unknown], last[unknown] = kink, place
            equations[place] = tidy(replace(slope, kink[0], _SIDE))
        elif own:
            last[unknown] = place
    free = [unknown for place, unknown in enumerate(unknowns) if place in equations]
    for steps in eliminations(tidy, equations, free, last):
        steps = [_across(tidy, s, *kinks[s.unknown]) if s.unknown in kinks else s for s in steps]
        steps = [_clipped(tidy, step, ends.get(step.unknown, {})) for step in steps]
        yield [*edges, *steps]
        if (real := [_with_real_root(tidy, step) for step in steps]) != steps:
            yield [*edges, *real]
    if len(unknowns) == 1 and not edges:
        own = ends[unknowns[0]]
        options = [_at_end(tidy, unknowns[0], 0, own, direction) for direction in sorted(own)]
        yield from ([option] for option in options)
        if len(options) == 2 and not unknowns[0].args:
            low, high = (substitute(goal.objective, option.whole()) for option in options)
            is_low = call("<=", *(tidy(high), tidy(low))[:: goal.sense])
            value = call("cases", options[0].value, is_low, options[1].value, TRUE)
            yield [options[0]._replace(value=value)]


def _ends(model: Model, goal: Goal, variable: Term, worlds: Sequence[Values]) -> Ends:
    """The closed bounds, but for those at which the objective has no value, as log 0 has none."""
    found: Ends = {}
    for one in model.constraints:
        others = model.names - {name_of(variable)}
        pair = (
            one.sign == "<=" and not mentions(one.gap, others) and bound(model.tidy, one, variable)
        )
        if pair:
            there = substitute(
                goal.stated, {name_of(variable): stacked(pair[1], ranges_of(variable))}
            )
            if not worlds or any(value_at(there, world) is not None for world in worlds[:4]):
                found.setdefault(pair[0], []).append(pair[1])
    return found


def _at_end(tidy: Tidy, unknown: Term, place: int, ends: Ends, direction: int) -> Elimination:
    return Elimination(unknown, place, None, nearest(tidy, ends[direction], direction), False)


def _clipped(tidy: Tidy, step: Elimination, ends: Ends) -> Elimination:
    """A function with one peak is best at the allowed value that is nearest to the peak."""
    value = step.value
    for direction, own in sorted(ends.items()) if not step.is_open else ():
        value = nearest(tidy, [value, *own], direction)
    if value == step.value or step.equation is None:
        return step
    return step._replace(value=value, roots=step.roots or ((step.value, step.equation),))


def _with_real_root(tidy: Tidy, step: Elimination) -> Elimination:
    """Where an unknown enters by its square, that square is held back at zero."""
    if step.is_open or step.roots or step.equation is None or not contains(step.value, "sqrt"):
        return step
    if contains(square := tidy(step.value**2), "sqrt") or tidy.signs.nonnegative(square):
        return step
    value = call("sqrt", call("max", 0, square))
    return step._replace(value=value, roots=((step.value, step.equation),))


_SIDE = Sym("#side")  # the value of a sign, on one side of its kink


def _kink(tidy: Tidy, slope: Term, unknown: Term) -> tuple[Term, Term, int] | None:
    """The one sign in the slope that jumps, where it does so, and its value above that."""
    names = {name_of(unknown)}
    signs = {part for part in subterms(slope) if part.op == "sign" and mentions(part, names)}
    if len(signs) != 1 or degree(inside := (sign := signs.pop()).args[0], names) != 1:
        return None
    if not set(ranges_of(inside)) <= set(ranges_of(unknown)) | set(ranges_of(slope)):
        return None  # A sum has a kink for each of its terms.
    tilt, places = gradient(tidy, inside, unknown), isolate(tidy, inside, unknown)
    above = next((side for side in (1, -1) if tidy.signs.positive(side * tilt)), 0)
    return (sign, places[0], above) if above and places else None


def _across(tidy: Tidy, step: Elimination, sign: Term, kink: Term, above: int) -> Elimination:
    """The root of each side counts only if it lies on that side. If neither does, the kink wins."""
    assert step.equation is not None
    sides = [{_SIDE.name: side * ONE} for side in (above, -above)]
    values = [tidy(substitute(step.value, side)) for side in sides]
    upper, lower = (neatest(value, factored(tidy, value)) for value in values)
    slopes = (tidy(substitute(step.equation, side)) for side in sides)
    return step._replace(
        equation=tidy(substitute(step.equation, {_SIDE.name: sign})),
        value=call("min", call("max", kink, upper), lower),
        roots=(*zip((upper, lower), slopes, strict=True),),
    )
