"""Read symbols, spaces, and commands with their arguments."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.render.report.maths import commands
from derive.render.report.maths.atoms import TAB, Atom, spell, width
from derive.render.report.maths.mathml import UNREAD, Untypeset, commands_by_character, shown_by
from derive.render.report.maths.reader import Handlers, Reader

_LENGTH = re.compile(r"\s*(-?[\d.]+\s*(?:[a-z]{2}|\\[a-z]+))")
_AMOUNT = re.compile(r"[ =]*-?[\d.]+(?: *(?:pt|[cm]m|e[mx]))?")
_PLAIN = frozenset("!*,:;?@")


def character(reader: Reader, token: str) -> Atom:
    if token in commands_by_character():
        return symbol(reader, commands_by_character()[token])
    if token in _PLAIN or (token.isascii() and token.replace(".", "").isalnum()):
        return reader.made(token, len(token))
    if token == '"':
        return reader.made(rf"\text{{{token}}}")
    if re.fullmatch(r"\\[A-Za-z]+", token):
        return foreign(reader, token)
    if token.isascii() or token.startswith("\\") or not token.isprintable():
        raise Untypeset(f"{token or 'the end'} is not expected")
    return reader.made(rf"\text{{{token}}}")


def foreign(reader: Reader, command: str) -> Atom:
    """What math-core shows for a command that the tables lack, or else the command's name."""
    if command == r"\right":
        raise Untypeset("a bracket is not opened")
    shown = shown_by(command) or ""
    if len(shown) == 1 and not shown.isascii():
        known = commands_by_character().get(shown)
        return symbol(reader, known) if known else reader.made(shown, 2)
    if re.fullmatch(r"[A-Za-z\s]{2,}", shown):
        return reader.made(rf"\operatorname{{{' '.join(shown.split())}}}", len(shown))
    tex = f"{UNREAD}{{{command[1:]}}}"
    while reader.text.startswith("{", reader.position):
        tex += rf"\{{{spell(reader.argument())}\}}"
    return reader.made(f"{{{tex}}}", len(tex) - len(UNREAD))


def symbol(reader: Reader, token: str) -> Atom:
    if token in commands.RELATIONS:
        return replace(reader.made(token, 2.5), kind="relation")
    wide = commands.OPERATORS | commands.LARGE_OPERATORS | commands.GAPS
    return reader.made(token, 2.5 if token in wide else 1)


def command(reader: Reader, token: str) -> Atom:
    has_option = token in commands.WITH_OPTION and reader.accept("[")
    option = f"[{{{spell(reader.sequence(']'))}}}]" if has_option else ""
    arguments = [reader.argument() for _ in range(commands.ARGUMENTS[token])]
    tex = token + option + "".join(f"{{{spell(argument)}}}" for argument in arguments)
    atom = reader.made(tex, max(map(width, arguments)))
    decorates = token in (r"\overset", r"\underset", r"\mathrel") and len(arguments[-1]) == 1
    return replace(atom, kind=arguments[-1][0].kind, parts=()) if decorates else atom


def rewritten(reader: Reader, token: str) -> Atom:
    template = commands.REWRITES[token]
    arguments = [reader.argument() for _ in range(template.count("#"))]
    tex = re.sub("#([1-9])", lambda number: spell(arguments[int(number[1]) - 1]), template)
    return reader.made(tex, sum(map(width, arguments)) or 2)


def switch(reader: Reader, token: str) -> Atom:
    r"""One that is a script by itself, as in `M_\bf{x}`, acts on what comes next."""
    atoms = reader.argument()
    return reader.made(f"{commands.SWITCHES[token]}{{{spell(atoms)}}}", width(atoms))


def fraction(reader: Reader, token: str) -> Atom:
    r"""`\genfrac`, with a rule or none, in the style of its place."""
    left, right, rule, _ = (reader.raw_argument().strip() for _ in range(4))
    if not {left, right} <= {"", *commands.DELIMITERS}:
        raise Untypeset(f"{left} or {right} is no delimiter")
    top, bottom = reader.argument(), reader.argument()
    parts = left, right, "0pt" if re.match(r"0[a-z ]", rule) else "", "", spell(top), spell(bottom)
    tex = token + "".join(f"{{{part}}}" for part in parts)
    return reader.made(tex, max(width(top), width(bottom)))


def root(reader: Reader, token: str) -> Atom:
    degree, atoms = reader.sequence(r"\of"), reader.argument()
    return reader.made(rf"\sqrt[{{{spell(degree)}}}]{{{spell(atoms)}}}", width(atoms) + 2)


def negation(reader: Reader, token: str) -> Atom:
    negated = spell(reader.argument())
    return replace(reader.made(f"{token} {negated}", 2.5), kind="relation")


def operator_name(reader: Reader, token: str) -> Atom:
    star = "*" if reader.accept("*") or token.endswith("limits") else ""
    atoms = reader.argument()
    name = re.sub(r"\\(?:math[a-z]+|text[a-z]*)|\\(?=[a-z])|[{}]", "", spell(atoms))
    if re.fullmatch(r"(?:[A-Za-z0-9 -]|\\[, ;])+", name):
        return reader.made(rf"\operatorname{star}{{{name}}}", len(name))
    return reader.made(rf"\mathop{{{spell(atoms)}}}", width(atoms))


def space(reader: Reader, token: str) -> Atom:
    if token not in commands.SKIPS:
        length = reader.raw_argument().strip()
    elif typed := _LENGTH.match(reader.text, reader.position):
        length, reader.position = typed[1], typed.end()
    else:
        length = ""
    return reader.made("" if length.startswith("-") else r"\," if "mu" in length else r"\quad")


def register(reader: Reader, token: str) -> Atom:
    if amount := _AMOUNT.match(reader.text, reader.position):
        reader.position = amount.end()
    return reader.made("", 0)


def ignored(reader: Reader, token: str) -> Atom:
    if token in (r"\bbox", r"\MoveEqLeft") and reader.accept("["):
        reader.position = reader.text.find("]", reader.position) + 1 or reader.position
    for _ in range(commands.IGNORED[token]):
        if reader.accept("["):
            reader.sequence("]")
        reader.raw_argument()
    return reader.made("", 0)


HANDLERS: Handlers = {
    character: [""],
    symbol: [*commands.SYMBOLS, TAB, r"\hline"],
    command: [*commands.ARGUMENTS],
    rewritten: [*commands.REWRITES],
    switch: [*commands.SWITCHES],
    fraction: [r"\genfrac"],
    register: [*commands.REGISTERS],
    root: [r"\root"],
    negation: [r"\not"],
    operator_name: [r"\operatorname", r"\operatornamewithlimits"],
    space: [r"\hspace", r"\mspace", *commands.SKIPS],
    ignored: [*commands.IGNORED],
}
