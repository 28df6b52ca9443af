"""Each row is a true identity and a false neighbour: left, right, wrong, and then the facts."""

from fractions import Fraction
from types import SimpleNamespace

import pytest

from derive.numeric import Agreement, Disagreement, examine
from derive.terms import INFINITY, ONE, PI, REALS, SUPPORT, ZERO, Facts, Label, Num, Sym, call


class Operators(SimpleNamespace):
    def __getattr__(self, op):
        return lambda *args: call(op, *args)


f = Operators()
a, b, c, s, t, x, y, z, i, j, k, n, d, m, g, X, Y = map(Sym, "abcstxyzijkndmgXY")
u, v, w, mu = (Sym(name, (d,)) for name in ("u", "v", "w", "mu"))
A, B, C, S = (Sym(name, (d, d)) for name in "ABCS")
D, points, r, T = Sym("D", (n, d)), Sym("p", (n, d)), Sym("r", (n,)), Sym("T", (n,))
HALF, POSITIVE, UNIT = Num(Fraction(1, 2)), f.interval(0, INFINITY), f.interval(0, 1)
E, I = f.expect, f.identity(d)  # noqa: E741


def eq(left, right):
    return call("=", left, right)


def positive(*terms):
    return call("and", *(call("<", 0, term) for term in terms))


def total(index, size, body):
    return f.sum(index, f.range(1, size), body)


def every(index, size, body):
    return f.forall(index, f.range(1, size), body)


def law(variable, name, *parameters):
    return call("~", variable, call(name, *parameters))


def p(*of, given=(), label="P"):
    def outcomes(values):
        return f.tuple(*(f.outcome(Label(value.name.upper()), value) for value in values))

    return f.conditional(Label(label), outcomes(of), outcomes(given))


p_i, r_i, T_i, T_j = f.index(points, i), f.index(r, i), f.index(T, i), f.index(T, j)
centre, average = total(j, n, f.index(points, j)) / n, total(j, n, T_j) / n
scatter = total(i, n, (p_i - mu) * (p_i - mu).T)
likelihood = -n / 2 * f.log(f.det(S)) - total(i, n, (p_i - mu).T * S**-1 * (p_i - mu)) / 2
softmax = f.exp(f.index(u, k)) / total(j, d, f.exp(f.index(u, j)))

ALGEBRA = {
    "square": ((a + b) ** 2, a**2 + 2 * a * b + b**2, a**2 + b**2),
    "root forgets the sign": (f.sqrt(a**2), f.abs(a), a),
    "logs are tried where defined": (
        f.log(a * (1 - b) * (c - 2)),
        f.log(a) + f.log(1 - b) + f.log(c - 2),
        f.log(a) + f.log(1 - b) - f.log(c - 2),
    ),
    "slip of 1e-30": (f.exp(a), f.exp(a / 2) ** 2, f.exp(a) * (1 + Num(10) ** -30)),
    "slip under e^-300": (a + f.exp(-300) * a, a * (1 + f.exp(-300)), a + 2 * f.exp(-300) * a),
    "rectifier": (f.max(0, a * a * b), a * a * f.max(0, b), a * f.max(0, a * b)),
    "geometric sum": (
        f.sum(k, f.range(0, n - 1), a**k),
        (1 - a**n) / (1 - a),
        (1 - a ** (n + 1)) / (1 - a),
    ),
    "telescope": (
        total(i, n, r_i - f.index(r, i + 1)),
        f.index(r, 1) - f.index(r, n + 1),
        f.index(r, 1) - f.index(r, n),
    ),
    "binomial theorem": (f.sum(k, f.range(0, n + 2), f.binomial(n, k) * a**k), (1 + a) ** n, a**n),
    "labels": ((y - a) ** 2, y - 2 * y * a + a**2, y + a**2, call("in", y, f.set(0, 1))),
    "chain of bounds": (
        f.abs(c - a) + f.abs(a),
        c,
        a,
        positive(a),
        call("<", a, b),
        call("<", b, c),
    ),
    "trace": (f.trace(A * B * C), f.trace(C * A * B), f.trace(C * B * A)),
    "hat matrix": (f.trace(D * (D.T * D) ** -1 * D.T), d, n),
    "matrix root": (S**HALF * S**HALF, S, S * S, f.definite(S)),
    "orthogonal": (f.norm(A * u, 2), f.norm(u, 2), f.norm(u, 1), eq(A.T * A, I)),
    "idempotent": ((I - A) ** 2, I - A, I - A.T, f.idempotent(A)),
    "kron": (f.vec(A * B * C), f.kron(C.T, A) * f.vec(B), f.kron(C, A) * f.vec(B)),
    "blocks": (
        f.det(f.matrix(f.tuple(A, u), f.tuple(v.T, a))),
        f.det(A) * (a - v.T * A**-1 * u),
        f.det(A) * (a - u.T * A**-1 * v),
    ),
    "scalar inside a product": (f.mul(A, u.T, v, B), (u.T * v) * (A * B), (u.T * v) * (B * A)),
}
CONDITIONS = {
    "weights": (total(i, n, r_i * (a + 1)), a + 1, a, positive(r), eq(total(i, n, r_i), 1)),
    "counts": (
        total(i, n, r_i + 1),
        2 * n,
        n,
        f.integer(r),
        call("<=", 0, r),
        eq(total(i, n, r_i), n),
    ),
    "normal equations": (
        f.norm(r - D * w, 2) ** 2,
        r.T * r - r.T * D * w,
        r.T * r,
        eq(D.T * (r - D * w), 0),
    ),
    "commuting": (
        (A + B) * (A - B),
        A**2 - B**2,
        A**2 + B**2,
        f.symmetric(A),
        f.symmetric(B),
        eq(A * B, B * A),
    ),
    "circle": (a**4 - b**4, a**2 - b**2, a - b, eq(a**2 + b**2, 1)),
    "eigenvector": (A * A * u, a * a * u, a * u, eq(A * u, a * u)),
    "two at once": (a + 2 * b + c, Num(3), ONE, eq(a + b, 1), eq(b + c, 2)),
}
CALCULUS = {
    "mean gradient": (
        f.derivative(likelihood, mu),
        S**-1 * (n * centre - n * mu),
        S**-1 * (mu - centre),
        f.definite(S),
    ),
    "covariance gradient": (
        f.derivative(likelihood, S),
        -n / 2 * S**-1 + S**-1 * scatter * S**-1 / 2,
        -n / 2 * S**-1 - S**-1 * scatter * S**-1 / 2,
        f.definite(S),
    ),
    "log det": (f.derivative(f.log(f.det(A)), A), (A**-1).T, A**-1),
    "hessian": (f.derivative(f.derivative(u.T * A * u, u), u), A + A.T, 2 * A),
    "component": (f.derivative(f.log(softmax), f.index(u, k)), 1 - softmax, softmax),
    "chain rule": (
        f.derivative(f.apply(g, x**2), x),
        2 * x * f.at(t, x**2, f.derivative(f.apply(g, t), t)),
        f.at(t, x**2, f.derivative(f.apply(g, t), t)),
    ),
    "fundamental theorem": (
        f.derivative(f.integral(t, f.interval(a, x), f.apply(g, t)), x),
        f.apply(g, x),
        f.apply(g, a),
    ),
    "gaussian": (
        f.integral(x, REALS, f.exp(-t / 2 * (x - m) ** 2)),
        f.sqrt(2 * PI / t),
        f.sqrt(PI / t),
        positive(t),
    ),
    "far narrow gaussian": (f.integral(x, REALS, f.density(f.normal(50, ONE / 100), x)), ONE, ZERO),
    "vector gaussian": (
        f.integral(u, REALS, f.exp(-u.T * S * u / 2)),
        (2 * PI) ** (d / 2) / f.sqrt(f.det(S)),
        (2 * PI) ** (d / 2) * f.sqrt(f.det(S)),
        f.definite(S),
    ),
    "gamma": (
        f.integral(x, POSITIVE, x ** (a - 1) * f.exp(-b * x)),
        f.gamma(a) / b**a,
        f.gamma(a) * b**a,
    ),
    "beta with a log": (
        f.integral(x, UNIT, f.log(x) * f.density(f.beta(a, b), x)),
        f.digamma(a) - f.digamma(a + b),
        f.digamma(a),
    ),
    "normal-gamma": (
        f.integral(t, POSITIVE, f.integral(x, REALS, t**a * f.exp(-t * (b + x**2)))),
        f.sqrt(PI) * f.gamma(a + HALF) / b ** (a + HALF),
        f.sqrt(PI) * f.gamma(a) / b**a,
    ),
    "incomplete beta": (
        f.integral(t, f.interval(0, x), f.density(f.beta(a, b), t)),
        1 - f.integral(t, f.interval(0, 1 - x), f.density(f.beta(b, a), t)),
        1 - f.integral(t, f.interval(0, 1 - x), f.density(f.beta(a, b), t)),
        call("in", x, UNIT),
    ),
    "kink": (f.integral(x, REALS, f.exp(-f.abs(x - a))), Num(2), ONE),
    "analytic": (f.integral(x, UNIT, 1 / (1 + x**2)), PI / 4, PI / 2),
    "geometric series": (
        f.sum(k, f.range(1, INFINITY), k * a**k),
        a / (1 - a) ** 2,
        1 / (1 - a) ** 2,
    ),
}
IID = (
    f.independent(T),
    f.identical(T),
    every(i, n, eq(E(T_i), m)),
    every(i, n, eq(f.variance(T_i), s**2)),
)
MOMENTS = f.random(X), eq(E(X), m), eq(f.variance(X), s**2)
RANDOM = f.random(X), f.random(Y)
PROBABILITY = {
    "gaussian bias": (
        E(total(i, n, (p_i - centre) * (p_i - centre).T) / n),
        (n - 1) / n * S,
        S,
        every(i, n, law(p_i, "normal", mu, S)),
        f.independent(points),
    ),
    "sample variance": (E(total(i, n, (T_i - average) ** 2)), (n - 1) * s**2, n * s**2, *IID),
    "fourth moment": (E((X - m) ** 4), 3 * s**4, s**4, law(X, "normal", m, s**2)),
    "skewed": (E((X - m) ** 3), E(X**3) - 3 * m * s**2 - m**3, ZERO, *MOMENTS),
    "dependent": (
        f.variance(X + Y),
        f.variance(X) + f.variance(Y) + 2 * f.covariance(X, Y),
        f.variance(X) + f.variance(Y),
        *RANDOM,
    ),
    "independent": (E(f.sin(X) * Y), E(f.sin(X)) * E(Y), f.sin(E(X)) * E(Y), f.independent(X, Y)),
    "uncorrelated": (
        E(X * Y) + E(X**2 * Y**2),
        E(X) * E(Y) + E((X * Y) ** 2),
        E(X) * E(Y) + E(X**2) * E(Y**2),
        *RANDOM,
        eq(f.covariance(X, Y), 0),
    ),
    "bagging": (
        f.variance(average),
        c + (1 - c) / n,
        1 / n,
        f.random(T),
        every(i, n, eq(f.variance(T_i), 1)),
        every(i, n, every(j, n, f.implies(call("!=", i, j), eq(f.covariance(T_i, T_j), c)))),
    ),
    "total variance": (
        f.variance(X),
        E(f.variance(X, Y)) + f.variance(E(X, Y)),
        E(f.variance(X, Y)),
        *RANDOM,
    ),
    "hierarchy": (
        f.variance(X),
        a / b + a / b**2,
        a / b,
        law(X, "poisson", Y),
        law(Y, "gamma_law", a, b),
    ),
    "posterior mean": (
        E(Y, X),
        (a + X) / (a + b + n),
        a / (a + b),
        law(X, "binomial_law", n, Y),
        law(Y, "beta", a, b),
    ),
    "generating function": (
        E(f.exp(t * X)),
        f.exp(m * t + s * t**2 / 2),
        f.exp(m * t),
        law(X, "normal", m, s),
    ),
    "tail": (
        E(f.indicator(call("<=", X, a))),
        f.normal_cdf(a),
        f.normal_cdf(-a),
        law(X, "normal", 0, 1),
    ),
    "bayes": (p(x, given=[y]), p(y, given=[x]) * p(x) / p(y), p(y, given=[x])),
    "marginal": (
        f.integral(y, SUPPORT, p(x, given=[y, z]) * p(y, given=[z])),
        p(x, given=[z]),
        p(x),
    ),
    "mean from masses": (
        f.sum(x, SUPPORT, x * p(x)),
        E(X),
        f.sum(x, SUPPORT, x * p(x, label="q")),
        *RANDOM,
    ),
    "mass of a named law": (p(x), f.exp(-a) * a**x / f.factorial(x), a**x, law(X, "poisson", a)),
}
RIGOROUS = ALGEBRA | CONDITIONS | CALCULUS | PROBABILITY
APPROXIMATE = {
    "cauchy": (f.integral(x, REALS, 1 / (1 + x**2)), PI, 2 * PI),
    "exponential series": (
        f.sum(k, f.range(0, INFINITY), a**k / f.factorial(k)),
        f.exp(a),
        f.exp(-a),
    ),
    "slow series": (f.sum(k, f.range(1, INFINITY), 1 / k**2), PI**2 / 6, PI**2 / 8),
    "limit": (f.limit(n, INFINITY, (1 + a / n) ** n), f.exp(a), ONE),
    "limit at zero": (f.limit(x, ZERO, f.sin(a * x) / x), a, ONE),
    "mode": (f.argmax(x, UNIT, x**a * (1 - x) ** b), a / (a + b), b / (a + b), positive(a, b)),
    "least squares": (
        f.argmin(w, SUPPORT, f.norm(r - D * w, 2) ** 2),
        (D.T * D) ** -1 * D.T * r,
        D.T * r,
    ),
}


@pytest.mark.parametrize("name", RIGOROUS | APPROXIMATE)
def test_the_identity_agrees(name):
    left, right, _, *facts = (RIGOROUS | APPROXIMATE)[name]
    outcome = examine(eq(left, right), Facts(facts))
    assert isinstance(outcome, Agreement), outcome


@pytest.mark.parametrize("name", RIGOROUS | APPROXIMATE)
def test_its_neighbour_fails_where_the_identity_holds(name):
    left, right, wrong, *facts = (RIGOROUS | APPROXIMATE)[name]
    outcome = examine(eq(left, wrong), Facts(facts))
    assert isinstance(outcome, Disagreement), outcome
    assert outcome.rigorous == (name in RIGOROUS)
    assert outcome.holds(eq(left, right))
    assert not outcome.holds(eq(left, wrong))
    example = outcome.counterexample()
    assert example.left != example.right
    curve = outcome.curve()
    assert curve is None or len(curve.points) == len(curve.left) == len(curve.right) > 12


def test_a_mean_runs_only_over_the_members_that_it_uses():
    size, j = Sym("size"), Sym("j")
    G, H = (Sym(name, (size,)) for name in "GH")
    facts = Facts([call("random", G), call("random", H), call("<=", 30, size)])
    above = call("indicator", call("<", call("index", G, j), call("index", H, j)))
    total, means = (
        call("sum", j, call("range", 1, size), x) for x in (above, call("expect", above))
    )
    assert isinstance(examine(eq(call("expect", total), means), facts), Agreement)
    assert isinstance(examine(eq(call("expect", total), means + 1), facts), Disagreement)
