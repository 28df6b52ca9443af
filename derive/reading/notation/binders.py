"""Bind what an author uses as one variable: a symbol, a whole family, x_i or sigma^2."""

from __future__ import annotations

from derive.reading.notation.unreadable import Unreadable
from derive.terms import (
    ONE,
    Call,
    Sym,
    Term,
    call,
    free_symbols,
    fresh,
    map_args,
    name_of,
    subterms,
)
from derive.terms.operators import BINDERS

MOST_BOUND = 12  # variables under one sign


def bind(op: str, variable: Term, domain: Term, body: Term) -> Term:
    if variable.op == "array" and variable.args[2].op == "index":
        variable = variable.args[2].args[0]
    if isinstance(variable, Sym):
        return call(op, variable, domain, body)
    if variable.op == "index" and isinstance(family := variable.args[0], Sym):
        stand_in = fresh(Sym(rf"\check{{{family.name}}}"), set(map(name_of, subterms(body))))
        return call(op, stand_in, domain, _for_member(body, variable, stand_in))
    if variable.op == "pow" and isinstance(root := variable.args[0], Sym):
        stand_in = fresh(Sym(r"\mathsf{v}"), free_symbols(body))
        value = stand_in ** (ONE / variable.args[1])
        return call(op, stand_in, domain, call("at", root, value, body))
    raise Unreadable("only a symbol is read as the variable of an integral or optimum")


def plain_variable(term: Term) -> Sym:
    if not isinstance(term, Sym):
        raise Unreadable("only a plain symbol is read as a bound variable")
    return term


def family_of(term: Term) -> Term:
    """The family that `x_1, ..., x_n` lists. Any other term is left as it is."""
    match term:
        case Call("array", (index, _, Call("index", (family, own)))) if own == index:
            return family.at(term.span)
    return term


def _for_member(term: Term, member: Term, stand_in: Sym) -> Term:
    """Where the family also stands whole, or under a sum, the member cannot be picked out."""
    if term == member:
        return stand_in.at(term.span)
    family = member.args[0]
    if not isinstance(family, Sym) or family.name not in free_symbols(term):
        return term
    sibling = term.op == "index" and term.args[0] == family
    overlaps = term == family or (sibling and len(term.args) != len(member.args))
    if overlaps or (term.op in BINDERS and term.args[1].op == "range"):
        raise Unreadable("one member of a family is bound, but the whole family is used")
    if sibling:
        return term
    return map_args(term, lambda arg: _for_member(arg, member, stand_in))
