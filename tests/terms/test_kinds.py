"""A name shows its kind, and gives back its spelling."""

import pytest

from derive.terms import kinds
from derive.terms.kinds import Kind, Piece


@pytest.mark.parametrize("plain", ["f", r"\hat{f}", r"\mathrm{Var}_{n}"])
def test_namesakes_differ_and_share_a_spelling(plain):
    names = {plain, kinds.twin(plain), kinds.twin(plain, 2), kinds.function(plain).name}
    assert len(names) == 4
    assert set(map(kinds.spelling, names)) == {plain}
    assert sum(map(kinds.is_function, names)) == 1


def test_each_kind_is_known_again():
    piece = Piece(r"\foo{x}", "a cause: with a colon")
    made = {
        Kind.FUNCTION: kinds.function("Z"),
        Kind.OPAQUE: kinds.opaque_function(piece),
        Kind.NORMALISER: kinds.normaliser(3),
        Kind.SIZE_TO_FIND: kinds.size_to_find(3),
        Kind.UNNAMED_SIZE: kinds.unnamed_size(3),
    }
    assert [kinds.kind_of(symbol.name) for symbol in made.values()] == list(made)
    assert kinds.piece_of(made[Kind.OPAQUE].name) == piece
