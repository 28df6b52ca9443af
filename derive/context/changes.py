"""Changes of variable: the density of a function of a variable whose law is known."""

from __future__ import annotations

from derive.terms import ONE, ZERO, Call, Term, call, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS

_MONOTONE = ("add", "neg", "mul", "div", "pow", "exp", "log", "sqrt", "sigmoid", "tanh", "arctan")
_ELLIPTICAL = ("normal", "located_t")  # an affine map changes only their location and scale


def affine_parts(term: Term, x: Term) -> tuple[Term, Term] | None:
    """The a and B of a + B x, if x stands once in the term."""
    if term == x:
        return ZERO, ONE
    places = [place for place, arg in enumerate(term.args) if x in subterms(arg)]
    if len(places) != 1 or not (inner := affine_parts(term.args[places[0]], x)):
        return None
    before, after = term.args[: places[0]], term.args[places[0] + 1 :]
    signal, scale = inner

    def around(value: Term, neutral: Term) -> Term:
        args = (*before, *after) if value == neutral else (*before, value, *after)
        return Call(term.op, args) if args[1:] else args[0]

    if term.op == "add":
        return around(signal, ZERO), scale
    if term.op == "mul" and not any(map(shape, after)):
        return ZERO if signal == ZERO else around(signal, ONE), around(scale, ONE)
    if term.op in ("neg", "div") and not before:
        return ZERO if signal == ZERO else Call(term.op, (signal, *after)), Call(
            term.op, (scale, *after)
        )
    return None


def moved_density(law: Term, signal: Term, scale: Term, value: Term) -> Term | None:
    """That of signal + scale x at a value, where x has the law."""
    if law.op in _ELLIPTICAL:
        centre, spread, *rest = law.args
        moved = centre if scale == ONE else scale * centre
        centre = signal if centre == ZERO else moved if signal == ZERO else signal + moved
        if scale != ONE:
            spread = scale * spread * scale.T if shape(scale) else scale**2 * spread
        return call("density", call(law.op, centre, spread, *rest), value)
    residual = value if signal == ZERO else value - signal
    if scale == ONE:
        return call("density", law, residual)
    if shape(value) or shape(scale) or DISTRIBUTIONS[law.op].discrete:
        return None
    return call("density", law, residual / scale) / call("abs", scale)


def is_one_to_one(term: Term, x: Term, positive: bool) -> bool:
    """Whether x stands once, under functions that can be undone. `positive` says that x is."""
    varying = [arg for arg in term.args if x in subterms(arg)]
    if term == x or len(varying) != 1:
        return term == x
    is_power = term.op == "pow" and varying[0] is term.args[0] and term.args[1] != -ONE
    can_be_undone = positive and varying[0] == x if is_power else term.op in _MONOTONE
    return can_be_undone and is_one_to_one(varying[0], x, positive)
