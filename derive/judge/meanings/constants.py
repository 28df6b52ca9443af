"""Equality up to a constant: which symbols are the constant, and what it is constant in."""

from __future__ import annotations

import re

from derive.judge.meanings.meaning import Meaning, with_values
from derive.reading.definitions import values_of, variables_of
from derive.reading.model import Claim
from derive.reading.notation.special import CONSTANT
from derive.reading.quantify import free_indices
from derive.reading.scope import Scope
from derive.terms import ZERO, Call, Sym, Term, call, free_symbols, name_of, rewrite, subterms

Variables = tuple[Sym, ...]

_USUAL_CONSTANTS = re.compile(r"[CcKk]'*(?:_\d)?")
_DATA = re.compile(r"(?!w)(?:\\\w+\{)?[A-Za-z]")  # Latin letters, but w is for weights


def up_to(relation: str, variables: Variables, constants: set[Term]) -> Meaning:
    """The relation is "offset" or "proportional"."""

    def without_constants(term: Term) -> Term:
        if term.op != "add" or constants.isdisjoint(term.args):
            return term
        return Call("add", tuple(part for part in term.args if part not in constants) or (ZERO,))

    def build(left: Term, right: Term) -> Term:
        sides = (rewrite(side, without_constants) for side in with_values(left, right))
        return call(relation, *sides, *variables)

    kind = "a constant" if relation == "offset" else "a factor"
    note = f"up to {kind} free of " + ", ".join(f"${variable.name}$" for variable in variables)
    return Meaning(build, note, frozenset(variable.name for variable in variables), exact=False)


def constants_in(left: Term, right: Term, scope: Scope) -> set[Term]:
    """Symbols that stand for "whatever does not matter here"."""
    return {
        symbol
        for side, other in ((left, right), (right, left))
        for symbol in free_symbols(side).values()
        if symbol == CONSTANT or _is_constant(symbol, side, other, scope)
    }


def _is_constant(symbol: Sym, side: Term, other: Term, scope: Scope) -> bool:
    """The C of `... + C`, or of `C ...` where the prose calls it a constant."""
    name = symbol.name
    called, usual = name in scope.passage.constants, bool(_USUAL_CONSTANTS.fullmatch(name))
    if side.op == "add" and side.args[-1] == symbol:
        likely = called or (usual and name not in scope.introduced)
        elsewhere = name in free_symbols(other) and other.args[-1:] != (symbol,)
    elif side.op == "mul" and side.args[0] == symbol:
        likely, elsewhere = called and usual, name in free_symbols(other)
    else:
        return False
    once = sum(part == symbol for part in subterms(side)) == 1
    return likely and once and not elsewhere and not scope.definitions.matches(symbol)


def likely_variables(
    claim: Claim, left: Term, right: Term, constants: set[Term], settled: frozenset[str]
) -> list[Variables]:
    """What the constant must be constant in: as the prose says, else as the chain's head does."""
    both = call("tuple", left, right)
    free = {s.name: s for s in _values_in(both) if s.name[0] != "{" and s not in constants}
    head = _core(claim.term(claim.opening.left) or left)
    own = _among(free, variables_of(head))
    names = claim.variables or sorted(settled if own else ())
    candidates: list[Variables]
    if named := tuple(free[name] for name in names if name in free):
        candidates = [named]
    elif own and head.op == "conditional":
        candidates = _of_density(own, _among(free, values_of(head.args[2])), both)
    elif own:
        candidates = [own[:count] for count in range(len(own), 0, -1)] + [(s,) for s in own[1:]]
    else:
        sizes = {name_of(size) for symbol in free_symbols(both).values() for size in symbol.shape}
        kept = tuple(s for name, s in free.items() if name in free_symbols(right).keys() - sizes)
        candidates = [kept, *((s,) for s in sorted(kept, key=lambda s: not _is_greek(s)))]
    return list(dict.fromkeys(filter(None, candidates)))[:6]


def _core(head: Term) -> Term:
    """The p(x) of -2 log p(x)."""
    match head:
        case Call("log" | "neg", (*_, inner)):
            return _core(inner)
        case Call("mul", (factor, inner)) if inner.args and not factor.args:
            return _core(inner)
    return head


def _of_density(own: Variables, given: Variables, both: Term) -> list[Variables]:
    """p(x | theta) is a function of x, unless it is a likelihood, as it is for a whole sample."""
    likelihood = all(_DATA.match(symbol.name) for symbol in own) and any(map(_is_greek, given))
    if not likelihood:
        return [own]
    parameters = [given, *((symbol,) for symbol in given)]
    sample = any(part.op == "index" and part.args[0] in own for part in subterms(both))
    return parameters if sample else [own, *parameters]


def _values_in(term: Term) -> list[Sym]:
    indices = free_indices(term)
    return [symbol for symbol in free_symbols(term).values() if symbol not in indices]


def _among(free: dict[str, Sym], terms: list[Term]) -> Variables:
    names = dict.fromkeys(symbol.name for term in terms for symbol in _values_in(term))
    return tuple(free[name] for name in names if name in free)


def _is_greek(symbol: Sym) -> bool:
    return symbol.name[0] == "\\"
