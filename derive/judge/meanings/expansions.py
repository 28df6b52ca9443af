"""Equations with a remainder: e^h = 1 + h + O(h^2)."""

from __future__ import annotations

import re

from derive.judge.meanings.meaning import Meaning
from derive.terms import ONE, TRUE, ZERO, Num, Sym, Term, call, name_of, rewrite, subterms
from derive.terms.latex import latex

_ORDER = re.compile(r"\{(?:\\mathcal\{)?[Oo]\}?(?:_[pP])?\}")
_USUALLY_SMALL = re.compile(r"[hxtuz]|\\(?:(?:var)?epsilon|delta|eta)")


def has_order_term(term: Term) -> bool:
    return any(map(_is_order_term, subterms(term)))


def expansion(both: Term) -> Meaning | None:
    """With a remainder O(h^k) in a small h, the first k Taylor coefficients must agree."""
    order, *others = {part.args[1] for part in subterms(both) if _is_order_term(part)}
    small, power = order.args if order.op == "pow" else (order, ONE)
    if others or not isinstance(power, Num) or power.value not in range(1, 5):
        return None
    if not isinstance(small, Sym) or small.shape or not _USUALLY_SMALL.fullmatch(small.name):
        return None

    def build(left: Term, right: Term) -> Term:
        sides = [_without_remainder(left), _without_remainder(right)]
        coefficients = []
        for _ in range(int(power.value)):
            coefficients.append(call("=", *(call("at", small, 0, side) for side in sides)))
            sides = [call("derivative", side, small) for side in sides]
        return call("and", *coefficients, TRUE)

    return Meaning(build, f"up to order ${latex(order)}$", frozenset([small.name]))


def _is_order_term(term: Term) -> bool:
    return term.op == "apply" and len(term.args) == 2 and bool(_ORDER.fullmatch(name_of(term)))


def _without_remainder(side: Term) -> Term:
    return rewrite(side, lambda part: ZERO if _is_order_term(part) else part)
