"""Setting up a workspace for a term: which ways to try, and what to learn first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from derive.algebra.core import knowledge, normal
from derive.algebra.core.probability import joints
from derive.algebra.form.workspace import GiveUp, Undefined, Workspace, workspace
from derive.algebra.preparing import blocks, density_facts, supports
from derive.terms import (
    ZERO,
    Facts,
    Label,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    lower,
    map_args,
    operators_in,
    shape,
    subterms,
)
from derive.terms.flaws import fitting, flaw

LARGEST_TERM = 5000  # The prover walks terms as trees, so it takes none of greater size.
# Operators that bind nothing and see only the values of their arguments.
_TRANSPARENT = {"=", "add", "neg", "mul", "div", "pow", "transpose", "trace", "det", "log", "exp"}


def is_tractable(term: Term) -> bool:
    return term.size <= LARGEST_TERM and not flaw(term) and lower(term).size <= LARGEST_TERM


def usable(facts: Facts, term: Term) -> Facts:
    """The facts that can be used, with what their laws and the term's densities imply."""
    kept, _ = fitting(list(filter(is_tractable, facts.propositions)), term)
    facts = facts if len(kept) == len(facts.propositions) else Facts(kept)
    return density_facts.completed(facts, term)


def ways(claim: Term, facts: Facts) -> Iterator[tuple[Term, Workspace]]:
    """Each way of writing the claim that could help, with a fresh workspace."""
    if not is_tractable(claim):
        return
    facts = usable(facts, claim)
    yield claim, Workspace(facts)
    parts = set(subterms(lower(claim)))
    used = operators_in(lower(claim))
    symbols = [part for part in parts if isinstance(part, Sym)]
    if "support" in used and (bounded := supports.explicit(claim, facts)) != claim:
        yield bounded, Workspace(facts)
    small = any(isinstance(size, Num) for part in symbols for size in part.shape)
    counted = any(part.op == "range" and isinstance(part.args[1], Num) for part in parts)
    diagonal = any(facts.has(part.name, "is_diagonal") for part in symbols)
    if small or counted or diagonal or used & {"matrix", "diag"}:
        yield claim, Workspace(facts, by_entries=True)
    if {"expect", "joint"} <= used:
        yield claim, Workspace(facts, by_densities=True)
    granted = density_facts.deviations(facts, claim) + joints.ranges_of_outcomes(facts, claim)
    if granted:
        yield claim, Workspace(facts.plus(*granted), by_densities="joint" in used, granted=granted)
    if (general := _generalised(claim)) != claim:
        yield general, Workspace(facts)


def _generalised(claim: Term) -> Term:
    """The claim about any matrix in the place of each compound one that it inverts."""
    names: dict[Term, Term] = {}

    def open_parts(term: Term) -> Iterator[Term]:
        yield term
        for arg in term.args if term.op in _TRANSPARENT else ():
            yield from open_parts(arg)

    for part in open_parts(claim):
        if part.op in ("pow", "det") and shape(inner := _unscaled(part.args[0])) and inner.args:
            names.setdefault(inner, Sym(f"matrix {len(names)}", shape(inner)))

    def named(term: Term) -> Term:
        return names.get(term) or (map_args(term, named) if term.op in _TRANSPARENT else term)

    return named(claim) if names else claim


def _unscaled(matrix: Term) -> Term:
    arrays = [arg for arg in matrix.args if shape(arg)]
    return _unscaled(arrays[0]) if matrix.op in ("mul", "div") and len(arrays) == 1 else matrix


def prepare(term: Term) -> Term:
    """The term in basic operators, with the roles of its symbols noted."""
    term = blocks.multiplied_out(lower(density_facts.with_supports(term)))
    if term.size > LARGEST_TERM:
        raise GiveUp
    knowledge.survey(term)
    return term


def difference(left: Term, right: Term) -> Term:
    """Of two sides, one of which may be a scalar that stands for each entry."""
    if right == ZERO:
        return left
    size = max(shape(left), shape(right), key=len)
    left, right = (x if shape(x) or not size else x * call("ones", *size) for x in (left, right))
    return left - right


def facts_about(term: Term) -> list[Term]:
    """The conditions that bear on a term, prepared."""
    facts, names = workspace().facts, _names_in(term)
    laws = [facts.laws[name].distribution for name in sorted(names) if name in facts.laws]
    names = names.union(*map(_names_in, laws))
    return [prepare(fact) for fact in _relevant(facts.conditions, names)]


def learn(term: Term, stated: list[Term]) -> None:
    """Record the signs that the conditions state, and those that the term needs."""
    for fact in stated:
        with suppress(Undefined):
            knowledge.learn_condition(fact, normal.NO_SCOPE)
    knowledge.learn_from(term, normal.NO_SCOPE)


def _relevant(facts: Sequence[Term], names: Iterable[str]) -> list[Term]:
    """The facts that share a symbol with the names, directly or through each other."""
    reached, found = set(names), []
    pending = {fact: _names_in(fact) for fact in facts}
    while near := [fact for fact, own in pending.items() if not reached.isdisjoint(own)]:
        found += near
        reached.update(*(pending.pop(fact) for fact in near))
    return found


def _names_in(term: Term) -> set[str]:
    labels = {part.name for part in subterms(term) if isinstance(part, Label)}
    return labels | free_symbols(term).keys()
