"""Families that are defined from their own past, as by x_t = a x_{t-1} + w_t.

Such a definition never runs out. Both sides of a step are therefore unrolled down to one horizon:
the earliest member that the step shows.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from derive.context.context import Context
from derive.context.hypotheses import Definition
from derive.context.matching import Option
from derive.context.members import is_member, members_in, time_of
from derive.terms import ZERO, Term, call, free_symbols, name_of

MAX_STEPS = 6  # of time that are unrolled

Horizons = dict[Term, int]  # for each t in an index t + c, the least c that is unrolled


def is_recurrent(rule: Definition, context: Context) -> bool:
    """Whether it leads back to its own family, perhaps by way of others."""
    if not _is_general(rule.head):
        return False
    if name_of(rule.head) in _families_in(rule.body):
        return True
    reached, pending = set[str](), [rule]
    while pending:
        names = _families_in(pending.pop().body) - reached
        reached |= names
        rules = (other for name in names for other in context.definitions.get(name, ()))
        pending += (other for other in rules if _is_general(other.head))
    return name_of(rule.head) in reached


@lru_cache(maxsize=1024)
def _families_in(body: Term) -> frozenset[str]:
    return frozenset(map(name_of, filter(_is_general, members_in(body))))


def horizons(term: Term, context: Context) -> Horizons:
    """Among numbered members, an initial value that the note gives counts as shown."""
    every = (rule for name in free_symbols(term) for rule in context.definitions.get(name, ()))
    rules = [rule for rule in every if rule.head.op == "index"]
    if not (heads := [rule.head for rule in rules if is_recurrent(rule, context)]):
        return {}
    families = set(map(name_of, heads))
    given = (rule.head for rule in rules if not _is_general(rule.head))
    members = members_in(call("tuple", term, *given))
    times = [time_of(member) for member in members if name_of(member) in families]
    found = {}
    for base in {base for base, _ in times}:
        shown = [number for other, number in times if other == base]
        first, last = min(shown), max(shown)
        is_defined = first == last and base != ZERO and any(time_of(h)[1] <= first for h in heads)
        found[base] = max(first + (not is_defined), last - MAX_STEPS + 1)
    return found


def unrolled(
    member: Term, options: Sequence[Option], limits: Horizons, context: Context
) -> list[Option] | None:
    """The definitions that may be put in for a member. None if no horizon concerns it."""
    if not is_member(member) or (time := time_of(member))[0] not in limits:
        return None
    direct = [option for option in options if not is_recurrent(option.rule, context)]
    if len(direct) == len(options):
        return None
    initial = [option for option in direct if not _is_general(option.rule.head)]
    return initial or (list(options) if time[1] >= limits[time[0]] else direct)


@lru_cache(maxsize=1024)
def _is_general(term: Term) -> bool:
    return is_member(term) and time_of(term)[0] != ZERO
