"""What stands between a failure and a refutation. Each doubt is one question to the author.

Each row of the table finds one kind, and `judge/scale.py` says what it weighs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.judge.doubts import assertion, grounds, reading, rounding, shorthand
from derive.judge.doubts.doubt import Doubt
from derive.judge.failures import Failure

__all__ = ["Doubt", "doubts_about"]

Finder = Callable[[Failure], Doubt | None]
_FINDERS: tuple[Finder, ...] = (
    assertion.not_asserted,
    assertion.may_be_in_a_system,
    assertion.may_not_follow,
    reading.changes_the_unread,
    reading.has_many_strangers,
    assertion.may_be_an_equation,
    assertion.may_be_another_model,
    assertion.may_define_a_norm,
    assertion.may_be_loose,
    shorthand.may_mean_either_sign,
    shorthand.may_renew_its_constant,
    shorthand.may_mean_another_value,
    shorthand.may_have_moved_on,
    shorthand.may_be_one_piece,
    assertion.is_hedged,
    reading.may_have_a_label,
    reading.may_be_complex,
    reading.may_use_another_arithmetic,
    reading.has_no_sure_meaning,
    rounding.may_be_rounded,
    grounds.may_rest_on_a_partial_fact,
    grounds.may_be_tied,
    grounds.is_a_bound,
    # These need a search for repairs, and the last two need more trials.
    grounds.may_use_a_label,
    grounds.may_use_a_recurrence,
    reading.may_be_read_otherwise,
    grounds.trades_symbols,
    grounds.has_unknown_parts,
    grounds.is_given_an_event,
    grounds.may_be_conditional,
    grounds.may_have_a_fixed_parameter,
    grounds.rests_on_the_unsure,
    grounds.was_not_shown,
    reading.holds_loosely,
    grounds.is_rescued,
)


def doubts_about(failure: Failure) -> Iterator[Doubt]:
    return (doubt for find in _FINDERS if (doubt := find(failure)))
