"""Walk through a formula: its tokens, arguments, scripts and lists of atoms."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeAlias

from derive.render.report.maths import commands
from derive.render.report.maths.atoms import ROW_END, TAB, Atom, spell, width
from derive.render.report.maths.mathml import Untypeset

MAX_DEPTH = 40

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|.", re.DOTALL)

# Each makes the atom that starts with one of its tokens. That of "" takes all other tokens.
Handlers: TypeAlias = Mapping[Callable[["Reader", str], Atom], Sequence[str]]


class Reader:
    def __init__(
        self,
        text: str,
        numbers: Mapping[str, str],
        handlers: Mapping[str, Callable[[Reader, str], Atom]],
    ) -> None:
        self.text, self.numbers, self.handlers = text, numbers, handlers
        self.position = self.depth = 0

    # Tokens

    def take(self, *, spaces: bool = False) -> str:
        while match := _TOKEN.match(self.text, self.position):
            self.position, token = match.end(), match[0]
            if spaces or not token.isspace():
                token = token.replace(" ", "") if len(token) > 2 else token
                return commands.ALIASES.get(token, token)
        return ""

    def peek(self) -> str:
        position, token = self.position, self.take()
        self.position = position
        return token

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def raw_argument(self) -> str:
        self.accept("*")
        if not self.accept("{"):
            return self.take()
        start, depth = self.position, 1
        while depth:
            if not (token := self.take()):
                raise Untypeset("a brace is not closed")
            depth += (token == "{") - (token == "}")
        return self.text[start : self.position - 1]

    def made(self, tex: str, width: float = 1) -> Atom:
        return Atom(tex, self.position, self.position, width)

    # Lists of atoms

    def sequence(self, closer: str) -> list[Atom]:
        atoms = self._until({closer})
        self.take()
        return atoms

    def _until(self, closers: set[str]) -> list[Atom]:
        atoms: list[Atom] = []
        while (token := self.peek()) not in closers:
            if token in commands.INFIXES:
                atoms = self._infix(atoms, closers)
            elif token in commands.SWITCHES:
                start, font = self.position, commands.SWITCHES[self.take()]
                rest = self.nested(lambda: self._rest_of_cell(closers))
                atoms.append(Atom(f"{font}{{{spell(rest)}}}", start, self.position, width(rest)))
            elif token in ("^", "_", "'"):
                bare = not atoms or atoms[-1].tex in (ROW_END, TAB) or atoms[-1].kind == "tag"
                atoms.append(self._scripted(self.made("{}", 0) if bare else atoms.pop()))
            elif token in (r"\limits", r"\nolimits") and atoms:
                self.take()
                if atoms[-1].tex in commands.LARGE_OPERATORS:
                    atoms[-1] = replace(atoms[-1], tex=atoms[-1].tex + token)
            elif (atom := self.atom()).kind == "rows":
                atoms += atom.parts
            elif atom.tex and not (atoms and atom.tex == atoms[-1].tex == r"\hline"):
                atoms.append(atom)
        return atoms

    def _rest_of_cell(self, closers: set[str]) -> list[Atom]:
        return self._until({*closers, ROW_END, TAB})

    def _infix(self, atoms: list[Atom], closers: set[str]) -> list[Atom]:
        cut = max((i + 1 for i, atom in enumerate(atoms) if atom.tex in (ROW_END, TAB)), default=0)
        top, command = atoms[cut:], commands.INFIXES[self.take()]
        start = top[0].start if top else self.position
        bottom = self.nested(lambda: self._rest_of_cell(closers))
        tex = f"{command}{{{spell(top)}}}{{{spell(bottom)}}}"
        return [*atoms[:cut], Atom(tex, start, self.position, max(width(top), width(bottom)))]

    def nested(self, read: Callable[[], list[Atom]]) -> list[Atom]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Untypeset("the formula is nested too deeply")
        atoms = read()
        self.depth -= 1
        return atoms

    def argument(self) -> list[Atom]:
        if self.accept("{"):
            return self.nested(lambda: self.sequence("}"))
        if (token := self.peek())[:1].isdigit() and token.isascii():  # one digit, as in \frac12
            self.position = self.text.index(token, self.position) + 1
            return [self.made(token[0])]
        return [self.atom()]

    def _scripted(self, base: Atom) -> Atom:
        scripts: dict[str, list[Atom]] = {"_": [], "^": []}
        seen = set()
        while (mark := self.peek()) in ("^", "_", "'"):
            if self.take() in seen:
                raise Untypeset("a script is doubled")
            if mark == "'":
                scripts["^"].append(self.made(r"\prime", 0.5))
            else:
                seen.add(mark)
                scripts[mark] += self.argument()
        tex = "".join(f"{mark}{{{spell(script)}}}" for mark, script in scripts.items() if script)
        extra = 0.6 * max(map(width, scripts.values()))
        parts = base.parts
        if base.kind == "fence":
            parts = (*parts[:-1], replace(parts[-1], tex=parts[-1].tex + tex))
        return Atom(base.tex + tex, base.start, self.position, base.width + extra, base.kind, parts)

    # Single atoms

    def atom(self) -> Atom:
        while self.text[self.position : self.position + 1].isspace():
            self.position += 1
        start, token = self.position, self.take()
        (atom,) = self.nested(partial(self.read, token))
        return replace(atom, start=start, end=self.position)

    def read(self, token: str) -> list[Atom]:
        name = r"\begin" if token.startswith(r"\begin{") else token
        return [self.handlers.get(name, self.handlers[""])(self, token)]
