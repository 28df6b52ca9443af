"""Show that a function is concave, by the rules that build concave functions from simple ones.

A weight whose sign the facts leave open becomes a proviso. None means that no rule applies, and
says nothing about the function.
"""

from __future__ import annotations

from collections.abc import Collection

from derive.solver.forms.gradients import degree
from derive.solver.forms.products import EULER, Product, chain, is_inner, key, mentions, write
from derive.solver.forms.tidy import Tidy
from derive.terms import ONE, Call, Num, Term

Provisos = list[Term]  # each must be positive


def concave(tidy: Tidy, term: Term, names: Collection[str]) -> Provisos | None:
    """What must be positive for the term to be concave in the names together."""
    provisos: Provisos = []
    for weight, shape_of in tidy.grouped(term, names):
        more = _weighted(tidy, weight, shape_of, names)
        if more is None:
            return None
        provisos += more
    return provisos


def _weighted(tidy: Tidy, weight: Term, part: Product, names: Collection[str]) -> Provisos | None:
    term = write([part])
    if degree(term, names) <= 1:
        return []
    if term.op == "sum":
        return concave(tidy, tidy.scaled(term.args[2], weight), names)
    is_bracketed = any(base.op == "add" and power == ONE for base, power in part.powers)
    if is_bracketed and (opened := tidy.opening(names)(term)).op == "add":
        return concave(tidy, tidy.scaled(opened, weight), names)
    bend = _bend(tidy, part, names)
    return None if bend is None else require(tidy, tidy(-bend * weight))


def require(tidy: Tidy, term: Term) -> Provisos | None:
    """What must be positive for the term not to be negative; None if it cannot be."""
    if tidy.signs.nonnegative(term):
        return []
    if tidy.signs.nonnegative(tidy(-term)):
        return None
    product = tidy.factor(term)
    doubtful = tuple(power for power in product.powers if not tidy.signs.positive(power[0]))
    return [tidy(write([Product(product.number / abs(product.number), doubtful)]))]


def _bend(tidy: Tidy, part: Product, names: Collection[str]) -> Term | None:
    """A term that is positive if the part is convex, and negative if it is concave."""

    def affine(term: Term) -> bool:
        return degree(term, names) <= 1

    if len(part.powers) != 1:
        logs = {b.args[0] for b, e in part.powers if b.op == "log" and e == ONE}
        is_entropy = len(part.powers) == 2 and any(
            (x, ONE) in part.powers and affine(x) for x in logs
        )
        return ONE if is_entropy else None
    base, exponent = part.powers[0]
    if base == EULER:
        return ONE if affine(exponent) else None
    if mentions(exponent, names):
        return None
    if exponent != ONE:
        even = isinstance(exponent, Num) and exponent.value > 0 and exponent.value % 2 == 0
        smooth = affine(base) and (even or tidy.signs.positive(base))
        return exponent * (exponent - 1) if smooth else None
    match base:
        case Call("log", (Call("det", (inside,)) | inside,)) if affine(inside):
            return -ONE
        case Call("abs", (inside,)) | Call("norm", (inside, _)) if affine(inside):
            return ONE
        case Call("max" | "min" as op, parts) if all(map(affine, parts)):
            return ONE if op == "max" else -ONE
        case Call("trace", (Call("mul", word),)):
            cycles = (word[i:] + word[:i] for i in range(len(word)))
            return ONE if any(_is_square(tidy, cycle, names) for cycle in cycles) else None
    return ONE if is_inner(base) and _is_square(tidy, base.args, names) else None


def _is_square(tidy: Tidy, word: tuple[Term, ...], names: Collection[str]) -> bool:
    """Is the word u^T P u, with u affine and P semidefinite or absent?"""
    if degree(chain(word), names) != 2:
        return False
    while mentions(chain(word), names):
        if len(word) < 2 or key(*tidy.flipped(word[:1])) != key(word[-1]):
            return False
        word = word[1:-1]
    return not word or tidy.signs.semidefinite(chain(word))
