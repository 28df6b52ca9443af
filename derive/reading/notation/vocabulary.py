"""One look over all the formulas of a note, to learn its author's habits before reading any."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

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
from derive.syntax import Atom, Atoms, split, walk
from derive.syntax.spellings import RELATIONS

SEPARATORS = frozenset({",", ";", "|", r"\|", *RELATIONS})
SET_SIGNS = (r"\cap", r"\cup", r"\setminus", r"\emptyset", r"\neg", r"\bigcup", r"\bigcap")
TRANSPOSES = ("T", "t", r"\top")

_NOT_MATHS = re.compile(r"\\(?:text\w*|math(?:rm|sf|it)|operatorname|label|tag|\w*ref|begin|end|mbox)\*?\{[^{}]*\}|\\[a-zA-Z]+")  # fmt: skip
_NEVER_INDICES = re.compile(r"[u-z]|\\.*")
_PRIME_TRANSPOSES = re.compile(r"prime \w+ (?:the |a )?(?:matrix )?transpos", re.IGNORECASE)
_LAYOUT = re.compile(r"(?:numerator|denominator) layout", re.IGNORECASE)
_LOG_BASE = re.compile(r"\blog(?:arithm)?s\b[^.]*?\bbase[ -](2|10|two|ten)\b", re.IGNORECASE)


def find_words(formulas: Iterable[str]) -> frozenset[str]:
    """Runs such as RSS, whose letters never stand alone, are names and no products."""
    runs = Counter(
        run for text in formulas for run in re.findall("[A-Za-z]+", _NOT_MATHS.sub(" ", text))
    )
    alone = {run for run in runs if len(run) == 1}
    mixed = Counter(char for run in runs for char in set(run))
    return frozenset(
        run
        for run in runs
        if len(run) > 2
        and len({char for char in run if char not in alone and mixed[char] < 3} - {"d"}) > 1
        and not re.fullmatch("[A-D]+|[a-d]+|[i-n]+|[u-z]+|[U-Z]+", run)
    )


def levels(atoms: Atoms) -> Iterator[Atoms]:
    """Each list of neighbours in a formula, subscripts aside."""
    yield atoms
    for atom in atoms:
        for inner in (*([] if is_symbol(atom) else atom.parts), atom.sup):
            if inner:
                yield from levels(inner)


def is_bracket(atom: Atom | None) -> bool:
    return atom is not None and atom.kind == "group" and atom.text in ("()", "[]", r"\{\}")


def has_separators(group: Atom) -> bool:
    return any(atom.sign in SEPARATORS for atom in group.parts[0])


def operands(atoms: Atoms) -> set[str]:
    """The letters that stand somewhere as a value: not alone, and before no bracket."""
    return {
        stem(unwrap(atom))
        for level in levels(atoms)
        for atom, after in pairwise([*level, None])
        if len(level) > 1 and atom and is_symbol(atom) and not is_bracket(after) and not atom.sub
    }


class Vocabulary:
    """Symbols are known here by their stems: the letter with its accents."""

    def __init__(self, formulas: list[Atoms], prose: str) -> None:
        self.index_letters = {"i", "j"}
        self._ends: defaultdict[str, list[Atom]] = defaultdict(list)  # upper limits of each index
        self.patterns: defaultdict[str, list[Pattern]] = defaultdict(list)
        self.upper_families: set[str] = set()
        self.from_zero: set[str] = set()  # families that have a member 0
        self.functions: dict[str, Atom] = {}  # with the brackets of their first call
        self.conditioned: set[str] = set()  # letters called with a bar, as p(x | y)
        self.values: set[str] = set()
        self.events: set[str] = set()  # letters that are joined like sets inside a probability
        self.defined: set[str] = set()  # letters that stand alone before `=`
        self.stems: set[str] = set()
        self.words = {
            atom.text for formula in formulas for atom in walk(formula) if atom.kind == "word"
        }
        self.variables: set[str] = set()  # letters that are declared, bounded or drawn
        self.drawn: set[str] = set()  # letters that stand before a tilde
        self.integrated: set[str] = set()  # letters that stand after a d
        self.two_weights: set[tuple[str, bool]] = (
            set()
        )  # bold and plain differ, with an index or not
        self.prime_transposes = bool(_PRIME_TRANSPOSES.search(prose))
        self.speaks_of_expectation = bool(re.search(r"expect|mean|varian|期待", prose, re.I))
        self.speaks_of_entropy = bool(
            re.search("entropy|information", prose, re.IGNORECASE)
        ) or any(
            a.text == "I" and is_bracket(b) and any(c.sign == ";" for c in b.parts[0])
            for f in formulas
            for a, b in pairwise(f)
        )
        self.discrete_uniform = bool(re.search(r"discrete uniform", prose, re.IGNORECASE))
        layout = _LAYOUT.search(prose)
        self.layout = layout[0].lower() if layout else ""
        base = _LOG_BASE.search(prose)
        self.log_base = base and {"two": 2, "ten": 10, "2": 2, "10": 10}[base[1].lower()]
        self.entropy_base: Atoms | None = None
        self.spellings: set[str] = set()
        self._primed_transposes = 0
        every = [(formula, list(levels(formula))) for formula in formulas]
        for _, found in every:
            for level in found:
                self._note_indices(level)
        for formula, found in every:
            self.values |= operands(formula)
            self.variables |= {atom.text for atom in formula if len(formula) == 1 and atom.bare}
            self.values |= {
                a.text for outer in walk(formula) if outer.kind == "sign" for a in outer.sup or []
            }
            self._note_formula(formula, found)
        taken = self.stems | set(re.findall(r"\b[i-m]\b(?!\.)", prose))
        self.spare_index = next((name for name in "ijklm" if name not in taken), r"\iota")
        for patterns in self.patterns.values():
            patterns.sort(key=lambda pattern: -pattern.count(None))
        self.prime_transposes |= bool(self._primed_transposes) and "transpose" not in self.spellings

    def _note_indices(self, level: Atoms) -> None:
        for place, atom in enumerate(level):
            if atom.sign in (r"\sum", r"\prod") and atom.sub:
                head = split(atom.sub, RELATIONS)
                for variable in head[0] if len(head[0]) != 2 else head[0][:1]:
                    indexes = (
                        any(spell(a.sub or []) == variable.text for a in walk(level[place + 1 :]))
                        and atom.sup
                        and atom.sub[-1].text == "1"
                    )
                    if variable.kind == "letter" and (
                        indexes or not _NEVER_INDICES.fullmatch(variable.text)
                    ):
                        self.index_letters.add(variable.text)
                        if len(head) == 2 and spell(head[1]) == "1" and len(atom.sup or []) == 1:
                            self._ends[variable.text] += [
                                a for a in atom.sup or [] if a.kind == "letter"
                            ]
            elif (
                atom.kind != "sign"
                and len(atom.sub or []) == 3
                and re.fullmatch("[i-nt][-+]1", spell(atom.sub or []))
            ):
                self.index_letters.add(spell(atom.sub or [])[0])
            elif atom.sign in ("=", r"\in") and place and level[place - 1].kind == "letter":
                rest = level[place + 1 : place + 8]
                rest = rest[0].parts[0] if rest and rest[0].text == r"\{\}" else rest
                counts = (
                    len(rest) > 2 and rest[0].kind == "number" and rest[1].sign in (",", r"\dots")
                )
                variable = level[place - 1]
                if counts and variable.bare and any(a.sign == r"\dots" for a in rest):
                    if not _NEVER_INDICES.fullmatch(variable.text) and variable.text.islower():
                        self.index_letters.add(variable.text)

    def _note_formula(self, formula: Atoms, found: list[Atoms]) -> None:
        weights: defaultdict[tuple[str, bool], set[bool]] = defaultdict(set)
        for level in found:
            if any(atom.sign == r"\dots" for atom in level):
                self._note_list(level)
            for place, atom in enumerate(level):
                after = level[place + 1] if place + 1 < len(level) else None
                self._note_transposes(atom, after)
                if atom.sign in SET_SIGNS:
                    beside = level[max(0, place - 1) : place + 2]
                    self.events |= {
                        a.text for a in beside if a.kind == "letter" and a.text.isupper()
                    }
                if atom.sign in (r"\sum", r"\prod") and atom.sub and atom.sub[-1].text == "0":
                    self.from_zero |= {a.text for a in walk(level[place:]) if a.sub}
                if is_symbol(atom):
                    symbol = unwrap(atom)
                    weights[stem(symbol), bool(symbol.sub or upper_index(symbol))].add(symbol.bold)
                    self._note_symbol(symbol, after)
                    alone = level is formula and (not place or level[place - 1].kind != "letter")
                    if alone and after and after.sign in ("=", ":=") and symbol.bare:
                        if not place or level[place - 1].sign in ("\\\\", ",", r"\quad"):
                            self.defined.add(letter(symbol))
        self.two_weights |= {key for key, seen in weights.items() if len(seen) > 1}

    def _note_transposes(self, atom: Atom, after: Atom | None) -> None:
        if atom.sup and atom.sup[-1].text in ("T", r"\top"):
            self.spellings.add("transpose")
        if atom.primes == 1 and after and after.kind != "sign":
            repeated = atom.text == after.text and not after.primes and atom.kind == "letter"
            self._primed_transposes += repeated or (atom.kind == "group" and not is_bracket(after))
            self._primed_transposes += atom.kind == "group" and is_bracket(after)

    def _note_symbol(self, symbol: Atom, after: Atom | None) -> None:
        name = stem(symbol)
        self.stems.add(name)
        if after and after.sign in (r"\in", r"\sim", "<", ">", r"\le", r"\ge"):
            self.variables.add(name)
        if after and after.sign == r"\sim":
            self.drawn.add(name)
        if after and letter(symbol) == "d" and is_symbol(after):
            self.integrated.add(stem(unwrap(after)))
        if name == r"\mathrm{log}" and symbol.sub and self.entropy_base is None:
            self.entropy_base = symbol.sub
        if symbol.sub:
            pattern = pattern_of(subscript_parts(symbol.sub), self.index_letters)
            if None in pattern and pattern not in self.patterns[name]:
                self.patterns[name].append(pattern)
            if [atom.text for atom in symbol.sub[1:]] == ["-", "1"]:
                self.from_zero.add(name)
        if (upper := upper_index(symbol)) and any(atom.kind == "letter" for atom in upper):
            self.upper_families.add(name)
        if after and after.text in ("()", "[]") and after.parts[0]:
            inner = after.parts[0]
            single = len(inner) == 1 and is_symbol(inner[0]) and after.sup is None
            if has_separators(after) or single:
                self.functions.setdefault(name, after)
            if letter(symbol) in ("p", "P", "Pr") and not any(
                atom.sign in RELATIONS for atom in walk(inner)
            ):
                if (
                    any(
                        atom.sign in SET_SIGNS or spell(atom.sup or []) in ("c", "C")
                        for atom in inner
                    )
                    or spell(inner) == r"\Omega"
                ):
                    self.events |= {
                        atom.text
                        for atom in walk(inner)
                        if re.fullmatch(r"[A-Z]|\\Omega", atom.text)
                    } - {"C", "N"} | {a.text for a in inner if a.text == "C"}
            if any(atom.sign == "|" for atom in inner):
                self.conditioned.add(letter(symbol))

    def _note_list(self, level: Atoms) -> None:
        """In a list with dots, the parts of a subscript that change are indices."""
        subscripts: defaultdict[str, list[Atoms]] = defaultdict(list)
        for place, atom in enumerate(level):
            if atom.sign == r"\dots":
                for near in walk(level[max(0, place - 6) : place + 7]):
                    if is_symbol(near) and (symbol := unwrap(near)).sub:
                        subscripts[stem(symbol)].append(symbol.sub or [])
        for name, found in subscripts.items():
            for first, last in pairwise(found):
                ends = subscript_parts(last)
                starts = subscript_parts(first, pairs=len(ends) == 2)
                if len(starts) != len(ends) or not all(map(could_be_index, starts + ends)):
                    continue
                shown = pattern_of(ends, self.index_letters)
                pattern = tuple(
                    label if spell(start) == label else None
                    for start, label in zip(starts, shown, strict=True)
                )
                counted = any(part[0].kind == "number" for part in starts)
                if None in pattern and counted and pattern not in self.patterns[name]:
                    self.patterns[name].append(pattern)
                if spell(first) == "0":
                    self.from_zero.add(name)

    def end_of(self, index: str, place: int) -> Atom | None:
        """The upper limit that the nearest sum over this index gives."""
        ends = self._ends.get(index, [])
        near = bisect(ends, place, key=lambda atom: atom.start)
        return min(
            ends[max(0, near - 1) : near + 1],
            key=lambda atom: abs(atom.start - place),
            default=None,
        )

    def subscript(self, name: str, sub: Atoms) -> tuple[str, list[Atoms]]:
        """The label and the indices in a subscript of `name`."""
        patterns = self.patterns.get(name, [])
        lengths = {len(pattern) for pattern in patterns}
        parts = subscript_parts(sub, pairs=2 in lengths)
        if spell(sub) != "0" or name in self.from_zero:
            for pattern in patterns:
                if len(pattern) == len(parts) and all(map(_fits, pattern, parts)):
                    indices = [p for label, p in zip(pattern, parts, strict=True) if label is None]
                    return "".join(filter(None, pattern)), indices
        return spell(sub), []


def _fits(label: str | None, part: Atoms) -> bool:
    return could_be_index(part) if label is None else spell(part) == label
