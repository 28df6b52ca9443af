"""Simplifying, and questions about signs."""

from derive import algebra
from derive.terms import Facts, Num, Sym, call

a, s, n, d, i = map(Sym, "asndi")
S, M, w, mu = Sym("S", (d, d)), Sym("M", (d, d)), Sym("w", (d,)), Sym("mu", (d,))
X, y = Sym("X", (n, d)), Sym("y", (n,))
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


def test_signs():
    assert algebra.is_positive(s + total((member(y) - a) ** 2), FACTS)
    assert algebra.is_nonnegative((w - mu).T * S * (w - mu), FACTS)
    assert not algebra.is_positive((w - mu).T * S * (w - mu), FACTS)


def test_definiteness():
    assert algebra.is_definite(RIDGE, FACTS)
    assert algebra.is_semidefinite(X.T * X, FACTS)
    assert not algebra.is_definite(X.T * X, FACTS)
    assert not algebra.is_semidefinite(M * S, FACTS)
