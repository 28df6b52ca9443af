"""Links between symbols that go without saying: X stacks the x_i, and a bar on y_i makes the mean
of group i. Each is a definition, as a head and a body without shapes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.reading.shapes.inference import Shapes
from derive.reading.shapes.views import calls_of, view_of, views_in
from derive.terms import ONE, ShapeError, Sym, Term, call, contains, free_symbols, name_of, shape
from derive.terms.kinds import function, spelling

Link = tuple[Term, Term]

_MEAN = re.compile(r"\\bar\{(.+?)\}(?:_(?:[*.{}]|\\circ)+)?")  # a dot may stand for each index


def stacks(equations: list[Term], shapes: Shapes) -> Iterator[Link]:
    """One side has a capital, and the other sums over vectors of that letter, which fit as its
    rows or as its columns but not as both."""
    for equation in calls_of("=", equations):
        for summed, other in (equation.args, equation.args[::-1]):
            for lines in _summed_vectors(summed):
                matrix = Sym(_capital(spelling(name_of(lines.args[2]))))
                if (matrix.name, 0) in set(views_in(other)) - set(views_in(summed)):
                    with suppress(ShapeError):
                        yield from _oriented(matrix, lines, shapes)


def _summed_vectors(term: Term) -> Iterator[Term]:
    """Each `x_i` or `f(x_i)` under a sum, as an array over that sum's range."""
    for total in calls_of("sum", [term]):
        index, members, body = total.args
        own = [part for part in calls_of("index", [body]) if part.args[1:] == (index,)]
        calls = [p for p in calls_of("apply", [body]) if len(p.args) == 2 and p.args[1] in own]
        if members.op == "range" and members.args[0] == ONE:
            yield from (call("array", index, members, line) for line in (*own, *calls))


def _capital(name: str) -> str:
    return re.sub(r"[a-z](?=[a-z]*\}?$)", lambda letter: letter[0].upper(), name, count=1)


def _oriented(matrix: Term, lines: Term, shapes: Shapes) -> Iterator[Link]:
    sizes, length = shape(shapes.typed(matrix)), shape(shapes.typed(lines.args[2]))
    if len(sizes) == 2 and len(length) == 1 and sizes.count(length[0]) == 1:
        yield matrix, lines if sizes[1] == length[0] else lines.T


def components(equations: list[Term], shapes: Shapes) -> Iterator[Link]:
    """The vector `f(x)`, where a sum runs over the numbers `f_i(x)`."""
    calls = set(calls_of("apply", equations))
    for total in calls_of("sum", equations):
        index, members, body = total.args
        for part in calls_of("apply", [body]) if members.op == "range" else ():
            f, *arguments = part.args
            whole = call("apply", function(spelling(name_of(f))), *arguments[1:])
            is_free = name_of(index) not in free_symbols(whole) and arguments[:1] == [index]
            if is_free and whole in calls and not contains(members, "infinity"):
                with suppress(ShapeError):
                    if [len(shape(shapes.typed(term))) for term in (whole, part)] == [1, 0]:
                        yield whole, call("array", index, members, part)


def group_sizes(formulas: list[Term]) -> Iterator[Term]:
    """The families n_i up to which a sum runs from one."""
    ranges = (total.args[1] for total in calls_of("sum", formulas) if total.args[1].op == "range")
    ends = (domain.args[1] for domain in ranges if domain.args[0] == ONE)
    return (end for end in dict.fromkeys(ends) if end.op == "index" and view_of(end))


def groups(formulas: list[Term]) -> Iterator[Link]:
    """The means of a table y_{ij}, and the total n of its group sizes n_i."""
    sums = [total for total in calls_of("sum", formulas) if total.args[1].op == "range"]
    ranges = {total.args[0]: total.args[1] for total in sums if total.args[1].args[0] == ONE}
    if not ranges:
        return
    members = [part for part in calls_of("index", formulas) if view_of(part)]
    tables = {name_of(p): p for p in members if len(set(p.args[1:])) == 2 == len(p.args[1:])}
    plain = [Sym(name) for formula in formulas for name, count in views_in(formula) if not count]
    for mean in dict.fromkeys((*members, *plain)) if tables else ():
        found = _MEAN.fullmatch(name_of(mean))
        if found and found[1] in tables:
            yield from _mean(mean, tables[found[1]], ranges)
    ends = [domain.args[1] for domain in ranges.values()]
    for size in ends:
        total = Sym(name_of(size))
        if len(size.args) == 2 and size.args[1] in ranges and total in set(plain) - set(ends):
            yield total, call("sum", size.args[1], ranges[size.args[1]], size)


def _mean(mean: Term, entry: Term, ranges: dict[Term, Term]) -> Iterator[Link]:
    """It runs over the indices that it lacks."""
    lacking = [index for index in entry.args[1:] if index not in mean.args[1:]]
    if len(lacking) + len(mean.args[1:]) != 2 or not lacking or not set(lacking) <= ranges.keys():
        return
    total, count = entry, ranges[lacking[-1]].args[1]
    for index in reversed(lacking):
        total = call("sum", index, ranges[index], total)
    for index in lacking[:-1]:
        count = call("sum", index, ranges[index], count)
    yield mean, total / count
