"""Steps between equations: "setting this to zero gives", "solving for x", one row under another."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.judge.meanings import Meaning
from derive.reading.definitions import Rule, Standing
from derive.reading.model import Claim
from derive.reading.notation.expressions import PLUS_MINUS
from derive.reading.notation.symbols import plain_name
from derive.reading.scope import Scope
from derive.terms import ZERO, Sym, Term, call, free_symbols, rename, substitute, subterms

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
        """The equations that could lead to this one: they have its unknown, and most of its symbols."""
        names = _names(left, right)
        unknown = unknown_of(left)

        def leads_here(equation: Equation) -> bool:
            theirs = _names(equation.left, equation.right)
            hidden = derivative_variable(equation.left) is not None
            strange = [
                n
                for n in names - theirs
                if n not in scope.symbols or not scope.definitions.matches(scope.symbols[n])
            ]
            if left.op in ("conditional", "apply") and left not in {
                *subterms(equation.left),
                *subterms(equation.right),
            }:
                return False
            akin = hidden or (
                len(strange) <= 2 and 2 * len(names & theirs) >= len(theirs | set(strange))
            )
            return (
                (not unknown or plain_name(unknown.name) in theirs)
                and bool(names & theirs)
                and akin
            )

        recent = [
            e for e in reversed(self.equations) if claim.paragraph - e.claim.paragraph <= REACH
        ]
        cued = (
            claim.row
            or claim.arrow
            or claim.previous
            or claim.role == "conclude"
            or claim.moods & {"solving", "stationary"}
        )
        yield from [equation for equation in recent[: 3 if cued else 1] if leads_here(equation)][:2]
        estimates = any(
            plain_name(name) != name for name in free_symbols(call("tuple", left, right))
        )
        if claim.previous or not (
            estimates or claim.role == "conclude" or claim.moods & {"stationary", "solving"}
        ):
            return
        wanted = (
            [plain_name(unknown.name)]
            if unknown and plain_name(unknown.name) in self.gradients
            else [*self.gradients][:-3:-1]
        )
        for name in wanted:
            yield from filter(leads_here, self.gradients[name] if name in names else ())
        if (
            unknown
            and plain_name(unknown.name) not in self.gradients
            and "stationary" in claim.moods
        ):
            yield from _from_objective(claim, left, unknown, scope)


def objective(scope: Scope, variable: str) -> Rule | None:
    """The function of this variable that the passage defined last."""
    rules = (
        rule
        for rule in scope.definitions
        if rule.passage == scope.number and rule.claim and rule.standing != "refuted" and rule.head.op in ("apply", "conditional")
        and variable in free_symbols(rule.head) and variable in free_symbols(rule.body)
    )  # fmt: skip
    return max(rules, key=lambda rule: rule.start, default=None)


def _from_objective(claim: Claim, left: Term, unknown: Sym, scope: Scope) -> Iterator[Equation]:
    name = plain_name(unknown.name)
    if (rule := objective(scope, name)) and rule.claim:
        variable: Term = free_symbols(rule.body)[name]
        variable = call("index", variable, *left.args[1:]) if left.op == "index" else variable
        body = (
            call("log", rule.body)
            if rule.body.op == "exp" or rule.head.op == "conditional"
            else rule.body
        )
        yield Equation(call("derivative", body, variable), ZERO, rule.claim, stationary=True)


def consequences(
    premise: Equation, claim: Claim, left: Term, right: Term, scope: Scope
) -> Iterator[Meaning]:
    """An estimate stands for the solution: an unknown one becomes the variable itself, and a
    known one takes its variable's place in the premise."""
    before, after = call("=", premise.left, premise.right), call("=", left, right)
    own = free_symbols(after)
    everything = {**free_symbols(before), **own}
    solved = unknown_of(left)
    unknowns: dict[str, Sym] = {}
    for name, symbol in everything.items():
        plain = plain_name(name)
        known = any(
            option.rule.passage == scope.number for option in scope.definitions.matches(symbol)
        )
        if plain != name and plain not in own and (symbol == solved or not known):
            unknowns[name] = Sym(plain, symbol.shape)
    for name, symbol in scope.passage.symbols.items():
        plain = plain_name(name)
        replaced = (
            plain != name
            and plain in free_symbols(before)
            and plain not in own
            and name not in unknowns
        )
        if (
            replaced
            and all(u.name != plain for u in unknowns.values())
            and scope.definitions.matches(symbol)
        ):
            if everything[plain].shape == symbol.shape:
                before = substitute(before, {plain: symbol})

    def plainly(term: Term) -> Term:
        for name, variable in unknowns.items():
            term = (
                rename(term, name, variable)
                if variable.name not in free_symbols(term)
                else substitute(term, {name: variable})
            )
        return term

    before = plainly(before)
    target = solved and unknowns.get(solved.name, solved)
    hints = [
        s for s in ([target] if target else unknowns.values()) if s.name in free_symbols(before)
    ]
    varying = frozenset(symbol.name for symbol in [*hints, *unknowns.values()])
    solved_form = (
        target
        and hints
        and solved
        and solved.name not in free_symbols(right)
        and left.op in ("", "pow")
    )
    signed = PLUS_MINUS.name in own
    if solved_form and target:

        def put_in(a: Term, b: Term) -> Term:
            value = plainly(b) ** (1 / a.args[1]) if a.op == "pow" else plainly(b)
            return substitute(before, {target.name: value})

        any_root = signed or premise.stationary or "stationary" in claim.moods
        note = "it is a root of the derivative" if premise.stationary else "it solves the equation"
        yield Meaning(put_in, note, varying, premise.claim, sufficient=any_root)
    if not signed:
        note = "setting to zero the derivative" if premise.stationary else "from the equation"
        yield Meaning(
            lambda a, b: call("implies", before, plainly(call("=", a, b)), *hints),
            note,
            varying,
            premise.claim,
        )
