"""Keep a folder of reports up to date. Only what derive wrote is ever replaced or removed."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote_to_bytes

from derive.project.files import ProjectError, write_atomically

# How our files show that they are ours. A PDF does so by its date, beside its LaTeX.
_MARKS = {
    ".tex": re.compile(rb"\A% Written by `derive report`"),
    ".html": re.compile(
        rb"(?s)\A<!DOCTYPE html>.*?</style>\s*</head>\s*<body>\s*<header>"
        rb'\s*<div class="origin">[^\n]*checked by derive</div>'
    ),
    ".py": re.compile(rb"\A# Written by `derive replay`"),
    ".pdf": re.compile(rb"/CreationDate \(D:19700101000000Z\)"),
}
_LISTED_PAGE = re.compile(rb'<a href="([^"#]+\.html)" data-note="([^"]+)"')


@dataclass(frozen=True)
class ReportResult:
    """The files of a report."""

    files: tuple[Path, ...]
    stale: tuple[Path, ...]  # those that were missing or out of date
    errors: Mapping[str, str]  # by path, why a note has no report or a report no PDF
    written: tuple[Path, ...] = ()
    obsolete: tuple[Path, ...] = ()  # left by an earlier run, and removed by one that writes


def is_latex_report(path: Path) -> bool:
    """Whether a file is LaTeX that derive wrote, and so no note."""
    return path.suffix == ".tex" and bool(_ours(path))


def _ours(path: Path) -> bytes:
    """The content of a file if derive wrote it, and otherwise nothing."""
    if path.suffix not in _MARKS or not os.path.isfile(path):
        return b""
    if path.suffix == ".pdf" and not _ours(path.with_suffix(".tex")):
        return b""
    try:
        data = path.read_bytes()
    except OSError:
        return b""
    return data if _MARKS[path.suffix].search(data) else b""


@dataclass
class Output:
    """What a folder of reports should hold."""

    folder: Path
    contents: Mapping[Path, bytes]
    notes: Collection[str]  # the files that the reports were made from
    named: Collection[str]  # the files and folders that were searched for them
    errors: dict[str, str] = field(default_factory=dict)  # by path

    def update(self, *, write: bool, pdf: bool) -> ReportResult:
        """Nothing is written if any file is in the way."""
        stale = [path for path, data in self.contents.items() if not _holds(path, data)]
        pdfs = [path.with_suffix(".pdf") for path in self.contents if pdf and path.suffix == ".tex"]
        for path in [*self.contents, *pdfs]:
            self._refuse_to_overwrite(path, changes=path in stale or path in pdfs)
        obsolete = sorted(set(self._obsolete()) - set(self.contents))
        if not write:
            return ReportResult((*self.contents,), (*stale,), self.errors, (), (*obsolete,))
        for path in stale:
            write_atomically(path, self.contents[path])
        for path in obsolete:
            self._remove(path)
        pdfs = [path for path in pdfs if self._compile(path)]
        files, written = (*self.contents, *pdfs), (*stale, *pdfs)
        return ReportResult(files, (*stale,), self.errors, written, (*obsolete,))

    def _is_inside(self, path: Path) -> bool:
        """Whether a file is below the folder, with no link on the way."""
        below = os.path.relpath(path, self.folder)
        direct = os.path.join(os.path.realpath(self.folder), below)
        return os.path.realpath(path) == direct  # which it is not if `below` starts with ..

    def _refuse_to_overwrite(self, path: Path, *, changes: bool) -> None:
        if not self._is_inside(path):
            cause = "a report is not written through a link"
        elif not changes or not os.path.exists(path):
            return
        elif any(os.path.samefile(path, note) for note in self.notes):
            cause = "the report would overwrite this note"
        elif not _ours(path):
            cause = "the report would overwrite this file, which derive did not write"
        else:
            return
        raise ProjectError(f"{path}: {cause}; move it, or use --output")

    def _compile(self, pdf: Path) -> bool:
        from derive.render.report import ReportError, compile_pdf

        try:
            write_atomically(pdf, compile_pdf(pdf.with_suffix(".tex")))
        except ReportError as error:
            if str(error) not in self.errors.values():
                self.errors[str(pdf)] = str(error)
            return False
        return True

    # What earlier runs have left

    def _obsolete(self) -> Iterator[Path]:
        """Pages that lost their note, all that belongs to them, and figures no longer shown."""
        from derive.render.report.pdf import FIGURE

        listings = {self.folder / "index.html", *self.contents}
        dropped = {
            file
            for listing in listings
            if listing.suffix == ".html"
            for page in self._dropped_from(listing)
            for file in (listing, page, *map(page.with_suffix, (".tex", ".pdf", ".replay.py")))
            if self._is_inside(file) and _ours(file)
        }
        yield from dropped
        for source in filter(is_latex_report, dropped | set(self.contents)):
            figures = (source.parent / name.decode() for name in FIGURE.findall(_ours(source)))
            yield from (file for file in figures if self._is_inside(file) and file.is_file())

    def _dropped_from(self, listing: Path) -> Iterator[Path]:
        """The pages that an index or a book's contents list, and that this run does away with.

        A list that has none of this run's notes belongs to other notes, and is left alone.
        """
        listed = {
            listing.parent / _decoded(page): _decoded(note)
            for page, note in _LISTED_PAGE.findall(_ours(listing))
        }
        if not listed or not (home := _home(listed.values(), self.notes)):
            return
        unread = {Path(os.path.abspath(path)) for path in self.errors}
        for page, name in listed.items():
            note = home / name
            was_sought = any(note.is_relative_to(os.path.abspath(path)) for path in self.named)
            is_kept = page in self.contents or note in unread
            if not is_kept and (was_sought or not os.path.exists(note)):
                yield page

    def _remove(self, path: Path) -> None:
        try:
            path.unlink()
            for parent in path.relative_to(self.folder).parents[:-1]:
                if not any((self.folder / parent).iterdir()):
                    (self.folder / parent).rmdir()
        except OSError as error:
            raise ProjectError(f"{path}: cannot remove: {error.strerror}") from error


def _holds(path: Path, data: bytes) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and path.read_bytes() == data


def _decoded(address: bytes) -> str:
    return os.fsdecode(unquote_to_bytes(address))


def _home(names: Iterable[str], notes: Iterable[str]) -> Path | None:
    """The folder in which most of these names are the paths of notes."""
    wanted = set(names)
    homes = [
        folder
        for note in (Path(os.path.abspath(note)) for note in notes)
        for folder in note.parents
        if note.relative_to(folder).as_posix() in wanted
    ]
    return max(dict.fromkeys(homes), key=homes.count, default=None)
