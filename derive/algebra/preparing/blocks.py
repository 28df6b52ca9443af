"""Block matrices, worked out block by block before any entry is looked at."""

from __future__ import annotations

from collections.abc import Sequence

from derive.terms import ZERO, Call, Num, Sym, Term, call, contains, rewrite, shape
from derive.terms.shapes import block_sizes, matrix_shape, same_shape

Grid = Sequence[Sequence[Term]]


def multiplied_out(term: Term) -> Term:
    """The same term, with sums, products and comparisons of matching grids done by blocks."""
    return rewrite(term, _by_blocks) if contains(term, "matrix") else term


def _grid(term: Term) -> Grid:
    return [row.args for row in term.args]


def _matrix(grid: Grid, heights: Sequence[Term], widths: Sequence[Term]) -> Term:
    """Zeros are given their size, which nothing else in their row or column may show."""
    rows = [
        [_sized(block, height, width) for block, width in zip(row, widths, strict=True)]
        for row, height in zip(grid, heights, strict=True)
    ]
    if len(rows) == len(rows[0]) == 1:
        return rows[0][0]
    return call("matrix", *(call("tuple", *row) for row in rows))


def _sized(block: Term, height: Term, width: Term) -> Term:
    size = matrix_shape(height, width)
    return call("mul", ZERO, call("ones", *size)) if block == ZERO and size else block


def _filled(term: Term) -> Grid:
    return _grid(_matrix(_grid(term), *block_sizes(term)))


def _match(a: Sequence[Term], b: Sequence[Term]) -> bool:
    return same_shape(tuple(a), tuple(b))


def _is_alike(terms: Sequence[Term]) -> bool:
    if any(term.op != "matrix" for term in terms):
        return False
    (heights, widths), *others = map(block_sizes, terms)
    return all(_match(heights, h) and _match(widths, w) for h, w in others)


def _by_blocks(term: Term) -> Term:
    if term.op == "matrix" and len(term.args) == len(term.args[0].args) == 1:
        return term.args[0].args[0]
    grids = [arg for arg in term.args if arg.op == "matrix"]
    if not grids:
        return term
    first = grids[0]
    heights, widths = block_sizes(first)
    if term.op in ("add", "=", "neg") and _is_alike(term.args):
        rows = zip(*map(_filled, grids), strict=True)
        grid = [[Call(term.op, blocks) for blocks in zip(*row, strict=True)] for row in rows]
        if term.op == "=":
            return call("and", *(block for row in grid for block in row))
        return _matrix(grid, heights, widths)
    if term.op == "transpose":
        columns = zip(*_filled(first), strict=True)
        return _matrix(
            [[x.T if shape(x) else x for x in column] for column in columns], widths, heights
        )
    if term.op in ("div", "expect") and grids == [term.args[0]]:
        grid = [[call(term.op, x, *term.args[1:]) for x in row] for row in _filled(first)]
        return _matrix(grid, heights, widths)
    if term.op == "mul":
        return _product(term)
    if term.op == "trace" and _match(heights, widths):
        return call("add", *(call("trace", row[at]) for at, row in enumerate(_filled(first))))
    if (
        len(heights) == 2
        and _match(heights, widths)
        and any(shape(x) for r in _grid(first) for x in r)
    ):
        return _of_two_by_two(term, first)
    return term


def _product(term: Term) -> Term:
    scalars = [arg for arg in term.args if not shape(arg)]
    arrays = [arg for arg in term.args if shape(arg)]
    if any(arg.op != "matrix" for arg in arrays):
        return term
    result = arrays[0]
    for factor in arrays[1:]:
        if result.op != "matrix" or not _match(block_sizes(result)[1], block_sizes(factor)[0]):
            return term
        columns = list(zip(*_filled(factor), strict=True))
        grid = [
            [call("add", *map(Term.__mul__, row, column)) for column in columns]
            for row in _filled(result)
        ]
        result = _matrix(grid, block_sizes(result)[0], block_sizes(factor)[1])
    if result.op != "matrix" or not scalars:
        return call("mul", *scalars, result) if scalars else result
    grid = [[call("mul", *scalars, x) for x in row] for row in _filled(result)]
    return _matrix(grid, *block_sizes(result))


def _of_two_by_two(term: Term, blocks: Term) -> Term:
    """Inverse and determinant by the Schur complement of the first block.

    That block must be invertible, as in a triangular matrix, or a symbol, which almost always is.
    """
    (a, b), (c, d) = _filled(blocks)
    (first, upper), (lower, _) = _grid(blocks)
    triangular = ZERO in (upper, lower)
    if not triangular and not isinstance(first, Sym):
        return term
    schur = d if triangular else d - c * a**-1 * b
    if term.op == "det":
        return call("det", a) * call("det", schur)
    if term.op == "pow" and term.args[1] in (Num(-1), -Num(1)):
        right, below = a**-1 * b * schur**-1, schur**-1 * c * a**-1
        return _matrix(
            [[a**-1 + right * c * a**-1, -right], [-below, schur**-1]], *block_sizes(blocks)
        )
    return term
