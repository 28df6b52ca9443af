"""What a report keeps of Markdown and its dialects."""

import base64
import json

import pytest


@pytest.fixture
def page(render):
    return lambda text, name="note.md": render(text, name, steps=[])


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("*a* **b** `c_d` ~~e~~", "<em>a</em> <strong>b</strong> <code>c_d</code> <s>e</s>"),
        ("2<sup>8</sup>, CO~2~<br>and", "2<sup>8</sup>, CO<sub>2</sub><br>and"),
        ("2 * 3 * 4 &lt; snake_case_name", "2 * 3 * 4 &lt; snake_case_name"),
        (r"\textbf{a} {\it b}\medskip", "<strong>a</strong> <em>b</em>"),
        ("write to @desk", "write to @desk"),
        ("[gone](nowhere.md) [run](javascript:go)", "gone [run](javascript:go)"),
        ("a <!-- hidden --> b <script>go()</script>", "a  b"),
    ],
)
def test_a_sentence(page, text, html):
    assert page(text).main == f"<p>{html}</p>"


def test_lists_keep_their_markers(page):
    main = page("3. c\n   - in\n4. d\n\nText\n\n(a) e\n(b) f\n\nText\n\n- [x] g").main
    for item in ('"3."><p>c</p><ul><li><p>in', '"4."><p>d', '"(b)"><p>f', '"☑"><p>g'):
        assert f"<li data-label={item}" in main


def test_each_value_stays_in_its_column(page):
    table = "| p | q | r |\n|---|---|--:|\n| | | 1 |\n| $|y|$ | `u|v` | <2 |\n| - | | |"
    report = page(table)
    assert report.cells == [["p", "q", "r"], ["", "", "1"], ["|y|", "u|v", "<2"], ["-", "", ""]]
    assert '<td class="to-right"><p>1' in report.main


def test_a_table_in_html_needs_no_closing_tags(page):
    report = page('<table><tr><td rowspan="2">p<td>q\n\n<tr><td>$r$</table>')
    assert report.cells == [["p", "q"], ["r"]]
    assert r"\multicolumn{1}{l}{} & \multicolumn{1}{l}{$r$}" in report.tex


def test_footnotes_have_marks_and_stand_at_the_end(page):
    report = page("One[^k] two^[Inline.] again[^k].\n\n[^k]: Kept, $y$.\n\nLast.")
    assert report.words == "One1 two2 again1.Last.Kept, y. ↑Inline. ↑"
    assert report.follow("2").startswith("Inline.")


def test_a_footnote_is_kept_inside_a_box_or_without_a_mark(page):
    report = page("::: {.note}\nIn[^k].\n:::\n\n[^k]: Kept.\n\n[^m]: Loose.")
    assert report.words == "NoteIn1.2Kept. ↑Loose. ↑"


def test_footnotes_may_refer_to_one_another_without_end(page):
    chain = "".join(f"[^{n}]: See[^{(n + 1) % 500}].\n\n" for n in range(500))
    assert page(f"Go[^0].\n\n{chain}").words.endswith("See500. ↑See1. ↑")


def test_a_chunk_s_caption_may_stand_in_a_paragraph_of_its_own(page):
    report = page('(ref:k) Rope, $y$.\n\n```{r k, fig.cap="(ref:k)", echo=F}\nf()\n```')
    assert report.words == "the output of codeFigure 1: Rope, y."


def test_numbers_keep_clear_of_tags(page):
    report = page("$$a$$\n\n$$b \\label{b}$$\n\n$$c \\tag{1}$$\n\nBy \\eqref{b} and $\\eqref{b}$.")
    assert report.rows == ["a", "b(2)", "c(1)"]
    assert report.words.endswith("By (2) and (2).")


@pytest.mark.parametrize(
    ("text", "link", "target"),
    [
        ("::: {#lem-k}\n## Knots\n\nTrue.\n:::\n\n@lem-k", "Lemma 1", "Lemma 1 (Knots)True."),
        (
            ":::{prf:lemma} Knots\n:label: k\n\nSo.\n:::\n\n{prf:ref}`k`",
            "Lemma 1",
            "Lemma 1 (Knots)",
        ),
        ('```{lemma, k, name="Knots"}\nSo.\n```\n\n\\@ref(lem:k)', "1", "Lemma 1 (Knots)"),
        ("Text\n\n## Knots {#sec-k}\n\n@sec-k", "Knots", "Knots"),
        ("Text\n\n(k)=\n## Knots\n\n{ref}`k`", "Knots", "Knots"),
        ("Text\n\n## Old knots\n\n[see](#old-knots)", "see", "Old knots"),
        ("```{gadget}\n:name: k\n\nRope\n```\n\n{numref}`k`", "Figure 1", "{gadget}"),
        ("```{math}\n:label: k\nb\n```\n\n{eq}`k`", "(1)", "b(1)"),
        ("\\begin{equation} b (\\#eq:k) \\end{equation}\n\n\\@ref(eq:k)", "(1)", "b(1)"),
        ("| p |\n|---|\n\n: Sums {#tbl-k}\n\n@tbl-k", "Table 1", "Table 1: Sums"),
        ("```{figure} k.png\n:name: k\n\nRope\n```\n\n{numref}`Fig. %s <k>`", "Fig. 1", "k.png"),
        (
            '```{r k, fig.cap="Rope"}\nplot()\n```\n\n\\@ref(fig:k)',
            "1",
            "the output of codeFigure 1",
        ),
    ],
)
def test_a_reference_leads_to_its_target(page, text, link, target):
    assert page(text).follow(link).startswith(target)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("::: {.callout-warning}\nWet.\n:::", "Warning"),
        ("::: {.callout-note}\n## Paint\nWet.\n:::", "Paint"),
        ("> [!TIP]\n> Wet.", "Tip"),
        ('!!! note "Paint"\n    Wet.', "Paint"),
        ("```{admonition} Paint\nWet.\n```", "Paint"),
        ("::: {.proof}\nWet.\n:::", "Proof"),
        ("<details><summary>Paint</summary>\n\nWet.\n\n</details>", "Paint"),
    ],
)
def test_a_box_is_headed_as_in_its_source(page, text, title):
    report = page(text)
    assert (report.words, report.main.count('class="box"')) == (f"{title}Wet.", 1)


def test_a_heading_s_label_is_not_shown(page):
    assert "<h2>Trees</h2>" in page("Text\n\n## Trees {#trees .unnumbered}").main


def test_the_title_is_declared_or_the_opening_heading_or_the_name(page):
    for text, title in [
        ('---\ntitle: "Said"\n---\n# Part\n', "Said"),
        ("# Part\n\nWords.", "Part"),
        ("Words.\n\n# Part", "note"),
        ("# One\n\n# Two", "note"),
    ]:
        assert f">{title}</h1>" in page(text).html


def test_raw_latex_is_read_as_latex(page):
    report = page("```{=latex}\n\\begin{tabular}{ll} p & $q$ \\end{tabular}\n```")
    assert report.cells == [["p", "q"]]


def test_code_is_shown_unless_the_note_hides_it(page):
    assert page("```r\nf()\n```\n\n```{r, include=FALSE}\ng()\n```").main == "<pre>f()</pre>"


@pytest.mark.parametrize(
    ("head", "words"),
    [("r", "f()the output of code"), ("r, echo=FALSE", "the output of code"), ("r eval=F", "f()")],
)
def test_code_that_would_run_says_that_its_output_is_missing(page, head, words):
    assert page(f"```{{{head}}}\nf()\n```").words == words


@pytest.mark.parametrize(
    "text",
    [
        r"![On $\rate t$](a.png)",
        r"![On \(\rate t\)](a.png)",
        "```{figure} a.png\nOn $\\rate t$\n```",
        '```{r, fig.cap="On $\\\\rate t$"}\n```',
        "---\ntitle: On $\\rate t$\n---",
    ],
)
def test_macros_are_expanded_in_captions_and_titles(page, text):
    report = page(f"{text}\n\n$\\newcommand{{\\rate}}{{\\lambda}}$")
    assert r"On $\lambda t$" in report.tex


def test_a_notebook_keeps_its_code_outputs_and_attachments(page, picture):
    png = {"image/png": base64.b64encode(picture()).decode()}
    cells = [
        {"cell_type": "markdown", "source": "![](attachment:k)", "attachments": {"k": png}},
        {"cell_type": "code", "source": ["f()"], "outputs": [{"text": ["7"]}, {"data": png}, 3]},
        {"cell_type": "markdown", "source": "So $y$."},
    ]
    report = page(json.dumps({"cells": cells}), "note.ipynb")
    assert (report.words, report.main.count("<img")) == ("f()7So y.", 2)
