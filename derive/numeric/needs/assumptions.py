"""Facts, put in the forms that are easiest to honour."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.numeric.numbers.failures import Unsupported
from derive.terms import (
    INFINITY,
    TWO,
    Call,
    Label,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    map_args,
    name_of,
    operators_in,
    shape,
    subterms,
    summands,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import AVERAGES, TRAITS
from derive.terms.shapes import same_size

LONGEST_SOLVED = 60  # the size of an inequality that is solved for a symbol


def well_shaped(term: Term) -> Term:
    """For terms made from tables, whose shapes nobody has checked yet."""
    try:
        shape(term)
    except ShapeError:
        raise Unsupported("a function or distribution is given arrays that do not fit it") from None
    return term


def is_whole_support(domain: Term) -> bool:
    """Is a sum or integral of an abstract density over this domain meant to cover all outcomes?"""
    return not free_symbols(domain) and (domain.op != "range" or INFINITY in domain.args)


def label_of(term: Term) -> str:
    """The name in the first argument of `joint` or `outcome`."""
    label = term.args[0]
    return label.name if isinstance(label, Label) else name_of(label)


@lru_cache(maxsize=1024)
def names_in(term: Term) -> tuple[frozenset[str], frozenset[str]]:
    """The free symbols and the random variables of outcomes, and the symbols in shapes."""
    labels = (label_of(part) for part in subterms(term) if part.op == "outcome")
    symbols = free_symbols(term).values()
    sizes = (name for symbol in symbols for size in symbol.shape for name in free_symbols(size))
    return frozenset((*free_symbols(term), *labels)), frozenset(sizes)


def related(claim: Term, propositions: Iterable[Term]) -> tuple[list[Term], list[Term]]:
    """The facts that bear on a claim, and the others. Two arrays are not linked by a size."""
    others = [part for whole in propositions for part in conjuncts(whole)]
    names, sizes = map(set, names_in(claim))
    all_sizes = sizes.union(*(names_in(fact)[1] for fact in others))
    found: list[Term] = []
    while True:
        values, known = names - all_sizes, names | sizes
        linked = [
            fact
            for fact in others
            if not (values if names_in(fact)[1] else known).isdisjoint(names_in(fact)[0])
        ]
        if not linked:
            return found, others
        found += linked
        taken = set(linked)
        others = [fact for fact in others if fact not in taken]
        names.update(*(names_in(fact)[0] for fact in linked))
        sizes.update(*(names_in(fact)[1] for fact in linked))


def conjuncts(proposition: Term) -> Iterator[Term]:
    if proposition.op == "and":
        for part in proposition.args:
            yield from conjuncts(part)
    elif proposition.op == "forall" and proposition.args[2].op in ("and", "forall"):
        variable, domain, body = proposition.args
        for part in conjuncts(body):
            yield Call("forall", (variable, domain, part))
    elif proposition.op != "true":
        yield proposition


def conclusion_of(fact: Term) -> Term:
    """What a fact says, inside its quantifiers and guards."""
    while fact.op in ("forall", "implies"):
        fact = fact.args[2 if fact.op == "forall" else 1]
    return fact


@lru_cache(maxsize=1024)
def simplified(fact: Term) -> tuple[Term, ...]:
    """Facts that imply this one. A law brings its support and the conditions on its parameters."""
    fact = _as_bound(fact)
    inner, binders = fact, []
    while inner.op == "forall":
        binders.append(inner.args[:2])
        inner = inner.args[2]
    if inner.op != "~":
        return (on_whole_symbols(inner, {name_of(i) for i, _ in binders}) or _as_trait(fact),)
    x, law = inner.args
    axes = shape(x)[: len(shape(x)) - len(DISTRIBUTIONS[law.op].shape(*law.args))]
    if axes:
        indices = [Sym("." * (k + 1)) for k in range(len(axes))]
        binders += [(i, call("range", 1, size)) for i, size in zip(indices, axes, strict=True)]
        x = call("index", x, *indices)
    found = [fact]
    for implied in facts_of_law(law, x):
        for variable, domain in reversed(binders):
            if name_of(variable) in free_symbols(implied):
                implied = call("forall", variable, domain, implied)
        found += simplified(implied)
    return tuple(found)


@lru_cache(maxsize=1024)
def facts_of_law(law: Term, x: Term) -> tuple[Term, ...]:
    row = DISTRIBUTIONS[law.op]
    facts = call("in", x, row.support(*law.args)), *row.conditions(x, *law.args)
    return tuple(map(well_shaped, facts))


def on_whole_symbols(fact: Term, bound: set[str]) -> Term | None:
    """A bound or trait that holds for all values of the `bound` indices, as one about whole
    families. It may say more than was stated, never less."""
    if fact.op not in TRAITS and fact.op not in ("<", "<=", "in"):
        return None
    wholes: list[Term] = []

    def lift(term: Term) -> Term:
        if term.op in ("range", "interval") or term is fact:
            return map_args(term, lift)
        indices = term.args[1:] if term.op in ("index", "apply") else ()
        if indices and isinstance(term.args[0], Sym) and all(name_of(i) in bound for i in indices):
            wholes.append(term)
            return term.args[0]
        return term

    lifted = lift(fact)
    alike = len({(term.op, term.args[1:], shape(term.args[0])) for term in wholes}) < 2
    scalar_rest = all(
        not shape(new) or new is not old for new, old in zip(lifted.args, fact.args, strict=True)
    )
    fits = not wholes or (alike and scalar_rest)
    return lifted if fits and bound.isdisjoint(free_symbols(lifted)) else None


def _as_bound(fact: Term) -> Term:
    """An inequality such as 7 < n - 1, solved for a symbol so that the draws can respect it."""
    if fact.op not in ("<", "<=") or any(isinstance(x, Sym) or shape(x) for x in fact.args):
        return fact
    if fact.size > LONGEST_SOLVED or contains(
        fact, "infinity", "joint", "conditional", "apply", *AVERAGES
    ):
        return fact
    parts = summands(fact.args[1] - fact.args[0])
    for at, part in enumerate(parts):
        x = part.args[0] if part.op == "neg" else part
        rest = call("add", *parts[:at], *parts[at + 1 :])
        if isinstance(x, Sym) and x.name not in free_symbols(rest):
            return call(fact.op, -rest, x) if x is part else call(fact.op, x, rest)
    return fact


def _as_trait(fact: Term) -> Term:
    for left, right in (fact.args, fact.args[::-1]) if fact.op == "=" else ():
        for a in (symbol for symbol in free_symbols(left).values() if len(symbol.shape) == 2):
            square = same_size(*a.shape)
            if right.op == "identity" and (left == a.T * a or (square and left == a * a.T)):
                return call("orthonormal", a)
            if right == a and left in (a * a, a**2):
                return call("idempotent", a)
            if right == a and left == a.T:
                return call("symmetric", a)
    return fact


class StatedMoment(NamedTuple):
    """The mean of one variable, or the covariance or mean product of two."""

    of: tuple[Term, ...]
    value: Term
    central: bool = True


def stated_moment(equation: Term) -> StatedMoment | None:
    for left, value in (equation.args, equation.args[::-1]) if equation.op == "=" else ():
        if left.op not in AVERAGES or operators_in(value) & AVERAGES:
            continue
        match left:
            case Call("covariance", (a, b)):
                moment = StatedMoment((a, b), value)
            case Call("variance", (a,)):
                moment = StatedMoment((a, a), value)
            case Call("expect", (Call("pow", (a, two)),)) if two == TWO and not shape(a):
                moment = StatedMoment((a, a), value, central=False)
            case Call("expect", (Call("mul", (a, Call("transpose", (b,)))),)):
                moment = StatedMoment((a, b), value, central=False)
            case Call("expect", (Call("mul", (a, b)),)) if not shape(a) + shape(b):
                moment = StatedMoment((a, b), value, central=False)
            case Call("expect", (a,)):
                moment = StatedMoment((a,), value)
            case _:
                continue
        if all(name_of(member) and member.op != "apply" for member in moment.of) and (
            len(moment.of) == 1 or all(len(shape(member)) < 2 for member in moment.of)
        ):
            return moment
    return None
