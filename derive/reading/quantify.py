"""What authors leave unsaid: that a fact about x_i is about every i."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.terms import (
    INFINITY,
    ONE,
    Call,
    Shape,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.kinds import is_internal
from derive.terms.operators import TRAITS
from derive.terms.shapes import same_size

MOMENTS = ("expect", "variance", "covariance")
_OF_VALUES = ("~", "<", "<=", "in", "=")
_TRAITS_OF_SQUARES = ("is_diagonal", "lower_triangular", "upper_triangular")
_TRAITS_OF_ANY_SHAPE = ("real", "integer", "random", "identical", "independent")


def free_indices(term: Term) -> dict[Sym, Term]:
    """The free symbols that index an array, each with its range."""
    free = free_symbols(term)
    return {
        index: call("range", 1, size)
        for part in reversed(list(subterms(term)))
        if part.op == "index"
        for index, size in zip(part.args[1:], _axes(part.args[0]), strict=False)
        if isinstance(index, Sym) and index.name in free and index != size
    }


def _axes(array: Term) -> Shape:
    try:
        return shape(array)
    except ShapeError:
        return ()


def for_all(proposition: Term, *conditions: Term) -> Term:
    """The proposition for all values of its indices that meet the conditions on them."""
    sizes = {size for symbol in free_symbols(proposition).values() for size in symbol.shape}
    indices = {i: domain for i, domain in free_indices(proposition).items() if i not in sizes}
    if proposition.op == "~":  # in `x ~ N(m_z, 1)`, z picks one member
        indices = {i: indices[i] for i in indices if i.name in free_symbols(proposition.args[0])}
    names = {index.name for index in indices}
    guards = [c for c in conditions if c.op == "!=" and free_symbols(c).keys() <= names]
    if guards:
        proposition = call(
            "implies", Call("and", tuple(guards)) if guards[1:] else guards[0], proposition
        )
    for index, domain in indices.items():
        proposition = call("forall", index, domain, proposition)
    return proposition


def is_about_some_members(fact: Term, beside: Iterable[Term]) -> bool:
    """As `x_i > 0` is beside `i ≤ k`, if the family has n members. A sentence may use one index
    for two families, so one range that reaches the end is enough."""
    ranges = [limits for other in beside for limits in _limits(other)]
    for index, whole in free_indices(fact).items() if fact.op in _OF_VALUES else ():
        lows = [low for i, low, _ in ranges if i == index]
        highs = [high for i, _, high in ranges if i == index and high != INFINITY]
        if any(map(free_symbols, lows)):
            return True
        if highs and all(_falls_short(high, whole.args[1]) for high in highs):
            return True
    return False


def _limits(fact: Term) -> Iterator[tuple[Term, Term, Term]]:
    """Of each term that the fact bounds, with that term first."""
    if fact.op == "and":
        yield from (limits for part in fact.args for limits in _limits(part))
    elif fact.op == "in" and fact.args[1].op == "range":
        yield fact.args[0], fact.args[1].args[0], fact.args[1].args[1]
    elif fact.op in ("<", "<="):
        low, high = fact.args
        yield from ((low, ONE, high), (high, low, INFINITY))


def _falls_short(high: Term, size: Term) -> bool:
    known = free_symbols(size).keys()
    is_named = not any(map(is_internal, known))
    return is_named and high != size and known.isdisjoint(free_symbols(high))


def _family(term: Term) -> Term:
    general = term.op == "index" and all(isinstance(index, Sym) for index in term.args[1:])
    return term.args[0] if general else term


def general(fact: Term) -> Iterator[Term]:
    """A fact in the forms that `Facts` files."""
    if fact.op == "and":
        for part in fact.args:
            yield from general(part)
    elif fact.op == "!=" and fact.args[0] == fact.args[1]:
        return
    elif fact.op in TRAITS or fact.op == "independent":
        yield from _of_families(fact)
    elif fact.op in ("in", "<", "<=") and sum(bool(free_indices(side)) for side in fact.args) == 1:
        yield for_all(Call(fact.op, tuple(map(_family, fact.args))))
    else:
        yield for_all(fact)
        if fact.op == "~":
            yield from _spread_matrices(fact.args[1])


def _of_families(fact: Term) -> Iterator[Term]:
    """A trait of x_i is one of the family x. A positive definite scalar is positive."""
    families = [term.args[0] if term.op == "index" else term for term in fact.args]
    if not all(isinstance(family, Sym) for family in families):
        return
    if fact.op not in _TRAITS_OF_ANY_SHAPE and len(shape(fact.args[0])) != 2:
        if fact.op == "definite":
            yield call("<", 0, families[0])
        return
    if fact.op in _TRAITS_OF_SQUARES and not same_size(*shape(fact.args[0])):
        return
    if fact.op != "independent" or len(families) > 1:
        yield Call(fact.op, tuple(dict.fromkeys(families)))
    if fact.op == "independent":
        yield from (call("independent", term.args[0]) for term in fact.args if term.op == "index")


def _spread_matrices(law: Term) -> Iterator[Term]:
    """In N(m, c V) the matrix V is positive definite."""
    for role, parameter in zip(DISTRIBUTIONS[law.op].parameters, law.args, strict=True):
        if "variance" in role or "scale" in role:
            arrays = [symbol for symbol in free_symbols(parameter).values() if symbol.shape]
            plain = all(part.op in ("", "mul", "div", "pow", "neg") for part in subterms(parameter))
            if plain and len(arrays) == 1 and len(shape(parameter)) == len(arrays[0].shape) == 2:
                yield call("definite", arrays[0])
