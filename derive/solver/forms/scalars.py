"""Scalar algebra, by SymPy. Whatever is no scalar arithmetic goes to it as an opaque symbol."""

from __future__ import annotations

from collections.abc import Callable, Collection
from fractions import Fraction
from math import comb, prod
from typing import Any

import sympy

from derive.solver.forms.products import EULER, MINUS_ONE, Product, chain, is_inner, mentions, write
from derive.solver.forms.tidy import Tidy
from derive.terms import ONE, PI, Call, Num, Sym, Term, call, map_args
from derive.terms.latex import latex
from derive.terms.operators import FUNCTIONS

_MOST_TERMS = 600
_MOST_SYMBOLS = 8  # in a long sum; the cost of factoring grows steeply with them
_OPERATORS = {row.sympy: op for op, row in FUNCTIONS.items()} | {
    "Add": "add",
    "Mul": "mul",
    "Pow": "pow",
}


class _Bridge:
    """Functions of the `seen` symbols cross as functions, and all others as opaque symbols."""

    def __init__(self, tidy: Tidy, seen: frozenset[str] = frozenset()) -> None:
        self.tidy, self.seen = tidy.shut, seen
        self.symbols: dict[object, Any] = {}
        self.terms: dict[Any, Term] = {sympy.pi: PI, sympy.E: EULER}

    def there(self, term: Term) -> Any:
        return sympy.Add(*map(self._product, self.tidy.products(term)))

    def _product(self, product: Product) -> Any:
        factors = [self._base(base) ** self.there(exponent) for base, exponent in product.powers]
        if chain(product.word).op == "add":
            factors.append(self.there(product.word[0]))
        elif product.word:  # Sound because a sum is linear in its words.
            factors.append(self.symbol(chain(product.word), self.tidy.word_key(product.word)))
        return sympy.Mul(sympy.Rational(*product.number.as_integer_ratio()), *factors)

    def _base(self, base: Term) -> Any:
        if base == EULER:
            return sympy.E
        if isinstance(base, Num) or base.op == "add":
            return self.there(base)
        if base.op in FUNCTIONS and mentions(base, self.seen):
            return getattr(sympy, FUNCTIONS[base.op].sympy)(*map(self.there, base.args))
        return self.symbol(base, self.tidy.base_key(base))

    def symbol(self, term: Term, identity: object) -> Any:
        if identity not in self.symbols:
            sign = {"positive": True} if self.tidy.signs.nonnegative(term) else {"real": True}
            self.symbols[identity] = sympy.Symbol(latex(term), **sign)
            self.terms[self.symbols[identity]] = term
        return self.symbols[identity]

    def back(self, value: Any) -> Term | None:
        """None if the value uses something that is no term, such as Lambert's function."""
        if value in self.terms:
            return self.terms[value]
        if value.is_Rational:
            return Num(Fraction(value.p, value.q))
        parts = value.as_ordered_terms() if value.is_Add else value.args
        args = [self.back(part) for part in parts]
        op = _OPERATORS.get(type(value).__name__)
        if op is None or None in args:
            return None
        return Call(op, tuple(arg for arg in args if arg is not None))


def _expanded_terms(value: Any) -> int:
    """Roughly how many terms it has when multiplied out, as SymPy does in order to factor."""
    counts = [_expanded_terms(arg) for arg in value.args]
    if value.is_Pow and value.exp.is_Rational:
        return comb(counts[0] + abs(int(value.exp)) - 1, counts[0] - 1) or 1
    return sum(counts) if value.is_Add else prod(counts)


def _in_factors(value: Any) -> Any:
    terms = _expanded_terms(value)
    if terms > _MOST_TERMS:
        return value
    is_cheap = min(terms, len(value.free_symbols)) <= _MOST_SYMBOLS
    return sympy.factor(value) if is_cheap else sympy.factor_terms(value)


def neatest(*terms: Term) -> Term:
    """The shortest of some equal terms; then one without a minus in front, then the first."""
    return min(terms, key=lambda term: (term.size, term.op == "neg"))


def factored(tidy: Tidy, term: Term) -> Term:
    """The term over one denominator and in factors, inside its inner products too."""
    bridge = _Bridge(tidy)
    inside = _in_inner_products(tidy.shut(term), lambda vector: factored(tidy, vector))
    result = bridge.back(_in_factors(bridge.there(inside))) or term
    return tidy.shut(write([_without_minus(tidy.shut, p) for p in tidy.shut.products(result)]))


def _without_minus(tidy: Tidy, product: Product) -> Product:
    """A difference in a bracket can take the sign of its product."""
    for place, (base, exponent) in enumerate(product.powers):
        is_difference = base.op == "add" and any(p.number < 0 for p in tidy.products(base))
        if product.number < 0 and is_difference and exponent in (ONE, MINUS_ONE):
            powers = *product.powers[:place], (tidy(-base), exponent), *product.powers[place + 1 :]
            return Product(-product.number, powers, product.word)
    return product


def _in_inner_products(term: Term, change: Callable[[Term], Term]) -> Term:
    if is_inner(term):
        return map_args(term, lambda f: change(f.args[0]).T if f.op == "transpose" else change(f))
    if term.op in ("add", "neg", "mul", "div"):
        return map_args(term, lambda arg: _in_inner_products(arg, change))
    return term


def polished(tidy: Tidy, term: Term) -> Term:
    """The term with like words collected, and in factors where that is shorter."""
    words: dict[object, list[Product]] = {}
    for product in tidy.shut.products(term):
        words.setdefault(tidy.word_key(product.word), []).append(product)
    parts = []
    for like in words.values():
        weight = write([product._replace(word=()) for product in like])
        parts.append(chain([neatest(weight, factored(tidy, weight)), *like[0].word]))
    return tidy.shut(call("add", 0, *parts))


def collected(tidy: Tidy, term: Term, names: Collection[str]) -> Term:
    """One term for each way in which the term depends on the names."""
    groups = tidy.grouped(term, names)
    return write([tidy.times(tidy.factor(polished(tidy, weight)), rest) for weight, rest in groups])


def slope(tidy: Tidy, function: str, argument: Term) -> Term | None:
    """The derivative of one of the `FUNCTIONS` at the argument."""
    if function == "gamma":
        return call("gamma", argument) * call("digamma", argument)
    bridge, x = _Bridge(tidy), sympy.Symbol("x", real=True)
    bridge.terms[x] = argument
    return bridge.back(getattr(sympy, FUNCTIONS[function].sympy)(x).diff(x))


def roots(tidy: Tidy, equation: Term, unknown: Sym) -> list[Term]:
    """Where a scalar is zero, without the roots whose sign is known to be wrong."""
    bridge = _Bridge(tidy, frozenset({unknown.name}))
    x = bridge.symbol(unknown, unknown)
    if _expanded_terms(value := bridge.there(equation)) > _MOST_TERMS:
        return []
    numerator = sympy.numer(sympy.factor(value))
    if any(mentions(term, {unknown.name}) for s, term in bridge.terms.items() if s != x):
        return []
    factors = [
        f.base if f.is_Pow and f.exp.is_positive else f for f in sympy.Mul.make_args(numerator)
    ]
    factors = [f for f in factors if f.has(x) and f.is_zero is not False]
    if not all(_is_elementary(factor, x) for factor in factors):
        return []
    values = [v for f in factors for v in _zeros(f, x)]
    fitting = [
        v for v in values if v.is_real is not False and not (x.is_positive and v.is_nonpositive)
    ]
    found = [bridge.back(value) for value in fitting]
    return [tidy.shut(root) for root in found if root is not None]


def _zeros(equation: Any, x: Any) -> list[Any]:
    """The root of a x^k + b is kept whole, as SymPy would lose signs in taking it apart."""
    constant, rest = equation.as_independent(x, as_Add=True)
    weight, power = sympy.factor_terms(rest).as_independent(x, as_Add=False)
    if (
        power.is_Pow
        and power.base == x
        and not power.exp.has(x)
        and (x.is_positive or power.exp == 2)
    ):
        root = sympy.Pow(sympy.factor(-constant / weight), 1 / power.exp, evaluate=False)
        return [root] if x.is_positive else [root, sympy.Mul(-1, root, evaluate=False)]
    return list(sympy.solve(equation, x, check=False, simplify=False))


def _is_elementary(equation: Any, x: Any) -> bool:
    """Is it a quadratic or a binomial in one function of x? SymPy may never return on others."""
    generators = [g for g in sympy.Poly(equation).gens if g.has(x)]
    if all(g.as_base_exp()[0] == x for g in generators) and len(generators) > 1:
        return len(sympy.collect(equation.expand(), x, evaluate=False)) == 2
    if len(generators) != 1 or generators[0].count(x) != 1:
        return False
    invertible = generators[0].is_Symbol or generators[0].func in (sympy.Pow, sympy.exp, sympy.log)
    polynomial = sympy.Poly(equation, generators[0])
    return bool(invertible and (polynomial.degree() <= 2 or len(polynomial.terms()) == 2))
