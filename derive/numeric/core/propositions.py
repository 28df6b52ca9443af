"""Whether a condition holds. Where balls cannot tell, it is undefined."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from derive.numeric.core.domains import members
from derive.numeric.core.scope import Scope
from derive.numeric.numbers import arrays
from derive.numeric.numbers.arrays import Array, as_matrix, entries, pairs
from derive.numeric.numbers.failures import Undefined, Unsupported
from derive.numeric.numbers.scalars import Value, is_whole, may_vanish, order, plain
from derive.terms import Term, name_of

ORDERS = {"=": (0,), "<": (-1,), "<=": (-1, 0)}


def truth(scope: Scope, proposition: Term) -> bool:
    op, args = proposition.op, proposition.args
    match op:
        case "=" | "<" | "<=":
            return all(order(a, b) in ORDERS[op] for a, b in pairs(*map(scope.end, args)))
        case "!=":
            return any(order(a, b) for a, b in pairs(*map(scope.end, args)))
        case "and" | "true":
            return all(truth(scope, part) for part in args)
        case "or":
            return any(truth(scope, part) for part in args)
        case "not":
            return not truth(scope, args[0])
        case "implies":
            return not truth(scope, args[0]) or truth(scope, args[1])
        case "forall":
            return all(truth(inner, part) for inner, part in instances(scope, proposition))
        case "in":
            return _is_in(scope, scope.value(args[0]), args[1])
        case "real" | "random":
            return True
        case "integer":
            return all(is_whole(plain(x)) for x in entries(scope.value(args[0])))
        case _ if op in _MATRIX_TESTS:
            value = scope.value(args[0])
            value = value if np.ndim(value) > 2 else as_matrix(value)
            if op not in ("full_rank", "orthonormal") and len(set(value.shape[-2:])) > 1:
                who = f"${name}$" if (name := name_of(args[0])) else "a matrix"
                raise Unsupported(f"{who} must be square, and its shape is not")
            return all(map(_MATRIX_TESTS[op], value.reshape(-1, *value.shape[-2:])))
    raise Unsupported("it has a condition that cannot be evaluated")


def instances(scope: Scope, proposition: Term) -> Iterator[tuple[Scope, Term]]:
    """The plain propositions that a conjunction or a guarded `forall` comes to."""
    match proposition.op, proposition.args:
        case "and", parts:
            for part in parts:
                yield from instances(scope, part)
        case "forall", (variable, domain, body):
            for value in members(scope, variable, domain, body):
                yield from instances(scope.bind(name_of(variable), value), body)
        case "implies", (guard, body):
            if truth(scope, guard):
                yield from instances(scope, body)
        case _:
            yield scope, proposition


def _is_in(scope: Scope, value: Value, domain: Term) -> bool:
    if domain.op == "support":
        return True
    if domain.op == "set":
        options = [scope.value(option) for option in domain.args]
        if np.ndim(value) and not any(map(np.ndim, options)):
            return all(_is_in(scope, x, domain) for x in entries(value))
        return any(not any(order(a, b) for a, b in pairs(value, option)) for option in options)
    if domain.op not in ("range", "interval"):
        raise Unsupported("it speaks of a set that is not described")
    low, high = map(scope.end, domain.args)
    if domain.op == "range" and not all(is_whole(plain(x)) for x in entries(value)):
        return False
    allowed = ORDERS["<=" if domain.op == "range" else "<"]
    return all(order(a, b) in allowed for a, b in pairs(low, value) + pairs(value, high))


def _vanishes(matrix: Array) -> bool:
    return all(map(may_vanish, entries(matrix)))


def _is_definite(matrix: Array) -> bool:
    try:
        arrays.cholesky(matrix)
    except Undefined:
        return False
    return arrays.is_symmetric(matrix)


def _is_semidefinite(matrix: Array) -> bool:
    rows = arrays.independent_rows(matrix)
    return arrays.is_symmetric(matrix) and _is_definite(matrix[np.ix_(rows, rows)])


def _has_full_rank(matrix: Array) -> bool:
    return len(arrays.independent_rows(matrix)) in matrix.shape


def _is_lower_triangular(matrix: Array) -> bool:
    return _vanishes(matrix[np.triu_indices_from(matrix, 1)])


_MATRIX_TESTS: dict[str, Callable[[Array], bool]] = {
    "symmetric": arrays.is_symmetric,
    "definite": _is_definite,
    "semidefinite": _is_semidefinite,
    "invertible": _has_full_rank,
    "full_rank": _has_full_rank,
    "orthonormal": lambda a: _vanishes(a.T.dot(a) - arrays.identity(a.shape[1])),
    "idempotent": lambda a: _vanishes(a.dot(a) - a),
    "is_diagonal": lambda a: _is_lower_triangular(a) and _is_lower_triangular(a.T),
    "lower_triangular": _is_lower_triangular,
    "upper_triangular": lambda a: _is_lower_triangular(a.T),
}
