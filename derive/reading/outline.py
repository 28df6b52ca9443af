"""The stretches of a note that give its statements their scope."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import NamedTuple

from derive.reading.lexicon import cues

END = sys.maxsize
_PROOF_FOLLOWS_WITHIN = 3  # paragraphs


@dataclass(eq=False)
class Stretch:
    """Its end is known once the whole note is cut."""

    end: int = END


class Place(NamedTuple):
    """Where a sentence stands: the stretches around it, from the shortest to the longest."""

    number: int  # of its paragraph
    paragraph: Stretch
    item: Stretch  # up to the next list item or environment
    run: Stretch  # up to the next heading or example
    section: Stretch  # with its subsections
    theorem: Stretch  # with its proof; outside one, the whole note
    example: Stretch  # or exercise, with its solution; likewise
    states_theorem: bool

    @property
    def is_general(self) -> bool:
        """Outside every theorem and example."""
        return self.theorem is self.example


class Outline:
    """Follows headings, environments and paragraphs in the order of the note."""

    def __init__(self) -> None:
        self._whole = Stretch()
        self._sections = [(0, self._whole)]  # the open ones, each with its level
        self._closed: tuple[Place, int] | None = None  # what a proof or solution would take up
        self.place = Place(
            0, Stretch(), Stretch(), Stretch(), self._whole, self._whole, self._whole, False
        )

    def new_paragraph(self, at: int) -> None:
        self._renew(at, "paragraph")
        self.place = self.place._replace(number=self.place.number + 1)

    def new_item(self, at: int) -> None:
        self._renew(at, "item")

    def heading(self, at: int, level: int, title: str) -> None:
        if not cues.PROOF.match(title):
            self._close_parts(at)
            while self._sections[-1][0] >= level:
                self._sections.pop()[1].end = at
            self._sections.append((level, Stretch()))
            self.place = self.place._replace(section=self._sections[-1][1])
        self.begin(at, title)

    def begin(self, at: int, title: str) -> None:
        """An environment opens, or a paragraph with a title such as "Lemma 2."."""
        self.new_paragraph(at)
        if cues.PROOF.match(title):
            self._resume()
        elif cues.EXAMPLE.match(title):
            self._close_parts(at)
            self.place = self.place._replace(example=Stretch())
        elif cues.STATEMENT.match(title):
            self.new_item(at)
            self._leave(at, "theorem")
            self.place = self.place._replace(theorem=Stretch())
        else:
            self.new_item(at)
        self.place = self.place._replace(states_theorem=bool(cues.STATEMENT.match(title)))

    def end(self, at: int, title: str) -> None:
        self.new_paragraph(at)
        in_example = self.place.example is not self._whole
        if cues.PROOF.match(title) and not in_example:
            self.new_item(at)
            self._leave(at, "theorem")
        elif cues.EXAMPLE.match(title) or cues.PROOF.match(title):
            before = self.place
            self._close_parts(at)
            self._closed = before, self.place.number
        elif not cues.STATEMENT.match(title):
            self.new_item(at)
        self.place = self.place._replace(states_theorem=False)

    def _resume(self) -> None:
        """A solution goes on with its exercise."""
        if self._closed and self.place.number - self._closed[1] <= _PROOF_FOLLOWS_WITHIN:
            before, now = self._closed[0], self.place
            before.run.end = before.example.end = before.theorem.end = END
            self.place = now._replace(
                run=before.run, example=before.example, theorem=before.theorem
            )

    def _close_parts(self, at: int) -> None:
        self._closed = None
        self._renew(at, "item", "run")
        self._leave(at, "theorem")
        self._leave(at, "example")

    def _renew(self, at: int, *kinds: str) -> None:
        for kind in kinds:
            self._replace(at, kind, Stretch())

    def _leave(self, at: int, kind: str) -> None:
        if getattr(self.place, kind) is not self._whole:
            self._replace(at, kind, self._whole)

    def _replace(self, at: int, kind: str, new: Stretch) -> None:
        getattr(self.place, kind).end = at
        self.place = self.place._replace(**{kind: new})  # type: ignore[arg-type]
