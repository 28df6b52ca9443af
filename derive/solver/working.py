"""The working of one ask: sentences and displays, the names it introduces, and its results."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import NamedTuple

from derive.solver.notation import Notation
from derive.solver.obstacles import Unsolved
from derive.terms import Facts, Shape, Sym, Term, free_symbols, fresh, name_of, substitute
from derive.terms.distributions import DISTRIBUTIONS

_STEM = re.compile(r"\\[A-Za-z]+(\{[^{}]*\})?|.")
_ROW_LENGTH = 170  # characters of LaTeX, after which a sum continues on the next row


class Row(NamedTuple):
    """`left = right`. Without a left side it continues the row above, or stands alone."""

    left: Term | None
    right: Term
    up_to_constant: bool = False


class Answer(NamedTuple):
    shown: Term  # as the working ends, in names that it introduced
    value: Term  # in the note's own symbols
    facts: Facts  # of the model, with those that its laws imply
    conditions: tuple[Term, ...] = ()  # what else must hold for it to be the answer
    asked: Term | None = None  # what it is the value of, with definitions put in


class Working:
    def __init__(self, notation: Notation, taken: set[str]) -> None:
        """The workings of one note share `taken`, so that no name has two meanings."""
        self.notation = notation
        self.parts: list[str | list[Row]] = []
        self._taken = taken
        self._meanings: dict[str, Term] = {}

    def say(self, sentence: str, *rows: Row) -> None:
        self.parts += [sentence, list(rows)] if rows else [sentence]

    def maths(self, terms: Term | Sequence[Term]) -> str:
        return self.notation.maths(terms)

    def described(self, law: Term) -> str:
        """A law with the roles of its arguments, on which authors differ."""
        roles = DISTRIBUTIONS[law.op].parameters
        pairs = (f"{role} {self.maths(value)}" for role, value in zip(roles, law.args, strict=True))
        return f"{self.maths(law)}, with {' and '.join(pairs)}"

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If what is tried here ends unsolved, it leaves no trace."""
        length = len(self.parts)
        try:
            yield
        except Unsolved:
            del self.parts[length:]

    def say_up_to_constant(self, words: str, head: Term, kernel: Term) -> None:
        """`head` is a function applied to the unknowns."""
        self.say(f"As a function of {self.maths(head.args[1:])}, {words}", Row(head, kernel, True))

    def conclude(self, rows: Sequence[Row]) -> None:
        self.say("The result is", *rows)

    def unused(self, *wishes: str) -> str:
        wish = next((wish for wish in wishes if wish not in self._taken), wishes[0])
        return fresh(Sym(wish), self._taken).name

    def letters(self, wishes: Sequence[str], count: int) -> list[str]:
        """So many names that are not in use. They stay free until `name` takes them."""
        found: list[str] = []
        for wish in islice(cycle(sorted(wishes, key=self._taken.__contains__)), count):
            found.append(fresh(Sym(wish), {*self._taken, *found}).name)
        return found

    def name(self, *wishes: str, shape: Shape = ()) -> Sym:
        """A symbol that the note does not use."""
        symbol = Sym(self.unused(*wishes), shape)
        self._taken.add(symbol.name)
        return symbol

    def accented(self, symbol: Term, *accents: str) -> Sym:
        """A new symbol like this one, with an accent on its letter."""
        assert isinstance(symbol, Sym)
        wishes = (_STEM.sub(rf"\\{a}{{\g<0>}}", symbol.name, count=1) for a in accents)
        return self.name(*wishes, shape=symbol.shape)

    def remember(self, symbol: Term, meaning: Term) -> None:
        self._meanings[name_of(symbol)] = meaning

    def unfold(self, term: Term) -> Term:
        while not free_symbols(term).keys().isdisjoint(self._meanings):
            term = substitute(term, self._meanings)
        return term

    def text(self, markup: str) -> str:
        """The working in `markdown` or `latex`."""
        pieces = (
            p if isinstance(p, str) else _display(self.notation, p, markup) for p in self.parts
        )
        return "\n\n".join(pieces)


def _display(notation: Notation, rows: Sequence[Row], markup: str) -> str:
    lines = [line for row in rows for line in _lines(notation, row)]
    if len(lines) == 1:
        body = lines[0].removeprefix("&= ").replace("&=", "=", 1)
        return f"$$\n{body}\n$$" if markup == "markdown" else f"\\[\n{body}\n\\]"
    body = " \\\\\n".join(lines)
    if markup == "markdown":
        return f"$$\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n$$"
    return f"\\begin{{align*}}\n{body}\n\\end{{align*}}"


def _lines(notation: Notation, row: Row) -> list[str]:
    right = notation.latex(row.right) + r" + \text{const}" * row.up_to_constant
    start = f"{notation.latex(row.left)} &= " if row.left else "&= "
    first, *more = _broken(right) if row.up_to_constant else [right]
    return [start + first, *(rf"&\quad {line}" for line in more)]


def _broken(text: str) -> list[str]:
    """A long sum in pieces, each beginning at a sign outside all brackets."""
    pieces, depth, start = [], 0, 0
    for token in re.finditer(r"[({\[]|[)}\]]| [+-] (?!\\text)", text):
        depth += (token[0] in "({[") - (token[0] in ")}]")
        is_long = token.start() - start > _ROW_LENGTH / 2 and len(text) - start > _ROW_LENGTH
        if token[0][0] == " " and not depth and is_long:
            pieces.append(text[start : token.start()])
            start = token.start() + 1
    return [*pieces, text[start:]]
