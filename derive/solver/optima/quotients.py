"""Rayleigh quotients: one quadratic form over another, or one form where another is fixed.

Their stationary points solve A w = λ B w, and λ is the value there.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from derive.algebra import is_definite
from derive.solver import checks
from derive.solver.forms.equations import linear_parts
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import HALF, MINUS_ONE, mentions, write
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.optima.stationarity import Goal
from derive.solver.working import Answer, Row, Working
from derive.terms import ONE, TWO, ZERO, Term, call, shape, substitute


class Forms(NamedTuple):
    top: Term  # w^T A w
    bottom: Term  # w^T B w, with B positive definite
    upper: Term  # A
    lower: Term  # B
    level: Term | None  # at which a constraint holds the bottom


def quotient(model: Model, goal: Goal) -> Forms | None:
    if len(model.unknowns) != 1 or len(model.unknowns[0].shape) != 1 or model.constraints[1:]:
        return None
    product = model.tidy.factor(goal.objective)
    below = [b for b, e in product.powers if e == MINUS_ONE and mentions(b, model.names)]
    if model.constraints and not below and not mentions(model.constraints[0].right, model.names):
        left, sign, level, *_ = model.constraints[0]
        top, bottom = goal.objective, model.tidy(left)
        if sign != "=" and not (sign == "<=" and model.tidy.signs.nonnegative(goal.sense * top)):
            return None  # Otherwise the border is best.
    elif len(below) == 1 and not model.constraints:
        top, bottom, level = model.tidy(goal.objective * below[0]), below[0], None
    else:
        return None
    upper, lower = _matrix(model, top), _matrix(model, bottom)
    if upper and lower and is_definite(lower, model.facts):
        return Forms(top, bottom, upper, lower, level)
    return None


def _matrix(model: Model, form: Term) -> Term | None:
    """The symmetric matrix of a quadratic form."""
    tidy, (w,) = model.tidy, model.unknowns
    if shape(form) or degree(form, model.names) != 2:
        return None
    parts = linear_parts(tidy, tidy.scaled(gradient(tidy, form, w), HALF), w)
    if not parts or parts[1] != ZERO or model.simplified(substitute(form, {w.name: 0 * w})) != ZERO:
        return None
    return parts[0] if shape(parts[0]) else tidy(parts[0] * call("identity", *w.shape))


def best_ratio(working: Working, model: Model, goal: Goal, forms: Forms) -> Term:
    """The best value of the objective."""
    tidy, level = model.tidy, forms.level or ONE
    _stationary(working, model, forms)
    if direction := _direction(model, goal, forms):
        value = tidy(
            level * substitute(forms.top / forms.bottom, {model.unknowns[0].name: direction})
        )
        hat = _say_direction(working, model, direction)
        ratio = substitute(forms.top / forms.bottom, {model.unknowns[0].name: hat})
        working.say("There we have", Row(ratio, tidy(value / level)))
    else:
        which = "largest" if goal.sense > 0 else "smallest"
        working.say(f"So the {goal.extreme} belongs to the {which} eigenvalue.")
        value = tidy(level * call(f"{which}_eigenvalue", tidy(forms.lower**-1 * forms.upper)))
    _check(model, goal, forms, value)
    return value


def best_direction(working: Working, model: Model, goal: Goal, forms: Forms) -> Answer:
    """A best vector. Its opposite is as good, and without a constraint so is any multiple."""
    tidy, (w,) = model.tidy, model.unknowns
    _stationary(working, model, forms)
    if (direction := _direction(model, goal, forms)) is None:
        raise Unsolved(
            f"So the {goal.extreme} is at an eigenvector for the "
            f"{'largest' if goal.sense > 0 else 'smallest'} eigenvalue, which has no closed form."
        )
    if forms.level:
        length = tidy(substitute(forms.bottom, {w.name: direction}))
        direction = tidy(call("sqrt", forms.level / length) * direction)
    hat = _say_direction(working, model, direction)
    _check(model, goal, forms, substitute(goal.stated, {w.name: direction}))
    working.say(f"{'Its opposite' if forms.level else 'Any multiple of it'} is as good.")
    working.conclude([Row(hat, direction)])
    return Answer(direction, direction, model.facts)


def _stationary(working: Working, model: Model, forms: Forms) -> None:
    tidy, (w,) = model.tidy, model.unknowns
    ratio, name = (
        working.name(r"\lambda", r"\nu", r"\eta"),
        working.name(r"\mathcal{L}", r"\Lambda"),
    )
    gap = forms.top - ratio * forms.bottom
    residual = tidy(forms.upper * w) - ratio * tidy(forms.lower * w)
    working.say(
        f"The scale of {working.maths(w)} does not change the ratio of the two forms. "
        f"With a multiplier {working.maths(ratio)}, define",
        Row(call("apply", name, w, ratio), gap),
    )
    working.say("Its gradient is", Row(call("derivative", name, w), 2 * residual))
    working.say(
        f"It vanishes where {working.maths(w)} is an eigenvector of "
        f"{working.maths(tidy(forms.lower**-1 * forms.upper))}, and {working.maths(ratio)} its "
        "eigenvalue. That eigenvalue is then the ratio itself, as we always have",
        Row(w.T * residual, gap),
    )


def _direction(model: Model, goal: Goal, forms: Forms) -> Term | None:
    """If the top is the square of d^T w, then A w is a multiple of d, and so w of B^-1 d."""
    tidy = model.tidy
    weight, rest = tidy.factor(forms.top).split(model.names)
    if len(rest.powers) != 1 or rest.powers[0][1] != TWO:
        return None
    if not tidy.signs.positive(goal.sense * write([weight])):
        return None
    return tidy(forms.lower**-1 * gradient(tidy, rest.powers[0][0], model.unknowns[0]))


def _say_direction(working: Working, model: Model, direction: Term) -> Term:
    hat = working.accented(model.unknowns[0], "hat", "tilde")
    words = (
        "That matrix has rank one, so only one eigenvalue is not zero. For its eigenvector, define"
    )
    working.say(words, Row(hat, direction))
    return hat


def _check(model: Model, goal: Goal, forms: Forms, value: Term) -> None:
    """No random vector may beat the value, and one of numpy's eigenvectors must reach it."""
    (w,), passed = model.unknowns, False
    for world in checks.worlds([goal.stated, w, value], model.facts, 4):
        upper, lower, level, best = (
            checks.value_at(term, world) for term in (*forms[2:4], forms.level or ONE, value)
        )
        if best is None:
            continue
        vectors = np.linalg.eig(np.linalg.solve(lower, upper))[1].real.T
        rivals = (v * np.sqrt(level / (v @ lower @ v)) for v in (*vectors, world[w.name]))
        heights = [goal.sense * checks.value_at(goal.stated, {**world, w.name: v}) for v in rivals]
        if not (passed := bool(np.isclose(max(heights), goal.sense * best, rtol=1e-7, atol=1e-9))):
            raise Unsolved(checks.FAILED)
    if not passed:
        raise Unsolved(checks.UNCHECKED)
