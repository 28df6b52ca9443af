"""What the facts, and a term's being defined, say about single variables and about signs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from derive.algebra.core import normal
from derive.algebra.core.scalars import functions, signs
from derive.algebra.form import poly
from derive.algebra.form.letters import as_element, has
from derive.algebra.form.poly import UNIT, Atom, Poly, coefficients, number, only
from derive.algebra.form.workspace import Undefined, remembered, workspace
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Call,
    Label,
    Num,
    Sym,
    Term,
    free_symbols,
    lower,
    name_of,
    shape,
    subterms,
)
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.facts import Domain
from derive.terms.operators import BINDERS

Bound = tuple[Poly, int]  # a value, and the sign of the variable minus that value


def survey(term: Term) -> None:
    """Note which symbols the term uses as sizes, ends of ranges and indices."""
    space, free = workspace(), free_symbols(term)
    for part in set(subterms(term)):
        if isinstance(part, Sym) or part.op in ("identity", "ones"):
            space.sizes.update(size.name for size in shape(part) if isinstance(size, Sym))
        elif part.op == "range":
            space.counters.update(name for end in part.args for name in _shifted_symbol(end))
            if part.args[0] in (ZERO, ONE) and isinstance(part.args[1], Sym):
                name, start = part.args[1].name, int(part.args[0] == ONE)
                space.lengths[name] = min(start, space.lengths.get(name, 1))
    for part in subterms(term):
        if part.op == "index":
            for index, size in zip(part.args[1:], shape(part.args[0]), strict=False):
                space.counters.update(_shifted_symbol(index))
                if isinstance(index, Sym) and index.name in free and index.name not in space.sizes:
                    space.positions.setdefault(index.name, size)
    _note_roots(term)
    _note_densities(term)


def _note_roots(term: Term) -> None:
    """Only a positive definite matrix has fractional powers."""
    for part in subterms(term):
        if part.op == "pow" and isinstance(part.args[0], Sym) and shape(part):
            exponent = normal.scalar(part.args[1]).number
            if exponent is not None and exponent.denominator != 1:
                workspace().facts = workspace().facts.plus(Call("definite", part.args[:1]))


def _note_densities(term: Term) -> None:
    """A variable is continuous if its density is integrated between limits, or is a derivative."""
    for part in subterms(term):
        if part.op == "integral" and part.args[1].op == "interval":
            outcomes = (x.args for x in subterms(part.args[2]) if x.op == "outcome")
            labels = (label for label, value, *_ in outcomes if value == part.args[0])
            workspace().continuous.update(x.name for x in labels if isinstance(x, Label))
        elif part.op == "derivative":
            events = (x for x in subterms(part.args[0]) if x.op == "indicator")
            workspace().continuous.update(name for x in events for name in free_symbols(x))


def _shifted_symbol(term: Term) -> list[str]:
    """The symbol, if the term is one plus or minus whole numbers."""
    parts = [p.args[0] if p.op == "neg" else p for p in (term.args if term.op == "add" else [term])]
    others = [p for p in parts if not (isinstance(p, Num) and p.value.denominator == 1)]
    return [others[0].name] if len(others) == 1 and isinstance(others[0], Sym) else []


def _name_in_facts(variable: Atom) -> str:
    if variable.domain is None:
        return str(variable.name)
    return variable.domain.like if variable.domain.kind == "support" else ""


def _stated(variable: Atom) -> Domain:
    return workspace().facts.domains.get(_name_in_facts(variable)) or Domain()


def support_of(name: str) -> Term | None:
    """The support of a symbol's law, unless it differs between the members of a family."""
    if (law := workspace().facts.laws.get(name)) is None:
        return None
    support = DISTRIBUTIONS[law.distribution.op].support(*law.distribution.args)
    indices = free_symbols(law.variable).keys() - {name}
    return support if indices.isdisjoint(free_symbols(support)) else None


def domain_for(written: Sym, binder: str) -> poly.Domain:
    """Where a bound symbol runs if the author does not say: as far as the facts let it."""
    stated = workspace().facts.domains.get(written.name)
    unspecific = poly.Domain("support", (), written.name if stated else "")
    if binder not in ("sum", "integral", "product"):
        return unspecific
    stated, kind = stated or Domain(), "interval" if binder == "integral" else "range"
    if stated.values and kind == "range" and not written.shape:
        return poly.Domain("set", tuple(normal.scalar(lower(value)) for value in stated.values))
    variable, infinity = normal.variable(written), functions.infinity()
    bounds = _variable_bounds(variable)
    lows = {value for value, gap in bounds if not gap & signs.NEGATIVE}
    highs = {value for value, gap in bounds if not gap & signs.POSITIVE}
    tied = any(written.name in free_symbols(c) for c in workspace().facts.conditions)
    if (
        len(lows) > 1
        or len(highs) > 1
        or (written.shape and (tied or bounds or len(written.shape) > 1))
    ):
        return unspecific
    if kind == "range" and (written.shape or not lows or not is_whole(variable)):
        return unspecific
    return poly.Domain(kind, (next(iter(lows), -infinity), next(iter(highs), infinity)))


def axis_of(index: Atom) -> poly.Domain | None:
    """The range of the axis that a free index is used on, if it stays inside it."""
    size, stated = normal.scalar(workspace().positions[index.name]), _variable_bounds(index)
    inside = {(UNIT, signs.NOT_NEGATIVE), (size, signs.NOT_POSITIVE)} <= set(stated)
    return poly.Domain("range", (UNIT, size)) if inside else None


def is_whole(variable: Atom) -> bool:
    if variable.op != "variable":
        return False
    if variable.domain and variable.domain.kind == "range":
        return True
    space, stated = workspace(), _stated(variable)
    support = support_of(_name_in_facts(variable))
    if stated.values and all(signs.is_integer(normal.scalar(value)) for value in stated.values):
        return True
    used_so = variable.name in space.sizes or variable.name in space.counters
    return used_so or "integer" in stated.traits or bool(support and support.op == "range")


def bounds(of: Atom) -> list[Bound]:
    if of.op in ("block", "place"):
        return _between("range", UNIT, of.args[2 if of.op == "block" else 1])
    found = as_element(of)
    return _variable_bounds(found[0]) if found else []


@remembered
def _variable_bounds(variable: Atom) -> list[Bound]:
    found = []
    for value, gap in _given_bounds(variable):
        if functions.is_infinite(value):
            continue
        if not gap & signs.ZERO and is_whole(variable) and signs.is_integer(value):
            value, gap = value + (1 if gap == signs.POSITIVE else -1), gap | signs.ZERO
        found.append((value, gap))
    return found


def _given_bounds(variable: Atom) -> Iterator[Bound]:
    if variable.domain and variable.domain.kind in ("range", "interval"):
        yield from _between(variable.domain.kind, *variable.domain.ends)
        return
    space, stated, name = workspace(), _stated(variable), _name_in_facts(variable)
    for side, gap in ((stated.lower, signs.POSITIVE), (stated.upper, signs.NEGATIVE)):
        for value, strict in side:
            if not shape(value):
                yield normal.scalar(lower(value)), gap if strict else gap | signs.ZERO
    if (values := [normal.scalar(lower(value)).number for value in stated.values or ()]) and len(
        numbers := [value for value in values if value is not None]
    ) == len(values):
        yield from _between("range", number(min(numbers)), number(max(numbers)))
    if (
        (support := support_of(name))
        and support.op in ("range", "interval")
        and not any(map(shape, support.args))
    ):
        yield from _between(support.op, *(normal.scalar(lower(end)) for end in support.args))
    if name in space.sizes or (name in space.positions and not stated.lower):
        yield UNIT, signs.NOT_NEGATIVE
    elif name in space.lengths and not stated.lower:
        yield number(space.lengths[name]), signs.NOT_NEGATIVE
    if name in space.positions and not stated.upper:
        yield normal.scalar(space.positions[name]), signs.NOT_POSITIVE


def _between(kind: str, low: Poly, high: Poly) -> list[Bound]:
    if kind == "range":
        return [(low, signs.NOT_NEGATIVE), (high, signs.NOT_POSITIVE)]
    if is_ordered(low, high):
        return [(low, signs.POSITIVE), (high, signs.NEGATIVE)]
    return [(high, signs.POSITIVE), (low, signs.NEGATIVE)] if is_ordered(high, low) else []


def is_ordered(low: Poly, high: Poly) -> bool:
    endless = coefficients(high - low, only(functions.infinity())).get(1)
    return signs.is_nonnegative(endless or high - low)


def entry_sign(variable: Atom) -> int:
    found = signs.ANY
    for value, gap in _variable_bounds(variable):
        found &= signs.plus(gap, signs.sign(value))
    return found or signs.ANY


def few_values(of: Atom) -> tuple[Poly, ...]:
    """All that a variable or an entry can be, if that is a short list."""
    if (found := as_element(of)) is None:
        return ()
    variable = found[0]
    if values := _stated(variable).values:
        return () if any(map(shape, values)) else tuple(normal.scalar(lower(v)) for v in values)
    ends = {gap: value.number for value, gap in _variable_bounds(variable) if not value.free}
    low, high = ends.get(signs.NOT_NEGATIVE), ends.get(signs.NOT_POSITIVE)
    if low is None or high is None or high - low > 3 or not is_whole(variable):
        return ()
    return tuple(number(k) for k in range(-(-low // 1), high // 1 + 1))


def is_random(variable: Atom) -> bool:
    return variable.domain is None and has(variable, "random")


def numerical_sign(constant: Poly) -> int:
    """The sign of a constant such as pi - 3, by ball arithmetic."""
    if constant.number is not None:
        return signs.ANY

    from flint import arb

    def value(of: Poly) -> Any:
        result = arb(0)
        for factors, weight in of.terms.items():
            term = arb(weight.numerator) / weight.denominator
            for base, exponent in factors:
                term *= single(base) ** (arb(exponent.numerator) / exponent.denominator)
            result += term
        return result

    def single(base: Atom) -> Any:
        if base.op in ("prime", "pi"):
            return arb(base.name) if base.name else arb.pi()
        if base.op == "group":
            return value(base.args[0])
        if base.op in ("exp", "log", "sin", "cos", "erf", "gamma"):
            return getattr(value(base.args[0]), base.op)()
        return arb.nan()

    ball = value(constant)
    return signs.POSITIVE if ball > 0 else signs.NEGATIVE if ball < 0 else signs.ANY


def learn_from(term: Term, scope: normal.Scope) -> None:
    """Record the signs without which the term would have no value."""
    if term.op in ("cases", "implies", "or", "limit", "at") or not isinstance(term, Call):
        return
    if term.op in BINDERS:
        variable, domain = normal.bind(term, scope)
        learn_from(term.args[2], {**scope, variable: domain})
        return
    if term.op == "derivative":
        _learn_kinks(term.args[0], name_of(term.args[1]), scope)
    for arg in term.args:
        learn_from(arg, scope)
    for part, sign in _needs(term, scope):
        if not shape(part):
            _learn(part, sign, scope)


def _learn_kinks(body: Term, name: str, scope: normal.Scope) -> None:
    """A sum of multiples of absolute values has a slope only where none of them is zero."""
    moving = [arg for arg in body.args if name in free_symbols(arg)]
    if body.op == "abs" and moving and not shape(body) and name_of(body.args[0]) == name:
        _learn(body.args[0], signs.NOT_ZERO, scope)
    elif body.op == "sum":
        variable, domain = normal.bind(body, scope)
        _learn_kinks(body.args[2], name, {**scope, variable: domain})
    elif body.op in ("add", "neg") or (body.op == "mul" and len(moving) == 1):
        for arg in moving:
            _learn_kinks(arg, name, scope)


def _needs(term: Term, scope: normal.Scope) -> list[tuple[Term, int]]:
    match term:
        case Call("log", (x,)):
            return [(x, signs.POSITIVE)]
        case Call("sqrt", (x,)):
            return [(x, signs.NOT_NEGATIVE)]
        case Call("div", (_, x)):
            return [(x, signs.NOT_ZERO)]
        case Call("pow", (x, y)):
            exponent = normal.scalar(y, scope)
            sign = signs.ANY if signs.is_integer(exponent) else signs.NOT_NEGATIVE
            return [(x, sign & signs.NOT_ZERO if signs.sign(exponent) == signs.NEGATIVE else sign)]
    return []


def _learn(term: Term, sign: int, scope: normal.Scope) -> None:
    if sign != signs.ANY and not isinstance(term, Num) and term != INFINITY:
        with suppress(Undefined):
            value = normal.scalar(term, scope)
            signs.learn(value, sign, throughout=any(v.name in value.free for v in scope.values()))


def learn_condition(condition: Term, scope: normal.Scope) -> None:
    """Record an inequality among the facts."""
    orders = {"<": signs.POSITIVE, "<=": signs.NOT_NEGATIVE, "!=": signs.NOT_ZERO}
    if condition.op == "forall":
        variable, domain = normal.bind(condition, scope)
        learn_condition(condition.args[2], {**scope, variable: domain})
    elif condition.op == "and":
        for part in condition.args:
            learn_condition(part, scope)
    elif condition.op in orders and not any(map(shape, condition.args)):
        _learn(condition.args[1] - condition.args[0], orders[condition.op], scope)
    elif condition.op == "in" and condition.args[1].op == "interval":
        value, (low, high) = condition.args[0], condition.args[1].args
        for pair in ((low, value), (value, high)):
            if INFINITY not in (*subterms(pair[0]), *subterms(pair[1])):
                learn_condition(Call("<", pair), scope)
