"""Derive an optimum or a posterior, and try derive's answer on numbers with numpy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from sympy import (
    Add,
    And,
    Dummy,
    Eq,
    Float,
    Ge,
    Heaviside,
    ImmutableMatrix,
    Le,
    Piecewise,
    Symbol,
    Tuple,
    count_ops,
    expand,
    expand_log,
    lambdify,
    sign,
    solve,
)

from derive.replay.kit.comparing import cancelled, equal
from derive.replay.kit.operations import derivative, entries, pairs
from derive.replay.kit.points import (
    CALCULUS,
    Undefined,
    points,
    settle,
    signs_of,
    symbols_in,
    value,
    with_stand_ins,
)
from derive.replay.kit.running import CALLS, Failed, Skipped, attempt


def with_multipliers(objective: Any, constraints: Any) -> tuple[Any, Any]:
    """The Lagrangian, with a multiplier for each equation among the constraints."""
    equations = [one for fact in constraints for one in And.make_args(fact) if isinstance(one, Eq)]
    multipliers = [Symbol(f"multiplier[{k + 1}]", real=True) for k in range(len(equations))]
    terms = (m * (one.lhs - one.rhs) for m, one in zip(multipliers, equations, strict=True))
    return objective + Add(*terms), ImmutableMatrix(multipliers)


def stationarity(function: Any, x: Any) -> list[Any]:
    """What is zero where the gradient G in x is. For a symmetric matrix that is x G x, which is
    the gradient in its inverse."""
    if isinstance(x, Tuple):
        return [condition for member in x for condition in stationarity(function, member)]
    gradient = derivative(expand_log(function, force=True), x)  # This changes no derivative.
    is_symmetric = len(set(entries(x))) < len(entries(x))
    return entries((x * gradient * x).upper_triangular() if is_symmetric else gradient)


def roots(equations: list[Any], x: list[Any]) -> list[dict[Any, Any]]:
    """SymPy's `solve`, on numerators. It does not see into the indicators of the data."""
    hidden = {part: Dummy() for part in Tuple(*equations).atoms(Piecewise) if not part.has(*x)}
    shown = {dummy: part for part, dummy in hidden.items()}
    tops = [cancelled(equation.xreplace(hidden))[0] for equation in equations]
    found = solve([top for top in tops if top != 0], x, dict=True, check=False, simplify=False)
    return [{key: lowest(root).xreplace(shown) for key, root in one.items()} for one in found]


def lowest(expression: Any) -> Any:
    top, bottom = cancelled(expression)
    return top / bottom


def joined(known: dict[Any, Any], root: dict[Any, Any]) -> dict[Any, Any]:
    return {x: lowest(old.xreplace(root)) for x, old in known.items()} | root


def solve_in_turn(conditions: dict[Any, list[Any]]) -> list[dict[Any, Any]]:
    """Solve the conditions of each unknown for it, and put the roots into those of the next."""
    kinks = Tuple(*entries(list(conditions.values()))).atoms(sign, Heaviside, Piecewise)
    if any(kink.has(*symbols_in(*conditions)) for kink in kinks):
        raise Skipped("the objective has a kink, where no derivative need vanish")

    def work() -> list[dict[Any, Any]]:
        found: list[dict[Any, Any]] = [{}]
        for unknown, equations in conditions.items():
            x = symbols_in(unknown)
            found = [
                joined(known, root)
                for known in found
                for root in roots([equation.xreplace(known) for equation in equations], x)
            ]
        return [one for one in found if len(one) == len(symbols_in(*conditions))]

    return attempt(work, 40 * CALLS) or []


def match_coefficients(conditions: dict[Any, list[Any]], parameters: Any) -> list[dict[Any, Any]]:
    """The parameters for which the conditions hold at all values of their unknowns. For a Gaussian
    this completes the square."""

    def work() -> list[dict[Any, Any]]:
        equations, known = [], dict[Any, Any]()
        for condition in entries(list(conditions.values())):
            weights: dict[Any, list[Any]] = {}
            for term in Add.make_args(expand(cancelled(condition)[0])):
                weight, part = term.as_independent(*symbols_in(*conditions), as_Add=False)
                weights.setdefault(part, []).append(weight)
            equations += [Add(*terms) for terms in weights.values()]
        while wanted := set(entries(parameters)) - known.keys():
            open_ones = (one for one in equations if one.has(*wanted))
            easiest = min(open_ones, key=lambda e: (len(e.free_symbols & wanted), count_ops(e)))
            equations.remove(easiest)
            rest = cancelled(easiest.xreplace(known))[0]
            if left := [x for x in symbols_in(rest) if x in wanted]:
                known = joined(known, max(roots([rest], left[:1]), key=lambda r: r[left[0]] != 0))
        return [known]

    return attempt(work, 40 * CALLS) or []


def aligned(derived: Any, answer: Any) -> tuple[list[Any], list[Any]]:
    both = [pair for a, b in zip(derived, answer, strict=True) for pair in pairs(a, b)]
    return [a for a, _ in both], [b for _, b in both]


def compare(candidates: list[Any], answer: dict[Any, Any], given: Any, bounds: Any = ()) -> str:
    """One of SymPy's solutions must be the answer, wherever it is within the bounds."""
    objection: Exception = Skipped("SymPy finds no solution of the conditions")
    inequalities = [one for one in And.make_args(And(*bounds)) if not isinstance(one, Eq)]
    doubt = "the optimum may lie on a bound" if And(*bounds).has(Le, Ge) else ""
    for candidate in candidates:
        derived = [target.xreplace(candidate) for target in answer]
        inside = [fact.xreplace(candidate) for fact in inequalities] + signs_of(candidate)
        try:
            how = equal(*aligned(derived, answer.values()), [*given, *inside], doubt=doubt)
        except (Failed, Skipped) as cause:
            objection = cause
            continue
        for target, found in zip(answer, derived, strict=True):
            for x, root in dict(pairs(target, found)).items():
                print(f"    {x} = {root}")
        return f"derived, and equal to the answer {how}"
    raise objection


def samples(function: Any, values: dict[Any, Any], given: Any) -> Iterator[tuple[Any, ...]]:
    """A function in numpy, with random arguments, and the same with some set to their values."""
    function = with_stand_ins(function)
    solved, conditions = settle(given)
    symbols = symbols_in(function, list(values.items()), list(given))
    plain = {x: Symbol(f"x{k}", real=True) for k, x in enumerate(symbols)}
    function = function.xreplace(plain)
    numeric = attempt(lambda: lambdify([*plain.values()], function, "numpy"), 10 * CALLS)
    free = [solved.get(x, x) for x in symbols]
    chosen = [values.get(x, x).xreplace(solved) for x in symbols]

    def height(point: Any) -> float:
        with np.errstate(all="ignore"):
            found = attempt(lambda: float(numeric(*point)))
        return np.nan if found is None else float(found)

    for point in islice(points(free + chosen, conditions), 5):
        arrays = (np.array(value(Tuple(*xs), point), dtype=float) for xs in (free, chosen))
        yield height, symbols, *arrays


def by_symbol(answer: dict[Any, Any]) -> dict[Any, Any]:
    """The value of each symbol, where the answer may give that of its square."""
    found = (pair for target, result in answer.items() for pair in pairs(target, result))
    return {x.as_base_exp()[0]: one ** (1 / x.as_base_exp()[1]) for x, one in found}


def spot_check_optimum(
    objective: Any, answer: dict[Any, Any], given: Any, constraints: Any
) -> None:
    """The answer must be feasible, and no feasible point near it may be higher."""

    def meets(facts: Any, symbols: Any, point: Any) -> bool:
        place = dict(zip(symbols, map(Float, point.round(14)), strict=True))
        nonzero = {x: number for x, number in place.items() if not number.is_zero}
        with suppress(Undefined):
            return all(value(And(fact), place) for fact in [*facts, *signs_of(nonzero)])
        return False

    tried, facts = 0, [*given, *constraints]
    closed = [one for one in And.make_args(And(*constraints)) if isinstance(one, Eq | Le | Ge)]
    for height, symbols, other, best in samples(objective, by_symbol(answer), facts):
        if not meets(closed, symbols, best):
            raise Failed("numpy finds that the answer breaks a constraint")
        tried += bool(np.isfinite(top := height(best)))
        for rival in (best + step * (other - best) for step in (1e-3, -1e-3)):
            if height(rival) > top + 1e-9 * (1 + abs(top)) and meets(facts, symbols, rival):
                raise Failed("numpy finds a better point beside the answer")
    print(f"    numpy finds no better point beside the answer, in {tried} samples")


def spot_check_posterior(gap: Any, unknowns: Any, answer: dict[Any, Any], given: Any) -> None:
    """With the answer put in, the gap of the two log densities must not move with the unknowns."""
    first, tried = None, 0
    for height, symbols, _, point in samples(gap, by_symbol(answer), given):
        first = point if first is None else first
        moved = np.where([x in entries(unknowns) for x in symbols], first, point)
        if abs(change := height(moved) - height(point)) > 1e-7 * (1 + abs(height(point))):
            raise Failed("numpy finds that the answer is not proportional to the joint density")
        tried += point is not first and bool(np.isfinite(change))
    print(f"    numpy finds the answer proportional to the joint density, in {tried} samples")


def compare_values(derived: list[Any], answer: list[Any], given: Any, doubt: str = "") -> str:
    how = equal(*(sides := aligned(derived, answer)), given, doubt=doubt)
    gap = Add(*((a - b) ** 2 / (1 + b**2) for a, b in pairs(*sides)))
    gaps = [] if gap.has(*CALCULUS) else [f(x) for f, _, x, _ in samples(gap, {}, given)]
    if any(one > 1e-14 for one in gaps):
        raise Failed("numpy finds another value than the answer")
    print(f"    numpy agrees with the answer, in {np.isfinite(gaps).sum()} samples")
    return f"derived, and equal to the answer {how}"
