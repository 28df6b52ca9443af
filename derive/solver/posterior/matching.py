"""Give the log posterior the form of a family's logarithm.

Both are taken apart in the same way: a completed square for each unknown in which the prior is
quadratic, and a weight for each function of the unknowns that remains. Equating the parts gives
equations for the new hyperparameters.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from itertools import product
from typing import NamedTuple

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
    has_inverse,
    key,
    mentions,
    write,
)
from derive.solver.forms.scalars import factored, polished
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import (
    as_vectors,
    quantified,
    ranges_of,
)
from derive.solver.models.constraints import bound, nearest
from derive.solver.models.model import Model
from derive.solver.posterior.families import Family
from derive.terms import (
    ONE,
    ZERO,
    Sym,
    Term,
    call,
    name_of,
    shape,
    substitute,
    subterms,
)

MEMBER = Sym("#")  # the index of a general member, until the working names it


class Square(NamedTuple):
    """-1/2 (u - centre)^T precision (u - centre)"""

    unknown: Term  # a symbol, or its general member
    centre: Term
    precision: Term

    def term(self) -> Term:
        gap = self.unknown if self.centre == ZERO else self.unknown - self.centre
        return quantified(-HALF * (gap.T * self.precision * gap), ranges_of(self.unknown), "sum")


def match_to(
    model: Model, kernel: Term, family: Family
) -> tuple[list[Elimination], list[Square], Term] | None:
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


def _moved_bounds(model: Model, family: Family) -> list[Elimination] | None:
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


def _square(tidy: Tidy, kernel: Term, unknown: Term) -> Square | None:
    if degree(kernel, {name_of(unknown)}) != 2 or len(shape(unknown)) > 1:
        return None
    slope = gradient(tidy, kernel, unknown)
    parts, centres = linear_parts(tidy, *as_symbol(slope, unknown)), isolate(tidy, slope, unknown)
    if not parts or not centres:
        return None
    precision = polished(tidy, -parts[0])
    if shape(unknown) and not shape(precision):
        precision = precision * call("identity", shape(unknown)[0])
    return Square(unknown, centres[0], precision)


def _beside_square(tidy: Tidy, kernel: Term, square: Square, name: Term, names: set[str]) -> Term:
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
            members = _weights(tidy, substitute(body, {name_of(index): MEMBER}), unknowns)
            return [((key(domain), function), weight) for function, weight in members.items()]
        if any(t.op == "index" and t.args[0] == unknown for t in subterms(term)):
            continue
        for form in (unknown, unknown**-1)[: len(unknown.shape)]:
            changed = tidy(substitute(term, {unknown.name: form}))
            if degree(changed, {unknown.name}) == 1:
                return [(form, gradient(tidy, changed, unknown))]
    return [(key(term), ONE)]
