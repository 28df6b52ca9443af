"""Pair brackets and bars into groups. One that finds no partner stays a sign."""

from __future__ import annotations

from derive.syntax.atoms import Atom, Atoms
from derive.syntax.spellings import ARROWS, BRACKETS, OPERATORS, RELATIONS, TIMES

LAYOUT = ("&", "\\\\", r"\quad")
_BARS = {side + bar: bar for bar in ("|", r"\|") for side in ("", r"\left", r"\right")}
_DOUBLED = {"|": r"\|", r"\mid": r"\|", r"\left|": r"\left\|", r"\right|": r"\right\|"}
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
        if atom.sign in _SEPARATORS:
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
