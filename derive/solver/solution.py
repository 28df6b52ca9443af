"""What `solve` returns: the results, and the note with its asks worked out."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from derive.notes import Block, Note
from derive.numeric import evaluate
from derive.solver.checks import holds
from derive.solver.working import Working
from derive.terms import Facts, Sym, Term, free_symbols
from derive.terms.latex import latex

Value = TypeVar("Value")

_ROUNDING = 1e-6  # by how much given values may miss an equation or a bound
_DECORATION = re.compile(r"[\s{}]|\\(?:mathbf|boldsymbol|bm|vec|mathrm|text|left|right)(?![a-z])")


def _plain(spelling: str) -> str:
    """One spelling for the ways to type a symbol."""
    return _DECORATION.sub("", spelling)


class AskError(Exception):
    """An ask cannot be understood. The message is one line that starts with its file and line."""


@dataclass(frozen=True)
class Result:
    """One derived quantity."""

    latex: str  # as the working ends, so perhaps in names that the working introduced
    term: Term  # in the note's own symbols
    facts: Facts
    symbols: tuple[Sym, ...]  # all of the note's, with their shapes
    conditions: tuple[Term, ...] = ()  # what must hold, besides the facts, for it to be right

    @property
    def sympy(self) -> Any:
        from derive.terms.to_sympy import to_sympy

        return to_sympy(self.term)

    def evaluate(self, values: Mapping[str, Any]) -> Any:
        """The value as a numpy array, given a number or an array for each symbol's LaTeX.

        Sizes may be left out where they follow from the arrays. Raises ValueError for values
        that the model rules out, or at which the formula is not the answer.
        """
        given = {_plain(spelling): value for spelling, value in values.items()}
        symbols = (*self.symbols, *free_symbols(self.term).values())
        known = {s.name: given[_plain(s.name)] for s in symbols if _plain(s.name) in given}
        lengths = {
            size.name: length
            for symbol in self.symbols
            for size, length in zip(symbol.shape, np.shape(known.get(symbol.name, 0)), strict=False)
            if isinstance(size, Sym)
        }
        value = evaluate(self.term, known := lengths | known)
        used = free_symbols(self.term).keys()
        own = [fact for fact in self.facts.propositions if free_symbols(fact).keys() <= used]
        for rule in (*own, *self.conditions):
            if holds(rule, known, _ROUNDING, closed=True) is False:
                raise ValueError(f"the result holds only if {latex(rule)}, which fails here")
        return value

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


class BySpelling(dict[str, Value]):
    """A key may be typed with other spaces, braces or bold."""

    def __missing__(self, key: str) -> Value:
        for spelling, value in self.items():
            if _plain(spelling) == _plain(key):
                return value
        raise KeyError(key)


@dataclass(frozen=True)
class Problem:
    """What an optimum or a posterior was derived from, in the note's own symbols."""

    objective: Term  # with definitions and densities put in; for a posterior, the log joint
    sense: int  # 1 to maximise, -1 to minimise
    unknowns: tuple[Sym, ...]
    constraints: tuple[Term, ...]  # propositions
    posterior: Term | None = None  # its log density, which differs from the objective by a constant
    parameters: Mapping[str, Sym] = field(
        default_factory=dict
    )  # new in that, by their result's key


@dataclass(frozen=True)
class Derivation:
    """One ask, worked out as far as it goes."""

    verb: str
    block: Block
    working: Working
    results: dict[str, Result]
    asked: dict[str, Term]  # what each result is the value of, unless it is a hyperparameter
    problem: Problem | None  # for all verbs but `find`
    obstacle: str | None  # why there is no result


@dataclass(frozen=True)
class Solution:
    note: Note
    derivations: tuple[Derivation, ...]

    @property
    def results(self) -> dict[str, Result]:
        """By the LaTeX of what was asked for. Of two asks with one key, the later counts."""
        return BySpelling(pair for one in self.derivations for pair in one.results.items())

    @property
    def files(self) -> dict[str, str]:
        """The text of the note, and of each included file that has an ask, worked out."""
        texts = {self.note.path: self.note.files[self.note.path]}
        for derivation in reversed(self.derivations):
            place = self.note.place(derivation.block.start, derivation.block.end)
            text = texts.get(place.path, self.note.files[place.path])
            start = _offset(text, place.region.line, place.region.column)
            end = _offset(text, place.region.end_line, place.region.end_column)
            before, after, worked = text[:start], text[end:], derivation.working.text(self._markup)
            if place.cell:
                worked = json.dumps(f"\n\n{worked}\n\n", ensure_ascii=False)[1:-1]
            else:
                before, after = (
                    before.rstrip() + "\n\n",
                    f"\n\n{after.lstrip(chr(10))}".rstrip() + "\n",
                )
            texts[place.path] = before + worked + after
        return texts

    @property
    def _markup(self) -> str:
        return "latex" if self.note.path.lower().endswith(".tex") else "markdown"

    def render(self, format: str | None = None) -> str:
        """The worked note. In a markup that is not the note's own, only the working is given."""
        if format == "json":
            asks = [self._record(derivation) for derivation in self.derivations]
            return json.dumps({"version": 1, "path": self.note.path, "asks": asks}, indent=2)
        if format in (None, self._markup):
            return "\n".join(self.files.values())
        if format not in ("markdown", "latex"):
            raise ValueError(f"unknown format {format!r}: use markdown, latex or json")
        return "\n\n".join(one.working.text(format) for one in self.derivations) + "\n"

    def _record(self, derivation: Derivation) -> dict[str, object]:
        place = self.note.place(derivation.block.start, derivation.block.end)
        return {
            "path": place.path,
            "line": place.region.line,
            "verb": derivation.verb,
            "results": {
                key: {"latex": result.latex, "expanded": latex(result.term)}
                for key, result in derivation.results.items()
            },
            "obstacle": derivation.obstacle,
            "working": derivation.working.text(self._markup),
        }

    def _repr_markdown_(self) -> str:
        return "\n\n".join(one.working.text("markdown") for one in self.derivations)


def _offset(text: str, line: int, column: int) -> int:
    return sum(len(row) + 1 for row in text.split("\n")[: line - 1]) + column - 1
