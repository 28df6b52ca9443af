"""Work out a conjugate update, check it and write it up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.solver.checks import FAILED, confirm, holds, without_chance, worlds
from derive.solver.forms.equations import (
    Elimination,
    closed_values,
)
from derive.solver.forms.gradients import degree
from derive.solver.forms.products import (
    free_letter,
    is_inner,
    mentions,
    replace,
    write,
)
from derive.solver.forms.scalars import factored
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import (
    general_member,
    quantified,
    ranges_of,
    stacked,
    whole,
)
from derive.solver.models.factors import Factor
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.optima.stationarity import Goal
from derive.solver.posterior.families import Family, families
from derive.solver.posterior.matching import MEMBER, Square, match_to
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    TWO,
    ZERO,
    Sym,
    Term,
    call,
    free_symbols,
    lower,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)


class Posterior(NamedTuple):
    factors: list[Factor]  # in the new hyperparameters, which the working defines
    parameters: dict[str, Sym]  # those, by the key of their result
    answers: dict[str, Answer]


def update(working: Working, model: Model, goal: Goal) -> Posterior:
    """Work out the posterior, after the working has shown its logarithm up to a constant."""
    tidy, unknowns, head, kernel = model.tidy, model.unknowns, goal.head, goal.objective
    if centred := _centred(working, tidy, kernel, unknowns):
        kernel = centred
        working.say("Deviations from the mean sum to zero, so the sum of squares splits in two.")
        working.say_up_to_constant("this gives", head, kernel)
    for family in families(working, model):
        if match := match_to(model, kernel, family):
            answers = _write_up(working, model, head, family, *match)
            conditions = _checked(working, model, goal, family)
            answers = {key: one._replace(conditions=conditions) for key, one in answers.items()}
            return Posterior(family.factors, family.parameters, answers)
    raise Unsolved(
        "The prior is not conjugate: no choice of its hyperparameters gives this function of "
        f"{working.maths(unknowns)}, which is the logarithm of the posterior's kernel."
    )


def _checked(working: Working, model: Model, goal: Goal, family: Family) -> tuple[Term, ...]:
    """It must be the joint density up to a factor, and its hyperparameters must be allowed, which
    makes it normalised. Gives what they must satisfy."""
    matched = working.unfold(lower(call("add", *(factor.log for factor in family.factors))))
    confirm(call("offset", goal.stated, matched, *model.unknowns), without_chance(model.facts))
    own = (fact for factor in family.factors if factor.law for fact in factor.conditions)
    allowed = [
        working.unfold(quantified(f, ranges_of(f))) for f in own if not mentions(f, model.names)
    ]
    for world in worlds([goal.stated], model.facts, 2) if allowed else ():
        if holds(call("and", *allowed), world) is False:
            raise Unsolved(FAILED)
    return (*allowed,)


def _centred(working: Working, tidy: Tidy, kernel: Term, unknowns: Sequence[Sym]) -> Term | None:
    """Split each sum of squares about an unknown, if its scatter matters to another unknown."""
    names = {unknown.name for unknown in unknowns}
    squares = [
        (term, unknown, data)
        for term in subterms(kernel)
        for unknown in unknowns
        if (data := _squared_data(tidy, term, unknown)) and not mentions(data, names)
    ]
    if len(unknowns) < 2 or not squares:
        return None
    split = {}
    for term, unknown, data in squares:
        index, domain, body = term.args
        family = data.args[0] if data.op == "index" else Sym("t")
        mean = working.accented(Sym(name_of(family), unknown.shape), "bar", "tilde")
        count = call("sum", index, domain, 1)
        working.remember(mean, average := tidy(call("sum", index, domain, data) / count))
        working.say("Write the sample mean as", Row(mean, average))
        scatter = call("sum", index, domain, substitute(body, {unknown.name: mean}))
        split[term] = scatter + count * replace(body, data, mean)
    return tidy.part(rewrite(kernel, lambda term: split.get(term, term)), names)


def _squared_data(tidy: Tidy, term: Term, unknown: Sym) -> Term | None:
    """The t_i of a sum of (t_i - u)^2, or of (t_i - u)^T Q (t_i - u) with one Q for all."""
    if term.op != "sum":
        return None
    index, body = {name_of(term.args[0]), unknown.name}, term.args[2]
    if body.op == "pow" and degree(body, {unknown.name}) == 2:
        gap = body.args[0]
    elif is_inner(body) and body.args[0] == body.args[-1].T:
        gap = ZERO if any(mentions(f, index) for f in body.args[1:-1]) else body.args[-1]
    else:
        return None
    if shape(gap) != unknown.shape or len(tidy.products(gap)) != 2:
        return None
    candidates = (tidy(unknown + gap), tidy(unknown - gap))
    return next((data for data in candidates if not mentions(data, {unknown.name})), None)


def _write_up(
    working: Working,
    model: Model,
    head: Term,
    family: Family,
    steps: list[Elimination],
    squares: list[Square],
    rest: Term,
) -> dict[str, Answer]:
    model = model.knowing(*family.facts)
    tidy, index = model.tidy, {MEMBER.name: _letter(model, rest)}
    values = closed_values(tidy, steps)
    rows = {}
    for step in steps:
        name = name_of(step.unknown)
        old = name.rstrip("'")
        value = factored(tidy, values[name]) if step.is_open else step.value
        value = _as_increment(tidy, value, old)
        rows[name] = Row(substitute(step.unknown, index), substitute(value, index))
        shown = step._replace(unknown=substitute(step.unknown, index))
        working.remember(step.unknown, shown.whole(rows[name].right)[name])
    centres = [
        rows[name] for square in squares for name in free_symbols(square.centre) if name in rows
    ]
    if squares:
        around = working.maths([square.unknown for square in squares])
        working.say(f"To complete the square in {around}, define", *centres)
        completed = call(
            "add", *(tidy(square.term()) for square in squares), *[rest] * (rest != ZERO)
        )
        working.say_up_to_constant("this gives", head, completed)
    others = [row for row in rows.values() if row not in centres]
    if others:
        working.say(
            "The prior has a logarithm of this form. To match them term by term, define", *others
        )
    matched = call("add", *(f.log if f.law else model.kernel([f]) for f in family.factors))
    working.say_up_to_constant("we then have", head, matched)
    law = family.factors[0].law
    is_wider = all(name == new.name for name, new in family.parameters.items())
    which = working.described(law) if law and is_wider else "in the family of the prior"
    working.say(
        f"So the posterior is {which}, where",
        *(rows[new.name] for new in family.parameters.values()),
    )
    return _answers(working, model, family, rows)


def _letter(model: Model, term: Term) -> Term:
    """The index that the term uses for the members of an unknown."""
    members = filter(None, (general_member(term, unknown) for unknown in model.unknowns))
    return next((member.args[1] for member in members), free_letter(term))


def _as_increment(tidy: Tidy, value: Term, old: str) -> Term:
    """The old hyperparameter first, if the new one adds to it."""
    terms = sorted(tidy.spread(value, {old}), key=lambda p: name_of(write([p])) != old)
    return write(terms) if name_of(write(terms[:1])) == old else value


def _answers(
    working: Working, model: Model, family: Family, rows: dict[str, Row]
) -> dict[str, Answer]:
    """A hyperparameter that the prior squares is also given as its square."""
    answers = {}
    for spelling, new in family.parameters.items():
        answers[spelling] = Answer(rows[new.name].right, working.unfold(new), model.facts)
        member = rows[new.name].left or new
        squared = (
            p.args[0]
            for f in family.factors
            for p in subterms(f.law or f.log)
            if p.args[1:] == (TWO,) and p.op == "pow"
        )
        if new in map(whole, squared):
            square = model.tidy(rows[new.name].right ** 2)
            working.say("Equivalently,", Row(member**2, square))
            answers[f"{spelling}^2"] = Answer(
                square, working.unfold(stacked(square, ranges_of(member))), model.facts
            )
    return answers
