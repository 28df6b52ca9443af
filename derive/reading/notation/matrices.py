"""Vectors and matrices that are written out, in full or with dots."""

from __future__ import annotations

from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.punctuation import is_dots
from derive.reading.notation.symbols import spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, split
from derive.syntax.spellings import ADDITIVE
from derive.terms import Term, call


def matrix(reader: Grammar, table: Atom) -> Term:
    rows = [_cells(row) for row in table.parts]
    if diagonal := _dotted_diagonal(reader, rows):
        return diagonal
    grid = [[_cell(reader, cell) for cell in row] for row in rows]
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


def _dotted_diagonal(reader: Grammar, rows: list[list[Atoms]]) -> Term | None:
    """Dots down the diagonal, and nothing off it but zeros, dots and blanks."""
    cells = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
    diagonal = [cells.pop((place, place), []) for place in range(len(rows))]
    if not all(diagonal) or not any(map(is_dots, diagonal)):
        return None
    if any(spell(cell) not in ("", "0", r"\dots") for cell in cells.values()):
        return None
    return call("diag", column(reader.fill("array", [_cell(reader, cell) for cell in diagonal])))


def _cells(row: Atoms) -> list[Atoms]:
    """Where a row has no `&`, commas part its cells."""
    return split(row, ["&"]) if has(row, "&") else list(filter(None, split(row, [","]))) or [row]


def _cell(reader: Grammar, atoms: Atoms) -> Term:
    shown = [atom for atom in atoms if atom.sign != r"\quad"]
    if has(atoms[1:-1], r"\quad") and not has(atoms, *ADDITIVE):
        raise Unreadable("entries with only a space between them are not read")
    return reader.expression(shown[:-1] if has(shown[-1:], ",") else shown)


def _row(reader: Grammar, cells: list[Term]) -> Term:
    if len(cells) == 1 and cells[0].op == "T":  # an array stacks its members as rows
        return cells[0].args[0]
    return DOTS if set(cells) == {DOTS} else column(reader.fill("array", cells))
