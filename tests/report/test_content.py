import re
from dataclasses import replace

import pytest

from derive.render.report.checks import value
from derive.results import Counterexample, Edit, Fix, Step

REAL = "Let $x \\in \\mathbb{R}$. Then\n\n"
MODEL = r"""Let $x_1, \dots, x_n$ be independent with $x_i \sim \mathcal{N}(\mu, \sigma^2)$.
Define $m = \frac{1}{n} \sum_{i=1}^n x_i$.

<!-- derive: find $\mathbb{E}[m^2]$ -->

That is all.
"""


def test_each_step_on_one_source_line_gets_a_row(render):
    report = render(REAL + "$$(x+1)^2 = x^2 + 2x + 1 = x(x + 2) + 2$$")
    assert report.rows == ["(x+1)2=x2+2x+1✓proved", "=x(x+2)+2✗refuted"]


def test_a_remark_follows_the_last_row_of_its_step(render):
    rows = r"\begin{aligned} (x+1)^2 &= x^2 \\ &\quad + 2x + 1 \end{aligned}"
    report = render(f"{REAL}$${rows}$$")
    assert report.main.rindex('class="row"') < report.main.index('class="why"')


def test_a_refuted_step_is_marked_explained_plotted_and_linked(render):
    report = render(REAL + "$$(x+1)^2 = x^2 - 2x + 1$$")
    assert 'class="faulty"' in report.main
    assert r"\faulty{" in report.tex.partition(r"\begin{document}")[2]
    for label in ("Counterexample", "Left side", "Right side"):
        assert f"<dt>{label}</dt>" in report.html
        assert rf"\item[{label}]" in report.tex
    assert "<svg" in report.main
    assert r"\addplot" in report.tex
    assert '<a href="#refuted-1">note.md:3</a>' in report.html
    assert 'id="refuted-1"' in report.html


SLIP = "Text\n\n$$u + v = u - v$$"
FAILING = Step(3, 9, 3, 16, "refuted", "u + v", "=", "u - v", "it fails")
REPAIR = Fix((Edit(3, 13, 3, 14, "+"),), "u + v", "the sign", "proved")


@pytest.mark.parametrize(
    ("fix", "said"),
    [
        (None, "FixNone was found."),
        (
            REPAIR,
            "Possible fixu+v\u2003(proved; the sign)\u2003To apply it, run “derive fix --unsafe”.",
        ),
        (
            replace(REPAIR, safe=True),
            "Fixu+v\u2003(proved; the sign)\u2003To apply it, run “derive fix”.",
        ),
    ],
)
def test_a_refuted_step_says_how_it_can_be_mended(render, fix, said):
    assert said in render(SLIP, steps=[replace(FAILING, fix=fix)]).words


@pytest.mark.parametrize(
    ("name", "comment"), [("note.md", "&lt;!-- derive: assume "), ("note.tex", "% derive: assume ")]
)
def test_a_suspect_asks_its_question_and_is_counted_apart(render, name, comment):
    example = Counterexample({"v": "1"}, "1", "-1")
    suspect = replace(FAILING, verdict="unchecked", suspect=True, reason="is $v$ zero?")
    report = render(SLIP, name, [replace(suspect, answer="$v = 0$", counterexample=example)])
    assert report.rows == ["u+v=u−v!suspect"]
    assert "is v zero?Counterexamplev = 1" in report.words
    assert f"<code>{comment}$v = 0$" in report.main
    assert "None was found" not in report.words
    assert "1 suspect step" in report.html
    assert "1 unchecked" not in report.html
    assert r"\begin{barred}{suspect}" in report.tex


def test_a_step_keeps_its_verdict_wherever_its_formula_stands(render):
    for text in (r"\index{$u=v$}", r"\item[$u=v$]", r"\footnote{$u=v$}", r"\caption{$u=v$}"):
        column = text.index("=") + 1
        step = replace(FAILING, line=1, column=column, end_line=1, end_column=column + 2)
        report = render(f"{text} and $w$", "note.tex", [step])
        assert report.main.count('class="card refuted') == 1, text


def test_a_sound_step_is_not_marked(render):
    report = render(REAL + "$$(x+1)^2 = x^2 + 2x + 1$$")
    assert "faulty" not in report.main
    assert "refuted" not in report.main


def test_a_step_inside_a_sentence_has_its_verdict_too(render):
    report = render(REAL + "we have $(x+1)^2 = x^2 + 3x + 1$, as is known.")
    assert 'class="mark refuted"' in report.main
    assert report.words.index("as is known") < report.words.index("Counterexample")


def test_a_malformed_display_shows_as_source_with_its_verdicts(render):
    report = render(SLIP.replace("v$$", "v^$$"), steps=[FAILING])
    assert report.rows == ["u+v=u-v^✗refuted"]
    assert r"\textasciicircum{}" in report.tex


def test_an_ask_is_worked_out_checked_and_simulated(render):
    report = render(MODEL)
    assert any(row.endswith("✓proved") for row in report.rows)
    assert report.words.index("simulations") < report.words.index("That is all")
    derived, simulated = (
        [float(y) for y in re.findall(r",([\d.]+)\)", line)]
        for line in re.findall(r"coordinates .*", report.tex)
    )
    assert derived[0] == pytest.approx(0.6**2 + 0.6**2 / 2)
    assert simulated == pytest.approx(derived, rel=0.2)


def test_a_malformed_ask_is_a_warning(render):
    assert "note.md:4: " in render(MODEL.replace("m^2", "q^2")).html


def test_a_note_s_text_stays_text(render):
    text = r"&lt;marquee&gt; {{ 6*7 }} << 6*7 >> \input{x} ^^5c"
    report = render(
        f"# {text}\n\n{text}\n\n$$\\text{{<marquee>}}$$\n\n```\n<marquee> \\input{{x}}\n```"
    )
    assert "<marquee" not in report.html
    assert "&lt;marquee" in report.html
    assert "42" not in report.words + report.tex
    assert r"\input" not in report.tex
    assert "^^" not in report.tex


@pytest.mark.parametrize(
    ("text", "tex"),
    [
        ("-1/2", "-1/2"),
        ("2e-07", r"2\times10^{-07}"),
        ("[[1, 0], [0, 2]]", r"\begin{pmatrix}1&0\\0&2\end{pmatrix}"),
    ],
)
def test_values_are_typeset(text, tex):
    assert value(text)[0].tex == tex
    assert value("a smooth function") == ["a smooth function"]


def test_an_assumption_cites_the_line_that_states_it_and_no_law_that_implies_it(render):
    stated = r"Let $S \in \mathbb{R}^{k \times k}$ be symmetric positive definite."
    law = r"Let $y \in \mathbb{R}^k$ and $y \sim \mathcal{N}(0, S)$."
    report = render(f"{stated}\n\n{law}\n\n$$\\log \\det S^{{-1}} = -\\log \\det S$$")
    assert "S is positive definite (line 1)" in report.words
