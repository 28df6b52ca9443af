"""Indicators: [p = 0] and [p > 0]. The first is also the entry of an identity matrix."""

from __future__ import annotations

from derive.algebra.core.scalars import functions, rational, signs
from derive.algebra.form.poly import NIL, UNIT, Domain, Poly, atom, atom_of_forms
from derive.algebra.form.rewriting import builds
from derive.algebra.form.workspace import workspace


def is_zero(poly: Poly) -> Poly:
    if (value := poly.number) is not None:
        return NIL if value else UNIT
    sign = signs.ANY if _are_unrelated_indices(poly) else signs.sign(poly)
    if sign == signs.ZERO or not sign & signs.ZERO:
        return UNIT if sign == signs.ZERO else NIL
    poly = rational.primitive(poly)[1]
    return atom_of_forms("is_zero", [(None, (poly,)), (None, (-poly,))]).poly


def _are_unrelated_indices(gap: Poly) -> bool:
    """The usual case, in which no sign can be found: two variables that run over one range."""
    atoms = gap.atoms()
    if len(atoms) != 2 or not atoms[0].domain or atoms[0].domain != atoms[1].domain:
        return False
    is_difference = atoms[0].poly - atoms[1].poly in (gap, -gap)
    return is_difference and not any(known.free == gap.free for known, _ in workspace().known_signs)


def is_positive(poly: Poly) -> Poly:
    if functions.is_infinite(poly):
        poly = Poly({m: c for m, c in poly.terms.items() if functions.is_infinite(Poly({m: c}))})
    sign = signs.sign(poly)
    if sign == signs.POSITIVE or not sign & signs.POSITIVE:
        return UNIT if sign == signs.POSITIVE else NIL
    if not sign & signs.NEGATIVE:
        return UNIT - is_zero(poly)
    scale, poly = rational.primitive(poly)
    return atom("is_positive", poly if scale > 0 else -poly).poly


def at_most(low: Poly, high: Poly) -> Poly:
    return UNIT - is_positive(low - high)


def within(value: Poly, low: Poly, high: Poly) -> Poly:
    if (index := value.atom) and index.domain == Domain("range", (low, high)):
        return UNIT
    return at_most(low, value) * at_most(value, high)


builds("is_zero")(is_zero)
builds("is_positive")(is_positive)
