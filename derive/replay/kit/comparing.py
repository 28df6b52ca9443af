"""Decide a step: look for a counterexample, and then have SymPy show it for all values."""

from __future__ import annotations

from functools import cache, partial, reduce
from itertools import islice
from typing import Any

from sympy import (
    QQ,
    And,
    Dummy,
    Eq,
    Piecewise,
    Tuple,
    default_sort_key,
    expand,
    expand_log,
    field,
    log,
    prod,
    simplify,
)

from derive.replay.kit.operations import entries, pairs
from derive.replay.kit.points import (
    CALCULUS,
    Undefined,
    is_close,
    points,
    settle,
    value,
    with_stand_ins,
)
from derive.replay.kit.running import Failed, Skipped, attempt


def cancelled(expression: Any) -> tuple[Any, Any]:
    """Numerator and denominator in lowest terms. What is not rational counts as a variable."""

    def is_arithmetic(part: Any) -> bool:
        return bool(part.is_Add or part.is_Mul or (part.is_Pow and part.exp.is_Integer))

    @cache
    def leaves(part: Any) -> set[Any]:
        if is_arithmetic(part):
            return set().union(*map(leaves, part.args))
        return set() if part.is_Rational else {part}

    @cache
    def convert(part: Any) -> Any:
        if not is_arithmetic(part):
            return fractions(part) if part.is_Rational else variables[atoms.index(part)]
        if part.is_Pow:
            return convert(part.base) ** int(part.exp)
        return reduce(partial(combined, part.is_Add), map(convert, part.args))

    def combined(is_sum: bool, a: Any, b: Any) -> Any:
        """A common factor is found in one huge integer, where no count of calls can stop it."""
        below = a.denom if is_sum and a.denom == b.denom else a.denom * b.denom
        if prod(degree + 1 for degree in below.degrees()) > 20_000:
            raise Skipped("its denominators are too large")
        return a + b if is_sum else a * b

    atoms = sorted(leaves(expression), key=default_sort_key)
    fractions, *variables = field([Dummy() for _ in atoms], QQ)
    fraction = convert(expression)
    return fraction.numer.as_expr(*atoms), fraction.denom.as_expr(*atoms)


def vanishes(gap: Any) -> bool:
    methods = lambda e: cancelled(e)[0], lambda e: cancelled(expand(e))[0], simplify
    return gap == 0 or any(attempt(partial(way, gap)) == 0 for way in methods)


def equal(
    left: Any,
    right: Any,
    given: Any = (),
    unknowns: Any = (),
    start: Any = (),
    doubt: str = "",
    count: int = 3,
) -> str:
    """How SymPy finds the sides equal. Under a `doubt`, a difference shows nothing."""
    solved, conditions = settle(given, entries(unknowns))
    sides = Tuple(*(pair for pair in pairs(left, right) if pair[0] != pair[1])).xreplace(solved)
    if sides.has(*CALCULUS):
        closed = attempt(sides.doit)
        sides = sides if closed is None or closed.has(*CALCULUS) else closed
    if all(a == b for a, b in sides):
        return "symbolically"
    rough = sides.has(*CALCULUS)
    concrete, conditions = with_stand_ins(sides), [with_stand_ins(And(c)) for c in conditions]
    agreed, mismatch = 0, ""
    exact_parts = [] if rough else [side for pair in concrete for side in pair]
    candidates = points(exact_parts + list(concrete.free_symbols), conditions, start, not rough)
    for point in islice(candidates, 2 * count if rough else count):
        try:
            found = difference(concrete, point, rough)
        except Undefined:
            continue
        agreed, mismatch = agreed + (not found), mismatch or found
        if found and not rough and not doubt:
            raise Failed(found)
        if agreed == count:
            break
    if mismatch and agreed < count:
        raise Skipped(f"{doubt or 'numerical integration is not sure'}, though {mismatch}")
    if not rough and all(vanishes(a - b) for a, b in sides):
        return "symbolically"
    if agreed < (count if concrete.free_symbols else 1):
        raise Skipped("SymPy can neither simplify it nor find points to evaluate it at")
    return f"at {agreed} points" + (", by numerical integration" if rough else "")


def difference(sides: Any, point: dict[Any, Any], rough: bool) -> str:
    """In words, or nothing. A gap that changes with the precision is a rounding error."""
    for k, (a, b) in enumerate(value(sides, point)):
        if is_close(a, b, 1e-8 if rough else 1e-25) or (
            rough and a * b == 0 and abs(a - b) < 1e-12
        ):
            continue
        if rough or is_close(a - b, value(sides[k][0] - sides[k][1], point, 60), 1e-3):
            place = ", ".join(f"{x} = {number}" for x, number in point.items())
            return f"the sides are {a.evalf(8)} and {b.evalf(8)}" + f" at {place}" * bool(place)
    return ""


def follows(premise: Any, left: Any, right: Any, given: Any = (), **options: Any) -> str:
    """The equation is a multiple of the premise, or holds once that is solved."""
    known = [fact.lhs - fact.rhs for fact in And.make_args(And(premise)) if isinstance(fact, Eq)]

    def is_multiple() -> bool:
        tops = [cancelled(gap)[0] for gap in known]
        wanted = (cancelled(a - b)[0] for a, b in pairs(left, right))
        return all(any(cancelled(one / top)[1].is_Number for top in tops) for one in wanted)

    if known and attempt(is_multiple, 3_000_000):
        return "symbolically"
    return equal(left, right, [*given, premise], **options)


def constant(expression: Any, varying: Any, given: Any = (), **options: Any) -> str:
    """It does not change with some symbols."""
    if expression.has(Piecewise):
        raise Skipped("derivatives do not show whether a function with cases is constant")
    opened = expand_log(expression, force=True)  # This changes no derivative.
    changes = [
        expression.xreplace({x: x + 1}) - expression if x.is_integer else opened.diff(x)
        for x in dict.fromkeys(entries(varying))
    ]
    return equal(changes, 0, given, **options)


def proportional(left: Any, right: Any, varying: Any, given: Any = (), **options: Any) -> str:
    is_whole = any(x.is_integer for x in entries(varying))
    return constant(left / right if is_whole else log(left / right), varying, given, **options)
