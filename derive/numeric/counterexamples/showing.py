"""A point, written out so that a reader can check it by hand."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, product

import numpy as np
from flint import fmpq

from derive.numeric.core.point import Point
from derive.numeric.core.population import cells_of
from derive.numeric.needs.assumptions import names_in
from derive.numeric.needs.survey import ABOUT_LAWS
from derive.numeric.numbers.arrays import pairs
from derive.numeric.numbers.failures import Failure
from derive.numeric.numbers.scalars import (
    Value,
    ball,
    is_infinite,
    is_nil,
    may_vanish,
    nearby_fraction,
)
from derive.numeric.search.trials import Trial
from derive.results import Counterexample
from derive.terms import Sym, Term, call, free_symbols, operands, operators_in
from derive.terms.kinds import is_internal, piece_of, twin
from derive.terms.latex import latex
from derive.terms.operators import AVERAGES, BINDERS, TRUE_LAW

SHORT_BITS = 10  # A longer fraction is shown as a decimal.
MOST_OUTCOMES, MOST_PARTS = 8, 8
LONGEST_SHOWN = 30  # the size of a part whose value is given
MAX_DIGITS = 700


def show(value: Value, digits: int = 6) -> str:
    if isinstance(value, np.ndarray):
        return "[" + ", ".join(show(member, digits) for member in value) + "]"
    if is_infinite(value):
        return str(value)
    if type(value) is not fmpq:
        fraction = nearby_fraction(value, 1000)
        if value.contains(ball(fraction)) and value.rad() < 1e-30 and digits <= 6:
            return str(fraction)
    elif value.height_bits() <= (400 if value.q == 1 else SHORT_BITS):
        return str(value)
    text: str = ball(value).mid().str(digits, radius=False)
    mantissa, marker, exponent = text.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + marker + exponent


def _show_apart(left: Value, right: Value) -> tuple[str, str]:
    """With as many digits as it takes to see the difference."""
    if left is None or right is None:
        return ("undefined", show(right)) if left is None else (show(left), "undefined")
    digits = 6
    differ = any(
        is_infinite(a) or is_infinite(b) or not may_vanish(a - b) for a, b in pairs(left, right)
    )
    while differ and digits < MAX_DIGITS and show(left, digits) == show(right, digits):
        digits += digits // 2
    return show(left, digits), show(right, digits)


def counterexample(claim: Term, trial: Trial, shown: Mapping[str, Term] | None) -> Counterexample:
    point, found = trial
    values = values_at(claim, point, shown)
    if point.plan.by_stand_in:  # so the sides are not those that a reader would work out
        sign = r"\int" if "integral" in operators_in(claim) else r"\sum"
        values[sign] = "a weighted sum over a few nodes"
    if found.claim is None:
        return Counterexample(values, "false", "true")
    if found.twin is None:
        return Counterexample(values, *_show_apart(found.left, found.right))
    for name, there in values_at(claim, found.twin, shown).items():
        if values.get(name, there) != there:
            values[name] += f", then {there}"
    sides = [[at.root.value(side) for at in (point, found.twin)] for side in found.claim.args[:2]]
    left, right = (", then ".join(map(show, side)) for side in sides)
    return Counterexample(values, left, right)


def values_at(claim: Term, point: Point, shown: Mapping[str, Term] | None = None) -> dict[str, str]:
    """All that a reader needs to work the claim out, by its LaTeX."""
    if shown is not None:
        plain = call("tuple", *(term for term in shown.values() if isinstance(term, Sym)))
        found = _values(plain, point, bool(operators_in(claim) & ABOUT_LAWS))
        derived = {name: term for name, term in shown.items() if not isinstance(term, Sym)}
        return {**dict(found), **dict(_worked_out(derived, point))}
    found = _values(claim, point, bool(operators_in(claim) & ABOUT_LAWS))
    values: dict[str, str] = {}
    for name, text in found:
        values[twin(name, name in values)] = text
    return values


def _values(claim: Term, point: Point, averaged: bool) -> Iterator[tuple[str, str]]:
    survey = point.survey
    sizes = [name for name in survey.sizes if name in names_in(claim)[1]]
    names = dict.fromkeys(
        [*sizes, *free_symbols(claim), *sorted(survey.parameters if averaged else ())]
    )
    random = [
        n for n in names if averaged and survey.facts.has(n, "random") and n not in survey.labels
    ]
    functions = {name for name, _, _ in point.functions}
    unwritten = [name for name in random if name not in survey.facts.laws and name not in functions]
    unexplained = {"joint", "conditional"}  # Their values are given, where they have one value.
    for name in (name for name in names if not is_internal(name)):
        if name in functions and (formula := _function(point, name)):
            yield latex(Sym(name)), formula
        elif name in functions:
            unexplained.add("apply")
        elif name in point.values and name not in random:
            yield latex(Sym(name)), show(point.values[name])
    for (name, place), value in point.beyond.items():
        if name in names and not is_internal(name):
            yield latex(call("index", Sym(name), *(i + 1 for i in place))), show(value)
    if unwritten and (table := _distribution(point, unwritten)):
        yield table
    elif unwritten:
        unexplained |= AVERAGES
    parts = operands(claim, dict.fromkeys(operators_in(claim) - unexplained - BINDERS - {""}))
    sides = claim.args if claim.op in ("=", "<", "<=") else ()
    printable = (part for part in parts if part.op in unexplained and _is_printable(part))
    yield from _worked_out({latex(part): part for part in printable if part not in sides}, point)


def _is_printable(term: Term) -> bool:
    return term.size <= LONGEST_SHOWN and not any(map(is_internal, free_symbols(term)))


def _worked_out(terms: Mapping[str, Term], point: Point) -> Iterator[tuple[str, str]]:
    for name, term in list(terms.items())[:MOST_PARTS]:
        with suppress(Failure):
            yield name, show(point.root.value(term))


def _function(point: Point, name: str) -> str:
    """The formula of a simple function of one number. Any other has none that is worth reading."""
    keys = [key for key in point.functions if key[0] == name]
    function = point.functions[keys[0]]
    bounded = not (is_infinite(function.within.low) or is_infinite(function.within.high))
    if len(keys) > 1 or keys[0][2] != 1 or not function.simple or bounded or piece_of(name):
        return ""
    low, middle, high = (function([fmpq(t)]) for t in (-1, 0, 1))
    weights = {"t^2": (low + high) / 2 - middle, "t": (high - low) / 2, "": middle}
    terms = (f"{show(w)} {t}" if w != 1 or not t else t for t, w in weights.items() if w != 0)
    return "t -> " + " + ".join(terms).replace("+ -", "- ").strip()


def _distribution(point: Point, names: list[str]) -> tuple[str, str] | None:
    """The outcomes of some variables together, and their chances, if that is a short list."""
    population, symbols = point.population, [point.survey.symbols[name] for name in names]
    shown = [cell for symbol in symbols for cell in cells_of(point.root, symbol)]
    mixed = (other for cell in shown for other in population.mixing.get(cell, (0, {}))[1])
    cells = list(dict.fromkeys([*shown, *mixed]))
    if (
        point.survey.certain
        or math.prod(len(population.support(cell.name)) for cell in cells) > 4 * MOST_OUTCOMES
    ):
        return None
    groups = population.grouped(cells)
    tables = [population.outcomes(population.weights(TRUE_LAW, g, {}), groups[g]) for g in groups]
    outcomes, chances = [], []
    for rows in product(*tables):
        raw = dict(zip(chain(*groups.values()), chain(*(row[1] for row in rows)), strict=True))
        if not is_nil(chance := math.prod(row[0] for row in rows)):
            entries = [show(population.shown(cell, raw.__getitem__), 4) for cell in shown]
            outcomes.append(entries[0] if len(entries) == 1 else f"({', '.join(entries)})")
            chances.append(show(chance, 4))
    if len(outcomes) > MOST_OUTCOMES:
        return None
    members = (call("index", Sym(x), *(i + 1 for i in at)) if at else Sym(x) for x, at in shown)
    name = latex(call("tuple", *members) if len(shown) > 1 else next(members))
    return name, f"one of {', '.join(outcomes)}, with chances {', '.join(chances)}"
