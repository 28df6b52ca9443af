"""One world: a value for every symbol, drawn when it is first asked for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

import numpy as np
from flint import fmpq

from derive.numeric import arithmetic, calculus, optima, probability
from derive.numeric.arrays import Sizes, assemble, entries, sizes_of
from derive.numeric.domains import Region, points_of, stated_region
from derive.numeric.failures import Budget, Undefined
from derive.numeric.population import Cell, Population
from derive.numeric.propositions import MATRIX_TRAITS
from derive.numeric.sampling import (
    Draw,
    Interval,
    SmoothFunction,
    Texture,
    draw_matrix,
    draw_node,
    draw_real,
    draw_whole,
)
from derive.numeric.scalars import UNIT, Scalar, Value, order
from derive.numeric.scope import Scope
from derive.numeric.survey import Style, Survey
from derive.terms import Sym, Term, free_symbols, shape
from derive.terms.facts import Domain

# Distinct sizes, in either order. The first point is the cheap one.
PALETTES = ((4, 3, 2, 5, 6, 7), (5, 3, 4, 2, 6, 7), (3, 5, 2, 4, 6, 7), (2, 4, 3, 6, 5, 7))
PRECISION = 256
Place = tuple[int, ...]


@dataclass(frozen=True)
class Plan:
    """All that determines a point, and how terms are evaluated there."""

    seed: int = 0
    texture: Texture = Texture.GENERIC
    largest: int = 7  # size, where the facts allow
    redrawn: Mapping[str, int] = field(default_factory=dict)  # how often
    styles: Mapping[str, Style] = field(default_factory=dict)
    given: Mapping[str, Value] = field(default_factory=dict)
    precision: int = PRECISION
    by_stand_in: bool = False  # a few weighted nodes stand in for each integral and series
    careful: bool = False  # integrals are enclosed where that is possible


class Point:
    """`rigorous` is cleared by any approximation whose error is only estimated. `doubt` says why
    the point may break a fact or misread a term: then agreement counts, and a difference not."""

    rules = arithmetic.RULES | calculus.RULES | optima.RULES | probability.RULES

    def __init__(self, survey: Survey, plan: Plan, budget: Budget) -> None:
        self.survey, self.plan, self.budget = survey, plan, budget
        self.values: dict[str, Value] = dict(plan.given)
        self.beyond: dict[tuple[str, Place], Value] = {}
        self.functions: dict[tuple[str, Place, int], SmoothFunction] = {}
        self.solved: set[str] = set()
        self.twins: dict[tuple[str, ...], Point] = {}
        self.rigorous = True
        self.doubt = "a continuous distribution is not described" if survey.invented_laws else ""
        self.root = Scope(self)
        self._drawing: set[str] = set()

    @cached_property
    def population(self) -> Population:
        return Population(self)

    def assign(self, values: Mapping[str, Value]) -> None:
        """Change some values, and forget all that was computed."""
        self.values.update(values)
        self.root = Scope(self)
        self.__dict__.pop("population", None)

    def random(self, *keys: object) -> Random:
        return Random(f"{self.plan.seed} {keys}")

    def value(self, symbol: Sym) -> Value:
        if (found := self.values.get(symbol.name)) is None:
            self._drawing.add(symbol.name)
            try:
                found = self.values[symbol.name] = self._draw(symbol)
            except Undefined as failure:
                failure.culprits.append(symbol.name)
                raise
            finally:
                self._drawing.discard(symbol.name)
        return found

    def outside(self, family: Sym, place: Place) -> Value:
        """A member beyond the family's shape."""
        name, survey = family.name, self.survey
        if survey.facts.has(name, "random") or name in self.solved:
            self.doubt = f"${name}$ is indexed outside its range"
        if (name, place) not in self.beyond:
            sizes = self.root.sizes(family.shape[len(place) :])
            self.beyond[name, place] = self._array(name, sizes, self._random_for(name, place))
        return self.beyond[name, place]

    def function(self, symbol: Sym, place: Place, inputs: list[Scalar]) -> Value:
        name, domain = symbol.name, self.survey.domain(symbol.name)
        if domain.values or domain.traits - {"real"}:
            self.doubt = f"no function ${name}$ was found that meets the assumptions"
        sizes = self.root.sizes(symbol.shape[len(place) :])
        keys = [(name, place + rest, len(inputs)) for rest in np.ndindex(sizes)]
        for key in (key for key in keys if key not in self.functions):
            within = self.interval(name).styled(self._style(name))
            simple = self.plan.texture in (Texture.SIMPLE, Texture.SIMPLEST)
            self.functions[key] = SmoothFunction(self._random_for(*key), key[2], within, simple)
        return assemble((self.functions[key](inputs) for key in keys), sizes)

    def nodes(self, region: Region, count: int) -> list[Value]:
        """Points of an infinite region, which depend on nothing but the region."""
        return [draw_node(self.random("node", k), region, k) for k in range(count)]

    def outcomes(self, label: str) -> list[Scalar]:
        """The values that each entry of an abstract random variable can take."""
        survey = self.survey
        if (values := survey.domain(label).values) is not None:
            return [self.root.value(value) for value in values]
        regions = [stated_region(self.root, domain, ()) for domain in survey.listed.get(label, ())]
        finite = [
            x for r in regions if r.is_finite for x in points_of(self.root, r) if not sizes_of(x)
        ]
        found = _distinct(finite)
        if len(found) > 1:
            return found
        names = [label, *(name for name in survey.labels if survey.labels[name] == label)]
        name = next((name for name in names if survey.domain(name) != Domain()), label)
        is_whole = any(r.kind == "whole" for r in regions) or any(map(survey.is_whole, names))
        within, rng = self.interval(name), self._random_for(label, "outcomes")
        for region in (region for region in regions if not region.is_finite):
            within = within.above(region.low, not is_whole).below(region.high, not is_whole)
        if is_whole and 0 <= (ends := within.whole_ends())[1] - ends[0] < 8:
            return [fmpq(k) for k in range(int(ends[0]), int(ends[1]) + 1)]
        arrays = any(name in survey.symbols and survey.symbols[name].shape for name in names)
        draw, wanted = (
            draw_whole if is_whole else draw_real,
            2 if arrays and self.plan.largest < 5 else 3,
        )
        for _ in range(20):
            found = _distinct([*found, draw(rng, within, self._style(name), self.plan.texture)])
            if len(found) == wanted:
                break
        return found

    def interval(self, name: str, entry: int | None = None, sizes: Sizes = ()) -> Interval:
        """Where a symbol may lie, given the others. Of an array that bounds an array of its own
        sizes one `entry` counts, and otherwise every entry."""
        within = Interval()
        for side in ("lower", "upper"):
            for bound, strict in self._bounds(name, side, {name}):
                ends = entries(bound)
                for end in (
                    [ends[entry]]
                    if entry is not None and sizes and sizes_of(bound) == sizes
                    else ends
                ):
                    within = (
                        within.above(end, strict) if side == "lower" else within.below(end, strict)
                    )
        for size in self.survey.axes.get(name, ()):
            if name not in self.survey.sizes:
                within = within.above(UNIT, False).below(self.root.value(size), False)
        return within

    def _bounds(self, name: str, side: str, seen: set[str]) -> list[tuple[Value, bool]]:
        """A bound that cannot be known yet passes on its own bounds."""
        found = []
        for bound, strict in getattr(self.survey.domain(name), side):
            if self._is_known(bound, name):
                found.append((self.root.value(bound), strict))
            elif isinstance(bound, Sym) and bound.name not in seen:
                further = self._bounds(bound.name, side, seen | {bound.name})
                found += [(value, strict or also) for value, also in further]
        return found

    def _is_known(self, bound: Term, name: str) -> bool:
        """Sizes are drawn before all else, and nothing waits for itself."""
        missing = [other for other in free_symbols(bound) if other not in self.values]
        if not missing or not self._drawing.isdisjoint(self.survey.sizes):
            return not missing
        return self._drawing.isdisjoint(missing)

    def _random_for(self, name: str, *keys: object) -> Random:
        return self.random(name, self.plan.redrawn.get(name, 0), *keys)

    def _style(self, name: str) -> Style:
        return self.plan.styles.get(name) or self.survey.styles.get(name, Style.ANY)

    def _draw(self, symbol: Sym) -> Value:
        name, survey = symbol.name, self.survey
        rng, sizes = self._random_for(name), self.root.sizes(symbol.shape)
        self.budget.spend(4 + math.prod(sizes) / 2)
        if survey.is_outcome(name) and (outcome := self._outcome(name, sizes, rng)) is not None:
            return outcome
        if name in survey.counts and not sizes and survey.domain(name).values is None:
            return self._count(name, rng)
        return self._array(name, sizes, rng)

    def _outcome(self, name: str, sizes: Sizes, rng: Random) -> Value:
        population, within, label = self.population, self.interval(name), self.survey.labels[name]
        if not (options := [x for x in population.support(label) if within.holds(x)]):
            return None
        cells = (Cell(label, place) for place in np.ndindex(sizes))
        return assemble((population.shown(c, lambda _: rng.choice(options)) for c in cells), sizes)

    def _count(self, name: str, rng: Random) -> Scalar:
        """A size that differs from the others, if it can."""
        plan, counts = self.plan, self.survey.counts
        within = self.interval(name)
        within = within.above(UNIT, False) if name in self.survey.sizes else within
        low, high = within.whole_ends()
        palette = list(PALETTES[plan.seed % len(PALETTES)])
        if name in plan.redrawn or plan.texture is Texture.WILD:
            rng.shuffle(palette)
        if plan.largest < 3:
            palette = [plan.largest]
        allowed = [k for k in palette if low <= k <= min(high, plan.largest)]
        taken = [self.values[other] for other in counts if other in self.values]
        for k in [
            k for k in allowed if not any(type(t) is fmpq and t == k for t in taken)
        ] or allowed[-1:]:
            return fmpq(k)
        return draw_whole(rng, within, Style.POSITIVE, Texture.SIMPLEST)

    def _array(self, name: str, sizes: Sizes, rng: Random) -> Value:
        domain, style, count = self.survey.domain(name), self._style(name), math.prod(sizes)
        if domain.values is not None:
            options = [self.root.value(value) for value in domain.values]
            if any(map(sizes_of, options)):
                return rng.choice(options)
            return assemble((rng.choice(options) for _ in range(count)), sizes)
        traits = domain.traits & MATRIX_TRAITS.keys()
        if (
            style is Style.DEFINITE
            and len(sizes) > 1
            and not traits & {"orthonormal", "idempotent"}
        ):
            traits |= {"symmetric", "semidefinite", "invertible"}
        style = Style.ANY if len(sizes) > 1 and style is Style.DEFINITE else style
        draw: Draw = draw_whole if self.survey.is_whole(name) else draw_real
        if any(shape(bound.value) for bound in domain.lower + domain.upper):
            withins = [self.interval(name, entry, sizes) for entry in range(count)]
        else:
            withins = [self.interval(name)] * count
        value = assemble((draw(rng, within, style, self.plan.texture) for within in withins), sizes)
        if len(sizes) > 1 and traits:
            return draw_matrix(
                rng, traits, value, self.plan.seed % 2 == 1 and name not in self.plan.redrawn
            )
        return value


def _distinct(values: list[Scalar]) -> list[Scalar]:
    return [x for k, x in enumerate(values) if all(order(x, y) for y in values[:k])]
