"""Solving one equation for a scalar, an entry, a vector or a matrix.

Solutions are those for general values of the other symbols: coefficients are divided by.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import derivatives, sums
from derive.algebra.core.scalars import functions, powers, rational, signs
from derive.algebra.form.letters import Entries, Letter, Words, table, word_of
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Poly,
    coefficients,
    collect,
    domain_of,
    index_up_to,
    monomial,
    only,
    walk,
)
from derive.algebra.form.rewriting import build, replace, substitute
from derive.algebra.form.workspace import Undefined

DEPTH = 4
_UNDO = {"erf": "erfinv", "erfinv": "erf", "arctan": "tan", "arcsin": "sin"}


def roots(residual: Poly, x: Atom, depth: int = DEPTH) -> list[Poly]:
    """Values of a scalar atom at which the residual is zero, among those that it can have."""
    found = [
        root
        for base, exponent in rational.factorise(residual)[1]
        if exponent > 0 and depth and x in walk(base.poly)
        for root in _roots_of_factor(powers.inside(base), x, depth - 1)
    ]
    return [root for root in dict.fromkeys(found) if _is_admissible(root, x, residual)]


def _is_admissible(root: Poly, x: Atom, residual: Poly) -> bool:
    with suppress(Undefined):
        value = replace(residual, {x: root})
        return bool(signs.sign(root) & signs.atom_sign(x) and signs.sign(value) & signs.ZERO)
    return False


def _roots_of_factor(poly: Poly, x: Atom, depth: int) -> list[Poly]:
    inside = [base for base in poly.atoms() if x in walk(base.poly)]
    if len(inside) == 1 and inside[0].op != "exp":
        values = _powers_solved(poly, inside[0])
        return (
            values
            if inside[0] is x
            else [r for v in values for r in _undone(inside[0], v, x, depth)]
        )
    parts = collect(poly, lambda base: base in inside)
    if all(base.op == "log" for base in inside):
        scale = next(weight for factors, weight in parts.items() if factors)
        return roots(powers.exp(rational.divide(poly, scale)) - 1, x, depth)
    if len(parts) == 2 and any(base.op == "exp" for base in inside):
        a, b = (weight * Poly({factors: 1}) for factors, weight in parts.items())
        if signs.sign(a * b) & signs.NEGATIVE:
            return roots(powers.log(a) - powers.log(b), x, depth)
    return []


def _powers_solved(poly: Poly, base: Atom) -> list[Poly]:
    """Of a x^q + c, or of a quadratic."""
    parts = coefficients(poly, base)
    degree = max(parts)
    if parts.keys() <= {0, degree}:
        value = -rational.divide(parts.get(0, NIL), parts[degree])
        if degree == 1 or not value:
            return [value]
        size = powers.magnitude(value, 1 / Fraction(degree))
        if degree % 2 == 1:
            return [size * rational.divide(value, powers.magnitude(value))]
        if not signs.sign(value) & signs.POSITIVE:
            return []
        signs.learn(value, signs.NOT_NEGATIVE)
        size = powers.magnitude(value, 1 / Fraction(degree))
        return [size, -size] if degree % 2 == 0 else [size]
    if (
        parts.keys() != {0, 1, 2}
        or signs.sign(gap := parts[1] ** 2 - parts[0] * parts[2] * 4) == signs.NEGATIVE
    ):
        return []
    signs.learn(gap, signs.NOT_NEGATIVE)
    return [
        rational.divide(functions.sqrt(gap) * side - parts[1], parts[2] * 2) for side in (1, -1)
    ]


def _undone(base: Atom, value: Poly, x: Atom, depth: int) -> list[Poly]:
    """Where a function of the unknown takes a value."""
    if base.op in ("log", "abs"):
        size = powers.exp(value) if base.op == "log" else value
        return [root for side in (1, -1) for root in roots(base.args[0] - size * side, x, depth)]
    if base.op in _UNDO:
        return roots(base.args[0] - build(_UNDO[base.op], value), x, depth)
    return roots(base.args[0] - value, x, depth) if base.op == "group" else []


def solve_vector(residual: Poly, i: Atom, x: Atom, member: Sequence[Poly]) -> Poly | None:
    """The entry i of the vector at which a residual that is linear in it vanishes."""
    size = domain_of(i).ends[1]
    if size != x.shape[-1]:
        return None
    residual, j = _essential(residual, x), index_up_to(size)
    slope = derivatives.derivative(residual, x, [*member, j.poly])
    if x.name in slope.free or not slope:
        return None
    rest = residual - sums.total([j], slope * words.element(x, [*member, j.poly]))
    if x.name in rest.free and not member:
        return None
    before, found = _stripped(words.as_words(residual, i, None) or {}, x)
    if before:
        return solve_vector(words.from_words(found, i.poly, UNIT), i, x, member)
    inverse = matrices.power(matrices.base_entries(table((i, j), slope)), size, -1)
    k = index_up_to(size)
    return -sums.total([k], inverse(i.poly, k.poly) * substitute(rest, {i.name: k.poly}))


def _essential(residual: Poly, x: Atom) -> Poly:
    """Without scalar factors that depend on the unknown and cannot vanish."""
    weight, factors = rational.factorise(residual)
    dropped = [
        (a, -e)
        for a, e in factors
        if x.name in a.free and (e < 0 or not signs.atom_sign(a) & signs.ZERO)
    ]
    return monomial([*factors, *dropped], weight) if dropped else residual


def _stripped(matrix: Words, x: Atom) -> tuple[bool, Words]:
    """Without a square letter that begins every word."""
    firsts = {word[0] if word else None for word in matrix}
    first = firsts.pop() if len(firsts) == 1 else None
    if first is None or first.rows != first.columns or x.name in first.base.free:
        return False, matrix
    return True, {word[1:]: weight for word, weight in matrix.items()}


def solve_matrix(residual: Poly, i: Atom, j: Atom, x: Atom, member: Sequence[Poly]) -> Poly | None:
    """The entry (i, j) of X, where the equation is L X R = C in X or in its inverse."""
    rows, columns = x.shape[-2:]
    if (domain_of(i).ends[1], domain_of(j).ends[1]) != (rows, columns):
        return None
    letter = word_of(only(words.element(x, [*member, i.poly, j.poly])))[0]
    letter = Letter(letter.base)
    entries = matrices.base_entries(table((i, j), _essential(residual, x)))
    forms = [entries]
    if rows == columns:
        own = words.entries_of(letter)
        left = matrices.product(own, rows, entries)
        forms += [left, matrices.product(entries, rows, own), matrices.product(left, rows, own)]
    for form in forms:
        for target in (letter, letter.T, letter.inverse, letter.inverse.T)[
            : 4 if rows == columns else 1
        ]:
            if (value := _isolated(form, i, j, target)) is not None:
                value = value if target.power == 1 else matrices.power(value, rows, -1)
                return value(j.poly, i.poly) if target.transposed else value(i.poly, j.poly)
    return None


def _isolated(form: Entries, i: Atom, j: Atom, target: Letter) -> Entries | None:
    residual = form(i.poly, j.poly)
    fixed = collect(residual, lambda base: target.base in walk(base.poly)).get((), NIL)
    found = words.as_words(residual - fixed, i, j)
    if not found or any(target.base in walk(weight) for weight in found.values()):
        return None
    sides = []
    for word, weight in found.items():
        places = [at for at, x in enumerate(word) if target.base in walk(x.base.poly)]
        if len(places) != 1 or word[places[0]] != target:
            return None
        sides.append((word[: places[0]], word[places[0] + 1 :], weight))
    if len({right for _, right, _ in sides}) == 1:
        before, after = {left: weight for left, _, weight in sides}, {sides[0][1]: UNIT}
    elif len({left for left, _, _ in sides}) == 1:
        before, after = {sides[0][0]: UNIT}, {right: weight for _, right, weight in sides}
    else:
        return None
    rows, columns = target.rows, target.columns
    left = matrices.power(partial(words.from_words, before), rows, -1)
    right = matrices.power(partial(words.from_words, after), columns, -1)
    constant = matrices.base_entries(table((i, j), -fixed))
    return matrices.product(matrices.product(left, rows, constant), columns, right)
