"""Values of terms as floats, at values that the caller gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq
from numpy.random import Generator
from numpy.typing import ArrayLike

from derive.numeric.core.point import PRECISION, Plan, Point
from derive.numeric.core.probability import ancestry, member_places, member_scope
from derive.numeric.core.sampling import Texture
from derive.numeric.core.scope import Scope
from derive.numeric.needs.survey import ABOUT_LAWS, Survey
from derive.numeric.numbers.arrays import Array, assemble, entries, floats, spread
from derive.numeric.numbers.failures import Budget, Failure
from derive.numeric.numbers.scalars import Scalar, Value, ball, is_infinite, to_float
from derive.numeric.search.trials import Question
from derive.terms import Facts, Sym, Term, call, contains, free_symbols, operators_in, shape

WORK_FOR_A_CONSTANT = 100_000


def evaluate(term: Term, values: Mapping[str, ArrayLike], any_function: bool = False) -> Array:
    """Sizes may be given, or follow from the arrays. Vectors are 1-D and scalars 0-D.

    Raises ValueError where the values do not settle it: nothing is drawn in their place. But with
    `any_function`, a fixed smooth function stands in for each that is not defined.
    """
    if operators_in(term) & ABOUT_LAWS:
        raise ValueError("it depends on a distribution, and not on values alone")
    with _point(term, Facts(), values, free_symbols(term)) as point:
        value = spread(point.root.value(term), point.root.sizes(shape(term)))
        for name, place in point.beyond:
            member = ",".join(str(i + 1) for i in place)
            raise ValueError(f"it needs {name}_{{{member}}}, which lies outside the array {name}")
        for name, *_ in () if any_function else point.functions:
            raise ValueError(f"the function {name.strip('{}')} is not defined")
        if not all(map(_is_precise, entries(value))):
            raise ValueError("it has no value here that can be computed precisely")
        return floats(value)


def _is_precise(x: Scalar) -> bool:
    return is_infinite(x) or ball(x).rad() <= 1e-7 * abs(to_float(x)) + 1e-12


def draw(
    terms: Sequence[Term], facts: Facts, seed: int, largest: int, simple: bool = False
) -> dict[str, Array] | None:
    """Values that satisfy the facts, and at which the terms are defined; None if none are found.

    Sizes are at most `largest` where the facts allow. `simple` values are small and round.
    """
    question = Question(call("and", *(call("=", term, term) for term in terms)), facts)
    plan = Plan(seed, Texture.SIMPLE if simple else Texture.GENERIC, largest)
    if largest < 3:  # Too few to be distinct.
        plan = replace(plan, sizes=((largest,), (largest, 1), (1, largest))[seed % 3])
    with suppress(Failure, RecursionError), np.errstate(all="ignore"), ctx.workprec(PRECISION):
        point = question.near(plan, Budget(WORK_FOR_A_CONSTANT)).point
        return {name: floats(point.value(s)) for name, s in question.survey.symbols.items()}
    return None


def constant(term: Term, facts: Facts) -> float | None:
    """The value of a scalar that depends on nothing, if it has one."""
    try:
        survey = Survey(term, facts)
        with ctx.workprec(PRECISION):
            point = Point(survey, Plan(), Budget(WORK_FOR_A_CONSTANT))
            value = point.root.value(term)
            invented = (
                point.values or point.functions or operators_in(term) & {"joint", "conditional"}
            )
            if invented or shape(term) or not free_symbols(term).keys() <= survey.facts.laws.keys():
                return None
            precise = ball(value).rad() <= 1e-7 * abs(to_float(value)) + 1e-60
            return to_float(value) if precise and math.isfinite(to_float(value)) else None
    except (Failure, RecursionError):
        return None


def simulate(term: Term, facts: Facts, values: Mapping[str, ArrayLike], draws: int) -> Array:
    """The mean of a term, or of the body of an expectation, over seeded draws from the laws."""
    body = term.args[0] if term.op == "expect" else term
    survey = _survey(body, facts)
    fixed = {
        name: symbol
        for part in (body, *(law.distribution for law in survey.facts.laws.values()))
        for name, symbol in free_symbols(part).items()
        if name in survey.parameters or name in free_symbols(body)
        if not facts.has(name, "random")
    }
    generator = np.random.default_rng(0)
    with _point(body, facts, values, fixed) as point:
        variables = ancestry(point.root, free_symbols(body).values())
        results = []
        for _ in range(draws):
            scope = point.root
            for symbol in variables.values():
                scope = scope.bind(symbol.name, _sample(scope, symbol, generator))
            results.append(floats(scope.value(body)))
        return np.asarray(np.mean(results, axis=0))


def _survey(term: Term, facts: Facts) -> Survey:
    try:
        return Survey(term, facts)
    except Failure as failure:
        raise ValueError(f"it has no value: {failure}") from None


@contextmanager
def _point(
    term: Term, facts: Facts, values: Mapping[str, ArrayLike], needed: Mapping[str, Sym]
) -> Iterator[Point]:
    arrays = {name: _as_floats(name, value) for name, value in values.items()}
    survey = _survey(term, facts)
    for symbol in (*needed.values(), *survey.symbols.values()):
        if symbol.name in arrays:
            for size, length in zip(symbol.shape, arrays[symbol.name].shape, strict=False):
                if isinstance(size, Sym):
                    arrays.setdefault(size.name, np.array(float(length)))
    if missing := [name for name in (*needed, *survey.sizes) if name not in arrays]:
        raise ValueError(f"no value is given for {missing[0]}")
    is_exact = contains(term, "largest_eigenvalue", "smallest_eigenvalue")  # to show them real
    given = {name: _as_value(array, is_exact) for name, array in arrays.items()}
    try:
        with ctx.workprec(PRECISION):
            point = Point(survey, Plan(given=given), Budget(math.inf))
            for name, symbol in needed.items():
                if arrays[name].shape != (expected := point.root.sizes(symbol.shape)):
                    raise ValueError(
                        f"{name} has shape {arrays[name].shape}, but {expected} is needed"
                    )
            yield point
    except Failure as failure:
        raise ValueError(f"it has no value here: {failure}") from None


def _as_floats(name: str, value: ArrayLike) -> Array:
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"the value of {name} is not an array of numbers") from None
    if not np.isfinite(array).all():
        raise ValueError(f"the value of {name} is not finite")
    return array


def _as_value(array: Array, is_exact: bool = False) -> Value:
    numbers = array.ravel().tolist()
    items = (fmpq(*x.as_integer_ratio()) if is_exact or x.is_integer() else arb(x) for x in numbers)
    return assemble(items, array.shape)


def _normal(rng: Generator, mean: Array, variance: Array) -> Any:
    if not variance.ndim:
        return rng.normal(mean, np.sqrt(variance))
    return mean + np.linalg.cholesky(variance) @ rng.normal(size=len(variance))


_SAMPLERS: dict[str, Callable[..., Any]] = {
    "normal": _normal,
    "bernoulli": lambda rng, p: rng.binomial(1, p),
    "binomial_law": lambda rng, n, p: rng.binomial(int(n), p),
    "multinomial": lambda rng, n, p: rng.multinomial(int(n), p),
    "categorical": lambda rng, p: 1 + rng.choice(len(p), p=p),
    "poisson": Generator.poisson,
    "geometric": Generator.geometric,
    "negative_binomial": Generator.negative_binomial,
    "uniform": Generator.uniform,
    "beta": Generator.beta,
    "dirichlet": Generator.dirichlet,
    "laplace": Generator.laplace,
    "chi_squared": Generator.chisquare,
    "student_t": Generator.standard_t,
    "exponential": lambda rng, rate: rng.exponential(1 / rate),
    "gamma_law": lambda rng, a, rate: rng.gamma(a, 1 / rate),
    "inverse_gamma": lambda rng, a, scale: scale / rng.gamma(a),
    "lognormal": lambda rng, m, v: rng.lognormal(m, np.sqrt(v)),
}


def _sample(scope: Scope, symbol: Sym, generator: Generator) -> Value:
    law = scope.point.survey.facts.laws.get(symbol.name)
    if law is None or law.distribution.op not in _SAMPLERS:
        raise ValueError(f"{symbol.name} has no distribution that can be simulated")
    sample, distribution = np.zeros(scope.sizes(symbol.shape)), law.distribution
    for place in member_places(scope, symbol):
        inner = member_scope(scope, symbol.name, place)
        parameters = (floats(inner.value(parameter)) for parameter in distribution.args)
        sample[place] = _SAMPLERS[distribution.op](generator, *parameters)
    return _as_value(sample)
