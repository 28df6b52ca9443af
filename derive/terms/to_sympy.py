"""Terms as SymPy objects, for users who want to compute further with a result.

A symbol keeps its LaTeX as its name. A vector is a one-column `MatrixSymbol`; a family of vectors
is a matrix with one member a row. Indices count from 1 in terms and from 0 in SymPy. Importing this
module imports SymPy, so import it late.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy

from derive.terms.derived import lower
from derive.terms.operators import EIGENVALUES, FUNCTIONS
from derive.terms.shapes import rows_and_columns, shape
from derive.terms.term import LARGEST_PRINTED, ZERO, Call, Num, Sym, Term

# The operators that SymPy has under a name of its own, with the same arguments.
NAMESAKES = {op: row.sympy for op, row in FUNCTIONS.items()}
NAMESAKES |= {"=": "Eq", "!=": "Ne", "<": "Lt", "<=": "Le"}
NAMESAKES |= {"max": "Max", "min": "Min", "and": "And", "or": "Or", "not": "Not"}


def to_sympy(term: Term) -> Any:
    """Raises ValueError for what SymPy has no object for, such as an open expectation."""
    if lower(term).size > LARGEST_PRINTED:
        raise ValueError("it is too long to be written out")
    return _convert(lower(term))


def _convert(term: Term) -> Any:
    match term:
        case Num(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Sym(name, ()):
            return sympy.Symbol(name)
        case Sym(name, sizes) if len(sizes) <= 2:
            return sympy.MatrixSymbol(name, *map(_convert, rows_and_columns(sizes)))
        case Call(op, args) if op in FUNCTIONS:
            return _entrywise(getattr(sympy, NAMESAKES[op]), *map(_convert, args))
        case Call(op, args) if op in NAMESAKES:
            return getattr(sympy, NAMESAKES[op])(*map(_convert, args))
        case Call(op, args) if op in _PLAIN:
            return _PLAIN[op](*map(_convert, args))
        case Call(op, args) if op in _STRUCTURED:
            return _STRUCTURED[op](*args)
    raise ValueError(f"SymPy has no counterpart of {term.op or term}")


def _is_matrix(value: Any) -> bool:
    return isinstance(value, sympy.MatrixExpr)


def _entrywise(function: Any, first: Any, *rest: Any) -> Any:
    return first.applyfunc(function) if _is_matrix(first) else function(first, *rest)


def _product(*factors: Any) -> Any:
    """SymPy keeps a 1 x 1 matrix apart from a scalar, so each one is taken out as it closes."""
    scalar = sympy.Integer(1)
    pending: list[Any] = []
    for factor in factors:
        while pending and _is_matrix(factor) and pending[-1].cols == factor.rows:
            factor = pending.pop() * factor
            factor = sympy.Trace(factor) if factor.shape == (1, 1) else factor
        if _is_matrix(factor):
            pending.append(factor)
        else:
            scalar *= factor
    return sympy.MatMul(scalar, *pending).doit(deep=False) if pending else scalar


def _index(array: Term, *indices: Term) -> Any:
    value, places = _convert(array), [_convert(index) - 1 for index in indices]
    if len(indices) < len(shape(array)):
        return value.T * _unit(value.rows, places[0])
    return value[(*places, 0)[:2]]


def _unit(size: Any, place: Any) -> Any:
    row, column = sympy.Dummy("row"), sympy.Dummy("column")
    return sympy.FunctionMatrix(
        size, 1, sympy.Lambda((row, column), sympy.KroneckerDelta(row, place))
    )


def _limits(variable: Term, domain: Term) -> tuple[Any, ...]:
    if domain.op not in ("range", "interval"):
        raise ValueError("SymPy needs the limits of a sum or an integral")
    return tuple(map(_convert, (variable, *domain.args)))


def _bound(operator: Any) -> Callable[[Term, Term, Term], Any]:
    """SymPy's `Sum` is no matrix expression, so a sum of arrays is taken entry by entry."""

    def convert(variable: Term, domain: Term, body: Term) -> Any:
        value, limits = _convert(body), _limits(variable, domain)
        if not _is_matrix(value):
            return operator(value, limits)
        row, column = sympy.Dummy("row"), sympy.Dummy("column")
        entry = operator(value[row, column], limits)
        return sympy.FunctionMatrix(*value.shape, sympy.Lambda((row, column), entry))

    return convert


def _array(variable: Term, domain: Term, body: Term) -> Any:
    index, low, high = _limits(variable, domain)
    row, column = sympy.Dummy("row"), sympy.Dummy("column")
    value = _convert(body)
    entry, width = (value[column, 0], value.rows) if _is_matrix(value) else (value, 1)
    entries = sympy.Lambda((row, column), entry.subs(index, row + low))
    return sympy.FunctionMatrix(high - low + 1, width, entries)


def _sum_of(*parts: Term) -> Any:
    first, *rest = [_convert(part) for part in parts if part != ZERO] or [sympy.Integer(0)]
    return sum(rest, first)


def _blocks(*rows: Term) -> Any:
    entries = [[_convert(entry) for entry in row.args] for row in rows]
    blocks = any(shape(entry) for row in rows for entry in row.args)
    return (sympy.BlockMatrix if blocks else sympy.ImmutableMatrix)(entries)


_PLAIN: dict[str, Callable[..., Any]] = {
    "pi": lambda: sympy.pi,
    "infinity": lambda: sympy.oo,
    "true": lambda: sympy.true,
    "neg": lambda a: -a,
    "mul": _product,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "cases": lambda *args: sympy.Piecewise(*zip(args[::2], args[1::2], strict=True)),
    "indicator": lambda condition: sympy.Piecewise((1, condition), (0, True)),
    "transpose": lambda a: a.T if _is_matrix(a) else a,
    "trace": lambda a: sympy.Trace(a) if _is_matrix(a) else a,
    "det": lambda a: sympy.Determinant(a) if _is_matrix(a) else a,
    **{op: sympy.Function(op) for op in EIGENVALUES},
    "hadamard": sympy.HadamardProduct,
    "kron": sympy.KroneckerProduct,
    "diag": sympy.DiagMatrix,
    "diagonal": sympy.DiagonalOf,
    "identity": sympy.Identity,
    "ones": lambda rows, columns=1: sympy.OneMatrix(rows, columns),
    "derivative": sympy.Derivative,
}


def _norm(array: Term, p: Term) -> Any:
    value, power = _convert(array), _convert(p)
    row, column = sympy.Dummy("row"), sympy.Dummy("column")
    limits = (row, 0, value.rows - 1), (column, 0, value.cols - 1)
    return sympy.Sum(abs(value[row, column]) ** power, *limits) ** (1 / power)


_STRUCTURED: dict[str, Callable[..., Any]] = {
    "add": _sum_of,
    "index": _index,
    "sum": _bound(sympy.Sum),
    "product": _bound(sympy.Product),
    "integral": _bound(sympy.Integral),
    "array": _array,
    "maximum": lambda *args: sympy.Function("largest_entry")(_array(*args)),
    "minimum": lambda *args: sympy.Function("smallest_entry")(_array(*args)),
    "matrix": _blocks,
    "norm": _norm,
}
