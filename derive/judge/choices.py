"""Notation with two readings is settled once for a note, by steps other than the one at issue."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from derive.context.learning import Outcome
from derive.judge.trials import Trial, holds
from derive.obligations import Obligation, obligation_of
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.reading.notation.opaque import cause_of

MAX_CHOICES = 5  # that are tried in one step
MAX_WITNESSES = 12  # confirmed steps that are read again


class OtherReading(NamedTuple):
    choice: str  # as a clause: "a sum covers one term only"
    success: Trial | None  # None if the step is then not read in full


def other_readings(obligation: Obligation, above: Outcome | None) -> Iterator[OtherReading]:
    """Those under which a failing step would not fail."""
    claim, sides = obligation.claim, (obligation.left, obligation.right)
    choices = sorted(claim.choices)
    yield from (OtherReading(untried, None) for untried in choices[MAX_CHOICES:])
    for choice in choices[:MAX_CHOICES]:
        other = obligation_of(claim, obligation.context, above, frozenset([choice]))
        if other is None or any(map(cause_of, {other.left, other.right} - set(sides))):
            yield OtherReading(choice, None)
        elif (other.left, other.right) != sides and (success := holds(other, _likely(other))):
            yield OtherReading(choice, success)


def _likely(obligation: Obligation) -> tuple[Goal, ...]:
    """The goals that are worth a second attempt."""
    goals = obligation.meaning.goals
    rounded = (goal for goal in goals[1:] if goal.kind == "rounds to")
    return *goals[:1], *rounded, *obligation.derivations[:1]


class Choices:
    """`confirmed` steps hold as usually read, and `dissenting` ones only if read otherwise."""

    def __init__(
        self, confirmed: Mapping[Claim, Trial], dissenting: Mapping[Claim, OtherReading]
    ) -> None:
        self._confirmed = confirmed
        self._dissenters: defaultdict[str, set[Claim]] = defaultdict(set)
        for claim, reading in dissenting.items():
            self._dissenters[reading.choice].add(claim.opening)
        self._usual = {choice: self._is_needed(choice) for choice in self._dissenters}

    def is_other(self, choice: str) -> bool:
        """Two chains hold only in the other reading, and none only in the usual one."""
        return len(self._dissenters[choice]) > 1 and not self._usual[choice]

    def is_usual(self, choice: str) -> bool:
        return len(self._dissenters[choice]) == 1 and self._usual[choice]

    def _is_needed(self, choice: str) -> bool:
        """Whether some confirmed step holds in the usual reading alone."""
        witnesses = (trial for claim, trial in self._confirmed.items() if choice in claim.choices)
        for trial in islice(witnesses, MAX_WITNESSES):
            usual = trial.form.obligation
            other = obligation_of(usual.claim, usual.context, None, frozenset([choice]))
            if other and not holds(other, other.goals) and not trial.form.goal.premise:
                return True
        return False
