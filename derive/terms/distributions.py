"""Named distributions: densities, supports and moments. No estimators, no conjugate updates.

Entries may use derived operators, so an engine calls `lower` on what it takes from here.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.terms.binding import free_symbols, fresh
from derive.terms.shapes import shape
from derive.terms.term import INFINITY, ONE, PI, REALS, ZERO, Shape, Sym, Term, call


@dataclass(frozen=True)
class Distribution:
    """Each function takes the parameters last. A distribution is the call of its key on them."""

    latex: str
    names: tuple[str, ...]  # as authors spell it, in lower case and without fonts
    parameters: tuple[str, ...]  # each one's role, in the words that prose uses
    density: Callable[..., Term]  # of the value, on the support
    support: Callable[..., Term]  # a domain, entry by entry
    conditions: Callable[..., tuple[Term, ...]]  # on the value and parameters, as propositions
    mean: Callable[..., Term] | None = None
    variance: Callable[..., Term] | None = None
    moments_below: Callable[..., Term] | None = None  # only moments of lower order exist
    shape: Callable[..., Shape] = lambda *parameters: ()  # of the value
    discrete: bool = False


_POSITIVE = call("interval", 0, INFINITY)
_UNIT = call("interval", 0, 1)
_COUNTS = call("range", 0, INFINITY)


def _exp(x: Term) -> Term:
    return call("exp", x)


def _gamma(x: Term) -> Term:
    return call("gamma", x)


def _det(x: Term) -> Term:
    return call("det", x) if shape(x) else x


def _size(x: Term, axis: int = 0) -> Term:
    return shape(x)[axis] if shape(x) else ONE


def _positive(*terms: Term) -> tuple[Term, ...]:
    return tuple(call("<", 0, term) for term in terms)


def _definite(*terms: Term) -> tuple[Term, ...]:
    return tuple(call("definite", t) if shape(t) else call("<", 0, t) for t in terms)


def _probability(p: Term) -> tuple[Term, ...]:
    return call("<", 0, p), call("<", p, 1)


def _count(n: Term) -> tuple[Term, ...]:
    return (call("in", n, call("range", 1, INFINITY)),)


def _over(binder: str, vector: Term, body: Callable[[Term], Term], *others: Term) -> Term:
    """A binder over the entries of a vector, whose index is free in none of the terms."""
    k = fresh(Sym("k"), free_symbols(call("tuple", vector, _size(vector), *others)))
    return call(binder, k, call("range", 1, _size(vector)), body(k))


def _at(vector: Term, k: Term) -> Term:
    return call("index", vector, k)


def _total(vector: Term) -> Term:
    return _over("sum", vector, lambda k: _at(vector, k))


def _simplex(p: Term) -> tuple[Term, ...]:
    return *_positive(p), call("=", _total(p), 1)


def _normal(x: Term, mean: Term, variance: Term) -> Term:
    if not shape(x):
        return _exp(-((x - mean) ** 2) / (2 * variance)) / call("sqrt", 2 * PI * variance)
    exponent = -((x - mean).T * variance**-1 * (x - mean)) / 2
    return _exp(exponent) / call("sqrt", (2 * PI) ** _size(x) * _det(variance))


def _located_t(x: Term, mean: Term, scale: Term, n: Term) -> Term:
    d = _size(x)
    distance = (x - mean).T * scale**-1 * (x - mean) if shape(x) else (x - mean) ** 2 / scale
    constant = _gamma((n + d) / 2) / (_gamma(n / 2) * call("sqrt", (n * PI) ** d * _det(scale)))
    return constant * (1 + distance / n) ** (-(n + d) / 2)


def _matrix_normal(x: Term, mean: Term, rows: Term, columns: Term) -> Term:
    n, p = _size(rows), _size(columns)
    exponent = -call("trace", columns**-1 * (x - mean).T * rows**-1 * (x - mean)) / 2
    volume = (2 * PI) ** (n * p) * _det(columns) ** n * _det(rows) ** p
    return _exp(exponent) / call("sqrt", volume)


def _wishart(x: Term, scale: Term, n: Term) -> Term:
    d = _size(x)
    kernel = _det(x) ** ((n - d - 1) / 2) * _exp(-call("trace", scale**-1 * x) / 2)
    return kernel / (2 ** (n * d / 2) * _det(scale) ** (n / 2) * call("multigamma", d, n / 2))


def _inverse_wishart(x: Term, scale: Term, n: Term) -> Term:
    d = _size(x)
    kernel = _det(x) ** (-(n + d + 1) / 2) * _exp(-call("trace", scale * x**-1) / 2)
    return _det(scale) ** (n / 2) / (2 ** (n * d / 2) * call("multigamma", d, n / 2)) * kernel


def _wishart_conditions(x: Term, scale: Term, n: Term) -> tuple[Term, ...]:
    return *_definite(x, scale), call("<", _size(scale) - 1, n)


def _categorical(x: Term, p: Term) -> Term:
    return _over("product", p, lambda k: _at(p, k) ** call("indicator", call("=", x, k)), x)


def _multinomial(x: Term, n: Term, p: Term) -> Term:
    powers = _over("product", p, lambda k: _at(p, k) ** _at(x, k) / call("factorial", _at(x, k)), x)
    return call("factorial", n) * powers


def _dirichlet(x: Term, a: Term) -> Term:
    constant = _gamma(_total(a)) / _over("product", a, lambda k: _gamma(_at(a, k)))
    return constant * _over("product", a, lambda k: _at(x, k) ** (_at(a, k) - 1), x)


def _dirichlet_variance(a: Term) -> Term:
    total = _total(a)
    return (total * call("diag", a) - a * a.T) / (total**2 * (total + 1))


def _snedecor(x: Term, m: Term, n: Term) -> Term:
    kernel = x ** (m / 2 - 1) * (1 + m * x / n) ** (-(m + n) / 2)
    return (m / n) ** (m / 2) * kernel / call("beta_function", m / 2, n / 2)


def _beta_binomial(x: Term, n: Term, a: Term, b: Term) -> Term:
    ratio = call("beta_function", a + x, b + n - x) / call("beta_function", a, b)
    return call("binomial", n, x) * ratio


def _von_mises(x: Term, mean: Term, concentration: Term) -> Term:
    t = fresh(Sym("t"), free_symbols(concentration))
    mass = call("integral", t, call("interval", 0, 2 * PI), _exp(concentration * call("cos", t)))
    return _exp(concentration * call("cos", x - mean)) / mass


DISTRIBUTIONS = {
    "bernoulli": Distribution(
        r"\mathrm{Bernoulli}",
        ("bernoulli", "bern", "ber", "dbern"),
        ("probability",),
        lambda x, p: p**x * (1 - p) ** (1 - x),
        lambda p: call("range", 0, 1),
        lambda x, p: _probability(p),
        lambda p: p,
        lambda p: p * (1 - p),
        discrete=True,
    ),
    "binomial_law": Distribution(
        r"\mathrm{Binomial}",
        ("binomial", "bin", "binom", "dbinom"),
        ("trials", "probability"),
        lambda x, n, p: call("binomial", n, x) * p**x * (1 - p) ** (n - x),
        lambda n, p: call("range", 0, n),
        lambda x, n, p: (*_count(n), *_probability(p)),
        lambda n, p: n * p,
        lambda n, p: n * p * (1 - p),
        discrete=True,
    ),
    "beta_binomial": Distribution(
        r"\mathrm{BetaBinomial}",
        ("beta-binomial", "betabinomial", "betbin", "betabin"),
        ("trials", "shape", "shape"),
        _beta_binomial,
        lambda n, a, b: call("range", 0, n),
        lambda x, n, a, b: (*_count(n), *_positive(a, b)),
        lambda n, a, b: n * a / (a + b),
        lambda n, a, b: n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1)),
        discrete=True,
    ),
    "poisson": Distribution(
        r"\mathrm{Poisson}",
        ("poisson", "poiss", "pois", "poi", "po", "dpois"),
        ("rate",),
        lambda x, rate: rate**x * _exp(-rate) / call("factorial", x),
        lambda rate: _COUNTS,
        lambda x, rate: _positive(rate),
        lambda rate: rate,
        lambda rate: rate,
        discrete=True,
    ),
    "geometric": Distribution(  # counts the trials up to the first success
        r"\mathrm{Geometric}",
        ("geometric", "geom", "geo"),
        ("probability",),
        lambda x, p: p * (1 - p) ** (x - 1),
        lambda p: call("range", 1, INFINITY),
        lambda x, p: _probability(p),
        lambda p: 1 / p,
        lambda p: (1 - p) / p**2,
        discrete=True,
    ),
    "negative_binomial": Distribution(  # counts the failures before the last success
        r"\mathrm{NegBin}",
        ("negative binomial", "negative-binomial", "negbin", "negbinom", "nb", "dnbinom"),
        ("successes", "probability"),
        lambda x, r, p: call("binomial", x + r - 1, x) * p**r * (1 - p) ** x,
        lambda r, p: _COUNTS,
        lambda x, r, p: (*_positive(r), *_probability(p)),
        lambda r, p: r * (1 - p) / p,
        lambda r, p: r * (1 - p) / p**2,
        discrete=True,
    ),
    "discrete_uniform": Distribution(
        r"\mathrm{DiscreteUniform}",
        ("discrete uniform", "discreteuniform", "du"),
        ("minimum", "maximum"),
        lambda x, a, b: 1 / (b - a + 1),
        lambda a, b: call("range", a, b),
        lambda x, a, b: (call("integer", a), call("integer", b), call("<=", a, b)),
        lambda a, b: (a + b) / 2,
        lambda a, b: ((b - a + 1) ** 2 - 1) / 12,
        discrete=True,
    ),
    "categorical": Distribution(
        r"\mathrm{Categorical}",
        ("categorical", "cat"),
        ("probabilities",),
        _categorical,
        lambda p: call("range", 1, _size(p)),
        lambda x, p: _simplex(p),
        lambda p: _over("sum", p, lambda k: k * _at(p, k)),
        discrete=True,
    ),
    "multinomial": Distribution(
        r"\mathrm{Multinomial}",
        ("multinomial", "mult", "multi", "multinom", "dmultinom"),
        ("trials", "probabilities"),
        _multinomial,
        lambda n, p: call("range", 0, n),
        lambda x, n, p: (*_count(n), *_simplex(p), call("=", _total(x), n)),
        lambda n, p: n * p,
        lambda n, p: n * (call("diag", p) - p * p.T),
        shape=lambda n, p: shape(p),
        discrete=True,
    ),
    "uniform": Distribution(
        r"\mathcal{U}",
        ("u", "uniform", "unif", "dunif", "continuous uniform"),
        ("minimum", "maximum"),
        lambda x, a, b: 1 / (b - a),
        lambda a, b: call("interval", a, b),
        lambda x, a, b: (call("<", a, b),),
        lambda a, b: (a + b) / 2,
        lambda a, b: (b - a) ** 2 / 12,
    ),
    "normal": Distribution(
        r"\mathcal{N}",
        ("n", "normal", "gaussian", "gauss", "dnorm", "mvn", "multivariate normal"),
        ("mean", "variance"),
        _normal,
        lambda mean, variance: REALS,
        lambda x, mean, variance: _definite(variance),
        lambda mean, variance: mean,
        lambda mean, variance: variance,
        shape=lambda mean, variance: shape(variance)[:1],
    ),
    "lognormal": Distribution(
        r"\mathrm{LogNormal}",
        ("lognormal", "log-normal", "lnn", "logn"),
        ("location", "squared scale"),
        lambda x, m, v: _normal(call("log", x), m, v) / x,
        lambda m, v: _POSITIVE,
        lambda x, m, v: _positive(v),
        lambda m, v: _exp(m + v / 2),
        lambda m, v: (_exp(v) - 1) * _exp(2 * m + v),
    ),
    "exponential": Distribution(
        r"\mathrm{Exponential}",
        ("exponential", "exp", "expo", "dexp"),
        ("rate",),
        lambda x, rate: rate * _exp(-rate * x),
        lambda rate: _POSITIVE,
        lambda x, rate: _positive(rate),
        lambda rate: 1 / rate,
        lambda rate: 1 / rate**2,
    ),
    "gamma_law": Distribution(
        r"\mathrm{Gamma}",
        ("gamma", "gam", "ga", "dgamma"),
        ("shape", "rate"),
        lambda x, a, b: b**a / _gamma(a) * x ** (a - 1) * _exp(-b * x),
        lambda a, b: _POSITIVE,
        lambda x, a, b: _positive(a, b),
        lambda a, b: a / b,
        lambda a, b: a / b**2,
    ),
    "inverse_gamma": Distribution(
        r"\mathrm{InvGamma}",
        ("inverse gamma", "inverse-gamma", "inversegamma", "invgamma", "inv-gamma", "ig"),
        ("shape", "scale"),
        lambda x, a, b: b**a / _gamma(a) * x ** (-a - 1) * _exp(-b / x),
        lambda a, b: _POSITIVE,
        lambda x, a, b: _positive(a, b),
        lambda a, b: b / (a - 1),
        lambda a, b: b**2 / ((a - 1) ** 2 * (a - 2)),
        moments_below=lambda a, b: a,
    ),
    "chi_squared": Distribution(
        r"\chi^2",
        ("chi^2", "chi-squared", "chi-square", "chisq", "dchisq"),
        ("degrees of freedom",),
        lambda x, k: x ** (k / 2 - 1) * _exp(-x / 2) / (2 ** (k / 2) * _gamma(k / 2)),
        lambda k: _POSITIVE,
        lambda x, k: _positive(k),
        lambda k: k,
        lambda k: 2 * k,
    ),
    "beta": Distribution(
        r"\mathrm{Beta}",
        ("beta", "bet", "be", "dbeta", "betadist"),
        ("shape", "shape"),
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / call("beta_function", a, b),
        lambda a, b: _UNIT,
        lambda x, a, b: _positive(a, b),
        lambda a, b: a / (a + b),
        lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
    ),
    "dirichlet": Distribution(
        r"\mathrm{Dirichlet}",
        ("dirichlet", "dir", "ddirichlet"),
        ("concentration",),
        _dirichlet,
        lambda a: _UNIT,
        lambda x, a: (*_positive(a), call("=", _total(x), 1)),
        lambda a: a / _total(a),
        _dirichlet_variance,
        shape=shape,
    ),
    "student_t": Distribution(
        "t",
        ("t", "student", "student-t", "studentt", "student's t"),
        ("degrees of freedom",),
        lambda x, n: (
            _gamma((n + 1) / 2)
            / (_gamma(n / 2) * call("sqrt", n * PI))
            * (1 + x**2 / n) ** (-(n + 1) / 2)
        ),
        lambda n: REALS,
        lambda x, n: _positive(n),
        lambda n: ZERO,
        lambda n: n / (n - 2),
        moments_below=lambda n: n,
    ),
    "located_t": Distribution(
        "t",
        ("t", "nst", "mvt", "multivariate t"),
        ("mean", "squared scale", "degrees of freedom"),
        _located_t,
        lambda mean, scale, n: REALS,
        lambda x, mean, scale, n: (*_definite(scale), *_positive(n)),
        lambda mean, scale, n: mean,
        lambda mean, scale, n: n / (n - 2) * scale,
        moments_below=lambda mean, scale, n: n,
        shape=lambda mean, scale, n: shape(scale)[:1],
    ),
    "f": Distribution(
        r"\mathrm{F}",
        ("f", "snedecor"),
        ("degrees of freedom", "degrees of freedom"),
        _snedecor,
        lambda m, n: _POSITIVE,
        lambda x, m, n: _positive(m, n),
        lambda m, n: n / (n - 2),
        lambda m, n: 2 * n**2 * (m + n - 2) / (m * (n - 2) ** 2 * (n - 4)),
        moments_below=lambda m, n: n / 2,
    ),
    "laplace": Distribution(
        r"\mathrm{Laplace}",
        ("laplace", "lap", "double exponential"),
        ("location", "scale"),
        lambda x, m, b: _exp(-call("abs", x - m) / b) / (2 * b),
        lambda m, b: REALS,
        lambda x, m, b: _positive(b),
        lambda m, b: m,
        lambda m, b: 2 * b**2,
    ),
    "cauchy": Distribution(
        r"\mathrm{Cauchy}",
        ("cauchy", "dcauchy"),
        ("location", "scale"),
        lambda x, m, b: 1 / (PI * b * (1 + ((x - m) / b) ** 2)),
        lambda m, b: REALS,
        lambda x, m, b: _positive(b),
        moments_below=lambda m, b: ONE,
    ),
    "pareto": Distribution(
        r"\mathrm{Pareto}",
        ("pareto",),
        ("scale", "shape"),
        lambda x, c, a: a * c**a / x ** (a + 1),
        lambda c, a: call("interval", c, INFINITY),
        lambda x, c, a: _positive(c, a),
        lambda c, a: a * c / (a - 1),
        lambda c, a: a * c**2 / ((a - 1) ** 2 * (a - 2)),
        moments_below=lambda c, a: a,
    ),
    "weibull": Distribution(
        r"\mathrm{Weibull}",
        ("weibull", "dweibull"),
        ("shape", "scale"),
        lambda x, k, s: k / s * (x / s) ** (k - 1) * _exp(-((x / s) ** k)),
        lambda k, s: _POSITIVE,
        lambda x, k, s: _positive(k, s),
        lambda k, s: s * _gamma(1 + 1 / k),
        lambda k, s: s**2 * (_gamma(1 + 2 / k) - _gamma(1 + 1 / k) ** 2),
    ),
    "rayleigh": Distribution(
        r"\mathrm{Rayleigh}",
        ("rayleigh",),
        ("scale",),
        lambda x, s: x / s**2 * _exp(-(x**2) / (2 * s**2)),
        lambda s: _POSITIVE,
        lambda x, s: _positive(s),
        lambda s: s * call("sqrt", PI / 2),
        lambda s: (4 - PI) / 2 * s**2,
    ),
    "wald": Distribution(  # the time at which a drifting Brownian motion first reaches a threshold
        r"\mathrm{Wald}",
        ("wald",),
        ("drift rate", "threshold"),
        lambda x, g, a: a / call("sqrt", 2 * PI * x**3) * _exp(-((a - g * x) ** 2) / (2 * x)),
        lambda g, a: _POSITIVE,
        lambda x, g, a: _positive(g, a),
        lambda g, a: a / g,
        lambda g, a: a / g**3,
    ),
    "von_mises": Distribution(
        r"\mathrm{vM}",
        ("vm", "von mises", "vonmises"),
        ("location", "concentration"),
        _von_mises,
        lambda m, k: call("interval", 0, 2 * PI),
        lambda x, m, k: _positive(k),
    ),
    "matrix_normal": Distribution(
        r"\mathcal{MN}",
        ("mn", "matrix normal", "matrix-normal"),
        ("mean", "row covariance", "column covariance"),
        _matrix_normal,
        lambda mean, rows, columns: REALS,
        lambda x, mean, rows, columns: _definite(rows, columns),
        lambda mean, rows, columns: mean,
        shape=lambda mean, rows, columns: (_size(rows), _size(columns)),
    ),
    "wishart": Distribution(
        r"\mathcal{W}",
        ("w", "wishart", "wi"),
        ("scale", "degrees of freedom"),
        _wishart,
        lambda scale, n: REALS,
        _wishart_conditions,
        lambda scale, n: n * scale,
        shape=lambda scale, n: shape(scale),
    ),
    "inverse_wishart": Distribution(
        r"\mathcal{W}^{-1}",
        ("w^-1", "iw", "inverse wishart", "inverse-wishart", "invwishart", "inv-wishart"),
        ("scale", "degrees of freedom"),
        _inverse_wishart,
        lambda scale, n: REALS,
        _wishart_conditions,
        lambda scale, n: scale / (n - _size(scale) - 1),
        moments_below=lambda scale, n: (n - _size(scale) + 1) / 2,
        shape=lambda scale, n: shape(scale),
    ),
}
