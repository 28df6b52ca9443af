"""The evaluator's core: the value of a term, where some variables are bound."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from flint import fmpq

from derive.numeric.needs.assumptions import well_shaped
from derive.numeric.numbers.arrays import Sizes, each
from derive.numeric.numbers.failures import Undefined, Unsupported
from derive.numeric.numbers.scalars import Scalar, Value, shortened, whole
from derive.terms import INFINITY, ZERO, Num, Shape, Sym, Term, free_symbols, name_of, rewrite
from derive.terms.derived import DERIVED
from derive.terms.operators import BINDERS

if TYPE_CHECKING:
    from derive.numeric.core.point import Point

Rule: TypeAlias = "Callable[[Scope, Term], Value]"
SHORT_TERM = 200  # the fractions in its arrays cannot get very long, so they are not looked at
_fraction = lru_cache(maxsize=1024)(fmpq)


class Scope:
    """A point, and the variables bound so far. Each scope binds one more than its parent.

    A value is remembered in the outermost scope that determines it. So whatever does not depend
    on a loop's variable is computed once, and claims that share subterms share the work.
    """

    __slots__ = ("bound", "children", "hidden", "memo", "name", "parent", "point")

    def __init__(self, point: Point, parent: Scope | None = None, name: str = "") -> None:
        self.point, self.parent, self.name = point, parent, name
        self.bound: dict[str, Value] = {}
        self.memo: dict[bytes, Value] = {}  # by digest
        self.children: dict[tuple[str, int], Scope] = {}
        # An expectation depends on the parameters of a law without naming them.
        self.hidden = name in point.survey.parameters

    def bind(self, name: str, value: Value) -> Scope:
        self.point.budget.spend(0.5)
        child = Scope(self.point, self, name)
        child.bound = {**self.bound, name: value}
        return child

    def count(self, name: str, value: int) -> Scope:
        """Bind an index. Loops over the same index share their scopes."""
        if (child := self.children.get((name, value))) is None:
            child = self.children[name, value] = self.bind(name, _fraction(value))
        return child

    def value(self, term: Term) -> Value:
        if isinstance(term, Sym):
            if (found := self.bound.get(term.name)) is None:
                found = self.point.values.get(term.name)
            return self.point.value(term) if found is None else found
        if isinstance(term, Num):
            return _fraction(*term.ratio)
        scope = self
        if scope.parent is not None:
            free = free_symbols(term)
            while scope.parent is not None and scope.name not in free and not scope.hidden:
                scope = scope.parent
        if (found := scope.memo.get(term.digest)) is None:
            self.point.budget.spend(1)
            try:
                found = self.point.rules.get(term.op, _derived)(scope, term)
            except Undefined as failure:
                _blame(failure, term)
                raise
            found = each(shortened, found) if term.size > SHORT_TERM else shortened(found)
            scope.memo[term.digest] = found
        return found

    def end(self, term: Term) -> Scalar:
        """The value of an end of a domain, which may be infinite."""
        if term.op == "infinity":
            return math.inf
        return -self.end(term.args[0]) if term.op == "neg" else self.value(term)

    def sizes(self, shape: Shape) -> Sizes:
        if not shape:
            return ()
        sizes = tuple([whole(self.value(size)) for size in shape])
        if min(sizes) < 1:
            names = (name for size in shape for name in free_symbols(size))
            raise Undefined("an array has no entries", names)
        self.point.budget.require(math.prod(sizes) * max(sizes) // 4)
        return sizes


@lru_cache(maxsize=1024)
def definition(term: Term) -> Term:
    """A derived operator, opened by one level."""
    opened = DERIVED[term.op](*term.args)
    if term.op == "density" and ZERO in term.args[0].args:  # x - 0 must keep the shape of x
        opened = rewrite(opened, lambda part: ZERO if part == -ZERO else part)
    return well_shaped(opened)


def _derived(scope: Scope, term: Term) -> Value:
    if term.op not in DERIVED:
        what = "infinity" if term == INFINITY else "something that is not a number"
        raise Unsupported(f"it calculates with {what}")
    return scope.value(definition(term))


def _blame(failure: Undefined, term: Term) -> None:
    """The culprits are the symbols of the innermost term that has any, and those that decide
    what its bound variables can be."""
    if not failure.culprits:
        failure.culprits += free_symbols(term)
    elif term.op in BINDERS and name_of(term.args[0]) in failure.culprits:
        failure.culprits += free_symbols(term.args[1])
