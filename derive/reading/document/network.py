"""Tell a posterior, `w | y ~ N(m, S)`, from a law that is part of the model."""

from __future__ import annotations

from collections import defaultdict

from derive.reading.notation.probabilities import LETTERS
from derive.reading.notation.symbols import is_symbol, letter, stem, unwrap
from derive.syntax import Atom, Atoms, Chain, span_of, split, walk


class Network:
    """The letters on which each variable has so far been said to depend."""

    def __init__(self) -> None:
        self.parents: defaultdict[str, set[str]] = defaultdict(set)

    def take(self, chain: Chain) -> None:
        """A law given a descendant does not replace the prior. It is rewritten as p(w | y) = ..."""
        if not chain.signs or chain.signs[0].sign not in (r"\sim", "=") or not chain.sides[0]:
            return
        left, is_law = chain.sides[0], chain.signs[0].sign == r"\sim"
        if len(left) == 2 and letter(left[0]) in LETTERS and left[1].parts:
            left = left[1].parts[0]
        own, *given = map(_stems, split(left, ["|"]))
        is_posterior = any(
            one in self.parents.get(o, ()) for g in given for o in g for one in own[:1]
        )
        if own and not is_posterior:
            self.parents[own[0]] |= {*_stems([*left, *chain.sides[1]])} - {own[0]}
        elif is_posterior and is_law and own[0] in self.parents:
            start, end = span_of(left)
            chain.sides[0] = [
                Atom("letter", "p", start, start),
                Atom("group", "()", start, end, [left]),
            ]


def _stems(atoms: Atoms) -> list[str]:
    return [stem(unwrap(atom)) for atom in walk(atoms) if is_symbol(atom)]
