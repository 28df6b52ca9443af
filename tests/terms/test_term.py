"""What a term remembers makes no difference to what it is."""

from fractions import Fraction

from derive.terms import Num, Sym, call, subterms

x, y = map(Sym, "xy")


def test_subterms_keep_their_order_when_a_part_was_walked_before():
    product = x * y
    whole = call("exp", product) + x
    assert subterms(product) == (product, x, y)
    for _ in range(2):
        assert subterms(whole) == (whole, call("exp", product), product, x, y, x)


def test_equal_terms_keep_the_places_of_their_own_parts():
    first, second = (call("exp", x.at(span)) for span in ((0, 1), (5, 6)))
    assert first == second
    assert [subterms(term)[1].span for term in (first, second)] == [(0, 1), (5, 6)]


def test_a_whole_number_is_the_same_however_it_is_given():
    assert len({Num(2), Num(Fraction(4, 2)), Num(2).at((0, 1))}) == 1
    assert Num(2) != Num(Fraction(2, 3))
