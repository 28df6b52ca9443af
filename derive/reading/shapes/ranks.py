"""Decide which symbols are scalars, vectors and matrices, from the way formulas use them.

A formula with a sign of arrays in it (a transpose, a trace, a known vector) is searched, depth
first, for ranks under which it is well shaped. Each symbol tries its likeliest rank first. Sizes
play no part here: `sizes.py` finds them afterwards.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

from derive.reading.shapes.hints import law_hints
from derive.reading.shapes.overloads import raw_shape
from derive.reading.shapes.views import (
    SOME,
    View,
    calls_of,
    is_unknown,
    operators_in,
    view_of,
    views_in,
)
from derive.terms import ONE, ZERO, Num, Shape, ShapeError, Term, call, subterms
from derive.terms.kinds import Sure, function, is_function, piece_of
from derive.terms.operators import FUNCTIONS
from derive.terms.shapes import same_shape

SCALAR: Shape = ()
VECTOR: Shape = (SOME,)
MATRIX: Shape = (SOME, SOME)

_BUDGET = 3000  # subterms that the search may visit for one formula
_ROUNDS = 4  # a formula may show arrays only once another has ranked its symbols

_TAKES_ARRAY = frozenset(
    {"T", "trace", "det", "norm", "induced norm", "inner", "rank", "diag", "vec", "softmax"}
)
_ARRAY_OPS = _TAKES_ARRAY | {"identity", "ones", "matrix", "list", "kron", "hadamard", "line"}
_LINEAR = ("add", "add each", "activation", "neg", "sum", "expect", "div")
_LAWS = ("~", "density", "conditional")
_SCALAR_FROM = {"div": 1, "pow": 1, "index": 1, "range": 0, "identity": 0, "ones": 0}  # argument
_SCALAR_FROM |= dict.fromkeys(["sin", "cos", "tan"], 0)
_CAPITAL = re.compile(r"(?:\\(?:hat|bar|tilde|boldsymbol)\{)*\\?[A-Z]")
_WORDLIKE = (r"\mathrm", r"\mathcal")  # names such as RSS


def surely_scalar(formulas: Iterable[Term]) -> set[View]:
    """Symbols that stand by themselves in a place for a number."""
    parts = (part for formula in formulas for part in subterms(formula) if part.args)
    return {view for part in parts for number in _numbers(part) for view in _standing_alone(number)}


def _numbers(term: Term) -> Iterable[Term]:
    """An exponent, denominator, limit, index or angle, and what a Jacobian is made of."""
    if term.op == "matrix":
        cells = (cell for row in term.args for cell in row.args)
        return [part for cell in cells if cell.op == "derivative" for part in cell.args]
    if term.op == "activation":
        return term.args[:1]
    return term.args[_SCALAR_FROM[term.op] :] if term.op in _SCALAR_FROM else ()


def shows_arrays(formula: Term) -> bool:
    """Whether it has notation that means something else for arrays than for each entry."""
    return not operators_in(formula).isdisjoint(_ARRAY_OPS | {"bars", "dot", "times", "derivative"})


def is_capital(view: View) -> bool:
    return bool(_CAPITAL.match(view[0]))


def _standing_alone(term: Term) -> Iterator[View]:
    if view := view_of(term):
        yield view
    elif term.op in ("add", "neg", "div", "sqrt"):
        for arg in term.args:
            yield from _standing_alone(arg)
    elif term.op in ("mul", "pow") and all(isinstance(arg, Num) for arg in term.args[1:]):
        yield from _standing_alone(term.args[0])


def _same_rank(a: Term, b: Term) -> bool:
    return (a == ONE) == (b == ONE)


def _lateness(formula: Term) -> int:
    """Transposes tell most. A law tells nothing by itself, and would fix ranks at a guess."""
    ops = operators_in(formula)
    return 0 if "T" in ops else 1 if ops.isdisjoint(_LAWS) else 2


class _OutOfBudget(Exception):
    pass


class Search:
    """Adds the ranks that it finds to `known`."""

    def __init__(self, known: dict[View, Shape], bold: Container[View], scalars: Container[View]):
        self._known, self._bold, self._scalars = known, bold, scalars
        self._stated = set(known)
        self._listed: set[View | None] = set()  # members of a list x_1, ..., x_n
        self._varying: set[View | None] = set()  # these have a variance, so are hardly matrices
        self._bold_capitals = False  # the formula has some, so its plain ones are likely scalars
        self._passed: dict[View, None] = {}  # to a function, which shows nothing of their ranks
        self._budget = 0

    def settle(self, formulas: list[Term]) -> list[Term]:
        """Rank what these formulas show, and return those that fit no ranks."""
        self._listed = {view_of(array.args[2]) for array in calls_of("array", formulas)}
        self._varying = {view_of(moment.args[0]) for moment in calls_of("variance", formulas)}
        misfits: list[Term] = []
        pending = sorted(formulas, key=_lateness)
        for _ in range(_ROUNDS):
            waiting = []
            for formula in pending:
                if not self._shows_arrays(formula):
                    waiting.append(formula)
                elif not self._fits_with_laws(formula):
                    misfits.append(formula)
            if len(waiting) == len(pending):
                break
            pending = waiting
        for view in self._passed:
            self._known.setdefault(view, self._likely(view, array_due=False)[0])
        return misfits

    def _shows_arrays(self, formula: Term) -> bool:
        for view in views_in(formula):
            if self._known.get(view, view in self._bold or view[0] == r"\Sigma"):
                return True
        return any(map(self._is_array_notation, subterms(formula)))

    def _is_array_notation(self, term: Term) -> bool:
        if term.op == "pow" and term.args[1] == -ONE:
            inverted = views_in(term.args[0])
            return any(is_capital(view) and view not in self._scalars for view in inverted)
        if term.op == "index":
            return not view_of(term)
        return term.op in _ARRAY_OPS and not (term.op == "T" and self._is_power(term))

    def _is_power(self, term: Term) -> bool:
        """Whether `x^T` may be a power, and x is known to be a scalar."""
        views = views_in(term.args[0])
        return len(term.args) == 2 and all(v in self._stated and not self._known[v] for v in views)

    def _fits_with_laws(self, formula: Term) -> bool:
        """Ranks that also suit the formula's laws are best. Without them it still gets some."""
        if formula.op == "=" and self._is_new_capital(*formula.args):
            formula = call("=", *formula.args[::-1])
        laws = law_hints(formula)
        if laws and self._fits(call("and", *laws, formula)):
            return True
        return self._fits(formula) and not laws

    def _is_new_capital(self, left: Term, right: Term) -> bool:
        """Such a name takes the rank of what defines it, where known arrays settle that."""
        view = view_of(left)
        is_new = (
            view and _CAPITAL.match(view[0]) and not (view in self._known or view in self._bold)
        )
        return bool(is_new) and any(map(self._known.get, views_in(right)))

    def _fits(self, formula: Term) -> bool:
        self._budget = _BUDGET
        self._bold_capitals = any(is_capital(v) and v in self._bold for v in views_in(formula))
        new = [view for view in views_in(formula) if view not in self._known]
        with suppress(_OutOfBudget):
            if next(self._shapes(formula, array_due=False), None) is not None:
                return True
        for view in new:
            self._known.pop(view, None)
        return False

    def _likely(self, view: View, array_due: bool) -> tuple[Shape, ...]:
        """The ranks to try, in order. `array_due` says that the place calls for an array."""
        (name, indices), bold = view, view in self._bold
        piece = piece_of(name)
        if (view in self._scalars and not bold) or (piece and piece.sure != Sure.NOTHING):
            return (SCALAR,)
        if (function(name).name, indices) in self._known:  # L has the rank of L(w)
            return tuple(
                dict.fromkeys([self._known[function(name).name, indices], SCALAR, VECTOR, MATRIX])
            )
        plain_member = view in self._listed and not bold and not name.startswith(r"\Sigma")
        if plain_member or (is_function(name) and not bold) or name.startswith(_WORDLIKE):
            return (VECTOR, SCALAR, MATRIX) if array_due else (SCALAR, VECTOR, MATRIX)
        if is_capital(view):
            if self._bold_capitals and not bold and not name.startswith("\\"):
                return SCALAR, MATRIX, VECTOR
            if view in self._varying:
                return VECTOR, SCALAR, MATRIX
            return (SCALAR, VECTOR, MATRIX) if indices == 2 else (MATRIX, VECTOR, SCALAR)
        if bold:
            return VECTOR, MATRIX, SCALAR
        return (VECTOR, SCALAR) if array_due else (SCALAR, VECTOR)

    def _shapes(self, term: Term, array_due: bool) -> Iterator[Shape]:
        """Each shape that the term can have, with `known` holding the ranks that give it."""
        self._budget -= 1
        if self._budget < 0:
            raise _OutOfBudget
        view = view_of(term)
        if view is None:
            yield from self._call_shapes(term, array_due)
        elif view in self._known or is_unknown(term):
            yield self._known.get(view, SCALAR)
        else:
            for rank in self._likely(view, array_due):
                self._known[view] = rank
                yield rank
            del self._known[view]

    def _call_shapes(self, term: Term, array_due: bool) -> Iterator[Shape]:
        for shapes in self._arguments(term, [], array_due):
            if self._plausible(term, shapes):
                with suppress(ShapeError):
                    yield raw_shape(term, shapes, _same_rank)

    def _arguments(self, term: Term, done: list[Shape], array_due: bool) -> Iterator[list[Shape]]:
        """Each way to go on from the shapes of the first arguments to those of all."""
        if len(done) == len(term.args):
            yield done
            return
        array_due = _calls_for_array(term, done, array_due)
        argument = term.args[len(done)]
        if term.op == "apply" and done and (view := view_of(argument)) and view not in self._known:
            self._passed[view] = None
            yield from self._arguments(term, [*done, SCALAR], array_due)
            return
        like_first = term.op == "add" and done and ZERO not in (argument, term.args[0])
        for found in self._shapes(argument, array_due):
            if not like_first or same_shape(done[0], found, _same_rank):
                yield from self._arguments(term, [*done, found], array_due)

    def _plausible(self, term: Term, shapes: list[Shape]) -> bool:
        """Nobody transposes a plain number, or means a matrix by a new symbol under a log."""
        if term.op in _TAKES_ARRAY and not shapes[0]:
            views = views_in(term.args[0])
            return not views or any(map(self._known.get, views)) or self._is_power(term)
        if term.op in FUNCTIONS and shapes[0]:
            shown = any if term.op == "tanh" else all  # an activation
            return shown(view in self._stated or view in self._bold for view in views_in(term))
        return True


def _calls_for_array(term: Term, done: list[Shape], array_due: bool) -> bool:
    """Whether the next argument is likely an array: after a matrix, or under a transpose."""
    if term.op not in ("mul", "dot", "times"):
        return array_due if term.op in _LINEAR else term.op in _TAKES_ARRAY
    if last := next(filter(None, reversed(done)), None):
        return len(last) == 2
    return array_due and len(done) == len(term.args) - 1
