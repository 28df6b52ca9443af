"""The kinds of statement that make a model, besides facts and definitions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.context.asks import Ask
from derive.terms import Label, Sym, Term, call
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import spelling


class Density(NamedTuple):
    """A function that the note writes out, and that may be a density."""

    letter: str  # the p of p(x | y)
    head: str  # as typed
    variable: Term
    parameters: tuple[Term, ...]
    body: Term
    is_normalised: bool  # False after a sign of proportionality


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
        if values and sign in ("=", ":=", r"\equiv", r"\propto"):
            body = call("density", right, values[0]) if right.op in DISTRIBUTIONS else right
            letter, is_exact = letter_of(left.args[0]), sign != r"\propto"
            yield Density(letter, head, values[0], (*values[1:],), ask.unfold(body), is_exact)
