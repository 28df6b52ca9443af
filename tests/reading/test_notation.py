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
        (r"\int f " + r"\, dx" * 500, "this deep"),
        ("x" + "^2" * 500, "this deep"),
        ("x" + "\u0302" * 500, "this deep"),
        (r"\left." * 300 + "x" + r"\right|_0" * 300, "this deep"),
        ("E[x |" + "a = 1," * 500 + "]", "condition"),
        (r"y_1 + y_2 - \dots + y_n", "alternating"),
        (r"c - y_1 + \dots - y_n", "alternating"),
        (r"\frac{d^2 V}{dr^3}", "order"),
        (r"\frac{d^2 V}{dr}", "order"),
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
        (r"(a + b i) (a - b i) e^{i t}", ["i"]),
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


@pytest.mark.parametrize("written", [r"a + b + \dots", "?", "(a + b", r"x + \text{other terms}"])
def test_what_need_not_equal_itself_is_not_opaque_but_unread(written):
    assert claim_of(f"{written} = 0").left.raw() is None


SPACE = r"Let $u, v \in \mathbb{R}^3$."
KRONECKER = r"$\delta_{ij} = \begin{cases} 1 & i = j \\ 0 & i \ne j \end{cases}$"
CALCULUS = r"The derivative is $\frac{dy}{dx}$."


@pytest.mark.parametrize(
    ("setting", "written", "meant"),
    [
        ("", r"1,000 + 2.\overline{6}", r"1000 + \frac{8}{3}"),
        (r"$r = 0,25$", r"\frac{1,5}{x}", r"\frac{\frac{3}{2}}{x}"),
        ("", r"\sin 30^\circ", r"\sin\left( \frac{30 \pi}{180} \right)"),
        ("", r"\text{logit}^{-1}(t)", r"\operatorname{sigmoid}(t)"),
        ("", r"(t)_+", r"\max(t, 0)"),
        ("", r"\max(y_1, \dots, y_n)", r"\max_{i=1}^n y_i"),
        ("", r"\max_{1 \le i \le n} y_i", r"\max_{i=1}^n y_i"),
        ("", r"\max_{t > 0} f(t)", r"\max_{t \in (0, \infty)} f(t)"),
        ("", r"\sum_{0 \le k < n} k", r"\sum_{k=0}^{n - 1} k"),
        ("", r"\sum_2^n y_i", r"\sum_{i=2}^n y_i"),
        ("", r"\int \frac{du}{u}", r"\int \frac{1}{u} \, \mathrm{d}u"),
        ("", r"\int_0^b c t", r"\int_0^b c t \, \mathrm{d}t"),
        ("", r"\int dx \, dy \, x y", reading_of(r"\iint x y \, dx \, dy")),
        ("", r"1_{[0, 1)}(t)", r"\mathbb{1}(0 \le t \text{ and } t < 1)"),
        ("", r"t^2 + t \Big|_0^1", reading_of(r"[t^2 + t]_0^1")),
        ("", r"c + \left. t^2 \right|_0^1", reading_of(r"c + [t^2]_0^1")),
        ("", r"2 (a + b))", "2 (a + b)"),
        ("", r"\frac{\Delta x^2}{\Delta t}", r"\frac{\Delta x^2}{\Delta t}"),
        ("", r"\overline{x^2}", r"\bar{x^2}"),
        ("", r"u^{(s + 3) - 1}", "u^{s + 3 - 1}"),
        ("", r"a/b \, c", r"\frac{a}{b} c"),
        ("", r"\mathbb{E}(X - m)^2", r"\mathbb{E}[(X - m)^2]"),
        ("", r"\mathbb{E}[X - m]^2", r"(\mathbb{E}[X - m])^2"),
        ("", r"\mathbb{E}(X - a)(Y - b)", r"\mathbb{E}[(X - a) (Y - b)]"),
        ("", r"\mathbb{E}[Y; \eta]", r"\mathbb{E}[Y \mid \eta]"),
        ("", r"\mathbb{E}_X[X Y] - \mathbb{E}_Y[Y]", r"\mathbb{E}[X Y \mid Y] - \mathbb{E}[Y]"),
        ("", r"P(X > 0 \mid \theta)", r"\mathbb{E}[\mathbb{1}(0 < X) \mid \theta]"),
        ("", r"p(a \| b)", reading_of(r"p(a \mid b)")),
        ("", r"\nabla_b L \, (\nabla_b L)^T", reading_of(r"(\nabla_b L) (\nabla_b L)^T")),
        ("", r"c_1 y_{t-1} + \dots + c_p y_{t-p}", r"\sum_{i=1}^p c_i y_{t - i}"),
        ("", r"z_t + g z_{t-1} + g^2 z_{t-2} + \dots", r"\sum_{i=0}^{\infty} g^i z_{t - i}"),
        ("", r"A_n A_{n-1} \cdots A_1", r"\prod_{i=1}^n A_{n - i + 1}"),
        ("", r"\mathrm{diag}(k_1, \dots, k_m)^{-1}", r"(\operatorname{diag}(k))^{-1}"),
        ("", r"z^{[l]}", "z_l"),
        (
            "",
            r"\frac{1}{1 \cdot 2} + \dots + \frac{1}{n \cdot (n + 1)}",
            r"\sum_{i=1}^n \frac{1}{i (i + 1)}",
        ),
        ("", r"\overset{\sim}{x}", r"\tilde{x}"),
        ("", r"\int {f(t) \, dt}", reading_of(r"\int f(t) \, dt")),
        ("", r"P(\cup_{i=1}^n A_i)", reading_of(r"P(\bigcup_{i=1}^n A_i)")),
        (KRONECKER, r"\delta_{jk}", r"\mathbb{1}(j = k)"),
        (r"$\delta_{jk} = w_j y_k$", r"\delta_{jk}", r"\delta_{jk}"),
        ("", r"e^t + e^{-aT}", reading_of(r"\exp(t) + \exp(-aT)")),
        (r"$\sum_{i=1}^n y_i$", r"\max\{y_i\}", r"\max_{i=1}^n y_i"),
        ("", r"\sum_{s=1}^m \sum_{v=1}^n c_{sv}", r"\sum_{s=1}^m \sum_{v=1}^n c_{sv}"),
        ("", r"(x - m)^t C^{-1} (x - m)", r"(x - m)^\top C^{-1} (x - m)"),
        (CALCULUS, r"f^{(3)}(x)", reading_of("f'''(x)")),
        ("", r"c - y_1 - \dots - y_n", r"c + \sum_{i=1}^n (-y_i)"),
        ("", r"\frac{d^2 V}{d^2 r}", reading_of(r"\frac{d^2 V}{dr^2}")),
        ("", r"X^t X", r"X^\top X"),
        (r"$w^{k+1} = w^k - g$", r"w^k", "w_k"),
        (r"$w^{k+1} = w \cdot w^k$", r"w^k", "w^k"),
        (
            CALCULUS,
            r"(x^2 + 1)' (x - 3)",
            r"\left( \frac{\partial}{\partial x} (x^2 + 1) \right) (x - 3)",
        ),
        (CALCULUS, r"2 x \, dx", r"2 x \frac{\partial x}{\partial \mathsf{s}}"),
        (CALCULUS, r"b x + c y + d x", "b x + c y + d x"),
        (MATRICES, r"A^{-T}", r"(A^{-1})^\top"),
        (MATRICES, r"\langle A, B \rangle", r"\operatorname{tr}(A^\top B)"),
        (VECTORS + " $x^T y$", r"(x - y)' \Sigma", r"(x - y)^\top \Sigma"),
        (VECTORS, r"2 x \cdot y", r"(2 x)^\top y"),
        (SPACE, r"(u \times v)_3", r"\left( " + reading_of(r"u \times v", SPACE) + r" \right)_3"),
        (
            "",
            r"w^T z - (w_0 z_0 + w_1 z_1 + \dots + w_d z_d)",
            r"w^\top z - \sum_{i=0}^d w_{i + 1} z_{i + 1}",
        ),
    ],
)
def test_everyday_notation(setting, written, meant):
    assert reading_of(written, setting) == meant


def test_a_cross_product_is_spelled_out():
    assert reading_of(r"u \times v", SPACE).startswith(r"\begin{pmatrix} u_2 v_3 - u_3 v_2 \\")


def test_a_matrix_with_dots_keeps_its_rows_and_columns_apart():
    first, last = (rf"f(x_{row}, y_1) & \dots & f(x_{row}, y_n)" for row in "1m")
    rows = rf"{first} \\ \vdots & \ddots & \vdots \\ {last}"
    assert "f(x_{i'}, y_i)" in reading_of(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\int_A f(x) \, dx", r"\int_B f(x) \, dx"),
        (r"\sum_{x \in S} p(x)", r"\sum_x p(x)"),
        (r"\sum_{j \in S \setminus \{i\}} y_j", r"\sum_{j \in S} y_j"),
        (r"\max_{\|w\| = 1} f(w)", r"\max_w f(w)"),
        (r"\max_{w \in C} f(w)", r"\max_w f(w)"),
        (r"\lim_{t \to 0^+} f(t)", r"\lim_{t \to 0^-} f(t)"),
        (r"\lim_{t \downarrow 0} f(t)", r"\lim_{t \to 0} f(t)"),
        (r"P(X \in A)", r"P(X \in B)"),
        (r"P(X \in [0, 1])", r"P(X \in (0, 1))"),
        (r"P(\text{heads twice})", r"P(\text{tails twice})"),
        (r"Q(X > 0 \mid Y > 0)", r"P(X > 0 \mid Y > 0)"),
        (r"\sum^n y_i", r"\sum^m y_i"),
        (r"m^a(x, y)", r"m^b(x, y)"),
        (r"s[n] + s(t)", r"s(n) + s(t)"),
        (r"\nabla^3 f(x)", r"\nabla f(x)"),
        (r"a_{i1}", r"a_{1i}"),
        (r"n_{i \cdot}", r"n_{\cdot i}"),
        (r"P(\forall_j \, t_i < t_j)", r"P(\forall_j \, t_i > t_j)"),
        (r"A^\dagger", r"A^*"),
        (r"\frac{\partial \hat{x}}{\partial x}", r"\frac{\partial x}{\partial x}"),
    ],
)
def test_no_difference_is_dropped(one, other):
    claim = claim_of(f"{one} = {other}")
    assert claim.term(claim.left) != claim.term(claim.right)


@pytest.mark.parametrize(
    ("setting", "written", "cause"),
    [
        ("", r"3 \text{ kg}", "units"),
        ("", r"100 \% 30", "between numbers"),
        ("", r"2,5 x", "comma between digits"),
        ("", r"1 \; 000", "side by side"),
        ("", r"[1011]", "integer part"),
        ("", r"(101)_2", "subscript"),
        ("", r"\|f\|_{\mathcal{H}}", "this norm"),
        ("", r"\overline{a + b}", "accent"),
        ("", r"\dim V", "operator"),
        ("", r"f \circ g", "composition"),
        ("", r"\nabla \cdot F", "divergence"),
        ("", r"e^{i t}", "complex"),
        ("", r"\mathcal{N}_+(t; 0, 1)", "subscript"),
        ("", r"(c \mathbf{a} \,\, c \mathbf{b})", "only a space"),
        ("", r"\sum x y", "not clear"),
        ("", r"\max\{y\}", "over what"),
        ("", r"\det(\mathbf{a} \;\; \mathbf{b})", "only a space"),
        ("", r"\begin{cases} 1 & n \text{ odd} \\ 0 & n \text{ even} \end{cases}", "in words"),
        ("", "f" + "'" * 500 + "(x)", "order"),
        ("A convolution.", r"f * g", "convolution"),
        (CALCULUS, r"r \, dr \, dx", "product of differentials"),
        (MATRICES, r"e^{t A}", "of a matrix"),
        (MATRICES, r"\|A\|_2", "operator norm"),
    ],
    ids=lambda text: text[:30],
)
def test_what_has_no_sure_meaning_is_opaque(setting, written, cause):
    claim = claim_of(f"{written} = 0", setting)
    assert cause in cause_of(claim.term(claim.left))


@pytest.mark.parametrize(
    ("setting", "written", "doubt"),
    [
        ("On the cross product.", r"a \times b", r"$\times$ is a cross product"),
        ("", r"& a \\ & b \\ &", "a row that opens with no sign stands apart"),
        ("", r"\mathcal{F} g", r"$\mathcal{F}$ is an operator"),
    ],
)
def test_a_doubt_is_a_choice_whose_other_reading_is_opaque(setting, written, doubt):
    assert reading_of(written, setting) != doubt
    assert reading_of(written, setting, doubt) == doubt


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        (r"SSE + SSR = SST", {r"\mathrm{SSE}", r"\mathrm{SSR}", r"\mathrm{SST}"}),
        (r"ab + ba = 2ab", {"a", "b"}),
        (r"\frac{\Delta y}{\Delta x} = 2", {r"\Delta x", r"\Delta y"}),
        (r"\delta x + 1 = \delta", {r"\delta", "x"}),
        (r"\mathbb{E}(I_k) = 1 - I", {"I_k", "I"}),
    ],
)
def test_names(formula, names):
    assert shapes_in(formula).keys() == names


def test_a_rank_that_nothing_shows_is_known_to_be_guessed():
    claim = claim_of(r"P Q = Q P", r"Let $x^T x = 1$ and $z = 2^P$.")
    assert claim.shapes.guessed(claim.term(claim.left)) == {"Q"}


@pytest.mark.parametrize(
    ("summand", "varies"),
    [(r"x_{1:t}", True), (r"P_{t \mid t-1}", True), (r"m_{t \cdot}", True), (r"m_{max}", False)],
)
def test_a_label_that_holds_the_index_of_a_sum_varies_with_it(summand, varies):
    claim = claim_of(rf"\sum_{{t=1}}^n {summand} = 0")
    assert ("t" in free_symbols(claim.term(claim.left).args[2])) == varies


def test_a_declared_e_is_a_variable_but_for_its_exponentials():
    claim = claim_of(r"e^2 + e^{-t} = 0", r"Let $e \sim N(0, 1)$.")
    assert [summand.op for summand in claim.term(claim.left).args] == ["pow", "exp"]


def test_the_other_side_shows_whether_a_gradient_is_a_row():
    for right, rank in (("y", 1), ("y^T", 2)):
        claim = claim_of(rf"\nabla_x (y^T x) = {right}", VECTORS)
        assert len(shape(claim.term(claim.left))) == rank


def test_beside_bold_capitals_a_plain_one_is_a_number():
    shapes = shapes_in(r"(R - \mathbf{A}^T \mathbf{h})^2 = 0")
    assert (len(shapes["R"]), len(shapes["A"])) == (0, 1)


def test_a_bound_in_the_margin_is_a_condition_of_its_step_alone():
    claim = claim_of(r"a &= b \\ &= c && (c > 0)")
    assert [latex(condition) for condition in claim.conditions] == ["0 < c"]
    assert not claim.previous.conditions


@pytest.mark.parametrize(
    ("setting", "formula", "rank"),
    [
        (VECTORS, r"(x - y)^2 = x^2 - 2 x y + y^2", 0),
        ("", r"f(x) = (f_1(x), \dots, f_k(x))", 1),
        ("", r"X^T X = X^T \begin{pmatrix} x_1^T \\ \vdots \\ x_n^T \end{pmatrix}", 2),
        ("", r"(1, \dots, 1) = c \, (1, \dots, 1)", 1),
    ],
)
def test_shapes_that_fit(setting, formula, rank):
    claim = claim_of(formula, setting)
    left, right = (shape(claim.term(side)) for side in (claim.left, claim.right))
    assert (left, len(left)) == (right, rank)


def test_stated_matrices_are_never_taken_for_numbers():
    claim = claim_of(
        "A B = B A", r"Let $A \in \mathbb{R}^{m \times n}$, $B \in \mathbb{R}^{n \times p}$."
    )
    assert len(shape(claim.term(claim.left))) == 2


@pytest.mark.parametrize(
    ("setting", "written", "op"),
    [
        ("", r"\sigma(w^T x)", "apply"),
        ("The activation, with noise $2 \\sigma^2$.", r"\sigma(w + b)", "apply"),
        ("", r"c (a + b)", "mul"),
        ("$c + 1$", r"c (a b)", "mul"),
        (r"$\int f \, \mathrm{d}r$", r"d r", "mul"),
    ],
)
def test_a_call_a_differential_or_a_product(setting, written, op):
    assert claim_of(f"{written} = 0", setting).left.raw().op == op


def test_an_entry_of_an_ill_shaped_product_is_still_a_claim():
    setting = r"Let $A \in \mathbb{R}^{m \times n}$."
    assert claim_of(r"\mathbb{E}[(A A)_{ij}] = 0", setting).sign == "="
