"""Which subscripts of a note are indices, as in `x_i`, and which are labels, as in `x_{max}`."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter, defaultdict
from itertools import pairwise

from derive.reading.notation.reach import OPTIMA
from derive.reading.notation.symbols import (
    Pattern,
    could_be_index,
    is_symbol,
    letter,
    pattern_of,
    spell,
    stem,
    subscript_parts,
    unwrap,
    upper_index,
)
from derive.syntax import Atom, Atoms, has, split, walk
from derive.syntax.spellings import RELATIONS

_SUMS = (r"\sum", r"\prod")
_UNLIKELY_INDEX = re.compile(r"[u-z]|\\.*")
_NEIGHBOUR = re.compile("[i-nt][-+]1")
_STEP = re.compile(r"(?:[i-nt]|\\ell ?)(?:[-+]1)?")
_ENTRY = re.compile("[ij],?[kl]|[kl],?[ij]")
_BLOCKS = ("11", "12", "21", "22")
_NEAR_DOTS = 6  # atoms on either side


class Indexing:
    """Symbols are known here by their stems. A level is one list of neighbours in a formula."""

    def __init__(self, levels: list[Atoms]) -> None:
        self.letters = {"i", "j"}
        self.patterns: defaultdict[str, list[Pattern]] = defaultdict(list)
        self.upper_families: set[str] = set()  # written as x^{(i)}
        self.iterates: set[str] = set()  # written as x^{k+1} = x^k + ..., or bold as x^k
        self.maybe_iterates: set[str] = set()  # written with a superscript 0 or 1
        self._superscripts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._from_zero: set[str] = set()  # families that have a member 0
        self._ends: defaultdict[str, list[Atom]] = defaultdict(list)  # each index's upper limits
        for level in levels:
            self._find_letters(level)
        self._note_instances(levels)
        for level in levels:
            self._find_families(level)
        for patterns in self.patterns.values():
            patterns.sort(key=lambda pattern: -pattern.count(None))

    def subscript(self, name: str, sub: Atoms) -> tuple[str, list[Atoms]]:
        """The label and the indices in a subscript of `name`."""
        if ends := _run_ends(sub):
            return ":", ends
        patterns = self.patterns.get(name, [])
        parts = subscript_parts(sub, pairs=any(len(pattern) == 2 for pattern in patterns))
        if spell(sub) != "0" or name in self._from_zero:
            for pattern in patterns:
                if len(pattern) == len(parts) and all(map(_fits, pattern, parts)):
                    indices = [p for label, p in zip(pattern, parts, strict=True) if label is None]
                    return _label(pattern, patterns), indices
        return spell(sub), []

    def names_a_block(self, name: str, sup: Atoms) -> bool:
        """`A^{12}` is no power in a note that also has `A^{11}` and `A^{22}`."""
        return spell(sup) in _BLOCKS and {"11", "22"} <= self._superscripts[name].keys()

    def names_a_version(self, name: str) -> bool:
        """`Y^0` is written again and again, more often than any true power of Y."""
        counts = self._superscripts[name]
        return counts["0"] > max([1, *(n for sup, n in counts.items() if sup not in ("0", "1"))])

    def end_of(self, index: str, place: int) -> Atom | None:
        """The upper limit that the nearest sum over this index gives."""
        ends = self._ends.get(index, [])
        after = bisect(ends, place, key=lambda atom: atom.start)
        nearest = ends[max(0, after - 1) : after + 1]
        return min(nearest, key=lambda atom: abs(atom.start - place), default=None)

    def _find_letters(self, level: Atoms) -> None:
        for place, atom in enumerate(level):
            if atom.sub and atom.sign in _SUMS:
                self._note_sum(atom, atom.sub, level[place + 1 :])
            elif (
                atom.sub and atom.text in OPTIMA and _picks_a_member(atom.sub, level[place:])
            ) or (atom.sub and not atom.sign and _is_neighbour(atom.sub)):
                self.letters.add(atom.sub[0].text)
            elif atom.sub and not atom.sign and _ENTRY.fullmatch(spell(atom.sub)):
                self.letters.update(index.text for index in atom.sub if not index.sign)
            elif place and atom.sign in ("=", r"\in"):
                self._note_count(level[place - 1], level[place + 1 : place + 8])

    def _note_instances(self, levels: list[Atoms]) -> None:
        """k is an index where several letters have it, and have a 1 in its place too."""
        subscripts: defaultdict[str, set[str]] = defaultdict(set)
        for atom in (a for level in levels for a in level if a.kind == "letter" and a.sub):
            subscripts[stem(atom)].add(spell(atom.sub))
        families = [name for name, own in subscripts.items() if {"k", "1"} <= own]
        if "k" not in self.letters and families[1:]:
            self.letters.add("k")
            self._from_zero.update(families)

    def _note_sum(self, sign: Atom, sub: Atoms, body: Atoms) -> None:
        variables, *limits = split(sub, RELATIONS)
        from_one = [spell(limit) for limit in limits] == ["1"]
        for variable in variables[:1] if len(variables) == 2 else variables:
            name = variable.text
            if variable.kind != "letter":
                continue
            counts = sign.sup and sub[-1].text == "1"
            if _UNLIKELY_INDEX.fullmatch(name) and not (counts and _subscripts(name, body)):
                continue
            self.letters.add(name)
            if from_one and sign.sup and [atom.kind for atom in sign.sup] == ["letter"]:
                self._ends[name] += sign.sup

    def _note_count(self, variable: Atom, values: Atoms) -> None:
        """`k = 1, ..., K`."""
        values = values[0].parts[0] if values and values[0].text == r"\{\}" else values
        if len(values) < 3 or values[0].kind != "number" or values[1].sign not in (",", r"\dots"):
            return
        likely = variable.text.islower() and not _UNLIKELY_INDEX.fullmatch(variable.text)
        if likely and variable.kind == "letter" and variable.bare and has(values, r"\dots"):
            self.letters.add(variable.text)

    def _find_families(self, level: Atoms) -> None:
        self._note_lists(level)
        for place, atom in enumerate(level):
            if atom.sign in _SUMS and atom.sub and atom.sub[-1].text == "0":
                self._from_zero |= {member.text for member in walk(level[place:]) if member.sub}
            elif is_symbol(atom):
                self._note_member(unwrap(atom))
                if atom.sup:
                    self._note_superscript(unwrap(atom), level[place + 1 : place + 5])
            elif atom.kind == "table":
                self._note_table([split(row, ["&"]) for row in atom.parts])

    def _note_table(self, rows: list[list[Atoms]]) -> None:
        """Its first column and its diagonal may be lists with dots."""
        self._note_lists([atom for row in rows for atom in row[0]])
        diagonal = (row[place] for place, row in enumerate(rows) if place < len(row))
        self._note_lists([atom for cell in diagonal for atom in cell])

    def _note_lists(self, level: Atoms) -> None:
        near_dots = _subscripts_near_dots(level)
        for pair in pairwise(level) if near_dots else ():  # a_0 x_0 + a_1 x_1 + ...
            if all(is_symbol(atom) and spell(atom.sub) == "0" for atom in pair):
                self._from_zero.update(stem(unwrap(atom)) for atom in pair)
        for name, subscripts in near_dots.items():
            for first, last in pairwise(subscripts):
                self._note_ends(name, first, last)

    def _note_member(self, symbol: Atom) -> None:
        if symbol.sup:
            self._superscripts[stem(symbol)][symbol.sup[0].text] += 1
        if symbol.sub and _run_ends(symbol.sub):
            self._add(stem(symbol), (None,))
        elif symbol.sub:
            self._add(stem(symbol), pattern_of(subscript_parts(symbol.sub), self.letters))
            if [atom.text for atom in symbol.sub[1:]] == ["-", "1"]:
                self._from_zero.add(stem(symbol))
        if any(atom.kind == "letter" for atom in upper_index(symbol) or []):
            self.upper_families.add(stem(symbol))

    def _note_superscript(self, symbol: Atom, after: Atoms) -> None:
        """Nobody writes a power 0 or 1, or raises a vector."""
        name, sup = stem(symbol), spell(symbol.sup)
        step = _STEP.fullmatch(sup)
        rest = [atom for atom in after if atom.sign != "&"]
        recurs = [(atom.text, spell(atom.sup)) for atom in rest[:2]] == [("=", ""), (name, sup[:1])]
        vector = symbol.bold and letter(symbol).lstrip("\\").islower() and sup != "t"
        if name == "e" or not (step or sup in ("0", "1")):
            return
        if (step and vector) or (recurs and sup[1:] and has(rest[2:3], "+", "-")):
            self.iterates.add(name)
        elif not step:
            self.maybe_iterates.add(name)

    def _note_ends(self, name: str, first: Atoms, last: Atoms) -> None:
        """In a list with dots, the parts of a subscript that change are indices."""
        ends = subscript_parts(last)
        starts = subscript_parts(first, pairs=len(ends) == 2)
        if len(starts) != len(ends) or not all(map(could_be_index, starts + ends)):
            return
        if any(part[0].kind == "number" for part in starts + ends):
            shown = zip(starts, pattern_of(ends, self.letters), strict=True)
            self._add(name, tuple(end if spell(start) == end else None for start, end in shown))
        if spell(first) == "0":
            self._from_zero.add(name)

    def _add(self, name: str, pattern: Pattern) -> None:
        if None in pattern and pattern not in self.patterns[name]:
            self.patterns[name].append(pattern)


def _label(pattern: Pattern, patterns: list[Pattern]) -> str:
    """Where `a_{i1}` must be told from `a_{1i}`, the label keeps a place for each index."""
    rivals = (other for other in patterns if other != pattern and len(other) == len(pattern))
    label = "".join(filter(None, pattern))
    if any("".join(filter(None, other)) == label for other in rivals):
        return "".join(part or r"{\circ}" for part in pattern)
    return label


def _run_ends(sub: Atoms) -> list[Atoms]:
    """The 1 and t of `y_{1:t}`."""
    ends = split(sub, [":"]) if len(sub) > 2 else []
    return ends if len(ends) == 2 and all(map(could_be_index, ends)) else []


def _is_neighbour(sub: Atoms) -> bool:
    return len(sub) == 3 and bool(_NEIGHBOUR.fullmatch(spell(sub)))


def _picks_a_member(sub: Atoms, body: Atoms) -> bool:
    """`\\max_k c_k`."""
    name = sub[0].text
    return name in ("i", "j", "k", "l", "m", "n") and _subscripts(name, body[1:])


def _subscripts(name: str, atoms: Atoms) -> bool:
    return any(
        part.text == name for atom in walk(atoms) if not atom.sign for part in atom.sub or []
    )


def _subscripts_near_dots(level: Atoms) -> dict[str, list[Atoms]]:
    found: defaultdict[str, list[Atoms]] = defaultdict(list)
    for place, atom in enumerate(level):
        if atom.sign == r"\dots":
            near = walk(level[max(0, place - _NEAR_DOTS) : place + _NEAR_DOTS + 1])
            for symbol in map(unwrap, filter(is_symbol, near)):
                if symbol.sub:
                    found[stem(symbol)].append(symbol.sub)
    return found


def _fits(label: str | None, part: Atoms) -> bool:
    return could_be_index(part) if label is None else spell(part) == label
