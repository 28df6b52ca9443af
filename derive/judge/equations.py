"""Steps between equations: "setting this to zero gives", "solving for x", one row under another."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from derive.reading.definitions import Rule, Standing
from derive.reading.model import Claim
from derive.reading.notation.symbols import plain_name
from derive.reading.scope import Scope
from derive.terms import ZERO, Sym, Term, call, free_symbols, subterms

REACH = 3  # paragraphs over which an equation is still the one being worked on


class Equation(NamedTuple):
    left: Term
    right: Term
    claim: Claim
    stationary: bool = False  # a derivative that nobody set to zero in a formula
    standing: Standing = "sound"


def derivative_variable(term: Term) -> Sym | None:
    while term.op in ("at", "transpose"):
        term = term.args[-1]
    if term.op != "derivative":
        return None
    return next((part for part in subterms(term.args[1]) if isinstance(part, Sym)), None)


def unknown_of(side: Term) -> Sym | None:
    """The symbol that an equation with this side is solved for."""
    while side.op in ("pow", "index", "transpose"):
        side = side.args[0]
    return side if isinstance(side, Sym) else None


def is_estimate(name: str) -> bool:
    """Whether it is a marked letter, such as \\hat\\theta."""
    return plain_name(name) != name


def _names(*terms: Term) -> set[str]:
    return {plain_name(name) for term in terms for name in free_symbols(term)}


class Workings:
    """The equations and derivatives of a passage that a later line may go on from."""

    def __init__(self) -> None:
        self.equations: list[Equation] = []
        self.gradients: dict[str, list[Equation]] = {}

    def record(self, equation: Equation) -> None:
        opening = equation.claim.opening
        earlier = [
            e
            for e in self.equations[-4:]
            if e.claim.opening is not opening or e.claim is equation.claim
        ]
        self.equations = [*earlier, equation]

    def premises(self, claim: Claim, left: Term, right: Term, scope: Scope) -> Iterator[Equation]:
        """The equations that could lead to this one: recent ones, then derivatives set to zero."""

        def leading_here(equations: Iterable[Equation]) -> list[Equation]:
            return [equation for equation in equations if _leads_to(equation, left, right, scope)]

        recent = [
            e for e in reversed(self.equations) if claim.paragraph - e.claim.paragraph <= REACH
        ]
        announced = claim.role == "conclude" or claim.moods & {"solving", "stationary"}
        cued = announced or claim.row or claim.arrow or claim.previous
        yield from leading_here(recent[: 3 if cued else 1])[:2]
        estimates = any(map(is_estimate, free_symbols(call("tuple", left, right))))
        if claim.previous or not (announced or estimates):
            return
        unknown = unknown_of(left)
        if unknown and (variable := plain_name(unknown.name)) in self.gradients:
            yield from leading_here(self.gradients[variable])
            return
        for variable in [*self.gradients][:-3:-1]:
            if variable in _names(left, right):
                yield from leading_here(self.gradients[variable])
        if unknown and "stationary" in claim.moods:
            yield from _from_objective(left, unknown, scope)


def _leads_to(equation: Equation, left: Term, right: Term, scope: Scope) -> bool:
    """It must have the unknown of `left = right` and, unless a derivative hides them, most of its
    symbols."""
    written = {*subterms(equation.left), *subterms(equation.right)}
    if left.op in ("conditional", "apply") and left not in written:
        return False
    ours, theirs = _names(left, right), _names(equation.left, equation.right)
    unknown = unknown_of(left)
    if ours.isdisjoint(theirs) or (unknown and plain_name(unknown.name) not in theirs):
        return False
    if derivative_variable(equation.left):
        return True
    strange = {name for name in ours - theirs if not _is_defined(name, scope)}
    return len(strange) <= 2 and 2 * len(ours & theirs) >= len(theirs | strange)


def _is_defined(name: str, scope: Scope) -> bool:
    return name in scope.symbols and bool(scope.definitions.matches(scope.symbols[name]))


def objective(scope: Scope, variable: str) -> Rule | None:
    """The function of this variable that the passage defined last."""
    own = (rule for rule in scope.definitions if rule.passage == scope.number and rule.claim)
    functions = (rule for rule in own if rule.head.op in ("apply", "conditional"))
    varying = (
        f for f in functions if variable in free_symbols(f.head).keys() & free_symbols(f.body)
    )
    rules = (rule for rule in varying if rule.standing != "refuted")
    return max(rules, key=lambda rule: rule.start, default=None)


def _from_objective(left: Term, unknown: Sym, scope: Scope) -> Iterator[Equation]:
    name = plain_name(unknown.name)
    if (rule := objective(scope, name)) and rule.claim:
        variable: Term = free_symbols(rule.body)[name]
        variable = call("index", variable, *left.args[1:]) if left.op == "index" else variable
        is_density = rule.body.op == "exp" or rule.head.op == "conditional"
        body = call("log", rule.body) if is_density else rule.body
        yield Equation(call("derivative", body, variable), ZERO, rule.claim, stationary=True)
