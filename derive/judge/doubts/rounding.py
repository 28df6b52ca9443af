"""Could rounding explain why two numbers differ?"""

from __future__ import annotations

from fractions import Fraction

from derive.judge.doubts.doubt import (
    Doubt,
)
from derive.judge.failures import Failure
from derive.numeric import constant
from derive.terms import (
    Facts,
    Num,
    Term,
    free_symbols,
    rewrite,
    subterms,
)

FLOATING = 1e-9  # a relative gap that a calculator may leave
TEN = Num(10)
FAR = 0.2  # a relative gap that no rounding explains


def may_be_rounded(failure: Failure) -> Doubt | None:
    """Numbers are often worked out from more digits than are shown."""
    proposition, claim = failure.fullest.form.proposition, failure.claim
    decimals = {p for p in subterms(proposition) if isinstance(p, Num) and p.value.denominator > 1}
    doubt = Doubt("rounded", "the numbers differ", "were they rounded?")
    rough, hopeless = doubt._replace(name="rough"), doubt._replace(question="")
    if proposition.op != "=":
        return None
    facts = Facts(failure.fullest.form.known)
    random = all(facts.has(name, "random") for name in free_symbols(proposition))
    a, b = (constant(side, facts) if random else None for side in proposition.args)
    if a is None or b is None:
        return doubt if any(_last_place(number) < 0.1 for number in decimals) else None
    gap = abs(a - b)
    if (0 < gap < FLOATING * abs(a) and decimals) or (b in (0, 1) and 0 < gap < FLOATING):
        return hopeless
    if claim.right.text().endswith(r"\%") and not decimals and gap <= 0.005:
        return hopeless
    is_an_order = any(p.op == "pow" and p.args[0] == TEN for p in subterms(proposition.args[1]))
    if claim.sign == r"\approx" or (is_an_order and not decimals and gap <= FAR * abs(a)):
        return rough if gap > FAR * abs(a) else hopeless
    if (
        1e-9 < gap % 1 == gap
        and isinstance(whole := proposition.args[1], Num)
        and whole not in decimals
    ):
        return hopeless if abs(a) > 2 else rough
    slack = sum(_sensitivity(proposition, number, a - b, facts) for number in decimals)
    if gap > slack or not decimals:
        return None
    short = all(abs(number.value) < 100 * _last_place(number) for number in decimals)
    return rough if short else hopeless


def _last_place(number: Num) -> Fraction:
    places = (Fraction(1, 10**count) for count in range(40))
    return next((unit for unit in places if number.value % unit == 0), Fraction(0))


def _sensitivity(equation: Term, number: Num, gap: float, facts: Facts) -> float:
    """By how much the gap can change if the number was rounded. One digit is taken as exact."""
    unit = _last_place(number)
    if abs(number.value) < 10 * unit and number not in equation.args:
        return 0
    nudged = rewrite(
        equation, lambda part: Num(number.value + unit / 2) if part == number else part
    )
    other = constant(nudged.args[0] - nudged.args[1], facts)
    return abs(other - gap) * (1 if number in equation.args else 1.5) if other is not None else 0
