"""What it means for one equation to follow from another.

An estimate stands for the solution. An unknown one becomes the variable itself, and a known one
takes its variable's place in the premise.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from derive.judge.equations import Equation, is_estimate, unknown_of
from derive.judge.meanings import Meaning
from derive.reading.model import Claim
from derive.reading.notation.expressions import PLUS_MINUS
from derive.reading.notation.symbols import plain_name
from derive.reading.scope import Scope
from derive.terms import Sym, Term, call, free_symbols, rename, substitute

Unknowns = dict[str, Sym]  # the variable that each unknown estimate stands for


def consequences(
    premise: Equation, claim: Claim, left: Term, right: Term, scope: Scope
) -> Iterator[Meaning]:
    """That `left = right` gives a root of the premise, or that the premise implies it."""
    stated = call("=", premise.left, premise.right)
    own, solved = free_symbols(call("=", left, right)), unknown_of(left)
    unknowns = _unknowns(stated, own, solved, scope)
    before = _plainly(_with_known_estimates(stated, own, unknowns, scope), unknowns)
    targets = [unknowns.get(solved.name, solved)] if solved else unknowns.values()
    hints = [symbol for symbol in targets if symbol.name in free_symbols(before)]
    varying = frozenset(symbol.name for symbol in [*hints, *unknowns.values()])
    signed = PLUS_MINUS.name in own

    def is_root(a: Term, b: Term) -> Term:
        value = _plainly(b, unknowns)
        return substitute(
            before, {hints[0].name: value ** (1 / a.args[1]) if a.op == "pow" else value}
        )

    def is_implied(a: Term, b: Term) -> Term:
        return call("implies", before, _plainly(call("=", a, b), unknowns), *hints)

    isolated = solved and left.op in ("", "pow") and solved.name not in free_symbols(right)
    if isolated and hints:
        any_root = signed or premise.stationary or "stationary" in claim.moods
        note = "it is a root of the derivative" if premise.stationary else "it solves the equation"
        yield Meaning(is_root, note, varying, premise.claim, sufficient=any_root)
    if not signed:
        note = "setting to zero the derivative" if premise.stationary else "from the equation"
        yield Meaning(is_implied, note, varying, premise.claim)


def _unknowns(premise: Term, own: Mapping[str, Sym], solved: Sym | None, scope: Scope) -> Unknowns:
    """The estimates that are solved for, or that this passage has not defined."""
    found = {}
    for name, symbol in {**free_symbols(premise), **own}.items():
        if is_estimate(name) and plain_name(name) not in own:
            passages = (option.rule.passage for option in scope.definitions.matches(symbol))
            if symbol == solved or scope.number not in passages:
                found[name] = Sym(plain_name(name), symbol.shape)
    return found


def _with_known_estimates(
    premise: Term, own: Mapping[str, Sym], unknowns: Unknowns, scope: Scope
) -> Term:
    taken = {*own, *(variable.name for variable in unknowns.values())}
    for name, estimate in scope.passage.symbols.items():
        variable = free_symbols(premise).get(plain_name(name))
        if not is_estimate(name) or not variable or variable.name in taken:
            continue
        if variable.shape == estimate.shape and scope.definitions.matches(estimate):
            premise = substitute(premise, {variable.name: estimate})
    return premise


def _plainly(term: Term, unknowns: Unknowns) -> Term:
    for name, variable in unknowns.items():
        if variable.name in free_symbols(term):
            term = substitute(term, {name: variable})
        else:
            term = rename(term, name, variable)
    return term
