"""One world: a value for every symbol, drawn when it is first asked for."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from flint import fmpq

from derive.numeric.core import arithmetic, calculus, optima, probability
from derive.numeric.core.domains import Region
from derive.numeric.core.population import Cell, Population
from derive.numeric.core.sampling import (
    Interval,
    SmoothFunction,
    Texture,
    draw_matrix,
    draw_node,
    draw_real,
    draw_whole,
)
from derive.numeric.core.scope import Scope
from derive.numeric.needs.survey import Survey
from derive.numeric.needs.uses import Style
from derive.numeric.numbers.arrays import Sizes, assemble, entries, places, sizes_of
from derive.numeric.numbers.failures import Budget, Rejected, Undefined
from derive.numeric.numbers.scalars import UNIT, Scalar, Value, whole
from derive.terms import Sym, Term, free_symbols, shape
from derive.terms.operators import MATRIX_TRAITS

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
    sizes: tuple[int, ...] = ()  # to be taken in turn, in place of the usual ones
    redrawn: Mapping[str, int] = field(default_factory=dict)  # how often
    styles: Mapping[str, Style] = field(default_factory=dict)
    given: Mapping[str, Value] = field(default_factory=dict)
    reach: int = 0  # how far beside the author's solution the search for a root starts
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
        self.doubt = survey.doubt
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
        self.budget.spend(2)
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
            self.beyond[name, place] = self._array(name, sizes, self.random_for(name, place))
        return self.beyond[name, place]

    def function(self, symbol: Sym, place: Place, inputs: list[Scalar]) -> Value:
        name, domain = symbol.name, self.survey.domain(symbol.name)
        if domain.values or domain.traits - {"real"}:
            self.doubt = f"no function ${name}$ was found that meets the assumptions"
        sizes = self.root.sizes(symbol.shape[len(place) :])
        keys = [(name, place + rest, len(inputs)) for rest in places(sizes)]
        for key in (key for key in keys if key not in self.functions):
            within = self.interval(name).styled(self.style(name))
            self.functions[key] = SmoothFunction(
                self.random_for(*key), key[2], within, self.plan.texture
            )
        return assemble((self.functions[key](inputs) for key in keys), sizes)

    def nodes(self, region: Region, count: int) -> list[Value]:
        """Points of an infinite region, which depend on nothing but the region."""
        return [draw_node(self.random("node", k), region, k) for k in range(count)]

    def interval(self, name: str, entry: int | None = None) -> Interval:
        """Where a symbol may lie, given the others. If an array bounds it entry by entry, this
        is for one `entry`, or else for all of them."""
        within = Interval()
        for side, narrow in (("lower", Interval.above), ("upper", Interval.below)):
            for bound, strict in self._bounds(name, side, {name}):
                ends = entries(bound)
                for end in ends if entry is None else [ends[entry % len(ends)]]:
                    within = narrow(within, end, strict)
        for size in () if name in self.survey.sizes else self.survey.axes.get(name, ()):
            within = within.above(UNIT, False).below(self.root.value(size), False)
        return within

    def _bounds(self, name: str, side: str, seen: set[str]) -> list[tuple[Value, bool]]:
        """A bound that cannot be known yet passes on its own bounds."""
        found = []
        for bound, strict in getattr(self.survey.domain(name), side):
            if self._is_known(bound):
                found.append((self.root.value(bound), strict))
            elif isinstance(bound, Sym) and bound.name not in seen:
                further = self._bounds(bound.name, side, seen | {bound.name})
                found += [(value, strict or also) for value, also in further]
        return found

    def _is_known(self, bound: Term) -> bool:
        """Sizes are drawn before all else, and nothing waits for itself."""
        missing = [other for other in free_symbols(bound) if other not in self.values]
        if not missing or not self._drawing.isdisjoint(self.survey.sizes):
            return not missing
        return self._drawing.isdisjoint(missing)

    def random_for(self, name: str, *keys: object) -> Random:
        return self.random(name, self.plan.redrawn.get(name, 0), *keys)

    def style(self, name: str) -> Style:
        return self.plan.styles.get(name) or self.survey.styles.get(name, Style.ANY)

    def _draw(self, symbol: Sym) -> Value:
        name, survey = symbol.name, self.survey
        rng, sizes = self.random_for(name), self.root.sizes(symbol.shape)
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
        cells = (Cell(label, place) for place in places(sizes))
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
        palette = list(plan.sizes) or [k for k in palette if k <= plan.largest]
        allowed = [k for k in palette if low <= k <= high]
        taken = [whole(self.values[other]) for other in counts if other in self.values]
        if options := [k for k in allowed if k not in taken] or allowed[-1:]:
            return fmpq(options[0])
        texture = Texture.TIED if plan.sizes else Texture.SIMPLEST
        return draw_whole(rng, within, Style.POSITIVE, texture)

    def _array(self, name: str, sizes: Sizes, rng: Random) -> Value:
        domain, style, count = self.survey.domain(name), self.style(name), math.prod(sizes)
        if domain.values is not None:
            return self._chosen(name, domain.values, sizes, rng)
        traits = domain.traits & MATRIX_TRAITS if len(sizes) > 1 else set()
        if style is Style.DEFINITE and len(sizes) > 1 and sizes[-1] == sizes[-2]:
            style, traits = Style.ANY, traits | {"symmetric", "semidefinite", "invertible"}
        if sizes and any(shape(bound.value) for bound in domain.lower + domain.upper):
            withins = [self.interval(name, entry) for entry in range(count)]
        else:
            withins = [self.interval(name)] * count
        draw = draw_whole if self.survey.is_whole(name) else draw_real
        tied = self.plan.texture is Texture.TIED
        texture = Texture.SIMPLE if tied and traits else self.plan.texture
        value = assemble((draw(rng, within, style, texture) for within in withins), sizes)
        singular = self.plan.seed % 2 == 1 and name not in self.plan.redrawn
        return draw_matrix(rng, traits, value, singular) if traits else value

    def _chosen(self, name: str, values: tuple[Term, ...], sizes: Sizes, rng: Random) -> Value:
        options = [self.root.value(value) for value in values]
        if whole_arrays := [option for option in options if sizes and sizes_of(option) == sizes]:
            return rng.choice(whole_arrays)
        within = self.interval(name)
        if not (options := [x for x in options if not sizes_of(x) and within.holds(x)]):
            raise Rejected
        return assemble((rng.choice(options) for _ in range(math.prod(sizes))), sizes)
