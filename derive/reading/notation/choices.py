"""The record of ambiguity. No notation is guessed without leaving its name here."""

from __future__ import annotations

from derive.reading.notation.unreadable import Unreadable
from derive.reading.notation.vocabulary import Vocabulary


class Choices:
    """Each is named by its less usual reading, in a clause that can follow "unless"."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.flipped: frozenset[str] = frozenset()
        self.choices: set[str] = set()

    def choose(self, other_reading: str) -> bool:
        """Whether to take the less usual reading here."""
        self.choices.add(other_reading)
        return other_reading in self.flipped

    def either(self, likely: bool, reading: str, opposite: str) -> bool:
        """Whether to take `reading`, which is the usual one only if it is `likely`."""
        return not self.choose(opposite) if likely else self.choose(reading)

    def doubt(self, other_reading: str) -> None:
        """Go on with the usual reading, though there is another that derive cannot read."""
        if self.choose(other_reading):
            raise Unreadable(other_reading)
