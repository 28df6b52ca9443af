"""Whatever stands between the dollars, checking ends with verdicts that point into the note."""

import re

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from derive.judge import judge
from derive.notes import note_from_text
from derive.results import OUR_BUG

FORMULAS = [
    r"(a + b)^2 = a^2 + 2ab + b^2",
    r"\frac{d}{dt} \log(1 + e^{t}) = \frac{1}{1 + e^{-t}}",
    r"\sum_{i=1}^n (x_i - \bar x) = 0 \Rightarrow a = b",
    r"\nabla_x \|Ax - y\|^2 = 2 A^\top (Ax - y)",
    r"\operatorname{tr}(A^{-1} B) \le |A| \det B",
    r"\mathbb{E}[(X - a)^2] = \mathrm{Var}(X) + (\mathbb{E}[X] - a)^2",
    r"p(a \mid b) \propto p(b \mid a) p(a)",
    r"H(X, Y) = H(X) + H(Y \mid X)",
    r"\int_0^1 t^2 \, dt = \lim_{n \to \infty} \frac{n}{3n + 1} \approx 0.33",
    r"1 + 2 + \dots + n = \binom{n + 1}{2}",
    r"f(t) := t^3, \quad f'(t) = 3t^2",
    r"\arg\min_t (t - a)^2 = a",
    r"|t| = \begin{cases} t & t > 0 \\ -t & \text{otherwise} \end{cases}",
    r"\begin{pmatrix} a & b \\ 0 & 1 \end{pmatrix}^T = A \otimes B",
    r"\begin{aligned} Y &\sim \mathcal{N}(a, 1) \\ E[Y^2] &= 1 \\ &+ a^2 \end{aligned}",
]
SETTINGS = [
    "",
    r"Let $A, B \in \mathbb{R}^{n \times n}$, $x, y \in \mathbb{R}^n$ and $a > 0$.",
    r"Let $X \sim \mathrm{Poisson}(a)$ and $Y$ be independent. Setting the derivative to zero,",
]


def tokens_of(formula):
    return re.findall(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|\S", formula)


ODD_TOKENS = tokens_of(r"\left \right \over \prod \partial \hat \sqrt \in \underbrace ! ; ² ∑ θ $")
tokens = st.sampled_from(sorted({*ODD_TOKENS, *tokens_of(" ".join(FORMULAS))}))
soup = st.lists(tokens, max_size=8).map(" ".join)


@st.composite
def mutants(draw):
    """A sound formula with a few tokens added, dropped or replaced."""
    parts = tokens_of(draw(st.sampled_from(FORMULAS)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(parts)))
        parts[start : start + draw(st.integers(0, 2))] = draw(st.lists(tokens, max_size=1))
    return " ".join(parts)


@st.composite
def notes(draw):
    formulas = draw(st.lists(mutants() | st.tuples(soup, soup).map(" = ".join), max_size=2))
    return "\n\n".join([draw(st.sampled_from(SETTINGS)), *(f"$${f}$$" for f in formulas)])


def assert_sound_report(text):
    lines = text.split("\n")
    for _, step in judge(note_from_text(text)):
        assert OUR_BUG not in step.reason
        for region in [step, *(step.fix.edits if step.fix else ())]:
            start, end = (region.line, region.column), (region.end_line, region.end_column)
            assert start <= end
            for line, column in (start, end):
                assert 1 <= line <= len(lines)
                assert 1 <= column <= len(lines[line - 1]) + 1


@settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
@given(notes())
@example("\n\n".join(f"$${formula}$$" for formula in FORMULAS))
def test_any_formula_gets_a_sound_report(text):
    assert_sound_report(text)
