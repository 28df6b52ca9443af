"""Letters, which are matrices, and words, which are their products.

A vector is a letter with one column, and a family of vectors is the matrix of its members. A
letter's base is a `slice` (the last two axes of a variable), `ones`, a `unit` vector, or a
`table`, which binds two indices and gives any matrix by its entries.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from derive.algebra.form.poly import (
    UNIT,
    Atom,
    Poly,
    Rational,
    absolute,
    atom,
    binder,
    domain_of,
    only,
    tidy,
)
from derive.algebra.form.workspace import remembered, workspace

Entries: TypeAlias = Callable[[Poly, Poly], Poly]


class Letter(NamedTuple):
    """A matrix, its inverse, or a fractional power of it between the two."""

    base: Atom
    transposed: bool = False
    power: Rational = 1

    @property
    def rows(self) -> Poly:
        return self.base.shape[self.transposed]

    @property
    def columns(self) -> Poly:
        return self.base.shape[not self.transposed]

    @property
    def T(self) -> Letter:
        if is_symmetric(self.base):
            return self
        return Letter(self.base, not self.transposed, self.power)

    @property
    def inverse(self) -> Letter:
        if has(self.base, "orthonormal"):
            return self.T
        return Letter(self.base, self.transposed, -self.power)


Word: TypeAlias = tuple[Letter, ...]
Words: TypeAlias = dict[Word, Poly]  # a sum of words, with scalar coefficients


def shaped(base: Atom, rows: Poly, columns: Poly = UNIT) -> Atom:
    base.shape = rows, columns
    return base


def ones(size: Poly) -> Letter:
    return Letter(shaped(atom("ones", size), size))


def unit(size: Poly, place: Poly) -> Letter:
    return Letter(shaped(atom("unit", size, place), size))


def table(indices: Sequence[Atom], body: Poly) -> Atom:
    made = binder("table", indices, body)
    made.shape = tuple(domain_of(index).ends[1] for index in indices)
    return made


def as_element(of: Atom) -> tuple[Atom, tuple[Poly, ...]] | None:
    """The variable and indices, if the atom is a variable or one of its entries."""
    if of.op == "variable":
        return of, ()
    if of.op != "entry" or len(of.name) > 1:
        return None
    (letter,) = word_of(of)
    if letter.base.op != "slice" or letter.power != 1:
        return None
    variable = variable_of(letter)
    last = of.args[1::-1] if letter.transposed else of.args[:2]
    return variable, (*letter.base.args[1:], *last)[: len(variable.shape)]


def variable_of(letter: Letter) -> Atom:
    """The variable of a slice; any other base stands for itself."""
    return only(letter.base.args[0]) if letter.base.op == "slice" else letter.base


def has(base: Atom, trait: str) -> bool:
    """Do the facts give this trait to a variable, or to the variable of a slice?"""
    variable = only(base.args[0]) if base.op == "slice" else base
    if variable.op != "variable":
        return False
    if variable.domain is None:
        return workspace().facts.has(variable.name, trait)
    inherited = trait == "symmetric" if variable.domain.kind == "point" else trait != "random"
    return inherited and workspace().facts.has(variable.domain.like, trait)


def is_diagonal(matrix: Atom) -> bool:
    """Does each term of a table hold the indicator that its two indices are equal?"""
    i, j = matrix.bound
    gaps = (i.poly - j.poly, j.poly - i.poly)
    return all(
        any(base.op == "is_zero" and base.args[0] in gaps for base, _ in factors)
        for factors in matrix.args[0].terms
    )


@remembered
def is_symmetric(base: Atom) -> bool:
    if base.shape[0] != base.shape[1]:
        return False
    if base.op == "table":
        return is_diagonal(base) or table(base.bound[::-1], base.args[0]) is base
    return has(base, "symmetric")


def transpose(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def word_of(of: Atom) -> Word:
    bases = of.args[2:] if of.op == "entry" else of.args
    return tuple(Letter(only(base), *how) for base, how in zip(bases, of.name, strict=True))


def powered(letter: Letter, power: Rational) -> Word:
    whole, part = divmod(absolute(power), 1)
    direction = 1 if power > 0 else -1
    exponents = [1] * int(whole) + [tidy(part)] * bool(part)
    return tuple(letter._replace(power=tidy(direction * exponent)) for exponent in exponents)


def rotations(word: Word) -> list[Word]:
    return [word[at:] + word[:at] for at in range(len(word))]
