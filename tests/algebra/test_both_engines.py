"""Both engines on each claim: a true one is confirmed, and its false neighbour never is."""

import pytest

from derive.algebra import prove, simplify
from derive.numeric import Agreement, Disagreement, Undecided, examine
from derive.terms import INFINITY, ONE, REALS, SUPPORT, Facts, Num, Sym, call, contains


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


def step(condition):
    return call("indicator", condition)


def norm(vector, p=2):
    return call("norm", vector, p)


def weighted(weights):
    normal = over(j, at(weights, j) * at(X, j) * at(X, j).T, n)
    return normal**-1 * over(j, at(weights, j) * at(r, j) * at(X, j), n)


h, r = Sym("h", (n,)), Sym("r", (n,))
half, RANDOM = ONE / 2, [call("random", x), call("random", y)]
EVENTS = [fact for e in (x, y) for fact in (call("random", e), call("in", e, call("set", 0, 1)))]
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
    "a slope with a kink": (
        eq(D(a * over(j, absolute(at(u, j))), at(u, k)), a * call("sign", at(u, k))),
        eq(D(a * over(j, absolute(at(u, j))), at(u, k)), a),
    ),
    "weighted least squares": (
        eq(over(i, at(h, i) * (at(r, i) - at(X, i).T * weighted(h)) * at(X, i), n), 0),
        eq(over(i, (at(r, i) - at(X, i).T * weighted(h)) * at(X, i), n), 0),
    ),
    "disjoint events": (
        eq(E(step(call("or", eq(x, 1), eq(y, 1)))), E(step(eq(x, 1))) + E(step(eq(y, 1)))),
        eq(E(step(call("or", eq(x, 1), eq(y, 1)))), E(step(eq(x, 1)))),
        eq(E(x * y), 0),
        *EVENTS,
    ),
    "jensen": (le(exp(E(x)), E(exp(x))), le(E(exp(x)), exp(E(x))), *RANDOM),
    "jensen, given another": (le(E(x, y) ** 4, E(x**4, y)), le(E(x, y) ** 3, E(x**3, y)), *RANDOM),
    "jensen for a reciprocal": (le(1 / E(x), E(1 / x)), le(1 / E(y), E(1 / y)), lt(0, x), *RANDOM),
    "cauchy-schwarz": (
        le(absolute(u.T * v), norm(u) * norm(v)),
        le(2 * absolute(u.T * v), norm(u) * norm(v)),
    ),
    "cauchy-schwarz for means": (
        le(E(x * y) ** 2, E(x**2) * E(y**2)),
        le(E(x * y) ** 2, E(x) ** 2 * E(y**2)),
        *RANDOM,
    ),
    "triangle": (
        le(norm(u - v), norm(u) + norm(v)),
        le(norm(u + v, half), norm(u, half) + norm(v, half)),
    ),
    "triangle for a sum": (
        le(absolute(over(j, at(u, j))), over(j, absolute(at(u, j)))),
        le(over(j, absolute(at(u, j))), absolute(over(j, at(u, j)))),
    ),
    "a conditional mean is a projection": (
        eq(E((x - y) ** 2), E((x - E(x, y)) ** 2) + E((E(x, y) - y) ** 2)),
        eq(E(x**2), E(E(x, y) ** 2)),
        *RANDOM,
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
    "its shapes do not fit": call("at", x**2, 1, x),
    "a size is not a number": call("array", j, call("range", 1, u), j),
    "the order of a norm": norm(u, v),
    "used with two different shapes": call("integral", Sym("y", (m,)), REALS, Sym("m", (d,))),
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


def integral(body, low=0, high=INFINITY):
    return call("integral", x, call("interval", low, high), body)


def limit(body, variable=n, point=INFINITY):
    return call("limit", variable, point, body)


def best(body, kind="argmax", domain=SUPPORT):
    return call(kind, x, domain, body)


WHOLE, UNIT = call("in", n, call("range", 1, INFINITY)), call("interval", 0, 1)
WIDE = tr(X * (X.T * X) ** -1 * X.T)
SAMPLE = Sym("T", (n,))
# A true claim that is confirmed, a false one that once was or easily might be, and their facts.
TRAPS = {
    "a large whole number": (le(20 * n, n**2 + 100), le(n**2, 20 * n + 50), WHOLE),
    "a long sum": (le(over(k, 1 / k**2, n), 2), le(over(k, 1 / k, n), 3), WHOLE),
    "a long vector": (le(norm(u), sqrt(d) * norm(u, INFINITY)), le(norm(u), 4 * norm(u, INFINITY))),
    "a large value": (le(log(x), x), le(log(x), 9)),
    "a small value": (le(1 - 1 / x, log(x)), le(-9, log(x))),
    "near an end": (le(x, 1), le(1 / (1 - x), 10**4), call("in", x, UNIT)),
    "a closed end": (le(x, 5), lt(x, 5), le(x, 5)),
    "a narrow dip": (le(0, (x - 17) ** 2 + 1), le(ONE / 100, (x - 17) ** 2)),
    "a narrow valley": (le(2 * a * b, a**2 + b**2), le(ONE * 2001 / 1000 * a * b, a**2 + b**2)),
    "a remote case": (
        eq(step(lt(1000, x)) + step(le(x, 1000)), 1),
        eq(x * step(lt(x, 1000)), x),
    ),
    "a remote kink": (
        eq(call("max", x, 5000) + call("min", x, 5000), x + 5000),
        eq(call("max", x, 5000), 5000),
    ),
    "a remote event": (
        eq(E(step(lt(100, x)) + step(le(x, 100))), 1),
        eq(E(step(lt(100, x))), 2 * E(step(lt(100, x)))),
        call("random", x),
    ),
    "a slip beside a huge value": (
        eq(exp(2000 + x), exp(x) * exp(2000)),
        eq(exp(9000 + x) + 1, exp(9000 + x)),
    ),
    "a limit inside an integral": (
        eq(limit(integral(n * exp(-n * x))), 1),
        eq(limit(integral(n * exp(-n * x))), integral(limit(n * exp(-n * x)))),
    ),
    "a swinging sequence": (eq(limit((-ONE) ** n / n), 0), eq(limit((-ONE) ** n), 1)),
    "an order of growth": (
        eq(limit((call("cos", x) - 1 + x**2 / 2) / x**3, x, 0), 0),
        eq(limit((call("cos", x) - 1 + x**2) / x**2, x, 0), 0),
    ),
    "a divergent integral": (le(integral(1 / (1 + x) ** 2), 10), le(integral(1 / (1 + x)), 10)),
    "a series that changes late": (
        eq(over(k, step(lt(k, 90)) / 2**k + step(eq(k, 90)), INFINITY), 2 - 1 / Num(2) ** 89),
        eq(over(k, 1 / 2**k + step(eq(k, 500)), INFINITY), 1),
    ),
    "a late peak in a series": (
        lt(2, over(k, 1 / 2**k + exp(-((k - 70) ** 2)), INFINITY)),
        lt(over(k, 1 / 2**k + exp(-((k - 70) ** 2)), INFINITY), 2),
    ),
    "a series that rises again": (
        lt(over(k, 1000**-k / call("factorial", k), INFINITY), 1),
        lt(over(k, 1000**-k * call("factorial", k), INFINITY), 1),
    ),
    "a series that only a transform would sum": (
        lt(0, over(k, 1 / (k + 20) ** 2, INFINITY)),
        lt(over(k, 1 / sqrt(k), INFINITY), 0),
    ),
    "a size of one": (le(1, tr(call("identity", d))), le(2, tr(call("identity", d)))),
    "few values": (
        eq(a**7 * b * c * t, a * b * c * t),
        eq(a * b * c * t, 0),
        *(call("in", symbol, call("set", 0, 1)) for symbol in (a, b, c, t)),
    ),
    "a case that no point meets": (
        eq(call("cases", 0, eq(a, 3 * b), a - 3 * b, call("true")), a - 3 * b),
        eq(call("cases", 1, eq(a, 3 * b), a - 3 * b, call("true")), a - 3 * b),
    ),
    "a constant objective": (
        eq(best(call("apply", f, x)), best(2 * call("apply", f, x) + 1)),
        eq(best(c), best(1 - c)),
    ),
    "the kind of optimum": (
        eq(best(x * (1 - x), domain=UNIT), ONE / 2),
        eq(best(x * (1 - x), "argmin", UNIT), ONE / 2),
    ),
    "an optimum out of range": (
        eq(best((x + 1) ** 2, "argmin", call("interval", 0, INFINITY)), 0),
        eq(best((x + 1) ** 2, "argmin", call("interval", 0, INFINITY)), -1),
    ),
    "a local optimum": (eq(best(x**4 - 32 * x, "argmin"), 2), eq(best(x**3 - 75 * x), -5)),
    "an unbounded objective": (le(best(x - x**2, "maximum"), 1), le(best(x**3, "maximum"), 100)),
    "a second root": (
        call("implies", eq(x**2 - 50 * x + 600, 0), call("or", eq(x, 20), eq(x, 30)), x),
        call("implies", eq(x**2 - 50 * x + 600, 0), eq(x, 20), x),
    ),
    "nested events": (eq(E(x * y), E(x)), eq(E(x * y), E(y)), le(x, y), *EVENTS),
    "a late step": (
        eq(call("floor", n / 20 + 1), call("floor", n / 20) + 1),
        eq(call("floor", n / 20), 0),
        WHOLE,
    ),
    "a late case": (eq(over(i, step(lt(0, i)), n), n), eq(over(i, step(lt(i, 9)), n), n)),
    "a large mean": (le(E(x), E(absolute(x))), le(E(x), 1000), *RANDOM),
    "a large function": (le(0, call("apply", f, x) ** 2), le(call("apply", f, 0), 1000)),
    "all positive values": (
        call("forall", x, call("interval", 0, INFINITY), lt(x, exp(x))),
        call("forall", x, call("interval", 0, INFINITY), le(x, 50)),
    ),
    "a remote whole optimum": (
        eq(best(-((x - 40) ** 2), domain=call("range", 0, 50)), 40),
        eq(best(-((x - 40) ** 2), domain=call("range", 0, INFINITY)), 30),
    ),
    "independence in pairs": (
        eq(E(x * y + y * z), E(y) * E(x + z)),
        eq(E(x * y * z), E(x) * E(y) * E(z)),
        *(call("independent", *pair) for pair in ((x, y), (y, z), (x, z))),
    ),
    "a common effect": (
        eq(E(x, y), E(x)),
        eq(E(x, y, z), E(x, z)),
        call("independent", x, y),
        call("random", z),
    ),
    "a function of a sample": (
        eq(E(at(SAMPLE, 1) * at(SAMPLE, 2)), E(at(SAMPLE, 1)) * E(at(SAMPLE, 2))),
        eq(E(z * at(SAMPLE, 2)), E(z) * E(at(SAMPLE, 2))),
        call("independent", SAMPLE),
        call("random", z),
    ),
    "a singular matrix": (eq(tr(X.T * (X * X.T) ** -1 * X), n), eq(WIDE, d), lt(n, d)),
    "a random length": (
        eq(E(at(SAMPLE, 1)), a),
        eq(E(over(i, at(SAMPLE, i), n)), n * a),
        over(i, law(at(SAMPLE, i), "normal", a, 1), n, "forall"),
        call("random", n),
    ),
}


def confirms(claim, known):
    """As the judge has it: a proof that a spot check does not contradict, or a test."""
    facts = Facts(known)
    spot = examine(claim, facts, points=1)
    if isinstance(spot, Disagreement) or (
        isinstance(spot, Undecided) and (spot.contradictory or spot.unlikely)
    ):
        return False
    return bool(prove(claim, facts, thorough=True)) or isinstance(examine(claim, facts), Agreement)


@pytest.mark.parametrize("name", TRAPS)
def test_luck_confirms_nothing(name):
    true, false, *known = TRAPS[name]
    assert confirms(true, known)
    assert not confirms(false, known)


@pytest.mark.parametrize(
    ("claim", "known"),
    [
        (eq(x + 1, 2), [eq(x, 1), eq(x, 2)]),
        (eq(E(x) + 1, 2), [call("random", x), eq(E(x), 1), eq(E(x), 2)]),
        (eq(Var(2 * x), -4), [call("random", x), eq(Var(x), -1)]),
        (eq(E(2 * x), 2), [law(x, "normal", 0, 1), eq(E(x), 1)]),
        (eq(2 * call("apply", f, 0), 2), [eq(call("apply", f, 0), 1), eq(call("apply", f, 0), 2)]),
        (eq(a**4, 1), [eq(a**2, -1)]),
        (lt(1, x), [lt(2, x), lt(x, 0)]),
        (eq(step(le(k, t)), 1 + step(lt(t, k))), [le(k, t), lt(t, k)]),
        (eq(step(lt(t, k)), 1 + step(le(k, t))), [le(k, t), lt(t, k)]),
        (eq(step(le(k, t)), 1), [le(k, t), lt(t, k)]),
        (eq(step(lt(t, k)), 1), [le(k, t), lt(t, k)]),
        (lt(1, 2 * E(x)), [call("random", x), lt(4, 2 * E(x)), lt(2 * E(x), 0)]),
        (lt(1, E(x)), [call("random", x), lt(2, E(x)), lt(E(x), 0)]),
    ],
    ids=str,
)
def test_facts_that_contradict_each_other_confirm_nothing(claim, known):
    assert not confirms(claim, known)


@pytest.mark.parametrize(
    ("claim", "enough"),
    [
        (eq(log(x**2), 2 * log(x)), lt(0, x)),
        (eq(call("sum", k, call("range", 0, INFINITY), exp(x * k)), 1 / (1 - exp(x))), lt(x, 0)),
        (eq(integral(x ** (-a), 1), 1 / (a - 1)), lt(1, a)),
    ],
    ids=["logarithm", "series", "integral"],
)
def test_a_region_where_one_side_has_no_value_is_found(claim, enough):
    ranges = [call("real", x), call("real", a)]
    found = examine(claim, Facts(ranges), points=1).suspicion.counterexample()
    assert [found.left, found.right].count("undefined") == 1
    assert all(len(value) <= 4 for value in found.values.values())
    assert not confirms(claim, ranges)
    assert confirms(claim, [*ranges, enough])
    assert confirms(claim, [])


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (limit(over(k, k**2 / n**3, n)), ONE / 3),
        (limit(over(k, 1 / (n + k), n)), log(2)),
        (limit(over(k, 1 / 2**k, n)), 1),
        (limit(over(k, a / n, n)), a),
        (limit(log(x) / log(2 * x), x), 1),
        (limit((x**2 + 1) / x, x), INFINITY),
        (limit(-1 / x**2, x, 0), -INFINITY),
    ],
    ids=str,
)
def test_a_limit_is_evaluated_so_a_wrong_value_fails(term, value):
    assert isinstance(examine(eq(term, value), Facts()), Agreement)
    assert isinstance(examine(eq(term, 2), Facts()), Disagreement)


@pytest.mark.parametrize(
    "term",
    [
        limit(over(k, 1 / sqrt(k), n)),
        limit(over(k, (-ONE) ** k, n)),
        limit(call("sum", k, call("range", 100, n), 1 / 2**k)),
        limit(1 / x, x, 0),
        limit(call("sin", x), x),
        limit(x * call("sin", x), x),
        limit(log(log(x)), x),
        limit(call("floor", x) - x + call("gamma", x) / exp(x) * call("cos", x), x),
    ],
    ids=str,
)
def test_a_limit_that_cannot_be_told_has_no_value(term):
    assert isinstance(examine(eq(term, 2), Facts()), Undecided)


def test_an_objective_that_is_an_array_is_left_undecided():
    claim = eq(best(call("array", j, call("range", 1, d), j * x)), a)
    assert prove(claim, Facts()) is None
    assert isinstance(examine(claim, Facts()), Undecided)


def test_a_pole_is_no_such_region():
    assert confirms(eq(log(exp((x**2 - 1) / (x - 1))), x + 1), [call("real", x)])
