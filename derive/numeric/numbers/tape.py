"""Derivatives by the reverse mode: record each operation, then apply the chain rule backwards."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from derive.numeric.numbers.arrays import assemble, entries, sizes_of
from derive.numeric.numbers.failures import Budget, Undefined
from derive.numeric.numbers.scalars import (
    NIL,
    UNIT,
    Function,
    Layer,
    Scalar,
    Value,
    new_level,
    plain,
    shortened,
    sign,
)

Inputs = tuple[tuple[int, Scalar], ...]  # places on the tape, and the slope in each
COST_OF_A_RECORD = 1 / 16  # to write it, and again for each pass over it
RECORDS_PAID_TOGETHER = 32


class Tape(list[Inputs]):
    """Each derivative of a derivative multiplies its length, so it is paid for as it grows."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget


class Tracked(Layer):
    """A value whose history is on a tape."""

    __slots__ = ("place", "tape", "value")

    def __init__(self, value: Scalar, level: int, tape: Tape, inputs: Inputs) -> None:
        self.value, self.level, self.tape, self.place = shortened(value), level, tape, len(tape)
        tape.append(inputs)
        if not len(tape) % RECORDS_PAID_TOGETHER:
            tape.budget.spend(RECORDS_PAID_TOGETHER * COST_OF_A_RECORD)

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Layer):
            if other.level > self.level:
                return other + self
            if isinstance(other, Tracked) and other.level == self.level:
                inputs = (self.place, UNIT), (other.place, UNIT)
                return Tracked(self.value + other.value, self.level, self.tape, inputs)
        elif isinstance(other, np.ndarray):
            return NotImplemented
        return Tracked(self.value + other, self.level, self.tape, ((self.place, UNIT),))

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Layer):
            if other.level > self.level:
                return other * self
            if isinstance(other, Tracked) and other.level == self.level:
                inputs = (self.place, other.value), (other.place, self.value)
                return Tracked(self.value * other.value, self.level, self.tape, inputs)
        elif isinstance(other, np.ndarray):
            return NotImplemented
        return Tracked(self.value * other, self.level, self.tape, ((self.place, other),))

    __radd__, __rmul__ = __add__, __mul__

    def apply(self, function: Function) -> Scalar:
        result = function(self.value)
        inputs = ((self.place, function.slope(self.value, result)),)
        return Tracked(result, self.level, self.tape, inputs)

    def plain(self) -> Scalar:
        return plain(self.value)

    def sign(self) -> int:
        if side := sign(self.value):
            return side
        raise Undefined("a derivative is taken at a kink")

    def slopes(self, count: int) -> list[Scalar]:
        """The derivatives in the first `count` values on the tape."""
        totals: list[Scalar] = [None] * len(self.tape)
        totals[self.place] = UNIT
        for place in range(self.place, count - 1, -1):
            if (total := totals[place]) is not None:
                for source, slope in self.tape[place]:
                    part = total if slope is UNIT else total * slope
                    before = totals[source]
                    totals[source] = shortened(part if before is None else before + part)
        return [NIL if total is None else total for total in totals[:count]]


def differentiate(f: Callable[[Value], Value], x: Value, budget: Budget) -> tuple[Value, Value]:
    """f(x), and its derivative: an array with the axes of f(x) and then those of x."""
    level, tape = new_level(), Tape(budget)
    leaves = [Tracked(entry, level, tape, ()) for entry in entries(x)]
    result = f(assemble(leaves, sizes_of(x)))
    values: list[Scalar] = []
    slopes: list[Scalar] = []
    for entry in entries(result):
        tracked = isinstance(entry, Tracked) and entry.level == level
        budget.spend(entry.place * COST_OF_A_RECORD if tracked else 0)
        values.append(entry.value if tracked else entry)
        slopes += entry.slopes(len(leaves)) if tracked else [NIL] * len(leaves)
    return assemble(values, sizes_of(result)), assemble(slopes, sizes_of(result) + sizes_of(x))
