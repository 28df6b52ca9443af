"""Read a whole note into passages: first each sentence alone, then the shapes of its symbols."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache

from derive.notes import Excerpt, Note
from derive.reading.document.claims import Teller, Told
from derive.reading.document.passages import PassageBuilder
from derive.reading.document.theorems import mark_definitions
from derive.reading.model import Passage
from derive.reading.notation.expressions import Reader
from derive.reading.notation.vocabulary import Vocabulary, operands
from derive.reading.sentences import Formula, Section, sections
from derive.reading.shapes.inference import Habits
from derive.reading.shapes.views import SOME, Declared
from derive.terms import Shape


def read(note: Note | Excerpt) -> list[Passage]:
    parts = sections(note)
    sentences = [sentence for section in parts for sentence in section.sentences]
    formulas = [formula.atoms for sentence in sentences for formula in sentence.formulas]
    prose = " ".join(sentence.text for sentence in sentences)
    vocabulary = Vocabulary(formulas, prose)
    habits = Habits(vocabulary.values, vocabulary.discrete_times)

    @cache
    def reader(formula: Formula) -> Reader:
        return Reader(note.text, vocabulary, operands(formula.atoms), habits.bold)

    teller, builder = Teller(note.text, reader), PassageBuilder(note.text, prose, habits)
    return [
        mark_definitions(builder.passage(_start(section, told), told, declared))
        for section in parts
        for told, declared in _stretches(teller.tell(section))
    ]


def _stretches(sentences: Iterable[Told]) -> Iterator[tuple[list[Told], Declared]]:
    """Cut wherever a symbol is declared with a new shape: x was a vector, and is now a matrix."""
    stretch: list[Told] = []
    declared = Declared()
    for told in sentences:
        new, old = told.said.declared.elements, declared.elements
        if any(view in old and _contradicts(of, old[view]) for view, of in new.items()):
            yield stretch, declared
            stretch, declared = [], Declared()
        stretch.append(told)
        _merge(declared, told.said.declared)
    yield stretch, declared


def _start(section: Section, told: list[Told]) -> int:
    first = told[0].sentence
    return section.start if first is section.sentences[0] else first.formulas[0].start


def _contradicts(new: Shape, old: Shape) -> bool:
    if SOME in new:
        return False
    return len(new) != len(old) if SOME in old else new != old


def _merge(declared: Declared, new: Declared) -> None:
    """The first declaration stands, unless a later one supplies its sizes."""
    declared.axes = new.axes | declared.axes
    for view, of in new.elements.items():
        if view not in declared.elements or (SOME in declared.elements[view] and SOME not in of):
            declared.elements[view] = of
