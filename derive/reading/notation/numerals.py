"""Numbers that take more than one atom: `1,000`, `2,5`, `1.5e-3` and `0.1\\overline{6}`."""

from __future__ import annotations

import re
from fractions import Fraction

from derive.reading.notation.unreadable import Unreadable
from derive.syntax import Atom, Atoms, span_of
from derive.terms import Num, Term

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_DECIMAL = re.compile(r"\d+,\d+")
_PADDED = re.compile(r"0\d")
_EXPONENT = re.compile(r"[eE]([-+]?\d{1,3})(?![\d.])")
_LONGEST = 25  # atoms
_UNCLEAR = "it is not clear what a comma between digits means"


def numeral(atoms: Atoms, place: int, decimal_commas: bool) -> tuple[Term, int]:
    """The number that starts here, and the place after the atom that carries its scripts."""
    end = place + 1
    while end - place < _LONGEST and is_in_a_number(atoms, end):
        end += 2
    digits = "".join(atom.text for atom in atoms[place:end])
    if end == place + 1:
        if _PADDED.match(digits):
            raise Unreadable("a number with a leading zero is not read")
    elif _DECIMAL.fullmatch(digits) and (decimal_commas or digits.startswith("0,0")):
        digits = digits.replace(",", ".")
    elif _THOUSANDS.fullmatch(digits) and not decimal_commas:
        digits = digits.replace(",", "")
    else:
        raise Unreadable(_UNCLEAR)
    value, end = _repeating(digits, atoms, end)
    return Num(value, (atoms[place].start, atoms[end - 1].core_end)), end


def exponent(text: str, atoms: Atoms, place: int) -> tuple[int, int] | None:
    """The -3 of `1.5e-3`, whose `e` stands here, and the place after it."""
    digits = atoms[place - 1]
    if digits.bare and (typed := _EXPONENT.match(text, digits.end)):
        for end, atom in enumerate(atoms[place : place + 3], place + 1):
            if atom.end == typed.end():
                return int(typed[1]), end
    return None


def is_in_a_number(atoms: Atoms, place: int) -> bool:
    """Whether a comma stands here with digits tight on either side."""
    if not 0 < place < len(atoms) - 1 or atoms[place].sign != ",":
        return False
    before, comma, after = atoms[place - 1 : place + 2]
    tight = span_of([comma]) == (before.end, after.start)
    return tight and before.kind == after.kind == "number" and before.bare


def check_list(atoms: Atoms, decimal_commas: bool) -> None:
    """Raise if a comma in a list may as well belong to a number."""
    for place in range(1, len(atoms) - 1):
        if is_in_a_number(atoms, place) and (
            decimal_commas or _PADDED.match(atoms[place + 1].text)
        ):
            raise Unreadable(_UNCLEAR)


def _repeating(digits: str, atoms: Atoms, place: int) -> tuple[Fraction, int]:
    """A bar over the last digits repeats them for ever."""
    point = "." not in digits and [atom.sign for atom in atoms[place : place + 1]] == ["."]
    period = _period(atoms[place + point]) if place + point < len(atoms) else ""
    if not period or not (point or "." in digits):
        return Fraction(digits), place
    shift = 10 ** len(digits.partition(".")[2])
    tail = Fraction(int(period), (10 ** len(period) - 1) * shift)
    return Fraction(digits) + tail, place + point + 1


def _period(atom: Atom) -> str:
    match atom:
        case Atom(text=r"\bar" | r"\dot", parts=[[Atom(kind="number", text=digits)]]):
            return digits if digits.isdecimal() else ""
    return ""
