"""Explicit arrays, sums and calculus. SymPy is often wrong on those of symbolic size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sympy import (
    And,
    Dummy,
    Eq,
    ImmutableMatrix,
    Integer,
    Integral,
    Limit,
    MatrixBase,
    Or,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Tuple,
    eye,
    prod,
)

from derive.replay.kit.running import Skipped


def array(name: str, *sizes: Any, **assumptions: bool) -> Any:
    """A column, a matrix or a tuple of matrices, with a symbol for each entry."""
    if len(sizes) > 2:
        members = (array(f"{name}[{i}]", *sizes[1:], **assumptions) for i in span(1, sizes[0]))
        return Tuple(*members)
    if len(sizes) == 1:
        return stack(lambda i: Symbol(f"{name}[{i}]", **assumptions), 1, sizes[0])
    return stack(lambda i: array(f"{name}[{i}]", sizes[1], **assumptions), 1, sizes[0])


def symmetric(matrix: Any) -> Any:
    return ImmutableMatrix(*matrix.shape, lambda i, j: matrix[min(i, j), max(i, j)])


def projection(matrix: Any) -> Any:
    """Of rank one. It is symmetric if the matrix is."""
    outer = matrix[:, 0] * matrix[0, :]
    return outer / outer.trace()


def orthonormal(matrix: Any) -> Any:
    """The first columns of a product of reflections."""
    columns = (matrix[:, j] for j in range(matrix.cols))
    reflections = (eye(v.rows) - 2 * v * v.T / v.dot(v) for v in columns)
    return ImmutableMatrix(prod(reflections))[:, : matrix.cols]


def definite(matrix: Any) -> Any:
    """Sylvester's criterion."""
    return And(*(det(matrix[:k, :k]) > 0 for k in span(1, matrix.rows)))


def det(matrix: Any) -> Any:
    """By Laplace's expansion. SymPy's own would simplify it at great cost."""
    if not matrix.rows:
        return Integer(1)
    return sum(matrix[0, j] * cofactor(matrix, 0, j) for j in range(matrix.cols))


def cofactor(matrix: Any, i: int, j: int) -> Any:
    return (-1) ** (i + j) * det(matrix.minor_submatrix(i, j))


def inverse(matrix: Any) -> Any:
    return ImmutableMatrix(*matrix.shape, lambda i, j: cofactor(matrix, j, i)) / det(matrix)


def norm(value: Any, p: Any) -> Any:
    return sum((x if p % 2 == 0 else abs(x)) ** p for x in entries(value)) ** (1 / exact(p))


def exact(value: Any) -> Any:
    return Integer(value) if isinstance(value, int) else value


def entries(value: Any) -> list[Any]:
    if isinstance(value, list | tuple | Tuple | MatrixBase):
        return [entry for part in value for entry in entries(part)]
    return [exact(value)]


def pairs(left: Any, right: Any) -> list[tuple[Any, Any]]:
    """Entry by entry. A scalar goes with every entry."""
    a, b = entries(left), entries(right)
    return list(
        zip(a * len(b) if len(a) == 1 else a, b * len(a) if len(b) == 1 else b, strict=True)
    )


def each(relation: Any, left: Any, right: Any) -> Any:
    return And(*(relation(a, b) for a, b in pairs(left, right)))


def among(value: Any, options: list[Any]) -> Any:
    return And(*(Or(*(Eq(x, option) for option in options)) for x in entries(value)))


def entry(family: Any, *indices: Any) -> Any:
    """Counted from 1."""
    for index in indices:
        members = family.tolist() if isinstance(family, MatrixBase) else family
        if index not in span(1, len(members)):
            raise Skipped("an index is symbolic, or lies outside its array")
        family = members[index - 1]
    return family[0] if isinstance(family, list) else family


def row(family: Any, index: Any) -> Any:
    """A member of a family of vectors, as a column."""
    return stack(lambda j: entry(family, index, j), 1, family.cols)


def span(low: Any, high: Any) -> list[Any]:
    if not is_short(low, high):
        raise Skipped("a range is too long to be written out")
    return [Integer(i) for i in range(low, high + 1)]


def is_short(low: Any, high: Any) -> bool:
    return all(end.is_Integer for end in entries([low, high])) and high - low <= 200


def stack(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    return ImmutableMatrix([entries(body(i)) for i in span(low, high)])


def indicator(condition: Any) -> Any:
    return Piecewise((1, condition), (0, True))


def bind(operator: Any, body: Callable[[Any], Any], *ends: Any, **assumptions: bool) -> Any:
    """The variable is named by its depth, so that equal integrals look alike."""
    inner = body(dummy := Dummy(**assumptions))
    depth = len({s.name for s in Tuple(inner).atoms(Symbol) if s.name.startswith("_t")})
    t = Symbol(f"_t{depth}", **assumptions)

    def bound(one: Any) -> Any:
        return operator(exact(one).xreplace({dummy: t}), (t, *ends))

    return inner.applyfunc(bound) if isinstance(inner, MatrixBase) else bound(inner)


def total(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    if not is_short(low, high):
        return bind(Sum, body, low, high, integer=True)
    first, *rest = [body(i) for i in span(low, high)] or [Integer(0)]
    return sum(rest, exact(first))


def product(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    if not is_short(low, high):
        return bind(Product, body, low, high, integer=True)
    return prod((body(i) for i in span(low, high)), Integer(1))


def integral(body: Callable[[Any], Any], low: Any, high: Any) -> Any:
    sign = (
        "positive" if all(end.is_extended_nonnegative for end in entries([low, high])) else "real"
    )
    return bind(Integral, body, low, high, **{sign: True})


def limit(body: Callable[[Any], Any], point: Any) -> Any:
    return bind(lambda inner, to: Limit(inner, *to, "+-"), body, point, real=True)


def derivative(body: Any, x: Any) -> Any:
    """In a symmetric matrix it is the symmetrised gradient."""
    body, places = exact(body), entries(x)
    if not isinstance(x, MatrixBase):
        return body.applyfunc(lambda one: one.diff(x)) if body.is_Matrix else body.diff(x)
    if body.is_Matrix:
        return body.jacobian(x)
    return x.applyfunc(lambda one: body.diff(one) / places.count(one))


def where(body: Callable[[Any], Any], variable: Any, value: Any) -> Any:
    """The body at a value, which is put in after derivatives are taken."""
    new = {old: Dummy(real=True) for old in entries(variable)}
    values = dict(pairs(variable.xreplace(new), value))
    return exact(body(variable.xreplace(new))).subs(values)
