"""Keep track of which parts of some notes have yet to be judged."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from derive.notes import Excerpt, Note, Part
from derive.parts import parts_of
from derive.project import cache
from derive.project.workers import Judged
from derive.results import Step
from derive.rulings import Ruling, placed

Known: TypeAlias = dict[Excerpt, list[Ruling]]


@dataclass
class Case:
    """One note. It has its steps, each with the path of its file, once no part is pending."""

    path: str
    parts: list[Part]
    wanted: list[Part]
    pending: set[Excerpt]
    share: float  # of the docket's progress, for each character that was pending
    steps: list[tuple[str, Step]] = field(default_factory=list)
    error: str = ""


class Docket:
    def __init__(self, known: Known) -> None:
        self.cases: list[Case] = []
        self.done = 0.0  # the weight of what is judged
        self._known = known
        self._waiting: dict[Excerpt, list[Case]] = {}

    def enter(self, note: Note, paths: set[str], weight: int) -> list[Excerpt]:
        """What has to be judged for these files of a note. The longest come first, so that no core
        is left with one at the end."""
        parts = parts_of(note)
        self._known |= cache.load(note.path, (part.excerpt for part in parts))
        wanted = [part for part in parts if part.paths & paths]
        pending = dict.fromkeys(p.excerpt for p in wanted if p.excerpt not in self._known)
        length = sum(len(excerpt.text) for excerpt in pending)
        self.cases.append(
            case := Case(note.path, parts, wanted, {*pending}, weight / (length or 1))
        )
        new = [excerpt for excerpt in pending if excerpt not in self._waiting]
        for excerpt in pending:
            self._waiting.setdefault(excerpt, []).append(case)
        if not pending:
            self.done += weight
            self._close(case)
        return sorted(new, key=lambda excerpt: -len(excerpt.text))

    def record(self, excerpt: Excerpt, outcome: Judged) -> None:
        if not isinstance(outcome, str):
            self._known[excerpt] = outcome
        for case in self._waiting.pop(excerpt):
            self.done += case.share * len(excerpt.text)
            case.pending.remove(excerpt)
            if isinstance(outcome, str):
                case.error = outcome
            elif not case.pending and not case.error:
                judged = (part.excerpt for part in case.parts if part.excerpt in self._known)
                cache.store(case.path, {one: self._known[one] for one in judged})
                self._close(case)

    def _close(self, case: Case) -> None:
        case.steps = [placed(r, part) for part in case.wanted for r in self._known[part.excerpt]]
