"""Rational functions. A denominator is a `group`: an irreducible polynomial, held as an atom."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations
from math import gcd, lcm

from derive.algebra.core.scalars import signs
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Monomial,
    Poly,
    Rational,
    add,
    atom,
    monomial,
    rank_of,
    tidy,
)
from derive.algebra.form.rewriting import builds
from derive.algebra.form.workspace import Undefined, remembered, workspace

MOST_TERMS, HIGHEST_DEGREE = 400, 40  # of a polynomial that is factorised

Factors = tuple[Rational, Monomial]


@builds("group")
def _ungrouped(inside: Poly) -> Poly:
    return inside


def _content(poly: Poly) -> Monomial:
    """The lowest power of each atom."""
    rows = [dict(factors) for factors in poly.terms]
    lowest = ((a, min(row.get(a, 0) for row in rows)) for a in poly.atoms())
    return tuple((a, exponent) for a, exponent in lowest if exponent)


def _divided(poly: Poly, by: Monomial) -> Poly:
    inverse = tuple((a, -exponent) for a, exponent in by)
    workspace().spend(len(poly.terms))
    return add(monomial(factors + inverse, weight) for factors, weight in poly.terms.items())


def numerator(poly: Poly) -> Poly:
    """The polynomial times its denominators."""
    below = tuple(factor for factor in _content(poly) if factor[1] < 0)
    return _divided(poly, below) if below else poly


@remembered
def factorise(poly: Poly) -> Factors:
    """A number and powers of atoms, groups among them, whose product is the polynomial."""
    found: dict[Atom, Rational] = {}
    while len(poly.terms) > 1 and (content := _content(poly)):
        for base, exponent in content:
            found[base] = found.get(base, 0) + exponent
        poly = _divided(poly, content)
    if not poly:
        return 0, ()
    weight: Rational = 1
    for part, times in _irreducibles(poly):
        scale, factors = _as_factor(part)
        weight *= scale**times
        for base, exponent in factors:
            found[base] = found.get(base, 0) + exponent * times
    return tidy(weight), tuple((base, tidy(e)) for base, e in found.items() if e)


def leading(poly: Poly) -> Monomial:
    """The first monomial, in an order that multiplication respects."""
    order = sorted(poly.atoms(), key=_precedence, reverse=True)
    return max(poly.terms, key=lambda factors: [dict(factors).get(a, 0) for a in order])


def _precedence(of: Atom) -> tuple[bool, int, int]:
    return any(name.startswith("#") for name in of.free), of.rank, of.id


def primitive(poly: Poly) -> tuple[Rational, Poly]:
    """A scale, and the multiple with coprime whole coefficients of a standard sign."""
    weights = poly.terms.values()
    scale = Fraction(gcd(*(c.numerator for c in weights)), lcm(*(c.denominator for c in weights)))
    if poly.terms[max(poly.terms, key=lambda m: (bool(m), rank_of(m)))] < 0:
        scale = -scale
    return tidy(scale), poly * (1 / scale)


def _as_factor(poly: Poly) -> Factors:
    if len(poly.terms) == 1:
        ((factors, weight),) = poly.terms.items()
        return weight, factors
    scale, inside = primitive(poly)
    if not signs.unfactored_sign(inside) & signs.POSITIVE:
        scale, inside = -scale, -inside
    return scale, ((atom("group", inside), 1),)


def _irreducibles(poly: Poly) -> list[tuple[Poly, int]]:
    exponents: dict[Atom, list[Rational]] = {}
    for factors in poly.terms:
        for base, exponent in factors:
            exponents.setdefault(base, []).append(exponent)
    if len(poly.terms) == 1 or len(poly.terms) > MOST_TERMS or [1] in exponents.values():
        return [(poly, 1)]
    roots = {base: lcm(*(e.denominator for e in found)) for base, found in exponents.items()}
    rows = {
        tuple(int(dict(factors).get(base, 0) * root) for base, root in roots.items()): weight
        for factors, weight in poly.terms.items()
    }
    if max(map(sum, rows)) > HIGHEST_DEGREE:
        return [(poly, 1)]
    workspace().spend(len(rows) * len(roots))

    from flint import fmpq, fmpq_mpoly_ctx

    ring = fmpq_mpoly_ctx.get(("x", len(roots)), "lex")
    exact = {row: fmpq(c.numerator, c.denominator) for row, c in rows.items()}
    scale, parts = ring.from_dict(exact).factor()

    def term(row: tuple[int, ...], weight: fmpq) -> Poly:
        factors = zip(roots.items(), row, strict=False)
        powers = [(base, Fraction(int(e), root)) for (base, root), e in factors if e]
        return monomial(powers, Fraction(int(weight.p), int(weight.q)))

    found = [(add(term(*row) for row in part.terms()), int(times)) for part, times in parts]
    return [(term((), scale), 1), *found]


def reciprocal(poly: Poly) -> Poly:
    weight, factors = factorise(poly)
    if not weight:
        raise Undefined
    return monomial([(base, -exponent) for base, exponent in factors], 1 / Fraction(weight))


def divide(top: Poly, bottom: Poly) -> Poly:
    """The quotient in lowest terms."""
    (a, above), (b, below) = factorise(top), factorise(bottom)
    if not b:
        raise Undefined
    return monomial([*above, *((base, -e) for base, e in below)], Fraction(a) / b) if a else NIL


def cancel(poly: Poly) -> Poly:
    """Over one denominator, in lowest terms."""
    if any(base.op == "group" for base in poly.atoms()):
        return divide(poly, UNIT)
    return poly


def partial_fractions(poly: Poly) -> Poly:
    """The same value with numerators reduced, so that equal functions share their monomials."""
    done, pending = [], poly
    while pending:
        steps = []
        for factors, weight in pending.terms.items():
            if (step := _reduced(factors)) is None:
                done.append(Poly({factors: weight}))
            else:
                steps.append(step * weight)
        workspace().spend(len(steps))
        pending = add(steps)
    return add(done)


def _reduced(factors: Monomial) -> Poly | None:
    powers = dict(factors)
    below = [base for base, exponent in factors if exponent < 0]
    for group in (base for base in below if base.op == "group"):
        inside = group.args[0]
        head = leading(inside)
        if all(powers.get(base, 0) >= exponent for base, exponent in head):
            rest = _divided(Poly({factors: 1}), head)
            tail = inside - Poly({head: inside.terms[head]})
            whole = _divided(rest, ((group, -1),))
            return (whole - rest * tail) * (1 / Fraction(inside.terms[head]))
    for first, second in combinations(below, 2):
        if "group" in (first.op, second.op) and (step := _separated(factors, first, second)):
            return step
    return None


def _separated(factors: Monomial, first: Atom, second: Atom) -> Poly | None:
    """1 / (p q) as two fractions, where a combination of p and q is a number."""
    p, q = (base.args[0] if base.op == "group" else base.poly for base in (first, second))
    head = leading(p)
    if head not in q.terms:
        return None
    ratio = Fraction(p.terms[head]) / q.terms[head]
    if not (gap := (p - q * ratio).number):
        return None
    parts = monomial((*factors, (first, 1))) - monomial((*factors, (second, 1)), ratio)
    return parts * (1 / Fraction(gap))
