"""Setting up a workspace for a term: which ways to try, and what to learn first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.algebra import blocks, conditions, knowledge, named_laws, normal
from derive.algebra.workspace import Undefined, Workspace, workspace
from derive.terms import ZERO, Facts, Num, Sym, Term, call, lower, shape, subterms


def attempts(claim: Term, facts: Facts) -> Iterator[Workspace]:
    """A fresh workspace for each way of writing the claim that could help."""
    facts = named_laws.completed(facts, claim)
    yield Workspace(facts)
    parts = set(subterms(lower(claim)))
    used = {part.op for part in parts}
    symbols = [part for part in parts if isinstance(part, Sym)]
    small = any(isinstance(size, Num) for part in symbols for size in part.shape)
    counted = any(part.op == "range" and isinstance(part.args[1], Num) for part in parts)
    diagonal = any(facts.has(part.name, "is_diagonal") for part in symbols)
    if small or counted or diagonal or used & {"matrix", "diag"}:
        yield Workspace(facts, by_entries=True)
    if {"expect", "joint"} <= used:
        yield Workspace(facts, by_densities=True)


def prepare(term: Term) -> Term:
    """The term in basic operators, with the roles of its symbols noted."""
    term = blocks.multiplied_out(lower(named_laws.with_supports(term)))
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
    facts, names = workspace().facts, conditions.names_in(term)
    laws = [facts.laws[name].distribution for name in sorted(names) if name in facts.laws]
    names = names.union(*map(conditions.names_in, laws))
    return [prepare(fact) for fact in conditions.relevant(facts.conditions, names)]


def learn(term: Term, stated: list[Term]) -> None:
    """Record the signs that the conditions state, and those that the term needs."""
    for fact in stated:
        with suppress(Undefined):
            knowledge.learn_condition(fact, normal.NO_SCOPE)
    knowledge.learn_from(term, normal.NO_SCOPE)
