"""From terms to normal forms. An array becomes a function from its indices to its entry."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import TypeAlias

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import layouts, matrices, words
from derive.algebra.core.calculus import derivatives, limits, optima, sums
from derive.algebra.core.probability import expectations, joints
from derive.algebra.core.scalars import functions, indicators, powers, rational, signs
from derive.algebra.form.letters import Entries, table
from derive.algebra.form.poly import (
    HALF,
    NIL,
    UNIT,
    Atom,
    Domain,
    Poly,
    add,
    atom,
    dummy,
    index_up_to,
    multiply,
    number,
    symbol,
)
from derive.algebra.form.rewriting import at, build
from derive.algebra.form.workspace import GiveUp, workspace
from derive.terms import (
    ONE,
    Call,
    Label,
    Num,
    Shape,
    Sym,
    Term,
    contains,
    free_symbols,
    name_of,
    shape,
)
from derive.terms.operators import EIGENVALUES, FUNCTIONS
from derive.terms.shapes import matrix_shape, rows_and_columns, same_size, variable_of

Place: TypeAlias = Sequence[Poly]
Array: TypeAlias = Callable[[Place], Poly]
Scope: TypeAlias = Mapping[str, Atom]  # the bound variables, by the author's names

NO_SCOPE: Scope = MappingProxyType({})


def scalar(term: Term, scope: Scope = NO_SCOPE) -> Poly:
    if shape(term):
        raise GiveUp
    return array(term, scope)(())


def array(term: Term, scope: Scope = NO_SCOPE) -> Array:
    """A scalar ignores its indices, so it stands for an array of equal entries."""
    if isinstance(term, Num):
        return _constant(number(term.value))
    if isinstance(term, Sym):
        found = scope.get(term.name) or variable(term)
        return partial(words.element, found) if term.shape else _constant(found.poly)
    memory = workspace().forms
    question = term, *(scope[name] for name in free_symbols(term) if name in scope)
    if question not in memory:
        workspace().spend()
        if term.op not in _RULES:
            raise GiveUp
        entries = _RULES[term.op](term, scope)
        memory[question] = entries if shape(term) else _constant(entries(()))
    result: Array = memory[question]
    return result


def _constant(value: Poly) -> Array:
    return lambda place: value


def variable(written: Sym) -> Atom:
    return symbol(written.name, tuple(map(scalar, written.shape)))


def indices_for(of: Shape, scope: Scope = NO_SCOPE) -> list[Atom]:
    """A new index for each axis."""
    return [index_up_to(scalar(size, scope)) for size in of]


def place_of(indices: Sequence[Atom]) -> list[Poly]:
    """An axis of length one needs no index."""
    return [
        UNIT if index.domain == Domain("range", (UNIT, UNIT)) else index.poly for index in indices
    ]


def argument(term: Term, scope: Scope) -> Poly:
    """A term as a whole: a scalar, or a table."""
    if not shape(term):
        return scalar(term, scope)
    indices = indices_for(shape(term), scope)
    return table(indices, array(term, scope)(place_of(indices))).poly


def matrix_of(term: Term, scope: Scope) -> Entries:
    entries, axes = array(term, scope), len(shape(term))
    return lambda i, j: entries((i, j)[:axes])


def of_matrix(entries: Entries) -> Array:
    return lambda place: entries(*(*place, UNIT, UNIT)[:2])


def size_of(term: Term, axis: int, scope: Scope) -> Poly:
    return scalar(rows_and_columns(shape(term))[axis], scope)


def _entrywise(combine: Callable[..., Poly]) -> Callable[[Term, Scope], Array]:
    def rule(term: Term, scope: Scope) -> Array:
        parts = [array(arg, scope) for arg in term.args]
        return lambda place: combine(*(part(place) for part in parts))

    return rule


def _product(term: Term, scope: Scope) -> Array:
    """As in `shapes.py`, a row and its column inside a longer product are a scalar."""
    scale = multiply(scalar(arg, scope) for arg in term.args if not shape(arg))
    if sum(bool(shape(arg)) for arg in term.args) == 1:
        entries = array(next(filter(shape, term.args)), scope)
        return lambda place: scale * entries(place)
    pending: list[tuple[Shape, Entries]] = []
    for arg in filter(shape, term.args):
        of, factor = shape(arg), matrix_of(arg, scope)
        while pending and of:
            (rows, inner), (other, columns) = map(rows_and_columns, (pending[-1][0], of))
            if not same_size(inner, other) or (inner == ONE and len(pending) > 1):
                break
            factor = matrices.product(pending.pop()[1], scalar(inner, scope), factor)
            of = matrix_shape(rows, columns)
        if of:
            pending.append((of, factor))
        else:
            scale *= factor(UNIT, UNIT)
    return of_matrix(lambda i, j: scale * pending[0][1](i, j)) if pending else _constant(scale)


def _inverse(term: Term, scope: Scope) -> Poly:
    """The reciprocal of a scalar, without multiplying it out first."""
    if term.op == "mul" and not any(map(shape, term.args)):
        return multiply(_inverse(arg, scope) for arg in term.args)
    if term.op == "pow":
        return scalar(term.args[0] ** -term.args[1], scope)
    return rational.reciprocal(scalar(term, scope))


def _quotient(term: Term, scope: Scope) -> Array:
    top, scale = array(term.args[0], scope), _inverse(term.args[1], scope)
    return lambda place: top(place) * scale


def _power(term: Term, scope: Scope) -> Array:
    base, exponent = term.args[0], scalar(term.args[1], scope)
    if base.op == "norm" and exponent == scalar(base.args[1], scope):
        return _constant(_power_of_norm(base, scope))
    if base.op in ("sqrt", "pow") and not shape(base):  # A root that is undone.
        inner = scalar(base.args[1], scope).number if base.op == "pow" else HALF
        if inner and inner.denominator != 1 and signs.is_integer(exponent * inner):
            return _constant(powers.power(scalar(base.args[0], scope), exponent * inner))
    if not shape(base):
        return _constant(powers.power(scalar(base, scope), exponent))
    if exponent.number is None:
        return _opaque(term, scope)
    if base.op == "kron" and all(same_size(*rows_and_columns(shape(x))) for x in base.args):
        return array(Call("kron", tuple(x ** term.args[1] for x in base.args)), scope)
    return of_matrix(
        matrices.power(matrix_of(base, scope), size_of(base, 0, scope), exponent.number)
    )


def _power_of_norm(norm: Term, scope: Scope) -> Poly:
    indices, order = indices_for(shape(norm.args[0]), scope), scalar(norm.args[1], scope)
    value = array(norm.args[0], scope)(place_of(indices))
    even = order.number is not None and order.number % 2 == 0
    return sums.total(indices, powers.power(value if even else powers.magnitude(value), order))


def _norm(term: Term, scope: Scope) -> Array:
    order = scalar(term.args[1], scope)
    if functions.is_infinite(order):
        return _opaque(term, scope)
    inside = _power_of_norm(term, scope)
    signs.learn(inside, signs.NOT_NEGATIVE)
    return _constant(powers.power(inside, rational.reciprocal(order)))


def _opaque(term: Term, scope: Scope) -> Array:
    args = [argument(arg, scope) for arg in term.args]
    return lambda place: atom("opaque", *args, *place, name=term.op).poly


def _of_a_matrix(op: str, term: Term, scope: Scope) -> Array:
    whole = argument(term.args[0], scope)
    return _constant(atom(op, whole).poly if shape(term.args[0]) else whole)


def _index(term: Term, scope: Scope) -> Array:
    entries, first = array(term.args[0], scope), [scalar(i, scope) for i in term.args[1:]]
    return lambda place: entries((*first, *place))


def _transpose(term: Term, scope: Scope) -> Array:
    entries = matrix_of(term.args[0], scope)
    return of_matrix(lambda i, j: entries(j, i))


def _trace(term: Term, scope: Scope) -> Array:
    entries, size = matrix_of(term.args[0], scope), size_of(term.args[0], 0, scope)
    return _constant(sums.over("range", UNIT, size, lambda k: entries(k, k)))


def _det(term: Term, scope: Scope) -> Array:
    (inner,) = term.args
    if not shape(inner):
        return array(inner, scope)
    if inner.op == "kron" and all(same_size(*rows_and_columns(shape(x))) for x in inner.args):
        (a, m), (b, n) = ((Call("det", (x,)), rows_and_columns(shape(x))[0]) for x in inner.args)
        return array(a**n * b**m, scope)
    return _constant(
        matrices.det(matrices.tabulate(matrix_of(inner, scope), size_of(inner, 0, scope)))
    )


def bind(term: Term, scope: Scope) -> tuple[str, Atom]:
    """The name that a binder binds, and a new variable for it."""
    written, (where, body) = variable_of(term), term.args[1:]
    sizes = tuple(scalar(size, scope) for size in written.shape)
    if term.op == "limit":
        return written.name, dummy(Domain("point", (argument(where, scope),)), sizes)
    if term.op == "at":
        return written.name, dummy(Domain("point", (), written.name), sizes)
    if where.op == "support":
        if contains(body, "joint") and term.op in ("sum", "integral"):
            return written.name, dummy(Domain("support"), sizes)
        return written.name, dummy(knowledge.domain_for(written, term.op), sizes)
    if where.op not in ("range", "interval", "set") or any(map(shape, where.args)):
        raise GiveUp
    return written.name, dummy(
        Domain(where.op, tuple(scalar(end, scope) for end in where.args)), sizes
    )


def _binding(close: Callable[[Atom, Poly], Poly]) -> Callable[[Term, Scope], Array]:
    def rule(term: Term, scope: Scope) -> Array:
        name, bound = bind(term, scope)
        body = array(term.args[2], {**scope, name: bound})
        return lambda place: close(bound, body(place))

    return rule


def _running_product(term: Term, scope: Scope) -> Array:
    if shape(term):
        raise GiveUp
    return _binding(sums.product)(term, scope)


def _optimiser(direction: int) -> Callable[[Term, Scope], Array]:
    def rule(term: Term, scope: Scope) -> Array:
        name, bound = bind(term, scope)
        objective = scalar(term.args[2], {**scope, name: bound}) * direction
        return lambda place: optima.argmax([bound], objective, *place)

    return rule


def _at(term: Term, scope: Scope) -> Array:
    name, bound = bind(term, scope)
    value, body = argument(term.args[1], scope), array(term.args[2], {**scope, name: bound})
    if bound.shape and not shape(term.args[1]):
        value = table([index_up_to(size) for size in bound.shape], value).poly
    return lambda place: at(body(place), bound, value)


def _stacked(term: Term, scope: Scope) -> Array:
    name, bound = bind(term, scope)
    body, low = array(term.args[2], {**scope, name: bound}), scalar(term.args[1].args[0], scope)
    return lambda place: at(body(place[1:]), bound, place[0] + low - 1)


def _derivative(term: Term, scope: Scope) -> Array:
    body, written = term.args
    family, *first = written.args or (written,)
    if not isinstance(family, Sym) or written.op not in ("", "index"):
        raise GiveUp
    target, entries = scope.get(family.name) or variable(family), array(body, scope)
    lead, axes = [scalar(index, scope) for index in first], len(shape(body))
    return lambda place: derivatives.derivative(
        entries(place[:axes]), target, [*lead, *place[axes:]]
    )


def _apply(term: Term, scope: Scope) -> Array:
    function, *args = term.args
    family, *members = function.args or (function,)
    if not isinstance(family, Sym) or family.name in scope:
        raise GiveUp
    values, lead = [argument(arg, scope) for arg in args], [scalar(i, scope) for i in members]
    return lambda place: derivatives.applied(variable(family), values, [*lead, *place])


def _expect(term: Term, scope: Scope) -> Array:
    body, *given = term.args
    space = workspace()
    for name in (space.sizes & free_symbols(body).keys()) - set(map(name_of, given)):
        if space.facts.has(name, "random"):
            raise GiveUp  # The form of an array does not show that its length varies.
    held = expectations.holding(
        [
            (scope.get(x.name) or variable(x)).poly if isinstance(x, Sym) else argument(x, scope)
            for x in given
        ]
    )
    entries = array(body, scope)
    return lambda place: expectations.expect(entries(place), held)


def _name(label: Term) -> str:
    if not isinstance(label, Label):
        raise GiveUp
    return label.name


def _joint(term: Term, scope: Scope) -> Array:
    outcomes = [
        atom(
            "outcome", *(argument(x, scope) for x in outcome.args[1:]), name=_name(outcome.args[0])
        )
        for outcome in term.args[1:]
    ]
    return _constant(joints.joint(_name(term.args[0]), outcomes))


def _cases(term: Term, scope: Scope) -> Array:
    branches, left = [], UNIT
    for value, condition in zip(term.args[::2], term.args[1::2], strict=True):
        holds = scalar(condition, scope)
        if weight := left * holds:
            branches.append((weight, array(value, scope)))
        left -= weight
    if not branches:
        return _opaque(term, scope)
    if len(branches) > 1 and left:  # Where no case holds there is no value, so any will do.
        branches[-1] = branches[-1][0] + left, branches[-1][1]
    return lambda place: add(weight * value(place) for weight, value in branches)


def _comparison(test: Callable[[Poly], Poly]) -> Callable[[Term, Scope], Array]:
    def rule(term: Term, scope: Scope) -> Array:
        if any(map(shape, term.args)):
            return _opaque(term, scope)
        return _constant(test(scalar(term.args[1], scope) - scalar(term.args[0], scope)))

    return rule


def _membership(term: Term, scope: Scope) -> Array:
    written, domain = term.args
    if domain.op == "support":
        return _constant(UNIT)
    if domain.op not in ("set", "range", "interval") or any(map(shape, (written, *domain.args))):
        raise GiveUp
    value, ends = scalar(written, scope), [scalar(end, scope) for end in domain.args]
    if domain.op == "set":
        return _constant(UNIT - multiply(UNIT - indicators.is_zero(value - end) for end in ends))
    if domain.op == "interval":
        return _constant(
            indicators.is_positive(value - ends[0]) * indicators.is_positive(ends[1] - value)
        )
    whole = indicators.is_zero(value - build("floor", value))
    return _constant(whole * indicators.within(value, *ends))


# A proposition's value is its indicator.
_RULES: dict[str, Callable[[Term, Scope], Array]] = {
    **{op: _entrywise(partial(build, op)) for op in (*FUNCTIONS, "max", "min", "pi", "infinity")},
    "add": _entrywise(lambda *parts: add(parts)),
    "neg": _entrywise(Poly.__neg__),
    "hadamard": _entrywise(lambda *parts: multiply(parts)),
    "mul": _product,
    "div": _quotient,
    "pow": _power,
    "cases": _cases,
    "apply": _apply,
    "index": _index,
    "transpose": _transpose,
    "trace": _trace,
    "det": _det,
    "rank": lambda term, scope: _constant(matrices.rank(argument(term.args[0], scope))),
    **{op: partial(_of_a_matrix, op) for op in EIGENVALUES},
    "kron": lambda term, scope: layouts.kron(term, scope),
    "vec": lambda term, scope: layouts.vec(term, scope),
    "diag": lambda term, scope: layouts.diag(term, scope),
    "diagonal": lambda term, scope: lambda place: array(term.args[0], scope)([*place, *place]),
    "norm": _norm,
    "identity": lambda term, scope: of_matrix(lambda i, j: indicators.is_zero(i - j)),
    "ones": lambda term, scope: _constant(UNIT),
    "matrix": lambda term, scope: layouts.blocks(term, scope),
    "sum": _binding(lambda bound, body: sums.total([bound], body)),
    "integral": _binding(lambda bound, body: sums.total([bound], body)),
    "product": _running_product,
    "limit": _binding(lambda bound, body: limits.limit_or_atom([bound], body)),
    "maximum": _binding(lambda bound, body: optima.maximum([bound], body)),
    "minimum": _binding(lambda bound, body: -optima.maximum([bound], -body)),
    "argmax": _optimiser(1),
    "argmin": _optimiser(-1),
    "array": _stacked,
    "at": _at,
    "derivative": _derivative,
    "expect": _expect,
    "joint": _joint,
    "indicator": lambda term, scope: array(term.args[0], scope),
    "true": lambda term, scope: _constant(UNIT),
    "not": _entrywise(lambda holds: UNIT - holds),
    "and": _entrywise(lambda *parts: multiply(parts)),
    "or": _entrywise(lambda *parts: UNIT - multiply(UNIT - part for part in parts)),
    "=": _comparison(lambda gap: indicators.is_zero(gap)),
    "!=": _comparison(lambda gap: UNIT - indicators.is_zero(gap)),
    "<": _comparison(lambda gap: indicators.is_positive(gap)),
    "<=": _comparison(lambda gap: indicators.at_most(NIL, gap)),
    "in": _membership,
}
