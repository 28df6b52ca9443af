"""Integrals of one monomial: Gaussian, gamma and beta kernels, antiderivatives, substitutions.

Convergence is assumed, and with it the signs that it needs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from derive.algebra.core import knowledge
from derive.algebra.core.calculus import derivatives, limits, sums
from derive.algebra.core.probability import gaussians
from derive.algebra.core.scalars import functions, indicators, powers, rational, signs
from derive.algebra.form.poly import (
    HALF,
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Poly,
    Rational,
    absolute,
    add,
    atom,
    coefficients,
    collect,
    domain_of,
    dummy,
    is_smooth,
    linear,
    monomial,
    number,
    split,
    walk,
)
from derive.algebra.form.rewriting import at, build
from derive.algebra.form.workspace import Undefined

HIGHEST_POWER = 12


def closed_form(x: Atom, factors: Monomial) -> Poly | None:
    low, high = domain_of(x).ends
    if x.shape:
        whole = (low, high) == (-functions.infinity(), functions.infinity())
        return gaussians.integral(x, factors) if whole else None
    if low == high:
        return NIL
    body = Poly({factors: 1})
    if not is_smooth(body, x.name) or _crosses_a_pole(x, factors):
        return None
    for method in (_in_fractions, _by_kernel, _by_antiderivative, _by_substitution):
        with suppress(Undefined):
            if (value := method(x, body, low, high)) is not None:
                return value
    return None


def _crosses_a_pole(x: Atom, factors: Monomial) -> bool:
    for base, exponent in factors:
        if exponent <= -1 and (line := linear(powers.inside(base), x)):
            values = [line[0] * end + line[1] for end in domain_of(x).ends]
            if all(UNIT in [indicators.is_positive(v * side) for v in values] for side in (1, -1)):
                return True
    return False


def _in_fractions(x: Atom, body: Poly, low: Poly, high: Poly) -> Poly | None:
    """On an endless range the fractions could diverge, so they are integrated together."""
    parts = rational.partial_fractions(body)
    if parts == body or any(a.op == "exp" for a in body.atoms()):
        return None
    found = [
        (_antiderivative(x, factors), weight)
        for factors, weight in collect(parts, lambda a: x.name in a.free).items()
    ]
    if any(primitive is None for primitive, _ in found):
        return None
    return _between(
        x, add(primitive * weight for primitive, weight in found if primitive), low, high
    )


def _by_antiderivative(x: Atom, body: Poly, low: Poly, high: Poly) -> Poly | None:
    primitive = _antiderivative(x, next(iter(body.terms)))
    return None if primitive is None else _between(x, primitive, low, high)


def _between(x: Atom, primitive: Poly, low: Poly, high: Poly) -> Poly | None:
    values = []
    for end, side in ((low, 1), (high, -1)):
        value = None
        if not functions.is_infinite(end):
            with suppress(Undefined):
                value = at(primitive, x, end)
        if value is None:
            value = limits.limit(primitive, x, end, side, finite=True)
        if value is None or functions.is_infinite(value):
            return None
        values.append(value)
    if functions.is_infinite(low) and functions.is_infinite(high) and _is_lopsided(x, primitive):
        return None
    return values[1] - values[0]


def _is_lopsided(x: Atom, primitive: Poly) -> bool:
    """No sign of a makes exp(a x) fade at both ends, though one sign does so at each."""
    ends = (functions.infinity(), -functions.infinity())
    if all(limits.limit(primitive, x, end, 1) is not None for end in ends):
        return False
    mirrored = primitive * at(primitive, x, -x.poly)
    return limits.limit(mirrored, x, ends[0], 1, finite=True) != NIL


class _Kernel(NamedTuple):
    """x^power exp(sum of rates[q] x^q), times |group|^groups[group] and logarithms."""

    power: Poly
    rates: dict[Rational, Poly]
    groups: dict[Atom, Poly]
    logs: Monomial


def _kernel(x: Atom, factors: Monomial) -> _Kernel | None:
    logs, others = split(factors, lambda base: base.op == "log")
    for base, exponent in others:
        if base.op not in ("variable", "exp", "group"):
            return None
        if base.op == "group" and signs.atom_sign(base) & signs.NEGATIVE and exponent % 2:
            return None
    found = _Kernel(NIL, {}, {}, logs)
    for inner, weight in collect(powers.exponent_of(others), lambda a: x.name in a.free).items():
        if len(inner) != 1:
            return None
        ((base, exponent),) = inner
        argument = base.args[0].atom if base.op == "log" and exponent == 1 else None
        if base is x:
            found.rates[exponent] = weight
        elif argument is x:
            found = found._replace(power=weight)
        elif argument and argument.op == "group":
            found.groups[argument] = weight
        else:
            return None
    return found


def _by_kernel(x: Atom, body: Poly, low: Poly, high: Poly) -> Poly | None:
    """The gamma and beta integrals from zero. A logarithm is a derivative in an exponent."""
    kernel = _kernel(x, next(iter(body.terms)))
    if low or kernel is None or not knowledge.is_ordered(low, high):
        return None
    nudges: list[Atom] = []
    for log, times in kernel.logs:
        inner, nudge = log.args[0].atoms()[0], dummy(Domain("point"))
        if times not in range(1, 3) or (inner is not x and inner.op != "group"):
            return None
        nudges += [nudge] * int(times)
        if inner is x:
            kernel = kernel._replace(power=kernel.power + nudge.poly)
        else:
            kernel.groups[inner] = kernel.groups.get(inner, NIL) + nudge.poly
    if not signs.sign(kernel.power + 1) & signs.POSITIVE and min(kernel.rates, default=1) > 0:
        return None
    value = _beta(x, kernel, high) if kernel.groups else _gamma(kernel, high)
    if value is None:
        return None
    for nudge in nudges:
        value = derivatives.derivative(value, nudge)
    for nudge in nudges:
        value = at(value, nudge, NIL)
    return value


def _positive_power(base: Poly, exponent: Poly) -> Poly:
    return powers.exp(exponent * powers.log(base))


def _gamma(kernel: _Kernel, high: Poly) -> Poly | None:
    if len(kernel.rates) != 1:
        return None
    ((q, rate),) = kernel.rates.items()
    order = (kernel.power + 1) * (1 / Fraction(q))
    if signs.is_nonnegative(rate) or not signs.sign(order) & signs.POSITIVE:
        return None
    if functions.is_infinite(high):
        signs.learn(rate, signs.NEGATIVE)
        mass = functions.gamma(order)
    elif q == 1 and signs.sign(rate) == signs.NEGATIVE and order.number is None:
        mass = build("lower_gamma", order, -rate * high)
    else:
        return None
    return mass * _positive_power(rate, -order) * (1 / Fraction(absolute(q)))


def _beta(x: Atom, kernel: _Kernel, high: Poly) -> Poly | None:
    """x^p |a + b x^q|^r, up to the root of the bracket or to infinity."""
    if kernel.rates or len(kernel.groups) != 1:
        return None
    ((group, r),) = kernel.groups.items()
    parts = coefficients(group.args[0], x)
    q = max(parts)
    if parts.keys() != {0, q} or any(x.name in part.free for part in parts.values()):
        return None
    order = (kernel.power + 1) * (1 / Fraction(q))
    if functions.is_infinite(high) and signs.is_nonnegative(parts[0] * parts[q]):
        other = -r - order
    elif not functions.is_infinite(high) and not at(group.args[0], x, high):
        other = r + 1
    else:
        return None
    if not signs.sign(other) & signs.POSITIVE:
        return None
    beta = functions.gamma(order) * functions.gamma(other)
    scale = _positive_power(parts[0], r + order) * _positive_power(parts[q], -order)
    return rational.divide(beta * scale, functions.gamma(order + other) * q)


def _antiderivative(x: Atom, factors: Monomial) -> Poly | None:
    body, degree = Poly({factors: 1}), dict(factors).get(x, 0)
    kernel = _kernel(x, factors)
    natural = degree in range(HIGHEST_POWER) and kernel and kernel.power == number(degree)
    if (
        kernel
        and natural
        and kernel.rates
        and not kernel.groups
        and not kernel.logs
        and kernel.rates.keys() <= {1, 2}
    ):
        return _of_exponential(x, int(degree), kernel.rates, monomial((*factors, (x, -degree))))
    for guess in _guesses(x, factors):
        slope = rational.cancel(derivatives.derivative(guess, x))
        if slope and x.name not in (scale := rational.divide(body, slope)).free:
            return guess * scale
    return _by_parts(x, factors)


def _of_exponential(x: Atom, degree: int, rates: dict[Rational, Poly], wave: Poly) -> Poly | None:
    """Of x^degree exp(a x^2 + b x), where `wave` is the exponential."""
    a, b = rates.get(2, NIL), rates.get(1, NIL)
    if not a:
        found = [rational.divide(wave, b)]
        for p in range(1, degree + 1):
            found.append(rational.divide(x.poly**p * wave - found[-1] * p, b))
        return found[-1]
    if any(map(functions.is_infinite, domain_of(x).ends)):
        signs.learn(a, signs.NEGATIVE)
    if signs.sign(a) & signs.POSITIVE:
        return None
    half, root = rational.reciprocal(a * 2), functions.sqrt(-a)
    height = powers.exp(-b * b * half * HALF) * functions.sqrt(functions.pi())
    found = [NIL, rational.divide(height, root * 2) * build("erf", root * (x.poly + b * half))]
    for p in range(degree):
        found.append((x.poly**p * wave - found[-2] * p - found[-1] * b) * half)
    return found[-1]


def _guesses(x: Atom, factors: Monomial) -> Iterator[Poly]:
    """Functions whose derivative may be a multiple of the integrand."""
    body = Poly({factors: 1})
    yield body * x.poly
    yield body
    exponential = monomial(split(factors, lambda base: base.op == "exp")[0])
    yield exponential
    for base, exponent in factors:
        inside = powers.inside(base)
        yield body * inside
        yield powers.log(inside) if exponent == -1 else monomial([(base, exponent + 1)])
        if base.op in ("sin", "cos"):
            yield build("cos" if base.op == "sin" else "sin", *base.args)
        if base.op == "group":
            yield exponential * monomial([(base, exponent + 1)])
            yield from _arcs(x, inside)
        if base.op == "apply":
            for taken in base.args[0].atoms():
                fewer = rational.divide(base.args[0], taken.poly)
                yield atom("apply", fewer, *base.args[1:], name=base.name).poly


def _arcs(x: Atom, quadratic: Poly) -> Iterator[Poly]:
    parts = coefficients(quadratic, x)
    if (
        parts.keys() <= {0, 1, 2}
        and 2 in parts
        and all(x.name not in c.free for c in parts.values())
    ):
        a, b, c = (parts.get(degree, NIL) for degree in (2, 1, 0))
        if gap := a * c * 4 - b * b:
            argument = rational.divide(a * x.poly * 2 + b, powers.magnitude(gap, HALF))
            yield from (build(op, argument) for op in ("arctan", "arcsin"))


def _by_parts(x: Atom, factors: Monomial) -> Poly | None:
    """Differentiate the logarithms, or else a whole power of x beside a sine or cosine."""
    plain, others = split(factors, lambda base: base.op == "log" and base.args[0] == x.poly)
    if not plain and any(base.op in ("sin", "cos") for base, _ in factors):
        plain, others = split(factors, lambda base: base is x)
    if not plain or plain[0][1] not in range(1, 5):
        return None
    if (inner := _antiderivative(x, others)) is None:
        return None
    outer = Poly({plain: 1})
    rest = collect(inner * derivatives.derivative(outer, x), lambda a: x.name in a.free)
    parts = [outer * inner]
    for term, weight in rest.items():
        if dict(term).get(plain[0][0], 0) >= plain[0][1]:
            return None
        if (primitive := _antiderivative(x, term)) is None:
            return None
        parts.append(-primitive * weight)
    return add(parts)


def _by_substitution(x: Atom, body: Poly, low: Poly, high: Poly) -> Poly | None:
    """Move towards a form that the other methods know, or that other integrals share."""
    infinity, log_x = functions.infinity(), atom("log", x.poly)
    inside = [a for a in walk(body) if x.name in a.free]
    if line := _line_to_straighten(x, body, inside):
        return _straightened(x, body, *line)
    if any(a.op in ("apply", "joint") for a in inside):
        return None
    if (low, high) == (-infinity, NIL):
        return _straightened(x, body, -UNIT, NIL)
    if (low, high) == (-infinity, infinity) and any(a.op == "group" for a in inside):
        halves = ((low, NIL), (NIL, high))
        values = [sums.over("interval", a, b, partial(at, body, x)) for a, b in halves]
        return (
            None if any(a.op == "sum" for value in values for a in value.atoms()) else add(values)
        )
    is_lognormal = any(a.op == "exp" and 2 in coefficients(a.args[0], log_x) for a in inside)
    if is_lognormal and signs.atom_sign(x) == signs.POSITIVE and knowledge.is_ordered(low, high):
        if low and signs.sign(low) != signs.POSITIVE:
            return None
        start = powers.log(low) if low else -infinity
        stop = high if high == infinity else powers.log(high)
        return sums.over("interval", start, stop, lambda u: at(body * x.poly, x, powers.exp(u)))
    return None


def _line_to_straighten(x: Atom, body: Poly, inside: list[Atom]) -> tuple[Poly, Poly] | None:
    """What an unknown function is applied to, or else the centre of the only bracket."""
    arguments = [arg for a in inside if a.op == "apply" for arg in a.args[1:]]
    arguments += [a.args[0] for a in inside if a.op == "outcome"]
    lines = [linear(argument, x) for argument in arguments if x.name in argument.free]
    groups = [a.args[0] for a in inside if a.op == "group"]
    is_polynomial = max(coefficients(body, x)) in range(HIGHEST_POWER)
    if not arguments and len(groups) == 1 and is_polynomial and atom("log", x.poly) not in inside:
        line = linear(derivatives.derivative(groups[0], x), x) or linear(groups[0], x)
        lines = [(UNIT, rational.divide(line[1], line[0]))] if line else []
    known = [
        line for line in lines if line and signs.sign(line[0]) in (signs.POSITIVE, signs.NEGATIVE)
    ]
    if not known or len(known) < len(lines) or (UNIT, NIL) in known:
        return None
    return min(known, key=lambda line: (line[0].rank, line[1].rank))


def _straightened(x: Atom, body: Poly, slope: Poly, offset: Poly) -> Poly:
    """The integral in u = slope x + offset."""
    direction, step = 1 if signs.sign(slope) == signs.POSITIVE else -1, rational.reciprocal(slope)
    low, high = [
        end * direction if functions.is_infinite(end) else end * slope + offset
        for end in domain_of(x).ends
    ][::direction]
    value = sums.over("interval", low, high, lambda u: at(body, x, (u - offset) * step))
    return value * step * direction
