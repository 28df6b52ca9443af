"""Formulas as trees that know LaTeX and no meaning: atoms, and the chains that they form."""

from derive.syntax.atoms import Atom, Atoms, following, has, relates, span_of, split, walk
from derive.syntax.layout import Chain, Margin, chains, continues
from derive.syntax.scanner import scan
from derive.syntax.writing import written

__all__ = [
    "Atom",
    "Atoms",
    "Chain",
    "Margin",
    "chains",
    "continues",
    "following",
    "has",
    "relates",
    "scan",
    "span_of",
    "split",
    "walk",
    "written",
]
