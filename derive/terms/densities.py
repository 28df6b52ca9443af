"""The longer densities and conditions in the table of `distributions.py`, and their parts."""

from __future__ import annotations

from collections.abc import Callable

from derive.terms.binding import free_symbols, fresh
from derive.terms.shapes import shape
from derive.terms.term import INFINITY, ONE, PI, TWO, ZERO, Sym, Term, call


def exp(x: Term) -> Term:
    return call("exp", x)


def log(x: Term) -> Term:
    return call("log", x)


def gamma(x: Term) -> Term:
    return call("gamma", x)


def _det(x: Term) -> Term:
    return call("det", x) if shape(x) else x


def size(x: Term, axis: int = 0) -> Term:
    return shape(x)[axis] if shape(x) else ONE


def positive(*terms: Term) -> tuple[Term, ...]:
    return tuple(call("<", 0, term) for term in terms)


def definite(*terms: Term) -> tuple[Term, ...]:
    return tuple(call("definite", t) if shape(t) else call("<", 0, t) for t in terms)


def probability(p: Term) -> tuple[Term, ...]:
    return call("<", 0, p), call("<", p, 1)


def count(n: Term) -> tuple[Term, ...]:
    return (call("in", n, call("range", 1, INFINITY)),)


def over(binder: str, vector: Term, body: Callable[[Term], Term], *others: Term) -> Term:
    """A binder over the entries of a vector, whose index is free in none of the terms."""
    k = fresh(Sym("k"), free_symbols(call("tuple", vector, size(vector), *others)))
    return call(binder, k, call("range", 1, size(vector)), body(k))


def at(vector: Term, k: Term) -> Term:
    return call("index", vector, k)


def total(vector: Term) -> Term:
    return over("sum", vector, lambda k: at(vector, k))


def simplex(p: Term) -> tuple[Term, ...]:
    return *positive(p), call("=", total(p), 1)


def _distance(x: Term, mean: Term, scale: Term) -> Term:
    gap = x if mean == ZERO else x - mean
    return gap.T * scale**-1 * gap


def normal(x: Term, mean: Term, variance: Term) -> Term:
    if not shape(x):
        return exp(-((x - mean) ** 2) / (2 * variance)) / call("sqrt", 2 * PI * variance)
    exponent = -_distance(x, mean, variance) / 2
    return exp(exponent) / call("sqrt", (2 * PI) ** size(x) * _det(variance))


def located_t(x: Term, mean: Term, scale: Term, n: Term) -> Term:
    d = size(x)
    distance = _distance(x, mean, scale) if shape(x) else (x - mean) ** 2 / scale
    constant = gamma((n + d) / 2) / (gamma(n / 2) * call("sqrt", (n * PI) ** d * _det(scale)))
    return constant * (1 + distance / n) ** (-(n + d) / 2)


def matrix_normal(x: Term, mean: Term, rows: Term, columns: Term) -> Term:
    n, p = size(rows), size(columns)
    exponent = -call("trace", columns**-1 * _distance(x, mean, rows)) / 2
    volume = (2 * PI) ** (n * p) * _det(columns) ** n * _det(rows) ** p
    return exp(exponent) / call("sqrt", volume)


def wishart(x: Term, scale: Term, n: Term) -> Term:
    d = size(x)
    kernel = _det(x) ** ((n - d - 1) / 2) * exp(-call("trace", scale**-1 * x) / 2)
    return kernel / (2 ** (n * d / 2) * _det(scale) ** (n / 2) * call("multigamma", d, n / 2))


def inverse_wishart(x: Term, scale: Term, n: Term) -> Term:
    d = size(x)
    kernel = _det(x) ** (-(n + d + 1) / 2) * exp(-call("trace", scale * x**-1) / 2)
    return _det(scale) ** (n / 2) / (2 ** (n * d / 2) * call("multigamma", d, n / 2)) * kernel


def wishart_conditions(x: Term, scale: Term, n: Term) -> tuple[Term, ...]:
    return *definite(x, scale), call("<", size(scale) - 1, n)


def _mean_log_det(scale: Term, n: Term) -> Term:
    """Under a Wishart law, less the logarithm of the determinant of its scale."""
    return over("sum", scale, lambda j: call("digamma", (n + 1 - j) / 2), n) + size(scale) * log(
        TWO
    )


def wishart_means(x: Term, scale: Term, n: Term) -> dict[Term, Term]:
    return {log(_det(x)): _mean_log_det(scale, n) + log(_det(scale))}


def inverse_wishart_means(x: Term, scale: Term, n: Term) -> dict[Term, Term]:
    return {log(_det(x)): log(_det(scale)) - _mean_log_det(scale, n), x**-1: n * scale**-1}


def categorical(x: Term, p: Term) -> Term:
    return over("product", p, lambda k: at(p, k) ** call("indicator", call("=", x, k)), x)


def multinomial(x: Term, n: Term, p: Term) -> Term:
    powers = over("product", p, lambda k: at(p, k) ** at(x, k) / call("factorial", at(x, k)), x)
    return call("factorial", n) * powers


def dirichlet(x: Term, a: Term) -> Term:
    constant = gamma(total(a)) / over("product", a, lambda k: gamma(at(a, k)))
    return constant * over("product", a, lambda k: at(x, k) ** (at(a, k) - 1), x)


def dirichlet_variance(a: Term) -> Term:
    mass = total(a)
    return (mass * call("diag", a) - a * a.T) / (mass**2 * (mass + 1))


def dirichlet_means(x: Term, a: Term) -> dict[Term, Term]:
    return {log(x): call("digamma", a) - call("digamma", total(a)) * call("ones", size(a))}


def snedecor(x: Term, m: Term, n: Term) -> Term:
    kernel = x ** (m / 2 - 1) * (1 + m * x / n) ** (-(m + n) / 2)
    return (m / n) ** (m / 2) * kernel / call("beta_function", m / 2, n / 2)


def beta_binomial(x: Term, n: Term, a: Term, b: Term) -> Term:
    ratio = call("beta_function", a + x, b + n - x) / call("beta_function", a, b)
    return call("binomial", n, x) * ratio


def von_mises(x: Term, mean: Term, concentration: Term) -> Term:
    t = fresh(Sym("t"), free_symbols(concentration))
    mass = call("integral", t, call("interval", 0, 2 * PI), exp(concentration * call("cos", t)))
    return exp(concentration * call("cos", x - mean)) / mass
