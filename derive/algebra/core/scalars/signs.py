"""What signs a polynomial can have, as a set of three bits, and whether it is whole."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from itertools import permutations

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import matrices
from derive.algebra.core.scalars import rational
from derive.algebra.form import letters
from derive.algebra.form.poly import (
    INDICATORS,
    NIL,
    Atom,
    Monomial,
    Poly,
    Rational,
    coefficients,
    domain_of,
    key,
    only,
    walk,
)
from derive.algebra.form.workspace import remembered, workspace
from derive.terms.operators import EIGENVALUES

NEGATIVE, ZERO, POSITIVE = 1, 2, 4
ANY, NOT_NEGATIVE, NOT_POSITIVE, NOT_ZERO = 7, 6, 3, 5
DEPTH = 3  # how many bounds and known signs one argument may use
MOST_TERMS = 24
# Atoms that might not have been made, had more signs been known.
_SIGN_SENSITIVE = {"abs", "parity", "is_positive", "pow", "sum", "limit", "argmax"}


def _of_number(value: Rational) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value else ZERO


def flipped(sign: int) -> int:
    return sign & ZERO | (sign & NEGATIVE) << 2 | (sign & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    return (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0) | a & ZERO


def plus(a: int, b: int) -> int:
    if (a | b) & NOT_ZERO == NOT_ZERO:
        return ANY
    return (a | b) & NOT_ZERO | a & b & ZERO


def is_nonnegative(poly: Poly) -> bool:
    return not sign(poly) & NEGATIVE


def is_nonzero(poly: Poly) -> bool:
    return not sign(poly) & ZERO


def _is_settled(found: int) -> bool:
    return found in (NEGATIVE, ZERO, POSITIVE)


@remembered
def sign(poly: Poly) -> int:
    found = unfactored_sign(poly)
    if _is_settled(found) or not 1 < len(poly.terms) <= MOST_TERMS:
        return found
    weight, factors = rational.factorise(poly)
    return found & _of_product(factors, weight) or found


def unfactored_sign(poly: Poly) -> int:
    return _search(poly, DEPTH if len(poly.terms) <= MOST_TERMS else 0)


def _of_product(factors: Monomial, weight: Rational) -> int:
    found = _of_number(weight)
    for base, exponent in factors:
        factor = atom_sign(base)
        if exponent % 2 != 1:
            factor = factor & ZERO | (POSITIVE if factor & NOT_ZERO else 0)
        found = times(found, (factor & NOT_ZERO or factor) if exponent < 0 else factor)
    return found


@remembered
def _search(poly: Poly, depth: int) -> int:
    if (single := poly.atom) is not None:
        return atom_sign(single)
    found = reduce(plus, (_of_product(*term) for term in poly.terms.items()), ZERO)
    return _refined(poly, found, depth)


def _refined(poly: Poly, found: int, depth: int) -> int:
    if depth and not _is_settled(found):
        workspace().spend()
        for other in _arguments(poly, depth - 1):
            found = found & other or found
            if _is_settled(found):
                break
    return found


def _arguments(poly: Poly, depth: int) -> Iterator[int]:
    """Signs that follow from writing the polynomial as a multiple of a known one, plus a rest."""
    if not poly.free:
        yield knowledge.numerical_sign(poly)
    for known, known_sign in workspace().known_signs:
        shared = next((m for m in known.terms if m and m in poly.terms), None)
        if shared is not None:
            ratio = Fraction(poly.terms[shared]) / known.terms[shared]
            rest, part = poly - known * ratio, times(_of_number(ratio), known_sign)
            yield plus(part, _search(rest, depth)) if rest else part
    if workspace().signs_throughout and (pattern := _pattern(poly)):
        yield workspace().signs_throughout.get(pattern, ANY)
    for base in poly.atoms():
        if (bounds := knowledge.bounds(base)) and (parts := coefficients(poly, base)).keys() - {
            0
        } == {1}:
            yield from _at_bounds(parts[1], parts.get(0, NIL), bounds, depth)


def _at_bounds(
    slope: Poly, rest: Poly, bounds: list[tuple[Poly, int]], depth: int
) -> Iterator[int]:
    """A line lies on one side of its value at a bound, and between its values at two."""
    if (direction := _search(slope, 0)) not in (ANY, NOT_ZERO):
        for value, gap in bounds:
            yield plus(times(direction, gap), _search(slope * value + rest, depth))
        return
    for (low, above), (high, below) in permutations(bounds, 2):
        if not above & NEGATIVE and not below & POSITIVE:
            first, second = (_search(slope * value + rest, depth) for value in (low, high))
            if above & below & ZERO:  # Either end may be reached.
                yield first | second | plus(first, second)
            else:
                yield plus(times(first, flipped(below)), times(second, above))


@remembered
def _pattern(poly: Poly) -> tuple[int, object] | None:
    """What stays of a polynomial in one bound variable, or one free index, when that is renamed."""
    positions = workspace().positions
    names = [name for name in poly.free if name[0] == "#"] or list(poly.free & positions.keys())
    if len(names) != 1:
        return None
    variable = next((a for a in walk(poly) if a.op == "variable" and a.name == names[0]), None)
    domain = variable and (variable.domain or knowledge.axis_of(variable))
    return (key(poly, {names[0]: "any"}), domain) if domain else None


def atom_sign(base: Atom) -> int:
    memory = workspace().memory
    if base not in memory:
        memory[base] = ANY  # Bounds may refer to each other.
        memory[base] = _own_sign(base)
        memory[base] = _refined(base.poly, memory[base], DEPTH)
    found: int = memory[base]
    return found


def _own_sign(base: Atom) -> int:
    match base.op, base.args:
        case "prime" | "pi" | "infinity", _:
            return POSITIVE
        case "exp", (exponent,):  # A power of zero is written as an exponential too.
            logs = (a.args[0] for a in walk(exponent) if a.op == "log")
            return POSITIVE if all(map(is_nonzero, logs)) else NOT_NEGATIVE
        case "abs", (x,):
            return POSITIVE | sign(x) & ZERO
        case "group" | "erf" | "arctan" | "arcsin" | "erfinv", (x,):
            return unfactored_sign(x)
        case "log", (x,):
            inner = x.atoms()[0]
            value = inner.args[0] if inner.op == "group" else x
            known = POSITIVE if inner.op in ("prime", "pi") else _search(value - 1, DEPTH)
            return ANY if atom_sign(inner) & NEGATIVE else known
        case "gamma", (x,):
            return POSITIVE if is_nonnegative(x) else NOT_ZERO
        case "trigamma", _:
            return POSITIVE
        case op, (matrix,) if op in EIGENVALUES:
            return matrices.definiteness_of(only(matrix))
        case "parity", _:
            return NOT_ZERO
        case "is_zero" | "is_positive" | "joint" | "rank", _:
            return NOT_NEGATIVE
        case "expect", (body, *_):
            found = sign(body)
            return ANY if found & NOT_ZERO == NOT_ZERO else found
        case "sum", (body,):
            return reduce(times, map(measure, base.bound), plus(sign(body), sign(body)))
        case "entry" | "trace" | "det", _:
            return matrices.sign_of(base)
    return ANY


def measure(variable: Atom) -> int:
    kind, ends, _ = domain_of(variable)
    if kind == "interval":
        return sign(ends[1] - ends[0])
    return POSITIVE if kind == "range" and is_nonnegative(ends[1] - ends[0]) else NOT_NEGATIVE


def learn(poly: Poly, known: int, throughout: bool = False) -> None:
    """Record a sign, with what it says of the factors: here, or throughout a variable's domain."""
    space = workspace()
    if poly.number is not None or not known & (before := sign(poly)) or not before & ~known:
        return
    weight, factors = rational.factorise(poly)
    insides = [(a.args[0] if a.op == "group" else a.poly, a, e) for a, e in factors]
    learnt = [(poly, known)]
    if not known & ZERO:
        learnt += [(inside, NOT_ZERO) for inside, _, _ in insides]
    open_factors = [
        row for row in insides if row[2] % 2 and atom_sign(row[1]) & NOT_ZERO == NOT_ZERO
    ]
    if len(open_factors) == 1:
        inside, base, _ = open_factors[0]
        rest = _of_product(tuple(f for f in factors if f[0] is not base), weight)
        if not rest & known & ZERO:
            learnt.append((inside, times(rest & NOT_ZERO, known)))
    for part, found in dict.fromkeys(learnt):
        if not throughout:
            space.known_signs.append((part, found))
        elif (pattern := _pattern(part)) and (opposite := _pattern(-part)):
            found &= space.signs_throughout.get(pattern, ANY)
            space.signs_throughout |= {pattern: found, opposite: flipped(found)}
    space.memory = {}
    if known != NOT_ZERO and any(a.op in _SIGN_SENSITIVE for a in space.atoms.values()):
        space.forms = {}


def is_contradictory() -> bool:
    """Do the signs of the factors rule out what is known of a product?"""
    products = ((rational.factorise(poly), known) for poly, known in workspace().known_signs)
    return any(not _of_product(factors, weight) & known for (weight, factors), known in products)


@contextmanager
def supposing(poly: Poly, known: int) -> Iterator[None]:
    """Work in one case of a proof by cases."""
    space = workspace()
    before = space.known_signs, space.memory, space.forms
    space.known_signs, space.forms = list(space.known_signs), {}
    try:
        learn(poly, known)
        yield
    finally:
        space.known_signs, space.memory, space.forms = before


def is_integer(poly: Poly) -> bool:
    return all(
        weight.denominator == 1
        and all(e > 0 and e.denominator == 1 and _is_whole(base) for base, e in factors)
        for factors, weight in poly.terms.items()
    )


@remembered
def _is_whole(base: Atom) -> bool:
    if base.op == "variable":
        return knowledge.is_whole(base)
    if base.op == "sum":
        return is_integer(base.args[0]) and all(domain_of(v).kind == "range" for v in base.bound)
    if base.op in ("entry", "trace"):
        return all(
            letter.power == 1
            and (letter.base.op == "ones" or knowledge.is_whole(letters.variable_of(letter)))
            for letter in letters.word_of(base)
        )
    return base.op in (*INDICATORS, "floor", "parity", "rank", "block", "place")
