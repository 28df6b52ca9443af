"""Heads: the terms that can be defined, such as x, f(x), p(x | y) and E[X]."""

from __future__ import annotations

from collections.abc import Callable

from derive.reading.quantify import MOMENTS
from derive.terms import ONE, TWO, Label, Sym, Term, call, free_symbols, name_of, subterms
from derive.terms.distributions import DISTRIBUTIONS

NORMALISER = r"{Z_{"  # how the unknown constant of a proportionality is named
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
    return bool(name_of(term)) or term.op == "conditional"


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
    name = name_of(head).strip("{}")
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
    return dict(zip(labels(outcomes), outcomes.args, strict=True))


def up_to_a_factor(head: Term, body: Term, number: int) -> Term:
    """The value of a head that is only proportional to the body."""
    variables = {name for variable in variables_of(head) for name in free_symbols(variable)}
    others: list[Term] = [
        s for name, s in free_symbols(head).items() if name not in variables and name[0] != "{"
    ]
    normaliser = call("apply", Sym(f"{NORMALISER}{number}}}}}"), *(others or [ONE]))
    return call("exp", normaliser) * body


def is_normalised(value: Term) -> bool:
    """Whether it has the unknown constant that `up_to_a_factor` puts in."""
    return any(name.startswith(NORMALISER) for name in free_symbols(value))
