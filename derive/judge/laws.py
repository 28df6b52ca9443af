"""What "Y has this distribution" asserts: a density that the note found, or two moments."""

from __future__ import annotations

from collections.abc import Iterator

from derive.judge.meanings import Meaning
from derive.reading.definitions import Rule, is_normalised, labels, variables_of
from derive.reading.scope import Scope
from derive.reading.unfolding import TooDeep, Unfolding
from derive.terms import ShapeError, Term, call, free_symbols, name_of
from derive.terms.distributions import DISTRIBUTIONS

_LINEAR = ("add", "neg", "transpose", "matrix", "tuple")
_LINEAR_IN = {"div": 0, "index": 0, "sum": 2}  # in this argument alone


def law_meanings(variable: Term, law: Term, scope: Scope) -> Iterator[Meaning]:
    if law.op not in DISTRIBUTIONS:
        return
    name = name_of(variable).lower()
    densities = (rule for rule in scope.definitions if rule.head.op == "conditional")
    written = [rule for rule in densities if labels(rule.head.args[1]) == [name]]
    if written:
        yield _same_density(max(written, key=lambda rule: rule.start))
    row = DISTRIBUTIONS[law.op]
    if row.mean and row.variance:
        sufficient = _is_of_family(variable, law.op, scope)
        yield Meaning(_moments, "from its mean and variance", sufficient=sufficient)


def _same_density(rule: Rule) -> Meaning:
    """Up to a factor, if the note found the density only up to one."""
    value = variables_of(rule.head)[0]

    def build(_: Term, law: Term) -> Term:
        density = call("density", law, value)
        if is_normalised(rule.body):
            return call("proportional", rule.head, density, *free_symbols(value).values())
        return call("=", rule.head, density)

    return Meaning(build, "from its density")


def _moments(variable: Term, law: Term) -> Term:
    row = DISTRIBUTIONS.get(law.op)
    if not row or not row.mean or not row.variance:
        raise ShapeError(law)
    mean = call("=", call("expect", variable), row.mean(*law.args))
    return call("and", mean, call("=", call("variance", variable), row.variance(*law.args)))


def _is_of_family(variable: Term, family: str, scope: Scope) -> bool:
    """Whether it is known to have a law of this family, which two moments then pin down."""
    try:
        term = Unfolding(scope)(variable)
    except (ShapeError, TooDeep):
        return False
    random = {name: s for name, s in free_symbols(term).items() if scope.is_random(name)}
    laws = [scope.law(symbol) for symbol in random.values()]
    if not laws or not all(law and law.distribution.op == family for law in laws):
        return False
    if name_of(term):
        return len(DISTRIBUTIONS[family].parameters) <= 2
    together = len(random) == 1 or all(scope.has(name, "independent") for name in random)
    return family == "normal" and together and _is_affine(term, set(random))


def _is_affine(term: Term, names: set[str]) -> bool:
    varying = [arg for arg in term.args if names & free_symbols(arg).keys()]
    if not varying or term.op in _LINEAR:
        return all(_is_affine(arg, names) for arg in varying)
    if len(varying) > 1:
        return False
    in_place = term.op in _LINEAR_IN and varying[0] is term.args[_LINEAR_IN[term.op]]
    return (term.op == "mul" or in_place) and _is_affine(varying[0], names)
