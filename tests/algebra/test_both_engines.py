"""Both engines on each claim: a true one is confirmed, and its false neighbour never is."""

import pytest

from derive.algebra import prove, simplify
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import REALS, Facts, Sym, call, contains


def op(name):
    return lambda *args: call(name, *args)


exp, log, sqrt, psi, absolute = map(op, ["exp", "log", "sqrt", "digamma", "abs"])
tr, det, at, D, E, Var = map(op, ["trace", "det", "index", "derivative", "expect", "variance"])
eq, lt, le, top, bottom = map(op, ["=", "<", "<=", "largest_eigenvalue", "smallest_eigenvalue"])

a, b, c, t, x, y, z, f, g, n, m, d, i, j, k = map(Sym, "abctxyzfgnmdijk")
A, B, S, W = (Sym(name, (d, d)) for name in "ABSW")
u, v, w = (Sym(name, (d,)) for name in "uvw")
X, ones = Sym("X", (n, d)), call("ones", d)


def over(index, body, high=d, binder="sum"):
    return call(binder, index, call("range", 1, high), body)


def law(variable, name, *parameters):
    return call("~", variable, call(name, *parameters))


def grid(*rows):
    return call("matrix", *(call("tuple", *row) for row in rows))


DIGAMMAS = over(j, psi((a + 1 - j) / 2)) + d * log(2)
# A true claim that is proved and tested, a false one that fails, and their facts.
PAIRS = {
    "dirichlet logarithm": (
        eq(E(log(at(u, k))), psi(at(v, k)) - psi(over(j, at(v, j)))),
        eq(E(log(at(u, k))), psi(at(v, k))),
        law(u, "dirichlet", v),
    ),
    "dirichlet logarithms in a sum": (
        eq(
            E(over(k, at(w, k) * log(at(u, k)))),
            over(k, at(w, k) * (psi(at(v, k)) - psi(over(j, at(v, j))))),
        ),
        eq(E(over(k, at(w, k) * log(at(u, k)))), over(k, at(w, k) * psi(at(v, k)))),
        law(u, "dirichlet", v),
    ),
    "wishart determinant": (
        eq(E(log(det(S)) / 2 - tr(A * S)), (DIGAMMAS + log(det(W))) / 2 - a * tr(A * W)),
        eq(E(log(det(S))), DIGAMMAS - log(det(W))),
        law(S, "wishart", W, a),
    ),
    "inverse wishart inverse": (
        eq(E(u.T * S**-1 * v), a * u.T * W**-1 * v),
        eq(E(S**-1), a * W),
        law(S, "inverse_wishart", W, a),
    ),
    "trigamma": (eq(D(psi(x), x), call("trigamma", x)), eq(D(psi(x), x), psi(x))),
    "sigmoid of a vector": (
        eq(at(call("sigmoid", A * u), i), 1 / (1 + exp(-at(A * u, i)))),
        eq(call("sigmoid", u), call("sigmoid", -u)),
    ),
    "eigenvalue": (
        lt(0, bottom(S)),
        lt(0, bottom(S - W)),
        call("definite", S),
        call("definite", W),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_a_true_claim_is_proved_and_its_neighbour_fails(name):
    true, false, *known = PAIRS[name]
    assert prove(true, Facts(known))
    assert isinstance(outcome := examine(true, Facts(known)), Agreement), outcome
    assert prove(false, Facts(known)) is None
    assert isinstance(outcome := examine(false, Facts(known)), Disagreement), outcome


@pytest.mark.parametrize("name", list(PAIRS)[:4])
def test_tabled_means_are_worked_out(name):
    true, _, *known = PAIRS[name]
    assert not contains(simplify(true.args[0], Facts(known)), "expect")


def test_extreme_eigenvalues():
    matrix = grid((1, 4), (1, 1))
    assert isinstance(examine(eq(top(matrix) + 2 * bottom(matrix), 1), Facts()), Agreement)
    assert isinstance(examine(eq(top(grid((0, 1), (-1, 0))), 0), Facts()), Undecided)
    rayleigh = le(u.T * S * u, top(S) * (u.T * u))
    assert isinstance(examine(rayleigh, Facts([call("symmetric", S)])), Agreement)


MEANINGLESS = {
    "the shape of a term changes": over(j, call("identity", j)),
    "not square": over(j, at(Sym("Q", (m, n, d)), j), m, "product"),
    "more than two axes": grid((Sym("Q", (m, d, n)),), (X,)),
    "no distribution": call("density", call("density", call("normal", 0, 1), x), y),
    "do not fit it": call("density", call("normal", A, B), S),
    "two different shapes": call("integral", x, REALS, Sym("x", (d,))),
    "shapes do not fit": u + A,
}


@pytest.mark.parametrize("reason", MEANINGLESS)
def test_a_meaningless_term_is_left_undecided(reason):
    term = MEANINGLESS[reason]
    assert reason in examine(eq(term, term), Facts()).reason
    assert prove(eq(term, term), Facts(), thorough=True) is None
    beside = Facts([lt(a, call("norm", term, 2))])
    assert prove(eq(a + a, 2 * a), beside)
    assert isinstance(examine(eq(a + a, 2 * a), beside), Agreement)
    assert reason in examine(eq(a, 2 * a), beside).reason
