"""Expectations, variances, derivatives and integrals: linearity first, then each piece alone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from derive.solver import checks
from derive.solver.forms.gradients import NoGradient
from derive.solver.forms.products import key, mentions
from derive.solver.forms.scalars import factored, neatest, polished
from derive.solver.models.model import Model
from derive.solver.models.statements import laws_of_powers
from derive.solver.obstacles import Unsolved
from derive.solver.quantities.convergence import conditions
from derive.solver.quantities.derivatives import Names, derivative
from derive.solver.quantities.linearity import by_linearity, in_moments, pieces, put_in, random_in
from derive.solver.quantities.spelling import Spelling, with_independence
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    ZERO,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    lower,
    map_args,
    name_of,
    rewrite,
    shape,
    subterms,
)
from derive.terms.latex import latex
from derive.terms.operators import AVERAGES


def _spelled(
    working: Working, model: Model, typed: str, target: Term
) -> tuple[Model, Term | None, Answer]:
    """The model with what the notation implies, a name for the target, and what it means."""
    spelling = Spelling(working, model)
    start, own = spelling(target), spelling.joint.factors.values()
    head: Term | None = target
    shape(start)
    _require_meaning(spelling.model, typed, start)
    means = call("tuple", *(part for part in subterms(start) if part.op in AVERAGES))
    model = with_independence(working, spelling.model, means)
    if spelling.was_needed and not pieces(start):
        head = None
    elif spelling.was_needed:
        head = working.name("R", "Q", "T", shape=shape(start))
        working.say(f"To find ${typed}$, define it as", Row(head, start))
    needs = (*spelling.joint.conditions, *(fact for factor in own for fact in factor.facts))
    meant = Answer(start, working.unfold(start), model.facts, needs, working.unfold(start))
    return model.knowing(*(fact for factor in own for fact in factor.conditions)), head, meant


def as_written(working: Working, model: Model, typed: str, target: Term) -> Answer:
    """The target with its definitions put in, and worked out only if it has open operators.
    Integrals and derivatives that have no closed form are left to the evaluator."""
    plain = _spelled(working, model, typed, target)[2]
    if contains(plain.value, *AVERAGES):
        return find(working, model, typed, target)
    with suppress(Unsolved):
        return find(working, model, typed, target) if pieces(plain.value) else plain
    return plain


def find(working: Working, model: Model, typed: str, target: Term) -> Answer:
    model, head, meant = _spelled(working, model, typed, target)
    start, asked = meant.shown, meant.value
    if start == target and name_of(start):
        raise Unsolved(f"The note says nothing from which ${typed}$ follows.")
    steps = [("putting in the definitions", start)] * (start != target and head == target)
    steps += _spread_out(model, start)
    spread = steps[-1][1] if steps else start
    values = {key(piece): Row(piece, _value(model, piece)) for piece in pieces(spread)}
    if stuck := [row.left for row in values.values() if row.left and pieces(row.right)]:
        _say_steps(working, head, steps)
        raise Unsolved(
            f"No closed form was found for {working.maths(stuck)}.{_cause(model, stuck)}"
        )
    result = put_in(spread, lambda piece: values[key(piece)].right)
    result = result if spread.op == "derivative" else _plainest(model, result)
    value = working.unfold(result)
    needs = conditions(model.knowing(*meant.conditions), asked, value)
    if asked != value:
        checks.confirm(call("=", asked, value), model.facts.plus(*needs))
    shown = _write_up(working, model, head, steps, list(values.values()), result)
    if needs:
        working.say(f"It exists only if {working.maths(needs)}.")
    return meant._replace(shown=shown, value=value, conditions=(*meant.conditions, *needs))


def _require_meaning(model: Model, typed: str, start: Term) -> None:
    for power, _ in laws_of_powers(model.ask):
        laws = (law.distribution for law in model.facts.laws.values())
        if mentions(call("tuple", start, *laws), free_symbols(power)):
            raise Unsolved(f"No method here averages over ${latex(power)}$. Give it a letter.")
    for part in subterms(start):
        if part.op in AVERAGES and not random_in(model, part):
            raise Unsolved(f"The note does not say what is random in ${typed}$.")
        if isinstance(part, Sym) and part.name.startswith(r"{\frac"):
            raise Unsolved(f"The note does not define what ${typed}$ differentiates.")


def _cause(model: Model, stuck: list[Term]) -> str:
    names = (name for piece in stuck for name in sorted(random_in(model, piece)))
    words = next(filter(None, map(model.wording.dependence, names)), None)
    return f' The note says "{words}", and gives no joint law.' if words else ""


def _spread_out(model: Model, term: Term) -> list[tuple[str, Term]]:
    """Each method that changes the term, with what it makes of it."""
    steps = []
    for method, change in _METHODS:
        changed = change(model, term)
        if key(model.tidy(changed)) != key(model.tidy(term)):
            steps.append((method, term := changed))
    return steps


def _say_steps(working: Working, head: Term | None, steps: list[tuple[str, Term]]) -> None:
    if steps:
        (*methods, last), (first, *later) = zip(*steps, strict=True)
        sentence = " and ".join(filter(None, [", ".join(methods), last]))
        rows = Row(head, first), *(Row(None, term) for term in later)
        working.say(f"{sentence[0].upper()}{sentence[1:]} gives", *rows)


def _write_up(
    working: Working,
    model: Model,
    head: Term | None,
    steps: list[tuple[str, Term]],
    values: list[Row],
    result: Term,
) -> Term:
    """Gives the result as the working ends."""
    slopes = [row.right for row in values if row.left and row.left.op == "derivative"]
    names = Names(working, model, result if slopes else ZERO)
    if any(contains(row.right, "digamma") for row in values):
        working.say(r"Below, $\psi$ is the digamma function.")
    _say_steps(working, head, steps)
    if names.forward:
        working.say("For the values on the way, define", *names.forward)
    if names.backward:
        working.say("Going back through each activation, define", *names.backward)
    for operator, reason in _REASONS.items():
        alike = (row for row in values if row.left and row.left.op == operator)
        if rows := [Row(row.left, names.shortened(row.right)) for row in alike]:
            working.say(reason, *rows)
    working.conclude([Row(head, shown := names.shortened(result))])
    return shown


_REASONS = {
    "expect": "From the moments of the stated distributions,",
    "derivative": "By the product rule and the chain rule,",
    "integral": "Integrating,",
    "sum": "Summing,",
    "limit": "In the limit,",
    "at": "At the given point,",
}


def _value(model: Model, piece: Term) -> Term:
    if piece.op == "derivative":
        with suppress(NoGradient):
            body = put_in(piece.args[0], lambda inner: _value(model, inner))
            if not pieces(body):
                return derivative(model.tidy, body, piece.args[1])
    return _plainest(model, model.simplified(piece))


def _inside_averages(model: Model, term: Term) -> Term:
    """Take the derivatives and write out the densities that stand under a mean or an integral."""

    def inner(part: Term) -> Term:
        if part.op == "log" and contains(part, "density"):
            return model.tidy(lower(part))
        return _value(model, part) if part.op == "derivative" else map_args(part, inner)

    return put_in(term, lambda piece: piece if piece.op == "derivative" else inner(piece))


def _plainest(model: Model, term: Term) -> Term:
    tidy = model.tidy
    opened = tidy.opening(free_symbols(term))
    term = rewrite(term, lambda part: opened(part) if part.op == "trace" else part)
    forms = [polished(tidy, form) for form in (term, opened(term), model.simplified(term))]
    return neatest(*forms, *(factored(tidy, form) for form in forms))


_METHODS: list[tuple[str, Callable[[Model, Term], Term]]] = [
    ("working out the inside", _inside_averages),
    ("passing to moments", in_moments),
    ("using linearity", by_linearity),
]
