"""Gradients, Jacobians and Hessians in matrix form, with names for the values on the way."""

from __future__ import annotations

from derive.solver.forms.equations import linear_parts
from derive.solver.forms.gradients import NoGradient, gradient
from derive.solver.forms.products import key, mentions, write
from derive.solver.forms.scalars import polished
from derive.solver.forms.tidy import Tidy
from derive.solver.forms.vectors import ranges_of, stacked
from derive.solver.models.model import Model
from derive.solver.models.statements import EQUALS
from derive.solver.working import Row, Working
from derive.terms import (
    ONE,
    ZERO,
    Call,
    Num,
    Sym,
    Term,
    call,
    lower,
    map_args,
    name_of,
    rewrite,
    shape,
)
from derive.terms.operators import FUNCTIONS


def derivative(tidy: Tidy, body: Term, variable: Term) -> Term:
    """Raises NoGradient. The Jacobian J of f comes from the gradient of v^T f, which is J^T v."""
    body = rewrite(body, lambda part: _as_sigmoid(tidy, part))
    if not shape(body):
        return _polished(tidy, gradient(tidy, body, variable))
    if len(shape(body)) != 1 or len(shape(variable)) > 1:
        raise NoGradient
    probe = Sym("#probe", shape(body))
    pulled = rewrite(gradient(tidy, probe.T * body, variable), lambda p: _as_matrix(p, probe))
    if pulled == ZERO:
        return ZERO
    if (parts := linear_parts(tidy, pulled, probe)) is None:
        raise NoGradient
    if not shape(parts[0]):
        return tidy(parts[0] * call("identity", *probe.shape))
    return _polished(tidy, write(tidy.transposed_terms(parts[0])))


def _as_sigmoid(tidy: Tidy, term: Term) -> Term:
    match term:
        case Call("div", (Num(1), Call("add", (Num(1), Call("exp", (x,)))))):
            return call("sigmoid", tidy(-x))
    return term


def _as_matrix(term: Term, probe: Sym) -> Term:
    if term.op != "hadamard" or not mentions(term, {probe.name}):
        return term
    return call("diag", term.args[1]) * term.args[0]


def _polished(tidy: Tidy, term: Term) -> Term:
    """Sums over one range are joined, so that their terms can cancel."""
    sums: dict[tuple[Term, ...], list[Term]] = {}
    rest = []
    for product in tidy.products(term):
        factors = [
            *(base if power == ONE else ONE for base, power in product.powers),
            *product.word,
        ]
        if len(factors) == 1 and factors[0].op == "sum":
            sums.setdefault(factors[0].args[:2], []).append(
                Num(product.number) * factors[0].args[2]
            )
        else:
            rest.append(product)
    joined = (
        call("sum", *over, polished(tidy, call("add", *parts))) for over, parts in sums.items()
    )
    parts = [*joined, *[polished(tidy, write(rest))] * bool(rest)]
    return call("add", *parts) if parts[1:] else parts[0] if parts else ZERO


class Names:
    """Names for the layers of a network, for their errors, and for a matrix that recurs.

    The author's own name for a value is used where there is one.
    """

    def __init__(self, working: Working, model: Model, result: Term) -> None:
        self.working, self.tidy = working, model.tidy
        self._own = {
            key(self.tidy(model.ask.unfold(left))): left
            for left, sign, *_ in model.ask.statements
            if sign in EQUALS and name_of(left) and left.op != "apply"
        }
        self._names: dict[object, Term] = {}
        self.forward: list[Row] = []
        self.backward: list[Row] = []
        self._choose(result, result)

    def shortened(self, term: Term) -> Term:
        return self._names.get(self._key(term)) or map_args(term, self.shortened)

    def _key(self, term: Term) -> object:
        return key(term), *ranges_of(term)

    def _choose(self, term: Term, result: Term, in_slope: bool = False) -> None:
        """The second factor of an entrywise product is the slope of an activation."""
        is_activation = term.op in (*FUNCTIONS, "max") and shape(term)
        for place, part in enumerate(term.args):
            self._choose(
                part, result, in_slope or (term.op, place) in (("hadamard", 1), ("diag", 0))
            )
        if is_activation or term.op == "sigmoid":
            for argument in term.args if shape(term) else ():
                self._name(argument, self.forward, "a", "z", "s")
            self._name(term, self.forward, *("hgk" if shape(term) else "psh"))
        elif term.op == "hadamard" and not in_slope:
            self._name(term, self.backward, r"\delta", r"\epsilon", r"\zeta")
        elif term.op == "add" and len(shape(term)) == 2 and _count(result, term) > 1:
            self._name(term, self.forward, "C", "M", "H")

    def _name(self, term: Term, rows: list[Row], *letters: str) -> None:
        if not term.args or term.op == "index" or self._key(term) in self._names:
            return
        name = self._own.get(key(self.tidy(lower(term)))) or self._own.get(key(self.tidy(term)))
        if name is None:
            ranges = ranges_of(term)
            symbol = self.working.name(*letters, shape=shape(stacked(term, ranges)))
            name = call("index", symbol, *(index for index, _ in ranges)) if ranges else symbol
            rows.append(Row(name, self.shortened(term)))
            self.working.remember(symbol, stacked(term, ranges))
        self._names[self._key(term)] = name


def _count(term: Term, part: Term) -> int:
    return 1 if term == part else sum(_count(arg, part) for arg in term.args)
