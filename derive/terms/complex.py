"""Complex numbers, for engines that know only real ones: take the real and imaginary parts.

The unit i is an opaque constant, and conjugates and parts are opaque functions. That is sound, but
weak. `in_parts` makes an equation that has them into one between pairs of real terms.

An identity in sums, products and exponentials that holds for real values of a symbol holds for
complex ones too. So a symbol needs two parts only under a conjugate, a part or a modulus.

Blind spot: logarithms, roots and unknown functions of a complex number.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from functools import cache, reduce

from derive.terms.binding import free_symbols, name_of
from derive.terms.kinds import Piece, Sure, opaque_function, spelling
from derive.terms.shapes import shape
from derive.terms.term import ONE, ZERO, Call, Num, Sym, Term, call, map_args, rewrite, subterms

Parts = tuple[Term, Term]

_CAUSE = "these complex numbers cannot be taken apart"
_UNIT, CONJUGATE, REAL_PART, IMAGINARY_PART = (
    opaque_function(Piece(name, _CAUSE, Sure.CONSTANT))
    for name in ("i", r"\operatorname{conj}", r"\operatorname{Re}", r"\operatorname{Im}")
)
UNIT = call("apply", _UNIT)
_NAMES = {name_of(term) for term in (UNIT, CONJUGATE, REAL_PART, IMAGINARY_PART)}
_USUALLY_COMPLEX = ("z", "w")
_HIGHEST_POWER = 8
_LARGEST = 3000
# Operators that are linear in one argument, with its place.
_LINEAR = {
    **dict.fromkeys(["neg", "transpose", "trace", "index", "derivative", "expect"], 0),
    **dict.fromkeys(["sum", "integral", "limit", "at", "array"], 2),
}


class NoParts(Exception):
    """The term has something complex that cannot be taken apart."""


def is_complex(term: Term) -> bool:
    return not _NAMES.isdisjoint(free_symbols(term))


def in_parts(equation: Term, stated_real: Container[str]) -> tuple[Term, list[Sym]]:
    """The same equation between real terms, and the symbols that their places show to be real."""
    free = free_symbols(equation)
    inside = {name for part in _not_holomorphic(equation) for name in free_symbols(part)} - _NAMES
    parts = (p for p in subterms(equation) if p.args[:1] in ((REAL_PART,), (IMAGINARY_PART,)))
    with_parts = {name_of(part.args[1]) for part in parts}  # whatever was once said of them
    unsaid = {n for n in inside & free.keys() if n not in stated_real or n in with_parts}
    real = unsaid & {name for part in _written_as_real(equation) for name in free_symbols(part)}
    real = {name for name in real if spelling(name).partition("_")[0] not in _USUALLY_COMPLEX}
    left, right = map(_Splitter(unsaid - real).parts, equation.args)
    if left[1] == right[1] == ZERO:
        sides = [left[0], right[0]]
    else:
        like = equation.args[0] if shape(equation.args[0]) else equation.args[1]
        sides = [_stacked(parts, like) for parts in (left, right)]
    return Call("=", tuple(sides)), [symbol for name, symbol in free.items() if name in real]


def with_conjugates_inside(term: Term) -> Term:
    """Where there are no parts to take, conjugates can still go down to the symbols."""
    return rewrite(term, lambda part: _conjugate(part.args[1]) if _is_conjugate(part) else part)


def _is_conjugate(term: Term) -> bool:
    return term.op == "apply" and term.args[0] == CONJUGATE


def _conjugate(term: Term) -> Term:
    if isinstance(term, Num) or term == UNIT:
        return term if isinstance(term, Num) else -UNIT
    if term.op in ("add", "mul", "neg", "div", "exp"):
        return map_args(term, _conjugate)
    if term.op in ("sum", "product"):
        return call(term.op, *term.args[:2], _conjugate(term.args[2]))
    if term.op == "pow" and not is_complex(term.args[1]):
        return _conjugate(term.args[0]) ** term.args[1]
    return term.args[1] if _is_conjugate(term) else call("apply", CONJUGATE, term)


def _not_holomorphic(term: Term) -> Iterator[Term]:
    return (part for part in subterms(term) if part.op == "abs" or _takes_apart(part))


def _takes_apart(term: Term) -> bool:
    """Whether it is a conjugate, or a real or imaginary part."""
    return bool(term.args[1:]) and name_of(term) in _NAMES


def _written_as_real(term: Term) -> Iterator[Term]:
    """Angles, indices, and the terms of `a + bi`."""
    for part in subterms(term):
        if part.op in ("sin", "cos") or (part.op == "exp" and is_complex(part)):
            yield part
        elif part.op == "index":
            yield from part.args[1:]
        elif part.op in ("add", "mul") and any(map(_is_imaginary, part.args)):
            yield rewrite(part, lambda inner: ONE if _takes_apart(inner) else inner)


def _is_imaginary(term: Term) -> bool:
    return term == UNIT or (term.op in ("neg", "mul") and any(map(_is_imaginary, term.args)))


def _part_of(symbol: Sym, part: Sym) -> Term:
    own = spelling(symbol.name)
    return Sym(symbol.name.replace(own, f"{spelling(part.name)} {own}"), symbol.shape)


def _stacked(parts: Parts, like: Term) -> Term:
    zero = ZERO * call("ones", *shape(like)) if shape(like) else ZERO
    return call("matrix", *(call("tuple", zero if part == ZERO else part) for part in parts))


def _sum(*terms: Term) -> Term:
    kept = [term for term in terms if term != ZERO] or [ZERO]
    return call("add", *kept) if kept[1:] else kept[0]


def _product(a: Term, b: Term) -> Term:
    return ZERO if ZERO in (a, b) else b if a == ONE else a if b == ONE else a * b


def _minus(term: Term) -> Term:
    return term if term == ZERO else -term


def _times(one: Parts, other: Parts) -> Parts:
    (a, b), (c, d) = one, other
    return _sum(_product(a, c), _minus(_product(b, d))), _sum(_product(a, d), _product(b, c))


def _squared_modulus(z: Parts) -> Term:
    if any(map(shape, z)):
        raise NoParts
    return _sum(*(_product(part, part) for part in z))


def _inverse(z: Parts) -> Parts:
    scale = ONE / (z[0] if z[1] == ZERO else _squared_modulus(z))
    return (scale, ZERO) if z[1] == ZERO else _times((scale, ZERO), (z[0], -z[1]))


def _exp(z: Parts) -> Parts:
    size = ONE if z[0] == ZERO else call("exp", z[0])
    return _product(size, call("cos", z[1])), _product(size, call("sin", z[1]))


class _Splitter:
    def __init__(self, complex_names: set[str]) -> None:
        self._complex = complex_names
        self.parts = cache(self._bounded)

    def _bounded(self, term: Term) -> Parts:
        names = free_symbols(term).keys()
        if names.isdisjoint(_NAMES) and names.isdisjoint(self._complex) and term.op != "tuple":
            return term, ZERO
        parts = self._parts(term)
        if sum(part.size for part in parts) > _LARGEST:
            raise NoParts
        return parts

    def _parts(self, term: Term) -> Parts:
        if isinstance(term, Sym):
            return _part_of(term, REAL_PART), _part_of(term, IMAGINARY_PART)
        if term.op == "apply" and name_of(term) in _NAMES:
            re, im = self.parts(term.args[1]) if term.args[1:] else (ZERO, ONE)
            table = {CONJUGATE: (re, _minus(im)), REAL_PART: (re, ZERO), IMAGINARY_PART: (im, ZERO)}
            return table.get(Sym(name_of(term)), (re, im))
        if term.op in (*_LINEAR, "apply"):
            return self._linear(term, _LINEAR.get(term.op, 0))
        args = [self.parts(arg) for arg in term.args]
        match term.op, args:
            case "add", _:
                return _sum(*(re for re, _ in args)), _sum(*(im for _, im in args))
            case "tuple" | "matrix", _:
                re, im = (Call(term.op, column) for column in zip(*args, strict=True))
                return re, im
            case "mul", _:
                return reduce(_times, args)
            case "div", [top, bottom]:
                return _times(top, _inverse(bottom))
            case "exp", [z]:
                return _exp(z)
            case "abs", [z]:
                return call("sqrt", _squared_modulus(z)), ZERO
            case "pow", _:
                return self._power(*term.args)
        raise NoParts

    def _linear(self, term: Term, place: int) -> Parts:
        before, after = term.args[:place], term.args[place + 1 :]
        if any(self.parts(other) != (other, ZERO) for other in (*before, *after)):
            raise NoParts
        re, im = (
            part if part == ZERO else Call(term.op, (*before, part, *after))
            for part in self.parts(term.args[place])
        )
        return re, im

    def _power(self, base: Term, power: Term) -> Parts:
        count = power.args[0] if power.op == "neg" else power
        if not isinstance(count, Num) or count.value not in range(1, _HIGHEST_POWER + 1):
            raise NoParts
        if base.op == "abs" and power == Num(2):
            return _squared_modulus(self.parts(base.args[0])), ZERO
        raised = reduce(_times, [self.parts(base)] * int(count.value))
        return raised if count is power else _inverse(raised)
