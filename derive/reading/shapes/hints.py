"""Equations that claim nothing, and only say that their two sides have one shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.reading.notation.symbols import plain_name
from derive.reading.shapes.views import calls_of, parts, views_in
from derive.terms import ONE, Call, Label, Sym, Term, call

Pairs = list[tuple[Term, Term]]


def _vector(term: Term) -> tuple[Term, Term]:
    return call("norm", term, 2), ONE


def _square(term: Term) -> tuple[Term, Term]:
    return call("trace", term), ONE


def _located(x: Term, mean: Term, spread: Term, *others: Term) -> Pairs:
    return [(spread, call("variance", x)), (x, mean)]


def _wishart(x: Term, scale: Term, degrees: Term) -> Pairs:
    return [(x, scale), (call("trace", x), degrees)]


# Each takes a value of the law, and then its parameters.
_LAWS: dict[str, Callable[..., Pairs]] = {
    **dict.fromkeys(["normal", "located_t"], _located),
    **dict.fromkeys(["wishart", "inverse_wishart"], _wishart),
    "dirichlet": lambda x, alpha: [(x, alpha), _vector(x)],
    "multinomial": lambda x, n, p: [(x, p), (call("norm", p, 2), n)],
    "categorical": lambda x, p: [_vector(p)],
    "matrix_normal": lambda x, mean, u, v: [(x, mean), (u * x * v, x), _square(u), _square(v)],
}


def hints(formulas: list[Term]) -> Iterator[Term]:
    """A law fits its value, an estimate its parameter, and the arguments in one place of a
    function or density fit each other."""
    views = {view for formula in formulas for view in views_in(formula)}
    first_in: dict[object, Term] = {}
    for part in dict.fromkeys(part for formula in formulas for part in parts(formula)):
        pairs = [(first_in.setdefault(place, arg), arg) for place, arg in _places(part)]
        pairs += _law_pairs(part)
        if isinstance(part, Sym) and (plain_name(part.name), 0) in views:
            pairs.append((Sym(plain_name(part.name)), part))
        yield from (call("=", a, b) for a, b in pairs if a != b)


def law_hints(formula: Term) -> list[Term]:
    uses = (use for op in ("~", "density") for use in calls_of(op, [formula]))
    return [call("=", a, b) for use in uses for a, b in _law_pairs(use)]


def _law_pairs(term: Term) -> Pairs:
    match term:
        case Call("~", (value, law)) | Call("density", (law, value)) if law.op in _LAWS:
            value = value.args[2] if value.op == "array" and law.op == "normal" else value
            return _LAWS[law.op](value, *law.args)
    return []


def _places(term: Term) -> list[tuple[object, Term]]:
    """The arguments of a function or density, each with a key for its place."""
    match term:
        case Call("apply", args):
            return [((args[0], len(args), place), arg) for place, arg in enumerate(args)]
        case Call("outcome", (Label(name), value, *_)) if name[0] != "?" and value.op != "array":
            return [(name.lower(), value)]
    return []
