"""The shapes of one passage, and its terms with those shapes in them.

The views of a name become one array where their ranks agree, and separate symbols where they do
not. Those after the first are its twins.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from itertools import count

from derive.reading.notation.counts import tidy
from derive.reading.notation.symbols import plain_name
from derive.reading.shapes.entries import counted_from_zero, numbered_entries
from derive.reading.shapes.hints import hints
from derive.reading.shapes.overloads import as_row, settled
from derive.reading.shapes.ranks import Search, is_capital, surely_scalar
from derive.reading.shapes.sizes import Sizes
from derive.reading.shapes.views import (
    SOME,
    Declared,
    View,
    calls_of,
    is_unknown,
    view_of,
    views_in,
)
from derive.terms import ONE, Call, Shape, Sym, Term, call, free_symbols, map_args
from derive.terms.kinds import twin, unnamed_size


@dataclass
class Habits:
    """What holds through a whole note."""

    values: set[str]  # the letters that stand somewhere as a value
    whole: set[str] = field(default_factory=set)  # the times of sequences such as x[n]
    bold: set[View] = field(default_factory=set)
    numbers: Iterator[int] = field(default_factory=lambda: count(1))  # for unnamed sizes


class Shapes:
    """`declared` is what the passage states, and `inherited` what earlier ones found."""

    def __init__(
        self, formulas: list[Term], declared: Declared, inherited: Declared, habits: Habits
    ) -> None:
        self.found = Declared()
        self._habits, self._sizes = habits, Sizes(habits.numbers)
        self._gradients_are_rows = False
        self._symbols: dict[View, Sym] = {}
        self._typed: dict[int, tuple[Term, Term]] = {}  # by identity, as equal terms differ in span
        declared = _rows_as_columns(_without_mishearings(declared, formulas), formulas)
        hinted = list(hints(formulas))
        used = (view for formula in formulas for view in views_in(formula))
        self._views = list(dict.fromkeys([*declared.elements, *declared.axes, *used]))
        self._scalars = surely_scalar([*formulas, call("ones", *declared.sizes())])
        searched = self._search(formulas, hinted, declared, inherited)
        ranks, lengths = self._ranks(searched), counted_from_zero(formulas)
        for view, rank in ranks.items():
            self._add(view, rank, declared, inherited)
        # A true vector has no entry 0, so there the indices move up by one.
        self._shifted = {v for v in lengths if not ranks[v] and len(ranks.get((v[0], 0), ())) == 1}
        self.found.axes |= {view: (lengths[view],) for view in self._shifted}
        self._names = {view: name for group in self._groups() for view, name in self._link(*group)}
        self._unsure = self._guesses(declared)
        self._sizes.learn(self.found, formulas, hinted)
        self._fit_estimates()
        for table in (self.found.elements, self.found.axes):
            table.update({view: tuple(map(self._sizes.final, of)) for view, of in table.items()})
        self._entries = numbered_entries(self.found.elements, formulas)

    def symbol(self, view: View) -> Sym:
        """The array that a view shows."""
        name, indices = view
        if view not in self.found.elements:  # only a rare reading has it
            return Sym(twin(name, 3) if indices else name, (unnamed_size(0),) * indices)
        if view not in self._symbols:
            self._symbols[view] = Sym(self._names[view], self.found.whole(view))
        return self._symbols[view]

    def with_row_gradients(self) -> Shapes:
        """The same shapes, for a step whose other side shows that its gradient is a row."""
        other = copy(self)
        other._gradients_are_rows, other._typed = True, {}
        return other

    def guessed(self, term: Term) -> set[str]:
        """The names in a typed term whose rank is neither stated nor shown by any formula, though
        their letters suggest arrays: they were taken as scalars for want of anything better."""
        return {self._names[view] for view in self._unsure} & free_symbols(term).keys()

    def typed(self, term: Term) -> Term:
        """The term with shapes. It may still be ill shaped."""
        if id(term) not in self._typed:
            self._typed[id(term)] = term, self._with_shapes(term)
        return self._typed[id(term)][1]

    def _with_shapes(self, term: Term) -> Term:
        if is_unknown(term):
            return self._sizes.final(term)
        if view := view_of(term):
            if view in self._entries:
                array, place = self._entries[view]
                indices = [self.typed(index) for index in term.args[1:]]
                return call("index", self.symbol(array), *indices, *place, span=term.span)
            if not term.args:
                return self.symbol(view).at(term.span)
            family = self.symbol(view).at(term.args[0].span)
            indices = [self.typed(index) for index in term.args[1:]]
            if view in self._shifted:
                indices = [tidy(indices[0] + 1)]
            return Call("index", (family, *indices), term.span)
        if term.op == "T" and term.args[0].op == "list":
            return self.typed(term.args[0]).at(term.span)
        typed = settled(map_args(term, self.typed))
        return as_row(typed) if self._gradients_are_rows else typed

    def _search(
        self, formulas: list[Term], hinted: list[Term], declared: Declared, inherited: Declared
    ) -> dict[View, Shape]:
        """Earlier passages are believed until a formula of this one cannot live with them."""

        def search(believed: list[View]) -> tuple[dict[View, Shape], list[Term]]:
            known = {view: inherited.elements[view] for view in believed} | declared.elements
            return known, Search(known, self._habits.bold, self._scalars).settle(formulas + hinted)

        believed = [view for view in self._views if view in inherited.elements]
        ranks, misfits = search(believed)
        doubted = {view for misfit in set(misfits) - set(hinted) for view in views_in(misfit)}
        if doubted.isdisjoint(believed):
            return ranks
        return search([view for view in believed if view not in doubted])[0]

    def _ranks(self, searched: dict[View, Shape]) -> dict[View, Shape]:
        """A letter that is only ever passed, as in `p(x)`, is the whole of its family."""
        ranks = {view: searched.get(view, ()) for view in self._views}
        for name, indices in sorted(self._views):
            only_passed = (name, 0) not in searched and name not in self._habits.values
            if indices and only_passed and (name, 0) in ranks:
                ranks[name, 0] = (SOME,) * (indices + len(ranks[name, indices]))
        return ranks

    def _guesses(self, declared: Declared) -> list[View]:
        """A capital suggests an array only in a passage that has some."""
        elements = self.found.elements
        among_arrays = any(elements.values())
        return [
            view
            for view in self._views
            if not (elements[view] or view in declared.elements or view in self._scalars)
            and (view in self._habits.bold or (among_arrays and not view[1] and is_capital(view)))
        ]

    def _add(self, view: View, rank: Shape, declared: Declared, inherited: Declared) -> None:
        """Start from the sizes that are stated, else from those of earlier passages."""
        element, axes = rank, declared.axes.get(view)
        if view in inherited.elements and len(inherited.elements[view]) == len(rank):
            axes = axes or inherited.axes.get(view)
            if SOME in declared.elements.get(view, (SOME,)):
                element = inherited.elements[view]
        self.found.elements[view] = self._with_unknowns(element)
        self.found.axes[view] = self._with_unknowns(axes or (SOME,) * view[1])

    def _with_unknowns(self, sizes: Shape) -> Shape:
        return tuple(self._sizes.unknown() if size == SOME else size for size in sizes)

    def _groups(self) -> list[tuple[str, list[View]]]:
        """The views of each name. `a_{ij}` may show the matrix `A`."""
        groups: defaultdict[str, list[View]] = defaultdict(list)
        elements = self.found.elements
        for view in self._views:
            name, indices = view
            entry = indices == 2 and not elements[view]
            of_capital = entry and len(elements.get((name.upper(), 0), ())) == 2
            groups[name.upper() if of_capital else name].append(view)
        return list(groups.items())

    def _link(self, name: str, views: list[View]) -> Iterator[tuple[View, str]]:
        """Each view with the name of the array that it shows."""
        arrays: list[Shape] = []
        twins: dict[View, int] = {}
        for view in sorted(views, key=lambda view: (-len(self.found.whole(view)), view[1])):
            whole = self.found.whole(view)
            if not arrays or not self._sizes.fit(arrays[-1], whole):
                if arrays:  # it may still be like one member of the largest
                    self._sizes.fit(arrays[0][len(arrays[0]) - len(whole) :], whole)
                arrays.append(whole)
            twins[view] = len(arrays) - 1
        if len(arrays) > 1 and self._may_be_a_size(name):
            twins = {view: number + 1 if view[1] else 0 for view, number in twins.items()}
        return ((view, twin(name, number)) for view, number in twins.items())

    def _may_be_a_size(self, name: str) -> bool:
        """Such a symbol keeps its plain name, since it goes by that in shapes."""
        return (name, 0) in self._scalars and self.found.elements.get((name, 0)) == ()

    def _fit_estimates(self) -> None:
        for name, indices in self._views:
            if (parameter := (plain_name(name), indices)) in self.found.elements:
                self._sizes.fit(self.found.whole((name, indices)), self.found.whole(parameter))


def _without_mishearings(declared: Declared, formulas: list[Term]) -> Declared:
    """Prose may seem to call y a number while a formula lists it: `y = (y_1, ..., y_k)`."""
    equations = (equation.args for equation in calls_of("=", formulas))
    listed = {view_of(left) for left, right in equations if right.op == "list"}
    elements = {view: of for view, of in declared.elements.items() if of or view not in listed}
    return Declared(elements, declared.axes)


def _rows_as_columns(declared: Declared, formulas: list[Term]) -> Declared:
    """A row that is only ever used entry by entry is a plain list."""
    rows = {view for view, of in declared.elements.items() if of[:1] == (ONE,)}
    if rows:
        products = (*calls_of("mul", formulas), *calls_of("T", formulas))
        rows -= {view_of(factor) for product in products for factor in product.args}
    elements = {view: of[1:] if view in rows else of for view, of in declared.elements.items()}
    return Declared(elements, declared.axes)
