"""Free symbols, and substitution that captures none."""

from __future__ import annotations

from collections.abc import Container, Hashable, Mapping
from itertools import count

from derive.terms.operators import BINDERS
from derive.terms.shapes import variable_of
from derive.terms.term import Call, Sym, Term, map_args


def free_symbols(term: Term) -> Mapping[str, Sym]:
    """The symbols on which the term depends, in order of appearance. Sizes in shapes are not."""
    if not isinstance(term, Call):
        return {term.name: term} if isinstance(term, Sym) else {}
    if term.known_symbols is None:
        found: dict[str, Sym] = {}
        if term.op in BINDERS:
            variable, domain, body = term.args
            found.update(free_symbols(body))
            found.pop(name_of(variable), None)
            found.update(free_symbols(domain))
        else:
            for arg in term.args:
                if isinstance(arg, Sym):
                    found[arg.name] = arg
                elif arg.args:
                    found.update(free_symbols(arg))
        term.known_symbols = found
    return term.known_symbols


def name_of(term: Term) -> str:
    """The name of a symbol, or of the family or function that the term is a value of."""
    while term.op in ("index", "apply"):
        term = term.args[0]
    return term.name if isinstance(term, Sym) else ""


def fresh(like: Sym, taken: Container[str]) -> Sym:
    """A symbol of the same shape whose name is not taken."""
    names = (like.name + "'" * primes for primes in count())
    return Sym(next(name for name in names if name not in taken), like.shape)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Put terms in the place of free symbols. A derivative is taken before its point is put in."""
    return _Changes().substitute(term, values)


def rename(term: Term, old: str, new: Sym) -> Term:
    """Give a free symbol a name that is not free in the term."""
    return _Changes().rename(term, old, new)


class _Changes:
    """Each change is made once to a shared part, so the result shares it too."""

    def __init__(self) -> None:
        # Under the old part's identity and the change. The old part is kept, to keep its identity.
        self.done: dict[Hashable, tuple[Term, Term]] = {}

    def substitute(self, term: Term, values: Mapping[str, Term]) -> Term:
        if isinstance(term, Sym):
            return values.get(term.name, term)
        free = free_symbols(term)
        values = {name: value for name, value in values.items() if name in free}
        if not values:
            return term
        if (key := (id(term), *values.items())) not in self.done:
            self.done[key] = term, self._substituted(term, values)
        return self.done[key][1]

    def _substituted(self, term: Term, values: Mapping[str, Term]) -> Term:
        free = free_symbols(term)
        name = name_of(term.args[1]) if term.op == "derivative" else ""
        if (
            name
            and name in free
            and (name in values or any(name in free_symbols(v) for v in values.values()))
        ):
            term = Call("at", (free[name], free[name], term), term.span)
        if term.op not in BINDERS:
            return map_args(term, lambda arg: self.substitute(arg, values))
        variable, (domain, body) = variable_of(term), term.args[1:]
        inner = {name: value for name, value in values.items() if name != variable.name}
        incoming = {name for value in inner.values() for name in free_symbols(value)}
        if variable.name in incoming:
            renamed = fresh(variable, incoming | free_symbols(body).keys())
            variable, body = renamed, self.rename(body, variable.name, renamed)
        parts = variable, self.substitute(domain, values), self.substitute(body, inner)
        return Call(term.op, parts, term.span)

    def rename(self, term: Term, old: str, new: Sym) -> Term:
        if old not in free_symbols(term):
            return term
        if isinstance(term, Sym):
            return new.at(term.span)
        if (key := (id(term), old, new)) not in self.done:
            self.done[key] = term, self._renamed(term, old, new)
        return self.done[key][1]

    def _renamed(self, term: Term, old: str, new: Sym) -> Term:
        if term.op not in BINDERS:
            return map_args(term, lambda arg: self.rename(arg, old, new))
        variable, domain, body = term.args
        if isinstance(variable, Sym) and variable.name == new.name:
            other = fresh(variable, {old, new.name, *free_symbols(body)})
            variable, body = other, self.rename(body, new.name, other)
        if name_of(variable) != old:
            body = self.rename(body, old, new)
        return Call(term.op, (variable, self.rename(domain, old, new), body), term.span)
