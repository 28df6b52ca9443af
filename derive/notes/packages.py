"""Macros of common packages, as plain LaTeX. A note's own definitions replace them."""

from __future__ import annotations

from functools import cache

from derive.notes.macros import Macros, define, macro, specified
from derive.notes.tokens import tokenize


def _derivative(d: str) -> str:
    """`\\dv[n]{f}{x}`, the operator `\\dv{x}`, and the mixed `\\pdv{f}{x}{y}`."""
    order = r"\IfValueT{#2}{^{#2}}"
    plain = rf"\frac{{{d}{order} #3}}{{{d} #4{order}}}"
    operator = rf"\frac{{{d}{order}}}{{{d} #3{order}}}"
    mixed = rf"\frac{{{d}^2 #3}}{{{d} #4 {d} #5}}"
    return rf"\IfValueTF{{#5}}{{{mixed}}}{{\IfValueTF{{#4}}{{{plain}}}{{{operator}}}}}"


_QUANTITY = r"\@ifnextchar({\@parentheses}{\@ifnextchar[{\@brackets}{\@ifnextchar|{\@bars}{\Bqty}}}"

# Names, arguments as for \NewDocumentCommand, and the replacement.
PACKAGE_MACROS = (
    ("dv derivative odv od", "somgg", _derivative("d")),
    ("pdv partialderivative pderivative", "somgg", _derivative(r"\partial")),
    ("dd", "og", r"\mathrm{d}\IfValueT{#1}{^{#1}}\IfValueT{#2}{ #2}"),
    ("abs absolutevalue vqty", "som", r"\left|#3\right|"),
    ("norm", "som", r"\left\|#3\right\|"),
    ("qty quantity", "", _QUANTITY),
    ("@parentheses", "d()", r"\left(#1\right)"),
    ("@brackets", "o", r"\left[#1\right]"),
    ("@bars", "d||", r"\left|#1\right|"),
    ("pqty", "m", r"\left(#1\right)"),
    ("bqty", "m", r"\left[#1\right]"),
    ("Bqty", "m", r"\left\{#1\right\}"),
    ("expval", "sm", r"\left\langle #2\right\rangle"),
    ("eval evaluated", "sm", r"\left.#2\right|"),
    ("vb vectorbold", "sm", r"\mathbf{#2}"),
    ("grad gradient", "", r"\nabla"),
    ("Trace", "", r"\operatorname{Tr}"),
    ("VAR", "", r"\operatorname{Var}"),
    ("COV", "", r"\operatorname{Cov}"),
    ("Prob Probability", "", r"\Pr"),
    ("num", "om", "#2"),
    ("matrix", "m", r"\begin{matrix}#1\end{matrix}"),
    ("pmqty pmatrix", "m", r"\begin{pmatrix}#1\end{pmatrix}"),
    ("bmqty", "m", r"\begin{bmatrix}#1\end{bmatrix}"),
    ("qq qqtext", "sm", r"\quad\text{#2}\quad"),
    ("nicefrac sfrac flatfrac", "mm", r"\frac{#1}{#2}"),
    ("begin{math}", "", r"\("),
    ("end{math}", "", r"\)"),
    ("begin{empheq}", "om", r"\begin{align}"),
    ("end{empheq}", "", r"\end{align}"),
    ("displaybreak", "o", ""),
    ("mathchoice", "mmmm", "#1"),
    ("texorpdfstring", "mm", "#1"),
    ("only uncover visible alert", "m", "#1"),
    ("onslide", "g", r"\IfValueT{#1}{#1}"),
    ("pause relax protect xspace global long makeatletter makeatother", "", ""),
)


@cache
def _table() -> Macros:
    macros: Macros = {}
    for names, arguments, body in PACKAGE_MACROS:
        meaning = macro(specified(arguments), tokenize(body))
        define(macros, {f"\\{name}": meaning for name in names.split()})
    return macros


def package_macros() -> Macros:
    """A fresh table for one note."""
    return dict(_table())
