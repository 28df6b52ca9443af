"""Check the notes at some paths."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from derive.notes import Note, NoteError, read_note
from derive.project import cache
from derive.project.cache import Judged
from derive.project.settings import Settings, settings_for
from derive.project.workers import judge_note, judge_notes
from derive.render.findings import Findings
from derive.results import FileResult


@dataclass
class Library:
    """Reads notes, each under its nearest settings, and keeps a list of those it cannot."""

    unsaved: Mapping[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    _settings: dict[str, Settings] = field(default_factory=dict)

    def read(self, path: str, edited: Mapping[str, str] | None = None) -> Note:
        folder = os.path.dirname(path)
        if folder not in self._settings:
            self._settings[folder] = settings_for(path)
        settings, unsaved = self._settings[folder], {**self.unsaved, **(edited or {})}
        return read_note(path, root=settings.root, macros=settings.macro_texts(), unsaved=unsaved)

    def check_again(self, checked: Checked, edited: Mapping[str, str]) -> Checked:
        """The verdicts on the same note, with other contents for some files."""
        return check_note(self.read(checked.note.path, edited))

    def documents(self, paths: Sequence[str]) -> Iterator[Note]:
        """The readable notes, except for those that another of them includes."""
        latex = {note.path: note for note in self._readable(filter(_is_latex, paths))}
        included: set[str] = set()
        for note in sorted(latex.values(), key=lambda note: -len(note.files)):
            if os.path.realpath(note.path) in included:
                del latex[note.path]
            included.update(map(os.path.realpath, note.files))
        for path in paths:
            if path in latex:
                yield latex.pop(path)
            elif not _is_latex(path):
                yield from self._readable([path])

    def _readable(self, paths: Iterable[str]) -> Iterator[Note]:
        for path in paths:
            try:
                yield self.read(path)
            except NoteError as error:
                self.errors[path] = str(error)


def _is_latex(path: str) -> bool:
    return path.lower().endswith(".tex")


@dataclass(frozen=True)
class Checked:
    """A note and the steps of each of its files."""

    note: Note
    files: tuple[FileResult, ...]

    @classmethod
    def of(cls, note: Note, steps: Judged) -> Checked:
        files = (
            FileResult(path, tuple(step for home, step in steps if home == path))
            for path in note.files
        )
        return cls(note, tuple(files))


def check_note(note: Note) -> Checked:
    steps = cache.load(note)
    outcome = judge_note(note) if steps is None else steps
    if isinstance(outcome, NoteError):
        raise outcome
    return Checked.of(note, outcome)


def check_paths(
    paths: Sequence[str],
    library: Library,
    jobs: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Checked]:
    """The notes in the order of their paths. Those that fail go to `library.errors`."""
    done: dict[str, Checked] = {}

    def uncached() -> Iterator[Note]:
        for note in library.documents(paths):
            if (steps := cache.load(note)) is None:
                yield note
            else:
                done[note.path] = Checked.of(note, steps)

    for note, outcome in judge_notes(uncached(), jobs):
        if isinstance(outcome, NoteError):
            library.errors[note.path] = str(outcome)
        else:
            done[note.path] = Checked.of(note, outcome)
        progress(len(done), len(paths))
    return [done[path] for path in paths if path in done]


def gather(checked: Sequence[Checked], paths: Sequence[str], errors: Mapping[str, str]) -> Findings:
    """One entry for each file, under the path by which it was named, if it was."""
    typed = {os.path.realpath(path): path for path in paths}
    files: dict[str, FileResult] = {}
    sources: dict[str, str] = {}
    for document in checked:
        for file in document.files:
            path = typed.setdefault(os.path.realpath(file.path), file.path)
            files.setdefault(path, FileResult(path, file.steps))
            sources[path] = document.note.files[file.path]
    warnings = tuple(warning for document in checked for warning in document.note.warnings)
    in_order = {path: errors[path] for path in [*paths, *errors] if path in errors}
    return Findings(tuple(files.values()), sources, in_order, warnings)
