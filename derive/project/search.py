"""Find the notes in folders."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derive.notes import SUFFIXES
from derive.notes.source import read_text
from derive.project.files import ProjectError
from derive.project.reports import is_latex_report
from derive.project.settings import Settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

NEVER_SEARCHED = ("node_modules", "site-packages", "_build", "_site", "_book", "_freeze")


class _Patterns(NamedTuple):
    """Lines of a `.gitignore`, and the folder that they are relative to."""

    folder: Path
    spec: GitIgnoreSpec


def find_notes(paths: Iterable[str], settings: Settings) -> list[str]:
    """The notes under some paths, each once. A named file is taken unless a setting excludes it."""
    excluded = _patterns(settings.root, settings.exclude)
    found: dict[str, str] = {}
    for path in paths:
        location = Path(path).resolve() if os.path.exists(path) else Path(path).absolute()
        if os.path.isdir(path):
            above = [rule for folder in _folders_above(location) for rule in _gitignore(folder)]
            boundary = settings.root if location.is_relative_to(settings.root) else location
            notes = list(_walk(path, location, above, excluded, boundary))
        else:
            notes = [] if _matches(location, excluded) else [path]
        for note in notes:
            found.setdefault(os.path.realpath(note), note)
    return list(found.values())


def _walk(
    typed: str, folder: Path, ignored: list[_Patterns], excluded: list[_Patterns], boundary: Path
) -> Iterator[str]:
    ignored = ignored + _gitignore(folder)
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        raise ProjectError(f"{typed}: {error.strerror}") from error
    for name in names:
        entry = folder / name
        is_folder = entry.is_dir() and not entry.is_symlink() and name not in NEVER_SEARCHED
        is_note = entry.suffix.lower() in SUFFIXES and entry.is_file()
        if name.startswith(".") or not (is_folder or is_note):
            continue
        if _matches(entry, ignored) or _matches(entry, excluded):
            continue
        path = name if typed == os.curdir else os.path.join(typed, name)
        if is_folder:
            yield from _walk(path, entry, ignored, excluded, boundary)
        elif entry.resolve().is_relative_to(boundary) and not is_latex_report(entry):
            yield path


def _folders_above(folder: Path) -> list[Path]:
    """The folders of a git repository that lie above one of them, outermost first."""
    chain = [folder, *folder.parents]
    top = next((index for index, path in enumerate(chain) if (path / ".git").exists()), 0)
    return chain[top:0:-1]


def _gitignore(folder: Path) -> list[_Patterns]:
    file = folder / ".gitignore"
    text = read_text(str(file)).removeprefix("\ufeff") if file.is_file() else ""
    return _patterns(folder, text.splitlines())


def _patterns(folder: Path, lines: Sequence[str]) -> list[_Patterns]:
    if not lines:
        return []
    from pathspec import GitIgnoreSpec

    try:
        return [_Patterns(folder, GitIgnoreSpec.from_lines(lines))]
    except ValueError as error:
        raise ProjectError(f"{folder}: {error}") from error


def _matches(path: Path, rules: list[_Patterns]) -> bool:
    """The innermost patterns that speak of a path decide."""
    for folder, spec in reversed(rules):
        if path.is_relative_to(folder):
            name = path.relative_to(folder).as_posix() + ("/" if path.is_dir() else "")
            if (verdict := spec.check_file(name).include) is not None:
                return verdict
    return False
