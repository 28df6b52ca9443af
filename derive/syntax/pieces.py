"""Cut one row into its pieces: formulas, arrows, and the words that stand between them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import takewhile

from derive.syntax.atoms import WIDE, Atom, Atoms, has, relates, split, walk
from derive.syntax.brackets import LAYOUT
from derive.syntax.spellings import ARROWS, BIG, BLANK, CONNECTIVES, OPERATORS, RELATIONS

PUNCTUATION = (",", ".", ";", ":")
JOINERS = {*OPERATORS, *RELATIONS}

_CALLED = re.compile(r"(?:^|\{)(?:p|P|Pr|E|I|1)\}?$")  # their brackets are never a remark
_LEADERS = (r"\dots", "-", ".")
_TYPED = 5  # a space wider than that between factors
_AHEAD = 60  # atoms that may show what a gap or comma means


@dataclass(eq=False)
class Piece:
    atoms: Atoms = field(default_factory=list)
    column: int = 0  # the number of `&` before its first relation, or else before its end
    words: bool = False  # it is prose, or an equation's number


def pieces(row: Atoms) -> list[Piece]:
    """Cut a row at gaps, prose, arrows and the commas between statements."""
    found, row = [Piece()], _with_its_number_apart(row)
    column, gap, related = 0, False, False
    for place, atom in enumerate(row):
        current, rest = found[-1].atoms, row[place + 1 : place + _AHEAD]
        if atom.sign in LAYOUT:
            column += atom.sign == "&"
            gap |= atom.sign != "&" or _parts_cells(atom, current, rest, column)
            continue
        gap |= atom.space >= WIDE and _is_set_apart(current, [atom, *rest])
        words = _is_prose(atom) and not _is_operand(atom, [] if gap else current, rest)
        if words or atom.sign in ARROWS:
            found += [Piece([atom], column, words), Piece()]
            gap = related = False
            continue
        if gap and current and not _binds(current, [atom, *rest]):
            found.append(Piece())
            related = False
        found[-1].atoms.append(atom)
        found[-1].column = found[-1].column if related else column
        gap, related = False, related or atom.sign in RELATIONS
    cut = (Piece(part, p.column, p.words) for p in found for part in _statements(p.atoms))
    return [piece for piece in cut if piece.atoms]


def is_label(atoms: Atoms) -> bool:
    """One bracket by itself, as around an equation's number or its reason."""
    return len(atoms) == 1 and atoms[0].text in ("()", "[]") and atoms[0].bare


def _with_its_number_apart(row: Atoms) -> Atoms:
    """An equation's number, typed behind a space or a leader: `a = b \\dots (2)`."""
    if len(row) < 4 or not (_is_a_number(row[0]) or _is_a_number(row[-1])):
        return row
    if _is_a_number(row[0]) and row[1].space >= _TYPED and _has_letters(row):
        row[1].space = WIDE
    leader = list(takewhile(lambda atom: atom.sign in _LEADERS, row[-2::-1]))
    body = row[: -1 - len(leader)]
    if not (_is_a_number(row[-1]) and relates(body)) or body[-1].sign in JOINERS:
        return row
    match leader:
        case []:
            apart = row[-1].space >= _TYPED and _has_letters(split(body, RELATIONS)[-1])
        case [one]:  # not the last factor of n (n - 1) ... (2)
            apart = one.sign == r"\dots" and body[-1].kind != "group"
        case _:
            apart = True
    return [*body, Atom("sign", r"\quad", body[-1].end, row[-1].start), row[-1]] if apart else row


def _is_a_number(label: Atom) -> bool:
    return is_label([label]) and all(a.kind == "number" or a.sign == "." for a in label.parts[0])


def _has_letters(atoms: Atoms) -> bool:
    return any(atom.kind == "letter" for atom in walk(atoms))


def _formula_in(atoms: Atoms) -> Atoms:
    """The formula with which these atoms begin."""
    return list(takewhile(lambda atom: atom.kind != "text" and atom.sign != r"\quad", atoms))


def _parts_cells(mark: Atom, before: Atoms, rest: Atoms, column: int) -> bool:
    """Whether an `&` parts two things, or only aligns one."""
    if mark.space or (before and before[-1].kind == "number" and relates(_formula_in(rest))):
        return True
    after = _formula_in(rest)
    if column > 1 and all(atom.kind == "word" for atom in after):  # words, in a column of their own
        return True
    return relates(before) and (column > 1 or relates(after) or is_label(after))


def _is_set_apart(before: Atoms, rest: Atoms) -> bool:
    """Typed spaces may also stand inside a product."""
    after = _formula_in(rest)
    if rest[0].kind == "text" or (relates(before) and is_label(_trim(after))):
        return True
    return (relates(before) or is_label(before)) and relates(after)


def _is_prose(atom: Atom) -> bool:
    inner = atom.parts[0] if atom.text == "()" else [atom]
    return bool(inner) and inner[0].kind == "text"


def _is_operand(atom: Atom, before: Atoms, rest: Atoms) -> bool:
    """Whether words are part of an expression, as in `2 \\times \\text{side length}`."""
    bracketed = atom.kind == "group"
    words = (atom.parts[0][0] if bracketed else atom).text.lower().split()
    after = next((other for other in rest if other.sign != "&"), None)
    if words[0][0] in "([),;" or words[-1][-1] in ":：":
        return False
    if before and before[-1].sign in JOINERS:
        return not (bracketed and after and not after.sign)
    connective = words[0].strip(",.") in CONNECTIVES
    if bracketed:
        if not before or before[-1].kind not in ("letter", "word", "command") or atom.space:
            return False
        return (
            not connective or before[-1].end == atom.start or bool(_CALLED.search(before[-1].text))
        )
    if connective:
        return False
    if after and after.space < WIDE and (after.sign in JOINERS or words[-1] == "of"):
        return True
    if not before or before[-1].sign or not atom.text.isascii():
        return False
    return before[-1].kind == "number" or (not relates(before) and relates(_formula_in(rest)))


def _binds(before: Atoms, rest: Atoms) -> bool:
    """Whether an expression goes on across a gap."""
    last, first = before[-1], rest[0]
    if first.text == "()" and all(
        a.kind in ("number", "text") or a.sign == "." for a in first.parts[0]
    ):
        return False
    if last.sign in JOINERS or last.sign in BIG or (last.kind == "word" and last.sub):
        return True
    if first.sign in RELATIONS:
        return not relates(before)  # it may go on with the chain in another column
    if first.sign == "-":
        return not (relates(before) and relates(_formula_in(rest)))
    closes_integral = first.text == "d" and has(before, r"\int", r"\iint")
    return first.sign in OPERATORS or (closes_integral and not relates(_formula_in(rest)))


def _statements(piece: Atoms) -> list[Atoms]:
    """`a = 1, b = 2` is two statements, but `i = 1, ..., n` and `a, b > 0` are one each."""
    statements: list[Atoms] = [[]]
    related = False
    for place, atom in enumerate(piece):
        related |= atom.sign in RELATIONS
        if related and atom.sign in PUNCTUATION and not _stays_inside(piece, place):
            statements.append([])
            related = False
        else:
            statements[-1].append(atom)
    return list(map(_trim, statements))


def _stays_inside(piece: Atoms, place: int) -> bool:
    """The mark of a list, a numeral, a ratio or a product."""
    if place + 1 == len(piece):
        return False
    before, mark, after = piece[place - 1 : place + 2]
    if before.kind == after.kind == "number" and mark.sign == ":":
        return True
    in_a_number = before.kind == "number" and mark.end == after.start and not after.space
    if in_a_number and (after.kind == "number" or after.text == r"\bar"):
        return True
    item = split(piece[place + 1 : place + _AHEAD], [","])[0]
    if mark.sign == "," and _parts_conditions(piece, place):
        return True
    if mark.sign == ",":
        is_remark = len(piece) == place + 2 and after.kind == "word" and after.text.islower()
        return r"\dots" in (before.sign, after.sign) or not (relates(item) or is_remark)
    multiplies = mark.sign == "." and after.kind not in ("unknown", "sign") and after.space < WIDE
    return multiplies and not relates(item)


def _parts_conditions(piece: Atoms, place: int) -> bool:
    """As the comma of `X | Y = y, Z = z \\sim F` does."""
    before = split(piece[max(0, place - _AHEAD) : place], [r"\sim"])[-1]
    after = split(piece[place : place + _AHEAD], ["|"])[0]
    return has(before, "|") and has(after, r"\sim")


def _ends_a_proof(piece: Atoms) -> bool:
    return piece[-1].sign == BLANK and not has(piece[-2:-1], *JOINERS)


def _trim(piece: Atoms) -> Atoms:
    while piece and (piece[-1].sign in PUNCTUATION or _ends_a_proof(piece)):
        piece = piece[:-1]
    while piece and piece[0].sign in PUNCTUATION:
        piece = piece[1:]
    return piece
