"""Work out p(... | ...) from the model: the laws and the densities that the note states."""

from __future__ import annotations

from typing import NamedTuple

from derive.reading.definitions import labels
from derive.reading.scope import Scope
from derive.terms import (
    SUPPORT,
    Call,
    Label,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    shape,
    substitute,
    subterms,
)


class _Factor(NamedTuple):
    """The density of one variable given its parents, which are known by lower-case names."""

    density: Term
    parents: dict[str, Sym]


def from_factors(scope: Scope, term: Term, parents_given: bool = False) -> Term | None:
    """The product of the factors, with parents that the term does not name summed out, and
    Bayes' rule where it is conditioned on a descendant."""
    label, of, given = term.args
    present = dict(zip(labels(of) + labels(given), of.args + given.args, strict=True))
    factors = [_factor(scope, label, outcome, present) for outcome in of.args]
    if not all(factors) or len(present) < len(of.args + given.args) and given.args:
        return None
    known = {outcome: factor for outcome, factor in zip(of.args, factors, strict=True) if factor}
    unknown = set(labels(of))
    evidence = False
    for outcome, name in zip(given.args, labels(given), strict=True):
        factor = _factor(scope, label, outcome, present)
        if factor and unknown & factor.parents.keys():
            known[outcome], evidence = factor, True
        elif not any(name in f.parents for f in known.values()) and _may_inform(scope, outcome, of):
            return None
    if len(set(labels(of))) > 1 and not _are_one_model(scope, known):
        return None
    product = _product([factor.density for factor in known.values()])
    for name, parent in {
        n: s for factor in known.values() for n, s in factor.parents.items()
    }.items():
        outcome = call("outcome", Label(parent.name), parent)
        if (
            name not in present
            and not parents_given
            and (prior := _factor(scope, label, outcome, present))
        ):
            if evidence or any(
                _factor(scope, label, call("outcome", Label(s.name), s), {})
                for n, s in prior.parents.items()
                if n not in present
            ):
                return None
            product = call("integral", parent, SUPPORT, product * prior.density)
    if not evidence:
        return product
    total = product
    for outcome in of.args:
        if not isinstance(outcome.args[1], Sym):
            return None
        total = call("integral", outcome.args[1], SUPPORT, total)
    return product / total


def _product(terms: list[Term]) -> Term:
    return Call("mul", tuple(terms)) if terms[1:] else terms[0]


def _symbol_name(scope: Scope, outcome: Term) -> str:
    label = outcome.args[0]
    assert isinstance(label, Label)
    law = scope.law(label)
    return name_of(law.variable) if law else label.name


def _may_inform(scope: Scope, outcome: Term, of: Term) -> bool:
    name = _symbol_name(scope, outcome)
    others = {_symbol_name(scope, other) for other in of.args}
    apart = any(
        f.proposition.op == "independent" and others <= free_symbols(f.proposition).keys()
        for f in scope.about([name])
    )
    parameter = not scope.is_random(name) and any(
        name in free_symbols(f.proposition)
        for f in scope.about([name])
        if f.proposition.op in ("~", "forall")
    )
    return not (apart or parameter or name.lower() == "m")  # m names the model


def _are_one_model(scope: Scope, known: dict[Term, _Factor]) -> bool:
    """Two marginal laws say nothing of the joint one, unless they are linked or independent."""
    names = {outcome: labels(call("tuple", outcome))[0] for outcome in known}
    parents = {name for factor in known.values() for name in factor.parents}
    return all(
        names[outcome] in parents
        or not factor.parents.keys().isdisjoint(names.values())
        or scope.has(_symbol_name(scope, outcome), "independent")
        for outcome, factor in known.items()
    )


def _factor(scope: Scope, label: Term, outcome: Term, present: dict[str, Term]) -> _Factor | None:
    return _from_law(scope, outcome, present) or _from_formula(scope, label, outcome, present)


def member_by_member(scope: Scope, term: Term) -> Term | None:
    """The density of a whole family whose members are independent."""
    label, of, given = term.args
    family = of.args[0].args[1] if len(of.args) == 1 and len(of.args[0].args) == 2 else None
    apart = call("independent", family) if isinstance(family, Sym) and family.shape else None
    if not family or not any(fact.proposition == apart for fact in scope.about([name_of(family)])):
        return None
    index, members = _members(family, given)
    one = call("outcome", of.args[0].args[0], call("index", family, index), index)
    return call("product", index, members, call("conditional", label, call("tuple", one), given))


def _members(value: Term, taken: Term) -> tuple[Sym, Term]:
    index = fresh(Sym("i"), free_symbols(call("tuple", value, taken)))
    return index, call("range", 1, shape(value)[0])


def _from_law(scope: Scope, outcome: Term, present: dict[str, Term]) -> _Factor | None:
    label, value, *indices = outcome.args
    if (law := scope.law(label)) is None:
        return None
    own = [name_of(index) for index in law.variable.args[1:]]
    parents = {
        name.lower(): s for name, s in free_symbols(law.distribution).items() if name not in own
    }
    values = {
        s.name: present[name].args[1]
        for name, s in parents.items()
        if name in present
        and present[name] is not outcome
        and len(present[name].args) == 2
        and shape(present[name].args[1]) == s.shape
    }
    if len(own) == 1 and not indices and len(shape(value)) > len(shape(law.variable)):
        index, members = _members(value, law.distribution)
        one = call(
            "density",
            substitute(law.distribution, values | {own[0]: index}),
            call("index", value, index),
        )
        return _Factor(call("product", index, members, one), parents)
    if len(shape(value)) != len(shape(law.variable)):
        return None
    values |= dict(zip(own, indices, strict=False))
    return _Factor(call("density", substitute(law.distribution, values), value), parents)


def _from_formula(
    scope: Scope, label: Term, outcome: Term, present: dict[str, Term]
) -> _Factor | None:
    """The first density that the note wrote out for this variable."""
    name = labels(call("tuple", outcome))
    for rule in scope.definitions.of(label):
        head = rule.head
        written = not any(part.op == "conditional" for part in subterms(rule.body))
        if (
            head.op != "conditional"
            or labels(head.args[1]) != name
            or not written
            or rule.standing == "refuted"
            or rule.passage != scope.number
        ):
            continue
        given = dict(zip(labels(head.args[2]), head.args[2].args, strict=True))
        parents = {
            n: s for n, o in given.items() for s in list(free_symbols(o.args[1]).values())[:1]
        }
        conditions = Call("tuple", tuple(present.get(n, o) for n, o in given.items()))
        value, general = outcome.args[1], head.args[1].args[0].args[1]
        if len(shape(value)) == len(shape(general)):
            return _Factor(call("conditional", label, call("tuple", outcome), conditions), parents)
        if len(shape(value)) == len(shape(general)) + 1 and len(outcome.args) == 2:
            index, members = _members(value, rule.body)
            one = call("outcome", outcome.args[0], call("index", value, index), index)
            return _Factor(
                call(
                    "product",
                    index,
                    members,
                    call("conditional", label, call("tuple", one), conditions),
                ),
                parents,
            )
    return None
