"""Words that say what the arguments of a law are, and words that only seem to."""

import pytest

import derive

CASES = [
    ("The second argument of a normal is its standard deviation.", "N(0, s)", "", "s^2", "s"),
    ("We parametrise the normal by its mean and precision.", "N(0, s)", "", "1/s", "s"),
    ("We parametrise the normal by its mean and precision.", "N(0, s^2)", "", "s^2", "1/s^2"),
    ("Precision helps us to parametrise a normal prior.", "N(0, s)", "", "s", "1/s"),
    ("A gamma has its scale first.", r"\mathrm{Gamma}(s, k)", "", "k s^2", "s/k^2"),
    ("", r"\mathrm{Gamma}(s, k)", "with mean $s$ and shape $k$", "s^2/k", "s/k^2"),
    ("", r"\mathrm{Laplace}(0, s)", "with rate $s$", "2/s^2", "2 s^2"),
    ("An exponential is written with its mean.", r"\mathrm{Exp}(s)", "", "s^2", "1/s^2"),
]


@pytest.mark.parametrize(("before", "law", "after", "right", "wrong"), CASES)
def test_the_variance_follows_the_words(before, law, after, right, wrong):
    def verdict(variance):
        note = rf"Let $s > 0$ and $k > 0$. {before} Let $X \sim {law}$ {after}. Then"
        return (
            derive.check(text=rf"{note} $$\operatorname{{Var}}(X) = {variance}$$").steps[-1].verdict
        )

    assert verdict(right) == "proved"
    assert verdict(wrong) not in ("proved", "tested")


def test_a_law_in_roles_that_we_cannot_convert_is_not_stated():
    note = r"Let $X \sim \mathrm{Beta}(m, k)$%s. Then $$\mathbb{E}[X] = \frac{m}{m + k}$$"
    assert derive.check(text=note % "").steps[-1].verdict == "proved"
    described = note % " with mean $m$ and precision $k$"
    assert derive.check(text=described).steps[-1].verdict not in ("proved", "tested")
