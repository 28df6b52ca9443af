"""Gradients that keep the author's brackets and sums, by running the chain rule backwards.

`_pull(term, weight)` is the gradient of tr(weight^T term) with the weight held fixed. One rule for
each operator then serves scalars, vectors and matrices alike.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial, reduce
from math import inf

from derive.solver.forms.products import HALF, chain, mentions, write
from derive.solver.forms.scalars import slope
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import general_indices
from derive.solver.obstacles import Unsolved
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Num,
    Shape,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    name_of,
    rewrite,
    shape,
    substitute,
    subterms,
)
from derive.terms.operators import FUNCTIONS


class NoGradient(Unsolved):
    def __init__(self) -> None:
        super().__init__("An unknown stands under an operator that has no rule of differentiation.")


def gradient(tidy: Tidy, objective: Term, variable: Term) -> Term:
    """The derivative of a scalar in a symbol, or in one member of it such as θ_k or P_ij."""
    result = _Gradient(tidy.shut, variable).pull(tidy.shut(objective), ONE)
    if tidy.is_symmetric(variable):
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
            case Call("index", (family, *place)) if self.variable.args[:1] == (family,):
                if len(place) == len(own := self.variable.args[1:]):
                    pairs = ((a, b) for a, b in zip(place, own, strict=True) if a != b)
                    return chain([*(call("indicator", call("=", *pair)) for pair in pairs), weight])
            case Call("hadamard", (a, b)):
                return self.pull(a, _entrywise(b, weight)) + self.pull(b, _entrywise(a, weight))
            case Call("max" | "min" as op, (a, b)) if not shape(term):
                kink = call("abs", self.tidy(a - b))
                return self.pull((a + b + (kink if op == "max" else -kink)) / 2, weight)
            case Call("max", (Num(0), part) | (part, Num(0))):
                return self.pull(part, _entrywise(call("sign", term), weight))
            case Call(op, (part,)) if op in FUNCTIONS or op == "sigmoid":
                if (derivative := _slope(self.tidy, term)) is not None:
                    scaled = _entrywise(derivative, weight) if shape(part) else weight * derivative
                    return self.pull(part, scaled)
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
        taken = free_symbols(call("tuple", weight, self.variable))
        if name_of(index) in taken:
            renamed = fresh(Sym(name_of(index)), taken.keys() | free_symbols(body).keys())
            index, body = renamed, substitute(body, {name_of(index): renamed})
        if self.variable.op != "index":
            return self._through_entries(index, domain, body, weight)
        inner = self.pull(body, weight)
        picks: dict[Term, Term] = {
            call("indicator", call("=", index, own)): own
            for own, size in zip(self.variable.args[1:], shape(self.variable.args[0]), strict=False)
            if domain == call("range", 1, size)
        }
        parts = []
        for product in self.tidy.products(inner):
            pick = next((base for base, _ in product.powers if base in picks), None)
            rest = write([product._replace(powers=(*(p for p in product.powers if p[0] != pick),))])
            picked = pick and substitute(rest, {name_of(index): picks[pick]})
            parts.append(picked or call("sum", index, domain, rest))
        return call("add", ZERO, *parts)

    def _through_entries(self, index: Term, domain: Term, body: Term, weight: Term) -> Term:
        """A sum over the entries of a vector hands that vector the slopes of its terms."""
        entries = {
            part: Sym(f"#{count}")
            for count, part in enumerate(subterms(body))
            if part.op == "index" and part.args[1:] == (index,) and mentions(part, self.names)
            if not shape(part) and domain == call("range", 1, *shape(part.args[0]))
        }
        frozen = rewrite(body, lambda part: entries.get(part, part))
        thawed = {symbol.name: entry for entry, symbol in entries.items()}
        parts: list[Term] = [
            call("sum", index, domain, substitute(self.pull(frozen, weight), thawed))
        ]
        for entry, symbol in entries.items():
            slopes = self.tidy(_Gradient(self.tidy, symbol).pull(frozen, weight))
            vector = _as_array(substitute(slopes, thawed), [index], shape(entry.args[0]))
            parts.append(self.pull(entry.args[0], vector))
        return call("add", *parts)


def _entrywise(factor: Term, weight: Term) -> Term:
    return call("hadamard", weight, factor)


def _slope(tidy: Tidy, value: Term) -> Term | None:
    """The derivative of the function that has this value. On an array it acts entry by entry."""
    (argument,), x = value.args, Sym("#x")
    own = call(value.op, x)
    scalar = own * (1 - own) if value.op == "sigmoid" else slope(tidy, value.op, x)
    if scalar is None or not shape(argument):
        return scalar and substitute(scalar, {x.name: argument})
    place = general_indices(shape(argument), argument)
    entries = substitute(tidy(scalar), {x.name: call("index", argument, *place)})
    return _as_array(entries, place, shape(argument))


def _as_array(entry: Term, place: Sequence[Term], of: Shape) -> Term:
    """The array that has this entry at the place, from operations on whole arrays."""
    names = set(map(name_of, place))
    if not mentions(entry, names):
        return call("ones", *of) if entry == ONE else entry * call("ones", *of)
    match entry:
        case Call("index", (array, *own)) if own == [*place] and not mentions(array, names):
            return array
        case Call(op, parts) if op in ("add", "neg", "sigmoid", *FUNCTIONS):
            return call(op, *(_as_array(part, place, of) for part in parts))
        case Call("mul", parts) if not any(map(shape, parts)):
            arrays = [_as_array(part, place, of) for part in parts if mentions(part, names)]
            fixed = [part for part in parts if not mentions(part, names)]
            return chain([*fixed, reduce(partial(call, "hadamard"), arrays)])
        case Call("pow", (base, Num(2))):
            return _as_array(base * base, place, of)
        case Call("div", (top, bottom)) if not mentions(bottom, names):
            return _as_array(top, place, of) / bottom
        case Call("div", (top, bottom)) if len(of) == 1:
            return call("diag", _as_array(bottom, place, of)) ** -1 * _as_array(top, place, of)
    raise NoGradient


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
