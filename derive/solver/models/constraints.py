"""Equations and inequalities on the unknowns, in one form, and the bounds that they come to."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from derive.solver.checks import without_chance
from derive.solver.forms.equations import as_symbol, linear_parts
from derive.solver.forms.products import key, mentions
from derive.solver.forms.scalars import factored, neatest
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import Ranges, entry, general_indices, quantified, ranges_of
from derive.solver.models.factors import Factor
from derive.terms import (
    INFINITY,
    REALS,
    TWO,
    ZERO,
    Call,
    Facts,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    substitute,
)


class Constraint(NamedTuple):
    """`left sign right`, for all values of some indices. An inequality is between scalars."""

    left: Term
    sign: str  # "=", "<" or "<="
    right: Term
    ranges: Ranges
    is_stated: bool  # by the note, and not just implied by a law

    @property
    def gap(self) -> Term:
        return self.right - self.left

    @property
    def proposition(self) -> Term:
        return quantified(call(self.sign, self.left, self.right), self.ranges)


def constraints(
    tidy: Tidy,
    names: Collection[str],
    stated: Sequence[Term],
    prior: Sequence[Factor],
    likelihood: Sequence[Factor],
) -> list[Constraint]:
    """The end of a law's support belongs to it: that is a matter of convention."""
    data, joint = {factor.name for factor in likelihood}, (*prior, *likelihood)
    noise = tidy.facts.laws.keys() - {*names, *data}
    sources = [
        *((fact, False, True) for f in likelihood for fact in f.support),
        *((fact, False, f.law is not None) for f in prior for fact in f.support),
        *((fact, True, False) for fact in without_chance(Facts(stated)).propositions),
        *((fact, False, False) for factor in joint for fact in factor.conditions),
    ]
    found: dict[object, Constraint] = {}
    for fact, is_stated, is_closed in sources:
        for left, sign, right, ranges in _relations(fact, ()):
            both = call("tuple", left, right)
            if not mentions(both, names) or mentions(both, noise):
                continue
            sign = "<=" if sign == "<" and (is_closed or mentions(both, data)) else sign
            one = _plain(tidy, Constraint(left, sign, right, ranges, is_stated), names)
            if tidy.opening(free_symbols(both))(one.gap) != ZERO:
                found.setdefault((sign, key(quantified(tidy(one.gap), one.ranges))), one)
    return list(found.values())


def is_constraint(fact: Term) -> bool:
    return fact.args[1:] == (REALS,) or any(_relations(fact, ()))


def _relations(fact: Term, ranges: Ranges) -> Iterator[tuple[Term, str, Term, Ranges]]:
    match fact.op, fact.args:
        case "forall", (index, domain, body):
            yield from _relations(body, (*ranges, (index, domain)))
        case "and", parts:
            for part in parts:
                yield from _relations(part, ranges)
        case "in", (value, domain) if domain.op in ("interval", "range"):
            low, high = domain.args
            order = "<" if domain.op == "interval" else "<="
            yield from [(low, order, value, ranges)] * (low != -INFINITY)
            yield from [(value, order, high, ranges)] * (high != INFINITY)
        case "<" | "<=", (Call("abs", (inside,)), limit):
            yield from ((side, fact.op, limit, ranges) for side in (inside, -inside))
        case "=" | "<" | "<=", (left, right):
            yield left, fact.op, right, ranges


def _plain(tidy: Tidy, one: Constraint, names: Collection[str]) -> Constraint:
    """Lengths are squared and positive unknowns are not. An equation has its unknowns on the left.
    Arrays are compared entry by entry. A free index stands for every member."""
    left, sign, right, ranges, _ = one
    if any(side.op == "norm" and side.args[1] == TWO for side in (left, right)):
        left, right = left**2, right**2
    squared = (s.args[0] for s in (left, right) if s.op == "pow" and s.args[1] == TWO)
    has_root = any(name_of(base) in names and tidy.signs.positive(base) for base in squared)
    if has_root and tidy.signs.nonnegative(left) and tidy.signs.nonnegative(right):
        left, right = (tidy(call("sqrt", side)) for side in (left, right))
    if sign == "=":
        if mentions(right, names):
            left, right = (left - right, ZERO) if mentions(left, names) else (right, left)
    elif array := next((side for side in (left, right) if shape(side)), None):
        indices = general_indices(shape(array), left, right)
        left, right = (entry(side, *indices[: len(shape(side))]) for side in (left, right))
    free = [pair for pair in ranges_of(call("tuple", left, right)) if pair[0] not in dict(ranges)]
    return one._replace(left=left, right=right, ranges=(*ranges, *free))


def bound(tidy: Tidy, one: Constraint, variable: Term) -> tuple[int, Term] | None:
    """The inequality as a lower (-1) or upper (1) bound on a scalar, or on a general entry.

    Where it holds for each of some data, the tightest of them counts.
    """
    if one.sign == "=" or shape(variable) or len(one.ranges) < len(variable.args[1:]):
        return None
    own = zip(one.ranges, variable.args[1:], strict=False)
    renamed = {name_of(index): other for (index, _), other in own}
    gap, value = as_symbol(substitute(one.gap, renamed), variable)
    is_alone = value == variable or not mentions(gap, {name_of(variable)})
    parts = linear_parts(tidy, gap, value) if is_alone else None
    for direction in (-1, 1) if parts else ():
        if parts and tidy.signs.positive(-direction * parts[0]):
            end = tidy.opening(free_symbols(gap))(-parts[1] / parts[0])
            end = neatest(end, factored(tidy, end))
            return direction, _tightest(end, one.ranges[len(renamed) :], direction)
    return None


def _tightest(end: Term, ranges: Ranges, direction: int) -> Term:
    ranges = tuple(pair for pair in ranges if mentions(end, {name_of(pair[0])}))
    return quantified(end, ranges, "minimum" if direction > 0 else "maximum")


def nearest(tidy: Tidy, ends: Sequence[Term], direction: int) -> Term:
    """The least (1) or greatest (-1) of some values, without those shown to be beaten."""
    kept = list({key(end): end for end in ends}.values())
    if len(kept) > 1 and len({end.args[:2] for end in kept if end.op == "maximum"}) == 1:
        bodies = [end.args[2] for end in kept if end.op == "maximum"]
        if len(bodies) == 2 and tidy(bodies[0] + bodies[1]) == ZERO:
            over = next(end.args[:2] for end in kept if end.op == "maximum")
            kept = [end for end in kept if end.op != "maximum"]
            kept.append(call("maximum", *over, call("abs", neatest(*bodies))))
    for end in list(kept):
        rivals = (_member(other) for other in kept if other is not end)
        if not contains(end, "maximum", "minimum") and any(
            tidy.signs.nonnegative(direction * (end - other)) for other in rivals
        ):
            kept.remove(end)
    return call("min" if direction > 0 else "max", *kept) if kept[1:] else kept[0]


def _member(end: Term) -> Term:
    return _member(end.args[2]) if end.op in ("maximum", "minimum") else end
