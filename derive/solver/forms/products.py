"""Sums of products: the form in which the solver holds an expression, and how it is written.

The prover's normal form multiplies everything out. A handout must not, so here a bracket, a sum
over an index and an inner product each stay one factor. Equal forms mean equal values; different
forms mean nothing.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from derive.terms import (
    ONE,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    fresh,
    name_of,
    rename,
    rewrite,
    shape,
    subterms,
)
from derive.terms.operators import BINDERS

EULER = call("exp", 1)  # the base under which exponentials are kept
MINUS_ONE, HALF = Num(-1), Num(Fraction(1, 2))

Power = tuple[Term, Term]


class Product(NamedTuple):
    """number × scalar bases to their exponents × a word of arrays, in order."""

    number: Fraction = Fraction(1)
    powers: tuple[Power, ...] = ()
    word: tuple[Term, ...] = ()

    def scaled(self, factor: Fraction | int) -> Product:
        return self._replace(number=self.number * factor)

    def split(self, names: Collection[str]) -> tuple[Product, Product]:
        """The scalars that are free of the names, and the rest."""
        free = tuple(p for p in self.powers if not mentions(call("pow", *p), names))
        rest = tuple(p for p in self.powers if p not in free)
        return Product(self.number, free), Product(Fraction(1), rest, self.word)


def mentions(term: Term, names: Collection[str]) -> bool:
    return not free_symbols(term).keys().isdisjoint(names)


def replace(term: Term, part: Term, other: Term) -> Term:
    return rewrite(term, lambda inner: other if inner == part else inner)


def free_letter(*terms: Term) -> Sym:
    """An index that occurs nowhere in the terms."""
    taken = {part.name for part in subterms(call("tuple", *terms)) if isinstance(part, Sym)}
    return fresh(Sym(next((letter for letter in "ijklrstu" if letter not in taken), "i")), taken)


def has_inverse(term: Term) -> bool:
    return any(part.op == "pow" and shape(part) for part in subterms(term))


def is_inner(term: Term) -> bool:
    """Is it a row, perhaps some matrices, and a column?"""
    return term.op == "mul" and not shape(term) and all(map(shape, term.args))


@lru_cache(maxsize=8192)
def key(term: Term) -> Hashable:
    """The same for terms that differ in the order of scalars or the names of bound indices."""
    if term.op in BINDERS:
        variable, domain, body = term.args
        placeholder = Sym(f"#{_binder_depth(body)}", shape(variable))
        return term.op, key(domain), key(rename(body, name_of(variable), placeholder))
    if term.op == "add":
        return "add", frozenset(map(key, term.args))
    if term.op == "mul":
        scalars = frozenset(key(arg) for arg in term.args if not shape(arg))
        return "mul", scalars, tuple(key(arg) for arg in term.args if shape(arg))
    return (term.op, *map(key, term.args)) if term.args else term


def _binder_depth(term: Term) -> int:
    return (term.op in BINDERS) + max(map(_binder_depth, term.args), default=0)


def write(products: Sequence[Product]) -> Term:
    """The sum as a lecturer lays it out."""
    if len(products) == 2 and products[0].number < 0 < products[1].number:
        products = products[::-1]
    return _joined("add", [_write_product(product) for product in products], ZERO)


def chain(factors: Iterable[Term]) -> Term:
    return _joined("mul", list(factors), ONE)


def _joined(op: str, terms: Sequence[Term], neutral: Term) -> Term:
    return Call(op, tuple(terms)) if len(terms) > 1 else terms[0] if terms else neutral


def _write_product(product: Product) -> Term:
    """Small factors share a fraction in front, and the large ones follow it."""
    if not product.powers and not product.word:
        return Num(product.number)
    if product.number < 0:
        return -_write_product(product.scaled(-1))
    product = _under_one_root(product)
    above: list[Term] = [Num(product.number.numerator)]
    below: list[Term] = [Num(product.number.denominator)]
    for base, exponent in product.powers:
        opposite = _opposite(exponent) if base != EULER else None
        (below if opposite else above).append(_write_power(base, opposite or exponent))
    above, below = (sorted((f for f in side if f != ONE), key=_bulk) for side in (above, below))
    if not below:
        return chain([*above, *product.word])
    plain = all(_bulk(factor) <= _BRACKET for factor in below)
    after = [factor for factor in above if plain and _bulk(factor) > _BRACKET]
    fraction = chain(f for f in above if f not in after) / chain(below)
    return chain([fraction, *after, *product.word])


def _under_one_root(product: Product) -> Product:
    """Factors with one fractional exponent share it."""
    number = product.number
    powers: list[Power] = []
    roots: dict[Term, list[Power]] = {}
    for base, exponent in product.powers:
        if isinstance(base, Num) and exponent == HALF and number.denominator % base.value == 0:
            number, exponent = number * base.value, Num(-HALF.value)
        size = _opposite(exponent) or exponent
        is_root = size.op == "div" or (isinstance(size, Num) and size.value.denominator > 1)
        if is_root and base != EULER:
            roots.setdefault(size, []).append((base, ONE if size is exponent else MINUS_ONE))
        else:
            powers.append((base, exponent))
    for size, members in roots.items():
        if all(sign == MINUS_ONE for _, sign in members):
            members, size = [(base, ONE) for base, _ in members], -size
        powers.append((_write_product(Product(powers=tuple(members))), size))
    return Product(number, tuple(powers), product.word)


def _opposite(exponent: Term) -> Term | None:
    if isinstance(exponent, Num):
        return Num(-exponent.value) if exponent.value < 0 else None
    return exponent.args[0] if exponent.op == "neg" else None


def _write_power(base: Term, exponent: Term) -> Term:
    if base == EULER:
        return call("exp", exponent)
    if exponent == HALF:
        return call("sqrt", base)
    return base if exponent == ONE else base**exponent


_NUMBER, _SYMBOL, _BRACKET, _TALL_BRACKET, _FUNCTION, _OPEN = range(6)


def _bulk(factor: Term) -> int:
    if factor.op in ("pow", "sqrt", "index"):
        return max(_SYMBOL, min(_bulk(factor.args[0]), _FUNCTION))
    if not factor.args:
        return _NUMBER if isinstance(factor, Num) else _SYMBOL
    if factor.op == "add":
        return _TALL_BRACKET if contains(factor, "div") else _BRACKET
    return _OPEN if factor.op in BINDERS else _FUNCTION
