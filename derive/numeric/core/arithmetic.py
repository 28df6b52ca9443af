"""Rules for arithmetic and arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial, reduce
from operator import add, lt

import numpy as np
from flint import arb, fmpq

from derive.numeric.core.propositions import truth
from derive.numeric.core.scope import Rule, Scope, definition
from derive.numeric.numbers import arrays
from derive.numeric.numbers.arrays import (
    as_matrix,
    assemble,
    each,
    entries,
    pairs,
    sizes_of,
    spread,
)
from derive.numeric.numbers.failures import Undefined
from derive.numeric.numbers.scalars import (
    FUNCTIONS,
    MAX_EXACT_FACTORIAL,
    NIL,
    UNIT,
    Scalar,
    Value,
    absolute,
    ball,
    divide,
    is_infinite,
    is_nil,
    is_whole,
    power,
    reciprocal,
    sign,
    sqrt,
    whole,
)
from derive.terms import ONE, Shape, Sym, Term, shape
from derive.terms.shapes import block_sizes, matrix_shape, rows_and_columns, same_size


def fit(value: Value, to: Shape) -> Value:
    """A matrix as the scalar or column that its shape says it is."""
    if len(to) > 1 or not isinstance(value, np.ndarray):
        return value
    return value.reshape(-1) if to else value.item()


def _add(scope: Scope, term: Term) -> Value:
    total = reduce(add, map(scope.value, term.args))
    if isinstance(total, np.ndarray):
        scope.point.budget.spend(total.size / 8)
    return total


def _mul(scope: Scope, term: Term) -> Value:
    """A row and its column inside a longer product are a scalar. A false indicator silences
    factors that have no value."""
    for arg in term.args:
        if arg.op == "indicator" and is_nil(scope.value(arg)):
            return spread(NIL, scope.sizes(shape(term)))
    scale: Scalar = None
    pending: list[tuple[Value, Shape]] = []
    for arg in term.args:
        factor = scope.value(arg)
        if isinstance(factor, np.ndarray):
            factor = _absorb(scope, pending, factor, shape(arg))
        if factor is not None:
            scale = factor if scale is None else scale * factor
    if not pending:
        return scale
    return pending[0][0] if scale is None else pending[0][0] * scale


def _absorb(scope: Scope, pending: list[tuple[Value, Shape]], factor: Value, of: Shape) -> Scalar:
    """Multiply by the waiting arrays that fit. A scalar result is returned, an array waits."""
    while pending and of:
        rows, inner = rows_and_columns(pending[-1][1])
        other, columns = rows_and_columns(of)
        if (inner == ONE and len(pending) > 1) or not same_size(inner, other):
            break
        left, right = as_matrix(pending.pop()[0]), as_matrix(factor)
        scope.point.budget.spend(left.size * right.shape[1] / 16)
        of = matrix_shape(rows, columns)
        factor = fit(arrays.matmul(left, right), of)
    if not of:
        return factor
    pending.append((factor, of))
    return None


def _pow(scope: Scope, term: Term) -> Value:
    base, exponent = map(scope.value, term.args)
    if not isinstance(base, np.ndarray):
        return power(base, exponent)
    scope.point.budget.spend(len(base) ** 3 / 4)
    return arrays.matrix_power(base, exponent)


def _function(scope: Scope, term: Term) -> Value:
    *parameters, last = map(scope.value, term.args)
    function = FUNCTIONS[term.op]
    return each(partial(function, *parameters) if parameters else function, last)


def larger(a: Scalar, b: Scalar) -> Scalar:
    if {type(a), type(b)} in ({arb}, {arb, fmpq}):
        return ball(a).max(ball(b))
    return a if sign(a - b) >= 0 else b


def _entrywise(combine: Callable[[Scalar, Scalar], Scalar]) -> Rule:
    def both(a: Value, b: Value) -> Value:
        return assemble((combine(x, y) for x, y in pairs(a, b)), sizes_of(a) or sizes_of(b))

    return lambda scope, term: reduce(both, map(scope.value, term.args))


def _cases(scope: Scope, term: Term) -> Value:
    for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
        if truth(scope, condition):
            return spread(scope.value(value), scope.sizes(shape(term)))
    raise Undefined("none of its cases applies")


def _binomial(scope: Scope, term: Term) -> Value:
    """A polynomial in n for a whole k, so it is zero, and not undefined, for k > n."""
    n, k = map(scope.value, term.args)
    if not is_whole(k) or k > MAX_EXACT_FACTORIAL:
        return scope.value(definition(term))
    scope.point.budget.spend(max(whole(k), 0) / 8)
    factors = ((n - j) * fmpq(1, j + 1) for j in range(whole(k)))
    return math.prod(factors, start=UNIT) if k >= 0 else NIL


def place_of(scope: Scope, member: Term) -> tuple[int, ...]:
    """The 0-based indices of index(index(symbol, i), j, ...). A symbol alone has none."""
    if member.op != "index":
        return ()
    inner, *indices = member.args
    return (*place_of(scope, inner), *(whole(scope.value(i)) - 1 for i in indices))


def is_inside(place: tuple[int, ...], array: Value) -> bool:
    return not place or (min(place) >= 0 and all(map(lt, place, sizes_of(array))))


def _index(scope: Scope, term: Term) -> Value:
    family = term.args[0]
    array = scope.value(family)
    place = tuple([whole(scope.value(i)) - 1 for i in term.args[1:]])
    if len(place) > len(sizes_of(array)):
        raise Undefined("it takes an entry of a number")
    if is_inside(place, array):
        return array[place]
    if not isinstance(family, Sym):
        raise Undefined("an index is out of range")
    return scope.point.outside(family, place)


def _norm(scope: Scope, term: Term) -> Value:
    items, p = entries(scope.value(term.args[0])), scope.end(term.args[1])
    if is_infinite(p):
        return reduce(larger, map(absolute, items))
    if is_nil(p):
        return fmpq(sum(sign(x) != 0 for x in items))
    if is_whole(p) and p == 2:
        return sqrt(sum((x * x for x in items), NIL))
    return power(sum((power(absolute(x), p) for x in items), NIL), reciprocal(p))


def _power_or_squared_norm(scope: Scope, term: Term) -> Value:
    """A squared length stays a polynomial, and exact."""
    base, exponent = term.args
    if base.op == "norm" and base.args[1] == exponent and scope.end(exponent) == 2:
        return sum((x * x for x in entries(scope.value(base.args[0]))), NIL)
    return _pow(scope, term)


def _rank(scope: Scope, term: Term) -> Value:
    matrix = as_matrix(scope.value(term.args[0]))
    rank = len(arrays.independent_rows(matrix))
    if rank < min(matrix.shape) and any(type(x) is not fmpq for x in entries(matrix)):
        scope.point.rigorous = False
    return fmpq(rank)


def _blocks(scope: Scope, term: Term) -> Value:
    heights, widths = (scope.sizes(tuple(sizes)) for sizes in block_sizes(term))
    rows = [
        np.hstack(
            [
                spread(scope.value(block), (height, width)).reshape(height, width)
                for block, width in zip(row.args, widths, strict=True)
            ]
        )
        for row, height in zip(term.args, heights, strict=True)
    ]
    return fit(np.vstack(rows), shape(term))


def _on_matrices(operation: Callable[..., Value]) -> Rule:
    def rule(scope: Scope, term: Term) -> Value:
        matrices = [as_matrix(scope.value(arg)) for arg in term.args]
        scope.point.budget.spend(math.prod(matrix.size for matrix in matrices) / 8)
        return fit(operation(*matrices), shape(term))

    return rule


def _identity(scope: Scope, term: Term) -> Value:
    return fit(arrays.identity(scope.sizes(term.args * 2)[0]), shape(term))


RULES: dict[str, Rule] = {
    **dict.fromkeys(FUNCTIONS, _function),
    "add": _add,
    "mul": _mul,
    "neg": lambda scope, term: -scope.value(term.args[0]),
    "div": lambda scope, term: divide(*map(scope.value, term.args)),
    "pow": _power_or_squared_norm,
    "pi": lambda scope, term: arb.pi(),
    "max": _entrywise(larger),
    "min": _entrywise(lambda a, b: -larger(-a, -b)),
    "cases": _cases,
    "indicator": lambda scope, term: UNIT if truth(scope, term.args[0]) else NIL,
    "binomial": _binomial,
    "index": _index,
    "norm": _norm,
    "rank": _rank,
    "matrix": _blocks,
    "identity": _identity,
    "ones": lambda scope, term: spread(UNIT, scope.sizes(term.args)),
    "hadamard": _entrywise(lambda a, b: a * b),
    "transpose": _on_matrices(np.transpose),
    "trace": _on_matrices(lambda a: sum(entries(a.diagonal()), NIL)),
    "det": _on_matrices(arrays.determinant),
    "largest_eigenvalue": _on_matrices(lambda a: reduce(larger, arrays.eigenvalues(a))),
    "smallest_eigenvalue": _on_matrices(lambda a: -reduce(larger, arrays.eigenvalues(-a))),
    "kron": _on_matrices(lambda *factors: reduce(np.kron, factors)),
    "vec": _on_matrices(lambda a: a.T.reshape(-1)),
    "diag": _on_matrices(lambda a: arrays.diagonal_matrix(entries(a))),
    "diagonal": _on_matrices(np.diagonal),
}
