"""Typed terms: the language that reading produces and the engines consume."""

from derive.terms.binding import free_symbols, fresh, name_of, rename, substitute
from derive.terms.derived import lower
from derive.terms.facts import Facts
from derive.terms.shapes import ShapeError, shape
from derive.terms.term import (
    INFINITY,
    ONE,
    PI,
    REALS,
    SUPPORT,
    TRUE,
    TWO,
    ZERO,
    Call,
    Label,
    Num,
    Shape,
    Span,
    Sym,
    Term,
    call,
    map_args,
    rewrite,
    subterms,
)

__all__ = [
    "INFINITY",
    "ONE",
    "PI",
    "REALS",
    "SUPPORT",
    "TRUE",
    "TWO",
    "ZERO",
    "Call",
    "Facts",
    "Label",
    "Num",
    "Shape",
    "ShapeError",
    "Span",
    "Sym",
    "Term",
    "call",
    "contains",
    "free_symbols",
    "fresh",
    "lower",
    "map_args",
    "name_of",
    "rename",
    "rewrite",
    "shape",
    "substitute",
    "subterms",
]
