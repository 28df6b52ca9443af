import json
import re

import pytest

from derive.render.report.checks import value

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
    for label in ("Counterexample", "Left side", "Right side", "Fix"):
        assert f"<dt>{label}</dt>" in report.html
        assert rf"\item[{label}]" in report.tex
    assert "<svg" in report.main
    assert r"\addplot" in report.tex
    (target,) = re.findall(r'<a href="#([^"]*)"', report.html)
    assert f'id="{target}"' in report.main


def test_a_sound_step_is_not_marked(render):
    report = render(REAL + "$$(x+1)^2 = x^2 + 2x + 1$$")
    assert "faulty" not in report.main
    assert "refuted" not in report.main


def test_a_step_inside_a_sentence_has_its_verdict_too(render):
    report = render(REAL + "we have $(x+1)^2 = x^2 + 1$, as is known.")
    assert 'class="mark refuted"' in report.main
    assert report.words.index("as is known") < report.words.index("Counterexample")


def test_a_display_that_cannot_be_typeset_shows_as_source_with_its_verdicts(render):
    report = render(REAL + r"$$x + x = 2x = \unheardof{x}$$")
    assert report.rows == [r"x+x=2x=\unheardof{x}✓proved?unchecked"]
    assert r"\textbackslash{}unheardof" in report.tex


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
    assert "Line 4: " in render(MODEL.replace("m^2", "q^2")).html


def test_labels_are_numbered_and_references_follow_them(render):
    text = (
        r"See \eqref{b}. \begin{align} a \label{a} \\ b \tag{B}\label{b} \\ c \label{c} \end{align}"
    )
    report = render(text, "note.tex")
    assert report.rows == ["a(1)", "b(B)", "c(2)"]
    assert "See (B)." in report.words


MARKDOWN = """Some *slanted* and **bold** words, and `a_b` too.

1. one
   - inner
2. two

| u | v |
|---|---|
| w | z |
"""
LATEX = r"""Some \emph{slanted} and \textbf{bold} words, and \texttt{a\_b} too.
\begin{enumerate} \item one \begin{itemize} \item inner \end{itemize} \item two \end{enumerate}
\begin{tabular}{ll} u & v \\ w & z \end{tabular}
"""
NOTEBOOK = json.dumps({"cells": [{"cell_type": "markdown", "source": MARKDOWN}]})


@pytest.mark.parametrize(
    ("text", "name"), [(MARKDOWN, "note.md"), (LATEX, "note.tex"), (NOTEBOOK, "note.ipynb")]
)
def test_emphasis_lists_and_tables_are_kept(render, text, name):
    page = re.sub(r"</?p>", "", render(text, name).main).replace("th>", "td>")
    assert re.sub(r" (?=</td)|(?<=<td>) ", "", page) == (
        "Some <em>slanted</em> and <strong>bold</strong> words, and <code>a_b</code> too."
        '<ol><li value="1">one<ul><li>inner</li></ul></li><li value="2">two</li></ol>'
        "<table><tr><td>u</td><td>v</td></tr><tr><td>w</td><td>z</td></tr></table>"
    )


def test_the_title_is_declared_or_the_opening_heading_or_the_name(render):
    assert "<h1>Said</h1>" in render('---\ntitle: "Said"\n---\n# Part\n').html
    assert "<h1>Part</h1>" in render("# Part\n\nWords.").html
    assert "<h1>note</h1>" in render("Words.\n\n# Part").html
    assert "<h1>note</h1>" in render("# One\n\n# Two").html


def test_code_stays_in_its_paragraph_and_an_image_s_options_are_no_code(render):
    page = render("Call `f`\n\n```{image} a.png\n:width: 9\n```\n\n```\ng()\n```").main
    assert page == "<p>Call <code>f</code></p><pre>g()</pre>"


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
