"""Find which sizes are the same, by unification. The surest evidence is used first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from derive.reading.shapes.overloads import raw_shape
from derive.reading.shapes.views import (
    Declared,
    calls_of,
    is_unknown,
    operators_in,
    parts,
    view_of,
    views_in,
)
from derive.terms import (
    ONE,
    PI,
    Shape,
    ShapeError,
    Sym,
    Term,
    free_symbols,
    map_args,
    name_of,
    subterms,
)
from derive.terms.kinds import size_to_find, unnamed_size
from derive.terms.shapes import same_shape, same_size

_COUNTING = ("sum", "product", "array", "forall")


class Sizes:
    """Unknown sizes, and what each has been found to equal."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._equal: dict[str, Term] = {}  # in the order of finding

    def unknown(self) -> Sym:
        return size_to_find(f".{next(self._numbers)}")

    def final(self, size: Term) -> Term:
        """A size that is still unknown gets a name of ours."""
        size = self._resolved(size)
        if not is_unknown(size):
            return map_args(size, self.final)
        invented = unnamed_size(next(self._numbers))
        return self._equal.setdefault(name_of(size), invented)

    def fit(self, a: Shape, b: Shape) -> bool:
        """Make two shapes the same, or change nothing if they cannot be."""
        mark = len(self._equal)
        if not (fits := same_shape(a, b, self._unify)):
            self._undo(mark)
        return fits

    def learn(self, shapes: Declared, formulas: list[Term], hints: list[Term]) -> None:
        self._from_most(shapes, [*formulas, *hints])
        for formula in formulas:
            self._from_ranges(shapes, formula, {})
        for formula in formulas:
            self._from_shared_indices(shapes, formula)
        self._from_other_identities(shapes, formulas)
        self._from_normaliser(shapes, formulas)

    def _undo(self, mark: int) -> None:
        while len(self._equal) > mark:
            self._equal.popitem()

    def _resolved(self, size: Term) -> Term:
        while isinstance(size, Sym) and size.name in self._equal:
            size = self._equal[size.name]
        return map_args(size, self._resolved) if size.args else size

    def _unify(self, a: Term, b: Term) -> bool:
        a, b = self._resolved(a), self._resolved(b)
        if same_size(a, b):
            return True
        for unknown, other in ((a, b), (b, a)):
            if is_unknown(unknown) and other != ONE:
                if unknown in subterms(other):
                    return False
                self._equal[name_of(unknown)] = other.at(None)
                return True
        alike = a.op == b.op and len(a.args) == len(b.args) > 0
        return alike and all(map(self._unify, a.args, b.args))

    def _from_most(self, shapes: Declared, formulas: list[Term]) -> None:
        """Of two sizes for one letter the first counts, unless the last halves the misfits."""
        mark = len(self._equal)

        def misfits(order: list[Term]) -> int:
            self._undo(mark)
            return sum(not self._from_operators(shapes, formula) for formula in order)

        if (forwards := misfits(formulas)) > 1 and misfits(formulas[::-1]) > forwards / 2:
            misfits(formulas)

    def _from_operators(self, shapes: Declared, formula: Term) -> bool:
        """Sums, products and equations need sizes that fit. An ill-shaped formula tells nothing."""

        def sized(term: Term) -> Shape:
            if view := view_of(term):
                return shapes.elements.get(view, ())
            return raw_shape(term, list(map(sized, term.args)), self._unify)

        sized_alone = operators_in(formula) & {"identity", "ones", "matrix"}
        if sized_alone or any(map(shapes.elements.get, views_in(formula))):
            mark = len(self._equal)
            try:
                sized(formula)
            except ShapeError:
                self._undo(mark)
                return False
        return True

    def _from_ranges(self, shapes: Declared, term: Term, ends: Mapping[Term, Term]) -> None:
        """A sum runs over the whole axis that it indexes, unless that is known to differ."""
        if term.op in _COUNTING and term.args[1].op == "range":
            ends = {**ends, term.args[0]: term.args[1].args[1]}
        for axis, index in _indexed_axes(shapes, term):
            if isinstance(end := ends.get(index), Sym) and end not in ends:
                self._unify(axis, end)
        for arg in term.args:
            self._from_ranges(shapes, arg, ends)

    def _from_shared_indices(self, shapes: Declared, formula: Term) -> None:
        """In one formula, the axes that one letter indexes have one length."""
        lengths: dict[Term, Term] = {}
        for part in parts(formula):
            for axis, index in _indexed_axes(shapes, part):
                if isinstance(index, Sym):
                    self._unify(lengths.setdefault(index, axis), axis)

    def _from_other_identities(self, shapes: Declared, formulas: list[Term]) -> None:
        """An I whose place gives it no size is the I of the other places."""
        sizes = {self._resolved(identity.args[0]) for identity in calls_of("identity", formulas)}
        used = {self._resolved(size) for of in shapes.elements.values() for size in of}
        loose = {size for size in sizes - used if is_unknown(size) and name_of(size)[1:].isdigit()}
        if len(known := sizes - loose) == 1:
            for size in loose:
                self._unify(size, *known)

    def _from_normaliser(self, shapes: Declared, formulas: list[Term]) -> None:
        """The power of 2 pi in a Gaussian density, or its logarithm, names the dimension."""
        powers = [power.args[1] for power in calls_of("pow", formulas) if PI in power.args[0].args]
        for product in (p for op in ("mul", "dot") for p in calls_of(op, formulas)):
            if product.args[-1].op == "log" and PI in product.args[-1].args[0].args:
                powers += product.args[:-1]
        named = {symbol for power in powers for symbol in free_symbols(power).values()}
        named -= set(map(self._resolved, shapes.sizes()))
        matrices = (map(self._resolved, of) for of in shapes.elements.values() if len(of) == 2)
        unnamed = {rows for rows, columns in matrices if rows == columns and is_unknown(rows)}
        if len(named) == len(unnamed) == 1:
            self._unify(*unnamed, *named)


def _indexed_axes(shapes: Declared, term: Term) -> Iterator[tuple[Term, Term]]:
    """For a member of a family, the length of each axis with the index that stands in it."""
    if term.op == "index" and (view := view_of(term)):
        yield from zip(shapes.axes.get(view, ()), term.args[1:], strict=False)
