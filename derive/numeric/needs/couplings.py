"""Where a claim depends on how variables vary together, and the draws leave some ways out.

A mean of a sum needs only the laws of its terms. A product, any other function of two variables,
a condition and a joint density need more. This is read off the form, so it errs towards "needs".
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, product

from derive.numeric.needs.assumptions import label_of
from derive.terms import Facts, Sym, Term, call, free_symbols, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import AVERAGES, BINDERS, TRUE_LAW

LINEAR = {"add", "neg", "sum", "integral", "array", "trace", "transpose", "index", "vec", "diag"}
MOST_COUPLED = 8
Pair = tuple[Term, Term]  # of symbols, or of members of families


def unstated_independence(claim: Term, facts: Facts) -> tuple[str, ...]:
    """Two variables, or one family, that the claim would need to be independent."""
    for part in subterms(claim) if facts.laws or facts.independent else ():
        for a, b in _coupled_by(part):
            if _is_left_open(a, b, facts):
                return tuple(dict.fromkeys(map(name_of, (a, b))))
    return ()


def unstated_joint_independence(claim: Term, facts: Facts) -> tuple[str, ...]:
    """Two independent variables and a third, on whose joint law the claim depends. The third
    could tie the two together, and no distribution that is drawn does that."""
    groups = [set(group) for group in facts.independent if len(set(group)) > 1]
    for part in subterms(claim) if groups else ():
        held = _sources(_averaged(part)[1]) if part.op in AVERAGES else []
        pairs = {frozenset(map(name_of, pair)) for pair in (*_coupled_by(part), *_all_pairs(held))}
        names = sorted({name for pair in pairs for name in pair if facts.has(name, "random")})
        for three in combinations(names[:MOST_COUPLED], 3):
            is_coupled = all(frozenset(pair) in pairs for pair in combinations(three, 2))
            most_shared = max(len(group.intersection(three)) for group in groups)
            if is_coupled and most_shared == 2 and not facts.laws.keys() >= set(three):
                return three
    return ()


def random_size(claim: Term, sizes: list[str], facts: Facts) -> str:
    """A random symbol that a mean would run over, were it not the size of an array."""
    for average in (part for part in subterms(claim) if part.op in AVERAGES):
        averaged, held = (free_symbols(call("tuple", *parts)) for parts in _averaged(average))
        for name in sizes:
            if name in averaged and name not in held and facts.has(name, "random"):
                return name
    return ""


def _coupled_by(term: Term) -> Iterator[Pair]:
    if term.op in AVERAGES:
        factors, held = _averaged(term)
        yield from _in_product(factors * (2 if term.op == "variance" else 1))
        yield from product(_sources(factors), _sources(held))
    elif term.op in ("joint", "conditional") and label_of(term) == TRUE_LAW:
        outcomes = (x for arg in term.args[1:] for x in (arg.args if arg.op == "tuple" else [arg]))
        members = [(Sym(label_of(outcome)), outcome.args[2:]) for outcome in outcomes]
        yield from _all_pairs([call("index", x, *place) if place else x for x, place in members])


def _averaged(average: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """What is averaged, and what is held fixed."""
    count = 2 if average.op == "covariance" else 1
    return average.args[:count], average.args[count:]


@lru_cache(maxsize=1024)
def _inside(term: Term) -> tuple[Pair, ...]:
    """The pairs on whose joint law the mean of a term depends."""
    if term.op in LINEAR:
        return tuple(dict.fromkeys(pair for arg in term.args for pair in _inside(arg)))
    if term.op in ("mul", "div"):
        factors = term.args if term.op == "mul" else (term.args[0], term.args[1] ** -1)
        return tuple(dict.fromkeys(_in_product(factors)))
    return tuple(_all_pairs(_sources([term]) if term.args else []))


def _in_product(factors: tuple[Term, ...]) -> Iterator[Pair]:
    for factor in factors:
        yield from _inside(factor)
    for a, b in combinations(factors, 2):
        yield from product(_sources([a]), _sources([b]))


def _all_pairs(sources: list[Term]) -> Iterator[Pair]:
    return combinations_with_replacement(sources, 2)


def _sources(terms: Iterable[Term]) -> list[Term]:
    """The symbols and members that terms vary with. A loop over members takes their family."""
    return list(dict.fromkeys(source for term in terms for source in _sources_of(term)))


@lru_cache(maxsize=1024)
def _sources_of(term: Term) -> list[Term]:
    if isinstance(term, Sym) or (term.op == "index" and isinstance(term.args[0], Sym)):
        return [term]
    if term.op in BINDERS:
        name = name_of(term.args[0])
        inner = (x for x in _sources(term.args[1:]) if name_of(x) != name)
        return [x.args[0] if name in free_symbols(x) else x for x in inner]
    return _sources(_averaged(term)[1] if term.op in AVERAGES else term.args)


def _is_left_open(a: Term, b: Term, facts: Facts) -> bool:
    first, second = names = name_of(a), name_of(b)
    if not all(facts.has(x, "random") for x in names):
        return False
    groups = [set(group) for group in facts.independent]
    if facts.laws.keys().isdisjoint(names):  # Only one member of a family varies with an outsider.
        has_outsider = ({first} in groups) != ({second} in groups)
        return has_outsider and not any({first, second} <= group for group in groups)
    these, those = (_network(name, facts) for name in names)
    if first != second:
        return these != those and not any(these & group and those & group for group in groups)
    variable, law = facts.laws[first]
    is_family = variable.args or len(shape(variable)) > len(DISTRIBUTIONS[law.op].shape(*law.args))
    one_member = a.op == "index" and a.args[1:2] == b.args[1:2]
    return bool(is_family) and not (one_member or _parents(first, facts) or {first} in groups)


def _parents(name: str, facts: Facts) -> set[str]:
    return {x for x in free_symbols(facts.laws[name].distribution) if facts.has(x, "random")}


def _network(name: str, facts: Facts) -> set[str]:
    """The variables that conditional laws tie to this one. Those laws give their joint law."""
    links = [{child, *_parents(child, facts)} for child in facts.laws]
    found = {name}
    for _ in links:
        found.update(*[link for link in links if link & found])
    return found
