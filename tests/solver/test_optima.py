"""Optima under bounds, constraints and kinks. Where a case can go two ways, both are tried."""

import numpy as np
import pytest
from numpy.linalg import eigvalsh, lstsq, norm, solve

random = np.random.default_rng(5)
y, X, W = np.array([0.5, 2.0, 1.5, 4.0]), random.normal(size=(4, 2)), random.uniform(1, 2, (4, 3))
P, Q = (root @ root.T + np.eye(3) for root in random.normal(size=(2, 3, 3)))
g = np.array([1.0, -2.0, 0.25])


def sample(law):
    return rf"The readings $y_1, \dots, y_m$ are independent with $y_j \sim {law}$. "


def written(density):
    return rf"The readings $y_1, \dots, y_m$ are independent draws from the density {density}. "


def weighted_scatter(weights):
    gaps = X - weights @ X / weights.sum()
    return gaps.T * weights @ gaps / weights.sum()


VECTORS = r"Let $g, v \in \mathbb{R}^d$. "
FORMS = VECTORS + r"Let $P, Q \in \mathbb{R}^{d \times d}$ be symmetric positive definite. "
lagged = np.array([3.0, *y[:-1]])

SOLVED = {
    "a closed interval": (
        r"Let $h(t) = (t - c)^2$ for $t \in [2, 4]$.",
        "minimize $h$ over $t$",
        *(({"c": c}, best) for c, best in ((0, 2), (3, 3), (9, 4))),
    ),
    "an end, where the stationary point is the worst": (
        r"Let $0 \le t \le 3$ and $h(t) = (t - 1)^2$.",
        "maximize $h$ over $t$",
        ({}, 3),
    ),
    "the better end": (
        r"Let $0 \le t \le 2$ and $h(t) = (t - c)^2$.",
        "maximize $h$ over $t$",
        ({"c": 0.9}, 2),
        ({"c": 1.1}, 0),
    ),
    "a floor under a variance": (
        sample(r"\mathcal{N}(0, s^2)") + r"Assume $s > 0$ and $s^2 \ge 4$.",
        "mle $s^2$",
        ({"y": y}, np.mean(y**2)),
        ({"y": y / 2}, 4),
    ),
    "a bounded chance": (
        sample(r"\mathrm{Bernoulli}(c)") + r"We know that $c \ge 2/3$.",
        "mle $c$",
        ({"y": [0, 0, 1]}, 2 / 3),
        ({"y": [1, 1, 0, 1]}, 3 / 4),
    ),
    "a bound on one of two unknowns": (
        sample(r"\mathcal{N}(c, v)") + r"Here $c \le 1$ and $v > 0$.",
        "mle $c$, $v$",
        ({"y": y}, {"c": 1, "v": np.mean((y - 1) ** 2)}),
        ({"y": -y}, {"c": -2, "v": y.var()}),
    ),
    "the support of a prior": (
        sample(r"\mathrm{Poisson}(c)") + r"The prior is $c \sim \mathrm{Uniform}(1, 3)$.",
        "map $c$",
        *(({"y": counts}, best) for counts, best in (([0, 1], 1), ([1, 2], 1.5), ([5, 6], 3))),
    ),
    "a prior on the half-line": (
        sample(r"\mathcal{N}(c, 2)") + r"The prior is $c \sim \mathrm{Exponential}(1)$.",
        "map $c$",
        ({"y": y}, 1.5),
        ({"y": y / 8}, 0),
    ),
    "a square that cannot be negative": (
        sample(r"\mathcal{N}(0, 4 + s^2)"),
        "mle $s^2$",
        ({"y": y}, np.mean(y**2) - 4),
        ({"y": y / 2}, 0),
    ),
    "a half-space": (
        VECTORS + r"Minimise $h(v) = v^\top v$ subject to $g^\top v \ge c$.",
        "minimize $h$ over $v$",
        ({"g": g, "c": 2}, 2 * g / (g @ g)),
        ({"g": g, "c": -2}, 0 * g),
    ),
    "a half-plane": (
        r"Let $h(s, t) = s^2 + 2 t^2$, subject to $s - t \ge 3$.",
        "minimize $h$ over $s$, $t$",
        ({}, {"s": 2, "t": -1}),
    ),
    "a ball": (
        VECTORS + r"Let $h(v) = \|v - g\|^2$, subject to $\|v\| \le 2$.",
        "minimize $h$ over $v$",
        ({"g": g}, 2 * g / norm(g)),
        ({"g": g / 2}, g / 2),
    ),
    "a bound on each entry": (
        VECTORS + r"Let $h(v) = \|v - g\|^2$, subject to $v \ge 0$.",
        "minimize $h$ over $v$",
        ({"g": g}, np.maximum(g, 0)),
    ),
    "a support that starts at an unknown": (
        written(r"$f(y) = 2 c e^{-2 c (y - b)}$ for $y \ge b$"),
        "mle $b$, $c$",
        ({"y": y}, {"b": 0.5, "c": 1 / 3}),
    ),
    "a support that an indicator gives": (
        written(r"$$f(y \mid b) = \frac{2 y}{b^2} \mathbb{1}(0 \le y \le b)$$"),
        "mle $b$",
        ({"y": y}, 4),
    ),
    "a power whose base must be positive": (
        written(r"$f(y) = k b^k / y^{k + 1}$ for $y > b$"),
        "mle $k$, $b$",
        ({"y": y}, {"b": 0.5, "k": 1 / np.log(y / 0.5).mean()}),
    ),
    "a support with two moving ends": (
        sample(r"\mathrm{Uniform}(-b, 2 b)") + "Here $b > 0$.",
        "mle $b$",
        ({"y": y}, 2),
        ({"y": -y}, 4),
    ),
    "a kink": (
        r"Let $c \in \mathbb{R}$, $k > 0$ and $h(t) = (t - c)^2 + k |t - 1|$.",
        "minimize $h$ over $t$",
        *(({"c": c, "k": 2}, best) for c, best in ((5, 4), (1.5, 1), (-3, -2))),
    ),
    "a kink in each entry": (
        VECTORS + r"Let $h(v) = \frac{1}{2} \|v - g\|_2^2 + \frac{1}{2} \|v\|_1$.",
        "minimize $h$ over $v$",
        ({"g": g}, [0.5, -1.5, 0]),
    ),
    "a kink from a prior": (
        sample(r"\mathcal{N}(c, 1)") + r"The prior is $c \sim \mathrm{Laplace}(0, b)$.",
        "map $c$",
        ({"y": y, "b": 0.5}, 1.5),
        ({"y": y, "b": 0.1}, 0),
    ),
    "a family of vectors and one of matrices": (
        r"Let $u_1, \dots, u_m \in \mathbb{R}^d$ and $w_{ic} > 0$. For $c = 1, \dots, C$, let "
        r"$b_c \in \mathbb{R}^d$, and let $V_c \in \mathbb{R}^{d \times d}$ be positive definite. "
        r"Define $$E = \sum_{i=1}^m \sum_{c=1}^C w_{ic} "
        r"\left( \log \det V_c + (u_i - b_c)^\top V_c^{-1} (u_i - b_c) \right).$$",
        "minimize $E$ over $b_c$, $V_c$",
        (
            {"u": X, "w": W},
            {"b": W.T @ X / W.sum(0)[:, None], "V": [weighted_scatter(w) for w in W.T]},
        ),
    ),
    "the square of each member": (
        r"Let $w_{ic} > 0$, $s_c > 0$ and $y_i \in \mathbb{R}$. Define "
        r"$$E = \sum_{i=1}^m \sum_{c=1}^C w_{ic} \log \mathcal{N}(y_i \mid 0, s_c^2).$$",
        "maximize $E$ over $s_c^2$",
        ({"y": y, "w": W}, {"s^2": y**2 @ W / W.sum(0)}),
    ),
    "a constraint for each column": (
        r"Let $w_{ic} > 0$ and $e_{ic} > 0$. We maximise "
        r"$$E = \sum_{i=1}^m \sum_{c=1}^C w_{ic} \log e_{ic}$$ "
        r"subject to $\sum_{i=1}^m e_{ic} = 1$ for all $c$.",
        "maximize $E$ over $e_{ic}$",
        ({"w": W}, W / W.sum(0)),
    ),
    "a series that starts before its array": (
        r"Let $y_0$ be known. Let $y_t = c y_{t-1} + e_t$ for $t = 1, \dots, T$, "
        r"where the $e_t \sim \mathcal{N}(0, 1)$ are independent.",
        "mle $c$",
        ({"y": y, "y_0": 3}, y @ lagged / (lagged @ lagged)),
    ),
    "a law given the last member": (
        r"The counts $y_1, \dots, y_T$ are positive, with $y_t \sim \mathrm{Poisson}(c y_{t-1})$.",
        "mle $c$",
        ({"y": [2, 3, 7]}, 2),
    ),
    "noise with a scale": (
        r"Let $u_i \in \mathbb{R}^d$, $v \in \mathbb{R}^d$ and $s > 0$. "
        r"For $i = 1, \dots, m$ we see "
        r"$$y_i = u_i^\top v + s e_i,$$ where the $e_i \sim \mathcal{N}(0, 1)$ are independent.",
        "mle $v$, $s$",
        ({"u": X, "y": y}, {"v": lstsq(X, y)[0], "s": np.sqrt(lstsq(X, y)[1][0] / 4)}),
    ),
    "a quotient of two forms": (
        FORMS,
        r"find $\min_{v \neq 0} \frac{v^\top P v}{v^\top Q v}$",
        ({"P": P, "Q": Q}, np.linalg.eigvals(solve(Q, P)).min()),
    ),
    "a form on a sphere": (
        FORMS,
        r"find $\max_{v^\top v = 4} v^\top P v$",
        ({"P": P}, 4 * eigvalsh(P)[-1]),
    ),
    "a form of rank one": (
        FORMS + r"Let $h(v) = (g^\top v)^2$, subject to $v^\top Q v = 1$.",
        "maximize $h$ over $v$",
        ({"g": g, "Q": Q}, solve(Q, g) / np.sqrt(g @ solve(Q, g))),
    ),
    "the value at an optimum": (
        r"Let $c > 0$.",
        r"find $\max_{t} (c t - e^t)$",
        ({"c": 3}, 3 * np.log(3) - 3),
    ),
}


@pytest.mark.parametrize("name", SOLVED)
def test_optimum(name, assert_solves):
    assert_solves(*SOLVED[name])


@pytest.mark.parametrize(
    ("note", "ask", "words"),
    [
        ("Let $h(t) = t (4 - t)^2$ for $0 < t < 4$.", "minimize $h$ over $t$", "is attained"),
        ("Let $h(t) = t^3 - 12 t$.", "minimize $h$ over $t$", "not global"),
        ("Let $h(t) = (t + 2)^2$ on the unit interval.", "minimize $h$ over $t$", "as a formula"),
        (sample("N(c, 2)") + "Its centre must be positive.", "mle $c$", "as a formula"),
        (
            r"Let each of $y_1, \dots, y_m$ be $N(c, v)$. Neighbours are correlated.",
            "mle $v$",
            "joint law",
        ),
        (r"Let $h(t) = (t - c)^2$ for $t \in \{0, 1, 5\}$.", "minimize $h$ over $t$", "violate"),
        (r"Let $h(t) = (t - 2)^2$ for $t \neq 2$.", "minimize $h$ over $t$", "is attained"),
        (
            FORMS + r"Let $D \in \mathbb{R}^{d \times d}$ be diagonal. Let $h = \|D - P\|_F^2$.",
            "minimize $h$ over $D$",
            "violate",
        ),
        (
            r"A latent $u \sim N(0, 1)$ gives the reading $y \mid u \sim N(u + c, 1)$.",
            "mle $c$",
            "hidden",
        ),
        (sample(r"\mathrm{Laplace}(c, 1)"), "mle $c$", "several kinks"),
        (
            FORMS + r"Let $h(v) = (v - g)^\top P (v - g)$, subject to $v \ge 0$.",
            "minimize $h$ over $v$",
            "violate the constraints",
        ),
        (
            FORMS + r"Let $h(v) = v^\top P v$, subject to $v^\top v = 1$.",
            "maximize $h$ over $v$",
            "eigenvector",
        ),
    ],
)
def test_no_result_is_given_and_the_reason_is(note, ask, words, solved):
    solution = solved(note, ask)
    assert not solution.results
    assert words in solution.derivations[0].obstacle


@pytest.mark.parametrize(
    ("note", "ask", "values", "words"),
    [
        (*SOLVED["a series that starts before its array"][:2], {"y": y}, "y_"),
        ("Let $h(t) = (t - c)^2$ for $t > 0$.", "minimize $h$ over $t$", {"c": -1}, "only if"),
        ("Let $h(t) = c t^2 + t$.", "minimize $h$ over $t$", {"c": -1}, "only if"),
        (sample(r"\mathrm{Bernoulli}(c)"), "mle $c$", {"y": [-1, 1, 1]}, "only if"),
        (sample(r"\mathrm{Pareto}(b, k)"), "mle $k$", {"y": y, "b": 1}, "only if"),
    ],
)
def test_evaluate_refuses_values_at_which_the_formula_is_not_the_answer(
    note, ask, values, words, solved
):
    (result,) = solved(note, ask).results.values()
    with pytest.raises(ValueError, match=words):
        result.evaluate(values)


def test_a_wrong_candidate_is_not_given(solved, monkeypatch):
    from derive.solver.forms import equations

    right = equations.isolate
    monkeypatch.setattr(equations, "isolate", lambda *a: [v * 101 / 100 for v in right(*a)])
    assert not solved(sample(r"\mathrm{Poisson}(c)"), "mle $c$").results


def test_the_problem_is_kept_as_terms(solved):
    (derivation,) = solved(*SOLVED["a half-plane"][:2]).derivations
    problem = derivation.problem
    assert ([u.name for u in problem.unknowns], problem.sense) == (["s", "t"], -1)
    assert [constraint.op for constraint in problem.constraints] == ["<="]


def test_the_least_reading_has_a_sympy_form(solved):
    result = solved(*SOLVED["a support that starts at an unknown"][:2]).results["b"]
    assert result.sympy.func.__name__ == "smallest_entry"
