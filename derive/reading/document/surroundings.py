"""What the sentences around a formula say of it."""

from __future__ import annotations

from functools import cache

from derive.reading.lexicon import cues, words
from derive.reading.lexicon.properties import NAMES, Property, is_read_whole, suggested
from derive.reading.model import Suggestion
from derive.reading.outline import END
from derive.reading.prose import Description
from derive.reading.sentences import Sentence
from derive.reading.statements import member
from derive.terms import name_of

NEAR = 3  # sentences over which a suggestion carries
_STANDING = cues.cue(r"all|throughout|always")


class Surroundings:
    """The sentences of one section, by number."""

    def __init__(self, descriptions: list[Description], title: str, text: str) -> None:
        self._shows_errors = bool(cues.SHOWS_ERRORS.search(title))
        self._descriptions = descriptions
        self._sentences = sentences = [description.sentence for description in descriptions]
        unread = (n for n, sentence in enumerate(sentences) if not is_read_whole(sentence.text))
        self._first_unread = next(unread, len(sentences) + 1)
        spelt = [_with_formulas(sentence, text) for sentence in sentences]
        self._settings = {  # the sentence with which each begins
            setting: next((n for n, one in enumerate([title, *spelt], -1) if cue.search(one)), END)
            for setting, cue in cues.SETTINGS.items()
        }
        self._doubted = {  # the first sentence that casts doubt on the rest of its paragraph
            sentence.place.number: number
            for number, sentence in reversed(list(enumerate(sentences)))
            if cues.DOUBTS_THE_REST.search(sentence.text)
        }
        self._own = cache(self._suggested_by)
        self._standing = [
            number
            for number, sentence in enumerate(sentences)
            if not sentence.formulas and _STANDING.search(sentence.text) and self._own(number)
        ]

    def moods(self, number: int) -> frozenset[str]:
        sentence, remark = self._sentences[number], self._remark_after(number)
        remarks = [self._sentences[n].text for n in remark]
        applies = {
            "goal": sentence.place.states_theorem,
            "denied": self._doubted.get(sentence.place.number, number) < number
            or any(map(cues.RETRACTED.search, remarks)),
            "doubted": any(cues.MOODS["doubted"].match(text.strip()) for text in remarks),
            "asked": self._is_asked(number) or self._shows_errors,
            **{setting: first <= number for setting, first in self._settings.items()},
            "all read": self._first_unread > max([number, *remark]),
        }
        return frozenset(mood for mood, holds in applies.items() if holds)

    def suggestions(self, number: int) -> tuple[Suggestion, ...]:
        """The latest first. What an "if" suggests stays in its sentence."""
        before = [*(n for n in self._standing if n < number), *range(max(0, number - NEAR), number)]
        others = [*reversed(before), *self._remark_after(number)]
        return *self._own(number), *(found for n in others for found in self._own(n, True))

    def _is_asked(self, number: int) -> bool:
        """A display with no words of its own belongs to a question just before it."""
        sentence, before = self._sentences[number], self._sentences[max(0, number - 1)]
        wordless = not any(map(str.isalpha, sentence.text))
        return sentence.is_question or (wordless and before.is_question)

    def _remark_after(self, number: int) -> list[int]:
        """The next sentence, if it is in words alone."""
        return [n for n in range(len(self._sentences))[number + 1 : number + 2] if self._is_bare(n)]

    def _is_bare(self, number: int) -> bool:
        return not self._sentences[number].formulas

    def _suggested_by(self, number: int, lasting: bool = False) -> list[Suggestion]:
        description = self._descriptions[number]
        text = description.sentence.text
        found = list(suggested(cues.SUPPOSES.split(text)[0] if lasting else text))
        return [Suggestion(name, said, _spoken_of(name, description)) for name, said in found]


def _with_formulas(sentence: Sentence, text: str) -> str:
    return " ".join([sentence.text, *(text[f.start : f.end] for f in sentence.formulas)])


def _spoken_of(name: Property, description: Description) -> frozenset[str]:
    """Words that describe some symbols, or a pair or a product, suggest nothing of the others."""
    owners = [m for m in description.mentions if NAMES[name].search(m.after)]
    formulas = description.sentence.formulas
    of_parts = any(m.subjects[1:] and words.WITHIN_EACH.search(m.after) for m in owners)
    of_either = any(map(description.lists_alternatives, owners))
    if (
        of_parts
        or of_either
        or any(formulas[number].atoms[0].text == "()" for number in description.spaces)
    ):
        return frozenset([""])
    if not owners:
        return frozenset(description.symbols)
    subjects = (subject for owner in owners for subject in owner.subjects)
    return frozenset(name_of(member(subject)) for subject in subjects)


def in_margin(remarks: str) -> tuple[Suggestion, ...]:
    return tuple(Suggestion(*pair, frozenset()) for pair in suggested(remarks)) if remarks else ()
