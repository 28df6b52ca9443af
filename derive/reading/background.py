"""What a part of a long note has to know of those before it.

That is the sentences which introduce its letters or set a convention. They are chosen roughly, as
it is their reading, in front of the part, that says what they mean.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.notes import Block, Note
from derive.notes.excerpts import Quoted
from derive.reading.document.roles import roles
from derive.reading.notation.punctuation import is_bracket
from derive.reading.notation.symbols import is_symbol, stem, unwrap
from derive.reading.notation.vocabulary import sets_a_convention
from derive.reading.outline import END
from derive.reading.prose.parametrisations import conventions
from derive.reading.sentences import SWITCHES, Sentence, command_in, sections
from derive.syntax import chains, split, walk

SENTENCES_PER_LETTER = 2
_DECLARING = (r"\in", r"\sim", ":=")


class _Entry(NamedTuple):
    """What a sentence is to the parts around it."""

    sentence: Sentence
    letters: set[str]
    introduced: set[str]
    is_a_convention: bool


def backgrounds(note: Note, parts: Sequence[Sequence[Block]]) -> Iterator[list[Quoted]]:
    """For each part, the blocks that are to stand before it."""
    entries: list[list[_Entry]] = [[] for _ in parts]
    starts = [blocks[0].start for blocks in parts]
    for section in sections(note):
        entries[max(bisect_right(starts, section.start) - 1, 0)] += map(_entry, section.sentences)
    lasting: list[_Entry] = []
    switches: list[Quoted] = []
    for blocks, inside in zip(parts, entries, strict=True):
        sentences = reversed([*_needed(lasting, inside)])
        quoted = [piece for sentence in sentences for piece in _quoted(sentence, note.text)]
        title = [(Block("heading", 0, 0, blocks[0].level), "")] if quoted else []
        yield [*title, *quoted, *switches[-1:]]
        lasting += filter(_lasts, inside)
        switches += ((b, word) for b in blocks if (word := command_in(note, b)) in SWITCHES)


def _entry(sentence: Sentence) -> _Entry:
    atoms = (atom for formula in sentence.formulas for atom in walk(formula.atoms))
    letters = {stem(unwrap(atom)) for atom in atoms if is_symbol(atom)}
    sets_one = sets_a_convention(sentence.text) or bool(conventions(sentence.text))
    return _Entry(sentence, letters, set(_introduced(sentence)), sets_one)


def _introduced(sentence: Sentence) -> Iterator[str]:
    for formula, (role, _) in zip(sentence.formulas, roles(sentence), strict=True):
        for chain in chains(formula.atoms):
            signs = [sign.sign for sign in chain.signs]
            declares = signs and (signs[0] in _DECLARING or (formula.display and signs == ["="]))
            if declares or role in ("define", "assume"):
                names = (name for name in split(chain.sides[0], [","]) if name)
                bare = (name[0] for name in names if all(map(is_bracket, name[1:])))
                yield from (stem(unwrap(atom)) for atom in bare if is_symbol(atom))


def _lasts(entry: _Entry) -> bool:
    place = entry.sentence.place
    is_general = place.example.end == place.theorem.end == END and not entry.sentence.comment
    return is_general and (entry.is_a_convention or bool(entry.introduced))


def _needed(lasting: Sequence[_Entry], inside: list[_Entry]) -> Iterator[Sentence]:
    """The latest first. A letter that the part introduces before it uses it needs none."""
    own: set[str] = set()
    wanted: set[str] = set()
    for entry in inside:
        own |= entry.introduced - wanted
        wanted |= entry.letters - own
    found = Counter[str]()
    for entry in reversed(lasting):
        letters = [name for name in entry.introduced & wanted if found[name] < SENTENCES_PER_LETTER]
        if letters or entry.is_a_convention:
            found.update(letters)
            wanted |= entry.letters - own
            yield entry.sentence


def _quoted(sentence: Sentence, text: str) -> Iterator[Quoted]:
    for words, formula in zip(sentence.gaps, [*sentence.formulas, None], strict=True):
        yield Block("prose", 0, 0), words
        if formula:
            block = Block("display" if formula.display else "inline", formula.start, formula.end)
            yield block, text[formula.start : formula.end]
    yield Block("prose", 0, 0), "."
    yield Block("break", 0, 0), ""
