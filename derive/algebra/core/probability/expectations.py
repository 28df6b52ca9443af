"""Expectations: linearity, the tower rule, independence, and moments of named laws.

An `expect` atom holds one monomial of scalar entries, the product of what is held fixed, and
the product of the symbols on which its distribution depends.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from itertools import combinations

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import sums
from derive.algebra.core.probability import joints, named_means
from derive.algebra.core.scalars import indicators
from derive.algebra.form.letters import as_element, has
from derive.algebra.form.poly import (
    UNIT,
    Atom,
    Monomial,
    Poly,
    add,
    atom,
    collect,
    monomial,
    multiply,
    split,
    symbol,
    walk,
)
from derive.algebra.form.rewriting import Change, opened, rebuilds, transform
from derive.algebra.form.workspace import remembered, workspace
from derive.terms import free_symbols, subterms

Member = tuple[Poly, ...]
MOST_MEMBERS = 4


def holding(values: Sequence[Poly]) -> Poly:
    """What is held fixed, as a product: each value is a scalar, a variable or a table."""
    return monomial((held, 1) for held in {atom("held", value): None for value in values})


@remembered
def randomness(of: Atom) -> frozenset[str]:
    """The random symbols on which an atom's value depends."""
    if of.op == "variable":
        return of.free if knowledge.is_random(of) else frozenset()
    parts = of.args[1:2] if of.op == "expect" else of.parts
    return frozenset().union(*(randomness(inner) for part in parts for inner in part.atoms()))


def _fixed_names(held: Poly) -> set[str]:
    values = (one.args[0].atom for one in held.atoms())
    return {value.name for value in values if value and value.op == "variable"}


def expect(poly: Poly, held: Poly = UNIT) -> Poly:
    fixed = _fixed_names(held)
    values = {one.args[0].atom for one in held.atoms()}
    parts = collect(poly, lambda base: randomness(base) - fixed and base not in values)
    workspace().spend(len(parts))
    return add(weight * _of_product(factors, held) for factors, weight in parts.items())


@rebuilds("expect")
def _rebuild(old: Atom, change: Change) -> Poly:
    values = (one.args[0] for one in old.args[1].atoms())
    return expect(change(old.args[0]), holding([change(value) for value in values]))


def spread(factors: Monomial, names: Set[str]) -> tuple[list[Atom], Poly]:
    """A product as a sum over new variables, with the named variables out of sums and words."""
    bound: list[Atom] = []
    parts = []
    for base, times in factors:
        can_open = base.op in ("sum", "entry", "trace") and not as_element(base)
        if can_open and base.op == "sum":
            can_open = all(names.isdisjoint(end.free) for end in base.parts[1:])
        if not can_open or times < 0 or times.denominator != 1 or names.isdisjoint(base.free):
            parts.append(Poly({((base, times),): 1}))
            continue
        for _ in range(int(times)):
            if base.op == "sum":
                new, (body,) = opened(base)
                if len(body.terms) == 1:
                    ((inner, weight),) = body.terms.items()
                    deeper, body = spread(inner, names)
                    new, body = new + deeper, body * weight
            else:
                new, body = words.cut(base, lambda x: names & x.base.free, words.entries_of)
            bound += new
            parts.append(body)
    return bound, multiply(parts)


def _names(factors: Monomial) -> frozenset[str]:
    return frozenset().union(*(randomness(base) for base, _ in factors))


def _about(name: str, factors: Monomial) -> tuple[Monomial, Monomial]:
    """The factors that vary with a random symbol, and the others."""
    return split(factors, lambda base: name in randomness(base))


def _of_product(factors: Monomial, held: Poly) -> Poly:
    if not factors:
        return UNIT
    names = _names(factors) - _fixed_names(held)
    bound, body = spread(factors, names)
    if bound:
        value = expect(body, held)
        while bound:  # One at a time, for an inner range may depend on an outer variable.
            value = sums.total([bound.pop()], value)
        return value
    for rule in (_by_tower, _by_independence, _by_members, _by_law):
        if (found := rule(factors, held, sorted(names))) is not None:
            return found
    return _unknown(Poly({factors: 1}), held, sorted(names))


def _by_tower(factors: Monomial, held: Poly, names: list[str]) -> Poly | None:
    for base, times in factors:
        if (
            base.op == "expect"
            and times in (1, 2)
            and set(held.atoms()) <= set(base.args[1].atoms())
        ):
            (rest,) = monomial((*factors, (base, -1))).terms
            if _names(rest) <= _fixed_names(base.args[1]):
                return expect(Poly({rest: 1}) * base.args[0], held)
    return None


@remembered
def ancestors(name: str) -> frozenset[str]:
    """The random symbols among the parameters of a symbol's law, and among theirs."""
    facts, pending = workspace().facts, [name]
    found: set[str] = set()
    while pending:
        if law := facts.laws.get(pending.pop()):
            new = {n for n in free_symbols(law.distribution) if facts.has(n, "random")} - found
            found |= new
            pending += new
    return frozenset(found)


def are_independent(these: Set[str], those: Set[str]) -> bool:
    """Given the parameters of their laws."""
    if not these or not those:
        return True
    both = these | those
    if these & those or any(ancestors(name) & both for name in both):
        return False
    return any(both <= set(group) for group in workspace().facts.independent)


def _by_independence(factors: Monomial, held: Poly, names: list[str]) -> Poly | None:
    given, fixed = _names(next(iter(held.terms))), _fixed_names(held)
    everything = _names(factors)
    if any(ancestors(name) - fixed for name in everything):
        return None
    if given and are_independent(everything, given) and not any(map(ancestors, everything | given)):
        return expect(Poly({factors: 1}))
    for name in names:
        these, those = _about(name, factors)
        if (
            those
            and are_independent(_names(these) - fixed, _names(those) - fixed)
            and given <= frozenset().union(*map(ancestors, names))
        ):
            return expect(Poly({these: 1}), held) * expect(Poly({those: 1}), held)
    return None


def _member_axes(name: str) -> int:
    law = workspace().facts.laws.get(name)
    return len(law.variable.args) - 1 if law and law.variable.op == "index" else int(not law)


def _members(name: str, base: Atom) -> list[Member] | None:
    """The members of a family on which an atom depends, unless it sums over them."""
    found: dict[Member, None] = {}
    for inner in walk(base.poly):
        if inner.op == "expect" and name in inner.free:
            return None
        if inner.op in ("entry", "trace", "det", "held", "table") and name in inner.free:
            if (element := as_element(inner)) is None:
                return None
            if element[0].name == name:
                found[element[1][: _member_axes(name)]] = None
    return list(found) if all(index.free <= base.free for m in found for index in m) else None


def _partitions(members: list[Member]) -> Iterator[list[list[Member]]]:
    if not members:
        yield []
        return
    for blocks in _partitions(members[1:]):
        yield [[members[0]], *blocks]
        for at, block in enumerate(blocks):
            yield [*blocks[:at], [*block, members[0]], *blocks[at + 1 :]]


def _same(a: Member, b: Member) -> Poly:
    return multiply(indicators.is_zero(i - j) for i, j in zip(a, b, strict=True))


def _moved(poly: Poly, name: str, member: Member) -> Poly:
    """The same function of another member of the family."""

    def change(base: Atom) -> Poly | None:
        if (found := as_element(base)) and found[0].name == name:
            return words.element(found[0], (*member, *found[1][len(member) :]))
        return None if name in base.free else base.poly

    return transform(poly, change)


def _by_members(factors: Monomial, held: Poly, names: list[str]) -> Poly | None:
    """Independent members factorise, in each way that their indices can coincide."""
    for name in names:
        if (name,) not in workspace().facts.independent or not _is_free_to_average(
            name, factors, held
        ):
            continue
        mine, others = _about(name, factors)
        if (others or len(names) > 1) and name not in workspace().facts.laws:
            continue
        parts: dict[Member, Poly] = {}
        for base, times in mine:
            members = _members(name, base)
            if members is None or len(members) != 1:
                break
            parts[members[0]] = parts.get(members[0], UNIT) * monomial([(base, times)])
        else:
            if 1 < len(parts) <= MOST_MEMBERS:
                given = [symbol_ for symbol_ in _variables(factors, name) if symbol_.name != name]
                inner = holding([v.poly for v in given])
                return expect(_over_partitions(name, parts, inner) * Poly({others: 1}), held)
    return None


def _variables(factors: Monomial, name: str) -> list[Atom]:
    """The random variables in a product, and the parents of one of them."""
    found = [a for a in walk(Poly({factors: 1})) if a.op == "variable" and knowledge.is_random(a)]
    return list(dict.fromkeys([*found, *named_means.parents(name)]))


def _over_partitions(name: str, parts: dict[Member, Poly], held: Poly) -> Poly:
    terms = []
    for blocks in _partitions(list(parts)):
        together = (_same(block[0], other) for block in blocks for other in block[1:])
        apart = (UNIT - _same(a[0], b[0]) for a, b in combinations(blocks, 2))
        if weight := multiply([*together, *apart]):
            products = (
                multiply(_moved(parts[m], name, block[0]) for m in block) for block in blocks
            )
            terms.append(weight * multiply(expect(product, held) for product in products))
    return add(terms)


def _is_free_to_average(name: str, factors: Monomial, held: Poly) -> bool:
    """Does the symbol keep its own law when all the other random symbols are given?"""
    others = (_names(factors) - {name}) | _names(next(iter(held.terms)))
    if name in others or any(name in ancestors(other) for other in others):
        return False
    strangers = others - ancestors(name)
    groups = workspace().facts.independent
    return not strangers or any({name, *strangers} <= set(group) for group in groups)


def _by_law(factors: Monomial, held: Poly, names: list[str]) -> Poly | None:
    for name in names:
        if name in workspace().facts.laws and _is_free_to_average(name, factors, held):
            mine, others = _about(name, factors)
            members = _only_member(name, mine) if _member_axes(name) else ()
            if (
                members is not None
                and (value := named_means.average(name, members, mine)) is not None
            ):
                return expect(value * Poly({others: 1}), held)
    return None


def _only_member(name: str, factors: Monomial) -> Member | None:
    found = [_members(name, base) for base, _ in factors]
    members = {member for some in found for member in some or ()}
    return members.pop() if len(members) == 1 and all(found) else None


def _unknown(body: Poly, held: Poly, names: list[str]) -> Poly:
    if len(_names(next(iter(body.terms)))) == 1 and held == UNIT:
        variable = next(a for a in walk(body) if a.op == "variable" and a.name == names[0])
        if has(variable, "identical") and (
            member := _only_member(names[0], next(iter(body.terms)))
        ):
            body = _moved(body, names[0], (UNIT,) * len(member))
            if len(body.terms) != 1 or next(iter(body.terms.values())) != 1:
                return expect(body)
    if workspace().by_densities and (value := joints.against_density(body, held)) is not None:
        return value
    hidden = sorted({other for name in names for other in _shaping(name)})
    return atom("expect", body, held, multiply(symbol(name).poly for name in hidden)).poly


@remembered
def _shaping(name: str) -> frozenset[str]:
    """The symbol, and those that its law or a condition on its moments names."""
    facts, found = workspace().facts, {name}
    for source in (name, *ancestors(name)):
        if law := facts.laws.get(source):
            found |= free_symbols(law.distribution).keys() - free_symbols(law.variable).keys()
    for condition in facts.conditions:
        if name in free_symbols(condition) and any(
            part.op in ("expect", "variance", "covariance") for part in subterms(condition)
        ):
            found |= free_symbols(condition).keys()
    return frozenset(found)
