"""Pair brackets and bars into groups. One that finds no partner stays a sign."""

from __future__ import annotations

from derive.syntax.atoms import Atom, Atoms
from derive.syntax.spellings import ARROWS, BRACKETS, OPERATORS, RELATIONS

LAYOUT = ("&", "\\\\", r"\quad")
_BARS = {side + bar: bar for bar in ("|", r"\|") for side in ("", r"\left", r"\right")}
_CLOSERS = {closer for closers in BRACKETS.values() for closer in closers}
_SEPARATORS = {*RELATIONS, *ARROWS, ",", ";", r"\mid"}


def nest(atoms: Atoms, depth: int) -> Atoms | None:
    """None if the brackets go deeper than `depth`."""
    if all(atom.kind != "sign" for atom in atoms):
        return atoms
    done: Atoms = []
    opened: list[int] = []
    for atom in atoms:
        if atom.kind == "table" and opened and opened[-1] == len(done) - 1:
            if done[-1].sign == r"\{":  # a left brace before rows lists cases
                atom.text, atom.start = "cases", done.pop().start
                opened.pop()
        elif atom.sign in BRACKETS:
            opened.append(len(done))
            if len(opened) > depth:
                return None
        elif atom.sign in _CLOSERS and opened and atom.sign in BRACKETS[done[opened[-1]].sign]:
            _close(done, opened.pop(), atom)
            continue
        done.append(atom)
    return _pair_bars(done)


def _close(done: Atoms, place: int, closer: Atom) -> None:
    opener, inner = done[place], without_layout(_pair_bars(done[place + 1 :]))
    brackets = "".join(_BARS.get(atom.text, atom.text) for atom in (opener, closer))
    group = Atom("group", brackets, opener.start, closer.end, [inner], core_end=closer.core_end)
    group.take_scripts(closer)
    done[place:] = [group]


def without_layout(atoms: Atoms) -> Atoms:
    """Drop alignment, and an operator that is repeated on both sides of a line break."""
    kept: Atoms = []
    broken = False
    for atom in atoms:
        if atom.sign in LAYOUT:
            broken |= atom.sign == "\\\\"
            continue
        if broken and kept and repeats(kept[-1], atom):
            kept.pop()
        kept.append(atom)
        broken = False
    return kept


def repeats(before: Atom, after: Atom) -> bool:
    """Whether the sign that ends a row only announces the one that opens the next."""
    products = (r"\cdot", r"\times")
    return bool(before.sign) and (
        before.sign == after.sign
        or (before.sign, after.sign) == ("+", "-")
        or (before.sign in products and after.sign in products)
    )


def _pair_bars(atoms: Atoms) -> Atoms:
    if not any(atom.sign in _BARS or atom.sign == r"\mid" for atom in atoms):
        return atoms
    done: Atoms = []
    opened: list[int] = []
    for atom in _join_double_bars(atoms):
        if atom.sign in _SEPARATORS:
            opened = [place for place in opened if done[place].sign.startswith(r"\left")]
        elif atom.sign in _BARS:
            follows_operand = bool(done) and not (
                done[-1].sign in OPERATORS or done[-1].sign in _BARS
            )
            closes = atom.sign.startswith(r"\right") or (
                atom.sign in _BARS.values() and follows_operand
            )
            if closes and opened and _BARS[done[opened[-1]].sign] == _BARS[atom.sign]:
                _close(done, opened.pop(), atom)
                continue
            if not atom.sign.startswith(r"\right") and atom.bare:
                opened.append(len(done))
        done.append(atom)
    for atom in done:
        if atom.sign in _BARS or atom.sign == r"\mid":
            atom.text = _BARS.get(atom.text, "|")
    return done


def _join_double_bars(atoms: Atoms) -> Atoms:
    """`||x||` is a norm, but `|a||b|` two absolute values."""
    joined: Atoms = []
    singles = 0
    for atom in atoms:
        last = joined[-1] if joined else atom
        doubled = last is not atom and atom.sign == last.sign and last.bare
        if doubled and (atom.sign in (r"\mid", r"\left|", r"\right|") or atom.sign == "|"):
            if atom.sign != "|" or singles % 2:
                singles -= atom.sign == "|"
                atom.text = r"\|" if atom.sign == r"\mid" else atom.sign.replace("|", r"\|")
                atom.start = joined.pop().start
        singles += atom.sign == "|"
        joined.append(atom)
    return joined
