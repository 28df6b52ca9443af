"""Plot a derived expectation against the sample size, beside the mean of simulated samples."""

from __future__ import annotations

from typing import Any

import numpy as np

from derive.numeric import evaluate, simulate
from derive.render.report.checks import point
from derive.render.report.maths.formulas import formula
from derive.render.report.model import Phrase, Plot
from derive.render.report.plots import plot
from derive.results import Curve
from derive.solver import Result
from derive.terms import Facts, Sym, Term, free_symbols

SAMPLE_SIZES = (2, 3, 4, 6, 9, 12)
DRAWS = 400
DIMENSION = 2
# By rank. The vector is on the simplex, and the matrix is positive definite.
_PARAMETERS: dict[int, Any] = {0: 0.6, 1: [0.4, 0.6], 2: [[2, 0.5], [0.5, 1]]}


def spot_check(key: str, asked: Term, result: Result) -> Plot | None:
    """None unless the result changes with the sample size, and the model can be simulated."""
    facts = result.facts
    size = _sample_size(result)
    if asked.op != "expect" or size is None:
        return None
    symbols = {**free_symbols(result.term), **free_symbols(asked)}
    for law in facts.laws.values():
        symbols |= free_symbols(law.distribution)
    dimensions = {s.name for symbol in symbols.values() for s in symbol.shape if isinstance(s, Sym)}
    values = {
        name: _PARAMETERS.get(len(symbol.shape))
        for name, symbol in symbols.items()
        if name not in (*dimensions, size) and not facts.has(name, "random")
    }
    fixed: dict[str, Any] = dict.fromkeys(sorted(dimensions), DIMENSION) | values
    try:
        worlds = [fixed | {size: n} for n in SAMPLE_SIZES]
        if not all(_admits(facts, world) for world in worlds):
            return None
        derived = [evaluate(result.term, world) for world in worlds]
        simulated = [simulate(asked, facts, world, DRAWS) for world in worlds]
    except ValueError:
        return None
    firsts = (tuple(float(array.flat[0]) for array in arrays) for arrays in (derived, simulated))
    caption: Phrase = ["The first entry of " if derived[0].ndim else "", formula(key), " against "]
    caption += [formula(size), f", as derived (line) and as the mean of {DRAWS} simulations (dots)"]
    caption += [", at " * bool(values), *point({k: str(v) for k, v in values.items()}), "."]
    return plot(Curve(size, SAMPLE_SIZES, *firsts), caption, simulated=True)


def _sample_size(result: Result) -> str | None:
    """The length of a random family, if the result depends on it."""
    for law in result.facts.laws.values():
        for symbol in free_symbols(law.variable).values():
            length = symbol.shape[0] if symbol.shape else None
            if isinstance(length, Sym) and length.name in free_symbols(result.term):
                return length.name
    return None


def _admits(facts: Facts, values: dict[str, Any]) -> bool:
    """Whether the values are within their bounds. A model with other conditions is not tried."""
    for name, value in values.items():
        domain = facts.domains[name]
        if domain.values or ("integer" in domain.traits and np.any(np.mod(value, 1))):
            return False
        for sign, bounds in ((1, domain.lower), (-1, domain.upper)):
            for limit, strict in bounds:
                margin = sign * (np.asarray(value) - evaluate(limit, values))
                if not np.all(margin > 0 if strict else margin >= 0):
                    return False
    return not facts.conditions
