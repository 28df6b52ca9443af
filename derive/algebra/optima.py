"""The place of a maximum, with its objective put in a standard form."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra import powers, rational, signs
from derive.algebra.poly import Atom, Poly, absolute, add, binder, collect, rank_of, split_terms
from derive.algebra.rewriting import builds


def _varying(variable: Atom, objective: Poly) -> Poly:
    """Without added constants and a positive factor."""
    parts = collect(objective, lambda base: variable.name in base.free)
    parts.pop((), None)
    varying = add(weight * Poly({factors: 1}) for factors, weight in parts.items())
    for factors in sorted(parts, key=rank_of):
        if (sign := signs.sign(parts[factors])) in (signs.POSITIVE, signs.NEGATIVE):
            scale = parts[factors] * (1 if sign == signs.POSITIVE else -1)
            return add(rational.divide(c, scale) * Poly({m: 1}) for m, c in parts.items())
    return varying


def standard(variable: Atom, objective: Poly) -> Poly:
    """An increasing function of the objective, the same for others that rise and fall with it."""
    objective = _varying(variable, objective)
    if len(collect(objective, lambda base: variable.name in base.free)) == 1:
        sign = signs.sign(objective)
        if sign & signs.NOT_ZERO != signs.NOT_ZERO:
            direction = 1 if sign & signs.POSITIVE else -1
            objective = _varying(variable, powers.log(objective) * direction)
    for direction in (1, -1):
        if (single := (objective * direction).atom) and single.op == "log":
            inner = single.args[0].atoms()[0]
            if inner.op == "group" and not signs.atom_sign(inner) & signs.NEGATIVE:
                return _varying(variable, inner.args[0] * direction)
    return objective


@builds("argmax")
def argmax(bound: Sequence[Atom], objective: Poly, *component: Poly) -> Poly:
    return binder("argmax", bound, standard(bound[0], objective), *component).poly


@builds("maximum")
def maximum(bound: Sequence[Atom], objective: Poly) -> Poly:
    varying, constant = split_terms(objective, {bound[0].name})
    if not varying:
        return constant
    scale, varying = rational.primitive(varying)
    return constant + binder("maximum", bound, varying * (1 if scale > 0 else -1)).poly * absolute(
        scale
    )
