"""What stands between a failure and a refutation. Each doubt is one question to the author.

Signs of a slip answer some doubts: a fact that we did not read seldom looks like one lost minus.
Each row of the two tables finds one kind.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.judge.doubts import assertion, grounds, reading, rounding
from derive.judge.doubts.doubt import Doubt
from derive.judge.failures import Failure

__all__ = ["Doubt", "first_doubts", "further_doubts", "weight"]

Finder = Callable[[Failure], Doubt | None]
_CHEAP: tuple[Finder, ...] = (
    assertion.not_asserted,
    assertion.may_not_follow,
    reading.changes_the_unread,
    reading.has_many_strangers,
    assertion.may_be_an_equation,
    assertion.may_be_another_model,
    assertion.may_be_loose,
    reading.may_be_complex,
    reading.has_no_sure_meaning,
    rounding.may_be_rounded,
    reading.may_be_read_otherwise,
)
_COSTLY: tuple[Finder, ...] = (
    grounds.may_be_tied,
    grounds.is_a_bound,
    grounds.may_use_a_label,
    grounds.trades_symbols,
    grounds.has_unknown_parts,
    grounds.is_given_an_event,
    grounds.rests_on_the_unsure,
    grounds.was_not_shown,
    reading.holds_loosely,
    grounds.is_rescued,
)


# Doubts add up, even those that the signs of a slip have answered. Any other weighs nothing.
_WEIGHTS = {
    **dict.fromkeys(
        ["unknown", "unshown", "reading", "rescued", "antiderivative", "loose", "looser"], 1
    ),
    **dict.fromkeys(["redefined", "premise", "label", "opaque", "complex", "far"], 2),
    **dict.fromkeys(["unchecked", "traded", "unreadable"], 3),
}


def weight(*doubts: Doubt) -> int:
    return sum(_WEIGHTS.get(doubt.name, 0) for doubt in doubts)


def first_doubts(failure: Failure) -> Iterator[Doubt]:
    """Those that cost nothing to find."""
    return (doubt for find in _CHEAP if (doubt := find(failure)))


def further_doubts(failure: Failure) -> Iterator[Doubt]:
    """Those that need the signs of a slip, and then those that need more trials."""
    return (doubt for find in _COSTLY if (doubt := find(failure)))
