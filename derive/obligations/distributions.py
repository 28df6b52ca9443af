"""What "Y has this distribution" asserts: a density that the note found, or two moments."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derive.context.changes import is_one_to_one
from derive.context.context import Context
from derive.context.heads import is_normalised, labels, variables_of
from derive.context.hypotheses import Definition
from derive.context.unfolding import TooDeep, Unfolding
from derive.obligations.goal import Goal
from derive.reading.model import Claim
from derive.terms import (
    INFINITY,
    TRUE,
    ZERO,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS

_WHOLE_LINE = call("interval", -INFINITY, INFINITY)
_LINEAR = ("add", "neg", "transpose", "matrix", "tuple")
_LINEAR_IN = {"div": 0, "index": 0, "sum": 2}  # in this argument alone


def has_the_law(variable: Term, law: Term, context: Context) -> Iterator[Goal]:
    if law.op not in DISTRIBUTIONS:
        return
    name = name_of(variable).lower()
    densities = (rule for rule in context.local_definitions() if rule.head.op == "conditional")
    written = [rule for rule in densities if labels(rule.head.args[1]) == [name]]
    if written:
        yield _same_density(max(written, key=lambda rule: rule.start))
    row = DISTRIBUTIONS[law.op]
    if not row.discrete and (source := _source_of(variable, context)):
        yield _by_change_of_variable(*source)
    if row.mean and row.variance:
        sufficient = _is_of_family(variable, law.op, context)
        yield Goal("has a law", _moments, "from its mean and variance", sufficient=sufficient)


def _same_density(rule: Definition) -> Goal:
    """Up to a factor, if the note found the density only up to one."""
    value = variables_of(rule.head)[0]

    def build(_: Term, law: Term) -> Term:
        density = call("density", law, value)
        if is_normalised(rule.body):
            return call("proportional", rule.head, density, *free_symbols(value).values())
        return call("=", rule.head, density)

    return Goal("has a law", build, "from its density")


def _source_of(variable: Term, context: Context) -> tuple[Sym, Term] | None:
    """The one scalar with a continuous law of which the variable is a one-to-one function."""
    try:
        is_array = shape(term := Unfolding(context)(variable))
    except (ShapeError, TooDeep):
        return None
    random = [symbol for name, symbol in free_symbols(term).items() if context.is_random(name)]
    known = context.law(random[0]) if len(random) == 1 and not is_array else None
    if not known or random[0].shape or name_of(term):
        return None
    law, row = known.distribution, DISTRIBUTIONS[known.distribution.op]
    if row.discrete or any(map(context.is_random, free_symbols(law))):
        return None
    return (
        (random[0], law)
        if is_one_to_one(term, random[0], row.support(*law.args).args[0] == ZERO)
        else None
    )


def _by_change_of_variable(x: Sym, source: Term) -> Goal:
    """The density of y at y(x), times |dy/dx|, is that of x, and y(x) lies in the support."""

    def build(y: Term, law: Term) -> Term:
        if not (row := DISTRIBUTIONS.get(law.op)):
            raise ShapeError(law)
        moved = row.density(y, *law.args) * call("abs", call("derivative", y, x))
        low, high = row.support(*law.args).args
        inside = [
            call("<=", *pair)
            for pair in ((low, y), (y, high))
            if not contains(call("tuple", *pair), "infinity")
        ]
        return call("and", call("=", moved, call("density", source, x)), *inside or [TRUE])

    return Goal("has a law", build, "by a change of variable", frozenset([x.name]))


def _moments(variable: Term, law: Term) -> Term:
    row = DISTRIBUTIONS.get(law.op)
    if not row or not row.mean or not row.variance:
        raise ShapeError(law)
    mean = call("=", call("expect", variable), row.mean(*law.args))
    return call("and", mean, call("=", call("variance", variable), row.variance(*law.args)))


def _is_of_family(variable: Term, family: str, context: Context) -> bool:
    """Whether it is known to have a law of this family, which two moments then pin down."""
    try:
        term = Unfolding(context)(variable)
    except (ShapeError, TooDeep):
        return False
    random = {name: s for name, s in free_symbols(term).items() if context.is_random(name)}
    laws = [context.law(symbol) for symbol in random.values()]
    if not laws or not all(law and law.distribution.op == family for law in laws):
        return False
    parameters = (name for law in laws if law for name in free_symbols(law.distribution))
    if any(map(context.is_random, parameters)):
        return False  # its law is a mixture
    if name_of(term):
        return len(DISTRIBUTIONS[family].parameters) <= 2
    together = len(random) == 1 or all(context.has(name, "independent") for name in random)
    return family == "normal" and together and _is_affine(term, set(random))


def _is_affine(term: Term, names: set[str]) -> bool:
    varying = [arg for arg in term.args if names & free_symbols(arg).keys()]
    if not varying or term.op in _LINEAR:
        return all(_is_affine(arg, names) for arg in varying)
    if len(varying) > 1:
        return False
    in_place = term.op in _LINEAR_IN and varying[0] is term.args[_LINEAR_IN[term.op]]
    return (term.op == "mul" or in_place) and _is_affine(varying[0], names)


def with_values(left: Term, right: Term) -> tuple[Term, Term]:
    """In `p(x) = N(m, v)` the distribution stands for its density."""

    def at_value(side: Term, other: Term) -> Term:
        if side.op not in DISTRIBUTIONS:
            return side
        densities = [part.args[1] for part in subterms(other) if part.op == "density"]
        values = variables_of(other) or densities
        return call("density", side, values[0]) if values else side

    return at_value(left, right), at_value(right, left)


def with_observations(claim: Claim, left: Term, right: Term, context: Context) -> Context:
    """In a chain about the density of y, that is a value, though a line says y = f + noise. A step
    that shows the noise does use that line."""
    sides = call("tuple", left, right)
    parts = subterms(call("tuple", claim.head or left, sides))
    names = {name_of(part.args[1]) for part in parts if part.op in ("outcome", "density")}
    observed = set()
    for name in names | (free_symbols(sides).keys() if claim.sign == r"\propto" else set()):
        bodies = (rule.body for rule in context.definitions.get(name, ()) if rule.fixed)
        unshown = free_symbols(call("tuple", *bodies)).keys() - free_symbols(sides).keys()
        if any(context.law(Sym(noise)) for noise in unshown):
            observed.add(name)
    return replace(context, observed=frozenset(observed)) if observed else context


def as_a_density(claim: Claim, context: Context) -> Iterator[Goal]:
    """A bell curve that is offered as a density has area one, or two if it is on a half line."""
    if claim.role != "assume" and (variable := _variable_of_a_bell(claim, context)):

        def build(_: Term, curve: Term) -> Term:
            area = call("integral", variable, _WHOLE_LINE, curve)
            return call("=", (area - 1) * (area - 2), 0)

        note, varying = "as a density, whose area is one", frozenset([variable.name])
        yield Goal("has a law", build, note, varying, sufficient=False)


def _variable_of_a_bell(claim: Claim, context: Context) -> Sym | None:
    head, curve = claim.head, claim.term(claim.right)
    if not head or not curve or claim.sign != "=" or claim.previous or claim.conditions:
        return None
    variables = variables_of(head) if head.op == "conditional" or "density" in claim.moods else []
    if len(variables) != 1 or not isinstance(variable := variables[0], Sym):
        return None
    arrays = any(symbol.shape for symbol in free_symbols(curve).values())
    compound = contains(curve, "log", "apply", "conditional", "sum", "indicator", "cases")
    peaks = [part for part in subterms(curve) if part.op == "exp"]
    if arrays or compound or len(peaks) != 1 or not contains(curve, "pi") or curve.op == "add":
        return None
    uses = [sum(part == variable for part in subterms(term)) for term in (curve, peaks[0])]
    bounded = context.has(variable.name, "<", "<=", "in")
    return variable if uses == [1, 1] and not bounded else None
