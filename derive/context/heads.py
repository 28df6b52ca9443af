"""Heads: the terms that can be defined, such as x, f(x), p(x | y) and E[X]."""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.reading.notation.opaque import is_opaque
from derive.reading.quantify import MOMENTS
from derive.terms import ONE, TWO, Label, Sym, Term, call, free_symbols, name_of, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import Kind, is_function, kind_of, normaliser, spelling

_ORDER = re.compile(r"\{(?:\\mathcal\{|\\mathrm\{)?(?:[Oo]|\\Theta|\\Omega)\}?(?:_[pP])?\}")
QUANTITIES = (*MOMENTS, "entropy", "information", "divergence", "distribution_function")
# A left side of this form defines its first argument, by this inverse.
_INVERSES: dict[tuple[str, tuple[Term, ...]], Callable[[Term], Term]] = {
    ("log", ()): lambda value: call("exp", value),
    ("neg", ()): lambda value: -value,
    ("pow", (TWO,)): lambda value: call("sqrt", value),
    ("pow", (-ONE,)): lambda value: value**-ONE,
}


def is_name(term: Term) -> bool:
    """Whether the term has no value until somebody defines it."""
    return (bool(name_of(term)) and not is_opaque(term)) or term.op == "conditional"


def is_head(term: Term) -> bool:
    """Whether `term = ...` tells the value of one named quantity."""
    if term.op in ("derivative", "at"):
        return is_head(term.args[0 if term.op == "derivative" else 2])
    return is_name(term) or term.op in QUANTITIES


def solved_for_head(left: Term, right: Term) -> tuple[Term, Term] | None:
    """`\\log L = x` defines L. The square of a matrix defines nothing: it has many roots."""
    while inverse := _INVERSES.get((left.op, left.args[1:])):
        if left.args[1:] == (TWO,) and _is_array(left.args[0]):
            break
        left, right = left.args[0], inverse(right)
    if right.op in DISTRIBUTIONS and left.op in ("conditional", "apply"):
        right = call("density", right, variables_of(left)[0])
    return (left, right) if is_head(left) and left not in subterms(right) else None


def _is_array(term: Term) -> bool:
    return any(symbol.shape for symbol in free_symbols(term).values()) and term.op in ("", "apply")


def key_of(head: Term) -> object:
    """What the rules for a head are filed under. f and f(x) share theirs."""
    if head.op == "conditional":
        return head.args[0]
    name = spelling(name_of(head))
    return name if name or head.op == "apply" else head.op


def variables_of(head: Term) -> list[Term]:
    """What a density or function is a function of."""
    if head.op == "conditional":
        return values_of(head.args[1])
    return list(head.args[1:]) if head.op == "apply" else []


def values_of(outcomes: Term) -> list[Term]:
    """The 0 and y of `X = 0, Y = y`."""
    return [outcome.args[1] for outcome in outcomes.args]


def labels(outcomes: Term) -> list[str]:
    """The "x" and "y" of `X = 0, Y = y`."""
    return [label.name.lower() for o in outcomes.args if isinstance(label := o.args[0], Label)]


def outcomes_by_label(outcomes: Term) -> dict[str, Term]:
    """A second member of one family gets a prime."""
    names = labels(outcomes)
    primed = (name + "'" * names[:place].count(name) for place, name in enumerate(names))
    return dict(zip(primed, outcomes.args, strict=True))


def up_to_a_factor(head: Term, body: Term, number: int) -> Term:
    """The value of a head that is only proportional to the body."""
    variables = {name for variable in variables_of(head) for name in free_symbols(variable)}
    others: list[Term] = [
        s
        for name, s in free_symbols(head).items()
        if name not in variables and not is_function(name)
    ]
    constant = call("apply", normaliser(number), *(others or [ONE]))
    return call("exp", constant) * body


def is_normalised(value: Term) -> bool:
    """Whether it has the unknown constant that `up_to_a_factor` puts in."""
    return any(kind_of(name) is Kind.NORMALISER for name in free_symbols(value))


def derivative_variable(term: Term) -> Sym | None:
    while term.op in ("at", "transpose"):
        term = term.args[-1]
    if term.op != "derivative":
        return None
    return next((part for part in subterms(term.args[1]) if isinstance(part, Sym)), None)


def is_order_term(term: Term) -> bool:
    """Such as O(h^2), which looks like a call and is no value."""
    return term.op == "apply" and len(term.args) == 2 and bool(_ORDER.fullmatch(name_of(term)))


def has_order_term(term: Term) -> bool:
    return any(map(_ORDER.fullmatch, free_symbols(term))) and any(
        map(is_order_term, subterms(term))
    )
