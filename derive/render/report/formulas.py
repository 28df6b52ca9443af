"""Typeset a formula, in pieces between which a line may break."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType

from derive.render.report.atoms import ROW_END, TAB, Atom, parse, spell, width
from derive.render.report.commands import GAPS, OPERATORS, SIZES
from derive.render.report.mathml import Untypeset, mathml
from derive.render.report.model import Formula, Phrase, Piece

# Widths in letters.
MIN_PIECE = 6
PHONE = 28
LONG_FENCE = 44

_MATHS = re.compile(r"(?<!\\)\$((?:\\text\{[^{}]*\}|[^$\\]|\\.)++)\$", re.DOTALL)
_BRACKET = re.compile(
    rf"(?:{'|'.join(map(re.escape, sorted(SIZES)))})?(?:([(\[]|\\\{{)|[)\]]|\\\}})"
)


def formula(
    source: str, numbers: Mapping[str, str] = MappingProxyType({}), *, display: bool = False
) -> Formula:
    """A formula in one line, which has no pieces if it cannot be typeset."""
    try:
        return Formula(source, pieces(parse(source, numbers), display=display))
    except Untypeset:
        return Formula(source)


def phrase(text: str) -> Phrase:
    """Words with maths in `$...$`."""
    parts = enumerate(_MATHS.split(text))
    return [formula(part) if index % 2 else part for index, part in parts if part]


def pieces(atoms: Sequence[Atom], *, display: bool) -> tuple[Piece, ...]:
    """Raises Untypeset."""
    visible = [atom for atom in loosened(atoms) if atom.tex not in (ROW_END, TAB)]
    found = []
    for run in _runs(visible):
        follows = bool(found) and run[0].tex in OPERATORS
        tex = "{}" * (follows or run[0].kind == "relation") + spell(run)
        if tex:
            found.append(Piece(tex, mathml(tex, display), width(run) > PHONE))
    return tuple(found)


def loosened(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The atoms, with brackets of a fixed size where a long fence could not be broken."""
    for atom in atoms:
        if atom.kind == "fence" and atom.width > LONG_FENCE and r"\begin" not in atom.tex:
            yield from loosened(atom.parts)
        else:
            yield atom


def _runs(atoms: Sequence[Atom]) -> list[list[Atom]]:
    """Cut before operators and relations. Inside brackets, and between factors, only if need be."""
    runs: list[list[Atom]] = []
    depth, used = 0, 0.0
    for before, atom in zip([None, *atoms], atoms, strict=False):
        bracket = _BRACKET.match(atom.tex)
        if before is None or (_may_break(before, atom) and used > _least(atom, before, depth)):
            runs.append([])
            used = 0
        runs[-1].append(atom)
        used += atom.width
        depth = max(depth + (0 if bracket is None else 1 if bracket[1] else -1), 0)
    return runs


def _is_sign(atom: Atom) -> bool:
    return atom.kind == "relation" or atom.tex in OPERATORS


def _may_break(before: Atom, atom: Atom) -> bool:
    opened = _BRACKET.match(before.tex)
    if _is_sign(before) or before.tex == ":" or (opened and opened[1]):
        return False
    return _is_sign(atom) or before.tex in (*GAPS, ",") or _starts_factor(before, atom)


def _starts_factor(before: Atom, atom: Atom) -> bool:
    closed = before.kind == "fence" or _BRACKET.match(before.tex)
    bracket = _BRACKET.match(atom.tex)
    return (
        bool(closed or atom.width > MIN_PIECE)
        and not (bracket and not bracket[1])
        and atom.tex not in ".,;"
    )


def _least(atom: Atom, before: Atom, depth: int) -> float:
    """How wide the piece so far must be for a break at this atom."""
    natural = _is_sign(atom) or before.tex in GAPS
    return MIN_PIECE if natural and not depth else PHONE * (0.5 if natural else 0.6)
