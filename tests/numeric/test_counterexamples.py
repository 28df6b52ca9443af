"""A counterexample has small sizes, small values, and only names that the reader knows."""

import re

import pytest

from derive.numeric import examine
from derive.terms import Facts, Label, Sym, call
from derive.terms.kinds import normaliser, unnamed_size

a, b, p, x, y, n, d, i, X, Y = map(Sym, "abpxyndiXY")
A, B, S, u = Sym("A", (d, d)), Sym("B", (d, d)), Sym("S", (d, d)), Sym("u", (d,))
DATA, f = Sym("T", (n, d)), Sym("{f}")


def example(left, right, *facts, shown=None):
    return examine(call("=", left, right), Facts(facts)).counterexample(shown)


def chance(*symbols):
    outcomes = (call("outcome", Label(s.name.upper()), s) for s in symbols)
    return call("joint", Label("P"), *outcomes)


def likelihood(power):
    member = call("density", call("normal", u, S), call("index", DATA, i))
    return call("det", S) ** power * call("product", i, call("range", 1, n), member)


def test_sizes_that_must_differ_are_one_and_two():
    found = example(likelihood(n), likelihood(d), call("definite", S))
    assert {found.values["n"], found.values["d"]} == {"1", "2"}
    assert set(re.findall(r"[\d/.]+", " ".join(found.values.values()))) <= {"0", "1", "2"}


def test_matrices_are_small_and_keep_their_traits():
    found = example(A * B, B * A, call("symmetric", A), call("definite", B))
    assert found.values["d"] == "2"
    assert set(re.findall(r"[\d/.]+", found.values["A"] + found.values["B"])) <= {"0", "1", "2"}


@pytest.mark.parametrize(
    ("fact", "value"),
    [
        (call("in", p, call("interval", 0, 1)), "1/2"),
        (call("<", 40, p), "41"),
        (call("<", p, 0), "-1"),
    ],
)
def test_a_value_is_the_simplest_that_the_facts_allow(fact, value):
    assert example(p * p, p, fact).values == {"p": value}


def test_internal_names_are_left_out():
    vector, scale = Sym("v{}", (unnamed_size(7),)), normaliser(12)
    found = example(call("apply", f, vector.T * vector) * scale, call("apply", f, 0) * scale)
    assert list(found.values) == ["f", "v"]
    assert found.values["f"].startswith("t -> t^2")


def test_random_variables_are_given_together():
    mean = call("expect", X * Y)
    found = example(
        mean, call("expect", X) * call("expect", Y), call("random", X), call("random", Y)
    )
    assert re.fullmatch(r"one of \(.*\), \(.*\), with chances 1/2, 1/2", found.values["(X, Y)"])


def test_an_unknown_distribution_is_given_by_the_values_that_are_used():
    found = example(chance(x, y) + 1, chance(x) * chance(y) + 1)
    assert {"P(X = x, Y = y)", "P(X = x)", "P(Y = y)"} <= found.values.keys()
    assert all(len(value) <= 4 for value in found.values.values())


def test_defined_symbols_can_be_shown_in_place_of_their_parts():
    found = example((a + b) ** 2, a**2 + b**2, shown={"s": a + b, "a": a})
    assert found.values == {"a": "1", "s": "2"}
