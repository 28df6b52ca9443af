"""What the way a symbol is used says about it: a size, an index, positive, an outcome."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from functools import lru_cache
from typing import Literal, NamedTuple

from derive.numeric.needs.assumptions import (
    conjuncts,
    facts_of_law,
    is_whole_support,
    label_of,
    on_whole_symbols,
)
from derive.terms import (
    ONE,
    TWO,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    name_of,
    operands,
    operators_in,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import BINDERS


class Style(Enum):
    """Where to look for a value, as far as the facts allow: the ends of an interval."""

    ANY = (None, None)
    POSITIVE = (0, None)
    FRACTION = (0, 1)
    LARGE = (4, None)
    NEGATIVE = (None, 0)
    FEW = (-1, 4)
    DEFINITE = (0, 3)  # and a square matrix is positive definite


Role = Literal[
    "size",  # it stands in a shape
    "count",  # it ends a range
    "whole",
    "index",  # of an axis of the size `detail`
    "depth",  # it carries that many indices
    "style",
    "outcome",  # it is a value of the random variable `detail`
    "listed",  # the random variable takes the values in the domain `detail`
    "summed",  # all values of the random variable are summed over
    "continuous",  # the random variable has a density
    "fact",  # the proposition `detail` must hold
]


class Use(NamedTuple):
    """One thing that a term says about a symbol."""

    role: Role
    name: str
    detail: Term | Style | int | str | None = None


@lru_cache(maxsize=4096)
def uses(term: Term) -> tuple[Use, ...]:
    """What the term says about its free symbols."""
    if isinstance(term, Sym):
        sizes = (symbol for size in term.shape for symbol in free_symbols(size).values())
        return tuple(Use("size", symbol.name, symbol) for symbol in sizes)
    found = [use for arg in term.args for use in uses(arg)]
    if term.op in BINDERS:
        found = _without_bound(found, term)
    return tuple(dict.fromkeys([*found, *_own_uses(term)]))


def _without_bound(found: list[Use], binder: Term) -> list[Use]:
    name, domain = name_of(binder.args[0]), binder.args[1]
    kept = []
    for use in found:
        if use.role == "fact" and isinstance(use.detail, Term):
            if lifted := on_whole_symbols(use.detail, {name, *_indices_beside(name, use.detail)}):
                kept.append(use._replace(detail=lifted))
            elif name not in free_symbols(use.detail):
                kept.append(use)
        elif use.role == "outcome" and use.name == name:
            kept.append(Use("summed", str(use.detail)))
            if domain.op == "interval" and not is_whole_support(domain):
                kept.append(Use("continuous", str(use.detail)))
            elif domain.op in ("range", "set", "interval"):
                kept.append(Use("listed", str(use.detail), domain))
        elif use.role in ("listed", "summed", "continuous") or (
            use.name != name and name not in _names_of(use.detail)
        ):
            kept.append(use)
    return kept


def _indices_beside(name: str, fact: Term) -> set[str]:
    """What a density needs of one row of an array is asked of every row."""
    places = ([*map(name_of, part.args[1:])] for part in subterms(fact) if part.op == "index")
    return {index for place in places if name in place for index in place if index}


def _names_of(detail: object) -> Iterable[str]:
    return free_symbols(detail) if isinstance(detail, Term) else ()


def _summands(term: Term) -> list[str]:
    """The symbols that make this a whole number, if they are whole."""
    parts = operands(term, dict.fromkeys(["add", "neg", "mul"]))
    return [name_of(part) for part in parts if name_of(part) and part.op != "apply"]


def _positive(term: Term, style: Style = Style.POSITIVE) -> list[Use]:
    """Styles under which the term is plainly positive."""
    match term:
        case Call("add", (one, Call("neg", (p,)))) if one == ONE and name_of(p):
            return [Use("style", name_of(p), Style.FRACTION)]
        case Call("add", (x, Call("neg", (Num(),)))) if name_of(x):
            return [Use("style", name_of(x), Style.LARGE)]
        case _ if name_of(term):
            return [Use("style", name_of(term), style)]
    return []


def _law_uses(law: Term) -> list[Use]:
    """A variance such as s^2 V is made of positive parts."""
    row = DISTRIBUTIONS[law.op]
    conditions = row.conditions(Sym("", row.shape(*law.args)), *law.args)
    scales = (fact.args[-1] for fact in conditions if fact.op == "definite" or fact.args[0] == ZERO)
    parts = [
        part for scale in scales for part in operands(scale, {"mul": None, "div": None, "pow": 1})
    ]
    return [
        use
        for part in parts
        for use in _positive(part, Style.DEFINITE if shape(part) else Style.POSITIVE)
    ]


def _coincidences(conditions: Iterable[Term]) -> list[Use]:
    """Symbols that are tested for equality take few values, so that the test may come out true."""
    tests = [test for condition in conditions for test in conjuncts(condition)]
    sides = (test.args for test in tests if test.op in ("=", "!="))
    names = [
        name_of(side)
        for pair in sides
        if all(side.op != "apply" and (name_of(side) or side in (ZERO, ONE, TWO)) for side in pair)
        for side in filter(name_of, pair)
    ]
    names += [name_of(test.args[0]) for test in tests if _is_in_a_list(test)]
    return [use for name in names for use in (Use("whole", name), Use("style", name, Style.FEW))]


def _is_in_a_list(test: Term) -> bool:
    """Does it ask whether a symbol is among some whole numbers?"""
    if test.op != "in" or test.args[1].op != "set" or not isinstance(test.args[0], Sym):
        return False
    return all(isinstance(x, Num) and x.value.denominator == 1 for x in test.args[1].args)


def _own_uses(term: Term) -> list[Use]:
    match term.op, term.args:
        case "index", (family, *indices):
            axes = zip(indices, shape(family), strict=False)
            return [
                Use("depth", name_of(family), len(indices)),
                *(Use("index", i.name, size) for i, size in axes if isinstance(i, Sym)),
                *(Use("whole", name) for i in indices for name in _summands(i)),
            ]
        case "identity" | "ones", sizes:
            return [Use("size", s.name, s) for size in sizes for s in free_symbols(size).values()]
        case "range", (low, high):
            return [Use("whole", name) for name in _summands(low)] + [
                Use("count", name) for name in _summands(high)
            ]
        case ("factorial", (n,)) | ("binomial", (_, n)) | ("multigamma", (n, _)):
            return [Use("whole", name) for name in _summands(n)] + _positive(n)
        case "pow", (base, exponent) if shape(base) or base.op == "neg" or base == Num(-1):
            if free_symbols(exponent):
                return [Use("whole", name) for name in _summands(exponent)]
            return _positive(base, Style.DEFINITE) if exponent.op == "div" else []
        case "log" | "gamma" | "sqrt", (x,):
            return _positive(x)
        case "outcome", (_, value, *indices):
            label = label_of(term)
            found = [Use("whole", name) for i in indices for name in _summands(i)]
            if name_of(value) and value.op != "apply":
                return [*found, Use("outcome", name_of(value), label)]
            return (
                [*found, Use("listed", label, call("set", value))]
                if not free_symbols(value)
                else found
            )
        case ("expect", (_, *held)) | ("variance", (_, *held)) | ("covariance", (_, _, *held)):
            return [Use("outcome", name_of(member), name_of(member)) for member in held] + [
                Use("summed", name) for name in free_symbols(term)
            ]
        case "indicator" | "cases", parts:
            return _coincidences(parts if term.op == "indicator" else parts[1::2])
        case "derivative", (body, _) if {"expect", "indicator"} <= operators_in(body):
            averaged = (part for part in subterms(body) if part.op == "expect")
            return [Use("continuous", name) for part in averaged for name in free_symbols(part)]
        case "density", (law, x):
            return [Use("fact", "", fact) for fact in facts_of_law(law, x) if free_symbols(fact)]
        case op, _ if op in DISTRIBUTIONS:
            return _law_uses(term)
    return []
