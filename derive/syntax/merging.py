"""Make one atom of several, as a font, braces or a name of several letters do."""

from __future__ import annotations

import re
from collections.abc import Container

from derive.syntax import spellings as spelt
from derive.syntax.atoms import Atom, Atoms, Brace, has, relates, split
from derive.syntax.brackets import unbraced

_INITIAL = re.compile(r"\\math[a-z]+\{([A-Z])\}")


def in_font(font: str, inner: Atoms, start: int, end: int) -> Atoms:
    plain = all(a.kind in ("letter", "word", "number") and a.bare for a in inner[:-1])
    if font in spelt.UPRIGHT and inner and plain and inner[0].kind in ("letter", "word"):
        name = "".join(atom.text for atom in inner)
        if any(atom.space > 4 for atom in inner[1:]) and not name.startswith("arg"):
            spaced = "".join(" " * bool(atom.space) + atom.text for atom in inner)
            return [Atom("text", spaced.strip(), start, end)]
        if name.isalnum():
            upright = word(name, start, end)
            upright.take_scripts(inner[-1])
            return [upright]
    if font == r"\mathcal" and plain and len(inner) == 2 and inner[0].kind == "letter":
        name = "".join(atom.text for atom in inner)  # such as the MN of a matrix normal
        if name.isalpha() and name.isupper():
            inner[1].text, inner = name, inner[1:]
    for atom in inner:
        if font in spelt.ALPHABETS and atom.kind in ("letter", "number"):
            atom.kind, atom.text = "letter", f"{spelt.ALPHABETS[font]}{{{atom.text}}}"
        atom.bold |= font in spelt.BOLD
    return braced(inner, start, end) if len(inner) == 1 else inner


def prose(text: str, start: int, end: int) -> Atom:
    """A trailing space keeps prose such as `()` from being taken for the markup that it spells."""
    return Atom("text", text + " " if text[0] in "([|\\" else text, start, end)


def word(name: str, start: int, end: int) -> Atom:
    prose = name.lower() in spelt.CONNECTIVES or ("." in name and not name.startswith("const"))
    return Atom("text" if prose else "word", name.rstrip("."), start, end)


def with_increments(atoms: Atoms, words: Container[str]) -> Atoms:
    """`\\Delta x` as one letter, which has the scripts of the x."""
    joined: Atoms = []
    for atom in atoms:
        sign = joined[-1] if joined and joined[-1].text in spelt.INCREMENTS else None
        if sign and sign.bare and not sign.bold and atom.kind == "letter":
            name = f"{sign.text} {atom.text}"
            if name in words or sign.text in words:
                atom.text, atom.start, atom.space = name, joined.pop().start, sign.space
        joined.append(atom)
    return joined


def with_initials(atoms: Atoms) -> Atoms:
    """`\\mathbb{V}ar` as one word: its first letter alone has a font."""
    for place in range(len(atoms) - 2, -1, -1):
        initial = _INITIAL.fullmatch(atoms[place].text)
        name = initial[1] if initial else ""
        for last in range(place + 1, len(atoms) if initial else 0):
            if not atoms[last - 1].bare or atoms[last].space or not atoms[last].text.islower():
                break
            name += atoms[last].text
            if len(name) > 2 and name in spelt.WORDS:
                whole = word(name, atoms[place].start, atoms[last].end)
                whole.take_scripts(atoms[last])
                whole.space = atoms[place].space
                atoms[place : last + 1] = [whole]
                break
    return atoms


def labelled(held: Atoms, label: Atoms) -> Atoms:
    if held and label:
        held[0].braces += (Brace(list(held), label),)
    return held


def braced(inner: Atoms, start: int, end: int) -> Atoms:
    """Braces around one atom only widen it."""
    if len(inner) == 1 and (inner[0].sup is None or inner[0].kind == "sign"):
        atom = inner[0]
        atom.start, atom.end = start, end
        atom.core_end = end if atom.bare else atom.core_end
        return inner
    if not inner or relates(inner) or has(inner, "\\\\", "&"):
        return inner
    return [Atom("group", "", start, end, [inner])]


def with_fractions(atoms: Atoms) -> Atoms:
    """`{a \\over b}` as `\\frac{a}{b}`."""
    for old, new in ((r"\over", r"\frac"), (r"\choose", r"\binom")):
        if any(atom.sign == old for atom in atoms) and len(parts := split(atoms, [old])) == 2:
            return [Atom("command", new, atoms[0].start, atoms[-1].end, [*map(unbraced, parts)])]
    return atoms
