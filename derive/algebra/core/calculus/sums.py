"""Sums, integrals and products over bound variables.

A `sum` atom is one monomial under one or more variables, all of which it links. Integrals are
sums over intervals. Before a variable is bound, each rule in `_RULES` tries to remove it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from derive.algebra.core import knowledge
from derive.algebra.core.arrays import words
from derive.algebra.core.calculus import integrals, series
from derive.algebra.core.probability import joints
from derive.algebra.core.scalars import functions, indicators, powers, rational, signs
from derive.algebra.form.letters import word_of
from derive.algebra.form.poly import (
    INDICATORS,
    NIL,
    UNIT,
    Atom,
    Domain,
    Monomial,
    Poly,
    absolute,
    add,
    atom,
    binder,
    collect,
    domain_of,
    dummy,
    index_up_to,
    linear,
    monomial,
    multiply,
    number,
    split,
    split_terms,
    walk,
)
from derive.algebra.form.rewriting import at, builds, opened, replace
from derive.algebra.form.workspace import Undefined, workspace

LONGEST_WRITTEN_OUT, LONGEST_ARRAY, LONGEST_EDGE = 400, 12, 4


def total(bound: Sequence[Atom], body: Poly) -> Poly:
    """The sum or integral over variables whose domains do not depend on each other."""
    if not bound:
        return body
    names = {variable.name for variable in bound}
    parts = collect(body, lambda a: not names.isdisjoint(a.free))
    workspace().spend(len(parts))
    return add(weight * _close(list(bound), factors) for factors, weight in parts.items())


def over(kind: str, low: Poly, high: Poly, body: Callable[[Poly], Poly]) -> Poly:
    variable = dummy(Domain(kind, (low, high)))
    return total([variable], body(variable.poly))


def _close(bound: list[Atom], factors: Monomial) -> Poly:
    names = {variable.name for variable in bound}
    workspace().spend(len(bound) * len(factors) // 2)
    for base, exponent in factors:
        if (
            base.op == "sum"
            and exponent >= 1
            and all(names.isdisjoint(end.free) for end in base.parts[1:])
        ):
            inner, (body,) = opened(base)
            return total(bound + inner, body * monomial((*factors, (base, -1))))
    for variable in reversed(bound):
        inside, outside = split(factors, lambda a: variable.name in a.free)  # noqa: B023
        if (value := _removed(variable, inside, outside)) is not None:
            return total([v for v in bound if v is not variable], value * Poly({outside: 1}))
    return multiply(binder("sum", *part).poly for part in _components(bound, factors))


def _components(bound: list[Atom], factors: Monomial) -> list[tuple[list[Atom], Poly]]:
    groups = [{variable.name} for variable in bound]
    for base, _ in factors:
        linked = [group for group in groups if not group.isdisjoint(base.free)]
        groups = [group for group in groups if group not in linked] + [set().union(*linked)]
    return [
        ([v for v in bound if v.name in group], Poly({split(factors, _touches(group))[0]: 1}))
        for group in groups
    ]


def _touches(names: set[str]) -> Callable[[Atom], bool]:
    return lambda base: not names.isdisjoint(base.free)


def _removed(variable: Atom, inside: Monomial, outside: Monomial) -> Poly | None:
    for rule in _RULES.get(domain_of(variable).kind, ()):
        if (value := rule(variable, inside)) is not None:
            return value
    if any(base.op == "sum" and exponent < 0 for base, exponent in outside):
        partial = binder("sum", [variable], Poly({inside: 1}))
        if dict(outside).get(partial, 0) < 0:
            return partial.poly
    return None


def _spliced(variable: Atom, factors: Monomial) -> Poly | None:
    length = domain_of(variable).ends[1].number
    if workspace().by_entries and length is not None and length <= LONGEST_ARRAY:
        return None
    if len(factors) == 1 and factors[0][1] == 2:
        values, x = knowledge.few_values(factors[0][0]), factors[0][0].poly
        if len(values) == 2:  # The square of what has two values is a line through them.
            return total([variable], x * (values[0] + values[1]) - values[0] * values[1])
    return words.splice(variable, factors)


def _count(variable: Atom, factors: Monomial) -> Poly | None:
    low, high = domain_of(variable).ends
    if functions.is_infinite(high - low):
        return None
    if not signs.sign(high - low + 1) & signs.POSITIVE:
        return NIL
    return high - low + 1 if not factors and is_proper(variable) else None


def is_proper(variable: Atom) -> bool:
    """Does a range end at most one step before it starts? That is assumed of free symbols."""
    low, high = domain_of(variable).ends
    length = high - low + 1
    if functions.is_infinite(length):
        return knowledge.is_ordered(low, high)
    if signs.is_nonnegative(length):
        return True
    if any(name.startswith("#") for name in length.free) or not signs.is_integer(length):
        return False
    if length.atom is None:
        workspace().assumed[length] = None
    return True


def _written_out(variable: Atom, factors: Monomial) -> Poly | None:
    kind, ends, _ = domain_of(variable)
    body = Poly({factors: 1})
    if kind == "range":
        length = (ends[1] - ends[0] + 1).number
        indexes = any(base.op == "entry" for base in walk(body))
        longest = LONGEST_ARRAY * workspace().by_entries if indexes else LONGEST_WRITTEN_OUT
        if length is None or length > longest or not signs.is_integer(ends[0]):
            return None
        ends = tuple(ends[0] + k for k in range(int(length)))
    return add(at(body, variable, value) for value in ends)


def _selected(variable: Atom, factors: Monomial) -> Poly | None:
    """An indicator that holds at one point alone."""
    kind, ends, _ = domain_of(variable)
    if kind == "support" and not any(base.op == "joint" for base, _ in factors):
        return None
    for base, _ in factors:
        if (
            base.op == "is_zero"
            and (line := linear(base.args[0], variable))
            and line[0] in (UNIT, -UNIT)
        ):
            value = -line[1] * line[0]
            if kind == "support":
                return at(Poly({factors: 1}), variable, value)
            if signs.is_integer(value):
                inside = indicators.within(value, *ends)
                return inside and inside * at(Poly({factors: 1}), variable, value)
    return None


def _equated(variable: Atom, factors: Monomial) -> Poly | None:
    """Beside the indicator of u = c, with c fixed, u can be written as c."""
    for gate in (base for base, _ in factors if base.op == "is_zero"):
        moving, fixed = split_terms(gate.args[0], {variable.name})
        others = monomial(factor for factor in factors if factor[0] is not gate)
        for direction in (1, -1):
            inner, seen = (moving * direction).atom, list(walk(others))
            if inner and inner in seen and not any(base.op == "expect" for base in seen):
                with suppress(Undefined):
                    value = replace(others, {inner: fixed * -direction})
                    return total([variable], gate.poly * value) if inner is not variable else None
    return None


def _restricted(variable: Atom, factors: Monomial) -> Poly | None:
    """Split the domain where an indicator or an absolute value changes."""
    kind, (low, high), _ = domain_of(variable)
    body, step = Poly({factors: 1}), int(kind == "range")

    def piece(start: Poly, stop: Poly) -> Poly:
        return over(kind, start, stop, lambda x: at(body, variable, x))

    for edge in _edges(variable, body):
        gaps = [edge - low + step, high - edge]
        open_gaps = [gap for gap in gaps if not knowledge.is_ordered(NIL, gap)]
        if not open_gaps and all(gaps):
            return piece(low, edge) + piece(edge + step, high)
        if (
            open_gaps
            and knowledge.is_ordered(low, high + step)
            and signs.sign(gap := open_gaps[0]) & signs.NOT_ZERO == signs.NOT_ZERO
        ):
            return _in_both_cases(gap, lambda: piece(low, high))
    return None


def _edges(variable: Atom, body: Poly) -> Iterator[Poly]:
    """The last value of the variable before each jump or kink."""
    whole = domain_of(variable).kind == "range"
    for base in walk(body):
        if base.op in ("is_positive", "abs") and base.free <= body.free and not variable.shape:
            inner = base.args[0].atom
            line = linear(powers.inside(inner) if inner else base.args[0], variable)
            if line and (slope := signs.sign(line[0])) in (signs.POSITIVE, signs.NEGATIVE):
                edge = -rational.divide(line[1], line[0])
                if not whole:
                    yield edge
                elif base.op == "is_positive" and signs.is_integer(edge):
                    yield edge - int(slope == signs.NEGATIVE)


def _in_both_cases(gap: Poly, value: Callable[[], Poly]) -> Poly:
    parts, holds = [], indicators.is_positive(gap)
    for case, weight in ((signs.POSITIVE, holds), (signs.NOT_POSITIVE, UNIT - holds)):
        with signs.supposing(gap, case):
            parts.append(weight * value())
    return add(parts)


def _indices(variable: Atom, body: Poly) -> list[tuple[Poly, Poly]]:
    """The indices in which the variable occurs, each with the length of its axis."""
    found: list[tuple[Poly, Poly]] = []
    for base in walk(body):
        if base.op == "entry":
            word = word_of(base)
            found += zip(base.args[:2], (word[0].rows, word[-1].columns), strict=True)
        elif base.op == "slice":
            found += zip(base.args[1:], base.args[0].atoms()[0].shape, strict=False)
    return [(index, size) for index, size in found if variable.name in index.free]


def _shifted(variable: Atom, factors: Monomial) -> Poly | None:
    """Count so that the lowest index is the variable itself."""
    body, (low, high) = Poly({factors: 1}), domain_of(variable).ends
    places = [index for index, _ in _indices(variable, body)]
    places = places or [arg for a in walk(body) if a.op == "apply" for arg in a.args[1:]]
    places = places or [powers.inside(a) for a, e in factors if e < 0 and a.op != "gamma"]
    lines = [line for place in places if (line := linear(place, variable))]
    if not lines or any(slope != lines[0][0] or (c - lines[0][1]).free for slope, c in lines):
        return None
    slope, offset = min(lines, key=lambda line: line[1].constant)
    if slope not in (UNIT, -UNIT) or not signs.is_integer(offset) or (slope, offset) == (UNIT, NIL):
        return None
    ends = [end * slope + (NIL if functions.is_infinite(end) else offset) for end in (low, high)]
    low, high = ends if slope == UNIT else ends[::-1]
    return over("range", low, high, lambda k: at(body, variable, (k - offset) * slope))


def _from_one(variable: Atom, factors: Monomial) -> Poly | None:
    """Run from one to the length of the axis, or to a bare symbol, and mend the edges."""
    body, (low, high) = Poly({factors: 1}), domain_of(variable).ends
    if not factors or functions.is_infinite(low) or not signs.is_integer(low):
        return None
    sizes = [size for _, size in _indices(variable, body) if (size - high).number is not None]
    end = min(sizes, key=lambda size: size.constant) if sizes else high - high.constant
    if absolute((end - high).constant) > LONGEST_EDGE or not end:
        end = high
    if (low, high) == (UNIT, end) or not is_proper(variable):
        return None

    def term(k: Poly) -> Poly:
        return at(body, variable, k)

    def edge(start: Poly, stop: Poly) -> Poly:
        steps = int((stop - start).constant)
        return add(term(start + k + 1) for k in range(steps)) - add(
            term(stop + k + 1) for k in range(-steps)
        )

    with suppress(Undefined):
        if low.number is not None and absolute(low.number) <= LONGEST_EDGE:
            head = edge(NIL, low - 1)
        elif signs.is_nonnegative(low - 1):
            head = over("range", UNIT, low - 1, term)
        else:
            return None
        return edge(end, high) - head + over("range", UNIT, end, term)
    return None


def block_and_place(index: Poly, length: Poly, count: Poly) -> tuple[Poly, Poly]:
    """In which of `count` blocks of that length an index lies, and where in it."""
    if length == UNIT:
        return index, UNIT
    if index.number is not None and length.number:
        block, place = divmod(index.number - 1, length.number)
        return number(block + 1), number(place + 1)
    return atom("block", index, length, count).poly, atom("place", index, length, count).poly


builds("block")(lambda *args: block_and_place(*args)[0])
builds("place")(lambda *args: block_and_place(*args)[1])


def _by_blocks(variable: Atom, factors: Monomial) -> Poly | None:
    """An index into a Kronecker product or a stacked matrix is a pair of indices."""
    body, (low, high) = Poly({factors: 1}), domain_of(variable).ends
    marks = (a for a in walk(body) if a.op in ("block", "place") and a.args[0] == variable.poly)
    if low != UNIT or (mark := next(marks, None)) is None:
        return None
    _, length, count = mark.args
    if high != length * count:
        return None
    pair = [index_up_to(count), index_up_to(length)]
    values = {atom(op, *mark.args): v.poly for op, v in zip(("block", "place"), pair, strict=True)}
    whole = (pair[0].poly - 1) * length + pair[1].poly
    return total(pair, at(replace(body, values), variable, whole))


_RULES: dict[str, Sequence[Callable[[Atom, Monomial], Poly | None]]] = {
    "range": (
        _spliced,
        _selected,
        _count,
        _written_out,
        _by_blocks,
        _equated,
        lambda variable, factors: joints.marginal(variable, factors),
        _restricted,
        lambda variable, factors: series.closed_form(variable, factors),
        _shifted,
        _from_one,
    ),
    "interval": (
        lambda variable, factors: joints.marginal(variable, factors),
        _restricted,
        lambda variable, factors: integrals.closed_form(variable, factors),
    ),
    "set": (_written_out,),
    "support": (_selected, lambda variable, factors: joints.marginal(variable, factors)),
}


builds("sum")(total)
builds("product")(lambda bound, body: product(bound[0], body))


def product(variable: Atom, body: Poly) -> Poly:
    """The exponential of a sum of logarithms, with its sign. Indicators stay in a `product`."""
    kind, ends, _ = domain_of(variable)
    length = (ends[1] - ends[0] + 1).number if kind == "range" else None
    if kind == "set":
        return multiply(at(body, variable, value) for value in ends)
    if length is not None and length <= LONGEST_ARRAY * workspace().by_entries:
        return multiply(at(body, variable, ends[0] + k) for k in range(int(length)))
    weight, factors = rational.factorise(body)
    if not weight:
        return binder("product", [variable], body).poly
    gates, others = split(factors, lambda base: base.op in INDICATORS)
    size = total([variable], powers.log(number(weight)) + powers.exponent_of(others))
    flips = total([variable], powers.count_negative(weight, others))
    kept = (binder("product", [variable], gate.poly).poly for gate, _ in gates)
    return multiply([powers.exp(size), powers.parity(flips), *kept])
