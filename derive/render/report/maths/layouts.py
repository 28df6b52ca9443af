"""Read groups, brackets, rows and environments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from derive.render.report.maths import commands
from derive.render.report.maths.atoms import ROW_END, TAB, Atom, spell, width
from derive.render.report.maths.mathml import UNREAD, Untypeset
from derive.render.report.maths.reader import Handlers, Reader

_ROW_SPACING = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
_TALL = re.compile(r"\\(?:d?frac|sum|prod|int|binom)")


def row_end(reader: Reader, token: str) -> Atom:
    if spacing := _ROW_SPACING.match(reader.text, reader.position):
        reader.position = spacing.end()
    return reader.made(token, 0)


def group(reader: Reader, token: str) -> Atom:
    atoms = reader.sequence("}")
    if len(atoms) == 1 and atoms[0].kind == "alignment":
        return atoms[0]
    if any(atom.tex in (ROW_END, TAB) for atom in atoms):
        rows = reader.made(rf"\begin{{matrix}}{spell(atoms)}\end{{matrix}}", width(atoms))
        return replace(rows, kind="rows", parts=tuple(atoms))
    return reader.made(f"{{{spell(atoms)}}}", width(atoms))


def stack(reader: Reader, token: str) -> Atom:
    atoms = reader.argument()
    tex = rf"\begin{{subarray}}{{c}}{spell(atoms)}\end{{subarray}}"
    return reader.made(tex, width(atoms))


def _delimiter(reader: Reader) -> str:
    token = reader.take()
    token = {"<": r"\langle", ">": r"\rangle"}.get(token, token)
    if token not in commands.DELIMITERS:
        raise Untypeset(f"{token} is no delimiter")
    return token


def sized(reader: Reader, token: str) -> Atom:
    delimiter = _delimiter(reader)
    return reader.made("{}" if delimiter == "." else token + delimiter)


def fence(reader: Reader, token: str) -> Atom:
    opening = reader.made(_delimiter(reader))
    inner = reader.sequence(r"\right")
    closing = reader.made(_delimiter(reader))
    if any(atom.tex in (ROW_END, TAB) for atom in inner):
        raise Untypeset("a row ends inside brackets")
    tex = spell([reader.made(r"\left"), opening, *inner, reader.made(r"\right"), closing])
    size = r"\bigg" if _TALL.search(tex) else r"\big"
    parts = (
        _fixed(opening, f"{size}l"),
        *(replace(a, tex=re.sub(r"^\\middle", re.escape(size), a.tex)) for a in inner),
        _fixed(closing, f"{size}r"),
    )
    return replace(reader.made(tex, width(inner) + 2), kind="fence", parts=parts)


def _fixed(delimiter: Atom, size: str) -> Atom:
    return replace(delimiter, tex="{}" if delimiter.tex == "." else size + delimiter.tex)


def environment(reader: Reader, token: str) -> Atom:
    name, closer = token[len(r"\begin{") : -1].rstrip("*"), token.replace("begin", "end", 1)
    if option := re.compile(r"\[[tbclr]\]").match(reader.text, reader.position):
        reader.position = option.end()
    if name in commands.ALIGNMENTS:
        for _ in range(commands.ALIGNMENTS[name]):
            reader.raw_argument()
        atoms = reader.sequence(closer)
        tex = rf"\begin{{aligned}}{{}}{spell(atoms)}\end{{aligned}}"
        return replace(reader.made(tex, width(atoms)), kind="alignment", parts=tuple(atoms))
    if name in commands.DRAWINGS and (end := reader.text.find(closer, reader.position)) >= 0:
        reader.position = end + len(closer)
        return reader.made(f"{{{UNREAD}{{{name}}}}}", len(name))
    if name not in commands.TABLES:
        raise Untypeset(f"{name} is no known environment")
    name = commands.TABLES[name]
    columns = (
        re.sub(r"[@p]\{[^{}]*\}|[^lcr|]", "", reader.raw_argument()) if name == "array" else ""
    )
    atoms = reader.sequence(closer)
    widths = _column_widths(atoms)
    needed = len(widths)
    if name == "array":
        columns = f"{{{columns}{'l' * (needed - len(columns.replace('|', '')))}}}"
    elif name.endswith("cases") and needed > 2:
        tex = rf"\left\{{\begin{{array}}{{{'l' * needed}}}{spell(atoms)}\end{{array}}\right."
        return reader.made(tex, sum(widths) + 2 * needed)
    tex = rf"\begin{{{name}}}{columns}{spell(atoms)}\end{{{name}}}"
    return reader.made(tex, sum(widths) + 2 * needed)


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


HANDLERS: Handlers = {
    row_end: [ROW_END],
    group: ["{"],
    stack: [r"\substack"],
    sized: [*commands.SIZES, r"\middle"],
    fence: [r"\left"],
    environment: [r"\begin"],
}
