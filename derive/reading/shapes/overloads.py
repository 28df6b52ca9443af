"""The operators that the reader leaves open, because shapes decide what they mean.

`OVERLOADS` lists them all. None of them reaches an engine.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derive.reading.notation.calls import primed
from derive.reading.notation.opaque import opaque
from derive.reading.shapes.views import parts
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Call,
    Num,
    Shape,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    rewrite,
    shape,
    subterms,
)
from derive.terms.kinds import Piece, function
from derive.terms.latex import latex
from derive.terms.shapes import Same, same_size, shape_from

_THREE = Num(3)
_EACH: dict[str, Callable[..., Term]] = {
    **{f"{op} each": partial(call, op) for op in ("add", "pow", "div")},
    "exceeds each": lambda a, b: call("indicator", call("<", a, b)),
}
_UNPRINTED = ("entropy", "information", "divergence", "distribution_function")


def settled(term: Term) -> Term:
    """What a call means now that its arguments have shapes."""
    if term.op not in OVERLOADS:
        return term
    row = OVERLOADS[term.op]
    try:
        for arg in term.args:
            shape(arg)
    except ShapeError:  # it stays ill shaped, whatever it means
        return Call(row.stand_in, term.args[:1] if term.op == "T" else term.args, term.span)
    return row.meaning(*term.args).at(term.span)


def raw_shape(term: Term, shapes: list[Shape], same: Same) -> Shape:
    """`shape_from`, for the overloaded operators too."""
    match term.op, shapes:
        case "T", [of, *_] if term.args[0].op == "list":
            return of
        case "bars", [of] if len(of) != 2:
            return ()
        case "list times", [(_,), (rows, *_) as other] if rows != ONE:
            return shape_from(Call("mul", term.args), [(ONE, *shapes[0]), other], same)
        case "times", [(one,), (other,)] if same(one, _THREE) and same(other, _THREE):
            return (_THREE,)
        case ("sigmoid", [of]) | ("activation", [_, _, of]):
            return of
        case "line", [(_, _) as of, _, _]:
            return (ONE, of[1]) if term.args[1] == ONE else of[:1]
        case "line", _:
            raise ShapeError(term)
        case op, _ if op in _EACH and max(map(len, shapes)) == 1:
            vectors = [of for of in shapes if of]
            return shape_from(Call("hadamard", (ONE,) * len(vectors)), vectors, same)
        case ("dot", [(_,), (_,)]) | ("inner", _):
            return shape_from(Call("=", term.args), shapes, same)
        case ("other layout" | "denominator layout", [(_, _)]) | ("numerator layout", [(_,)]):
            return shape_from(Call("transpose", term.args), shapes, same)
    if term.op in OVERLOADS and OVERLOADS[term.op].stand_in != term.op:
        term = Call(OVERLOADS[term.op].stand_in, term.args)
    return shape_from(term, shapes, same)


def _rank(term: Term) -> int:
    return len(shape(term))


def _raised_to_t(base: Term, *power: Term) -> Term:
    has_arrays = any(isinstance(part, Sym) and part.shape for part in parts(base))
    return base ** power[0] if power and not _rank(base) and not has_arrays else base.T


def _transpose(x: Term) -> Term:
    return x.T if _rank(x) else x


def _unread(term: Term, cause: str) -> Term:
    """An opaque atom for a term whose shapes show that it means something else."""
    plain = rewrite(term, lambda part: Sym(repr(part)) if part.op in _UNPRINTED else part)
    return opaque(Piece(latex(plain), cause), free_symbols(term).values(), shape(term))


def _product(*factors: Term) -> Term:
    return call("mul", *(f for factor in factors for f in _factors(factor)))


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def _dot(a: Term, b: Term) -> Term:
    return a.T * b if _rank(a) == _rank(b) == 1 else _product(a, b)


def _times(a: Term, b: Term) -> Term:
    if not shape(a) == shape(b) == (_THREE,):
        return _product(a, b)

    def entry(j: int, k: int) -> Term:
        return call("index", a, j) * call("index", b, k)

    pairs = ((2, 3), (3, 1), (1, 2))
    return call("matrix", *(call("tuple", entry(j, k) - entry(k, j)) for j, k in pairs))


def _inner(a: Term, b: Term) -> Term:
    if not _rank(a) and not _rank(b):
        unknown = call("apply", Sym(r"\langle \cdot, \cdot \rangle"), a, b)
        return _unread(unknown, "an inner product is read of vectors and matrices only")
    return call("trace", a.T * b) if _rank(a) == 2 else a.T * b


def _induced_norm(x: Term, order: Term) -> Term:
    norm = call("norm", x, order)
    return _unread(norm, "an operator norm is not read") if _rank(x) == 2 else norm


def _of_a_matrix(op: str, x: Term) -> Term:
    """Of a square matrix, such a function is seldom taken entry by entry."""
    square = _rank(x) == 2 and same_size(*shape(x))
    return _unread(call(op, x), f"{op} of a matrix is not read") if square else call(op, x)


def _on_entries(build: Callable[..., Term], *args: Term) -> Term:
    """A function of numbers, at arrays of one shape and at numbers."""
    if not (arrays := list(filter(_rank, args))):
        return build(*args)
    index, members, _ = _entries(arrays[0], *args)
    entries = (call("index", arg, index) if _rank(arg) else arg for arg in args)
    return call("array", index, members, _on_entries(build, *entries))


def _activation(f: Term, primes: Term, x: Term) -> Term:
    assert isinstance(primes, Num)
    return _on_entries(lambda entry: primed(f, [entry], int(primes.value)), x)


def _each(op: str, *args: Term) -> Term:
    """A power of a matrix keeps its meaning."""
    if max(map(_rank, args)) != 1:
        return _EACH[op](*args)
    if op == "pow each" and args[1] == TWO:
        return call("hadamard", args[0], args[0])
    return _add(*args) if op == "add each" else _on_entries(_EACH[op], *args)


def _line(matrix: Term, axis: Term, index: Term) -> Term:
    return call("index", matrix, index).T if axis == ONE else call("index", matrix.T, index)


def _list_times(entries: Term, other: Term) -> Term:
    is_row = _rank(entries) == 1 and shape(other)[:1] not in ((), (ONE,))
    return entries.T * other if is_row else entries * other


def _bars(x: Term) -> Term:
    return call("norm", x, 2) if _rank(x) == 1 else call("det" if _rank(x) else "abs", x)


def _diag(x: Term) -> Term:
    return call("diag", call("diagonal", x) if _rank(x) == 2 else x)


def _array(index: Term, domain: Term, member: Term) -> Term:
    first, last = domain.args
    if member.op == "index" and member.args[-1] == index and first == ONE:
        *outer, _ = member.args
        family = call("index", *outer) if outer[1:] else outer[0]
        if name_of(index) not in free_symbols(family) and same_size(shape(family)[0], last):
            return family
    return call("array", index, domain, member)


def _entries(vector: Term, *others: Term) -> tuple[Sym, Term, Term]:
    """A new index, its range over the vector, and the entry that it picks."""
    index = fresh(Sym("j"), free_symbols(call("tuple", vector, *others)))
    return index, call("range", 1, shape(vector)[0]), call("index", vector, index)


def _softmax(scores: Term) -> Term:
    if _rank(scores) != 1:
        return call("apply", function(r"\mathrm{softmax}"), scores)
    index, members, score = _entries(scores)
    weight = call("exp", score)
    return call("array", index, members, weight / call("sum", index, members, weight))


def _implied_sum(index: Term, body: Term) -> Term:
    lengths = (
        length
        for member in subterms(body)
        if member.op == "index"
        for own, length in zip(member.args[1:], shape(member.args[0]), strict=False)
        if own == index
    )
    length = next(lengths, None)
    return call("sum", index, call("range", 1, length), body) if length else body


def _binomial(total: Term, counts: Term) -> Term:
    if _rank(total) or _rank(counts) != 1:
        return call("binomial", total, counts)
    index, members, count = _entries(counts, total)
    return call("factorial", total) / call("product", index, members, call("factorial", count))


def _add(*terms: Term) -> Term:
    if set(map(_rank, terms)) != {0, 1}:
        return call("add", *terms)
    ones = call("ones", *max(map(shape, terms), key=len))
    return call("add", *(t if _rank(t) or t == ZERO else (t * ones).at(t.span) for t in terms))


def _one_hot(op: str, *args: Term) -> Term:
    """A categorical vector counts one draw."""
    vector = any(_rank(arg) == 1 for arg in args)
    counted = (
        call("multinomial", 1, *a.args) if vector and a.op == "categorical" else a for a in args
    )
    return call(op, *counted)


def as_row(term: Term) -> Term:
    """The gradient of a scalar in a vector, laid out as a row. Any other term is left as it is."""
    with suppress(ShapeError):
        if term.op == "derivative" and list(map(_rank, term.args)) == [0, 1]:
            return term.T.at(term.span)
    return term


def _tied(gradient: Term) -> Term:
    return 2 * gradient - _diag(gradient) if _rank(gradient) == 2 else gradient


def _laid_out(is_transposed: Callable[[Shape, Shape], bool], term: Term) -> Term:
    """`is_transposed` is asked with the shapes of a derivative's body and variable."""
    if term.op == "derivative" and is_transposed(*map(shape, term.args)):
        return _transpose(term)
    return term


def _other_layout(term: Term) -> Term:
    """Unless the note says so, a derivative in a square matrix is never transposed."""
    variable = shape(term.args[1]) if term.op == "derivative" else ()
    square = len(variable) == 2 and variable[0] == variable[1]
    return term if square or not variable else _transpose(term)


class Overload(NamedTuple):
    meaning: Callable[..., Term]  # of the arguments, once they are well shaped
    stand_in: str = "mul"  # an operator with the same rule for shapes; by default, no change


OVERLOADS = {
    # x^T: a transpose. A second argument offers the power T, for a scalar.
    "T": Overload(_raised_to_t, "transpose"),
    # a \cdot b: a product, or the inner product of two vectors.
    "dot": Overload(_dot),
    # a \times b: a product, or the cross product of two vectors in space.
    "times": Overload(_times),
    # <a, b>: of two vectors or two matrices.
    "inner": Overload(_inner, "="),
    # ||x||_p: of a matrix it is not taken entry by entry.
    "induced norm": Overload(_induced_norm, "norm"),
    # |x|: an absolute value, a length or a determinant.
    "bars": Overload(_bars, "det"),
    # (a, b, c): a column, whether or not its author transposes it.
    "list": Overload(lambda entries: entries),
    # (a, b, c) y: before a column or a matrix, a list is a row.
    "list times": Overload(_list_times),
    # A sum by the summation convention, over the axis that its index stands in.
    "implied sum": Overload(_implied_sum),
    # An event with a name, which is one where it holds.
    "event": Overload(lambda name: call("=", name, 1), "and"),
    # Of a vector it is spelled out. Of anything else it is an unknown function.
    "softmax": Overload(_softmax),
    # A gradient in a symmetric matrix, whose two copies of an entry move together.
    "tied": Overload(_tied),
    # A derivative in the layout that the note states, or in the less usual one.
    "numerator layout": Overload(partial(_laid_out, lambda body, variable: not body)),
    "denominator layout": Overload(partial(_laid_out, lambda body, x: bool(body and x))),
    "other layout": Overload(_other_layout),
    # An unknown function of numbers, with its primes, at a number or at each entry of an array.
    "activation": Overload(_activation, "apply"),
    # Arithmetic beside an entrywise product.
    **{op: Overload(partial(_each, op), _EACH[op](ONE, ONE).op) for op in _EACH},
    # A_{i,:} and A_{:,j}: the matrix, the axis, and the index on it.
    "line": Overload(_line, "index"),
    # The rest are true operators that authors use more freely.
    "transpose": Overload(_transpose, "transpose"),  # of a scalar
    "sigmoid": Overload(partial(_on_entries, partial(call, "sigmoid")), "sigmoid"),  # of an array
    **{op: Overload(partial(_of_a_matrix, op), op) for op in ("exp", "log", "sqrt", "sin", "cos")},
    **{op: Overload(partial(_one_hot, op), op) for op in ("~", "density")},  # of a vector
    "diag": Overload(_diag, "diag"),  # of a matrix
    "array": Overload(_array, "array"),  # of all the members of a family
    "binomial": Overload(_binomial, "binomial"),  # over a vector of counts
    "add": Overload(_add, "add"),  # of a number to each entry of a vector
}
