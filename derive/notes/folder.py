"""The files that a note may draw on: those inside the project's root, and no others."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from derive.notes.source import File, NoteError, read_text


@dataclass(frozen=True)
class Folder:
    """Paths are kept as the user would type them, and resolved only to be compared."""

    root: str | None  # a real path; None for a note that has no place on disk
    unsaved: Mapping[str, str] = field(default_factory=dict)  # content to read instead, by path

    def holds(self, path: str) -> bool:
        """Whether a path is inside the root once links are followed."""
        if self.root is None:
            return False
        return os.path.join(os.path.realpath(path), "").startswith(os.path.join(self.root, ""))

    def read(self, path: str) -> File:
        for name, content in reversed(list(self.unsaved.items())):
            if os.path.realpath(name) == os.path.realpath(path):
                return File.of(path, content)
        return File.of(path, read_text(path))

    def find(self, names: Iterable[str], folders: Iterable[str]) -> str | None:
        """The first existing file of one of these names in one of these folders."""
        if self.root is None:
            return None
        names = list(names)
        paths = (os.path.join(folder, name) for folder in folders for name in names)
        return next((os.path.normpath(path) for path in paths if os.path.isfile(path)), None)

    def readable(self, paths: Iterable[str]) -> Iterator[File]:
        """Those of the files that exist, may be read, and are text."""
        for path in paths:
            if os.path.isfile(path) and self.holds(path):
                try:
                    yield self.read(os.path.normpath(path))
                except NoteError:
                    continue

    def ancestors(self, path: str) -> list[str]:
        """The folders from that of a file up to the root."""
        folders: list[str] = []
        folder = os.path.dirname(path) or os.curdir
        while self.holds(folder):
            folders.append(folder)
            parent = os.path.normpath(os.path.join(folder, os.pardir))
            if os.path.realpath(folder) == self.root or parent == folder:
                break
            folder = parent
        return folders
