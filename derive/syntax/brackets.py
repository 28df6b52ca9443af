"""Pair brackets and bars into groups. One that finds no partner stays a sign."""

from __future__ import annotations

from itertools import pairwise

from derive.syntax.atoms import WIDE, Atom, Atoms, has
from derive.syntax.spellings import ARROWS, BRACKETS, OPERATORS, RELATIONS, SET_SIGNS, TIMES

LAYOUT = ("&", "\\\\", r"\quad")
_BARS = {side + bar: bar for bar in ("|", r"\|") for side in ("", r"\left", r"\right")}
_DOUBLED = {"|": r"\|", r"\mid": r"\|", r"\left|": r"\left\|", r"\right|": r"\right\|"}
_CLOSERS = {closer for closers in BRACKETS.values() for closer in closers}
_BESIDE_A_SET = {*RELATIONS, *ARROWS, *SET_SIGNS, r"\times"}
_SEPARATORS = {*RELATIONS, *ARROWS, ",", ";", r"\mid"}


def nest(atoms: Atoms, depth: int) -> Atoms | None:
    """None if the brackets go deeper than `depth`."""
    if all(atom.kind != "sign" for atom in atoms):
        return atoms
    _turn_outward_brackets(atoms)
    done: Atoms = []
    opened: list[int] = []
    for atom in atoms:
        if atom.text == "rows" and atom.kind == "table" and has(done[-1:], r"\{"):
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


def _turn_outward_brackets(atoms: Atoms) -> None:
    """`]a, b[` is the interval `(a, b)`."""
    squares = [place for place, atom in enumerate(atoms) if atom.sign in ("[", "]")]
    for start, end in pairwise(squares):
        if sum(atom.sign in (",", ";") for atom in atoms[start:end]) != 1:
            continue
        if atoms[start].sign == "]" and (not start or atoms[start - 1].sign in _BESIDE_A_SET):
            atoms[start].respell("(")
        is_last = end + 1 == len(atoms) or atoms[end + 1].sign in (*_BESIDE_A_SET, ",", ".")
        if atoms[end].sign == "[" and atoms[start].sign in ("(", "[") and is_last:
            atoms[end].respell(")")


def _close(done: Atoms, place: int, closer: Atom) -> None:
    opener, inner = done[place], unbraced(without_layout(_pair_bars(done[place + 1 :])))
    brackets = "".join(_BARS.get(atom.text, atom.text) for atom in (opener, closer))
    group = Atom("group", brackets, opener.start, closer.end, [inner], core_end=closer.core_end)
    group.take_scripts(closer)
    group.space, group.braces = opener.space, opener.braces
    done[place:] = [group]


def unbraced(atoms: Atoms) -> Atoms:
    """Braces show nothing. They group nothing either if they stand alone, or hold a list."""
    found: Atoms = []
    for atom in atoms:
        plain = atom.kind == "group" and not atom.text and atom.bare and not atom.braces
        idle = plain and (len(atoms) == 1 or has(atom.parts[0], ",", ";", "|"))
        found += unbraced(atom.parts[0]) if idle else [atom]
    return found


def without_layout(atoms: Atoms) -> Atoms:
    """Drop alignment, and an operator that is repeated on both sides of a line break."""
    kept: Atoms = []
    broken = gap = False
    for atom in atoms:
        if atom.sign in LAYOUT:
            broken |= atom.sign == "\\\\"
            gap = not broken and (gap or atom.sign == r"\quad")
            continue
        if broken and kept and repeats(kept[-1], atom):
            kept.pop()
        kept.append(atom)
        atom.space += WIDE * gap
        broken = gap = False
    return kept


def repeats(before: Atom, after: Atom) -> bool:
    """Whether the sign that ends a row only announces the one that opens the next."""
    return bool(before.sign) and (
        before.sign == after.sign
        or (before.sign, after.sign) == ("+", "-")
        or (before.sign in TIMES and after.sign in TIMES)
    )


def _pair_bars(atoms: Atoms) -> Atoms:
    if not any(atom.sign in _BARS or atom.sign == r"\mid" for atom in atoms):
        return atoms
    done: Atoms = []
    opened: list[int] = []
    for atom in _join_double_bars(atoms):
        if atom.sign in _SEPARATORS and not (
            done and done[-1].kind == "number" and atom.sign == ","
        ):
            opened = [place for place in opened if done[place].sign.startswith(r"\left")]
        elif atom.sign in _BARS:
            if opened and _closes(atom, done[opened[-1]], done[-1]):
                _close(done, opened.pop(), atom)
                continue
            if not atom.sign.startswith(r"\right") and atom.bare:
                opened.append(len(done))
        done.append(atom)
    for atom in done:
        if atom.sign in _BARS or atom.sign == r"\mid":
            atom.respell(_BARS.get(atom.text, "|"))
    return done


def _closes(bar: Atom, opener: Atom, before: Atom) -> bool:
    """A bar that is not told its side closes only after an operand."""
    if _BARS[bar.sign] != _BARS[opener.sign] or bar.sign.startswith(r"\left"):
        return False
    return bar.sign.startswith(r"\right") or not (before.sign in OPERATORS or before.sign in _BARS)


def _join_double_bars(atoms: Atoms) -> Atoms:
    """`||x||` is a norm, but `|a||b|` two absolute values."""
    joined: Atoms = []
    singles = 0
    for atom in atoms:
        doubled = joined and atom.sign == joined[-1].sign and joined[-1].bare
        if doubled and atom.sign in _DOUBLED and (atom.sign != "|" or singles % 2):
            singles -= atom.sign == "|"
            atom.respell(_DOUBLED[atom.sign])
            atom.start = joined.pop().start
        singles += atom.sign == "|"
        joined.append(atom)
    return joined
