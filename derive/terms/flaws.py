"""Terms that have no meaning, though `shape` may accept them. No engine works with one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache

from derive.terms.binding import free_symbols, name_of
from derive.terms.derived import DERIVED
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.operators import BINDERS
from derive.terms.shapes import ShapeError, same_shape, same_size, shape
from derive.terms.term import INFINITY, ONE, ZERO, Call, Sym, Term, contains, subterms

_CHECKED = {*BINDERS, "matrix", "density", "~", "norm", "identity", "ones"}


@lru_cache(maxsize=1024)
def flaw(term: Term) -> str:
    """Why the term has no meaning, in words for users. Empty if it has one."""
    try:
        shape(term)
        parts = subterms(term)
        symbols = {part.digest: part for part in parts if isinstance(part, Sym)}.values()
        found = [_flaw_of_symbol(symbol) for symbol in symbols if symbol.shape]
        found += [_flaw_of_call(part) for part in parts if part.op in _CHECKED]
        if INFINITY in parts and any(map(_is_indeterminate, parts)):
            return "it is an indeterminate form"
        if len({symbol.name for symbol in symbols}) < len(symbols):
            found += [_flaw_among_arguments(part) for part in parts if part.args]
        return next(filter(None, found), "") or clash([term])
    except ShapeError:
        return "its shapes do not fit"


def fitting(facts: Sequence[Term], claim: Term) -> tuple[list[Term], dict[Term, str]]:
    """The facts that have a meaning beside a claim and each other, and the flaw of each other."""
    if not any(map(flaw, facts)) and not clash([claim, *facts]):
        return list(facts), {}
    kept: list[Term] = []
    dropped = {}
    for fact in facts:
        if found := flaw(fact) or clash([claim, *kept, fact]):
            dropped[fact] = found
        else:
            kept.append(fact)
    return kept, dropped


def clash(terms: Iterable[Term]) -> str:
    """A flaw of terms that stand together: one name for symbols of two shapes."""
    known: dict[str, Sym] = {}
    for term in terms:
        for name, symbol in _symbols_with_sizes(term):
            first = known.setdefault(name, symbol)
            if first.digest != symbol.digest and not same_shape(first.shape, symbol.shape):
                return f"${name}$ is used with two different shapes"
    return ""


@lru_cache(maxsize=1024)
def _symbols_with_sizes(term: Term) -> tuple[tuple[str, Sym], ...]:
    free = free_symbols(term)
    parts = subterms(term) if contains(term, *BINDERS) else ()
    bound = [part.args[0] for part in parts if part.op in BINDERS]
    sizes = (size for symbol in (*free.values(), *bound) for size in shape(symbol))
    return *free.items(), *(pair for size in sizes for pair in free_symbols(size).items())


@lru_cache(maxsize=1024)
def _flaw_of_symbol(symbol: Sym) -> str:
    if any(map(shape, symbol.shape)):
        return f"a size of ${symbol.name}$ is not a number"
    return clash([symbol])


def _is_indeterminate(term: Term) -> bool:
    present = set(term.args) if term.op in ("add", "mul") else set()
    return (
        term in (INFINITY / INFINITY, ONE**INFINITY, INFINITY**ZERO)
        or {INFINITY, -INFINITY if term.op == "add" else ZERO} <= present
    )


def _flaw_among_arguments(term: Term) -> str:
    if term.op in BINDERS:  # Only its body sees what it binds.
        return clash(term.args[::2]) or clash([term, term.args[1]])
    return clash(term.args)


@lru_cache(maxsize=1024)
def _flaw_of_call(term: Term) -> str:
    match term:
        case Call("array" | "identity" | "ones") if any(map(shape, shape(term))):
            return "a size is not a number"
        case Call("norm", (_, order)) if shape(order):
            return "the order of a norm is not a number"
        case Call(op, (variable, domain, body)) if op in BINDERS:
            members = map(shape, domain.args if domain.op == "set" else ())
            if not all(same_shape(of, shape(variable)) for of in members if of):
                return f"${name_of(variable)}$ runs over values of another shape"
            if any(name_of(variable) in free_symbols(size) for size in shape(body)):
                return f"the shape of a term changes with ${name_of(variable)}$"
            if op == "product" and len(sizes := shape(body)) > 1 and not same_size(*sizes[-2:]):
                return "it multiplies matrices that are not square"
        case Call("matrix", rows) if any(len(shape(x)) > 2 for row in rows for x in row.args):
            return "a block of a matrix has more than two axes"
        case Call("density", (law, _)) | Call("~", (_, law)) if law.op not in DISTRIBUTIONS:
            return "it names no distribution that is known"
        case Call("density", args) if shape(DERIVED["density"](*args)):
            return "a distribution is given arrays that do not fit it"
    return ""
