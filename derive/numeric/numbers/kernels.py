"""Integrals and series of formals in closed form: Gaussian, gamma, beta and Dirichlet kernels,
powers, and geometric series. Logarithmic factors are derivatives in an exponent."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from flint import arb, fmpq

from derive.numeric.numbers.arrays import assemble, determinant, each, inverse
from derive.numeric.numbers.failures import Divergent
from derive.numeric.numbers.formal import NotFormal, Ring, monomial_of, powers_of
from derive.numeric.numbers.scalars import (
    HALF,
    NIL,
    UNIT,
    Layer,
    Scalar,
    Value,
    divide,
    erf,
    exp,
    gamma,
    is_infinite,
    is_nil,
    log,
    lower_beta,
    lower_gamma,
    may_vanish,
    order,
    power,
    sign,
    sqrt,
    whole_power,
)
from derive.numeric.numbers.tape import differentiate

Terms = dict[int, Scalar]
Moments = Callable[[int], Scalar]  # the integral of a kernel times each monomial
Kernel = Callable[[Ring, Terms], Moments]  # from the terms of the kernel's logarithm
MAX_DEGREE = 250


def integrate(ring: Ring, integrand: Value, kernel: Kernel) -> Value:
    """Split each term into exponentials, which are its kernel, and the rest."""

    @cache
    def against(exponentials: int) -> tuple[Scalar, Moments]:
        ring.budget.spend(20 + ring.count**3)
        logarithm = sum((ring.atoms[j].of * fmpq(k) for j, k in powers_of(exponentials)), NIL)
        exponent = dict(ring.terms(logarithm))
        return exp(exponent.pop(0, NIL)), kernel(ring, exponent)

    def term(monomial: int, weight: Scalar) -> Scalar:
        powers = powers_of(monomial)
        if sum(abs(k) for _, k in powers) > MAX_DEGREE:
            raise NotFormal(ring)
        ring.budget.spend(10)
        exponentials = sum(monomial_of(j, k) for j, k in powers if _kind(ring, j) == "exp")
        scale, moments = against(exponentials)
        return weight * scale * moments(monomial - exponentials)

    def entry(x: Scalar) -> Scalar:
        return sum((term(m, w) for m, w in ring.terms(x).items() if not is_nil(w)), NIL)

    return each(entry, integrand)


def _kind(ring: Ring, atom: int) -> str:
    return "variable" if atom < ring.count else ring.atoms[atom].kind


def _positive(x: Scalar) -> Scalar:
    if sign(x) <= 0:
        raise Divergent
    return x


def over_box(ring: Ring, exponent: Terms) -> Moments:
    """Over the interval between the ring's ends, for every entry."""
    assert ring.ends is not None
    low, high = ring.ends
    degree = max(map(ring.degree, exponent), default=0)
    if is_infinite(low) and is_infinite(high) and degree == 2:
        return _gaussian(ring, exponent)
    if ring.count > 1:
        raise NotFormal(ring)

    def moment(monomial: int) -> Scalar:
        if degree <= 2 and ring.degree(monomial) < math.inf:
            return _by_parts(exponent.get(2, NIL), exponent.get(1, NIL), monomial, low, high)
        if order(low, NIL) < 0:
            raise NotFormal(ring)
        return _on_positives(ring, exponent, monomial)

    return moment


def _gaussian(ring: Ring, exponent: Terms) -> Moments:
    n = ring.count
    linear = assemble((exponent.get(monomial_of(j), NIL) for j in range(n)), (n,))
    precision = np.full((n, n), NIL, object)
    for i, j in np.ndindex(n, n):
        precision[i, j] = exponent.get(monomial_of(i) + monomial_of(j), NIL) * -(1 + (i == j))
    for k in range(1, n + 1):
        minor = determinant(precision[:k, :k])
        if not isinstance(minor, Layer):
            _positive(minor)
    covariance = inverse(precision)
    mean = covariance @ linear
    mass = exp((linear @ mean + n * (2 * arb.pi()).log() - log(minor)) * HALF)

    @cache
    def moment(monomial: int) -> Scalar:
        """Stein's identity: E[x g(x)] = E[x] E[g] + Cov[x] E[grad g]."""
        if not monomial:
            return mass
        if ring.degree(monomial) == math.inf:
            raise NotFormal(ring)
        ring.budget.spend(n)
        j = powers_of(monomial)[0][0]
        rest = monomial - monomial_of(j)
        others = (covariance[j, i] * k * moment(rest - monomial_of(i)) for i, k in powers_of(rest))
        return sum(others, mean[j] * moment(rest))

    return moment


def _by_parts(a: Scalar, b: Scalar, n: int, low: Scalar, high: Scalar) -> Scalar:
    """The integral of x^n exp(a x^2 + b x)."""

    def edge(k: int, x: Scalar) -> Scalar:
        if not is_infinite(x):
            return whole_power(x, k) * exp((a * x + b) * x)
        _positive(-a if not is_nil(a) else -b if x > 0 else b)
        return NIL

    def change(k: int) -> Scalar:
        return edge(k, high) - edge(k, low)

    if is_nil(a) and is_nil(b):
        return change(n + 1) * fmpq(1, n + 1)
    before, current = NIL, NIL
    if is_nil(a):
        for k in range(n + 1):
            current = divide(change(k) - k * current, b)
        return current
    width, centre = sqrt(-a), divide(b, -2 * a)
    ends = [
        fmpq(order(x, NIL)) if is_infinite(x) else erf(width * (x - centre)) for x in (low, high)
    ]
    current = divide(exp(b * centre * HALF) * arb.pi().sqrt() * (ends[1] - ends[0]), 2 * width)
    for k in range(n):
        before, current = current, divide(change(k) - b * current - k * before, 2 * a)
    return current


def _with_logs(ring: Ring, f: Callable[[Terms], Scalar], powers: Terms, logs: list[int]) -> Scalar:
    """The integral f(powers), with a further logarithm of each base in `logs` inside it."""
    if not logs:
        return f(powers)
    base, *rest = logs
    return differentiate(
        lambda s: _with_logs(ring, f, {**powers, base: s}, rest), powers.get(base, NIL), ring.budget
    )[1]


def _as_powers(ring: Ring, exponent: Terms, monomial: int) -> tuple[Terms, list[int], Terms]:
    """The power of each base, the bases whose logarithms are factors, and the rest of the
    exponent. A base is a variable or, if it is a sum, the atom that is its logarithm."""

    def base(atom: int) -> int:
        of = ring.atoms[atom].of
        return atom if len(of.terms) > 1 else powers_of(next(iter(of.terms)))[0][0]

    powers: Terms = defaultdict(lambda: NIL)
    logs, rest = [], {}
    for term, weight in exponent.items():
        (atom, k), *others = powers_of(term)
        if _kind(ring, atom) == "log" and k == 1 and not others:
            powers[base(atom)] += weight
        else:
            rest[term] = weight
    for atom, k in powers_of(monomial):
        if atom < ring.count:
            powers[atom] += k
        elif 0 < k <= 4:
            logs += [base(atom)] * k
        else:
            raise NotFormal(ring)
    return powers, logs, rest


def _on_positives(ring: Ring, exponent: Terms, monomial: int) -> Scalar:
    powers, logs, rest = _as_powers(ring, exponent, monomial)
    sums = sorted({*powers, *logs} - {0})
    if len(sums) + len(rest) > 1:
        raise NotFormal(ring)
    if sums:
        return _with_logs(ring, partial(_beta, ring, sums[0]), powers, logs)
    if rest:
        ((term, weight),) = rest.items()
        if abs(term) > MAX_DEGREE or (logs and not _is_half_line(ring)):
            raise NotFormal(ring)
        return _with_logs(ring, partial(_gamma, ring, term, -weight), powers, logs)
    return _with_logs(ring, partial(_power, ring), powers, logs)


def _is_half_line(ring: Ring) -> bool:
    return ring.ends is not None and is_nil(ring.ends[0]) and is_infinite(ring.ends[1])


def _power(ring: Ring, powers: Terms) -> Scalar:
    """The integral of x^s."""
    assert ring.ends is not None
    s = powers.get(0, NIL) + 1
    if isinstance(s, Layer) and may_vanish(s):
        raise NotFormal(ring)

    def antiderivative(x: Scalar) -> Scalar:
        if is_infinite(x) or is_nil(x):
            _positive(s if is_nil(x) else -s)
            return NIL
        return log(x) if is_nil(s) else divide(power(x, s), s)

    return antiderivative(ring.ends[1]) - antiderivative(ring.ends[0])


def _gamma(ring: Ring, p: int, rate: Scalar, powers: Terms) -> Scalar:
    """The integral of x^s exp(-rate x^p)."""
    assert ring.ends is not None
    shape = (powers.get(0, NIL) + 1) * fmpq(1, p)
    if _is_half_line(ring):
        _positive(shape)
    elif isinstance(shape, Layer) or sign(shape) <= 0 or sign(rate) <= 0:
        raise NotFormal(ring)

    def below(x: Scalar) -> Scalar:
        if is_infinite(x) or is_nil(x):
            return gamma(shape) if is_infinite(x) == (p > 0) else NIL
        return lower_gamma(shape, rate * whole_power(x, p))

    return (below(ring.ends[1]) - below(ring.ends[0])) * power(rate, -shape) * fmpq(1, p)


def _beta(ring: Ring, base: int, powers: Terms) -> Scalar:
    """The integral of x^s (c + m x)^t, from zero."""
    assert ring.ends is not None
    low, high = ring.ends
    c, (m,) = ring.affine(ring.atoms[base].of)
    a, t = powers.get(0, NIL) + 1, powers.get(base, NIL)
    if not is_nil(low) or sign(c) <= 0:
        raise NotFormal(ring)
    if is_infinite(high):
        b, scale = -t - a, divide(c, m)
    elif is_nil(c + m * high):
        b, scale = t + 1, high
    elif isinstance(a + t, Layer) or sign(m) > 0:
        raise NotFormal(ring)
    else:
        scale = divide(c, -m)
        part = lower_beta(_positive(a), t + 1, divide(high, scale))
        return power(c, t) * power(scale, a) * part
    return power(c, t) * power(scale, a) * _beta_function([a, b])


def _beta_function(shapes: list[Scalar]) -> Scalar:
    top = math.prod((gamma(_positive(shape)) for shape in shapes), start=UNIT)
    return divide(top, gamma(sum(shapes, NIL)))


def over_simplex(ring: Ring, exponent: Terms) -> Moments:
    """Over the positive vectors whose entries add up to one."""

    def dirichlet(powers: Terms) -> Scalar:
        return _beta_function([powers.get(j, NIL) + 1 for j in range(ring.count)])

    def moment(monomial: int) -> Scalar:
        powers, logs, rest = _as_powers(ring, exponent, monomial)
        if rest or any(base >= ring.count for base in (*powers, *logs)):
            raise NotFormal(ring)
        return _with_logs(ring, dirichlet, powers, logs)

    return moment


def over_counts(ring: Ring, exponent: Terms) -> Moments:
    """The sum over x = 0, 1, 2, ... of x^n exp(b x), which is a derivative of the geometric sum."""

    def geometric(powers: Terms) -> Scalar:
        return divide(UNIT, _positive(1 - exp(powers[0])))

    def moment(monomial: int) -> Scalar:
        if exponent.keys() - {1} or ring.degree(monomial) > 4:
            raise NotFormal(ring)
        return _with_logs(ring, geometric, {0: exponent.get(1, NIL)}, [0] * monomial)

    return moment
