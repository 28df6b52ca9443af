"""Random exact values: numbers between ends, matrices with traits, and smooth functions."""

from __future__ import annotations

import math
from collections.abc import Set
from enum import Enum, auto
from random import Random
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq

from derive.numeric.core.domains import Region
from derive.numeric.needs.uses import Style
from derive.numeric.numbers.arrays import Array, assemble, identity, inverse, stack
from derive.numeric.numbers.failures import Rejected, Undefined
from derive.numeric.numbers.scalars import (
    NIL,
    Scalar,
    Value,
    ball,
    divide,
    exp,
    floor,
    is_infinite,
    order,
    whole,
)


class Texture(Enum):
    GENERIC = auto()  # of moderate size, and free of coincidences
    WILD = auto()  # also tiny, huge, or close to an end
    SIMPLE = auto()  # small whole numbers and fractions
    SIMPLEST = auto()
    TIED = auto()  # zero where that is allowed, else one

    @property
    def is_simple(self) -> bool:
        return self not in (Texture.GENERIC, Texture.WILD)


_SIMPLEST = [fmpq(k) for k in (0, 1, 1, -1, 2)]
_SIMPLE = [fmpq(k) for k in (1, -1, 2, -2, 3)]
_FRACTIONS = [fmpq(1, 2), fmpq(1, 3), fmpq(2, 3), fmpq(1, 4), fmpq(3, 4)]
_REACH = dict(zip(Texture, (6, 12, 3, 2, 0), strict=True))  # of whole numbers


class Interval(NamedTuple):
    low: Scalar = -math.inf
    high: Scalar = math.inf
    open_low: bool = True
    open_high: bool = True

    def above(self, end: Scalar, strict: bool) -> Interval:
        side = order(end, self.low)
        tighter = side > 0 or (side == 0 and strict)
        return Interval(end, self.high, strict, self.open_high) if tighter else self

    def below(self, end: Scalar, strict: bool) -> Interval:
        side = order(end, self.high)
        tighter = side < 0 or (side == 0 and strict)
        return Interval(self.low, end, self.open_low, strict) if tighter else self

    def holds(self, x: Scalar) -> bool:
        return order(x, self.low) >= self.open_low and order(self.high, x) >= self.open_high

    def styled(self, style: Style) -> Interval:
        """The part in that style, if there is one."""
        low, high = style.value
        part = self if low is None else self.above(fmpq(low), True)
        part = part if high is None else part.below(fmpq(high), True)
        return part if order(part.low, part.high) < 0 else self

    def whole_ends(self) -> tuple[float, float]:
        low, high = self.low, self.high
        if not is_infinite(low):
            low = whole(floor(low)) + 1 if self.open_low else -whole(floor(-low))
        if not is_infinite(high):
            high = -whole(floor(-high)) - 1 if self.open_high else whole(floor(high))
        return low, high


def draw_whole(rng: Random, within: Interval, style: Style, texture: Texture) -> Scalar:
    low, high = within.styled(Style.POSITIVE if style is Style.FRACTION else style).whole_ends()
    if low > high:
        low, high = within.whole_ends()
    if low > high:
        raise Rejected
    reach = _REACH[texture]
    first, last = max(low, min(high, 0) - reach), min(high, max(low, 0) + reach)
    return fmpq(rng.randint(int(first), int(last)))


def draw_real(rng: Random, within: Interval, style: Style, texture: Texture) -> Scalar:
    within = within if style is Style.ANY else within.styled(style)
    low, high = within.low, within.high
    if texture.is_simple:
        ends = [end for end in (low, high) if type(end) is fmpq]
        wholes = _SIMPLE if texture is Texture.SIMPLE else _SIMPLEST + ends
        if options := list(filter(within.holds, wholes)) or list(filter(within.holds, _FRACTIONS)):
            return options[0] if texture is Texture.TIED else rng.choice(options)
        share = distance = rng.choice(_FRACTIONS)
    else:
        share, distance = fmpq(rng.randint(8, 93), 101), fmpq(rng.randint(20, 290), 97)
        distance += fmpq(distance.q == 1, 97)
    if texture is Texture.WILD:
        share = rng.choice((share, share**3, 1 - share**3))
        distance *= fmpq(10) ** rng.choice((-2, -1, -1, 0, 0, 0, 1, 1, 2))
    if is_infinite(low) and is_infinite(high):
        return distance if rng.random() < 0.5 else -distance
    if is_infinite(low) or is_infinite(high):
        return _rounded(high - distance if is_infinite(low) else low + distance)
    if order(high, low) < (within.open_low or within.open_high):
        raise Rejected
    return _rounded(low + (high - low) * share)


def draw_scale(rng: Random, texture: Texture) -> Scalar:
    """A factor for a whole function or random variable, whose size nothing bounds."""
    return fmpq(10) ** (rng.choice((-4, 0, 0, 4)) if texture is Texture.WILD else 0)


def _rounded(x: Scalar) -> Scalar:
    return ball(x).mid().fmpq() if type(x) is arb and abs(x) < 1e100 and abs(x) > 1e-100 else x


def draw_matrix(rng: Random, traits: Set[str], entries: Array, singular: bool) -> Array:
    """A matrix with the traits, made from random entries. It is `singular` only if it may be."""
    if entries.ndim > 2:
        return stack([draw_matrix(rng, traits, member, singular) for member in entries])
    rows, columns = entries.shape
    if "orthonormal" in traits:
        return _orthonormal(rng, rows, columns, "symmetric" in traits)
    if rows != columns:
        return entries
    if "idempotent" in traits:
        return _projection(rng, entries, "symmetric" in traits)
    below, above = np.tril_indices(rows, -1), np.triu_indices(rows, 1)
    if traits & {"is_diagonal", "upper_triangular"}:
        entries[below] = NIL
    if traits & {"is_diagonal", "lower_triangular", "semidefinite"}:
        entries[above] = NIL
    if "semidefinite" in traits:
        if singular and "invertible" not in traits and "full_rank" not in traits and rows > 1:
            entries[:, -1] = NIL
        return np.asarray(entries.dot(entries.T))
    if "symmetric" in traits:
        entries[above] = entries.T[above]
    return entries


def _orthonormal(rng: Random, rows: int, columns: int, symmetric: bool) -> Array:
    """A product of reflections."""
    if columns > rows:
        raise Rejected
    result = identity(rows)
    for _ in range(1 if symmetric else rng.choice((2, 3))):
        v = assemble((fmpq(rng.choice((-3, -2, -1, 1, 2, 3, 4))) for _ in range(rows)), (rows,))
        result = result - divide(np.outer(2 * v, v.dot(result)), v.dot(v))
    return result[:, :columns]


def _projection(rng: Random, entries: Array, symmetric: bool) -> Array:
    rank = rng.randint(1, max(1, len(entries) - 1))
    onto = entries[:, :rank]
    along = onto.T if symmetric else entries[:rank]
    try:
        return np.asarray(onto.dot(inverse(along.dot(onto))).dot(along))
    except Undefined:
        raise Rejected from None


def draw_node(rng: Random, region: Region, k: int) -> Value:
    """The kth of some points that are spread over a region. It moves smoothly with the ends."""
    low, high = region.low, region.high

    def entry() -> Scalar:
        share = fmpq(rng.randint(5, 96), 101)
        distance = fmpq(2 * k + rng.randint(0, 1)) if region.kind == "whole" else 3 * share
        if is_infinite(low) and is_infinite(high):
            return distance if region.kind != "real" else 2 * distance - 3
        if is_infinite(low) or is_infinite(high):
            return high - distance if is_infinite(low) else low + distance
        return low + (high - low) * share

    node = assemble((entry() for _ in range(math.prod(region.sizes))), region.sizes)
    if region.kind == "definite" and len(region.sizes) > 1:
        return draw_matrix(rng, {"semidefinite"}, node, singular=False)
    return divide(node, node.sum()) if region.kind == "simplex" else node


class SmoothFunction:
    """c + u + v^2 + exp(-w^2) for random affine forms u, v and w, squeezed into an interval.

    Against the usual kernels it integrates in closed form. In a simple one w is zero.
    """

    def __init__(self, rng: Random, arity: int, within: Interval, texture: Texture) -> None:
        def form(denominator: int, small: tuple[int, ...]) -> list[Scalar]:
            if texture.is_simple:
                return [fmpq(rng.choice(small)) for _ in range(arity)] + [NIL]
            signs = (rng.choice((1, -1)) for _ in range(arity + 1))
            return [fmpq(sign * rng.randint(3, 12), denominator) for sign in signs]

        self.within, self.simple = within, texture.is_simple
        self.scale = draw_scale(rng, texture)
        self.linear, self.squared, self.bump = form(7, (0, 1, 2)), form(13, (1, -1)), form(23, (0,))

    def __call__(self, inputs: list[Scalar]) -> Scalar:
        def at(form: list[Scalar]) -> Scalar:
            return sum((x * weight for x, weight in zip(inputs, form, strict=False)), form[-1])

        v, w = at(self.squared), at(self.bump)
        positive = v * v + abs(self.linear[-1]) + exp(-w * w)
        positive = positive if self.scale == 1 else positive * self.scale
        low, high = self.within.low, self.within.high
        if is_infinite(low) and is_infinite(high):
            return at(self.linear) + positive * (1 if self.squared[-1] >= 0 else -1)
        if is_infinite(low) or is_infinite(high):
            return high - positive if is_infinite(low) else low + positive
        return low + divide(high - low, 1 + positive)
