"""Which symbols are random, where the note does not say so."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.reading.model import Fact, Passage
from derive.reading.quantify import MOMENTS, free_indices
from derive.terms import (
    ZERO,
    Call,
    Term,
    call,
    contains,
    free_symbols,
    name_of,
    rewrite,
    shape,
    subterms,
)
from derive.terms.kinds import is_function, twin

_SIZED = ("identity", "ones")
_USUALLY_FIXED = re.compile(r"[abc]$|\\(?:alpha|beta)")
_USUALLY_RANDOM = re.compile(r"[X-Z]|\\(?:hat|bar|tilde|(?:var)?epsilon)")


def randomness(
    passage: Passage, formulas: list[Term], events: list[Term], conditions: set[str]
) -> list[Term]:
    """Sizes and a law's parameters are not random unless the note says so, as it does by giving
    a moment to one of the `conditions`, the N of `X | N ~`. An event is a random 0 or 1."""
    stated = [item.proposition for item in passage.items if isinstance(item, Fact)]
    said = {name_of(fact.args[0]) for fact in stated if fact.op in ("random", "identical")}
    laws = [part.args[1] for fact in stated for part in subterms(fact) if part.op == "~"]
    averaged = {name_of(body) for formula in formulas for body in _averaged(formula)}
    parameters = {name for law in laws for name in free_symbols(law)} - (conditions & averaged)
    sizes = {name_of(size) for symbol in passage.symbols.values() for size in symbol.shape}
    sized = (part for formula in formulas for part in subterms(formula) if part.op in _SIZED)
    sizes.update(*map(free_symbols, sized))
    binary = dict.fromkeys(map(name_of, events))
    guessed = _in_moments(passage, formulas, said) - parameters
    random = {*said, *guessed, *binary, *(passage.dependent if guessed else ())} - (sizes - said)
    symbols = passage.symbols
    return [
        *(call("random", symbol) for name, symbol in symbols.items() if name in random),
        *(call("in", symbols[name], call("set", 0, 1)) for name in binary if name in symbols),
        *_generic_draws(passage, stated, random),
    ]


def _in_moments(passage: Passage, formulas: list[Term], said: set[str]) -> set[str]:
    """A symbol is random if it stands alone in a moment, or is the only candidate in one."""
    bodies = dict.fromkeys(body for formula in formulas for body in _averaged(formula))
    alone = {name_of(body) for body in bodies if body.op != "apply"}
    random = said | (alone - _coefficients(passage, formulas)) | _never_taken_out(passage, formulas)
    for body in bodies:
        indices = free_indices(body)
        values = {
            n: s for n, s in free_symbols(body).items() if not is_function(n) and s not in indices
        }
        matrices = {n for n, s in values.items() if len(s.shape) >= 2 and n in passage.declared}
        random |= set(filter(_USUALLY_RANDOM.match, values)) - matrices
        if random.isdisjoint(values):
            random |= values.keys() - passage.introduced - alone
    return random


def _coefficients(passage: Passage, formulas: list[Term]) -> set[str]:
    """The c of Cov(X, c), unless it has a moment of its own too."""
    moments = [part for formula in formulas for part in subterms(formula) if part.op in MOMENTS]
    pairs = (part.args[:2] for part in moments if part.op == "covariance")
    beside = {
        name_of(c) for pair in pairs for c, x in (pair, pair[::-1]) if name_of(x)[:1].isupper()
    }
    own = {name_of(part.args[0]) for part in moments if part.op != "covariance"}
    return {name for name in beside - own if _USUALLY_FIXED.match(name)}


def _never_taken_out(passage: Passage, formulas: list[Term]) -> set[str]:
    """A capital that no formula takes out of a moment may well be random, so it is no constant."""
    inside, outside = set[str](), set[str]()
    for formula in (formula for formula in formulas if contains(formula, *MOMENTS)):
        inside |= free_symbols(formula).keys()
        outside |= free_symbols(rewrite(formula, lambda p: ZERO if p.op in MOMENTS else p)).keys()
        counts = (part for part in subterms(formula) if part.op in ("range", "index"))
        outside |= {name for part in counts for n in part.args[1:] for name in free_symbols(n)}
    symbols = (passage.symbols.get(name) for name in inside - outside - passage.constants)
    return {s.name for s in symbols if s and s.name[0].isupper() and len(s.shape) < 2}


def _averaged(formula: Term) -> Iterator[Term]:
    for part in subterms(formula):
        if part.op in MOMENTS:
            yield from part.args
        elif part.op == "distribution_function":
            yield part.args[0]


def _generic_draws(passage: Passage, stated: list[Term], random: set[str]) -> Iterator[Call]:
    """Beside draws x_i from one law, a random x is another."""
    for fact in stated:
        if fact.op == "forall" and (law := fact.args[2]).op == "~":
            bare = passage.symbols.get(twin(name_of(law.args[0])))
            same = name_of(fact.args[0]) not in free_symbols(law.args[1])
            if bare and same and bare.name in random and bare.shape == shape(law.args[0]):
                yield call("~", bare, law.args[1])
