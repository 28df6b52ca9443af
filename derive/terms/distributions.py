"""Named distributions: densities, supports and moments. No estimators, no conjugate updates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.terms.shapes import shape
from derive.terms.term import PI, REALS, Term, call


@dataclass(frozen=True)
class Distribution:
    """Each function takes the parameters last. A distribution is the call of its key on them."""

    latex: str
    names: tuple[str, ...]  # as authors spell it, in lower case and without fonts
    parameters: tuple[str, ...]  # each one's role, in the words that prose uses
    density: Callable[..., Term]  # of the value, on the support
    support: Callable[..., Term]  # a domain, entry by entry
    conditions: Callable[..., tuple[Term, ...]]  # on the value and parameters, as propositions
    mean: Callable[..., Term] | None = None
    variance: Callable[..., Term] | None = None


def _normal_density(x: Term, mean: Term, variance: Term) -> Term:
    if not shape(x):
        return call("exp", -((x - mean) ** 2) / (2 * variance)) / call("sqrt", 2 * PI * variance)
    exponent = -((x - mean).T * variance**-1 * (x - mean)) / 2
    return call("exp", exponent) / call("sqrt", (2 * PI) ** shape(x)[0] * call("det", variance))


DISTRIBUTIONS = {
    "normal": Distribution(
        r"\mathcal{N}",
        ("n", "normal", "gaussian", "dnorm", "mvn"),
        ("mean", "variance"),
        _normal_density,
        lambda mean, variance: REALS,
        lambda x, mean, v: (call("definite", v) if shape(v) else call("<", 0, v),),
        lambda mean, variance: mean,
        lambda mean, variance: variance,
    ),
}
