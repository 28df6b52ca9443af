"""Give every symbol its shape, and settle the operators that waited for shapes.

`x`, `x_i` and `x_{ij}` are three views of one name. They become one array where their ranks
agree, and separate symbols where they do not. A size that nobody names gets a name of ours.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from derive.reading.notation.symbols import plain_name
from derive.reading.shapes.ranks import (
    SOME,
    Search,
    View,
    parts,
    raw_shape,
    surely_scalar,
    view_of,
    views_in,
)
from derive.terms import (
    ONE,
    PI,
    ZERO,
    Call,
    Label,
    Shape,
    ShapeError,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    map_args,
    name_of,
    shape,
    subterms,
)
from derive.terms.shapes import same_shape, same_size

# For a value x of a law, the pairs of terms that have one shape.
_LAW_SHAPES = {
    "normal": lambda x, mean, variance: [(x, mean), (variance, call("variance", x))],
    "located_t": lambda x, mean, scale, n: [(x, mean), (scale, call("variance", x))],
    "dirichlet": lambda x, alpha: [(x, alpha), (call("norm", x, 2), ONE)],
    "multinomial": lambda x, n, p: [(x, p), (call("norm", p, 2), n)],
    "categorical": lambda x, p: [(call("norm", p, 2), ONE)],
    "wishart": lambda x, scale, n: [(x, scale), (call("trace", x), n)],
    "inverse_wishart": lambda x, scale, n: [(x, scale), (call("trace", x), n)],
    "matrix_normal": lambda x, m, u, v: [
        (x, m),
        (u * x * v, x),
        (call("trace", u) * call("trace", v), ONE),
    ],
}


@dataclass
class Declared:
    """What the author says of shapes. `SOME` stands for a size that is not named."""

    elements: dict[View, Shape] = field(default_factory=dict)
    axes: dict[View, Shape] = field(default_factory=dict)

    def update(self, other: Declared) -> None:
        self.elements |= other.elements
        self.axes |= other.axes


@dataclass
class Habits:
    """What holds through a whole note."""

    values: set[str]  # the letters that stand somewhere as a value
    bold: set[View] = field(default_factory=set)
    numbers: Iterator[int] = field(default_factory=lambda: count(1))


class Shapes:
    def __init__(
        self, formulas: list[Term], declared: Declared, inherited: Declared, habits: Habits
    ):
        self._habits = habits
        self._equal: dict[str, Term] = {}
        self._trail: list[str] = []
        self._typed: dict[View, Sym] = {}
        hints = list(_hints(formulas))
        declared = _rows_as_columns(declared, formulas)
        views = list(
            dict.fromkeys(
                [*declared.elements, *declared.axes, *(v for f in formulas for v in views_in(f))]
            )
        )
        ranks = self._ranks(views, formulas, hints, declared, inherited)
        self.found = Declared()
        for view in views:
            kept = view in inherited.elements and len(inherited.elements[view]) == len(ranks[view])
            stated = declared.elements.get(view)
            element = (
                inherited.elements[view]
                if kept and (stated is None or SOME in stated)
                else ranks[view]
            )
            self.found.elements[view] = self._named(element)
            axes = (
                declared.axes.get(view) or (kept and inherited.axes.get(view)) or (SOME,) * view[1]
            )
            self.found.axes[view] = self._named(axes)
        self._classes = self._link(views)
        for name, indices in views:
            if (plain := (plain_name(name), indices)) in self.found.elements:
                self._try(self._whole((name, indices)), self._whole(plain))
        for formula in (*formulas, *hints):
            self._unify_sizes(formula)
        for formula in formulas:
            self._unify_ranges(formula, {})
        for formula in formulas:
            self._unify_free_axes(formula)
        self._size_identities(formulas)
        self._size_by_normaliser(formulas)
        for table in (self.found.elements, self.found.axes):
            table.update({view: tuple(map(self._final, sizes)) for view, sizes in table.items()})

    def _ranks(
        self,
        views: list[View],
        formulas: list[Term],
        hints: list[Term],
        declared: Declared,
        inherited: Declared,
    ) -> dict[View, Shape]:
        """Earlier sections are believed until a formula of this one cannot live with them."""
        sizes = [
            size for of in (*declared.elements.values(), *declared.axes.values()) for size in of
        ]
        self._scalars = scalars = surely_scalar([*formulas, call("ones", *sizes)])
        believed = {view: inherited.elements[view] for view in views if view in inherited.elements}
        for last_try in (False, True):
            search = Search(believed | declared.elements, self._habits.bold, scalars)
            misfits = search.settle([*formulas, *hints])
            doubted = {
                view for f in misfits if f not in hints for view in views_in(f)
            } & believed.keys()
            if last_try or not doubted:
                break
            believed = {view: of for view, of in believed.items() if view not in doubted}
        ranks = {view: search.known.get(view, ()) for view in views}
        deepest = {
            name: indices + len(ranks[name, indices]) for name, indices in sorted(views) if indices
        }
        for name, indices in views:
            only_passed = (
                not indices and (name, 0) not in search.known and name not in self._habits.values
            )
            if only_passed and name in deepest:
                ranks[name, 0] = (SOME,) * deepest[name]
        return ranks

    def _named(self, sizes: Shape) -> Shape:
        return tuple(
            Sym(f"?.{next(self._habits.numbers)}") if size == SOME else size for size in sizes
        )

    def _whole(self, view: View) -> Shape:
        return self.found.axes[view] + self.found.elements[view]

    def _link(self, views: list[View]) -> dict[View, str]:
        """The name of the array that each view shows. `a_{ij}` may show the matrix `A`."""
        by_name: defaultdict[str, list[View]] = defaultdict(list)
        for view in views:
            capital = view[0].upper()
            entry = view[1] == 2 and len(self.found.elements.get((capital, 0), ())) == 2
            by_name[capital if entry and not self.found.elements[view] else view[0]].append(view)
        names: dict[View, str] = {}
        for name, group in by_name.items():
            group.sort(key=lambda view: (-len(self._whole(view)), view[1]))
            arrays: list[Shape] = []
            for view in group:
                whole = self._whole(view)
                if not arrays or not self._try(arrays[-1], whole):
                    if arrays:
                        self._try(arrays[0][len(arrays[0]) - len(whole) :], whole)
                    arrays.append(whole)
                names[view] = name + "{}" * (len(arrays) - 1)
            if (name, 0) in self._scalars and not self.found.elements.get((name, 0), True):
                # It may stand in shapes, where it goes by its plain name.
                names |= {
                    view: names[view] + "{}" if view[1] else name
                    for view in group
                    if len(arrays) > 1
                }
        return names

    def _try(self, a: Shape, b: Shape) -> bool:
        mark = len(self._trail)
        if not (fits := same_shape(a, b, self._unify)):
            self._undo(mark)
        return fits

    def _undo(self, mark: int) -> None:
        while len(self._trail) > mark:
            del self._equal[self._trail.pop()]

    def _resolved(self, size: Term) -> Term:
        while isinstance(size, Sym) and size.name in self._equal:
            size = self._equal[size.name]
        return map_args(size, self._resolved)

    def _unify(self, a: Term, b: Term) -> bool:
        a, b = self._resolved(a), self._resolved(b)
        if same_size(a, b):
            return True
        for unknown, other in ((a, b), (b, a)):
            if isinstance(unknown, Sym) and unknown.name[0] == "?" and other != ONE:
                if any(part == unknown for part in subterms(other)):
                    return False
                self._equal[unknown.name] = other.at(None)
                self._trail.append(unknown.name)
                return True
        alike = a.op == b.op and len(a.args) == len(b.args) > 0
        return alike and all(map(self._unify, a.args, b.args))

    def _unify_sizes(self, formula: Term) -> None:
        def sized(term: Term) -> Shape:
            if view := view_of(term):
                return self.found.elements.get(view, ())
            return (
                raw_shape(term, [sized(arg) for arg in term.args], self._unify) if term.args else ()
            )

        if any(self.found.elements.get(view) for view in views_in(formula)) or any(
            p.op == "identity" for p in subterms(formula)
        ):
            mark = len(self._trail)
            try:
                sized(formula)
            except ShapeError:
                self._undo(mark)

    def _unify_ranges(self, term: Term, ends: Mapping[Term, Term]) -> None:
        """A sum runs over the whole axis that it indexes, unless that is known to differ."""
        if term.op in ("sum", "product", "array", "forall") and term.args[1].op == "range":
            ends = {**ends, term.args[0]: term.args[1].args[1]}
        if term.op == "index" and (view := view_of(term)) in self.found.axes and view:
            for axis, index in zip(self.found.axes[view], term.args[1:], strict=True):
                if isinstance(end := ends.get(index), Sym) and end not in ends:
                    self._unify(axis, end)
        for arg in term.args:
            self._unify_ranges(arg, ends)

    def _unify_free_axes(self, formula: Term) -> None:
        """In one formula, the axes that one letter indexes have one length."""
        axes: dict[Term, Term] = {}
        for part in parts(formula):
            view = view_of(part)
            for axis, index in zip(
                self.found.axes.get(view, ()) if view else (), part.args[1:], strict=False
            ):
                if isinstance(index, Sym):
                    self._unify(axes.setdefault(index, axis), axis)

    def _size_identities(self, formulas: list[Term]) -> None:
        """An I whose place gives it no size is the I of the other places."""
        sizes = [
            self._resolved(p.args[0]) for f in formulas for p in subterms(f) if p.op == "identity"
        ]
        loose = [
            s for s in sizes if isinstance(s, Sym) and s.name[0] == "?" and s.name[1:].isdigit()
        ]
        taken = {self._resolved(size) for of in self.found.elements.values() for size in of}
        loose = [size for size in loose if size not in taken]
        if len(known := set(sizes) - set(loose)) == 1:
            for size in loose:
                self._unify(size, *known)

    def _size_by_normaliser(self, formulas: list[Term]) -> None:
        """The power of 2 pi in a Gaussian density names the dimension."""
        powers = [
            part.args[1]
            for f in formulas
            for part in subterms(f)
            if part.op == "pow" and PI in part.args[0].args
        ]
        sizes = {
            self._resolved(size)
            for table in (self.found.elements, self.found.axes)
            for of in table.values()
            for size in of
        }
        named = {symbol for power in powers for symbol in free_symbols(power).values()} - sizes
        squares = {
            self._resolved(of[0])
            for of in self.found.elements.values()
            if len(of) == 2 and self._resolved(of[0]) == self._resolved(of[1])
        }
        unnamed = [size for size in squares if name_of(size).startswith("?")]
        if len(named) == len(unnamed) == 1:
            self._unify(unnamed[0], *named)

    def _final(self, size: Term) -> Term:
        size = self._resolved(size)
        if isinstance(size, Sym) and size.name[0] == "?":
            self._equal[size.name] = Sym(rf"\mathrm{{dim}}_{{{next(self._habits.numbers)}}}")
            return self._equal[size.name]
        return map_args(size, self._final)

    def symbol(self, view: View) -> Sym:
        if view not in self._typed:
            if view not in self.found.elements:
                return Sym(view[0] + "{}" * 3 * bool(view[1]), (Sym(r"\mathrm{dim}"),) * view[1])
            self._typed[view] = Sym(self._classes[view], self._whole(view))
        return self._typed[view]

    def typed(self, term: Term) -> Term:
        """The term with shapes. It may still be ill shaped."""
        if view := view_of(term):
            if view[0][0] == "?":
                return self._final(term)
            if isinstance(term, Sym):
                return self.symbol(view).at(term.span)
            family = self.symbol(view).at(term.args[0].span)
            return Call("index", (family, *map(self.typed, term.args[1:])), term.span)
        if term.op == "T" and term.args[0].op == "list":
            return self.typed(term.args[0]).at(term.span)
        typed = map_args(term, self.typed)
        return _settled(typed) if term.op in _WAITING else typed


def _in_a_square_matrix(derivative: Term) -> bool:
    of = shape(derivative.args[1]) if derivative.op == "derivative" else ()
    return len(of) == 2 and of[0] == of[1]


def _is_jacobian(derivative: Term) -> bool:
    return derivative.op == "derivative" and all(map(shape, derivative.args))


# Whether a derivative is transposed. Unless the note says so, one in a square matrix is not.
_LAYOUTS: dict[str, Callable[[Term], bool]] = {
    "other layout": lambda derivative: not _in_a_square_matrix(derivative),
    "numerator layout": lambda derivative: (
        derivative.op == "derivative" and not shape(derivative.args[0])
    ),
    "denominator layout": _is_jacobian,
}
# Each with the operator that stands in for it while its arguments are ill shaped.
_WAITING = {"T": "transpose", "dot": "mul", "bars": "det"}
_WAITING |= {op: op for op in ("transpose", "diag", "array", "binomial", "add")}
_WAITING |= dict.fromkeys([*_LAYOUTS, "list", "tied", "event", "softmax"], "mul")


def _settled(term: Term) -> Term:
    first, *rest = term.args
    try:
        ranks = [len(shape(arg)) for arg in term.args]
    except ShapeError:  # it stays ill shaped, whatever it means
        return Call(_WAITING[term.op], term.args[:1] if term.op == "T" else term.args, term.span)
    match term.op, ranks:
        case "bars", [rank]:
            settled: Term = (
                call("norm", first, 2) if rank == 1 else call("det" if rank else "abs", first)
            )
        case "T", [0, _] if not any(isinstance(p, Sym) and p.shape for p in parts(first)):
            settled = call("pow", first, rest[0])
        case "T" | "transpose", [rank, *_]:
            settled = call("transpose", first) if rank or term.op == "T" else first  # type: ignore[assignment]
        case "dot", _:
            settled = call("mul", first.T if ranks == [1, 1] else first, rest[0])
        case "diag", [2]:
            settled = call("diag", call("diagonal", first))
        case "array", _ if (
            rest[1].op == "index" and rest[1].args[1:] == (first,) and rest[0].args[0] == ONE
        ):
            family = rest[1].args[0]
            return family.at(term.span) if same_size(shape(family)[0], rest[0].args[1]) else term
        case "softmax", [1]:
            index = fresh(Sym("j"), free_symbols(term))
            members, weight = (
                call("range", 1, shape(first)[0]),
                call("exp", call("index", first, index)),
            )
            settled = call("array", index, members, weight / call("sum", index, members, weight))
        case "softmax", _:
            settled = call(
                "apply", Sym(r"{\mathrm{softmax}}", shape(first) if ranks[0] < 2 else ()), first
            )
        case layout, _ if layout in _LAYOUTS:
            settled = first.T if ranks[0] and _LAYOUTS[layout](first) else first
        case "event", _:
            settled = call("=", first, 1)
        case "binomial", [0, 1]:
            index = fresh(Sym("j"), free_symbols(term))
            counts = call("factorial", call("index", rest[0], index))
            settled = call("factorial", first) / call(
                "product", index, call("range", 1, shape(rest[0])[0]), counts
            )
        case "add", _ if set(ranks) == {0, 1}:  # a number is added to each entry
            ones = call("ones", *shape(term.args[ranks.index(1)]))
            settled = call(
                "add",
                *(
                    arg if rank or arg == ZERO else (arg * ones).at(arg.span)
                    for arg, rank in zip(term.args, ranks, strict=True)
                ),
            )
        case "tied", [2]:
            settled = call("add", 2 * first, -call("diag", call("diagonal", first)))
        case "list" | "tied", _:
            return first.at(term.span)
        case _:
            return term
    return settled.at(term.span)


def _rows_as_columns(declared: Declared, formulas: list[Term]) -> Declared:
    """A row that is only ever used entry by entry is a plain list."""
    rows = {view for view, of in declared.elements.items() if of[:1] == (ONE,)}
    for formula in formulas if rows else ():
        rows -= {
            view_of(arg)
            for part in subterms(formula)
            if part.op in ("mul", "T")
            for arg in part.args
        }
    return Declared(
        {view: of[view in rows :] for view, of in declared.elements.items()}, declared.axes
    )


def _hints(formulas: list[Term]) -> Iterator[Term]:
    """Equations that only say "these have one shape": a law and its value, an estimate and its
    parameter, the arguments in one place of a function."""
    first_seen: dict[object, Term] = {}
    views = {view for formula in formulas for view in views_in(formula)}
    for part in dict.fromkeys(part for formula in formulas for part in parts(formula)):
        pairs: list[tuple[Term, Term]] = []
        if part.op in ("~", "density"):
            value, law = part.args if part.op == "~" else part.args[::-1]
            value = value.args[2] if value.op == "array" and law.op == "normal" else value
            if law.op in _LAW_SHAPES:
                pairs = _LAW_SHAPES[law.op](value, *law.args)  # type: ignore[operator]
        elif part.op == "apply":
            places = (((part.args[0], len(part.args), n), arg) for n, arg in enumerate(part.args))
            pairs = [(first_seen.setdefault(key, arg), arg) for key, arg in places]
        elif (
            part.op == "outcome"
            and isinstance(label := part.args[0], Label)
            and part.args[1].op != "array"
        ):
            if label.name[0] != "?":
                pairs = [(first_seen.setdefault(label.name.lower(), part.args[1]), part.args[1])]
        elif isinstance(part, Sym) and (plain_name(part.name), 0) in views:
            pairs = [(Sym(plain_name(part.name)), part)]
        yield from (call("=", a, b) for a, b in pairs if a != b)
