"""Take a formula apart and spell it anew, from the tables of safe commands alone.

Invariant: an atom's `tex` is balanced, and holds only commands of `commands.py` and characters
that TeX does not obey. Nothing is copied from the note unexamined.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from derive.render.report import commands
from derive.render.report.mathml import Untypeset, commands_by_character

MAX_DEPTH = 40
MAX_LENGTH = 20_000
ROW_END, TAB = r"\\", "&"

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|.", re.DOTALL)
_ENDS_IN_NAME = re.compile(r"\\[A-Za-z]+\Z")
_ROW_SPACING = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
_TALL = re.compile(r"\\(?:d?frac|sum|prod|int|binom)")
_PLAIN = frozenset("!*,:;?@")
_IN_TEXT = {
    **{sign: f"\\{sign}" for sign in "%&#_"},
    **{f"\\{sign}": f"\\{sign}" for sign in "%&#_${}"},
    **dict.fromkeys(commands.SPACES, " "),
    **dict.fromkeys((r"\dots", r"\ldots"), "..."),
    "^": "\u02c6",
}


@dataclass(frozen=True)
class Atom:
    """A symbol, group or command, with its arguments and scripts."""

    tex: str
    start: int  # in the text that was parsed
    end: int
    width: float = 1  # roughly, in letters
    kind: Literal["symbol", "relation", "tag", "fence", "alignment"] = "symbol"
    parts: tuple[Atom, ...] = ()  # what may stand in place of a fence or an alignment


def parse(text: str, numbers: Mapping[str, str]) -> list[Atom]:
    """The atoms of a formula. `numbers` has each label's equation number. Raises Untypeset."""
    if len(text) > MAX_LENGTH:
        raise Untypeset("the formula is too long")
    return _Parser(text, numbers).sequence("")


def spell(atoms: Sequence[Atom]) -> str:
    parts = [""]
    for tex in (atom.tex for atom in atoms if atom.tex and atom.kind != "tag"):
        fuses = tex[0].isalpha() and _ENDS_IN_NAME.search(parts[-1][-32:])
        is_option = parts[-1] == ROW_END and tex[0] in "[*"
        parts.append(f" {tex}" if fuses else f"{{}}{tex}" if is_option else tex)
    return "".join(parts)


def width(atoms: Sequence[Atom]) -> float:
    """That of the widest row."""
    rows = [0.0]
    for atom in atoms:
        rows[-1] += atom.width
        if atom.tex == ROW_END:
            rows.append(0)
    return max(rows)


def _fixed(delimiter: Atom, size: str) -> Atom:
    return replace(delimiter, tex="{}" if delimiter.tex == "." else size + delimiter.tex)


class _Parser:
    """Each public method but `sequence` reads the commands listed for it at the end."""

    def __init__(self, text: str, numbers: Mapping[str, str]) -> None:
        self.text, self.numbers = text, numbers
        self.position = self.depth = 0

    # Tokens

    def _take(self, *, spaces: bool = False) -> str:
        while match := _TOKEN.match(self.text, self.position):
            self.position, token = match.end(), match[0]
            if spaces or not token.isspace():
                token = token.replace(" ", "") if len(token) > 2 else token
                return commands.ALIASES.get(token, token)
        return ""

    def _peek(self) -> str:
        position, token = self.position, self._take()
        self.position = position
        return token

    def _accept(self, token: str) -> bool:
        return self._peek() == token and bool(self._take())

    def _raw_argument(self) -> str:
        self._accept("*")
        if not self._accept("{"):
            return self._take()
        start, depth = self.position, 1
        while depth:
            if not (token := self._take()):
                raise Untypeset("a brace is not closed")
            depth += (token == "{") - (token == "}")
        return self.text[start : self.position - 1]

    def _made(self, tex: str, width: float = 1) -> Atom:
        return Atom(tex, self.position, self.position, width)

    # Lists of atoms

    def sequence(self, closer: str) -> list[Atom]:
        atoms = self._until({closer})
        self._take()
        return atoms

    def _until(self, closers: set[str]) -> list[Atom]:
        atoms: list[Atom] = []
        while (token := self._peek()) not in closers:
            if token in commands.INFIXES:
                atoms = self._infix(atoms, closers)
            elif token in commands.SWITCHES:
                start, font = self.position, commands.SWITCHES[self._take()]
                rest = self._nested(lambda: self._rest_of_cell(closers))
                atoms.append(Atom(f"{font}{{{spell(rest)}}}", start, self.position, width(rest)))
            elif token in ("^", "_", "'"):
                bare = not atoms or atoms[-1].tex in (ROW_END, TAB) or atoms[-1].kind == "tag"
                atoms.append(self._scripted(self._made("{}", 0) if bare else atoms.pop()))
            elif token in (r"\limits", r"\nolimits") and atoms:
                self._take()
                if atoms[-1].tex in commands.LARGE_OPERATORS:
                    atoms[-1] = replace(atoms[-1], tex=atoms[-1].tex + token)
            elif (atom := self._atom()).tex:
                atoms.append(atom)
        return atoms

    def _rest_of_cell(self, closers: set[str]) -> list[Atom]:
        return self._until({*closers, ROW_END, TAB})

    def _infix(self, atoms: list[Atom], closers: set[str]) -> list[Atom]:
        cut = max((i + 1 for i, atom in enumerate(atoms) if atom.tex in (ROW_END, TAB)), default=0)
        top, command = atoms[cut:], commands.INFIXES[self._take()]
        start = top[0].start if top else self.position
        bottom = self._nested(lambda: self._rest_of_cell(closers))
        tex = f"{command}{{{spell(top)}}}{{{spell(bottom)}}}"
        return [*atoms[:cut], Atom(tex, start, self.position, max(width(top), width(bottom)))]

    def _nested(self, read: Callable[[], list[Atom]]) -> list[Atom]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise Untypeset("the formula is nested too deeply")
        atoms = read()
        self.depth -= 1
        return atoms

    def _argument(self) -> list[Atom]:
        if self._accept("{"):
            return self._nested(lambda: self.sequence("}"))
        if (token := self._peek())[:1].isdigit() and token.isascii():  # one digit, as in \frac12
            self.position = self.text.index(token, self.position) + 1
            return [self._made(token[0])]
        return [self._atom()]

    def _scripted(self, base: Atom) -> Atom:
        scripts: dict[str, list[Atom]] = {"_": [], "^": []}
        seen = set()
        while (mark := self._peek()) in ("^", "_", "'"):
            if self._take() in seen:
                raise Untypeset("a script is doubled")
            if mark == "'":
                scripts["^"].append(self._made(r"\prime", 0.5))
            else:
                seen.add(mark)
                scripts[mark] += self._argument()
        tex = "".join(f"{mark}{{{spell(script)}}}" for mark, script in scripts.items() if script)
        extra = 0.6 * max(map(width, scripts.values()))
        parts = base.parts
        if base.kind == "fence":
            parts = (*parts[:-1], replace(parts[-1], tex=parts[-1].tex + tex))
        return Atom(base.tex + tex, base.start, self.position, base.width + extra, base.kind, parts)

    # Single atoms

    def _atom(self) -> Atom:
        while self.text[self.position : self.position + 1].isspace():
            self.position += 1
        start, token = self.position, self._take()
        (atom,) = self._nested(partial(self._read, token))
        return replace(atom, start=start, end=self.position)

    def _read(self, token: str) -> list[Atom]:
        name = r"\begin" if token.startswith(r"\begin{") else token
        return [_READERS.get(name, _Parser.character)(self, token)]

    def character(self, token: str) -> Atom:
        if token in commands_by_character():
            return self.symbol(commands_by_character()[token])
        if token in _PLAIN or (token.isascii() and token.replace(".", "").isalnum()):
            return self._made(token, len(token))
        if token in ('"', "`"):
            return self._made(rf"\text{{{token}}}")
        if token.isascii() or token.startswith("\\") or not token.isprintable():
            raise Untypeset(f"{token or 'the end'} is not expected")
        return self._made(rf"\text{{{token}}}")

    def symbol(self, token: str) -> Atom:
        if token in commands.RELATIONS:
            return replace(self._made(token, 2.5), kind="relation")
        wide = commands.OPERATORS | commands.LARGE_OPERATORS | commands.GAPS
        return self._made(token, 2.5 if token in wide else 1)

    def row_end(self, token: str) -> Atom:
        if spacing := _ROW_SPACING.match(self.text, self.position):
            self.position = spacing.end()
        return self._made(token, 0)

    def group(self, token: str) -> Atom:
        atoms = self.sequence("}")
        if len(atoms) == 1 and atoms[0].kind == "alignment":
            return atoms[0]
        if any(atom.tex in (ROW_END, TAB) for atom in atoms):
            raise Untypeset("a row ends inside braces")
        return self._made(f"{{{spell(atoms)}}}", width(atoms))

    def command(self, token: str) -> Atom:
        has_option = token in commands.WITH_OPTION and self._accept("[")
        option = f"[{{{spell(self.sequence(']'))}}}]" if has_option else ""
        arguments = [self._argument() for _ in range(commands.ARGUMENTS[token])]
        tex = token + option + "".join(f"{{{spell(argument)}}}" for argument in arguments)
        atom = self._made(tex, max(map(width, arguments)))
        decorates = token in (r"\overset", r"\underset", r"\mathrel") and len(arguments[-1]) == 1
        return replace(atom, kind=arguments[-1][0].kind, parts=()) if decorates else atom

    def negation(self, token: str) -> Atom:
        negated = spell(self._argument())
        return replace(self._made(f"{token} {negated}", 2.5), kind="relation")

    def operator_name(self, token: str) -> Atom:
        star = "*" if self._accept("*") or token.endswith("limits") else ""
        atoms = self._argument()
        name = re.sub(r"\\(?:math[a-z]+|text[a-z]*)|\\(?=[a-z])|[{}]", "", spell(atoms))
        if re.fullmatch(r"(?:[A-Za-z0-9 -]|\\[, ;])+", name):
            return self._made(rf"\operatorname{star}{{{name}}}", len(name))
        return self._made(rf"\mathop{{{spell(atoms)}}}", width(atoms))

    def stack(self, token: str) -> Atom:
        atoms = self._argument()
        tex = rf"\begin{{subarray}}{{c}}{spell(atoms)}\end{{subarray}}"
        return self._made(tex, width(atoms))

    def space(self, token: str) -> Atom:
        length = self._raw_argument().strip()
        return self._made("" if length.startswith("-") else r"\," if "mu" in length else r"\quad")

    def ignored(self, token: str) -> Atom:
        for _ in range(commands.IGNORED[token]):
            if self._accept("["):
                self.sequence("]")
            self._raw_argument()
        return self._made("", 0)

    # Brackets and environments

    def _delimiter(self) -> str:
        token = self._take()
        token = {"<": r"\langle", ">": r"\rangle"}.get(token, token)
        if token not in commands.DELIMITERS:
            raise Untypeset(f"{token} is no delimiter")
        return token

    def sized(self, token: str) -> Atom:
        delimiter = self._delimiter()
        return self._made("{}" if delimiter == "." else token + delimiter)

    def fence(self, token: str) -> Atom:
        opening = self._made(self._delimiter())
        inner = self.sequence(r"\right")
        closing = self._made(self._delimiter())
        if any(atom.tex in (ROW_END, TAB) for atom in inner):
            raise Untypeset("a row ends inside brackets")
        tex = spell([self._made(r"\left"), opening, *inner, self._made(r"\right"), closing])
        size = r"\bigg" if _TALL.search(tex) else r"\big"
        parts = (
            _fixed(opening, f"{size}l"),
            *(replace(a, tex=re.sub(r"^\\middle", re.escape(size), a.tex)) for a in inner),
            _fixed(closing, f"{size}r"),
        )
        return replace(self._made(tex, width(inner) + 2), kind="fence", parts=parts)

    def environment(self, token: str) -> Atom:
        name, closer = token[len(r"\begin{") : -1].rstrip("*"), token.replace("begin", "end", 1)
        if option := re.compile(r"\[[tbclr]\]").match(self.text, self.position):
            self.position = option.end()
        if name in commands.ALIGNMENTS:
            for _ in range(commands.ALIGNMENTS[name]):
                self._raw_argument()
            atoms = self.sequence(closer)
            tex = rf"\begin{{aligned}}{{}}{spell(atoms)}\end{{aligned}}"
            return replace(self._made(tex, width(atoms)), kind="alignment", parts=tuple(atoms))
        if name not in commands.TABLES:
            raise Untypeset(f"{name} is no known environment")
        name = commands.TABLES[name]
        columns = (
            re.sub(r"[@p]\{[^{}]*\}|[^lcr|]", "", self._raw_argument()) if name == "array" else ""
        )
        atoms = self.sequence(closer)
        rows = "".join(atom.tex for atom in atoms if atom.tex in (ROW_END, TAB)).split(ROW_END)
        needed = max(map(len, rows)) + 1
        if name == "array":
            columns = f"{{{columns}{'l' * (needed - len(columns.replace('|', '')))}}}"
        elif name.endswith("cases") and needed > 2:
            tex = rf"\left\{{\begin{{array}}{{{'l' * needed}}}{spell(atoms)}\end{{array}}\right."
            return self._made(tex, width(atoms) + 2)
        tex = rf"\begin{{{name}}}{columns}{spell(atoms)}\end{{{name}}}"
        return self._made(tex, width(atoms) + 2)

    # Words

    def words(self, token: str) -> Atom:
        """Text, and beside it any maths that it holds, since math-core cannot nest the two."""
        if not self._accept("{"):
            return self._atom()
        atoms = self._words_in(commands.TEXT_FONTS[token])
        tex = spell(atoms)
        return self._made(tex if len(atoms) == 1 else f"{{{tex}}}", width(atoms))

    def _words_in(self, font: str) -> list[Atom]:
        runs: list[str | Atom] = [""]
        while (token := self._take(spaces=True)) != "}":
            if token in ("$", r"\("):
                runs += [*self.sequence("$" if token == "$" else r"\)"), ""]
            elif token == "{":
                runs += [*self._nested(lambda: self._words_in(font)), ""]
            elif token in _IN_TEXT or token.isspace():
                runs[-1] = f"{runs[-1]}{_IN_TEXT.get(token, ' ')}"
            elif token.startswith("\\") and token in _READERS and token != ROW_END:
                runs += [*self._nested(partial(self._read, token)), ""]
            elif token in commands.SWITCHES:
                continue
            elif token and not token.startswith("\\") and token.isprintable():
                runs[-1] = f"{runs[-1]}{token}"
            else:
                raise Untypeset(f"{token or 'the end'} is not expected in text")
        return [
            self._made(f"{font}{{{unicodedata.normalize('NFC', run)}}}", 0.9 * len(run))
            if isinstance(run, str)
            else run
            for run in runs
            if run
        ]

    def tag(self, token: str) -> Atom:
        bare = self._accept("*")
        words = self.words(r"\text").tex
        return replace(self._made(words if bare else f"({words})", 0), kind="tag")

    def label(self, token: str) -> Atom:
        return replace(self.reference(r"\eqref"), kind="tag", width=0)

    def reference(self, token: str) -> Atom:
        number = re.sub(r"[^\w .*'?-]|_", "", self.numbers.get(self._raw_argument(), "?"))
        number = rf"\text{{{number}}}"
        return self._made(f"({number})" if token == r"\eqref" else number, 3)


_COMMANDS: dict[Callable[[_Parser, str], Atom], Sequence[str]] = {
    _Parser.symbol: [*commands.SYMBOLS, TAB, r"\hline"],
    _Parser.row_end: [ROW_END],
    _Parser.group: ["{"],
    _Parser.command: [*commands.ARGUMENTS],
    _Parser.negation: [r"\not"],
    _Parser.operator_name: [r"\operatorname", r"\operatornamewithlimits"],
    _Parser.stack: [r"\substack"],
    _Parser.space: [r"\hspace", r"\mspace"],
    _Parser.ignored: [*commands.IGNORED],
    _Parser.sized: [*commands.SIZES, r"\middle"],
    _Parser.fence: [r"\left"],
    _Parser.environment: [r"\begin"],
    _Parser.words: [*commands.TEXT_FONTS],
    _Parser.tag: [r"\tag"],
    _Parser.label: [r"\label"],
    _Parser.reference: [r"\ref", r"\eqref"],
}
_READERS = {name: read for read, names in _COMMANDS.items() for name in names}
