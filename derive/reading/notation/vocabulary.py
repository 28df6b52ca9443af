"""One look over all the formulas of a note, to learn its author's habits before reading any."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest

from derive.reading.notation.indexing import Indexing
from derive.reading.notation.punctuation import has_separators, is_bracket
from derive.reading.notation.symbols import is_symbol, letter, spell, stem, unwrap, upper_index
from derive.syntax import Atom, Atoms, has, walk
from derive.syntax.spellings import RELATIONS, SET_SIGNS

_NOT_LETTERS = re.compile(
    r"\\(?:text\w*|math(?:rm|sf|it)|operatorname|label|tag|\w*ref|begin|end|mbox)\*?\{[^{}]*\}"
    r"|\\[a-zA-Z]+"
)
_NEIGHBOURING_LETTERS = re.compile("[A-D]+|[a-d]+|[i-n]+|[u-z]+|[U-Z]+")
_EVENT_NAME = re.compile(r"[ABD-MO-Z]|\\Omega")  # C and N may also be a complement and a limit
_DECLARING = (r"\in", r"\sim", "<", ">", r"\le", r"\ge")

# Searched in the prose, in lower case.
_PRIME_TRANSPOSES = re.compile(r"prime \w+ (?:the |a )?(?:matrix )?transpos")
_EXPECTATION = re.compile("expect|mean|varian|期待")
_ENTROPY = re.compile("entropy|information")
_EINSTEIN = re.compile(r"einstein(?:'s)? (?:summation|notation|convention)|summation convention")
_LAYOUT = re.compile("(?:numerator|denominator) layout")
_LOG_BASE = re.compile(r"\blog(?:arithm)?s\b[^.]*?\bbase[ -](2|10|two|ten)\b")
_BASES = {"2": 2, "two": 2, "10": 10, "ten": 10}


def find_words(formulas: Iterable[str]) -> frozenset[str]:
    """Runs such as RSS, whose letters never stand alone, are names and no products."""
    runs = {
        run for text in formulas for run in re.findall("[A-Za-z]+", _NOT_LETTERS.sub(" ", text))
    }
    runs_with = Counter(char for run in runs for char in set(run))
    rare = {char for char, count in runs_with.items() if count < 3} - runs - {"d"}
    return frozenset(
        run
        for run in runs
        if len(run) > 2 and len(rare & set(run)) > 1 and not _NEIGHBOURING_LETTERS.fullmatch(run)
    )


def operands(atoms: Atoms) -> set[str]:
    """The letters that stand somewhere as a value: not alone, and before no bracket."""
    return {
        stem(unwrap(atom))
        for level in _levels(atoms)
        if len(level) > 1
        for atom, after in _with_next(level)
        if is_symbol(atom) and not atom.sub and not is_bracket(after)
    }


class Vocabulary:
    """Symbols are known here by their stems: the letter with its accents."""

    def __init__(self, formulas: list[Atoms], prose: str) -> None:
        self.stems: set[str] = set()
        self.words: set[str] = set()
        self.values: set[str] = set()  # letters that stand somewhere as a value
        self.variables: set[str] = set()  # that stand alone, or are declared, bounded or drawn
        self.drawn: set[str] = set()  # that stand before a tilde
        self.defined: set[str] = set()  # that open a statement with `=`
        self.integrated: set[str] = set()  # that stand after a d
        self.events: set[str] = set()  # that are joined like sets
        self.conditioned: set[str] = set()  # that are called with a bar, as p(x | y)
        self.functions: dict[str, Atom] = {}  # that are called, with their first brackets
        self.two_weights: set[tuple[str, bool]] = set()  # bold and plain differ; with an index?
        self.entropy_base: Atoms | None = None  # the first base that a logarithm is given

        levels = [list(_levels(formula)) for formula in formulas]
        every_level = [level for found in levels for level in found]
        self.indexing = Indexing(every_level)
        for formula, found in zip(formulas, levels, strict=True):
            self._note_formula(formula, found)
        taken = self.stems | set(re.findall(r"\b[i-m]\b(?!\.)", prose))
        self.spare_index = next((name for name in "ijklm" if name not in taken), r"\iota")

        prose = prose.lower()
        layout, base = _LAYOUT.search(prose), _LOG_BASE.search(prose)
        self.layout = layout[0] if layout else ""
        self.log_base = _BASES[base[1]] if base else None
        self.sums_implied = bool(_EINSTEIN.search(prose))
        self.writes_sums = any(has(level, r"\sum", r"\prod") for level in every_level)
        self.discrete_uniform = "discrete uniform" in prose
        self.speaks_of_expectation = bool(_EXPECTATION.search(prose))
        self.speaks_of_entropy = bool(_ENTROPY.search(prose)) or any(map(_informs, formulas))
        self.prime_transposes = bool(_PRIME_TRANSPOSES.search(prose)) or _only_primes(every_level)

    def _note_formula(self, formula: Atoms, levels: list[Atoms]) -> None:
        self.values |= operands(formula)
        self.defined.update(_defined(formula))
        if len(formula) == 1 and formula[0].bare:
            self.variables.add(formula[0].text)
        for atom in walk(formula):
            if atom.kind == "word":
                self.words.add(atom.text)
            elif atom.sign and atom.sup:
                self.values.update(limit.text for limit in atom.sup)
        weights: defaultdict[tuple[str, bool], set[bool]] = defaultdict(set)
        for level in levels:
            self.events.update(_joined_like_sets(level))
            for atom, after in _with_next(level):
                if is_symbol(atom):
                    symbol = unwrap(atom)
                    weights[stem(symbol), bool(symbol.sub or upper_index(symbol))].add(symbol.bold)
                    self._note_symbol(symbol, after)
        self.two_weights |= {key for key, seen in weights.items() if len(seen) > 1}

    def _note_symbol(self, symbol: Atom, after: Atom | None) -> None:
        name = stem(symbol)
        self.stems.add(name)
        if name == r"\mathrm{log}":
            self.entropy_base = self.entropy_base or symbol.sub
        if after is None:
            return
        if after.sign in _DECLARING:
            self.variables.add(name)
        if after.sign == r"\sim":
            self.drawn.add(name)
        if letter(symbol) == "d" and is_symbol(after):
            self.integrated.add(stem(unwrap(after)))
        if after.text in ("()", "[]") and after.parts[0]:
            self._note_call(symbol, after)

    def _note_call(self, head: Atom, group: Atom) -> None:
        inner = group.parts[0]
        single = len(inner) == 1 and is_symbol(inner[0]) and group.sup is None
        if single or has_separators(group):
            self.functions.setdefault(stem(head), group)
        if has(inner, "|"):
            self.conditioned.add(letter(head))
        if letter(head) in ("p", "P", "Pr") and _is_set(inner):
            self.events |= {atom.text for atom in walk(inner) if _EVENT_NAME.fullmatch(atom.text)}
            self.events |= {atom.text for atom in inner} & {"C"}


def _levels(atoms: Atoms) -> Iterator[Atoms]:
    """Each list of neighbours in a formula, subscripts aside."""
    yield atoms
    for atom in atoms:
        if atom.parts and not is_symbol(atom):
            for part in filter(None, atom.parts):
                yield from _levels(part)
        if atom.sup:
            yield from _levels(atom.sup)


def _with_next(level: Atoms) -> Iterator[tuple[Atom, Atom | None]]:
    return zip_longest(level, level[1:])


def _defined(formula: Atoms) -> Iterator[str]:
    for place, (atom, after) in enumerate(pairwise(formula)):
        opens = not place or formula[place - 1].sign in ("\\\\", ",", r"\quad")
        if opens and after.sign in ("=", ":=") and is_symbol(atom) and unwrap(atom).bare:
            yield letter(unwrap(atom))


def _joined_like_sets(level: Atoms) -> Iterator[str]:
    for place, atom in enumerate(level):
        if atom.sign in SET_SIGNS:
            beside = level[max(0, place - 1) : place + 2]
            yield from (a.text for a in beside if a.kind == "letter" and a.text.isupper())


def _is_set(atoms: Atoms) -> bool:
    if any(atom.sign in RELATIONS for atom in walk(atoms)):
        return False
    complemented = any(spell(atom.sup) in ("c", "C") for atom in atoms)
    return complemented or has(atoms, *SET_SIGNS) or spell(atoms) == r"\Omega"


def _informs(formula: Atoms) -> bool:
    """Whether it has a mutual information, `I(X; Y)`."""
    calls = pairwise(formula)
    return any(a.text == "I" and is_bracket(b) and has(b.parts[0], ";") for a, b in calls)


def _only_primes(levels: list[Atoms]) -> bool:
    """Whether transposes are written as in `x'x` or `(AB)'C`, and in no other way."""
    if any(a.sup and a.sup[-1].text in ("T", r"\top") for level in levels for a in level):
        return False
    return any(_is_primed_factor(*pair) for level in levels for pair in pairwise(level))


def _is_primed_factor(atom: Atom, after: Atom) -> bool:
    if atom.primes != 1 or after.kind == "sign":
        return False
    repeated = atom.kind == "letter" and atom.text == after.text and not after.primes
    return repeated or atom.kind == "group"
