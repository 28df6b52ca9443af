"""The inequalities of Jensen, Cauchy and Schwarz, and the triangle, for the parts of a claim."""

from __future__ import annotations

from collections.abc import Iterator

from derive.algebra.core import normal
from derive.algebra.core.scalars import signs
from derive.algebra.deciding.inequalities import sign_of_term
from derive.terms import Call, Num, Term, call, shape

_AROUND = dict.fromkeys(["add", "neg", "mul", "div", "pow", "sqrt", "abs", "exp", "log"])
MOST_PARTS = 40


def instances(gap: Term, scope: normal.Scope) -> Iterator[Term]:
    """Terms that are not negative. They are about parts of the gap that nothing binds."""
    parts = [gap]
    for part in parts:
        if len(parts) < MOST_PARTS and part.op in _AROUND:
            parts += (arg for arg in part.args if arg.args and not shape(arg) and arg not in parts)
    for part in parts:
        yield from _jensen(part, scope)
        yield from _cauchy_schwarz(part)
        yield from _triangle(part, scope)


def _jensen(term: Term, scope: normal.Scope) -> Iterator[Term]:
    """For a convex or concave function of a mean."""
    place = int(term.op == "div")
    if term.op not in _AROUND or term.args[place].op != "expect" or shape(term.args[place]):
        return
    body, *held = term.args[place].args
    side = _curvature(term, sign_of_term(body, scope))
    inside = Call(term.op, (*term.args[:place], body, *term.args[place + 1 :]))
    if side:
        yield side * (call("expect", inside, *held) - term)


def _curvature(function: Term, sign: int) -> int:
    """One if it is convex where its argument has these signs, minus one if concave, else zero."""
    positive = sign == signs.POSITIVE
    match function:
        case Call("exp" | "abs"):
            return 1
        case Call("pow", (_, Num(p))) if p > 0 and p % 2 == 0:
            return 1
        case Call("pow", (_, Num(p))) if positive:
            return -1 if 0 < p < 1 else 1
        case Call("div", (Num(top), _)) if positive and top > 0:
            return 1
        case Call("sqrt") if not sign & signs.NEGATIVE:
            return -1
    return 0


def _cauchy_schwarz(term: Term) -> Iterator[Term]:
    """For a product of a row and a column, or a sum or a mean of a product of scalars."""
    place = {"expect": 0, "sum": 2}.get(term.op)
    product = term if place is None else term.args[place]
    if product.op != "mul" or len(product.args) != 2:
        return
    a, b = product.args
    if place is None and (a.op != "transpose" or len(shape(b)) != 1):
        return
    if place is not None and shape(a) + shape(b):
        return

    def square(x: Term) -> Term:
        if place is None:
            return x.T * x
        return Call(term.op, (*term.args[:place], x * x, *term.args[place + 1 :]))

    first, second = square(a.args[0] if place is None else a), square(b)
    lengths = call("sqrt", first) * call("sqrt", second)
    yield from (first, second, first * second - term**2)
    yield from (lengths - bound for bound in (term, -term, call("abs", term)))


def _triangle(term: Term, scope: normal.Scope) -> Iterator[Term]:
    if term.op not in ("abs", "norm"):
        return
    inside, *order = term.args
    if order and sign_of_term(order[0] - 1, scope) & signs.NEGATIVE:
        return

    def length(x: Term) -> Term:
        return call(term.op, x, *order)

    if inside.op == "add":
        yield call("add", *map(length, inside.args)) - term
    elif inside.op == "sum":
        yield call("sum", *inside.args[:2], length(inside.args[2])) - term
