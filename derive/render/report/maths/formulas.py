"""Typeset a formula, in pieces between which a line may break."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType

from derive.render.report.maths.atoms import ROW_END, TAB, Atom, spell, width
from derive.render.report.maths.commands import FUNCTIONS, GAPS, OPERATORS
from derive.render.report.maths.mathml import Untypeset, mathml
from derive.render.report.maths.parsing import parse
from derive.render.report.model import Formula, Phrase, Piece

# Widths in letters.
MIN_PIECE = 6
PHONE = 28
LONG_BRACKETS = 20
LONG_FENCE = 36

_MATHS = re.compile(r"(?<!\\)\$((?:\\text\{[^{}]*\}|[^$\\]|\\.)++)\$", re.DOTALL)
_OPENING = re.compile(r"(?:\\[bB]igg?l?)?(?:[(\[]|\\\{)")
_CLOSING = re.compile(r"(?:\\[bB]igg?r?)?(?:[)\]]|\\\})")


def formula(
    source: str, numbers: Mapping[str, str] = MappingProxyType({}), *, display: bool = False
) -> Formula:
    """A formula in one line, which has no pieces if it cannot be typeset."""
    try:
        return Formula(source, pieces(parse(source, numbers), display=display), display)
    except Untypeset:
        return Formula(source)


def phrase(text: str, expand: Callable[[str], str] = str) -> Phrase:
    """Words with maths in `$...$`."""
    parts = enumerate(_MATHS.split(text))
    return [formula(expand(part)) if index % 2 else part for index, part in parts if part]


def pieces(atoms: Sequence[Atom], *, display: bool) -> tuple[Piece, ...]:
    """Raises Untypeset."""
    visible = [
        atom for atom in loosened(atoms) if atom.tex not in (ROW_END, TAB) and atom.kind != "tag"
    ]
    runs = _runs(visible)
    spelled = (_lead(before, run[0]) + spell(run) for before, run in pairwise([[], *runs]))
    return tuple(
        Piece(tex, mathml(tex, display), width(run)) for tex, run in zip(spelled, runs, strict=True)
    )


def _lead(before: Sequence[Atom], first: Atom) -> str:
    """What gives a piece the space that it would have in an unbroken line."""
    if _is_sign(first):
        return "{}" if before or first.tex != "-" else ""
    if not before:
        return ""
    spaced = before[-1].kind == "fence" or before[-1].tex == "," or first.tex in FUNCTIONS
    return r"{}\," if spaced else ""


def loosened(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The atoms, with brackets of a fixed size where a long fence could not be broken."""
    for atom in atoms:
        if atom.kind == "fence" and atom.width > LONG_FENCE and r"\begin" not in atom.tex:
            yield from loosened(atom.parts)
        else:
            yield atom


def _runs(atoms: Sequence[Atom]) -> list[list[Atom]]:
    """Cut before signs and, in a long product, between factors. Short brackets stay whole."""
    runs, kept = [list(atoms[:1])], _in_short_brackets(atoms)
    for index, (before, atom) in enumerate(pairwise(atoms), 1):
        if index not in kept and width(runs[-1]) > _least_piece(before, atom):
            runs.append([])
        runs[-1].append(atom)
    return runs if atoms else []


def _in_short_brackets(atoms: Sequence[Atom]) -> set[int]:
    opened: list[int] = []
    kept: set[int] = set()
    for index, atom in enumerate(atoms):
        if _OPENING.match(atom.tex):
            opened.append(index)
        elif _CLOSING.match(atom.tex) and opened:
            first = opened.pop()
            if index - first < PHONE and width(atoms[first:index]) < LONG_BRACKETS:
                kept.update(range(first + 1, index + 1))
    return kept


def _least_piece(before: Atom, atom: Atom) -> float:
    """How wide a piece must be to end between two atoms."""
    if _is_sign(before) or _OPENING.match(before.tex) or _CLOSING.match(atom.tex):
        return math.inf
    if _is_sign(atom) or before.tex in GAPS:
        return MIN_PIECE
    ends_factor = before.kind == "fence" or before.tex == "," or _CLOSING.match(before.tex)
    is_argument = atom.kind == "fence" or before.tex in FUNCTIONS
    starts_factor = atom.tex in FUNCTIONS or (atom.width > MIN_PIECE and not is_argument)
    is_punctuation = atom.tex in (".", ",", ";")
    return PHONE / 3 if (ends_factor or starts_factor) and not is_punctuation else math.inf


def _is_sign(atom: Atom) -> bool:
    return atom.kind == "relation" or atom.tex in OPERATORS
