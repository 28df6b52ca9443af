"""Conjugate updates, by giving the log posterior the form of the log prior.

Both are taken apart in the same way: a completed square for each unknown in which the prior is
quadratic, and a weight for each function of the unknowns that remains. Equating the parts gives
equations for the new hyperparameters.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from derive.solver.checks import FAILED, confirm, holds, without_chance, worlds
from derive.solver.forms.equations import (
    Elimination,
    as_symbol,
    closed_values,
    eliminations,
    isolate,
    linear_parts,
)
from derive.solver.forms.gradients import degree, gradient
from derive.solver.forms.products import (
    HALF,
    free_letter,
    has_inverse,
    is_inner,
    key,
    mentions,
    replace,
    write,
)
from derive.solver.forms.scalars import factored, polished
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import (
    Ranges,
    as_vectors,
    general_member,
    quantified,
    ranges_of,
    stacked,
    whole,
)
from derive.solver.models.constraints import bound, nearest
from derive.solver.models.factors import Factor, named_factor
from derive.solver.models.model import Model
from derive.solver.obstacles import Unsolved
from derive.solver.optima.stationarity import Goal
from derive.solver.working import Answer, Row, Working
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Shape,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    lower,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import is_internal


class _Family(NamedTuple):
    """A candidate for the posterior: the prior's factors, with new hyperparameters."""

    factors: list[Factor]
    parameters: dict[str, Sym]  # by the key of their result
    facts: list[Term]  # about them


class _Square(NamedTuple):
    """-1/2 (u - centre)^T precision (u - centre)"""

    unknown: Term  # a symbol, or its general member
    centre: Term
    precision: Term

    def term(self) -> Term:
        gap = self.unknown if self.centre == ZERO else self.unknown - self.centre
        return quantified(-HALF * (gap.T * self.precision * gap), ranges_of(self.unknown), "sum")


class Posterior(NamedTuple):
    factors: list[Factor]  # in the new hyperparameters, which the working defines
    parameters: dict[str, Sym]  # those, by the key of their result
    answers: dict[str, Answer]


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


def update(working: Working, model: Model, goal: Goal) -> Posterior:
    """Work out the posterior, after the working has shown its logarithm up to a constant."""
    tidy, unknowns, head, kernel = model.tidy, model.unknowns, goal.head, goal.objective
    if centred := _centred(working, tidy, kernel, unknowns):
        kernel = centred
        working.say("Deviations from the mean sum to zero, so the sum of squares splits in two.")
        working.say_up_to_constant("this gives", head, kernel)
    for family in _families(working, model):
        if match := _match(model, kernel, family):
            answers = _write_up(working, model, head, family, *match)
            conditions = _checked(working, model, goal, family)
            answers = {key: one._replace(conditions=conditions) for key, one in answers.items()}
            return Posterior(family.factors, family.parameters, answers)
    raise Unsolved(
        "The prior is not conjugate: no choice of its hyperparameters gives this function of "
        f"{working.maths(unknowns)}, which is the logarithm of the posterior's kernel."
    )


def _checked(working: Working, model: Model, goal: Goal, family: _Family) -> tuple[Term, ...]:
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


def _families(working: Working, model: Model) -> Iterator[_Family]:
    """First the prior as the author parametrised it, then named families on the same support."""
    fixed = free_symbols(call("tuple", *model.unknowns, *(f.log for f in model.likelihood)))
    sizes = {n for u in model.unknowns for n in free_symbols(call("tuple", *u.shape))}
    used = free_symbols(call("tuple", *(factor.log for factor in model.prior)))
    hyper = [symbol for name, symbol in used.items() if name not in fixed and name not in sizes]
    ranges = model.prior[0].ranges if len(model.prior) == 1 else ()
    shared = [
        old
        for old in hyper
        if not any(
            p.args[:1] == (old,) for p in subterms(model.prior[0].density) if p.op == "index"
        )
    ]
    primed = {
        old.name: working.name(
            old.name + "'", shape=_with_members(ranges * (old in shared), old.shape)
        )
        for old in hyper
    }
    known = [
        substitute(fact, primed)
        for fact in model.facts.propositions
        if free_symbols(fact).keys() <= primed.keys() and not contains(fact, "~", "random")
    ]
    members = primed | {old.name: _member(primed[old.name], ranges) for old in shared}
    yield _Family([factor.changed(members) for factor in model.prior], primed, known)
    if len(model.prior) > 1 or (law := model.prior[0].law) is None:
        return
    support = DISTRIBUTIONS[law.op].support(*law.args)
    variable = model.prior[0].variable
    shapes = [shape(arg) or (shape(variable) if arg == ZERO else ()) for arg in law.args]
    letters = "mS" if law.op == "normal" else "ab"
    for op in dict.fromkeys([law.op, *(() if any(shapes) else DISTRIBUTIONS)]):
        row, names = DISTRIBUTIONS[op], [working.unused(f"{letter}'") for letter in letters]
        new = [
            Sym(n, _with_members(ranges, of)) for n, of in zip(names, [*shapes, ()], strict=False)
        ]
        arguments = [_member(symbol, ranges) for symbol in new]
        if len(row.parameters) == len(new) and key(row.support(*arguments)) == key(support):
            factor = named_factor(variable, call(op, *arguments))
            yield _Family([factor], {symbol.name: symbol for symbol in new}, factor.facts)


def _with_members(ranges: Ranges, of: Shape) -> Shape:
    """Each member of a family of unknowns gets hyperparameters of its own."""
    return (*(domain.args[1] for _, domain in ranges), *of)


def _member(family: Sym, ranges: Ranges) -> Term:
    return call("index", family, *(index for index, _ in ranges)) if ranges else family


def _match(
    model: Model, kernel: Term, family: _Family
) -> tuple[list[Elimination], list[_Square], Term] | None:
    """The new hyperparameters, the squares that were completed, and what remained beside them."""
    new = list(family.parameters.values())
    model = model.knowing(*family.facts)
    tidy, names, wanted = model.tidy, model.names, model.kernel(family.factors)
    equations, squares = [], []
    members = {factor.name: factor.variable for factor in family.factors if factor.ranges}
    for unknown in model.unknowns:
        if degree(tidy.part(wanted, {unknown.name}), {unknown.name}) != 2:
            continue
        variable = members.get(unknown.name, unknown)
        if variable == unknown:
            kernel, wanted = (as_vectors(tidy, term, unknown) for term in (kernel, wanted))
        theirs, ours = _square(tidy, wanted, variable), _square(tidy, kernel, variable)
        if not theirs or not ours or (theirs.centre == ZERO and ours.centre != ZERO):
            return None
        equations += [theirs.centre - ours.centre, theirs.precision - ours.precision]
        squares.append(ours._replace(centre=theirs.centre))
        if variable != unknown:  # Then it is the only unknown, and nothing is left over.
            wanted = kernel = ZERO
            continue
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
    steps, data = [], {factor.name for factor in model.likelihood}
    for unknown, direction in product(model.unknowns, (1, -1)):
        pairs = (bound(model.tidy, one, unknown) for one in model.constraints if one.sign == "<=")
        ends = [pair[1] for pair in pairs if pair and pair[0] == direction]
        if any(mentions(end, data) for end in ends):
            edge = nearest(model.tidy, ends, direction)
            carriers = [
                family.parameters[b.name]
                for b in ends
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


def _square(tidy: Tidy, kernel: Term, unknown: Term) -> _Square | None:
    if degree(kernel, {name_of(unknown)}) != 2 or len(shape(unknown)) > 1:
        return None
    slope = gradient(tidy, kernel, unknown)
    parts, centres = linear_parts(tidy, *as_symbol(slope, unknown)), isolate(tidy, slope, unknown)
    if not parts or not centres:
        return None
    precision = polished(tidy, -parts[0])
    if shape(unknown) and not shape(precision):
        precision = precision * call("identity", shape(unknown)[0])
    return _Square(unknown, centres[0], precision)


def _beside_square(tidy: Tidy, kernel: Term, square: _Square, name: Term, names: set[str]) -> Term:
    """What completing the square leaves over: the kernel's value at the centre."""
    unknown = {name_of(square.unknown)}
    quadratic = tidy.part(kernel, unknown)
    sums = any(t.op == "sum" and mentions(t, unknown) for t in subterms(quadratic))
    averaged = not sums and not has_inverse(square.centre)
    value = substitute(quadratic, {name_of(square.unknown): square.centre if averaged else name})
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
    tidy, index = model.tidy, {_MEMBER.name: _letter(model, rest)}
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
    working: Working, model: Model, family: _Family, rows: dict[str, Row]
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
