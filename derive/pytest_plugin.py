"""`pytest --derive notes/` makes a test of each note. Without the flag, nothing else loads."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from derive.api import CheckResult


class DeriveWarning(UserWarning):
    """A suspect, or a formula that was not read."""


@dataclass
class _Notes:
    """The notes of a session, by their real paths."""

    paths: list[Path]
    min_checked: float
    selected: list[Path] = field(default_factory=list)
    _results: dict[Path, CheckResult] = field(default_factory=dict)

    def result(self, note: Path) -> CheckResult:
        """LaTeX files are checked together, as they may be chapters of one book."""
        if note not in self._results:
            latex = [path for path in self.selected if path.suffix.lower() == ".tex"]
            self._results.update(_check(latex if note in latex else [note]))
        return self._results[note]


def _check(notes: Sequence[Path]) -> Iterator[tuple[Path, CheckResult]]:
    """Each note's share of one check. An include that is no test counts for the note above it."""
    from derive.api import check

    here = Path.cwd()
    typed = {
        str(note.relative_to(here) if note.is_relative_to(here) else note): note for note in notes
    }
    whole = check(*typed, min_checked=0, keep_going=True)
    owner, owners = next(iter(typed)), {}
    for file in whole.files:
        owner = owners[file.path] = file.path if file.path in typed else owner
    for name, note in typed.items():
        files = tuple(file for file in whole.files if owners[file.path] == name)
        places = tuple(f"{file.path}:" for file in files)
        share = replace(
            whole,
            files=files,
            errors={path: text for path, text in whole.errors.items() if path == name},
            warnings=tuple(text for text in whole.warnings if text.startswith(places)),
            baselined=frozenset(key for key in whole.baselined if owners[key[0]] == name),
        )
        yield note, share


_NOTES = pytest.StashKey[_Notes]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--derive", action="store_true", help="check the derivations in notes")


def _is_bare(config: pytest.Config) -> bool:
    """Whether no path was given. Then derive's setting says where the notes are, not pytest's."""
    return config.args_source is not pytest.Config.ArgsSource.ARGS


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    if not config.getoption("derive"):
        return
    from derive.notes import SUFFIXES
    from derive.project.files import ProjectError
    from derive.project.search import notes_at

    named = [] if _is_bare(config) else [argument.partition("::")[0] for argument in config.args]
    try:
        found, settings = notes_at(named)
    except ProjectError as error:
        raise pytest.UsageError(str(error)) from error
    notes = [Path(note).resolve() for note in found if not named or note.lower().endswith(SUFFIXES)]
    config.stash[_NOTES] = _Notes(notes, settings.min_checked)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    notes = parent.config.stash.get(_NOTES, None)
    if notes and not _is_bare(parent.config) and file_path.resolve() in notes.paths:
        return NoteFile.from_parent(parent, path=file_path)
    return None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    if not (notes := session.config.stash.get(_NOTES, None)):
        return
    for path in notes.paths if _is_bare(session.config) else ():
        items += session.genitems(NoteFile.from_parent(session, path=path))
    if notes.paths and notes.min_checked:
        share = ShareItem.from_parent(session, name="min-checked", nodeid="derive::min-checked")
        items += session.genitems(share)


def pytest_collection_finish(session: pytest.Session) -> None:
    if notes := session.config.stash.get(_NOTES, None):
        notes.selected = [
            item.path.resolve() for item in session.items if isinstance(item, NoteItem)
        ]


class NoteFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield NoteItem.from_parent(self, name="derive")


class NoteItem(pytest.Item):
    def runtest(self) -> None:
        from derive.render.text import diagnostic

        result = self.config.stash[_NOTES].result(self.path.resolve())
        for text in result.warnings:
            self._warn(text, str(self.path), 1)
        if not result.ok:
            pytest.fail("\n".join(result.errors.values()) or str(result), pytrace=False)
        for entry in result.entries():
            if entry.is_finding:
                text = diagnostic(entry, result.sources[entry.path].split("\n"))
                self._warn(text, os.path.abspath(entry.path), entry.step.line)

    def _warn(self, text: str, path: str, line: int) -> None:
        """Straight to the summary: `-W error` is for deprecations, and must not fail a note."""
        message = warnings.WarningMessage(DeriveWarning(text), DeriveWarning, path, line, line="")
        record = {"warning_message": message, "when": "runtest", "nodeid": self.nodeid}
        self.ihook.pytest_warning_recorded.call_historic(kwargs=record | {"location": None})

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.path.name


class ShareItem(pytest.Item):
    """The setting `min-checked`, which holds for all notes together."""

    def runtest(self) -> None:
        from derive.render.findings import Findings

        notes = self.config.stash[_NOTES]
        files = {file.path: file for note in notes.paths for file in notes.result(note).files}
        if shortfall := Findings((*files.values(),), {}, min_checked=notes.min_checked).shortfall:
            pytest.fail(shortfall, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name
