"""Named distributions: densities, supports and moments. No estimators, no conjugate updates.

Entries may use derived operators, so an engine calls `lower` on what it takes from here.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from derive.terms import densities
from derive.terms.densities import exp, gamma, positive, size
from derive.terms.shapes import shape
from derive.terms.term import INFINITY, ONE, PI, REALS, ZERO, Shape, Term, call


class Alternative(NamedTuple):
    """Another role that authors give to one parameter, and how the usual one follows from it."""

    place: int
    role: str
    convert: Callable[[Term], Term]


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
    other_means: Callable[..., dict[Term, Term]] | None = None  # by the function of the value
    shape: Callable[..., Shape] = lambda *parameters: ()  # of the value
    discrete: bool = False
    alternatives: tuple[Alternative, ...] = ()  # the commonest first


def parametrisations(law: Term) -> dict[str, Term]:
    """What a written law means if one parameter has another role, by the word for that role.

    For normal(m, s) these are normal(m, s^2) under "standard deviation" and normal(m, s^-1) under
    "precision". Only a precision can be a matrix.
    """
    return {
        role: call(law.op, *law.args[:place], convert(law.args[place]), *law.args[place + 1 :])
        for place, role, convert in DISTRIBUTIONS[law.op].alternatives
        if role == "precision" or not shape(law.args[place])
    }


def _reciprocal(place: int, *roles: str) -> tuple[Alternative, ...]:
    return tuple(Alternative(place, role, lambda x: 1 / x) for role in roles)


_SPREADS = (
    Alternative(1, "standard deviation", lambda deviation: deviation**2),
    Alternative(1, "precision", lambda precision: precision**-1),
)

_POSITIVE = call("interval", 0, INFINITY)
_UNIT = call("interval", 0, 1)
_COUNTS = call("range", 0, INFINITY)


DISTRIBUTIONS = {
    "bernoulli": Distribution(
        r"\mathrm{Bernoulli}",
        ("bernoulli", "bern", "ber", "dbern"),
        ("probability",),
        lambda x, p: p**x * (1 - p) ** (1 - x),
        lambda p: call("range", 0, 1),
        lambda x, p: densities.probability(p),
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
        lambda x, n, p: (*densities.count(n), *densities.probability(p)),
        lambda n, p: n * p,
        lambda n, p: n * p * (1 - p),
        discrete=True,
    ),
    "beta_binomial": Distribution(
        r"\mathrm{BetaBinomial}",
        ("beta-binomial", "betabinomial", "betbin", "betabin"),
        ("trials", "shape", "shape"),
        densities.beta_binomial,
        lambda n, a, b: call("range", 0, n),
        lambda x, n, a, b: (*densities.count(n), *positive(a, b)),
        lambda n, a, b: n * a / (a + b),
        lambda n, a, b: n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1)),
        discrete=True,
    ),
    "poisson": Distribution(
        r"\mathrm{Poisson}",
        ("poisson", "poiss", "pois", "poi", "po", "dpois"),
        ("rate",),
        lambda x, rate: rate**x * exp(-rate) / call("factorial", x),
        lambda rate: _COUNTS,
        lambda x, rate: positive(rate),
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
        lambda x, p: densities.probability(p),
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
        lambda x, r, p: (*positive(r), *densities.probability(p)),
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
        densities.categorical,
        lambda p: call("range", 1, size(p)),
        lambda x, p: densities.simplex(p),
        lambda p: densities.over("sum", p, lambda k: k * densities.at(p, k)),
        discrete=True,
    ),
    "multinomial": Distribution(
        r"\mathrm{Multinomial}",
        ("multinomial", "mult", "multi", "multinom", "dmultinom"),
        ("trials", "probabilities"),
        densities.multinomial,
        lambda n, p: call("range", 0, n),
        lambda x, n, p: (
            *densities.count(n),
            *densities.simplex(p),
            call("=", densities.total(x), n),
        ),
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
        densities.normal,
        lambda mean, variance: REALS,
        lambda x, mean, variance: densities.definite(variance),
        lambda mean, variance: mean,
        lambda mean, variance: variance,
        shape=lambda mean, variance: shape(variance)[:1],
        alternatives=_SPREADS,
    ),
    "lognormal": Distribution(
        r"\mathrm{LogNormal}",
        ("lognormal", "log-normal", "lnn", "logn"),
        ("location", "squared scale"),
        lambda x, m, v: densities.normal(call("log", x), m, v) / x,
        lambda m, v: _POSITIVE,
        lambda x, m, v: positive(v),
        lambda m, v: exp(m + v / 2),
        lambda m, v: (exp(v) - 1) * exp(2 * m + v),
        alternatives=_SPREADS,
    ),
    "exponential": Distribution(
        r"\mathrm{Exponential}",
        ("exponential", "exp", "expo", "dexp"),
        ("rate",),
        lambda x, rate: rate * exp(-rate * x),
        lambda rate: _POSITIVE,
        lambda x, rate: positive(rate),
        lambda rate: 1 / rate,
        lambda rate: 1 / rate**2,
        alternatives=_reciprocal(0, "scale", "mean"),
    ),
    "gamma_law": Distribution(
        r"\mathrm{Gamma}",
        ("gamma", "gam", "ga", "dgamma"),
        ("shape", "rate"),
        lambda x, a, b: b**a / gamma(a) * x ** (a - 1) * exp(-b * x),
        lambda a, b: _POSITIVE,
        lambda x, a, b: positive(a, b),
        lambda a, b: a / b,
        lambda a, b: a / b**2,
        alternatives=_reciprocal(1, "scale"),
    ),
    "inverse_gamma": Distribution(
        r"\mathrm{InvGamma}",
        ("inverse gamma", "inverse-gamma", "inversegamma", "invgamma", "inv-gamma", "ig"),
        ("shape", "scale"),
        lambda x, a, b: b**a / gamma(a) * x ** (-a - 1) * exp(-b / x),
        lambda a, b: _POSITIVE,
        lambda x, a, b: positive(a, b),
        lambda a, b: b / (a - 1),
        lambda a, b: b**2 / ((a - 1) ** 2 * (a - 2)),
        moments_below=lambda a, b: a,
    ),
    "chi_squared": Distribution(
        r"\chi^2",
        ("chi^2", "chi-squared", "chi-square", "chisq", "dchisq"),
        ("degrees of freedom",),
        lambda x, k: x ** (k / 2 - 1) * exp(-x / 2) / (2 ** (k / 2) * gamma(k / 2)),
        lambda k: _POSITIVE,
        lambda x, k: positive(k),
        lambda k: k,
        lambda k: 2 * k,
    ),
    "beta": Distribution(
        r"\mathrm{Beta}",
        ("beta", "bet", "be", "dbeta", "betadist"),
        ("shape", "shape"),
        lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / call("beta_function", a, b),
        lambda a, b: _UNIT,
        lambda x, a, b: positive(a, b),
        lambda a, b: a / (a + b),
        lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
    ),
    "dirichlet": Distribution(
        r"\mathrm{Dirichlet}",
        ("dirichlet", "dir", "ddirichlet"),
        ("concentration",),
        densities.dirichlet,
        lambda a: _UNIT,
        lambda x, a: (*positive(a), call("=", densities.total(x), 1)),
        lambda a: a / densities.total(a),
        densities.dirichlet_variance,
        other_means=densities.dirichlet_means,
        shape=shape,
    ),
    "student_t": Distribution(
        "t",
        ("t", "student", "student-t", "studentt", "student's t"),
        ("degrees of freedom",),
        lambda x, n: (
            gamma((n + 1) / 2)
            / (gamma(n / 2) * call("sqrt", n * PI))
            * (1 + x**2 / n) ** (-(n + 1) / 2)
        ),
        lambda n: REALS,
        lambda x, n: positive(n),
        lambda n: ZERO,
        lambda n: n / (n - 2),
        moments_below=lambda n: n,
    ),
    "located_t": Distribution(
        "t",
        ("t", "nst", "mvt", "multivariate t"),
        ("mean", "squared scale", "degrees of freedom"),
        densities.located_t,
        lambda mean, scale, n: REALS,
        lambda x, mean, scale, n: (*densities.definite(scale), *positive(n)),
        lambda mean, scale, n: mean,
        lambda mean, scale, n: n / (n - 2) * scale,
        moments_below=lambda mean, scale, n: n,
        shape=lambda mean, scale, n: shape(scale)[:1],
    ),
    "f": Distribution(
        r"\mathrm{F}",
        ("f", "snedecor"),
        ("degrees of freedom", "degrees of freedom"),
        densities.snedecor,
        lambda m, n: _POSITIVE,
        lambda x, m, n: positive(m, n),
        lambda m, n: n / (n - 2),
        lambda m, n: 2 * n**2 * (m + n - 2) / (m * (n - 2) ** 2 * (n - 4)),
        moments_below=lambda m, n: n / 2,
    ),
    "laplace": Distribution(
        r"\mathrm{Laplace}",
        ("laplace", "lap", "double exponential"),
        ("location", "scale"),
        lambda x, m, b: exp(-call("abs", x - m) / b) / (2 * b),
        lambda m, b: REALS,
        lambda x, m, b: positive(b),
        lambda m, b: m,
        lambda m, b: 2 * b**2,
        alternatives=_reciprocal(1, "rate"),
    ),
    "cauchy": Distribution(
        r"\mathrm{Cauchy}",
        ("cauchy", "dcauchy"),
        ("location", "scale"),
        lambda x, m, b: 1 / (PI * b * (1 + ((x - m) / b) ** 2)),
        lambda m, b: REALS,
        lambda x, m, b: positive(b),
        moments_below=lambda m, b: ONE,
    ),
    "pareto": Distribution(
        r"\mathrm{Pareto}",
        ("pareto",),
        ("scale", "shape"),
        lambda x, c, a: a * c**a / x ** (a + 1),
        lambda c, a: call("interval", c, INFINITY),
        lambda x, c, a: positive(c, a),
        lambda c, a: a * c / (a - 1),
        lambda c, a: a * c**2 / ((a - 1) ** 2 * (a - 2)),
        moments_below=lambda c, a: a,
    ),
    "weibull": Distribution(
        r"\mathrm{Weibull}",
        ("weibull", "dweibull"),
        ("shape", "scale"),
        lambda x, k, s: k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k)),
        lambda k, s: _POSITIVE,
        lambda x, k, s: positive(k, s),
        lambda k, s: s * gamma(1 + 1 / k),
        lambda k, s: s**2 * (gamma(1 + 2 / k) - gamma(1 + 1 / k) ** 2),
    ),
    "rayleigh": Distribution(
        r"\mathrm{Rayleigh}",
        ("rayleigh",),
        ("scale",),
        lambda x, s: x / s**2 * exp(-(x**2) / (2 * s**2)),
        lambda s: _POSITIVE,
        lambda x, s: positive(s),
        lambda s: s * call("sqrt", PI / 2),
        lambda s: (4 - PI) / 2 * s**2,
    ),
    "wald": Distribution(  # the time at which a drifting Brownian motion first reaches a threshold
        r"\mathrm{Wald}",
        ("wald",),
        ("drift rate", "threshold"),
        lambda x, g, a: a / call("sqrt", 2 * PI * x**3) * exp(-((a - g * x) ** 2) / (2 * x)),
        lambda g, a: _POSITIVE,
        lambda x, g, a: positive(g, a),
        lambda g, a: a / g,
        lambda g, a: a / g**3,
    ),
    "von_mises": Distribution(
        r"\mathrm{vM}",
        ("vm", "von mises", "vonmises"),
        ("location", "concentration"),
        densities.von_mises,
        lambda m, k: call("interval", 0, 2 * PI),
        lambda x, m, k: positive(k),
    ),
    "matrix_normal": Distribution(
        r"\mathcal{MN}",
        ("mn", "matrix normal", "matrix-normal"),
        ("mean", "row covariance", "column covariance"),
        densities.matrix_normal,
        lambda mean, rows, columns: REALS,
        lambda x, mean, rows, columns: densities.definite(rows, columns),
        lambda mean, rows, columns: mean,
        shape=lambda mean, rows, columns: (size(rows), size(columns)),
    ),
    "wishart": Distribution(
        r"\mathcal{W}",
        ("w", "wishart", "wi"),
        ("scale", "degrees of freedom"),
        densities.wishart,
        lambda scale, n: REALS,
        densities.wishart_conditions,
        lambda scale, n: n * scale,
        other_means=densities.wishart_means,
        shape=lambda scale, n: shape(scale),
    ),
    "inverse_wishart": Distribution(
        r"\mathcal{W}^{-1}",
        ("w^-1", "iw", "inverse wishart", "inverse-wishart", "invwishart", "inv-wishart"),
        ("scale", "degrees of freedom"),
        densities.inverse_wishart,
        lambda scale, n: REALS,
        densities.wishart_conditions,
        lambda scale, n: scale / (n - size(scale) - 1),
        moments_below=lambda scale, n: (n - size(scale) + 1) / 2,
        other_means=densities.inverse_wishart_means,
        shape=lambda scale, n: shape(scale),
    ),
}
