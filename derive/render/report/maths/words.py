"""Read the text, code, tags and references that stand in a formula."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from functools import partial

from derive.render.report.characters import ACCENT, to_text
from derive.render.report.maths import commands
from derive.render.report.maths.atoms import ROW_END, Atom, spell, width
from derive.render.report.maths.mathml import Untypeset
from derive.render.report.maths.reader import Handlers, Reader
from derive.render.report.maths.signs import foreign

_CODE = re.compile(r"r ([^`]*)`")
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


def words(reader: Reader, token: str) -> Atom:
    """Text, and beside it any maths that it holds, since math-core cannot nest the two."""
    if token == r"\hyperref" and (end := reader.text.find("]", reader.position)) >= 0:
        reader.position = end + 1
    if not reader.accept("{"):
        return reader.atom()
    atoms = _words_in(reader, commands.TEXT_FONTS[token])
    if token == r"\marginnote" and reader.accept("["):
        reader.sequence("]")
    tex = spell(atoms)
    return reader.made(tex if len(atoms) == 1 else f"{{{tex}}}", width(atoms))


def _words_in(reader: Reader, font: str) -> list[Atom]:
    runs: list[str | Atom] = [""]
    while (token := reader.take(spaces=True)) != "}":
        if token in ("$", r"\("):
            runs += [*reader.sequence("$" if token == "$" else r"\)"), ""]
        elif token == "{":
            runs += [*reader.nested(lambda: _words_in(reader, font)), ""]
        elif token in _IN_TEXT or token.isspace():
            runs[-1] = f"{runs[-1]}{_IN_TEXT.get(token, ' ')}"
        elif ACCENT.fullmatch(token):
            letter = reader.raw_argument() if reader.peek() == "{" else reader.take()
            accented = to_text(f"{token}{{{letter}}}")
            runs[-1] = f"{runs[-1]}{''.join(filter(str.isalpha, accented))}"
        elif token in commands.SWITCHES:
            continue
        elif token.startswith("\\") and token.partition("{")[0] in reader.handlers:
            runs += [*reader.nested(partial(reader.read, token)), ""]
        elif re.fullmatch(r"\\[A-Za-z]+", token):
            runs += [foreign(reader, token), ""]
        elif token and not token.startswith("\\") and token.isprintable():
            runs[-1] = f"{runs[-1]}{token}"
        else:
            raise Untypeset(f"{token or 'the end'} is not expected in text")
    return [
        reader.made(f"{font}{{{unicodedata.normalize('NFC', run)}}}", 0.9 * len(run))
        if isinstance(run, str)
        else run
        for run in runs
        if run
    ]


def box(reader: Reader, token: str) -> Atom:
    """The words in a box, without its size or colour."""
    while reader.accept("["):
        reader.sequence("]")
    for _ in range(commands.BOXES[token]):
        reader.raw_argument()
    return words(reader, r"\text")


def code(reader: Reader, token: str) -> Atom:
    """R Markdown's inline code, which stands for its value, or else a lone backtick."""
    code = _CODE.match(reader.text, reader.position)
    reader.position = code.end() if code else reader.position
    signs = (_IN_CODE.get(sign, sign) for sign in (code[1] if code else token))
    tex = "".join(sign for sign in signs if sign.isprintable())
    return reader.made(rf"\texttt{{{tex}}}", len(tex))


def tag(reader: Reader, token: str) -> Atom:
    bare = reader.accept("*")
    tex = words(reader, r"\text").tex
    return replace(reader.made(tex if bare else f"({tex})", 0), kind="tag")


def reference(reader: Reader, token: str) -> Atom:
    number = re.sub(r"[^\w .*'?-]|_", "", reader.numbers.get(reader.raw_argument(), "?"))
    number = rf"\text{{{number}}}"
    return reader.made(f"({number})" if token == r"\eqref" else number, 3)


HANDLERS: Handlers = {
    words: [*commands.TEXT_FONTS],
    box: [*commands.BOXES],
    code: ["`"],
    tag: [r"\tag"],
    reference: [r"\ref", r"\eqref"],
}
