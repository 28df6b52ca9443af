"""Vectors and matrices that are written out, in full or with dots."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.reading.notation.dots import DOTS
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, split
from derive.terms import (
    Term,
    call,
)

if TYPE_CHECKING:
    from derive.reading.notation.expressions import Reader


def matrix(reader: Reader, table: Atom) -> Term:
    grid = [[_cell(reader, cell) for cell in split(row, ["&"])] for row in table.parts]
    if not grid:
        raise Unreadable("a matrix is empty")
    if not any(DOTS in row for row in grid):
        return call("matrix", *(call("tuple", *row) for row in grid))
    if len(grid) == 1:
        return call("transpose", column(reader.fill("array", grid[0])))
    return column(reader.fill("array", [_row(reader, row) for row in grid]))


def column(entries: list[Term]) -> Term:
    """Entries or blocks, one under the other."""
    if len(entries) == 1:
        return entries[0]
    return call("matrix", *(call("tuple", entry) for entry in entries))


def _cell(reader: Reader, atoms: Atoms) -> Term:
    return reader.expression([atom for atom in atoms if atom.sign not in (",", r"\quad")])


def _row(reader: Reader, cells: list[Term]) -> Term:
    return DOTS if set(cells) == {DOTS} else column(reader.fill("array", cells))
