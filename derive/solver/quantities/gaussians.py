"""Jointly Gaussian variables, whose means and covariances settle all their laws.

To condition u on v, take from u the multiple of v that leaves it uncorrelated with v, and so
independent of it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.solver.checks import confirm, without_chance
from derive.solver.forms.gradients import degree
from derive.solver.forms.products import mentions
from derive.solver.forms.scalars import neatest, polished
from derive.solver.models.factors import Factor
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.working import Row, Working
from derive.terms import ONE, ZERO, Sym, Term, call, contains, free_symbols, name_of, shape
from derive.terms.operators import AVERAGES


def stacked_moments(model: Model) -> Iterator[Term]:
    """What a normal law for a column of variables says of each, and of each pair."""
    for left, sign, right, *_ in model.ask.statements:
        if sign == r"\sim" and left.op == "matrix" and right.op == "normal":
            members, (mean, spread) = [row.args[0] for row in left.args], right.args
            means = [row.args[0] for row in mean.args] if mean.op == "matrix" else []
            means = [ZERO] * len(members) if mean == ZERO else means
            if spread.op == "matrix" and len(means) == len(spread.args) == len(members):
                for i, (x, row) in enumerate(zip(members, spread.args, strict=True)):
                    yield call("random", x)
                    yield call("=", call("expect", x), model.ask.unfold(means[i]))
                    for y, block in list(zip(members, row.args, strict=True))[i:]:
                        moment = call("variance", x) if x == y else call("covariance", x, y)
                        yield call("=", moment, model.ask.unfold(block))


def stacked_names(model: Model) -> set[str]:
    return {name_of(fact.args[0]) for fact in stacked_moments(model) if fact.op == "random"}


def are_gaussian(model: Model, terms: Sequence[Term], ancestry: Sequence[Factor]) -> bool:
    """Is each term affine in variables whose laws are normal, with affine means?"""
    names = {factor.name for factor in ancestry} | stacked_names(model)
    random = {n for term in terms for n in free_symbols(term) if model.facts.has(n, "random")}
    laws = [factor.law for factor in ancestry]
    return (
        random <= names
        and all(law and law.op == "normal" and not mentions(law.args[1], names) for law in laws)
        and not any(factor.ranges for factor in ancestry)
        and all(degree(term, names) == 1 for term in terms)
        and all(degree(law.args[0], names) <= 1 for law in laws if law)
    )


def law_given(working: Working, model: Model, asked: Term, held: Term | None) -> Term:
    """The normal law of one affine term, perhaps given another. Both are as the note names them."""
    moments = [call("expect", asked), call("variance", asked)]
    if held:
        moments += [call("expect", held), call("variance", held), call("covariance", asked, held)]
    values = [_moment(model, model.ask.unfold(moment)) for moment in moments]
    if stacked_names(model):
        working.say("The blocks of the joint law are the means and the covariances.")
    else:
        working.say(
            "Affine functions of Gaussian variables are jointly Gaussian, and we have",
            *map(Row, moments, values),
        )
    if not held:
        return call("normal", *values)
    tidy, (mean, spread, centre, scatter, cross) = model.tidy, values
    gain = tidy(cross * scatter**-1)
    is_row = shape(cross)[:1] == (ONE,)
    column = tidy(gain.T) if is_row else gain
    name: Term = working.name(*("kgh" if len(shape(column)) < 2 else "KGH"), shape=shape(column))
    working.say("Define the gain", Row(name, column))
    name = name.T if is_row else name
    rest = asked - name * held
    working.say(
        f"The covariance of {working.maths(rest)} with {working.maths(held)} is then",
        Row(cross - name * scatter, ZERO),
    )
    named = tidy(mean + name * (held - centre)), tidy(spread - name * cross.T)
    law = call("normal", tidy(mean + gain * (held - centre)), tidy(spread - gain * cross.T))
    working.say(
        f"So the two are independent, and to know {working.maths(held)} changes only the other "
        f"part of {working.maths(asked)}. Its mean and its variance become",
        *map(Row, named, law.args),
    )
    _check(model, values, law, held)
    return law


def _check(model: Model, moments: Sequence[Term], law: Term, held: Term) -> None:
    """The exponent of the joint density must be that of this law, up to a constant."""
    (mean, spread, centre, scatter, cross), x = moments, Sym("#asked", shape(moments[1])[:1])
    gaps = call("matrix", call("tuple", x - mean), call("tuple", held - centre))
    joint = call("matrix", call("tuple", spread, cross), call("tuple", cross.T, scatter))
    gap = x - law.args[0]
    exponents = gaps.T * joint**-1 * gaps, gap.T * law.args[1] ** -1 * gap
    confirm(call("offset", *exponents, x), without_chance(model.facts))


def _moment(model: Model, moment: Term) -> Term:
    value = model.simplified(moment)
    if contains(value, *AVERAGES):
        raise Unsolved("The note does not say that its Gaussian variables are independent.")
    if not stacked_names(model):  # Those are stated.
        confirm(call("=", moment, value), model.facts)
    return neatest(value, polished(model.tidy, value))
