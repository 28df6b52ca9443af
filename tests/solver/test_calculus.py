"""Derivatives, integrals, series and recurrences, against differences and loops."""

import numpy as np
import pytest

random = np.random.default_rng(7)
V = {name: random.normal(size=(3, 3)) for name in "UVW"}
V |= {name: random.normal(size=3) for name in "sto"}
LAYERS = r"Let $U, V, W \in \mathbb{R}^{d \times d}$ and $s, t, o \in \mathbb{R}^d$. "


def slopes(function, name, step=1e-20):
    """By the complex step, which has no rounding error."""
    nudges = 1j * step * np.eye(V[name].size).reshape(-1, *V[name].shape)
    found = np.array([function(**V | {name: V[name] + nudge}).imag / step for nudge in nudges])
    return found.reshape(V[name].shape + found.shape[1:])


def deep(U, V, W, s, t, **_):
    return ((W @ np.tanh(V @ np.tanh(U @ s)) - t) ** 2).sum()


DEEP = LAYERS + r"Define $$E = \| W \tanh(V \tanh(U s)) - t \|^2.$$"
SOLVED = {
    "layers that the author names": (
        LAYERS + r"Define $b = U s + o$, $k = \tanh(b)$ and $E = t^\top k$.",
        r"find $\nabla_o E$",
        (V, slopes(lambda U, s, o, t, **_: t @ np.tanh(U @ s + o), "o")),
    ),
    "a logistic layer": (
        LAYERS + r"Let $$E = t^\top \sigma(U s),$$ where $\sigma$ is the logistic function.",
        r"find $\frac{\partial E}{\partial U}$",
        (V, slopes(lambda U, s, t, **_: t @ (1 / (1 + np.exp(-U @ s))), "U")),
    ),
    "a Jacobian": (
        LAYERS + r"Define $f(s) = V \tanh(U s)$.",
        r"find $\frac{\partial f}{\partial s}$",
        (V, slopes(lambda U, V, s, **_: V @ np.tanh(U @ s), "s").T),
    ),
    "a Hessian of a sum": (
        r"Let $u_1, \dots, u_m \in \mathbb{R}^d$ and $s \in \mathbb{R}^d$. "
        r"$$E(s) = \sum_{j=1}^m \exp(u_j^\top s) + s^\top s$$",
        r"find $\nabla_s^2 E$",
        (V | {"u": V["U"]}, slopes(lambda U, s, **_: U.T @ np.exp(U @ s) + 2 * s, "s")),
    ),
    "a name that is defined in passing": (
        r"Let $U \in \mathbb{R}^{d \times d}$ be positive definite, $c > 0$ and $M = I + c U$. "
        r"$$E = \log \det M + \operatorname{tr}(M^{-1})$$",
        r"find $\frac{\partial E}{\partial c}$",
        ({"U": np.diag([1, 2]), "c": 1}, 1 / 2 + 2 / 3 - 1 / 4 - 2 / 9),
    ),
    "a recurrence": (
        r"Let $0 < c < 1$. Let $u_0 = 5$ and $u_k = c u_{k-1} + b$ for $k = 1, \dots, n$.",
        "find $u_n$",
        ({"c": 0.5, "b": 1, "n": 3}, 2.375),
    ),
    "a recurrence that only adds": (
        r"Let $u_1 = c$ and $u_{k+1} = u_k + b$ for $k = 1, \dots, n$.",
        "find $u_n$",
        ({"c": 0.5, "b": 2, "n": 4}, 6.5),
    ),
    "a recurrence of order two": (
        r"Let $u_0 = 0$, $u_1 = 1$ and $u_k = 5 u_{k-1} - 6 u_{k-2}$ for $k = 2, \dots, n$.",
        "find $u_n$",
        ({"n": 4}, 65),
    ),
    "a moving average": (
        r"Let $0 < c < 1$ and $g_1, \dots, g_n \in \mathbb{R}$. "
        r"Let $u_0 = 0$ and $u_k = c u_{k-1} + (1 - c) g_k$ for $k = 1, \dots, n$.",
        "find $u_n$",
        ({"c": 0.5, "g": [8, 4, 2]}, 3),
    ),
    "the variance of a series": (
        r"Let $0 < c < 1$. The shocks $e_1, \dots, e_n$ are independent with $e_k \sim N(0, v)$. "
        r"Let $u_0 = 0$ and $u_k = c u_{k-1} + e_k$ for $k = 1, \dots, n$.",
        r"find $\operatorname{Var}(u_n)$",
        ({"c": 0.5, "v": 16, "n": 3}, 21),
    ),
}


@pytest.mark.parametrize("name", SOLVED)
def test_quantity(name, assert_solves):
    assert_solves(*SOLVED[name])


def test_backpropagation_names_its_values(solved):
    (result,) = solved(DEEP, r"find $\frac{\partial E}{\partial U}$").results.values()
    assert len(result.latex) < 30
    np.testing.assert_allclose(result.evaluate(V), slopes(deep, "U"))


@pytest.mark.parametrize(
    ("asked", "inside", "value", "outside"),
    [
        (r"\int_0^\infty t e^{-c t} dt", 2, 1 / 4, -2),
        (r"\int_1^\infty t^{-c} dt", 3, 1 / 2, 0.5),
        (r"\sum_{k=0}^\infty c^k", -0.5, 2 / 3, -2),
    ],
)
def test_a_closed_form_is_given_only_where_it_converges(asked, inside, value, outside, solved):
    solution = solved("Let $c$ be real.", f"find ${asked}$")
    assert "only if" in solution.render()
    assert solution.results[asked].evaluate({"c": inside}) == pytest.approx(value)
    with pytest.raises(ValueError, match="only if"):
        solution.results[asked].evaluate({"c": outside})


@pytest.mark.parametrize(
    ("note", "asked"),
    [
        ("Let $E$ and $c$ be real.", r"\frac{\partial E}{\partial c}"),
        ("Let $c$ be real.", "c"),
        (r"Let $u_0 = 2$ and $u_k = u_{k-1}^2 + 1$ for $k = 1, \dots, n$.", "u_n"),
    ],
)
def test_the_question_is_not_given_back_as_the_result(note, asked, solved):
    assert not solved(note, f"find ${asked}$").results


def test_the_note_s_own_activation_counts(solved):
    note = LAYERS + r"A steep logistic function is $\sigma(a) = \frac{1}{1 + e^{-2 a}}$. "
    solution = solved(note + r"Let $$E = t^\top \sigma(U s).$$", r"find $\nabla_s E$")
    (result,) = solution.results.values()
    expected = slopes(lambda U, s, t, **_: t @ (1 / (1 + np.exp(-2 * U @ s))), "s")
    np.testing.assert_allclose(result.evaluate(V), expected)
