"""Apply checked repairs to a note, one at a time, and check again after each."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from difflib import unified_diff

from derive.notes.source import LINE_END, read_text
from derive.project.checking import Checked, Library, check_note
from derive.project.files import ProjectError, write_atomically
from derive.results import Edit, Step

MAX_ROUNDS = 200


@dataclass(frozen=True)
class Draft:
    """A note with some repairs made, as yet unsaved."""

    contents: Mapping[str, str]  # by path, exactly as on disk but for the repairs
    checked: Checked
    applied: tuple[tuple[str, Step], ...] = ()

    def refuted(self) -> dict[str, int]:
        files = self.checked.files
        return {file.path: sum(s.verdict == "refuted" for s in file.steps) for file in files}

    def is_no_worse_than(self, other: Draft) -> bool:
        before = other.refuted()
        return all(count <= before.get(path, 0) for path, count in self.refuted().items())


def first_draft(checked: Checked) -> Draft:
    return Draft({path: read_text(path) for path in checked.note.files}, checked)


def mend(draft: Draft, library: Library) -> Draft:
    """The draft with every repair made that leaves no file with more refuted steps.

    A repair may first expose the lines that inherited its slip, so a worse draft is pursued.
    If it never recovers, its first repair is given up and the rest are tried again.
    """
    best = draft
    declined: list[tuple[str, Step]] = []
    seen = [draft.contents]
    for _ in range(MAX_ROUNDS):
        repair = next((pair for pair in _repairable(draft) if pair not in declined), None)
        if repair is None and draft is best:
            break
        if repair is None:
            declined.append(draft.applied[len(best.applied)])
            draft = best
            continue
        path, step = repair
        assert step.fix is not None
        edits = (*step.fix.edits, *step.fix.carried)
        contents = {**draft.contents, path: apply_edits(draft.contents[path], edits)}
        if contents in seen:
            declined.append(repair)
            continue
        seen.append(contents)
        checked = check_note(library.read(draft.checked.note.path, contents))
        draft = Draft(contents, checked, (*draft.applied, repair))
        if draft.is_no_worse_than(best):
            best = draft
    return best


def _repairable(draft: Draft) -> Iterable[tuple[str, Step]]:
    for file in draft.checked.files:
        for step in file.steps:
            if step.verdict == "refuted" and step.fix and not step.other_fixes:
                yield file.path, step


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


def save(path: str, before: str, after: str) -> None:
    if read_text(path) != before:
        raise ProjectError(f"{path}: the file changed while it was being checked; nothing is fixed")
    write_atomically(path, after.encode(errors="surrogateescape"))


def diff(path: str, before: str, after: str) -> str:
    """A unified diff that `patch -p0` applies."""
    lines = unified_diff(_lines(before), _lines(after), path, path)
    return "".join(line if line[-1] == "\n" else f"{line}\n{_NO_NEWLINE}\n" for line in lines)


_NO_NEWLINE = "\\ No newline at end of file"


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])
