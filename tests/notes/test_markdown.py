import re
from itertools import pairwise

import pytest

from derive.notes import note_from_text


def blocks(text, *kinds):
    note = note_from_text(text)
    found = [(block.kind, note.text[block.start : block.end]) for block in note.blocks]
    return [pair for pair in found if pair[0] in kinds] if kinds else found


def formulas(text):
    return [formula for _, formula in blocks(text, "inline", "display")]


def prose(text):
    return "|".join(words for _, words in blocks(text, "prose"))


def test_a_page_in_blocks():
    page = "---\ntitle: $t$\n---\n# On $f$ #\n\n**Claim:** let $x$ be\nreal.\n\n$$\nx = x\n$$\n"
    assert blocks(page) == [
        ("heading", "On $f$"),
        ("prose", "Claim: let "),
        ("inline", "x"),
        ("prose", " be real."),
        ("break", "\n"),
        ("display", "x = x"),
        ("break", "\n"),
    ]


@pytest.mark.parametrize(
    ("text", "kind", "formula"),
    [
        ("so $$a$$ holds", "inline", "a"),
        ("$$a$$ is small", "inline", "a"),
        ("so\n$$a$$.\nand", "display", "a"),
        ("so $$\na\n$$ and", "display", "a"),
        ("- $$a$$", "display", "a"),
        ("$ a + b $", "inline", "a + b"),
        (r"\(a\)", "inline", "a"),
        (r"\\(a\\)", "inline", "a"),
        (r"\[a = b\]", "display", "a = b"),
        ("$`a`$", "inline", "a"),
        ("{math}`a`", "inline", "a"),
        ("```math\na\n```", "display", "a"),
        ("```{math}\n:label: e\na\n```", "display", r"a \label{e}"),
        ("$$a$$ {#eq-e}", "display", r"a \label{eq-e}"),
        ("$$a$$ (e)", "display", r"a \label{e}"),
        ("$$a$$\n:eqlabel:`e`", "display", r"a \label{e}"),
        ("\\begin{align}\na\n\\end{align}", "display", "\\begin{align}\na\n\\end{align}"),
        (r"\begin{split}a\end{split}", "display", r"\begin{split}a\end{split}"),
        ("$$\na\n+ b\n=\n    c\n$$", "display", "a\n+ b\n=\n    c"),
        ("$$\na\n\n= b\n$$", "display", "a\n\n= b"),
        ("> $$\n> a\n> = b\n> $$", "display", "a\n = b"),
        ("$$\na\n> b\n$$", "display", "a\n> b"),
        (r"$a \text{ if $b$}$", "inline", r"a \text{ if $b$}"),
        ("1. One\n\n    $$a$$", "display", "a"),
    ],
)
def test_delimiters(text, kind, formula):
    assert blocks(text, "inline", "display") == [(kind, formula)]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"a \\\\ b \\\ c \\ d", r"a \\ b \\ c \\ d"),
        (r"x\_i^\* f'\'", "x_i^* f''"),
        (r"\\{ a \\}", r"\{ a \}"),
        (r"a \\{b}", r"a \\{b}"),
        (r"\text{a\_b}", r"\text{a\_b}"),
        ("a &lt; b", "a < b"),
        ("a % remark\n+ 5\\%", "a + 5\\%"),
    ],
)
def test_blog_escapes(typed, meant):
    assert formulas(f"$${typed}$$") == [meant]


@pytest.mark.parametrize(
    "hidden",
    [
        "`$a$`",
        "`` ` $a$ ``",
        "```python\n$a$\n\n$$a$$\n```",
        "````\n```\n$a$\n```\n````",
        "~~~\n$a$\n~~~",
        "```{r}\ndata$a + data$b\n```",
        "```{code-cell} python\n$a$\n```",
        "- ```\n  $a$\n  ```",
        "    $a$\n\n    $b$",
        "<!-- $a$\n\n$$b$$ -->",
        "<pre>$a$</pre>",
        "{% comment %}$a$ {% endcomment %}",
        "![$a$](a.png)",
        r"\$a\$",
        r"\[1\]",
    ],
)
def test_code_and_comments_are_not_maths(hidden):
    assert formulas(f"Text.\n\n{hidden}\n\n$z$") == ["z"]


@pytest.mark.parametrize(
    "stray",
    [
        "It costs $5, or $6 with ",
        "Between $5-$10, ",
        "Let $x be real and ",
        "Pay 5$ and then ",
        "$x = 1, ",
        "$x\n\n",
        "$$x = 1\n\nMore words.\n\n",
        "$$x = 1\n\n# Next\n\n",
        "\\begin{align} x\n\n# Next\n\n",
        r"\( x \[ y ",
        "<!-- open ",
        "` tick ",
    ],
)
def test_a_stray_delimiter_hides_nothing(stray):
    assert formulas(f"{stray}$y = 2$\n\n$$z$$") == ["y = 2", "z"]


@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_an_unclosed_display_does_not_take_the_next_one(between):
    assert formulas(f"$$x = 1{between}$$y = 2$$\n") == ["y = 2"]
    (warning,) = note_from_text(f"$$x = 1{between}$$y = 2$$\n", "a.md").warnings
    assert warning == "a.md:1: this display is not closed, so it is not checked"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a [normal *law*](/d/n(1)) and [more][1]", "a normal law and more"),
        ("_very_ snake_case ~~old~~ 2 * 3", 'very snake_case "old" 2 * 3'),
        ("<b>bold</b>&nbsp;R&amp;D[^1]", "bold R&D"),
        (r"by \eqref{a}, {eq}`b` and @eq-c", r"by \eqref{a}, \eqref{b} and \eqref{eq-c}"),
        ("> one\n> two", "one two"),
        ("- one\n- two", "one|two"),
        ("| a | b |\n|---|---|\n| c | d |", "a|b|c|d"),
    ],
)
def test_prose_is_plain_words(typed, meant):
    assert prose(typed) == meant


@pytest.mark.parametrize(
    ("opening", "closing", "name"),
    [
        ("```{prf:theorem}\n:label: t", "```", "theorem"),
        ("```{note}", "```", "note"),
        ("::: {#lem-small}", ":::", "lemma"),
        ("::: {.proof}", ":::", "proof"),
        (":::{tip} Proof", ":::", "proof"),
        ("::: {.callout-note #exr-two}", ":::", "exercise"),
        ("```{example, name='One'}", "```", "example"),
        ('<div class="box solution">', "</div>", "solution"),
        ("\\begin{lemma}", "\\end{lemma}", "lemma"),
        ("> [!example]", "", "example"),
        ('!!! note "Exercise 2"\n    Words', "", "exercise"),
    ],
)
def test_admonitions(opening, closing, name):
    found = blocks(f"{opening}\n$a$\n{closing}\n", "begin", "inline", "end")
    assert found == [("begin", name), ("inline", "a"), ("end", name)]


def test_heading_levels():
    note = note_from_text("One\n===\n\n### Three\n")
    assert [block.level for block in note.blocks] == [1, 3]


def test_a_comment_for_derive_stands_at_the_whole_comment():
    note = note_from_text("$\\def\\m{\\mu}$\n<!-- derive:  mle $\\m$ -->")
    (block,) = note.blocks
    assert (block.kind, note.text[block.start : block.end]) == ("comment", r"mle $\mu$")
    assert note.typed(block.start, block.end) == r"<!-- derive:  mle $\m$ -->"


@pytest.mark.parametrize(
    "form",
    [
        "Word\n\n:   Sense\n\n    $$\n    u = v\n    $$",
        "b)  Part\n\n    $$u = v$$",
        "(ii) Part\n\n    $$u = v$$",
        "#.  Part\n\n    $$u = v$$",
        "(3) Part\n\n    $$u = v$$",
        "[^n]: Aside\n\n    $$u = v$$",
        '=== "Second"\n\n    $$u = v$$',
        '???+ question "Why"\n\n\t$$u = v$$',
        "<div>\n\n    $$u = v$$\n\n</div>",
        "```{prf:observation}\n$$u = v$$\n```",
        "````{grid} 3\n```{grid-item}\n$$u = v$$\n```\n````",
        "```{note}\n```python\n$$w$$\n```\n$$u = v$$\n```",
        "```{eval-rst}\n.. math::\n   :nowrap:\n\n   u = v\n```",
        ":::{math}\nu = v\n:::",
        "> ```math\n> u = v\n> ```",
        "```{=latex}\n% \\[ w \\]\n\\[ u = v \\]\n```",
        "{% math %}\nu = v\n{% endmath %}",
        "{{< katex display >}}u = v{{< /katex >}}",
        "{{< math >}}\n$$u = v$$\n{{< /math >}}",
        '<script type="math/tex; mode=display">u = v</script>',
        "---\nSome words.\n\n$$u = v$$\n\n---",
        "%%\n$$w$$\n\n%%\n\n$$u = v$$",
        "Use %% here.\n\n$$u = v$$\n\nAnd %% here.",
        "| a |\n|---|\n| b |\n$$\nu = v\n$$",
        "# Title <!--\n\n$$w$$\n\n-->\n\n$$u = v$$",
        "::: a\n" * 200 + "$$u = v$$",
    ],
    ids=lambda form: form[:24],
)
def test_a_display_is_found_in_every_form(form):
    assert blocks(form, "display") == [("display", "u = v")]
    assert note_from_text(form).warnings == ()


def test_no_depth_of_quotes_hides_a_formula():
    assert formulas(">" * 300 + " $u$") == ["u"]


def test_bookdown_labels_and_references():
    page = "\\begin{align} u (\\#eq:one) \\end{align}\nBy \\@ref(eq:one)"
    assert formulas(page) == [r"\begin{align} u \label{eq:one} \end{align}"]
    assert prose(page) == r"By \eqref{eq:one}"


def test_a_bar_in_a_formula_ends_no_cell():
    assert formulas("| $|u|$ | b |\n|---|---|\n| $p(u|v)$ | d |") == ["|u|", "p(u|v)"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.md", "Words.\n\n    $$u = v$$", "a.md:3: .* indented"),
        ("a.md", "```{mystery}\n$$u = v$$\n```", "a.md:2: .*mystery"),
        ("a.md", "```python\nx\n\n$$u = v$$\n", "a.md:4: .* fence .* not closed"),
        ("a.md", "[tex]\\frac12 = \\frac24[/tex]", r"a.md:1: .*\\frac stands outside"),
        ("a.tex", "\n\\beq \\sum_i u_i \\eeq", r"a.tex:2: .*\\sum stands outside"),
        ("a.rst", "Words.", "a.rst:1: reStructuredText"),
    ],
)
def test_a_formula_that_is_not_read_gets_a_warning(name, text, cause):
    (warning,) = note_from_text(text, name).warnings
    assert re.match(cause, warning)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "- a\n  1. b\n- c\n\nd"),
        ("a.md", "(a) a\n    - b\n(b) c\n\nd"),
        (
            "a.tex",
            r"\begin{itemize}\item a\begin{enumerate}[i]\item b\end{enumerate}"
            r"\item c\end{itemize}d",
        ),
    ],
)
def test_the_break_before_an_item_has_the_depth_of_its_list(name, text):
    note = note_from_text(text, name)
    pairs = [pair for pair in pairwise(note.blocks) if pair[1].kind == "prose"]
    found = [(note.text[words.start : words.end], before.level) for before, words in pairs]
    assert found == [("a", 1), ("b", 2), ("c", 1), ("d", 0)]
