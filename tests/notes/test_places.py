"""The way back from clean text to the file."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.notes import note_from_text
from derive.project.fixing import apply_edits
from derive.results import Region

MACROS = r"\def\T#1{#1^T}\def\sq#1{#1 #1}\def\h{\frac12}\def\pair#1#2{(#1#2)}\def\id#1{#1}"


def edited(formula, marked, text):
    """The formula after `text` replaces what the brackets mark in its expansion."""
    raw = f"{MACROS}${formula}$"
    note = note_from_text(raw)
    assert note.text.strip() == marked.replace("«", "").replace("»", "")
    edit = note.edit(marked.index("«"), marked.index("»") - 1, text)
    return edit and apply_edits(raw, [edit])[len(MACROS) + 1 : -1]


@pytest.mark.parametrize(
    ("formula", "marked", "text", "result"),
    [
        ("a + b", "a «+» b", "-", "a - b"),
        ("a + b", "a + b«»", "'", "a + b'"),
        (r"\h + b", r"\frac12 «+» b", "-", r"\h - b"),
        (r"\h + b", r"«\frac12» + b", "1", "1 + b"),
        (r"\h + b", r"«»\frac12 + b", "-", r"-\h + b"),
        (r"a \h", r"a \frac12«»", "c", r"a \h c"),
        (r"\h + b", r"\frac1«2» + b", "3", None),
        (r"\h + b", r"\frac1«»2 + b", "3", None),
        (r"\T{a}", "«a»^T", "b", r"\T{b}"),
        (r"\T{a}", "«a^T»", "a", "a"),
        (r"\T{a}", "a«^T»", "", None),
        (r"\T{\h}", r"«\frac12»^T", "b", r"\T{b}"),
        (r"\sq{a}", "«a» a", "b", None),
        (r"\pair{a}{b}", "(«ab»)", "c", None),
        (r"c\id{a}+b", "c«a+b»", "d", "cd"),
        (r"\alpha+b", r"\alpha«+»b", "", r"\alpha b"),
        (r"x\_i + b", "x«_i» + b", "", "x + b"),
    ],
)
def test_edits(formula, marked, text, result):
    assert edited(formula, marked, text) == result


def test_text_from_a_macro_stands_at_its_use():
    note = note_from_text(f"{MACROS}\n\n$1 + \\T{{a}}$")
    start = note.text.index("^T")
    assert note.place(start, start + 2).region == Region(3, 6, 3, 11)
    assert note.typed(start, start + 2) == r"\T{a}"


def test_an_edit_in_a_notebook_is_escaped():
    cell = {"cell_type": "markdown", "source": ["é 😀 $\\alpha\n", "+ b$"]}
    raw = json.dumps({"cells": [cell]}, indent=1)
    note = note_from_text(raw, "a.ipynb")
    edit = note.edit(note.text.index(r"\alpha"), note.text.index(" b"), r"\beta -")
    assert json.loads(apply_edits(raw, [edit]))["cells"][0]["source"] == ["é 😀 $\\beta - b$"]


FRAGMENTS = r"""$ $$ \( \) \[ \] { } [ ] ( ) \\ \ % # #1 * _ ` ``` ::: > | - & <!-- --> derive:
    x word é
    \begin{align} \end{align} \begin{proof} \end{proof} \begin{document} \text \def \let \a \b
    \newcommand \newenvironment \NewDocumentCommand \DeclarePairedDelimiter \newif \ifx \iffalse
    \else \fi \norm \dv \section \item \input \' \ensuremath \verb \eqref {math} {note} \_ === ^"""
SOUP = st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n", "\n\n"]), max_size=30).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(SOUP, st.sampled_from(["a.md", "a.tex", "a.ipynb"]))
def test_any_text_is_read_into_ordered_blocks_with_true_places(text, name):
    cell = {"cell_type": "markdown", "source": text}
    note = note_from_text(json.dumps({"cells": [cell]}) if name == "a.ipynb" else text, name)
    edges = [edge for block in note.blocks for edge in (block.start, block.end)]
    assert edges == sorted(edges)
    for piece in note.pieces:
        if piece.typed:
            typed = piece.source.text[piece.low : piece.high]
            assert note.text[piece.start : piece.end].split() == typed.split()
    for block in note.blocks:
        assert 1 <= note.place(block.start, block.end).region.line <= text.count("\n") + 1
        note.edit(block.start, block.end, "x")
