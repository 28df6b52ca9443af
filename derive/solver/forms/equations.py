"""Solve equations `term = 0` for scalars, members of a family, vectors and matrices.

One equation is solved by cancelling what is invertible and collecting what is linear, or by SymPy
if it is scalar. A system is solved by elimination. Inverses that appear are assumed to exist.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product as pairs_of
from types import MappingProxyType
from typing import NamedTuple

from derive.solver.forms.products import MINUS_ONE, Product, chain, key, mentions, replace, write
from derive.solver.forms.scalars import factored, neatest, roots
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import ranges_of, stacked
from derive.terms import (
    ONE,
    ZERO,
    Num,
    Sym,
    Term,
    call,
    name_of,
    shape,
    substitute,
)
from derive.terms.operators import MATRIX_TRAITS
from derive.terms.shapes import rows_and_columns, same_shape, same_size


class Elimination(NamedTuple):
    """One unknown, taken from one equation."""

    unknown: Term  # a symbol, or its general member
    place: int  # of the equation in the system
    equation: Term | None  # with earlier open values put in; None for a value fixed otherwise
    value: Term
    is_open: bool  # does the value hold unknowns that are solved later?
    roots: tuple[
        tuple[Term, Term], ...
    ] = ()  # that a bound or kink chooses from, and their equations

    def whole(self, value: Term | None = None) -> dict[str, Term]:
        """The value of the whole symbol, ready to substitute."""
        return {name_of(self.unknown): stacked(value or self.value, ranges_of(self.unknown))}


def eliminations(
    tidy: Tidy,
    equations: dict[int, Term],
    unknowns: Sequence[Term],
    last: Mapping[Term, int] = MappingProxyType({}),
    earlier: Sequence[Elimination] = (),
) -> Iterator[list[Elimination]]:
    """Each solution of the system, as its steps. Equations that are left over go unchecked.

    Open values are put into the other equations only until all that they hold is solved. Each
    unknown in `last` has one equation to itself, and is left open only if no other can be solved.
    """
    if not unknowns:
        yield list(earlier)
        return
    current = equations
    for step in still_open(earlier, unknowns):
        current = {place: tidy(substitute(e, step.whole())) for place, e in current.items()}
    for step in _next_steps(tidy, current, unknowns, last):
        rest = {place: equation for place, equation in equations.items() if place != step.place}
        others = [unknown for unknown in unknowns if unknown != step.unknown]
        yield from eliminations(tidy, rest, others, last, [*earlier, step])


def still_open(steps: Sequence[Elimination], unknowns: Sequence[Term]) -> list[Elimination]:
    """The steps whose values still depend on the unknowns, directly or through one another."""
    names = set(map(name_of, unknowns))
    block: list[Elimination] = []
    for step in reversed(steps):
        if mentions(step.value, names):
            names.add(name_of(step.unknown))
            block.insert(0, step)
    return block


def _next_steps(
    tidy: Tidy, equations: dict[int, Term], unknowns: Sequence[Term], last: Mapping[Term, int]
) -> list[Elimination]:
    """All roots for one unknown: closed if possible, else from its own equation, and short."""
    own = list(zip(unknowns, equations, strict=False))
    others = [pair for pair in pairs_of(unknowns, equations) if pair not in own]
    choices = []
    for unknown, place in own + others:
        if last.get(unknown, place) != place or (unknown not in last and place in last.values()):
            continue
        later = {name_of(other) for other in unknowns if other != unknown}
        values = isolate(tidy, equations[place], unknown)
        steps = [
            Elimination(unknown, place, equations[place], v, mentions(v, later)) for v in values
        ]
        if steps and not any(step.is_open for step in steps):
            return steps
        if steps:
            choices.append(
                (unknown in last, (unknown, place) in others, steps[0].value.size, steps)
            )
    return min(choices, key=lambda choice: choice[:3])[3] if choices else []


def closed_values(tidy: Tidy, steps: Sequence[Elimination]) -> dict[str, Term]:
    """The value of each whole unknown, free of all the others."""
    values = {name: value for step in steps for name, value in step.whole().items()}
    for _ in steps:
        values = {name: substitute(value, values) for name, value in values.items()}
    return {name: tidy(value) for name, value in values.items()}


def isolate(tidy: Tidy, equation: Term, unknown: Term) -> list[Term]:
    """The values of the unknown at which the equation holds; none if no method applies."""
    if not isinstance(unknown, Sym):
        return _isolate_member(tidy, equation, unknown)
    if not mentions(equation, {unknown.name}):
        return []
    opened = tidy.opening({unknown.name})
    equation = _cancelled(opened, equation)
    if not same_shape(shape(equation), unknown.shape):
        return []
    if (value := _linear(opened, equation, unknown)) is not None:
        return [value]
    if same_size(*rows_and_columns(unknown.shape)):
        inverted = _cancelled(opened, substitute(equation, {unknown.name: unknown**-1}))
        if (value := _linear(opened, inverted, unknown)) is not None and value != ZERO:
            return [_neat(tidy, tidy(value**-1))]
    if len(unknown.shape) == 2:  # X R + C = 0 is linear in the transpose of X.
        mirror = Sym(unknown.name, unknown.shape[::-1])
        mirrored = opened(substitute(equation, {unknown.name: mirror.T}).T)
        if (value := _linear(opened, mirrored, mirror)) is not None:
            return [tidy(value.T)]
    return [] if unknown.shape else [_neat(tidy, root) for root in roots(tidy, equation, unknown)]


def as_symbol(term: Term, unknown: Term) -> tuple[Term, Sym]:
    """The term with a symbol in the place of one member such as θ_k, and that symbol."""
    if isinstance(unknown, Sym):
        return term, unknown
    member = Sym("#member", shape(unknown))
    free = {name_of(i): Sym(f"#{name_of(i)}") for i in unknown.args[1:]}  # A sum may bind these.
    term = replace(substitute(term, free), substitute(unknown, free), member)
    return substitute(term, {mark.name: Sym(name) for name, mark in free.items()}), member


def _isolate_member(tidy: Tidy, equation: Term, unknown: Term) -> list[Term]:
    """Solve for θ_k, in an equation that holds no other member of θ."""
    equation, member = as_symbol(equation, unknown)
    if mentions(equation, {name_of(unknown)}):
        return []
    traits = [call(t, member) for t in MATRIX_TRAITS if tidy.facts.has(name_of(unknown), t)]
    if not member.shape and tidy.signs.nonnegative(unknown):
        traits = [call("<", 0, member)]
    return isolate(tidy.knowing(*traits) if traits else tidy, equation, member)


def _neat(tidy: Tidy, value: Term) -> Term:
    return value if len(shape(value)) > 1 else neatest(value, factored(tidy, value))


def _cancelled(tidy: Tidy, equation: Term) -> Term:
    """The equation without the invertible matrices that all its terms begin with."""
    while products := tidy.products(equation):
        first = products[0].word[:1]
        if not first or any(key(chain(p.word[:1])) != key(first[0]) for p in products):
            break
        if all(product.word == first for product in products):
            if not mentions(first[0], tidy.opened):
                return write([product._replace(word=()) for product in products])
            break
        if not (first[0].op == "pow" or tidy.facts.has(name_of(first[0]), "invertible")):
            break
        equation = tidy.scaled(equation, first[0] ** -1)
    return tidy(equation)


def linear_parts(tidy: Tidy, equation: Term, unknown: Sym) -> tuple[Term, Term] | None:
    """L and r, if the equation is L x + r. L is a scalar where it can be."""
    names, slopes, rest = {unknown.name}, [], []
    for product in tidy.opening(names).products(equation):
        if not mentions(write([product]), names):
            rest.append(product)
            continue
        if not unknown.shape and (unknown, ONE) in product.powers:
            slope = product._replace(powers=tuple(p for p in product.powers if p[0] != unknown))
        elif (product := tidy.as_map(product, names)).word[-1:] == (unknown,):
            slope = product._replace(word=product.word[:-1])
        else:
            return None
        if mentions(write([slope]), names):
            return None
        slopes.append(slope)
    if unknown.shape and any(slope.word for slope in slopes):
        identity = (call("identity", unknown.shape[0]),)
        slopes = [slope._replace(word=slope.word or identity) for slope in slopes]
    return (tidy.shut(write(slopes)), write(rest)) if slopes else None


def _linear(tidy: Tidy, equation: Term, unknown: Sym) -> Term | None:
    parts = linear_parts(tidy, equation, unknown)
    if parts is None or parts[0] == ZERO:
        return None
    slope, right = plainest(tidy.shut, *parts)
    return _neat(tidy.shut, tidy.shut(slope**-1 * right))


def plainest(tidy: Tidy, slope: Term, rest: Term) -> tuple[Term, Term]:
    """The two sides of L x = -r, scaled so that they are shortest."""
    factors = _rescalings(tidy.products(slope), tidy.products(rest))
    pairs = (call("tuple", tidy.scaled(slope, f), tidy.scaled(-rest, f)) for f in factors)
    slope, right = neatest(*pairs).args
    return slope, right


def _rescalings(slopes: list[Product], rest: list[Product]) -> list[Term]:
    """Factors that may make both sides plainer: without a common factor, or without fractions."""
    sign = Num(-1 if sum(p.number < 0 for p in slopes) * 2 > len(slopes) else 1)
    first = slopes[0]._replace(word=())
    common = [power for power in first.powers if all(power in p.powers for p in slopes + rest)]
    reduced = sign / write([Product(abs(first.number), tuple(common))])
    below = {power for p in slopes + rest for power in p.powers if _is_negative(power[1])}
    cleared = [
        base ** (MINUS_ONE * exponent) for base, exponent in sorted(below - {*common}, key=repr)
    ]
    return [reduced, sign / write([Product(powers=tuple(common))]), chain([reduced, *cleared])]


def _is_negative(exponent: Term) -> bool:
    return exponent.op == "neg" or (isinstance(exponent, Num) and exponent.value < 0)
