"""Operators that are defined by others. `lower` removes them, so no engine needs a rule."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from derive.terms.binding import free_symbols, fresh
from derive.terms.densities import gamma
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.shapes import shape
from derive.terms.term import ONE, PI, Sym, Term, call, contains, rewrite


def _covariance(x: Term, y: Term, *held: Term) -> Term:
    left, right = (z - call("expect", z, *held) for z in (x, y))
    return call("expect", left * (right.T if shape(y) else right), *held)


def in_means(moment: Term, mean: Callable[[Term], Term]) -> Term:
    """An expectation, variance or covariance, under another way of taking means."""
    x = moment.args[0]
    if moment.op == "expect":
        return mean(x)
    y = moment.args[1] if moment.op == "covariance" else x
    if shape(y):
        return mean(x * y.T) - mean(x) * mean(y).T
    return mean(x * y) - mean(x) * mean(y)


def _multigamma(d: Term, a: Term) -> Term:
    j = fresh(Sym("j"), free_symbols(d + a))
    factors = call("product", j, call("range", 1, d), gamma(a + (1 - j) / 2))
    return PI ** (d * (d - 1) / 4) * factors


def _sigmoid(x: Term) -> Term:
    if shape(x):  # No array divides, so this form works entry by entry.
        return (call("ones", *shape(x)) + call("tanh", x / 2)) / 2
    return ONE / (1 + call("exp", -x))


def _conditional(label: Term, of: Term, given: Term) -> Term:
    """conditional(label, tuple(outcome, ...), tuple(outcome, ...)), as in p(x | y)."""
    both = call("joint", label, *of.args, *given.args)
    return both / call("joint", label, *given.args) if given.args else both


DERIVED: dict[str, Callable[..., Term]] = {
    "factorial": lambda n: gamma(n + 1),
    "binomial": lambda n, k: gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1)),
    "beta_function": lambda a, b: gamma(a) * gamma(b) / gamma(a + b),
    "multigamma": _multigamma,
    "sigmoid": _sigmoid,
    "normal_cdf": lambda x: (1 + call("erf", x / call("sqrt", 2))) / 2,
    "covariance": _covariance,
    "variance": lambda x, *held: _covariance(x, x, *held),
    "conditional": _conditional,
    "density": lambda law, x: DISTRIBUTIONS[law.op].density(x, *law.args),
}


@lru_cache(maxsize=1024)
def lower(term: Term) -> Term:
    """The same value, in the operators of `operators.py` alone. Spans mean nothing afterwards."""
    return rewrite(term, _opened) if contains(term, *DERIVED) else term


def _opened(term: Term) -> Term:
    return lower(DERIVED[term.op](*term.args)) if term.op in DERIVED else term
