"""One small note for each method, and for each way in which an ask can fail."""

import json

import numpy as np
import pytest

import derive
from derive.solver import AskError


def solved(note, ask, name="note.md"):
    return derive.solve(text=f"{note}\n\n<!-- derive: {ask} -->\n", name=name)


DRAWS = r"The values $x_1, \dots, x_n$ are independent with $x_i \sim "
SIMPLEX = r"Let $p = (p_1, \dots, p_K)$ have positive entries with $\sum_{k=1}^K p_k = 1$. "
PAIRS = (
    r"The points $x_1, \dots, x_n \in \mathbb{R}$ and $y_1, \dots, y_n \in \mathbb{R}$ are fixed. "
)
x, y = np.array([0.5, 2.0, 1.5, 4.0]), np.array([1.0, 2.5, 3.0, 4.5])

METHODS = {
    "a square as the target": (
        DRAWS + r"\mathcal{N}(m, s^2)$, where $s > 0$.",
        "mle $m$, $s^2$",
        {"m": x.mean(), "s^2": x.var()},
    ),
    "a bound from the data": (DRAWS + r"\mathcal{U}(0, t)$.", "mle $t$", {"t": x.max()}),
    "a bound that a hyperparameter carries": (
        DRAWS + r"\mathcal{U}(0, t)$. The prior is $t \sim \mathrm{Pareto}(c, a)$.",
        "posterior $t$",
        {"c": x.max(), "a": 3 + len(x)},
    ),
    "a squared hyperparameter": (
        DRAWS + r"\mathcal{N}(m, 1)$. The prior is $m \sim \mathcal{N}(c, a^2)$, with $a > 0$.",
        "posterior $m$",
        {"a^2": 9 / 37, "a": 3 / 37**0.5, "c": (9 * x.sum() + 2) / 37},
    ),
    "a wider family than the prior's": (
        DRAWS + r"\mathrm{Poisson}(t)$. The prior is $t \sim \mathrm{Exponential}(2)$.",
        "posterior $t$",
        {"a'": 1 + x.sum(), "b'": 2 + len(x)},
    ),
    "elimination": (
        PAIRS + r"Let $S(u, v) = \sum_{i=1}^n (y_i - u - v x_i)^2$.",
        "minimize $S$ over $u$, $v$",
        dict(zip("vu", np.polyfit(x, y, 1), strict=True)),
    ),
    "a multiplier in an exponent": (
        SIMPLEX + r"Let $x \in \mathbb{R}^K$ and $F(p) = \sum_{k=1}^K p_k (x_k + \log p_k)$.",
        "minimize $F$ over $p$",
        {"p": np.exp(-x) / np.exp(-x).sum()},
    ),
    "the better of two roots": (
        r"Let $x, w \in \mathbb{R}^d$. We minimise $f(w) = x^T w$ subject to $w^T w = 1$.",
        "minimize $f$ over $w$",
        {"w": -x / np.linalg.norm(x)},
    ),
    "a gradient": (
        r"Let $x, y \in \mathbb{R}^d$ and $f(x) = \log(1 + x^T x) + y^T x$.",
        r"find $\nabla_x f(x)$",
        {r"\nabla_x f(x)": 2 * x / (1 + x @ x) + y},
    ),
    "an integral": (
        "Let $a > 0$ and $c > 0$.",
        r"find $\int_0^\infty c t^2 e^{-a t} dt$",
        {r"\int_0^\infty c t^2 e^{-a t} dt": 4 / 27},
    ),
}


@pytest.mark.parametrize("method", METHODS)
def test_method(method):
    note, ask, expected = METHODS[method]
    solution = solved(note, ask)
    for key, value in expected.items():
        found = solution.results[key].evaluate({"x": x, "y": y, "a": 3, "c": 2})
        np.testing.assert_allclose(found, value)
    steps = derive.check(text=solution.render()).files[0].steps
    assert {step.verdict for step in steps} - {"given"} == {"proved"}


@pytest.mark.parametrize(
    ("note", "ask", "words"),
    [
        (DRAWS + r"\mathrm{Gamma}(a, 1)$.", "mle $a$", "No closed form"),
        (
            DRAWS + r"\mathrm{Poisson}(t)$. The prior is $t \sim \mathrm{Beta}(a, b)$.",
            "posterior $t$",
            "not conjugate",
        ),
        (
            DRAWS + r"\mathcal{U}(0, t)$. The prior is $t \sim \mathrm{InvGamma}(a, b)$.",
            "posterior $t$",
            "not conjugate",
        ),
        ("Let $f(t) = (t - a)^2$.", "maximize $f$ over $t$", "no maximum"),
        ("Let $f(t) = (t + a + b + c)^{30} - t^2$.", "minimize $f$ over $t$", "No closed form"),
        ("Let $f(t) = t^{1000000} - t$.", "minimize $f$ over $t$", "above the limit"),
        ("Let $f(u, v) = u^2 - v^2$.", "minimize $f$ over $u$, $v$", "no minimum"),
        ("Let $k$ be an integer and $f(k) = (k - a)^2$.", "minimize $f$ over $k$", "whole numbers"),
    ],
)
def test_an_obstacle_is_named_and_no_result_is_given(note, ask, words):
    solution = solved(note, ask)
    assert not solution.results
    assert words in solution.derivations[0].obstacle
    assert words in solution.render()


@pytest.mark.parametrize(
    ("note", "words"),
    [
        ("Let $f(t) = (t - a)^2$.", "is convex. So this point is the global minimum."),
        ("Let $f(t) = (t - a)^2$ with $t > 0$.", "provided that it lies within the range"),
        (r"Let $a \in \mathbb{R}$ and $f(t) = a t^2 + t$.", "provided that $a$ is positive"),
        ("Let $f(t) = (t^2 - 1)^2$.", "was only tested"),
    ],
)
def test_the_working_says_how_far_the_optimum_is_established(note, words):
    assert words in solved(note, "minimize $f$ over $t$").render()


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        ("mle $q$", "names $q$"),
        ("estimate $t$", "no ask"),
        ("mle", "needs a formula"),
        ("map $t$", "no prior"),
        ("minimize $t$", "over"),
    ],
)
def test_a_malformed_ask_names_its_line(ask, words):
    with pytest.raises(AskError, match=r"^note\.md:3: ") as error:
        solved(DRAWS + r"\mathrm{Poisson}(t)$.", ask)
    assert words in str(error.value)


def test_a_latex_note_is_worked_in_latex_and_keeps_its_bold():
    note = (
        "Let $\\mathbf{w}, \\mathbf{c} \\in \\mathbb{R}^d$ and\n"
        "\\[ J(\\mathbf{w}) = \\| \\mathbf{w} - 2 \\mathbf{c} \\|^2. \\]\n"
        "% derive: minimize $J$ over $\\mathbf{w}$\nThe end.\n"
    )
    solution = derive.solve(text=note, name="note.tex")
    assert solution.render().endswith("\\hat{\\mathbf{w}} = 2 \\mathbf{c}\n\\]\n\nThe end.\n")
    assert "derive:" not in solution.render()
    assert solution.render("markdown").endswith("2 \\mathbf{c}\n$$\n")
    assert list(solution.results[r"\mathbf{w}"].evaluate({r"\mathbf{c}": [1, 2]})) == [2, 4]


def test_a_worked_notebook_is_still_a_notebook():
    source = "Let $f(t) = (t - a)^2$.\n\n<!-- derive: minimize $f$ over $t$ -->"
    notebook = {"cells": [{"cell_type": "markdown", "source": source}], "nbformat": 4}
    worked = derive.solve(text=json.dumps(notebook), name="note.ipynb").render()
    assert "\\hat{t} = a\n" in json.loads(worked)["cells"][0]["source"]


def test_json_lists_each_ask_with_its_results():
    (ask,) = json.loads(solved("Let $f(t) = (t - a)^2$.", "minimize $f$ over $t$").render("json"))[
        "asks"
    ]
    assert (ask["line"], ask["verb"], ask["results"]["t"]["latex"]) == (3, "minimize", "a")
