"""Every row of the tables of functions and distributions agrees with itself and the evaluator."""

import math

import mpmath
import numpy as np
import pytest

from derive.numeric import Agreement, Disagreement, constant, evaluate, examine
from derive.terms import ONE, SUPPORT, Facts, Num, Sym, call, shape
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import FUNCTIONS

x = Sym("x")
REFERENCE = {
    "abs": abs,
    "sign": lambda t: math.copysign(1, t),
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
    "digamma": lambda t: (math.lgamma(t + 1e-6) - math.lgamma(t - 1e-6)) / 2e-6,
    "trigamma": lambda t: float(mpmath.psi(1, t)),
    "erfinv": lambda t: 0.2724627147267543,
    "lower_gamma": lambda t: 1 - (1 + t) * math.exp(-t),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_has_its_value_and_slope(name):
    term = call(name, *[2] * (FUNCTIONS[name].arity - 1), x)
    reference = REFERENCE.get(name) or getattr(math, name)
    assert evaluate(term, {"x": 0.3}) == pytest.approx(reference(0.3))
    difference = evaluate(term, {"x": 0.3 + 1e-6}) - evaluate(term, {"x": 0.3 - 1e-6})
    assert evaluate(call("derivative", term, x), {"x": 0.3}) == pytest.approx(difference / 2e-6)


def column(*entries):
    return call("matrix", *(call("tuple", entry) for entry in entries))


SHARES = column(ONE / 6, ONE / 3, ONE / 2)
SCALE = call("matrix", call("tuple", 2, 1), call("tuple", 1, 3))
BY_ROLE = {"probability": ONE / 3, "probabilities": SHARES, "minimum": Num(-1)}
PARAMETERS = {"dirichlet": (column(2, 3, 5),), "matrix_normal": (SCALE, SCALE, SCALE)}
OVER_MATRICES = ("wishart", "inverse_wishart")


def example(name):
    roles = DISTRIBUTIONS[name].parameters
    usual = (BY_ROLE.get(role, Num(9 + 2 * k)) for k, role in enumerate(roles))
    return PARAMETERS.get(name) or tuple(usual)


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_a_density_has_its_mass_mean_and_variance(name):
    row, parameters = DISTRIBUTIONS[name], example(name)
    if name == "lognormal":
        parameters = ONE / 3, ONE / 2
    value = Sym("x", row.shape(*parameters))

    def mean_of(body):
        weighted = call("density", call(name, *parameters), value) * body
        return call("sum" if row.discrete else "integral", value, domain, weighted)

    domain = call("interval", 0, call("infinity")) if name in OVER_MATRICES else SUPPORT
    claims = [(mean_of(ONE), ONE)]
    if row.mean:
        claims.append((mean_of(value), mean := row.mean(*parameters)))
    if row.variance:
        square = (value - mean) * (value - mean).T if shape(value) else (value - mean) ** 2
        claims.append((mean_of(square), row.variance(*parameters)))
    for left, right in claims:
        outcome = examine(call("=", left, right), Facts())
        assert isinstance(outcome, Agreement), (right, outcome)
    assert isinstance(examine(call("=", mean_of(ONE), 2), Facts()), Disagreement)


def test_a_constant_has_a_value_only_if_it_is_defined():
    assert constant(call("log", 2), Facts()) == pytest.approx(math.log(2))
    assert constant(call("log", 0), Facts()) is None
    assert constant(x + 1, Facts()) is None


def test_the_means_of_matrix_functions_agree_with_a_simulation():
    scale, freedom, W = np.array([[2.0, 1.0], [1.0, 3.0]]), 7, Sym("W", shape(SCALE))
    columns = np.linalg.cholesky(scale) @ np.random.default_rng(0).normal(size=(40_000, 2, freedom))
    draws = columns @ columns.transpose(0, 2, 1)
    log_det = np.log(np.linalg.det(draws)).mean()
    for name, parameter, simulated in [
        ("wishart", SCALE, [log_det]),
        ("inverse_wishart", SCALE**-1, [-log_det, draws.mean(axis=0)]),
    ]:
        means = DISTRIBUTIONS[name].other_means(W, parameter, Num(freedom)).values()
        for mean, expected in zip(means, simulated, strict=True):
            assert evaluate(mean, {}) == pytest.approx(expected, rel=0.02)
