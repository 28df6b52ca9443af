"""Setting up a workspace for a term: which ways to try, and what to learn first."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.algebra import blocks, conditions, knowledge, normal
from derive.algebra.workspace import Undefined, Workspace, workspace
from derive.terms import ZERO, Facts, Num, Sym, Term, call, lower, name_of, rewrite, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS


def attempts(claim: Term, facts: Facts) -> Iterator[Workspace]:
    """A fresh workspace for each way of writing the claim that could help."""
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
    term = blocks.multiplied_out(lower(rewrite(term, _total_mass)))
    knowledge.survey(term)
    return term


def difference(left: Term, right: Term) -> Term:
    """Of two sides, one of which may be a scalar that stands for each entry."""
    if right == ZERO:
        return left
    size = max(shape(left), shape(right), key=len)
    left, right = (x if shape(x) or not size else x * call("ones", *size) for x in (left, right))
    return left - right


def _total_mass(term: Term) -> Term:
    """A named density integrates to one."""
    if term.op not in ("sum", "integral"):
        return term
    x, domain, body = term.args
    factors = body.args if body.op == "mul" else (body,)
    varying = [factor for factor in factors if name_of(x) in conditions.names_in(factor)]
    if len(varying) != 1 or varying[0].op != "density" or varying[0].args[1] != x:
        return term
    law = varying[0].args[0]
    row = DISTRIBUTIONS[law.op]
    covers = domain.op == "support" or (domain == row.support(*law.args) and not shape(x))
    if not covers or row.discrete != (term.op == "sum") or name_of(x) in conditions.names_in(law):
        return term
    return call("mul", 1, *(factor for factor in factors if factor is not varying[0]))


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
