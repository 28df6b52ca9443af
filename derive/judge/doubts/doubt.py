"""One question to the author, and what several kinds of doubt have to know."""

from __future__ import annotations

from typing import NamedTuple

from derive.context.densities import SPELLED_OUT
from derive.context.hypotheses import core
from derive.judge.failures import Failure
from derive.obligations.residual import residual
from derive.reading.notation.grammar import PLUS_MINUS
from derive.reading.notation.symbols import plain_name
from derive.terms import (
    Sym,
    contains,
)
from derive.terms.kinds import is_internal, is_twin
from derive.terms.latex import latex


class Doubt(NamedTuple):
    name: str  # its row in the scale
    finding: str  # what we found; `{line}` stands for the line of `source`
    question: str = ""  # without one, the step is not worth the author's time
    answer: str | None = None  # what to assume if the author says yes
    source: int = 0


def named(symbols: list[Sym]) -> str:
    return " and ".join(f"${latex(symbol).strip()}$" for symbol in symbols[:3])


def identity_used(failure: Failure) -> str:
    """The identity that the step uses, as it could be assumed."""
    claim, obligation = failure.claim, failure.obligation
    left, right = residual(obligation.left, obligation.right)
    if left is obligation.left or contains(left - right, *SPELLED_OUT):
        return f"${claim.left.text()} {claim.shown_sign} {claim.right.text()}$"
    return f"${latex(left)} = {latex(right)}$"


def is_free(symbol: Sym, failure: Failure) -> bool:
    """Whether the note brings it in as a quantity that can take any value in its range."""
    context, name = failure.context, symbol.name
    if is_internal(name) or name == PLUS_MINUS.name:
        return True
    stated = any(
        fact.start and context.is_local(fact) and core(fact.proposition).op != "random"
        for fact in context.about([name])
    )
    passage = context.passage
    brought_in = stated or name in passage.introduced or name in context.parameters
    tied = name in passage.tied | passage.dependent or is_twin(name)
    ornate = plain_name(name) != name or name.startswith((r"\bar", r"\mathrm", "{"))
    defined = name in context.definitions and name not in passage.declared
    return brought_in and not tied and (stated or not (ornate or defined))


def is_declared(symbol: Sym, failure: Failure) -> bool:
    """Whether the note gives its range or shape, or makes a definition of it."""
    context, name = failure.context, symbol.name
    given = context.about([name]) or name in context.passage.declared | context.parameters
    known = given or name not in context.described or is_internal(name)
    return bool(known) and is_free(symbol, failure)
