"""A point, written out so that a reader can check it by hand."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from derive.numeric.core.point import Point
from derive.numeric.core.population import Cell
from derive.numeric.needs.assumptions import label_of, names_in
from derive.numeric.needs.survey import ABOUT_LAWS
from derive.numeric.numbers.arrays import pairs, stack
from derive.numeric.numbers.scalars import Value, ball, is_infinite, may_vanish, nearby_fraction
from derive.numeric.search.trials import Trial
from derive.results import Counterexample
from derive.terms import Term, free_symbols, operators_in, subterms
from derive.terms.operators import TRUE_LAW

SHORT_BITS = 24
MAX_DIGITS = 700


def show(value: Value, digits: int = 6) -> str:
    if isinstance(value, np.ndarray):
        return "[" + ", ".join(show(member, digits) for member in value) + "]"
    if is_infinite(value):
        return str(value)
    if type(value) is not fmpq:
        fraction = nearby_fraction(value, 10_000)
        if value.contains(ball(fraction)) and value.rad() < 1e-30 and digits <= 6:
            return str(fraction)
    elif value.height_bits() <= (400 if value.q == 1 else SHORT_BITS):
        return str(value)
    text: str = ball(value).mid().str(digits, radius=False)
    mantissa, marker, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + marker + exponent


def _show_apart(left: Value, right: Value) -> tuple[str, str]:
    """With as many digits as it takes to see the difference."""
    digits = 6
    differ = any(
        is_infinite(a) or is_infinite(b) or not may_vanish(a - b) for a, b in pairs(left, right)
    )
    while differ and digits < MAX_DIGITS and show(left, digits) == show(right, digits):
        digits += digits // 2
    return show(left, digits), show(right, digits)


def counterexample(claim: Term, trial: Trial) -> Counterexample:
    point, found = trial
    values = dict(_values(claim, point))
    if found.claim is None:
        return Counterexample(values, "false", "true")
    if found.twin is None:
        return Counterexample(values, *_show_apart(found.left, found.right))
    for name, there in _values(claim, found.twin):
        if values.get(name, there) != there:
            values[name] += f", then {there}"
    sides = [[at.root.value(side) for at in (point, found.twin)] for side in found.claim.args[:2]]
    left, right = (", then ".join(map(show, side)) for side in sides)
    return Counterexample(values, left, right)


def _values(claim: Term, point: Point) -> Iterator[tuple[str, str]]:
    survey = point.survey
    averaged = operators_in(claim) & ABOUT_LAWS
    mentioned = [*free_symbols(claim), *(sorted(survey.parameters) if averaged else ())]
    functions = {name for name, _, _ in point.functions}
    for name in dict.fromkeys([*(n for n in survey.sizes if n in names_in(claim)[1]), *mentioned]):
        is_random = averaged and survey.facts.has(name, "random") and name not in survey.labels
        if name in functions:
            yield name, _function(point, name)
        elif is_random and name not in survey.facts.laws:
            yield name, _variable(point, name)
        elif name in point.values and not is_random:
            yield name, show(point.values[name])
    for (name, place), value in point.beyond.items():
        yield f"{name}_{{{','.join(str(i + 1) for i in place)}}}", show(value)
    for label in sorted({label_of(t) for t in subterms(claim) if t.op in ("joint", "conditional")}):
        yield label, "a distribution on a few values"


def _function(point: Point, name: str) -> str:
    keys = [key for key in point.functions if key[0] == name]
    function = point.functions[keys[0]]
    bounded = not (is_infinite(function.within.low) or is_infinite(function.within.high))
    if len(keys) > 1 or keys[0][2] != 1 or not function.simple or bounded:
        return "a smooth function"
    low, middle, high = (function([fmpq(t)]) for t in (-1, 0, 1))
    weights = {"t^2": (low + high) / 2 - middle, "t": (high - low) / 2, "": middle}
    terms = (f"{show(w)} {t}" if w != 1 or not t else t for t, w in weights.items() if w != 0)
    return "t -> " + " + ".join(terms).replace("+ -", "- ").strip()


def _variable(point: Point, name: str) -> str:
    population, cell = point.population, Cell(name, ())
    if point.survey.symbols[name].shape or len(population.mixing.get(cell, (0, {}))[1]) > 1:
        return "random, with a few skewed values"
    values = [population.shown(cell, {cell: x}.__getitem__) for x in population.support(name)]
    chances = [population.joint(TRUE_LAW, {cell: x}) for x in values]
    return f"one of {show(stack(values), 4)}, with chances {show(stack(chances), 4)}"
