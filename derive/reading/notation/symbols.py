"""How a letter with accents and scripts comes apart into a name, indices and a power."""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import replace
from functools import lru_cache

from derive.syntax import Atom, Atoms, split, walk
from derive.syntax.spellings import ACCENTS

# A subscript, part by part: None for an index, else the text of a label.
Pattern = tuple[str | None, ...]

TRANSPOSES = ("T", "t", r"\top")

_MARK = re.compile(r"\(?(?:[-+*]+|\\(?:perp|dagger|circ|pm|mp)|new|old) ?\)?")
_TOTALS = (r"\cdot", "*", ".")  # in the place of an index that is summed out
_CAPITAL = re.compile(r"\\?[A-Z]")
_FONT = re.compile(r"\\math(?:bb|cal|frak|rm|bf)\{(.*)\}")
_STRAY_FONTS = {rf"\mathbb{{{name}}}" for name in "XYW"}  # no standard set or operator
_ESTIMATE = re.compile(
    r"\\(?:hat|tilde)\{(?P<inner>(?:[^{}]|\{[^{}]*\})*)\}|\^\{?\*\}?"
    r"|[_^]\{(?:\\mathrm\{)?(?i:MLE?|MAP|OLS|WLS|GLS|LS|opt|max|min|new|ridge)\}?\}"
)


def is_symbol(atom: Atom) -> bool:
    if atom.kind == "command" and atom.text in ACCENTS:
        inner = atom.parts[0]
        if len(inner) != 1 or (atom.text == r"\bar" and spell(inner[0].sup).isdecimal()):
            return False  # the mean of the squares is not the square of the mean
        return is_symbol(inner[0])
    return atom.kind in ("letter", "word")


def joins_functions(group: Atom, after: Atom | None) -> str:
    """The sign in `(f \\circ g)(x)` or `(f * g)[n]`."""
    if group.text != "()" or not after or after.text not in ("()", "[]") or not after.bare:
        return ""
    inner = group.parts[0]
    signs = {sign.sign for sign in inner[1::2]}
    are_names = len(inner) % 2 and all(map(is_symbol, inner[::2]))
    return signs.pop() if are_names and signs in ({"*"}, {r"\circ"}) else ""


def looks_like_an_array(atom: Atom) -> bool:
    """Whether it holds a bold or capital letter, or is written out in rows."""
    return any(
        inner.bold
        or inner.kind == "table"
        or (inner.kind == "letter" and _CAPITAL.match(inner.text))
        for inner in walk([atom])
    )


def unwrap(atom: Atom) -> Atom:
    """An accented letter as one letter, with the scripts from inside and outside the accent."""
    if atom.kind != "command":
        return atom
    inner = unwrap(atom.parts[0][0])
    whole = replace(inner, start=atom.start, end=atom.end, core_end=atom.core_end, kind="letter")
    whole.text, whole.bold = f"{atom.text}{{{stem(inner)}}}", inner.bold or atom.bold
    whole.take_scripts(atom)
    return whole


def stem(atom: Atom) -> str:
    """The LaTeX of a letter or word, without scripts or bold."""
    if atom.text in _STRAY_FONTS:
        return letter(atom)
    return rf"\mathrm{{{atom.text}}}" if atom.kind == "word" and atom.text[1:] else atom.text


def member_name(atom: Atom) -> str:
    """The stem with any subscript."""
    return stem(atom) + script("_", spell(atom.sub))


def letter(atom: Atom) -> str:
    """A letter or word in no font at all."""
    return _without_font(atom.text) if atom.kind in ("letter", "word") else ""


@lru_cache(maxsize=512)
def _without_font(text: str) -> str:
    return _FONT.sub(r"\1", text)


def spell(atoms: Atoms | None) -> str:
    """One LaTeX spelling for all the ways to type a label."""
    return "".join(map(_spell, atoms)).strip() if atoms else ""


def _spell(atom: Atom) -> str:
    if atom.kind in ("letter", "number") and atom.bare and atom.text[0] != "\\":
        return atom.text
    parts = [spell(part) for part in atom.parts]
    if atom.kind == "group":
        half = len(atom.text) // 2
        core = atom.text[:half] + parts[0] + atom.text[half:]
    elif atom.sign in (r"\cdot", r"\star", "*"):
        core = "*"
    else:
        core = atom.text + "".join(f"{{{part}}}" for part in parts)
        core += " " * (core[:1] == "\\" and core[-1].isalpha())
    scripts = (("_", atom.sub), ("^", atom.sup))
    return core + "'" * atom.primes + "".join(script(m, spell(s)) for m, s in scripts if s)


def script(mark: str, text: str) -> str:
    return mark + (text if len(text) == 1 else f"{{{text}}}") if text else ""


def subscript_parts(atoms: Atoms, pairs: bool = False) -> list[Atoms]:
    """`ij` and `i,j` have two parts, `t+1` has one. With `pairs`, so has `12` two."""
    if len(atoms) == 1 and atoms[0].text == "()" and atoms[0].bare:
        return [atoms]
    if len(parts := split(atoms, [","])) > 1 or any(a.sign not in ("", *_TOTALS) for a in atoms):
        return parts
    first = atoms[0]
    if (
        pairs
        and len(atoms) == 1
        and first.kind == "number"
        and len(first.text) == 2
        and first.text.isdecimal()
    ):
        starts = (first.start, first.start + 1)
        return [[Atom("number", d, at, at + 1)] for d, at in zip(first.text, starts, strict=True)]
    return [[atom] for atom in atoms]


def could_be_index(part: Atoms) -> bool:
    if not part or part[0].sign in ("+", "-"):
        return False
    if len(part) == 1 and part[0].bare and not part[0].parts:
        return part[0].kind in ("letter", "number")
    return all(
        atom.kind in ("letter", "number") or atom.text in ("+", "-", "()") for atom in walk(part)
    )


def pattern_of(parts: list[Atoms], index_letters: Container[str]) -> Pattern:
    """The pattern that a subscript shows by itself. Three letters or more may spell a word."""
    indexed = [
        could_be_index(part) and any(atom.text in index_letters for atom in walk(part))
        for part in parts
    ]
    labels = [part for part, index in zip(parts, indexed, strict=True) if part and not index]
    if len(parts) > 2 and any(label[0].kind not in ("number", "sign") for label in labels):
        indexed = [False] * len(parts)
    return tuple(None if i else spell(part) for i, part in zip(indexed, parts, strict=True))


def upper_index(atom: Atom) -> Atoms | None:
    """The `i` of `x^{(i)}` or `x^{[i]}`."""
    sup = atom.sup
    if not sup or (sup[1:] and sup[1].sign in ("+", "-", "/")):
        return None
    factors = [
        other for other in sup[1:] if other.kind in ("letter", "group") and other.text != "T"
    ]
    if factors and any(part[1:] for part in sup[0].parts):  # e^{(a + b) t}
        return None
    if sup[0].text in ("()", "[]") and could_be_index(sup[0].parts[0]):
        return sup[0].parts[0]
    return None


def is_mark(sup: Atoms) -> bool:
    """Whether a superscript is part of a name, as in `x^*`, `x^{(1)}` and `x^{new}`."""
    numbered = len(sup) == 1 and sup[0].text in ("()", "[]") and spell(sup)[1:-1].isdigit()
    worded = all(atom.kind in ("word", "text") and atom.text not in TRANSPOSES for atom in sup)
    return numbered or worded or bool(_MARK.fullmatch(spell(sup)))


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """The parameter that a name estimates: `\\hat{\\mu}_{ML}` gives `\\mu`."""
    return _ESTIMATE.sub(lambda found: found["inner"] or "", name)
