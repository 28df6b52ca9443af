"""Apply checked repairs to a note and check it again: all at once, or else one at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from difflib import unified_diff
from typing import NamedTuple

from derive.notes import NoteError
from derive.notes.source import LINE_END, File, read_text
from derive.project.checking import Checked, Library
from derive.project.files import ProjectError, write_atomically
from derive.render.findings import claim, is_applied
from derive.results import Edit, Fix, Step

MAX_ROUNDS = 200

_CHANGED = "the file changed while it was being checked, so it is not fixed"


class Repair(NamedTuple):
    """A repair of a step, and the content of its file that the positions refer to."""

    path: str
    step: Step
    fix: Fix
    content: str

    @property
    def edits(self) -> tuple[Edit, ...]:
        return *self.fix.edits, *self.fix.carried


@dataclass(frozen=True)
class Draft:
    """A note with some repairs made, as yet unsaved."""

    contents: Mapping[str, str]  # by path, exactly as on disk but for the repairs
    checked: Checked
    applied: tuple[Repair, ...] = ()

    def failing(self) -> dict[str, tuple[int, int]]:
        """How many steps of each file are refuted, and how many are suspects."""
        return {
            file.path: (
                sum(step.verdict == "refuted" for step in file.steps),
                sum(step.suspect for step in file.steps),
            )
            for file in self.checked.files
        }

    def is_no_worse_than(self, other: Draft) -> bool:
        before = other.failing()
        return all(count <= before.get(path, (0, 0)) for path, count in self.failing().items())

    def refuted(self) -> int:
        return sum(count for count, _ in self.failing().values())

    def repairs(self, unsafe: bool) -> Iterator[Repair]:
        for file in self.checked.files:
            for step in file.steps:
                if step.fix and is_applied(step, unsafe=unsafe):
                    yield Repair(file.path, step, step.fix, self.contents[file.path])


class Fixer:
    """Mends one note after another. A file that cannot be mended goes to `library.errors`."""

    def __init__(self, library: Library, *, unsafe: bool, write: bool) -> None:
        self.library, self.unsafe, self.write = library, unsafe, write
        self.applied: list[Repair] = []
        self.diffs: list[str] = []
        self._mended: dict[str, str] = {}  # by path, for the notes that share an include

    def fix(self, checked: Checked) -> Checked:
        """Mend a note, and give the verdicts on it as it is left."""
        with suppress(NoteError):
            if self._mended.keys() & checked.note.files.keys():
                checked = self.library.check_again(checked, self._mended)
        if not any(is_applied(s, unsafe=self.unsafe) for f in checked.files for s in f.steps):
            return checked
        try:
            before = Draft(
                {path: self._judged(path, checked) for path in checked.note.files}, checked
            )
            after = self._one_by_one(self._at_once(before))
            changed = [
                path for path, text in after.contents.items() if text != before.contents[path]
            ]
            kept = [path for path in changed if not self._save(path, before, after)]
            self.applied += [repair for repair in after.applied if repair.path not in kept]
            return self.library.check_again(checked, self._mended) if kept else after.checked
        except NoteError as error:
            self.library.errors[checked.note.path] = str(error)
            return checked

    def _judged(self, path: str, checked: Checked) -> str:
        """A file's exact content, provided that it is still the text that was judged."""
        content = self._mended.get(path) or read_text(path)
        if File.of(path, content).raw != checked.note.files[path]:
            raise NoteError(f"{path}: {_CHANGED}")
        return content

    def _save(self, path: str, before: Draft, after: Draft) -> bool:
        old, new = before.contents[path], after.contents[path]
        try:
            if self.write:
                if read_text(path) != old:
                    raise ProjectError(f"{path}: {_CHANGED}")
                write_atomically(path, new.encode(errors="surrogateescape"))
        except (NoteError, ProjectError) as error:
            self.library.errors[path] = str(error)
            return False
        self._mended[path] = new
        self.diffs.append(diff(path, old, new))
        return True

    def _at_once(self, draft: Draft) -> Draft:
        """Repairs of different lines go in together, as long as each one mends its step."""
        for _ in range(MAX_ROUNDS):
            repairs = list(_apart(draft.repairs(self.unsafe)))
            if len(repairs) < 2:
                break
            after = self._with(repairs, draft)
            mended = draft.refuted() - after.refuted()
            if mended < len(repairs) or not after.is_no_worse_than(draft):
                break
            draft = after
        return draft

    def _with(self, repairs: list[Repair], draft: Draft) -> Draft:
        checked = self.library.check_again(draft.checked, contents := _edited(draft, repairs))
        return Draft(contents, checked, (*draft.applied, *repairs))

    def _one_by_one(self, draft: Draft) -> Draft:
        """The draft with every repair made that leaves no file with more failing steps.

        A repair may first expose the lines that inherited its slip, so those are pursued.
        If the draft never recovers, that repair is given up and the rest are tried again.
        """
        best = draft
        declined: list[tuple[str, Step]] = []
        seen = [draft.contents]
        for _ in range(MAX_ROUNDS):
            repairs = draft.repairs(self.unsafe)
            if draft is not best:
                older = {(r.path, claim(r.step)) for r in best.repairs(self.unsafe)}
                repairs = (r for r in repairs if (r.path, claim(r.step)) not in older)
            repair = next((r for r in repairs if r[:2] not in declined), None)
            if repair is None and draft is best:
                break
            if repair is None:
                declined.append(draft.applied[len(best.applied)][:2])
                draft = best
                continue
            if (contents := _edited(draft, [repair])) in seen:
                declined.append(repair[:2])
                continue
            seen.append(contents)
            draft = self._with([repair], draft)
            if draft.is_no_worse_than(best):
                best = draft
        return best


def _apart(repairs: Iterable[Repair]) -> Iterator[Repair]:
    """Those of refuted steps that touch no line of an earlier one."""
    touched: set[tuple[str, int]] = set()
    for repair in repairs:
        spans = (repair.step, *repair.edits)
        lines = {(repair.path, n) for span in spans for n in range(span.line, span.end_line + 1)}
        if repair.step.verdict == "refuted" and touched.isdisjoint(lines):
            touched |= lines
            yield repair


def _edited(draft: Draft, repairs: list[Repair]) -> dict[str, str]:
    return {
        path: apply_edits(content, (e for r in repairs if r.path == path for e in r.edits))
        for path, content in draft.contents.items()
    }


def apply_edits(content: str, edits: Iterable[Edit]) -> str:
    """The content with the edits made, and nothing else changed. Of two that overlap, one is."""
    line_ends = list(LINE_END.finditer(content))
    starts = [int(content.startswith("\ufeff")), *(end.end() for end in line_ends)]
    newline = line_ends[0][0] if line_ends else "\n"
    parts, position = [], 0
    for line, column, end_line, end_column, text in sorted(set(map(astuple, edits))):
        start = starts[line - 1] + column - 1
        if start >= position:
            parts += [content[position:start], text.replace("\n", newline)]
            position = starts[end_line - 1] + end_column - 1
    return "".join([*parts, content[position:]])


def diff(path: str, before: str, after: str) -> str:
    """A unified diff that `patch -p0` applies."""
    name = json.dumps(path, ensure_ascii=False) if "\n" in path or "\r" in path else path
    lines = unified_diff(_lines(before), _lines(after), name, name)
    return "".join(line if line[-1] == "\n" else f"{line}\n{_NO_NEWLINE}\n" for line in lines)


_NO_NEWLINE = "\\ No newline at end of file"


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])
