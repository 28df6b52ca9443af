"""What a part of a long note has to know of those before it.

That is the sentences which introduce its letters or set a convention. They are chosen roughly, as
it is their reading, in front of the part, that says what they mean.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.notes import Block, Excerpt, Note, Part
from derive.notes.excerpts import Quoted
from derive.reading.document.roles import roles
from derive.reading.notation.punctuation import is_bracket
from derive.reading.notation.symbols import is_symbol, stem, unwrap
from derive.reading.notation.vocabulary import sets_a_convention
from derive.reading.prose.parametrisations import conventions
from derive.reading.sentences import SWITCHES, Sentence, command_in, sections
from derive.syntax import chains, split, walk

SENTENCES_PER_LETTER = 2  # A display costs much to judge again, so it must be the latest.
_DECLARING = (r"\in", r"\sim", ":=")


class _Entry(NamedTuple):
    """What a sentence is to the parts around it."""

    letters: set[str]
    introduced: set[str]
    is_a_convention: bool
    is_displayed: bool
    quoted: tuple[Quoted, ...]  # nothing, if it does not last
    shift: int = 0  # from its places in its part to those in the note


def backgrounds(note: Note, parts: Sequence[Sequence[Block]]) -> Iterator[list[Quoted]]:
    """For each part, the blocks that are to stand before it."""
    lasting: list[_Entry] = []
    switch: list[Quoted] = []
    for blocks in parts:
        alone = Part.of(note, switch, blocks).excerpt
        inside, shift = _entries(alone), blocks[0].start - alone.start
        quoted = [
            (Block(block.kind, block.start + entry.shift, block.end + entry.shift), text)
            for entry in reversed([*_needed(lasting, inside)])
            for block, text in entry.quoted
        ]
        title = [(Block("heading", 0, 0, blocks[0].level), "")] if quoted else []
        yield [*title, *quoted, *switch]
        lasting += (entry._replace(shift=shift) for entry in inside if entry.quoted)
        switches = [(b, word) for b in blocks if (word := command_in(note, b)) in SWITCHES]
        switch = switches[-1:] or switch


@lru_cache(maxsize=512)  # After an edit, the other parts are not scanned again.
def _entries(part: Excerpt) -> list[_Entry]:
    return [_entry(s, part.text) for section in sections(part) for s in section.sentences]


def _entry(sentence: Sentence, text: str) -> _Entry:
    atoms = (atom for formula in sentence.formulas for atom in walk(formula.atoms))
    letters = {stem(unwrap(atom)) for atom in atoms if is_symbol(atom)}
    sets_one = sets_a_convention(sentence.text) or bool(conventions(sentence.text))
    introduced, place = set(_introduced(sentence)), sentence.place
    is_general = place.is_general and not sentence.comment
    quoted = _quoted(sentence, text) if is_general and (sets_one or introduced) else ()
    is_displayed = any(formula.display for formula in sentence.formulas)
    return _Entry(letters, introduced, sets_one, is_displayed, tuple(quoted))


def _introduced(sentence: Sentence) -> Iterator[str]:
    for formula, (role, _) in zip(sentence.formulas, roles(sentence), strict=True):
        for chain in chains(formula.atoms):
            signs = [sign.sign for sign in chain.signs]
            declares = signs and (signs[0] in _DECLARING or (formula.display and signs == ["="]))
            if declares or role in ("define", "assume"):
                names = (name for name in split(chain.sides[0], [","]) if name)
                bare = (name[0] for name in names if all(map(is_bracket, name[1:])))
                yield from (stem(unwrap(atom)) for atom in bare if is_symbol(atom))


def _needed(lasting: Sequence[_Entry], inside: list[_Entry]) -> Iterator[_Entry]:
    """The latest first. A letter that the part introduces before it uses it needs none."""
    own: set[str] = set()
    wanted: set[str] = set()
    for entry in inside:
        own |= entry.introduced - wanted
        wanted |= entry.letters - own
    behind: set[str] = set()  # the letters of what is quoted for the wanted ones
    found = Counter[str]()
    for entry in reversed(lasting):
        most = 1 if entry.is_displayed else SENTENCES_PER_LETTER
        letters = {name for name in entry.introduced & (wanted | behind) if found[name] < most}
        if letters or entry.is_a_convention:
            found.update(letters)
            behind |= entry.letters - own if letters & wanted else set()
            yield entry


def _quoted(sentence: Sentence, text: str) -> Iterator[Quoted]:
    for words, formula in zip(sentence.gaps, [*sentence.formulas, None], strict=True):
        yield Block("prose", 0, 0), words
        if formula:
            block = Block("display" if formula.display else "inline", formula.start, formula.end)
            yield block, text[formula.start : formula.end]
    yield Block("prose", 0, 0), "."
    yield Block("break", 0, 0), ""
