"""Abstract densities. A `joint` atom holds its outcomes and the derivatives taken, as products."""

from __future__ import annotations

from collections.abc import Sequence

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import sums
from derive.algebra.core.probability import expectations, named_means
from derive.algebra.core.scalars import functions, rational, signs
from derive.algebra.form.letters import as_element, table
from derive.algebra.form.poly import (
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Place,
    Poly,
    atom,
    domain_of,
    dummy,
    index_up_to,
    monomial,
    symbol,
    walk,
)
from derive.algebra.form.rewriting import Change, at, opened, rebuilds, replace, transform
from derive.algebra.form.workspace import workspace
from derive.terms import Facts, Label, Sym, Term, call, free_symbols, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import TRUE_LAW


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
    if label == TRUE_LAW and not any(map(expectations.ancestors, names)):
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
    if of.name == TRUE_LAW and len(outcomes) == 1 and not expectations.ancestors(outcomes[0].name):
        value, *member = outcomes[0].args
        return named_means.density(outcomes[0].name, tuple(member), value)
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
    """An expectation as a sum over the values of its random variables, or of their members."""
    given = [one.args[0].atom for one in held.atoms()]
    if not all(value and value.op == "variable" for value in given):
        return None
    if any(a.op == "expect" for a in walk(body)):
        return None
    fixed = [atom("outcome", whole(value), name=value.name) for value in given if value]
    random = [a for a in walk(body) if a.op == "variable" and knowledge.is_random(a)]
    values, outcomes = {}, []
    for variable in (v for v in random if v not in given):
        for part, member in _members(variable, body).items():
            value = dummy(Domain("support"), part.shape)
            values[part] = value
            outcomes.append(atom("outcome", whole(value), *member, name=variable.name))
    density = rational.divide(joint(TRUE_LAW, outcomes + fixed), joint(TRUE_LAW, fixed))
    moved = replace(body, {part: value.poly for part, value in values.items()})
    return transform(sums.total(list(values.values()), moved * density), made_concrete)


def _members(variable: Atom, body: Poly) -> dict[Atom, Place]:
    """The entries of a family of scalars on which the body depends, or else the whole variable."""
    uses = [a for a in walk(body) if a.op in ("entry", "trace", "det") and variable.name in a.free]
    found = {a: element[1] for a in uses if (element := as_element(a)) and element[0] is variable}
    is_listed = len(found) == len(uses) and all(a.free <= body.free for a in found)
    return found if len(variable.shape) == 1 and found and is_listed else {variable: ()}


def ranges_of_outcomes(facts: Facts, claim: Term) -> tuple[Term, ...]:
    """By convention a density is summed over all its values, if no fact says what they are."""
    ranges: dict[str, set[Term]] = {}
    free = free_symbols(claim)
    for part in subterms(claim):
        if part.op == "sum" and part.args[1].op == "range":
            for outcome in (x for x in subterms(part.args[2]) if x.op == "outcome"):
                label, value = outcome.args[:2]
                if value == part.args[0] and isinstance(label, Label):
                    ranges.setdefault(label.name, set()).add(part.args[1])
    return tuple(
        call("in", free.get(name, Sym(name)), *found)
        for name, found in ranges.items()
        if len(found) == 1 and free_symbols(call("tuple", *found)).keys() <= free.keys() - {name}
        if name not in facts.laws and not _is_bounded(facts, name)
    )


def _is_bounded(facts: Facts, name: str) -> bool:
    stated = facts.domains.get(name)
    return bool(stated and (stated.lower or stated.upper or stated.values))
