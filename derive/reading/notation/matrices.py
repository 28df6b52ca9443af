"""Vectors and matrices that are written out, in full or with dots."""

from __future__ import annotations

from derive.reading.notation.dots import DOTS
from derive.reading.notation.grammar import Grammar
from derive.reading.notation.punctuation import is_dots
from derive.reading.notation.symbols import spell
from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, has, split, walk
from derive.syntax.atoms import WIDE
from derive.syntax.spellings import ADDITIVE
from derive.terms import Term, call

_THIN = 5  # a wider space may part two entries


def matrix(reader: Grammar, table: Atom) -> Term:
    rows = [_cells(row) for row in table.parts if not _is_a_rule(row)]
    rows = list(map(_without_rules, rows))
    if diagonal := _dotted_diagonal(reader, rows):
        return diagonal
    dotted = any(is_dots(cell) for row in rows for cell in row)
    grid = [[_cell(reader, cell) if cell or not dotted else DOTS for cell in row] for row in rows]
    if not grid:
        raise Unreadable("a matrix is empty")
    if not any(DOTS in row for row in grid):
        return call("matrix", *(call("tuple", *row) for row in grid))
    if len(grid) == 1:
        return call("transpose", column(reader.fill("array", grid[0])))
    return column(reader.fill("array", [_row(reader, row) for row in grid]))


def spaced_row(reader: Grammar, atoms: Atoms) -> Term | None:
    """Entries with only space between them, as in `[v_1 \\quad \\cdots \\quad v_n]`."""
    cells: list[Atoms] = []
    for atom in atoms:
        if not cells or atom.space > _THIN or atom.sign == r"\dots" or is_dots(cells[-1]):
            cells.append([])
        cells[-1].append(atom)
    apart = any(atom.space >= WIDE or (atom.space > _THIN and atom.bold) for atom in atoms[1:])
    if not apart or not any(map(is_dots, cells)) or {a.sign for a in atoms} != {"", r"\dots"}:
        return None
    return call("transpose", column(reader.fill("array", [_cell(reader, c) for c in cells])))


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


def _is_a_rule(atoms: Atoms) -> bool:
    """Blanks, or lines that show which way a vector lies."""
    return all(atom.sign in ("|", "-", "&") or atom.text == "||" for atom in walk(atoms))


def _without_rules(row: list[Atoms]) -> list[Atoms]:
    return row[1:2] if len(row) == 3 and row[0] and all(map(_is_a_rule, row[::2])) else row


def _cell(reader: Grammar, atoms: Atoms) -> Term:
    shown = [atom for atom in atoms if atom.sign != r"\quad"]
    if has(atoms[1:-1], r"\quad") and not has(atoms, *ADDITIVE):
        raise Unreadable("entries with only a space between them are not read")
    return reader.expression(shown[:-1] if has(shown[-1:], ",") else shown)


def _row(reader: Grammar, cells: list[Term]) -> Term:
    if len(cells) == 1 and cells[0].op == "T":  # an array stacks its members as rows
        return cells[0].args[0]
    return DOTS if set(cells) == {DOTS} else column(reader.fill("array", cells))
