"""Scalars that are formulas in some variables, so that they can be integrated or solved exactly.

A `Formal` is a polynomial, with negative powers too, in atoms. The atoms are the variables of
its `Ring`, and exponentials and logarithms of other formals. So x^a is exp(a log x). Whatever
does not fit raises `NotFormal`, and the ring's owner falls back on numbers.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Literal, NamedTuple, NoReturn

import numpy as np

from derive.numeric.numbers.arrays import Sizes, assemble
from derive.numeric.numbers.failures import Budget
from derive.numeric.numbers.scalars import (
    HALF,
    NIL,
    UNIT,
    Function,
    Layer,
    Scalar,
    Value,
    absolute,
    divide,
    exp,
    is_infinite,
    is_nil,
    log,
    may_vanish,
    new_level,
    order,
    reciprocal,
    shortened,
    sign,
    sqrt,
    whole_power,
)

BITS = 24  # A monomial is one integer, whose signed digits of this width are its powers.
MAX_POWER = 1 << 10


class NotFormal(Exception):
    """`kink` is where a condition on the ring's one variable changes, if that is the obstacle."""

    def __init__(self, ring: Ring, kink: Scalar = None) -> None:
        self.ring, self.kink = ring, kink


class Atom(NamedTuple):
    kind: Literal["exp", "log"]
    of: Formal


def monomial_of(atom: int, power: int = 1) -> int:
    return power << BITS * atom


@lru_cache(maxsize=4096)
def powers_of(monomial: int) -> tuple[tuple[int, int], ...]:
    """Each atom in a monomial, with its power."""
    found, atom, half = [], 0, 1 << BITS - 1
    while monomial:
        power = (monomial + half) % (2 * half) - half
        if power:
            found.append((atom, power))
        monomial, atom = monomial - power >> BITS, atom + 1
    return tuple(found)


class Ring:
    """The entries of one variable, which are its first atoms. If they vary continuously between
    known ends, signs that hold almost everywhere can be told."""

    def __init__(
        self, sizes: Sizes, budget: Budget, ends: tuple[Scalar, Scalar] | None = None
    ) -> None:
        self.level, self.budget, self.ends = new_level(), budget, ends
        self._sizes, self.count = sizes, math.prod(sizes)
        self.atoms: dict[int, Atom] = {}
        self.entries = [Formal(self, {monomial_of(j): UNIT}) for j in range(self.count)]

    @property
    def variable(self) -> Value:
        """Not stored: a cycle through a numpy array is never collected."""
        return assemble(self.entries, self._sizes)

    def terms(self, x: Scalar) -> dict[int, Scalar]:
        """The coefficient of each monomial."""
        return x.terms if isinstance(x, Formal) and x.ring is self else {0: x}

    def atom(self, kind: Literal["exp", "log"], of: Formal) -> Formal:
        same = (j for j, old in self.atoms.items() if old.kind == kind and old.of.terms == of.terms)
        place = next(same, self.count + len(self.atoms))
        self.budget.spend(place / 4)
        self.atoms[place] = Atom(kind, of)
        return Formal(self, {monomial_of(place): UNIT})

    def degree(self, monomial: int) -> float:
        """Infinite unless it is a product of variables."""
        powers = powers_of(monomial)
        ordinary = all(atom < self.count and power > 0 for atom, power in powers)
        return sum(power for _, power in powers) if ordinary else math.inf

    def affine(self, x: Scalar) -> tuple[Scalar, list[Scalar]]:
        """The constant and the coefficient of each variable."""
        terms = self.terms(x)
        if any(self.degree(monomial) > 1 for monomial in terms):
            raise NotFormal(self)
        return terms.get(0, NIL), [terms.get(monomial_of(j), NIL) for j in range(self.count)]

    def monomial_at(self, monomial: int, point: list[Scalar]) -> Scalar:
        result = UNIT
        for place, power in powers_of(monomial):
            if place < self.count:
                base = point[place]
            else:
                kind, of = self.atoms[place]
                inner = sum((c * self.monomial_at(m, point) for m, c in of.terms.items()), NIL)
                base = exp(inner) if kind == "exp" else log(inner)
            result = result * whole_power(base, power)
        return result

    def make(self, terms: dict[int, Scalar]) -> Scalar:
        if len(terms) > 1 or (terms and 0 not in terms):
            return Formal(self, terms)
        return terms.get(0, NIL)


class Formal(Layer):
    __slots__ = ("ring", "terms")

    def __init__(self, ring: Ring, terms: dict[int, Scalar]) -> None:
        self.ring, self.level, self.terms = ring, ring.level, terms

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if isinstance(other, Layer) and other.level > self.level:
            return other + self
        terms = dict(self.terms)
        for monomial, weight in self.ring.terms(other).items():
            total = terms[monomial] + weight if monomial in terms else weight
            if is_nil(total):
                terms.pop(monomial, None)
            else:
                terms[monomial] = total
        return self.ring.make(terms)

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, np.ndarray):
            return NotImplemented
        if isinstance(other, Layer) and other.level > self.level:
            return other * self
        if not (isinstance(other, Formal) and other.ring is self.ring):
            if is_nil(other):
                return NIL
            self.ring.budget.spend(len(self.terms) / 4)
            return Formal(self.ring, {m: shortened(w * other) for m, w in self.terms.items()})
        self.ring.budget.spend(len(self.terms) * len(other.terms) / 4)
        if any(abs(power) > MAX_POWER for _, power in powers_of(max(self.terms, key=abs))):
            raise NotFormal(self.ring)
        terms: dict[int, Scalar] = {}
        for first, a in self.terms.items():
            for second, b in other.terms.items():
                monomial = first + second
                terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
        return self.ring.make({m: shortened(w) for m, w in terms.items() if not is_nil(w)})

    __radd__, __rmul__ = __add__, __mul__

    def apply(self, function: Function) -> Scalar:
        if function is exp:
            return self.ring.atom("exp", self)
        if function is log:
            return self._log()
        if function is sqrt:
            return exp(self._log() * HALF)
        if function is absolute:
            return self * self.sign()
        if function is not reciprocal:
            raise NotFormal(self.ring)
        if len(self.terms) > 1:
            side = self.sign()
            return exp(-log(self * side)) * side
        ((monomial, weight),) = self.terms.items()
        return Formal(self.ring, {-monomial: reciprocal(weight)})

    def _log(self) -> Scalar:
        ring = self.ring
        if len(self.terms) > 1:
            return ring.atom("log", self)
        ((monomial, weight),) = self.terms.items()
        if not isinstance(weight, Layer) and not weight > 0:
            raise NotFormal(ring)
        total = log(weight)
        for place, power in powers_of(monomial):
            if place < ring.count and ring.entries[place].sign() > 0:
                total = total + ring.atom("log", ring.entries[place]) * (power * UNIT)
            elif place >= ring.count and ring.atoms[place].kind == "exp":
                total = total + ring.atoms[place].of * (power * UNIT)
            else:
                raise NotFormal(ring)
        return total

    def plain(self) -> NoReturn:
        raise NotFormal(self.ring)

    def sign(self) -> int:
        ring = self.ring
        if ring.ends is None:
            raise NotFormal(ring)
        constant, slopes = ring.affine(self)
        moving = [slope for slope in slopes if not is_nil(slope)]
        if len(moving) != 1:
            raise NotFormal(ring)
        root = divide(-constant, moving[0])
        for end, side in zip(ring.ends, (1, -1), strict=True):
            if (not is_infinite(end) and may_vanish(root - end)) or order(end, root) == side:
                return side * sign(moving[0])
        raise NotFormal(ring, root if ring.count == 1 else None)
