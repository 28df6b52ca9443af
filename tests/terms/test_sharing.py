"""Terms that share their parts are far too large to write out. Nothing here would end if it did."""

import pickle

import pytest

from derive.algebra import prove, simplify
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import (
    Facts,
    Num,
    Sym,
    call,
    contains,
    free_symbols,
    lower,
    rename,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.latex import latex
from derive.terms.to_sympy import to_sympy

x, y, i, j, n = map(Sym, "xyijn")
A = Sym("A", (n, n))
POSITIVE = Facts([call("<", 0, x)])


def iterated(step, start=x, times=40):
    for _ in range(times):
        start = step(start)
    return start


def total(index, body):
    return call("sum", index, call("range", 1, 2), body)


STEPS = {
    "squares": lambda t: t**2 + t,
    "products": lambda t: t * t + t,
    "newton": lambda t: (t + 2 / t) / 2,
    "binders": lambda t: total(i, t * i) + total(j, t * j),
    "derived": lambda t: call("sigmoid", t) * t,
}
each_step = pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)


@each_step
def test_shared_terms_are_measured_and_compared(step):
    term = iterated(step)
    assert term.size > 2**40
    assert len(subterms(term)) < 1500
    assert len({term, iterated(step), pickle.loads(pickle.dumps(iterated(step, times=30)))}) == 2
    assert term != iterated(step, y)
    assert (list(free_symbols(term)), shape(term), contains(term, "det")) == (["x"], (), False)


@each_step
def test_changes_keep_the_sharing(step):
    term, other = iterated(step), iterated(step, y)
    assert substitute(term, {"x": y}) == rename(term, "x", y) == other
    assert rewrite(term, lambda part: y if part == x else part) == other
    assert list(free_symbols(substitute(term, {"x": i + j}))) == ["i", "j"]
    assert not contains(lower(term), "sigmoid")


def test_what_is_too_long_is_not_printed():
    term = iterated(STEPS["newton"])
    assert (latex(term), repr(term)) == (r"\dots", "div(...)")
    with pytest.raises(ValueError, match="too long"):
        to_sympy(term)


def test_a_continued_fraction_is_printed_in_one_pass():
    assert latex(iterated(lambda t: t / y)).count("frac") == 40


@each_step
def test_the_engines_come_to_an_end(step):
    term = iterated(step)
    claim = call("=", term, term + 1)
    assert prove(claim, POSITIVE, thorough=True) is None
    assert not isinstance(examine(claim, POSITIVE), Agreement)
    assert simplify(term, POSITIVE) is term
    assert prove(call("=", x + x, 2 * x), POSITIVE.plus(call("<", 0, term)))


def test_newton_iterates_are_evaluated():
    root = iterated(STEPS["newton"], times=26)
    assert isinstance(examine(call("<", root**2, 3), POSITIVE), Agreement)
    assert isinstance(examine(call("=", root**2, 3), POSITIVE), Disagreement)


@pytest.mark.parametrize(
    "term",
    [
        call("trace", iterated(lambda t: t * t + t, A)),
        call("derivative", iterated(STEPS["products"]), x),
        call("integral", y, call("interval", 0, 1), iterated(lambda t: t * x * x + t, y)),
        call("expect", iterated(STEPS["products"], y)),
        iterated(lambda t: t * t, Num(2) ** 9999, times=9),
        iterated(lambda t: call("variance", t * y), y, times=30),
        iterated(lambda t: call("derivative", t, x), call("sin", x) / (1 + call("exp", x)), 30),
    ],
    ids=["matrices", "slope", "integral", "mean", "number", "variances", "derivatives"],
)
def test_growing_work_is_counted(term):
    claim, facts = call("=", term, x), POSITIVE.plus(call("~", y, call("normal", 0, 1)))
    assert prove(claim, facts, thorough=True) is None
    assert isinstance(examine(claim, facts), Disagreement | Undecided)
