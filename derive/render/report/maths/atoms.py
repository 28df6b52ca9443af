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
from itertools import zip_longest
from typing import Literal

from derive.render.report.characters import ACCENT, to_text
from derive.render.report.maths import commands
from derive.render.report.maths.mathml import UNREAD, Untypeset, commands_by_character, shown_by

MAX_DEPTH = 40
MAX_LENGTH = 20_000
ROW_END, TAB = r"\\", "&"

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?|.", re.DOTALL)
_ENDS_IN_NAME = re.compile(r"\\[A-Za-z]+\Z")
_ROW_SPACING = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
_LENGTH = re.compile(r"\s*(-?[\d.]+\s*(?:[a-z]{2}|\\[a-z]+))")
_CODE = re.compile(r"r ([^`]*)`")
_TALL = re.compile(r"\\(?:d?frac|sum|prod|int|binom)")
_PLAIN = frozenset("!*,:;?@")
_IN_TEXT = {
    **{sign: f"\\{sign}" for sign in "%&#_"},
    **{f"\\{sign}": f"\\{sign}" for sign in "%&#_${}"},
    **dict.fromkeys(commands.SPACES, " "),
    **dict.fromkeys((r"\dots", r"\ldots"), "..."),
    "^": "\u02c6",
    ROW_END: " ",
    r"\[": "[",
    r"\]": "]",
}
_IN_CODE = {**_IN_TEXT, **{sign: f"\\{sign}" for sign in "${}"}, "\\": "/", "~": "-"}


@dataclass(frozen=True)
class Atom:
    """A symbol, group or command, with its arguments and scripts."""

    tex: str
    start: int  # in the text that was parsed
    end: int
    width: float = 1  # roughly, in letters
    kind: Literal["symbol", "relation", "tag", "fence", "alignment", "rows"] = "symbol"
    parts: tuple[Atom, ...] = ()  # what may stand in place of a fence, an alignment or rows


def parse(text: str, numbers: Mapping[str, str]) -> list[Atom]:
    """The atoms of a formula. `numbers` has each label's equation number. Raises Untypeset."""
    if len(text) > MAX_LENGTH:
        raise Untypeset("the formula is too long")
    return _Parser(text, numbers).sequence("")


def spell(atoms: Sequence[Atom]) -> str:
    parts = [""]
    for tex in (atom.tex for atom in atoms if atom.tex and atom.kind != "tag"):
        fuses = (tex[0].isalpha() or tex[0] == "*") and _ENDS_IN_NAME.search(parts[-1][-32:])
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


def _column_widths(atoms: Sequence[Atom]) -> list[float]:
    rows = [[0.0]]
    for atom in atoms:
        if atom.tex == ROW_END:
            rows.append([0])
        elif atom.tex == TAB:
            rows[-1].append(0)
        else:
            rows[-1][-1] += atom.width
    return [max(column) for column in zip_longest(*rows, fillvalue=0)]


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
            elif (atom := self._atom()).kind == "rows":
                atoms += atom.parts
            elif atom.tex and not (atoms and atom.tex == atoms[-1].tex == r"\hline"):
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
        if token == '"':
            return self._made(rf"\text{{{token}}}")
        if re.fullmatch(r"\\[A-Za-z]+", token):
            return self._foreign(token)
        if token.isascii() or token.startswith("\\") or not token.isprintable():
            raise Untypeset(f"{token or 'the end'} is not expected")
        return self._made(rf"\text{{{token}}}")

    def _foreign(self, command: str) -> Atom:
        """What math-core shows for a command that the tables lack, or else the command's name."""
        if command == r"\right":
            raise Untypeset("a bracket is not opened")
        shown = shown_by(command) or ""
        if len(shown) == 1 and not shown.isascii():
            known = commands_by_character().get(shown)
            return self.symbol(known) if known else self._made(shown, 2)
        if re.fullmatch(r"[A-Za-z\s]{2,}", shown):
            return self._made(rf"\operatorname{{{' '.join(shown.split())}}}", len(shown))
        tex = f"{UNREAD}{{{command[1:]}}}"
        while self.text.startswith("{", self.position):
            tex += rf"\{{{spell(self._argument())}\}}"
        return self._made(f"{{{tex}}}", len(tex) - len(UNREAD))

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
            rows = self._made(rf"\begin{{matrix}}{spell(atoms)}\end{{matrix}}", width(atoms))
            return replace(rows, kind="rows", parts=tuple(atoms))
        return self._made(f"{{{spell(atoms)}}}", width(atoms))

    def command(self, token: str) -> Atom:
        has_option = token in commands.WITH_OPTION and self._accept("[")
        option = f"[{{{spell(self.sequence(']'))}}}]" if has_option else ""
        arguments = [self._argument() for _ in range(commands.ARGUMENTS[token])]
        tex = token + option + "".join(f"{{{spell(argument)}}}" for argument in arguments)
        atom = self._made(tex, max(map(width, arguments)))
        decorates = token in (r"\overset", r"\underset", r"\mathrel") and len(arguments[-1]) == 1
        return replace(atom, kind=arguments[-1][0].kind, parts=()) if decorates else atom

    def rewritten(self, token: str) -> Atom:
        template = commands.REWRITES[token]
        arguments = [self._argument() for _ in range(template.count("#"))]
        tex = re.sub("#([1-9])", lambda number: spell(arguments[int(number[1]) - 1]), template)
        return self._made(tex, sum(map(width, arguments)))

    def root(self, token: str) -> Atom:
        degree, atoms = self.sequence(r"\of"), self._argument()
        return self._made(rf"\sqrt[{{{spell(degree)}}}]{{{spell(atoms)}}}", width(atoms) + 2)

    def code(self, token: str) -> Atom:
        """R Markdown's inline code, which stands for its value, or else a lone backtick."""
        code = _CODE.match(self.text, self.position)
        self.position = code.end() if code else self.position
        signs = (_IN_CODE.get(sign, sign) for sign in (code[1] if code else token))
        tex = "".join(sign for sign in signs if sign.isprintable())
        return self._made(rf"\texttt{{{tex}}}", len(tex))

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
        if token not in commands.SKIPS:
            length = self._raw_argument().strip()
        elif typed := _LENGTH.match(self.text, self.position):
            length, self.position = typed[1], typed.end()
        else:
            length = ""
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
        if name in commands.DRAWINGS and (end := self.text.find(closer, self.position)) >= 0:
            self.position = end + len(closer)
            return self._made(f"{{{UNREAD}{{{name}}}}}", len(name))
        if name not in commands.TABLES:
            raise Untypeset(f"{name} is no known environment")
        name = commands.TABLES[name]
        columns = (
            re.sub(r"[@p]\{[^{}]*\}|[^lcr|]", "", self._raw_argument()) if name == "array" else ""
        )
        atoms = self.sequence(closer)
        widths = _column_widths(atoms)
        needed = len(widths)
        if name == "array":
            columns = f"{{{columns}{'l' * (needed - len(columns.replace('|', '')))}}}"
        elif name.endswith("cases") and needed > 2:
            tex = rf"\left\{{\begin{{array}}{{{'l' * needed}}}{spell(atoms)}\end{{array}}\right."
            return self._made(tex, sum(widths) + 2 * needed)
        tex = rf"\begin{{{name}}}{columns}{spell(atoms)}\end{{{name}}}"
        return self._made(tex, sum(widths) + 2 * needed)

    # Words

    def words(self, token: str) -> Atom:
        """Text, and beside it any maths that it holds, since math-core cannot nest the two."""
        if token == r"\hyperref" and (end := self.text.find("]", self.position)) >= 0:
            self.position = end + 1
        if not self._accept("{"):
            return self._atom()
        atoms = self._words_in(commands.TEXT_FONTS[token])
        if token == r"\marginnote" and self._accept("["):
            self.sequence("]")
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
            elif ACCENT.fullmatch(token):
                letter = self._raw_argument() if self._peek() == "{" else self._take()
                accented = to_text(f"{token}{{{letter}}}")
                runs[-1] = f"{runs[-1]}{''.join(filter(str.isalpha, accented))}"
            elif token.startswith("\\") and token.partition("{")[0] in _READERS:
                runs += [*self._nested(partial(self._read, token)), ""]
            elif token in commands.SWITCHES:
                continue
            elif re.fullmatch(r"\\[A-Za-z]+", token):
                runs += [self._foreign(token), ""]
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
    _Parser.space: [r"\hspace", r"\mspace", *commands.SKIPS],
    _Parser.rewritten: [*commands.REWRITES],
    _Parser.root: [r"\root"],
    _Parser.code: ["`"],
    _Parser.ignored: [*commands.IGNORED],
    _Parser.sized: [*commands.SIZES, r"\middle"],
    _Parser.fence: [r"\left"],
    _Parser.environment: [r"\begin"],
    _Parser.words: [*commands.TEXT_FONTS],
    _Parser.tag: [r"\tag"],
    _Parser.reference: [r"\ref", r"\eqref"],
}
_READERS = {name: read for read, names in _COMMANDS.items() for name in names}
