"""Work out p(... | ...) from the model: the laws and the densities that the note states."""

from __future__ import annotations

from typing import NamedTuple

from derive.context.context import Context
from derive.context.heads import labels, outcomes_by_label, variables_of
from derive.context.hypotheses import Definition
from derive.reading.statements import base_of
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


def from_factors(context: Context, term: Term, parents_given: bool = False) -> Term | None:
    """The product of the factors, with parents that the term does not name summed out, and
    Bayes' rule where it is conditioned on a descendant."""
    label, of, given = term.args
    present = outcomes_by_label(of) | outcomes_by_label(given)
    if given.args and len(present) < len(of.args + given.args):
        return None
    if (factors := _factors(context, term, present)) is None:
        return None
    if len(set(labels(of))) > 1 and not _are_one_model(context, factors):
        return None
    has_evidence = any(outcome in factors for outcome in given.args)
    product = _product([factor.density for factor in factors.values()])
    parents = {name: s for factor in factors.values() for name, s in factor.parents.items()}
    hidden = [] if parents_given else [s for name, s in parents.items() if name not in present]
    for parent in hidden:
        if prior := _factor(context, label, _outcome(parent), present):
            ancestors = (s for name, s in prior.parents.items() if name not in present)
            if has_evidence or any(_factor(context, label, _outcome(s), {}) for s in ancestors):
                return None
            product = call("integral", parent, SUPPORT, product * prior.density)
        elif context.is_random(parent.name):
            return None
    return _normalised(product, variables_of(term)) if has_evidence else product


def _factors(context: Context, term: Term, present: dict[str, Term]) -> dict[Term, _Factor] | None:
    """Those of the outcomes, and of the conditions that descend from them. None if one is
    missing, or another condition may tell us something."""
    label, of, given = term.args
    found = {}
    for outcome in of.args:
        if not (factor := _factor(context, label, outcome, present)):
            return None
        found[outcome] = factor
    for name, outcome in outcomes_by_label(given).items():
        factor = _factor(context, label, outcome, present)
        is_parent = any(name in other.parents for other in found.values())
        if factor and not factor.parents.keys().isdisjoint(labels(of)):
            found[outcome] = factor
        elif not is_parent and _may_inform(context, outcome, of):
            return None
    return found


def _normalised(product: Term, variables: list[Term]) -> Term | None:
    total = product
    for variable in variables:
        if not isinstance(variable, Sym):
            return None
        total = call("integral", variable, SUPPORT, total)
    return product / total


def _outcome(variable: Sym) -> Term:
    return call("outcome", Label(variable.name), variable)


def _product(terms: list[Term]) -> Term:
    return Call("mul", tuple(terms)) if terms[1:] else terms[0]


def _symbol_name(context: Context, outcome: Term) -> str:
    label = outcome.args[0]
    assert isinstance(label, Label)
    law = context.law(label)
    return name_of(law.variable) if law else label.name


def _may_inform(context: Context, outcome: Term, of: Term) -> bool:
    name = _symbol_name(context, outcome)
    others = {_symbol_name(context, other) for other in of.args}
    apart = any(
        f.proposition.op == "independent" and others <= free_symbols(f.proposition).keys()
        for f in context.about([name])
    )
    parameter = not context.is_random(name) and any(
        name in free_symbols(f.proposition)
        for f in context.about([name])
        if f.proposition.op in ("~", "forall")
    )
    return not (apart or parameter or name.lower() == "m")  # m names the model


def _are_one_model(context: Context, known: dict[Term, _Factor]) -> bool:
    """Two marginal laws say nothing of the joint one, unless they are linked or independent."""
    names = {outcome: labels(call("tuple", outcome))[0] for outcome in known}
    parents = {name for factor in known.values() for name in factor.parents}
    return all(
        names[outcome] in parents
        or not factor.parents.keys().isdisjoint(names.values())
        or context.has(_symbol_name(context, outcome), "independent")
        for outcome, factor in known.items()
    )


def _factor(
    context: Context, label: Term, outcome: Term, present: dict[str, Term]
) -> _Factor | None:
    return _from_law(context, outcome, present) or _from_formula(context, label, outcome, present)


def member_by_member(context: Context, term: Term) -> Term | None:
    """The density of a whole family whose members are independent."""
    label, of, given = term.args
    family = of.args[0].args[1] if len(of.args) == 1 and len(of.args[0].args) == 2 else None
    apart = call("independent", family) if isinstance(family, Sym) and family.shape else None
    if not family or not any(
        fact.proposition == apart for fact in context.about([name_of(family)])
    ):
        return None
    return _over_members(label, of.args[0], given, taken=given)


def _over_members(label: Term, outcome: Term, given: Term, taken: Term) -> Term:
    """The product of p(x_i | ...), for p(x | ...). The index is not a symbol of `taken`."""
    name, family = outcome.args
    index, members = _members(family, taken)
    one = call("outcome", name, call("index", family, index), index)
    return call("product", index, members, call("conditional", label, call("tuple", one), given))


def _members(value: Term, taken: Term) -> tuple[Sym, Term]:
    index = fresh(Sym("i"), free_symbols(call("tuple", value, taken)))
    return index, call("range", 1, shape(value)[0])


def _from_law(context: Context, outcome: Term, present: dict[str, Term]) -> _Factor | None:
    label, value, *indices = outcome.args
    if (law := context.law(label)) is None:
        return None
    own = [name_of(index) for index in law.variable.args[1:]]
    parents = {
        name.lower(): s for name, s in free_symbols(law.distribution).items() if name not in own
    }
    values = _values_of_parents(parents, outcome, present)
    if len(own) == 1 and not indices and len(shape(value)) > len(shape(law.variable)):
        index, members = _members(value, law.distribution)
        law_of_one = substitute(law.distribution, values | {own[0]: index})
        one = call("density", law_of_one, call("index", value, index))
        return _Factor(call("product", index, members, one), parents)
    if len(shape(value)) != len(shape(law.variable)):
        return None
    values |= dict(zip(own, indices, strict=False))
    return _Factor(call("density", substitute(law.distribution, values), value), parents)


def _values_of_parents(
    parents: dict[str, Sym], child: Term, present: dict[str, Term]
) -> dict[str, Term]:
    """What the other outcomes give to whole parents: 0 to w in p(x | W = 0)."""
    whole = {name: o.args[1] for name, o in present.items() if o is not child and len(o.args) == 2}
    return {
        parent.name: whole[name]
        for name, parent in parents.items()
        if name in whole and shape(whole[name]) == parent.shape and base_of(whole[name]) != parent
    }


def _from_formula(
    context: Context, label: Term, outcome: Term, present: dict[str, Term]
) -> _Factor | None:
    """The first density that the note wrote out for this variable."""
    for rule in context.definitions.get(label, ()):
        if not _is_written_out(rule, context) or labels(rule.head.args[1]) != labels(
            call("tuple", outcome)
        ):
            continue
        given = outcomes_by_label(rule.head.args[2])
        parents = {
            n: s for n, o in given.items() for s in list(free_symbols(o.args[1]).values())[:1]
        }
        conditions = Call("tuple", tuple(present.get(n, o) for n, o in given.items()))
        extra_axes = len(shape(outcome.args[1])) - len(shape(variables_of(rule.head)[0]))
        if extra_axes == 0:
            return _Factor(call("conditional", label, call("tuple", outcome), conditions), parents)
        if extra_axes == 1 and len(outcome.args) == 2:
            return _Factor(_over_members(label, outcome, conditions, taken=rule.body), parents)
    return None


def _is_written_out(rule: Definition, context: Context) -> bool:
    """Whether this passage gives a density by a formula, and not by other densities."""
    current = context.is_local(rule) and rule.standing != "failing"
    explicit = all(part.op != "conditional" for part in subterms(rule.body))
    return rule.head.op == "conditional" and current and explicit
