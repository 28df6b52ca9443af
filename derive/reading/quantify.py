"""What authors leave unsaid: that a fact about x_i is about every i, and which symbols are random."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.model import Fact, Passage
from derive.terms import Call, Sym, Term, call, free_symbols, name_of, shape, subterms
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import TRAITS

MOMENTS = ("expect", "variance", "covariance")
_USUALLY_RANDOM = re.compile(r"[X-Z]|\\(?:hat|bar|tilde|(?:var)?epsilon)")


def free_indices(term: Term) -> dict[Sym, Term]:
    """The free symbols that index an array, each with its range."""
    free = free_symbols(term)
    return {
        index: call("range", 1, size)
        for part in reversed(list(subterms(term)))
        if part.op == "index"
        for index, size in zip(part.args[1:], shape(part.args[0]), strict=False)
        if isinstance(index, Sym) and index.name in free and index != size
    }


def for_all(proposition: Term, *conditions: Term) -> Term:
    """The proposition for all values of its indices that meet the conditions on them."""
    indices = free_indices(proposition)
    names = {index.name for index in indices}
    guards = [c for c in conditions if c.op == "!=" and free_symbols(c).keys() <= names]
    if guards:
        proposition = call(
            "implies", Call("and", tuple(guards)) if guards[1:] else guards[0], proposition
        )
    for index, domain in indices.items():
        proposition = call("forall", index, domain, proposition)
    return proposition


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
        members = [term.args[0] if term.op == "index" else term for term in fact.args]
        matrix_trait = fact.op not in ("real", "integer", "random", "identical", "independent")
        if all(isinstance(m, Sym) for m in members):
            if matrix_trait and len(shape(fact.args[0])) != 2:
                yield from [call("<", 0, members[0])] if fact.op == "definite" else []
            elif fact.op != "independent" or len(fact.args) > 1 or fact.args[0].op == "index":
                yield Call(fact.op, tuple(dict.fromkeys(members)))
                if fact.op == "independent" and len(members) > 1:
                    yield from (
                        call("independent", t.args[0]) for t in fact.args if t.op == "index"
                    )
    elif fact.op in ("in", "<", "<=") and sum(bool(free_indices(side)) for side in fact.args) == 1:
        yield for_all(Call(fact.op, tuple(map(_family, fact.args))))
    else:
        yield for_all(fact)
        if fact.op == "~":
            yield from _spread_matrices(fact.args[1])


def _spread_matrices(law: Term) -> Iterator[Term]:
    """In N(m, c V) the matrix V is positive definite."""
    for role, parameter in zip(DISTRIBUTIONS[law.op].parameters, law.args, strict=True):
        if "variance" in role or "scale" in role:
            arrays = [symbol for symbol in free_symbols(parameter).values() if symbol.shape]
            plain = all(part.op in ("", "mul", "div", "pow", "neg") for part in subterms(parameter))
            if plain and len(arrays) == 1 and len(shape(parameter)) == len(arrays[0].shape) == 2:
                yield call("definite", arrays[0])


def randomness(passage: Passage, formulas: list[Term], events: list[Term]) -> list[Fact]:
    """A symbol is random if it stands alone in a moment, or is the only candidate in one."""
    stated = [item.proposition for item in passage.items if isinstance(item, Fact)]
    said = {name_of(fact.args[0]) for fact in stated if fact.op in ("random", "identical")}
    random = set(said)
    bodies = [
        body
        for formula in formulas
        for part in subterms(formula)
        if part.op in (*MOMENTS, "distribution_function")
        for body in (part.args if part.op != "distribution_function" else part.args[:1])
    ]
    bodies = list(dict.fromkeys(bodies))
    random |= {name_of(body) for body in bodies if body.op != "apply"}
    for body in bodies:
        values = {
            name: symbol
            for name, symbol in free_symbols(body).items()
            if name[0] != "{" and symbol not in free_indices(body)
        }
        random |= {
            n
            for n, s in values.items()
            if _USUALLY_RANDOM.match(n) and (len(s.shape) < 2 or n not in passage.declared)
        }
        if not random & values.keys() and not passage.introduced >= values.keys():
            random |= {name for name in values if name not in passage.introduced}
    laws = [part.args[1] for fact in stated for part in subterms(fact) if part.op == "~"]
    random -= {name for law in laws for name in free_symbols(law)} - said
    binary = dict.fromkeys(name_of(event) for event in events)
    random |= binary.keys()
    random -= {name_of(size) for symbol in passage.symbols.values() for size in symbol.shape}
    found = [call("random", symbol) for name, symbol in passage.symbols.items() if name in random]
    found += [
        call("in", passage.symbols[name], call("set", 0, 1))
        for name in binary
        if name in passage.symbols
    ]
    found += _generic_draws(passage, stated, random)
    return [Fact(fact, 0, 0, False) for fact in found]


def _generic_draws(passage: Passage, stated: list[Term], random: set[str]) -> Iterator[Call]:
    """Beside draws x_i from one law, a random x is another."""
    for fact in stated:
        if fact.op == "forall" and (law := fact.args[2]).op == "~":
            bare = passage.symbols.get(name_of(law.args[0]) + "{}")
            same = name_of(fact.args[0]) not in free_symbols(law.args[1])
            if bare and same and bare.name in random and bare.shape == shape(law.args[0]):
                yield call("~", bare, law.args[1])
