"""A bell curve that is offered as a density must have area one."""

from __future__ import annotations

from derive.judge.case import Case
from derive.judge.meanings import Meaning
from derive.judge.trials import Trial
from derive.reading.definitions import variables_of
from derive.terms import INFINITY, Sym, Term, call, contains, free_symbols, subterms

_WHOLE_LINE = call("interval", -INFINITY, INFINITY)


def wrong_area(case: Case) -> Trial | None:
    """The failed trial of its area. Twice the area is no slip: the support may be a half line."""
    variable = _variable_of_a_bell(case)
    if variable is None:
        return None
    whole = case.bench.best(_has_area(variable, 1), case.left, case.right)
    if not whole or not whole.failed:
        return None
    half = case.bench.best(_has_area(variable, 2), case.left, case.right)
    return whole if half and half.failed else None


def _has_area(variable: Sym, area: int) -> Meaning:
    def build(_: Term, curve: Term) -> Term:
        return call("=", call("integral", variable, _WHOLE_LINE, curve), area)

    return Meaning(
        build, "as a density, whose area is one", frozenset([variable.name]), defines=True
    )


def _variable_of_a_bell(case: Case) -> Sym | None:
    claim, head, curve = case.claim, case.left, case.right
    is_density = head.op == "conditional" or "density" in claim.moods
    if not is_density or claim.sign != "=" or claim.previous or claim.conditions:
        return None
    variable, *others = variables_of(head) or [head]
    if (
        others
        or variable is head
        or not isinstance(variable, Sym)
        or case.scope.has(variable.name, "<", "<=", "in")
    ):
        return None
    scalar = not any(symbol.shape for symbol in free_symbols(curve).values())
    plain = scalar and not contains(
        curve, "log", "apply", "conditional", "sum", "indicator", "cases"
    )
    peaks = [part for part in subterms(curve) if part.op == "exp"]
    if not plain or len(peaks) != 1 or not contains(curve, "pi") or curve.op == "add":
        return None
    uses = [sum(part == variable for part in subterms(term)) for term in (curve, peaks[0])]
    return variable if uses == [1, 1] else None
