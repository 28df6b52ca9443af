"""How rows, gaps, words and margins come apart into chains."""

import pytest

from derive.syntax import chains, scan, walk, written


def chains_of(text):
    return chains(scan(text, 0, len(text)))


def laid_out(text):
    """Each chain on one line, without spaces."""

    def line(chain):
        signs = ["", *(sign.sign for sign in chain.signs)]
        sides = map(written, chain.sides)
        return "".join(sign + side for sign, side in zip(signs, sides, strict=True))

    return [line(chain).replace(" ", "") for chain in chains_of(text)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"a = 2 & b + \\ & c", ["a=2b+c"]),
        (r"a = & [b + \right. \\ & \left. c]", ["a=[b+c]"]),
        (r"a &= b \\ & c \\ &= d", ["a=bc=d"]),
        (r"a &= b \\ c \\ &= d", ["a=b", "c=d"]),
        (r"& a \\ &= b \\ & c \\ &= d", ["a=b", "c=d"]),
        (r"a &= b \\ & 0 & c > 1", ["a=b", "0", "c>1"]),
        (r"a &= b & c &= d \\ &= e & &= f", ["a=b=e", "c=d=f"]),
        (r"a &= b & -c &= d", ["a=b", "-c=d"]),
        (r"a = b \quad = c", ["a=b=c"]),
        (r"a = b ~~~~ c = d", ["a=b", "c=d"]),
        (r"a = b ~~ c", ["a=bc"]),
        (r"(2)~~ a = b", ["a=b"]),
        (r"a = \sum_i \quad b_i", [r"a=\sum_{i}b_{i}"]),
        (r"a &= b \\ &\vdots \\ &= c", ["a=b=c"]),
        (r"a &= b \displaybreak[0] \\ &= c (\#eq:last)", ["a=b=c"]),
        (r"a = 1,5 \cdot 2 = 3", [r"a=1,5\cdot2=3"]),
        (r"a = \left.2 x\right|_0^1", [r"a=\left.2x\right|_{0}^{1}"]),
        (r"a &= b \\ \intertext{drop $c$ and get} &= d", ["a=b=d"]),
        (r"a = b \text{ puisque } c = 0", ["a=b", "c=0"]),
        (r"a \equiv b = c \pmod{7}", [r"a\congb\congc\pmod7"]),
        (r"a = b \bmod 7", [r"a=b\bmod7"]),
    ],
)
def test_chains(text, found):
    assert laid_out(text) == found


@pytest.mark.parametrize(
    "text",
    [
        r"P(\text{no rain today}) = q",
        r"\text{total mass} &= m",
        r"a = 2 \times \text{side length}",
        r"a = 4 \text{ square miles}",
        r"\text{the mean of } X = m",
    ],
)
def test_words_in_an_expression_stay_there(text):
    [chain] = chains_of(text)
    assert r"\text" in "".join(map(written, chain.sides))


@pytest.mark.parametrize(
    "remark", [r"\text{ by symmetry}", r"\quad \text{symmetry again}", r"&& (\text{by symmetry})"]
)
def test_words_in_the_margin_are_kept_beside_their_step(remark):
    [chain] = chains_of(rf"a &= b \\ &= c {remark} \\ &= d")
    assert list(map(written, chain.sides)) == list("abcd")
    assert "symmetry" in chain.remarks
    assert [(margin.step, margin.between_rows) for margin in chain.margins] == [(1, False)]


def test_formulas_in_the_margin_and_between_rows_are_kept():
    main, between = chains_of(r"a &= b & (b > 0) \\ \intertext{where $b = 2$} &= c")
    assert [margin.between_rows for margin in main.margins] == [False, True]
    assert written(main.margins[0].atoms) == "(b > 0)"
    assert (between.beside, between.lead) == (main, "where")


def test_labels_on_braces_and_signs_are_kept():
    [chain] = chains_of(r"a \overset{(1)}{=} \underbrace{b - b}_{= 0} + \cancelto{1}{c}")
    braces = [brace for atom in walk(chain.sides[1]) for brace in atom.braces]
    labels = [(written(held), written(label)) for held, label in braces]
    assert labels == [("{b - b}", "= 0"), ("c", "1")]
    assert written(chain.signs[0].sup) == "(1)"
