"""The kinds of symbol, and the only code that knows how a name shows its kind.

The engines tell symbols apart by name alone, so the function f and the value f need two names.
Each kind therefore has a mark in its name.
"""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from derive.terms.term import Shape, Sym

_UNNAMED = r"\mathrm{dim}"
_NORMALISER = "{Z_{"
_TWIN = "{}"
_RUN = "_:"
_PIECE = re.compile(r"\{⟦(.*)⟧(\w+):(.*)\}", re.DOTALL)


class Kind(Enum):
    VALUE = ""
    OPAQUE = "{⟦"  # the function that stands for a piece of a formula that was not read
    NORMALISER = _NORMALISER  # the unknown constant of a proportionality
    FUNCTION = "{"
    SIZE_TO_FIND = "?"  # none is left once shapes are inferred
    UNNAMED_SIZE = _UNNAMED  # a size that the note does not name


class Sure(Enum):
    """What is known of a piece that was not read."""

    NOTHING = 0
    NUMBER = 1  # it is no array
    CONSTANT = 2  # and it depends on nothing but its arguments


class Piece(NamedTuple):
    """What was not read, why not, and what is sure of it all the same."""

    spelling: str
    cause: str
    sure: Sure = Sure.NOTHING

    @property
    def is_fixed(self) -> bool:
        """Whether it hides no symbol: it depends on the arguments that it is given alone."""
        return self.sure is Sure.CONSTANT


@lru_cache(maxsize=4096)
def kind_of(name: str) -> Kind:
    return next((kind for kind in Kind if kind.value and name.startswith(kind.value)), Kind.VALUE)


def is_function(name: str) -> bool:
    return kind_of(name) in (Kind.FUNCTION, Kind.OPAQUE, Kind.NORMALISER)


def is_internal(name: str) -> bool:
    """Is it the name of a symbol that no note has, and so means nothing to a reader?"""
    return kind_of(name) in (Kind.UNNAMED_SIZE, Kind.NORMALISER)


def is_twin(name: str) -> bool:
    return name.endswith(_TWIN)


def spelling(name: str) -> str:
    """The name as the note spells it, which a function and a twin share with the plain value."""
    if piece := piece_of(name):
        return piece.spelling
    while is_twin(name) or is_function(name):
        name = name.removesuffix(_TWIN) if is_twin(name) else name[1:-1]
    return name


@lru_cache(maxsize=4096)
def piece_of(name: str) -> Piece | None:
    found = _PIECE.fullmatch(name)
    return found and Piece(found[1], found[3], Sure[found[2]])


def function(name: str, shape: Shape = ()) -> Sym:
    """The function that is spelt like this value. It has the shape of its result."""
    return Sym(f"{{{name}}}", shape)


def twin(name: str, number: int = 1) -> str:
    """Another name with the same spelling, as for a scalar x beside the family of the x_i."""
    return name + _TWIN * number


def family_of_run(name: str) -> str:
    """The runs y_{a:b} are a family of their own, with two indices. Empty for any other name."""
    return name.removesuffix(_RUN) if name.endswith(_RUN) else ""


def opaque_function(piece: Piece, shape: Shape = ()) -> Sym:
    return function(f"⟦{piece.spelling}⟧{piece.sure.name}:{piece.cause}", shape)


def normaliser(number: int) -> Sym:
    return Sym(f"{_NORMALISER}{number}}}}}")


def size_to_find(key: object = "") -> Sym:
    return Sym(f"?{key}")


def unnamed_size(number: int) -> Sym:
    return Sym(f"{_UNNAMED}_{{{number}}}")
