"""Move a point until it satisfies equations.

An equation is solved exactly for a symbol in which it is affine, with the smallest change.
Otherwise Newton's method finds a root, which is then recognised as a fraction or enclosed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import numpy as np
from flint import fmpq

from derive.numeric.core.point import Point
from derive.numeric.core.propositions import instances, truth
from derive.numeric.core.scope import Scope
from derive.numeric.needs.assumptions import conclusion_of, conjuncts
from derive.numeric.numbers.arrays import (
    Array,
    assemble,
    entries,
    floats,
    independent_rows,
    inverse,
    matmul,
    pairs,
    places,
    sizes_of,
    spread,
    stack,
)
from derive.numeric.numbers.failures import Rejected, TooCostly, Undefined, Unsupported
from derive.numeric.numbers.formal import NotFormal, Ring
from derive.numeric.numbers.roots import root_near
from derive.numeric.numbers.scalars import Value, ball, is_nil, may_vanish
from derive.terms import Sym, Term, call, free_symbols, name_of, operators_in, subterms
from derive.terms.operators import AVERAGES, MATRIX_TRAITS

MAX_WALK = 60
WORK_FOR_ROOTS = 2500  # No search for a root starts after this much work on a point.


def residuals(scope: Scope, equations: Sequence[Term]) -> Array:
    found = [
        a - b
        for equation in equations
        for inner, instance in instances(scope, equation)
        for a, b in pairs(*map(inner.value, instance.args))
    ]
    return np.asarray(assemble(found, (len(found),)))


class Unknowns:
    """The entries of some symbols that can vary freely, as one vector."""

    def __init__(self, point: Point, symbols: Sequence[Sym], equations: Sequence[Term]) -> None:
        self.point, self.equations = point, equations
        self.start = {symbol.name: point.value(symbol) for symbol in symbols}
        self.slots = [(name, tied) for name in self.start for tied in self._free_entries(name)]

    def _free_entries(self, name: str) -> Iterator[list[tuple[int, ...]]]:
        traits = self.point.survey.domain(name).traits
        sizes = sizes_of(self.start[name])
        if "symmetric" in traits and len(set(sizes[-2:])) > 1:
            raise Unsupported(f"${name}$ must be square, and its shape is not")
        for place in places(sizes):
            row, column = place[-2:] if len(place) > 1 else (0, 0)
            if row < column and traits & {"symmetric", "lower_triangular"}:
                continue
            if row > column and traits & {"is_diagonal", "upper_triangular"}:
                continue
            mirrored = row > column and "symmetric" in traits
            yield [place, (*place[:-2], column, row)] if mirrored else [place]

    def vector(self, values: dict[str, Value]) -> Array:
        return stack(
            [values[name][tied[0]] if tied[0] else values[name] for name, tied in self.slots]
        )

    def values(self, vector: Array) -> dict[str, Value]:
        values = {name: x.copy() if sizes_of(x) else x for name, x in self.start.items()}
        for (name, tied), x in zip(self.slots, vector, strict=True):
            for place in tied:
                if place:
                    values[name][place] = x
                else:
                    values[name] = x
        return values

    def scope(self, vector: Array) -> Scope:
        scope = self.point.root
        for name, value in self.values(vector).items():
            scope = scope.bind(name, value)
        return scope

    def residuals(self, vector: Array) -> Array:
        return residuals(self.scope(vector), self.equations)

    def adopt(self, vector: Array | None, rigorous: bool = True, zero: bool = True) -> bool:
        """Move the point there, if that keeps the symbols' own bounds and traits. A symbol that
        vanishes makes the point special, so that needs `zero`."""
        if vector is None:
            return False
        values = self.values(vector)
        if not zero and any(all(map(may_vanish, entries(value))) for value in values.values()):
            return False
        point, scope = self.point, self.scope(vector)
        own = [
            f
            for f in point.survey.built_in + point.survey.checks
            if not self.start.keys().isdisjoint(free_symbols(f))
        ]
        for name in self.start:
            traits = point.survey.domain(name).traits & MATRIX_TRAITS
            traits |= {"integer"} if point.survey.is_whole(name) else set()
            own += [call(trait, point.survey.symbols[name]) for trait in sorted(traits)]
        if not all(truth(scope, fact) for fact in own):
            return False
        point.assign(values)
        point.solved.update(self.start)
        point.rigorous &= rigorous
        return True

    def solve_affine(self, zero: bool) -> bool:
        ring = Ring((len(self.slots),), self.point.budget)
        try:
            rows = [ring.affine(x) for x in self.residuals(ring.variable)]
        except NotFormal:
            return False
        matrix = stack([stack(slopes) for _, slopes in rows])
        start = self.vector(self.start)
        offsets = stack([constant for constant, _ in rows])
        self.point.budget.spend(matrix.size * min(matrix.shape) / 50)
        if len(start) > 1 and any(map(self.point.survey.is_whole, self.start)):
            return self.adopt(self._walk(matrix, offsets, start))
        if not (chosen := independent_rows(matrix)):
            return False
        solution = _nearest(matrix[chosen], offsets[chosen], start)
        dropped = np.delete(matrix.dot(solution) + offsets, chosen)
        return all(map(may_vanish, dropped)) and self.adopt(
            solution, all(map(is_nil, dropped)), zero
        )

    def _walk(self, matrix: Array, offsets: Array, vector: Array) -> Array | None:
        """Among whole numbers: steps of one, within the bounds, that bring the sides closer."""
        slopes, rng = floats(matrix), self.point.random("walk")
        withins = [self.point.interval(name) for name, _ in self.slots]
        moves = list(product(range(len(vector)), (1, -1)))
        gaps = floats(matrix.dot(vector) + offsets)
        for _ in range(MAX_WALK + 4 * len(vector)):
            rng.shuffle(moves)
            self.point.budget.spend(len(moves) / 2)
            for j, step in moves:
                closer = abs(gaps + step * slopes[:, j]).sum() < abs(gaps).sum()
                if closer and withins[j].holds(vector[j] + step):
                    vector[j], gaps = vector[j] + step, gaps + step * slopes[:, j]
                    break
            else:
                break
        return vector if all(map(is_nil, matrix.dot(vector) + offsets)) else None

    def solve_by_newton(self, start: dict[str, Value], zero: bool) -> bool:
        if self.point.budget.spent > WORK_FOR_ROOTS:
            return False
        root = root_near(self.residuals, self.vector({**self.start, **start}), self.point.budget)
        return root is not None and self.adopt(*root, zero)


def _nearest(matrix: Array, offsets: Array, start: Array) -> Array:
    """The solution nearest to the start. Positive entries move in proportion to their size, so
    weights that must add up to one are rescaled."""
    if len(matrix) == len(start):
        return np.asarray(-inverse(matrix).dot(offsets))
    directions = (matrix * start if all(x > 0 for x in start) else matrix).T
    shares = inverse(matmul(matrix, directions)).dot(matrix.dot(start) + offsets)
    return np.asarray(start - directions.dot(shares))


def is_satisfied(point: Point, equation: Term) -> bool:
    """What vanishes at a random point without being solved for is taken to vanish always."""
    gaps = residuals(point.root, [equation])
    width = 1e-40 if point.rigorous else 1e-6

    return all(map(may_vanish, gaps)) and all(ball(gap).rad() < width for gap in gaps)


def satisfy(point: Point, equations: Sequence[Term], goal: Goal | None = None) -> None:
    """Solve the equations in turn, keeping the earlier ones. Sizes are settled first."""
    survey, done = point.survey, []
    equations = [_branch(point, equation) for equation in equations]
    for equation in sorted(equations, key=lambda e: not _is_about_counts(point, e)):
        done.append(equation)
        if conclusion_of(equation).op != "=":
            if not truth(point.root, equation):
                raise Rejected(free_symbols(done.pop()))
            done.pop()
        elif not is_satisfied(point, equation):
            wanted = goal if goal and equation in survey.premises else None
            if not any(_attempts(point, done, wanted)):
                raise Rejected(free_symbols(equation))


def _branch(point: Point, equation: Term) -> Term:
    return equation.args[point.plan.seed % len(equation.args)] if equation.op == "or" else equation


def _is_about_counts(point: Point, equation: Term) -> bool:
    symbols = free_symbols(equation).values()
    return all(not symbol.shape and point.survey.is_whole(symbol.name) for symbol in symbols)


class Goal(NamedTuple):
    """What the author solves a premise for, and what they find."""

    unknowns: tuple[str, ...]
    conclusion: Term


def _movable(point: Point, equation: Term) -> list[Sym]:
    """The symbols to solve for, those that stand alone on a side first."""
    survey = point.survey
    fixed = {name_of(part) for part in subterms(equation) if part.op == "apply"}
    fixed |= point.plan.given.keys() | survey.axes.keys()
    if operators_in(equation) & AVERAGES:
        fixed.update(name for name in free_symbols(equation) if survey.facts.has(name, "random"))
    if any(map(sizes_of, point.values.values())):
        fixed.update(survey.sizes)
    symbols = [s for name, s in free_symbols(equation).items() if name not in fixed]
    turn = point.plan.seed % max(1, len(symbols))
    alone = [name_of(side) for side in conclusion_of(equation).args]
    return sorted(
        symbols[turn:] + symbols[:turn],
        key=lambda s: (s.name in point.solved, survey.is_whole(s.name), s.name not in alone),
    )


def _attempts(point: Point, equations: list[Term], goal: Goal | None) -> Iterator[bool]:
    """Ways to satisfy the last equation, cheap and generic ones first."""

    def unknowns(symbols: Sequence[Sym]) -> Unknowns:
        names = {symbol.name for symbol in symbols}
        affected = [e for e in equations if not names.isdisjoint(free_symbols(e))]
        return Unknowns(point, symbols, affected)

    def real(symbols: Iterable[Sym]) -> list[Sym]:
        return [symbol for symbol in symbols if not point.survey.is_whole(symbol.name)]

    movable = _movable(point, equations[-1])
    everything = real({s.name: s for e in equations for s in _movable(point, e)}.values())
    wanted = [s for s in everything if goal and s.name in goal.unknowns]
    if goal and not {s.name for s in wanted}.isdisjoint(free_symbols(equations[-1])):
        yield _tried(unknowns(wanted).solve_affine, True)
        for start in _starts(point, wanted, goal.conclusion):
            yield _tried(unknowns(wanted).solve_by_newton, start, True)
    for symbol in movable:
        yield _tried(unknowns([symbol]).solve_affine, False)
    if len(everything) > 1:
        yield _tried(unknowns(everything).solve_affine, False)
    for symbols in [[s] for s in real(movable) if not s.shape][:2] + [everything] * bool(
        everything
    ):
        yield _tried(unknowns(symbols).solve_by_newton, {}, False)
    for symbol in () if wanted or point.survey.couples_laws(equations[-1]) else movable:
        yield _tried(unknowns([symbol]).solve_affine, True)


def _tried(method: Callable[..., bool], *arguments: object) -> bool:
    try:
        return method(*arguments)
    except TooCostly:
        raise
    except (Undefined, Unsupported):
        return False


def _starts(point: Point, wanted: list[Sym], conclusion: Term) -> list[dict[str, Value]]:
    """The author's solution is a good start. A random one may lead to a root that they missed."""
    claimed = {}
    for part in conjuncts(_branch(point, conclusion)):
        for left, right in (part.args, part.args[::-1]) if part.op == "=" else ():
            if isinstance(left, Sym) and left in wanted:
                with suppress(Undefined):
                    claimed[left.name] = spread(
                        point.root.value(right), sizes_of(point.value(left))
                    )
    if not claimed:
        return [{}]
    if not any(symbol.shape for symbol in wanted):
        far = {name: x + point.plan.reach * (1 + abs(x)) for name, x in claimed.items()}
        return [far if point.plan.reach else {}, claimed]
    return [claimed, {name: value * fmpq(1, 4) for name, value in claimed.items()}]
