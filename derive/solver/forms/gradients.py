"""Gradients that keep the author's brackets and sums, by running the chain rule backwards.

`_pull(term, weight)` is the gradient of tr(weight^T term) with the weight held fixed. One rule for
each operator then serves scalars, vectors and matrices alike.
"""

from __future__ import annotations

from collections.abc import Collection
from math import inf

from derive.solver.forms.products import HALF, chain, mentions, replace, write
from derive.solver.forms.scalars import slope
from derive.solver.forms.tidy import Tidy
from derive.solver.obstacles import Unsolved
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    shape,
    substitute,
    subterms,
)
from derive.terms.operators import FUNCTIONS


class NoGradient(Unsolved):
    def __init__(self) -> None:
        super().__init__("An unknown stands under an operator that has no rule of differentiation.")


def gradient(tidy: Tidy, objective: Term, variable: Term) -> Term:
    """The derivative of a scalar in a symbol, or in one member of it such as θ_k."""
    result = _Gradient(tidy, variable).pull(tidy.shut(objective), ONE)
    if variable.op != "index" and tidy.is_symmetric(variable):
        result = tidy.scaled(result + write(tidy.transposed_terms(result)), HALF)
    return tidy.shut(result)


class _Gradient:
    def __init__(self, tidy: Tidy, variable: Term) -> None:
        self.tidy, self.variable, self.names = tidy, variable, {name_of(variable)}

    def pull(self, term: Term, weight: Term) -> Term:
        if term == self.variable:
            return weight
        if not mentions(term, self.names):
            return ZERO
        match term:
            case Call("add", parts):
                return call("add", *(self.pull(part, weight) for part in parts))
            case Call("neg", (part,)):
                return self.pull(part, -weight)
            case Call("mul", factors):
                return call("add", *(self._factor(factors, i, weight) for i in range(len(factors))))
            case Call("div", (top, bottom)):
                return self.pull(top * bottom**-1, weight)
            case Call("pow", (base, exponent)):
                return self._power(base, exponent, weight)
            case Call("transpose", (part,)):
                return self.pull(part, weight.T)
            case Call("trace", (part,)):
                return self.pull(part, weight * call("identity", shape(part)[0]))
            case Call("det", (part,)):
                return self.pull(part, weight * term * (part**-1).T)
            case Call("sum", (index, domain, body)):
                return self._sum(index, domain, body, weight)
            case Call(op, (part,)) if op in FUNCTIONS and not shape(part):
                if (derivative := slope(self.tidy, op, part)) is not None:
                    return self.pull(part, weight * derivative)
        raise NoGradient

    def _factor(self, factors: tuple[Term, ...], place: int, weight: Term) -> Term:
        factor, before, after = factors[place], factors[:place], factors[place + 1 :]
        if not shape(factor):
            return self.pull(factor, call("trace", weight.T * chain(before + after)))
        return self.pull(factor, chain([chain(before).T, weight, chain(after).T]))

    def _power(self, base: Term, exponent: Term, weight: Term) -> Term:
        if shape(base):
            if exponent != Num(-1):
                raise NoGradient
            return self.pull(base, -((base**-1).T * weight * (base**-1).T))
        through_base = self.pull(base, weight * exponent * base ** (exponent - 1))
        return through_base + self.pull(exponent, weight * base**exponent * call("log", base))

    def _sum(self, index: Term, domain: Term, body: Term, weight: Term) -> Term:
        """Of a sum over the members of the variable, only the asked member's term moves."""
        if self.variable.op == "index":
            family, member = self.variable.args
            if call("index", family, index) in subterms(body):
                if mentions(replace(body, call("index", family, index), ZERO), self.names):
                    raise NoGradient
                return self.pull(substitute(body, {name_of(index): member}), weight)
        taken = free_symbols(call("tuple", weight, self.variable))
        if name_of(index) in taken:
            renamed = fresh(Sym(name_of(index)), taken.keys() | free_symbols(body).keys())
            index, body = renamed, substitute(body, {name_of(index): renamed})
        return call("sum", index, domain, self.pull(body, weight))


_LINEAR = frozenset({"add", "neg", "transpose", "trace", "index", "sum"})


def degree(term: Term, names: Collection[str]) -> float:
    """A bound on the term's degree as a polynomial in the names; infinite if it is none."""
    if not mentions(term, names):
        return 0
    degrees = [degree(arg, names) for arg in term.args]
    match term:
        case Call("mul"):
            return sum(degrees)
        case Call("div") if not degrees[1]:
            return degrees[0]
        case Call("pow", (_, Num(power))) if power > 0 and power.denominator == 1:
            return degrees[0] * int(power)
        case Call(op):
            return max(degrees) if op in _LINEAR else inf
    return 1
