"""A finite joint distribution for the random variables that have no named law.

Each scalar entry is a cell with a few values. Cells that may be dependent share a hidden class,
and are independent given it, so any marginal or conditional is a short sum. Stated means and
covariances are met by a linear map of the cells, which keeps them skewed and dependent.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import count, product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from flint import fmpq

from derive.numeric.core.arithmetic import place_of
from derive.numeric.core.domains import Region, points_of, stated_region
from derive.numeric.core.propositions import instances
from derive.numeric.core.sampling import Texture, draw_real, draw_scale, draw_whole
from derive.numeric.needs.assumptions import stated_moment
from derive.numeric.numbers.arrays import cholesky, entries, inverse, places, spread
from derive.numeric.numbers.failures import Rejected, Undefined, Unsupported
from derive.numeric.numbers.scalars import (
    HALF,
    NIL,
    UNIT,
    Layer,
    Scalar,
    Value,
    divide,
    may_vanish,
    order,
    reciprocal,
    whole_power,
)
from derive.terms import Term, free_symbols, name_of, shape
from derive.terms.facts import Domain
from derive.terms.operators import TRUE_LAW

if TYPE_CHECKING:
    from derive.numeric.core.point import Point
    from derive.numeric.core.scope import Scope

CLASSES = range(2)


class Cell(NamedTuple):
    name: str
    place: tuple[int, ...]


Group = tuple[int, tuple[int, ...]]  # cells of different groups are independent
Evidence = dict[Cell, Scalar]
Mixture = tuple[Scalar, dict[Cell, Scalar]]  # a shift, and the weight of each raw cell
Moments = dict[tuple[Cell, ...], Scalar]  # means under one cell, covariances under two


class Population:
    def __init__(self, point: Point) -> None:
        self.point, self.survey = point, point.survey
        self.support = cache(self._support_of)
        self._chances = cache(self._chances_of)
        self._profile = cache(self._profile_of)
        self._priors = cache(self._priors_of)
        self._means = cache(self._means_of)
        self.group = cache(self._group_of)

    @cached_property
    def _colours(self) -> dict[str, int]:
        """Variables share a hidden class unless they are said to be independent."""
        colours: dict[str, int] = {}
        sets = [names for names in self.survey.facts.independent if len(set(names)) > 1]
        names = list(dict.fromkeys(name for names in sets for name in names))
        for name in names[:: -1 if self.point.plan.seed % 2 else 1]:
            taken = {colours.get(other) for names in sets if name in names for other in names}
            colours[name] = next(colour for colour in count() if colour not in taken)
        return colours

    def _support_of(self, label: str) -> list[Scalar]:
        """The values that each entry of a variable can take: those that are listed or summed
        over, and otherwise a few drawn ones."""
        root, survey = self.point.root, self.survey
        if (values := survey.domain(label).values) is not None:
            return _distinct(map(root.value, values))
        regions = [stated_region(root, domain, ()) for domain in survey.listed.get(label, ())]
        found = _distinct(x for r in regions if r.is_finite for x in points_of(root, r))
        if len(found) > 1 and label in survey.compared:
            found.append(max(found) + 1)  # P(Y <= 3) does not stop where a sum beside it does
        return found if len(found) > 1 else self._drawn_support(label, regions, found)

    def _drawn_support(
        self, label: str, regions: list[Region], found: list[Scalar]
    ) -> list[Scalar]:
        """What is known of a symbol for its outcomes stands in for facts about the variable."""
        point, survey = self.point, self.survey
        names = [label, *(name for name in survey.labels if survey.labels[name] == label)]
        name = next((name for name in names if survey.domain(name) != Domain()), label)
        is_whole = any(r.kind == "whole" for r in regions) or any(map(survey.is_whole, names))
        within, rng = point.interval(name), point.random_for(label, "outcomes")
        for region in (region for region in regions if not region.is_finite):
            within = within.above(region.low, not is_whole).below(region.high, not is_whole)
        if is_whole and 0 <= (ends := within.whole_ends())[1] - ends[0] < 8:
            return [fmpq(k) for k in range(int(ends[0]), int(ends[1]) + 1)]
        is_array = any(name in survey.symbols and survey.symbols[name].shape for name in names)
        draw = draw_whole if is_whole else draw_real
        drawn = [draw(rng, within, point.style(name), point.plan.texture) for _ in range(8)]
        scale = 1 if is_whole else draw_scale(rng, point.plan.texture)
        drawn = [x * scale if within.holds(x * scale) else x for x in drawn]
        few = point.plan.texture is Texture.SIMPLEST or (is_array and point.plan.largest < 5)
        return _distinct(found + drawn)[: 2 if few else 3]

    def _group_of(self, cell: Cell) -> Group:
        apart = any(set(names) == {cell.name} for names in self.survey.facts.independent)
        member = cell.place[: self._depth(cell) if apart else 0]
        # The first member of an independent family varies with the variables outside it.
        return self._colours.get(cell.name, 0), member if any(member) else ()

    def grouped(self, cells: Iterable[Cell]) -> dict[Group, list[Cell]]:
        groups = defaultdict(list)
        for cell in cells:
            groups[self.group(cell)].append(cell)
        return groups

    def _depth(self, cell: Cell) -> int:
        return self.survey.depths.get(cell.name, 1)

    def _kind(self, cell: Cell) -> Cell:
        """Cells of one kind have the same distribution."""
        identical = self.survey.facts.has(cell.name, "identical")
        return Cell(cell.name, cell.place[self._depth(cell) :]) if identical else cell

    def _priors_of(self, label: str, colour: int) -> list[Scalar]:
        if self.point.plan.texture is Texture.SIMPLEST:
            return [HALF, HALF]
        first = fmpq(self.point.random("class", label, colour).choice((2, 3, 4, 7, 8)), 11)
        return [first, 1 - first]

    def _profile_of(self, label: str, kind: Cell) -> list[Callable[[Scalar], Scalar]]:
        """In each class, the mass of a value. It is smooth, so it has a meaning off the support."""
        self.point.budget.spend(10)
        points, rng = self.support(kind.name), self.point.random("mass", label, *kind)
        first = rng.randrange(len(points))
        if self.point.plan.texture is Texture.SIMPLEST:
            return [_simple_mass(points, first + c, self.point.plan.seed % 2) for c in CLASSES]

        def profile(centre: Scalar, width: Scalar) -> Callable[[Scalar], Scalar]:
            def bump(x: Scalar) -> Scalar:
                return reciprocal(width + (x - centre) * (x - centre))

            scale = reciprocal(sum(map(bump, points), NIL))
            return lambda x: bump(x) * scale

        centres = (points[(first + c) % len(points)] + fmpq(rng.randint(-2, 2), 9) for c in CLASSES)
        return [profile(centre, fmpq(rng.randint(2, 9), 7)) for centre in centres]

    def _chances_of(self, kind: Cell) -> list[list[Scalar]]:
        return [list(map(mass, self.support(kind.name))) for mass in self._profile(TRUE_LAW, kind)]

    def weights(self, label: str, group: Group, evidence: Evidence) -> list[Scalar]:
        """The mass of each class together with the evidence in its group."""
        weights = self._priors(label, group[0])
        for cell, value in evidence.items():
            if self.group(cell) == group:
                self.point.budget.spend(4)
                raw, profile = self.raw(cell, value), self._profile(label, self._kind(cell))
                weights = [
                    weight * mass(raw) for weight, mass in zip(weights, profile, strict=True)
                ]
        return weights

    def joint(self, label: str, evidence: Evidence) -> Scalar:
        masses = (
            sum(self.weights(label, group, evidence), NIL) for group in self.grouped(evidence)
        )
        return math.prod(masses, start=UNIT)

    def _means_of(self, kind: Cell, power: int) -> list[Scalar]:
        values = [whole_power(x, power) for x in self.support(kind.name)]
        return [_dot(chances, values) for chances in self._chances(kind)]

    def moment(self, weights: list[Scalar], powers: Iterable[tuple[Cell, int]]) -> Scalar:
        """Of the raw cells in one group, for classes with these weights."""
        for cell, power in powers:
            self.point.budget.spend(3)
            means = self._means(self._kind(cell), power)
            weights = [weight * mean for weight, mean in zip(weights, means, strict=True)]
        return sum(weights, NIL)

    def outcomes(
        self, weights: list[Scalar], cells: list[Cell]
    ) -> list[tuple[Scalar, list[Scalar]]]:
        """Each joint outcome of raw cells in one group, after its probability."""
        supports = [self.support(cell.name) for cell in cells]
        self.point.budget.spend(math.prod(map(len, supports)) * len(cells))
        chances = [self._chances(self._kind(cell)) for cell in cells]
        return [
            (
                _dot(
                    weights,
                    (math.prod(p[c][k] for p, k in zip(chances, ks, strict=True)) for c in CLASSES),
                ),
                [support[k] for support, k in zip(supports, ks, strict=True)],
            )
            for ks in product(*(range(len(support)) for support in supports))
        ]

    def note_higher_moments(self) -> None:
        """Mixing the members of a family makes only their first two moments alike."""
        for cell, (_, weights) in self.mixing.items():
            if any(other != cell and self._kind(other) == self._kind(cell) for other in weights):
                self.point.doubt = f"no identical ${cell.name}$ were found with these covariances"

    def shown(self, cell: Cell, raw: Callable[[Cell], Scalar]) -> Scalar:
        """The value of a variable's entry, from the raw values of cells."""
        if cell not in self.mixing:
            return raw(cell)
        shift, weights = self.mixing[cell]
        return sum((raw(other) * weight for other, weight in weights.items()), shift)

    def raw(self, cell: Cell, value: Scalar) -> Scalar:
        if cell in self.mixing:
            shift, weights = self.mixing[cell]
            if len(weights) > 1:
                raise Unsupported("it conditions on variables whose covariance is prescribed")
            value = divide(value - shift, weights[cell])
        support = self.support(cell.name)
        if cell.name in self.survey.summed and not any(may_vanish(value - x) for x in support):
            self.point.doubt = "a probability is taken at a value that the variable may not have"
        return value

    @cached_property
    def mixing(self) -> dict[Cell, Mixture]:
        """How each cell with stated moments is made from raw cells."""
        stated = _stated_moments(self.point.root, self.survey.moments)
        clusters: dict[Cell, list[Cell]] = {cell: [cell] for key in stated for cell in key}
        for first, second in (key for key in stated if len(key) == 2):
            if self.group(first) == self.group(second) and clusters[first] is not clusters[second]:
                merged = sorted(clusters[first] + clusters[second])
                clusters.update(dict.fromkeys(merged, merged))
        mixing: dict[Cell, Mixture] = {}
        for cell, cluster in clusters.items():
            if cell not in mixing:
                mixing.update(self._mix(cluster, stated))
        return mixing

    def _mix(self, cells: list[Cell], stated: Moments) -> Iterator[tuple[Cell, Mixture]]:
        priors, n = self._priors(TRUE_LAW, self.group(cells[0])[0]), len(cells)
        self.point.budget.spend(n**3)
        means = [self.moment(priors, [(cell, 1)]) for cell in cells]
        actual, wanted = np.empty((2, n, n), object)
        for (i, a), (j, b) in product(enumerate(cells), repeat=2):
            powers = [(a, 2)] if i == j else [(a, 1), (b, 1)]
            actual[i, j] = self.moment(priors, powers) - means[i] * means[j]
            wanted[i, j] = stated.get((a, b), actual[i, j] * (1 if i == j else fmpq(1, 5)))
        try:
            weights = cholesky(wanted).dot(inverse(cholesky(actual)))
        except Undefined:
            raise Rejected(
                name for fact in self.survey.moments for name in free_symbols(fact)
            ) from None
        for i, cell in enumerate(cells):
            row = weights[i, : i + 1]
            shift = stated.get((cell,), means[i]) - _dot(row, means[: i + 1])
            yield cell, (shift, dict(zip(cells, row, strict=False)))


def _simple_mass(points: list[Scalar], peak: int, least: int) -> Callable[[Scalar], Scalar]:
    """Chances that a reader can work with: all on one value, or one share on each of the others."""
    shares = [least + 2 * (k == peak % len(points)) for k in range(len(points))]

    def mass(x: Scalar) -> Scalar:
        for point, share in zip(points, shares, strict=True):
            if may_vanish(x - point) and not isinstance(x, Layer):
                return fmpq(share, sum(shares))
        raise Undefined("a probability is taken at a value that the variable does not have")

    return mass


def _distinct(values: Iterable[Value]) -> list[Scalar]:
    items = [x for value in values for x in entries(value)]
    return [x for k, x in enumerate(items) if all(order(x, y) for y in items[:k])]


def _dot(a: Iterable[Scalar], b: Iterable[Scalar]) -> Scalar:
    return sum((x * y for x, y in zip(a, b, strict=True)), NIL)


def cells_of(scope: Scope, member: Term) -> list[Cell]:
    """The entries of a symbol, or of a member of a family."""
    name, place = name_of(member), place_of(scope, member)
    return [Cell(name, place + rest) for rest in places(scope.sizes(shape(member)))]


def _stated_moments(root: Scope, facts: list[Term]) -> Moments:
    stated: Moments = {}
    products: Moments = {}
    for fact in facts:
        for scope, equation in instances(root, fact):
            moment = stated_moment(equation)
            assert moment is not None
            keys = list(product(*(cells_of(scope, member) for member in moment.of)))
            values = entries(spread(scope.value(moment.value), (len(keys),)))
            if len(values) != len(keys):
                raise Unsupported("a stated moment does not have the shape of its variables")
            table = stated if moment.central else products
            for key, value in zip(keys, values, strict=True):
                for same in (key, key[::-1]):
                    if not may_vanish(table.setdefault(same, value) - value):
                        raise Rejected(free_symbols(fact))
    for (a, b), value in products.items():
        means = (stated.setdefault((cell,), fmpq(1, 7)) for cell in (a, b))
        central = value - math.prod(means)
        if not may_vanish(stated.setdefault((a, b), central) - central):
            raise Unsupported("the stated moments constrain each other")
    return stated
