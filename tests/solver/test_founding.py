"""The founding results against two witnesses that share no code with the solver.

Plain SymPy derives each at small explicit sizes, and numpy confirms each on random data.
"""

from functools import cache

import numpy as np
import pytest
import sympy as sp

import derive

DICE = r"""
The chances $p = (p_1, \dots, p_K)$ are positive, and $\sum_{k=1}^K p_k = 1$.
The throws $z_1, \dots, z_n \in \{1, \dots, K\}$ are independent with mass function
$$f(z \mid p) = \prod_{k=1}^K p_k^{\mathbb{1}(z = k)}.$$
"""
SAMPLE = r"""
Let $m \in \mathbb{R}^d$, and let $C \in \mathbb{R}^{d \times d}$ be symmetric positive definite.
The points $x_1, \dots, x_n \in \mathbb{R}^d$ are independent with $x_i \sim \mathcal{N}(m, C)$.
"""
PRIOR = r"""
Let $c \in \mathbb{R}^d$, $b > 0$ and $v > d - 1$, and let $P \in \mathbb{R}^{d \times d}$ be
symmetric positive definite. The prior is $m \mid C \sim \mathcal{N}(c, b C)$ and
$C \sim \mathcal{W}^{-1}(P, v)$.
"""
ESTIMATES = r"""
Define $$a = \frac{1}{n} \sum_{i=1}^n x_i, \qquad
S = \frac{1}{n} \sum_{i=1}^n (x_i - a)(x_i - a)^\top.$$
"""
ASKS = {
    "multinomial": (DICE, "mle $p$"),
    "gaussian": (SAMPLE, "mle $m$, $C$"),
    "posterior": (SAMPLE + PRIOR, "posterior $m$, $C$"),
    "mode": (SAMPLE + PRIOR, "map $m$, $C$"),
    "bias": (SAMPLE + ESTIMATES, r"find $\mathbb{E}[a]$, $\mathbb{E}[S]$"),
}


@cache
def results(name):
    return derive.solve(text="{}\n\n<!-- derive: {} -->\n".format(*ASKS[name])).results


def explicit(result, **values):
    """The result's SymPy form, at explicit sizes and values."""
    expression = result.sympy
    arrays = {
        symbol: sp.ImmutableMatrix(values[symbol.name])
        for symbol in expression.atoms(sp.MatrixSymbol)
    }
    scalars = {sp.Symbol(name): v for name, v in values.items() if not isinstance(v, sp.MatrixBase)}
    value = expression.xreplace(arrays | {s: sp.sympify(v) for s, v in scalars.items()})
    return value.as_explicit().doit() if isinstance(value, sp.MatrixExpr) else value.doit()


def is_zero(matrix):
    return all(sp.cancel(entry) == 0 for entry in matrix)


# Three points in the plane. The precision L stands in for C, which keeps the equations linear.
X = sp.Matrix(3, 2, sp.symbols("x:3:2"))
M, CENTRE = sp.Matrix(sp.symbols("m:2")), sp.Matrix(sp.symbols("c:2"))
L, P, C = (sp.Matrix(2, 2, sp.symbols(f"{s}0 {s}1 {s}1 {s}2")) for s in "lpq")
B, V, LOG_DET = sp.symbols("B V log_det")
DATA = {"x": X, "n": 3, "d": 2, "c": CENTRE, "b": B, "v": V, "P": P}


def log_normal(point, mean, precision):
    return LOG_DET / 2 - ((point - mean).T * precision * (point - mean))[0] / 2


def log_prior(c, b, P, v):
    return log_normal(M, c, L / b) + (v + 3) / 2 * LOG_DET - (P * L).trace() / 2


LOG_LIKELIHOOD = sum(log_normal(X[i, :].T, M, L) for i in range(3))


def stationary_point(objective):
    """The mean, and the covariance, which is the gradient of log det L."""
    mean = M.subs(sp.solve([objective.diff(m).subs(L[0, 1], 0) for m in M], list(M)))
    assert is_zero(objective.diff(m).subs(dict(zip(M, mean, strict=True))) for m in M)
    objective = sp.expand(objective)
    linearised = objective.subs(LOG_DET, (C * L).trace())
    entries = sp.solve([linearised.diff(entry) for entry in L.free_symbols], list(C.free_symbols))
    return mean, C.subs(entries).subs(dict(zip(M, mean, strict=True)))


def test_sympy_finds_the_same_multinomial_estimate():
    throws, p, multiplier = [1, 3, 3, 2, 3], sp.symbols("p1:4"), sp.Symbol("multiplier")
    lagrangian = sum(sp.log(p[z - 1]) for z in throws) - multiplier * (sum(p) - 1)
    (point,) = sp.solve(
        [sp.numer(sp.together(lagrangian.diff(u))) for u in (*p, multiplier)], dict=True
    )
    found = explicit(results("multinomial")["p"], z=sp.Matrix(throws), n=5, K=3)
    assert list(found) == [point[chance] for chance in p]


@pytest.mark.parametrize(
    ("name", "objective"),
    [("gaussian", LOG_LIKELIHOOD), ("mode", LOG_LIKELIHOOD + log_prior(CENTRE, B, P, V))],
    ids=["gaussian", "mode"],
)
def test_sympy_finds_the_same_optimum(name, objective):
    for key, expected in zip("mC", stationary_point(objective), strict=True):
        assert is_zero(explicit(results(name)[key], **DATA) - expected)


def test_sympy_finds_the_posterior_proportional_to_likelihood_times_prior():
    updated = log_prior(*(explicit(results("posterior")[key], **DATA) for key in "cbPv"))
    gap = updated - LOG_LIKELIHOOD - log_prior(CENTRE, B, P, V)
    assert is_zero(gap.diff(unknown) for unknown in (*M, *L.free_symbols, LOG_DET))


def test_sympy_finds_the_same_bias():
    def expect(polynomial):
        """Both estimates are at most quadratic, so two moments settle them."""
        at_mean = {X[i, j]: M[j] for i in range(3) for j in range(2)}
        places = [(i, j, k) for i in range(3) for j in range(2) for k in range(2)]
        spread = sum(polynomial.diff(X[i, j], X[i, k]) * C[j, k] for i, j, k in places)
        return polynomial.subs(at_mean) + spread / 2

    mean = X.T * sp.ones(3, 1) / 3
    scatter = X.T * X / 3 - mean * mean.T
    for key, estimate in ((r"\mathbb{E}[a]", mean), (r"\mathbb{E}[S]", scatter)):
        assert is_zero(
            explicit(results("bias")[key], m=M, C=C, n=3, d=2) - estimate.applyfunc(expect)
        )


random = np.random.default_rng(1)
root = random.normal(size=(3, 3))
VALUES = {"x": random.normal(size=(7, 3)), "c": random.normal(size=3), "b": 0.6, "v": 4.5}
VALUES["P"] = root @ root.T + np.eye(3)


def density_of_points(x, m, C):
    gaps = np.atleast_2d(x - m)
    return -(len(gaps) * np.linalg.slogdet(C)[1] + np.sum(gaps @ np.linalg.inv(C) * gaps)) / 2


def density_of_prior(m, C, c, b, P, v, **_):
    wishart = (v + 4) * np.linalg.slogdet(C)[1] + np.trace(np.linalg.solve(C, P))
    return density_of_points(m, c, b * C) - wishart / 2


def neighbours(m, C):
    random = np.random.default_rng(2)
    for _ in range(30):
        step = 1e-3 * random.normal(size=(4, 3))
        yield m + step[0], C + step[1:] + step[1:].T


@pytest.mark.parametrize(("name", "prior_weight"), [("gaussian", 0), ("mode", 1)])
def test_numpy_finds_no_better_neighbour(name, prior_weight):
    def objective(m, C):
        prior = density_of_prior(m, C, **VALUES)
        return density_of_points(VALUES["x"], m, C) + prior_weight * prior

    best = [results(name)[key].evaluate(VALUES) for key in "mC"]
    assert all(objective(*other) < objective(*best) for other in neighbours(*best))


def test_numpy_counts_the_same_shares():
    throws = np.random.default_rng(3).integers(1, 5, size=40)
    found = results("multinomial")["p"].evaluate({"z": throws, "K": 4})
    np.testing.assert_allclose(found, np.bincount(throws)[1:] / 40)


def test_numpy_finds_a_constant_ratio_of_posterior_to_joint():
    updated = {key: result.evaluate(VALUES) for key, result in results("posterior").items()}
    gaps = [
        density_of_prior(m, C, **updated)
        - density_of_prior(m, C, **VALUES)
        - density_of_points(VALUES["x"], m, C)
        for m, C in neighbours(VALUES["c"], VALUES["P"])
    ]
    assert np.ptp(gaps) < 1e-9


def test_numpy_simulates_the_same_bias():
    values = {"m": VALUES["c"], "C": VALUES["P"], "n": 4}
    x = np.random.default_rng(4).multivariate_normal(values["m"], values["C"], size=(100_000, 4))
    gaps = x - x.mean(axis=1, keepdims=True)
    averages = x.mean(axis=(0, 1)), np.einsum("sij,sik->jk", gaps, gaps) / 400_000
    for result, average in zip(results("bias").values(), averages, strict=True):
        np.testing.assert_allclose(result.evaluate(values), average, atol=0.03)


def test_the_posterior_scale_is_prior_plus_scatter_plus_rank_one():
    assert results("posterior")["P"].latex == (
        r"P + \sum_{i=1}^n (x_i - \bar{x}) (x_i - \bar{x})^\top"
        r" + \frac{n}{b n + 1} (c - \bar{x}) (c - \bar{x})^\top"
    )
