import pytest

from derive.terms import Num, Sym, call
from derive.terms.latex import latex

a, b, i, n = map(Sym, "abin")
x, mean, A = Sym("x", (n,)), Sym(r"\mu_0'", (n,)), Sym("A", (n, n))
entry = call("index", x, i)
total = call("sum", i, call("range", 1, n), entry)


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (a - (b - 1), "a - (b - 1)"),
        (-a * b + Num(-2), "-a b - 2"),
        (a * -b, "a (-b)"),
        ((-a) ** 2, "(-a)^2"),
        (Num(2) * 3, r"2 \cdot 3"),
        (a ** (-(b + 1) / 2), "a^{-(b + 1)/2}"),
        (call("log", a) ** 2, r"(\log(a))^2"),
        (total + a, r"\sum_{i=1}^n x_i + a"),
        (total + entry, r"\left( \sum_{i=1}^n x_i \right) + x_i"),
        (total * a, r"\left( \sum_{i=1}^n x_i \right) a"),
        (mean.T * A**-1 * x, r"(\mu_0')^\top A^{-1} x"),
        (call("index", mean, i), r"(\mu_0')_i"),
        (call("index", A, i, i + 1), "A_{i,i + 1}"),
        (call("density", call("normal", 0, b), a), r"\mathcal{N}(a \mid 0, b)"),
        (call("expect", a, b), r"\mathbb{E}[a \mid b]"),
        (call("symmetric", A), r"A \text{ is symmetric}"),
    ],
    ids=str,
)
def test_brackets_stand_where_a_reader_needs_them(term, text):
    assert latex(term) == text
