"""Linear algebra on numpy arrays of scalars. FLINT does the work where the entries are numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product, repeat
from typing import Any, TypeAlias, cast

import numpy as np
from flint import acb_mat, arb, arb_mat, fmpq, fmpq_mat

from derive.numeric.numbers.failures import Undefined, Unsupported
from derive.numeric.numbers.scalars import (
    MAX_EXACT_BITS,
    NIL,
    UNIT,
    Layer,
    Scalar,
    Value,
    ball,
    divide,
    is_nil,
    is_whole,
    may_vanish,
    plain,
    power,
    reciprocal,
    sign,
    sqrt,
    to_float,
)

Array: TypeAlias = np.ndarray[Any, Any]
Sizes: TypeAlias = tuple[int, ...]
SINGULAR = "it inverts a singular matrix"


def entries(value: Value) -> list[Scalar]:
    return value.ravel().tolist() if isinstance(value, np.ndarray) else [value]


def sizes_of(value: Value) -> Sizes:
    return value.shape if isinstance(value, np.ndarray) else ()


def places(sizes: Sizes) -> Iterator[tuple[int, ...]]:
    """The indices of the `entries`. For tiny arrays this is much quicker than `np.ndindex`."""
    return product(*map(range, sizes))


def assemble(items: Iterable[Scalar], sizes: Sizes) -> Value:
    """The inverse of `entries`."""
    if not sizes:
        return next(iter(items))
    return np.fromiter(items, object, math.prod(sizes)).reshape(sizes)


def each(function: Callable[[Scalar], Scalar], value: Value) -> Value:
    if isinstance(value, np.ndarray):
        return assemble(map(function, entries(value)), value.shape)
    return function(value)


def spread(value: Value, sizes: Sizes) -> Value:
    """A scalar repeated to fill an array. An array is left as it is."""
    return value if not sizes or sizes_of(value) else assemble(repeat(value), sizes)


def pairs(a: Value, b: Value) -> list[tuple[Scalar, Scalar]]:
    """Corresponding entries, where a scalar corresponds to every entry."""
    if not (sizes := sizes_of(a) or sizes_of(b)):
        return [(a, b)]
    if sizes_of(b) not in (sizes, ()):
        raise Unsupported("the shapes of the two sides differ")
    return list(zip(entries(spread(a, sizes)), entries(spread(b, sizes)), strict=True))


def stack(values: list[Value]) -> Array:
    sizes = max(map(sizes_of, values), key=len, default=())
    items = (entry for value in values for entry in entries(spread(value, sizes)))
    return np.asarray(assemble(items, (len(values), *sizes)))


def as_matrix(value: Value) -> Array:
    if isinstance(value, np.ndarray):
        return value if value.ndim == 2 else value.reshape(-1, 1)
    return np.asarray(assemble([value], (1, 1)))


def floats(value: Value) -> Array:
    return np.array([to_float(x) for x in entries(value)]).reshape(sizes_of(value))


def magnitude(value: Value) -> float:
    return max((abs(to_float(x)) for x in entries(value)), default=0.0)


def diagonal_matrix(diagonal: list[Scalar]) -> Array:
    result = np.full((len(diagonal),) * 2, NIL, object)
    for i, entry in enumerate(diagonal):
        result[i, i] = entry
    return result


def identity(n: int) -> Array:
    return diagonal_matrix([UNIT] * n)


def _native(matrix: Array) -> Any:
    """The same matrix in FLINT, or None if an entry is no real number."""
    items, (rows, columns) = entries(matrix), matrix.shape
    kinds = set(map(type, items))
    if kinds <= {fmpq}:
        return fmpq_mat(rows, columns, items)
    return arb_mat(rows, columns, items) if kinds <= {fmpq, arb} else None


def _from_native(matrix: Any) -> Array:
    return np.asarray(assemble(matrix.entries(), (matrix.nrows(), matrix.ncols())))


def matmul(a: Array, b: Array) -> Array:
    if a.shape[1] != b.shape[0]:  # as blocks may leave them, whose sizes are tied in no shape
        raise Unsupported("its shapes do not fit")
    if a.size * b.shape[1] > 50:
        left, right = _native(a), _native(b)
        if left is not None and right is not None:
            return _from_native(left * right)
    return np.asarray(a @ b)


def _is_pivot(x: Scalar) -> bool:
    return not is_nil(x) and (isinstance(x, Layer) or not may_vanish(x))


def _eliminate(rows: list[list[Scalar]]) -> Scalar:
    """Solve the leading square block for the columns after it, in place. Gives its determinant."""
    determinant, width = UNIT, len(rows[0])
    for k in range(len(rows)):
        best = next((i for i in range(k, len(rows)) if _is_pivot(rows[i][k])), None)
        if best is None:
            raise Undefined(SINGULAR)
        rows[k], rows[best] = rows[best], rows[k]
        pivot = rows[k]
        determinant = determinant * (pivot[k] if best == k else -pivot[k])
        scale = reciprocal(pivot[k])
        columns = [j for j in range(k + 1, width) if not is_nil(pivot[j])]
        for j in columns:
            pivot[j] = pivot[j] * scale
        for row in rows if width > len(rows) else rows[k + 1 :]:
            if row is not pivot and not is_nil(row[k]):
                factor = -row[k]
                for j in columns:
                    row[j] = row[j] + factor * pivot[j]
    return determinant


def inverse(matrix: Array) -> Array:
    if (native := _native(matrix)) is not None:
        try:
            return _from_native(native.inv())
        except ZeroDivisionError:
            raise Undefined(SINGULAR) from None
    rows = np.hstack([matrix, identity(len(matrix))]).tolist()
    _eliminate(rows)
    return np.asarray(assemble((x for row in rows for x in row[len(rows) :]), matrix.shape))


def determinant(matrix: Array) -> Scalar:
    native = _native(matrix)
    return _eliminate(matrix.tolist()) if native is None else native.det()


def independent_rows(matrix: Array) -> list[int]:
    """The first rows that span all rows. With balls, what may be zero is taken to be zero."""
    if isinstance(native := _native(matrix.T), fmpq_mat):
        reduced, rank = native.rref()
        return [next(j for j, x in enumerate(row) if x) for row in reduced.tolist()[:rank]]
    basis: dict[int, tuple[int, Array]] = {}
    for i, row in enumerate(matrix):
        for column, other in basis.values():
            row = row - other * row[column]
        if columns := [j for j, x in enumerate(row) if not may_vanish(x)]:
            column = max(columns, key=lambda j: abs(to_float(row[j])))
            basis[i] = column, divide(row, row[column])
    return list(basis)


def cholesky(matrix: Array) -> Array:
    """The lower triangular root of a positive definite matrix."""
    root = np.full(matrix.shape, NIL, object)
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j] - sum((root[i, k] * root[j, k] for k in range(j)), NIL)
            if i == j and sign(rest) <= 0:
                raise Undefined("a matrix is not positive definite")
            root[i, j] = sqrt(rest) if i == j else divide(rest, root[j, j])
    return root


def is_symmetric(matrix: Array) -> bool:
    return all(may_vanish(a - b) for a, b in pairs(matrix, matrix.T))


def eigenvalues(matrix: Array) -> list[Scalar]:
    """All of them, which must be real. Of inexact entries only a symmetric matrix can show that."""
    if (native := _native(matrix)) is None:
        for entry in entries(matrix):
            plain(entry)
        raise Unsupported("an eigenvalue is differentiated")
    if isinstance(native, fmpq_mat):
        polynomial = native.charpoly()
        exact = [root for root, _ in polynomial.roots()]
        values = [root[0] for root in cast(Any, polynomial.complex_roots())]
        if all(value.imag.is_zero() for value in values):
            return exact if len(exact) == len(values) else [value.real for value in values]
    elif is_symmetric(matrix):
        with suppress(ValueError):
            return [value.real for value in acb_mat(native).eig(multiple=True)]
    raise Undefined("the eigenvalues of a matrix could not be shown to be real")


def matrix_power(matrix: Array, exponent: Scalar) -> Array:
    if matrix.ndim != 2:
        raise Unsupported("only a matrix has matrix powers")
    if not is_whole(exponent):
        return _spectral_power(matrix, exponent)
    n = int(exponent.p)
    if n < 0:
        return matrix_power(inverse(matrix), -exponent)
    if n < 2:
        return matrix if n else identity(len(matrix))
    if n.bit_length() > 64:
        raise Unsupported("a matrix power is too large")
    bits = max((x.height_bits() for x in entries(matrix) if type(x) is fmpq), default=0)
    rounded = n > 32 or bits * n > MAX_EXACT_BITS
    half = matrix_power(each(ball, matrix) if rounded else matrix, fmpq(n // 2))
    square = matmul(half, half)
    return matmul(square, matrix) if n % 2 else square


def _spectral_power(matrix: Array, exponent: Scalar) -> Array:
    diagonal = entries(matrix.diagonal())
    if all(map(is_nil, entries(matrix - diagonal_matrix(diagonal)))):
        return diagonal_matrix([power(x, exponent) for x in diagonal])
    if not is_symmetric(matrix):
        raise Undefined("a root is taken of a matrix that is not positive definite")
    if (native := _native(matrix)) is None:
        raise Unsupported("the root of a matrix is differentiated")
    try:
        values, vectors = acb_mat(arb_mat(native)).eig(right=True)
    except ValueError:
        raise Undefined("the eigenvalues of a matrix could not be separated") from None
    scales = [power(value.real, exponent) for value in values]
    inverted = vectors.inv()
    return sum(
        (
            each(lambda z: z.real, np.outer(_from_native(vectors)[:, k], _from_native(inverted)[k]))
            * scale
            for k, scale in enumerate(scales)
        ),
        diagonal_matrix([NIL] * len(scales)),
    )
