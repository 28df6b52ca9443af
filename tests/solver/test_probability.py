"""Posteriors, densities and moments of probability models, against numpy."""

from math import exp, gamma, log, pi

import numpy as np
import pytest
from numpy.linalg import det, inv, solve

random = np.random.default_rng(6)
y, counts = np.array([0.5, 2.0, 1.5, 4.0]), np.array([0, 3, 1, 4])
P, Q = (root @ root.T + np.eye(2) for root in random.normal(size=(2, 2, 2)))
F, g, h = random.normal(size=(2, 2)) / 3, np.array([1.0, -2.0]), np.array([0.5, 3.0])
ARRAYS = {"P": P, "Q": Q, "F": F, "g": g, "h": h}
EULER = 0.5772156649015329
GAUSSIAN = (
    r"Let $g, h, s, o \in \mathbb{R}^d$ and $F \in \mathbb{R}^{d \times d}$, and let "
    r"$P, Q \in \mathbb{R}^{d \times d}$ be symmetric positive definite. "
)
STATE = GAUSSIAN + r"Let $s \sim \mathcal{N}(g, P)$ and $o \mid s \sim \mathcal{N}(F s, Q)$."
RATES = r"Let $r \sim \mathrm{Gamma}(a, b)$ with shape $a > 0$ and rate $b > 0$. "
FACES = r"Let $a = (a_1, \dots, a_K)$ have positive entries, and $w \sim \mathrm{Dirichlet}(a)$. "


def sample(law):
    return rf"The readings $y_1, \dots, y_m$ are independent with $y_j \sim {law}$. "


def digamma(n):
    return sum(1 / k for k in range(1, n)) - EULER


def normal(x, mean, spread):
    return exp(-(x - mean) @ solve(spread, x - mean) / 2) / np.sqrt(det(2 * pi * spread))


SOLVED = {
    "a scale in the place of a rate": (
        "Below, a gamma law has its scale second. "
        + sample(r"\mathrm{Exponential}(r)")
        + r"The prior is $r \sim \mathrm{Gamma}(a, b)$.",
        "posterior $r$",
        ({"y": y, "a": 2, "b": 3}, {"a": 6, "b": 1 / (1 / 3 + y.sum())}),
    ),
    "a deviation in the place of a variance": (
        "The second parameter of a normal is its standard deviation. " + sample("N(1, s)"),
        "mle $s$",
        ({"y": y}, np.sqrt(np.mean((y - 1) ** 2))),
    ),
    "a mean in the place of a rate": (
        "We parametrise each exponential law by its mean. " + sample(r"\mathrm{Exp}(2 c)"),
        "mle $c$",
        ({"y": y}, 1),
    ),
    "failures in the place of trials": (
        "A geometric variable counts failures. " + sample(r"\mathrm{Geom}(c)"),
        "mle $c$",
        ({"y": counts}, 1 / 3),
    ),
    "arguments in another order": (
        sample(r"\mathrm{Pareto}(k, b)").removesuffix(". ") + ", with shape $k$ and scale $b$.",
        "mle $k$",
        ({"y": y, "b": 0.25}, 1 / np.log(4 * y).mean()),
    ),
    "a prior up to a factor": (
        sample(r"\mathrm{Poisson}(r)") + r"For $r > 0$ the prior is $$p(r) \propto r^a e^{-b r}.$$",
        "posterior $r$",
        ({"y": counts, "a": 2, "b": 3}, {"a": 10, "b": 7}),
    ),
    "a full conditional for each member": (
        sample(r"\mathcal{N}(u_j, 2)")
        + r"The effects $u_1, \dots, u_m$ are independent with $u_j \sim \mathcal{N}(c, v)$.",
        "posterior $u_j$",
        ({"y": y, "c": 1, "v": 2}, {"c": (y + 1) / 2, "v": np.ones(4)}),
    ),
    "a prior for a square": (
        sample(r"\mathcal{N}(1, s^2)") + r"The prior is $s^2 \sim \mathrm{InvGamma}(a, b)$.",
        "posterior $s^2$",
        ({"y": y, "a": 2, "b": 3}, {"a": 4, "b": 3 + np.sum((y - 1) ** 2) / 2}),
    ),
    "a marginal mass": (
        RATES + r"Let $k \mid r \sim \mathrm{Poisson}(r)$.",
        "find $p(k)$",
        ({"k": 2, "a": 1, "b": 1}, 1 / 8),
    ),
    "the mean of a logarithm": (
        FACES,
        r"find $\mathbb{E}\left[\sum_{k=1}^K \log w_k\right]$",
        ({"a": [1, 2, 4]}, digamma(1) + digamma(2) + digamma(4) - 3 * digamma(7)),
    ),
    "a mean under one factor of an approximation": (
        sample(r"\mathrm{Poisson}(r)") + RATES + r"Let $q(r) = \mathrm{Gamma}(r \mid c, k)$.",
        r"find $\mathbb{E}_{q(r)}[\log p(y \mid r)]$",
        ({"y": counts, "c": 3, "k": 2}, 8 * (digamma(3) - log(2)) - 6 - log(6 * 24)),
    ),
    "independence in words": (
        RATES + r"Let $u \sim \mathcal{N}(c, 1)$, independently of it.",
        r"find $\mathbb{E}[r u^2]$",
        ({"a": 3, "b": 2, "c": 2}, 7.5),
    ),
    "a state given its observation": (
        STATE,
        r"find $\mathbb{E}[s \mid o]$",
        (ARRAYS | {"o": h}, solve(inv(P) + F.T @ inv(Q) @ F, solve(P, g) + F.T @ solve(Q, h))),
    ),
    "a Gaussian marginal": (
        STATE,
        "find $p(o)$",
        (ARRAYS | {"o": h}, normal(h, F @ g, F @ P @ F.T + Q)),
    ),
    "an observation that is a sum": (
        r"Let $u \sim \mathcal{N}(1, a)$ and $w \sim \mathcal{N}(0, b)$ be independent. "
        "Define $t = u + w$.",
        r"find $\mathbb{E}[u \mid t]$",
        ({"a": 3, "b": 1, "t": 5}, 4),
    ),
    "blocks of a joint law": (
        GAUSSIAN + r"Let $$\begin{pmatrix} s \\ o \end{pmatrix} \sim \mathcal{N}\left("
        r"\begin{pmatrix} g \\ h \end{pmatrix}, "
        r"\begin{pmatrix} P & F \\ F^\top & Q \end{pmatrix} \right).$$",
        r"find $\operatorname{Var}(o \mid s)$",
        (ARRAYS, inv(inv(np.block([[P, F], [F.T, Q]]))[2:, 2:])),
    ),
    "a predictive mass": (
        RATES + sample(r"\mathrm{Poisson}(r)") + r"A new count is $z \sim \mathrm{Poisson}(r)$.",
        r"find $P(z = 0 \mid y_1, \dots, y_m)$",
        ({"y": counts, "a": 2, "b": 1}, (5 / 6) ** 10),
    ),
    "a predictive variance": (
        RATES + sample(r"\mathrm{Poisson}(r)") + r"A new count is $z \sim \mathrm{Poisson}(r)$.",
        r"find $\operatorname{Var}(z \mid y_1, \dots, y_m)$",
        ({"y": counts, "a": 2, "b": 1}, 10 / 5 + 10 / 25),
    ),
    "a further draw": (
        RATES + sample(r"\mathrm{Exponential}(r)"),
        r"find $\mathbb{E}[y_{m+1} \mid y_1, \dots, y_m]$",
        ({"y": y, "a": 2, "b": 1}, 9 / 5),
    ),
    "a predictive mass under a vector": (
        FACES + sample(r"\mathrm{Categorical}(w)") + r"Let $z \sim \mathrm{Categorical}(w)$.",
        r"find $P(z = 1 \mid y_1, \dots, y_m)$",
        ({"y": [1, 1, 3], "a": [1, 2, 4]}, 3 / 10),
    ),
    "an evidence": (
        RATES + sample(r"\mathrm{Exponential}(r)"),
        r"find $p(y_1, \dots, y_m)$",
        ({"y": y, "a": 2, "b": 3}, 9 * gamma(6) / 11**6),
    ),
    "an evidence under a vector": (
        FACES + sample(r"\mathrm{Categorical}(w)"),
        r"find $p(y_1, \dots, y_m)$",
        ({"y": [1, 1, 3], "a": [1, 2, 4]}, 1 / 7 * 2 / 8 * 4 / 9),
    ),
    "a discrete cause": (
        r"Let $z \sim \mathrm{Bernoulli}(c)$ and $t \mid z \sim \mathcal{N}(2 z, 1)$.",
        r"find $P(z = 1 \mid t)$",
        ({"c": 0.25, "t": 2}, 1 / (1 + 3 * exp(-2))),
    ),
    "a divergence of two scalar laws": (
        r"Let $q(t) = \mathrm{Exp}(t \mid a)$ and $p(t) = \mathrm{Exp}(t \mid b)$.",
        r"find $\mathrm{KL}(q \| p)$",
        ({"a": 2, "b": 6}, 2 - log(3)),
    ),
    "the entropy of a vector": (
        GAUSSIAN + r"Let $S \sim \mathcal{N}(g, P)$, and write $H(S)$ for its entropy.",
        "find $H(S)$",
        (ARRAYS, log(det(2 * pi * np.e * P)) / 2),
    ),
    "the information in a written density": (
        r"Let $c > 0$. The random variable $T > 0$ has the density "
        r"$$p(t \mid c) = c^2 t e^{-c t}.$$",
        r"find $\mathbb{E}[(\frac{\partial}{\partial c} \log p(T \mid c))^2]$",
        ({"c": 3}, 2 / 9),
    ),
    "the information in a sample": (
        "Let $v > 0$. " + sample(r"\mathcal{N}(0, v)"),
        r"find $-\mathbb{E}[\frac{\partial^2}{\partial v^2} \log p(y_1, \dots, y_m \mid v)]$",
        ({"m": 5, "v": 3}, 5 / 18),
    ),
}


@pytest.mark.parametrize("name", SOLVED)
def test_model(name, assert_solves):
    assert_solves(*SOLVED[name])


@pytest.mark.parametrize(
    ("note", "ask", "words"),
    [
        (
            r"Take a random sample $Y_1, \dots, Y_m$ without replacement, each with variance $v$.",
            r"find $\operatorname{Var}(\sum_{j=1}^m Y_j)$",
            "without replacement",
        ),
        (
            RATES + r"Let $u \sim \mathcal{N}(c, 1)$.",
            r"find $\mathbb{E}[r u]$",
            "No closed form",
        ),
        (
            r"Let $q(t) = \mathcal{N}(t \mid 0, 1)$ and $p(t) = \mathrm{Exp}(t \mid b)$.",
            r"find $\mathrm{KL}(q \| p)$",
            "may vanish",
        ),
        (r"Let $X \sim N(0, 1)$.", "find $P(X = 1)$", "no single value"),
        (r"Let $X \sim \mathrm{Binomial}(2, c)$.", "find $P(X = 3)$", "outside the support"),
        (
            r"Let $X \sim \mathrm{Poisson}(1)$ and $Y \sim \mathrm{Poisson}(2)$ be correlated.",
            r"find $\mathbb{E}[X \mid Y]$",
            "joint law",
        ),
        ("Let $t$ be real.", "find $p(t)$", "no distribution"),
    ],
)
def test_no_result_is_given_and_the_reason_is(note, ask, words, solved):
    solution = solved(note, ask)
    assert not solution.results
    assert words in solution.derivations[0].obstacle


@pytest.mark.parametrize(("law", "body"), [("InvGamma", "v"), ("Gamma", "1 / v")])
def test_a_moment_is_given_only_where_it_exists(law, body, solved):
    solution = solved(rf"Let $v \sim \mathrm{{{law}}}(a, b)$.", rf"find $\mathbb{{E}}[{body}]$")
    (mean,) = solution.results.values()
    assert mean.evaluate({"a": 3, "b": 4}) == 2
    with pytest.raises(ValueError, match="only if"):
        mean.evaluate({"a": 0.5, "b": 4})
