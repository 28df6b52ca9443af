"""Roots of nonlinear systems, which may have more unknowns than equations."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from flint import arb

from derive.numeric.numbers.arrays import Array, assemble, each, floats, identity, magnitude
from derive.numeric.numbers.failures import Budget, Undefined
from derive.numeric.numbers.scalars import ball, is_nil, may_vanish, nearby_fraction
from derive.numeric.numbers.tape import differentiate

System = Callable[[Array], Array]
MAX_STEPS = 24
PATIENCE = 7  # steps, within which they must get much shorter
SETTLED = 1e-58  # relative to the root
RADIUS = 1e-50


def root_near(f: System, start: Array, budget: Budget) -> tuple[Array, bool] | None:
    """A root, and whether it is certain that the balls enclose one."""
    if all(map(may_vanish, gaps := f(start))):
        return start, all(map(is_nil, gaps))
    if (found := _newton(f, start, budget)) is None:
        return None
    root, solver = found
    fraction = each(lambda x: nearby_fraction(x, 10**24), root)
    try:
        if all(map(is_nil, f(fraction))):
            return fraction, True
    except Undefined:
        if any(map(is_nil, fraction)):
            return None
    return _enclose(f, root, solver, budget)


def _balls(values: Array) -> Array:
    return np.asarray(assemble(map(arb, values.ravel()), values.shape))


def _newton(f: System, x: Array, budget: Budget) -> tuple[Array, Array] | None:
    """The root and the pseudoinverse of the Jacobian there. Steps are halved until they gain."""
    x = each(lambda entry: ball(entry).mid(), x)
    moving, furthest = True, 1000 * max(1.0, magnitude(x))
    strides = [math.inf] * PATIENCE
    for _ in range(MAX_STEPS):
        budget.spend(20)
        if moving:
            gaps, jacobian = map(floats, differentiate(f, x, budget))
        if not (np.isfinite(gaps).all() and np.isfinite(jacobian).all()) or magnitude(x) > furthest:
            return None
        solver = np.linalg.pinv(jacobian, 1e-12)
        step, scale = solver @ gaps, max(1.0, magnitude(x))
        if abs(step).max() < SETTLED * scale:
            settled = abs(gaps).max() <= RADIUS * scale * abs(jacobian).max()
            return (x, solver) if settled else None
        strides.append(abs(step).max())
        if strides[-1] > strides[-1 - PATIENCE] / 4:
            return None
        for halvings in range(8):
            moved = each(lambda entry: entry.mid(), x - _balls(step / 2**halvings))
            try:
                if math.hypot(*(closer := floats(f(moved)))) < 0.999 * math.hypot(*gaps):
                    break
            except Undefined:
                continue
        else:
            return None
        x, gaps, moving = moved, closer, abs(step).max() > 1e-8 * scale
    return None


def _enclose(f: System, x: Array, solver: Array, budget: Budget) -> tuple[Array, bool]:
    """Krawczyk's test on g(t) = f(x + solver t): if t - g(t) maps a box into itself, g has a
    root there."""
    directions = _balls(solver)
    radius = RADIUS * max(1.0, magnitude(x)) / max(abs(solver).max(), 1e-100)
    box = assemble((arb(0, radius) for _ in solver.T), solver.shape[1:])
    _, slopes = differentiate(lambda t: f(x + directions @ t), box, budget)
    image = (identity(len(box)) - slopes).dot(box) - f(x)
    return x + directions.dot(box), all(abs(ball(entry)) < radius * 0.99 for entry in image)
