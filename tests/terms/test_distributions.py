"""Each scalar density of the table has mass one and the moments that stand beside it."""

from fractions import Fraction

import mpmath
import pytest
import sympy

from derive.terms import Num, Sym, call, lower, shape
from derive.terms.derived import DERIVED
from derive.terms.distributions import DISTRIBUTIONS, parametrisations
from derive.terms.operators import FUNCTIONS
from derive.terms.to_sympy import to_sympy

THIRD = Fraction(1, 3)
PARAMETERS = {
    "bernoulli": [THIRD],
    "binomial_law": [5, THIRD],
    "beta_binomial": [5, 2, 3],
    "poisson": [2],
    "geometric": [THIRD],
    "negative_binomial": [3, 2 * THIRD],
    "discrete_uniform": [2, 6],
    "uniform": [2, 7],
    "normal": [1, 3],
    "lognormal": [1, THIRD],
    "exponential": [3],
    "gamma_law": [3, 2],
    "inverse_gamma": [5, 2],
    "chi_squared": [4],
    "beta": [2, 3],
    "student_t": [7],
    "located_t": [1, 3, 7],
    "f": [4, 12],
    "laplace": [0, 2],
    "cauchy": [1, 2],
    "pareto": [2, 5],
    "weibull": [3, 2],
    "rayleigh": [2],
    "wald": [2, 3],
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_mass_and_moments(name):
    row, parameters = DISTRIBUTIONS[name], [Num(value) for value in PARAMETERS[name]]
    formula = to_sympy(row.density(Sym("x"), *parameters))
    density = sympy.lambdify(sympy.Symbol("x"), formula, "mpmath")
    low, high = (float(to_sympy(end)) for end in row.support(*parameters).args)

    def expect(function):
        if row.discrete:
            values = range(int(low), int(min(high, 150)) + 1)
            return float(sum(function(x) * density(x) for x in values))
        stops = [low, *[0] * (low < 0), high]
        return float(mpmath.quad(lambda x: function(x) * density(x), stops))

    assert expect(lambda x: 1) == pytest.approx(1)
    if row.mean:
        mean = float(to_sympy(row.mean(*parameters)))
        assert expect(lambda x: x) == pytest.approx(mean, abs=1e-6)
        variance = float(to_sympy(row.variance(*parameters)))
        assert expect(lambda x: (x - mean) ** 2) == pytest.approx(variance)


def test_no_key_is_also_an_operator():
    assert DISTRIBUTIONS.keys().isdisjoint({*FUNCTIONS, *DERIVED})


def test_zero_can_be_the_mean_of_a_vector():
    d = Sym("d")
    assert shape(lower(call("density", call("normal", 0, Sym("S", (d, d))), Sym("x", (d,))))) == ()


@pytest.mark.parametrize(
    ("law", "role", "variance"),
    [
        (call("normal", 1, 3), "standard deviation", 9),
        (call("normal", 1, 3), "precision", THIRD),
        (call("exponential", 3), "scale", 9),
        (call("exponential", 3), "mean", 9),
        (call("gamma_law", 2, 3), "scale", 18),
        (call("laplace", 0, 3), "rate", Fraction(2, 9)),
    ],
    ids=str,
)
def test_a_parameter_in_another_role(law, role, variance):
    meant = parametrisations(law)[role]
    assert to_sympy(DISTRIBUTIONS[meant.op].variance(*meant.args)) == variance


def test_a_matrix_is_no_standard_deviation():
    d = Sym("d")
    assert list(parametrisations(call("normal", 0, Sym("S", (d, d))))) == ["precision"]
    assert not parametrisations(call("poisson", d))
