"""Entries of matrices that are laid out from others: Kronecker products, diagonals and blocks."""

from __future__ import annotations

from derive.algebra.core import normal
from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import sums
from derive.algebra.core.scalars import indicators
from derive.algebra.form.letters import Letter
from derive.algebra.form.poly import NIL, UNIT, Poly, add
from derive.terms import Call, Term, shape
from derive.terms.shapes import block_sizes


def kron(term: Term, scope: normal.Scope) -> normal.Array:
    outer, *others = term.args
    inner = others[0] if len(others) == 1 else Call("kron", tuple(others))
    a, b = normal.matrix_of(outer, scope), normal.matrix_of(inner, scope)

    def entries(i: Poly, j: Poly) -> Poly:
        row, column = (_pair(outer, inner, axis, k, scope) for axis, k in enumerate((i, j)))
        return a(row[0], column[0]) * b(row[1], column[1])

    return normal.of_matrix(entries)


def _pair(
    outer: Term, inner: Term, axis: int, index: Poly, scope: normal.Scope
) -> tuple[Poly, Poly]:
    if normal.size_of(outer, axis, scope) == UNIT:
        return UNIT, index
    return sums.block_and_place(
        index, normal.size_of(inner, axis, scope), normal.size_of(outer, axis, scope)
    )


def vec(term: Term, scope: normal.Scope) -> normal.Array:
    entries = normal.matrix_of(term.args[0], scope)
    rows, columns = (normal.size_of(term.args[0], axis, scope) for axis in (0, 1))
    if columns == UNIT:
        return normal.of_matrix(entries)
    return lambda place: entries(*sums.block_and_place(place[0], rows, columns)[::-1])


def diag(term: Term, scope: normal.Scope) -> normal.Array:
    entries = normal.array(term.args[0], scope)
    lead = [UNIT] * (len(shape(term.args[0])) - 1)
    size = normal.size_of(term, 0, scope)
    letter = Letter(
        matrices.tabulate(lambda i, j: indicators.is_zero(i - j) * entries((*lead, i)), size)
    )
    return normal.of_matrix(words.entries_of(letter))


def blocks(term: Term, scope: normal.Scope) -> normal.Array:
    """Each block where an indicator places it."""
    heights, widths = (
        [normal.scalar(size, scope) for size in sizes] for sizes in block_sizes(term)
    )

    def spans(index: Poly, sizes: list[Poly]) -> list[tuple[Poly, Poly]]:
        found, start = [], NIL
        for size in sizes:
            local = index - start
            if size == UNIT:
                found.append((indicators.is_zero(local - 1), UNIT))
            else:
                found.append((indicators.within(local, UNIT, size), local))
            start += size
        return found

    return normal.of_matrix(
        lambda i, j: add(
            in_row * in_column * normal.matrix_of(block, scope)(a, b)
            for row, (in_row, a) in zip(term.args, spans(i, heights), strict=True)
            for block, (in_column, b) in zip(row.args, spans(j, widths), strict=True)
            if in_row and in_column
        )
    )
