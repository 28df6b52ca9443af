"""The scale on which a failure is weighed. Doubts take points off, and signs of a slip add some.

An unread fact seldom looks like one lost minus, so enough signs answer most doubts. The points are
tenths of log-odds, fitted by `benchmarks/scale.py` to real errors, planted slips and sound steps.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from derive.judge.doubts import Doubt
from derive.judge.failures import Failure
from derive.judge.repairs import COMMONEST, TELLING, Repair

TO_ASK, TO_REFUTE = 13, 45

DOUBTS = {
    "antiderivative": -1,
    "complex": -1,
    "conditional": -1,
    "equation": -1,
    "far": -6,
    "label": -1,
    "looser": -1,
    "model": -2,
    "opaque": -1,
    "premise": -1,
    "reading": -1,
    "rescued": -1,
    "restated": -2,
    "rounded": -1,
    "stranger": -7,
    "tied": -1,
    "traded": -2,
    "unannounced": -8,
    "unchecked": -5,
    "unknown": -10,
    "unreadable": -1,
    "unshown": -3,
}
# Only the author can answer these, so the step is at most a suspect.
LASTING_DOUBTS = {
    "bound": -1,
    "counting": -1,
    "event": -1,
    "hedged": -9,
    "imposed": -6,
    "loose": -1,
    "loosely": -1,
    "mimicked": -15,
    "named": -5,
    "norm": -1,
    "offered": -3,
    "other reading": -5,
    "proviso": 30,
    "range": 30,
    "redefined": -18,
    "renewed": -7,
    "rough": -1,
    "superscript": -19,
    "unproved": -3,
    "unrelated": -3,
}
# These explain most failures, so it takes a repair or the rows around it to raise a question.
LIKELY_DOUBTS = {
    *("antiderivative", "complex", "event", "far", "imposed", "label", "loose", "opaque"),
    *("redefined", "renewed", "rounded", "stranger", "unproved", "unreadable"),
    "unrelated",
}


class Sign(NamedTuple):
    points: int
    in_step: Callable[[Failure], object] | None = None
    in_repair: Callable[[Repair], object] | None = None


def _is_aside(repair: Repair) -> bool:
    """One index for another can stand nowhere else, and is as telling as any edit."""
    return repair.mending.site.is_aside and repair.mending.kind != "an index"


def _weighs(least: int) -> Callable[[Repair], bool]:
    return lambda repair: repair.weight >= least * len(repair.mending.parts)


def _has_lost(most: int) -> Callable[[Failure], bool]:
    return lambda failure: len(failure.context.entangled) <= most


SIGNS = {
    "the rows around it agree": Sign(18, lambda f: f.heals),
    "every formula so far was followed": Sign(9, _has_lost(0)),
    "nearly every formula was": Sign(11, _has_lost(4)),
    "most formulas were": Sign(6, _has_lost(12)),
    "every word near it is known": Sign(11, lambda f: "all read" in f.claim.moods),
    "it is displayed": Sign(4, lambda f: f.claim.display),
    "it is long": Sign(6, lambda f: f.obligation.left.size + f.obligation.right.size >= 24),
    "its sides have the same symbols": Sign(2, lambda f: f.keeps_its_symbols),
    "a symbol comes in": Sign(-6, lambda f: f.traded_in_full[1]),
    "a symbol leaves": Sign(-5, lambda f: f.traded_in_full[0]),
    "its words set something up": Sign(-3, lambda f: f.claim.role in ("define", "assume", "case")),
    "it is no equation": Sign(-4, lambda f: f.claim.sign != "="),
    "only a trivial edit mends it": Sign(3, lambda f: f.repairs and not f.telling_repair),
    "the mended step is proved": Sign(17, in_repair=lambda r: r.trial.proved),
    "it then needs no definition": Sign(10, in_repair=lambda r: not r.trial.form.definitions),
    "the slip is of a common kind": Sign(15, in_repair=lambda r: r.undoes(COMMONEST)),
    "the identity is not short": Sign(5, in_repair=_weighs(8)),
    "the identity is long": Sign(6, in_repair=_weighs(12)),
    "an unread fact could mimic the edit": Sign(-8, in_repair=lambda r: not r.undoes(TELLING)),
    "the edit is on the left": Sign(-13, in_repair=lambda r: r.side is r.claim.left),
    "the edit is in an argument or a limit": Sign(-14, in_repair=_is_aside),
    "two edits mend mere numbers": Sign(-11, in_repair=lambda r: r.is_by_chance),
}


def signs_of(failure: Failure) -> Iterator[str]:
    repair = failure.telling_repair
    for name, (_, in_step, in_repair) in SIGNS.items():
        if (in_step and in_step(failure)) or (in_repair and repair and in_repair(repair)):
            yield name


def points_for(doubt: Doubt) -> int:
    return (LASTING_DOUBTS if doubt.name in LASTING_DOUBTS else DOUBTS)[doubt.name]


def points(failure: Failure, doubts: Iterable[Doubt]) -> int:
    against = {doubt.name: points_for(doubt) for doubt in doubts}
    return sum(against.values()) + sum(SIGNS[name].points for name in signs_of(failure))
