"""The kinds of statement that make a model, besides facts and definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.context.asks import Ask, Statement
from derive.reading.quantify import general
from derive.solver.forms.products import chain, mentions
from derive.solver.models.wording import Wording
from derive.terms import ZERO, Label, Num, Sym, Term, call, contains, name_of, operands, shape
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling
from derive.terms.latex import latex
from derive.terms.operators import AVERAGES

EQUALS = ("=", ":=", r"\equiv")
_ORDERS = {"<": ("<", 1), ">": ("<", -1), r"\le": ("<=", 1), r"\ge": ("<=", -1), "=": ("=", 1)}
_NO_CONSTRAINT = ("derivative", "conditional", "integral", "limit", *AVERAGES)


class Density(NamedTuple):
    """A function that the note writes out, and that may be a density."""

    left: Term
    head: str  # the left side as typed
    variable: Term
    parameters: tuple[Term, ...]
    body: Term
    support: tuple[Term, ...]  # the conditions outside which it is zero
    is_normalised: bool  # False after a sign of proportionality

    @property
    def letter(self) -> str:
        """The p of p(x | y)."""
        return letter_of(self.left.args[0])


def letter_of(name: Term) -> str:
    return spelling(name.name) if isinstance(name, Sym | Label) else ""


def densities(ask: Ask) -> Iterator[Density]:
    for left, sign, right, head, _ in ask.statements:
        if left.op == "log" and sign == "=":
            left, right = left.args[0], call("exp", right)
        if left.op == "conditional":
            values = [outcome.args[1] for group in left.args[1:] for outcome in group.args]
        else:
            values = list(left.args[1:]) if left.op == "apply" else []
        if values and sign in (*EQUALS, r"\propto"):
            body = call("density", right, values[0]) if right.op in DISTRIBUTIONS else right
            body, support = _on_its_support(ask.unfold(body))
            yield Density(left, head, values[0], (*values[1:],), body, support, sign in EQUALS)


def _on_its_support(body: Term) -> tuple[Term, tuple[Term, ...]]:
    """A density without its indicators or its case of zero, and what those demand."""
    if body.op == "cases" and len(body.args) == 4 and ZERO in body.args[::2]:
        formula, condition = body.args[:2] if body.args[2] == ZERO else body.args[2:]
        if condition.op != "true":
            return formula, (*operands(condition, {"and": None}),)
    if body.op == "div":
        top, support = _on_its_support(body.args[0])
        return top / body.args[1], support
    factors = body.args if body.op == "mul" else (body,)
    if conditions := [factor.args[0] for factor in factors if factor.op == "indicator"]:
        formula = chain(factor for factor in factors if factor.op != "indicator")
        return formula, (*operands(call("and", *conditions), {"and": None}),)
    return body, ()


def relations(ask: Ask, wording: Wording) -> Iterator[Term]:
    """The equations and inequalities that the note states, and that define nothing."""
    for left, sign, right, _, concluded in ask.statements:
        if sign not in _ORDERS or contains(call("tuple", left, right), *_NO_CONSTRAINT):
            continue
        if sign == "=" and name_of(left):
            is_used = any(mentions(other.right, {name_of(left)}) for other in ask.statements)
            if not (left.args or is_used) and left.span and wording.imposes(left.span[0]):
                yield call("=", left, ask.unfold(right))
        elif not concluded or isinstance(right, Num) or isinstance(left, Sym):
            order, direction = _ORDERS[sign]
            sides = [ask.unfold(side) for side in (left, right)[::direction]]
            if len({shape(side) for side in sides} - {()}) < 2:
                yield from general(call(order, *sides))


def laws_of_powers(ask: Ask) -> Iterator[tuple[Term, Term]]:
    """Such as a prior for σ², which is a density of σ² and not of σ."""
    for left, sign, right, *_ in ask.statements:
        if sign == r"\sim" and left.op == "pow" and right.op in DISTRIBUTIONS:
            yield left, right


def recurrence(ask: Ask, name: str) -> Statement | None:
    """The statement that gives a member of this family from others."""
    found = (
        statement
        for statement in reversed(ask.statements)
        if statement.sign in EQUALS and statement.left.op == "index"
        if name_of(statement.left) == name and mentions(statement.right, {name})
    )
    return next(found, None)


def initial_values(ask: Ask, name: str) -> dict[Term, Term]:
    """The members of a family that the note gives by their number, by that number."""
    found: dict[Term, Term] = {}
    member = re.compile(re.escape(name) + r"_\{?(\d+)\}?")
    for left, sign, right, *_ in ask.statements:
        if sign in EQUALS and name_of(left) and (number := member.fullmatch(latex(left))):
            found[Num(int(number[1]))] = ask.unfold(right)
    return found
