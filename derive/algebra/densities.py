"""Abstract densities. A `joint` atom holds its outcomes and the derivatives taken, as products."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra import expectations, functions, knowledge, laws, rational, signs, sums, words
from derive.algebra.letters import table
from derive.algebra.poly import (
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Poly,
    atom,
    domain_of,
    dummy,
    index_up_to,
    monomial,
    symbol,
    walk,
)
from derive.algebra.rewriting import Change, at, opened, rebuilds, replace, transform
from derive.algebra.workspace import workspace
from derive.terms import Sym
from derive.terms.distributions import DISTRIBUTIONS

MEASURE = "P"  # the label of the distribution behind `expect`


def whole(variable: Atom) -> Poly:
    """A variable as an argument: itself, or the table of its entries."""
    if not variable.shape:
        return variable.poly
    indices = [index_up_to(size) for size in variable.shape]
    return table(indices, words.element(variable, [index.poly for index in indices])).poly


def joint(label: str, outcomes: Sequence[Atom]) -> Poly:
    outcomes = list(dict.fromkeys(outcomes))
    if not outcomes:
        return UNIT
    names = {outcome.name for outcome in outcomes}
    if label == MEASURE and not any(map(expectations.ancestors, names)):
        for name in sorted(names) if len(names) > 1 else ():
            if expectations.are_independent({name}, names - {name}):
                these = [outcome for outcome in outcomes if outcome.name == name]
                return joint(label, these) * joint(label, [o for o in outcomes if o not in these])
    return atom("joint", monomial((outcome, 1) for outcome in outcomes), UNIT, name=label).poly


@rebuilds("joint")
def _rebuild(old: Atom, change: Change) -> Poly:
    outcomes, taken = map(change, old.args)
    if taken == UNIT:
        return joint(old.name, outcomes.atoms())
    return atom("joint", outcomes, taken, name=old.name).poly


def marginal(variable: Atom, factors: Monomial) -> Poly | None:
    """The sum of a density over all that one outcome can be."""
    density = Poly({factors: 1}).atom
    if density is None or density.op != "joint":
        return None
    outcomes, taken = density.args
    mine = [outcome for outcome in outcomes.atoms() if variable.name in outcome.free]
    if len(mine) != 1 or variable.name in taken.free or not _is_all(variable, mine[0]):
        return None
    (outcome,) = mine
    if outcome.args[0] != whole(variable) or any(variable.name in i.free for i in outcome.args[1:]):
        return None
    others = [other for other in outcomes.atoms() if other is not outcome]
    if not _is_alone(outcome, others):
        return None
    if taken == UNIT:
        return joint(density.name, others)
    if any(a.op == "outcome" and a.name == outcome.name for a in walk(taken)):
        return None
    rest = monomial((other, 1) for other in others)
    return atom("joint", rest, taken, name=density.name).poly if others else NIL


def _is_alone(outcome: Atom, others: list[Atom]) -> bool:
    """Are all other outcomes of other variables, or of other members of the family?"""
    return all(
        any(signs.is_nonzero(i - j) for i, j in zip(outcome.args[1:], other.args[1:], strict=False))
        for other in others
        if other.name == outcome.name
    )


def _is_all(variable: Atom, outcome: Atom) -> bool:
    """Does the domain cover all that the facts let the outcome's variable be?"""
    kind, ends, _ = domain_of(variable)
    if kind == "support":
        return True
    if kind == "range" and not knowledge.is_whole(symbol(outcome.name)):
        return False
    bounds = knowledge.bounds(symbol(outcome.name))
    low = ends[0] == -functions.infinity() or any(
        not gap & signs.NEGATIVE and signs.is_nonnegative(value - ends[0]) for value, gap in bounds
    )
    high = ends[1] == functions.infinity() or any(
        not gap & signs.POSITIVE and signs.is_nonnegative(ends[1] - value) for value, gap in bounds
    )
    return low and high


def made_concrete(of: Atom) -> Poly | None:
    """Use what the facts say of an outcome's variable: its range, its two values or its law."""
    if of.op == "sum":
        return _over_stated_domains(of)
    if of.op != "joint" or of.args[1] != UNIT:
        return None
    outcomes = of.args[0].atoms()
    for outcome in outcomes:
        values, others = (
            knowledge.few_values(symbol(outcome.name)),
            [o for o in outcomes if o is not outcome],
        )
        is_scalar = len(symbol(outcome.name).shape) <= len(outcome.args) - 1
        if (
            len(values) == 2
            and outcome.args[0] == values[1]
            and is_scalar
            and _is_alone(outcome, others)
        ):
            other = atom("outcome", values[0], *outcome.args[1:], name=outcome.name)
            return joint(of.name, others) - joint(of.name, [*others, other])
    if of.name == MEASURE and len(outcomes) == 1 and not expectations.ancestors(outcomes[0].name):
        value, *member = outcomes[0].args
        return laws.density(outcomes[0].name, tuple(member), value)
    return None


def _stated_domain(name: str) -> Domain:
    """The values of a scalar variable, if it is known whether they are discrete."""
    variable, law = symbol(name), workspace().facts.laws.get(name)
    if knowledge.is_whole(variable) or knowledge.few_values(variable):
        return knowledge.domain_for(Sym(name), "sum")
    if name in workspace().continuous or (law and not DISTRIBUTIONS[law.distribution.op].discrete):
        return knowledge.domain_for(Sym(name), "integral")
    return Domain("support")


def _over_stated_domains(of: Atom) -> Poly | None:
    bound, (body,) = opened(of)
    outcomes = [a for a in walk(body) if a.op == "outcome"]
    for variable in bound:
        names = {outcome.name for outcome in outcomes if outcome.args[0] == variable.poly}
        if variable.domain == Domain("support") and len(names) == 1 and not variable.shape:
            new = dummy(_stated_domain(*names))
            if domain_of(new).kind != "support":
                others = [v for v in bound if v is not variable]
                return sums.total([*others, new], at(body, variable, new.poly))
    return None


def against_density(body: Poly, held: Poly) -> Poly | None:
    """An expectation as a sum over the values of its random variables."""
    given = [one.args[0].atom for one in held.atoms()]
    if not all(value and value.op == "variable" for value in given):
        return None
    fixed = [atom("outcome", whole(value), name=value.name) for value in given if value]
    random = [a for a in walk(body) if a.op == "variable" and knowledge.is_random(a)]
    values = {v: dummy(Domain("support"), v.shape) for v in random if v not in given}
    outcomes = [atom("outcome", whole(value), name=v.name) for v, value in values.items()]
    if any(a.op == "expect" for a in walk(body)):
        return None
    density = rational.divide(joint(MEASURE, outcomes + fixed), joint(MEASURE, fixed))
    moved = replace(body, {v: value.poly for v, value in values.items()})
    return transform(sums.total(list(values.values()), moved * density), made_concrete)
