"""`formula` and `assert_matches`."""

import json

import numpy as np
import pytest

import derive
from derive.solver import AskError

RIDGE = r"""
Let $X \in \mathbb{R}^{n \times d}$, $y \in \mathbb{R}^n$, $w \in \mathbb{R}^d$ and $\lambda > 0$.
Define $$J(w) = \| X w - y \|^2 + \lambda w^\top w.$$
"""
VALUES = {"X": [[1, 2], [0, 1]], "y": [1, 1], "w": [1, -1], r"\lambda": 3}


@pytest.fixture
def write(tmp_path):
    def written(text, name="note.md"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return written


def gradient(v):
    return 2 * v["X"].T @ (v["X"] @ v["w"] - v["y"]) + 2 * v[r"\lambda"] * v["w"]


def test_a_formula_has_the_definitions_put_in(write):
    result = derive.formula("J(w) / n", note=write(RIDGE))
    assert result.evaluate(VALUES) == 7
    assert "J" not in result.latex
    assert {str(symbol) for symbol in result.sympy.free_symbols} >= {"X", "w", "n"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "$\\newcommand{\\loss}{J(w)}$\n" + RIDGE + "\n<!-- derive: off -->\n"),
        ("a.tex", "\\newcommand{\\loss}{J(w)}\\begin{document}" + RIDGE + "\\end{document}\n"),
        (
            "a.ipynb",
            json.dumps(
                {"cells": [{"cell_type": "markdown", "source": "$\\def\\loss{J(w)}$\n" + RIDGE}]}
            ),
        ),
    ],
)
def test_a_formula_may_use_the_macros_of_any_kind_of_note(name, text, write):
    note = write(text, name)
    assert derive.formula(r"$\loss$", note=note).evaluate(VALUES) == 14
    assert note.read_text() == text


def test_an_integral_without_a_closed_form_is_still_evaluated(write):
    result = derive.formula(r"\int_0^1 t^{c t} dt", note=write("Let $c > 0$."))
    assert result.evaluate({"c": 1}) == pytest.approx(0.7834305107)


@pytest.mark.parametrize("expression", ["z + w", "w, y", "X + w", "", r"\mathbb{E}[w]", "w --> y"])
def test_an_expression_without_a_meaning_is_an_error(expression, write):
    with pytest.raises(AskError, match=r"note\.md"):
        derive.formula(expression, note=write(RIDGE))


def test_right_code_matches(write):
    derive.assert_matches(gradient, r"\nabla_w J", note=write(RIDGE))


def test_wrong_code_fails_on_the_smallest_input(write):
    with pytest.raises(AssertionError) as failure:
        derive.assert_matches(
            lambda v: gradient(v) - v[r"\lambda"] * v["w"], r"\nabla_w J", note=write(RIDGE)
        )
    for line in ("X = [[0.]]", "y = [0.]", r"\lambda = 1.", "n = 1", "the formula gives"):
        assert line in str(failure.value)


def test_code_that_is_right_only_for_square_matrices_fails(write):
    def transposed(v):
        return gradient(v | {"X": v["X"].T})

    with pytest.raises(AssertionError, match="d = 2"):
        derive.assert_matches(transposed, r"\nabla_w J", note=write(RIDGE))


def test_the_inputs_satisfy_the_facts(write):
    note = write(
        r"Let $S \in \mathbb{R}^{d \times d}$ be symmetric positive definite. Let "
        r"$p = (p_1, \dots, p_d)$ have positive entries with $\sum_{k=1}^d p_k = 1$."
    )

    def code(v):
        assert v["p"].sum() == pytest.approx(1)
        return 2 * np.log(np.diag(np.linalg.cholesky(v["S"]))).sum() + np.log(v["p"]).sum()

    derive.assert_matches(code, r"\log \det S + \sum_{k=1}^d \log p_k", note=note)


@pytest.mark.parametrize("code", [lambda v: 1 / 0, lambda v: np.nan, lambda v: None, lambda v: "1"])
def test_code_that_gives_no_number_fails(code, write):
    with pytest.raises(AssertionError, match="the formula gives"):
        derive.assert_matches(code, "J(w)", note=write(RIDGE))
