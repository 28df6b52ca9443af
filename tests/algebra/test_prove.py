"""Each row is a true identity, and beside it a false neighbour."""

import pytest

from derive.algebra import prove
from derive.terms import INFINITY, PI, REALS, SUPPORT, Facts, Label, Num, Sym, call


def op(name):
    return lambda *args: call(name, *args)


exp, log, sqrt, gamma, sin, cos = map(op, ["exp", "log", "sqrt", "gamma", "sin", "cos"])
tr, det, at, D, E, Var = map(op, ["trace", "det", "index", "derivative", "expect", "variance"])
eq, lt, le, fact, absolute = map(op, ["=", "<", "<=", "factorial", "abs"])
kron, vec, Cov, f_of = map(op, ["kron", "vec", "covariance", "apply"])

a, b, c, p, s, t, z, f, g, n, m, d, i, j, k = map(Sym, "abcpstzfgnmdijk")
A, B, C, S = (Sym(name, (d, d)) for name in "ABCS")
u, v, w, mu = (Sym(name, (d,)) for name in ("u", "v", "w", "mu"))
X, U, y, r = Sym("X", (n, d)), Sym("U", (d, m)), Sym("y", (n,)), Sym("r", (n,))
Id, In, Im = (call("identity", size) for size in (d, n, m))
half = Num(1) / 2


def over(index, body, low=1, high=n, binder="sum"):
    return call(binder, index, call("range", low, high), body)


def integral(body, low, high, x=t):
    return call("integral", x, call("interval", low, high), body)


def P(*values):
    return call("joint", Label("P"), *(call("outcome", Label(x.name), x) for x in values))


def is_(trait, *symbols):
    return [call(trait, symbol) for symbol in symbols]


def positive(*symbols):
    return [lt(0, symbol) for symbol in symbols]


def law(x, name, *parameters):
    return [call("~", x, call(name, *parameters))]


def iid(family, name, *parameters):
    each = call("~", at(family, i), call(name, *parameters))
    return [over(i, each, binder="forall"), call("independent", family)]


def grid(*rows):
    return call("matrix", *(call("tuple", *row) for row in rows))


def delta(left, right):
    return call("indicator", eq(left, right))


unit = [lt(0, p), lt(p, 1)]
whole = is_("integer", n, k) + [le(1, n)]  # noqa: RUF005
mean = over(i, at(X, i)) / n
scatter = over(i, (at(X, i) - mean) * (at(X, i) - mean).T)
spread = over(i, (at(X, i) - mu) * (at(X, i) - mu).T)
distance = over(i, (at(X, i) - mu).T * S**-1 * (at(X, i) - mu))
softmax = exp(at(y, k)) / over(j, exp(at(y, j)))
binomial = call("binomial", n, k) * p**k * (1 - p) ** (n - k)
correlated = [
    *is_("random", y),
    over(i, eq(Var(at(y, i)), s), binder="forall"),
    over(
        i,
        over(j, call("implies", call("!=", i, j), eq(Cov(at(y, i), at(y, j)), c)), binder="forall"),
        binder="forall",
    ),
]

# left, right, a wrong right, facts
IDENTITIES = {
    "fractions": (1 / a + 1 / (a + b), (2 * a + b) / (a**2 + a * b), 2 / (2 * a + b), []),
    "root of a square": (sqrt(a**2), absolute(a), a, []),
    "log of a square": (log(a**2), 2 * log(absolute(a)), log(absolute(a)), []),
    "defined root": (sqrt(a) * sqrt(a**3), a**2, a, []),
    "logistic": (log(1 - call("sigmoid", z)), -z - log(1 + exp(-z)), -log(1 + exp(-z)), []),
    "odds": (
        (s / (1 + s)) ** a * (1 / (1 + s)) ** (b - a),
        s**a * (1 + s) ** -b,
        s**a,
        positive(s),
    ),
    "whole power": ((-a) ** n, (-1) ** n * a**n, a**n, whole),
    "fractions in exponents": (exp(a / (a + b)) * exp(b / (a + b)), exp(1), exp(2), []),
    "gamma": (gamma(a + 2) * gamma(half), a * (a + 1) * gamma(a) * sqrt(PI), a * gamma(a), []),
    "angles": (cos(2 * a), 1 - 2 * sin(a) ** 2, 2 * sin(a) ** 2 - 1, []),
    "relu": (call("max", 0, c * z), c * call("max", 0, z), c * z, positive(c)),
    "larger of two": (call("max", a, b), (a + b + absolute(a - b)) / 2, (a + b) / 2, []),
    "binary": ((z - p) ** 2, z - 2 * z * p + p**2, z - p, [call("in", z, call("set", 0, 1))]),
    "equal by a condition": (a * b / (a + b), a / 2, a, [eq(a, b)]),
    "cycled trace": (tr(A * B * C), tr(C * A * B), tr(B * A * C), []),
    "symmetric form": (u.T * S * A * v, v.T * A.T * S * u, v.T * A * S * u, is_("symmetric", S)),
    "inverse product": ((A * B) ** -1, B**-1 * A**-1, A**-1 * B**-1, []),
    "scaled det": (det(c * A * B**-1), c**d * det(A) / det(B), c * det(A) / det(B), []),
    "hat matrix": (tr(X * (X.T * X) ** -1 * X.T), d, n, []),
    "idempotent": ((Id - A) * (Id - A), Id - A, Id, is_("idempotent", A)),
    "orthonormal": (U.T * U * U.T * u, U.T * u, 2 * U.T * u, is_("orthonormal", U)),
    "commuting": ((A + B) * (A - B), A**2 - B**2, A**2 + B**2, [eq(A * B, B * A)]),
    "diagonal": (A * B, B * A, A * A, is_("is_diagonal", A, B)),
    "matrix root": (S**-half * S * S**-half, Id, S, is_("definite", S)),
    "push through": (
        (X.T * X + s * Id) ** -1 * X.T,
        X.T * (X * X.T + s * In) ** -1,
        X.T * (X * X.T + In) ** -1,
        [],
    ),
    "woodbury": (
        (A + U * U.T) ** -1,
        A**-1 - A**-1 * U * (Im + U.T * A**-1 * U) ** -1 * U.T * A**-1,
        A**-1 + A**-1 * U * (Im + U.T * A**-1 * U) ** -1 * U.T * A**-1,
        [],
    ),
    "parallel sum": ((A**-1 + B**-1) ** -1, A * (A + B) ** -1 * B, A * B * (A + B) ** -1, []),
    "sherman-morrison": (
        w.T * (A + u * v.T) ** -1 * w,
        w.T * (A**-1 - A**-1 * u * v.T * A**-1 / (1 + v.T * A**-1 * u)) * w,
        w.T * (A**-1 - A**-1 * u * v.T * A**-1 / (1 + u.T * A**-1 * v)) * w,
        [],
    ),
    "determinant lemma": (
        det(A + u * v.T),
        det(A) * (1 + v.T * A**-1 * u),
        det(A) * (1 + u.T * A**-1 * v),
        [],
    ),
    "sylvester": (
        det(s * In + X * X.T),
        s ** (n - d) * det(s * Id + X.T * X),
        det(s * Id + X.T * X),
        positive(s),
    ),
    "normal equations": (
        call("norm", y - X * w, 2) ** 2,
        y.T * y - y.T * X * w,
        y.T * y,
        [eq(X.T * (y - X * w), 0)],
    ),
    "two by two": (
        grid([a, b], [c, s]) ** -1,
        grid([s, -b], [-c, a]) / (a * s - b * c),
        grid([s, b], [c, a]),
        [],
    ),
    "blocks": (grid([A, B]) * grid([u], [v]), A * u + B * v, A * v + B * u, []),
    "mixed product": (kron(A, B) * kron(C, S), kron(A * C, B * S), kron(C * A, B * S), []),
    "vec": (vec(A * B * C), kron(C.T, A) * vec(B), kron(C, A) * vec(B), []),
    "entry of a product": (
        at(A * B, i, j),
        over(k, at(A, i, k) * at(B, k, j), 1, d),
        at(B * A, i, j),
        [],
    ),
    "weighted": (X.T * call("diag", y) * X, over(i, at(y, i) * at(X, i) * at(X, i).T), X.T * X, []),
    "scatter": (spread, scatter + n * (mean - mu) * (mean - mu).T, scatter, []),
    "trace trick": (distance, tr(S**-1 * spread), tr(S * spread), []),
    "double sum": (
        over(i, at(y, i) ** 3) ** 2,
        over(i, over(j, (at(y, i) * at(y, j)) ** 3)),
        over(i, at(y, i) ** 6),
        [],
    ),
    "counts": (
        over(k, over(j, delta(at(y, j), k)), 1, m),
        n,
        m,
        [call("in", y, call("range", 1, m))],
    ),
    "product of powers": (
        over(i, p ** at(y, i) * c, binder="product"),
        c**n * p ** over(i, at(y, i)),
        c * p ** over(i, at(y, i)),
        unit,
    ),
    "fractions under a sum": (
        over(i, at(y, i) / (1 + at(y, i))),
        n - over(i, 1 / (1 + at(y, i))),
        n,
        [],
    ),
    "telescope": (
        over(i, at(y, i) - at(y, i + 1)),
        at(y, 1) - at(y, n + 1),
        at(y, 1) - at(y, n),
        [],
    ),
    "last term": (
        over(i, at(y, i)),
        over(i, at(y, i), 1, n - 1) + at(y, n),
        over(i, at(y, i), 2, n),
        [],
    ),
    "triangle": (
        over(i, over(j, at(y, i) * at(r, j), 1, i)),
        over(j, over(i, at(y, i) * at(r, j), j, n)),
        y.T * r,
        [],
    ),
    "squares": (over(k, k**2), n * (n + 1) * (2 * n + 1) / 6, n**3 / 3, []),
    "geometric": (
        over(k, p**k, 0, n - 1),
        (1 - p**n) / (1 - p),
        (1 - p ** (n + 1)) / (1 - p),
        unit,
    ),
    "poisson mean": (over(k, k * s**k / fact(k), 1, INFINITY), s * exp(s), exp(s), positive(s)),
    "binomial mean": (over(k, k * binomial, 0, n), n * p, n, unit),
    "gradient": (
        D(distance, mu),
        2 * n * S**-1 * (mu - mean),
        S**-1 * (mu - mean),
        is_("definite", S),
    ),
    "log det": (D(log(det(A)), A), (A**-1).T, A**-1, []),
    "symmetrised": (D(distance, S), -(S**-1) * spread * S**-1, spread, is_("definite", S)),
    "hessian": (D(D(u.T * A * u, u), u), A + A.T, 2 * A, []),
    "softmax": (
        D(softmax, at(y, i)),
        softmax * (delta(i, k) - exp(at(y, i)) / over(j, exp(at(y, j)))),
        softmax * (1 - softmax),
        [],
    ),
    "chain rule": (
        D(f_of(f, t**2), t),
        2 * t * call("at", z, t**2, D(f_of(f, z), z)),
        D(f_of(f, t), t),
        [],
    ),
    "fundamental theorem": (
        D(integral(f_of(f, t), 0, z**2), z),
        2 * z * f_of(f, z**2),
        f_of(f, z**2),
        [],
    ),
    "variance": (Var(a * z + b), a**2 * (E(z**2) - E(z) ** 2), a * Var(z), is_("random", z)),
    "total variance": (Var(z), E(Var(z, t)) + Var(E(z, t)), E(Var(z, t)), is_("random", z, t)),
    "independent": (E(z * exp(t)), E(z) * E(exp(t)), E(z) * exp(E(t)), [call("independent", z, t)]),
    "bias": (E(scatter), (n - 1) * S, n * S, [*iid(X, "normal", mu, S), *is_("definite", S)]),
    "fourth moment": (E((z - a) ** 4), 3 * s**2, s**2, law(z, "normal", a, s)),
    "normal mgf": (
        E(exp(v.T * u)),
        exp(v.T * mu + v.T * S * v / 2),
        exp(v.T * mu),
        law(u, "normal", mu, S) + is_("definite", S),
    ),
    "gamma moment": (
        E(log(z)),
        call("digamma", a) - log(b),
        log(a / b),
        law(z, "gamma_law", a, b) + positive(a, b),
    ),
    "poisson mgf": (
        E(exp(t * z)),
        exp(s * (exp(t) - 1)),
        exp(s * t),
        law(z, "poisson", s) + positive(s),
    ),
    "binomial mgf": (
        E(exp(t * z)),
        (1 - p + p * exp(t)) ** n,
        (p + (1 - p) * exp(t)) ** n,
        law(z, "binomial_law", n, p),
    ),
    "hierarchy": (Var(z), s + c, s, law(z, "normal", t, s) + law(t, "normal", a, c)),
    "correlated average": (Var(over(i, at(y, i)) / n), c + (s - c) / n, s / n, correlated),
    "marginal": (call("sum", z, SUPPORT, P(z, t) / P(t)), Num(1), P(t), []),
    "mean by density": (call("sum", z, SUPPORT, z**2 * P(z)), E(z**2), E(z) ** 2, is_("random", z)),
    "bell curve": (
        integral(exp(-s * (t - a) ** 2 / 2), -INFINITY, INFINITY),
        sqrt(2 * PI / s),
        sqrt(PI / s),
        positive(s),
    ),
    "gamma integral": (
        integral(t**a * exp(-b * t), 0, INFINITY),
        gamma(a + 1) / b ** (a + 1),
        gamma(a) / b**a,
        positive(a, b),
    ),
    "beta integral": (
        integral(t**a * (1 - t) ** (b - 1), 0, 1),
        call("beta_function", a + 1, b),
        call("beta_function", a, b),
        positive(a, b),
    ),
    "antiderivative": (
        integral(t * exp(-t) + 1 / (1 + t**2), 0, z),
        1 - (1 + z) * exp(-z) + call("arctan", z),
        1 - exp(-z),
        [],
    ),
    "laplace": (integral(exp(-absolute(t - a) / s), -INFINITY, INFINITY), 2 * s, s, positive(s)),
    "joined ranges": (
        integral(f_of(f, t), a, b) + integral(f_of(f, t), b, c),
        integral(f_of(f, t), a, c),
        integral(f_of(f, t), c, a),
        [],
    ),
    "substitution": (
        integral(f_of(f, s * t + a), -INFINITY, INFINITY),
        integral(f_of(f, t), -INFINITY, INFINITY) / s,
        integral(f_of(f, t), -INFINITY, INFINITY),
        positive(s),
    ),
    "gaussian volume": (
        call("integral", u, REALS, exp(-(u - mu).T * S**-1 * (u - mu) / 2)),
        sqrt((2 * PI) ** d * det(S)),
        det(S),
        is_("definite", S),
    ),
    "compound interest": (call("limit", t, INFINITY, (1 + a / t) ** t), exp(a), Num(1), []),
    "slope": (call("limit", t, 0, (f_of(f, z + t) - f_of(f, z)) / t), D(f_of(f, z), z), Num(0), []),
    "saturation": (call("limit", t, INFINITY, 1 / (1 + exp(-t))), Num(1), Num(0), []),
    "factorial": (over(k, k, binder="product"), fact(n), fact(n - 1), []),
    "binary family": (y.T * y, over(i, at(y, i)), n, [call("in", y, call("set", 0, 1))]),
    "schur": (det(grid([A, B], [C, S])), det(A) * det(S - C * A**-1 * B), det(A) * det(S), []),
    "step under an integral": (
        integral(call("indicator", lt(t, a)), 0, s),
        call("min", call("max", a, 0), s),
        s * call("indicator", lt(s, a)),
        positive(s),
    ),
    "within the family": (
        at(y, n),
        Num(0),
        at(y, n + 1),
        [over(i, eq(at(y, i), 0), binder="forall")],
    ),
    "moving step": (
        D(E(call("indicator", le(z, a))), a),
        call("joint", Label("P"), call("outcome", Label("z"), a)),
        Num(0),
        is_("random", z),
    ),
    "least": (
        call("argmin", a, SUPPORT, over(i, (at(y, i) - a) ** 2)),
        over(i, at(y, i)) / n,
        over(i, at(y, i)),
        [],
    ),
    "same optimiser": (
        call("argmax", a, SUPPORT, over(i, exp(-((at(y, i) - a) ** 2) / s), binder="product")),
        call("argmin", a, SUPPORT, over(i, (at(y, i) - a) ** 2)),
        call("argmax", a, SUPPORT, over(i, (at(y, i) - a) ** 2)),
        positive(s),
    ),
}

likelihood = over(i, exp(-((at(y, i) - a) ** 2) / (2 * s)) / sqrt(s), binder="product")
kernel = exp(-over(i, (at(y, i) - a) ** 2) / (2 * s))
implies = op("implies")

# true, false, facts
CLAIMS = {
    "proportional": (
        call("proportional", likelihood, kernel, a),
        call("proportional", likelihood, kernel, s),
        positive(s),
    ),
    "offset": (
        call("offset", (a - b) ** 2, a**2 - 2 * a * b, a),
        call("offset", (a - b) ** 2, a**2, a),
        [],
    ),
    "squares": (le(2 * a * b, a**2 + b**2), lt(2 * a * b, a**2 + b**2), []),
    "unit interval": (le(p * (1 - p), Num(1) / 4), le(p * (1 - p), Num(1) / 5), unit),
    "mixture": (lt(0, p * s + (1 - p) * c), lt(s, p * s + (1 - p) * c), unit + positive(s, c)),
    "tangent": (le(log(a), a - 1), le(a - 1, log(a)), []),
    "variance": (le(0, Var(z)), lt(0, Var(z)), is_("random", z)),
    "jensen": (le(E(log(z)), log(E(z))), le(log(E(z)), E(log(z))), is_("random", z) + positive(z)),
    "solved": (
        implies(eq(a / t + b, 0), eq(t, -a / b), t),
        implies(eq(a / t + b, 0), eq(t, a / b), t),
        [],
    ),
    "lost root": (
        implies(eq(t, 1), eq(t * (t - 1), 0), t),
        implies(eq(t * (t - 1), 0), eq(t, 1), t),
        [],
    ),
    "squared": (implies(eq(a, b), eq(a**2, b**2)), implies(eq(a**2, b**2), eq(a, b)), []),
    "logarithm": (
        implies(eq(log(t), a), eq(t, exp(a)), t),
        implies(eq(log(t), a), eq(t, a), t),
        [],
    ),
    "least squares": (
        implies(eq(X.T * (y - X * w), 0), eq(w, (X.T * X) ** -1 * X.T * y), w),
        implies(eq(X.T * (y - X * w), 0), eq(y, X * w), w),
        [],
    ),
    "covariance": (
        implies(eq(n * S**-1, S**-1 * spread * S**-1), eq(S, spread / n), S),
        implies(eq(n * S**-1, S**-1 * spread * S**-1), eq(S, spread), S),
        is_("definite", S),
    ),
    "cancelled matrix": (
        implies(eq(S * u, S * v), eq(u, v), u),
        implies(eq(A * u, A * v), eq(u, v), u),
        is_("definite", S),
    ),
}


def unbounded(binder, body):
    return call(binder, t, SUPPORT, body)


def chance(*events):
    return E(call("indicator", call("and", *events)))


F = f_of(f, t)
EVENTS = [*is_("random", a, b), *(call("in", x, call("set", 0, 1)) for x in (a, b))]
IDENTITIES |= {
    "sum along an axis": (unbounded("sum", at(u, t) * at(v, t)), u.T * v, u.T * u, []),
    "sum over a law's support": (
        unbounded("sum", t * call("density", call("poisson", a), t)),
        a,
        a + 1,
        [],
    ),
    "gamma kernel without limits": (
        unbounded("integral", t ** (a - 1) * exp(-b * t)),
        gamma(a) / b**a,
        gamma(a) * b**a,
        positive(a, b),
    ),
    "distribution function of a count": (
        chance(le(z, m)),
        over(k, call("density", call("binomial_law", n, p), k), 0, m),
        over(k, call("density", call("binomial_law", n, p), k), 1, m),
        law(z, "binomial_law", n, p),
    ),
    "peak of a logarithm": (
        unbounded("argmax", log(F)),
        unbounded("argmax", F),
        unbounded("argmax", log(F**2)),
        [],
    ),
}
CLAIMS |= {
    "Bonferroni": (
        le(chance(eq(a, 1)) + chance(eq(b, 1)) - 1, chance(eq(a, 1), eq(b, 1))),
        le(chance(eq(a, 1)) + chance(eq(b, 1)) - half, chance(eq(a, 1), eq(b, 1))),
        EVENTS,
    ),
    "limit from both sides": (
        eq(call("limit", t, 0, call("arctan", 1 / t**2)), PI / 2),
        eq(call("limit", t, 0, call("arctan", 1 / t)), PI / 2),
        [],
    ),
}


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity(name):
    left, right, wrong, facts = IDENTITIES[name]
    assert prove(eq(left, right), Facts(facts), thorough=True)
    assert not prove(eq(left, wrong), Facts(facts), thorough=True)


@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    true, false, facts = CLAIMS[name]
    assert prove(true, Facts(facts), thorough=True)
    assert not prove(false, Facts(facts), thorough=True)


def test_a_divisor_that_may_vanish_is_a_condition():
    claim = implies(eq(a * b * t, a), eq(t * b, 1), t)
    assert prove(claim, Facts()).conditions == (call("!=", a, 0),)
    assert prove(claim, Facts(positive(a))).conditions == ()


@pytest.mark.parametrize(
    "costly",
    [
        Num(9) ** Num(9) ** Num(9) ** 9,
        fact(10**9),
        (a + b + c + s + t + z) ** 200,
        over(k, sin(k**2) / k**2, 1, 10**12),
        A**1000,
        (B + (u * v.T + Id) * X.T * X) ** -1,
        Num(1) / 0,
    ],
    ids=str,
)
def test_costly_terms_end_without_a_proof(costly):
    assert prove(eq(costly, 2 * costly), Facts(), thorough=True) is None


def test_a_convention_is_a_condition():
    bell = exp(-((t / s) ** 2) / 2) / (sqrt(2 * PI) * s)
    claim = eq(call("density", call("normal", a, s**2), t + a), bell)
    assert prove(claim, Facts()).conditions == (lt(0, s),)
    assert prove(claim, Facts(is_("real", s))) is None


@pytest.mark.parametrize(
    "claim",
    [
        eq(integral(1 / t**2, -1, 1), -2),
        eq(over(k, Num(2) ** k, 0, INFINITY), -1),
        eq(integral(t / (1 + t**2), -INFINITY, INFINITY), 0),
    ],
    ids=str,
)
def test_what_diverges_has_no_value(claim):
    assert prove(claim, Facts(), thorough=True) is None
