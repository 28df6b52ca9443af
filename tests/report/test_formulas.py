import pytest

from derive.render.report.maths.formulas import PHONE, formula


@pytest.mark.parametrize(
    ("typed", "spelled"),
    [
        (r"\bm x + \pmb{y}", r"\boldsymbol{x}+\boldsymbol{y}"),
        (r"{a \over b}", r"{\frac{a}{b}}"),
        (r"{\cal L}_1", r"{\mathcal{L}}_{1}"),
        (r"\frac12 x^23", r"\frac{1}{2}x^{2}3"),
        (r"f'^2_i", r"f_{i}^{\prime2}"),
        (r"\text{if $x$ is 5\%}", r"{\text{if }x\text{ is 5\%}}"),
        (r"\mathop{\mathrm{tr}}\nolimits A", r"\mathop{\mathrm{tr}}A"),
        (r"\textcolor{red}{x}\nonumber", "{x}"),
        (r"\symbf{x} \leadsto \Vdash", r"\boldsymbol{x}\rightsquigarrow⊩"),
        (r"\root 3 \of x \kern2pt \sum*", r"\sqrt[{3}]{x}\quad\sum *"),
        (r"\text{C\^ote}", r"\text{Côte}"),
        (r"a + \unheardof{b}", r"a+{\unread{unheardof}\{b\}}"),
        (r"{a \atop b}", r"{\genfrac{}{}{0pt}{}{a}{b}}"),
        (r"\genfrac(]{1pt}0ab \penalty=100", r"\genfrac{(}{]}{}{}{a}{b}"),
        (r"M_\bf{x} \upgamma", r"M_{\mathbf{x}}\gamma"),
        (r"\parbox[t]{2cm}{if $x$}", r"{\text{if }x}"),
        (r"\bbox[red, 2px]{x} \pmatrix{a \cr b}", r"{x}\begin{pmatrix}a\\b\end{pmatrix}"),
        ("α≤β", r"\alpha\le\beta"),
        (r"\begin{array}{c}1&2\end{array}", r"\begin{array}{cl}1&2\end{array}"),
    ],
)
def test_other_spellings_become_plain_ones(typed, spelled):
    assert formula(typed).tex == spelled


@pytest.mark.parametrize(
    "typed",
    [
        r"^^5cinput",
        r"\begin{filecontents}{x}y\end{filecontents}",
        r"x\end{document}",
        "x $ y",
        "x # y",
        "x % y",
        "x}",
        "{x",
        "x^a^b",
        r"\left( x",
        r"\frac{1}",
        r"\genfrac{\input{x}}{}{}{}{a}{b}",
        "{" * 5000 + "}" * 5000,
        r"\sqrt" * 2000 + " x",
    ],
    ids=lambda typed: typed[:30],
)
def test_what_is_malformed_is_not_typeset(typed):
    assert formula(typed).pieces == ()


@pytest.mark.parametrize(
    "typed",
    [
        r"\input{x}",
        r"\text{\input{x}}",
        r"\operatorname{\input{x}}",
        r"\text{\'{\input}}",
        r"`r \input{x}`",
        r"\cancelto{\input{x}}{y}",
        r"\text{^^5cinput{x}}",
        r"\href{\input{x}}{y}",
        r"\hspace{\input{x}}y",
        r"\begin{array}{@{\input{x}}c}y\end{array}",
        r"\eqref{a}",
    ],
)
def test_no_argument_carries_a_command_through(typed):
    tex = formula(typed, {"a": r"\input{x}"}).tex
    assert tex
    assert r"\input" not in tex
    assert "^^" not in tex


def test_a_long_sum_breaks_inside_its_brackets_and_a_short_one_does_not():
    terms = " + ".join(f"a_{n} x^{n}" for n in range(20))
    long = formula(rf"\exp\left( {terms} \right)")
    assert len(long.pieces) > 4
    assert all(piece.width < PHONE for piece in long.pieces)
    assert r"\left(a+b\right)" in formula(r"\exp\left( a + b \right)").tex


def test_what_cannot_break_is_marked_as_wide():
    (piece,) = formula(rf"\frac{{{'x' * 2 * PHONE}}}{{2}}").pieces
    assert piece.width > PHONE
