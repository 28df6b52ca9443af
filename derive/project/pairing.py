"""Pair steps with their earlier selves: by the formula, wherever that has moved, or else with the
likest of the steps that have gone."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache

from derive.results import Step

# The share of its signs that a step must keep to count as edited, and not as replaced.
ALIKE = 0.75
ALIKE_WITH_ONE_SIDE_KEPT = 0.5


@dataclass(frozen=True, eq=False)
class Placed:
    name: str  # of its file, from the top of the repository
    key: tuple[str, int]  # its path as typed, and its index there
    step: Step
    formula: tuple[str, ...]
    typed: tuple[str, ...]
    after: tuple[str, ...]  # the formula of the step before it

    @property
    def state(self) -> Hashable:
        step = self.step
        return step.verdict, step.suspect, step.counterexample is None


# What two steps must share to be the same one, from the surest sign to the least sure.
_TRAITS: tuple[Callable[[Placed], Hashable], ...] = (
    lambda placed: (placed.name, placed.formula, placed.state, placed.after),
    lambda placed: (placed.name, placed.formula, placed.state),
    lambda placed: (placed.name, placed.typed, placed.state),
    lambda placed: (placed.formula, placed.state),
    lambda placed: (placed.name, placed.formula),
    lambda placed: (placed.name, placed.typed),
    lambda placed: placed.formula,
    lambda placed: placed.typed,
)


class Pairing:
    def __init__(self, now: list[Placed], then: list[Placed]) -> None:
        self.unedited: dict[Placed, Placed] = {}
        for trait in _TRAITS:
            waiting: dict[Hashable, deque[Placed]] = defaultdict(deque)
            for old in then:
                waiting[trait(old)].append(old)
            for new in now:
                if found := waiting.get(trait(new)):
                    self.unedited[new] = found.popleft()
            taken = set(self.unedited.values())
            now = [new for new in now if new not in self.unedited]
            then = [old for old in then if old not in taken]
        self._sources = cache(lambda new: _alike(new, then))
        self._heirs = cache(lambda old: _alike(old, now))

    def earlier(self, new: Placed) -> Placed | None:
        """A step that has gone is not taken if it is the likeliest source of a liker one."""
        if new in self.unedited:
            return self.unedited[new]
        for likeness, old in self._sources(new):
            rivals = (heir for more, heir in self._heirs(old) if more > likeness)
            if not any(source is old for rival in rivals for _, source in self._sources(rival)[:1]):
                return old
        return None


def _alike(placed: Placed, others: list[Placed]) -> list[tuple[float, Placed]]:
    """The likest first."""
    found = []
    matcher, step = SequenceMatcher(None, (), placed.formula, autojunk=False), placed.step
    for other in others:
        keeps_a_side = other.step.left == step.left or other.step.right == step.right
        least = ALIKE_WITH_ONE_SIDE_KEPT if keeps_a_side else ALIKE
        matcher.set_seq1(other.formula)
        bounds = matcher.real_quick_ratio, matcher.quick_ratio
        if all(bound() >= least for bound in bounds) and (likeness := matcher.ratio()) >= least:
            found.append((likeness, other))
    return sorted(found, key=lambda pair: -pair[0])
