"""Simplifying, solving, and questions about signs and dependence."""

import pytest

from derive import algebra
from derive.terms import ONE, Facts, Num, Sym, call

a, b, s, t, n, d, i = map(Sym, "abstndi")
S, M, w, mu = Sym("S", (d, d)), Sym("M", (d, d)), Sym("w", (d,)), Sym("mu", (d,))
X, y, theta = Sym("X", (n, d)), Sym("y", (n,)), Sym("theta", (n,))
FACTS = Facts([call("definite", S), call("<", 0, s)])
RIDGE = X.T * X + s * call("identity", d)


def total(body):
    return call("sum", i, call("range", 1, n), body)


def member(family):
    return call("index", family, i)


def test_a_sum_over_a_family_stays_a_sum():
    gradient = call("derivative", total(member(X).T * w), w)
    assert algebra.simplify(gradient, FACTS) == total(member(X))


def test_what_cannot_be_worked_out_comes_back_as_it_was():
    tower = Num(9) ** Num(9) ** 9
    assert algebra.simplify(tower, FACTS) is tower


@pytest.mark.parametrize(
    ("left", "right", "unknown", "values"),
    [
        (a * t + b, 0, t, [-b / a]),
        (t**2, s, t, [call("sqrt", s), -call("sqrt", s)]),
        (s**2, 4, s, [2]),
        (t**2, -1, t, []),
        (call("exp", -a * t), s, t, [-call("log", s) / a]),
        (call("log", t), a, t, [call("exp", a)]),
        (call("exp", t), -t, t, []),
        (member(y) / member(theta), a, member(theta), [member(y) / a]),
        (total(S**-1 * (member(X) - mu)), 0, mu, [total(member(X)) / n]),
        (X.T * (y - X * w), s * w, w, [RIDGE**-1 * X.T * y]),
        (n * S**-1, S**-1 * M * S**-1, S, [M / n]),
    ],
    ids=str,
)
def test_solve(left, right, unknown, values):
    found = algebra.solve(call("=", left, right), unknown, FACTS)
    assert len(found) == len(values)
    for value in values:
        assert any(algebra.prove(call("=", root, value), FACTS) for root in found)


def test_collect():
    assert algebra.collect(a * (t + 1) ** 2 - 2 * a * t, [t], FACTS) == {t**2: a, ONE: a}


def test_dependence_is_judged_after_cancelling():
    assert not algebra.depends_on((a * t + t) / t, [t], FACTS)
    assert algebra.depends_on((a * t + 1) / t, [t], FACTS)


def test_signs():
    assert algebra.is_positive(s + total((member(y) - a) ** 2), FACTS)
    assert algebra.is_nonnegative((w - mu).T * S * (w - mu), FACTS)
    assert not algebra.is_positive((w - mu).T * S * (w - mu), FACTS)


def test_definiteness():
    assert algebra.is_definite(RIDGE, FACTS)
    assert algebra.is_semidefinite(X.T * X, FACTS)
    assert not algebra.is_definite(X.T * X, FACTS)
    assert not algebra.is_semidefinite(M * S, FACTS)
