"""The atoms and chains that a formula's text gives."""

import pytest

from derive.syntax import chains, scan


def atoms_of(text):
    return scan(text, 0, len(text))


def outline(atoms):
    """What the atoms are, without where they stand."""
    return [
        (a.kind, a.text, [outline(p) for p in a.parts], outline(a.sub or []), outline(a.sup or []))
        for a in atoms
    ]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\dfrac12", r"\frac{1}{2}"),
        (r"{a \over b}", r"\frac{a}{b}"),
        (r"\left( x \right)", "(x)"),
        (r"||x||", r"\|x\|"),
        (r"\lvert a \rvert \lvert b \rvert", "|a| |b|"),
        ("θ₁² ≤ 1", r"\theta_1^2 \le 1"),
        (r"\underbrace{x}_{\text{noise}}", "x"),
        ("1{,}000", "1000"),
        ("0{,}5", "0.5"),
    ],
)
def test_spellings_of_one_thing_agree(typed, plain):
    assert outline(atoms_of(typed)) == outline(atoms_of(plain))


def test_a_bracket_with_no_partner_stays_a_sign():
    assert [atom.sign for atom in atoms_of("(a + b")] == ["(", "", "+", ""]


@pytest.mark.parametrize(
    ("text", "signs"),
    [
        (r"a &= b \\ &= c", [2]),
        (r"a &= b \\ &+ c", [1]),
        (r"a = 1, b = 2", [1, 1]),
        (r"i = 1, \dots, n", [1]),
        (r"a = b \Rightarrow c < d \le e", [1, 2]),
    ],
)
def test_chains(text, signs):
    assert [len(chain.signs) for chain in chains(atoms_of(text))] == signs
