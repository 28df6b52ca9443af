"""The shape of a term. A column is `(d,)`, a row `(1, d)`, and anything 1 x 1 a scalar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce

from derive.terms.operators import BINDERS, EIGENVALUES, FUNCTIONS
from derive.terms.term import ONE, ZERO, Call, Num, Shape, Sym, Term, call

Args = tuple[Term, ...]
Same = Callable[[Term, Term], bool]

LARGEST_EXPANDED = 40  # a longer product of sizes is not multiplied out
_ZEROS = frozenset({ZERO, -ZERO})  # they fit any shape


class ShapeError(Exception):
    """The shapes in `term` do not fit."""

    def __init__(self, term: Term) -> None:
        super().__init__("the shapes do not fit")
        self.term = term


class _Misfit(Exception):
    pass


def shape(term: Term) -> Shape:
    """Raises ShapeError. Propositions, domains and labels count as scalars."""
    if not isinstance(term, Call):
        return term.shape if isinstance(term, Sym) else ()
    if term.known_shape is None:
        if term.op in BINDERS:
            variable_of(term)
        term.known_shape = shape_from(term, [shape(arg) for arg in term.args], same_size)
    return term.known_shape


def variable_of(binder: Term) -> Sym:
    """Raises ShapeError if a formula has been put in its place."""
    if not isinstance(variable := binder.args[0], Sym):
        raise ShapeError(binder)
    return variable


def shape_from(term: Term, shapes: list[Shape], same: Same) -> Shape:
    """The shape of a call whose arguments have these shapes. `same` decides if two sizes agree,
    so that inference can run the same rules on sizes that it does not know yet."""
    try:
        return _RULES.get(term.op, _scalar)(term.args, shapes, same)
    except _Misfit:
        raise ShapeError(term) from None


def rows_and_columns(of: Shape) -> tuple[Term, Term]:
    if len(of) > 2:
        raise _Misfit
    rows, columns, *_ = (*of, ONE, ONE)
    return rows, columns


def matrix_shape(rows: Term, columns: Term) -> Shape:
    if columns != ONE:
        return rows, columns
    return () if rows == ONE else (rows,)


def same_size(a: Term, b: Term) -> bool:
    return a == b or _polynomial(a) == _polynomial(b)


def same_shape(a: Shape, b: Shape, same: Same = same_size) -> bool:
    return len(a) == len(b) and all(map(same, a, b))


@lru_cache(maxsize=1024)
def _polynomial(size: Term) -> dict[tuple[Term, ...], int]:
    total: Counter[tuple[Term, ...]] = Counter()
    match size:
        case Num(value):
            total[()] = int(value)
        case Call("add", parts):
            for part in parts:
                total.update(_polynomial(part))
        case Call("neg", (part,)):
            total.subtract(_polynomial(part))
        case Call("mul", (first, *rest)) if size.size <= LARGEST_EXPANDED:
            others = _polynomial(Call("mul", tuple(rest)) if rest else ONE)
            for these, a in _polynomial(first).items():
                for those, b in others.items():
                    total[tuple(sorted(these + those, key=hash))] += a * b
        case _:
            total[(size,)] = 1
    return {names: weight for names, weight in total.items() if weight}


def _combine(op: str, sizes: Iterable[Term]) -> Term:
    """The sum or product of sizes, worked out where they are numbers."""

    def join(a: Term, b: Term) -> Term:
        if isinstance(a, Num) and isinstance(b, Num):
            return Num(a.value + b.value if op == "add" else a.value * b.value)
        if op == "mul" and ONE in (a, b):
            return b if a == ONE else a
        return call(op, a, b)

    return reduce(join, sizes)


def _scalar(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return ()


def _first(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return shapes[0]


def _body(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return shapes[2]


def _common(args: Args, shapes: list[Shape], same: Same) -> Shape:
    shapes = [of for arg, of in zip(args, shapes, strict=True) if arg not in _ZEROS] or [()]
    if not all(same_shape(shapes[0], other, same) for other in shapes[1:]):
        raise _Misfit
    return shapes[0]


def _at(args: Args, shapes: list[Shape], same: Same) -> Shape:
    _common(args[:2], shapes[:2], same)
    return shapes[2]


def _equation(args: Args, shapes: list[Shape], same: Same) -> Shape:
    _common(args[:2], shapes[:2], same)
    return ()


def _product(args: Args, shapes: list[Shape], same: Same) -> Shape:
    """A row and its column inside a longer product are a scalar, as in `a x^T y B`."""
    pending: list[Shape] = []
    for factor in filter(None, shapes):
        while pending and factor:
            rows, inner = rows_and_columns(pending[-1])
            other, columns = rows_and_columns(factor)
            if (inner == ONE and len(pending) > 1) or not same(inner, other):
                break
            pending.pop()
            factor = matrix_shape(rows, columns)
        if factor:
            pending.append(factor)
    if len(pending) > 1:
        raise _Misfit
    return pending[0] if pending else ()


def _square(of: Shape, same: Same) -> Shape:
    if not same(*rows_and_columns(of)):
        raise _Misfit
    return of


def _of_square(args: Args, shapes: list[Shape], same: Same) -> Shape:
    _square(shapes[0], same)
    return ()


def _quotient(args: Args, shapes: list[Shape], same: Same) -> Shape:
    if shapes[1]:
        raise _Misfit
    return shapes[0]


def _power(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return _square(_quotient(args, shapes, same), same)


def _index(args: Args, shapes: list[Shape], same: Same) -> Shape:
    if len(shapes[0]) < len(args) - 1 or any(shapes[1:]):
        raise _Misfit
    return shapes[0][len(args) - 1 :]


def _derivative(args: Args, shapes: list[Shape], same: Same) -> Shape:
    body, variable = shapes
    if body and variable and len(body + variable) > 2:
        raise _Misfit
    return body + variable


def _array(args: Args, shapes: list[Shape], same: Same) -> Shape:
    low, high = args[1].args
    return (high if low == ONE else high - low + 1, *shapes[2])


def _kron(args: Args, shapes: list[Shape], same: Same) -> Shape:
    rows, columns = zip(*map(rows_and_columns, shapes), strict=True)
    return matrix_shape(_combine("mul", rows), _combine("mul", columns))


def block_sizes(matrix: Term) -> tuple[list[Term], list[Term]]:
    """The height of each row of blocks and the width of each column. Zeros fit anywhere."""
    shape(matrix)
    return _block_sizes(matrix.args, [shape(row) for row in matrix.args], same_size)


def _row(args: Args, shapes: list[Shape], same: Same) -> Shape:
    """A tuple is no value. In place of a shape it hands up the rows and columns of each block."""
    return tuple(size for of in shapes for size in (*of, ONE, ONE)[:2])


def _block_sizes(rows: Args, shapes: list[Shape], same: Same) -> tuple[list[Term], list[Term]]:
    if len({len(row.args) for row in rows}) != 1:
        raise _Misfit
    grid = [
        list(zip(row.args, sizes[::2], sizes[1::2], strict=True))
        for row, sizes in zip(rows, shapes, strict=True)
    ]

    def size(blocks: Iterable[tuple[Term, Term, Term]], axis: int) -> Term:
        sizes = [block[1 + axis] for block in blocks if block[0] != ZERO] or [ONE]
        if not all(same(sizes[0], other) for other in sizes):
            raise _Misfit
        return sizes[0]

    return [size(row, 0) for row in grid], [size(col, 1) for col in zip(*grid, strict=True)]


def _blocks(args: Args, shapes: list[Shape], same: Same) -> Shape:
    heights, widths = _block_sizes(args, shapes, same)
    return matrix_shape(_combine("add", heights), _combine("add", widths))


def _transpose(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return matrix_shape(*reversed(rows_and_columns(shapes[0])))


def _covariance(args: Args, shapes: list[Shape], same: Same) -> Shape:
    return _product(args, [shapes[0], _transpose(args, shapes[1:], same)], same)


_RULES: dict[str, Callable[[Args, list[Shape], Same], Shape]] = {
    **dict.fromkeys([*FUNCTIONS, "sigmoid", "neg", "apply", "expect", "argmax", "argmin"], _first),
    **dict.fromkeys(["sum", "product", "integral", "maximum", "minimum", "limit"], _body),
    **dict.fromkeys(["add", "hadamard"], _common),
    **dict.fromkeys(["=", "proportional", "offset"], _equation),
    **dict.fromkeys(["trace", "det", *EIGENVALUES], _of_square),
    **dict.fromkeys(["max", "min"], lambda args, shapes, same: max(shapes, key=len)),
    "mul": _product,
    "div": _quotient,
    "pow": _power,
    "index": _index,
    "derivative": _derivative,
    "array": _array,
    "kron": _kron,
    "matrix": _blocks,
    "tuple": _row,
    "covariance": _covariance,
    "variance": lambda args, shapes, same: _covariance(args, [shapes[0], shapes[0]], same),
    "at": _at,
    "cases": lambda args, shapes, same: _common(args[::2], shapes[::2], same),
    "transpose": _transpose,
    "vec": lambda args, shapes, same: matrix_shape(
        _combine("mul", rows_and_columns(shapes[0])), ONE
    ),
    "diag": lambda args, shapes, same: shapes[0][-1:] * 2,
    "diagonal": lambda args, shapes, same: _square(shapes[0], same)[:1],
    "identity": lambda args, shapes, same: matrix_shape(args[0], args[0]),
    "ones": lambda args, shapes, same: args,
}
