"""Equations with a remainder: e^h = 1 + h + O(h^2)."""

from __future__ import annotations

import re

from derive.context.heads import has_order_term, is_order_term
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.reading.notation.counts import degree, tidy
from derive.terms import (
    INFINITY,
    ONE,
    TRUE,
    ZERO,
    Call,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    operands,
    rewrite,
    subterms,
)
from derive.terms.latex import latex

_USUALLY_SMALL = re.compile(r"h|\\(?:(?:var)?epsilon|delta|eta)|\\[Dd]elta [txyz]")
_COUNT = re.compile("[kmnKMNT]")
_TIGHT = re.compile(r"\{(?:\\math\w+\{)?([Oo]|\\Theta)\}?\}")
_ORDERS = range(1, 11)
_BOUND = re.compile(r"\{(?:\\math\w+\{)?([Oo])\}?\}")


def expansion(claim: Claim, left: Term, right: Term) -> Goal | None:
    """With O(h^k) in a small h the Taylor coefficients below k agree, and with o(h^k) the k-th.
    A remainder on the left must be no larger than that on the right."""
    remainder, *others = dict.fromkeys(p for p in subterms(right + left) if is_order_term(p))
    order, letter = _unsigned(remainder.args[1]), _BOUND.fullmatch(name_of(remainder))
    small = order.args[0] if order.op == "pow" else order
    if not letter or not isinstance(small, Sym) or small.shape:
        return None
    if not _is_small(small, claim, right):
        alone = not others and degree(order, small) in _ORDERS and "at infinity" in claim.moods
        return _at_infinity(small, order, letter[1]) if alone else None
    counts = [_first_unshown(side, small) for side in (left, right) if has_order_term(side)]
    count = counts[-1]
    if count is None or count not in _ORDERS or counts[0] is None or counts[0] < count:
        return None

    def build(left: Term, right: Term) -> Term:
        sides = [_without_remainder(left), _without_remainder(right)]
        if any(_divides_by(side, small) for side in sides):
            gap = (sides[0] - sides[1]) / small ** (count - 1)
            return call("=", call("limit", small, 0, gap), 0)
        coefficients = []
        for _ in range(count):
            coefficients.append(call("=", *(call("at", small, 0, side) for side in sides)))
            sides = [call("derivative", side, small) for side in sides]
        return call("and", *coefficients, TRUE)

    shown = small ** (count - (letter[1] == "o"))
    return Goal("expands to", build, f"up to order ${latex(tidy(shown))}$", frozenset([small.name]))


def _first_unshown(term: Term, small: Sym) -> int | None:
    """The lowest power that the remainders in a term stand for, if its form shows that."""
    if is_order_term(term):
        power, letter = degree(_unsigned(term.args[1]), small), _BOUND.fullmatch(name_of(term))
        return power + (letter[1] == "o") if power and letter else None
    own = [_first_unshown(arg, small) for arg in term.args if has_order_term(arg)]
    if None in own or term.op not in ("add", "neg", "mul", "div", "pow"):
        return None
    lowest = min(count for count in own if count is not None)
    if term.op in ("add", "neg"):
        return lowest
    if term.op == "pow":  # (x^v + O(x^m))^n has the remainder O(x^(m + (n - 1) v))
        shown, power = _shown_powers(term.args[0], small), degree(small ** term.args[1], small)
        is_plain = shown and power and power > 0 and min(shown) < lowest
        return lowest + (power - 1) * min(shown) if is_plain and power else None
    rest = Call(term.op, tuple(ONE if has_order_term(arg) else arg for arg in term.args))
    divides = term.op == "div" and has_order_term(term.args[1])
    return None if divides or own[1:] or (more := degree(rest, small)) is None else lowest + more


def _shown_powers(term: Term, small: Sym) -> list[int]:
    """Those of the terms of a sum, remainders aside. None, unless each has one."""
    terms = (part for part in operands(term, {"add": None}) if not has_order_term(part))
    powers = [degree(part, small) for part in terms]
    return [] if None in powers else [power for power in powers if power is not None]


def _follows_lower_powers(side: Term, small: Sym) -> bool:
    """Then the remainder would swallow them all, unless the symbol is small."""
    shown, unshown = (
        _shown_powers(side, small),
        has_order_term(side) and _first_unshown(side, small),
    )
    return bool(shown and unshown and 0 < max(shown) < unshown) and not _COUNT.fullmatch(small.name)


def _unsigned(order: Term) -> Term:
    return rewrite(order, lambda part: part.args[0] if part.op == "abs" else part)


def in_a_limit(left: Term, right: Term) -> Goal | None:
    """Under a limit, O(g) is any multiple of g, and o(g) one that vanishes there."""

    def build(left: Term, right: Term) -> Term:
        return rewrite(call("=", left, right), lambda p: _bounded(p) if p.op == "limit" else p)

    is_whole = not has_order_term(build(left, right))
    return Goal("equal", build, "whatever its remainders are") if is_whole else None


def _bounded(limit: Term) -> Term:
    x, point, body = limit.args
    vanishing = ONE / x if contains(point, "infinity") else x - point

    def multiple(part: Term) -> Term:
        if not is_order_term(part) or name_of(x) not in free_symbols(part):
            return part
        letter = _TIGHT.fullmatch(name_of(part))
        bound = Sym(f"c_{{{latex(part)}}}") * part.args[1]
        return part if not letter else bound * vanishing if letter[1] == "o" else bound

    return Call("limit", (x, point, rewrite(body, multiple)), limit.span)


def _divides_by(term: Term, small: Sym) -> bool:
    return any(part.op == "div" and degree(part.args[1], small) for part in subterms(term))


def _at_infinity(large: Sym, order: Term, letter: str) -> Goal:
    """What is O(x^k) is o(x^(k+1/2)), though not the other way round."""
    bound = order if letter == "o" else order * call("sqrt", large)

    def build(left: Term, right: Term) -> Term:
        gap = _without_remainder(left) - _without_remainder(right)
        return call("=", call("limit", large, INFINITY, gap / bound), 0)

    note, varying = f"up to order ${latex(bound)}$", frozenset([large.name])
    return Goal("expands to", build, note, varying, sufficient=letter == "o")


def _is_small(symbol: Sym, claim: Claim, right: Term) -> bool:
    usual = bool(_USUALLY_SMALL.fullmatch(symbol.name)) or _follows_lower_powers(right, symbol)
    trails_off = any(side.offset_of(r"\dots") for side in (claim.left, claim.right))
    return "near zero" in claim.moods or trails_off or (usual and "at infinity" not in claim.moods)


def _without_remainder(side: Term) -> Term:
    return rewrite(side, lambda part: ZERO if is_order_term(part) else part)
