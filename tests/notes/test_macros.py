from itertools import pairwise

import pytest

from derive.notes import note_from_text


def expanded(definitions, formula, name="note.tex"):
    note = note_from_text(f"{definitions}\n\n$${formula}$$", name)
    (block,) = (block for block in note.blocks if block.kind == "display")
    return note.text[block.start : block.end]


@pytest.mark.parametrize("name", ["note.tex", "note.md"])
@pytest.mark.parametrize(
    ("definitions", "typed", "meant"),
    [
        (r"\newcommand{\T}[1]{#1^\top}", r"\T{(ab)} \T xy", r"(ab)^\top x^\top y"),
        (r"\newcommand*\p[2][2]{#2^{#1}}", r"\p{x} \p[3]{y}", "x^{2} y^{3}"),
        (r"\def\a{x}\renewcommand{\a}{y}\providecommand{\a}{z}", r"\a", "y"),
        (r"\global\long\def\a#1(#2|#3){#1_{#2#3}}", r"\a p(x|y)", " p_{xy}"),
        (r"\DeclareMathOperator*{\best}{arg\,max}", r"\best", r"\operatorname*{arg\,max}"),
        (r"\DeclarePairedDelimiter\f\lfloor\rfloor", r"\f*{x}", r"\left\lfloor x \right\rfloor"),
        (r"\DeclarePairedDelimiterX\c[2]{(}{)}{#1;#2}", r"\c{a}{b}", r"\left( a;b \right)"),
        (r"\NewDocumentCommand\E{o m}{E\IfValueT{#1}{_#1}[#2]}", r"\E{x}\E[p]{y}", "E[x]E_p[y]"),
        (r"\let\old\hat \def\hat#1{\old{\bm #1}}", r"\hat x", r"\hat{\bm x}"),
        (r"\def\b#1{\ifx#1*[\else(\fi}", r"\b* \b.", "[ ("),
        (r"\def\f{\@ifnextchar[{a}{b}}", r"\f[ \f(", "a[ b("),
        (r"\def\x{\mathbf{x}}", r"\hat\x + a_\x", r"\hat{\mathbf{x}} + a_{\mathbf{x}}"),
        (r"\def\g#1{\alpha#1}", r"\g{b}", r"\alpha b"),
        (r"\def\ne{n_e}", r"\ne \neq", r"n_e \neq"),
        ("", r"\dv{f}{x}", r"\frac{d f}{d x}"),
        ("", r"\pdv[2]{x} f", r"\frac{\partial^{2}}{\partial x^{2}} f"),
        ("", r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        ("", r"\norm{\abs*{x}}", r"\left\|\left|x\right|\right\|"),
        (r"\def\abs#1{|#1|}", r"\abs{x}", "|x|"),
    ],
)
def test_expansion(definitions, typed, meant, name):
    assert expanded(definitions, typed, name) == meant.strip()


NAMES = [f"\\m{letter}" for letter in "abcdefghijklmnop"]
GROWING = "".join(rf"\def{large}{{{small * 10}}}" for small, large in pairwise(NAMES))


@pytest.mark.parametrize(
    ("definitions", "typed"),
    [
        (r"\def\a{\a + 1}", r"\a"),
        (r"\def\a#1{\a{#1#1}}", r"\a{x}"),
        (GROWING, NAMES[-1]),
        (r"\def\a{\expandafter\b}", r"\a"),
        (r"\def\a#1;{#1}", r"\a x"),
    ],
)
def test_what_cannot_be_expanded_stays_and_the_rest_is_expanded(definitions, typed):
    assert expanded(rf"{definitions}\def\y{{z}}", rf"{typed} = \y") == f"{typed} = z"


def test_ordinary_macros_outlast_the_budget_of_the_note():
    assert expanded(r"\def\a{\a}\def\y{z}", r"\a" * 30 + r" \y").endswith(r"\a z")


def test_a_definition_holds_from_where_it_stands():
    note = note_from_text("$\\a$\n\n$$\\newcommand{a}{b}$$\n\n$\\a$")
    assert [note.text[b.start : b.end] for b in note.blocks if b.kind != "break"] == [r"\a", "b"]
