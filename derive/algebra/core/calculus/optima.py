"""The place of a maximum, with its objective put in a standard form."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from derive.algebra.core import knowledge, normal
from derive.algebra.core.arrays import matrices
from derive.algebra.core.calculus import derivatives
from derive.algebra.core.scalars import powers, rational, signs
from derive.algebra.form.letters import table
from derive.algebra.form.poly import (
    Atom,
    Poly,
    absolute,
    add,
    binder,
    collect,
    domain_of,
    index_up_to,
    is_smooth,
    rank_of,
    split_terms,
    walk,
)
from derive.algebra.form.rewriting import at, builds
from derive.algebra.form.workspace import GiveUp
from derive.terms import Term, name_of, shape, subterms
from derive.terms.operators import BINDERS

_OPTIMA = ("argmax", "argmin", "maximum", "minimum")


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


def drops_a_sign(claim: Term) -> bool:
    """Does one objective need a factor to be positive, and another take only its size? Then they
    are searched over different sets, as log f and log f^2 are, though their forms are alike."""
    searches = [part for part in subterms(claim) if part.op in _OPTIMA]
    if len(searches) < 2:
        return False
    shared: dict[tuple[Term, ...], Atom] = {}
    uses = [set(_factors_of_open_sign(search, {}, shared)) for search in searches]
    needed = {base for found in uses for base, needs in found if needs}
    return any((x, False) in found and (x, True) not in found for found in uses for x in needed)


def _factors_of_open_sign(
    term: Term, scope: normal.Scope, shared: dict[tuple[Term, ...], Atom]
) -> Iterator[tuple[Atom, bool]]:
    """Those of objectives and under logarithms and roots, each with whether its sign counts."""
    if term.op in BINDERS:
        variable = shared.setdefault(term.args[:2], normal.bind(term, scope)[1])
        scope = {**scope, name_of(term.args[0]): variable}
    if term.op in ("log", "sqrt", *_OPTIMA) and not shape(term.args[-1]):
        for base, exponent in rational.factorise(normal.scalar(term.args[-1], scope))[1]:
            inner = base.args[0].atoms()[0] if base.op == "abs" else base
            is_open = signs.atom_sign(inner) & signs.NOT_ZERO == signs.NOT_ZERO
            odd = exponent % 2 == 1 and inner is base
            moves = any(v.name in inner.free for v in scope.values())
            if is_open and moves and not (odd and term.op in _OPTIMA):
                yield inner, odd
    for arg in term.args:
        yield from _factors_of_open_sign(arg, scope, shared)


@builds("argmax")
def argmax(bound: Sequence[Atom], objective: Poly, *component: Poly) -> Poly:
    if bound[0].name not in objective.free:
        raise GiveUp  # Every value is optimal, or the objective was misread.
    return binder("argmax", bound, standard(bound[0], objective), *component).poly


def is_peak(x: Atom, objective: Poly, value: Poly, vanishes: Callable[[Poly], bool]) -> bool:
    """Is the value a stationary point, inside the domain, of an objective that is concave?"""
    if len(x.shape) > 1 or domain_of(x).kind not in ("support", "interval"):
        return False
    bounds = knowledge.bounds(x)
    if knowledge.is_whole(x) or knowledge.few_values(x) or (bounds and x.shape):
        return False
    if any(signs.sign(value - bound) & ~(gap | signs.ZERO) for bound, gap in bounds):
        return False
    i, j = ([index_up_to(size) for size in x.shape] for _ in range(2))
    for form in dict.fromkeys([objective, standard(x, objective)]):
        slope = derivatives.derivative(form, x, [k.poly for k in i])
        bend = -derivatives.derivative(slope, x, [k.poly for k in j])
        sign = matrices.definiteness_of(table(i + j, bend)) if x.shape else signs.sign(bend)
        if bend and is_smooth(form, x.name) and _has_no_pole(form, x) and not sign & signs.NEGATIVE:
            return vanishes(at(slope, x, value))
    return False


def _has_no_pole(poly: Poly, x: Atom) -> bool:
    logs = [a.args[0] for a in walk(poly) if a.op == "log"]
    below = [a.poly for factors in poly.terms for a, exponent in factors if exponent < 0]
    return all(signs.is_nonzero(part) for part in logs + below if x.name in part.free)


def maximum(bound: Sequence[Atom], objective: Poly) -> Poly:
    varying, constant = split_terms(objective, {bound[0].name})
    if not varying:
        return constant
    scale, varying = rational.primitive(varying)
    return constant + binder("maximum", bound, varying * (1 if scale > 0 else -1)).poly * absolute(
        scale
    )


builds("maximum")(maximum)
