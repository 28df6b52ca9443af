"""Which of the facts in force bear on a proposition."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache

from derive.context.hypotheses import Hypothesis, core
from derive.context.members import members_in, time_of
from derive.context.unfolding import TooDeep, Unfolding
from derive.reading.notation.grammar import PLUS_MINUS
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    Label,
    ShapeError,
    Sym,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    shape,
    subterms,
)
from derive.terms.kinds import is_internal

MAX_FACTS = 60
Relevant = dict[Term, Hypothesis | None]  # each as the engines get it, with its source in the note


@lru_cache(maxsize=2048)
def symbols_in(term: Term) -> Mapping[str, Sym]:
    """Free symbols, with the sizes in their shapes."""
    return {**free_symbols(term), **sizes_in(term)}


def sizes_in(term: Term) -> dict[str, Sym]:
    sizes = (size for symbol in free_symbols(term).values() for size in symbol.shape)
    return {name: symbol for size in sizes for name, symbol in free_symbols(size).items()}


def relevant(
    proposition: Term,
    unfolding: Unfolding,
    varying: frozenset[str],
    beside: tuple[Hypothesis, ...],
    equations: bool,
) -> Relevant:
    """The facts that reach the proposition through shared symbols, with or without the equations
    among them. `beside` are the conditions that stand beside the step."""
    context = unfolding.context
    found: Relevant = {call("in", *pair): None for pair in free_indices(proposition).items()}
    found |= dict.fromkeys(_existing_members(proposition, unfolding))
    symbols = dict(symbols_in(proposition))
    for part in subterms(proposition):
        if isinstance(part, Label) and part.name in context.symbols:
            symbols.setdefault(part.name, context.symbols[part.name])
    if PLUS_MINUS.name in symbols:
        found[call("in", PLUS_MINUS, call("set", -1, 1))] = None
    pending = [*symbols, *(name for rule in unfolding.used for name in free_symbols(rule.head))]
    looked: set[Hypothesis] = set()
    while pending and len(found) < MAX_FACTS:
        names, pending = pending, []
        for fact in [*context.about(names), *beside]:
            said = core(fact.proposition)
            if fact in looked or (said.op == "=" and not equations and fact not in beside):
                continue
            looked.add(fact)
            unfolded = _unfolded(fact.proposition, unfolding, varying)
            if unfolded and _speaks_of(unfolded, said, symbols) and not _solves(said, proposition):
                found[unfolded] = fact
                new = {n: s for n, s in symbols_in(unfolded).items() if n not in symbols}
                symbols |= new
                pending += new
    return found


def _existing_members(proposition: Term, unfolding: Unfolding) -> Iterator[Term]:
    """A random series whose length the note leaves open has the members that a step names."""
    free = free_symbols(proposition)
    for member in members_in(proposition) if contains(proposition, *MOMENTS) else ():
        (time, ahead), size = time_of(member), shape(member.args[0])[0]
        is_open = is_internal(name_of(size)) and unfolding.context.is_random(name_of(member))
        if ahead and is_open and time in free.values():
            yield call("in", time, call("range", 1, size))
            yield call("<=", time, size - ahead) if ahead > 0 else call("<=", 1 - ahead, time)


def _unfolded(fact: Term, unfolding: Unfolding, varying: frozenset[str]) -> Term | None:
    try:
        if unfolded := unfolding.fact(fact, varying):
            shape(unfolded)
    except (ShapeError, TooDeep):
        return None
    # "i ≠ j" belongs to another case than "i = j".
    absurd = unfolded and unfolded.op in ("!=", "<") and len(set(unfolded.args)) == 1
    return None if absurd else unfolded


def _solves(fact: Term, proposition: Term) -> bool:
    """Whether the proposition gives a root of this equation. Sampling would find one root, and
    take that for the only one."""
    unknown = proposition.args[0]
    is_root = fact.op == "=" and isinstance(unknown, Sym) and unknown.name in free_symbols(fact)
    return is_root and not contains(fact, *MOMENTS)


def _speaks_of(fact: Term, said: Term, symbols: dict[str, Sym]) -> bool:
    """A fact speaks of other things if its symbols have other shapes, or none of ours."""
    own = free_symbols(fact)
    if any(symbols.get(name, symbol) != symbol for name, symbol in own.items()):
        return False
    if said.op == "=" and not contains(said, *MOMENTS):
        # One symbol of its own would meet the equation, whatever ours are.
        return bool(own) and own.keys() - sizes_in(fact) <= symbols.keys()
    subjects = (free_symbols(said.args[0]) if said.op in ("~", "=") else own) or own
    return bool((subjects.keys() - sizes_in(fact)) & symbols.keys()) or said.op in ("<", "<=")
