"""Substitution in normal forms. A changed atom is built anew, so the result is normal again."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

from derive.algebra.form.poly import (
    INDICATORS,
    NIL,
    Atom,
    Domain,
    Monomial,
    Poly,
    add,
    atom,
    binder,
    domain_of,
    dummy,
    multiply,
)
from derive.algebra.form.workspace import GiveUp, Undefined, workspace

Change = Callable[[Poly], Poly]
Builder = TypeVar("Builder", bound=Callable[..., Poly])

# For each kind of atom, the function that makes it: from its arguments, after what it binds.
_BUILDERS: dict[str, Callable[..., Poly]] = {}
# Kinds that need more than their arguments: these take the atom and the change.
_REBUILDERS: dict[str, Callable[..., Poly]] = {}


class Pole(Undefined):
    """An infinite value, whose reciprocal is zero."""


def _registrar(table: dict[str, Callable[..., Poly]], op: str) -> Callable[[Builder], Builder]:
    def register(function: Builder) -> Builder:
        table[op] = function
        return function

    return register


def builds(op: str) -> Callable[[Builder], Builder]:
    return _registrar(_BUILDERS, op)


def rebuilds(op: str) -> Callable[[Builder], Builder]:
    return _registrar(_REBUILDERS, op)


def build(op: str, *args: Poly) -> Poly:
    return _BUILDERS[op](*args) if op in _BUILDERS else atom(op, *args).poly


def map_atoms(poly: Poly, change: Callable[[Atom], Poly]) -> Poly:
    """Put a polynomial in the place of each outermost atom."""
    changed: dict[Atom, Poly] = {}

    def product(factors: Monomial) -> Poly:
        kept, parts = [], []
        # A factor need not be defined where an indicator beside it is zero.
        for base, exponent in sorted(factors, key=lambda factor: factor[0].op not in INDICATORS):
            try:
                value = changed[base] if base in changed else changed.setdefault(base, change(base))
            except Pole:
                if exponent > 0:
                    raise Undefined from None
                parts.append(NIL)
                continue
            if value is base.poly:
                kept.append((base, exponent))
            elif not value and base.op in INDICATORS:
                return NIL
            else:
                parts.append(_BUILDERS["power"](value, exponent))
        kept.sort(key=lambda factor: factor[0].id)
        return multiply([Poly({tuple(kept): 1}), *parts])

    workspace().spend(len(poly.terms))
    if (single := poly.atom) is not None:
        return change(single)
    return add(product(factors) * weight for factors, weight in poly.terms.items())


def rebuild(old: Atom, change: Change) -> Poly:
    """The atom with its arguments changed."""
    if old.op in _REBUILDERS:
        return _REBUILDERS[old.op](old, change)
    if old.bound:
        bound, args = opened(old, change)
        return _bind(old.op, bound, [change(arg) for arg in args])
    if not old.args:
        return old.poly
    new = [change(arg) for arg in old.args]
    return build(old.op, *new) if old.name is None else atom(old.op, *new, name=old.name).poly


def _bind(op: str, bound: list[Atom], args: list[Poly]) -> Poly:
    return _BUILDERS[op](bound, *args) if op in _BUILDERS else binder(op, bound, *args).poly


def renewed(variable: Atom, change: Change = lambda end: end) -> Atom:
    kind, ends, like = domain_of(variable)
    return dummy(Domain(kind, tuple(map(change, ends)), like), variable.shape)


def opened(of: Atom, change: Change = lambda end: end) -> tuple[list[Atom], list[Poly]]:
    """New variables for those that an atom binds, and its arguments in terms of them."""
    bound = [renewed(variable, change) for variable in of.bound]
    values = {old.name: new.poly for old, new in zip(of.bound, bound, strict=True)}
    return bound, [substitute(arg, values) for arg in of.args]


def substitute(poly: Poly, values: Mapping[str, Poly]) -> Poly:
    """Put values in the place of variables. An array's value is a variable or a `table`."""

    def change(old: Atom) -> Poly:
        if old.free.isdisjoint(values):
            return old.poly
        if old.op == "variable":
            return values[old.name]
        if old.op == "expect" and not old.args[2].free.isdisjoint(values):
            raise GiveUp  # That would change the distribution, or what is averaged over.
        if not old.bound:
            return rebuild(old, lambda part: substitute(part, values))
        bound = [renewed(v, lambda end: substitute(end, values)) for v in old.bound]
        inner = {**values, **{v.name: new.poly for v, new in zip(old.bound, bound, strict=True)}}
        return _bind(old.op, bound, [substitute(arg, inner) for arg in old.args])

    return poly if poly.free.isdisjoint(values) else map_atoms(poly, change)


def at(poly: Poly, variable: Atom, value: Poly) -> Poly:
    return substitute(poly, {variable.name: value})


def transform(
    poly: Poly,
    change: Callable[[Atom], Poly | None] = lambda _: None,
    finish: Change = lambda poly: poly,
) -> Poly:
    """Rebuild at every depth. `change` may replace an atom; `finish` sees each new polynomial."""
    done: dict[Atom, Poly] = {}

    def visit(old: Atom) -> Poly:
        if old not in done:
            new = change(old)
            done[old] = rebuild(old, descend) if new is None else new
        return done[old]

    def descend(part: Poly) -> Poly:
        return finish(map_atoms(part, visit)) if part.number is None else part

    return descend(poly)


def replace(poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Put values in the place of atoms, at every depth."""

    def change(old: Atom) -> Poly | None:
        if old in values:
            return values[old]
        return None if any(target.free <= old.free for target in values) else old.poly

    return transform(poly, change)
