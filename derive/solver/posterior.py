"""Conjugate updates, by giving the log posterior the form of the log prior.

Both are taken apart in the same way: a completed square for each unknown in which the prior is
quadratic, and a weight for each function of the unknowns that remains. Equating the parts gives
equations for the new hyperparameters.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from derive.solver.forms.equations import (
    Elimination,
    closed_values,
    eliminations,
    isolate,
    linear_parts,
)
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import HALF, has_inverse, is_inner, key, mentions, replace, write
from derive.solver.forms.scalars import factored, polished
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import as_vectors
from derive.solver.models.factors import Factor, named_factor
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    ONE,
    ZERO,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS


class _Family(NamedTuple):
    """A candidate for the posterior: the prior's factors, with new hyperparameters."""

    factors: list[Factor]
    parameters: dict[str, Sym]  # by the key of their result
    facts: list[Term]  # about them


class _Square(NamedTuple):
    """-1/2 (u - centre)^T precision (u - centre)"""

    unknown: Sym
    centre: Term
    precision: Term

    def term(self) -> Term:
        gap = self.unknown if self.centre == ZERO else self.unknown - self.centre
        return -HALF * (gap.T * self.precision * gap)


def update(working: Working, model: Model, head: Term, kernel: Term) -> dict[str, Answer]:
    """Work out the posterior, after `head` was shown to equal `kernel` up to a constant."""
    tidy, unknowns = model.tidy, model.unknowns
    if centred := _centred(working, tidy, kernel, unknowns):
        kernel = centred
        working.say("Deviations from the mean sum to zero, so the sum of squares splits in two.")
        working.say_up_to_constant("this gives", head, kernel)
    for family in _families(working, model):
        if match := _match(model, kernel, family):
            return _write_up(working, model, head, family, *match)
    raise Unsolved(
        "The prior is not conjugate: no choice of its hyperparameters gives this function of "
        f"{working.maths(unknowns)}, which is the logarithm of the posterior's kernel."
    )


def _families(working: Working, model: Model) -> Iterator[_Family]:
    """First the prior as the author parametrised it, then named families on the same support."""
    fixed = free_symbols(call("tuple", *model.unknowns, *(f.log for f in model.likelihood)))
    sizes = {n for u in model.unknowns for n in free_symbols(call("tuple", *u.shape))}
    used = free_symbols(call("tuple", *(factor.log for factor in model.prior)))
    hyper = [symbol for name, symbol in used.items() if name not in fixed and name not in sizes]
    primed = {old.name: working.name(old.name + "'", shape=old.shape) for old in hyper}
    known = [
        substitute(fact, primed)
        for fact in model.tidy.facts.propositions
        if free_symbols(fact).keys() <= primed.keys()
    ]
    yield _Family([factor.changed(primed) for factor in model.prior], primed, known)
    if len(model.prior) > 1 or (law := model.prior[0].law) is None:
        return
    support = DISTRIBUTIONS[law.op].support(*law.args)
    shapes = [shape(arg) or (shape(model.unknowns[0]) if arg == ZERO else ()) for arg in law.args]
    letters = "mS" if law.op == "normal" else "ab"
    for op in dict.fromkeys([law.op, *(() if any(shapes) else DISTRIBUTIONS)]):
        row, names = DISTRIBUTIONS[op], [working.unused(f"{letter}'") for letter in letters]
        new = [Sym(name, of) for name, of in zip(names, [*shapes, ()], strict=False)]
        if len(row.parameters) == len(new) and key(row.support(*new)) == key(support):
            factor = named_factor(model.prior[0].variable, call(op, *new))
            yield _Family([factor], {symbol.name: symbol for symbol in new}, list(factor.facts))


def _match(
    model: Model, kernel: Term, family: _Family
) -> tuple[list[Elimination], list[_Square], Term] | None:
    """The new hyperparameters, the squares that were completed, and what remained beside them."""
    new = list(family.parameters.values())
    model = model.knowing(*family.facts)
    tidy, names, wanted = model.tidy, model.names, model.kernel(family.factors)
    equations, squares = [], []
    for unknown in model.unknowns:
        if degree(tidy.part(wanted, {unknown.name}), {unknown.name}) != 2:
            continue
        kernel, wanted = (as_vectors(tidy, term, unknown) for term in (kernel, wanted))
        theirs, ours = _square(tidy, wanted, unknown), _square(tidy, kernel, unknown)
        if not theirs or not ours or (theirs.centre == ZERO and ours.centre != ZERO):
            return None
        equations += [theirs.centre - ours.centre, theirs.precision - ours.precision]
        squares.append(ours._replace(centre=theirs.centre))
        wanted = tidy.part(substitute(wanted, {unknown.name: theirs.centre}), names)
        kernel = _beside_square(tidy, kernel, ours, theirs.centre, names)
    left, right = (_weights(tidy, term, model.unknowns) for term in (wanted, kernel))
    equations += [left.get(part, ZERO) - right.get(part, ZERO) for part in left | right]
    equations = [tidy(equation) for equation in equations]
    if (edges := _moved_bounds(model, family)) is None:
        return None
    unknowns = [_as_used(s, equations) for s in new if all(e.unknown != s for e in edges)]
    for solved in eliminations(tidy, dict(enumerate(equations)), unknowns) if new else ():
        steps = [*solved, *edges]
        values = closed_values(tidy, steps)
        spare = [e for place, e in enumerate(equations) if all(s.place != place for s in steps)]
        if not any(mentions(value, names) for value in values.values()) and all(
            factored(tidy, substitute(equation, values)) == ZERO for equation in spare
        ):
            return steps, squares, kernel
    return None


def _moved_bounds(model: Model, family: _Family) -> list[Elimination] | None:
    """Where data bound an unknown, a hyperparameter must carry that bound. None if none does."""
    steps = []
    for unknown, direction in product(model.unknowns, (1, -1)):
        if edge := model.edge(unknown, direction):
            carriers = [
                family.parameters[b.name]
                for b in edge.args[:-1]
                if isinstance(b, Sym) and b.name in family.parameters
            ]
            if len(carriers) != 1:
                return None
            steps.append(Elimination(carriers[0], -1, None, edge, False))
    return steps


def _as_used(symbol: Sym, equations: Sequence[Term]) -> Term:
    """The symbol, or its general member if the equations speak of that."""
    members = (t for e in equations for t in subterms(e) if t.op == "index" and t.args[0] == symbol)
    return next(members, symbol)


def _square(tidy: Tidy, kernel: Term, unknown: Sym) -> _Square | None:
    if degree(kernel, {unknown.name}) != 2 or len(unknown.shape) > 1:
        return None
    slope = gradient(tidy, kernel, unknown)
    parts, centres = linear_parts(tidy, slope, unknown), isolate(tidy, slope, unknown)
    if not parts or not centres:
        return None
    precision = polished(tidy, -parts[0])
    if unknown.shape and not shape(precision):
        precision = precision * call("identity", unknown.shape[0])
    return _Square(unknown, centres[0], precision)


def _beside_square(tidy: Tidy, kernel: Term, square: _Square, name: Term, names: set[str]) -> Term:
    """What completing the square leaves over: the kernel's value at the centre."""
    unknown = {square.unknown.name}
    quadratic = tidy.part(kernel, unknown)
    sums = any(t.op == "sum" and mentions(t, unknown) for t in subterms(quadratic))
    averaged = not sums and not has_inverse(square.centre)
    value = substitute(quadratic, {square.unknown.name: square.centre if averaged else name})
    value = tidy.part(value, names)
    return tidy(kernel - quadratic + (factored(tidy, value) if averaged else value))


def _weights(tidy: Tidy, kernel: Term, unknowns: Sequence[Sym]) -> dict[Hashable, Term]:
    """Each function of the unknowns in a log density, with its weight."""
    names = {unknown.name for unknown in unknowns}
    weights: dict[Hashable, Term] = {}
    scalars = {unknown.name for unknown in unknowns if not unknown.shape}
    for weight, part in tidy.opening(scalars).grouped(kernel, names):
        term = write([part])
        for function, inner in _functions(tidy, term, unknowns) if mentions(term, names) else ():
            weights[function] = tidy(weights.get(function, ZERO) + weight * inner)
    return weights


def _functions(tidy: Tidy, term: Term, unknowns: Sequence[Sym]) -> list[tuple[Hashable, Term]]:
    """A term that is linear in an array or its inverse has an array for its weight."""
    for unknown in (unknown for unknown in unknowns if unknown.shape):
        if term.op == "sum" and call("index", unknown, term.args[0]) in subterms(term):
            index, domain, body = term.args
            members = _weights(tidy, substitute(body, {name_of(index): _MEMBER}), unknowns)
            return [((key(domain), function), weight) for function, weight in members.items()]
        if any(t.op == "index" and t.args[0] == unknown for t in subterms(term)):
            continue
        for form in (unknown, unknown**-1)[: len(unknown.shape)]:
            changed = tidy(substitute(term, {unknown.name: form}))
            if degree(changed, {unknown.name}) == 1:
                return [(form, gradient(tidy, changed, unknown))]
    return [(key(term), ONE)]


_MEMBER = Sym("#")  # the index of a general member, until the working names it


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
    family: _Family,
    steps: list[Elimination],
    squares: list[_Square],
    rest: Term,
) -> dict[str, Answer]:
    model = model.knowing(*family.facts)
    tidy, index = model.tidy, {_MEMBER.name: model.member_index(rest)}
    values = closed_values(tidy, steps)
    rows = {}
    for step in steps:
        name = name_of(step.unknown)
        old = name.rstrip("'")
        value = factored(tidy, values[name]) if step.is_open else step.value
        value = _as_increment(tidy, value, old)
        rows[name] = Row(substitute(step.unknown, index), substitute(value, index))
        working.remember(step.unknown, step.whole(value)[name])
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
    laws = [factor.law for factor in family.factors if factor.law]
    which = (
        working.maths(laws)
        if len(laws) == 1 == len(family.factors)
        else "in the family of the prior"
    )
    working.say(
        f"So the posterior is {which}, with",
        *(rows[new.name] for new in family.parameters.values()),
    )
    return _answers(working, model, family, rows)


def _as_increment(tidy: Tidy, value: Term, old: str) -> Term:
    """The old hyperparameter first, if the new one adds to it."""
    terms = sorted(tidy.spread(value, {old}), key=lambda p: name_of(write([p])) != old)
    return write(terms) if name_of(write(terms[:1])) == old else value


def _answers(
    working: Working, model: Model, family: _Family, rows: dict[str, Row]
) -> dict[str, Answer]:
    """A hyperparameter that the prior squares is also given as its square."""
    answers = {}
    for spelling, new in family.parameters.items():
        answers[spelling] = Answer(rows[new.name].right, working.unfold(new))
        if any(new**2 in subterms(factor.log) for factor in family.factors):
            square = model.tidy(rows[new.name].right ** 2)
            working.say("Equivalently,", Row(new**2, square))
            answers[f"{spelling}^2"] = Answer(square, working.unfold(square))
    return answers
