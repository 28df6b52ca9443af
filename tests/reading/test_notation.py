"""What a formula reads as: its term in plain LaTeX, its shapes, or the cause of a refusal."""

import pytest

from derive.notes import note_from_text
from derive.reading import read
from derive.reading.model import Claim
from derive.reading.notation.opaque import cause_of, opaque_parts
from derive.terms import free_symbols, shape
from derive.terms.latex import latex

VECTORS = r"Let $x, y \in \mathbb{R}^n$."
MATRICES = r"Let $A, B \in \mathbb{R}^{n \times n}$."
EINSTEIN = MATRICES + " We use the summation convention."


def claim_of(formula, setting=""):
    note = note_from_text(f"{setting}\n\n$${formula}$$\n")
    return [item for passage in read(note) for item in passage.items if isinstance(item, Claim)][-1]


def reading_of(expression, setting="", *choices):
    claim = claim_of(f"{expression} = 0", setting)
    term = claim.term(claim.left, frozenset(choices))
    return cause_of(term) or latex(term) if term else claim.left.problem


def shapes_in(formula, setting=""):
    claim = claim_of(formula, setting)
    terms = [claim.term(claim.left), claim.term(claim.right)]
    return {name: shape(symbol) for term in terms for name, symbol in free_symbols(term).items()}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"1 + 2 + \dots + n", r"\sum_{i=1}^n i"),
        (r"1 + 3 + 5 + \cdots + (2L + 1)", r"\sum_{i=1}^{L + 1} (2 i - 1)"),
        (r"3 + 6 + 9 + \dots + 99", r"\sum_{i=1}^{33} 3 i"),
        (r"1 + q + \dots + q^n", r"\sum_{i=0}^n q^i"),
        (r"1 + q + q^2 + \cdots", r"\sum_{i=0}^{\infty} q^i"),
        (r"n (n - 1) \cdots (n - k + 1)", r"\prod_{i=n - k + 1}^n i"),
        (
            r"\begin{pmatrix} a_1 & & \\ & \ddots & \\ & & a_n \end{pmatrix}",
            r"\operatorname{diag}(a)",
        ),
        (r"(2k)!!", r"2^k k!"),
        (r"(t^3 + a t)'", r"\frac{\partial}{\partial t} (t^3 + a t)"),
        (r"\frac{df}{dx}(x)", r"\frac{\partial f(x)}{\partial x}"),
        (r"\frac{\partial f}{\partial y}(x, y)", r"\frac{\partial f(x, y)}{\partial y}"),
        (r"0.125\ldots", reading_of("0.125")),
        (r"P(X = 1 \text{ and } Y = 2)", reading_of("P(X = 1, Y = 2)")),
        (r"P(A_1 \cup \dots \cup A_n)", reading_of(r"P(\bigcup_{i=1}^n A_i)")),
        (r"\sum_{x \in Val(X)} p(x)", reading_of(r"\sum_x p(x)")),
        (r"\mathbb{E}[z]_{q(z)}", reading_of(r"\mathbb{E}_{q(z)}[z]")),
        (r"P(Y_1 = y_1, \dots, Y_n = y_n)", "P(Y = y)"),
    ],
)
def test_reading(written, meant):
    assert reading_of(written) == meant


@pytest.mark.parametrize(
    ("setting", "written", "meant"),
    [
        (VECTORS, r"(x_1, \dots, x_n) y", r"x^\top y"),
        (VECTORS, r"(x_1, \dots, x_n) (y_1, \dots, y_n)^T", r"x^\top y"),
        (VECTORS, r"(x_1, \dots, x_n) c", r"x c"),
        (VECTORS, r"x \cdot y", r"x^\top y"),
        (MATRICES, r"|A|", reading_of(r"\det A")),
        (EINSTEIN, r"A_{ik} B_{kj}", r"\sum_{k=1}^n A_{ik} B_{kj}"),
        (EINSTEIN, r"\sum_k A_{ik} B_{kj}", r"\sum_{k=1}^n A_{ik} B_{kj}"),
        (MATRICES, r"A_{ik} B_{kj}", r"A_{ik} B_{kj}"),
    ],
)
def test_reading_that_shapes_decide(setting, written, meant):
    assert reading_of(written, setting) == meant


@pytest.mark.parametrize(
    ("written", "choice", "meant"),
    [
        (r"u / 2v", "a slash divides by one factor only", r"\frac{u}{2} v"),
        (r"A_{ik} B_{kj}", "a repeated index is summed", r"\sum_{k=1}^n A_{ik} B_{kj}"),
    ],
)
def test_second_reading(written, choice, meant):
    assert reading_of(written, MATRICES) != meant
    assert reading_of(written, MATRICES, choice) == meant


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (r"1 + \frac12 + \frac14 + \cdots", "in what steps"),
        (r"2 + 4 + \dots + 64", "in what steps"),
        (r"1 + \dots + (2n - 1)", "in what steps"),
        (r"1 - x + x^2 - \dots + x^n", "alternating"),
        (r"n!!", "even or odd"),
        (r"(a b)'", "prime"),
        (r"\frac{\partial f}{\partial x}(1, 2)", "the point"),
        (r"\operatorname{sigmoid}_k(z)", "subscript"),
        (r"\Gamma()", "missing"),
        (r"\left ² x", "unknown"),
        (r"\sqrt{f \text{()}}", "words"),
        ("-" * 2000 + "x", "this deep"),
        ("x/" * 2000 + "x", "this deep"),
        (r"\nabla_x " * 30 + "a", "this deep"),
    ],
    ids=lambda text: text[:30],
)
def test_refusal(written, cause):
    assert cause in reading_of(written)


def test_a_normal_density_gives_its_value_and_mean_one_shape():
    shapes = shapes_in(r"\sum_{k=1}^K w_k \mathcal{N}(x \mid m_k, \Sigma_k) = 1")
    members, size = shapes["m"]
    assert shapes["x"] == (size,)
    assert shapes[r"\Sigma"] == (members, size, size)


def test_a_listed_symbol_is_a_vector_whatever_the_prose_seems_to_say():
    setting = r"Let $c = (c_1, \dots, c_k)$ be the number of votes for each party."
    assert len(shapes_in(r"p(c) = \prod_{j=1}^k c_j", setting)["c"]) == 1


def test_numbered_symbols_are_entries_only_of_a_vector_that_long():
    formula = r"b^T b = b_0^2 + b_1^2"
    assert shapes_in(formula, r"Let $b \in \mathbb{R}^2$.").keys() == {"b"}
    assert shapes_in(formula, r"Let $b \in \mathbb{R}^3$.").keys() == {"b", "b_0", "b_1"}


def test_superscripts_name_blocks_only_in_a_full_set():
    assert shapes_in("S^{11} + S^{22} = S^{12}").keys() == {"S^{11}", "S^{22}", "S^{12}"}
    assert shapes_in("S^{11} S = S^{12}").keys() == {"S"}


def test_a_letter_used_with_two_sizes_takes_the_one_that_suits_most_formulas():
    setting = (
        r"Let $A \in \mathbb{R}^{m \times n}$ and $x \in \mathbb{R}^n$. In general $y = A x$. "
        r"Here $y = 2 x$, so $y - x = x$."
    )
    shapes = shapes_in("y^T y = 4 x^T x", setting)
    assert shapes["y"] == shapes["x"]


def pieces_of(expression, setting=""):
    """What is opaque in it."""
    claim = claim_of(f"{expression} = 0", setting)
    return [latex(part) for part in opaque_parts(claim.term(claim.left))]


@pytest.mark.parametrize(
    ("written", "pieces"),
    [
        (r"a + \foo", [r"\foo"]),
        (r"a - 2\foo{x} + \foo{ x }", [r"\foo{x}"]),
        (r"1 + (a + b) \foo", [r"(a + b) \foo"]),
        (r"1 + \foo \left( a+b \right) c", [r"\foo (a + b) c"]),
        (r"\frac{a \log(\foo)}{b}", [r"\foo"]),
        (r"c \, (a + \foo)", [r"\foo"]),
        (r"1 + M (a + \foo)", [r"M (a + \foo)"]),
        (r"1 + (a + \foo)^T", [r"(a + \foo)^{T}"]),
        (r"1 + \mathbb{E}[a + \foo]", [r"\mathbb{E} [a + \foo]"]),
        (r"1 + \frac{d}{dx} \foo", [r"\frac{d}{d x} \foo"]),
        (r"1 + \open a + b \close", [r"1 + \open a + b \close"]),
        (r"1 + \sum_{\text{all paths}} a + b", [r"1 + \sum_{\text{ all paths }} a + b"]),
    ],
)
def test_an_opaque_atom_takes_in_all_that_it_may_act_on(written, pieces):
    assert pieces_of(written) == pieces


def test_an_opaque_atom_depends_on_its_symbols_and_on_those_bound_around_it():
    claim = claim_of(r"\sum_{k=1}^n (1 + \foo{y}) = 0")
    [atom] = opaque_parts(claim.term(claim.left))
    assert [latex(arg) for arg in atom.args[1:]] == ["y", "k"]


@pytest.mark.parametrize("written", [r"1 + x + \dots", "?", "(a + b"])
def test_what_need_not_equal_itself_is_not_opaque_but_unread(written):
    assert claim_of(f"{written} = 0").left.raw() is None
