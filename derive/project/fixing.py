"""Apply checked repairs to a note and check it again: all at once, or else fewer at a time."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from difflib import unified_diff
from typing import NamedTuple, TypeAlias

from derive.notes import NoteError
from derive.notes.source import LINE_END, File, read_text
from derive.project.checking import Checked, Library
from derive.project.files import ProjectError, write_atomically
from derive.render.findings import claim, is_applied
from derive.results import Edit, Fix, Step

Contents: TypeAlias = Mapping[str, str]  # by path, exactly as on disk but for the repairs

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

    contents: Contents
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

    def bears_out(self, batch: list[Repair], start: Draft) -> bool:
        """No file is worse. Of several repairs, each must also leave a refuted step fewer."""
        before = start.failing()
        no_worse = all(n <= before.get(path, (0, 0)) for path, n in self.failing().items())
        mended = len(start.refuted()) - len(self.refuted())
        return no_worse and (len(batch) == 1 or mended >= len(batch))

    def refuted(self) -> list[tuple[str, Step]]:
        steps = ((file.path, step) for file in self.checked.files for step in file.steps)
        return [(path, step) for path, step in steps if step.verdict == "refuted"]

    def exposed_since(self, start: Draft) -> list[tuple[str, Step]]:
        older = {(path, claim(step)) for path, step in start.refuted()}
        return [(path, step) for path, step in self.refuted() if (path, claim(step)) not in older]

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
            after = self._with_repairs(before)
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

    def _with_repairs(self, draft: Draft) -> Draft:
        """The draft with every repair made that leaves no file with more failing steps.

        They go in together. If that fails, fewer are tried, and one that fails alone is given up.
        """
        declined: list[tuple[str, Step]] = []
        seen, most = [draft.contents], None
        for _ in range(MAX_ROUNDS):
            repairs = (r for r in draft.repairs(self.unsafe) if r[:2] not in declined)
            if not (batch := _apart(repairs)[:most]):
                break
            drafts = list(self._pursued(batch, draft, seen))
            if good := [after for after in drafts if after.bears_out(batch, draft)]:
                draft, most = good[-1], None
                seen.append(draft.contents)
            elif len(batch) == 1:
                declined.append(batch[0][:2])
            else:
                most = _fewer(batch, drafts[-1].exposed_since(draft) if drafts else [])
        return draft

    def _pursued(self, batch: list[Repair], start: Draft, seen: list[Contents]) -> Iterator[Draft]:
        """A repair may expose the lines that inherited its slip, and then those are mended too."""
        draft, repairs, seen = start, batch, [*seen]
        older = {(r.path, claim(r.step)) for r in start.repairs(self.unsafe)}
        while repairs and len(seen) < MAX_ROUNDS:
            if (contents := _edited(draft, repairs)) in seen:
                return
            seen.append(contents)
            checked = self.library.check_again(draft.checked, contents)
            yield (draft := Draft(contents, checked, (*draft.applied, *repairs)))
            exposed = (step for _, step in draft.exposed_since(start))
            if batch[1:] and not all(is_applied(step, unsafe=self.unsafe) for step in exposed):
                return
            new = (r for r in draft.repairs(self.unsafe) if (r.path, claim(r.step)) not in older)
            repairs = _apart(new)


def _apart(repairs: Iterable[Repair]) -> list[Repair]:
    """Those of refuted steps that touch no line of an earlier one, or else the first suspect's."""
    touched: set[tuple[str, int]] = set()
    together, suspects = [], []
    for repair in repairs:
        spans = (repair.step, *repair.edits)
        lines = {(repair.path, n) for span in spans for n in range(span.line, span.end_line + 1)}
        if repair.step.suspect:
            suspects.append(repair)
        elif touched.isdisjoint(lines):
            touched |= lines
            together.append(repair)
    return together or suspects[:1]


def _fewer(batch: list[Repair], exposed: list[tuple[str, Step]]) -> int:
    """How many to try next: those above the last line that was left refuted, or else half."""
    for path, step in exposed[-1:]:
        below = (n for n, r in enumerate(batch) if r.path == path and r.step.line > step.line)
        return next(below, 0) or len(batch) // 2
    return len(batch) // 2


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
