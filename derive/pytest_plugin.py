"""`pytest --derive notes/` makes a test of each note. Without the flag, nothing else loads."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest

_NOTES = pytest.StashKey[set[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--derive", action="store_true", help="check the derivations in notes")


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if not config.getoption("derive"):
        return
    from derive.notes import SUFFIXES
    from derive.project.files import ProjectError
    from derive.project.search import find_notes
    from derive.project.settings import settings_for

    paths = [argument.partition("::")[0] for argument in config.args]
    try:
        notes = [Path(note) for path in paths for note in find_notes([path], settings_for(path))]
    except ProjectError as error:
        raise pytest.UsageError(str(error)) from error
    config.stash[_NOTES] = {note.resolve() for note in notes if note.suffix.lower() in SUFFIXES}


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    notes = parent.config.stash.get(_NOTES, None)
    if notes and file_path.resolve() in notes:
        return NoteFile.from_parent(parent, path=file_path)
    return None


class NoteFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield NoteItem.from_parent(self, name="derive")


class NoteItem(pytest.Item):
    def runtest(self) -> None:
        from derive.api import check

        here = Path.cwd()
        path = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        result = check(path, keep_going=True)
        if not result.ok:
            pytest.fail("\n".join(result.errors.values()) or str(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.path.name
