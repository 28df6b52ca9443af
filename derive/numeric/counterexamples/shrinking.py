"""Find the simplest point at which a claim still fails: small sizes first, then small values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from flint import fmpq

from derive.numeric.core.point import Plan
from derive.numeric.core.sampling import Texture
from derive.numeric.numbers.arrays import each, entries, identity, places, sizes_of, spread
from derive.numeric.numbers.failures import Budget, Failure
from derive.numeric.numbers.scalars import NIL, UNIT, Scalar, Value, is_whole, nearby_fraction
from derive.numeric.search.trials import Question, Trial

LEAST_WORK, MOST_WORK = 4000, 40_000  # for each of the two stages
POINTS_PAID_FOR = 20  # between those, as many as cost this many failing points
SMALL_SIZES = ((1,), (2, 1), (1, 2), (2,), (3, 2, 1), (2, 3, 1), (3,))
TEXTURES = (*[Texture.SIMPLEST] * 4, *[Texture.SIMPLE] * 3)
# Simplest first. Any other value is less simple, and the more so the longer it is.
VALUES = [fmpq(x) for x in ["0", "1", "-1", "2", "1/2", "-2", "3", "-1/2", "1/3", "2/3", "1/4"]]
DENOMINATORS = (1, 2, 10, 100)  # to which a value is rounded


def simplest(question: Question, trial: Trial, cost: float) -> Trial:
    """`cost` is the work that the failing trial took."""
    work = min(max(LEAST_WORK, POINTS_PAID_FOR * cost), MOST_WORK)
    search = _Search(question, trial, cost, Budget(work))
    drawn = search.take(_drawn_plans(trial))
    search.budget.renew(work)
    if not drawn:
        search.take(_rounded_plans(trial))
    for name in search.best.movable():
        search.take(search.best.moved({name: x}) for x in _plain_arrays(search.best, name))
    for name in search.best.movable():
        for place in places(sizes_of(search.best.point.values[name])):
            search.take(_simpler_entries(search.best, name, place))
    return search.best


class _Search:
    def __init__(self, question: Question, trial: Trial, cost: float, budget: Budget) -> None:
        self.question, self.best, self.cost, self.budget = question, trial, cost, budget

    def take(self, plans: Iterable[Plan]) -> bool:
        """Move to the first point at which the claim fails as surely."""
        with suppress(Failure):
            for plan in plans:
                self.budget.require(LEAST_WORK / 100)
                with suppress(Failure), self.budget.part(2 * self.cost + 200) as part:
                    point, found = trial = self.question.near(plan, part, 1 if plan.given else 3)
                    as_sure = point.rigorous >= self.best.point.rigorous and not point.doubt
                    if as_sure and not found.holds:
                        self.best = trial
                        return True
        return False


def _drawn_plans(trial: Trial) -> Iterator[Plan]:
    plan, counts = trial.point.plan, trial.point.survey.counts
    for sizes in (sizes for sizes in SMALL_SIZES if len(sizes) <= len(counts)):
        for seed, texture in enumerate(TEXTURES):
            yield replace(plan, seed=seed, texture=texture, sizes=sizes, redrawn={}, given={})
    given = {name: x for name, x in trial.point.values.items() if name in counts}
    for seed, texture in enumerate(TEXTURES * 2):
        yield replace(plan, seed=seed, texture=texture, redrawn={}, given=given)


def _rounded(x: Scalar, denominator: int) -> Scalar:
    return nearby_fraction(x * denominator, 1) / denominator


def _rounded_plans(trial: Trial) -> Iterator[Plan]:
    values = {name: trial.point.values[name] for name in trial.movable()}
    for denominator in DENOMINATORS:
        yield trial.moved(
            {name: each(lambda x: _rounded(x, denominator), x) for name, x in values.items()}  # noqa: B023
        )


def _complexity(x: Scalar) -> float:
    if type(x) is not fmpq:
        return float("inf")
    return VALUES.index(x) if x in VALUES else len(VALUES) + x.height_bits() + x.q.bit_length()


def _plain_arrays(trial: Trial, name: str) -> Iterator[Value]:
    """Zeros, the identity and ones, as far as they are simpler than the value."""
    value = trial.point.values[name]
    sizes = sizes_of(value)
    options = [spread(NIL, sizes), spread(UNIT, sizes)] if len(entries(value)) > 1 else []
    if options and len(sizes) == 2 and sizes[0] == sizes[1]:
        options.insert(1, identity(sizes[0]))
    for option in options:
        simpler = sum(map(_complexity, entries(option))) < sum(map(_complexity, entries(value)))
        if simpler and all(map(trial.within(name).holds, entries(option))):
            yield option


def _simpler_entries(trial: Trial, name: str, place: tuple[int, ...]) -> Iterator[Plan]:
    value, survey, within = trial.point.values[name], trial.point.survey, trial.within(name)
    now = value[place] if place else value
    near = (_rounded(now, k) + fmpq(off, k) for k in DENOMINATORS for off in (0, 1, -1))
    for x in dict.fromkeys([*VALUES, *near]):
        fits = within.holds(x) and (is_whole(x) or not survey.is_whole(name))
        if fits and _complexity(x) < _complexity(now):
            changed: Value = value.copy() if place else x
            if place:
                changed[place] = x
            if len(place) > 1 and survey.facts.has(name, "symmetric"):
                changed[(*place[:-2], place[-1], place[-2])] = x
            yield trial.moved({name: changed})
