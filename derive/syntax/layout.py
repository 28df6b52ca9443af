"""Find the chains in a formula: its rows joined, its separate statements and remarks apart."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derive.syntax.atoms import NEW_ROW, WIDE, Atom, Atoms, has, relates, split, walk
from derive.syntax.brackets import LAYOUT, repeats
from derive.syntax.pieces import JOINERS, PUNCTUATION, Piece, is_label, pieces
from derive.syntax.spellings import ARROWS, CONGRUENT, IN_LAW, MODULO, OPERATORS, RELATIONS


class Margin(NamedTuple):
    """Words or a formula that stand beside a chain."""

    step: int  # the place of the sign that it follows; -1 before the first
    atoms: Atoms
    between_rows: bool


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
    margins: list[Margin] = field(default_factory=list)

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
    layout, rows = _Layout(), list(filter(None, split(atoms, ["\\\\"])))
    for row, next_row in pairwise([*rows, []]):
        layout.take(row, _first_sign(next_row))
    for chain in layout.found:
        _join_conditions(chain)
        _skip_elided_sides(chain)
        _mark_congruences(chain)
        _mark_equal_laws(chain)
    return layout.found


def continues(before: Atoms, after: Atoms) -> bool:
    """Whether a display that directly follows another finishes its last expression."""
    formulas = (p.atoms for p in pieces(split(before, ["\\\\"])[-1] or before))
    last = [atoms for atoms in formulas if atoms[0].kind != "text" and not is_label(atoms)][-1:]
    return bool(last) and (last[0][-1].sign in JOINERS or _opens_with_a_joiner(after))


def _first_sign(row: Atoms) -> str:
    return next((atom.sign for atom in row if atom.sign not in LAYOUT), "")


def _is_a_sentence(row: list[Piece]) -> bool:
    """It opens with words, or with a short formula of which words in its own cell speak."""
    match row:
        case [first, second, *_] if second.words and second.column == first.column:
            subject, words = first.atoms, second.atoms[0]
            goes_on = words.kind == "text" and words.space < WIDE and words.text[:1] not in "(["
            return first.words or (goes_on and len(subject) == 1 and len(words.text.split()) > 3)
    return bool(row) and row[0].words


def _opens_with_a_joiner(atoms: Atoms) -> bool:
    """A minus may well open a new equation."""
    sign = _first_sign(atoms)
    return sign in JOINERS and not (sign in ("-", r"\pm", r"\mp") and relates(atoms))


class _Layout:
    """Takes the rows in order. The main chain is the one that the next row may go on with."""

    def __init__(self) -> None:
        self.found: list[Chain] = []
        self._main: Chain | None = None
        self._arrow: Atom | None = None
        self._columns: dict[int, Chain] = {}  # the chains in earlier rows, by their sign's column
        self._head_alone = False  # the main chain's first side had a row to itself
        self._aligned = self._stopped = False  # the last row had an `&`; ended in punctuation

    def take(self, row: Atoms, next_sign: str) -> None:
        cut, lead = pieces(row), ""
        last: Chain | None = None  # in this row
        columns: dict[int, Chain] = {}
        only_words = _is_a_sentence(cut) and not any(relates(p.atoms) for p in cut)
        for place, piece in enumerate(cut):
            if piece.atoms[0].sign in ARROWS:
                self._arrow, last = piece.atoms[0], None
            elif self._is_remark(cut, place, last, next_sign):
                lead = f"{lead} {_words(piece.atoms)}".strip()
                self._remark(piece, lead if last else "", only_words)
            else:
                chain = self._continued(piece, last, lead)
                opens_row = not (chain or last or lead or only_words)
                if opens_row and self._multiplies(row, piece, next_sign):
                    chain, piece.atoms[0].space = self._main, NEW_ROW
                chain = chain or self._open(piece, lead, beside=bool(last) or only_words)
                chain.extend(piece.atoms)
                if chain.beside:
                    _add_margin(chain.beside, piece.atoms, only_words)
                if relates(piece.atoms):
                    columns.setdefault(piece.column, chain)
                last, lead, self._arrow = chain, "", None
        self._columns |= columns
        self._aligned = has(row, "&")
        self._stopped = _first_sign(row[::-1]) in PUNCTUATION or only_words

    def _is_remark(self, cut: list[Piece], place: int, last: Chain | None, next_sign: str) -> bool:
        """Prose, an equation's number or reason, or dots for rows that are left out."""
        atoms = cut[place].atoms
        if cut[place].words:
            return True
        if last:
            return is_label(atoms) or all(atom.kind == "word" for atom in atoms)
        if all(atom.sign == r"\dots" for atom in atoms):
            return next_sign not in OPERATORS and not (self._main and self._main.unfinished)
        after = cut[place + 1].atoms if cut[place + 1 :] else []
        return is_label(atoms) and relates(after) and after[0].sign not in JOINERS

    def _remark(self, piece: Piece, words: str, between_rows: bool) -> None:
        if self._main:
            self._main.remarks += f" {words}" * bool(words)
            _add_margin(self._main, piece.atoms, between_rows)
        for atom in piece.atoms:
            for inner in filter(relates, atom.parts if atom.kind == "text" else ()):
                for chain in chains(inner):
                    chain.lead, chain.beside = chain.lead or atom.text, self._main
                    self.found.append(chain)

    def _continued(self, piece: Piece, last: Chain | None, lead: str) -> Chain | None:
        """The chain that a sign, on this piece or before it, ties it to."""
        main = self._main
        if self._arrow or not main:
            return None
        if piece.atoms[0].sign in RELATIONS:
            in_column = self._columns.get(piece.column) if piece.column > 1 else None
            if in_column and in_column.beside and (last or self._is_beyond_main(piece.column)):
                return in_column
            return last if last and last.signs else main
        if (last or main).unfinished:
            return last or main
        return main if not last and _opens_with_a_joiner(piece.atoms) else None

    def _is_beyond_main(self, column: int) -> bool:
        return any(chain is self._main and own < column for own, chain in self._columns.items())

    def _multiplies(self, row: Atoms, piece: Piece, next_sign: str) -> bool:
        """Whether a row with no sign at all is one more factor of the row above."""
        if not self._main or self._arrow or self._stopped or relates(piece.atoms):
            return False
        in_left_column = self._aligned and row[0].sign not in LAYOUT
        heads_a_chain = self._head_alone and bool(self._main.signs) and next_sign in RELATIONS
        return not (in_left_column or heads_a_chain or piece.atoms[0].kind == "number")

    def _open(self, piece: Piece, lead: str, beside: bool) -> Chain:
        chain = Chain(lead=lead, arrow=self._arrow, beside=self._main if beside else None)
        self.found.append(chain)
        if not chain.beside:
            self._main, self._head_alone = chain, not relates(piece.atoms)
        return chain


def _add_margin(chain: Chain, atoms: Atoms, between_rows: bool) -> None:
    chain.margins.append(Margin(len(chain.signs) - 1, atoms, between_rows))


def _words(atoms: Atoms) -> str:
    inner = atoms[0].parts[0] if atoms[0].kind == "group" else atoms
    return " ".join(atom.text for atom in inner if atom.kind in ("text", "word"))


def _join_conditions(chain: Chain) -> None:
    """All of `X | N = n` is the subject of the law after it, with or without brackets."""
    signs, first = [sign.sign for sign in chain.signs], chain.sides[0]
    if r"\sim" not in signs:
        return
    if is_label(first) and has(first[0].parts[0], "|"):
        chain.sides[0] = first[0].parts[0]
    count = signs.index(r"\sim")
    barred = [has(side, "|") for side in chain.sides[: count + 1]]
    for _ in range(count if barred[0] and not any(barred[1:]) else 0):
        chain.sides[0] += [chain.signs.pop(0), *chain.sides.pop(1)]


def _skip_elided_sides(chain: Chain) -> None:
    """`a = \\dots = b` says that a equals b, by steps that it leaves out."""
    for place in range(len(chain.signs) - 1, 0, -1):
        side, signs = chain.sides[place], chain.signs[place - 1 : place + 1]
        if [atom.sign for atom in side] == [r"\dots"] and signs[0].sign == signs[1].sign:
            del chain.sides[place], chain.signs[place - 1]
            margins = (m._replace(step=m.step - (m.step >= place - 1)) for m in chain.margins)
            chain.margins = [*margins, Margin(place - 2, side, between_rows=True)]


def _mark_congruences(chain: Chain) -> None:
    """A modulus at the end holds for all the chain. `7 \\bmod 3` is only a remainder."""
    ends = [chain.sides[-1], *(margin.atoms for margin in chain.margins)]
    moduli = {atom.text for end in ends for atom in walk(end)} & MODULO
    if moduli - {r"\bmod"} or (moduli and has(chain.signs, r"\equiv")):
        for sign in chain.signs:
            if sign.sign in ("=", r"\equiv"):
                sign.respell(CONGRUENT)


def _mark_equal_laws(chain: Chain) -> None:
    """`X \\overset{d}{=} Y` does not let one stand for the other."""
    for sign in chain.signs:
        marks = sign.sup or sign.sub or []
        if sign.sign == "=" and len(marks) == 1 and marks[0].text in IN_LAW:
            sign.respell(CONGRUENT)
