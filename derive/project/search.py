"""Find the notes in folders."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from derive.notes import SUFFIXES
from derive.notes.site import CONFIGURATIONS
from derive.notes.source import read_text
from derive.project.files import ProjectError
from derive.project.ignoring import Pattern, is_ignored, is_within_ignored, patterns
from derive.project.reports import is_latex_report
from derive.project.settings import Settings, settings_for

# How the names end of notes, and of whatever can hold their macros or settings.
SOURCES = (
    *SUFFIXES,
    *CONFIGURATIONS,
    ".txt",
    ".sty",
    ".cls",
    ".yml",
    ".html",
    ".js",
    ".toml",
    ".gitignore",
)
NEVER_SEARCHED = ("node_modules", "site-packages", "_build", "_site", "_book", "_freeze")


def notes_at(paths: Iterable[str | os.PathLike[str]]) -> tuple[list[str], Settings]:
    """The notes at some paths or else where the settings say, and the settings nearest to all."""
    named = [os.fspath(path) for path in paths]
    common = os.path.commonpath([os.path.abspath(path) for path in named or [os.curdir]])
    settings = settings_for(common)
    named = named or [settings.locate(path) for path in settings.paths] or [os.curdir]
    return find_notes(named, settings), settings


def find_notes(paths: Iterable[str], settings: Settings) -> list[str]:
    """The notes under some paths, each once. A named file is taken unless a setting excludes it."""
    excluded = patterns(settings.root, settings.exclude)
    found: dict[str, str] = {}
    for path in paths:
        if is_excluded(path, settings):
            continue
        notes: Iterable[str] = [path]
        if os.path.isdir(path):
            location = Path(path).resolve()
            above = [rule for folder in _folders_above(location) for rule in _gitignore(folder)]
            boundary = settings.root if location.is_relative_to(settings.root) else location
            is_ignored_itself = is_within_ignored(location, above)
            notes = [] if is_ignored_itself else _walk(path, location, above, excluded, boundary)
        for note in notes:
            found.setdefault(os.path.realpath(note), note)
    return list(found.values())


def is_excluded(path: str, settings: Settings) -> bool:
    """Whether the setting `exclude` covers a path."""
    rules = patterns(settings.root, settings.exclude)
    return is_within_ignored(Path(os.path.realpath(path)), rules)


def _walk(
    typed: str, folder: Path, ignored: list[Pattern], excluded: list[Pattern], boundary: Path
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
        if any(is_ignored(entry, rules, is_folder=is_folder) for rules in (ignored, excluded)):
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


def _gitignore(folder: Path) -> list[Pattern]:
    file = folder / ".gitignore"
    text = read_text(str(file)).removeprefix("\ufeff") if os.path.isfile(file) else ""
    return patterns(folder, text.splitlines())
