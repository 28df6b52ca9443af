"""Check the notes at some paths.

A LaTeX chapter is always judged within its book, so it gets the same verdicts however it is
reached. Only the files that were asked for are reported.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache as memoized
from os.path import realpath

from derive.notes import Excerpt, Note, NoteError, read_note
from derive.notes.book import possible_roots
from derive.notes.folder import Folder
from derive.project.docket import Docket, Known
from derive.project.search import is_excluded
from derive.project.settings import Settings, settings_for
from derive.project.workers import judge_all
from derive.render.findings import Findings
from derive.results import FileResult, Step


@dataclass(frozen=True)
class Checked:
    """A note, and the steps of those of its files that were asked for."""

    note: Note
    named: tuple[str, ...]  # the paths that led to it: its own, or those of chapters
    files: tuple[FileResult, ...]

    def with_steps(self, steps: Sequence[tuple[str, Step]]) -> Checked:
        """Each comes with the path of its file."""
        files = (
            FileResult(file.path, tuple(step for home, step in steps if home == file.path))
            for file in self.files
        )
        return replace(self, files=tuple(files))


@dataclass
class Library:
    """Reads notes, each under its nearest settings, and keeps a list of those it cannot."""

    unsaved: Mapping[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    known: Known = field(default_factory=dict)  # all that it has had judged
    _settings: dict[str, Settings] = field(default_factory=dict)

    def settings(self, path: str) -> Settings:
        folder = os.path.dirname(path)
        if folder not in self._settings:
            self._settings[folder] = settings_for(path)
        return self._settings[folder]

    def read(
        self, path: str, edited: Mapping[str, str] | None = None, macros: Sequence[str] = ()
    ) -> Note:
        settings, unsaved = self.settings(path), {**self.unsaved, **(edited or {})}
        macros = [*macros, *settings.macro_texts()]
        return read_note(path, root=settings.root, macros=macros, unsaved=unsaved)

    def check_again(self, checked: Checked, edited: Mapping[str, str]) -> Checked:
        """The verdicts on the same note, with other contents for some files."""
        return _judged(replace(checked, note=self.read(checked.note.path, edited)), self.known)

    def documents(self, paths: Sequence[str]) -> Iterator[Checked]:
        """The readable notes that hold these files, each once, as yet without steps."""
        books = self._books([path for path in paths if _is_latex(path)])
        for path in paths:
            if path in books:
                yield self._unjudged(*books.pop(path))
            elif not _is_latex(path) and (note := self._readable(path, self.read)):
                yield self._unjudged(note, [path])

    def parts(self, checked: Checked) -> Iterator[tuple[Note, list[FileResult]]]:
        """What was asked for as notes of their own, each with the steps that its book gave it."""
        steps = {realpath(file.path): file.steps for file in checked.files}
        for path in _outermost(checked.note, checked.named):
            note = checked.note if path == checked.note.path else self.read(path)
            yield note, [FileResult(file, steps.get(realpath(file), ())) for file in note.files]

    def _books(self, paths: Sequence[str]) -> dict[str, tuple[Note, list[str]]]:
        """Each LaTeX document with the paths that lie in it, by the first of those."""
        typed, read_once = {realpath(path): path for path in paths}, memoized(self.read)

        def read(path: str) -> Note:
            return read_once(typed.setdefault(realpath(path), path))

        def book_of(path: str) -> Note:
            for root in possible_roots(path, Folder(str(self.settings(path).root))):
                with suppress(NoteError):
                    if realpath(path) in map(realpath, read(root).files):
                        return read(root)
            return read(path)

        homes = {path: note for path in paths if (note := self._readable(path, book_of))}
        largest: dict[str, Note] = {}  # by file; a fragment or a whole document may include one too
        for note in sorted(
            {n.path: n for n in homes.values()}.values(), key=lambda n: -len(n.files)
        ):
            largest = dict.fromkeys(map(realpath, note.files), note) | largest
        books: dict[str, tuple[Note, list[str]]] = {}
        for path, home in homes.items():
            book = largest[realpath(home.path)]
            books.setdefault(book.path, (book, []))[1].append(path)
        return {named[0]: (book, named) for book, named in books.values()}

    def _readable(self, path: str, read: Callable[[str], Note]) -> Note | None:
        try:
            return read(path)
        except NoteError as error:
            self.errors[path] = str(error)
            return None

    def _unjudged(self, note: Note, named: Sequence[str]) -> Checked:
        settings, asked = self.settings(named[0]), set(map(realpath, named))
        files = (
            FileResult(file, ())
            for file in note.files
            if realpath(file) in asked
            or (asked & _includers(note, file) and not is_excluded(file, settings))
        )
        return Checked(note, tuple(named), tuple(files))


def _is_latex(path: str) -> bool:
    return path.lower().endswith(".tex")


def _includers(note: Note, file: str) -> set[str]:
    """The real paths of the files through which a note includes one."""
    above = set()
    while file in note.includers:
        above.add(realpath(file := note.includers[file]))
    return above


def _outermost(note: Note, named: Sequence[str]) -> list[str]:
    """Those of some files of a note that none of the others includes."""
    asked = set(map(realpath, named))
    inner = {realpath(file) for file in note.files if asked & _includers(note, file)}
    return [path for path in named if realpath(path) not in inner]


def check_note(note: Note) -> Checked:
    files = tuple(FileResult(file, ()) for file in note.files)
    return _judged(Checked(note, (note.path,), files), {})


def _judged(checked: Checked, known: Known) -> Checked:
    library = Library(known=known)
    found = check_documents([checked], library, jobs=1)
    for error in library.errors.values():
        raise NoteError(error)
    return found[0]


def check_paths(
    paths: Sequence[str],
    library: Library,
    jobs: int = 1,
    progress: Callable[[float, int], None] = lambda done, total: None,
) -> list[Checked]:
    """The notes in the order of their paths. Those that fail go to `library.errors`."""
    documents = library.documents(paths)
    return check_documents(documents, library, jobs, lambda done: progress(done, len(paths)))


def check_documents(
    unjudged: Iterable[Checked],
    library: Library,
    jobs: int,
    progress: Callable[[float], None] = lambda done: None,
) -> list[Checked]:
    """`progress` is told how many of the named paths are done."""
    docket = Docket(library.known)
    documents: list[Checked] = []

    def excerpts() -> Iterator[Excerpt]:
        for document in unjudged:
            documents.append(document)
            paths = {file.path for file in document.files}
            yield from docket.enter(document.note, paths, len(document.named))

    for excerpt, outcome in judge_all(excerpts(), jobs):
        docket.record(excerpt, outcome)
        progress(docket.done)
    progress(sum(len(document.named) for document in documents))
    checked = []
    for document, case in zip(documents, docket.cases, strict=True):
        if case.error:
            library.errors[document.named[0]] = f"{document.note.path}: {case.error}"
        else:
            checked.append(document.with_steps(case.steps))
    return checked


def gather(checked: Sequence[Checked], paths: Sequence[str], errors: Mapping[str, str]) -> Findings:
    """One entry for each file, under the path by which it was named, if it was.

    Of two books that share a file, the one that the file's own path led to has the say.
    """
    typed = {realpath(path): path for path in paths}
    files: dict[str, FileResult] = {}
    sources: dict[str, str] = {}
    warnings: list[str] = []
    for document in checked:
        for file in document.files:
            path = typed.setdefault(realpath(file.path), file.path)
            if path not in files or path in document.named:
                files[path] = FileResult(path, file.steps)
            sources[path] = document.note.files[file.path]
        asked = tuple(f"{file.path}:" for file in document.files)
        warnings += (warning for warning in document.note.warnings if warning.startswith(asked))
    in_order = {path: errors[path] for path in [*paths, *errors] if path in errors}
    return Findings(tuple(files.values()), sources, in_order, tuple(dict.fromkeys(warnings)))
