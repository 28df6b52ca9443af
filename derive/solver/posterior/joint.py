"""The logarithm of a joint density, as a function of the unknowns."""

from __future__ import annotations

from collections.abc import Sequence

from derive.solver.models.factors import Factor
from derive.solver.models.model import Model
from derive.solver.optima.stationarity import Goal
from derive.solver.working import Row, Working
from derive.terms import (
    call,
    free_symbols,
    lower,
    name_of,
)
from derive.terms.kinds import is_internal


def log_joint(working: Working, model: Model, joint: Sequence[Factor], title: str) -> Goal:
    """Name the logarithm of the factors' product, and drop what is constant in the unknowns."""
    model.require_product(joint)
    head = call("apply", working.name(r"\ell", "L", "g", "h"), *model.unknowns)
    total = call("add", *(factor.log for factor in joint))
    for factor in joint:
        _name_sizes(working, model, factor)
    if unsaid := [f.variable for f in joint if f.ranges and not model.is_independent(f)]:
        working.say(
            f"The note gives no joint law, so we take the {working.maths(unsaid)} as independent."
        )
    laws = model.facts.laws
    held = (laws[n].variable for n in free_symbols(total) if n in laws and n not in model.names)
    data = working.maths(
        [*dict.fromkeys([*(factor.variable for factor in model.likelihood), *held])]
    )
    working.say(f"With {data} given, define the {title}", Row(head, total))
    kernel = model.kernel(joint)
    working.say_up_to_constant("this is", head, kernel)
    return Goal(head, lower(total), kernel, 1)


def _name_sizes(working: Working, model: Model, factor: Factor) -> None:
    """A family whose length the note does not tie to a letter gets one."""
    for index, domain in factor.ranges:
        size = name_of(domain.args[1])
        if is_internal(size) and size not in working.notation.sizes:
            stated = (f.args[1] for f in model.stated if f.op == "in" and f.args[0] == index)
            letter = next((d.args[1] for d in stated if d.op == "range"), None)
            working.notation.sizes[size] = letter = letter or working.name("n", "N", "m")
            working.say(
                f"There are {working.maths(letter)} of the {working.maths(factor.variable)}."
            )


def log_posterior(working: Working, model: Model) -> Goal:
    working.say("By Bayes' rule, the posterior is proportional to the likelihood times the prior.")
    return log_joint(working, model, model.likelihood + model.prior, "logarithm of that product,")
