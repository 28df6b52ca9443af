"""Decide which symbols are scalars, vectors and matrices, from the way formulas use them.

A formula with a sign of arrays in it (a transpose, a trace, a known vector) is searched, depth
first, for ranks under which it is well shaped. Each symbol tries its likeliest rank first. Sizes
play no part here: `inference.py` finds them afterwards.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from derive.terms import ONE, Call, Num, Shape, ShapeError, Sym, Term, subterms
from derive.terms.operators import FUNCTIONS
from derive.terms.shapes import Same, same_shape, shape_from

View = tuple[str, int]  # a name, and how many indices it is written with

SOME = Sym("?")
SCALAR: Shape = ()
VECTOR: Shape = (SOME,)
MATRIX: Shape = (SOME, SOME)
BUDGET = 3000

_ARRAY_OPS = frozenset({"T", "trace", "det", "identity", "ones", "norm", "matrix", "diag", "list"})
_ARRAY_OPS |= {"kron", "hadamard", "vec", "rank", "softmax"}
_CAPITAL = re.compile(r"(?:\\(?:hat|bar|tilde|boldsymbol)\{)*\\?[A-Z]")
_NEEDS_ARRAY = ("trace", "det", "norm", "rank", "diag", "vec", "softmax")
_SCALAR_PLACES = {"div": 1, "pow": 1, "range": 0, "identity": 0, "ones": 0, "index": 1}


def view_of(term: Term) -> View | None:
    if isinstance(term, Sym):
        return term.name, 0
    if term.op == "index" and isinstance(term.args[0], Sym):
        return term.args[0].name, len(term.args) - 1
    return None


def parts(term: Term) -> Iterator[Term]:
    """Subterms, with a member of a family counted as one."""
    pending = [term]
    while pending:
        yield (current := pending.pop())
        pending.extend(current.args[1:] if view_of(current) else current.args)


@lru_cache(maxsize=2048)
def views_in(term: Term) -> tuple[View, ...]:
    found = (view for part in parts(term) if (view := view_of(part)))
    return tuple(dict.fromkeys(view for view in found if view[0][0] != "?"))


def raw_shape(term: Term, shapes: list[Shape], same: Same) -> Shape:
    """`shape_from`, for the operators that wait for shapes too."""
    match term.op, shapes:
        case "bars", [of]:
            return shape_from(Call("det", term.args), shapes, same) if len(of) == 2 else ()
        case "other layout" | "numerator layout" | "denominator layout", [of]:
            jacobian = (
                all(len(shape_of) == 2 for shape_of in shapes) and term.op != "numerator layout"
            )
            gradient = len(of) == 1 and term.op == "numerator layout"
            return (
                shape_from(Call("transpose", term.args), shapes, same)
                if jacobian or gradient
                else of
            )
        case "T", _ if term.args[0].op == "list":
            return shapes[0]
        case "dot", [(_,), (_,)]:
            return shape_from(Call("=", term.args), shapes, same)
        case "list" | "tied" | "softmax", [of]:
            return of
    return shape_from(
        Call({"T": "transpose", "dot": "mul"}.get(term.op, term.op), term.args), shapes, same
    )


def _same_rank(a: Term, b: Term) -> bool:
    return (a == ONE) == (b == ONE)


def surely_scalar(formulas: Iterable[Term]) -> set[View]:
    """Symbols that stand by themselves in an exponent, a denominator, a limit or an index."""
    found: set[View] = set()
    for formula in formulas:
        for part in subterms(formula):
            pending = list(part.args[_SCALAR_PLACES.get(part.op, len(part.args)) :])
            while pending:
                if view := view_of(inner := pending.pop()):
                    found.add(view)
                elif inner.op in ("add", "neg", "div", "sqrt"):
                    pending += inner.args
                elif inner.op in ("mul", "pow") and all(isinstance(a, Num) for a in inner.args[1:]):
                    pending += inner.args[:1]
    return found


def _lateness(formula: Term) -> tuple[bool, bool]:
    """Transposes tell most. A law tells nothing by itself, and would fix ranks at a guess."""
    ops = {part.op for part in subterms(formula)}
    return not ops.isdisjoint(("~", "density", "conditional")) and "T" not in ops, "T" not in ops


class _OutOfBudget(Exception):
    pass


class Search:
    def __init__(self, known: dict[View, Shape], bold: Container[View], scalars: Container[View]):
        self.known, self.bold, self.scalars = known, bold, scalars
        self.stated = set(known)
        self.listed: set[View] = set()  # members of a list x_1, ..., x_n
        self.budget = 0

    def settle(self, formulas: list[Term]) -> list[Term]:
        """Rank what these formulas show, and return those that fit no ranks."""
        misfits: list[Term] = []
        lists = (
            part.args[2] for formula in formulas for part in subterms(formula) if part.op == "array"
        )
        self.listed = {view for member in lists if (view := view_of(member))}
        pending = sorted(formulas, key=_lateness)
        for _ in range(4):
            waiting = []
            for formula in pending:
                if not self._shows_arrays(formula):
                    waiting.append(formula)
                elif not self._fits(formula):
                    misfits.append(formula)
            if len(waiting) == len(pending):
                break
            pending = waiting
        return misfits

    def _shows_arrays(self, formula: Term) -> bool:
        for view in views_in(formula):
            if self.known.get(view, view in self.bold or view[0] == r"\Sigma"):
                return True
        return any(map(self._is_array_notation, subterms(formula)))

    def _is_array_notation(self, term: Term) -> bool:
        if term.op == "pow" and term.args[1] == -ONE:
            return any(
                _CAPITAL.match(v[0]) and v not in self.scalars for v in views_in(term.args[0])
            )
        if term.op == "index":
            return not view_of(term)
        return term.op in _ARRAY_OPS and not (term.op == "T" and self._is_power(term))

    def _is_power(self, term: Term) -> bool:
        views = views_in(term.args[0])
        return len(term.args) == 2 and all(v in self.stated and not self.known[v] for v in views)

    def _fits(self, formula: Term) -> bool:
        self.budget = BUDGET
        before = [view for view in views_in(formula) if view not in self.known]
        try:
            if next(self._shapes(formula, False), None) is not None:
                return True
        except _OutOfBudget:
            pass
        for view in before:
            self.known.pop(view, None)
        return False

    def _likely(self, view: View, after_array: bool) -> tuple[Shape, ...]:
        name = view[0]
        if view in self.scalars and view not in self.bold:
            return (SCALAR,)
        plain_member = (
            view in self.listed and view not in self.bold and not name.startswith(r"\Sigma")
        )
        if name[0] == "{" or name.startswith((r"\mathrm", r"\mathcal")) or plain_member:
            return (VECTOR, SCALAR, MATRIX) if after_array else (SCALAR, VECTOR, MATRIX)
        if _CAPITAL.match(name):
            return (SCALAR, VECTOR, MATRIX) if view[1] == 2 else (MATRIX, VECTOR, SCALAR)
        if view in self.bold:
            return VECTOR, MATRIX, SCALAR
        return (VECTOR, SCALAR) if after_array else (SCALAR, VECTOR)

    def _shapes(self, term: Term, after_array: bool) -> Iterator[Shape]:
        """Each shape that the term can have, with `known` holding the ranks that give it."""
        self.budget -= 1
        if self.budget < 0:
            raise _OutOfBudget
        view = view_of(term)
        if view is None and not term.args or (view and view[0][0] == "?"):
            yield SCALAR
        elif view in self.known and view:
            yield self.known[view]
        elif view:
            for rank in self._likely(view, after_array):
                self.known[view] = rank
                yield rank
            del self.known[view]
        else:
            for shapes in self._arguments(term, [], after_array):
                if self._plausible(term, shapes):
                    try:
                        yield raw_shape(term, shapes, _same_rank)
                    except ShapeError:
                        continue

    def _arguments(self, term: Term, done: list[Shape], after_array: bool) -> Iterator[list[Shape]]:
        if len(done) == len(term.args):
            yield done
            return
        if term.op in ("mul", "dot"):
            last = next((of for of in reversed(done) if of), None)
            after_array = (
                len(last) == 2 if last else after_array and len(done) == len(term.args) - 1
            )
        elif term.op not in ("add", "neg", "sum", "expect", "div"):
            after_array = term.op in ("T", *_NEEDS_ARRAY)
        argument = term.args[len(done)]
        for found in self._shapes(argument, after_array):
            summands = term.op == "add" and done and Num(0) not in (argument, term.args[0])
            if not summands or same_shape(done[0], found, _same_rank):
                yield from self._arguments(term, [*done, found], after_array)

    def _plausible(self, term: Term, shapes: list[Shape]) -> bool:
        """Nobody transposes a plain number, or means a matrix by a new symbol under a log."""
        if term.op in ("T", *_NEEDS_ARRAY) and not shapes[0]:
            views = views_in(term.args[0])
            return not views or any(self.known.get(view) for view in views) or self._is_power(term)
        if term.op in FUNCTIONS and shapes[0]:
            return all(view in self.stated or view in self.bold for view in views_in(term))
        return True
