"""A formula that the prose calls the likelihood, or the density, is a claim about the model."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.context.context import Context
from derive.context.factors import Factors
from derive.context.heads import variables_of
from derive.obligations.constants import up_to
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.reading.notation.special import CONSTANT
from derive.terms import Label, Sym, Term, call, free_symbols, fresh, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import is_function, spelling

_SUMMARY = re.compile(r"\\mathrm\{([Mm]edian|[Mm]ode)\}")
_NEAR = 3  # paragraphs


def from_the_model(claim: Claim, left: Term, right: Term, context: Context) -> Iterator[Goal]:
    """The right side against what the model gives: exactly, unless the note says otherwise."""
    head = left.args[0] if left.op == "log" else left
    opens_chain = not claim.previous and claim.sign in ("=", r"\propto")
    if not opens_chain or head.op not in ("", "apply", "conditional"):
        return
    if summary := _summary(claim, left, context):
        yield summary
    known = list(filter(None, _densities(claim, head, right, context)))
    if not known and (likelihood := _likelihood_behind(claim, left, context)):
        known, left = [likelihood], call("log", left)
    if len(known) != 1 or shape(right):
        return
    logarithm = left.op == "log" or claim.moods >= {"likelihood", "log-likelihood"}
    value: Term = call("log", known[0]) if logarithm else known[0]
    value = -value if "negative" in claim.moods and logarithm else value
    loose = claim.sign != "=" or "constant" in claim.moods or CONSTANT in subterms(right)
    if not loose:
        yield Goal("from the model", lambda _, b: call("=", value, b), "from the model")
    if ("likelihood" in claim.moods or logarithm) and (
        parameters := _parameters(head, right, context)
    ):
        weak = up_to("offset" if logarithm else "proportional", parameters, {CONSTANT})
        note = f"from the model, {weak.note}"
        yield Goal(
            "from the model",
            lambda _, b: weak.build(value, b),
            note,
            weak.varying,
            sufficient=loose,
        )


def _summary(claim: Claim, left: Term, context: Context) -> Goal | None:
    """Half the mass lies below the median, and the density peaks at the mode."""
    kind = _SUMMARY.fullmatch(spelling(name_of(left)))
    x = left.args[1] if kind and left.op == "apply" and len(left.args) == 2 else None
    known = context.law(x) if isinstance(x, Sym) and not x.shape and claim.sign == "=" else None
    if not kind or not known or (row := DISTRIBUTIONS[known.distribution.op]).discrete:
        return None
    law = known.distribution
    value, support = fresh(Sym("u"), context.symbols), row.support(*law.args)
    density = call("density", law, value)

    def build(_: Term, point: Term) -> Term:
        if kind[1].lower() == "mode":
            return call("=", call("argmax", value, support, density), point)
        below = call("integral", value, call("interval", support.args[0], point), density)
        return call("=", 2 * below, 1)

    return Goal("from the model", build, "from its law")


def _likelihood_behind(claim: Claim, left: Term, context: Context) -> Term | None:
    """The function just before, if that was called the likelihood and this one is its logarithm."""
    is_its_log = "log-likelihood" in claim.moods or spelling(name_of(left)) == r"\ell"
    if left.op != "apply" or not is_its_log or context.defines(left):
        return None
    for rule in context.local_definitions():
        moods = rule.claim.opening.moods if rule.claim else frozenset()
        is_likelihood = "likelihood" in moods and "log-likelihood" not in moods
        near = claim.paragraph - rule.paragraph <= _NEAR and rule.body.op in (
            "mul",
            "div",
            "product",
        )
        if (
            is_likelihood
            and near
            and rule.head.op == "apply"
            and rule.head.args[1:] == left.args[1:]
        ):
            return rule.head
    return None


def _densities(claim: Claim, head: Term, right: Term, context: Context) -> list[Term | None]:
    """The model's density for each symbol that the formula could be about."""
    if "likelihood" in claim.moods:
        data = [s for s in free_symbols(right).values() if s.shape or s not in variables_of(head)]
        if head.op == "conditional":
            data = [s for s in data if s.name not in free_symbols(head.args[2])]
        written = (part for part in subterms(right) if part.op == "conditional")
        sampled = [x.args[0] for part in written for x in variables_of(part) if x.op == "index"]
        return [_density(context, symbol, symbol in sampled) for symbol in data]
    if "density" in claim.moods and head.op == "apply":
        return [_density(context, variable) for variable in variables_of(head)[:1]]
    return []


def _parameters(head: Term, right: Term, context: Context) -> tuple[Sym, ...]:
    """The arguments of a likelihood that are neither matrices nor data."""
    own = {name for variable in variables_of(head) for name in free_symbols(variable)}
    arguments = (symbol for name, symbol in free_symbols(right).items() if name in own)
    return tuple(s for s in arguments if len(s.shape) < 2 and context.law(s) is None)


def _density(context: Context, value: Term, observed: bool = False) -> Term | None:
    if not isinstance(value, Sym) or is_function(value.name):
        return None
    name = spelling(value.name)
    label: Term = Label(name[0].upper() + name[1:] if name[0].isalpha() else name)
    heads = [rule.head for rule in context.local_definitions() if rule.head.op == "conditional"]
    written = {outcome.args[0] for head in heads for outcome in head.args[1].args}
    if (
        len(written) == 1 and observed and not context.law(label)
    ):  # one density, whatever its letter
        label = written.pop()
    letters = [Label("p"), Label("f"), *(head.args[0] for head in heads if len(heads) == 1)]
    found = (Factors(context, letter).of(call("outcome", label, value)) for letter in letters)
    return next((factor.density for factor in found if factor), None)
