"""Lay a display out in rows, one for each step of a chain, with the faulty part marked."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from derive.render.report.maths.atoms import ROW_END, TAB, Atom, spell, width
from derive.render.report.maths.commands import OPERATORS, SPACES
from derive.render.report.maths.formulas import formula, loosened, pieces
from derive.render.report.maths.mathml import FAULTY, Untypeset
from derive.render.report.maths.parsing import parse
from derive.render.report.model import Check, Display, Formula, Row
from derive.results import Region, Step

MAX_LEFT = 20  # letters; a wider left side takes a row of its own

_TYPED_NUMBER = re.compile(r"\\q?quad\(\d+(?:\.\d+)*[a-z]?\)")

Position = tuple[int, int]


def start(region: Region) -> Position:
    return region.line, region.column


def end(region: Region) -> Position:
    return region.end_line, region.end_column


@dataclass(frozen=True)
class Typesetter:
    """Sets one formula of a note."""

    source: str
    region: Callable[[int, int], Region]  # where a span of the source was written
    checks: tuple[Check, ...]
    numbers: Mapping[str, str]

    def inline(self) -> Formula:
        try:
            found = pieces(self._marked(parse(self.source, self.numbers)), display=False)
        except Untypeset:
            found = ()
        return Formula(self.source, found, checks=self.checks)

    def display(self, numbers: Sequence[tuple[int, str]] = ()) -> Display:
        """`numbers` are those of the rows that end at some offsets."""
        try:
            atoms = list(loosened(list(_unwrapped(parse(self.source, self.numbers)))))
            for offset, number in numbers:
                tag = Atom(rf"(\text{{{number}}})", offset, offset, 0, "tag")
                atoms.insert(sum(atom.start < offset for atom in atoms), tag)
            signs = {check: self._sign(check.step, atoms) for check in self.checks} if atoms else {}
            rows = [row for line in _lines(atoms) for row in self._rows(line, signs)]
            if sum(len(row.checks) for row in rows) == len(self.checks):
                return Display(rows)
        except Untypeset:
            pass
        line = self.region(0, 1).line
        tags = ", ".join(rf"(\text{{{number}}})" for _, number in numbers)
        shown = formula(tags) if tags else None
        return Display([Row(None, Formula(self.source), shown, line, list(self.checks))])

    def _place(self, atom: Atom) -> Region:
        return self.region(atom.start, atom.end)

    def _sign(self, step: Step, atoms: Sequence[Atom]) -> Atom:
        """The atom that is a step's sign, or holds it."""
        visible = [atom for atom in atoms if atom.tex not in (ROW_END, TAB)] or atoms
        holders = [
            atom
            for atom in visible
            if start(place := self._place(atom)) <= start(step) < end(place)
        ]
        return next((a for a in holders if a.kind == "relation"), (holders or visible)[0])

    def _rows(self, line: list[Atom], signs: Mapping[Check, Atom]) -> Iterator[Row]:
        line, number = _numbered(line)
        here = [(check, sign) for check, sign in signs.items() if sign in line]
        cuts = {
            line.index(sign)
            for (earlier, first), (check, sign) in pairwise(here)
            if sign.kind == "relation"
            and sign is not first
            and earlier.step.right == check.step.left
        }
        edges = [0, *sorted(cuts), len(line)]
        cells = [
            cell
            for low, high in pairwise(edges)
            for cell in _cells(line[low:high], [sign for _, sign in here])
        ]
        for left, right in cells:
            atoms = [*(left or ()), *right]
            checks = [check for check, sign in here if sign in atoms]
            opening = start(self._place(atoms[0]))
            within = any(start(check.step) <= opening < end(check.step) for check in self.checks)
            yield Row(
                None if left is None else self._cell(left),
                self._cell(right),
                self._cell(number) if number and right is cells[-1][1] else None,
                checks[0].step.line if checks else opening[0],
                checks,
                continues=within and not checks,
            )

    def _cell(self, atoms: Sequence[Atom]) -> Formula:
        return Formula("", pieces(self._marked(atoms), display=True))

    def _marked(self, atoms: Sequence[Atom]) -> list[Atom]:
        """Mark what a fix changes or, where there is no fix, the right side."""
        faults = [
            region
            for step in (check.step for check in self.checks)
            if step.verdict == "refuted" or (step.suspect and step.fix)
            for region in (step.fix.edits if step.fix else [step])
        ]
        if not faults:
            return list(atoms)

        def is_faulty(atom: Atom) -> bool:
            is_layout = atom.kind in ("relation", "tag") or atom.tex in (ROW_END, TAB, *SPACES)
            return not is_layout and any(_touches(self._place(atom), fault) for fault in faults)

        marked = []
        for faulty, group in groupby(loosened(atoms), is_faulty):
            run = list(group)
            marked += _terms_marked(run) if faulty else run
        return marked


def _touches(place: Region, fault: Region) -> bool:
    """An insertion touches both its neighbours."""
    if start(fault) == end(fault):
        return start(place) <= start(fault) <= end(place)
    return start(place) < end(fault) and start(fault) < end(place)


def _terms_marked(atoms: list[Atom]) -> list[Atom]:
    """Each term by itself, so that a line can still break at the signs between them."""
    if all(atom.tex in OPERATORS for atom in atoms):
        return [replace(atom, tex=rf"\mathbin{{{FAULTY}{{{atom.tex}}}}}") for atom in atoms]
    marked = []
    for is_sign, group in groupby(atoms, lambda atom: atom.tex in OPERATORS):
        term = list(group)
        whole = Atom(f"{FAULTY}{{{spell(term)}}}", term[0].start, term[-1].end, width(term))
        marked += term if is_sign else [whole]
    return marked


def _unwrapped(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """The atoms, with the rows of each alignment that opens a row in its place."""
    opens_row = True
    for atom in atoms:
        if atom.kind == "alignment" and opens_row:
            yield from _unwrapped(atom.parts)
        else:
            yield atom
        opens_row = atom.tex == ROW_END or (opens_row and atom.kind == "tag")


def _lines(atoms: Sequence[Atom]) -> list[list[Atom]]:
    """The lines that show something. One that has only a number joins the line above."""
    lines: list[list[Atom]] = []
    waiting: list[Atom] = []
    for is_end, group in groupby(atoms, lambda atom: atom.tex == ROW_END):
        line = list(group)
        if is_end:
            continue
        if any(atom.kind != "tag" and atom.tex != TAB for atom in _numbered(line)[0]):
            lines.append([*line, *waiting])
            waiting = []
        else:
            (lines[-1] if lines else waiting).extend(atom for atom in line if atom.tex != TAB)
    return lines


def _numbered(line: list[Atom]) -> tuple[list[Atom], list[Atom]]:
    r"""A line without its number, and the number: a tag, or a typed `\quad (3)`."""
    tags = [replace(atom, kind="symbol") for atom in line if atom.kind == "tag"]
    line = [atom for atom in line if atom.kind != "tag"]
    if not tags and _TYPED_NUMBER.fullmatch(spell(line[-4:])):
        return line[:-4], line[-3:]
    return line, tags[:1]


def _cells(line: list[Atom], signs: Sequence[Atom]) -> list[tuple[list[Atom] | None, list[Atom]]]:
    """Cut a line at its `&`, or else at its first step's sign."""
    tabs = [index for index, atom in enumerate(line) if atom.tex == TAB]
    steps = [index for index, atom in enumerate(line) if atom.kind == "relation" and atom in signs]
    if not tabs and not steps:
        return [([] if line[0].tex in OPERATORS or line[0].kind == "relation" else None, line)]
    cut = (tabs or steps)[0]
    if steps and (steps[0] == 0 or cut == steps[0] + 1):
        cut = steps[0]
    left, right = line[:cut], list(_spaced(line[cut:]))
    if not right:
        return [(None, left)]
    if width(left) <= MAX_LEFT:
        return [(left, right)]
    return [(None, left), ([], right)] if tabs else [(None, line)]


def _spaced(atoms: Sequence[Atom]) -> Iterator[Atom]:
    """A gap for each `&` that stands between two statements, and nothing for the others."""
    for before, atom, after in zip([None, *atoms], atoms, [*atoms[1:], None], strict=False):
        if atom.tex != TAB:
            yield atom
        elif before and after and "relation" not in (before.kind, after.kind):
            yield replace(atom, tex=r"\quad")
