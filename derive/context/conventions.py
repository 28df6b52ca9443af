"""Names that need no definition, such as a bar for a mean. A note's own definition wins."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from derive.terms import Sym, Term, call, free_symbols, fresh

Symbols = Mapping[str, Sym]
Pair = tuple[Term, Term]


class _Convention(NamedTuple):
    name: re.Pattern[str]  # its groups name other symbols, which `define` gets
    words: str  # one of which the prose must use
    define: Callable[..., Pair | None]


def _total(family: Sym, summand: Callable[[Term], Term]) -> Term:
    index = fresh(Sym("i"), free_symbols(call("tuple", family, *family.shape)))
    return call("sum", index, call("range", 1, family.shape[0]), summand(index))


def _mean_of(x: Sym) -> Term:
    return _total(x, lambda i: call("index", x, i)) / x.shape[0]


def _mean(name: Sym, x: Sym) -> Pair | None:
    return (name, _mean_of(x)) if x.shape and x.shape[1:] == name.shape else None


def _mean_of_so_many(name: Sym, x: Sym, count: Sym) -> Pair | None:
    return _mean(name, x) if x.shape[:1] == (count,) else None


def _sample_covariance(name: Sym, x: Sym, y: Sym) -> Pair | None:
    if name.shape or len(x.shape) != 1 or x.shape != y.shape:
        return None
    products = _total(
        x, lambda i: (call("index", x, i) - _mean_of(x)) * (call("index", y, i) - _mean_of(y))
    )
    return name, products / (x.shape[0] - 1)


def _sample_deviation(name: Sym, x: Sym) -> Pair | None:
    variance = _sample_covariance(name, x, x)
    return variance and (name, call("sqrt", variance[1]))


def _generating_function(name: Sym, x: Sym) -> Pair | None:
    t = fresh(Sym("t", x.shape), {x.name})
    exponent = t.T * x if x.shape else t * x
    return (
        (call("apply", name, t), call("expect", call("exp", exponent)))
        if len(x.shape) < 2
        else None
    )


def _moment(value: Callable[..., Term]) -> Callable[..., Pair | None]:
    return lambda name, *xs: None if any(s.shape for s in (name, *xs)) else (name, value(*xs))


def _deviation(x: Term) -> Term:
    return call("sqrt", call("variance", x))


def _correlation(x: Term, y: Term) -> Term:
    return call("covariance", x, y) / (_deviation(x) * _deviation(y))


def _function(op: str) -> Callable[[Sym], Pair | None]:
    return lambda name: (call("apply", Sym(name.name), Sym("z")), call(op, Sym("z")))


def _row(name: str, words: str, define: Callable[..., Pair | None]) -> _Convention:
    return _Convention(re.compile(name), words, define)


_MOMENTS = "random variable|variance|expect"
_CONVENTIONS = (
    _row(r"\\bar\{(.*)\}", "", _mean),
    _row(r"\\bar\{(.*)\}_([nmN])", "", _mean_of_so_many),
    _row(r"s_(\w)", "sample variance|sample standard deviation", _sample_deviation),
    _row(r"s_\{(\w)(\w)\}", "sample covariance", _sample_covariance),
    _row(r"\\mu_([A-Z])", _MOMENTS, _moment(partial(call, "expect"))),
    _row(r"\\sigma_([A-Z])", _MOMENTS, _moment(_deviation)),
    _row(r"\\sigma_\{([A-Z]),?([A-Z])\}", _MOMENTS, _moment(partial(call, "covariance"))),
    _row(r"\\rho_\{([A-Z]),?([A-Z])\}", _MOMENTS, _moment(_correlation)),
    _row(r"\{M_(\w)\}", "moment.generating", _generating_function),
    _row(r"\{\\sigma\}", "sigmoid|logistic", _function("sigmoid")),
    _row(r"\{\\Phi\}", "standard normal|probit", _function("normal_cdf")),
    _row(r"\{\\[Pp]si\}", "digamma", _function("digamma")),
)


def conventional_definitions(symbols: Symbols, words: str) -> Iterator[Pair]:
    """`words` are the `KEY_WORDS` that the note uses."""
    for row in _CONVENTIONS:
        for name, symbol in symbols.items() if re.search(row.words, words, re.IGNORECASE) else ():
            found = row.name.fullmatch(name)
            if found and all(other in symbols for other in found.groups()):
                definition = row.define(symbol, *(symbols[other] for other in found.groups()))
                yield from filter(None, [definition])
