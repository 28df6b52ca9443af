"""Moving from one equation to the next.

A factor is divided out only if it is known not to vanish, or if it is free of the unknowns that
the author solves for. In the second case the proof names it as a condition.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress

from derive.algebra.core.scalars import powers, rational, signs
from derive.algebra.deciding.conditions import Equation
from derive.algebra.form.poly import Atom, Poly, collect, multiply
from derive.algebra.form.workspace import Undefined, workspace


def residuals(left: Poly, right: Poly) -> list[Poly]:
    """Polynomials that are zero just where the two sides are equal."""
    found = [left - right]
    with suppress(Undefined):
        if signs.sign(left) == signs.sign(right) == signs.POSITIVE:
            found.append(powers.log(left) - powers.log(right))
    return found


def essential(residual: Poly, unknowns: Set[str]) -> tuple[list[Atom], list[Atom]]:
    """The factors that may vanish: those that count, and those taken not to."""
    factors = [
        a for a, e in rational.factorise(residual)[1] if e > 0 and signs.atom_sign(a) & signs.ZERO
    ]
    counted = [a for a in factors if not unknowns.isdisjoint(a.free) or _is_indexed(a)]
    if not counted or unknowns.isdisjoint(residual.free):
        return factors, []
    return counted, [a for a in factors if a not in counted]


def _is_indexed(base: Atom) -> bool:
    return any(name.startswith("#") for name in base.free)


def _note(divisors: Sequence[Atom]) -> None:
    workspace().divisors.update(dict.fromkeys(map(powers.inside, divisors)))


def is_multiple(conclusion: Poly, premise: Poly, unknowns: Set[str]) -> bool:
    """Does each factor that could make the premise zero divide the conclusion?"""
    if not premise or not conclusion:
        return not conclusion
    counted, divisors = essential(premise, unknowns)
    above = {base for base, exponent in rational.factorise(conclusion)[1] if exponent > 0}
    if not counted or not above.issuperset(counted):
        return False
    _note([base for base in divisors if base not in above])
    return True


def forms(premises: Sequence[Equation], unknowns: Set[str]) -> Iterator[list[Equation]]:
    """The premises as they stand, and then with factors divided out and unknowns isolated."""
    yield list(premises)
    reduced = [_reduced(premise, unknowns) for premise in premises]
    if reduced != list(premises):
        yield reduced


def _reduced(premise: Equation, unknowns: Set[str]) -> Equation:
    counted, divisors = essential(premise.residual, unknowns)
    if not counted:
        return premise
    _note(divisors)
    residual = multiply(map(powers.inside, counted))
    if not premise.variables:
        residual = _exponentiated(residual)
        _allow_division(residual, unknowns)
    return Equation(residual, premise.variables, premise.guard)


def _exponentiated(residual: Poly) -> Poly:
    """log x = y gives x = exp(y), and a exp(x) = b gives x = log(b / a)."""
    parts = collect(residual, lambda base: base.op == "exp")
    if len(parts) == 2:
        (first, a), (second, b) = parts.items()
        return (
            powers.exponent_of(first) + powers.log(a) - powers.exponent_of(second) - powers.log(b)
        )
    logs = [base for base in residual.atoms() if base.op == "log" and base.free]
    if logs and all(
        len(factors) == 1 for factors in residual.terms if set(dict(factors)) & set(logs)
    ):
        return rational.numerator(powers.exp(residual) - 1)
    return residual


def _allow_division(residual: Poly, unknowns: Set[str]) -> None:
    """Solving a linear equation for its unknown divides by the coefficient."""
    parts = collect(residual, lambda base: not unknowns.isdisjoint(base.free))
    parts.pop((), None)
    if len(parts) == 1:
        (slope,) = parts.values()
        if not signs.is_nonzero(slope):
            workspace().divisors[slope] = None
            signs.learn(slope, signs.NOT_ZERO)
