"""Integrals, series and limits by approximation. The radius of a result is an estimate of its
error and no bound, except from `verified_integral`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import count, dropwhile, pairwise

from flint import acb, arb, ctx, fmpq

from derive.numeric.numbers.arrays import each, entries, magnitude, sizes_of
from derive.numeric.numbers.failures import (
    Budget,
    Divergent,
    Infinite,
    Intractable,
    TooCostly,
    Undefined,
)
from derive.numeric.numbers.scalars import (
    NIL,
    Layer,
    Scalar,
    Value,
    ball,
    divide,
    is_infinite,
    may_vanish,
    to_float,
)

Integrand = Callable[[Value], Value]
ERROR = 1e-10
NEGLIGIBLE = 1e-15
SMALLEST_GAP = 1e-300  # One below this is lost as a float.
FINEST_STEP = 6  # halvings
FURTHEST = 4.5
MAX_TERMS = 1500
LEVIN_TERMS = 40
REMOTE_TERM = 10**6  # which shows terms that rise again
FIRST_MEMBERS = range(2, 27)
NO_LIMIT = "a limit could not be found"


def _blurred(terms: list[Value]) -> Value:
    """A sum that is uncertain in every term, and so in its derivatives too."""
    blur = arb(1, ERROR)
    return sum((term * blur for term in terms), NIL)


@lru_cache(maxsize=4096)
def _node(t: float, infinite_ends: int, precision: int) -> tuple[arb, arb]:
    """The double exponential map onto (0, 1), (0, inf) or the line, and its slope."""
    u, slope = (arb.pi() / 2 * f(arb(t)) for f in (arb.sinh, arb.cosh))
    if infinite_ends == 2:
        return u.sinh(), u.cosh() * slope
    if infinite_ends == 1:
        return u.exp(), u.exp() * slope
    return 1 / (1 + (-2 * u).exp()), slope / (2 * u.cosh() ** 2)


def integral(f: Integrand, low: Scalar, high: Scalar, budget: Budget) -> Value:
    """Tanh-sinh quadrature, with low < high. The step is halved until the sum settles."""
    infinite_ends = is_infinite(low) + is_infinite(high)
    start = NIL if infinite_ends == 2 else high if is_infinite(low) else low
    scale = high - low if not infinite_ends else -1 if infinite_ends == is_infinite(low) else 1

    def term(t: float) -> Value:
        x, slope = _node(t, infinite_ends, ctx.prec)
        return f(start + scale * x) * (slope if infinite_ends else slope * scale)

    terms, before = [term(0)], budget.left
    term(0.25)  # The cost of a second node tells early if the rest can be afforded.
    budget.require(50 * (before - budget.left))
    reach = [side * _extend(terms, (term(side * k / 2) for k in count(1))) for side in (-1, 1)]
    total, mass = sum(terms, NIL), sum(map(magnitude, terms))
    for halvings in range(2, FINEST_STEP + 1):
        first, last = (int(t * 2**halvings) for t in reach)
        new = [term(k / 2**halvings) for k in range(first + 1, last, 2)]
        terms += new
        added, mass = sum(new, NIL), mass + sum(map(magnitude, new))
        if magnitude(added - total) <= 100 * ERROR * mass and halvings > 2:
            return _blurred(terms) * fmpq(1, 2**halvings)
        total = total + added
    raise Intractable("an integral could not be computed")


def _extend(terms: list[Value], outwards: Iterator[Value]) -> float:
    """Add terms at steps of one half until they are negligible. Gives the distance reached."""
    largest, small = max(map(magnitude, terms)), 0
    for k in range(1, int(2 * FURTHEST) + 1):
        try:
            terms.append(next(outwards))
        except Undefined:
            if small:
                return (k - 1) / 2
            raise
        largest = max(largest, size := magnitude(terms[-1]))
        small = small + 1 if size <= NEGLIGIBLE * largest < math.inf else 0
        if small > 1 and largest:
            return k / 2
    if not size <= ERROR * largest < math.inf:
        raise Divergent
    return FURTHEST


def verified_integral(f: Integrand, low: Scalar, high: Scalar) -> arb | None:
    """An enclosure, if the integrand is a number that is analytic on a finite interval."""
    if not {type(low), type(high)} <= {fmpq, arb}:
        return None
    failures: list[Exception] = []

    def guarded(z: acb, analytic: bool) -> acb:
        """Arb cannot pass an exception on, and takes a NaN as a request to subdivide."""
        try:
            return acb("nan") if failures else acb(f(z))
        except Undefined:
            pass
        except Exception as failure:  # Much of the evaluator takes real numbers only.
            failures.append(failure)
        return acb("nan")

    result = acb.integral(guarded, low, high, rel_tol=2.0**-50, abs_tol=2.0**-70, eval_limit=1500)
    return result.real if not failures and result.real.rel_accuracy_bits() > 30 else None


def series(term: Callable[[int], Value], least: int = 0) -> Value:
    """term(0) + term(1) + ..., extrapolated if the terms fall too slowly. They may change their
    ways up to the `least` number of them."""
    terms, sizes, largest = [], [], 0.0
    for k in range(MAX_TERMS):
        terms.append(term(k))
        sizes.append(magnitude(terms[-1]))
        largest = max(largest, sizes[-1])
        if k < least:
            continue
        if k >= (12 if largest else 100) and max(sizes[-4:]) <= NEGLIGIBLE * largest < math.inf:
            with suppress(Undefined, TooCostly):
                if magnitude(term(REMOTE_TERM)) > largest:
                    break
            return _blurred(terms)
        if k == least + 2 * LEVIN_TERMS and _keeps_growing(sizes):
            raise Divergent
        if k == least + LEVIN_TERMS * 3 // 2 and (tail := _extrapolated(terms[least:])) is not None:
            return _blurred(terms[:least]) + tail
    raise Intractable("a series converges too slowly to be summed, if at all")


def _extrapolated(terms: list[Value]) -> Scalar:
    """The sum of the series of numbers that starts so, or None. The transform sums divergent ones
    too, so the terms must fall and, if they have one sign, faster than 1 / k."""
    if sizes_of(terms[-1]) or not magnitude(terms[-1]) < 0.9 * magnitude(terms[len(terms) // 2]):
        return None
    a, b, c = map(to_float, terms[-3:])
    # For terms like (k + shift)^-p, this difference tends to 1 / p.
    if a * b > 0 and not (a != b != c and b / (b - c) - a / (a - b) < 0.95):
        return None
    short, long = _levin(terms[: len(terms) * 3 // 4]), _levin(terms)
    settled = short is not None and long is not None and _settled(short, long)
    return _blurred([long]) if settled else None


def _keeps_growing(sizes: list[float]) -> bool:
    """At an undiminished rate, unlike x^k / k! for a large x."""
    early, middle, late = (sizes[len(sizes) * k // 4 - 1] for k in (2, 3, 4))
    return 0 < early <= middle <= late and late / middle >= (middle / early) ** 0.6


def _levin(terms: list[Scalar]) -> Scalar:
    """Levin's u-transform of the partial sums, after any leading zeros."""
    terms = list(dropwhile(may_vanish, terms))
    if not terms or any(map(may_vanish, terms)):
        return None
    n, partial, top, bottom = len(terms) - 1, NIL, NIL, NIL
    for j, term in enumerate(terms):
        partial = partial + term
        weight = divide(arb((-1) ** j * math.comb(n, j)) * arb(j + 1) ** (n - 2), term)
        top, bottom = top + weight * partial, bottom + weight
    return None if may_vanish(bottom) else divide(top, bottom)


def _settled(a: Value, b: Value) -> bool:
    return magnitude(a - b) <= ERROR / 10 * magnitude(b) < math.inf


def limit(f: Integrand, target: Scalar) -> Value:
    """From each side on which the function is defined. Logarithms settle only much closer."""
    near = _towards(
        f, target, [fmpq(2 ** (ctx.prec // 4)), fmpq(3 ** (ctx.prec // 5))]
    )  # even, odd
    if (found := _common_value(near)) is not None:
        return found
    if not sizes_of(near[0]) and all(magnitude(x) > 1e8 for x in near):
        _raise_if_infinite(near[::2], near[1::2])
    with suppress(Undefined):
        nearer = _towards(f, target, [arb(2) ** 2**40, arb(2) ** 2**50])
        if (found := _common_value(nearer)) is not None:
            return found
    raise Intractable(NO_LIMIT)


def _towards(f: Integrand, target: Scalar, steps: list[Scalar]) -> list[Value]:
    """The values at these distances from zero, or at their reciprocals from the target."""
    sides = [1 if target > 0 else -1] if is_infinite(target) else [1, -1]
    found: list[Value] = []
    for side in sides:
        try:
            with ctx.workprec(4 * ctx.prec):  # So near the target, most digits may cancel.
                found += [f(side * x if is_infinite(target) else target + side / x) for x in steps]
        except Undefined:
            if not found and side == sides[-1]:
                raise
            if _has_a_value(f, target + side * fmpq(1, 64)):  # so it only overflows
                raise Intractable(NO_LIMIT) from None
    for x in (x for x in entries(found[-1]) if isinstance(x, Layer)):
        x.plain()  # An integral falls back on numbers.
        raise Intractable("a limit is differentiated")
    return found


def _has_a_value(f: Integrand, x: Scalar) -> bool:
    with suppress(Undefined):
        return f(x) is not None
    return False


def _common_value(values: list[Value]) -> Value:
    last = values[-1]
    gaps = (x for value in values for x in entries(value - last))
    gap = max(float(ball(x).abs_upper()) for x in gaps)
    if not gap <= 1e-8 * max(1.0, magnitude(last)) < math.inf:
        return None
    return each(lambda x: x * arb(1, ERROR) + arb(0, 4 * gap + SMALLEST_GAP), last)


def _raise_if_infinite(near: list[Scalar], nearer: list[Scalar]) -> None:
    for side in (1, -1):
        if all(side * b > 100 * side * a > 0 for a, b in zip(near, nearer, strict=True)):
            raise Infinite(side)


def limit_of_sequence(f: Callable[[int], Value]) -> Value:
    """From its first members, for a sequence whose late ones are out of reach."""
    members = [f(n) for n in FIRST_MEMBERS]
    changes = [b - a for a, b in pairwise(members)]
    if magnitude(members[0]) and all(may_vanish(x) for change in changes for x in entries(change)):
        return _blurred(members[:1])
    if (rest := _extrapolated(changes)) is None:
        raise Intractable(NO_LIMIT)
    return members[0] + rest
