"""Deciding that a normal form is zero, where its atoms are related.

Each pass keeps the value and brings related atoms closer to one form. If none ends in zero, the
proof goes by cases on an indicator, a sign or a variable with few values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from contextlib import suppress

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import matrices, words
from derive.algebra.core.calculus import sums
from derive.algebra.core.probability import expectations, joints
from derive.algebra.core.scalars import functions, powers, rational, signs
from derive.algebra.deciding import word_rules
from derive.algebra.deciding.conditions import Conditions, Equation
from derive.algebra.form.poly import (
    HALF,
    INDICATORS,
    NIL,
    UNIT,
    Atom,
    Domain,
    Poly,
    add,
    collect,
    domain_of,
    split_terms,
    walk,
)
from derive.algebra.form.rewriting import at, opened, replace, substitute, transform
from derive.algebra.form.workspace import Contradiction, Undefined

MOST_SPLITS = 6
MOST_WEIGHTED_SUMS = 4  # inside each other


def _is_plainly_zero(poly: Poly) -> bool:
    return not poly or not rational.numerator(poly)


def stages(poly: Poly, conditions: Conditions) -> Iterator[Poly]:
    """The polynomial in ever more reduced forms."""
    yield poly
    passes: list[tuple[tuple[str, ...], Callable[[Poly], Poly]]] = [
        ((), conditions.apply),
        (("joint",), lambda p: conditions.apply(transform(p, joints.made_concrete))),
        (("group",), _in_partial_fractions),
        (("table",), lambda p: transform(p, word_rules.without_rank_one)),
        (("table",), lambda p: transform(p, matrices.determinant_lemma)),
        (("entry", "trace"), lambda p: conditions.apply(word_rules.reduce(p, conditions.words))),
        ((), lambda p: p if (line := _interpolated(p)) is p else conditions.apply(line)),
        (("sum",), _from_one_point),
        (("sum",), lambda p: transform(p, _mirrored)),
        (("sum",), lambda p: _with_weights(p, conditions)),
        (("gamma",), lambda p: transform(p, _duplicated)),
    ]
    used = {base.op for base in walk(poly)}
    for needs, change in passes:
        if not needs or not used.isdisjoint(needs):
            with suppress(Undefined):
                if (changed := change(poly)) != poly:
                    yield (poly := changed)
                    used = {base.op for base in walk(poly)}


def vanishes(poly: Poly, conditions: Conditions, splits: int = MOST_SPLITS) -> bool:
    for poly in stages(poly, conditions):  # noqa: B020
        if _is_plainly_zero(poly):
            return True
    return by_cases(poly, splits, lambda part, left: vanishes(part, conditions, left))


def is_constant(poly: Poly, names: Set[str], conditions: Conditions) -> bool:
    """Is the polynomial shown not to depend on the named variables?"""
    for form in stages(split_terms(poly, names)[0], conditions):
        if names.isdisjoint(form.free) or names.isdisjoint(rational.cancel(form).free):
            return True
    return vanishes(split_terms(form, names)[0], conditions)


def _in_partial_fractions(poly: Poly) -> Poly:
    """Inside exponents and sums, where denominators cannot be cleared."""

    def change(base: Atom) -> Poly | None:
        return None if any(inner.op == "group" for inner in walk(base.poly)) else base.poly

    def exponents(whole: Poly) -> Poly:
        parts = collect(whole, lambda base: base.op == "exp")
        return add(
            c * powers.exp(rational.partial_fractions(rational.cancel(powers.exponent_of(m))))
            for m, c in parts.items()
        )

    def finish(part: Poly) -> Poly:
        part = exponents(part)
        return (
            rational.partial_fractions(part)
            if any(n[0] == "#" for n in part.free - poly.free)
            else part
        )

    return transform(poly, change, finish)


def _with_weights(poly: Poly, conditions: Conditions) -> Poly:
    """Weighted sums as words, which an inverse can cancel. That is kept only if it gives zero."""
    inverted = (base for base in walk(poly) if base.op == "table")
    if not any(inner.op == "sum" for base in inverted for inner in base.args[0].atoms()):
        return poly
    form = poly
    for _ in range(MOST_WEIGHTED_SUMS):
        if (changed := transform(form, words.with_diagonal)) == form:
            break
        form = changed
    reduced = word_rules.reduce(form, conditions.words)
    return reduced if _is_plainly_zero(reduced) else poly


def _is_averaged(base: Atom, poly: Poly) -> bool:
    """Is a random atom also inside an expectation, where its value here says nothing?"""
    names = expectations.randomness(base)
    return bool(names) and any(a.op == "expect" and a.free & names for a in walk(poly))


def _interpolated(poly: Poly) -> Poly:
    """A function of a variable with two values is a line through them."""

    def finish(part: Poly) -> Poly:
        for base in list(walk(part)):
            values = knowledge.few_values(base)
            if (
                len(values) == 2
                and base.free <= part.free
                and base.poly != part
                and (values[1] - values[0]).number
                and not _is_averaged(base, part)
            ):
                with suppress(Undefined):
                    first, second = (replace(part, {base: value}) for value in values)
                    share = rational.divide(base.poly - values[0], values[1] - values[0])
                    part = first + (second - first) * share
        return part

    if not any(len(knowledge.few_values(base)) == 2 for base in walk(poly)):
        return poly
    return transform(poly, finish=finish)


def _from_one_point(poly: Poly) -> Poly:
    """Start all integrals at one point, so that neighbouring ranges join."""
    single = [a for a in poly.atoms() if a.op == "sum" and domain_of(a.bound[0]).kind == "interval"]
    single = [a for a in single if len(a.bound) == 1 and not a.bound[0].shape]
    ends = [end for a in single for end in domain_of(a.bound[0]).ends]
    finite = (end for end in ends if not functions.is_infinite(end))
    start = min(finite, key=lambda end: (bool(end.free), end.constant), default=None)
    start = -functions.infinity() if -functions.infinity() in ends else start
    if start is None or len({domain_of(a.bound[0]) for a in single}) < 2:
        return poly

    def change(base: Atom) -> Poly:
        if base not in single:
            return base.poly
        (x,), (body,) = opened(base)
        low, high = (
            sums.over("interval", start, end, lambda u: at(body, x, u)) for end in domain_of(x).ends
        )
        return high - low

    return transform(poly, change)


def _mirrored(base: Atom) -> Poly | None:
    """A sum over a triangle is the square and its diagonal, less the other triangle."""
    inner = [a for a in base.args[0].atoms() if a.op == "sum"] if base.op == "sum" else []
    if len(base.bound) != 1 or len(inner) != 1 or len(inner[0].bound) != 1:
        return None
    (i,), (j,) = base.bound, inner[0].bound
    kind, ends, _ = domain_of(i)
    if domain_of(j) != Domain(kind, (*ends[:1], i.poly)) or kind not in ("range", "interval"):
        return None
    outer = rational.divide(base.args[0], inner[0].poly)
    if inner[0] in outer.atoms():
        return None
    (low, high), body = ends, outer * inner[0].args[0]

    def term(a: Poly, b: Poly) -> Poly:
        return substitute(body, {i.name: a, j.name: b})

    def row(a: Poly) -> Poly:
        whole = sums.over(kind, low, high, lambda b: term(a, b))
        other = sums.over(kind, low, a, lambda b: term(b, a))
        return whole - other + (term(a, a) if kind == "range" else NIL)

    return (base.poly + sums.over(kind, low, high, row)) * HALF


def _duplicated(base: Atom) -> Poly | None:
    """Legendre's formula, for a gamma function whose argument has even coefficients."""
    if base.op != "gamma" or not base.args[0].free:
        return None
    z = base.args[0] * HALF
    if any(weight.denominator != 1 for factors, weight in z.terms.items() if factors):
        return None
    both = functions.gamma(z) * functions.gamma(z + HALF)
    return rational.divide(both * powers.power(UNIT * 2, z * 2 - 1), functions.sqrt(functions.pi()))


def by_cases(poly: Poly, splits: int, holds: Callable[[Poly, int], bool]) -> bool:
    """Split on one atom. `holds` gets the polynomial in each case, and the splits left."""
    if not splits:
        return False
    inside = [a for a in walk(poly) if a.free <= poly.free and not _is_averaged(a, poly)]
    with suppress(Undefined):
        for base in inside:
            if base.op in (*INDICATORS, "abs"):
                inner = base.args[0].atom
                edge = powers.inside(inner) if inner else base.args[0]
                if not any(a.op in (*INDICATORS, "abs") for a in walk(edge)):
                    return _by_sign(poly, base, edge, lambda part: holds(part, splits - 1))
        for base in inside:
            if values := knowledge.few_values(base):
                return all(holds(replace(poly, {base: value}), splits - 1) for value in values)
    return False


def _by_sign(poly: Poly, base: Atom, edge: Poly, holds: Callable[[Poly], bool]) -> bool:
    cases = [signs.NOT_ZERO] if base.op == "is_zero" else [signs.POSITIVE, signs.NEGATIVE]
    if base.op == "abs":
        cases = [signs.NOT_NEGATIVE, signs.NEGATIVE]
    possible = signs.sign(edge)
    for case in (case for case in cases if case & possible):
        with signs.supposing(edge, case & possible):
            if not signs.is_contradictory() and not holds(transform(poly)):
                return False
    if base.op == "abs" or not possible & signs.ZERO:
        return True
    with signs.supposing(edge, signs.ZERO):
        try:
            rules = Conditions([Equation(edge)])
        except Contradiction:
            return True
        return signs.is_contradictory() or holds(rules.apply(transform(poly)))
