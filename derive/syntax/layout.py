"""Find the chains in a formula: its rows joined, its separate statements and remarks apart."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.syntax.atoms import Atom, Atoms, relates, split
from derive.syntax.brackets import LAYOUT, repeats
from derive.syntax.spellings import ARROWS, OPERATORS, RELATIONS

_PUNCTUATION = (",", ".", ";", ":")
_JOINERS = {*OPERATORS, *RELATIONS}


@dataclass(eq=False)
class Chain:
    """Sides with a relation sign between each two. The first side is empty if the chain opens
    with a sign, and so goes on from an earlier formula."""

    sides: list[Atoms] = field(default_factory=lambda: [[]])
    signs: Atoms = field(default_factory=list)
    lead: str = ""  # the words just before it in the formula
    arrow: Atom | None = None  # the implication that leads to it
    beside: Chain | None = None  # the chain that opens its row, if that is another
    remarks: str = ""  # the words in its margin

    def extend(self, atoms: Atoms) -> None:
        last = self.sides[-1] or self.signs
        if last and atoms and repeats(last[-1], atoms[0]):
            last.pop()
            if last is self.signs:
                self.sides.pop()
        for atom in atoms:
            if atom.sign in RELATIONS:
                self.signs.append(atom)
                self.sides.append([])
            else:
                self.sides[-1].append(atom)

    @property
    def unfinished(self) -> bool:
        last = self.sides[-1]
        return last[-1].sign in OPERATORS if last else bool(self.signs)


def chains(atoms: Atoms) -> list[Chain]:
    found: list[Chain] = []
    main: Chain | None = None
    arrow: Atom | None = None
    for row in split(atoms, ["\\\\"]):
        lead, opens_row = "", True
        for piece in _pieces(row):
            first = piece[0]
            if _is_remark(piece, opens_row):
                lead = f"{lead} {' '.join(_words(piece))}".strip()
                if main and not opens_row:
                    main.remarks += f" {lead}"
                continue
            if first.sign in ARROWS:
                arrow, opens_row = first, True
                continue
            if main and not arrow and _goes_on(main, piece, opens_row):
                main.extend(piece)
            else:
                chain = Chain(lead=lead, arrow=arrow, beside=None if opens_row else main)
                chain.extend(piece)
                found.append(chain)
                main = chain if opens_row else main
            lead, arrow, opens_row = "", None, False
    return found


def continues(before: Atoms, after: Atoms) -> bool:
    """Whether a display that directly follows another finishes its last expression."""
    last = [piece for piece in _pieces(before) if not _is_remark(piece, False)][-1:]
    first = next((atom for atom in after if atom.sign not in LAYOUT), None)
    if not last or first is None:
        return False
    return last[0][-1].sign in _JOINERS or first.sign in _opening_signs(after)


def _opening_signs(atoms: Atoms) -> set[str]:
    """A minus may well open a new equation."""
    return _JOINERS - {"-"} if relates(atoms) else _JOINERS


def _goes_on(chain: Chain, piece: Atoms, opens_row: bool) -> bool:
    if piece[0].sign in RELATIONS or chain.unfinished:
        return True
    if not opens_row:
        return False
    return piece[0].sign in _opening_signs(piece) or not relates(piece)


def _words(piece: Atoms) -> list[str]:
    inner = piece[0].parts[0] if piece[0].kind == "group" else piece
    return [atom.text for atom in inner if atom.kind in ("text", "word")]


def _is_remark(piece: Atoms, opens_row: bool) -> bool:
    """Prose, or an equation's number or reason in the margin."""
    first = piece[0]
    if first.kind == "text" or (not opens_row and all(atom.kind == "word" for atom in piece)):
        return True
    return not opens_row and len(piece) == 1 and first.text in ("()", "[]") and first.bare


def _is_bracketed_prose(atom: Atom) -> bool:
    return atom.text == "()" and bool(atom.parts[0]) and atom.parts[0][0].kind == "text"


def _pieces(row: Atoms) -> list[Atoms]:
    """Cut a row at gaps, prose, arrows and the commas between statements."""
    pieces: list[Atoms] = [[]]
    gap = False
    for atom in row:
        current = pieces[-1]
        if atom.sign in LAYOUT:
            gap |= atom.sign != "&" or relates(current)
            continue
        if atom.kind == "text" or atom.sign in ARROWS or _is_bracketed_prose(atom):
            pieces += [[atom], []]
        elif gap and current and not _binds(current[-1], atom):
            pieces.append([atom])
        else:
            current.append(atom)
        gap = False
    statements = (part for piece in pieces for part in _statements(piece))
    return [trimmed for part in statements if (trimmed := _trim(part))]


def _binds(before: Atom, after: Atom) -> bool:
    numbering = after.text == "()" and all(
        atom.kind in ("number", "text") or atom.sign == "." for atom in after.parts[0]
    )
    return not numbering and (before.sign in _JOINERS or after.sign in _JOINERS)


def _statements(piece: Atoms) -> list[Atoms]:
    """`a = 1, b = 2` is two statements, but `i = 1, ..., n` and `a, b > 0` are one each."""
    statements: list[Atoms] = [[]]
    related = False
    for place, atom in enumerate(piece):
        related |= atom.sign in RELATIONS
        if related and atom.sign in _PUNCTUATION and not _in_list(piece, place):
            statements.append([])
            related = False
        else:
            statements[-1].append(atom)
    return statements


def _in_list(piece: Atoms, comma: int) -> bool:
    if piece[comma].sign != "," or comma + 1 == len(piece):
        return False
    item = split(piece[comma + 1 : comma + 40], [","])[0]
    dotted = r"\dots" in (piece[comma - 1].sign, piece[comma + 1].sign)
    return dotted or not relates(item)


def _trim(piece: Atoms) -> Atoms:
    while piece and piece[-1].sign in _PUNCTUATION:
        piece = piece[:-1]
    while piece and piece[0].sign in _PUNCTUATION:
        piece = piece[1:]
    return piece
