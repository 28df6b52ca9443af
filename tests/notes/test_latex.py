import pytest

from derive.notes import note_from_text


def blocks(text, *kinds):
    note = note_from_text(text, "note.tex")
    return [(b.kind, note.text[b.start : b.end]) for b in note.blocks if b.kind in kinds]


def formulas(text):
    return [formula for _, formula in blocks(text, "inline", "display")]


def test_a_document_in_blocks():
    document = r"""\documentclass{article}
        \title{$t$} \newtheorem{satz}{Theorem}
        \begin{document}
        \section*[short]{On $f$}\label{s}
        \begin{satz}[Cram\'er] Let~$x$ be \emph{real} \cite[p.~3]{k}, see \eqref{e}. % $c$
        \[ x = x \] % derive: skip
        \end{satz}
        \end{document} $after$"""
    assert blocks(document, "heading", "begin", "prose", "inline", "display", "comment", "end") == [
        ("heading", "On $f$"),
        ("begin", "theorem"),
        ("prose", "Cramér"),
        ("prose", "Let "),
        ("inline", "x"),
        ("prose", r" be real , see \eqref{e}."),
        ("display", "x = x"),
        ("comment", "skip"),
        ("end", "theorem"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$a$$b$ $$c$$ \(d\)", ["a", "b", "c", "d"]),
        (r"$a \text{ if $b$}$", [r"a \text{ if $b$}"]),
        (
            "\\begin{align*}a\\\\[2pt] % c\n b\\end{align*}",
            [r"\begin{align*}a\\[2pt] b\end{align*}"],
        ),
        ("$\\alpha%\nb$", [r"\alpha b"]),
        (r"\ensuremath{a} $\ensuremath{b}$", ["a", "b"]),
        (r"\begin{frame}{Title}\item<2-> $a \pause + \uncover<3>{b}$\end{frame}", ["a  + b"]),
        (
            r"\def\be{\begin{gather}}\def\ee{\end{gather}}\be a\ee",
            [r"\begin{gather} a\end{gather}"],
        ),
        (r"\newenvironment{eq}{\[}{\]}\begin{eq}a\end{eq}", ["a"]),
        (
            r"\newif\iflong \iflong $a$ \else $b$ \fi \longtrue \iflong $c$ \else $d$ \fi",
            ["b", "c"],
        ),
    ],
)
def test_formulas(text, expected):
    assert formulas(text) == expected


@pytest.mark.parametrize(
    "before",
    [
        "% $a$\n",
        r"\iffalse $a \iff b$ \ifx ab \fi $c$ \fi",
        "\\if0 $a$ \\fi",
        r"\ifoddpage \else $a$ \fi",
        r"\begin{verbatim} $a$ % \end{verbatim}",
        r"\begin{comment} $a$ \end{comment}",
        r"\verb|$|",
        r"\url{a%b$}",
        r"5\% of \$3",
        "Let $x be real and",
        "$x\n\n",
        r"\[ x \section{Next}",
        r"\begin{align} x",
    ],
)
def test_hidden_or_unclosed_material_takes_nothing_with_it(before):
    assert formulas(rf"{before} $y$ \[z\]") == ["y", "z"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (r"\begin{eg} $x$ \end{eg}", "example"),
        (r"\example $x$", "example"),
        (r"\soln $x$", "solution"),
    ],
)
def test_an_example_opens_without_its_definition(text, kind):
    assert blocks(text, "begin", "inline") == [("begin", kind), ("inline", "x")]


def test_struck_text_stands_in_quotation_marks():
    found = blocks(r"So \sout{not $a = b$} but $c$.", "prose", "inline")
    assert [text.strip() for _, text in found] == ['So "not', "a = b", '" but', "c", "."]
